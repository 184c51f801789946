"""Cells are found by what they hold, so that these tests outlive a sheet's layout."""

import json
from random import Random

import openpyxl
import pytest

import plainfit
from engines import edited, libreoffice_convert
from plainfit.errors import ModelError
from plainfit.printing.excel import DefinedName
from plainfit.sheets.engine import styles
from plainfit.sheets.engine.book import Book, Formula
from plainfit.sheets.engine.embedded import read_record, stored_rows
from plainfit.sheets.engine.manifest import MANIFEST
from plainfit.sheets.engine.saving import save
from shared import ROOT, shared_path

OLD_RELEASE = ROOT / "tests" / "fixtures" / "format_1" / "models.xlsx"
LOG = "Depth (m),Soil,N,Fines (%),Unit weight (kN/m3)\n" + "".join(
    f"{1.5 * (n + 1)},{soil},{blows},5,19\n"
    for n, (soil, blows) in enumerate(
        [("Confidential SAND", 12), ("Loose SAND", 7), ("Grey SAND", 13), ("Dense SAND", 34)]
    )
)


def holding(path, value, sheet=None):
    sheets = [s for s in openpyxl.load_workbook(path) if sheet in (None, s.title)]
    cells = (cell for s in sheets for row in s.iter_rows() for cell in row)
    cell = next(c for c in cells if (value(c.value) if callable(value) else c.value == value))
    return cell.parent.title, cell.coordinate


def borehole(folder, name, pga=0.283):
    (folder / "log.csv").write_text(LOG)
    options = {"magnitude": 7.1, "pga": pga, "water_table": 1.1, "energy_ratio": 60}
    site = plainfit.borehole(folder / "log.csv", output=folder / name, **options)
    return folder / name, site.boreholes[0].settlement_mm


@pytest.fixture(scope="module")
def story(tmp_path_factory):
    """A site's workbook, and a copy with a blow count, a soil and the acceleration changed."""
    folder = tmp_path_factory.mktemp("story")
    first, settlement = borehole(folder, "first.xlsx")
    soil = holding(first, "Loose SAND")
    changes = {holding(first, 7, soil[0]): 35, soil: "Stiff CLAY", holding(first, 0.283): 0.05}
    return first, edited(first, changes, folder / "second.xlsx"), changes, settlement


def test_changed_inputs_are_listed_with_the_results(story, cli):
    _, second, changes, settlement = story
    report = json.loads(cli("verify", second, "--json")[1])
    blows, soil, pga = ("!".join(place) for place in changes)
    found = {item["place"]: (item["before"], item["after"]) for item in report["inputs"]}
    assert found == {blows: (7, 35), soil: (None, "Stiff CLAY"), pga: (0.283, 0.05)}
    total = next(item for item in report["headlines"] if "Settlement" in item["label"])
    assert settlement > 50 and total["before"] == pytest.approx(settlement) and total["after"] < 1
    code, out, _ = cli("verify", second)
    assert code == 0 and "as written" not in out and "was 7, now 35" in out


def test_an_earlier_revision_gives_every_old_value(story, tmp_path):
    first, second, _, settlement = story
    (saved,) = libreoffice_convert([second], "xlsx", tmp_path)
    result = plainfit.verify(saved, against=first)
    assert {item.before for item in result.inputs} == {7, "Loose SAND", 0.283}
    assert result.headlines[0].before == pytest.approx(settlement) and result.notes == ()
    assert len(plainfit.verify(saved).inputs) == 3


def test_revisions_that_were_written_separately(story, tmp_path):
    other, settlement = borehole(tmp_path, "other.xlsx", pga=0.15)
    result = plainfit.verify(other, against=story[0])
    assert [(item.before, item.after) for item in result.inputs] == [(0.283, 0.15)]
    assert result.headlines[0].after == pytest.approx(settlement)


def test_the_log_is_not_in_the_record(story):
    record = read_record(stored_rows(story[0]), MANIFEST)
    assert "Confidential" not in record and ",34.0]" not in record


def test_every_changed_cell_of_a_table_is_listed(tmp_path):
    random, book = Random(0), Book("Log")
    sheet = book.sheet("Log")
    table = {(r, c): float(random.randint(1, 50)) for r in range(15) for c in range(4)}
    for place, value in table.items():
        sheet.entry(*place, value)
    sheet.write(16, 0, Formula("SUM(A1:D15)"), styles.RESULT)
    save(book, tmp_path / "log.xlsx")
    for count in (1, 2, 3, 3, 4, 6, 20):
        places = random.sample(sorted(table), count)
        old = {f"{'ABCD'[c]}{r + 1}": table[r, c] for r, c in places}
        typed = {("Log", cell): value + 1 for cell, value in old.items()}
        result = plainfit.verify(edited(tmp_path / "log.xlsx", typed, tmp_path / "a.xlsx"))
        listed = {item.place.removeprefix("Log!"): item for item in result.inputs}
        assert listed.keys() >= old.keys() >= {cell for cell, i in listed.items() if i.certain}
        assert all(item.before == old[cell] for cell, item in listed.items() if item.recorded)
        assert count > 3 or listed.keys() == old.keys()
        assert result.headlines[0].after - result.headlines[0].before == count


