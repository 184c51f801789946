"""Time and memory to read a table, beside pandas, and the refusals under a 2 GB memory cap.

    python benchmarks/reading.py [MOST_WORKBOOK_ROWS]

Each measurement runs in a process of its own, so that its peak memory is its own. It reads
the table twice, and the first time includes the imports. Linux only.
"""

import suite  # isort: skip

import json
import os
import re
import resource
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import numpy as np

SIZES = (10_000, 1_000_000)
HEADINGS = ["Borehole", "Depth (m)", "Unit weight (kN/m3)", "N", "CSR", "Settlement (mm)"]
CAP = 2 * 10**9
# How each kind of file is made from the plain one, and what pandas must be told to read it.
STYLES = {
    "commas": (str, {}),
    "semicolons": (
        lambda text: text.replace(",", ";").replace(".", ","),
        {"sep": ";", "decimal": ","},
    ),
    "title-bad-cells": (
        lambda text: "Site 12\n\n" + re.sub(r",[\d.]+(?=\nBH-\d+000,)", ",>50", text),
        {"skiprows": 2},
    ),
    "quotes-utf8-crlf": (
        lambda text: re.sub(r"BH-\d+", r'"\g<0>, Löss"', text).replace("\n", "\r\n"),
        {},
    ),
    "excel-european": (
        lambda text: "\ufeff" + text.replace(",", ";").replace(".", ",").replace("\n", "\r\n"),
        {"sep": ";", "decimal": ","},
    ),
    "whole-numbers": (lambda text: re.sub(r"\.\d+|BH-", "", text), {}),
    "all-quoted": (lambda text: re.sub(r"[^,\n]+", r'"\g<0>"', text), {}),
    "blanks": (lambda text: re.sub(r",[\d.]+5(?=\n)", ",", text), {}),
    "three-decimals": (lambda text: re.sub(r"(\.\d{3})\d", r"\1", text), {}),
    "two-columns": (lambda text: re.sub(r"(?m)^(?:[^,\n]*,){4}", "", text), {}),
    "all-digits": (lambda text: re.sub(r"\.\d+", r"\g<0>31415926535", text), {}),
}


def megabytes(field):
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1000


def measure(reader, path):
    """Run in the child process."""
    resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP))
    os.environ["POLARS_MAX_THREADS"] = "1"  # as pandas; each thread also counts against the cap
    outcome, columns = [], []

    def ours():
        from plainfit.errors import TableError
        from plainfit.tables import read_table

        try:
            table = read_table(path)
            columns.extend(c.numbers for c in table.columns if c.is_numeric)
        except TableError as error:
            outcome.append(str(error))

    def theirs():
        import pandas as pd

        options = STYLES[Path(path).stem][1] if Path(path).stem in STYLES else {}
        table = pd.read_excel(path) if path.endswith(".xlsx") else pd.read_csv(path, **options)
        columns.append(table)

    read = ours if reader == "plainfit" else theirs
    cold = suite.cpu_seconds(read)
    memory = megabytes("VmHWM")
    outcome.clear()
    columns.clear()
    seconds = suite.cpu_seconds(read)
    if reader != "plainfit":
        from pandas import to_numeric

        columns = columns[0].apply(to_numeric, errors="coerce").to_numpy().T
    total = sum(float(column[np.isfinite(column)].sum()) for column in columns)
    print(json.dumps([seconds, cold, memory, outcome[0] if outcome else total]))


def measured(reader, path, repeats=1):
    command = [sys.executable, "-W", "ignore", __file__, reader, path]
    runs = [json.loads(subprocess.check_output(command)) for _ in range(repeats)]
    return map(min, zip(*runs, strict=True))


def sample_rows(count):
    random = np.random.default_rng(0)
    numbers = random.uniform([0, 15, 1, 0.1, 0], [30, 22, 50, 0.5, 9], (count, 5)).round(4)
    return ([f"BH-{index // 20}", *row] for index, row in enumerate(numbers.tolist()))


def write_sample(path, count):
    if path.suffix == ".csv":
        text = "\n".join(",".join(map(str, row)) for row in [HEADINGS, *sample_rows(count)])
        path.write_bytes(STYLES[path.stem][0](text + "\n").encode())
        return
    import xlsxwriter

    with xlsxwriter.Workbook(path, {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, HEADINGS)
        for index, row in enumerate(sample_rows(count), 1):
            sheet.write_row(index, 0, row)


def swollen(path, part, marker, filler, millions):
    """A workbook with `filler` repeated so many million times before `marker` in one part."""
    write_sample(path, 3)
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in parts.items():
            cut = content.index(marker) if part in name else 0
            with archive.open(name, "w", force_zip64=True) as stream:
                stream.write(content[:cut])
                for _ in range(millions if cut else 0):
                    stream.write(filler * 10**6)
                stream.write(content[cut:])


def oversized(folder):
    text, book = folder / "t.csv", folder / "t.xlsx"
    with text.open("wb") as file:
        file.truncate(5 * 10**9)
    yield "a 5 GB file", text
    for name, content in {
        "40 million lines": lambda: b"1,2\n" * 40_000_000,
        "one line of 60 million fields": lambda: b"12," * 60_000_000,
        "one line of 19 million fields": lambda: b"123456789," * 19_000_000,
        "one cell of 190 MB": lambda: b"a,b\n1," + b"x" * 190_000_000,
        "2,000 headings over a million short rows": lambda: b"a," * 1999 + b"a" + b"\n1,2" * 10**6,
    }.items():
        text.write_bytes(content())
        yield name, text
    for name, *how in [
        ("a workbook that unpacks to 3 GB", "sheet1", b"</sheetData>", b" " * 100, 30),
        ("a sheet of 50 million rows", "sheet1", b"</sheetData>", b"<row/>", 50),
        ("a row of 19 million cells", "sheet1", b"</row>", b"<c><v>1</v></c>", 19),
        ("3 million styles", "styles", b"</cellXfs>", b"<xf/>", 3),
    ]:
        swollen(book, *how)
        yield name, book


def main(most_workbook_rows):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        print("| file | rows | s | MB | time ÷ pandas | with imports | memory ÷ pandas |")
        for path in (*(folder / f"{style}.csv" for style in STYLES), folder / "book.xlsx"):
            for rows in (n for n in SIZES if path.suffix == ".csv" or n <= most_workbook_rows):
                write_sample(path, rows)
                *ours, total = measured("plainfit", path, 3)
                *theirs, their_total = measured("pandas", path, 3)
                assert np.isclose(total, their_total, rtol=1e-9)
                ratios = " | ".join(f"{ratio:.2f}" for ratio in np.divide(ours, theirs))
                print(
                    f"| {path.name} | {rows:,} | {ours[0]:.2f} | {ours[2]:.0f} | {ratios} |",
                    flush=True,
                )
        print("\n| input | s | MB | message |")
        for case, path in oversized(folder):
            _, seconds, memory, message = measured("plainfit", path)
            print(f"| {case} | {seconds:.2f} | {memory:.0f} | {message} |", flush=True)


if __name__ == "__main__":
    if len(sys.argv) == 3:
        measure(*sys.argv[1:])
    else:
        main(int(sys.argv[1]) if sys.argv[1:] else SIZES[-1])
