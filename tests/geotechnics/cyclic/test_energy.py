"""An ellipse of amplitudes τ and γ and phase φ encloses π τ γ sin φ."""

import csv
import io
import json

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import plainfit
from engines import IronCalc, assert_recalculates, edited, libreoffice
from plainfit.errors import PlainfitError
from plainfit.fitting.data.selection import select_dataset
from plainfit.workflows.energy import energy
from shared import shared_path

STRESS, STRAIN = "tau (kPa)", "gamma (%)"
LOOP = np.pi * 40e3 * 0.005 * np.sin(0.4)  # J/m³


def ellipse(cycles=3, samples=400, phase=0.4, start=0.0, static=0.0):
    angle = start + 2 * np.pi * np.arange(cycles * samples + 1) / samples
    return {STRESS: static + 40 * np.sin(angle), STRAIN: 0.5 * np.sin(angle - phase)}


def reduced(columns, **options):
    return energy(columns, stress="tau", strain="gamma", **options).tests[0]


@given(st.floats(0.05, 1.5), st.floats(0, 6.28), st.floats(-60, 60), st.integers(3, 6))
def test_ellipses_match_the_closed_form(phase, start, static, cycles):
    found = reduced(ellipse(cycles, 1000, phase, start, static))
    loop = np.pi * 40e3 * 0.005 * np.sin(phase)
    # The trapezium rule gives the inscribed polygon, smaller by (2π/n)²/6 = 6.6e-6.
    assert found.energy == pytest.approx(cycles * loop, rel=7e-6)
    assert [cycle.energy for cycle in found.cycles] == pytest.approx([loop] * cycles, rel=7e-6)
    assert found.liquefied is None


@pytest.mark.parametrize(
    ("stress", "pascals", "strain", "fraction"),
    [
        ("tau_MPa", 1e6, "gamma (-)", 1),
        ("tau [psi]", 6894.757293168, "gamma (mm/mm)", 1),  # NIST SP 811
        ("tau", 1e3, "gamma_pct", 0.01),
        ("tau (kN/m2)", 1e3, "gamma (microstrain)", 1e-6),
    ],
)
def test_units(stress, pascals, strain, fraction):
    base = ellipse()
    columns = {stress: base[STRESS] * 1e3 / pascals, strain: base[STRAIN] / 100 / fraction}
    assert reduced(columns).energy == pytest.approx(reduced(base).energy, rel=1e-11)


def test_the_unit_of_strain_is_never_guessed():
    columns = dict(zip(("tau", "gamma"), ellipse().values(), strict=True))
    with pytest.raises(PlainfitError, match="strain_unit='percent' or"):
        reduced(columns)
    assert reduced(columns, strain_unit="percent").energy == pytest.approx(3 * LOOP, rel=1e-4)
    columns["gamma"] = columns["gamma"] / 100
    assert reduced(columns, strain_unit="fraction").energy == pytest.approx(3 * LOOP, rel=1e-4)


def test_triggers_by_hand():
    # Steps of 10 kPa × 1 % = 100 J/m³ and so on: 50, 150, 100 and 400.
    record = {STRESS: [0, 10, 20, 0, -20], STRAIN: [0, 1, 2, 3, -1], "ru": [0, 0.5, 0.96, 1, 1]}
    assert reduced(record).total == pytest.approx(200)
    assert reduced(record, ru_trigger=1).total == pytest.approx(300)
    assert reduced(record, strain_trigger=4).total == pytest.approx(700)
    assert reduced(record, strain_trigger=4, ru="ru").total == pytest.approx(200)
    assert "row 4, carries 75 %" in reduced(record).status
    short = reduced(record, strain_trigger=5)
    assert (short.liquefied, short.capacity) == (False, None)
    assert "not reached (at most double amplitude 4 %)" in short.status


def test_a_collapse_within_one_step_gives_bounds_and_no_energy(cli, tmp_path):
    record = pd.DataFrame(ellipse()).assign(ru=0.5, test="collapse")
    record.loc[len(record)] = [40, record[STRAIN].iloc[-1] + 10, 0.6, "collapse"]  # 20 kPa × 10 %
    sound = pd.DataFrame(ellipse()).assign(ru=np.linspace(0, 0.95, 1201), test="sound")
    pd.concat([record, sound]).to_csv(tmp_path / "r.csv", index=False)
    arguments = ("energy", tmp_path / "r.csv", "--stress", "tau", "--strain", "gamma")
    test, _ = json.loads(cli(*arguments, "--json", "-o", tmp_path / "e.xlsx").out)["tests"]
    bounds = pytest.approx([3 * LOOP, 3 * LOOP + 2000], rel=1e-4)
    assert (test["liquefied"], test["energy_J_m3"]) == (True, None)  # by strain, whatever its ru
    assert [test["lower_J_m3"], test["upper_J_m3"]] == bounds
    assert cli(*arguments).out.splitlines()[1].startswith('collapse,,"Unresolved: between 734 and')
    assert_recalculates(tmp_path / "e.xlsx")
    saved = openpyxl.load_workbook(tmp_path / "e.xlsx", data_only=True)
    _, shown, *ends = next(row for row in saved["Summary"].values if row[0] == "collapse")[:4]
    assert (shown or None, saved["Tests"]["B2"].value or None, ends) == (None, None, bounds)


