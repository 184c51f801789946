import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

import plainfit
from engines import IronCalc, assert_recalculates, edited, libreoffice, typed_call
from plainfit.errors import ExportError
from plainfit.model import Example, Input
from samples import BEARING_CASES, HOSTILE, bearing, model_of
from shared import POHANG


@pytest.fixture(scope="module")
def pohang(tmp_path_factory):
    path = tmp_path_factory.mktemp("fit") / "pohang.xlsx"
    model = plainfit.fit(
        POHANG, target="settlement_mm", model="mars", group="borehole", output=path
    )
    return model, path


def rows_of(path, sheet):
    return list(openpyxl.load_workbook(path, data_only=True)[sheet].iter_rows(values_only=True))


def row_of(path, sheet, first):
    return next(n for n, row in enumerate(rows_of(path, sheet), 1) if row[0] == first)


def test_cached_values_are_what_both_engines_calculate(pohang, tmp_path):
    table = pd.read_csv(POHANG).query("settlement_mm > 0")
    logged = tmp_path / "log.xlsx"
    options = {"model": "mars", "inputs": ["borehole", "depth_m", "CSR"], "weights": "N1_60"}
    plainfit.fit(table, target="settlement_mm", log_target=True, output=logged, rows=3, **options)
    several = plainfit.export([bearing(), "PILE_LATERAL_HANSEN"], tmp_path / "two.xlsx", rows=5)
    assert_recalculates(pohang[1], logged, several)


def test_the_workbook_is_formulas_only_and_holds_its_model(pohang):
    model, path = pohang
    assert not [n for n in zipfile.ZipFile(path).namelist() if "vba" in n or "external" in n]
    assert {"Start", "Calculate", "Audit", "Fit", "Check"} < set(
        openpyxl.load_workbook(path).sheetnames
    )
    assert plainfit.load(path) == model


def test_typed_function_equals_python(pohang):
    model, path = pohang
    X = pd.read_csv(POHANG).iloc[:, 1:5].to_numpy()
    found = IronCalc(path).call(*(typed_call("SETTLEMENT", row) for row in X))
    assert found == ["#N/A" if np.isnan(v) else pytest.approx(v, 1e-9) for v in model.predict(X)]


def test_calculate_sheet_in_both_engines(tmp_path):
    path = plainfit.export(bearing(), tmp_path / "bearing.xlsx", rows=20)
    cases = [
        *BEARING_CASES,
        ([None, "sand"], None, "Refused: Depth must be one number (1 to 10 m)."),
    ]
    typed = {
        ("Calculate", f"{column}{row}"): value
        for row, (case, _, _) in enumerate(cases, 5)
        for column, value in zip("ABC", case, strict=False)
    }
    iron, (office,) = IronCalc(path), libreoffice(edited(path, typed, tmp_path / "typed.xlsx"))
    iron.set("Calculate", **{cell: "'4" if v == "4" else v for (_, cell), v in typed.items()})
    for row, (_, value, status) in enumerate([*cases, ([], "", "")], 5):
        expected = ["#N/A" if value is None else value, status]
        assert [iron.get("Calculate", f"{column}{row}") for column in "DF"] == expected
        assert [office["Calculate"][f"{column}{row}"].value or "" for column in "DF"] == expected


def test_audit_contributions_add_up_to_the_result(pohang):
    model, path = pohang
    rows = rows_of(path, "Audit")
    case = [next(r[3] for r in rows if r[0] == item.symbol) for item in model.inputs]
    terms = [r for r in rows if isinstance(r[5], float)]
    assert len(terms) == len(model.equation)  # a row for each basis function, and the constant
    assert [r[6] for r in terms] == pytest.approx([r[3] * r[5] for r in terms])
    assert sum(r[6] for r in terms) == pytest.approx(model.raw([case])[0], rel=1e-9)


def test_any_changed_coefficient_fails_the_check(pohang):
    _, path = pohang
    iron, verdict = IronCalc(path), f"B{row_of(path, 'Start', 'Self-check')}"
    for row, cells in enumerate(rows_of(path, "Audit"), 1):
        if isinstance(cells[5], float):
            assert iron.get("Start", verdict).startswith("PASS")
            iron.set("Audit", **{f"F{row}": cells[5] * 1.0001})
            assert iron.get("Start", verdict).startswith("FAIL")
            assert iron.get("Calculate", "A3").startswith("FAIL")
            iron.set("Audit", **{f"F{row}": cells[5]})


