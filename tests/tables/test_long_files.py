"""polars splits a long file and `csv` a short one. Both must give the same table."""

import random
import subprocess
import sys

import numpy as np
import pytest

from plainfit.errors import TableError
from plainfit.tables import ReadOptions, delimited, long_files, read_table, records
from plainfit.tables.texts import LongTexts

ODD_CELLS = [
    *(
        "",
        " ",
        "n/a",
        "-",
        ">50",
        "#DIV/0!",
        "-9999",
        "999",
        "35%",
        "1.5 m",
        "nan",
        "-inf",
        "1e999",
    ),
    *("1,234", "1.234", "1.234,5", "1,234.5", "1,23,456", "1 234", "−3", "９", "1_0", "+.5", "5."),
    *(" 7 ", "\u00a08", "\t", "'4", "-0", "1e-3", "1E+04", "e5", "12-", "0x1F", "1.2.2024", "Löss"),
    *("1.5.", "1,5", "1.5", "1.234.567", "1 234,567", "'1,234", "2 %", "1,5%", "%", "sand ", "1d2"),
    *("모래", "٣", "5²", "\u200b6", "<0.5"),
    *("9007199254740993", "2.2250738585072011e-308", "a;b", 'a 4" tube', "two\nlines", "Total"),
]
ODD_LINES = ["", " ", "# note", "Checked by RK", "Mean{0}1{0}2", "{0}{0}", "1{0}2", "x{0}y{0}z"]
NOT_RFC_4180 = ['4" tube', ' "a"', '"a" ', '"open', "a\rb", "\x1f1"]
STYLES = [
    "{:.0f}",
    "{:.3f}",
    "{:.2f}",
    "{!r}",
    "{:.4e}",
    "{:.1f}%",
    "{:.1f} m",
    "BH-{:.0f}",
    " {:g}",
    "{:.3e}",
    "{:.0f}",
    "{:.1f} ",
]
# So that a file of a few lines takes each way that a long one can.
THRESHOLDS = {
    (long_files, "_CLEAN"): [0, 0.5, 0.5, 0.98],
    (long_files, "_ROWS_SAMPLED"): [1, 200],
    (long_files, "_ROWS_AT_EACH_END"): [1, 750],
    (long_files, "_MOST_KEPT"): [0, 1, 1],
    (records, "_BLOCK"): [64, 2**18],
}


def random_file(rng):
    delimiter, mark = rng.choice(
        [",.", ",.", ";,", ";,", ";.", "\t.", "\t,", "|.", ",,", " .", " ,"]
    )
    styles = rng.choices(STYLES, k=rng.randint(1, 5))
    dirt, quote_all = rng.choice([0, 0.03, 0.3]), rng.random() < 0.15

    def cell(style):
        text = style.format(rng.uniform(-20, 200)).replace(".", mark)
        text = rng.choice(ODD_CELLS) if rng.random() < dirt else text
        if delimiter == " " and dirt < 0.3:
            return " " * rng.randrange(3) + text + " " * rng.randrange(2)
        if quote_all or set(text) & {delimiter, '"', "\n"}:
            return '"' + text.replace('"', '""') + '"'
        return text

    headings = delimiter.join(f"c{n} (m)" for n in range(len(styles)))
    lines = [delimiter.join(map(cell, styles)) for _ in range(rng.randint(1, 25))]
    for _ in range(rng.choice([0, 0, 1, 3])):
        odd = rng.choice([*ODD_LINES, headings, rng.choice(NOT_RFC_4180)]).format(delimiter)
        lines.insert(rng.choice([len(lines), rng.randrange(len(lines))]), odd)
    above = rng.choice([[], [], ["Site 12", ""], ["", "Job, 7"], [f"sep={delimiter}"]])
    ending = rng.choice(["\n", "\r\n"])
    text = ending.join([*above, headings, *lines]) + ending * rng.randint(0, 2)
    return text.encode(rng.choice(["utf-8", "utf-8", "utf-8-sig", "utf-16", "cp1252"]), "replace")


