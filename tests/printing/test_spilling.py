"""Named functions that are given whole columns, in two engines."""

import numpy as np
import pytest

import plainfit
from engines import IronCalc, Univer, libreoffice, typed_call
from plainfit.errors import OptionError
from plainfit.model import Input
from plainfit.printing.excel.spilling import UNLIKE
from samples import bearing, model_of
from shared import POHANG
from spilled import assert_spills, mixed_rows

ENGINES = pytest.mark.parametrize("engine", [IronCalc, Univer])


def sum_of(count):
    inputs = [Input(symbol=f"x_{n}", range=(0, 1), limits=(-1, 2)) for n in range(count)]
    return model_of({"y": "+".join(f"{n}.5*x_{n}" for n in range(count))}, inputs, "WIDE")


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    models = [bearing(), "CAPACITY_ENERGY", "PILE_LATERAL_BROMS", sum_of(25)]
    return plainfit.export(models, tmp_path_factory.mktemp("spill") / "book.xlsx", rows=1)


@pytest.mark.parametrize(("engine", "rows"), [(IronCalc, 10_000), (Univer, 200)])
def test_columns_with_text_and_optional_inputs_equal_python(book, engine, rows):
    """benchmarks/spilling.py gives Univer, which is slow, 10,000 too."""
    assert_spills(engine(book).spill, bearing(), mixed_rows(bearing(), rows))


@ENGINES
def test_notes_other_outputs_and_functions_in_parts_equal_python(book, engine):
    loaded, piles = engine(book), plainfit.load("PILE_LATERAL_BROMS")
    rows = mixed_rows(piles, 200)
    answers = piles.assess(rows)
    assert any(status.startswith("OK:") for status in answers.status)
    assert (np.isnan(answers.value) & np.isfinite(answers.others["soil"])).any()
    assert_spills(loaded.spill, piles, rows, 1e-7)  # Univer rounds each step
    assert_spills(loaded.spill, sum_of(25), mixed_rows(sum_of(25), 20))


@ENGINES
def test_single_values_stand_beside_ranges_and_unlike_ranges_are_refused(book, engine):
    rows = [[4, "sand", 7], [5, None, None], [None, None, None]]
    formulas = [
        "=BEARING(A1:A3,B1,C1)",
        "=BEARING(4,B1,C1:C3)",
        '=BEARING(A3,"sand",C1:C3)',
        "=BEARING(A1:A3,B1,C1:C2)",
        "=BEARING_STATUS(A1:A3,A1:C1,C1)",
    ]
    assert engine(book).spill(rows, formulas, 3) == [  # by hand
        [8, 10.5, "#N/A"],
        [8, 1, 1],
        ["#N/A"] * 3,
        ["#N/A", None, None],
        [UNLIKE, None, None],
    ]


def test_an_optional_argument_may_be_left_out_and_an_error_spoils_its_own_row(book):
    formulas = ['=BEARING(A1:A2,"sand")', '=BEARING(16/(A1:A2-5)+20,"sand")']
    assert IronCalc(book).spill([[4], [5]], formulas, 2) == [[1, 3.5], [1, "#N/A"]]


def test_a_model_too_wide_to_spill_takes_one_case_and_not_too_many_rows(tmp_path):
    iron = IronCalc(plainfit.export(sum_of(70), tmp_path / "wide.xlsx", rows=1))
    iron.set("Scratch", A1=1, A2=1)
    one_case = typed_call("WIDE", [1] * 70)
    assert iron.call(one_case, one_case.replace("1.0", "A1:A2", 1)) == [2450, "#N/A"]
    with pytest.raises(OptionError, match=r"20,000 rows would take about \d+ GB"):
        plainfit.export(sum_of(200), tmp_path / "large.xlsx", rows=20_000)


@pytest.mark.parametrize("kind", ["forest", "xgboost"])
def test_walking_down_the_trees_equals_python_on_and_beside_limits(tmp_path, kind):
    settings = {"n_estimators": 15 if kind == "forest" else 120}
    model = plainfit.fit(POHANG, target="settlement_mm", model=kind, settings=settings)
    (table,) = model.tables.values()
    rows = mixed_rows(model, 40)
    for place, item in enumerate(model.inputs):
        limits = np.unique(table.column(f"{item.symbol}_up_to"))[:-1][:5].tolist()
        for value in (*limits, *(limit * (1 + 1e-12) for limit in limits)):
            rows.append([*rows[0][:place], value, *rows[0][place + 1 :]])
    iron = IronCalc(path := plainfit.export(model, tmp_path / "trees.xlsx", rows=1))
    assert "Splits" in iron.sheets
    assert_spills(iron.spill, model, rows)
    if kind == "forest":
        assert_spills(Univer(path).spill, model, rows[:2])


def test_the_self_check_calls_the_function_and_is_quiet_without_lambda(tmp_path):
    plainfit.export("SPT_N60", tmp_path / "blanks.xlsx", rows=1)  # its test leaves inputs out
    path = plainfit.export(bearing(), tmp_path / "check.xlsx", rows=1)
    iron, (office,) = IronCalc(path), libreoffice(path)
    [row] = (c.row for c in office["Check"]["A"] if "by the named function" in str(c.value))
    [verdict] = (c.coordinate for c in office["Check"]["A"] if str(c.value).startswith("PASS:"))
    assert (office["Check"][f"B{row}"].value, iron.get("Check", f"B{row}")) == ("Not run", "PASS")
    for broken in ("LAMBDA(a,b,d,12345)", "LAMBDA(a,b,d,NA())"):
        iron.engine.update_defined_name("BEARING", None, "BEARING", None, broken)
        iron.engine.evaluate()
        assert iron.get("Check", verdict).startswith("FAIL")
