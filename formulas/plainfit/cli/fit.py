from pathlib import Path
from typing import Annotated, Any

import typer

from plainfit.cli import fitting_options as shared
from plainfit.cli.console import notice, progress
from plainfit.cli.export import Rows
from plainfit.cli.reading import Overwrite, reads_table
from plainfit.cli.show import print_equation, print_front, print_scores
from plainfit.fitting.kinds import DEFAULT_KIND, KINDS
from plainfit.tables import ReadOptions
from plainfit.workflows.export import DEFAULT_ROWS


@reads_table
@shared.fits_table
def command(
    data: Annotated[Path, typer.Argument(help="A CSV or .xlsx table, one test a row.")],
    task: dict[str, Any],
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", help="An .xlsx, .json, .bas, .tex or .py file."),
    ] = None,
    model: Annotated[str, typer.Option(help=f"One of: {', '.join(KINDS)}.")] = DEFAULT_KIND,
    name: Annotated[
        str | None, typer.Option(help="The function's name. By default, the target's.")
    ] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="A setting of the kind. Repeatable."),
    ] = None,
    no_data: Annotated[
        bool, typer.Option("--no-data", help="Leave the rows out, for confidential tests.")
    ] = False,
    rows: Rows = DEFAULT_ROWS,
    overwrite: Overwrite = False,
    *,
    options: ReadOptions,
) -> None:
    """Fit an equation to a table, print it with its held-out score, and write its workbook."""
    with progress():
        from plainfit.workflows.fit import fit

        fitted = fit(
            data,
            **task,
            model=model.lower(),
            name=name,
            settings=shared.parse_settings(settings),
            output=output,
            overwrite=overwrite,
            include_data=not no_data,
            rows=rows,
            options=options,
            on_notice=notice,
        )
    print(f"={fitted.signature}")
    print_front(fitted)
    print_equation(fitted)
    print_scores(fitted)
    for weakness in fitted.provenance.weaknesses:
        print(f"\n{weakness}")
    notice(f"Wrote {output}" if output else "Nothing was saved. For a workbook, add -o OUT.xlsx")
