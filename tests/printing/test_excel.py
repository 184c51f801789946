import random
import re
import zipfile

import numpy as np
import pytest

import plainfit
from engines import IronCalc, libreoffice, typed_call
from plainfit.errors import ExportError
from plainfit.expression import ConstantTable, evaluate, parse, walk
from plainfit.model import Input, Model, Output, Step
from plainfit.printing.excel import (
    cell_formula,
    check_formula,
    check_function_name,
    function_name_for,
    named_functions,
)
from plainfit.sheets.engine.book import Book, Formula
from plainfit.sheets.engine.live import add_model
from plainfit.sheets.engine.saving import define_functions
from plainfit.sheets.engine.writer import to_xlsx
from samples import BEARING_CASES, CLAY, bearing, model_of
from trees import NAMES, random_tree

CELLS = {"a": "A1", "b": "B1", "c": "C1"}


@pytest.mark.parametrize(
    ("text", "formula"),
    [
        ("-a^2", "-POWER(A1,2)"),
        ("a - 2*(b - c)/1e-5", "A1-2*(B1-C1)/1E-05"),
        ("max(0, a < b)", "MAX(0,IF(A1<B1,1,0))"),
        ("if(a, b, c)", "IF(A1<>0,B1,C1)"),
        ("ln(a) + log10(b)", "LN(A1)+LOG10(B1)"),
    ],
)
def test_formula_text(text, formula):
    assert cell_formula(parse(text), CELLS) == formula


def comparable_trees(count, values):
    """Spreadsheets differ among themselves on odd roots, huge angles and near-equal numbers."""
    source = random.Random(7)
    while count:
        tree = random_tree(source)
        parts = np.abs([evaluate(part, values)[0] for part in walk(tree)])
        if np.all((parts == 0) | ((parts > 1e-9) & (parts < 1e5))):
            count -= 1
            yield tree


def test_random_trees_equal_python_in_both_engines(tmp_path):
    case = [1.7, -0.6, 3.25]
    values = {name: np.array([number]) for name, number in zip(NAMES, case, strict=True)}
    cells = dict(zip(NAMES, CELLS.values(), strict=True))
    trees = list(comparable_trees(120, values))
    book = Book("Trees")
    sheet = book.sheet("Trees")
    sheet.write_row(0, case)
    inputs = tuple(Input(symbol=name) for name in NAMES)
    for row, tree in enumerate(trees, 1):
        sheet.write(row, 0, Formula(cell_formula(tree, cells)))
        steps, output = (Step("result", tree),), Output(symbol="result")
        add_model(book, Model(name=f"TREE_{row}", inputs=inputs, steps=steps, output=output))
    path = tmp_path / "trees.xlsx"
    define_functions(book)
    path.write_bytes(to_xlsx(book))  # never calculated, so there is no cached value to echo
    expected = pytest.approx([evaluate(tree, values)[0] for tree in trees], rel=1e-9, abs=1e-9)
    rows, iron, (office,) = range(2, len(trees) + 2), IronCalc(path), libreoffice(path)
    assert [iron.get("Trees", f"A{row}") for row in rows] == expected
    assert [office["Trees"][f"A{row}"].value for row in rows] == expected
    assert iron.call(*(typed_call(f"TREE_{row - 1}", case) for row in rows)) == expected


@pytest.fixture(scope="module")
def bearing_book(tmp_path_factory):
    return plainfit.export(bearing(), tmp_path_factory.mktemp("book") / "bearing.xlsx", rows=3)


@pytest.mark.parametrize(("case", "value", "status"), BEARING_CASES)
def test_typed_functions(bearing_book, case, value, status):
    names = ("BEARING", "BEARING_LOWER", "BEARING_STATUS")
    expected = ["#N/A", "#N/A"] if value is None else [value, value - 1]
    assert IronCalc(bearing_book).call(*(typed_call(n, case) for n in names)) == [*expected, status]


def test_blanks_errors_and_unlike_ranges_never_give_a_number(bearing_book):
    iron = IronCalc(bearing_book)
    iron.set("Scratch", A1=4, A2=5, B1=CLAY, B2=CLAY, C1=1, C2=2)
    arguments = ["D9,B1", "1/0,B1", "TRUE,B1", "A1:A3,B1:B2", "A1:A2,B1,B1:C1"]
    for name in ("BEARING", "BEARING_RAW", "BEARING_LOWER"):
        assert iron.call(*(f"={name}({given})" for given in arguments)) == ["#N/A"] * len(arguments)
    assert iron.call("=BEARING(A1,B1,D9)", '=BEARING_RAW(1,"sand")') == [13, -2]


