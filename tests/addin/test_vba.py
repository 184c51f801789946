"""The VBA printer: its text, then its behaviour in LibreOffice and in pyOpenVBA's interpreter."""

import re
from dataclasses import replace

import numpy as np
import pytest
from pyopenvba.apps.excel import ExcelApplication
from pyvbaanalysis import analyze_module

import plainfit
from plainfit.errors import ExportError
from plainfit.expression import Column, ConstantTable, RowSum, Symbol, add, hinge, parse
from plainfit.model import Input, Model, Output, Step
from plainfit.printing.vba import vba_source
from plainfit.printing.vba.procedures import MAX_PROCEDURE
from plainfit_addin.build import build
from samples import bearing
from source_models import AWKWARD_MODEL, RANDOM_ROWS, awkward_rows, random_models
from spilled import assert_spills, mixed_rows


def one_input(name, *expressions, bounds=(None, None)):
    steps = tuple(Step(f"s_{n}", node) for n, node in enumerate(expressions))
    inputs = (Input(symbol="x", range=bounds),)
    return Model(name=name, inputs=inputs, steps=steps, output=Output(symbol=steps[-1].name))


def table_model(rows):
    values = np.random.default_rng(0).normal(size=(rows, 2))
    body = Column("weight") * hinge(Symbol("x") - Column("knot"))
    return one_input("MANY_ROWS", RowSum(ConstantTable("knots", ("knot", "weight"), values), body))


def long_model():
    terms = [hinge(Symbol("x") - n / 7) for n in range(700)]
    return one_input("MANY_STEPS", *terms, add(*(n % 5 * Symbol(f"s_{n}") for n in range(700))))


def test_a_step_is_one_line_with_its_meaning():
    step = Step("y", parse("1 - 200*200*max(0, x - 0.5)^2"), "settlement", "mm")
    model = replace(one_input("DROP_OF", Symbol("x")), steps=(step,), output=Output(symbol="y"))
    source = vba_source([model])
    assert "    y = 1# - 200# * 200# * Power(Max(0#, x - 0.5), 2#)  ' settlement (mm)\r\n" in source
    assert 'Attribute DROP_OF_STATUS.VB_Description = "OK, or the refusal' in source
    assert 'argumentHelp(0) = "x: any number."' in source


def test_users_text_stays_in_strings_and_comments():
    source = vba_source([AWKWARD_MODEL])
    assert source.isascii()
    assert "import os" in source
    assert "import os" not in re.sub(r'"[^"\r]*"|\'.*', "", source)
    assert not re.search(r"(?m)^ *'.* _\r$", source)


def test_one_bas_file_holds_several_models():
    source = vba_source([AWKWARD_MODEL, table_model(5), one_input("AWKWARD_rows", Symbol("x"))])
    assert source.count("Attribute VB_Name") == 1
    assert [problem.message for problem in analyze_module(source)] == []


def test_every_check_and_awkward_name_matches_python(libreoffice, static_problems, tmp_path):
    path = build([AWKWARD_MODEL], tmp_path / "awkward.xlsm")
    assert static_problems(path) == []
    # LibreOffice's cells have no truth values.
    rows = [row for row in awkward_rows() if not any(cell is True for cell in row)][90:]
    libreoffice.check(path, [(AWKWARD_MODEL, rows)])


def test_unlike_ranges_are_refused_and_an_optional_argument_may_be_left_out(libreoffice, tmp_path):
    path = build([AWKWARD_MODEL], tmp_path / "awkward.xlam")
    formulas = [
        '=AWKWARD(A1:A3;A1:A2;1;"sand")',
        '=AWKWARD_STATUS(A1:B1;A1:A2;1;"sand")',
        '=AWKWARD(2;A1;1;"sand")',
    ]
    assert libreoffice.calculate(path, [[0.25], [0.5]], formulas) == [
        "Error 2042",
        "Refused: the ranges must all have the same number of rows and of columns.",
        pytest.approx(AWKWARD_MODEL.predict([2, 0.25, 1, "sand"])[0]),
    ]


