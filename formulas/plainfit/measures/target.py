"""The kinds of target: the scale on which each is fitted and scored, and the way back from it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from plainfit.expression import (
    Call,
    Floats,
    Node,
    Number,
    add,
    evaluate,
    format_number,
    multiply,
    negate,
    parse,
    size,
    substitute,
    terms_of,
)
from plainfit.measures.outcomes import OUTCOME_MEASURES, log_losses, outcome_scores
from plainfit.measures.scores import MEASURES, USEFUL_R2, score

# Over a narrow range the scale hardly matters, and an exact law is best left as it is.
_LEAST_RANGE, _LEAST_ERROR = 3.0, 0.008
_MOST_DECADES = 30
_FEWEST_TO_JUDGE, _LEAST_EVIDENCE, _MOST_LEFT = 16, 2.5, 0.4


@dataclass(frozen=True, kw_only=True)
class Target:
    """`link` and `inverse` are expressions in y, so numpy, steps and sheets all share them."""

    key: str  # in the model file
    link: Node
    inverse: Node
    function: str = ""  # the link's name
    unlinkable: str = ""  # what is wrong with a measured value that has no link
    proportional: bool = False  # a difference on the scale is log10 of a ratio

    is_outcome: ClassVar[bool] = False
    measures: ClassVar[Mapping[str, str]] = MEASURES
    main_measures: ClassVar[tuple[str, ...]] = ("rows", "r2", "rmse", "mae", "max_error")
    error: ClassVar[str] = "rmse"  # the measure that a fit minimises
    error_word: ClassVar[str] = "RMSE"  # its name within a sentence
    losses: ClassVar[str] = "squared errors"
    # The measure that is 0 for always guessing the mean, its short name, and the least of any use
    skill: ClassVar[tuple[str, str, float]] = ("r2", "R²", USEFUL_R2)

    @property
    def error_title(self) -> str:
        return self.measures[self.error]

    @property
    def added_size(self) -> int:
        """What the way back from the scale adds to an equation's size."""
        return size(self.inverse) - 1

    def linked(self, value: Node) -> Node:
        return substitute(self.link, {"y": value})

    def unlinked(self, value: Node) -> Node:
        return substitute(self.inverse, {"y": value})

    def as_product(self, value: Node, digits: int = 15) -> Node | None:
        """`unlinked` as a power law, where `value` is a sum with logarithms among its terms."""
        constant, powers, rest = 0.0, list[Node](), list[Node]()
        for term in terms_of(value) if self.proportional else ():
            match _weight_and_rest(term):
                case weight, Number(number):
                    constant += weight * number
                case weight, Call("ln" | "log10" as function, (base,)):
                    exponent = weight * (math.log(10) if function == "ln" else 1)
                    exponent = float(format_number(exponent, digits))
                    powers.append(base if exponent == 1 else base**exponent)
                case _:
                    rest.append(term)
        if not powers or abs(constant) > _MOST_DECADES:
            return None
        factor = float(format_number(10**constant, digits))
        others = [self.unlinked(add(*rest))] if rest else []
        return multiply(*[factor] * (factor != 1), *powers, *others)

    def scaled(self, values: Floats) -> Floats:
        """From the target's own unit to the scale; NaN where there is no such value."""
        return evaluate(self.link, {"y": values})

    def restored(self, values: Floats) -> Floats:
        return evaluate(self.inverse, {"y": np.where(np.isfinite(values), values, np.nan)})

    def describe(self, quantity: str) -> str:
        return f"{self.function} of {quantity}" if self.function else quantity

    def suits(self, measured: Floats, predicted: Floats) -> bool:
        """Whether the errors of these predictions are clearly more even on this scale."""
        scaled = self.scaled(predicted)
        errors = np.abs(self.scaled(measured) - scaled)
        if (usable := np.isfinite(errors)).sum() < max(_FEWEST_TO_JUDGE, 0.9 * len(errors)):
            return False
        low, high = np.percentile(measured, [5, 95])
        if high < _LEAST_RANGE * low or np.median(errors[usable]) < _LEAST_ERROR:
            return False
        plain = _unevenness(np.abs(measured - predicted)[usable], scaled[usable])
        left = _unevenness(errors[usable], scaled[usable])
        return plain - left > _LEAST_EVIDENCE and left < _MOST_LEFT * plain

    def loss(self, measured: Floats, predicted: Floats) -> Floats:
        """Each row's, from values in the target's own unit."""
        return self.scaled_loss(self.scaled(measured), self.scaled(predicted))

    def scaled_loss(self, measured: Floats, predicted: Floats) -> Floats:
        return (predicted - measured) ** 2

    def scores(self, measured: Floats, predicted: Floats) -> dict[str, float]:
        """The measures, from values in the target's own unit. Every row counts alike."""
        return self.scaled_scores(self.scaled(measured), self.scaled(predicted))

    def scaled_scores(self, measured: Floats, predicted: Floats) -> dict[str, float]:
        return score(measured, predicted, log=self.proportional)


class Outcome(Target):
    """Measured as 1 (yes) or 0 (no), and predicted as the probability of yes.

    An outcome has no log-odds of its own, so `logistic` is a step of the equation, not a link.
    """

    is_outcome = True
    measures = OUTCOME_MEASURES
    main_measures = ("rows", "log_loss", "brier", "auc", "accuracy", "missed_yes", "false_yes")
    error, error_word = "log_loss", "log loss"
    losses = "log losses"
    skill = ("skill", "share of log loss removed", 0.03)

    def scaled_loss(self, measured: Floats, predicted: Floats) -> Floats:
        return log_losses(measured, predicted)

    def scaled_scores(self, measured: Floats, predicted: Floats) -> dict[str, float]:
        return outcome_scores(measured, predicted)


def logistic(log_odds: Node) -> Node:
    return substitute(parse("1/(1 + exp(-z))"), {"z": log_odds})


def log_odds_in(node: Node) -> Node | None:
    """What `node` is the logistic of, if it is written as one."""
    match node:
        case Call("div", (above, Call("add", (Number(1), rest) | (rest, Number(1))))):
            match rest:
                case Call("exp", (power,)) if above == Number(1):
                    return negate(power)
                case Call("exp", (power,)) if above == rest:
                    return power
    return None


def _weight_and_rest(term: Node) -> tuple[float, Node]:
    match term:
        case Call("neg", (inner,)):
            weight, rest = _weight_and_rest(inner)
            return -weight, rest
        case Call("mul", (Number(weight), rest)):
            return weight, rest
    return 1.0, term


def _unevenness(errors: Floats, predicted: Floats) -> float:
    """The log-likelihood that Laplace errors gain from a size of their own in each quarter."""
    quarters = np.array_split(errors[predicted.argsort()], 4)
    return float(sum(len(q) * np.log(errors.mean() / (q.mean() or 1e-300)) for q in quarters))


PLAIN = Target(key="plain", link=parse("y"), inverse=parse("y"))
LOG = Target(
    key="log",
    link=parse("log10(y)"),
    inverse=parse("10^y"),
    function="log10",
    unlinkable="has no logarithm",
    proportional=True,
)
PROBABILITY = Outcome(key="probability", link=parse("y"), inverse=parse("y"))
TARGETS = {target.key: target for target in (PLAIN, LOG, PROBABILITY)}
