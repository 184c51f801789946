"""Every part of the audit, in the order of the report."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from plainfit.assessment.audit import extremes, rounding, shape
from plainfit.assessment.audit.against.difference import find_difference
from plainfit.assessment.audit.against.reference import Reference
from plainfit.assessment.audit.angles import find_degrees
from plainfit.assessment.audit.domain import Domain, with_closed_ranges
from plainfit.assessment.audit.findings import Audit, Finding, Sensitivity
from plainfit.assessment.audit.jumps import find_jumps
from plainfit.assessment.audit.undefined import find_undefined
from plainfit.assessment.explanation.curves import sensitivity
from plainfit.expression import Floats
from plainfit.model import Model
from plainfit.model.parts import OPEN
from plainfit.progress import report


def audit_model(
    model: Model,
    *,
    seed: int = 0,
    reference: Reference | None = None,
    lookups: Collection[str] = (),
) -> Audit:
    """Audit the raw equation. Checks on the result are ignored; those on the inputs are obeyed.

    It is compared with any `reference`. The steps named in `lookups` are meant to jump.
    """
    report("Auditing")
    model, notes = with_closed_ranges(model)
    with np.errstate(all="ignore"):
        result = _audit(domain := Domain(model, seed), (*notes, *_not_asked(model)), lookups)
        if reference is None:
            return result
        differs, agrees = find_difference(domain, reference)
    if differs:
        return replace(result, findings=(differs, *result.findings))
    return replace(result, notes=(agrees, *result.notes))


def _not_asked(model: Model) -> list[str]:
    notes = []
    if model.output.range == OPEN:
        notes.append("No plausible range is stated for the result, so none was checked.")
    if not any(item.trend for item in model.inputs):
        notes.append("No expected trend is stated for any input, so none was checked.")
    return notes


def _sensitivity(domain: Domain, effects: Floats) -> dict[str, Sensitivity]:
    swings, shares = sensitivity(domain.model), 100 * effects / (effects.sum() or 1)
    return {
        symbol: Sensitivity(whole_range=share, one_at_a_time=swings[symbol])
        for symbol, share in zip(domain.symbols, shares.tolist(), strict=True)
    }


def _audit(domain: Domain, notes: tuple[str, ...], lookups: Collection[str]) -> Audit:
    model, points = domain.model, len(domain.points)
    undefined = find_undefined(domain)
    if np.isnan(domain.results).all():
        notes = (*notes, "No point tried has a result, so nothing else could be checked.")
        return Audit(model=model, findings=tuple(undefined.findings), points=points, notes=notes)
    ends = {direction: extremes.find_extreme(domain, direction) for direction in (-1, 1)}
    endless = [way for way, end in ends.items() if extremes.is_unbounded(domain, end, way)]
    unbounded = {*undefined.unbounded, *endless}
    effects, constants = shape.mean_effects(domain), rounding.weigh_constants(domain)
    trending = [index for index, item in enumerate(model.inputs) if item.trend]
    jump, stepped = find_jumps(domain, lookups)
    findings: list[Finding | None] = [
        find_degrees(domain),
        *(undefined.findings or [extremes.unbounded_finding(domain, ends[w]) for w in endless]),
        *extremes.find_out_of_range(domain, ends, unbounded),
        *(shape.find_wrong_trend(domain, index) for index in trending),
        jump,
        rounding.find_rounding(domain, constants),
        rounding.find_cancellation(domain),
        *shape.find_no_effect(domain, effects, np.array([*map(domain.point, ends.values())])),
    ]
    return Audit(
        model=model,
        findings=tuple(filter(None, findings)),
        points=points,
        proved_defined=undefined.proved_defined,
        lowest=None if -1 in unbounded else ends[-1],
        highest=None if 1 in unbounded else ends[1],
        sensitivity=_sensitivity(domain, effects),
        constants=tuple(constants),
        notes=(*stepped, *notes),
    )
