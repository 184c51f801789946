"""The site's workbook against Python, in IronCalc and LibreOffice."""

import runpy

import openpyxl
import pytest

import plainfit
from engines import IronCalc, assert_recalculates, edited, error_cells, libreoffice
from shared import ROOT, shared_path

EXAMPLE, SOUNDING = (ROOT / "workbooks" / f"{name}-example.csv" for name in ("spt", "cpt"))
QUAKE = {"magnitude": 6.9, "pga": 0.28, "water_table": 1.8}
TOTALS = ("Settlement (mm)", "LPI", "LSN")


class Page:
    """The cells of a profile's sheet and of Site, found by their labels as a reader finds them."""

    def __init__(self, book, name):
        self.name, sheet = name, book[name]
        self.figures = {cell.value: f"{cell.column_letter}3" for cell in sheet[2] if cell.value}
        depths = ("Test depth (m)", "Depth (m)")
        self.top = next(n for n in range(1, 99) if sheet.cell(n, 1).value in depths)
        headings = reversed([cell for cell in sheet[self.top] if cell.value])
        self.columns = {" ".join(cell.value.split()): cell.column_letter for cell in headings}
        self.site = {cell.value: f"B{cell.row}" for cell in book["Site"]["A"]}

    def cell(self, heading, index):
        letter = next(own for name, own in self.columns.items() if name.startswith(heading))
        return f"{self.columns.get(heading, letter)}{self.top + 1 + index}"

    def assert_matches(self, book, profile):
        def get(cell):
            is_engine = isinstance(book, IronCalc)
            return book.get(self.name, cell) if is_engine else book[self.name][cell].value

        expected = [profile.settlement_mm, profile.lpi, profile.lsn]
        assert [get(self.figures[name]) for name in TOTALS] == pytest.approx(expected, rel=1e-9)
        counts = [get(self.figures[name]) for name in ("Left out", "Unknown", "Incomplete")]
        assert counts == [profile.left_out, profile.unknown, not profile.complete]
        for index, layer in enumerate(profile.ground):
            assert get(self.cell("Status", index)) == layer.status
            assert (get(self.cell("FS", index)) or 0) == pytest.approx(layer.fs or 0, rel=1e-9)


def built(name, sheet, folder, **constants):
    build = runpy.run_path(str(ROOT / "workbooks" / "scripts" / f"{name}_template.py"))["build"]
    build.__globals__.update(constants)
    build(folder)
    path = folder / f"{name}-liquefaction.xlsx"
    return path, Page(openpyxl.load_workbook(path), sheet)


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    return built("spt", "Borehole", tmp_path_factory.mktemp("spt"))


def only(log, **options):
    return plainfit.borehole(log, **QUAKE | options).boreholes[0]


def test_the_template_starts_at_the_hammer_energy_that_the_command_assumes(template):
    path, page = template
    assert IronCalc(path).get("Site", page.site["Hammer energy ratio (%)"]) == 60


def test_the_template_matches_python_before_and_after_the_earthquake_changes(template, tmp_path):
    path, page = template
    labels = (
        "Moment magnitude",
        "PGA (g)",
        "Design water table (m)",
        "Water table when tested (m)",
    )
    changes = {page.site[label]: v for label, v in zip(labels, (7.6, 0.17, 3.2, 5), strict=True)}
    after = only(EXAMPLE, magnitude=7.6, pga=0.17, water_table=3.2, test_water_table=5)
    copy = edited(path, {("Site", cell): v for cell, v in changes.items()}, tmp_path / "b.xlsx")
    iron = IronCalc(path)
    page.assert_matches(iron, only(EXAMPLE))
    iron.set("Site", **changes)
    # Loaded from the copy, IronCalc takes the empty cells that openpyxl saved for zeros.
    for book in (iron, *libreoffice(copy), IronCalc(copy)):
        page.assert_matches(book, after)


def test_nothing_of_the_example_outlives_a_log_typed_over_it(template):
    path, page = template
    book, log = IronCalc(path), {"Test depth": [n + 1.5 for n in range(17)], "N": [7] * 17}
    log["Soil"] = ["CL", "Peat", *["SP-SM"] * 15]
    typed = {page.cell(h, n): v for h, values in log.items() for n, v in enumerate(values)}
    typed |= {page.cell(heading, n): None for heading in ("Fines", "γ") for n in range(17)}
    book.set(page.name, **typed, **{page.figures["Name"]: "Mine"})
    book.set("Site", **{page.site["Unit weight (kN/m³)"]: 18.5})
    page.assert_matches(book, only(log, unit_weight=18.5, depth_unit="m"))
    texts = (
        str(book.get(sheet.title, cell.coordinate))
        for sheet in openpyxl.load_workbook(path).worksheets[:2]
        for row in sheet.iter_rows(max_row=90, max_col=34)
        for cell in row
    )
    assert [
        t for t in texts if any(word in t for word in ("BH1", "example", "Row ", "of 15"))
    ] == []


def test_strata_and_plasticity_typed_into_the_template_count(template):
    path, page = template
    book, cell = IronCalc(path), page.cell
    book.set(page.name, **{cell("PI", 10): 5, cell("Base", 14): 13, cell("Base", 15): 15})
    assert book.get(page.name, cell("Settles", 10)) == pytest.approx(0.75 * 120)  # 1.5 × 8 %
    assert "1 row(s) from 13 m: untested" in book.get(page.name, "A4")
    book.set(page.name, **{cell("Soil", 15): "clay"})
    assert book.get(page.name, page.figures["Incomplete"]) == 0


def test_a_sand_described_in_the_template_is_not_ruled_out_by_its_fines_plasticity(template):
    path, page = template
    book, cell = IronCalc(path), page.cell
    book.set(page.name, **{cell("Soil", 3): "Clayey SAND", cell("PI", 3): 15, cell("Fines", 3): 40})
    assert book.get(page.name, cell("Status", 3)) == "Assessed"


