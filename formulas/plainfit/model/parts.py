"""The parts of a Model. Field names are also the keys of the model file and the catalogue."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from plainfit.expression import Floats, Node, Symbol, evaluate, format_number, parts_of, symbols_in
from plainfit.expression.nodes import Kind

Range = tuple[float | None, float | None]  # None leaves that end open
OPEN: Range = (None, None)
LOWER, UPPER = "lower", "upper"  # the outputs that bound the prediction interval


def describe_range(bounds: Range, unit: str = "") -> str:
    low, high = (None if end is None else format_number(end) for end in bounds)
    if low is None and high is None:
        return "any number"
    words = f"{low} to {high}" if low and high else f"at least {low}" if low else f"at most {high}"
    return f"{words} {unit}".rstrip()


@dataclass(frozen=True, kw_only=True)
class Quantity:
    """`label` is the user's or the paper's own name for it, without the unit."""

    symbol: str
    label: str = ""
    unit: str = ""
    range: Range = OPEN
    advice: str = ""  # added to the message that refuses a value out of range

    @property
    def title(self) -> str:
        return self.label or self.symbol

    @property
    def heading(self) -> str:
        return f"{self.title} ({self.unit})" if self.unit else self.title


@dataclass(frozen=True, kw_only=True)
class Input(Quantity):
    """An argument. It is refused outside `range`, or, given wider `limits`, cautioned between."""

    limits: Range | None = None
    categories: tuple[str, ...] = ()
    trend: Literal["increasing", "decreasing"] | None = None
    optional: bool = False
    unused: bool = False  # by the equation, so no number is refused, and nor is a blank
    typical: float | None = None  # where response curves hold it; a category's position

    @property
    def accepted(self) -> Range:
        return self.limits or self.range

    @property
    def may_be_blank(self) -> bool:
        return self.optional or self.unused

    def typed(self, value: float) -> float | str | None:
        """A number of a model's matrix as a person would type it."""
        if self.categories:
            return self.categories[int(value)]
        return None if math.isnan(value) else value

    @property
    def domain(self) -> str:
        """The range or the categories, in words."""
        return ", ".join(self.categories) or describe_range(self.range, self.unit)


@dataclass(frozen=True, kw_only=True)
class Output(Quantity):
    """The value of the step `symbol`. The main output is refused outside `range`.

    The others have a `name`, which is the suffix of their function: NAME_LOWER for "lower".
    One that is `refused_by` the "domain" still answers where only the result is refused.
    """

    name: str = ""
    refused_by: Literal["all", "domain"] = "all"


@dataclass(frozen=True)
class Step:
    name: str
    expression: Node
    meaning: str = ""
    unit: str = ""


@dataclass(frozen=True, kw_only=True)
class Example:
    """A worked example, whose numbers come from outside the model."""

    inputs: tuple[float | str, ...]
    values: Mapping[str, float] = field(default_factory=dict)  # raw values, by step
    refused: bool = False
    source: str = ""


@dataclass(frozen=True, kw_only=True)
class FrontPoint:
    """One equation on the trade-off between size and error. `rmse` is on the training rows.

    For a yes/no target it is the log loss.
    """

    size: int
    rmse: float
    equation: str = ""
    chosen: bool = False
    held_out_scores: Mapping[str, float | None] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class FittedConstant:
    """A named constant of a given equation, which the step `symbol` holds."""

    name: str
    symbol: str
    value: float
    standard_error: float | None = None  # None where the tests do not settle it
    interval: Range = OPEN  # of 95 % confidence
    correlations: tuple[float | None, ...] = ()  # with each constant, in their order
    remark: str = ""


@dataclass(frozen=True, kw_only=True)
class Provenance:
    method: str = ""
    version: str = ""  # of plainfit
    weaknesses: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    # A published equation
    citation: str = ""
    evidence: Literal["primary", "secondary", "reconstructed"] | None = None
    # A fitted one
    data: str = ""
    data_hash: str = ""
    rows: int = 0
    target: str = "plain"  # the kind, whose scale the scores are on: see `Model.target`
    outcomes: tuple[str, ...] = ()  # of a yes/no target: how its table spelled no, and yes
    boundary: tuple[str, ...] = ()  # the inputs of its chart: across, and then up
    holds_rows: bool = False  # the constants are the training rows themselves
    size_setting: str = ""  # the setting that would make the model smaller
    settings: Mapping[str, Any] = field(default_factory=dict)
    seed: int | None = None
    validation: str = ""  # how rows were held out, in words
    training_scores: Mapping[str, float | None] = field(default_factory=dict)
    held_out_scores: Mapping[str, float | None] = field(default_factory=dict)
    held_out_spread: Mapping[str, float | None] = field(default_factory=dict)  # standard errors
    group_scores: Mapping[str, Mapping[str, float | None]] = field(default_factory=dict)
    suspect_rows: tuple[int, ...] = ()  # in the file
    scores_with_suspects: Mapping[str, float | None] = field(default_factory=dict)  # held out
    scores_without_suspects: Mapping[str, float | None] = field(default_factory=dict)
    model_factor: Mapping[str, float | None] = field(default_factory=dict)  # "mean" and "cov"
    level: float | None = None  # of the prediction interval
    importances: Mapping[str, Mapping[str, float]] = field(default_factory=dict)  # method, symbol
    front: tuple[FrontPoint, ...] = ()
    # A given equation
    given: str = ""  # as it was typed
    constants: tuple[FittedConstant, ...] = ()
    rss: float | None = None  # on the scale of its left side, with the weights
    uncertainty: str = ""  # how the standard errors were found, in words


def parts_in(steps: Iterable[Step], kind: type[Kind]) -> list[Kind]:
    """The nodes of this type in the steps' expressions."""
    return [part for step in steps for part in parts_of(step.expression, kind)]


def times_read(steps: Iterable[Step]) -> Counter[str]:
    return Counter(part.name for part in parts_in(steps, Symbol))


def symbols_read(steps: Iterable[Step]) -> set[str]:
    return set(times_read(steps))


def calculated(steps: Iterable[Step], given: Mapping[str, Floats]) -> dict[str, Floats]:
    """`given`, with the values of each step."""
    values = dict(given)
    for step in steps:
        values[step.name] = evaluate(step.expression, values)
    return values


def steps_for(steps: Sequence[Step], names: Iterable[str]) -> list[Step]:
    """The steps that `names` depend on, themselves included, in their order."""
    wanted, kept = set(names), []
    for step in reversed(steps):
        if step.name in wanted:
            wanted.update(symbols_in(step.expression))
            kept.append(step)
    return kept[::-1]
