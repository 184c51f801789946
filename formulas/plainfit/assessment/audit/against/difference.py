"""Where an equation and its reference differ by more than their own rounding."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from plainfit.assessment.audit.against.cause import Cause, find_cause
from plainfit.assessment.audit.against.reference import Reference
from plainfit.assessment.audit.domain import Domain, Values
from plainfit.assessment.audit.findings import Finding, amount, digits_between, percent, short
from plainfit.expression import (
    OPERATORS,
    Call,
    Floats,
    Mask,
    Node,
    Number,
    Symbol,
    call,
    children,
    with_children,
)
from plainfit.expression.bounds import Bounds, bounds_of
from plainfit.expression.operators import COMPARISONS
from plainfit.model import Step, parts_in

_ARITHMETIC = 1e-9
_SLIGHT = 0.01  # a rounded constant that moves the result further is a difference
_NARROWER = 0.9  # of an input's range, for the differences to be said to lie in a part of it
_ANYWHERE = Symbol("@fraction")  # from 0 to 1


def _unrounded(steps: Sequence[Step], *, loosely: bool = False) -> list[Step]:
    """The steps without their roundings or, `loosely`, with all that those could add."""

    def loosened(node: Node) -> Node:
        parts = [loosened(child) for child in children(node)]
        if not isinstance(node, Call) or not (adds := OPERATORS[node.op].rounds):
            return with_children(node, parts)
        if not loosely:
            return parts[0]
        slack = (adds[0] + _ANYWHERE) * (10 ** -parts[1] if parts[1:] else 1)
        is_mirrored = node.op != "int"
        return parts[0] + (
            call("if", call("lt", parts[0], 0), -slack, slack) if is_mirrored else slack
        )

    return [replace(step, expression=loosened(step.expression)) for step in steps]


def _span(steps: Sequence[Step], inputs: Values, result: Floats) -> tuple[Floats, Floats]:
    """From the result without rounding to the result with it, and as far as it could have gone."""
    known = {name: Bounds(column, column, np.isnan(column)) for name, column in inputs.items()}
    known[_ANYWHERE.name] = Bounds(np.zeros(len(result)), np.ones(len(result)))
    loose = _unrounded(steps, loosely=True)
    if loose == list(steps):
        return result, result
    for step in loose:
        known[step.name] = bounds_of(step.expression, known)
    low, high, _ = known[steps[-1].name]
    return np.fmin(low, result), np.fmax(high, result)


class _Pair:
    def __init__(self, domain: Domain, reference: Reference) -> None:
        self.domain, self.reference = domain, reference

    def results(self, points: Floats) -> tuple[Floats, Floats]:
        values = self.domain.values(points, self.reference.audited)
        theirs = self.reference.values(self.domain, values)[self.reference.model.output.symbol]
        return values[self.domain.result_name], theirs

    def differs(self, points: Floats) -> Mask:
        domain, (ours, theirs) = self.domain, self.results(points)
        values = domain.values(points) | domain.values(points, self.reference.audited)
        low, high = _span(domain.model.equation, {s: values[s] for s in domain.symbols}, ours)
        arguments = self.reference.arguments(domain, values)
        least, most = _span(self.reference.model.equation, arguments, theirs)
        slack = _ARITHMETIC * np.maximum(np.abs(theirs), 1e-3 * domain.magnitude)
        apart = (low > most + slack) | (least > high + slack) | (np.isnan(ours) != np.isnan(theirs))
        return np.asarray(apart & domain.inside(values))

    def gaps(self, points: Floats) -> Floats:
        """As shares of the reference's result; beside a zero of that, of the usual result."""
        ours, theirs = self.results(points)
        scale = np.maximum(np.abs(theirs), 0.1 * self.domain.magnitude or _ARITHMETIC)
        return np.nan_to_num(np.abs(ours - theirs) / scale)

    def thresholds(self) -> Floats:
        """Points on each threshold, which random ones never meet, and where < and ≤ differ."""
        domain, sources = self.domain, self.reference.sources
        sides = [(domain.model, {s: s for s in domain.symbols}), (self.reference.model, sources)]
        found = [domain.points[:0]]
        for model, own in sides:
            for part in dict.fromkeys(parts_in(model.equation, Call)):
                match part:
                    case Call(op, (Symbol(name), Number(limit))) if op in COMPARISONS:
                        if own.get(name) in domain.symbols:
                            found.append(domain.points[:8].copy())
                            found[-1][:, domain.symbols.index(own[name])] = limit
        points = np.concatenate(found)
        return np.asarray(points[~((points < domain.low) | (points > domain.high)).any(axis=1)])