def test_a_reason_can_be_overridden_or_given(template):
    path, page = template
    book, cell, total = IronCalc(path), page.cell, page.figures["Settlement (mm)"]
    book.set("Site", **{page.site["Hammer energy ratio (%)"]: 75})  # the example's own hammer
    before = book.get(page.name, total)
    reasons = {0: "assess", 10: "Assess", 2: "gravel"}
    book.set(page.name, **{cell("Reason", index): words for index, words in reasons.items()})
    dry, clay = (book.get(page.name, cell("Settles", index)) for index in (0, 10))
    assert clay == pytest.approx(0.75 * 120)  # no blows: 1.5 × 8 % over 0.75 m
    assert dry == pytest.approx(book.get(page.name, cell("Strain", 0)) * 10 * 1.45)
    assert book.get(page.name, cell("Status", 2)) == "Left out: gravel"
    assert book.get(page.name, total) == pytest.approx(before + dry + clay - 4.4938 * 8, abs=1e-3)


@pytest.mark.parametrize(
    ("label", "index", "value", "unknown"),
    [
        ("N", 2, ">50", 1),
        ("Fines", 2, 250, 1),
        ("γ", 10, 120, 3),  # the clay's weight bears on the three sands beneath it
        ("Test depth", 11, None, 4),
        ("Test depth", 11, 11.5, 2),
        ("PGA (g)", None, 2.8, 15),
        ("Design water table (m)", None, None, 15),
        ("Design water table (m)", None, "dry", 15),
        ("Water table when tested (m)", None, "2 m", 15),
        ("Unit weight (kN/m³)", None, None, 15),
    ],
)
def test_a_spoilt_input_is_never_taken_for_zero_settlement(template, label, index, value, unknown):
    path, page = template
    book, on_site = IronCalc(path), index is None
    place = page.site[label] if on_site else page.cell(label, index)
    book.set("Site" if on_site else page.name, **{place: value})
    assert book.get(page.name, page.figures["Unknown"]) == unknown
    assert "too low" in book.get(page.name, "A4")
    assert (book.get(page.name, page.figures["LPI"]) == "unknown") == on_site


def test_an_awkward_log_opens_without_an_error_and_keeps_its_text(tmp_path):
    log = {
        "Borehole": ["=1+1", None, None, None, "Site", "a/{b}"],
        "Depth (m)": [0, 2, 4, 40, 3, 3],
        "N": [3, "50/70mm", "?", 9, 100, 4],
        "Soil": ["=SUM(A1)", "SP", "SP", "SP", "SP", "SP"],
    }
    plainfit.borehole(log, **QUAKE | {"water_table": 0}, output=tmp_path / "site.xlsx")
    assert_recalculates(tmp_path / "site.xlsx")
    book = openpyxl.load_workbook(tmp_path / "site.xlsx")
    cell = book["=1+1"][Page(book, "=1+1").cell("Description", 0)]
    assert (cell.value, cell.data_type) == ("=SUM(A1)", "s")
    values = openpyxl.load_workbook(tmp_path / "site.xlsx", data_only=True)["Site"].values
    assert ("=1+1", "incomplete") in {(row[0], row[5]) for row in values}


def test_the_sounding_template_takes_a_longer_sounding_with_a_gap_and_a_void(tmp_path):
    path, page = built("cpt", "Sounding", tmp_path, ROWS=300)
    book, quake = IronCalc(path), {"magnitude": 7.5, "pga": 0.25, "water_table": 0.94}
    page.assert_matches(book, only(SOUNDING, **quake))
    depths = [round(0.1 * n + 1.5 + (n > 50), 1) for n in range(300)]
    log = {"Depth (m)": depths, "qc (MPa)": [2 + n % 9 for n in range(300)]}
    log |= {"fs (kPa)": [None if n == 80 else 30 for n in range(300)], "u2 (kPa)": [None] * 300}
    book.set(page.name, **{page.cell(h, n): v for h in log for n, v in enumerate(log[h])})
    weight = book.get("Site", page.site["Unit weight (kN/m³)"])
    page.assert_matches(book, only(log, **quake, unit_weight=weight))
    assert "1.29 m of saturated ground has no reading" in book.get(page.name, "A4")


def test_a_long_sounding_stores_its_results_and_verify_names_a_changed_formula(tmp_path):
    log = {"Depth (m)": [n / 20 for n in range(1, 151)], "fs (kPa)": [30] * 150}
    log["qc (MPa)"], path = [2 + n % 9 for n in range(150)], tmp_path / "cone.xlsx"
    profile = only(log, output=path)
    stored, book = (openpyxl.load_workbook(path, data_only=values) for values in (True, False))
    page = Page(stored, stored.sheetnames[1])
    page.assert_matches(stored, profile)
    assert plainfit.verify(path).passed
    book[page.name][page.cell("FS", 120)] = "=2"
    book.save(path)
    assert page.cell("FS", 120) in str(plainfit.verify(path).changes)


@pytest.mark.parametrize("name", ["boreholes/41563-ags3.ags", "cpt/pygef_cpt.gef"])
def test_real_files_equal_python_in_both_engines(tmp_path, name):
    site = plainfit.borehole(shared_path(f"data/{name}"), **QUAKE, output=tmp_path / "site.xlsx")
    iron, (office,) = IronCalc(tmp_path / "site.xlsx"), libreoffice(tmp_path / "site.xlsx")
    assert error_cells(office) == []
    for profile, sheet in zip(site.boreholes, office.sheetnames[1:], strict=False):
        for book in (iron, office):
            Page(office, sheet).assert_matches(book, profile)
