"""An add-in or a macro workbook whose functions need no Python."""

from collections.abc import Sequence
from pathlib import Path

from plainfit import catalogue
from plainfit.errors import ExportError
from plainfit.files import PathLike, check_output, sealed, write_whole
from plainfit.model import Model
from plainfit.printing import wording
from plainfit.printing.vba import vba_modules
from plainfit_addin.package import macro_file


def catalogue_models() -> tuple[list[Model], list[str]]:
    """The catalogue's models that VBA can hold, and why it cannot hold the others."""
    held, reasons = [], []
    for model in map(catalogue.load_entry, catalogue.names()):
        try:
            vba_modules([model])
            held.append(model)
        except ExportError as error:
            reasons.append(str(error))
    return held, reasons


def build(
    models: Sequence[Model],
    output: PathLike,
    *,
    sources: Sequence[object] = (),
    overwrite: bool = False,
) -> Path:
    """Write an .xlam, or an .xlsm whose first sheet lists its functions."""
    path = check_output(output, (".xlam", ".xlsm"), sources, overwrite=overwrite)
    suffix = path.suffix.lower()
    rows = _listing(models) if suffix == ".xlsm" else []
    write_whole(path, sealed(macro_file(suffix, vba_modules(models), rows=rows)))
    return path


def _listing(models: Sequence[Model]) -> list[list[str]]:
    rows = [["Enable macros, then type these functions in any cell of this workbook."]]
    for model in models:
        arguments = model.signature.removeprefix(model.name)
        rows.append([])
        for part, purpose in wording.purposes(model).items():
            rows.append([wording.function_name(model, part) + arguments, purpose])
        rows += ([f"· {item.symbol}", wording.input_help(item)] for item in model.inputs)
    return [[wording.one_line(text) for text in row] for row in rows]
