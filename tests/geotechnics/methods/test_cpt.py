"""The CPT method against liquepy and the published case histories."""

from dataclasses import replace

import numpy as np
import pytest

import plainfit
from plainfit.catalogue import load_entry
from plainfit.expression import Number, children, with_children
from plainfit.tables import read_table
from shared import shared_path

QUAKE = {"magnitude": 7.5, "pga": 0.25, "water_table": 0.94}
LIQUEPYS = {Number(101.325): Number(101), Number(9.81): Number(9.8), Number(-9.81): Number(-9.8)}


def columns(name):
    return {column.heading: column.numbers for column in read_table(shared_path(name)).columns}


def sounding(**options):
    file = shared_path("data/cpt/liquepy_standard_1.csv")
    return plainfit.borehole(file, **QUAKE | options).boreholes[0]


def with_its_constants(node):
    return LIQUEPYS.get(node) or with_children(node, list(map(with_its_constants, children(node))))


def test_factors_of_safety_agree_with_liquepy():
    profile, theirs = sounding(area_ratio=1), columns("reference/cpt_liquepy.csv")
    steps = (replace(s, expression=with_its_constants(s.expression)) for s in profile.method.steps)
    method = replace(profile.method, steps=tuple(steps))
    given = {name: profile.values[name] for name in method.inputs if "above" not in name}
    values, states = method.calculate(given)
    ours = np.where([method.rules[state].counts for state in states], values["FS"], 2)
    liquefiable = theirs["FS"] < 2
    assert liquefiable.sum() > 900
    assert np.mean(abs(ours / theirs["FS"] - 1)[liquefiable] <= 0.01) >= 0.99


@pytest.mark.parametrize("area_ratio", [1, None])
def test_the_totals_agree_with_a_separate_calculation(area_ratio):
    profile = sounding(area_ratio=area_ratio)
    totals = profile.settlement_mm, profile.lpi, profile.lsn
    assert (totals, profile.complete) == (pytest.approx((361, 20.2, 51.2), rel=0.02), True)


def test_the_steps_agree_with_the_251_case_histories():
    published = columns("data/geotechnical/liq_cpt_boulanger_idriss_2014.csv")
    # Neither factor uses the total stress, which one row lacks.
    order = ("qc1Ncs", "depth_m", "sigma_v_eff_kPa", "sigma_v_eff_kPa", "Mw", "pga_g")
    ours = load_entry("CPT_FS").values(np.column_stack([published[name] for name in order]))
    assert len(ours["MSF"]) == 251
    for step in ("MSF", "K_sigma"):  # which the report gives to two decimals
        np.testing.assert_allclose(ours[step], published[step], atol=0.01, rtol=0)


def test_six_passes_solve_the_overburden_correction():
    qt, stress, fines = np.random.default_rng(1).uniform([500, 20, 0], [2e4, 300, 70], (5000, 3)).T
    found = load_entry("CPT_QC1NCS").raw(np.column_stack([qt, stress, fines]))
    solved, factor = 100, np.exp(1.63 - 9.7 / (fines + 2) - (15.7 / (fines + 2)) ** 2)
    for _ in range(200):
        exponent = 1.338 - 0.249 * np.clip(solved, 21, 254) ** 0.264
        normal = np.minimum(1.7, (101.325 / stress) ** exponent) * qt / 101.325
        solved = normal + (11.9 + normal / 14.6) * factor
    np.testing.assert_allclose(found, solved, rtol=0.001)
