"""What an audit finds."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from plainfit.expression import format_number, to_text
from plainfit.measures import Scores
from plainfit.model import Model

TITLES = {  # by the kind of a finding
    "typed_over": "Typed over",
    "odd_formula": "Odd formula",
    "short_range": "Short range",
    "unsorted_lookup": "Unsorted",
    "masked_error": "Hidden error",
    "differs": "Differs",
    "degrees": "Degrees",
    "undefined": "Undefined",
    "out_of_range": "Out of range",
    "wrong_trend": "Wrong trend",
    "jump": "Jump",
    "rounding": "Rounding",
    "cancellation": "Cancellation",
    "no_effect": "No effect",
}
Inputs = Mapping[str, float | str | None]  # by symbol; None is an optional input left out


@dataclass(frozen=True, kw_only=True)
class Case:
    """Inputs that anyone can try, and the raw result there: NaN where it is undefined."""

    inputs: Inputs
    value: float


@dataclass(frozen=True, kw_only=True)
class Finding:
    """`other` is the second half of a comparison, such as the far side of a jump.

    A slip in a sheet has its cell among the `details`, and an example without inputs.
    """

    kind: str
    message: str
    example: Case = field(default_factory=lambda: Case(inputs={}, value=math.nan))
    other: Case | None = None
    details: Mapping[str, Any] = field(default_factory=dict)

    def as_dict(self) -> dict[str, Any]:
        shown = {"example": self.example.inputs, "value": self.example.value}
        if self.other:
            shown |= {"other_example": self.other.inputs, "other_value": self.other.value}
        return {"kind": self.kind, "message": self.message, **shown, **self.details}


@dataclass(frozen=True, kw_only=True)
class RoundedConstant:
    """What half a unit in a constant's last printed digit does to the result at `example`."""

    written: str
    step: str
    half_unit: float
    shift: float
    share: float  # of the result there, or of its median size where that is larger
    example: Case


@dataclass(frozen=True, kw_only=True)
class Sensitivity:
    """An input's percentage of the movement that all the inputs cause."""

    whole_range: float  # when it is drawn afresh, with the others anywhere
    one_at_a_time: float  # the pile paper's Eq. 12


@dataclass(frozen=True, kw_only=True)
class Audit:
    """`model` has the ranges that were audited. `lowest` and `highest` are None if unbounded."""

    model: Model
    findings: tuple[Finding, ...]
    points: int
    proved_defined: bool = False
    lowest: Case | None = None
    highest: Case | None = None
    sensitivity: Mapping[str, Sensitivity] = field(default_factory=dict)
    constants: tuple[RoundedConstant, ...] = ()
    notes: tuple[str, ...] = ()
    scores: Scores | None = None

    def as_dict(self) -> dict[str, Any]:
        return {
            "model": self.model.name,
            "ranges": {item.symbol: item.categories or item.range for item in self.model.inputs},
            "steps": [
                {"name": s.name, "expression": to_text(s.expression), "meaning": s.meaning}
                for s in self.model.equation
            ],
            "findings": [finding.as_dict() for finding in self.findings],
            "points": self.points,
            "proved_defined": self.proved_defined,
            "lowest": self.lowest and asdict(self.lowest),
            "highest": self.highest and asdict(self.highest),
            "sensitivity": {symbol: asdict(shares) for symbol, shares in self.sensitivity.items()},
            "constants": [asdict(constant) for constant in self.constants],
            "scores": self.scores,
            "notes": self.notes,
        }

    def describe(self, case: Case) -> str:
        """The inputs by their shorter names, with every digit that it takes to repeat them."""
        given = (
            (min(i.title, i.symbol, key=len), case.inputs.get(i.symbol)) for i in self.model.inputs
        )
        return ", ".join(
            f"{title} = {value if isinstance(value, str) else format_number(value)}"
            for title, value in given
            if value is not None
        )

    def summary(self) -> list[tuple[str, str]]:
        """What holds whether or not anything was found, as labels and sentences."""
        if self.proved_defined:
            defined = "Everywhere in the ranges: proved by interval bounds."
        elif any(finding.kind == "undefined" for finding in self.findings):
            defined = "Not everywhere: see the findings."
        else:
            defined = "At every point tried. Interval bounds were too wide to prove it."
        lines = [("Defined", defined)]
        for label, case in (("Lowest found", self.lowest), ("Highest found", self.highest)):
            found = case and f"{amount(case.value, self.model)} at {self.describe(case)}"
            lines.append((label, found or "There is no limit."))
        return lines if self.sensitivity else lines[:1]


def amount(value: float, model: Model, digits: int = 4) -> str:
    """A result with its unit."""
    return f"{short(value, digits)} {model.output.unit}".rstrip()


def short(value: float, digits: int = 4) -> str:
    return format_number(value, digits) if abs(value) < 1e7 else f"{value:.{digits}g}"


def digits_between(first: float, second: float) -> int:
    """How many digits show two results as different."""
    return next((n for n in range(4, 15) if short(first, n - 1) != short(second, n - 1)), 15)


def percent(share: float) -> str:
    if share < 0.001:
        return "less than 0.1 %"
    return f"{short(100 * share, 2 if share < 0.995 else 3)} %"