def test_five_per_cent_strain_is_liquefaction_even_with_no_ru():
    record = ellipse(10)
    record[STRAIN] *= np.linspace(1, 8, 4001)
    assert reduced(record).liquefied
    assert reduced(record).energy == reduced(record, strain_trigger=5).energy


def test_real_collapses_are_bounds_and_finely_sampled_tests_keep_their_energy():
    folder = shared_path("data/cyclic")
    result = energy(folder / "cyclic_triaxial_42_records.csv", stress="q", strain="axial_strain")
    tests = {test.record.name: test for test in result.tests}
    assert tests["SJT-07"].bounds == pytest.approx((250, 4230), abs=0.5)
    assert tests["SJT-07"].capacity is None
    assert tests["SJT-18"].liquefied  # its ru stays under 0.95
    for name, joules in (("TCUE1", 900), ("TCUE4", 706), ("TCUI4", 283)):
        (test,) = energy(folder / f"karlsruhe/{name}.csv", stress="q", strain="axial_strain").tests
        assert (test.capacity, test.status) == (pytest.approx(joules, abs=0.5), "OK")


def test_drift_alone_is_no_double_amplitude():
    record = ellipse(10)
    record[STRAIN] += np.linspace(0, 10, 4001)
    assert reduced(record, strain_trigger=2.5).liquefied is False


def test_cycles_are_found_in_noise_and_under_fading_stress():
    record = ellipse(20, 100)
    noise = np.random.default_rng(0).normal(0, 0.02, (2, 2001))
    record[STRESS] = record[STRESS] * np.geomspace(1, 0.02, 2001) + 40 * noise[0]
    record[STRAIN] += 0.5 * noise[1]
    assert len(reduced(record).cycles) == 20


def test_a_bad_sample_is_left_out_and_reported():
    record = {name: list(values) for name, values in ellipse().items()}
    record[STRESS][100] = -9999
    result = energy(record, stress="tau", strain="gamma")
    assert "Row 102, tau (kPa)" in " ".join(result.notices)
    assert result.tests[0].status.startswith("Caution: Unusable rows")
    assert result.tests[0].energy == pytest.approx(3 * LOOP, rel=1e-4)


HALVES = np.arange(1201) // 601


@pytest.mark.parametrize(
    ("more", "options", "words"),
    [
        ({}, {"strain_unit": "fraction"}, "is in %"),
        ({}, {"stress_unit": "kN"}, "not a unit of stress"),
        ({}, {"strain_trigger": 0.05}, "5 means 5 %"),
        ({}, {"ru_trigger": 0.9}, "give ru="),
        ({"ru": HALVES}, {"ru_trigger": 95}, "such as 0.95"),
        ({"u (kPa)": HALVES * 90}, {"ru": "u"}, "not a pore-pressure ratio"),
        ({"Sand": np.array(["A", "B"])[HALVES]}, {}, "several tests"),
        ({"time (s)": np.arange(1201) % 601}, {}, "several tests"),
        ({"cycle": 1 - HALVES}, {}, "goes back"),
        ({"test": ["A", *[""] * 1200]}, {}, "fill_down="),
        ({STRAIN: np.full(1201, 250.0)}, {}, "not credible"),
    ],
)
def test_refusals(more, options, words):
    with pytest.raises(PlainfitError, match=words):
        reduced(ellipse() | more, **options)


def test_reversed_signs_are_cautioned():
    assert "check the signs" in reduced(ellipse(phase=-0.4)).status


@pytest.fixture
def series(tmp_path):
    """Six tests whose ru rises steadily, and reaches 0.95 after 3, 4 ... 7 cycles or never."""
    parts = [
        pd.DataFrame(ellipse(8, 20)).assign(
            test=f"=T{n}", Dr=10 * n, ru=np.arange(161) / 20 / n * 0.9501
        )
        for n in (3, 4, 5, 6, 7, 9)
    ]
    pd.concat(parts).assign(ru=lambda t: t.ru.clip(upper=1)).to_csv(tmp_path / "r.csv", index=False)
    return tmp_path / "r.csv"


POLYGON = LOOP * np.sin(np.pi / 10) / (np.pi / 10)  # of 20 sides