def described(column):
    try:
        numbers = (column.numbers.tobytes(), column.problems(), column.decimal_mark)
    except TableError as error:
        numbers = str(error)
    return column.heading, column.unit, column.is_numeric, column.texts, numbers


def outcome(path, options):
    try:
        table = read_table(path, options)
    except TableError as error:
        return str(error), False
    rows = (table.row_numbers.tolist(), table.notices, table.preamble)
    return (rows, list(map(described, table.columns))), type(table.columns[0].cells) is LongTexts


def test_both_readers_give_the_same_table(tmp_path, monkeypatch):
    path, by_polars, count = tmp_path / "t.csv", 0, 300
    for seed in range(count):
        rng = random.Random(seed)
        path.write_bytes(random_file(rng))
        options = rng.choice(
            [{}, {}, {}, {"decimal": ","}, {"decimal": "."}, {"fill_down": ("c0",)}]
        )
        monkeypatch.setattr(delimited, "LONG_FILE_BYTES", 10**9)
        expected, _ = outcome(path, ReadOptions(**options))
        monkeypatch.setattr(delimited, "LONG_FILE_BYTES", 0)
        for (module, name), choices in THRESHOLDS.items():
            monkeypatch.setattr(module, name, rng.choice(choices))
        found, is_long = outcome(path, ReadOptions(**options))
        assert found == expected, (seed, path.read_bytes())
        by_polars += is_long
    assert by_polars > 0.65 * count


@pytest.mark.parametrize(("delimiter", "mark"), [",.", ";,"])
def test_a_long_file_keeps_every_digit_and_names_its_bad_cell(tmp_path, delimiter, mark):
    values = np.random.default_rng(0).lognormal(0, 2, 60_000)
    lines = [f'"A\n{n}"{delimiter}{v!r}'.replace(".", mark) for n, v in enumerate(values.tolist())]
    lines[50_000], values[50_000] = f"B{delimiter}>50", np.inf
    (tmp_path / "t.csv").write_text("\n".join(["Title", "", f"Hole{delimiter}x", *lines]))
    hole, x = read_table(tmp_path / "t.csv").columns
    assert isinstance(x.cells, LongTexts)
    assert np.array_equal(x.numbers, values)
    assert [(problem.row, problem.text) for problem in x.problems()] == [(50_004, ">50")]
    assert hole.texts[49_999:50_001] == ["A\n49999", "B"]


@pytest.mark.parametrize(
    ("late", "numbers"), [("0,5", [1.234, 0.5]), ("1.000.000", [1.234, 1e6]), ("0.5", [1234, 0.5])]
)
def test_one_late_cell_can_settle_the_decimal_mark(tmp_path, late, numbers):
    (tmp_path / "t.csv").write_text("n;x\n" + "7;1,234\n" * 150_000 + f"7;{late}\n" + "7;1\n" * 999)
    assert read_table(tmp_path / "t.csv").column("x").numbers[[0, 150_000]].tolist() == numbers


def test_a_late_byte_that_is_not_utf_8_names_the_option(tmp_path):
    (tmp_path / "t.csv").write_bytes(b"x,soil\n" + b"1.5,sand\n" * 150_000 + b"2,L\xf6ss\n")
    assert read_table(tmp_path / "t.csv").column("soil").text(150_000) == "Löss"
    with pytest.raises(TableError, match="encoding="):
        read_table(tmp_path / "t.csv", ReadOptions(encoding="utf-8"))


def test_a_short_file_does_not_load_polars(tmp_path):
    (tmp_path / "t.csv").write_text("x,y\n1,2\n")
    code = "import sys, plainfit; plainfit.read_table(sys.argv[1]); print('polars' in sys.modules)"
    command = [sys.executable, "-c", code, tmp_path / "t.csv"]
    assert subprocess.check_output(command, text=True).strip() == "False"
