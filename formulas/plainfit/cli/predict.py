"""plainfit predict"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from plainfit.cli.console import notice, progress
from plainfit.cli.evaluate import ModelName
from plainfit.cli.reading import Overwrite, reads_table
from plainfit.model import REFUSED
from plainfit.tables import ReadOptions
from plainfit.workflows.predict import predict


@reads_table
def command(
    model: ModelName,
    data: Annotated[
        Path, typer.Argument(help="A CSV or .xlsx table with a column for each input.")
    ],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="Write a .csv or .xlsx, not standard output."),
    ] = None,
    strict: Annotated[
        bool, typer.Option("--strict", help="Exit with 1 if a row is refused.")
    ] = False,
    overwrite: Overwrite = False,
    *,
    options: ReadOptions,
) -> None:
    """Print a table as CSV, with each row's prediction, interval and status."""
    with progress():
        result = predict(model, data, options=options, output=output, overwrite=overwrite)
    if not output:
        result.write_csv(sys.stdout)
    notice(*result.notices)
    if strict and any(status.startswith(REFUSED) for status in result.status):
        raise typer.Exit(1)
