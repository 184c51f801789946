"""Where a model's constants go in somebody else's workbook: a plain sheet for each table."""

from collections.abc import Iterable

from xlsxwriter.utility import xl_range_abs

from plainfit.expression import ConstantTable
from plainfit.expression.names import distinct
from plainfit.model import Model
from plainfit.printing.excel.lambdas import DefinedName, column_names, function_tables


def constants_sheets(
    model: Model, taken: Iterable[str]
) -> tuple[dict[str, ConstantTable], list[DefinedName]]:
    """The new sheets by title, and the names of their columns, under one row of headings."""
    tables = function_tables(model)
    titles = distinct([f"Constants_{model.name}"[:26]] * len(tables), taken)
    defined, names = column_names(model, tables), []
    for title, table in zip(titles, tables, strict=True):
        for index, column in enumerate(table.columns):
            cells = xl_range_abs(1, index, len(table.values), index)
            comment = f"Constants of {model.name}; not for use on their own."
            names.append(DefinedName(defined[table.name, column], f"'{title}'!{cells}", comment))
    return dict(zip(titles, tables, strict=True)), names
