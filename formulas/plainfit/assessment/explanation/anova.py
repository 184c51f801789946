"""Friedman's ANOVA decomposition, for any equation that is a sum of terms."""

from dataclasses import dataclass

import numpy as np

from plainfit.expression import Floats, Node, add, evaluate, symbols_in
from plainfit.model import Model
from plainfit.model.terms import WeightedSum, weighted_sum

MEANING = (
    "Terms that use the same inputs are added into one function. Its standard deviation over the "
    "training rows shows its size, and the RMSE without it (with the other functions' weights "
    "refitted) shows how much is lost when it goes."
)


@dataclass(frozen=True)
class Effect:
    """The terms that use just these inputs, taken together."""

    inputs: tuple[str, ...]  # titles
    terms: int
    deviation: float
    rmse_without: float


def decompose(model: Model, X: Floats, y: Floats) -> list[Effect]:
    """The model's effects, largest first. None for a black box, whose terms are a table's rows.

    Nor for a probability, which is no sum.
    """
    if model.tables or model.target.is_outcome or not (total := weighted_sum(model)):
        return []
    groups = _terms_by_inputs(model, total)
    values = model.values(X)
    parts = [evaluate(add(*terms), values) for terms in groups.values()]
    table = np.column_stack([*parts, model.target.scaled(y)])
    table = table[np.isfinite(table).all(axis=1)]
    if not len(table):
        return []
    table -= table.mean(axis=0)
    functions, target = table[:, :-1], table[:, -1]
    effects = []
    for index, (inputs, terms) in enumerate(groups.items()):
        others = np.delete(functions, index, axis=1)
        residual = target - others @ np.linalg.lstsq(others, target)[0]
        deviation = float(functions[:, index].std(ddof=1))
        effects.append(Effect(inputs, len(terms), deviation, float(residual.std())))
    return sorted(effects, key=lambda effect: -effect.deviation)


def _terms_by_inputs(model: Model, total: WeightedSum) -> dict[tuple[str, ...], list[Node]]:
    uses = {item.symbol: {item.symbol} for item in model.inputs}

    def inputs_of(node: Node) -> set[str]:
        return {symbol for name in symbols_in(node) for symbol in uses[name]}

    for step in model.equation:
        uses[step.name] = inputs_of(step.expression)
    groups: dict[tuple[str, ...], list[Node]] = {}
    for coefficient, term in total.terms:
        if used := inputs_of(term):
            titles = tuple(item.title for item in model.inputs if item.symbol in used)
            groups.setdefault(titles, []).append(coefficient * term)
    return groups