def test_many_tests_give_a_table_to_fit(cli, series, tmp_path):
    arguments = ("energy", series, "--stress", "tau", "--strain", "gamma")
    cli(*arguments, "-o", tmp_path / "t.csv")
    rows = list(csv.reader(io.StringIO(cli(*arguments).out)))
    assert rows[0] == ["test", "Dr", "Energy (J/m³)", "Status"]
    assert (rows[1][0], rows[6][2], rows[6][3][:13]) == ("'=T3", "", "Not liquefied")
    dataset = select_dataset(plainfit.read_table(tmp_path / "t.csv"), target="Energy")
    assert [item.label for item in dataset.inputs] == ["Dr"]
    assert dataset.y == pytest.approx(dataset.X[:, 0] / 10 * POLYGON)


def test_the_workbook_is_live_in_both_engines(series, tmp_path):
    path = tmp_path / "e.xlsx"
    energy(series, stress="tau", strain="gamma", output=path)
    assert_recalculates(path)
    saved = openpyxl.load_workbook(path, data_only=True)
    rows = list(saved["Tests"].values)[1:]
    assert [row[2] for row in rows[:5]] == pytest.approx([n * POLYGON for n in range(3, 8)])
    assert (rows[0][0], rows[5][2] or None) == ("=T3", None)
    assert len(openpyxl.load_workbook(path)["=T3"]._charts) == 2

    for cell, value, option in (("B4", 0.5, "ru_trigger"), ("B5", 0.9, "strain_trigger")):
        changed = energy(series, stress="tau", strain="gamma", ru="ru", **{option: value}).tests
        iron = IronCalc(path)
        iron.set("Summary", **{cell: value})
        (office,) = libreoffice(edited(path, {("Summary", cell): value}, tmp_path / "c.xlsx"))
        for row, test in enumerate(changed, 2):
            found = [iron.get("Tests", f"C{row}"), office["Tests"][f"C{row}"].value]
            assert found == pytest.approx([test.energy] * 2, rel=1e-9)


def test_with_a_file_to_write_many_tests_print_a_table_to_read(cli, tmp_path):
    sound = pd.DataFrame(ellipse()).assign(test="sound", ru=np.linspace(0, 1, 1201))
    coarse = pd.DataFrame(ellipse(1, 5)).assign(test="coarse", ru=np.linspace(0, 1, 6))
    pd.concat([sound, coarse, sound.assign(test="short", ru=0.5)]).to_csv(tmp_path / "r.csv")
    columns = ("--stress", STRESS, "--strain", STRAIN)
    run = cli("energy", tmp_path / "r.csv", *columns, "-o", tmp_path / "tests.csv")
    assert run.out.splitlines()[3].split()[:3] == ["short", "Not", "liquefied:"]
    assert "more than bounds: 1." in run.err


def test_one_test_prints_its_total_and_its_cycles(cli, tmp_path):
    pd.DataFrame(ellipse()).to_csv(tmp_path / "r.csv", index=False)
    arguments = ("energy", tmp_path / "r.csv", "--stress", STRESS, "--strain", STRAIN)
    run = cli(*arguments)
    assert float(run.out.split()[2]) == pytest.approx(3 * LOOP, rel=1e-4)
    assert "whole record" in run.err
    (test,) = json.loads(cli(*arguments, "--json").out)["tests"]
    assert [cycle["double_amplitude_pct"] for cycle in test["cycles"]] == pytest.approx(
        [1] * 3, rel=1e-4
    )


def test_the_42_real_tests_agree_with_liquepy():
    from liquepy.element.assess import calc_diss_energy_fd

    path = shared_path("data/cyclic/cyclic_triaxial_42_records.csv")
    properties = shared_path("data/cyclic/cyclic_triaxial_42_tests.csv")
    result = energy(
        path,
        stress="q_kPa",
        strain="axial_strain_pct",
        properties=properties,
        ru="ru",
        strain_trigger=100,
    )
    records = dict(list(pd.read_csv(path).groupby("test")))
    assert len(result.tests) == len(records) == 42
    for test in result.tests:
        record = records[test.record.name]
        theirs = (
            calc_diss_energy_fd(record.q_kPa.to_numpy(), record.axial_strain_pct.to_numpy()) * 10
        )
        reached = np.flatnonzero(record.ru >= 0.95)
        assert test.liquefied == bool(len(reached))
        assert test.status.startswith("Not liquefied") != test.liquefied
        assert test.total == pytest.approx(theirs[reached[0] if len(reached) else -1], rel=1e-9)
    assert result.columns["Dr"] == pd.read_csv(properties).Dr.tolist()

    # Without the logger's count, the cycles that are found are the logger's to within one.
    found = energy(
        path, stress="q", strain="axial_strain", cycle="none", ru="ru", strain_trigger=100
    ).tests
    for own, logged in zip(found, result.tests, strict=True):
        assert abs(len(own.counted_cycles) - len(logged.counted_cycles)) <= 1
