"""Putting the Python add-in where Excel loads it, and taking it away again."""

import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from plainfit.errors import ExportError, OptionError
from plainfit.files import check_output, write_whole
from plainfit.model import Model
from plainfit.printing.vba import vba_modules
from plainfit_addin.bridge import APPLESCRIPT, BRIDGE_MODULE, applescript, bridge_source, ribbon_xml
from plainfit_addin.interface import ADDIN_NAME
from plainfit_addin.package import macro_file
from plainfit_addin.store import stored_files

_MAC_STARTUP = (
    "Library/Group Containers/UBF8T346G9.Office/User Content.localized/Startup.localized/Excel"
)
_MAC_SCRIPTS = "Library/Application Scripts/com.microsoft.Excel"


@dataclass(frozen=True)
class Places:
    addin: Path
    script: Path | None = None  # only macOS needs one


def places(folder: Path | None = None, platform: str = sys.platform) -> Places:
    """Excel's own start-up folder, unless `folder` names another."""
    script = Path.home() / _MAC_SCRIPTS / APPLESCRIPT if platform == "darwin" else None
    if folder is not None:
        return Places(folder / ADDIN_NAME, script)
    if platform == "darwin":
        return Places(Path.home() / _MAC_STARTUP / ADDIN_NAME, script)
    if platform == "win32":
        return Places(Path(os.environ["APPDATA"], "Microsoft", "Excel", "XLSTART", ADDIN_NAME))
    raise OptionError("Excel runs on Windows and macOS only. Name a folder with --folder.")


def check_windows_python(interpreter: str = sys.executable, base: str = sys.base_prefix) -> None:
    """Refuse a Python with which the add-in would install, and then not work."""
    if "windowsapps" in f"{interpreter} {base}".lower():
        raise ExportError(
            "This is Microsoft Store Python, whose files Windows keeps where Excel cannot see "
            "them. Install plainfit with uv, conda or Python from python.org, and try again."
        )
    folders = Path(interpreter).parents[:2]  # where xlwings' code in the add-in looks
    for library in (f"xlwings{bits}-{version('xlwings')}.dll" for bits in (64, 32)):
        if not any((folder / library).is_file() for folder in folders):
            raise ExportError(
                f"Excel starts Python through {library}, which is not in {folders[0]} or the "
                "folder above. Install plainfit in a virtual environment, not with pip's --user."
            )


def install(
    models: Sequence[Model], where: Places, interpreter: str = sys.executable
) -> list[Path]:
    """Write the add-in, with `models` as VBA functions. Returns the files written."""
    modules = vba_modules(models) | {BRIDGE_MODULE: bridge_source(interpreter)}
    contents = {where.addin: macro_file(".xlam", modules, ribbon=ribbon_xml())}
    if where.script:
        contents[where.script] = applescript()
    for path, content in contents.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(check_output(path, [path.suffix], overwrite=True), content)
    return list(contents)


def remove(where: Places) -> list[Path]:
    """Delete what `install` wrote and the models that PF_FIT kept. Returns the files deleted."""
    paths = [path for path in (where.addin, where.script) if path and path.exists()]
    if paths:
        paths += stored_files()
    for path in paths:
        try:
            path.unlink()
        except PermissionError as error:
            raise ExportError(f"Cannot delete {path}. Close Excel and try again.") from error
    return paths
