""".xls and .ods as LibreOffice saves them, and .xlsb put together by hand from [MS-XLSB]."""

import datetime
import struct
import zipfile

import pytest
import xlsxwriter

from engines import libreoffice_convert
from plainfit import limits
from plainfit.errors import TableError
from plainfit.tables import ReadOptions, read_table

KINDS = ["xls", "ods"]


def write(path, look):
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet("Cover").write_row(0, 0, ["Job", 1234])
        sheet = book.add_worksheet("Data")
        sheet.write_row(2, 1, ["Hole", "FC (%)", "w (%)", "y", None, "Day"])
        sheet.merge_range(3, 1, 4, 1, "Löss")
        sheet.write_column(3, 2, [0.35, 0.2, 0.07], book.add_format({"num_format": look}))
        sheet.write_column(3, 3, [24, 31.5, 8])
        sheet.write_column(3, 4, [1.234, "2,5"])
        sheet.write_formula(5, 4, "=1/0", None, "#DIV/0!")
        sheet.write(3, 5, 7)
        sheet.write(3, 6, datetime.date(2024, 3, 1), book.add_format({"num_format": "yyyy-mm-dd"}))
        hidden = book.add_worksheet("Old")
        hidden.write_row(0, 0, ["a", "b"])
        hidden.write_row(1, 0, [1, 2])
        hidden.hide()
    return path


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("books")
    looks = {"plain": '0.00"%"', "built_in": "0%", "custom": "0.000%"}
    books = [write(folder / f"{name}.xlsx", look) for name, look in looks.items()]
    with xlsxwriter.Workbook(folder / "far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["x", 1])
        sheet.write("Z1048576", "stray")
    libreoffice_convert(books, "xls", folder)
    libreoffice_convert([*books, folder / "far.xlsx"], "ods", folder)
    return folder


@pytest.mark.parametrize("kind", KINDS)
def test_the_table_is_the_one_that_was_typed(folder, kind):
    table = read_table(folder / f"plain.{kind}")
    assert (table.source, table.notices) == (f"plain.{kind}, sheet Data", ())
    assert table.headings == ["Hole", "FC (%)", "w (%)", "y", "column F", "Day"]
    assert table.column("FC").numbers.tolist() == [0.35, 0.2, 0.07]
    assert table.column("y").numbers[:2].tolist() == [1.234, 2.5]
    assert [problem.row for problem in table.column("y").problems()] == [6]
    assert table.column("day").texts[0] == "2024-03-01"
    assert table.column("hole").texts[:2] == ["Löss", "Löss" if kind == "xls" else ""]
    assert read_table(folder / f"plain.{kind}", ReadOptions(sheet="old")).headings == ["a", "b"]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", ["built_in", "custom"])
def test_35_per_cent_is_never_taken_for_a_third_of_one(folder, name, kind):
    table = read_table(folder / f"{name}.{kind}")
    assert "35% is read as 0.35" in table.notices[0]
    assert table.column("w").numbers.tolist() == [24, 31.5, 8]
    with pytest.raises(TableError, match=r"could be 0.35 % or 35 %.*Save it as .xlsx"):
        table.column("FC").problems()


@pytest.mark.parametrize("kind", KINDS)
def test_a_wrong_ending_is_read_and_a_cut_file_is_refused(folder, tmp_path, kind):
    content = (folder / f"plain.{kind}").read_bytes()
    (tmp_path / "t.xlsx").write_bytes(content)
    assert len(read_table(tmp_path / "t.xlsx")) == 3
    for size in range(8, len(content) - 600, 500):
        (tmp_path / f"t.{kind}").write_bytes(content[:size])
        with pytest.raises(TableError, match="damaged"):
            read_table(tmp_path / f"t.{kind}")


def test_limits(folder, monkeypatch):
    with pytest.raises(TableError, match="limit of 20,000,000 cells"):
        read_table(folder / "far.ods")
    monkeypatch.setattr(limits, "MAX_ROWS", 5)
    with pytest.raises(TableError, match="limit of 5 rows"):
        read_table(folder / "plain.xls")
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(TableError, match="Unpacked"):
        read_table(folder / "plain.ods")


def record(kind, *fields):
    body = b"".join(fields)
    return (
        bytes([kind] if kind < 128 else [kind & 127 | 128, kind >> 7]) + bytes([len(body)]) + body
    )


def wide(text):
    return struct.pack("<I", len(text)) + text.encode("utf-16-le")


def xlsb(path, rows, look):
    cells = b""
    for row, values in enumerate(rows):
        cells += record(0, struct.pack("<I13x", row))
        for column, value in enumerate(values):
            kind, content = (
                (6, wide(value)) if type(value) is str else (5, struct.pack("<d", value))
            )
            cells += record(kind, struct.pack("<II", column, 0), content)
    size = record(148, struct.pack("<4I", 0, len(rows) - 1, 0, len(rows[0]) - 1))
    listed = record(156, struct.pack("<II", 0, 1), wide("rId1"), wide("Data"))
    one = struct.pack("<I", 1)
    formats = record(615, one) + record(44, struct.pack("<H", 164), wide(look)) + record(616)
    styles = record(617, one) + record(47, struct.pack("<HH12x", 0, 164)) + record(618)
    kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    link = '<Relationships><Relationship Id="rId1" Type="{}/{}" Target="{}"/></Relationships>'
    parts = {
        "_rels/.rels": link.format(kinds, "officeDocument", "xl/workbook.bin"),
        "xl/_rels/workbook.bin.rels": link.format(kinds, "worksheet", "worksheets/sheet1.bin"),
        "xl/workbook.bin": record(131) + record(143) + listed + record(144) + record(132),
        "xl/styles.bin": record(278) + formats + styles + record(279),
        "xl/worksheets/sheet1.bin": b"".join(
            [record(129), size, record(145), cells, record(146), record(130)]
        ),
    }
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return path


def test_xlsb(tmp_path):
    rows = [["Hole", "FC (%)"], ["A", 0.35], ["B", 0.2]]
    hole, fines = read_table(xlsb(tmp_path / "t.xlsb", rows, "0.0")).columns
    assert (hole.texts, fines.numbers.tolist()) == (["A", "B"], [0.35, 0.2])
    with pytest.raises(TableError, match="or 35 %"):
        read_table(xlsb(tmp_path / "t.xlsb", rows, "0.0%")).column("FC").problems()
