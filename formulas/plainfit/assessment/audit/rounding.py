"""What the printed digits of the constants leave open, and terms that nearly cancel."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from decimal import Decimal

import numpy as np

from plainfit.assessment.audit.against.edits import Edit, edited
from plainfit.assessment.audit.domain import Domain
from plainfit.assessment.audit.findings import Finding, RoundedConstant, amount, short
from plainfit.assessment.audit.undefined import calls_in, excerpt
from plainfit.errors import listed
from plainfit.expression import (
    Call,
    Floats,
    Mask,
    Node,
    Number,
    Symbol,
    evaluate,
    symbols_in,
    to_text,
)
from plainfit.expression.operators import COMPARISONS
from plainfit.model import Model, Step
from plainfit.model.parts import Range

_POINTS, _MOST_CONSTANTS = 2048, 300
_MOST_STEPS_IN_ALL = 30_000  # each constant takes a pass through every step
_ALARM = 0.1  # of the result
# 0.3 may be a choice and not a measurement, so it counts only where the equation magnifies it.
_MAGNIFIED = 10
_CANCELS, _CANCELS_EXACTLY = 20, 1e4  # with rounded coefficients, and with exact ones
_NUDGE = 1e-9
_NEARLY_WORST = 0.99  # the very worst point may be beside a pole


def is_exact(number: Number) -> bool:
    """Whether it is written as theory writes numbers: 2, 9, 130, 0.5, 1.5, 0.75 or 0.001."""
    if not number.written or not number.value:
        return True
    _, digits, place = Decimal(number.written).as_tuple()
    if int(place) >= 0:
        return len("".join(map(str, digits)).rstrip("0")) <= 2
    is_quarter = abs(number.value) < 10 and (4 * number.value).is_integer() and digits[-1] != 0
    return is_quarter or digits == (1,)


def _half_unit(written: str) -> float:
    return 0.5 * 10.0 ** int(Decimal(written).as_tuple().exponent)


def _is_fitted(model: Model) -> bool:
    """A fitted model's constants were never longer: what is printed is the model."""
    source = model.provenance
    return bool(source.rows or (source.method and not source.citation))


def _rounded_in(node: Node, change: Callable[[Number], Number]) -> Node:
    """`node` with `change` made to each rounded constant. Exponents and thresholds are exact."""
    match node:
        case Number() if not is_exact(node):
            return change(node)
        case Call("pow", (base, exponent)) if not symbols_in(exponent):
            return Call("pow", (_rounded_in(base, change), exponent))
        case Call(op, args) if op not in COMPARISONS:
            return Call(op, tuple(_rounded_in(argument, change) for argument in args))
    return node


def _printed_constants(model: Model) -> dict[str, list[str]]:
    """The steps that hold each rounded constant. A knot that is printed twice is one constant."""
    places: dict[str, list[str]] = {}
    for step in () if _is_fitted(model) else model.equation:

        def note(number: Number, name: str = step.name) -> Number:
            places.setdefault(number.written, []).append(name)
            return number

        _rounded_in(step.expression, note)
    return places


def _sample(domain: Domain, times: int) -> tuple[Floats, Floats]:
    count = domain.affordable(_POINTS, times=times, at_least=64)
    return domain.points[domain.usual][:count], domain.results[domain.usual][:count]


def _scale(domain: Domain, results: Floats) -> Floats:
    """Beside a zero of the result every error is large, so the median size is the floor."""
    return np.maximum(np.abs(results), domain.magnitude or 1.0)


def _weigh(domain: Domain, written: str, holders: list[str], count: int) -> RoundedConstant:
    half = _half_unit(written)

    def nudge(number: Number) -> Number:
        is_it = number.written == written
        return Number(number.value + np.sign(number.value) * half) if is_it else number

    nudged = [
        replace(step, expression=_rounded_in(step.expression, nudge))
        if step.name in holders
        else step
        for step in domain.model.equation
    ]

    def effect(points: Floats, results: Floats) -> tuple[Floats, Floats]:
        shifts = np.nan_to_num(np.abs(domain.values(points, nudged)[domain.result_name] - results))
        return shifts, shifts / _scale(domain, results)

    points, results = _sample(domain, count)
    _, shares = effect(points, results)
    row = np.argsort(shares)[int(_NEARLY_WORST * len(shares))]

    def as_large(trials: Floats) -> Mask:
        there = domain.result(trials)
        holds: Mask = np.abs(effect(trials, there)[1] - shares[row]) <= 0.02 * shares[row]
        return holds & (domain.is_plausible(there) >= domain.is_plausible(results[row]))

    point = domain.tidied(points[row], as_large) if shares[row] > _ALARM else points[row]
    shift, share = (float(part[0]) for part in effect(point[None], domain.result(point[None])))
    return RoundedConstant(
        written=written,
        step=holders[0],
        half_unit=half,
        shift=shift,
        share=share,
        example=domain.case(point),
    )


