"""Inputs to show a model at, and to test its formulas with. None is a row of the user's data."""

import numpy as np

from plainfit.assessment.explanation.curves import typical_row
from plainfit.expression import Call, Floats, evaluate, format_number
from plainfit.model import Input, Model, parts_in
from plainfit.model.terms import weighted_sum

Case = list[float | str | None]
_CANDIDATES = 600
_SPREAD_CASES = 5


def as_case(model: Model, row: Floats) -> Case:
    """A row of the model's matrix as a person would type it."""
    return list(map(Input.typed, model.inputs, row.tolist()))


def _candidates(model: Model) -> Floats:
    """The typical row, then rows ever further from it, in short numbers."""
    rng = np.random.default_rng(0)
    reach = np.minimum(1, np.linspace(0, 3, _CANDIDATES))
    pairs = zip(model.inputs, typical_row(model), strict=True)
    return np.column_stack([_about(item, typical, reach, rng) for item, typical in pairs])


def _about(item: Input, typical: float, reach: Floats, rng: np.random.Generator) -> Floats:
    if item.categories:
        return np.where(reach > 0, rng.integers(len(item.categories), size=len(reach)), typical)
    if np.isnan(typical):
        return np.full(len(reach), np.nan)
    stand_ins = (typical - abs(typical) / 2, typical + abs(typical) / 2)
    low, high = (a if a is not None else b for a, b in zip(item.range, stand_ins, strict=True))
    # Half of the draws lie near an end, where a hinge may have its only active corner.
    values = typical + reach * (low + (high - low) * rng.beta(0.5, 0.5, len(reach)) - typical)
    digits = 3 + max(0, int(np.log10(max(abs(low), abs(high), 1e-300) / (high - low or 1))))
    return np.clip([float(format_number(value, digits)) for value in values], low, high)


def shown_cases(model: Model) -> list[Case]:
    """The worked examples that the model answers, or else one case that it does."""
    rows = [model.matrix([e.inputs])[0] for e in model.examples if not e.refused]
    if not rows:
        candidates = _candidates(model)
        answered = (row for row in candidates if np.isfinite(model.predict(row[None])[0]))
        rows = [next(answered, candidates[0])]
    return [as_case(model, row) for row in rows]


def checking_cases(model: Model) -> Floats:
    """The worked examples, and enough other cases that every term and hinge counts in one."""
    examples = [model.matrix([example.inputs])[0] for example in model.examples]
    candidates = _candidates(model)
    if model.tables:
        candidates = candidates[:: _CANDIDATES // _SPREAD_CASES]
    rows = np.vstack([*examples, candidates])
    values = model.values(rows)
    steps = [values[step.name] for step in model.equation]
    usable = np.flatnonzero(np.isfinite(steps).all(axis=0))
    chosen = {*usable[usable < len(examples)], *usable[:: max(1, len(usable) // _SPREAD_CASES)]}
    total = weighted_sum(model)
    products = (p for p in parts_in(model.equation, Call) if p.op in ("mul", "max"))
    terms = [
        *(term for _, term in (total.terms if total else ())),
        *(() if model.tables else products),
    ]
    for term in terms if len(usable) else ():
        size = np.nan_to_num(np.abs(evaluate(term, values)))
        if size[list(chosen)].max() < size[usable].max() / 100:
            chosen.add(usable[size[usable].argmax()])
    return rows[sorted(chosen)]
