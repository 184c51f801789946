"""Sheets whose cells do not mean what they seem to. Expected values are by hand."""

import openpyxl
import pytest
import xlsxwriter

import plainfit
from engines import edited
from office_sheets import Calc, bearing
from plainfit.errors import PlainfitError
from plainfit.printing.summary import step_text

X = {"A1": (1, 3)}


def calc(cells, **names):
    return Calc("", {}, cells={"A1": 2, **cells}, names=names)


@pytest.mark.parametrize("cell", ["B1", "B3"])
def test_a_spilled_result_is_never_taken_for_a_typed_number(tmp_path, cell):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", 2)
        sheet.write_dynamic_array_formula("B1:B3", "=A1*{1;2;3}")
        sheet.write("B4", "=SUM(B1:B3)")
        sheet.write("C1", f"=A1+{cell}")
    assert plainfit.slips(tmp_path / "a.xlsx") == []
    with pytest.raises(PlainfitError, match=f"In Sheet1!{cell}: .* B1:B3"):
        plainfit.audit(tmp_path / "a.xlsx", cell="C1", ranges=X)


def test_a_name_without_dollars_moves_with_its_reader(tmp_path):
    cells = {"A3": 10, "B2": 100, "B3": "=A1+beside+2*above"}
    path = calc(cells, beside="Calc!$A1", above="Calc!A1048576").save(tmp_path / "a.xlsx")
    assert plainfit.audit(path, cell="B3", ranges=X).model.raw([[2]]) == [212]


def totalled(path, hidden=False):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        columns = [{"header": "H"}, {"header": "s", "formula": "=$A$1*Table1[[#This Row],[H]]"}]
        columns[1]["total_function"] = "sum"
        table = {"columns": columns, "total_row": True, "data": [[1], [2], [3], [5]]}
        sheet.add_table("A3:B8", table)
        sheet.write_row("A1", [2, "=B8+SUBTOTAL(4,B4:B8)"])
        sheet.set_row(4, options={"hidden": hidden})
    return path


def test_a_tables_total_row_is_read_and_is_no_slip(tmp_path):
    audit = plainfit.audit(totalled(tmp_path / "a.xlsx"), cell="B1", ranges=X)
    assert audit.model.raw([[2]]) == [22 + 10] and not audit.findings
    with pytest.raises(PlainfitError, match="hidden"):
        plainfit.audit(totalled(tmp_path / "b.xlsx", hidden=True), cell="B1", ranges=X)


def test_a_stepped_lookup_is_noted_and_a_condition_beside_it_is_still_found(tmp_path):
    sheet = calc({"B1": "=MATCH(A1,D1:D3)", "B2": "=A1*INDEX(E1:E3,B1)", "B3": "=B2+(A1>1.5)/5"})
    sheet.rows("D1", [0, 1], [2, 5], [2.5, 6])
    path = sheet.save(tmp_path / "a.xlsx")
    audit = plainfit.audit(path, cell="B2", ranges=X)
    assert not audit.findings and any("lookup, B2 jumps from 2 to 10" in n for n in audit.notes)
    (jump,) = plainfit.audit(path, cell="B3", ranges=X).findings
    assert jump.kind == "jump" and "passes 1.5" in jump.message


def test_a_row_held_inside_its_table_reads_as_one_choice(tmp_path):
    sheet = calc({"B1": "=INDEX(E1:E3,MIN(MATCH(A1,D1:D3),2)+1)"})
    sheet.rows("D1", [0, 1], [2, 5], [2.5, 6])
    model = plainfit.audit(sheet.save(tmp_path / "a.xlsx"), cell="B1", ranges=X).model
    assert model.raw([[1], [2], [3]]).tolist() == [5, 6, 6]
    assert "min" not in step_text(model.steps[-1])


def test_a_cell_that_the_reference_borrows_is_not_blamed(tmp_path):
    formula = bearing().cells["C15"].replace("0.5*", "")
    path = bearing().save(tmp_path / "a.xlsx", {"C15": formula})
    against = "C8*C13 + C11*C12 + 0.5*C6*B*C14"
    (found,) = plainfit.audit(path, cell="C15", ranges={"B": (1, 4)}, against=against).findings
    assert found.details["cell"] == "Calc!C15" and "could do the same" not in found.message


def test_a_rounded_constant_that_matters_is_a_difference():
    audit = plainfit.audit(equation="x - 9.81", ranges={"x": (9.82, 9.9)}, against="x - 9.80665")
    assert audit.findings[0].kind == "differs"


def test_our_own_workbook_has_slips_only_where_it_was_edited(tmp_path):
    path = plainfit.export("SPT_CRR", tmp_path / "a.xlsx", rows=9)
    assert plainfit.slips(path) == []
    cell = next(c for c in openpyxl.load_workbook(path)["Calculate"][9] if c.data_type == "f")
    typed = edited(path, {("Calculate", cell.coordinate): 0.2}, tmp_path / "b.xlsx")
    assert [f.details["cell"] for f in plainfit.slips(typed)] == [f"Calculate!{cell.coordinate}"]


@pytest.mark.parametrize(
    ("content", "kinds"),
    [
        ({"B3": "0,92"}, ["typed_over"]),
        ({"D1": "=IFERROR(1/A1,1/3)"}, ["masked_error"]),
        ({"D1": "=_xlfn.XLOOKUP(2,A1:A5,B1:B5,0)"}, ["masked_error"]),
        ({"D1": "=_xlfn.XLOOKUP(2,A1:A5,B1:B5,,-1)", "D3": "=IFERROR(1/A1,2*E1)"}, []),
    ],
)
def test_other_spellings_of_the_usual_slips(tmp_path, content, kinds):
    sheet = calc({f"A{row}": row for row in range(1, 6)})
    sheet.fill("B1:B5", "=SQRT(A1)")
    assert [f.kind for f in plainfit.slips(sheet.save(tmp_path / "a.xlsx", content))] == kinds
