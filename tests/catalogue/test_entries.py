"""The entries in Python. Each one's examples, with their sources, are in its TOML file."""

import csv
import itertools
import json
import math
import subprocess
import sys

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.optimize import brentq

from plainfit.catalogue import load_entry, names
from plainfit.errors import ModelError
from plainfit.model.file import from_json, to_json
from shared import shared_path


def status(name, *values):
    return load_entry(name).assess([list(values)]).status[0]


@pytest.mark.parametrize("name", names())
def test_an_entry_is_filed_under_its_name_and_survives_the_model_file(name):
    model = load_entry(name)
    assert model.name == name
    assert from_json(to_json([model])) == [model]


@pytest.mark.parametrize("name", [n for n in names() if load_entry(n).provenance.evidence])
def test_a_published_entry_states_its_source_weaknesses_and_examples(name):
    model = load_entry(name)
    assert model.provenance.citation
    assert model.provenance.weaknesses
    assert any(example.values and not example.refused for example in model.examples)
    assert all(item.advice for item in model.inputs)


@pytest.mark.parametrize("name", names())
def test_no_step_is_undefined_inside_the_ranges(name):
    model = load_entry(name)
    low, high = np.array([(i.range[0], i.range[1] or 10) for i in model.inputs]).T
    X = np.random.default_rng(1).uniform(low, high, (500, len(low)))
    required = sum(not item.optional for item in model.inputs)
    for values in (model.values(X), model.values(X[:, :required])):
        assert all(np.isfinite(values[step.name]).all() for step in model.steps)


@pytest.mark.parametrize(
    ("name", "values", "words"),
    [
        ("PILE_LATERAL_GP", (0.013, 0.26, 0, 24), "33.3 mm"),
        ("PILE_LATERAL_MARS", (600, 6000, 500, 50), "use PILE_LATERAL_BROMS"),
        ("PILE_LATERAL_BROMS", (600, 6000, 500, 50), "5 m. Type metres"),
        ("PILE_LATERAL_HANSEN", (13, 260, 0, 24), "5 m. Type metres"),
        ("PILE_LATERAL_BROMS", (0.6, 20, 0.5, 50), "yield moment"),
        ("PILE_LATERAL_HANSEN", (0.6, 20, 0.5, 50), "yield moment"),
        ("PILE_LATERAL_HANSEN", (0.6, 20, 0.5, 50, 500), "Use PILE_LATERAL_BROMS"),
        ("PILE_LATERAL_BROMS", (1, 1.5, 0, 50), "1.5 times"),
        ("CAPACITY_ENERGY", (100, 0.5, 0, 1.7, 0.26), "is in %"),
        ("CAPACITY_ENERGY", (100, 50, 0, 1.7, 0.00026), "0.46 mm"),
        ("CAPACITY_ENERGY_MARS", (100, 50, 15, 3, 0.2), "Use CAPACITY_ENERGY."),
        ("CAPACITY_ENERGY_MARS", (103.2, 51.6, 18.8, 4.14, 0.21), "Use CAPACITY_ENERGY."),
        ("CAPACITY_ENERGY_MARS", (200, 63, 0, 1.52, 0.14), "quarter to twice the 4065"),
        ("CAPACITY_ENERGY_GP", (100, 0.5, 0, 1.7, 0.26), "is in %"),
        ("CAPACITY_ENERGY", (400, 100, 0, 1.7, 0.46), "No test gave such a value"),
        (
            "PILE_LATERAL_BROMS",
            (0.6, 7, 0.5, 60),
            "612.3 kN, but only if the pile can carry 1435.8",
        ),
        ("PILE_LATERAL_BROMS", (0.6, 7, 0.5, 60, 250_000), "not Nm"),
        ("PILE_LATERAL_HANSEN", (0.6, 7, 0.5, 60, 250_000), "not Nm"),
        ("CAPACITY_ENERGY_LINEAR", (100, -1, 0, 1.7, 0.26), "is in %"),
        ("SPT_FS", (15, 6, 70, 115, 7, 0.3), "Give the total first"),
    ],
)
def test_a_refusal_names_the_unit_or_what_to_use(name, values, words):
    assert status(name, *values).startswith("Refused:")
    assert words in status(name, *values)


def test_cautions():
    assert "2092 J/m³" in status("CAPACITY_ENERGY_MARS", 100, 50, 0, 1.7, 0.26)
    assert "may be a fraction" in status("CAPACITY_ENERGY", 100, 50, 0.15, 1.7, 0.26)
    assert "more than 3 times" in status("CAPACITY_ENERGY", 200, 50, 30, 6, 0.46)


