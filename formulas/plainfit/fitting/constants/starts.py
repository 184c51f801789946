"""Random starting values of the right size, whatever the units.

The equation is solved from its result downwards, at one row of the table for each start: the
result should be near that row's measurement, an exponent near 1, and the b of x - b among the x.
"""

from typing import Any

import numpy as np

from plainfit.expression import OPERATORS, Floats, Integers
from plainfit.fitting.constants.descent import Problem
from plainfit.fitting.constants.program import CONSTANT, KNOWN, apply

_INVERSES: dict[str, Any] = {"neg": np.negative, "abs": np.abs, "sqrt": np.square, "ln": np.exp}
_INVERSES["log10"] = lambda value: 10**value


def drawn(problem: Problem, kept: Floats, rng: np.random.Generator) -> Floats:
    """`kept`, with a value in place of each NaN that suits the others in its row."""
    draw = _Draw(problem, kept, rng)
    draw.aim(problem.program.result, problem.loss.measured[draw.row])
    return np.nan_to_num(draw.values)


class _Draw:
    def __init__(self, problem: Problem, kept: Floats, rng: np.random.Generator) -> None:
        self.problem, self.parts, self.rng = problem, problem.program.parts, rng
        self.values, self.count, self.unset = kept.copy(), len(kept), set(range(kept.shape[1]))
        self.row, self.other_row = rng.integers(problem.program.rows, size=(2, self.count))
        self._values_at: dict[int, dict[int, Any]] = {id(self.row): {}, id(self.other_row): {}}
        self._scalable: dict[int, bool] = {}

    def sized(self, low: float, high: float, positive: float = 0.5) -> Floats:
        """Evenly spread in the logarithm, of which the share `positive` is above zero."""
        signs = np.where(self.rng.random(self.count) < positive, 1, -1)
        return np.asarray(signs * low * (high / low) ** self.rng.random(self.count))

    def either(self, *options: Floats) -> Floats:
        return np.choose(self.rng.integers(len(options), size=self.count), options)

    def is_set(self, place: int) -> bool:
        return self.unset.isdisjoint(self.parts[place].reads)

    def at(self, place: int, rows: Integers) -> Any:
        part, known = self.parts[place], self._values_at[id(rows)]
        if part.op == CONSTANT:
            return self.values[:, place]
        if part.op == KNOWN:
            return part.value[rows] if np.ndim(part.value) else np.full(self.count, part.value)
        if place not in known:
            known[place] = apply(part, {arg: self.at(arg, rows) for arg in part.args})
        return known[place]

    def is_scalable(self, place: int) -> bool:
        """Whether its constants can give it any size at all."""
        part = self.parts[place]
        if place not in self._scalable:
            args = list(map(self.is_scalable, part.args[:1] if part.op == "pow" else part.args))
            carried = part.op in ("mul", "div", "pow", "neg", "sqrt", "abs") and any(args)
            self._scalable[place] = (
                carried or part.op == CONSTANT or (part.op == "add" and all(args))
            )
        return self._scalable[place] and not self.is_set(place)

    def aim(self, place: int, wanted: Floats | None) -> None:
        """Set the constants that this part reads, so that it is about `wanted` at `row`."""
        if self.is_set(place):
            return
        if wanted is None and self.is_scalable(place):
            wanted = self.sized(0.03, 30, 0.8)
        op, args, *_ = self.parts[place]
        if op == CONSTANT:
            self.set(place, wanted)
        elif op == "add":
            self.aim_sum(args, wanted)
        elif op in ("mul", "div"):
            self.aim_product(op, args, wanted)
        elif op == "pow":
            self.aim(args[1], self.sized(0.1, 6, 0.65))
            power = 1 / self.at(args[1], self.row)
            if wanted is None and self.is_scalable(args[0]):
                wanted = self.sized(0.03, 30)
            self.aim(args[0], None if wanted is None else np.abs(wanted) ** power)
        elif op in _INVERSES:
            self.aim(args[0], None if wanted is None else _INVERSES[op](wanted))
        elif len(args) == 1:
            self.aim(args[0], self.argument(op, wanted))
        elif op in ("max", "min") or OPERATORS[op].gives_truth:
            first, *others = sorted(args, key=self.is_scalable)
            self.aim(first, wanted)
            for other in others:
                self.aim(other, self.at(first, self.row) * self.rng.normal(1, 1e-3, self.count))
        else:
            for index, arg in enumerate(args):
                self.aim(arg, None if op == "if" and not index else wanted)

    def argument(self, op: str, wanted: Floats | None) -> Floats:
        if op in ("sin", "cos"):  # up to a cycle in every few rows
            return self.sized(0.3, self.problem.program.rows, 0.9)
        if op == "exp" and wanted is not None:
            return self.either(np.log(np.abs(wanted)), self.sized(0.03, 15))
        return self.sized(0.03, 15)

    def aim_sum(self, terms: tuple[int, ...], wanted: Floats | None) -> None:
        """A term may make up the total, cancel the first somewhere, or be of the first's size."""
        terms = tuple(
            sorted(terms, key=lambda term: (not self.is_set(term), self.is_scalable(term)))
        )
        self.aim(terms[0], None if wanted is None else wanted * self.sized(0.1, 10, 0.7))
        here, there = self.at(terms[0], self.row), self.at(terms[0], self.other_row)
        total = here
        for term in terms[1:]:
            if not self.is_set(term):
                near = there + (there - here) * self.rng.normal(0, 0.3, self.count)
                options = [-near, here * self.sized(0.003, 100, 0.7)]
                self.aim(term, self.either(*options, *([] if wanted is None else [wanted - total])))
            total = total + self.at(term, self.row)

    def aim_product(self, op: str, factors: tuple[int, ...], wanted: Floats | None) -> None:
        """The factor that is freest to do so makes up the size."""
        *others, last = sorted(factors, key=lambda f: (not self.is_set(f), self.is_scalable(f)))
        for other in others:
            self.aim(other, None)
        if wanted is not None:
            rest = np.prod([self.at(other, self.row) for other in others], axis=0)
            if op == "div":
                wanted = wanted * rest if last == factors[0] else rest / wanted
            else:
                wanted = wanted / rest
        self.aim(last, wanted)

    def set(self, constant: int, wanted: Any) -> None:
        low, high = self.problem.low[constant], self.problem.high[constant]
        blind = (self.rng.random(self.count) < 0.05) | ~np.isfinite(wanted) | (wanted == 0)
        value = np.where(blind, self.sized(1e-3, 1e3, 0.7), wanted)
        if np.isfinite([low, high]).any():
            if np.isfinite(high - low):
                inside = self.rng.uniform(low, high, self.count)
            else:
                inside = low + np.abs(value) if np.isfinite(low) else high - np.abs(value)
            value = np.where((low < value) & (value < high), value, inside)
        kept = self.values[:, constant]
        self.values[:, constant] = np.where(np.isnan(kept), value, kept)
        self.unset.remove(constant)
