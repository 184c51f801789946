"""The `plainfit-addin` command."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from plainfit.cli import new_app, run
from plainfit.cli.console import notice
from plainfit.cli.reading import Overwrite
from plainfit.model import Model
from plainfit.workflows.load import load_all
from plainfit_addin import build as building
from plainfit_addin import install as installing

Models = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="[MODEL]...", help="Catalogue names, model files or plainfit workbooks."
    ),
]
Folder = Annotated[
    Path | None, typer.Option(help="A folder to use in place of Excel's start-up one.")
]

app = new_app("Build Excel add-ins of plainfit's models, or install the Python add-in.")


def _load(sources: Sequence[str] | None) -> list[Model]:
    return [model for source in sources or () for model in load_all(source)]


def _catalogue() -> list[Model]:
    models, left_out = building.catalogue_models()
    notice(*(f"Left out: {reason}" for reason in left_out))
    return models


@app.command()
def build(
    output: Annotated[Path, typer.Option("--output", "-o", help="The .xlam or .xlsm to write.")],
    models: Models = None,
    overwrite: Overwrite = False,
) -> None:
    """Write models as VBA functions that need no Python. Default: the whole catalogue."""
    print(
        building.build(
            _load(models) or _catalogue(), output, sources=models or (), overwrite=overwrite
        )
    )


@app.command()
def install(models: Models = None, folder: Folder = None) -> None:
    """Install the ribbon, the PF_ functions, and VBA functions for the catalogue and any MODEL."""
    if sys.platform == "win32":
        installing.check_windows_python()
    where, own = installing.places(folder), _load(models)
    names = {model.name.upper() for model in own}
    included = [*own, *(model for model in _catalogue() if model.name.upper() not in names)]
    print(*installing.install(included, where), sep="\n")
    notice("Installed. Restart Excel to see the plainfit tab.")


@app.command()
def remove(folder: Folder = None) -> None:
    """Remove the installed add-in, and the models that PF_FIT has kept."""
    removed = installing.remove(installing.places(folder))
    for path in removed:
        print(path)
    notice("Removed." if removed else "The add-in is not installed there.")


def main(arguments: Sequence[str] | None = None) -> None:
    run(app, "plainfit-addin", arguments)