def test_capacity_energy_answers_for_ordinary_soils_and_rises_with_stress_and_density():
    model, low, high = load_entry("CAPACITY_ENERGY"), [40, 30, 0, 1.5, 0.1], [200, 80, 35, 6, 0.35]
    corners = list(itertools.product(*zip(low, high, strict=True)))
    soils = np.vstack([corners, np.random.default_rng(0).uniform(low, high, (20_000, 5))])
    result = model.assess(soils)
    assert np.isfinite(result.value).all()
    for step in np.eye(5)[:2]:
        assert (model.predict(soils + step) > result.value).all()
    spread = np.log10([result.others["lower"], result.others["upper"]]) - np.log10(result.value)
    np.testing.assert_allclose(spread.T, [[-0.44415, 0.44415]] * len(soils))  # 1.645 × 0.27


def test_without_a_yield_moment_a_pile_gives_only_its_soil_and_the_moment_needed():
    piles = [[0.6, 7, 0.5, 60, None], [0.6, 7, 0.5, 60, 250], [0.6, 7, 0.5, 60, 2000]]
    result = load_entry("PILE_LATERAL_BROMS").assess([*piles, [600, 7, 0.5, 60, None]])
    # By hand: k = 324, b = 8.9, H = k (sqrt(b² + 6.1²) − b), M = H (1.4 + H/648).
    np.testing.assert_allclose(result.value, [np.nan, 152.83, 612.30, np.nan], rtol=1e-4)
    np.testing.assert_allclose(result.others["soil"], [612.30] * 3 + [np.nan], rtol=1e-4)
    np.testing.assert_allclose(result.others["moment_needed"], [1435.8] * 3 + [np.nan], rtol=1e-4)
    assert result.status[1].startswith("OK: The pile governs")
    assert result.status[2] == "OK: The soil governs."


def hansen_by_root_finder(D, L, e, Su):
    """Load and largest moment, by integrating Brinch Hansen's pressure numerically."""
    surface, deep = 1 + math.pi / 2, 1.58 * (math.pi + 2)
    rate = math.sqrt(2) * surface / (deep - surface) / D

    def integral(weight, top, bottom):
        def pressure(z):
            return weight(z) * Su * D * (surface + deep * rate * z) / (1 + rate * z)

        return quad(pressure, top, bottom, epsabs=0, epsrel=1e-13)[0]

    def imbalance(weight, x):
        return integral(weight, 0, x) - integral(weight, x, L)

    pivot = brentq(lambda x: imbalance(lambda z: z + e, x), 0, L, xtol=1e-16)
    load = imbalance(lambda z: 1, pivot)
    no_shear = brentq(lambda x: integral(lambda z: 1, 0, x) - load, 0, L, xtol=1e-16)
    return load, load * (e + no_shear) - integral(lambda z: no_shear - z, 0, no_shear)


def test_hansen_matches_a_root_finder_over_its_whole_range():
    corners = [(D, L, e, 50) for D in (0.005, 5) for L in (0.05, 60) for e in (0, 60)]
    logs = np.random.default_rng(2).uniform(
        np.log([0.005, 0.05, 1e-3]), np.log([5, 60, 60]), (150, 3)
    )
    piles = corners + [(*pile, 50) for pile in np.exp(logs)]
    found = load_entry("PILE_LATERAL_HANSEN").values(piles)
    loads, moments = np.array([hansen_by_root_finder(*pile) for pile in piles]).T
    np.testing.assert_allclose(found["H"], loads, rtol=1e-9)
    np.testing.assert_allclose(found["M_max"], moments, rtol=1e-8)


def test_a_pile_that_yields_first_carries_exactly_its_yield_moment():
    result = load_entry("PILE_LATERAL_BROMS").assess([[0.6, 20, 0.5, 50, 500]])
    assert result.others["moment"] == pytest.approx([500])


def test_the_rep_tree_matches_weka_on_every_row():
    with shared_path("reference/pohang_weka.csv").open() as file:
        rows = list(csv.DictReader(file))
    columns = {key: [float(row[key]) for row in rows] for key in list(rows[0])[1:]}
    predicted = load_entry("SETTLEMENT_POHANG_REPTREE").predict(columns)
    assert len(rows) == 100
    np.testing.assert_allclose(predicted, columns["weka_reptree"], atol=1e-9)


def test_names_ignore_case_and_a_mistyped_one_gets_a_suggestion():
    assert load_entry("capacity_energy").name == "CAPACITY_ENERGY"
    with pytest.raises(ModelError, match="Did you mean PILE_LATERAL_BROMS"):
        load_entry("PILE_LATERAL_BRAMS")


def test_loading_imports_nothing_heavy():
    code = (
        "import sys, plainfit.catalogue as c; [*map(c.load_entry, c.names())]; print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numba", "sklearn", "sympy", "pandas", "scipy"} & set(modules)


def test_list_presents_every_entry(cli):
    assert "PILE_LATERAL_BROMS(D, L, e, Su, [My]) -> Lateral capacity (kN)" in cli("list").out
    assert [m["name"] for m in json.loads(cli("list", "--json").out)["models"]] == names()
