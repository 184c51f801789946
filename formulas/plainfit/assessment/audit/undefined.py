"""Where an equation has no value, or no limit.

Branch and bound discards every box in which the equation is proved defined. If none is left, that
is the proof. Otherwise a descent from the boxes that remain looks for the very point, because
bounds that are merely too wide are no finding.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from plainfit.assessment.audit import search
from plainfit.assessment.audit.domain import Domain
from plainfit.assessment.audit.findings import Finding, percent
from plainfit.assessment.audit.search import Boxes
from plainfit.expression import (
    Call,
    Floats,
    Mask,
    Node,
    Number,
    Symbol,
    call,
    evaluate,
    symbols_in,
    to_text,
)
from plainfit.expression.bounds import bounds_of
from plainfit.expression.nodes import UNDEFINED
from plainfit.expression.operators import COMPARISONS, OPERATORS
from plainfit.model import Step

_ROUNDS, _BOXES, _STARTS = 40, 4096, 4
_MOST_HAZARDS, _MOST_FINDINGS = 24, 3
_CAUSES = {
    "div": "divides by zero",
    "ln": "takes the logarithm of zero or less",
    "log10": "takes the logarithm of zero or less",
    "sqrt": "takes the square root of a negative number",
    "pow": "is a power that does not exist, or is too large to hold",
    "exp": "is too large to hold",
    "tan": "is the tangent of a right angle",
}


@dataclass(frozen=True)
class Undefined:
    findings: list[Finding]
    proved_defined: bool
    unbounded: set[int]  # -1 downwards, +1 upwards


def calls_in(node: Node) -> Iterator[Call]:
    """The operations outside row sums, innermost first."""
    if isinstance(node, Call):
        for argument in node.args:
            yield from calls_in(argument)
        yield node


def conditions(domain: Domain) -> list[Node]:
    """Everything that decides between one branch and another."""
    nodes = [*(step.expression for step in domain.steps), *domain.refusals]
    parts = [part for node in nodes for part in calls_in(node)]
    tests = [p.args[0] for p in parts if p.op == "if"]
    truths = [p for p in parts if p.op in (*COMPARISONS, "and", "or", "not")]
    return list(dict.fromkeys([*truths, *map(_as_truth, tests)]))


def _as_truth(test: Node) -> Node:
    is_truth = isinstance(test, Call) and OPERATORS[test.op].gives_truth
    return test if is_truth else call("ne", test, 0)


def _margin(hazard: Call) -> Node:
    """What falls as the operation nears failure."""
    match hazard.op, hazard.args:
        case "div", (_, divisor):
            return call("abs", divisor)
        case "pow", (base, Number(power)) if power.is_integer():
            return call("abs", base) * (1 if power <= 0 else -1)
        case "pow", (Number(), _):
            return -call("abs", hazard.args[1])
        case "exp", (power,):
            return -power
        case "tan", (angle,):
            return call("abs", call("cos", angle))
    return hazard.args[0]


def _margins(domain: Domain, hazard: Call, points: Floats) -> Floats:
    """Minus infinity where the result is undefined by this operation's own fault."""
    values = domain.values(points)
    reached = np.logical_and.reduce([~np.isnan(evaluate(a, values)) for a in hazard.args])
    fails = np.isnan(evaluate(hazard, values))
    # A failure in the branch that is not taken does no harm.
    counts = reached & domain.inside(values) & (fails == np.isnan(values[domain.result_name]))
    return np.where(counts, np.where(fails, -np.inf, evaluate(_margin(hazard), values)), np.nan)


def _hazards(domain: Domain, boxes: Boxes) -> list[Call]:
    """The operations that the bounds over the whole ranges cannot clear."""
    known, _ = search.bounded(domain, boxes)
    sure = {name: bounds._replace(doubt=np.False_) for name, bounds in known.items()}
    parts = (part for step in domain.model.equation for part in calls_in(step.expression))
    risky = dict.fromkeys(part for part in parts if OPERATORS[part.op].can_fail)
    hazards = []
    for part in risky:
        args = {
            str(n): bounds_of(a, sure)._replace(doubt=np.False_) for n, a in enumerate(part.args)
        }
        if bounds_of(Call(part.op, tuple(map(Symbol, args))), args).doubt.any():
            hazards.append(part)
    return hazards[:_MOST_HAZARDS]


def _doubtful(domain: Domain, boxes: Boxes) -> Boxes:
    known, reaches = search.bounded(domain, boxes)
    return boxes.take(reaches & known[domain.result_name].doubt)


