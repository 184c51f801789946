"""Each kind's LAMBDA in IronCalc, and its plain sheets in both engines, against its library."""

from dataclasses import replace

import numpy as np
import openpyxl
import pytest
from sklearn.ensemble import RandomForestRegressor
from xgboost import XGBRegressor

import plainfit
from black_boxes import NEW_X, SMALL, X, Y, around_splits, assert_equal, fitted
from engines import IronCalc, assert_recalculates, libreoffice, typed_call
from plainfit.errors import ExportError, OptionError
from plainfit.sheets.engine import live
from plainfit.sheets.engine.book import Book
from plainfit.sheets.engine.rows import RowCalculation
from plainfit.sheets.engine.saving import save

# Tiny numbers, a split at zero, and whole numbers that single precision cannot all hold.
AWKWARD = np.column_stack(
    [X[:, 0] * 1e-9, np.arange(len(X)) % 3 - 1.0, 2.0**24 + 2 * (np.arange(len(X)) % 7)]
)
AWKWARD_Y = Y + 9 * AWKWARD[:, 1] + AWKWARD[:, 2] % 5
CASES = [*SMALL, "awkward_forest", "awkward_xgboost"]


def case(name):
    """The model, some points and the library's predictions for them."""
    if name in SMALL:
        regressor, points = fitted(name), NEW_X[:6]
        if name in ("forest", "xgboost", "reptree"):
            units = regressor.scaler_
            scaled = around_splits(regressor.estimator_, units.inputs(X), 12)
            points = scaled * units.scales + units.centres
        return regressor.model_, points, regressor.predict(points)
    trees = XGBRegressor if "xgboost" in name else RandomForestRegressor
    estimator = trees(n_estimators=3, max_depth=4, random_state=0).fit(AWKWARD, AWKWARD_Y)
    points = np.vstack([AWKWARD[:20], around_splits(estimator, AWKWARD, 15)])
    return plainfit.from_estimator(estimator, AWKWARD, AWKWARD_Y), points, estimator.predict(points)


@pytest.fixture(scope="module")
def engines(tmp_path_factory):
    """One workbook, with a sheet of cases for each model, in IronCalc and in LibreOffice."""
    book, path = Book("Black boxes"), tmp_path_factory.mktemp("boxes") / "boxes.xlsx"
    for name in CASES:
        try:
            model, points, _ = case(name)
        except pytest.skip.Exception:
            continue
        sheet = book.sheet(name)
        calculation = RowCalculation(live.add_model(book, replace(model, name=name.upper())), 7)
        for row, point in enumerate(points.tolist()):
            arguments = [sheet.write(row, column, value) for column, value in enumerate(point, 1)]
            sheet.write(row, 0, calculation.write(sheet, row, arguments).raw())
    save(book, path)
    return IronCalc(path), libreoffice(path)[0]


@pytest.mark.parametrize("name", CASES)
def test_sheets_and_lambda_equal_the_library(engines, name):
    (iron, office), (_, points, expected) = engines, case(name)
    cells = [f"A{row}" for row in range(1, len(points) + 1)]
    assert_equal([iron.get(name, cell) for cell in cells], expected, Y, name)
    assert_equal([office[name][cell].value for cell in cells], expected, Y, name)
    calls = [typed_call(f"{name.upper()}_RAW", point) for point in points]
    assert_equal(iron.call(*calls), expected, Y, name)


def test_the_forests_spread_is_a_function(engines):
    expected = fitted("forest").model_.assess(X[:1]).others["spread"]
    assert_equal(engines[0].call(typed_call("FOREST_SPREAD", X[0])), expected, Y)


def test_whole_workbooks_with_a_text_input_recalculate(tmp_path):
    soils = ["sand", "silt", "clay"] * 10
    strength = Y[:30] + 10 * (np.arange(30) % 3)
    table = {"depth (m)": X[:30, 0], "soil": soils, "Su (kPa)": strength}
    paths = []
    for kind in ("forest", "brnn", "svr"):
        paths.append(tmp_path / f"{kind}.xlsx")
        model = plainfit.fit(
            table,
            target="Su",
            inputs=["depth", "soil"],
            model=kind,
            settings=SMALL[kind],
            log_target=kind == "svr",
            output=paths[-1],
            rows=2,
        )
        assert model.provenance.training_scores["r2"] > 0.6
        assert {"Calculate", "Audit", "Constants"} <= {
            *openpyxl.load_workbook(paths[-1]).sheetnames
        }
    assert_recalculates(*paths)


def test_a_model_too_large_for_a_workbook_names_the_setting(tmp_path, monkeypatch):
    monkeypatch.setattr(live, "MAX_TABLE_ROWS", 100)
    with pytest.raises(ExportError, match="max_leaf_nodes"):
        plainfit.export(plainfit.from_estimator(fitted("forest"), X, Y), tmp_path / "large.xlsx")


@pytest.mark.parametrize("kind", ["svr", "gpr", "forest"])
def test_a_model_that_holds_its_rows_cannot_leave_the_data_out(kind):
    with pytest.raises(OptionError, match="cannot be left out"):
        table = {"x": X[:20, 0], "y": Y[:20]}
        plainfit.fit(table, target="y", model=kind, settings=SMALL[kind], include_data=False)
