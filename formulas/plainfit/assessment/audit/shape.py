"""How the result moves with each input: trends, and inputs that do nothing."""

from collections.abc import Iterator

import numpy as np

from plainfit.assessment.audit.domain import Domain, moved
from plainfit.assessment.audit.findings import Finding, amount, digits_between, percent, short
from plainfit.expression import Floats, Mask, Symbol, format_number

_TREND_STEPS = (0.2, 0.02, 0.0005)  # shares of the range


def _stepped(domain: Domain, points: Floats, index: int, step: float) -> Floats:
    return moved(points, index, np.minimum(points[:, index] + step, domain.high[index]))


def _against(domain: Domain, points: Floats, index: int, step: float) -> tuple[Floats, Mask]:
    """How far the result goes the wrong way over one step, and where both ends are plausible."""
    before, after = domain.result(points), domain.result(_stepped(domain, points, index, step))
    wrong = before - after if domain.model.inputs[index].trend == "increasing" else after - before
    plausible = domain.is_plausible(before) & domain.is_plausible(after)
    return np.where(wrong > domain.noise(before), wrong, 0.0), plausible


def find_wrong_trend(domain: Domain, index: int) -> Finding | None:
    count = domain.affordable(len(domain.points), times=6, at_least=64)
    points = np.concatenate([domain.points[:count], domain.edges[: count // 4]])
    steps = [float(format_number(part * domain.span[index], 1)) for part in _TREND_STEPS]
    tried = {step: _against(domain, points, index, step) for step in steps}
    failing = [step for step, (wrong, _) in tried.items() if wrong.any()]
    if not failing:
        return None
    # The share is by the finest step, unless the result is a staircase that it seldom catches.
    shares = [float((wrong[:count] > 0).mean()) for wrong, _ in tried.values()]
    share = shares[2] if shares[2] > shares[1] / 4 else shares[1]
    step = failing[0]
    wrong, plausible = tried[step]
    chosen = int((wrong * plausible if (wrong * plausible).any() else wrong).argmax())

    def still_wrong(trials: Floats) -> Mask:
        by, is_plausible = _against(domain, trials, index, step)
        holds: Mask = (by > wrong[chosen] * 0.8) & (is_plausible >= plausible[chosen])
        return holds

    start = domain.tidied(points[chosen], still_wrong)
    end = _stepped(domain, start[None], index, step)[0]
    end[index] = float(format_number(end[index]))
    return _trend_finding(domain, index, start, end, share)


def _trend_finding(domain: Domain, index: int, start: Floats, end: Floats, share: float) -> Finding:
    model, item = domain.model, domain.model.inputs[index]
    first, second = domain.case(start), domain.case(end)
    should, does = ("rise", "falls") if item.trend == "increasing" else ("fall", "rises")
    digits = digits_between(first.value, second.value)
    message = (
        f"{model.output.title} should {should} with {item.title}, but {does} in "
        f"{percent(share)} of the range: from {short(first.value, digits)} to "
        f"{amount(second.value, model, digits)} as {item.title} goes from "
        f"{format_number(start[index])} to {format_number(end[index])} {item.unit}"
    )
    return Finding(
        kind="wrong_trend",
        message=f"{message.rstrip()}.",
        example=first,
        other=second,
        details={"input": item.symbol, "expected": item.trend, "share": share},
    )


def mean_effects(domain: Domain) -> Floats:
    """For each input, the mean change of the result when that input alone is drawn afresh."""
    count = domain.affordable(len(domain.points), times=len(domain.symbols), at_least=64)
    points, before = domain.points[:count], domain.results[:count]
    fresh, effects = domain.draw(len(points)), np.zeros(len(domain.symbols))
    for index in np.flatnonzero(domain.inputs_of([Symbol(domain.result_name)])).tolist():
        change = np.abs(domain.result(moved(points, index, fresh[:, index])) - before)
        # Clipped, or the few points beside a pole would decide everything.
        change = np.minimum(change[change > domain.noise(before)], 10 * domain.spread or np.inf)
        effects[index] = change.sum() / len(points)
    return effects


def find_no_effect(domain: Domain, effects: Floats, extremes: Floats) -> Iterator[Finding]:
    """`extremes` are points too, since an input may matter only in a corner or on a spike."""
    appears = domain.inputs_of([Symbol(domain.result_name)])
    points = np.concatenate([extremes, domain.edges])
    for index, item in enumerate(domain.model.inputs):
        only_for_checks = item.optional and not appears[index]
        if effects[index] or not domain.span[index] or only_for_checks:
            continue
        if appears[index] and _matters(domain, points, index):
            continue
        low, high = (
            domain.case(moved(extremes[:1], index, end[index])[0])
            for end in (domain.low, domain.high)
        )
        reason = (
            "changed nothing at any point tried" if appears[index] else "is not in the equation"
        )
        yield Finding(
            kind="no_effect",
            message=f"{item.title} has no effect on {domain.model.output.title}: it {reason}.",
            example=low,
            other=high,
            details={"input": item.symbol},
        )


def _matters(domain: Domain, points: Floats, index: int) -> bool:
    before = domain.result(points)
    ends = (domain.result(moved(points, index, end[index])) for end in (domain.low, domain.high))
    return any((np.abs(after - before) > domain.noise(before)).any() for after in ends)
