"""Recalculating and rendering workbooks in programs that are not ours."""

import json
import re
import shutil
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import ironcalc
import openpyxl
import pytest
from openpyxl.utils.cell import coordinate_to_tuple, get_column_letter

# Without this setting LibreOffice echoes the cached values instead of recalculating.
_ALWAYS_RECALCULATE = """<?xml version="1.0" encoding="UTF-8"?>
<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Calc/Formula/Load">
<prop oor:name="OOXMLRecalcMode" oor:op="fuse"><value>0</value></prop></item></oor:items>"""
# The validator objects to "show #N/A as an empty cell" in a chart, which Excel itself writes so.
_NA_AS_BLANK = "/c:chartSpace[1]/c:chart[1]/c:extLst[1]/c:ext[1]"
NODE = Path(__file__).with_name("node")


class IronCalc:
    """A workbook loaded in IronCalc, to type into and read from."""

    def __init__(self, path):
        self.engine = ironcalc.load_from_xlsx(str(path), "en", "UTC", "en")
        self.engine.add_sheet("Scratch")
        self.sheets = [sheet["name"] for sheet in self.engine.get_worksheets_properties()]
        self.engine.evaluate()

    def _place(self, sheet, cell):
        return self.sheets.index(sheet), *coordinate_to_tuple(cell)

    def set(self, sheet, **cells):
        for cell, value in cells.items():
            self.engine.set_user_input(
                *self._place(sheet, cell), "" if value is None else str(value)
            )
        self.engine.evaluate()

    def get(self, sheet, cell):
        return self.engine.get_cell_value(*self._place(sheet, cell))

    def spill(self, rows, formulas, height):
        """With `rows` typed from A1, the first `height` cells down from each formula."""
        scratch, first = len(self.sheets) - 1, len(rows[0]) + 2
        for row, values in enumerate(rows, 1):
            for column, value in enumerate(values, 1):
                if isinstance(value, str):
                    self.engine.update_cell_with_text(scratch, row, column, value)
                elif value is not None:
                    self.engine.update_cell_with_number(scratch, row, column, value)
        for column, formula in enumerate(formulas, first):
            self.engine.set_user_input(scratch, 1, column, formula)
        self.engine.evaluate()
        down, across = range(1, height + 1), range(first, first + len(formulas))
        return [[self.engine.get_cell_value(scratch, r, c) for r in down] for c in across]

    def call(self, *formulas):
        """Type each formula into a new cell; the results."""
        cells = {f"Z{10 * row + 1}": formula for row, formula in enumerate(formulas)}
        self.set("Scratch", **cells)
        return [self.get("Scratch", cell) for cell in cells]


def _node(*arguments, given=None):
    if not shutil.which("node") or not (NODE / "node_modules").is_dir():
        pytest.skip("needs Node.js, and: npm install --prefix tests/node")
    command = ["node", *map(str, arguments)]
    done = subprocess.run(command, input=given, capture_output=True, text=True, timeout=300)
    assert done.stdout, done.stderr
    return json.loads(done.stdout)


class Univer:
    """A workbook's names and constants in Univer, which opens no file itself."""

    def __init__(self, path):
        book = openpyxl.load_workbook(path, data_only=True)
        self.names = {name: f"={self._typed(n.value)}" for name, n in book.defined_names.items()}
        read = [sheet for sheet in book if sheet.title.startswith(("Constants", "Splits"))]
        self.sheets = {sheet.title: self._cells(sheet.values) for sheet in read}

    @staticmethod
    def _typed(formula):
        """It has no optional parameters, so there every argument must be given."""
        formula = re.sub(r"_xlfn\.ISOMITTED\([\w.]+\)", "FALSE", formula)
        return re.sub(r"_xl(fn|pm|op)\.", "", formula)

    @staticmethod
    def _cells(rows):
        return [
            [row, column, {"v": value, "t": 1 if isinstance(value, str) else 2}]
            for row, values in enumerate(rows)
            for column, value in enumerate(values)
            if value is not None
        ]

    def spill(self, rows, formulas, height):
        first = len(rows[0]) + 1
        typed = [[0, column, {"f": formula}] for column, formula in enumerate(formulas, first)]
        area = f"{get_column_letter(first + 1)}1:{get_column_letter(first + len(formulas))}{height}"
        sheets = {"Scratch": self._cells(rows) + typed, **self.sheets}
        job = {"names": self.names, "sheets": sheets, "sheet": "Scratch", "area": area}
        found = _node(NODE / "univer.cjs", given=json.dumps(job))
        return [list(column) for column in zip(*found, strict=True)]


