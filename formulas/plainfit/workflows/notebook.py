"""A model in a notebook or a paper: as sympy, as LaTeX and as a figure."""

import io
import warnings
from functools import partial
from typing import Any

import numpy as np

from plainfit.errors import ModelError, TableError
from plainfit.expression import Floats
from plainfit.model import Input, Model
from plainfit.model.binder import Binder
from plainfit.workflows.load import ModelSource, load

_ACROSS = 3


def to_sympy(model: ModelSource) -> Any:
    """The equation of `model` as a sympy expression of its inputs' symbols, without its checks.

    A text input stands for its category's position, from 0. Optional inputs count as given.
    """
    from plainfit.printing.symbolic import sympy_expression

    return sympy_expression(load(model))


def latex(model: ModelSource) -> str:
    """The equation of `model` as LaTeX mathematics, to go between $$ or inside an equation."""
    return load(model).latex


def plot(model: ModelSource, table: Any = None) -> Any:
    """A matplotlib Figure of how `model` responds to each input, and of its front if it has one.

    `table` (a file, a data frame or a dict of columns) holds the inputs and the measured target. It
    adds predicted against measured, and the residuals, of the equation before any refusal.
    """
    from plainfit.sheets.engine.figures import figure_of
    from plainfit.sheets.pages.overview import overview

    loaded = load(model)
    charts = overview(loaded, None if table is None else _measured_and_predicted(loaded, table))
    if not charts:
        raise ModelError(f"No input of {loaded.name} has a range to draw. Give a table.")
    figure = figure_of(charts, _ACROSS)
    figure._repr_png_ = partial(_png, figure)  # so that a notebook shows it without pyplot
    return figure


def _png(figure: Any) -> bytes:
    file = io.BytesIO()
    figure.savefig(file, format="png")
    return file.getvalue()


def _measured_and_predicted(model: Model, source: Any) -> tuple[Floats, Floats]:
    from plainfit.fitting.data.outcomes import measured_values
    from plainfit.tables import read_table

    table, output = read_table(source), model.output
    target = Input(symbol=output.symbol, label=output.label, unit=output.unit)
    [column] = Binder([target]).columns(table)
    measured, predicted = measured_values(column, model), model.raw(table)
    drawn = np.isfinite(measured) & np.isfinite(predicted)
    if not drawn.any():
        raise TableError("No row of the table has both a measured value and a prediction.")
    if not drawn.all():
        words = f"{(~drawn).sum()} of {len(drawn)} rows lack a number, and are not drawn."
        warnings.warn(words, stacklevel=3)
    return measured[drawn], predicted[drawn]
