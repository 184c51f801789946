"""Named functions over 10,000 rows against Python, and a forest's against summing its leaves.

npm install --prefix tests/node
python benchmarks/spilling.py
"""

import sys
import tempfile
import time
from pathlib import Path

import plainfit
from interfaces import write_inputs
from plainfit.assessment.explanation.cases import shown_cases
from plainfit.expression import format_number
from plainfit.printing.excel import ExcelPrinter, column_names
from suite import cpu_seconds

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from engines import IronCalc, Univer, typed_call
from samples import bearing
from spilled import assert_spills, mixed_rows

ROWS, CELLS = 10_000, 40


def columns(folder):
    print(f"| every function, {ROWS:,} rows | engine | equal to Python in, s |\n|---|---|---|")
    for model in (bearing(), plainfit.load("CAPACITY_ENERGY")):
        path = plainfit.export(model, folder / "book.xlsx", rows=1)
        for engine, tolerance in ((IronCalc, 1e-9), (Univer, 1e-6)):  # Univer rounds each step
            start = time.monotonic()
            assert_spills(engine(path).spill, model, mixed_rows(model, ROWS), tolerance)
            print(f"| {model.name} | {engine.__name__} | {time.monotonic() - start:.1f} |")


def forest(folder):
    write_inputs(folder)
    model = plainfit.fit(folder / "small.csv", target="y", model="forest")
    iron = IronCalc(plainfit.export(model, folder / "forest.xlsx", rows=1))
    for sheet in ("Start", "Calculate", "Audit", "Check"):
        iron.engine.delete_sheet(iron.sheets.index(sheet))
        iron.sheets.remove(sheet)
    case = shown_cases(model)[0]
    numbers = {x.symbol: format_number(v) for x, v in zip(model.inputs, case, strict=True)}
    summed = ExcelPrinter(numbers, column_names(model))(model.equation[0].expression)
    idle = cpu_seconds(iron.engine.evaluate)
    print("\n| a default forest in IronCalc | CPU a cell, ms |\n|---|---|")
    formulas = {"named function": typed_call(model.name, case), "one sum of leaves": f"={summed}"}
    for title, formula in formulas.items():
        iron.call(*[formula] * CELLS)
        print(f"| {title} | {1000 * (cpu_seconds(iron.engine.evaluate) - idle) / CELLS:.1f} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        forest(Path(name))
        columns(Path(name))
