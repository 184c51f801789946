"""The Python behind the PF_ worksheet functions, which `interface.FUNCTIONS` names.

A numeric result's NaN becomes #N/A in the VBA that calls it, and so does a refusal's text.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import xlwings as xw

from plainfit.errors import ModelError, OptionError, PlainfitError
from plainfit.expression import Floats
from plainfit.fitting.kinds import DEFAULT_KIND
from plainfit.model import LOWER, REFUSED, UPPER, Model, Prediction
from plainfit.options import spelling
from plainfit_addin import answers
from plainfit_addin.cells import argument_matrix, as_rows, table_rows
from plainfit_addin.store import find_model, fit_handle


def _or_refusal(answer: Callable[[], Any]) -> Any:
    """An exception would put its traceback in the cell."""
    try:
        with spelling(answers.in_excel):
            return answer()
    except (PlainfitError, OSError) as error:
        return [[f"{REFUSED} {error}"]]


def _on_rows(function: Any) -> Any:
    """Leave out xlwings' cell-by-cell conversion, which takes longer than most predictions."""
    return xw.func(xw.arg("inputs", "raw")(xw.ret("raw")(function)))


def _on_table(function: Any) -> Any:
    return xw.func(xw.arg("data", ndim=2, err_to_str=True)(function), call_in_wizard=False)


def _on_model(function: Any) -> Any:
    return xw.func(function)


def _heading(cell: Any, name: str) -> str:
    if not isinstance(cell, str | float):
        raise OptionError(f"{name} must be one piece of text.")
    return cell.strip() if isinstance(cell, str) else f"{cell:.15g}"


def _numbers(*columns: Floats) -> Any:
    table = np.column_stack(columns)
    cells = table.astype(object)
    cells[np.isnan(table)] = ""
    return cells.tolist()


def _assess(model: Model, inputs: Any) -> Prediction:
    return model.assess(argument_matrix(model, inputs))


@_on_table
def fit_table(data: Any, target: Any, kind: Any = None, use: Any = None, group: Any = None) -> Any:
    def handle() -> str:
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

    return _or_refusal(handle)


@_on_rows
def predict_rows(model: Any, inputs: Any, folder: Any) -> Any:
    def results() -> Any:
        found = find_model(model, folder)
        return _numbers(found.predict(argument_matrix(found, inputs)))

    return _or_refusal(results)


@_on_rows
def interval_rows(model: Any, inputs: Any, folder: Any) -> Any:
    def ends() -> Any:
        others = _assess(found := find_model(model, folder), inputs).others
        if not {LOWER, UPPER} <= others.keys():
            raise ModelError(f"{found.name} has no prediction interval.")
        return _numbers(others[LOWER], others[UPPER])

    return _or_refusal(ends)


@_on_rows
def status_rows(model: Any, inputs: Any, folder: Any) -> Any:
    return _or_refusal(
        lambda: answers.spill(zip(_assess(find_model(model, folder), inputs).status))
    )


@_on_model
def equation_rows(model: Any, folder: Any) -> Any:
    return _or_refusal(lambda: answers.spill(answers.equation(find_model(model, folder))))


@_on_model
def score_rows(model: Any, folder: Any) -> Any:
    return _or_refusal(lambda: answers.spill(answers.scores(find_model(model, folder))))


@_on_model
def importance_rows(model: Any, folder: Any) -> Any:
    return _or_refusal(lambda: answers.spill(answers.importance(find_model(model, folder))))
