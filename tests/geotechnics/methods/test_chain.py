"""The SPT entries against liquepy and the published case histories."""

import numpy as np
import pytest

from plainfit.catalogue import load_entry
from plainfit.tables import read_table
from shared import shared_path


def test_the_chain_agrees_with_liquepy():
    peer = pytest.importorskip("liquepy.trigger.boulanger_and_idriss_2014")
    low, high = [0, 0.5, 0.45, 5, 0.05], [37, 34, 1, 9, 1]
    N, z, ratio, M, pga = np.random.default_rng(0).uniform(low, high, (2000, 5)).T
    total, effective = 19 * z, 19 * z * ratio
    ours = load_entry("SPT_FS").values(np.column_stack([N, z, total, effective, M, pga]))
    rd = peer.calc_rd(z, M)
    np.testing.assert_allclose(ours["rd"], rd, rtol=1e-12)
    np.testing.assert_allclose(ours["CSR"], peer.calc_csr(effective, total, pga, rd), rtol=1e-12)
    np.testing.assert_allclose(ours["CRR"], peer.calc_crr_m7p5_from_n1_60cs(N), rtol=1e-12)
    k_sigma = peer.calc_k_sigma_w_n1_60cs(effective, N, pa=101.325)
    np.testing.assert_allclose(ours["K_sigma"], k_sigma, rtol=1e-12)


def test_the_chain_agrees_with_the_230_case_histories():
    table = read_table(shared_path("data/geotechnical/liq_spt_idriss_boulanger_2010.csv"))
    published = {column.heading: column.numbers for column in table.columns}
    order = ("N1_60cs", "depth_m", "sigma_v_kPa", "sigma_v_eff_kPa", "Mw", "amax_g")
    ours = load_entry("SPT_FS").values(np.column_stack([published[name] for name in order]))
    assert len(table) == 230
    assert np.sum(~(abs(ours["rd"] - published["rd"]) <= 0.01)) <= 4
    assert np.sum(~(abs(ours["K_sigma"] - published["K_sigma"]) <= 0.01)) <= 4
    assert np.sum(~(abs(ours["CSR"] / published["CSR"] - 1) <= 0.02)) <= 16


def test_ten_passes_solve_the_overburden_correction():
    N60, stress, fines = np.random.default_rng(1).uniform([0, 5, 0], [60, 500, 60], (5000, 3)).T
    found = load_entry("SPT_N1_60CS").values(np.column_stack([N60, stress, fines]))
    solved = N60
    for _ in range(200):
        exponent = 0.784 - 0.0768 * np.sqrt(np.minimum(solved, 46))
        solved = np.minimum(1.7, (101.325 / stress) ** exponent) * N60 + found["delta_N"]
    np.testing.assert_allclose(found["N1_60cs"], solved, atol=0.003, rtol=0)
