"""Terms written out in the user's units, with a symbol standing for each constant."""

import math
from dataclasses import dataclass

import numpy as np

from plainfit.expression import Node, Symbol, add, call, format_number, hinge, multiply, symbols_in
from plainfit.fitting.constants import Constants, constant_symbol
from plainfit.fitting.equation import RESULT
from plainfit.fitting.equations.auto.features import ONE, Feature, Features
from plainfit.fitting.equations.auto.terms import Factor, Shape, Term, Terms, is_linear, shaped
from plainfit.model import Step

_SUM = "total"
_FAR_FROM_ZERO = 20.0  # an offset or exponent past this is measured from a round origin
_FAR_FROM_A_FLAG = 3.0
_WORDS = {Shape.LINE: "line", Shape.HINGE: "hinge", Shape.STEP: "smooth step", Shape.BELL: "bell"}
_GROWTH_WORDS = ("exponential", "power")


@dataclass(frozen=True, kw_only=True)
class Frame:
    """The prediction is centre + scale * sum, or else scale * exp(sum)."""

    features: Features
    centre: float
    scale: float
    exponential: bool


class Draft:
    """`steps` read `constants` as c0, c1 ... Any values of the same signs keep the trends."""

    def __init__(self, terms: Terms, frame: Frame) -> None:
        self.frame, self.steps, self.constants = frame, list[Step](), list[float]()
        scale = 1.0 if frame.exponential else frame.scale
        self._offset = scale * terms[0][0].slopes[ONE] + frame.centre
        self._powers: list[Node] = []
        ordered = sorted(terms[1:], key=lambda term: (not is_linear(term), len(term)))
        parts = [part for term in ordered if (part := self._term(term, scale))]
        if frame.exponential:
            self._finish_product(parts)
        else:
            total = add(self._constant(self._offset), *parts)
            self.steps.append(Step(RESULT, total, "Weighted sum of the terms"))

    @property
    def unknowns(self) -> Constants:
        return Constants(self.steps, np.array(self.constants))

    def _constant(self, value: float) -> Node:
        self.constants.append(value)
        return constant_symbol(len(self.constants) - 1)

    def _finish_product(self, parts: list[Node]) -> None:
        factors = self._powers
        if parts:
            self.steps.append(Step(_SUM, add(*parts), "Weighted sum of the terms"))
            factors.append(call("exp", Symbol(_SUM)))
        coefficient = self._constant(self.frame.scale * np.exp(self._offset))
        self.steps.append(
            Step(RESULT, multiply(coefficient, *factors), "A product, so never negative")
        )

    def _term(self, term: Term, scale: float) -> Node | None:
        self._weight = scale * term[0].slopes[ONE]
        if is_linear(term):
            return self._linear(term[1])
        weight, place = self._constant(0.0), len(self.constants) - 1
        node = multiply(*(part for factor in term[1:] for part in self._factor(factor)))
        self.constants[place] = self._weight
        name = f"T_{len(self.steps) + 1}"
        self.steps.append(Step(name, node, self._meaning(term)))
        return weight * Symbol(name)

    def _linear(self, factor: Factor) -> Node | None:
        ((feature, slope),) = self._slopes(factor)
        slope *= self._weight
        self._offset += self._weight * factor.slopes[ONE]
        if self.frame.exponential and feature.form == "ln":
            power, shift = self._power(feature, slope)
            self._powers.append(power)
            self._offset += shift
            return None
        distant = self.frame.exponential and abs(slope * feature.centre) > _FAR_FROM_ZERO
        node, shift = self._measured(feature, slope, distant)
        self._offset += shift
        return node

    def _slopes(self, factor: Factor) -> list[tuple[Feature, float]]:
        """By each feature as it is printed, not standardised."""
        features = self.frame.features
        used = sorted(factor.slopes.keys() - {ONE})
        return [(features[f], factor.slopes[f] / features[f].spread) for f in used]

    def _measured(self, feature: Feature, slope: float, distant: bool) -> tuple[Node, float]:
        """slope * (feature - its centre), as a node and the number to add to it."""
        origin = 0.0
        if distant or abs(feature.centre) > _FAR_FROM_ZERO * feature.spread:
            origin = round(feature.centre, -math.floor(math.log10(feature.spread)))
        return self._constant(slope) * (feature.node - origin), slope * (origin - feature.centre)

    def _power(self, feature: Feature, exponent: float) -> tuple[Node, float]:
        """exp(exponent * (feature - its centre)), as a node and the log of its multiplier."""
        base, unit = feature.argument, 1.0
        if abs(exponent * feature.centre) > _FAR_FROM_ZERO:
            unit = float(format_number(math.exp(feature.centre), 1))
            base = base / unit
        return base ** self._constant(exponent), exponent * (math.log(unit) - feature.centre)

    def _factor(self, factor: Factor) -> list[Node]:
        slopes, offset = self._slopes(factor), factor.slopes.get(ONE, 0.0)
        if factor.shape == Shape.GROWTH:
            return self._growth(slopes)
        if factor.shape == Shape.BELL and slopes[0][1] < 0:
            slopes, offset = [(feature, -slope) for feature, slope in slopes], -offset
        (feature, slope), *others = slopes
        if others or abs(offset) > 1e3 * abs(slope * feature.spread):
            parts, shifts = zip(*(self._measured(f, s, False) for f, s in slopes), strict=True)
            z = add(*parts, self._constant(offset + sum(shifts)))
        else:
            knot = feature.centre - offset / (slope or 1)
            if feature.is_flag and abs(knot) > _FAR_FROM_A_FLAG:
                return [self._adjustment(factor.shape, feature, slope, knot)]
            if factor.shape == Shape.HINGE and feature.levels:
                return [self._switch(feature, slope, knot)]
            z = self._past(feature, knot, slope < 0)
            if factor.shape <= Shape.HINGE:
                self._weight *= abs(slope)
            else:
                z = self._constant(abs(slope)) * z
        match factor.shape:
            case Shape.HINGE:
                return [hinge(z)]
            case Shape.STEP:
                return [1 + call("tanh", z)]
            case Shape.BELL:
                return [call("exp", -(z**2))]
        return [z]

    def _adjustment(self, shape: Shape, flag: Feature, slope: float, knot: float) -> Node:
        """A line that a flag only alters, as 1 - 0.02*x rather than 50 - x."""
        self._weight *= float(shaped(shape, np.array(-slope * knot)))
        z = 1 + self._constant(-1 / knot) * flag.node
        return hinge(z) if shape == Shape.HINGE and slope < 0 else z

    def _switch(self, feature: Feature, slope: float, knot: float) -> Node:
        """A hinge in an input of two values, as the straight line through both."""
        off, on = feature.levels if slope > 0 else feature.levels[::-1]
        self._weight *= abs(slope)
        if slope * (knot - off) > 0:
            self._weight *= max((on - knot) / (on - off), 0)
            knot = off
        z = self._past(feature, knot, slope < 0)
        # The checks accept nothing below 0, so this one is never negative as it stands.
        return z if feature.is_flag and slope > 0 else hinge(z)

    def _past(self, feature: Feature, knot: float, falling: bool) -> Node:
        """How far the feature is above the knot, or below it, with the knot in the input's unit."""
        if feature.form == "ln" and abs(knot - feature.centre) < 10:
            value = self._constant(math.exp(knot))
            return call("ln", value / feature.argument if falling else feature.argument / value)
        if falling:
            return self._constant(knot) - feature.node
        return feature.node + self._constant(-knot)

    def _growth(self, slopes: list[tuple[Feature, float]]) -> list[Node]:
        powers, exponents = list[Node](), list[Node]()
        for feature, slope in slopes:
            if feature.form == "ln":
                node, shift = self._power(feature, slope)
            else:
                distant = abs(slope * feature.centre) > _FAR_FROM_ZERO / 4
                node, shift = self._measured(feature, slope, distant)
            (powers if feature.form == "ln" else exponents).append(node)
            self._weight *= np.exp(shift)
        return [*powers, call("exp", add(*exponents))] if exponents else powers

    def _meaning(self, term: Term) -> str:
        words = []
        for factor in term[1:]:
            features = [feature for feature, _ in self._slopes(factor)]
            growth = " and ".join(sorted({_GROWTH_WORDS[f.form == "ln"] for f in features}))
            inputs = ", ".join(dict.fromkeys(n for f in features for n in symbols_in(f.node)))
            shape = Shape.LINE if features[0].levels else factor.shape
            words.append(f"{_WORDS.get(shape, growth)} in {inputs}")
        meaning = " × ".join(words)
        return meaning[0].upper() + meaning[1:]
