"""The numbers of an equation as unknowns, and the fewest digits that each needs."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from plainfit.expression import (
    Call,
    Floats,
    Node,
    Number,
    Symbol,
    add,
    call,
    children,
    evaluate,
    format_number,
    multiply,
    negate,
    substitute,
    symbols_in,
    with_children,
)
from plainfit.expression.nodes import SIGNIFICANT_DIGITS
from plainfit.model import Step, steps_for

# Limits how far the other constants move to make up for one, so that they stay in a linear range.
_STIFFNESS = 1e-3
_FEW = 10
_ZERO, _UNIT = Number(0), Number(1)


def to_digits(value: float, digits: int) -> float:
    """No digits at all is 0. The sign never changes otherwise."""
    return float(format_number(value, digits)) if digits else 0.0


def constant_symbol(index: int) -> Symbol:
    return Symbol(f"c{index}")


@dataclass(frozen=True, eq=False)
class Constants:
    """`steps` read `values` as c0, c1 ... The last step is the result."""

    steps: Sequence[Step]
    values: Floats

    @classmethod
    def of(cls, steps: Sequence[Step]) -> "Constants":
        """Every number of more than two digits. The others, such as a square's 2, are its form."""
        values: list[float] = []

        def lifted(node: Node) -> Node:
            if isinstance(node, Number) and to_digits(node.value, 2) != node.value:
                values.append(node.value)
                return constant_symbol(len(values) - 1)
            return with_children(node, [lifted(child) for child in children(node)])

        return cls([replace(s, expression=lifted(s.expression)) for s in steps], np.array(values))

    def filled(self) -> tuple[Step, ...]:
        """The steps in numbers. A weight of 0 drops its term, and leaves no gap in their names."""
        numbers = {constant_symbol(i).name: Number(c) for i, c in enumerate(self.values.tolist())}
        steps = [
            replace(s, expression=_tidy(substitute(s.expression, numbers))) for s in self.steps
        ]
        steps, counts, names = steps_for(steps, [steps[-1].name]), Counter[str](), {}
        for step in steps:
            counts[stem := re.sub(r"\d+$", "", step.name)] += 1
            names[step.name] = Symbol(stem if stem == step.name else f"{stem}{counts[stem]}")
        return tuple(
            replace(s, name=names[s.name].name, expression=substitute(s.expression, names))
            for s in steps
        )

    def in_digits(self, digits: int) -> "Constants":
        """Each rounded alone, whatever that does to the results."""
        return replace(self, values=np.array([to_digits(v, digits) for v in self.values.tolist()]))

    def rounded(
        self,
        points: Mapping[str, Floats],
        tolerance: float,
    ) -> "Constants | None":
        """In the fewest digits that move no result by more than `tolerance`; no sign changes.

        None if it is undefined at any of the `points`.
        """
        exact, trial = self.values, _Trial(self, points)
        if not len(exact):
            return self
        moved = [trial.result({index: value}) for index, value in enumerate(exact * (1 + 1e-7))]
        # The change in each prediction, in tolerances, for a constant's relative change
        effects = (np.array(moved) - trial.wanted) * (1e7 / tolerance)
        if not np.isfinite(effects).all():
            return None
        # A few constants may first move freely, which turns a*(b - 2) + 2*a into a*b.
        free = [(0.3, 1e-13)] if len(exact) <= _FEW else []
        for allowance, stiffness in (*free, *((0.3 / 3**n, _STIFFNESS) for n in range(12))):
            attempt = _compensated(exact, effects, allowance / np.sqrt(len(exact)), stiffness)
            if trial.accepts(dict(enumerate(attempt)), tolerance):
                break
        before = np.empty(0)
        while not np.array_equal(before, trial.values):  # until none can spare another digit
            before = trial.values.copy()
            for index in np.flatnonzero(trial.values).tolist():
                value = trial.values[index]
                digits = next(n for n in range(1, 18) if n == 17 or to_digits(value, n) == value)
                trial.accepts({index: to_digits(value, digits - 1)}, tolerance)
        return replace(self, values=trial.values)


class _Trial:
    """The results as some constants change, recomputing only the steps that they reach."""

    def __init__(self, constants: Constants, points: Mapping[str, Floats]) -> None:
        self._steps = [(step, set(symbols_in(step.expression))) for step in constants.steps]
        self.values, self._known = constants.values.copy(), dict(points)
        self._known |= {constant_symbol(i).name: np.array(c) for i, c in enumerate(self.values)}
        for step in constants.steps:
            self._known[step.name] = self.wanted = evaluate(step.expression, self._known)

    def result(self, changes: Mapping[int, float]) -> Floats:
        new = {
            constant_symbol(i).name: np.array(c) for i, c in changes.items() if c != self.values[i]
        }
        self._tried = self._known | new
        for step, reads in self._steps:
            if not reads.isdisjoint(new):
                new[step.name] = self._tried[step.name] = evaluate(step.expression, self._tried)
        return self._tried[self._steps[-1][0].name]

    def accepts(self, changes: Mapping[int, float], tolerance: float) -> bool:
        """Keep the changes if the results stay near enough to the first."""
        if near := bool(np.abs(self.result(changes) - self.wanted).max() <= tolerance):
            self._known, self.values[list(changes)] = self._tried, list(changes.values())
        return near


def _compensated(exact: Floats, effects: Floats, allowance: float, stiffness: float) -> Floats:
    """Round one constant after another, moving those still to come to make up for it (Babai)."""
    gram = effects @ effects.T / effects.shape[1]
    order = gram.diagonal().argsort()  # the most telling last, as they can make up for most
    gram = gram[np.ix_(order, order)]
    gram += np.diag(stiffness * gram.diagonal() + (allowance / 2) ** 2)
    sizes = np.sqrt(gram.diagonal())
    upper = np.linalg.cholesky((gram / np.outer(sizes, sizes))[::-1, ::-1])[::-1, ::-1]
    root = np.linalg.inv(upper).T / sizes[:, None]  # the Cholesky factor of the inverse
    start = exact[order]
    values = start.copy()
    for index in np.flatnonzero(start):
        slack = allowance * root[index, index] * abs(start[index])
        value = values[index] if values[index] * start[index] > 0 else 0.0
        options = (to_digits(value, digits) for digits in range(SIGNIFICANT_DIGITS))
        short = next((option for option in options if abs(option - value) <= slack), value)
        change = (short - values[index]) / start[index]
        values += start * root[:, index] * (change / root[index, index])
        values[index] = short
    return np.asarray(values[order.argsort()])


def _tidy(node: Node) -> Node:
    """Without the zeros and ones that rounding leaves."""
    if not isinstance(node, Call):
        return node
    args = [_tidy(child) for child in children(node)]
    known = all(isinstance(arg, Number) for arg in args)
    if known and np.isfinite(value := evaluate(with_children(node, args), {}).item()):
        return Number(value)
    match node.op, args:
        case "div", [Number(0) as kept, _] | [kept, Number(1)]:
            return kept
        case "add", _:
            return add(*(term for term in args if term != _ZERO))
        case "mul", [Number(-1), *rest]:
            return negate(_tidy(multiply(*rest)))
        case "mul", _:
            return _ZERO if _ZERO in args else multiply(*(f for f in args if f != _UNIT))
        case "pow", [base, Number(0 | 1 as exponent)]:
            return base if exponent else _UNIT
        case "pow", [base, Number(0.5)]:
            return call("sqrt", base)
    return with_children(node, args)
