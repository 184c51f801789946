"""Models into a file, whose kind its name says."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from plainfit.errors import ExportError, OptionError
from plainfit.files import PathLike, check_output, write_whole
from plainfit.options import option
from plainfit.printing.excel import check_function_name
from plainfit.printing.wording import check_function_names
from plainfit.workflows.load import ModelSource, file_of, load_all
from plainfit.workflows.notices import OnNotice, tell

DEFAULT_ROWS = 200  # on the Calculate sheet
MAX_ROWS = 20_000
_PRINTERS = {
    ".json": "plainfit.model.file:to_json",
    ".bas": "plainfit.printing.vba:vba_source",
    ".tex": "plainfit.printing.latex:latex_source",
    ".py": "plainfit.printing.python:python_source",
}
SUFFIXES = (".xlsx", *_PRINTERS)


def check_rows(rows: int) -> None:
    if not 1 <= rows <= MAX_ROWS:
        raise OptionError(f"The Calculate sheet takes 1 to {MAX_ROWS:,} rows, not {rows:,}.")


def _holds_fit(path: Path | None) -> bool:
    from plainfit.archive import open_workbook

    if not (path and path.suffix.lower() == ".xlsx" and path.is_file() and path.stat().st_size):
        return False
    with open_workbook(path) as book:
        return "Fit" in book.sheetnames


def check_export(path: PathLike, inputs: Iterable[object], *, overwrite: bool) -> Path:
    """As `check_output`. A model travels without its data, so it cannot replace a Fit sheet."""
    output = check_output(path, SUFFIXES, inputs, overwrite=overwrite)
    if not overwrite and _holds_fit(output):
        raise ExportError(
            f"Will not replace {output}: its Fit sheet holds the data, which an export does not. "
            f"Use another name, or give {option('overwrite', True)}."
        )
    return output


def export(
    models: ModelSource | Sequence[ModelSource],
    path: PathLike,
    *,
    rows: int = DEFAULT_ROWS,
    name: str | None = None,
    overwrite: bool = False,
    on_notice: OnNotice = None,
) -> Path:
    """Write `models` to `path`: a workbook (.xlsx), a model file (.json), VBA (.bas), .tex or .py.

    A workbook's Calculate sheet has room for `rows` cases, and `name` renames the model.
    Somebody's work is replaced only with `overwrite`. Notices go to `on_notice`, or are warnings.
    """
    sources = [models] if isinstance(models, str) or not isinstance(models, Sequence) else models
    output = check_export(path, map(file_of, sources), overwrite=overwrite)
    check_rows(rows)
    loaded = [model for source in sources for model in load_all(source)]
    if not loaded:
        raise ExportError("There is no model to export.")
    if name is not None:
        if len(loaded) > 1:
            raise OptionError(
                f"{option('name')} renames one model. Export each to a .json file of its own."
            )
        check_function_name(name)
        loaded = [replace(loaded[0], name=name)]
    check_function_names(loaded)
    if output.suffix.lower() == ".xlsx":
        from plainfit.sheets.engine.saving import save
        from plainfit.sheets.pages.model_book import model_book

        save(model_book(loaded, rows=rows), output)
        fitted = filter(_holds_fit, map(file_of, sources))
        tell(
            [f"The Fit sheet, with the data, stays in {file} alone." for file in fitted], on_notice
        )
    else:
        module, function = _PRINTERS[output.suffix.lower()].split(":")
        write_whole(output, getattr(import_module(module), function)(loaded).encode())
    return output