@pytest.mark.parametrize("model", [bearing(), plainfit.load("PILE_LATERAL_BROMS")], ids=repr)
def test_columns_give_a_result_for_each_row(libreoffice, tmp_path, model):
    path = build([model], tmp_path / "columns.xlam")

    def spill(rows, formulas, height):
        arrays = [(formula.replace(",", ";"), height, 1) for formula in formulas]
        columns = libreoffice.calculate(path, rows, [], arrays)
        return [["#N/A" if cell == "Error 2042" else cell for cell in c] for c in columns]

    assert_spills(spill, model, mixed_rows(model, 60))


def test_single_values_stand_beside_a_block_or_a_row(libreoffice, tmp_path):
    path = build([bearing()], tmp_path / "bearing.xlam")
    arrays = [('=BEARING(A1:B2;"sand";C1)', 2, 2), ('=BEARING(4;"sand";A1:C1)', 1, 3)]
    block, row = libreoffice.calculate(path, [[4, 5, 7], [6, 3]], [], arrays)
    assert (block, row) == ([8, 10.5, 13, 5.5], [5, 6, 8])  # by hand


def test_random_trees_match_python(libreoffice, tmp_path):
    models = random_models(30)
    libreoffice.check(build(models, tmp_path / "random.xlam"), [(m, RANDOM_ROWS) for m in models])


def test_edges_of_arithmetic_match_python(libreoffice, tmp_path):
    texts = [
        "log10(x) >= 3",
        "1e6*tanh(x)",
        "exp(x)",
        "x^400",
        "x*x",
        "(-2)^x",
        "if(x > 800, 1, exp(x))",
    ]
    models = [one_input(f"EDGE_{n}", parse(text)) for n, text in enumerate(texts)]
    models.append(one_input("BOUNDED", parse("x*x"), bounds=(0, 10)))
    rows = [[1000.0], [1e-9], [0.0049], [0.0051], [-1000.0], [0.0], [3.0], [1e200]]
    libreoffice.check(build(models, tmp_path / "edges.xlam"), [(m, rows) for m in models])


def test_large_models_are_split(libreoffice, tmp_path):
    models = [long_model(), table_model(3500)]
    source = vba_source(models)
    procedures = re.findall(r"(?ms)^Private Sub .*?^End Sub", source)
    assert len(source) > 5 * MAX_PROCEDURE
    assert max(len(re.sub(r"\r\n *", "", text)) for text in procedures) < MAX_PROCEDURE + 200
    path = build(models, tmp_path / "large.xlam")
    libreoffice.check(path, [(model, [[55.5], ["text"]]) for model in models])


def test_a_second_interpreter_agrees_and_refuses_truth_values_and_errors():
    excel = ExcelApplication()
    excel.add_workbook()
    # It has no attributes on procedures, which only describe them.
    excel.add_module(re.sub(r"(?m)^Attribute .*\n", "", vba_source([AWKWARD_MODEL])), name="Models")
    for row in awkward_rows()[:40]:
        expected = AWKWARD_MODEL.assess(row)
        given = [cell for cell in row if cell is not None]
        assert excel.run("AWKWARD_STATUS", *given) == expected.status[0]
        if np.isfinite(expected.value[0]):
            assert excel.run("AWKWARD", *given) == pytest.approx(expected.value[0], rel=1e-9)
    for bad in ("True", "CVErr(2007)"):
        status = excel.evaluate(f'AWKWARD_STATUS(2, {bad}, 1, "sand")')
        assert status == "Refused: e must be one number (-2 to 2)."


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (table_model(10_001), "20,002 constants.*PF_PREDICT"),
        (one_input("DIM", Symbol("x")), "cannot be called DIM"),
        (one_input("CRR75", Symbol("x")), "looks like a cell"),
        (
            replace(
                one_input("WIDE", Symbol("x")),
                inputs=tuple(Input(symbol="x" + "_y" * (n > 0) + str(n or "")) for n in range(61)),
            ),
            "61 inputs",
        ),
    ],
)
def test_what_vba_cannot_hold_is_refused(model, message):
    with pytest.raises(ExportError, match=message):
        vba_source([model])
