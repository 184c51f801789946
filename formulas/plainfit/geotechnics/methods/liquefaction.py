"""A site's layers through the SPT chain, to settlement, LPI and LSN."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from plainfit.expression import Floats
from plainfit.geotechnics.logs.log import Borehole, Log, SptTest
from plainfit.geotechnics.methods.layer import (
    ABOVE_WATER,
    ASSESSED,
    LEFT_OUT,
    PROPERTIES,
    deepest,
    layer_model,
    logged,
    logged_reason,
    too_deep,
)
from plainfit.geotechnics.methods.notices import site_notices
from plainfit.geotechnics.methods.site import Conditions, Layer, Profile, Site
from plainfit.model import OK

CLEAN_SAND, USUAL_ENERGY = 0.0, 60.0
# Lighter soil raises CSR but also CN, so neither end is always the safe one: both are tried.
LIGHT_SOIL, HEAVY_SOIL = 17.0, 21.0


def _inputs(borehole: Borehole, site: Mapping[str, float]) -> dict[str, Floats]:
    """A sample stands for the ground between the midpoints to its neighbours."""
    samples = borehole.samples
    columns = {symbol: np.full(len(samples), value, dtype=float) for symbol, value in site.items()}
    for symbol in PROPERTIES:
        own = np.array([logged(sample, symbol) for sample in samples], dtype=float)
        columns[symbol] = np.where(np.isnan(own), site[symbol], own)
    depth = np.array([sample.depth for sample in samples])
    last_spacing = np.diff(depth, prepend=0)[-1]
    bottom = np.append((depth[:-1] + depth[1:]) / 2, depth[-1] + last_spacing / 2).round(6)
    top = np.append(0, bottom[:-1])
    sigma_bottom = np.cumsum(columns["unit_weight"] * (bottom - top))
    return columns | {
        "depth": depth,
        "N": np.array([sample.blows.value for sample in samples], dtype=float),
        "top": top,
        "bottom": bottom,
        "sigma_top": np.append(0, sigma_bottom[:-1]),
        "wet_top": np.minimum(bottom, np.maximum(top, site["water_table"])),
    }


def _reason(sample: SptTest, values: Mapping[str, float]) -> str:
    if reason := logged_reason(sample):
        return reason
    if values["bottom"] <= values["water_table"]:
        return ABOVE_WATER
    return too_deep() if sample.depth > deepest() else ""


def _profiles(log: Log, site: Mapping[str, float]) -> tuple[Profile, ...]:
    model = layer_model()
    parts = [_inputs(borehole, site) for borehole in log.boreholes]
    inputs = {symbol: np.concatenate([part[symbol] for part in parts]) for symbol in parts[0]}
    matrix = np.column_stack([inputs[item.symbol] for item in model.inputs])
    columns = model.values(matrix) | inputs
    numbers = np.column_stack(list(columns.values())).tolist()
    rows = zip(numbers, model.assess(matrix).status, strict=True)

    def layer(sample: SptTest) -> Layer:
        row, status = next(rows)
        values = dict(zip(columns, row, strict=True))
        if reason := _reason(sample, values):
            status = f"{LEFT_OUT} {reason}"
        return Layer(sample=sample, values=values, status=ASSESSED if status == OK else status)

    def profile(hole: Borehole) -> Profile:
        layers = tuple(map(layer, hole.samples))
        unplaced = sum(test.borehole == hole.name for test in log.unplaced)
        untested = (ends for ends in hole.untested_strata if _is_missed(*ends, layers))
        return Profile(hole.name, layers, unplaced, tuple(untested))

    return tuple(map(profile, log.boreholes))


def _is_missed(top: float, base: float, layers: Sequence[Layer]) -> bool:
    """Whether part of a stratum lies beneath the last layer, or in one that the log rules out."""
    idle = [
        (one.values["top"], one.values["bottom"]) for one in layers if logged_reason(one.sample)
    ]
    idle.append((layers[-1].values["bottom"], math.inf))
    return top < deepest() and any(top < lower and base > upper for upper, lower in idle)


def _severity(site: Site) -> tuple[float, float]:
    settlement = sum(profile.settlement_mm or 0 for profile in site.boreholes)
    return settlement, -sum(profile.lowest_fs or 0 for profile in site.boreholes)


def assess_site(log: Log, conditions: Conditions) -> Site:
    stated = {symbol: value for symbol, value in conditions.stated.items() if value is not None}
    samples = (sample for hole in log.boreholes for sample in hole.samples)
    # A test with no energy ratio may have been driven by the site's weakest hammer.
    energy = min(USUAL_ENERGY, *(logged(sample, "ER") or USUAL_ENERGY for sample in samples))
    sites = []
    for weight in (LIGHT_SOIL, HEAVY_SOIL):
        values = {"FC": CLEAN_SAND, "ER": energy, "unit_weight": weight} | stated
        profiles = _profiles(log, values)
        sites.append(Site(log=log, conditions=conditions, values=values, boreholes=profiles))
    worse, rival = sorted(sites, key=_severity, reverse=True)
    return replace(worse, notices=site_notices(worse, rival))
