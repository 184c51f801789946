"""A model's place in a workbook: its named functions, its sheets of constants and its record."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from plainfit.errors import ExportError
from plainfit.expression import ConstantTable
from plainfit.expression.box_trees import NO_LIMIT
from plainfit.model import Model, Step
from plainfit.options import option
from plainfit.printing.excel import DefinedName, ExcelPrinter, check_function_name, column_names
from plainfit.sheets.engine import styles
from plainfit.sheets.engine.book import Book, Sheet

MAX_TABLE_ROWS = 60_000
MAX_TABLE_CELLS = 1_500_000
_PRINTED_ROWS, _PRINTED_COLUMNS = 30, 10  # what fits on the page that its title takes anyway


@dataclass(frozen=True)
class LiveModel:
    """What formulas need to calculate a model. `cells` holds coefficients that have a cell."""

    model: Model
    steps: tuple[Step, ...]
    cells: Mapping[str, str] = field(default_factory=dict)

    def printer(self, references: Mapping[str, str]) -> ExcelPrinter:
        return ExcelPrinter({**self.cells, **references}, column_names(self.model))


def check_size(model: Model) -> None:
    """Refuse a black box that would make a workbook too slow to use."""
    rows = sum(len(table.values) for table in model.tables.values())
    cells, size_setting = model.numbers_in_tables, model.provenance.size_setting
    if rows > MAX_TABLE_ROWS or cells > MAX_TABLE_CELLS:
        setting = f" with {option('settings', {size_setting: ...})}" if size_setting else ""
        raise ExportError(
            f"{model.name} has {rows:,} rows of constants ({cells:,} numbers), and a usable "
            f"workbook holds {MAX_TABLE_ROWS:,} ({MAX_TABLE_CELLS:,}). Fit a smaller model"
            f"{setting}, or save this one as .json and call it through the add-in."
        )


def add_model(book: Book, model: Model) -> LiveModel:
    """Write the model's constants. Saving the book then defines its functions and embeds it."""
    check_size(model)
    check_function_name(model.name)
    for table in model.tables.values():
        write_constants(book, model, table)
    book.models.append(model)
    return LiveModel(model, model.steps)


def write_constants(
    book: Book, model: Model, table: ConstantTable, kind: str = "Constants"
) -> Sheet:
    """A sheet called `kind` for one table, with a defined name for each column."""
    sheet = book.sheet(kind, landscape=len(table.columns) > 4, appendix=True)
    span = min(max(6, len(table.columns) + 1), _PRINTED_COLUMNS + 1)
    about = (
        f"{table.meaning} The formulas know each column by a name that "
        f"starts with {model.name}_{table.name}_."
    )
    is_printed = len(table.values) <= _PRINTED_ROWS and len(table.columns) <= _PRINTED_COLUMNS
    about += "" if is_printed else f" Its {len(table.values):,} rows are left out of the print."
    top = sheet.title(f"{kind} of {model.name}: {table.name}", about.strip(), span) + 1
    sheet.print_to = None if is_printed else (top - 2, span - 1)
    sheet.write_row(top - 1, ["Row", *table.columns], styles.NUMBER_HEADING)
    sheet.set_widths([8, *(max(19, len(column) + 2) for column in table.columns)])
    sheet.freeze = (top, 1)
    for index, numbers in enumerate(table.values.tolist()):
        sheet.write_row(top + index, [index + 1, *numbers], styles.NUMBER)
    open_limit = {"type": "cell", "criteria": "not between", "format": {"font_color": styles.RULE}}
    open_limit |= {"minimum": f"{-NO_LIMIT / 10:G}", "maximum": f"{NO_LIMIT / 10:G}"}
    numbers_area = sheet.area(top, 1, top + len(table.values) - 1, len(table.columns))
    sheet.conditional_formats.append((numbers_area, open_limit))
    names = column_names(model, [*{**model.tables, table.name: table}.values()])
    for index, column in enumerate(table.columns, 1):
        cells = sheet.column(index, top, len(table.values))
        book.define(DefinedName(names[table.name, column], str(cells)))
    return sheet
