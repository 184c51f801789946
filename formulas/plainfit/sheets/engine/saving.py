"""Checking, recalculating and saving a Book, so that every formula has the right cached value."""

import re

import ironcalc

from plainfit.errors import ExportError
from plainfit.files import PathLike, sealed, write_whole
from plainfit.model.file import to_json
from plainfit.printing.excel import check_formula, named_functions
from plainfit.printing.excel.descent import split_tables
from plainfit.printing.excel.lambdas import function_purposes
from plainfit.sheets.engine import styles
from plainfit.sheets.engine.blocks import Block
from plainfit.sheets.engine.book import PASS, Book, Cell, Sheet, Value, address
from plainfit.sheets.engine.embedded import MODELS, RECORDS_SHEET, record_rows
from plainfit.sheets.engine.live import write_constants
from plainfit.sheets.engine.manifest import MANIFEST, manifest_text
from plainfit.sheets.engine.paging import stamp_pages
from plainfit.sheets.engine.writer import to_xlsx

_PART = re.compile(r"_PART_\d+$")
_UNREADABLE = ("#ERROR!", "#NAME?", "#REF!", "#CIRC!", "#N/IMPL!")


def engine_for(book: Book, *, functions: bool = False) -> ironcalc.Model:
    """The book in IronCalc. LAMBDAs are slow to define, so unused ones need `functions`."""
    engine = ironcalc.create("plainfit", "en", "UTC", "en")
    engine.rename_sheet(0, book.sheets[0].name)
    for sheet in book.sheets[1:]:
        engine.add_sheet(sheet.name)
    called = _called(book)
    for name in book.names.values():
        check_formula(name.formula, name.name)
        if functions or "LAMBDA(" not in name.formula or _PART.sub("", name.name) in called:
            engine.new_defined_name(name.name, None, name.formula)
    for index, sheet in enumerate(book.sheets):
        for (row, column), cell in sheet.cells.items():
            if row in sheet.spare_rows:
                continue
            if cell.formula:
                check_formula(cell.formula.text, f"A cell of the sheet {sheet.name}")
            _enter(engine, (index, row + 1, column + 1), cell)
        if sheet.block:
            _enter_block(engine, index, sheet.block, f"A cell of the sheet {sheet.name}")
    engine.evaluate()
    return engine


def _enter_block(engine: ironcalc.Model, index: int, block: Block, where: str) -> None:
    for at, column in block.columns.items():
        if isinstance(column.values, list):
            formulas = list(block.formulas(at))
            check_formula(formulas[-1], where)  # the others differ only by having lower rows
            for row, formula in zip(block.rows, formulas, strict=True):
                engine.update_cell_with_formula(index, row + 1, at + 1, "=" + formula)
        else:
            for row, number in zip(block.rows, column.contents, strict=True):
                engine.update_cell_with_number(index, row + 1, at + 1, number)


def _called(book: Book) -> set[str]:
    """The functions that the self-check calls, which it does as MAP(..., NAME)."""
    formulas = (cell.formula for sheet in book.sheets for cell in sheet.cells.values())
    calls = (formula.text for formula in formulas if formula and "MAP(" in formula.text)
    return {word for text in calls for word in re.findall(r"\w+", text)}


def define_functions(book: Book) -> None:
    """The models' LAMBDAs. They come last, since their parameters must avoid every other name."""
    for model in book.models:
        for table in split_tables(model).values():
            write_constants(book, model, table, "Splits").hidden = True  # no cell reads it
    names = [*book.names, *(name for model in book.models for name in function_purposes(model))]
    for model in book.models:
        for function in named_functions(model, neighbours=names):
            book.define(function)


def calculate(book: Book) -> None:
    """Give every formula cell its value, as IronCalc finds it."""
    engine = engine_for(book)

    def result(index: int, row: int, column: int) -> Value:
        sheet = book.sheets[index]
        source = sheet.spare_rows.stop if row in sheet.spare_rows else row
        value: Value = engine.get_cell_value(index, source + 1, column + 1)
        if isinstance(value, str) and value in _UNREADABLE:
            raise ExportError(f"{sheet.prefix}{address(row, column)} gives {value}.")
        return 0.0 if value is None else value

    for index, sheet in enumerate(book.sheets):
        for (row, column), cell in sheet.cells.items():
            if cell.formula:
                cell.value = result(index, row, column)
        if block := sheet.block:
            for at, (values, _, _) in block.columns.items():
                if isinstance(values, list):
                    values[:] = (result(index, row, at) for row in block.rows)


def _enter(engine: ironcalc.Model, place: tuple[int, int, int], cell: Cell) -> None:
    if cell.formula and cell.formula.known is None:
        engine.update_cell_with_formula(*place, "=" + cell.formula.text)
        return
    value = cell.formula.known if cell.formula else cell.value
    if isinstance(value, str):
        engine.update_cell_with_text(*place, value)
    elif isinstance(value, bool):
        engine.update_cell_with_bool(*place, value)
    elif value is not None:
        engine.update_cell_with_number(*place, value)


def _records_sheet(book: Book) -> Sheet:
    sheet = Sheet(book, RECORDS_SHEET, hidden=True)
    records = {MODELS: to_json(book.models)} if book.models else {}
    records[MANIFEST] = manifest_text(book, records.get(MODELS, ""))
    for row, contents in enumerate(record_rows(records)):
        sheet.write_row(row, contents, styles.PLAIN)
    return sheet


def save(book: Book, path: PathLike) -> None:
    """Write the workbook whole, and only if its own checks pass."""
    define_functions(book)
    stamp_pages(book)
    calculate(book)
    for sheet, row, column in book.must_pass:
        if not str(sheet.cells[row, column].value).startswith(PASS):
            raise ExportError(
                "The workbook's formulas do not reproduce the model to nine digits, so it was not "
                "written. The equation probably subtracts terms that are nearly equal."
            )
    write_whole(path, sealed(to_xlsx(book, [_records_sheet(book)])))
