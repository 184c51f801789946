"""A simplifying pass by sympy, whose result is kept only where nothing is lost by it.

sympy sees sums, products, quotients, whole powers and exp over numbered symbols, and any power or
logarithm of what is proved positive. Anything else is one opaque symbol to it. It never sees text,
which it would run through eval.
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import Any

import numpy as np
import sympy

from plainfit.errors import EquationError
from plainfit.expression.bounds import bounds_over
from plainfit.expression.evaluate import evaluate
from plainfit.expression.nodes import (
    Call,
    Floats,
    Node,
    Number,
    add,
    call,
    children,
    multiply,
    negate,
    size,
    symbols_in,
    walk,
)
from plainfit.expression.text import is_negative, to_text

Ranges = Mapping[str, tuple[float, float]]

# Their arguments are simplified too. Those of max, min, abs, if and comparisons hold knots.
_SMOOTH = frozenset(("ln", "log10", "sqrt", "pow", "sin", "cos", "tan", "atan", "tanh"))
_LARGEST_TRIED = 200
_LARGEST_EXPANDED = 30  # expanding can take exponential time
_HIGHEST_POWER = 8
_PROBES = 256
_TOLERANCE = 1e-10
_E = call("exp", 1)


def simplify(node: Node, ranges: Ranges | None = None) -> Node:
    """The shortest form found that has the same values, knots and domain; otherwise `node`.

    Values are compared within `ranges`, by symbol, or else over numbers of every size and sign.
    """
    if not 1 < size(node) <= _LARGEST_TRIED or _nested_power(node) > _HIGHEST_POWER**2:
        return node
    bridge = _Bridge(ranges or {})
    form = bridge.to_sympy(node)
    hazards, shorter = bridge.hazards(node), []
    for rewritten in set(_rewritings(form, expand=size(node) <= _LARGEST_EXPANDED)):
        try:
            candidate = bridge.from_sympy(rewritten)
        except EquationError:
            continue
        if size(candidate) < size(node):
            shorter.append(candidate)
    for candidate in sorted(shorter, key=lambda found: (size(found), to_text(found))):
        if bridge.hazards(candidate) == hazards and _agree(node, candidate, bridge.ranges):
            return candidate
    return node


def _rewritings(form: Any, *, expand: bool) -> Iterator[Any]:
    """sympy is slow even where there is nothing to do, so each is tried only where it can act."""
    expand &= any(factor.is_Add for product in form.atoms(sympy.Mul) for factor in product.args)
    for start in {form, sympy.expand_mul(form) if expand else form}:
        bases = Counter(power.base for power in start.atoms(sympy.Pow))
        joined = sympy.powsimp(start, combine="exp") if bases.total() > len(bases) else start
        yield from (start, joined)
        if any(map(_has_common_factor, joined.atoms(sympy.Add))):
            yield sympy.factor_terms(joined)
        uses = Counter(s for term in sympy.Add.make_args(joined) for s in term.free_symbols)
        yield from (sympy.collect(joined, symbol) for symbol, count in uses.items() if count > 1)


def _has_common_factor(total: Any) -> bool:
    """Whether its terms may all share a symbol, or a whole number or a sign."""
    weights = [term.as_coeff_Mul()[0] for term in total.args]
    if all(weight.is_Rational for weight in weights) or all(weight < 0 for weight in weights):
        return True
    return bool(set.intersection(*(term.free_symbols for term in total.args)))


def _is_whole_power(node: Node) -> bool:
    match node:
        case Call("pow", (_, Number(exponent))):
            return exponent.is_integer() and 0 < abs(exponent) <= _HIGHEST_POWER
    return False


def _nested_power(node: Node) -> float:
    """The highest power that sympy could have to work out, which it does to every digit."""
    inner = max(map(_nested_power, children(node)), default=1.0)
    match node:
        case Call("pow", (_, Number(exponent))) if _is_whole_power(node):
            return inner * abs(exponent)
    return inner


class _Bridge:
    """Takes expressions to sympy and back, and remembers what its symbols stand for."""

    def __init__(self, ranges: Ranges) -> None:
        self.ranges = ranges
        self.symbols: dict[Node, Any] = {}
        self.meanings: dict[Any, Node] = {}

    def to_sympy(self, node: Node) -> Any:
        match node:
            case Number(value):
                small = value.is_integer() and abs(value) < 1e6
                return sympy.Integer(int(value)) if small else sympy.Float(value, 17)
            case Call("add", terms):
                return sympy.Add(*map(self.to_sympy, terms))
            case Call("mul", factors):
                return sympy.Mul(*map(self.to_sympy, factors))
            case Call("neg", (inner,)):
                return -self.to_sympy(inner)
            case Call("div", (above, below)):
                return self.to_sympy(above) * sympy.Pow(self.to_sympy(below), -1)
            case Call("exp", (inner,)) if symbols_in(inner):
                return sympy.Mul(*map(self._exponential, sympy.Add.make_args(self.to_sympy(inner))))
            case Call("pow", (base, exponent)) if _is_whole_power(node):
                return self.to_sympy(base) ** self.to_sympy(exponent)
            case Call("pow", (base, Number(exponent))) if self._is_smooth(node):
                factor, rest = self.to_sympy(base).as_coeff_Mul()
                power = sympy.Rational(*Decimal(repr(exponent)).as_integer_ratio())
                return abs(float(factor)) ** exponent * (sympy.sign(factor) * rest) ** power
            case Call("sqrt", (base,)):
                return self.to_sympy(base**0.5) if self._is_smooth(node) else self._opaque(node)
            case Call("ln", (inner,)) if self._is_smooth(node):
                factor, rest = self.to_sympy(inner).as_coeff_Mul()
                base, exponent = rest.as_base_exp()
                if factor > 0 and base in self.meanings and base.is_positive:
                    return math.log(factor) + exponent * self._logarithm(self.meanings[base])
        return self._opaque(node)

    def _is_positive(self, node: Node) -> bool:
        low, _, doubt = bounds_over(node, self.ranges)
        return bool(low > 0 and not doubt)

    def _is_smooth(self, node: Node) -> bool:
        """Whether it is a modest power, a root or a logarithm of something positive."""
        match node:
            case Call("pow", (base, Number(exponent))):
                return abs(exponent) <= _HIGHEST_POWER and self._is_positive(base)
            case Call("sqrt" | "ln", (base,)):
                return self._is_positive(base)
        return False

    def _logarithm(self, node: Node) -> Any:
        return 1 if node == _E else self._symbol(call("ln", node))

    def _exponential(self, term: Any) -> Any:
        """A power of a symbol that stands for e, so that sympy does not work out exp(1e300)."""
        factor, rest = term.as_coeff_Mul()
        match self.meanings.get(rest):
            case Call("ln", (base,)) if self._is_smooth(power := base ** float(factor)):
                return self.to_sympy(power)
        return self._opaque(_E) ** term

    def _opaque(self, node: Node) -> Any:
        if node not in self.symbols:
            meaning = node
            if isinstance(node, Call) and node.op in _SMOOTH:
                meaning = Call(node.op, tuple(simplify(part, self.ranges) for part in node.args))
            self.symbols[node] = self._symbol(meaning)
        return self.symbols[node]

    def _symbol(self, meaning: Node) -> Any:
        if meaning not in self.symbols:
            # Numbered by first use, so that sympy orders terms alike on every run.
            name, positive = f"s{len(self.meanings):04}", self._is_positive(meaning) or None
            self.symbols[meaning] = sympy.Symbol(name, positive=positive)
            self.meanings[self.symbols[meaning]] = meaning
        return self.symbols[meaning]

    def from_sympy(self, form: Any) -> Node:
        if form.is_Symbol:
            return self.meanings[form]
        if form.is_Number and form.is_finite:
            return Number(float(form))
        if form.is_Add:
            return add(*sorted(map(self.from_sympy, form.as_ordered_terms()), key=is_negative))
        if form.is_Pow and self.meanings.get(form.base) == _E:
            return call("exp", self.from_sympy(form.exp))
        if form.is_Pow and form.exp.is_Number and form.exp > 0:
            base = self.from_sympy(form.base)
            return call("sqrt", base) if float(form.exp) == 0.5 else base ** float(form.exp)
        if form.is_Mul or (form.is_Pow and form.exp.is_Number):
            return self._product(form)
        raise EquationError("sympy's form has no equivalent here.")

    def _product(self, form: Any) -> Node:
        coefficient, factors = form.as_coeff_mul(rational=False)
        inverse = [f for f in factors if f.is_Pow and f.exp.is_Rational and f.exp < 0]
        above = [self.from_sympy(factor) for factor in factors if factor not in inverse]
        below = [self.from_sympy(factor.base**-factor.exp) for factor in inverse]
        number = self.from_sympy(coefficient)
        if above and number in (Number(1), Number(-1)):
            top = multiply(*above) if number == Number(1) else negate(multiply(*above))
        else:
            top = multiply(number, *above)
        return top / multiply(*below) if below else top

    def hazards(self, node: Node) -> set[Any]:
        """What sets the domain and the knots: every opaque part, and every factor of a divisor."""
        match node:
            case Number():
                return set()
            case Call("div", (above, below)):
                return self.hazards(above) | self.hazards(below) | self._zeros(below)
            case Call("pow", (base, Number(exponent))) if _is_whole_power(node):
                return self.hazards(base) | (self._zeros(base) if exponent < 0 else set())
            case Call(op, parts) if op in ("add", "mul", "neg", "exp") or self._is_smooth(node):
                return {hazard for part in parts for hazard in self.hazards(part)}
        return {self._opaque(node)}

    def _zeros(self, divisor: Node) -> set[Any]:
        match divisor:
            case _ if self._is_positive(divisor) or self._is_positive(negate(divisor)):
                return set()
            case Call("mul" | "neg", factors):
                return {zero for factor in factors for zero in self._zeros(factor)}
            case Call("pow", (base, _)) if _is_whole_power(divisor):
                return self._zeros(base)
        return {("zero", self.to_sympy(divisor))}


def _agree(node: Node, candidate: Node, ranges: Ranges) -> bool:
    values = _probes(node, ranges)
    before, after = evaluate(node, values), evaluate(candidate, values)
    with np.errstate(all="ignore"):
        equal = np.allclose(after, before, rtol=_TOLERANCE, atol=0, equal_nan=True)
    return bool(equal and np.isfinite(before).any())


def _probes(node: Node, ranges: Ranges) -> dict[str, Floats]:
    """Random values, some beside the expression's own numbers, where a new form may lose digits."""
    rng = np.random.default_rng(0)
    numbers = [part.value for part in walk(node) if isinstance(part, Number)]
    sizes = np.abs([0.01, 0.3, 1, 1, 3, 100, *numbers])
    return {
        name: rng.uniform(*ranges[name], _PROBES)
        if name in ranges
        else rng.choice(sizes, _PROBES)
        * rng.choice([-1, 1], _PROBES)
        * (1 + rng.choice([1e-3, 0.3], _PROBES) * rng.normal(size=_PROBES))
        for name in symbols_in(node)
    }
