"""Checking, recalculating and saving a Book, so that every formula has the right cached value."""

import ironcalc

from plainfit.errors import ExportError
from plainfit.expression import ConstantTable
from plainfit.files import PathLike, sealed, write_whole
from plainfit.model import Model
from plainfit.model.file import to_json
from plainfit.printing.excel import DefinedName, check_formula, column_names, named_functions
from plainfit.printing.excel.descent import split_tables
from plainfit.printing.excel.lambdas import function_purposes
from plainfit.sheets.engine import styles
from plainfit.sheets.engine.book import PASS, Book, Cell, Sheet, address
from plainfit.sheets.engine.embedded import MODELS, RECORDS_SHEET, record_rows
from plainfit.sheets.engine.manifest import MANIFEST, manifest_text
from plainfit.sheets.engine.paging import stamp_pages
from plainfit.sheets.engine.writer import to_xlsx

_UNREADABLE = ("#ERROR!", "#NAME?", "#REF!", "#CIRC!", "#N/IMPL!")


def engine_for(book: Book, *, functions: bool = False) -> ironcalc.Model:
    """The book in IronCalc. Without `functions` it lacks the LAMBDAs, which are slow to define."""
    engine = ironcalc.create("plainfit", "en", "UTC", "en")
    engine.rename_sheet(0, book.sheets[0].name)
    for sheet in book.sheets[1:]:
        engine.add_sheet(sheet.name)
    for name in book.names.values():
        check_formula(name.formula, name.name)
        if functions or "LAMBDA(" not in name.formula:
            engine.new_defined_name(name.name, None, name.formula)
    for index, sheet in enumerate(book.sheets):
        for (row, column), cell in sheet.cells.items():
            if cell.formula:
                check_formula(cell.formula.text, f"A cell of the sheet {sheet.name}")
            _enter(engine, (index, row + 1, column + 1), cell)
    engine.evaluate()
    return engine


def define_functions(book: Book) -> None:
    """The models' LAMBDAs. They come last, since their parameters must avoid every other name."""
    for model in book.models:
        for table in split_tables(model).values():
            _write_splits(book, model, table)
    names = [*book.names, *(name for model in book.models for name in function_purposes(model))]
    for model in book.models:
        for function in named_functions(model, neighbours=names):
            book.define(function)


def _write_splits(book: Book, model: Model, table: ConstantTable) -> None:
    """Only the LAMBDAs read this table, so its rows are not printed."""
    sheet, span = book.sheet("Splits", appendix=True), len(table.columns) + 1
    top = sheet.title(f"Splits of {model.name}", table.meaning, span) + 1
    sheet.set_widths([19] * span)
    sheet.freeze, sheet.print_to = (top, 0), (top - 2, span - 1)
    sheet.write_row(top - 1, ["Row", *table.columns], styles.NUMBER_HEADING)
    for index, numbers in enumerate(table.values.tolist()):
        sheet.write_row(top + index, [index + 1, *numbers], styles.NUMBER)
    for column, name in enumerate(column_names(model, [table]).values(), 1):
        book.define(DefinedName(name, str(sheet.column(column, top, len(table.values)))))


def calculate(book: Book) -> None:
    """Give every formula cell its value, as IronCalc finds it."""
    engine = engine_for(book, functions=True)
    for index, sheet in enumerate(book.sheets):
        for (row, column), cell in sheet.cells.items():
            if cell.formula:
                value = engine.get_cell_value(index, row + 1, column + 1)
                if value in _UNREADABLE:
                    raise ExportError(f"{sheet.prefix}{address(row, column)} gives {value}.")
                cell.value = 0.0 if value is None else value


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
