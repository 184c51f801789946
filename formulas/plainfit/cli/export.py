from pathlib import Path
from typing import Annotated

import typer

from plainfit.cli.console import notice, progress
from plainfit.cli.reading import Overwrite
from plainfit.workflows.export import DEFAULT_ROWS, export

Rows = Annotated[int, typer.Option(help="How many cases the Calculate sheet has room for.")]


def command(
    models: Annotated[list[str], typer.Argument(help="Catalogue names, model files or workbooks.")],
    output: Annotated[
        Path, typer.Option("-o", "--output", help="An .xlsx, .json, .bas, .tex or .py file.")
    ],
    rows: Rows = DEFAULT_ROWS,
    name: Annotated[str | None, typer.Option(help="A new name for the function.")] = None,
    into: Annotated[
        Path | None,
        typer.Option(metavar="BOOK", help="Add the functions to a copy of this .xlsx or .xlsm."),
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="With --into, replace an older version of a function.")
    ] = False,
    overwrite: Overwrite = False,
) -> None:
    """Write models as a workbook, a model file, VBA, LaTeX or Python, or into your workbook."""
    with progress():
        export(
            models,
            output,
            rows=rows,
            name=name,
            into=into,
            replace=replace,
            overwrite=overwrite,
            on_notice=notice,
        )
    notice(f"Wrote {output}")
