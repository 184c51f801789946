"""A model in words and plain tables, for the terminal and the Start sheet alike."""

import math

from plainfit.expression import format_number, to_text
from plainfit.model import Model, Step
from plainfit.model.parts import OPEN, describe_range
from plainfit.options import option

_REFUSED = "Rows that a check would refuse"
_MOST_DECIMALS = 6
_EVIDENCE = {
    "primary": "primary: transcribed from the paper itself",
    "secondary": "secondary: manuals and programs agree, but the original was not opened",
    "reconstructed": "reconstructed: not checked against its source",
}


def step_text(step: Step) -> str:
    return f"{step.name} = {to_text(step.expression)}"


def input_rows(model: Model) -> list[tuple[str, str, str, str]]:
    """Symbol, label, unit and what is accepted, for each input."""
    rows = []
    for item in model.inputs:
        remarks = [", ".join(item.categories) or describe_range(item.range)]
        if item.unused:
            remarks.append("not used by the equation")
        elif item.accepted != item.range:
            remarks.append(f"with a caution, {describe_range(item.accepted)}")
        if item.trend:
            remarks.append(f"the result should {item.trend.replace('ing', 'e')} with it")
        if item.optional:
            remarks.append("optional")
        rows.append((item.symbol, item.title, item.unit, "; ".join(remarks)))
    return rows


def output_row(model: Model) -> tuple[str, str, str, str]:
    output = model.output
    plausible = "" if output.range == OPEN else f"refused unless {describe_range(output.range)}"
    return output.symbol, output.title, output.unit, plausible


def scored_quantity(model: Model) -> str:
    if outcomes := model.provenance.outcomes:
        return f"the probability that {model.output.title} is {outcomes[1]}"
    return model.target.describe(model.output.heading)


def _main_measures(model: Model) -> dict[str, str]:
    return {key: model.target.measures[key] for key in model.target.main_measures}


def score_rows(model: Model) -> list[tuple[str, float | None, float | None]]:
    """Each main measure's name, held-out value and training value; nothing if not fitted."""
    held_out, training = model.provenance.held_out_scores, model.provenance.training_scores
    rows = [
        (name, held_out.get(k), training.get(k))
        for k, name in _main_measures(model).items()
        if training
    ]
    if "refused" in held_out:
        rows.append((_REFUSED, held_out["refused"], None))
    return rows


def show_score(value: float | None, digits: int = 4) -> str:
    return "" if value is None else format_number(value, 15 if value % 1 == 0 else digits)


def show_estimate(value: float | None, spread: float | None) -> str:
    """With its standard error, in no more digits than that earns."""
    if value is None or not spread or spread < 1e-4 * abs(value):
        return show_score(value)
    decimals = -math.floor(math.log10(spread / 2))  # so ± 0.14, but ± 0.3
    if abs(decimals) > _MOST_DECIMALS:
        return f"{value:.2g} ± {spread:.1g}"
    return " ± ".join(f"{round(x, decimals):.{max(0, decimals)}f}" for x in (value, spread))


def accuracy_rows(model: Model) -> list[list[str]]:
    """The scores as text under their headings, with and without any suspect rows."""
    source = model.provenance
    columns = {"Held out": source.held_out_scores, "Training": source.training_scores}
    if source.suspect_rows:
        fitted = source.scores_with_suspects["rows"] == source.held_out_scores["rows"]
        other = source.scores_without_suspects if fitted else source.scores_with_suspects
        columns[f"Held out, {'without' if fitted else 'with'} suspect rows"] = other
    names = _main_measures(model) | {"refused": _REFUSED}
    rows = [["", *columns]]
    for key, name in names.items():
        held_out, *others = (scores.get(key) for scores in columns.values())
        cells = [show_estimate(held_out, source.held_out_spread.get(key))]
        cells += [show_score(value, 3) for value in others]
        rows += [[name, *cells]] * any(cells)
    return rows


def constant_rows(model: Model) -> list[list[str]]:
    """Each fitted constant as text, under headings."""
    rows = [["", "Value", "Standard error", "Confidence interval", ""]]
    for c in model.provenance.constants:
        name = c.name if c.name == c.symbol else f"{c.name} ({c.symbol})"
        error = c.standard_error
        digits = 4 + max(0, int(math.log10(abs(c.value) / error))) if error and c.value else 6
        ends = [format_number(end, min(digits, 15)) for end in c.interval if end is not None]
        rows.append([name, format_number(c.value), show_score(error), " to ".join(ends), c.remark])
    return rows


def group_headings(model: Model) -> tuple[str, ...]:
    last = "Missed yeses" if model.target.is_outcome else "Median ratio"
    return "Group", "Rows", model.target.error_title, last


def group_rows(model: Model) -> list[tuple[str, float | None, float | None, float | None]]:
    """Each group's held-out figures under `group_headings`, with the worst first."""
    groups = model.provenance.group_scores.items()
    error, last = model.target.error, "missed_yes" if model.target.is_outcome else "p50"
    rows = [(name, own.get("rows"), own.get(error), own.get(last)) for name, own in groups]
    return sorted(rows, key=lambda row: -(row[2] or 0))


def design_rows(model: Model) -> list[tuple[str, str]]:
    """What a designer needs: the fractile that the lower bound is, and the model factor."""
    level, factor, rows = model.provenance.level, model.provenance.model_factor, []
    if level:
        lower, upper = (f"{50 + side * 50 * level:g} %" for side in (-1, 1))
        words = f"{model.name}_LOWER is the {lower} fractile, and {model.name}_UPPER the {upper}"
        rows.append(("Interval", words))
    if (mean := factor.get("mean")) and (variation := factor.get("cov")) is not None:
        words = f"mean {mean:.2f}, coefficient of variation {variation:.2f}"
        rows.append(("Model factor", f"measured over held-out prediction: {words}"))
    return rows


def source_rows(model: Model) -> list[tuple[str, str]]:
    source = model.provenance
    data = f"{source.rows:,} rows" + (f" of {source.data}" if source.data else "")
    rows = {
        "Method": source.method,
        "Source": source.citation,
        "Evidence": _EVIDENCE[source.evidence] if source.evidence else "",
        "Data": f"{data}; fingerprint {source.data_hash[:16]}" if source.rows else "",
        "Held out by": source.validation,
        **dict(design_rows(model)),
        "Settings": ", ".join(f"{name}={value}" for name, value in source.settings.items()),
        "Seed": "" if source.seed is None else str(source.seed),
        "Fitted by": f"plainfit {source.version}" if source.rows else "",
    }
    return [(label, words) for label, words in rows.items() if words]


def key_rows(model: Model) -> list[tuple[str, str]]:
    """Each symbol that needs explaining, with its heading and unit."""
    quantities = (model.output, *model.inputs)
    return [(item.symbol, item.heading) for item in quantities if item.heading != item.symbol]


def front_advice(model: Model) -> str:
    """What the most accurate equation of the front would gain, and how to have another."""
    front = model.provenance.front
    errors = {
        n: e
        for n, point in enumerate(front)
        if (e := point.held_out_scores.get(model.target.error))
    }
    chosen = next((n for n, point in enumerate(front) if point.chosen), None)
    if chosen not in errors:
        return ""
    best = min(errors, key=errors.__getitem__)
    if (gain := round(100 * (1 - errors[best] / errors[chosen]))) < 1:
        return f"No other row is more accurate. For another, fit again with {option('size', 'N')}."
    return (
        f"The most accurate, row {best + 1}, has {gain} % less held-out error. For it, fit again "
        f"with {option('size', front[best].size)}."
    )