@pytest.fixture(scope="module")
def pile(tmp_path_factory):
    path = tmp_path_factory.mktemp("pile") / "pile.xlsx"
    plainfit.export("PILE_LATERAL_MARS", path, rows=4)
    return path


def test_signing_off_changes_no_input(pile, tmp_path):
    sheet, role = holding(pile, "Checker")
    signed = edited(pile, {(sheet, role.replace("A", "B")): "A. Checker"}, tmp_path / "a.xlsx")
    result = plainfit.verify(signed)
    assert result.passed and (result.inputs, result.headlines, result.notes) == ((), (), ())


def test_an_old_workbook_is_never_called_as_written(cli):
    code, out, _ = cli("verify", OLD_RELEASE)
    assert code == 0 and "as written" not in out and "--against" in out


def test_an_edited_model_is_not_loaded(pile, tmp_path):
    coefficient = holding(pile, 2.224, "Audit")
    knot = holding(pile, lambda v: str(v).startswith("=") and "MAX(0," in v, "Calculate")
    old = holding(OLD_RELEASE, lambda v: str(v).startswith("=IF(") and "*" in v)
    for book, place, new in ((pile, coefficient, 2.3), (pile, knot, 5), (OLD_RELEASE, old, "=1")):
        with pytest.raises(ModelError, match=f"{place[0]}!{place[1]}"):
            plainfit.load(edited(book, {place: new}, tmp_path / "a.xlsx"))
    book = openpyxl.load_workbook(pile)
    name = book.defined_names["PILE_LATERAL_MARS_RAW"]
    name.attr_text = name.attr_text.replace("2.224", "2.324")
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(ModelError, match="Name PILE_LATERAL_MARS_RAW"):
        plainfit.load(tmp_path / "a.xlsx")


def test_inputs_words_and_deleted_sheets_do_not_stop_loading(pile, tmp_path):
    changes = {holding(pile, 13, "Calculate"): 14, ("Audit", "A1"): "Our pile"}
    book = openpyxl.load_workbook(edited(pile, changes, tmp_path / "a.xlsx"))
    del book["Start"]
    book.save(tmp_path / "a.xlsx")
    assert plainfit.load(tmp_path / "a.xlsx") == plainfit.load(pile)


def test_a_fitted_workbook_with_an_edited_coefficient(cli):
    code, _, err = cli("show", shared_path("cases/fitting/edited-coefficient.xlsx"))
    assert code == 2 and "Audit!F16" in err


def test_a_number_that_a_defined_name_reads_is_part_of_the_model(tmp_path):
    book, path = Book("Trees"), tmp_path / "a.xlsx"
    book.models.append(plainfit.load("SPT_CRR"))
    for name in ("Splits", "Data"):
        book.sheet(name).write_row(0, [1.5, 2.5])
    book.define(DefinedName("thresholds", "Splits!$A$1:$B$1"))
    save(book, path)
    assert plainfit.load(edited(path, {("Data", "B1"): 3}, tmp_path / "b.xlsx"))
    with pytest.raises(ModelError, match="Splits!B1"):
        plainfit.load(edited(path, {("Splits", "B1"): 3}, tmp_path / "b.xlsx"))


def test_a_setting_above_a_log_has_its_old_value(tmp_path):
    sheet = (book := Book("Log")).sheet("Log")
    for row, value in ((1, "CPT 7"), (4, 1.2345), (5, 2.3456)):
        sheet.entry(row, 0, value)
    save(book, path := tmp_path / "log.xlsx")
    (found,) = plainfit.verify(edited(path, {("Log", "A2"): "CPT 9"}, tmp_path / "a.xlsx")).inputs
    assert found.before == "CPT 7" and "2345" not in read_record(stored_rows(path), MANIFEST)


def test_a_reading_like_the_others_of_its_column_has_its_old_value(tmp_path):
    sheet = (book := Book("Log")).sheet("Log")
    for row, value in enumerate((4.31, 47.42, 95.02, 63.77)):
        sheet.entry(row, 0, row / 10)
        sheet.entry(row, 1, value)
    save(book, path := tmp_path / "log.xlsx")
    (found,) = plainfit.verify(edited(path, {("Log", "B2"): 300}, tmp_path / "a.xlsx")).inputs
    assert (found.before, found.after) == (47.42, 300)


def test_a_file_with_additions_is_not_called_as_written(pile, tmp_path, cli):
    book = openpyxl.load_workbook(pile)
    book.calculation.fullPrecision = False
    book.create_sheet("Summary")["A1"] = "Capacity is 900 kN"
    book.save(tmp_path / "a.xlsx")
    code, out, _ = cli("verify", tmp_path / "a.xlsx")
    assert code == 0 and "as written" not in out and "not checked: Summary" in out
    assert "precision as displayed" in out