def open_xml_errors(*paths):
    """What the Open XML SDK's validator says of each file."""
    return [
        [f"{e['path']}: {e['description']}" for e in errors if e["xPath"] != _NA_AS_BLANK]
        for errors in _node(NODE / "validate.mjs", *paths)
    ]


def typed_call(name, arguments):
    """=NAME(...) as a person types it."""
    spelled = (
        '"' + value.replace('"', '""') + '"' if isinstance(value, str) else repr(float(value))
        for value in arguments
    )
    return f"={name}({','.join(spelled)})"


@cache
def _profile():
    folder = tempfile.TemporaryDirectory(prefix="plainfit-office-", ignore_cleanup_errors=True)
    settings = Path(folder.name, "user", "registrymodifications.xcu")
    settings.parent.mkdir()
    settings.write_text(_ALWAYS_RECALCULATE, encoding="utf-8")
    return folder


def libreoffice_convert(paths, suffix, folder):
    """Recalculate the files in one run of LibreOffice and save them in `folder`."""
    office = shutil.which("soffice")
    if not office:
        pytest.skip("LibreOffice is not installed")
    profile = f"-env:UserInstallation={Path(_profile().name).as_uri()}"
    command = [office, profile, "--headless", "--convert-to", suffix, "--outdir", folder, *paths]
    subprocess.run(list(map(str, command)), check=True, capture_output=True, timeout=600)
    return [Path(folder, f"{Path(path).stem}.{suffix}") for path in paths]


def edited(path, changes, to):
    """A copy with {(sheet, cell): value} typed in. It has no cached values left to echo.

    It is for LibreOffice: IronCalc reads openpyxl's empty cells as zeros.
    """
    book = openpyxl.load_workbook(path)
    for (sheet, cell), value in changes.items():
        book[sheet][cell] = value
    book.save(to)
    return to


def libreoffice(*paths):
    """The recalculated values of each workbook, as openpyxl workbooks."""
    with tempfile.TemporaryDirectory() as folder:
        saved = libreoffice_convert(paths, "xlsx", folder)
        return [openpyxl.load_workbook(path, data_only=True) for path in saved]


def error_cells(book):
    cells = (cell for sheet in book for row in sheet.iter_rows() for cell in row)
    return [f"{c.parent.title}!{c.coordinate}" for c in cells if c.data_type == "e"]


def assert_recalculates(*paths):
    """Both programs reproduce every cached value to 1e-9, and no cell is an error."""
    for path, office in zip(paths, libreoffice(*paths), strict=True):
        formulas, iron = openpyxl.load_workbook(path), IronCalc(path)
        cached = openpyxl.load_workbook(path, data_only=True)
        assert error_cells(office) == []
        cells = [c for sheet in formulas for row in sheet.iter_rows() for c in row]
        places = [(c.parent.title, c.coordinate) for c in cells if c.data_type == "f"]
        assert places
        # LibreOffice has no LAMBDA, and says so in the row that calls one.
        calls = {(c.parent.title, c.row) for c in cells if "MAP(" in getattr(c.value, "text", "")}
        for sheet, cell in places:
            stored = cached[sheet][cell].value
            expected = "" if stored is None else stored
            if not isinstance(expected, str | bool):
                expected = pytest.approx(expected, rel=1e-9, abs=1e-9)
            calculated = [iron.get(sheet, cell), office[sheet][cell].value]
            for found in calculated[: 1 if (sheet, office[sheet][cell].row) in calls else 2]:
                assert ("" if found is None else found) == expected, (path, sheet, cell, found)


def render(path, folder, dpi=80):
    """Each printed page as a PNG file."""
    (pdf,) = libreoffice_convert([path], "pdf", folder)
    subprocess.run(["pdftoppm", "-png", "-r", str(dpi), pdf, pdf.with_suffix("")], check=True)
    return sorted(Path(folder).glob(f"{pdf.stem}-*.png"))
