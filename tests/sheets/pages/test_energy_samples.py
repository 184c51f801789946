"""The samples' results are stored from Python, so both engines must find the same."""

import numpy as np
import openpyxl
import pytest

import plainfit
from engines import assert_recalculates


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    """Noisy, growing loops: A reaches the strain trigger, and B the ru trigger."""
    rng, angle = np.random.default_rng(3), np.linspace(0, 12 * np.pi, 150)
    growth = np.concatenate([angle / 9, angle / 30])
    columns = {
        "test": ["A"] * 150 + ["B"] * 150,
        "tau (kPa)": 40 * np.sin(np.tile(angle, 2)) + rng.normal(0, 1, 300),
        "gamma (%)": growth * np.sin(np.tile(angle, 2) - 0.4) + rng.normal(0, 0.01, 300),
        "ru": np.concatenate([angle / 90, angle / 33]),
    }
    path = tmp_path_factory.mktemp("energy") / "e.xlsx"
    assert all(
        test.liquefied
        for test in plainfit.energy(columns, stress="tau", strain="gamma", output=path).tests
    )
    return path


def test_both_engines_give_every_stored_result(path):
    assert_recalculates(path)


def test_the_chart_holds_every_sample(path):
    sheet = openpyxl.load_workbook(path)["A"]
    points = sheet._charts[0].series[0].yVal.numRef.numCache.pt
    assert [float(point.v) for point in points] == [cell.value for cell in sheet["L"][1:151]]


@pytest.mark.parametrize(("cell", "content"), [("L77", 12.5), ("P90", "=P89"), ("N151", 0.1)])
def test_verify_names_a_changed_sample_or_formula(path, tmp_path, cell, content):
    assert plainfit.verify(path).passed
    book = openpyxl.load_workbook(path)
    book["B"][cell] = content
    book.save(tmp_path / "changed.xlsx")
    found = plainfit.verify(tmp_path / "changed.xlsx")
    assert not found.passed
    assert cell in str(found.changes)