def test_names_are_stored_as_excel_stores_them(bearing_book):
    text = zipfile.ZipFile(bearing_book).read("xl/workbook.xml").decode()
    comment, formula = re.search(r'name="BEARING_RAW" comment="(.*?)">(.*?)<', text).groups()
    assert formula.startswith("_xlfn.LAMBDA(_xlpm.D_50,_xlpm.soil,_xlop.e,_xlfn.LET(")
    assert not re.search(r"(?<!_xlfn\.)\b(LET|LAMBDA|ISOMITTED)\(", text)
    assert "D50: 1 to 10 m" in comment
    typed = named_functions(bearing(), stored=False)[0].formula
    assert typed.startswith("LAMBDA(D_50,soil,[e],LET(")


def test_help_is_cut_to_excels_limit():
    inputs = [Input(symbol=f"a_long_symbol_{n}", unit="𝜎" * 9) for n in range(40)]
    names = named_functions(model_of({"y": "a_long_symbol_0"}, inputs))
    assert max(len(name.comment.encode("utf-16-le")) // 2 for name in names) <= 255


def test_a_long_model_is_split_and_still_right(tmp_path):
    inputs = [Input(symbol=f"input_{n}", range=(0, 1), limits=(0, 2)) for n in range(70)]
    steps = {f"BF{n}": f"max(0, input_{n % 70} - {n / 1000})" for n in range(400)}
    steps["nested"] = "tanh(1 + " * 35 + "input_0" + ")" * 35
    steps["y"] = "nested + " + " + ".join(f"{1 + n / 7:.15g}*BF{n}" for n in range(400))
    model, case = model_of(steps, inputs), [0.3 + n / 100 for n in range(70)]
    assert len(named_functions(model)) > 6
    path = plainfit.export(model, tmp_path / "long.xlsx", rows=1)
    found = IronCalc(path).call(typed_call("SAMPLE", case), typed_call("SAMPLE", [*case[1:], 3]))
    assert found == [pytest.approx(model.raw([case])[0], rel=1e-9), "#N/A"]


def test_conditions_inside_a_row_sum_act_row_by_row(tmp_path):
    body = "if(and(x > [k], not([k] == 2)), min([k], 2.5), -1) + or([k] < 2, x > 9)"
    table = ConstantTable("t", ("k",), [[1], [2], [3], [7]])
    model = model_of(
        {"y": f"sum_rows(t, {body})"}, [Input(symbol="x", range=(0, 9))], tables=[table]
    )
    path = plainfit.export(model, tmp_path / "rows.xlsx", rows=1)
    assert IronCalc(path).call("=SAMPLE(4)") == [(1 + 1) - 1 + 2.5 - 1] == model.raw([4]).tolist()


@pytest.mark.parametrize(
    ("formula", "limit"),
    [
        ("1+" * 4096 + "1", "8,192 characters"),
        ("ABS(" * 65 + "1" + ")" * 65, "64 levels"),
        ("SUM(" + "1," * 255 + "1)", "255 arguments"),
        ('"' + "x" * 256 + '"', "255 characters"),
    ],
    ids=["length", "levels", "arguments", "text"],
)
def test_excels_limits(formula, limit):
    with pytest.raises(ExportError, match=limit):
        check_formula(formula, "This")


@pytest.mark.parametrize("name", "FC1 R RC C1_X LOG10 SUM Result A.B 1X Z".split())  # noqa: SIM905
def test_names_that_excel_would_refuse(name):
    with pytest.raises(ExportError, match=function_name_for(name)):
        check_function_name(name)
    check_function_name(function_name_for(name))


def test_a_symbol_may_be_spelled_like_a_function_of_the_workbook(tmp_path):
    first = model_of({"Cc": "2*cu"}, [Input(symbol="cu", range=(0, 9))], "CC")
    second = model_of({"cu": "3*Cc"}, [Input(symbol="Cc", range=(0, 9))], "CU")
    path = plainfit.export([first, second], tmp_path / "same.xlsx", rows=1)
    assert IronCalc(path).call("=CC(1)", "=CU(1)") == [2, 3]


def test_no_function_that_openpyxl_knows_can_name_a_model():
    from openpyxl.utils import FORMULAE

    assert {name for name in FORMULAE if function_name_for(name) == name} == set()
