import json
import re
import zipfile
from random import Random

import numpy as np
import openpyxl
import pytest
from openpyxl.formula.translate import Translator

import plainfit
from engines import edited, libreoffice_convert
from plainfit.model import Input
from plainfit.sheets.engine.book import Book, Formula
from plainfit.sheets.engine.canonical import FilledDown, difference, is_on_edge, seal_of
from plainfit.sheets.engine.embedded import read_record, stored_rows
from plainfit.sheets.engine.manifest import MANIFEST
from plainfit.sheets.engine.saving import save
from samples import model_of
from shared import POHANG, shared_path


@pytest.fixture(scope="module")
def books(tmp_path_factory):
    folder = tmp_path_factory.mktemp("books")
    paths = {
        name: folder / f"{name}.xlsx" for name in ("pile", "several", "svr", "compared", "data")
    }
    plainfit.export("PILE_LATERAL_MARS", paths["pile"], rows=6)
    small = model_of({"y": "1 + 3.13548112516185e-7*x"}, [Input(symbol="x", range=(1e6, 1e7))])
    several = ["PILE_LATERAL_BROMS", "CAPACITY_ENERGY", "SPT_FS", small]
    plainfit.export(several, paths["several"], rows=4)
    target = plainfit.read_table(POHANG).headings[-1]
    (table := folder / "few.csv").write_text("\n".join(POHANG.read_text().splitlines()[::3]))
    plainfit.fit(table, target=target, model="svr", rows=4, output=paths["svr"])
    plainfit.compare(table, target=target, models="ridge,reptree", output=paths["compared"])
    book = Book("Data")
    sheet = book.sheet("Site data")
    for row, numbers in enumerate(np.random.default_rng(0).normal(size=(1500, 3)).tolist()):
        sheet.write_row(row, [f"Secret\x07 {row}\n", *numbers, row % 2 == 0])
        sheet.write(row, 5, Formula(f"B{row + 1}*$C$1+1E-09"))
    sheet.write(0, 6, Formula("SUM(H1:H9)"))
    save(book, paths["data"])
    return paths


def find(path, sheet, test):
    cells = (cell for row in openpyxl.load_workbook(path)[sheet].iter_rows() for cell in row)
    return next(cell for cell in cells if cell.value is not None and test(cell.value))


def places(path):
    return [change.place for change in plainfit.verify(path).changes]


def test_untouched_workbooks_pass(books, cli):
    for path in books.values():
        code, out, _ = cli("verify", path)
        assert code == 0 and out.startswith("PASS") and "Note" not in out, out


def test_new_inputs_saved_by_libreoffice_pass(books, tmp_path):
    first = find(books["pile"], "Calculate", lambda value: value == 13).row
    inputs = {
        ("Calculate", f"{c}{first + 4}"): v for c, v in zip("ABCD", (20, 200, 10, 9), strict=True)
    }
    inputs |= {("Calculate", f"A{first}"): "text", ("Calculate", f"B{first + 1}"): "=100+50"}
    typed = edited(books["pile"], inputs, tmp_path / "typed.xlsx")
    tampered = edited(books["data"], {("Site data", "C7"): 1}, tmp_path / "tampered.xlsx")
    *saved, changed = libreoffice_convert(
        [typed, *books.values(), tampered], "xlsx", tmp_path / "lo"
    )
    for path in saved:
        result = plainfit.verify(path)
        assert (result.changes, result.results, result.notes) == ((), (), ()), path
    assert places(changed) == ["Site data!C7"]


def test_formulas_shared_down_a_column_as_excel_saves_them(books, tmp_path):
    def share(found):
        column, row = found["column"], found["row"]
        group = f't="shared" si="{openpyxl.utils.column_index_from_string(column)}"'
        first = f'<f {group} ref="{column}5:{column}10">{found["text"]}</f>'
        return found["cell"] + (first if row == "5" else f"<f {group}/>")

    pattern = r'(?P<cell><c r="(?P<column>[A-Z]+)(?P<row>[5-9]|10)"[^>]*>)<f>(?P<text>.*?)</f>'
    path = tmp_path / "shared.xlsx"
    with zipfile.ZipFile(books["pile"]) as ours, zipfile.ZipFile(path, "w") as excels:
        for name in ours.namelist():
            part = ours.read(name).decode()
            if name.endswith("sheet2.xml"):
                part, count = re.subn(pattern, share, part)
            excels.writestr(name, part)
    result = plainfit.verify(path)
    assert count > 50 and (result.changes, result.results, result.notes) == ((), (), ())


def test_a_changed_coefficient_in_a_cell(books, cli, tmp_path):
    cell = find(books["pile"], "Audit", lambda value: value == 2.224).coordinate
    code, out, _ = cli(
        "verify", edited(books["pile"], {("Audit", cell): 2.225}, tmp_path / "a.xlsx")
    )
    assert code == 1 and f"Audit!{cell}: expected 2.224, found 2.225" in out
    assert "1 place" in out and "Result of Check!" in out


def test_a_changed_formula_in_an_unused_row(books, tmp_path):
    knot = find(books["pile"], "Calculate", lambda value: "MAX(0," in str(value))
    cell = knot.offset(5, 0)
    for content, found in (
        (cell.value.replace("MAX(0,", "MAX(19,"), "19"),
        (7, "7"),
        (None, "nothing"),
    ):
        path = edited(books["pile"], {("Calculate", cell.coordinate): content}, tmp_path / "a.xlsx")
        (change,) = plainfit.verify(path).changes
        assert change.place == f"Calculate!{cell.coordinate}" and found in change.found


