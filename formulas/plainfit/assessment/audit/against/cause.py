"""The one edit that would make an equation agree with its reference.

Each constant, factor and reference to a cell is tried in turn. Several edits may do the same, so
the likeliest is the one that mends a part which the reference lacks into a part which it has.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

import numpy as np

from plainfit.assessment.audit.against.edits import UNKNOWN, Edit, afresh, cell_of, edited, edits
from plainfit.assessment.audit.against.reference import Reference, symbol_named
from plainfit.assessment.audit.domain import Domain, Values
from plainfit.assessment.audit.findings import short
from plainfit.assessment.audit.undefined import excerpt
from plainfit.errors import listed
from plainfit.expression import (
    Call,
    Floats,
    Node,
    Number,
    RowSum,
    Symbol,
    evaluate,
    format_number,
    size,
    symbols_in,
)
from plainfit.model import Step, calculated, parts_in, steps_for

_POINTS, _ITERATIONS, _OPERATIONS = 24, 10, 600_000
_MENDED = 1e-6  # of the first difference


@dataclass(frozen=True)
class Cause:
    words: str
    cell: str | None
    is_rounding: bool = False  # a constant is the reference's, to three digits or more


class _Search:
    def __init__(
        self, steps: Sequence[Step], values: Values, theirs: Values, reference: Sequence[Step]
    ):
        self.steps, self.values = steps, values
        self.wanted = theirs[reference[-1].name]
        parts = dict.fromkeys(parts_in(reference, Node))
        self.constants = set(_constants(reference))
        self.surplus = Counter(map(_size_of, _constants(steps)))
        self.surplus.subtract(map(_size_of, _constants(reference)))
        is_black_box = parts_in(reference, RowSum)
        plain = (evaluate(p, theirs) for p in parts if isinstance(p, Call | Symbol | Number))
        self.their_parts = self.wanted[None] if is_black_box else np.array(list(plain))
        self.scale = np.nan_to_num(np.abs(self.wanted)) + np.nanmedian(np.abs(self.wanted)) + 1e-300
        self.first = np.abs(self.residuals(values[steps[-1].name])).max()
        self.spent = 0

    def residuals(self, results: Floats) -> Floats:
        one_fails = np.isnan(results) != np.isnan(self.wanted)
        return np.where(one_fails, 1.0, np.nan_to_num((results - self.wanted) / self.scale))

    def trial(self, edit: Edit) -> Callable[[float], Floats]:
        """The residuals after the edit, as a function of its unknown."""
        later = [
            replace(step, expression=edited(step.expression, edit))
            if step is self.steps[edit.index] or cell_of(edit.old)
            else step
            for step in self.steps[edit.index :]
        ]
        moved = {later[0].name}
        for step in later:
            if cell_of(edit.old) or moved.intersection(symbols_in(step.expression)):
                moved.add(step.name)
        later = steps_for([step for step in later if step.name in moved], [later[-1].name])
        cost = sum(size(step.expression) + 5 for step in later)

        def residuals(unknown: float) -> Floats:
            self.spent += cost
            return self.residuals(calculated(later, self.given(unknown))[later[-1].name])

        return residuals

    def given(self, unknown: float) -> Values:
        return self.values | {UNKNOWN.name: np.full(len(self.wanted), unknown)}

    def solve(self, edit: Edit) -> float | None:
        """The value of its unknown that mends the equation, if there is one."""
        residuals = self.trial(edit)

        def mends(unknown: float) -> bool:
            return bool(np.abs(residuals(unknown)).max() <= _MENDED * self.first + 1e-13)

        if edit.start is None:
            return 0.0 if mends(0.0) else None
        starts = [edit.start, np.pi / 180] if edit.kind == "factor" else [edit.start]
        guesses = [_least_squares(residuals, start) for start in starts]
        if guesses[0] == edit.start and edit.kind != "factor":  # a threshold has no slope
            guesses = sorted(self.constants, key=lambda c: abs(c - guesses[0]))[:8]
        return next(filter(mends, guesses), None)

    def is_theirs(self, node: Node, unknown: float = 0.0) -> bool:
        own = evaluate(node, self.given(unknown))
        sizes = np.abs(self.their_parts)
        return bool(np.isclose(sizes, np.abs(own), 1e-5, 0, equal_nan=True).all(axis=1).any())

    def unlikeliness(self, edit: Edit, unknown: float) -> tuple[bool, int, bool, int]:
        """Whether it spoils a right part, and how many unshared constants it leaves."""
        parts = [self.steps[edit.index].expression, *([edit.old] if edit.kind == "factor" else [])]
        is_sign = edit.kind == "factor" and np.isclose(unknown, -1)
        was_right = not is_sign and any(map(self.is_theirs, parts))
        surplus = self.surplus.copy()
        surplus.update([_size_of(unknown)] if edit.start is not None and not is_sign else [])
        surplus.subtract([_size_of(edit.old.value)] if isinstance(edit.old, Number) else [])
        is_found = self.is_theirs(edit.new, unknown)
        unshared = sum(map(abs, surplus.values()))
        return was_right, unshared, not is_found, edit.index if is_found else -edit.index


def _size_of(number: float) -> str:
    return short(abs(number), 5)


def _constants(steps: Sequence[Step]) -> list[float]:
    return [part.value for part in parts_in(steps_for(steps, [steps[-1].name]), Number)]


def _least_squares(residuals: Callable[[float], Floats], unknown: float) -> float:
    """Gauss-Newton in one unknown, given up once it stops gaining."""
    now = residuals(unknown)
    for _ in range(_ITERATIONS):
        nudge = 1e-6 * (abs(unknown) or 1.0)
        slope = (residuals(unknown + nudge) - now) / nudge
        if not (steepness := float(slope @ slope)):
            break
        move = -float(slope @ now) / steepness
        for share in (1.0, 0.3, 0.1):
            if (then := residuals(unknown + share * move)) @ then < now @ now:
                break
        if not then @ then < 0.95 * (now @ now):
            break
        unknown, now = unknown + share * move, then
    return unknown


def _is_rounding(old: Number, exact: float) -> bool:
    _, digits, place = Decimal(old.written or format_number(old.value)).as_tuple()
    return (
        len(digits) >= 3 and int(place) < 0 and abs(old.value - exact) <= 0.5 * 10.0 ** int(place)
    )


def _cause(edit: Edit, unknown: float, step: Step, cells: dict[str, str]) -> Cause:
    cell = cell_of(edit.old) or cells.get(step.name)
    old, value = excerpt(edit.old), short(unknown, 6)
    match edit.kind, edit.new:
        case "swap", Symbol(name):
            change = f"{name}{f' ({cells[name]})' if name in cells else ''} stood in place of {old}"
        case "swap", _:
            change = f"{old} were {excerpt(edit.new)}"
        case "factor", _ if np.isclose(unknown, np.pi / 180):
            change = f"{old} were turned from degrees into radians"
        case "factor", _ if value == "-1" or abs(unknown) < _MENDED:
            change = f"{old} {'had the other sign' if value == '-1' else 'were left out'}"
        case "factor", _:
            change = f"{old} were multiplied by {value}"
        case "offset", _:
            change = f"{value} were added"
        case _:
            change = f"{old} were {value}"
    is_rounding = isinstance(edit.old, Number) and _is_rounding(edit.old, unknown)
    return Cause(f"They would agree if, in {cell or step.name}, {change}.", cell, is_rounding)


def find_cause(
    domain: Domain,
    reference: Reference,
    unrounded: tuple[Sequence[Step], Sequence[Step]],
    points: tuple[Floats, Floats],
) -> Cause | None:
    """`unrounded` has the steps of each. `points` are where they differ, and where they agree."""
    steps = [replace(step, expression=afresh(step.expression)) for step in unrounded[0]]
    sample = np.concatenate([points[0][:_POINTS], points[1][: 4 * _POINTS]])
    values = domain.values(sample, steps)
    theirs = reference.values(domain, values, unrounded[1])
    # An edit in a cell that the reference reads too would move both, and so explains nothing.
    borrowed = [step.name for step in steps[:-1] if step.name in reference.sources.values()]
    steps = [step for step in steps if step.name not in borrowed]
    search, found = _Search(steps, values, theirs, unrounded[1]), []
    numeric = [*(item.symbol for item in domain.model.inputs if not item.categories), *borrowed]
    for edit in edits(steps, numeric) if search.first and not parts_in(steps, RowSum) else ():
        if search.spent > _OPERATIONS:
            break
        if (unknown := search.solve(edit)) is not None:
            found.append((search.unlikeliness(edit, unknown), edit, unknown))
    if not found:
        return _first_to_part(steps, values, theirs, reference.cells)
    found.sort(key=lambda entry: entry[0])
    causes = [
        _cause(edit, unknown, steps[edit.index], reference.cells)
        for (was_right, *_), edit, unknown in found
        if was_right == found[0][0][0]
    ]
    others = list(dict.fromkeys(c.cell for c in causes if c.cell not in (None, causes[0].cell)))
    also = f" An edit in {listed(others, 3)} could do the same." if others else ""
    return replace(causes[0], words=causes[0].words + also)


def _first_to_part(
    steps: Sequence[Step], values: Values, theirs: Values, cells: dict[str, str]
) -> Cause | None:
    """The earliest step that the reference has too, by name, with another value."""
    names = {name: [name] for name in list(theirs)[:-1]}
    for step in steps[:-1]:
        twin = symbol_named([step.name], names)
        if twin and not np.allclose(values[step.name], theirs[twin], 1e-6, 0, equal_nan=True):
            cell = cells.get(step.name)
            return Cause(f"They first part at {step.name}{f', in {cell}' if cell else ''}.", cell)
    return None
