from plainfit.cli.console import print_table
from plainfit.cli.evaluate import ModelName
from plainfit.model import Model
from plainfit.printing import summary
from plainfit.workflows.load import load_all

_LONGEST_FRONT_EQUATION = 90
_MOST_GROUPS = 20
_MOST_CORRELATED = 12


def command(model: ModelName) -> None:
    """Print a model: its inputs, equation, scores and source."""
    for index, loaded in enumerate(load_all(model)):
        print("\n" * bool(index) + f"={loaded.signature}")
        if loaded.description:
            print(loaded.description)
        print("\nInputs, then the result")
        print_table([*summary.input_rows(loaded), summary.output_row(loaded)], "  ")
        print_equation(loaded)
        print_constants(loaded)
        print_front(loaded)
        print_scores(loaded)
        _print_list("Checks", [f"{c.action}s: {c.outline}" for c in loaded.checks])
        _print_list("Known weaknesses", list(loaded.provenance.weaknesses))
        _print_list("Notes", list(loaded.provenance.notes))
        print()
        print_table(summary.source_rows(loaded))


def _print_list(title: str, lines: list[str]) -> None:
    if lines:
        print(f"\n{title}", *(f"  {line}" for line in lines), sep="\n")


def print_equation(model: Model) -> None:
    tables = (
        f"{table.name}: {len(table.values):,} rows of constants" for table in model.tables.values()
    )
    fitted = {constant.symbol for constant in model.provenance.constants}
    steps = (step for step in model.equation if step.name not in fitted)
    _print_list("Equation", [*map(summary.step_text, steps), *tables])


def print_constants(model: Model) -> None:
    if not (constants := model.provenance.constants):
        return
    print("\nConstants")
    print_table(summary.constant_rows(model), "  ")
    print(f"  {model.provenance.uncertainty}")
    if 1 < len(constants) <= _MOST_CORRELATED:
        print("\nCorrelations")
        rows = [
            [c.name, *("" if r is None else f"{r:6.3f}" for r in c.correlations)] for c in constants
        ]
        print_table([["", *(f"{c.name:>6}" for c in constants)], *rows], "  ")


def print_scores(model: Model) -> None:
    if not model.provenance.training_scores:
        return
    print(f"\nAccuracy on {summary.scored_quantity(model)}")
    print_table(summary.accuracy_rows(model), "  ")
    if model.provenance.validation:
        print(f"  Held out by {model.provenance.validation}; ± is one standard error")
    if groups := summary.group_rows(model):
        worst = f", the worst {_MOST_GROUPS}" * (len(groups) > _MOST_GROUPS)
        ratio = "" if model.target.is_outcome else " (a ratio is predicted over measured)"
        print(f"\nHeld out, by group{worst}{ratio}")
        rows = [(name, *(summary.show_score(x, 2) for x in own)) for name, *own in groups]
        print_table([summary.group_headings(model), *rows[:_MOST_GROUPS]], "  ")


def print_front(model: Model) -> None:
    if not model.provenance.front:
        return
    error = f"{model.target.error_word} in {summary.scored_quantity(model)}"
    print(f"\nSize against {error} (* is the one chosen)")
    rows = [("Row", "Size", "Held out", "Training", "")]
    for number, point in enumerate(model.provenance.front, 1):
        text = point.equation
        short = (
            text if len(text) <= _LONGEST_FRONT_EQUATION else text[:_LONGEST_FRONT_EQUATION] + "..."
        )
        rows.append(
            (
                f"{number}{'*' * point.chosen}",
                str(point.size),
                summary.show_score(point.held_out_scores.get(model.target.error), 3),
                summary.show_score(point.rmse, 3),
                short,
            )
        )
    print_table(rows, "  ")
    if advice := summary.front_advice(model):
        print(f"  {advice}")
