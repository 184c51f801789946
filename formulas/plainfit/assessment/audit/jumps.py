"""Where a condition, or the next row of a table, switches the result."""

from collections.abc import Collection
from functools import partial

import numpy as np

from plainfit.assessment.audit.domain import Domain, moved
from plainfit.assessment.audit.findings import Finding, amount, digits_between, short
from plainfit.assessment.audit.undefined import calls_in, conditions
from plainfit.expression import Call, Floats, Mask, Node, RowSum, evaluate, format_number, parts_of
from plainfit.expression.operators import COMPARISONS
from plainfit.model import parts_in

_SMALLEST_JUMP = 0.005  # of the result's spread
_HALVINGS, _JUMP_LINES = 56, 1024


def _switches(domain: Domain) -> list[Node]:
    """Expressions that change only where the result may jump."""
    sums = parts_in(domain.model.equation, RowSum)
    trees = [own for own in sums if any(p.op in COMPARISONS for p in parts_of(own, Call))]
    return [*conditions(domain), *trees]


def _states(domain: Domain, switches: list[Node], points: Floats) -> Floats:
    values = domain.values(points)
    return np.nan_to_num([evaluate(switch, values) for switch in switches])


def _across_switches(domain: Domain, switches: list[Node]) -> tuple[Floats, Floats]:
    """Pairs of neighbouring points, one on each side of a switch."""
    states = partial(_states, domain, switches)
    sides = np.flatnonzero(domain.inputs_of(switches) & ~domain.is_text)
    if not len(sides):
        return domain.points[:0], domain.points[:0]
    near = domain.points[: domain.affordable(len(domain.points), times=4, at_least=64)]
    along = np.arange(near.shape[1]) == domain.rng.choice(sides, (len(near), 1))
    far = np.where(along & ~np.isnan(near), domain.draw(len(near)), near)
    state = states(near)
    crossing = (state != states(far)).any(axis=0) & (np.isnan(near) == np.isnan(far)).all(axis=1)
    lines = domain.affordable(_JUMP_LINES, times=2 * _HALVINGS, at_least=8)
    chosen = np.flatnonzero(crossing)[:lines]
    near, far, state = near[chosen], far[chosen], state[:, chosen]
    for _ in range(_HALVINGS if len(near) else 0):
        middle = near + (far - near) / 2
        same = (states(middle) == state).all(axis=0)[:, None]
        near, far = np.where(same, middle, near), np.where(same, far, middle)
    return np.minimum(near, far), np.maximum(near, far)


def find_jumps(domain: Domain, lookups: Collection[str]) -> tuple[Finding | None, list[str]]:
    """The largest jump that matters. One between a table's rows, in `lookups`, is only noted."""
    steps = (step for step in domain.model.equation if step.name in lookups)
    rows: list[Node] = [p for s in steps for p in calls_in(s.expression) if p.op in COMPARISONS]
    switches, tabled = _switches(domain), set(rows)
    below, above = _across_switches(domain, [s for s in switches if s not in tabled])
    if not rows:
        return _largest(domain, below, above), []
    own = (_states(domain, rows, below) == _states(domain, rows, above)).all(axis=0)
    step = _largest(domain, *_across_switches(domain, rows))
    notes = [f"Between two rows of a lookup, {step.message}"] if step else []
    return _largest(domain, below[own], above[own]), notes


def _largest(domain: Domain, below: Floats, above: Floats) -> Finding | None:
    if not len(below):
        return None
    before, after = domain.result(below), domain.result(above)
    jumps = np.nan_to_num(np.abs(after - before))
    scale = np.minimum(np.fmax(np.abs(before), domain.magnitude), domain.spread or np.inf)
    jumps[jumps <= _SMALLEST_JUMP * scale + domain.noise(before)] = 0.0
    # The edge of an undefined region is no jump, whatever the last few numbers before it give.
    aside = 1e-6 * domain.span * (above > below)
    for points in (below - aside, above + aside):
        jumps[domain.is_undefined(np.clip(points, domain.low, domain.high))] = 0.0
    if not jumps.any():
        return None
    row = int(jumps.argmax())
    index = int(np.nan_to_num(above[row] - below[row]).argmax())

    def astride(points: Floats, side: int) -> Floats:
        step = side * 10 ** np.floor(np.log10(domain.span[index]) - 6)
        shown = [float(format_number(x + step)) for x in points[:, index]]
        return moved(points, index, np.clip(shown, domain.low[index], domain.high[index]))

    def still_jumps(trials: Floats) -> Mask:
        change = domain.result(astride(trials, 1)) - domain.result(astride(trials, -1))
        return np.asarray(np.isclose(change, after[row] - before[row], rtol=0.05, atol=0))

    point = domain.tidied(above[row], still_jumps)[None]
    first, second = (domain.case(astride(point, side)[0]) for side in (-1, 1))
    model, item = domain.model, domain.model.inputs[index]
    digits = digits_between(first.value, second.value)
    message = (
        f"{model.output.title} jumps from {short(first.value, digits)} to "
        f"{amount(second.value, model, digits)} as {item.title} passes "
        f"{short(point[0, index], 7)}. That is the largest jump found."
    )
    details = {"input": item.symbol, "size": abs(second.value - first.value)}
    return Finding(kind="jump", message=message, example=first, other=second, details=details)
