"""A model as one cell formula."""

from collections.abc import Sequence

from plainfit.printing.excel.pasting import one_cell_formula
from plainfit.workflows.load import ModelSource, load


def formula(
    model: ModelSource, cells: Sequence[str | float] | None = None, raw: bool = False
) -> str:
    """An ordinary formula, with its =, for one cell of Excel 2007 or later or of LibreOffice.

    `model` is a Model, a catalogue name or a file. `cells` gives each input, in order, as a cell
    such as "B2" or "Site!$C$1", a cell's name, a number or a category; by default A2, B2 and so
    on. The formula is #N/A wherever the model refuses, unless `raw` leaves out every check.
    """
    return one_cell_formula(load(model), cells, raw=raw)