def test_a_changed_coefficient_in_a_lambda(books, cli, tmp_path):
    book = openpyxl.load_workbook(books["pile"])
    name = book.defined_names["PILE_LATERAL_MARS_RAW"]
    name.attr_text = name.attr_text.replace("2.224", "2.324")
    book.save(tmp_path / "a.xlsx")
    code, out, _ = cli("verify", tmp_path / "a.xlsx", "--json")
    (change,), results = (json.loads(out)[key] for key in ("changes", "results"))
    assert (code, change["place"]) == (1, "Name PILE_LATERAL_MARS_RAW")
    assert "2.224" in change["expected"] and "2.324" in change["found"]
    assert any("PILE_LATERAL_MARS_RAW(" in result["place"] for result in results)


def test_a_changed_number_on_a_sheet_of_constants(books, cli, tmp_path):
    weight = openpyxl.load_workbook(books["svr"])["Constants"]["B9"].value
    changes = {("Constants", "B9"): weight * (1 + 1e-12)}
    code, out, _ = cli("verify", edited(books["svr"], changes, tmp_path / "a.xlsx"))
    assert code == 1 and f"Constants!B9: expected {weight:.15g}" in out


def test_lost_sheets_and_lost_or_hidden_names(books, tmp_path):
    book = openpyxl.load_workbook(books["pile"])
    del book["Check"]
    book["Audit"].defined_names.add(book.defined_names.pop("PILE_LATERAL_MARS"))
    book.save(tmp_path / "a.xlsx")
    assert places(tmp_path / "a.xlsx") == ["Name PILE_LATERAL_MARS"] * 2 + ["Sheet Check"]


def test_a_spare_cell_is_free_unless_a_formula_reads_it(books, tmp_path):
    changes = {("Site data", "K1"): "my note", ("Site data", "H5"): 1}
    result = plainfit.verify(edited(books["data"], changes, tmp_path / "a.xlsx"))
    assert [change.place for change in result.changes] == ["Site data!H5"]
    assert "Site data!K1" in result.notes[0]


def test_a_row_copied_down_is_held_to_its_formulas(books, tmp_path):
    last = list(openpyxl.load_workbook(books["pile"])["Calculate"].iter_rows())[-1]
    below = {cell.offset(1, 0).coordinate: cell for cell in last if cell.data_type == "f"}
    copied = {
        ("Calculate", place): Translator(cell.value, cell.coordinate).translate_formula(place)
        for place, cell in below.items()
    }
    assert plainfit.verify(edited(books["pile"], copied, tmp_path / "a.xlsx")).notes == ()
    spoiled = next(iter(copied))
    path = edited(books["pile"], copied | {spoiled: 250}, tmp_path / "a.xlsx")
    assert places(path) == ["!".join(spoiled)]


def test_the_users_data_is_not_copied_into_the_hidden_sheet(books):
    record = read_record(stored_rows(books["data"]), MANIFEST)
    number = openpyxl.load_workbook(books["data"])["Site data"]["B1"].value
    assert "Secret" not in record and f"{number:.8f}"[:8] not in record


def test_a_seal_survives_fifteen_digits_and_shows_the_tenth():
    numbers = np.random.default_rng(1).lognormal(0, 5, 20_000).tolist()
    values = {(row, 0): number for row, number in enumerate(numbers)}
    on_edge = {place for place, value in values.items() if is_on_edge(value)}
    seal = seal_of(values, on_edge)
    assert on_edge and seal_of({p: float(f"{v:.15g}") for p, v in values.items()}, on_edge) == seal
    assert seal_of(values | {(5, 0): numbers[5] * (1 + 1e-10)}, on_edge).columns != seal.columns


def test_filling_down_agrees_with_openpyxl():
    pieces = [
        "A5",
        "$B5",
        "C$5",
        "$D$5",
        "'A1 x'!E7",
        "LOG10(F9)",
        '"G5{0}"',
        "H5:H8",
        "N_60",
        "1E5",
    ]
    random = Random(0)
    for _ in range(200):
        text, row = "+".join(random.choices(pieces, k=4)), random.randint(5, 2000)
        expected = Translator("=" + text, "Z5").translate_formula(f"Z{row}")
        assert "=" + FilledDown(text, 4).at(row - 1) == expected


def test_spelling_is_no_difference_but_meaning_is():
    ours = "_xlfn.LET(_xlpm.Su,1E-09,IF('Audit'!A1:A1,TRUE,\"OK\"))"
    assert difference(ours, '_xlfn.let(_xlpm.su, 0.000000001,IF(Audit!A1,TRUE(),"OK"))') is None
    for old, new in (("1E-09", "1E-08"), ('"OK"', '"ok"'), ("TRUE", "FALSE"), (":A1", ":A12")):
        assert difference(ours, ours.replace(old, new))
    assert difference("2E-22*A1", "3E-22*A1") and difference("A1+1", "A1+1+0")


def test_files_that_cannot_be_verified(books, cli, tmp_path):
    openpyxl.Workbook().save(tmp_path / "other.xlsx")
    row = find(books["pile"], "plainfit", lambda value: value == MANIFEST).row
    edited(books["pile"], {("plainfit", f"B{row}"): "AAAA"}, tmp_path / "damaged.xlsx")
    for path in (tmp_path / "other.xlsx", tmp_path / "damaged.xlsx", tmp_path / "no.xlsx", POHANG):
        code, out, err = cli("verify", path)
        assert (code, out) == (2, "") and "plainfit: " in err


def test_an_untouched_exact_fit_has_no_stale_number(tmp_path):
    path, lanczos = tmp_path / "exact.xlsx", shared_path("data/nist/Lanczos1.csv")
    plainfit.fit(lanczos, equation="y = a*exp(-b*x) + c*exp(-d*x) + f*exp(-g*x)", output=path)
    assert not [note for note in plainfit.verify(path).notes if "numbers saved" in note]
