"""The 90 % prediction interval, from out-of-fold errors, as ordinary steps of the model."""

import math
from dataclasses import dataclass, replace
from decimal import ROUND_CEILING, Context

import numpy as np

from plainfit.expression import Floats, Node, Number, Symbol, format_number, hinge
from plainfit.expression.names import distinct
from plainfit.model import LOWER, UPPER, Model, Output, Step

PERCENT = 90
FEWEST_ERRORS = 9  # the largest of n errors covers n/(n + 1) of new ones
# The share of the average width that grows with the prediction; the rest is a floor.
_GROWING_SHARES = (0.2, 0.4, 0.55, 0.7, 0.8, 0.9, 0.95)
# The gain in log-likelihood that growth must bring: about 1 % of steady errors reach it.
_EVIDENCE = 3.0


@dataclass(frozen=True)
class HalfWidth:
    """floor + slope * max(0, prediction - origin)"""

    floor: float
    slope: float = 0.0
    origin: float = 0.0

    def expression(self, prediction: Node) -> Node:
        if not self.slope:
            return Number(self.floor)
        beyond = prediction - self.origin if self.origin else prediction
        return self.floor + self.slope * hinge(beyond)


def rounded_up(value: float, digits: int) -> float:
    context = Context(prec=digits, rounding=ROUND_CEILING)
    return float(context.create_decimal(format_number(value)))


def rounded_within(value: float, scale: float) -> float:
    """`value` to the decimal place of a hundredth of `scale`."""
    return round(value, 2 - math.floor(math.log10(scale)))


def half_width(measured: Floats, predicted: Floats) -> HalfWidth:
    """The conformal quantile of the errors, each divided by the size expected at its prediction."""
    errors = np.abs(predicted - measured)
    if not (np.ptp(predicted) and errors.any()):
        return HalfWidth(rounded_up(_quantile(errors), 3))
    # Wild predictions below all the data must not drag the origin with them.
    origin = rounded_within(max(predicted.min(), measured.min()), np.ptp(measured) or 1.0)
    beyond = np.maximum(0, predicted - origin)
    mean = float(beyond.mean()) or 1.0

    def likelihood(share: float) -> float:
        """Of Laplace errors, which a few large ones sway less than normal errors."""
        sizes = 1 - share + share * beyond / mean
        return float(-len(errors) * np.log(np.mean(errors / sizes)) - np.log(sizes).sum())

    share = max(_GROWING_SHARES, key=likelihood)
    if likelihood(share) < likelihood(0.0) + _EVIDENCE:
        share = 0.0
    factor = _quantile(errors / (1 - share + share * beyond / mean))
    floor, slope = (rounded_up(factor * part, 3) for part in (1 - share, share / mean))
    return HalfWidth(floor, slope, float(origin))


def _quantile(errors: Floats) -> float:
    rank = math.ceil(PERCENT * (len(errors) + 1) / 100)
    return float(np.sort(errors)[rank - 1])


def with_interval(model: Model, measured: Floats, held_out: Floats) -> Model:
    """`model` with its lower and upper bounds, unless too few held-out rows were predicted."""
    target, output = model.target, model.output
    measured, held_out = target.scaled(measured), target.scaled(held_out)
    defined = np.isfinite(held_out)
    if defined.sum() < FEWEST_ERRORS:
        return model
    width = half_width(measured[defined], held_out[defined])
    wanted = ["margin", f"{output.symbol}_lower", f"{output.symbol}_upper"]
    margin, *ends = distinct(wanted, names_in(model))
    value, half = target.linked(Symbol(output.symbol)), Symbol(margin)
    meaning = target.describe(f"the {PERCENT} % prediction interval")
    steps = [
        Step(
            margin,
            width.expression(value),
            f"Half-width of {meaning}",
            target.function or output.unit,
        )
    ]
    floored = output.range[0] == 0 and not target.function
    bounds = map(target.unlinked, [hinge(value - half) if floored else value - half, value + half])
    outputs = []
    for name, symbol, bound in zip((LOWER, UPPER), ends, bounds, strict=True):
        label = f"{name.capitalize()} {PERCENT} % bound"
        steps.append(Step(symbol, bound, label, output.unit))
        outputs.append(Output(symbol=symbol, name=name, label=label, unit=output.unit))
    return replace(
        model, steps=(*model.steps, *steps), other_outputs=(*outputs, *model.other_outputs)
    )


def names_in(model: Model) -> list[str]:
    return [*(item.symbol for item in model.inputs), *(step.name for step in model.steps)]
