import datetime
import subprocess
import sys
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlsxwriter

from plainfit import limits
from plainfit.errors import TableError
from plainfit.tables import ReadOptions, read_table

ROWS = [["Hole", "x", "y"], ["A", 1.234, 2], ["A", 2.5, 4], ["B", 3, 6]]
OLD_FORMAT = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600)  # [MS-CFB] 2.2


@pytest.fixture
def path(tmp_path):
    return tmp_path / "book.xlsx"


def book_of(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def read(book, path, **options):
    book.save(path)
    return read_table(path, ReadOptions(**options))


def test_a_table_away_from_a1_on_a_later_sheet_with_merged_cells(path):
    cover = [["Project", "Quay"], ["Job", 1234]]
    book = book_of(Cover=cover, Data=[[], ["Table 1"], *([None, *row] for row in ROWS)])
    book["Data"].merge_cells("B4:B5")
    table = read(book, path)
    assert table.source == "book.xlsx, sheet Data"
    assert table.column("hole").texts == ["A", "A", "B"]
    assert table.row_numbers.tolist() == [4, 5, 6]


def test_two_candidate_sheets_need_the_option_unless_one_is_hidden(path):
    book = book_of(North=ROWS, South=ROWS[:3])
    with pytest.raises(TableError, match=r"North, South.*sheet="):
        read(book, path)
    assert len(read(book, path, sheet="south ")) == 2
    with pytest.raises(TableError, match="Did you mean South"):
        read(book, path, sheet="Sooth")
    book["South"].sheet_state = "hidden"
    assert len(read(book, path)) == 3


def test_a_stored_number_is_not_reread_with_the_decimal_comma(path):
    book = book_of(Data=[*ROWS, ["B", "4,5", "'8"]])
    table = read(book, path)
    assert table.column("x").numbers.tolist() == [1.234, 2.5, 3, 4.5]
    assert table.column("y").numbers.tolist() == [2, 4, 6, 8]


@pytest.mark.parametrize(
    ("cell", "reason"),
    [
        ("=B2*2", "no stored value"),
        ("#N/A", "error"),
        (datetime.date(2024, 3, 1), "date"),
        (True, "not a"),
    ],
)
def test_cells_that_are_not_numbers(path, cell, reason):
    (problem,) = read(book_of(Data=[*ROWS, ["B", 4, cell]]), path).column("y").problems()
    assert problem.row == 5
    assert reason in problem.reason


@pytest.mark.parametrize(("stored", "problems"), [((0, 0), 2), ((0, 7), 0)])
def test_the_zeros_that_xlsxwriter_stores_for_formulas_are_not_values(path, stored, problems):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for row, cells in enumerate(ROWS):
            sheet.write_row(row, 0, cells)
        for row, value in enumerate(stored, 1):
            sheet.write_formula(row, 2, "=B2", None, value)
    assert len(read_table(path).column("y").problems()) == problems


@pytest.mark.parametrize(("formula", "rows"), [("=SUBTOTAL(109,T[y])", 3), ("=MAX(T[x])", 4)])
def test_the_total_row_of_an_excel_table(path, formula, rows):
    assert len(read(book_of(Data=[*ROWS, ["B", 4, formula]]), path)) == rows


def test_a_total_formula_is_left_out_and_a_hidden_row_is_not(path):
    book = book_of(Data=[*ROWS, [None, "=SUM(B2:B4)", "=AVERAGE(C2:C4)"]])
    book["Data"].row_dimensions[3].hidden = True
    table = read(book, path)
    assert table.row_numbers.tolist() == [2, 3, 4]
    assert ["Hidden" in table.notices[0], "totals: row 5" in table.notices[1]] == [True, True]


@pytest.mark.parametrize(("look", "number", "unit"), [("0.0%", 7, "%"), ('0.00"%"', 0.07, "")])
def test_per_cent_formats(path, look, number, unit):
    book = book_of(Data=[["FC", "y"], [0.07, 1]])
    book["Data"]["A2"].number_format = look
    column = read(book, path).column("FC")
    assert (column.numbers[0], column.unit) == (number, unit)


@pytest.mark.parametrize(
    "source",
    [
        [["Title", None, None], *ROWS],
        {"Hole": ["A", "A", "B"], "x": [1.234, "2.5", 3], "y": np.array([2, 4, 6])},
        pd.DataFrame(ROWS[1:], columns=ROWS[0]),
        pd.DataFrame(ROWS[1:], columns=ROWS[0]).convert_dtypes(),
    ],
)
def test_data_in_memory(source):
    table = read_table(source)
    assert table.column("x").numbers.tolist() == [1.234, 2.5, 3]
    assert [table.column("y").texts, table.column("hole").texts] == [list("246"), list("AAB")]


def test_missing_values_and_dates_in_a_data_frame():
    days = pd.to_datetime(["2024-03-01", None])
    table = read_table(pd.DataFrame({"n": pd.array([1, None]), "s": ["a", None], "day": days}))
    assert [column.texts for column in table.columns] == [["1", ""], ["a", ""], ["2024-03-01", ""]]
    assert not table.column("day").is_numeric


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (OLD_FORMAT, "damaged, or is not an .xls "),
        (OLD_FORMAT + "EncryptedPackage".encode("utf-16-le"), "password"),  # [MS-OFFCRYPTO] 2.3.4.4
        (b"PK\x03\x04 cut short", "damaged"),
        (b"", "damaged"),
    ],
)
def test_files_that_are_not_open_workbooks(path, content, words):
    path.write_bytes(content)
    with pytest.raises(TableError, match=words):
        read_table(path)