def test_a_changed_step_or_constant_fails_the_check(tmp_path):
    path = plainfit.export(bearing(), tmp_path / "bearing.xlsx", rows=1)
    changes = [{("Audit", f"D{row_of(path, 'Audit', 'BF1')}"): "=5"}, {("Constants", "B6"): 8.001}]
    copies = [edited(path, change, tmp_path / f"{n}.xlsx") for n, change in enumerate(changes)]
    assert [book["Check"]["A4"].value[:4] for book in libreoffice(*copies)] == ["FAIL", "FAIL"]


def test_fit_sheet_keeps_held_out_and_training_scores_apart(pohang):
    model, path = pohang
    rows = rows_of(path, "Fit")
    assert next(r for r in rows if str(r[0]).startswith("Scores"))[3:5] == ("Held-out", "Training")
    stored = model.provenance.held_out_scores["rmse"], model.provenance.training_scores["rmse"]
    assert next(r for r in rows if r[0] == "RMSE")[3:5] == pytest.approx(stored, rel=1e-9)
    assert stored[0] > stored[1]


def test_no_data_leaves_every_row_out(tmp_path):
    random = np.random.default_rng(0)
    x = random.uniform(1, 9, 40).round(9)
    table = {"x": [*x, ">SECRET"], "y": [*(2 * x + random.normal(0, 0.1, 40)).round(9), 1]}
    table["site"] = [f"SECRET {n % 4}" for n in range(41)]
    path = tmp_path / "private.xlsx"
    with pytest.warns(UserWarning, match="Left out 1 of 41"):
        model = plainfit.fit(
            table, target="y", group="site", model="mars", output=path, include_data=False
        )
    archive = zipfile.ZipFile(path)
    text = "".join(archive.read(name).decode() for name in archive.namelist())
    text += plainfit.export(model, tmp_path / "m.json").read_text()
    assert "SECRET" not in text
    assert not [value for value in table["y"][:-1] if repr(float(value)) in text]


def test_users_text_stays_text(tmp_path):
    table = pd.read_csv(POHANG).rename(columns={"CSR": HOSTILE, "settlement_mm": "=1+1"})
    table["borehole"] = table["borehole"].replace({"BH-A-1": "=2+2", "BH-A-2": '<r>"x",y</r>'})
    path = tmp_path / "hostile.xlsx"
    model = plainfit.fit(
        table,
        target="=1+1",
        model="mars",
        inputs=["borehole", "depth_m", HOSTILE],
        output=path,
        rows=2,
    )
    cells = [c for sheet in openpyxl.load_workbook(path) for row in sheet.iter_rows() for c in row]
    ours = [c for c in cells if str(c.value).startswith(("=HYPERLINK", "=1+1", "=2+2"))]
    assert ours and {cell.data_type for cell in ours} == {"s"}
    assert_recalculates(path)
    case = ["=2+2", 5, 99]
    assert (
        IronCalc(path).call(typed_call(f"{model.name}_STATUS", case)) == model.assess([case]).status
    )


def test_a_workbook_that_would_not_match_python_is_not_written(tmp_path):
    # Spreadsheets compare to 15 digits, so they take the other branch.
    model = model_of({"y": "if(x + 2e-16*x > x, 1, 2)"}, [Input(symbol="x", range=(1, 1))])
    with pytest.raises(ExportError, match="do not reproduce"):
        plainfit.export(model, tmp_path / "no.xlsx")
    assert not list(tmp_path.iterdir())


def test_formats_keep_typed_categories_and_show_huge_results(tmp_path):
    inputs = [Input(symbol="x", range=(1, 2)), Input(symbol="band", categories=("1-2", "=A1"))]
    model = model_of({"y": '3e10*x + (band == "1-2")'}, inputs)
    path = plainfit.export(model, tmp_path / "bands.xlsx", rows=2)
    book = openpyxl.load_workbook(path)
    assert [cell.number_format for cell in book["Calculate"][6][:3]] == ["General", "@", "General"]
    assert book["Audit"][f"D{row_of(path, 'Audit', 'band')}"].number_format == "@"


def test_the_example_call_keeps_the_place_of_an_argument_left_out(tmp_path):
    inputs = [Input(symbol="x"), *(Input(symbol=name, optional=True) for name in "abd")]
    examples = (Example(inputs=(1, "", 3)),)
    model = model_of({"y": "x + if(given(b), b, 0)"}, inputs, examples=examples)
    path = plainfit.export(model, tmp_path / "gap.xlsx", rows=1)
    assert row_of(path, "Start", "For example, =SAMPLE(1, , 3) gives 4.")
