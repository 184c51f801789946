"""The Python behind the PF_ worksheet functions, which `interface.FUNCTIONS` names.

A numeric result's NaN becomes #N/A in the VBA that calls it, and so does a refusal's text.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np
import xlwings as xw

from plainfit.errors import ModelError, OptionError, PlainfitError
from plainfit.expression import Floats
from plainfit.fitting.kinds import DEFAULT_KIND
from plainfit.model import LOWER, REFUSED, UPPER
from plainfit.options import spelling
from plainfit_addin import answers
from plainfit_addin.cells import argument_matrix, as_rows, table_rows
from plainfit_addin.store import find_model, fit_handle


def _refusing(function: Callable[..., Any]) -> Any:
    """An exception would put its traceback in the cell."""

    @wraps(function)
    def answer(*arguments: Any) -> Any:
        try:
            with spelling(answers.in_excel):
                return function(*arguments)
        except (PlainfitError, OSError) as error:
            return [[f"{REFUSED} {error}"]]

    return answer


def _on_rows(function: Any) -> Any:
    """Leave out xlwings' cell-by-cell conversion, which takes longer than most predictions."""
    return xw.func(xw.arg("inputs", "raw")(xw.ret("raw")(_refusing(function))))


def _on_table(function: Any) -> Any:
    on_data = xw.arg("data", ndim=2, err_to_str=True)
    return xw.func(on_data(_refusing(function)), call_in_wizard=False)


def _on_model(function: Any) -> Any:
    return xw.func(_refusing(function))


def _heading(cell: Any, name: str) -> str:
    if not isinstance(cell, str | float):
        raise OptionError(f"{name} must be one piece of text.")
    return cell.strip() if isinstance(cell, str) else f"{cell:.15g}"


def _numbers(*columns: Floats) -> Any:
    table = np.column_stack(columns)
    cells = table.astype(object)
    cells[np.isnan(table)] = ""
    return cells.tolist()


@_on_table
def fit_table(data: Any, target: Any, kind: Any = None, use: Any = None, group: Any = None) -> Any:
    named = (cell for row in as_rows(use) for cell in row if cell is not None)
    rows, column = table_rows(data), _heading(target, "The target")
    is_equation = "=" in column and column not in rows[0] and not kind
    return fit_handle(
        rows,
        "" if is_equation else column,
        column if is_equation else _heading(kind or DEFAULT_KIND, "The kind"),
        [_heading(cell, "Each input") for cell in named],
        None if group is None else _heading(group, "The group"),
    )


@_on_rows
def predict_rows(model: Any, inputs: Any, folder: Any) -> Any:
    found = find_model(model, folder)
    return _numbers(found.predict(argument_matrix(found, inputs)))


@_on_rows
def interval_rows(model: Any, inputs: Any, folder: Any) -> Any:
    found = find_model(model, folder)
    others = found.assess(argument_matrix(found, inputs)).others
    if not {LOWER, UPPER} <= others.keys():
        raise ModelError(f"{found.name} has no prediction interval.")
    return _numbers(others[LOWER], others[UPPER])


@_on_rows
def status_rows(model: Any, inputs: Any, folder: Any) -> Any:
    found = find_model(model, folder)
    return answers.spill(zip(found.assess(argument_matrix(found, inputs)).status))


@_on_model
def equation_rows(model: Any, folder: Any) -> Any:
    return answers.spill(answers.equation(find_model(model, folder)))


@_on_model
def score_rows(model: Any, folder: Any) -> Any:
    return answers.spill(answers.scores(find_model(model, folder)))


@_on_model
def importance_rows(model: Any, folder: Any) -> Any:
    return answers.spill(answers.importance(find_model(model, folder)))