def find_difference(domain: Domain, reference: Reference) -> tuple[Finding | None, str]:
    """A finding, or else words on how well the two agree."""
    pair = _Pair(domain, reference)
    points = np.concatenate([domain.points, domain.edges, pair.thresholds()])
    differs, gaps = pair.differs(points), pair.gaps(points)
    agrees = f"It agrees with {reference.title} at all {len(points):,} points tried"
    if not differs.any():
        rounded = f", but for rounding, by at most {percent(gaps.max())}"
        return None, f"{agrees}{rounded if gaps.max() > _ARITHMETIC else ''}."
    plain = _unrounded(reference.audited), _unrounded(reference.model.equation)
    cause = find_cause(domain, reference, plain, (points[differs], points[~differs]))
    if cause and cause.is_rounding and np.median(gaps[differs]) < _SLIGHT:
        largest = percent(gaps.max())
        return None, f"{agrees}, to {largest}, but for a rounded constant: {cause.words}"
    return _finding(pair, points, differs, cause), ""


def _where(domain: Domain, points: Floats) -> dict[str, tuple[float, float] | list[str]]:
    """The inputs whose values are confined at `points`, with those values."""
    confined: dict[str, tuple[float, float] | list[str]] = {}
    for item, column, span in zip(domain.model.inputs, points.T, domain.span, strict=True):
        if item.categories:
            if len(codes := np.unique(column)) < len(item.categories):
                confined[item.symbol] = [item.categories[int(code)] for code in codes]
        elif np.ptp(column) < _NARROWER * span * (1 - 5 / len(column)):
            confined[item.symbol] = float(column.min()), float(column.max())
    return confined


def _part(ends: tuple[float, float] | list[str]) -> str:
    if isinstance(ends, list):
        return " or ".join(ends)
    low, high = (short(end, 3) for end in ends)
    return low if low == high else f"about {low} to {high}"


def _finding(pair: _Pair, points: Floats, differs: Mask, cause: Cause | None) -> Finding:
    domain, title, model = pair.domain, pair.reference.title, pair.domain.model
    share, apart = float(differs[: len(domain.points)].mean()), points[differs]
    gaps = pair.gaps(apart)
    # The very largest gap may be beside a pole or a zero.
    row = int(np.argsort(gaps)[int(0.99 * len(gaps))])
    point = domain.tidied(
        apart[row],
        lambda at: pair.differs(at) & np.isclose(pair.gaps(at), gaps[row], 0.05, 0),
    )
    ours, theirs = (float(side[0]) for side in pair.results(point[None]))
    digits = digits_between(ours, theirs) if np.isfinite(ours + theirs) else 4
    first, second = (
        amount(x, model, digits) if np.isfinite(x) else "nothing" for x in (ours, theirs)
    )
    where = _where(domain, apart)
    parts = " and ".join(f"{symbol} is {_part(ends)}" for symbol, ends in where.items())
    typical = float(np.median(gaps))
    message = (
        f"{model.output.title} differs from {title} in {percent(share)} of the range"
        f"{f', where {parts}' if parts else ''}"
        f"{f', typically by {percent(typical)}' if typical else ''}. In the example it gives "
        f"{first}, and {title} gives {second}. {cause.words if cause else ''}"
    )
    details = {
        "reference_value": theirs,
        "share": share,
        "typical": typical,
        "largest": float(gaps.max()),
        "where": where,
        "cell": cause.cell if cause else None,
        "cause": cause.words if cause else None,
    }
    return Finding(
        kind="differs", message=message.rstrip(), example=domain.case(point), details=details
    )
