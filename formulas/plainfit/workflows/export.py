"""Models into a file, whose kind its name says."""

import dataclasses
from collections.abc import Iterable, Sequence
from importlib import import_module
from pathlib import Path

from plainfit.errors import ExportError, OptionError
from plainfit.files import PathLike, check_output, write_whole
from plainfit.model import Model
from plainfit.options import option
from plainfit.printing.excel import check_function_name
from plainfit.printing.wording import check_function_names
from plainfit.workflows.load import ModelSource, file_of, load_all
from plainfit.workflows.notices import OnNotice, tell

DEFAULT_ROWS = 200  # on the Calculate sheet
MAX_ROWS = 20_000
_MAX_MEMORY = 1_800_000_000  # for those rows, which leaves the whole export under 2 GB
_BYTES_A_CELL, _BYTES_A_CHARACTER = 750, 4  # at the peak, as measured
_PRINTERS = {
    ".json": "plainfit.model.file:to_json",
    ".bas": "plainfit.printing.vba:vba_source",
    ".tex": "plainfit.printing.latex:latex_source",
    ".py": "plainfit.printing.python:python_source",
}
SUFFIXES = (".xlsx", *_PRINTERS)


def check_rows(rows: int, models: Sequence[Model] = ()) -> None:
    """Refuse more rows than Calculate takes, or than memory would hold for these `models`."""
    if not 1 <= rows <= MAX_ROWS:
        raise OptionError(f"The Calculate sheet takes 1 to {MAX_ROWS:,} rows, not {rows:,}.")
    if rows > DEFAULT_ROWS and rows * (each := sum(map(_bytes_a_row, models))) > _MAX_MEMORY:
        raise OptionError(
            f"Writing {rows:,} rows would take about {rows * each / 1e9:.0f} GB of memory. Give "
            f"{option('rows', max(DEFAULT_ROWS, _MAX_MEMORY // each // 100 * 100))} or fewer, "
            "and use predict for a larger table."
        )


def _bytes_a_row(model: Model) -> int:
    from plainfit.sheets.engine.live import LiveModel
    from plainfit.sheets.engine.rows import RowCalculation

    formulas = RowCalculation(LiveModel(model, model.steps), 0).templates
    cells = len(model.inputs) + len(formulas) + len(model.other_outputs) + 2
    return _BYTES_A_CELL * cells + _BYTES_A_CHARACTER * sum(map(len, formulas))


def _holds_fit(path: Path | None) -> bool:
    from plainfit.archive import has_sheet

    if not (path and path.suffix.lower() == ".xlsx" and path.is_file() and path.stat().st_size):
        return False
    return has_sheet(path, "Fit")


def check_export(
    path: PathLike, inputs: Iterable[object], *, overwrite: bool, suffixes: Sequence[str] = SUFFIXES
) -> Path:
    """As `check_output`. A model travels without its data, so it cannot replace a Fit sheet."""
    output = check_output(path, suffixes, inputs, overwrite=overwrite)
    if not overwrite and _holds_fit(output):
        raise ExportError(
            f"Will not replace {output}: its Fit sheet holds the data, which an export does not. "
            f"Use another name, or give {option('overwrite', True)}."
        )
    return output


def _check_copy(book: Path, path: PathLike, inputs: Iterable[object], *, overwrite: bool) -> Path:
    """The copy is of the same kind, since Excel opens no .xlsx that holds macros."""
    if book.suffix.lower() not in (".xlsx", ".xlsm"):
        raise ExportError(f"Functions go into an .xlsx or .xlsm file. Save {book.name} as one.")
    return check_export(path, [book, *inputs], overwrite=overwrite, suffixes=[book.suffix.lower()])


def export(
    models: ModelSource | Sequence[ModelSource],
    path: PathLike,
    *,
    rows: int = DEFAULT_ROWS,
    name: str | None = None,
    into: PathLike | None = None,
    replace: bool = False,
    overwrite: bool = False,
    on_notice: OnNotice = None,
) -> Path:
    """Write `models` to `path`: a workbook (.xlsx), a model file (.json), VBA (.bas), .tex or .py.

    A workbook's Calculate sheet has room for `rows` cases, and `name` renames the model.
    With `into`, an .xlsx or .xlsm file, `path` is a copy of that with the functions added, and
    `replace` lets them take the place of an older version.
    Somebody's work is replaced only with `overwrite`. Notices go to `on_notice`, or are warnings.
    """
    sources = [models] if isinstance(models, str) or not isinstance(models, Sequence) else models
    if into is not None:
        output = _check_copy(Path(into), path, map(file_of, sources), overwrite=overwrite)
    elif replace:
        raise OptionError(f"{option('replace', True)} goes with {option('into')}.")
    else:
        output = check_export(path, map(file_of, sources), overwrite=overwrite)
    check_rows(rows)
    loaded, notices = _load(sources, name), list[str]()
    # Whoever exports a saved model is likely to pass it on.
    with_rows = [m.name for m in loaded if m.provenance.holds_rows and any(map(file_of, sources))]
    if into is not None:
        from plainfit.workflows.into import with_functions

        content, notices = with_functions(Path(into), loaded, replace=replace)
        write_whole(output, content)  # not sealed: it is the user's own workbook
    elif output.suffix.lower() == ".xlsx":
        from plainfit.sheets.engine.saving import save
        from plainfit.sheets.pages.model_book import model_book

        check_rows(rows, loaded)
        save(model_book(loaded, rows=rows), output)
        fitted = filter(_holds_fit, map(file_of, sources))
        notices = [f"The Fit sheet, with the data, stays in {file}." for file in fitted]
    else:
        module, function = _PRINTERS[output.suffix.lower()].split(":")
        write_whole(output, getattr(import_module(module), function)(loaded).encode())
    notices += (f"The constants of {name} give away its training rows." for name in with_rows)
    tell(notices, on_notice)
    return output


def _load(sources: Iterable[ModelSource], name: str | None) -> list[Model]:
    loaded = [model for source in sources for model in load_all(source)]
    if not loaded:
        raise ExportError("There is no model to export.")
    if name is not None:
        if len(loaded) > 1:
            raise OptionError(
                f"{option('name')} renames one model. Export each to a .json file of its own."
            )
        check_function_name(name)
        loaded = [dataclasses.replace(loaded[0], name=name)]
    check_function_names(loaded)
    return loaded