def _narrow(domain: Domain, boxes: Boxes, hazards: Sequence[Call]) -> tuple[Floats, bool]:
    """Points in the boxes that could not be cleared, and whether all of them were."""
    along = domain.inputs_of([*map(_margin, hazards), *conditions(domain)]) | (not hazards)
    budget = domain.affordable_boxes(_BOXES, times=_ROUNDS)
    points, dropped = search.probes(domain, boxes), False
    for _ in range(_ROUNDS if budget >= 4 else 0):
        boxes = _doubtful(domain, search.divided(domain, boxes, along, budget // 8))
        if not len(boxes.low):
            return points, not dropped
        points = search.probes(domain, boxes)
        if domain.is_undefined(points).any():
            break
        if len(points) > budget // 2:
            share = max(1, budget // 8 // max(1, len(hazards)))
            kept = [search.best(_margins(domain, hazard, points), share) for hazard in hazards]
            boxes = boxes.take(np.unique(np.concatenate(kept)) if kept else np.arange(share))
            dropped = True
    return points, False


def _beside(domain: Domain, point: Floats, distance: float) -> Floats:
    """The points to either side of `point` along each input, at this share of its size."""
    steps = np.diag(distance * np.fmax(domain.span, np.abs(point)) * ~domain.is_text)
    return np.asarray(np.clip(point + np.vstack([steps, -steps]), domain.low, domain.high))


def _growth(domain: Domain, point: Floats, distances: Sequence[float], factor: float) -> set[int]:
    near, middle, far = (domain.result(_beside(domain, point, d)) for d in distances)
    last, before = near - middle, middle - far
    grows = last * np.sign(before) > factor * np.abs(before)
    grows &= np.abs(last) > np.maximum(1e-3 * domain.spread, 1e-2 * np.abs(far))
    return set(np.sign(last[grows]).astype(int).tolist())


def keeps_growing(domain: Domain, point: Floats) -> set[int]:
    """The directions in which the result grows, as fast as a logarithm, on the way to `point`."""
    return _growth(domain, point, (1e-12, 1e-9, 1e-6), 0.9)


def _blows_up(domain: Domain, point: Floats) -> set[int]:
    # Rounding swamps the last of the approach to a pole such as that of 1/(x^2 - 2*x + 1).
    return keeps_growing(domain, point) | _growth(domain, point, (1e-6, 1e-4, 1e-2), 50)


def _is_singular(domain: Domain, hazard: Call, point: Floats) -> bool:
    """Whether the operation fails between `point` and the next numbers that a cell can hold."""
    reach = 16 * np.spacing(np.abs(point)) + 1e-17 * domain.span
    reach = np.where(domain.is_text, 0.0, reach)
    ends = (np.clip(point[None] + side * reach, domain.low, domain.high) for side in (-1, 1))
    known, _ = search.bounded(domain, Boxes(*ends))
    if not (known[domain.result_name].doubt & bounds_of(hazard, known).doubt).all():
        return False
    tests = (bounds_of(condition, known) for condition in conditions(domain))
    guarded = any((test.can_be_true & test.can_be_false).any() for test in tests)
    return bool(_blows_up(domain, point)) or (hazard.op == "div" and not guarded)


def _source_of_failure(domain: Domain, point: Floats) -> Step:
    """The step that is undefined at `point` of itself, and passes that on to the result."""
    values, steps = domain.values(point[None]), {step.name: step for step in domain.steps}
    step = steps[domain.result_name]
    while failed := [
        n for n in symbols_in(step.expression) if n in steps and np.isnan(values[n][0])
    ]:
        step = steps[failed[0]]
    return step


def _finding(domain: Domain, hazard: Call | None, point: Floats, share: float) -> Finding:
    title, unbounded = domain.model.output.title, bool(_blows_up(domain, point))
    words = f"{title} {'grows without limit' if unbounded else 'is undefined'}"
    if share:
        words = f"{title} is undefined in {percent(share)} of the range"
    cause = f": {excerpt(hazard)} {_CAUSES[hazard.op]}" if hazard else ""
    if hazard == UNDEFINED:
        step = _source_of_failure(domain, point)
        cause = f": {step.meaning or step.name} finds no match, or gives words or an error"
    return Finding(
        kind="undefined",
        message=f"{words}{cause}.",
        example=domain.case(point),
        details={"share": share, "unbounded": unbounded, "part": hazard and to_text(hazard)},
    )


def excerpt(node: Node) -> str:
    text = to_text(node)
    return text if len(text) <= 70 else f"{text[:33]} … {text[-33:]}"


def _fails(domain: Domain, hazard: Call, points: Floats) -> Mask:
    return np.isneginf(_margins(domain, hazard, points))


def _witness(domain: Domain, hazard: Call, points: Floats) -> Floats | None:
    objective = partial(_margins, domain, hazard)
    margins = objective(points)
    point = points[search.best(margins, 1)[0]]
    if not (margins == -np.inf).any():
        starts = points[search.best(margins, _STARTS)]
        point = search.descend(domain, objective, starts, domain.inputs_of([_margin(hazard)]))
        reached = objective(point[None])[0]
        point = domain.tidied(point, lambda trials: objective(trials) <= reached)
    if _fails(domain, hazard, point[None])[0]:
        return domain.tidied(point, partial(_fails, domain, hazard))
    is_allowed = not np.isnan(domain.result(point[None])[0])
    return point if is_allowed and _is_singular(domain, hazard, point) else None


def find_undefined(domain: Domain) -> Undefined:
    boxes, complete = search.whole(domain)
    if not len(_doubtful(domain, boxes).low):
        return Undefined([], complete, set())
    hazards = _hazards(domain, boxes)
    suspects, cleared = _narrow(domain, boxes, hazards)
    if cleared and complete:
        return Undefined([], True, set())
    points = np.concatenate([domain.points, suspects, domain.edges])
    findings, unbounded = list[Finding](), set[int]()
    for hazard in hazards:
        if len(findings) == _MOST_FINDINGS:
            break
        if (point := _witness(domain, hazard, points)) is not None:
            share = float(_fails(domain, hazard, domain.points).mean())
            findings.append(_finding(domain, hazard, point, share))
            unbounded |= _blows_up(domain, point)
    if not findings and (failed := domain.is_undefined(points)).any():
        point = domain.tidied(points[failed.argmax()], domain.is_undefined)
        findings.append(_finding(domain, None, point, float(np.isnan(domain.results).mean())))
    return Undefined(findings, False, unbounded)
