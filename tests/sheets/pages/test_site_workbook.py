"""The site's workbook against Python, in IronCalc and LibreOffice."""

import csv

import openpyxl
import pytest

import plainfit
from engines import IronCalc, assert_recalculates, edited, error_cells, libreoffice
from shared import ROOT, shared_path

EXAMPLE = ROOT / "workbooks" / "spt-example.csv"
TEMPLATE, HOLE, FIRST = ROOT / "workbooks" / "spt-liquefaction.xlsx", "spt-example", 29
QUAKE = {"magnitude": 6.9, "pga": 0.28, "water_table": 1.8}
MAGNITUDE, PGA, WATER = "B4", "B5", "B6"
TOTALS = ("G3", "I3", "K3")


def assert_matches(get, profile):
    """`get` reads a cell of the borehole's sheet."""
    expected = [profile.settlement_mm, profile.lpi, profile.lsn]
    assert [get(cell) for cell in TOTALS] == pytest.approx(expected, rel=1e-9)
    for row, layer in enumerate(profile.layers, FIRST):
        assert get(f"A{row}") == layer.sample.depth
        assert get(f"P{row}") == layer.status
        assert (get(f"M{row}") or 0) == pytest.approx(layer.fs or 0, rel=1e-9)


def test_the_template_starts_at_the_hammer_energy_that_the_command_assumes():
    rows = openpyxl.load_workbook(TEMPLATE)["Site"].iter_rows(max_col=2, values_only=True)
    assert [value for label, value in rows if label == "Hammer energy ratio (%)"] == [60]


def test_the_template_matches_python_before_and_after_the_earthquake_changes(tmp_path):
    changes = {MAGNITUDE: 7.6, PGA: 0.17, WATER: 3.2}
    other = QUAKE | {"magnitude": 7.6, "pga": 0.17, "water_table": 3.2}
    before, after = (plainfit.borehole(EXAMPLE, **quake).boreholes[0] for quake in (QUAKE, other))
    copy = edited(TEMPLATE, {("Site", cell): v for cell, v in changes.items()}, tmp_path / "b.xlsx")
    iron, (first, second) = IronCalc(TEMPLATE), libreoffice(TEMPLATE, copy)
    assert_matches(lambda cell: iron.get(HOLE, cell), before)
    assert_matches(lambda cell: first[HOLE][cell].value, before)
    iron.set("Site", **changes)
    assert_matches(lambda cell: iron.get(HOLE, cell), after)
    assert_matches(lambda cell: second[HOLE][cell].value, after)
    reloaded = IronCalc(copy)  # which takes the empty cells that openpyxl saved for zeros
    assert_matches(lambda cell: reloaded.get(HOLE, cell), after)
    assert reloaded.get(HOLE, "Q3") == 0
    assert after.settlement_mm < 0.8 * before.settlement_mm


def test_a_test_typed_into_a_spare_row_counts():
    book = IronCalc(TEMPLATE)
    book.set(HOLE, A44=14, C44=7, D44=5, E44=19)
    with EXAMPLE.open() as file:
        longer = [*csv.reader(file), [14, 7, "SP", "", 5, 19]]
    assert_matches(
        lambda cell: book.get(HOLE, cell), plainfit.borehole(longer, **QUAKE).boreholes[0]
    )


def test_a_reason_can_be_overridden_or_given():
    book = IronCalc(TEMPLATE)
    book.set("Site", B13=75)  # the example's own hammer
    before = book.get(HOLE, "G3")
    book.set(HOLE, G29="assess", G39="Assess", G31="gravel")
    dry, clay = book.get(HOLE, "O29"), book.get(HOLE, "O39")
    assert clay == pytest.approx(0.75 * 120)  # no blows: 1.5 × 8 % over 0.75 m
    assert dry == pytest.approx(book.get(HOLE, "N29") * 10 * 1.45)
    assert book.get(HOLE, "P31") == "Left out: gravel"
    assert book.get(HOLE, "G3") == pytest.approx(before + dry + clay - 4.4938 * 8, abs=1e-3)