def weigh_constants(domain: Domain) -> list[RoundedConstant]:
    """Each rounded constant, the most telling first. Of very many, those with fewest digits."""
    places = _printed_constants(domain.model)
    most = min(_MOST_CONSTANTS, _MOST_STEPS_IN_ALL // len(domain.model.equation))
    coarsest = sorted(places, key=lambda w: float(w) / _half_unit(w))[:most]
    weighed = [_weigh(domain, written, places[written], len(coarsest)) for written in coarsest]
    return sorted(weighed, key=lambda constant: -constant.share)


def _is_alarming(constant: RoundedConstant, plausible: Range) -> bool:
    own_share = constant.half_unit / float(constant.written)
    low, high = plausible
    # An error of 0.15 in a logarithm is small beside its value, but not beside its range.
    if (
        low is not None
        and high is not None
        and constant.shift > (high - low) * max(_ALARM / 2, _MAGNIFIED * own_share)
    ):
        return True
    is_round = constant.half_unit >= 0.004
    return constant.share > max(_ALARM * 1.03, _MAGNIFIED * own_share if is_round else 0)


def find_rounding(domain: Domain, constants: list[RoundedConstant]) -> Finding | None:
    alarming = [c for c in constants if _is_alarming(c, domain.model.output.range)]
    if not alarming:
        return None
    worst, *others = alarming
    message = (
        f"Too few digits are printed: {worst.written} could be out by {short(worst.half_unit)}, "
        f"which moves {domain.model.output.title} by {amount(worst.shift, domain.model, 3)} "
        f"where it is {amount(worst.example.value, domain.model)}."
    )
    if others:
        message += f" The rounding of {listed([c.written for c in others], 5)} also matters."
    details = {"constant": worst.written, "shift": worst.shift, "share": worst.share}
    return Finding(kind="rounding", message=message, example=worst.example, details=details)


def _has_rounded_factor(node: Node, steps: dict[str, bool]) -> bool:
    match node:
        case Number():
            return not is_exact(node)
        case Symbol(name):
            return steps.get(name, False)
        case Call("mul" | "div" | "neg", args):
            return any(_has_rounded_factor(argument, steps) for argument in args)
    return False


def _sums(domain: Domain) -> Iterator[tuple[Step, Call, list[bool]]]:
    """Each sum, with which of its terms have a rounded coefficient."""
    rounded: dict[str, bool] = {}
    printed = not _is_fitted(domain.model)
    for step in domain.model.equation:
        rounded[step.name] = _has_rounded_factor(step.expression, rounded)
        for part in calls_in(step.expression):
            names = symbols_in(part) if part.op == "add" else []
            is_offset = len(part.args) == 2 and any(part.args[0] == Symbol(n) for n in names)
            # T - 273.15 only moves an input's origin.
            if names and not (is_offset and len(names) == 1 and names[0] in domain.symbols):
                yield step, part, [printed and _has_rounded_factor(t, rounded) for t in part.args]


def find_cancellation(domain: Domain) -> Finding | None:
    """The sum whose terms are largest against both the sum and the result."""
    points, results = _sample(domain, 8)
    values, found = domain.values(points), []
    for step, total, rounded in _sums(domain):
        terms = np.nan_to_num([evaluate(term, values) for term in total.args])
        sizes = np.percentile(np.abs(terms), 100 * _NEARLY_WORST, axis=1)
        largest = int(sizes.argmax())
        is_rounded = any(np.array(rounded) & (sizes > sizes[largest] / 2))
        needed = _CANCELS if is_rounded else _CANCELS_EXACTLY
        if sizes[largest] <= needed * np.median(np.abs(terms.sum(axis=0))):
            continue
        # The residual of a Newton step cancels by design, and the result does not feel it.
        nudge = Edit("nudge", 0, total, total + _NUDGE * total.args[largest])
        changed = replace(step, expression=edited(step.expression, nudge))
        steps = [changed if other is step else other for other in domain.model.equation]
        shifts = np.abs(domain.values(points, steps)[domain.result_name] - results)
        gains = np.nan_to_num(shifts / _scale(domain, results) / _NUDGE)
        row = np.argsort(gains)[int(_NEARLY_WORST * len(gains))]
        if gains[row] > needed:
            found.append((float(gains[row]), total, largest, points[row]))
    return _cancellation(domain, *max(found, key=lambda entry: entry[0])) if found else None


def _cancellation(domain: Domain, gain: float, total: Call, index: int, point: Floats) -> Finding:
    def parts(points: Floats) -> Floats:
        values = domain.values(points)
        return np.array([evaluate(node, values) for node in (*total.args, total)])

    def is_alike(trials: Floats) -> Mask:
        alike = np.isclose(parts(trials), parts(point[None]), rtol=0.2, atol=0)[[index, -1]]
        return np.asarray(alike.all(axis=0) & ~np.isnan(domain.result(trials)))

    point = domain.tidied(point, is_alike)
    *terms, left = parts(point[None])[:, 0]
    opposite = int((np.array(terms) * np.sign(terms[index])).argmin())
    first, second = total.args[index], total.args[opposite]
    message = (
        f"Terms nearly cancel: {excerpt(first)} is {short(terms[index])} and {excerpt(second)} is "
        f"{short(terms[opposite])}, but their whole sum is only {short(left)}. An error in either "
        f"is magnified about {short(gain, 2)} times."
    )
    details = {"terms": [to_text(first), to_text(second)], "magnification": gain}
    return Finding(
        kind="cancellation", message=message, example=domain.case(point), details=details
    )
