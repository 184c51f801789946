"""A site's boreholes and soundings through their methods, to settlement, LPI and LSN."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from plainfit.geotechnics.logs.log import Borehole, Log, Sounding
from plainfit.geotechnics.methods.conditions import Conditions
from plainfit.geotechnics.methods.entries import Entries, entries_of, possible
from plainfit.geotechnics.methods.notices import site_notices
from plainfit.geotechnics.methods.site import Profile, Site

CLEAN_SAND, USUAL_ENERGY, USUAL_AREA_RATIO = 0.0, 60.0, 0.8
# Lighter soil raises CSR but also CN, so neither end is always the safe one: both are tried.
LIGHT_SOIL, HEAVY_SOIL = 17.0, 21.0


def _profile(
    log: Log, hole: Borehole | Sounding, entries: Entries, site: Mapping[str, float]
) -> Profile:
    overruled = hole.water.inferred and "test_water_table" in site
    usable = possible(entries.method.inputs["test_water_table"], hole.water.depth)
    water = hole.water.depth if usable and not overruled else None
    inputs = {"test_water_table": site["water_table"], **site}
    inputs |= {} if water is None else {"test_water_table": water}
    own = {name: value for name, value in inputs.items() if name in entries.method.inputs}
    values, states = entries.method.calculate(entries.inputs | own)
    unplaced = sum(test.borehole == hole.name for test in log.unplaced)
    return Profile(hole.name, entries, water, values, states, unplaced)


def _severity(site: Site) -> tuple[float, float]:
    settlement = sum(profile.settlement_mm or 0 for profile in site.boreholes)
    return settlement, -sum(profile.lowest_fs or 0 for profile in site.boreholes)


def assess_site(log: Log, conditions: Conditions) -> Site:
    stated = {symbol: value for symbol, value in conditions.stated.items() if value is not None}
    holes = [(hole, entries_of(hole)) for hole in log.boreholes]
    # A test with no energy ratio may have been driven by the site's weakest hammer.
    energies = [e.numbers["ER_log"] for _, e in holes if "ER_log" in e.numbers]
    energy = float(np.nanmin(np.concatenate([[USUAL_ENERGY], *energies])))
    assumed = {"FC_site": CLEAN_SAND, "ER_site": energy, "area_ratio_site": USUAL_AREA_RATIO}
    sites = []
    for weight in (LIGHT_SOIL, HEAVY_SOIL) if conditions.unit_weight is None else (LIGHT_SOIL,):
        values = assumed | {"unit_weight_site": weight} | stated
        profiles = tuple(_profile(log, hole, entries, values) for hole, entries in holes)
        sites.append(Site(log=log, conditions=conditions, values=values, boreholes=profiles))
    worse, *rivals = sorted(sites, key=_severity, reverse=True)
    pits = (_profile(log, pit, entries_of(pit), worse.values) for pit in log.without_tests)
    worse = replace(worse, without_tests=tuple(pits))
    return replace(worse, notices=site_notices(worse, rivals))
