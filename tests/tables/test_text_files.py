"""Each way of saving a table as text gives the numbers that were typed here."""

import csv
import io
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from plainfit.errors import OptionError, TableError
from plainfit.tables import ReadOptions, read_table

HEADINGS = "Hole,Depth (m),Load (kN),Tilt (°)\n"
ROWS = "A,1.5,1200.5,-0.25\nA,3,980,0.5\nB,4.5,15000,-1\n"
CLEAN = HEADINGS + ROWS
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
EXPECTED = {
    "Hole": ["A", "A", "B"],
    "Depth (m)": [1.5, 3, 4.5],
    "Load (kN)": [1200.5, 980, 15000],
    "Tilt (°)": [-0.25, 0.5, -1],
}
SAME = {
    "semicolons and decimal commas": EUROPEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "tabs and decimal commas": EUROPEAN.replace(";", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "sep line": "sep=;\n" + EUROPEAN,
    "thousands commas": CLEAN.replace("1200.5", '"1,200.5"').replace("15000", '"15,000"'),
    "thousands points": EUROPEAN.replace("1200,5", "1.200,5").replace("15000", "15.000"),
    "thousands spaces": EUROPEAN.replace("1200,5", "1\u202f200,5").replace("15000", "15 000"),
    "thousands settled by another column": CLEAN.replace("15000", '"15,000"'),
    "Swiss thousands": CLEAN.replace("15000", "15'000"),
    "Unicode minus": CLEAN.replace("-", "−"),
    "full-width digits": CLEAN.replace("980", "９８０"),
    "exponent": CLEAN.replace("15000", "1.5E+04"),
    "units in cells": HEADINGS + ROWS.replace("1.5", "1.5 m").replace(",3,", ",3m,"),
    "code fence": f"```\n{CLEAN}```\n",
    "carriage returns": CLEAN.replace("\n", "\r"),
    "spaces round cells": CLEAN.replace(",", " , "),
    "title": "Site 12\nPile tests, 2024\n\n" + CLEAN,
    "title block with numbers": "Job,1234\nWater table,1.8\n,,,\n" + CLEAN,
    "title block as wide as the table": "Client:,Acme,Site:,Quay\n" + CLEAN,
    "group headings": ",Geometry,Results,\n" + CLEAN,
    "heading only in the upper row": "Hole,Geometry,Results,\n" + CLEAN.removeprefix("Hole"),
    "units row": "Hole,Depth,Load,Tilt\n-,m,kN,°\n" + ROWS,
    "bracketed units row": "Hole,Depth,Load,Tilt\n,[m],(kN),[°]\n" + ROWS,
    "empty rows and columns": "\n\n"
    + "\n,,\n".join(f",{r.replace(',', ',,')}," for r in CLEAN.split("\n")),
    "footnotes": CLEAN + "\nChecked by RK\nNote: loads, as logged, are net\n",
    "footnote without a gap": CLEAN + "* estimated\n",
    "totals": CLEAN + "Mean,3,5726.8,-0.25\nMax,4.5,15000,0.5\n",
    "subtotal": CLEAN.replace("\nB", "\nA average,2.25,1090,0.125\nB"),
    "repeated headings": CLEAN.replace("\nB", f"\n{HEADINGS}B"),
    "comment": CLEAN.replace("\nB", "\n# second rig\nB"),
    "second table": CLEAN + "\nRig,Mass,Drop,Energy\nR1,63.5,0.76,473\n",
}


@pytest.fixture
def read(tmp_path):
    def read(text, saved_as="utf-8", **options):
        (tmp_path / "t.csv").write_bytes(text.encode(saved_as))
        return read_table(tmp_path / "t.csv", ReadOptions(**options))

    return read


def contents(table):
    return {c.heading: c.numbers.tolist() if c.is_numeric else c.texts for c in table.columns}


@pytest.mark.parametrize("kind", SAME)
def test_each_habit_gives_the_same_table(read, kind):
    assert contents(read(SAME[kind])) == EXPECTED


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("heading", ["g (kN/m³)", "phi (°)", "D (µm)", "Höhe"])
def test_short_files_keep_their_headings(read, encoding, heading):
    assert read(f"{heading},y\r\n1,2\r\n", encoding).headings == [heading, "y"]


@pytest.mark.parametrize(("cell", "number"), [("1,234E-05", 1.234e-5), ("1 234,567", 1234.567)])
def test_three_decimals_are_not_thousands_after_a_space_or_before_an_exponent(read, cell, number):
    assert read(f"x;y\n{cell};1\n").column("x").numbers.tolist() == [number]


def test_another_code_page_is_named_by_an_option(read):
    assert "encoding=" in read("Глубина,y\n1,2\n", "cp1251").notices[0]
    assert read("Глубина,y\n1,2\n", "cp1251", encoding="cp1251").headings[0] == "Глубина"
    with pytest.raises(TableError, match="encoding="):
        read("Höhe,y\n1,2\n", "cp1252", encoding="utf-8")


@pytest.mark.parametrize(
    ("kind", "words"),
    [
        ("footnotes", "notes: rows 6, 7"),
        ("totals", "totals: rows 5, 6"),
        ("subtotal", "totals: row 4"),
        ("repeated headings", "headings: row 4"),
        ("second table", "header_row=6"),
    ],
)
def test_rows_that_are_not_data_are_named(read, kind, words):
    assert words in " ".join(read(SAME[kind]).notices)


def test_header_row_reaches_a_second_table_and_numeric_headings(read):
    assert read(SAME["second table"], header_row=6).column("mass").numbers.tolist() == [63.5]
    with pytest.raises(TableError, match="header_row="):
        read("0.075,2\n12,80\n15,85\n")
    assert read("0.075,2\n12,80\n15,85\n", header_row=1).headings == ["0.075", "2"]


@pytest.mark.parametrize("last", ["C,,,", "Trial pit 2,,,", "C,n/a,n/a,n/a", "C,lost,lost,lost"])
def test_a_last_row_without_numbers_is_still_a_row(read, last):
    assert read(CLEAN + last).row_numbers.tolist() == [2, 3, 4, 5]


def test_a_first_row_without_numbers_is_still_a_row(read):
    table = read(HEADINGS + "Z,n/a,-,\n" + ROWS)
    assert (table.headings, len(table)) == (list(EXPECTED), 4)


def test_a_kind_of_test_may_be_called_total(read):
    assert len(read("Kind,c\nEffective,1\nTotal,2\nTotal,3\nEffective,4\nTotal,5\n")) == 5


def test_headings_that_are_also_units(read):
    assert read("Pile tests\nN,m\n1,2\n3,4\n").headings == ["N", "m"]


def test_a_logger_file_separated_by_spaces(read):
    assert contents(read("  t   q\n 0.1  12\n 0.2 -13\n")) == {"t": [0.1, 0.2], "q": [12, -13]}
    with pytest.raises(TableError, match="fields"):
        read("t (s) q (kPa)\n0.1 12\n0.2 13\n")


@pytest.mark.parametrize(
    ("text", "point", "comma"),
    [('a,b\n"1,234",1\n5,2\n', 1234, 1.234), ("a;b\n1.234;1\n5;2\n", 1.234, 1234)],
)
def test_an_ambiguous_number_needs_the_option(read, text, point, comma):
    table = read(text)
    assert table.column("b").numbers.tolist() == [1, 2]
    with pytest.raises(TableError, match=r"Row 2, a: .*could be.*decimal="):
        table.column("a").problems()
    assert read(text, decimal="point").column("a").numbers[0] == point
    assert read(text, decimal="comma").column("a").numbers[0] == comma


@pytest.mark.parametrize(
    ("cell", "reason"),
    [
        ("", "blank"),
        ("n/a", "missing"),
        ("NaN", "missing"),
        (">50", "bound"),
        ("#DIV/0!", "error"),
        ("-9999", "missing"),
        ("-999", "missing"),
        ("9999", "missing"),
        ("50/70mm", "not a number"),
        ("(12)", "not a number"),
        ("12-", "not a number"),
        ("1_000", "not a number"),
        ("10²", "not a number"),
        ("1e999", "not a number"),
        ("2024-03-01", "date"),
        ("3-Apr", "date"),
        ("35%", "per cent"),
        ('"2,5"', "decimal mark"),
        ("12 ft", "in ft"),
    ],
)
def test_a_bad_cell_is_reported_and_the_column_stays_numeric(read, cell, reason):
    column = read(f"x (m),y\n1.5,1\n\n{cell},2\n2.5,3\n3.5,4\n").column("x")
    (problem,) = column.problems()
    assert (problem.row, problem.column) == (4, "x (m)")
    assert reason in problem.reason
    assert column.is_numeric
    assert column.numbers[[0, 2, 3]].tolist() == [1.5, 2.5, 3.5]


def test_a_column_that_is_mostly_refusals_stays_numeric(read):
    assert read("N,y\n>50,1\n50/70mm,2\n50/20mm,3\n12,4\n").column("N").is_numeric


def test_a_void_marker_among_like_values_is_a_number(read):
    assert read("M,y\n-999,1\n-1200,2\n-800,3\n-30,4\n").column("M").problems() == []
    assert read("M,y\n-9999,1\n0,2\n", voids=()).column("M").problems() == []
    assert read("M,y\n-9999,1\n0,2\n", voids=(0,)).column("M").problems()[0].row == 3


def test_units_typed_in_the_cells_become_the_unit(read):
    column = read("Depth,y\n1 ft,1\n2 ft,2\n3 m,3\n").column("depth")
    assert (column.unit, column.numbers.tolist()) == ("ft", [1, 2, math.inf])


def test_a_repeated_heading_is_chosen_by_number(read):
    table = read("Su (kPa),Su (kPa),y\n1,2,3\n")
    with pytest.raises(TableError, match=r"repeated heading.*Su#1 \(kPa\)"):
        table.column("su")
    assert table.column("Su#2").numbers.tolist() == [2]


def test_blanks_are_filled_down_only_when_asked(read):
    text = "Hole,x\nA,1\n,2\nB,3\n"
    assert read(text).column("hole").texts == ["A", "", "B"]
    assert read(text, fill_down=("hole",)).column("hole").texts == ["A", "A", "B"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "empty"),
        (HEADINGS, "no rows"),
        (CLEAN.replace("1200.5", "1,200.5"), "Row 2 .* 5 fields"),
        ("x,y,remark\n1,2,\n1,200,3,\n4,5,\n", "Row 3 .* 4 fields"),
        (CLEAN.replace("A,3", '"A,3'), "Line 3 .* quotation mark"),
        ('"GROUP","PROJ"\n"HEADING","PROJ_ID"\n', "AGS"),
        ("<html><table><tr><td>1", "not a table"),
        ("\x00\x01\x02\x03\x07" * 50, "neither text"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(read, text, words):
    with pytest.raises(TableError, match=words):
        read(text)


@pytest.mark.parametrize(
    "options",
    [
        {"decimal": ";"},
        {"encoding": "ansii"},
        {"delimiter": "ab"},
        {"header_row": 0},
        {"sheet": "A"},
    ],
)
def test_bad_options_are_refused(read, options):
    with pytest.raises(OptionError):
        read(CLEAN, **options)


FINITE = st.floats(-90, 900).map(lambda value: round(value, 4))


@given(st.lists(st.tuples(FINITE, FINITE), max_size=9), st.sampled_from(",;\t"), st.booleans())
def test_numbers_survive_any_delimiter_and_decimal_mark(tmp_path_factory, rows, delimiter, comma):
    rows = [*rows, (0.5, 0.25)]
    text = io.StringIO()
    spelled = [[repr(v).replace(".", ",") if comma else repr(v) for v in row] for row in rows]
    csv.writer(text, delimiter=delimiter).writerows([["a", "b"], *spelled])
    path = tmp_path_factory.getbasetemp() / "numbers.csv"
    path.write_text(text.getvalue(), newline="")
    assert np.array_equal(np.transpose([c.numbers for c in read_table(path).columns]), rows)


@given(
    st.lists(st.sampled_from([*',,;\t\n\n\n"# -%.', "1", "2.5", "x", "m", "Total"]), max_size=40)
)
def test_any_text_gives_a_table_or_a_plain_refusal(tmp_path_factory, pieces):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text("".join(pieces))
    try:
        table = read_table(path)
        assert all(len(column.numbers) == len(table) > 0 for column in table.columns)
    except TableError as error:
        assert str(error).endswith(".")


@pytest.mark.parametrize(
    "line", ["# note", "// gain 2, offset 3, rate 4, of 5", "Gain{}2", "Rig A"]
)
@pytest.mark.parametrize("table", [CLEAN, EUROPEAN, CLEAN.replace(",", "\t")])
def test_headings_under_a_long_preamble(read, line, table):
    found = read(f"{line.format(table[4])}\n" * 250 + table + table.split("\n", 1)[1] * 9)
    assert found.row_numbers[0] == 252
    assert contents(found) == {heading: cells * 10 for heading, cells in EXPECTED.items()}


@pytest.mark.parametrize(
    ("top", "headings"),
    [
        (
            "Before,,After,,Result\nw (%),e,w (%),e,Cc",
            ["Before w (%)", "Before e", "After w (%)", "After e", "Cc"],
        ),
        (
            "w (%),,Su (kPa),,Cc\ntop,base,top,base,",
            ["w top (%)", "w base (%)", "Su top (kPa)", "Su base (kPa)", "Cc"],
        ),
        (
            "Before,,After,,\nw,e,w,e,Cc\n%,-,%,-,-",
            ["Before w (%)", "Before e", "After w (%)", "After e", "Cc"],
        ),
    ],
)
def test_repeated_headings_take_the_names_of_their_groups(read, top, headings):
    assert read(f"{top}\n34.8,1.17,28.7,0.77,0.3\n58.9,0.9,23.4,0.83,0.14\n").headings == headings
