"""An equation laid out for trying many sets of constants at once, with its derivatives.

Whatever reads no constant is calculated once. A result has a row for each set of constants and a
column for each row of the table. Callers silence numpy's warnings: NaN stands for undefined.
"""

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from plainfit.errors import EquationError
from plainfit.expression import OPERATORS, Call, Floats, Node, Symbol, evaluate, symbols_in
from plainfit.model import Step

KNOWN, CONSTANT = "known", "constant"
# For each operator, the slope against argument i, from the arguments and the result.
_SLOPES: dict[str, Callable[[int, Sequence[Any], Any], Any]] = {
    "neg": lambda i, args, result: -1.0,
    "mul": lambda i, args, result: reduce(np.multiply, [*args[:i], *args[i + 1 :]] or [1.0]),
    "div": lambda i, args, result: -result / args[1] if i else 1 / args[1],
    "pow": lambda i, args, result: (
        result * np.log(args[0]) if i else args[1] * args[0] ** (args[1] - 1)
    ),
    "exp": lambda i, args, result: result,
    "ln": lambda i, args, result: 1 / args[0],
    "log10": lambda i, args, result: 1 / (math.log(10) * args[0]),
    "sqrt": lambda i, args, result: 0.5 / result,
    "abs": lambda i, args, result: np.sign(args[0]),
    "sin": lambda i, args, result: np.cos(args[0]),
    "cos": lambda i, args, result: -np.sin(args[0]),
    "tan": lambda i, args, result: 1 + result * result,
    "atan": lambda i, args, result: 1 / (1 + args[0] * args[0]),
    "tanh": lambda i, args, result: 1 - result * result,
    "max": lambda i, args, result: args[i] == result,
    "min": lambda i, args, result: args[i] == result,
    "if": lambda i, args, result: (args[0] != 0) == (i == 1) if i else 0.0,
}


class Part(NamedTuple):
    """An operator on earlier parts, a constant, or `value`, which is known."""

    op: str
    args: tuple[int, ...] = ()
    reads: frozenset[int] = frozenset()  # positions among the constants
    value: Any = None


class Program:
    """The last of `steps` at `points`, where `names` are the constants. Part i is constant i."""

    def __init__(
        self, steps: Sequence[Step], names: Sequence[str], points: Mapping[str, Floats]
    ) -> None:
        self.steps, self.names, self.points = steps, names, points
        self.parts = [Part(CONSTANT, reads=frozenset([i])) for i in range(len(names))]
        self.rows = len(next(iter(points.values())))
        self._known, self._places = dict(points), {name: i for i, name in enumerate(names)}
        self._added: dict[Any, int] = {}
        for step in steps:
            self.result = self._place(step.expression)
            if self.parts[self.result].reads:
                self._places[step.name] = self.result
            else:
                self._known[step.name] = np.full(self.rows, self.parts[self.result].value)
        self._uses = Counter(arg for part in self.parts for arg in part.args)

    def _place(self, node: Node) -> int:
        if not (read := symbols_in(node)) or self._places.keys().isdisjoint(read):
            value = evaluate(node, self._known)
            return self._add(node, Part(KNOWN, value=value if read else value[0]))
        if isinstance(node, Symbol):
            return self._places[node.name]
        if not isinstance(node, Call):
            raise EquationError("A constant inside a black box's table cannot be fitted.")
        operands = list(node.args)
        known = [a for a in operands if self._places.keys().isdisjoint(symbols_in(a))]
        if node.op in ("add", "mul") and len(known) > 1:
            operands = [Call(node.op, tuple(known)), *(a for a in operands if a not in known)]
        args = tuple(map(self._place, operands))
        reads = frozenset().union(*(self.parts[arg].reads for arg in args))
        return self._add((node.op, args), Part(node.op, args, reads))

    def _add(self, key: Any, part: Part) -> int:
        if self._added.setdefault(key, len(self.parts)) == len(self.parts):
            self.parts.append(part)
        return self._added[key]

    def run(self, values: Floats, columns: Sequence[int] = ()) -> tuple[Floats, Floats]:
        """The results for each row of `values`, and their slopes against these constants."""
        trace: list[Any] = list(values.T[:, :, None])
        for part in self.parts[len(trace) :]:
            trace.append(part.value if part.op == KNOWN else apply(part, trace))
        slopes = np.zeros((len(values), len(columns), self.rows))
        if len(columns):
            adjoints = self._adjoints(trace, set(columns))
            for place, column in enumerate(columns):
                slopes[:, place] = adjoints.get(column, 0.0)
            slopes[~np.isfinite(slopes)] = 0
        return np.broadcast_to(trace[self.result], (len(values), self.rows)), slopes

    def _adjoints(self, trace: Sequence[Any], wanted: Collection[int]) -> dict[int, Any]:
        """The result's slope against each constant, by the chain rule from the result down."""
        adjoints: dict[int, Any] = {self.result: 1.0}
        for place in range(self.result, -1, -1):
            part = self.parts[place]
            if not part.args or place not in adjoints or OPERATORS[part.op].gives_truth:
                continue
            own, args = adjoints.pop(place), [trace[arg] for arg in part.args]
            for i, arg in enumerate(part.args):
                if self.parts[arg].reads.isdisjoint(wanted):
                    continue
                share = own if part.op == "add" else own * _slope(part.op, i, args, trace[place])
                if self._uses[arg] > 1:  # a branch that is not taken may be undefined
                    share = np.where(np.isfinite(share), share, 0.0) + adjoints.get(arg, 0.0)
                adjoints[arg] = share
        return adjoints

    def linear(self, candidates: Iterable[int]) -> list[int]:
        """As many of these constants as can be solved for exactly, once the others are set."""
        found: list[list[int]] = []
        for order in (forwards := list(candidates), forwards[::-1]):
            found.append([])
            for constant in order:
                if self._degree({constant, *found[-1]}) <= 1:
                    found[-1].append(constant)
        return sorted(found[len(found[1]) > len(found[0])])

    def _degree(self, constants: set[int]) -> int:
        """2 stands for anything that is not a straight line in these constants."""
        degrees: list[int] = []
        for part in self.parts:
            of = [degrees[arg] for arg in part.args]
            match part.op:
                case _ if not any(of):
                    degree = int(part.op == CONSTANT and len(degrees) in constants)
                case "add" | "neg":
                    degree = max(of)
                case "mul":
                    degree = min(2, sum(of))
                case "div" if not of[1]:
                    degree = of[0]
                case "if" if not of[0]:
                    degree = max(of)
                case _:
                    degree = 2
            degrees.append(degree)
        return degrees[self.result]


def apply(part: Part, trace: Sequence[Any] | Mapping[int, Any]) -> Any:
    """The value of `part`. As in a spreadsheet, an overflow is undefined and stays so."""
    args, operator = [trace[arg] for arg in part.args], OPERATORS[part.op]
    if not operator.can_fail:
        return operator.compute(*args)
    # The table's own power also checks for 0^0, which takes longer than the power itself.
    result = args[0] ** args[1] if part.op == "pow" else operator.compute(*args)
    result[np.isinf(result)] = np.nan
    return result


def _slope(op: str, i: int, args: Sequence[Any], result: Any) -> Any:
    if op in _SLOPES:
        return _SLOPES[op](i, args, result)
    step = 1e-6 * np.abs(args[i]) + 1e-300
    ends = (OPERATORS[op].compute(*args[:i], args[i] + h, *args[i + 1 :]) for h in (step, -step))
    return np.subtract(*ends) / (2 * step)
