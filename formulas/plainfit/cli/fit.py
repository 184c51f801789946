from pathlib import Path
from typing import Annotated, Any

import typer

from plainfit.cli import fitting_options as shared
from plainfit.cli.console import notice, print_json, print_table, progress
from plainfit.cli.export import Rows
from plainfit.cli.reading import Overwrite, option, reads_table
from plainfit.cli.show import print_constants, print_equation, print_front, print_scores
from plainfit.expression import size as size_of
from plainfit.expression import to_text
from plainfit.fitting.kinds import DEFAULT_KIND, KINDS
from plainfit.model import Model
from plainfit.printing import summary
from plainfit.tables import ReadOptions
from plainfit.workflows.export import DEFAULT_ROWS


@reads_table
@shared.fits_table
def command(
    data: Annotated[Path, typer.Argument(help="A CSV or .xlsx table, one test a row.")],
    task: dict[str, Any],
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", help="An .xlsx, .json, .bas, .tex or .py file."),
    ] = None,
    model: Annotated[str, typer.Option(help=f"One of: {', '.join(KINDS)}.")] = DEFAULT_KIND,
    equation: Annotated[
        str | None,
        option("", "TEXT|MODEL", 'Calibrate your own, like "Cc = a*(e0 - b)", or a model.'),
    ] = None,
    name: Annotated[
        str | None, typer.Option(help="The function's name. By default, the target's.")
    ] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="A setting of the kind. Repeatable."),
    ] = None,
    size: Annotated[
        str | None, option("", "N|best", "The longest equation within N, or the most accurate.")
    ] = None,
    boundary: Annotated[
        str | None, option("", "X,Y", "For a yes/no target: the inputs of the boundary's chart.")
    ] = None,
    probability: Annotated[
        float | None, option("", "P", "The probability at which NAME_BOUNDARY gives Y: 0.5.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the results as JSON.")] = False,
    no_data: Annotated[
        bool, typer.Option("--no-data", help="Leave the rows out, for confidential tests.")
    ] = False,
    rows: Rows = DEFAULT_ROWS,
    overwrite: Overwrite = False,
    *,
    options: ReadOptions,
) -> None:
    """Fit an equation to a table, print it with its held-out score, and write its workbook."""
    with progress():
        from plainfit.workflows.fit import fit

        fitted = fit(
            data,
            **task,
            model=model.lower(),
            equation=equation,
            name=name,
            size=size and (int(size) if size.isdecimal() else size.lower()),
            settings=shared.parse_settings(settings),
            boundary=boundary or (),
            probability=probability,
            output=output,
            overwrite=overwrite,
            include_data=not no_data,
            rows=rows,
            options=options,
            on_notice=notice,
        )
    if as_json:
        print_json(_document(fitted))
        notice(*fitted.provenance.weaknesses)
    else:
        _print_fit(fitted)
    notice(f"Wrote {output}" if output else "Nothing was saved. For a workbook, add -o OUT.xlsx")


def _print_fit(model: Model) -> None:
    print(f"={model.signature}")
    print_front(model)
    print_equation(model)
    if key := summary.key_rows(model):
        print("where")
        print_table(key, "  ")
    print_constants(model)
    print_scores(model)
    if design := summary.design_rows(model):
        print()
        print_table(design)
    for weakness in model.provenance.weaknesses:
        print(f"\n{weakness}")


def _document(model: Model) -> dict[str, Any]:
    from plainfit.fitting.front import written_out

    source, whole = model.provenance, written_out(model.equation)
    rmse = source.training_scores.get("rmse")
    squares = None if rmse is None else rmse**2 * (source.training_scores["rows"] or 0)
    front = [
        {"size": p.size, "equation": p.equation, "held_out": p.held_out_scores, "chosen": p.chosen}
        for p in source.front
    ]
    return {
        "equation": to_text(whole),
        "size": size_of(whole),
        "held_out": source.held_out_scores,
        "training": source.training_scores,
        "scale": source.target,
        "positive": source.outcomes[1] if source.outcomes else None,
        "held_out_spread": source.held_out_spread,
        "held_out_by_group": source.group_scores,
        "held_out_with_suspects": source.scores_with_suspects,
        "held_out_without_suspects": source.scores_without_suspects,
        "model_factor": source.model_factor,
        "suspect_rows": source.suspect_rows,
        "front": front,
        "constants": [
            {"name": c.name, "value": c.value, "standard_error": c.standard_error}
            | {"interval": c.interval, "correlations": c.correlations}
            for c in source.constants
        ],
        "rss": squares if source.rss is None else source.rss,
    }