def with_part(path, name, change):
    book_of(Data=ROWS).save(path)
    with zipfile.ZipFile(path) as archive:
        parts = {part: archive.read(part) for part in archive.namelist()}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for part, content in parts.items():
            archive.writestr(part, change(content) if name in part else content)
    return path


@pytest.mark.parametrize(
    ("part", "change", "words"),
    [
        ("sheet1", lambda xml: xml[: len(xml) // 2], "damaged"),
        ("sheet1", lambda xml: b'<!DOCTYPE a [<!ENTITY b "c">]>' + xml, "damaged"),
        ("sheet1", lambda xml: xml.replace(b'r="4"', b'r="900000000"'), "2,000,000 rows"),
        ("sheet1", lambda xml: xml.replace(b'r="C4"', b'r="XFD4"'), "2,000 columns"),
        (
            "sheet1",
            lambda xml: xml.replace(b"<sheetData>", b"<row/>" * 2_100_000),
            "2,000,000 rows",
        ),
        ("sheet1", lambda xml: xml.replace(b"</row>", b"<a/>" * 8_000_000, 1), "One row"),
        ("styles", lambda xml: xml.replace(b"</cellXfs>", b"<xf/>" * 700_000), "XML tags"),
        ("styles", lambda xml: xml + b" " * 21_000_000, "limit of"),
    ],
)
def test_damaged_and_oversized_parts(path, part, change, words):
    with pytest.raises(TableError, match=words):
        read_table(with_part(path, part, change))


def test_the_limit_on_unpacked_size(path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 2_000_000)
    with pytest.raises(TableError, match=r"Unpacked.*2 MB"):
        read_table(with_part(path, "sheet1", lambda xml: xml + b" " * 3_000_000))


@pytest.mark.parametrize(
    ("line", "count", "words"),
    [
        ("1\n", 2_000_001, "rows"),
        ("1," * 2_001 + "\n", 2, "columns"),
        ("," * 999 + "\n", 21_000, "cells"),
    ],
    ids=["rows", "columns", "cells"],
)
def test_limits_on_text_files(tmp_path, line, count, words):
    (tmp_path / "t.csv").write_text(line * count)
    with pytest.raises(TableError, match=f"limit of [0-9,]+ {words}"):
        read_table(tmp_path / "t.csv")


def test_the_limit_on_one_line(tmp_path):
    (tmp_path / "t.csv").write_text("a,b\n" + "123456789," * 1_100_000)
    with pytest.raises(TableError, match="One line"):
        read_table(tmp_path / "t.csv")


def test_the_limit_on_file_size(path):
    with path.open("wb") as file:
        file.truncate(limits.MAX_FILE_BYTES + 1)
    with pytest.raises(TableError, match="200 MB"):
        read_table(path)


def test_importing_the_reader_is_light():
    code = "import sys, plainfit.tables; print({'pandas', 'openpyxl', 'scipy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
