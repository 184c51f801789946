"""Models as cell formulas and named LAMBDAs."""

from plainfit.printing.excel.formula import ExcelPrinter, cell_formula, text_literal
from plainfit.printing.excel.lambdas import (
    DefinedName,
    column_names,
    function_tables,
    named_functions,
)
from plainfit.printing.excel.limits import check_formula, check_function_name, function_name_for
from plainfit.printing.excel.splitting import inlined
