"""Run by the system's Python, which has `uno`: calls macro functions from LibreOffice cells.

Arguments: soffice, a scratch folder. Reads {"file", "rows", "formulas", "arrays"} jobs as JSON
lines, and answers each with a line of results: a number, text, {"error": code} or an array's list.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import uno
from com.sun.star.beans import PropertyValue
from com.sun.star.connection import NoConnectException

ALWAYS_RUN_MACROS = 4
TEXT_RESULT = 2


def connect(pipe):
    local = uno.getComponentContext()
    resolver = local.ServiceManager.createInstance("com.sun.star.bridge.UnoUrlResolver")
    for _ in range(1200):
        try:
            context = resolver.resolve(f"uno:pipe,name={pipe};urp;StarOffice.ComponentContext")
            return context.ServiceManager.createInstance("com.sun.star.frame.Desktop")
        except NoConnectException:
            time.sleep(0.1)
    raise TimeoutError("LibreOffice did not start")


def result(cell):
    if cell.getError():
        return {"error": cell.getError()}
    return cell.String if cell.FormulaResultType2 == TEXT_RESULT else cell.Value


def grid(rows, columns):
    return [(row, column) for row in range(rows) for column in range(columns)]


def calculate(desktop, job):
    options = {
        "Hidden": True,
        "MacroExecutionMode": ALWAYS_RUN_MACROS,
        "FilterName": "Calc MS Excel 2007 VBA XML",
    }
    properties = [PropertyValue(Name=name, Value=value) for name, value in options.items()]
    book = desktop.loadComponentFromURL(Path(job["file"]).as_uri(), "_blank", 0, properties)
    book.Sheets.insertNewByName("Cases", 0)
    sheet = book.Sheets.getByIndex(0)
    for row, values in enumerate(job["rows"]):
        for column, value in enumerate(values):
            if value is not None:
                kind = "String" if isinstance(value, str) else "Value"
                setattr(sheet.getCellByPosition(column, row), kind, value)
    cells = [sheet.getCellByPosition(100, row) for row in range(len(job["formulas"]))]
    for cell, formula in zip(cells, job["formulas"], strict=True):
        cell.Formula = formula
    results = [result(cell) for cell in cells]
    for index, (formula, rows, columns) in enumerate(job["arrays"]):
        left = 102 + 10 * index
        area = sheet.getCellRangeByPosition(left, 0, left + columns - 1, rows - 1)
        area.ArrayFormula = formula
        results.append([result(area.getCellByPosition(c, r)) for r, c in grid(rows, columns)])
    book.close(True)
    return results


def main(soffice, folder):
    pipe = f"plainfit_basic_{os.getpid()}"
    profile = f"-env:UserInstallation={Path(folder, 'profile').as_uri()}"
    command = [soffice, profile, "--headless", "--norestore", f"--accept=pipe,name={pipe};urp;"]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL):
        desktop = connect(pipe)
        try:
            for line in sys.stdin:
                print(json.dumps(calculate(desktop, json.loads(line))), flush=True)
        finally:
            desktop.terminate()


if __name__ == "__main__":
    main(*sys.argv[1:])
