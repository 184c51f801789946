"""The caution for a combination of inputs unlike the data: a Mahalanobis distance, as steps.

The squared distance is a sum of squares: each input's departure from what the inputs before it
lead one to expect, in standard deviations (a Cholesky factor, row by row). Terms that explain
next to nothing are left out, so that the steps stay short. They hold no row of the data.
"""

from dataclasses import replace

import numpy as np
from scipy.special import chdtri

from plainfit.expression import Floats, Node, Symbol, add, call, evaluate, format_number
from plainfit.expression.names import distinct
from plainfit.fitting.validation.intervals import rounded_up, rounded_within
from plainfit.model import Check, Input, Model, Step

_MOST_DEPARTURES = 12
_MOST_TERMS = 5
_ROWS_PER_TERM = 5
_LEAST_GAIN = 0.03  # of the variance still unexplained
# An input that copies others exactly may still stray by this share of its standard deviation.
_LEAST_SPREAD = 0.02
_SHARE_OF_DATA_INSIDE = 0.998
_SHARE_OF_NORMAL_OUTSIDE = 0.01


def with_unusual_caution(model: Model, X: Floats) -> Model:
    """`model` with the caution, if two or more of the numeric inputs that it uses vary in X."""
    numeric = [i for i, item in enumerate(model.inputs) if not (item.categories or item.unused)]
    varying = [index for index in numeric if X[:, index].std()]
    if len(varying) < 2:
        return model
    inputs, X = [model.inputs[index] for index in varying], X[:, varying]
    correlation = np.atleast_2d(np.corrcoef(X, rowvar=False))
    most = min(_MOST_TERMS, len(X) // _ROWS_PER_TERM)
    fits = [_explaining(correlation, index, most) for index in range(len(inputs))]
    # With many inputs, those that the others pin down most closely are the ones worth watching.
    kept = sorted(sorted(range(len(fits)), key=lambda i: fits[i][1])[:_MOST_DEPARTURES])
    wanted = [*(f"z_{inputs[index].symbol}" for index in kept), "distance"]
    *names, distance = distinct(wanted, model.symbols)
    steps = [
        Step(
            name,
            _departure(inputs, X, index, fits[index][0]),
            f"How unusual {inputs[index].title} is here, in standard deviations",
        )
        for name, index in zip(names, kept, strict=True)
    ]
    values = {item.symbol: column for item, column in zip(inputs, X.T, strict=True)}
    limit = _limit(np.array([evaluate(step.expression, values) for step in steps]))
    total = call("sqrt", add(*(Symbol(name) ** 2 for name in names)))
    steps.append(Step(distance, total, "Mahalanobis distance from the middle of the data"))
    caution = Check(
        when=call("gt", Symbol(distance), limit),
        message=f"this combination of inputs is unlike the data (distance {{{distance}:1}}, "
        f"usually under {format_number(limit)}).",
        action="caution",
    )
    return replace(model, steps=(*model.steps, *steps), checks=(*model.checks, caution))


def _explaining(correlation: Floats, index: int, most: int) -> tuple[dict[int, float], float]:
    """Standardised slopes of one input on a few earlier ones, and the variance that they leave."""
    left = correlation[: index + 1, : index + 1].copy()
    chosen: list[int] = []
    while index and len(chosen) < most and left[index, index] > _LEAST_SPREAD**2:
        own = np.diag(left)[:index]
        gains = left[index, :index] ** 2 / np.where(own > _LEAST_SPREAD**2, own, np.inf)
        best = int(gains.argmax())
        if gains[best] < _LEAST_GAIN * left[index, index]:
            break
        chosen.append(best)
        left -= np.outer(left[best], left[best]) / left[best, best]
    chosen.sort()
    slopes = np.linalg.solve(correlation[np.ix_(chosen, chosen)], correlation[chosen, index])
    return dict(zip(chosen, slopes.tolist(), strict=True)), float(left[index, index])


def _departure(inputs: list[Input], X: Floats, index: int, slopes: dict[int, float]) -> Node:
    deviation = float(X[:, index].std(ddof=1))
    terms: list[Node] = [Symbol(inputs[index].symbol)]
    residual = X[:, index].copy()
    for other, standardised in slopes.items():
        slope = float(format_number(standardised * deviation / X[:, other].std(ddof=1), 3))
        terms.append(-slope * Symbol(inputs[other].symbol))
        residual -= slope * X[:, other]
    spread = max(float(residual.std(ddof=1 + len(slopes))), _LEAST_SPREAD * deviation)
    centre = rounded_within(float(residual.mean()), spread)
    return add(*terms, *([-centre] if centre else [])) / float(format_number(spread, 3))


def _limit(departures: Floats) -> float:
    """Beyond all but the odd outlier of the data, and beyond nearly all of a normal cloud."""
    squares = (departures**2).sum(axis=0)
    in_data = np.quantile(squares, _SHARE_OF_DATA_INSIDE, method="higher")
    in_theory = chdtri(len(departures), _SHARE_OF_NORMAL_OUTSIDE)
    return rounded_up(1.001 * float(np.sqrt(max(in_data, in_theory))), 2)
