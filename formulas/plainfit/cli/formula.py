"""plainfit formula"""

from typing import Annotated

import typer

from plainfit.cli.console import notice
from plainfit.cli.evaluate import ModelName
from plainfit.printing.excel.pasting import default_cells
from plainfit.workflows.formula import formula
from plainfit.workflows.load import load


def command(
    model: ModelName,
    cells: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[CELL]...",
            help="For each input, a cell, a cell's name or a fixed value. Default: A2, B2, ...",
        ),
    ] = None,
    raw: Annotated[
        bool, typer.Option("--raw", help="The bare equation, which takes a blank cell for 0.")
    ] = False,
) -> None:
    """Print a model as one ordinary cell formula, which is #N/A outside its ranges."""
    loaded = load(model)
    cells = cells or default_cells(loaded)
    print(formula(loaded, cells, raw), flush=True)
    pairs = zip(cells, loaded.inputs, strict=False)
    notice(*(f"{cell}: {item.heading}, {item.domain}" for cell, item in pairs if cell))
