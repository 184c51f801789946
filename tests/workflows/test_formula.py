"""A model as text to paste: one cell formula, and one LAMBDA."""

import ironcalc
import pytest
from openpyxl.utils import get_column_letter

import plainfit
from engines import IronCalc, libreoffice
from plainfit import formula
from plainfit.cli import main
from plainfit.errors import ExportError, OptionError
from plainfit.model import Input
from plainfit.printing.excel.pasting import name_manager_formula
from plainfit.sheets.engine.book import Book, Formula
from plainfit.sheets.engine.writer import to_xlsx
from samples import CLAY, bearing, model_of
from spilled import expected_columns, mixed_rows

LINE = model_of({"y": "1 - 2*x^2"}, [Input(symbol="x", range=(0, 9))])


def test_the_text():
    assert (
        formula(LINE) == "=IFERROR(IF(OR(NOT(ISNUMBER(A2)),A2<0,A2>9),NA(),1-2*POWER(A2,2)),NA())"
    )
    for cell in ("$B$7", "'Site 1'!C3", "[@depth]", "depth"):
        assert formula(LINE, [cell], raw=True) == f"=1-2*POWER({cell},2)"
    assert formula(LINE, [-3], raw=True) == "=1-2*POWER((-3),2)"


def test_formulas_equal_python_in_both_engines(tmp_path):
    names = ["CAPACITY_ENERGY", "CAPACITY_ENERGY_MARS", "PILE_LATERAL_BROMS", "SPT_FS"]
    book, expected = Book("Formulas"), {}
    for model in (bearing(), *map(plainfit.load, names)):
        sheet, rows = book.sheet(model.name), mixed_rows(model, 60)
        expected[model.name] = expected_columns(model, rows)[model.name]
        for row, values in enumerate(rows):
            sheet.write_row(row, values, first_column=1)
            cells = [f"{get_column_letter(2 + n)}{row + 1}" for n in range(len(values))]
            sheet.write(row, 0, Formula(formula(model, cells)))
    path = tmp_path / "formulas.xlsx"
    path.write_bytes(to_xlsx(book))
    iron, (office,) = IronCalc(path), libreoffice(path)
    for name, values in expected.items():
        assert 3 < values.count("#N/A") < 57
        wanted = [x if isinstance(x, str) else pytest.approx(x, rel=1e-9) for x in values]
        assert [iron.get(name, f"A{row}") for row in range(1, 61)] == wanted
        assert [cell.value for cell in office[name]["A"][:60]] == wanted


def test_pasted_texts_need_no_other_name_and_a_named_range_is_refused():
    book = ironcalc.create("mine", "en", "UTC")
    book.new_defined_name("BEARING", None, name_manager_formula(bearing())[1:])
    book.new_defined_name("depths", None, "Sheet1!$H$1:$H$2")
    typed = ['=BEARING(H1,"sand",7)', formula(bearing(), ["H1", CLAY]), formula(LINE, ["depths"])]
    for row, text in enumerate(typed, 1):
        book.set_user_input(0, row, 8, "4")
        book.set_user_input(0, row, 1, text)
    book.evaluate()
    assert [book.get_cell_value(0, row, 1) for row in (1, 2, 3)] == [8, 13, "#N/A"]


@pytest.mark.parametrize("cells", [["A2:A9"], ["A2+1"], ['HYPERLINK("x")'], [""], [], ["A2", "B2"]])
def test_anything_but_one_cell_or_value_for_each_input_is_refused(cells):
    with pytest.raises(OptionError, match="one cell"):
        formula(LINE, cells)


def test_a_model_that_is_too_long_is_refused_at_once():
    steps = {f"s_{n + 1}": f"s_{n}*s_{n} + s_{n}" for n in range(80)}
    for model in (model_of(steps, [Input(symbol="s_0")]), "SETTLEMENT_POHANG_FOREST"):
        with pytest.raises(ExportError, match="too long for one Excel formula"):
            formula(model)


def test_the_command_prints_the_formula_alone_on_standard_output(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["formula", "CAPACITY_ENERGY", "B2", "C2", "0", "1.7", "-0.26", "--raw"])
    printed = capsys.readouterr()
    cells = ["B2", "C2", 0, 1.7, -0.26]
    assert printed.out == formula("CAPACITY_ENERGY", cells, raw=True) + "\n"
    assert printed.err.startswith("B2: ")