@pytest.mark.parametrize(
    ("sheet", "change", "unknown"),
    [
        (HOLE, {"C31": ">50"}, 1),
        (HOLE, {"D31": None}, 1),
        (HOLE, {"E39": 120}, 3),  # the clay's weight bears on the three sands beneath it
        (HOLE, {"A40": None}, 3),
        (HOLE, {"A40": 11.5}, 2),
        ("Site", {PGA: 2.8}, 12),
        ("Site", {WATER: None}, 13),
        ("Site", {WATER: "dry"}, 13),
    ],
)
def test_a_spoilt_input_is_never_taken_for_zero_settlement(sheet, change, unknown):
    book = IronCalc(TEMPLATE)
    book.set(sheet, **change)
    assert book.get(HOLE, "Q3") == unknown
    assert "too low" in book.get(HOLE, "A4")
    assert (book.get(HOLE, "G3") == "unknown") == (sheet == "Site")


def test_an_awkward_log_opens_without_an_error_and_keeps_its_text(tmp_path):
    log = {
        "Borehole": ["=1+1", None, None, None, "Site", "a/b"],
        "Depth (m)": [0, 2, 4, 40, 3, 3],
        "N": [3, "50/70mm", "?", 9, 100, 4],
        "Soil": ["=SUM(A1)", "SP", "SP", "SP", "SP", "SP"],
    }
    plainfit.borehole(log, **QUAKE | {"water_table": 0}, output=tmp_path / "site.xlsx")
    assert_recalculates(tmp_path / "site.xlsx")
    cell = openpyxl.load_workbook(tmp_path / "site.xlsx").worksheets[1][f"B{FIRST}"]
    assert (cell.value, cell.data_type) == ("=SUM(A1)", "s")


def test_sand_with_no_test_in_it_never_reads_as_no_settlement(tmp_path):
    (tmp_path / "site.ags").write_text(
        '"GROUP","ISPT"\n"HEADING","LOCA_ID","ISPT_TOP","ISPT_NVAL"\n"UNIT","","m",""\n'
        '"DATA","A","2","8"\n"DATA","A","5","9"\n"DATA","B","3",""\n\n'
        '"GROUP","GEOL"\n"HEADING","LOCA_ID","GEOL_TOP","GEOL_BASE","GEOL_DESC"\n'
        '"UNIT","","m","m",""\n"DATA","A","0","3","CLAY"\n"DATA","A","3","4.5","Loose SAND"\n'
        '"DATA","A","4.5","7","CLAY"\n'
    )
    site = plainfit.borehole(tmp_path / "site.ags", **QUAKE, output=tmp_path / "site.xlsx")
    assert (site.boreholes[0].settlement_mm, site.boreholes[0].complete) == (0, False)
    book = IronCalc(tmp_path / "site.xlsx")
    assert "3 to 4.5 m has no test" in book.get("A", "A4")
    assert [book.get("Site", cell) for cell in ("M16", "M17")] == ["A (at least)", "B (unknown)"]
    book.set("Site", **{WATER: 5})
    assert book.get("Site", "M16") == "A"
    book.set("Site", **{WATER: 8})
    assert "ends at 6.5 m, above the water table" in book.get("A", "A4")


def spt_lines(path):
    """The line numbers of the ISPT group's DATA rows, found without python-ags4."""
    group, lines = "", []
    for number, line in enumerate(path.read_text(encoding="utf-8-sig").splitlines(), 1):
        group = line.strip() if line.startswith('"GROUP"') else group
        lines += [number] * (line.startswith('"DATA"') and group == '"GROUP","ISPT"')
    return lines


def test_every_spt_row_of_the_five_real_files_is_in_its_workbook(tmp_path):
    files = [f for f in sorted(shared_path("data/boreholes").glob("*.ags")) if "ags3" not in f.name]
    outputs = [tmp_path / f"{number}.xlsx" for number in range(len(files))]
    sites = [plainfit.borehole(f, **QUAKE, output=o) for f, o in zip(files, outputs, strict=True)]
    assert len(files) == 5
    # The cached values are IronCalc's. LibreOffice takes the file that has a test with no count.
    books = [
        libreoffice(o)[0] if f.stem == "44883" else openpyxl.load_workbook(o, data_only=True)
        for f, o in zip(files, outputs, strict=True)
    ]
    for file, site, book in zip(files, sites, books, strict=True):
        rows = [layer.sample.row for profile in site.boreholes for layer in profile.layers]
        assert sorted(rows) == spt_lines(file)
        assert error_cells(book) == []
        for profile, sheet in zip(site.boreholes, book.worksheets[1:], strict=False):
            assert_matches(lambda cell, sheet=sheet: sheet[cell].value, profile)
            assert (sheet["P3"].value, sheet["S3"].value) == (
                profile.left_out,
                not profile.complete,
            )
