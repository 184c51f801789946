"""A gene as an expression in the user's units, with its scales gathered into few constants."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from plainfit.expression import Call, Node, Symbol, add, call, multiply, negate, terms_of
from plainfit.expression.text import is_negative
from plainfit.fitting.equation import column_symbol
from plainfit.fitting.equations.genetic import genes
from plainfit.fitting.equations.genetic.rows import SearchRows
from plainfit.fitting.front import weighted

Product = tuple[tuple[Node, float], ...]  # each base and its exponent; () is the number 1
Sum = dict[Product, float]  # each product's coefficient
_FUNCTIONS = {genes.EXP: "exp", genes.TANH: "tanh", genes.SIN: "sin", genes.COS: "cos"}


@dataclass(frozen=True)
class Translator:
    sample: SearchRows

    def __call__(self, gene: genes.Genes) -> Node:
        """The gene, apart from a factor and an added number, which least squares supplies."""
        stack: list[Sum] = []
        for op, _, constant in gene.tolist():
            if op == genes.END:
                break
            if op >= 0:
                stack.append({((column_symbol(op), 1.0),): 1 / float(self.sample.scales[op])})
            elif op >= genes.PLUS:
                right = stack.pop()
                stack.append(self._binary(op, constant, stack.pop(), right))
            else:
                stack.append(self._unary(op, constant, stack.pop()))
        varying = {product: factor for product, factor in stack[0].items() if product}
        return _written(self._factored(varying or {(): 1.0})[1])

    def _binary(self, op: int, constant: float, left: Sum, right: Sum) -> Sum:
        if op == genes.PLUS:
            return _combined(left, right, constant)
        (first, product), (second, other) = self._factored(left), self._factored(right)
        if op == genes.OVER:
            second, other = 1 / second, tuple((base, -exponent) for base, exponent in other)
        return {_merged((*product, *other)): first * second}

    def _unary(self, op: int, constant: float, operand: Sum) -> Sum:
        if op == genes.SHIFT:
            return _combined(operand, {(): 1.0}, constant)
        if op == genes.SLOPE:
            return _combined({(): 1.0}, operand, constant)
        factor, product = self._factored(operand)
        if op in _FUNCTIONS:
            scale = constant * factor
            # tanh and sin are odd and cos is even, so only exp needs a minus inside.
            sign = math.copysign(1.0, scale) if op in (genes.TANH, genes.SIN) else 1.0
            argument = weighted(scale if op == genes.EXP else abs(scale), _written(product))
            return {((call(_FUNCTIONS[op], argument), 1.0),): sign}
        exponent = constant
        if factor < 0 and (op == genes.LOG or not exponent.is_integer()):
            factor, product = -factor, ((_opposite(_written(product)), 1.0),)
        if op == genes.LOG:
            return {((call("ln", _written(product)), 1.0),): 1.0, (): math.log(factor) + constant}
        return {self._raised(product, exponent): factor**exponent}

    def _raised(self, product: Product, exponent: float) -> Product:
        if len(product) == 1 or exponent == -1:
            # (x^2)^0.5 is not x, unless x cannot be negative.
            sound = (
                self._never_negative(base) or not inner.is_integer() for base, inner in product
            )
            if exponent.is_integer() or all(sound):
                return _merged((base, inner * exponent) for base, inner in product)
        return _merged([(_written(product), exponent)])

    def _never_negative(self, base: Node) -> bool:
        return isinstance(base, Symbol) and bool(self.sample.box[_order(base)[1], 0] >= 0)

    def _factored(self, terms: Sum) -> tuple[float, Product]:
        """A sum as a number times a product."""
        (first, factor), *others = sorted(terms.items(), key=lambda term: not term[0])
        if not others:
            return factor, first
        rest = [
            weighted(own / factor, _written(product)) if product else own / factor
            for product, own in others
        ]
        return factor, ((add(_written(first), *rest), 1.0),)


def _combined(left: Sum, right: Sum, weight: float) -> Sum:
    return left | {key: left.get(key, 0.0) + weight * value for key, value in right.items()}


def _merged(factors: Iterable[tuple[Node, float]]) -> Product:
    exponents: dict[Node, float] = {}
    for base, exponent in factors:
        if isinstance(base, Call) and base.op == "exp" and exponent < 0:
            base, exponent = call("exp", negate(base.args[0])), -exponent
        exponents[base] = round(exponents.get(base, 0.0) + exponent, 14)
    kept = [(base, exponent) for base, exponent in exponents.items() if exponent]
    return tuple(sorted(kept, key=lambda factor: _order(factor[0])))


def _order(base: Node) -> tuple[int, int]:
    """Inputs first, in the table's order."""
    return (0, int(base.name[1:])) if isinstance(base, Symbol) else (1, 0)


def _written(product: Product) -> Node:
    def power(base: Node, exponent: float) -> Node:
        return base if exponent == 1 else call("sqrt", base) if exponent == 0.5 else base**exponent

    above = multiply(*(power(base, exponent) for base, exponent in product if exponent > 0))
    below = [power(base, -exponent) for base, exponent in product if exponent < 0]
    return above / multiply(*below) if below else above


def _opposite(node: Node) -> Node:
    """Minus `node`: 5 - x and not -(x - 5)."""
    return add(*sorted(map(negate, terms_of(node)), key=is_negative))
