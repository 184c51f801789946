"""The equal-tailed prediction interval, from out-of-fold errors, as steps of the model."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import ROUND_CEILING, Context

import numpy as np
from scipy.special import expit, log_expit, logit, stdtrit

from plainfit.expression import (
    Floats,
    Integers,
    Node,
    Number,
    Symbol,
    add,
    evaluate,
    format_number,
    hinge,
)
from plainfit.expression.names import distinct
from plainfit.fitting.data.dataset import Dataset
from plainfit.fitting.data.rows import blocks_of
from plainfit.measures import LOG, Target
from plainfit.model import LOWER, UPPER, Model, Output, Step

LEVEL = 0.9
FEWEST_ERRORS = 5
# The share of the average width that changes with the prediction; the rest is a floor.
_CHANGING_SHARES = (0.2, 0.4, 0.55, 0.7, 0.8, 0.9, 0.95)
# The gain in log-likelihood that a change must bring: about 5 % of steady errors reach it.
_EVIDENCE = 2.0
_MOST_FOR_WIDTH = 10_000  # errors: more would not change its shape
_MOST_FOR_STUDENT = 100  # errors: beyond that, their own fractiles are steady enough
_UNSEEN_SHARE = 0.3  # of the way past the last measurement, added to the half-width
_MOST_AT_ZERO = 0.05  # of the rows
_LEAST_WORTH = 0.25  # errors that share a group's bias still differ in size
# A fold is fitted to fewer rows, so its errors are too large by about this share over their count.
_PESSIMISM = 0.8
_GOLDEN = (math.sqrt(5) - 1) / 2


@dataclass(frozen=True)
class Width:
    """floor + slope * max(0, prediction - origin), or origin - prediction if it is `falling`."""

    floor: float
    slope: float = 0.0
    origin: float = 0.0
    falling: bool = False

    def expression(self, prediction: Node) -> Node:
        if not self.slope:
            return Number(self.floor)
        beyond = prediction - self.origin if self.origin else prediction
        return self.floor + self.slope * hinge(self.origin - prediction if self.falling else beyond)

    def at(self, predicted: Floats) -> Floats:
        return evaluate(self.expression(Symbol("y")), {"y": predicted}) * np.ones(len(predicted))

    def times(self, factor: float) -> "Width":
        floor, slope = (rounded_up(factor * part, 3) for part in (self.floor, self.slope))
        return replace(self, floor=floor, slope=slope)


def rounded_up(value: float, digits: int) -> float:
    context = Context(prec=digits, rounding=ROUND_CEILING)
    return float(context.create_decimal(format_number(value)))


def rounded_within(value: float, scale: float) -> float:
    """`value` to the decimal place of a hundredth of `scale`."""
    return round(value, 2 - math.floor(math.log10(scale)))


def _logistic_fit(errors: Floats, sides: Floats) -> tuple[float, float]:
    """The log-likelihood and scale of logistic errors. Where `sides` is not 0, one is a bound."""
    scales = (np.abs(errors[sides == 0]).mean() or 1.0) * np.geomspace(0.3, 1.5, 30)
    likelihoods = [
        (log_expit(z := errors[sides == 0] / scale) + log_expit(-z) - np.log(scale)).sum()
        + log_expit(-(sides * errors)[sides != 0] / scale).sum()
        for scale in scales
    ]
    return float(max(likelihoods)), float(scales[np.argmax(likelihoods)])


def width_of(measured: Floats, predicted: Floats, sides: Floats, worth: float) -> Width:
    """How the size of the errors changes with the prediction, at about 1 on average.

    `worth` is how much of an independent error each one is.
    """
    steady, errors = Width(1.0), measured - predicted
    if not (np.ptp(predicted) and errors.any()):
        return steady
    # Wild predictions beyond all the data must not drag the origin with them.
    ends = max(predicted.min(), measured.min()), min(predicted.max(), measured.max())
    widths = [steady]
    for falling, end in zip((False, True), ends, strict=True):
        ramp = Width(0.0, 1.0, rounded_within(float(end), np.ptp(measured) or 1.0), falling)
        mean = float(ramp.at(predicted).mean()) or 1.0
        widths += [replace(ramp, floor=1 - s, slope=s / mean) for s in _CHANGING_SHARES]

    if len(errors) > _MOST_FOR_WIDTH:  # evenly from the least prediction to the greatest
        rows = predicted.argsort()[np.linspace(0, len(errors) - 1, _MOST_FOR_WIDTH).astype(int)]
        errors, predicted, sides = errors[rows], predicted[rows], sides[rows]

    def likelihood(width: Width) -> float:
        sizes = width.at(predicted)
        fitted = _logistic_fit(errors / sizes, sides)[0] - float(np.log(sizes[sides == 0]).sum())
        return worth * fitted + _EVIDENCE * (width is steady)

    return max(widths, key=likelihood)


def _completed(errors: Floats, sides: Floats) -> Floats:
    """With the errors that are only bounds spread evenly over what lies beyond each."""
    if not (bound := sides != 0).any():
        return errors
    scale, side, errors = _logistic_fit(errors, sides)[1], sides[bound], errors.copy()
    shares = (np.arange(1, bound.sum() + 1) * _GOLDEN) % 1
    tails = np.maximum(expit(-side * errors[bound] / scale), 1e-300)
    errors[bound] = -side * scale * logit(shares * tails)
    return errors


def upper_fractile(errors: Floats, tail: float, freedom: float) -> float:
    """What a new error exceeds with the chance `tail`, allowing for how few errors there are.

    The i-th of n errors is exceeded by 1 - i/(n + 1) of new ones, whatever their distribution.
    Student's prediction limit stands in where that runs out, and steadies it if they look normal.
    """
    # From the mean size, since one fold that went wild would swamp a mean square.
    count, sd = len(errors), math.sqrt(math.pi / 2) * float(np.abs(errors).mean())
    if not sd:
        return 0.0
    student = float(stdtrit(freedom, 1 - tail)) * sd
    fewer = min(tail / 2, (1 / freedom - 1 / count) / 2)  # errors that move together share a rank
    ranked = float(np.quantile(errors, 1 - tail + fewer, method="weibull"))
    z = (errors - errors.mean()) / (errors.std() or 1.0)
    normal = count * (np.mean(z**3) ** 2 / 6 + (np.mean(z**4) - 3) ** 2 / 24) < 3  # Jarque-Bera
    if (count + 1) * tail < 1 - 1e-9:
        return student if normal else max(student, ranked)
    ranked *= float(stdtrit(freedom, 1 - tail) / stdtrit(count, 1 - tail))
    return (student + ranked) / 2 if normal and count <= _MOST_FOR_STUDENT else ranked


def _freedom(errors: Floats, blocks: Integers) -> float:
    """Satterthwaite's degrees of freedom: errors that move together in a block count for less."""
    blocks = np.unique(blocks, return_inverse=True)[1]
    sizes, count = np.bincount(blocks), len(errors)
    if len(sizes) == count or not errors.any():
        return count
    within = ((errors - (np.bincount(blocks, errors) / sizes)[blocks]) ** 2).sum()
    share = min(1.0, float(within / (count - len(sizes)) / np.mean(errors**2)))
    return min(count, 1 / ((1 - share) ** 2 / len(sizes) + share**2 / count))


