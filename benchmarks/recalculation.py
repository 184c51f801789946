"""Recalculating each kind of workbook with 1,000 rows in use, in IronCalc and LibreOffice.

    python benchmarks/recalculation.py

LibreOffice's time is to load, recalculate and save, less the same for a one-row workbook.
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import plainfit
from interfaces import write_inputs
from plainfit.assessment.explanation.cases import shown_cases
from plainfit.sheets.engine.saving import save
from plainfit.sheets.pages.model_book import model_book
from suite import cpu_seconds

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from engines import IronCalc, libreoffice_convert

ROWS = 1_000


def filled(model, path, rows=ROWS):
    """The model's workbook with a case in every row of Calculate."""
    book = model_book([model], rows=rows)
    sheet, case = next(s for s in book.sheets if s.name == "Calculate"), shown_cases(model)[0]
    for (_, column), cell in sheet.cells.items():
        if cell.entry:
            cell.value = case[column]
    save(book, path)
    return path


def workbooks(folder):
    write_inputs(folder)
    for name in ("CAPACITY_ENERGY", "PILE_LATERAL_HANSEN"):
        yield name, filled(plainfit.load(name), folder / "book.xlsx")
    for kind in ("auto", "mars", "gp", "brnn", "gpr", "xgboost", "forest"):
        model = plainfit.fit(folder / "small.csv", target="y", model=kind)
        rows = 50 if kind == "forest" else ROWS  # IronCalc takes minutes over 1,000
        yield f"{kind}, {rows:,} rows", filled(model, folder / "book.xlsx", rows)
    table = np.genfromtxt(folder / "large.csv", delimiter=",", names=True, max_rows=ROWS)
    columns = {name: table[name] for name in table.dtype.names}
    plainfit.compare(
        columns, target="y", models=["mars", "ridge", "gp"], output=folder / "book.xlsx"
    )
    yield "comparison of three models", folder / "book.xlsx"
    earthquake = {"magnitude": 7, "pga": 0.3, "water_table": 2}
    plainfit.borehole(folder / "site.csv", output=folder / "book.xlsx", **earthquake)
    yield "site of 50 boreholes", folder / "book.xlsx"
    lines = (folder / "record.csv").read_text().splitlines()[: ROWS + 1]
    (folder / "short.csv").write_text("\n".join(lines))
    plainfit.energy(
        folder / "short.csv", stress="tau_kPa", strain="gamma_pct", output=folder / "book.xlsx"
    )
    yield "cyclic test", folder / "book.xlsx"


def office_seconds(path, folder):
    start = time.monotonic()
    libreoffice_convert([path], "xlsx", folder / "saved")
    return time.monotonic() - start


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        small = plainfit.export("SPT_CRR", folder / "one.xlsx", rows=1)
        starting = min(office_seconds(small, folder) for _ in range(3))
        print("| workbook | IronCalc, s | LibreOffice, s |\n|---|---|---|")
        for title, path in workbooks(folder):
            iron = cpu_seconds(IronCalc(path).engine.evaluate)
            print(
                f"| {title} | {iron:.2f} | {max(0, office_seconds(path, folder) - starting):.1f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
