"""What the reader of a site's totals must be told: what was assumed, and what they leave out."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from plainfit.errors import listed
from plainfit.expression import Mask, format_number
from plainfit.geotechnics.logs.soils import LOOSE
from plainfit.geotechnics.methods.conditions import site_input
from plainfit.geotechnics.methods.method import ASSESSED, GIVEN_REASON, LEFT_OUT
from plainfit.geotechnics.methods.site import Profile, Site
from plainfit.model import CAUTION, REFUSED
from plainfit.options import option

_listed = partial(listed, most=20, between="; ")
_LEAST_LOSS = 1  # mm
_RISKS = {"ER": " A donut hammer may give only 45 %."}


def site_notices(site: Site, rivals: Sequence[Site]) -> tuple[str, ...]:
    """`rivals` are the same site with any other assumed unit weight."""
    return (
        *site.log.notices,
        *_water(site),
        *_assumed(site),
        *(notice for rival in rivals for notice in _worse_in(rival, site)),
        *_statuses(site),
        *_boundaries(site),
        *_soft_rock(site),
        *_not_tested(site),
    )


def _water(site: Site) -> Iterator[str]:
    design, stated = site.conditions.water_table, site.conditions.test_water_table
    if site.log.in_feet:
        water = format_number(design, 4)
        yield f"Depths are converted from feet to metres. The water table is at {water} m."
    levels = [f"{p.name} {p.water:.4g} m" for p in site.boreholes if p.water is not None]
    if levels:
        unused = f" {option('test_water_table')} does not replace it." * (stated is not None)
        yield f"The water table on the day of the test is the log's: {_listed(levels)}.{unused}"
    if higher := [p.name for p in site.boreholes if p.values["test_water_table"][0] < design]:
        yield (
            f"Water stood above the design level when these were tested: {_listed(higher)}. If it "
            "was not perched, the design level is too deep; if it was, FS is too high."
        )
    if stated is None and len(levels) < len(site.boreholes):
        yield (
            f"{'Elsewhere the' if levels else 'The'} water table on the day of the test is taken "
            f"as the design one. If it was deeper, FS is too high: give "
            f"{option('test_water_table')}."
        )


def _assumed(site: Site) -> Iterator[str]:
    for name in ("FC", "unit_weight", "ER", "area_ratio"):
        symbol, logged = f"{name}_site", f"{name}_log"
        stated = site.conditions.stated[symbol] is not None
        columns = [
            p.values[logged][_needing(p, name)] for p in site.boreholes if logged in p.values
        ]
        own = np.concatenate([[], *columns])
        if not len(own):
            continue
        item = site_input(symbol)
        value = f"{format_number(site.values[symbol])} {item.unit}".rstrip()
        if count := int(np.isnan(own).sum()):
            whence = "as you stated." if stated else f"which is assumed.{_RISKS.get(name, '')}"
            yield (
                f"{item.title} is missing or impossible for {count} of {len(own)} "
                f"{'readings' if name == 'area_ratio' else 'tests'}. They take {value}, {whence}"
            )
        elif stated:
            yield f"{item.title} is in the log for every test: {value} is not used."


def _needing(profile: Profile, name: str) -> Mask:
    """The area ratio only corrects a measured pore pressure."""
    return np.isfinite(profile.values["u2" if name == "area_ratio" else "depth"])


def _worse_in(rival: Site, site: Site) -> Iterator[str]:
    names = [
        profile.name
        for other, profile in zip(rival.boreholes, site.boreholes, strict=True)
        if any(
            (other.total(name) or 0) > 1.05 * (profile.total(name) or 0) + negligible
            for name, negligible in (("settlement", 1), ("LPI", 0.1))
        )
    ]
    if names:
        yield (
            f"No unit weight is the safest for every result. {rival.values['unit_weight_site']:g} "
            f"kN/m³ would give over 5 % more settlement or LPI in: {_listed(names)}."
        )


def _statuses(site: Site) -> Iterator[str]:
    reasons = Counter[str]()
    places: dict[str, list[str]] = {}
    for profile in site.boreholes:
        for state in np.unique(profile.states[profile.tested]):
            rule = profile.method.rules[state]
            rows = np.flatnonzero(profile.tested & (profile.states == state)).tolist()
            if rule.status == GIVEN_REASON:
                reasons.update(profile.entries.word("reason", at) for at in rows)
            elif rule.status.startswith(LEFT_OUT) and not rule.lacking:
                reasons[rule.status.removeprefix(GIVEN_REASON)] += len(rows)
            elif rule.status != ASSESSED:
                places.setdefault(rule.status, []).extend(_places(profile, rows))
    if reasons:
        counts = (f"{why} ({count})" for why, count in reasons.most_common())
        yield f"Tests left out, which add nothing to the totals: {'; '.join(counts)}."
    for test in site.log.unplaced[:20]:
        yield f"Row {test.row} ({test.borehole}) is not in the totals. {test.reason}"
    for status, where in places.items():
        if status.startswith((REFUSED, LEFT_OUT)):
            verb = "is" if len(where) == 1 else "are"
            yield f"{_listed(where)} {verb} not in the totals, which may be too low. {status}"
        else:
            yield f"{status.removeprefix(CAUTION).strip(' .')}: {listed(where, 6, '; ')}."


def _places(profile: Profile, rows: list[int]) -> Iterator[str]:
    """Each run of adjacent rows."""
    lines, depths = profile.entries.rows, profile.values["depth"]
    for run in np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1):
        first, last = run[0], run[-1]
        if first == last:
            yield f"Row {lines[first]} ({profile.name} at {depths[first]:g} m)"
        else:
            yield f"{profile.name} at {depths[first]:g} to {depths[last]:g} m"


def _boundaries(site: Site) -> Iterator[str]:
    places = [
        f"{profile.name} by {loss:.0f} mm"
        for profile in site.boreholes
        if (loss := _lost_at_boundaries(profile)) >= _LEAST_LOSS
    ]
    if places:
        yield (
            "A boundary between two soils that may liquefy gives ground to the stronger test. If "
            f"they are really one stratum, these totals are too low: {_listed(places)}."
        )


def _lost_at_boundaries(profile: Profile) -> float:
    """The settlement (mm) that midpoints would add, between adjacent tests in such soils."""
    values = profile.values
    if "stratum_base" not in values:
        return 0
    strain, depth = np.where(profile.counted, values["strain"], 0), values["depth"]
    # A dry test would be assessed if its share reached the water.
    strain = np.where(profile.having(f"{LEFT_OUT} above"), values["strain"], strain)
    midpoint, boundary = (
        np.maximum(ends, values["water_table"][0])
        for ends in ((depth[:-1] + depth[1:]) / 2, values["bottom"][:-1])
    )
    gains = 10 * (midpoint - boundary) * -np.diff(strain)
    granular = values["cannot_liquefy"] == 0
    return float(gains[granular[:-1] & granular[1:] & (gains > 0)].sum())


def _soft_rock(site: Site) -> Iterator[str]:
    places: list[str] = []
    for p in (profile for profile in site.boreholes if "N" in profile.values):
        wet = p.values["bottom"] > p.values["water_table"]
        rows = np.flatnonzero(p.having(f"{LEFT_OUT} rock") & wet & (p.values["N"] <= LOOSE))
        places += _places(p, rows.tolist()) if len(rows) else []
    if places:
        yield (
            f"Rock with N of {LOOSE} or less is left out, but has weathered to a soil. Check that "
            f"it cannot liquefy: {_listed(places)}."
        )


def _not_tested(site: Site) -> Iterator[str]:
    """Ground that may liquefy, of which no test tells."""
    water, deeper = site.conditions.water_table, "so the ground beneath may add to their totals"
    if gaps := _untested(site.boreholes):
        yield (
            "Ground that may liquefy lies below the water table with no test in it, so these "
            f"totals may be too low: {_listed(gaps)}."
        )
    if pits := _untested(site.without_tests):
        yield (
            "These holes have no test, and so no totals, but log ground below the water table "
            f"that may liquefy: {listed(pits, 60, '; ')}."
        )
    if dry := [profile.name for profile in site.boreholes if profile.base <= water]:
        yield f"These logs end above the water table, {deeper}: {_listed(dry)}."
    if loose := [p.name for p in site.boreholes if p.counted[-1] and p.values["FS"][-1] < 1]:
        yield f"These logs end in soil that liquefies, {deeper}: {_listed(loose)}."


def _untested(profiles: Sequence[Profile]) -> list[str]:
    return [
        f"{p.name} at {listed([f'{top:.4g} to {base:.4g} m' for top, base in p.untested], 6)}"
        for p in profiles
        if p.untested
    ]