def with_interval(model: Model, dataset: Dataset, held_out: Floats, level: float) -> Model:
    """`model` with its lower and upper bounds, unless too few held-out rows were predicted."""
    rows = np.isfinite(dataset.target.scaled(held_out)) & dataset.trusted
    if (rows & dataset.measured).sum() < FEWEST_ERRORS:
        notes = (*model.provenance.notes, f"An interval needs {FEWEST_ERRORS} held-out rows.")
        return replace(model, provenance=replace(model.provenance, notes=notes))
    dataset, held_out = dataset.take(rows), held_out[rows]
    bounded = _on_scale(model, dataset, held_out, level)
    lower = bounded.other_outputs[0].symbol
    if dataset.y.min() > 0 and np.mean(bounded.values(dataset.X)[lower] <= 0) > _MOST_AT_ZERO:
        # No test gave zero, so a bound of zero says nothing. One that is a ratio stays above it.
        held_out = np.maximum(held_out, dataset.y.min() / 2)
        return _on_scale(model, replace(dataset, target=LOG), held_out, level)
    return bounded


def _on_scale(model: Model, dataset: Dataset, held_out: Floats, level: float) -> Model:
    measured, predicted = dataset.target.scaled(dataset.y), dataset.target.scaled(held_out)
    blocks = blocks_of(dataset.X, dataset.y, dataset.groups)
    freedom = _freedom(measured - predicted, blocks)
    width = width_of(measured, predicted, dataset.sides, max(freedom / len(blocks), _LEAST_WORTH))
    errors = _completed((measured - predicted) / width.at(predicted), dataset.sides)
    reach = [max(0, upper_fractile(side * errors, (1 - level) / 2, freedom)) for side in (-1, 1)]
    half = sum(reach) / 2
    shares = [round(own / half, 2) if half else 1.0 for own in reach]
    eased = 1 - _PESSIMISM / len(errors)
    value = dataset.target.linked(Symbol(dataset.output.symbol))
    margin = add(
        width.times(half * eased).expression(value), *_past_bounds(value, measured, dataset.sides)
    )
    return _with_bounds(model, dataset.target, margin, shares, level)


def _past_bounds(value: Node, measured: Floats, sides: Floats) -> Iterator[Node]:
    """Past the last measurement, where the data hold only bounds, no error was ever seen."""
    for side in np.unique(sides[sides != 0]).tolist():
        last = side * (side * measured[sides == 0]).max()
        last = rounded_within(float(last), np.ptp(measured) or 1.0)
        yield _UNSEEN_SHARE * hinge(value - last if side > 0 else last - value)


def _with_bounds(
    model: Model, target: Target, half_width: Node, shares: list[float], level: float
) -> Model:
    """`shares` of the half-width lie below the result and above it."""
    output = model.output
    wanted = ["margin", f"{output.symbol}_lower", f"{output.symbol}_upper"]
    margin, *ends = distinct(wanted, model.symbols)
    value, percent = target.linked(Symbol(output.symbol)), f"{100 * level:g} %"
    meaning = f"Half-width of {target.describe(f'the {percent} prediction interval')}"
    steps = [Step(margin, half_width, meaning, target.function or output.unit)]
    below, above = (Symbol(margin) if s == 1 else s * Symbol(margin) for s in shares)
    floored = output.range[0] == 0 and not target.function
    bounds = [hinge(value - below) if floored else value - below, value + above]
    outputs = []
    for name, symbol, bound, side in zip((LOWER, UPPER), ends, bounds, (-1, 1), strict=True):
        label = f"{name.capitalize()} {percent} bound"
        meaning = f"{label}: the {50 + side * 50 * level:g} % fractile"
        steps.append(Step(symbol, target.unlinked(bound), meaning, output.unit))
        outputs.append(Output(symbol=symbol, name=name, label=label, unit=output.unit))
    return replace(
        model,
        steps=(*model.steps, *steps),
        other_outputs=(*outputs, *model.other_outputs),
        provenance=replace(model.provenance, level=level),
    )
