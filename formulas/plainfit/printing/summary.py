"""A model in words and plain tables, for the terminal and the Start sheet alike."""

from plainfit.expression import format_number, to_text
from plainfit.measures import MEASURES
from plainfit.model import Model, Step
from plainfit.model.parts import OPEN, describe_range
from plainfit.options import option

MAIN_MEASURES = ("rows", "r2", "rmse", "mae", "max_error")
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
        if item.accepted != item.range:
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
    return model.target.describe(model.output.heading)


def score_rows(model: Model) -> list[tuple[str, float | None, float | None]]:
    """Each main measure's name, held-out value and training value; nothing if not fitted."""
    held_out, training = model.provenance.held_out_scores, model.provenance.training_scores
    rows = [(MEASURES[k], held_out.get(k), training.get(k)) for k in MAIN_MEASURES if training]
    if "refused" in held_out:
        rows.append(("Rows that a check would refuse", held_out["refused"], None))
    return rows


def show_score(value: float | None) -> str:
    return "" if value is None else format_number(value, 15 if value % 1 == 0 else 4)


def source_rows(model: Model) -> list[tuple[str, str]]:
    source = model.provenance
    data = f"{source.rows:,} rows" + (f" of {source.data}" if source.data else "")
    rows = {
        "Method": source.method,
        "Source": source.citation,
        "Evidence": _EVIDENCE[source.evidence] if source.evidence else "",
        "Data": f"{data}; fingerprint {source.data_hash[:16]}" if source.rows else "",
        "Held out by": source.validation,
        "Settings": ", ".join(f"{name}={value}" for name, value in source.settings.items()),
        "Seed": "" if source.seed is None else str(source.seed),
        "Fitted by": f"plainfit {source.version}" if source.rows else "",
    }
    return [(label, words) for label, words in rows.items() if words]


def front_advice(model: Model) -> str:
    """How to have another equation of the trade-off between size and error."""
    settings = model.provenance.settings
    if "pick_size" in settings:
        return (
            "To use another row, fit again with the same seed and "
            f"{option('settings', {'pick_size': ...})}."
        )
    return f"For a shorter equation, fit again with {option('settings', {'max_terms': ...})}." * (
        "max_terms" in settings
    )
