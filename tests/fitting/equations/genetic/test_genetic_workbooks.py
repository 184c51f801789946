"""Evolved equations in IronCalc and LibreOffice."""

import numpy as np
import openpyxl
import pytest
from gplearn.genetic import SymbolicRegressor

import plainfit
from engines import IronCalc, assert_recalculates, typed_call
from shared import POHANG

SETTINGS = {
    "gp": ["population_size=200", "generations=30"],
    "gplearn": ["population_size=60", "generations=3"],
}


@pytest.mark.parametrize("kind", SETTINGS)
def test_a_fitted_workbook_recalculates_to_pythons_values(cli, tmp_path, kind):
    path, settings = tmp_path / "fit.xlsx", [f"--set={setting}" for setting in SETTINGS[kind]]
    ran = cli("fit", POHANG, "--target", "settlement_mm", "--model", kind, "-o", path, *settings)
    assert ran.code == 0, ran.err
    assert_recalculates(path)
    model, cases = plainfit.load(path), [[3, 20, 11, 0.3], [12, 18, 7, 0.33]]
    calls = [typed_call(f"{model.name}_RAW", case) for case in cases]
    assert IronCalc(path).call(*calls) == pytest.approx(model.raw(cases), rel=1e-9)


def test_the_front_is_a_sheet_with_a_chart(tmp_path):
    path, settings = tmp_path / "fit.xlsx", {"population_size": 100, "generations": 10}
    model = plainfit.fit(
        POHANG,
        target="settlement_mm",
        model="gp",
        inputs=["depth_m", "CSR"],
        settings=settings,
        output=path,
    )
    sheet = openpyxl.load_workbook(path)["Trade-off"]
    rows = [row for row in sheet.iter_rows(values_only=True) if isinstance(row[0], int)]
    front = model.provenance.front
    assert [(row[1], row[4] == "Chosen", row[5]) for row in rows] == [
        (point.size, point.chosen, point.equation) for point in front
    ]
    assert [row[3] for row in rows] == pytest.approx([point.rmse for point in front])
    *lines, chosen = (
        sheet[series.yVal.numRef.f.split("!")[1].replace("$", "")]
        for series in sheet._charts[0].series
    )
    assert [row[3] for row in rows] in [[cell.value for (cell,) in line] for line in lines]
    assert sheet.cell(chosen.row, 5).value == "Chosen"


def test_a_gplearn_cell_equals_its_predict_where_an_operator_is_protected(tmp_path):
    X = np.random.default_rng(0).uniform(-1, 1, (60, 2))
    fitted = SymbolicRegressor(
        population_size=200, generations=3, function_set=("add", "div", "log"), random_state=0
    ).fit(X, X[:, 0] / X[:, 1] + np.log(np.abs(X[:, 0])))
    assert "div" in str(fitted._program)
    model, path = plainfit.from_estimator(fitted, X, fitted.predict(X)), tmp_path / "tree.xlsx"
    plainfit.export(model, path)
    cases = [[0, 0], [0.5, 0], [0.0005, -0.0009], [-0.4, 0.0011], [0.3, -0.8]]
    calls = [typed_call(f"{model.name}_RAW", case) for case in cases]
    assert IronCalc(path).call(*calls) == pytest.approx(fitted.predict(cases), rel=1e-9)
