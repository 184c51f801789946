"""Models' functions added to a copy of somebody's workbook."""

import re
from collections.abc import Sequence
from pathlib import Path
from zipfile import ZipFile

from plainfit.archive import open_workbook
from plainfit.errors import ExportError
from plainfit.model import Model
from plainfit.options import option
from plainfit.printing.excel import DefinedName, named_functions
from plainfit.printing.excel.constants import constants_sheets
from plainfit.printing.excel.existing import ExistingWorkbook, SavedName
from plainfit.printing.excel.lambdas import function_purposes
from plainfit.sheets.engine.embedded import RECORDS_SHEET
from plainfit.sheets.engine.live import check_size

# What every function that any release has written holds, and a person's own is unlikely to.
_OURS = re.compile(r'_xlpm\.shapes|"Refused:|_PART_\d+\(|NOT\(AND\(ISNUMBER\(')
_OF_OURS = "; not for use on "  # in the comment of each part and each column of constants
_PARAMETERS = re.compile(r"_xlfn\.LAMBDA\(((?:\s*_xl(?:pm|op)\.\w+,)*)")


def with_functions(
    path: Path, models: Sequence[Model], *, replace: bool
) -> tuple[bytes, list[str]]:
    """The bytes of the copy, and notices. `replace` lets a model take its older version's names."""
    for model in models:
        check_size(model)
    with open_workbook(path), ZipFile(path) as archive:
        book = ExistingWorkbook(archive)
        notices = [line for model in models for line in _add(book, path, model, models, replace)]
        if book.is_signed:
            notices.append(f"The digital signature of {path.name} does not hold for the copy.")
        return book.to_bytes(), notices


def _add(
    book: ExistingWorkbook, path: Path, model: Model, models: Sequence[Model], replace: bool
) -> list[str]:
    saved = book.names
    older = _older_version(saved, model.name)
    kept = [name for name in saved if name not in older]
    sheets, columns = constants_sheets(model, book.sheet_titles)
    neighbours = [*(x.name for x in kept), *(x for m in models for x in function_purposes(m))]
    names = [*columns, *named_functions(model, neighbours=neighbours)]
    _check_free(path, kept, names)
    book.remove_names([name.name for name in older])  # first, since they call one another
    is_called = book.calls(function_purposes(model))
    if older:
        _check_replaceable(book, path, model, replace)
        _check_none_lost(book, path, _gone(older, names))
        if is_called:
            _check_same_arguments(path, model, older, names)
    elif is_called and book.has_macros:
        raise ExportError(
            f"{path.name} already calls {model.name}, probably as a macro, which the new function "
            f"would hide. Give the new one another {option('name')}."
        )
    for title, table in sheets.items():
        book.add_sheet(title, table)
    book.add_names(names)
    if older or is_called:
        book.recalculate_on_opening()
    return [f"Type ={model.signature} in any cell.", *_replaced(model, older, names)]


def _older_version(saved: Sequence[SavedName], model: str) -> list[SavedName]:
    """The functions that plainfit wrote for a model of this name, their parts and constants."""
    lambdas = {x.name.upper(): x for x in saved if x.is_global and _PARAMETERS.match(x.formula)}
    models = [x for x in lambdas if f"{x}_STATUS" in lambdas and f"{x}_RAW" in lambdas]

    def is_own(name: SavedName) -> bool:
        owners = (x for x in models if f"{name.name.upper()}_".startswith(f"{x}_"))
        return name.is_global and max(owners, key=len, default="") == model.upper()

    def is_written(name: SavedName) -> bool:
        return _OF_OURS in name.comment or bool(name.comment and _OURS.search(name.formula))

    own = list(filter(is_own, saved))
    functions = [x for x in own if x.name.upper() in lambdas and is_written(x)]
    words = {word for x in functions for word in re.findall(r"\w+", x.formula)}
    columns = (x for x in own if re.match(r"'?(Constants|Splits)", x.formula))
    return [*functions, *(x for x in columns if x.name in words or _OF_OURS in x.comment)]


def _check_free(path: Path, kept: Sequence[SavedName], names: Sequence[DefinedName]) -> None:
    wanted = {name.name.upper() for name in names}
    if clashes := [name.name for name in kept if name.name.upper() in wanted]:
        raise ExportError(
            f"{path.name} already uses the name {clashes[0]} for something else. Rename that in "
            f"Excel's Name Manager, or give the function another {option('name')}."
        )


def _check_replaceable(book: ExistingWorkbook, path: Path, model: Model, replace: bool) -> None:
    if RECORDS_SHEET in book.sheet_titles:
        raise ExportError(
            f"{path.name} is plainfit's workbook of {model.name}, whose sheets would no longer "
            f"agree with the function. Export a new workbook, or give another {option('name')}."
        )
    if not replace:
        raise ExportError(
            f"{path.name} already has a function {model.name}. Give {option('replace', True)} to "
            f"put this version in its place, or another {option('name')} to keep both."
        )


def _gone(older: Sequence[SavedName], names: Sequence[DefinedName]) -> list[str]:
    """The older version's functions that the new one lacks."""
    new = {name.name.upper() for name in names}
    functions = (x.name for x in older if _PARAMETERS.match(x.formula))
    return [name for name in functions if name.upper() not in new and "_PART_" not in name]


def _check_none_lost(book: ExistingWorkbook, path: Path, gone: Sequence[str]) -> None:
    if needed := [name for name in gone if book.calls([name])]:
        raise ExportError(
            f"{path.name} calls {needed[0]}, which this version lacks. Change those formulas "
            f"first, or give it another {option('name')} to keep both."
        )


def _check_same_arguments(
    path: Path, model: Model, older: Sequence[SavedName], names: Sequence[DefinedName]
) -> None:
    """The cells that call it would otherwise hand their values to the wrong inputs."""

    def arguments(among: Sequence[SavedName | DefinedName]) -> list[str]:
        found = (
            _PARAMETERS.match(x.formula) for x in among if x.name.upper() == model.name.upper()
        )
        return [x.rstrip("_") for m in found if m for x in re.findall(r"\.(\w+),", m[1])]

    if (before := arguments(older)) != arguments(names):
        raise ExportError(
            f"The cells of {path.name} call {model.name}({', '.join(before)}), and this version is "
            f"{model.signature}. Give it another {option('name')}, and change those cells."
        )


def _replaced(model: Model, older: Sequence[SavedName], names: Sequence[DefinedName]) -> list[str]:
    if not older:
        return []
    columns = (x.formula for x in older if not _PARAMETERS.match(x.formula))
    sheets = sorted({formula.partition("!")[0].strip("'") for formula in columns})
    return [
        f"Replaced {model.name}. Cells that call it show their old results until Excel opens them.",
        *(f"Removed {name}, which this version lacks." for name in _gone(older, names)),
        *(f"The sheet {sheet} is no longer read, and may be deleted." for sheet in sheets),
    ]
