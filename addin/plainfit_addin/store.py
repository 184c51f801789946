"""The models that cells name: fitted behind a handle, in the catalogue, or in a file."""

import hashlib
import os
import re
from collections import OrderedDict
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path, PureWindowsPath
from typing import Any

import typer

from plainfit import catalogue
from plainfit.errors import ModelError, PlainfitError
from plainfit.model import REFUSED, Model
from plainfit.model.file import from_json
from plainfit.version import __version__
from plainfit.workflows.export import export
from plainfit.workflows.load import file_of, load

MOST_IN_MEMORY = 32
MOST_STORED_BYTES = 500_000_000
_KEY_DIGITS = 16
_HANDLE = re.compile(rf"[a-z]+#([0-9a-f]{{{_KEY_DIGITS}}}) \(")
_fitted: OrderedDict[str, Model] = OrderedDict()


def models_folder() -> Path:
    """Where fitted models outlive Excel, which keeps a handle's text but does not refit."""
    return Path(typer.get_app_dir("plainfit", roaming=False), "fitted")


def stored_files() -> list[Path]:
    """The most recently used first."""
    found = models_folder().glob("[0-9a-f]" * _KEY_DIGITS + ".json")
    return sorted(found, key=lambda path: path.stat().st_mtime_ns, reverse=True)


def kind_or_equation(text: str) -> dict[str, Any]:
    """The keyword of `fit` for a kind, or else for an equation or a catalogue name to calibrate."""
    is_equation = ("=" in text and file_of(text) is None) or text.upper() in catalogue.names()
    return {"equation": text} if is_equation else {"model": text.lower()}


def fit_handle(
    rows: list[list[Any]], target: str, kind: str, inputs: Sequence[str], group: str | None
) -> str:
    """The handle of the model that these arguments give, which is fitted only if it is new."""
    method = kind_or_equation(kind)
    arguments = repr((__version__, rows, target, method, inputs, group))
    key = hashlib.sha256(arguments.encode()).hexdigest()[:_KEY_DIGITS]
    model = _recall(key)
    if model is None:
        model = _fit(rows, target=target or None, inputs=inputs or None, group=group, **method)
        _remember(key, model)
        # A full disk costs only a refit after the next restart.
        with suppress(PlainfitError, OSError):
            _store(key, model)
    return f"{method.get('model', 'given')}#{key} ({model.provenance.rows} rows used)"


def _fit(rows: list[list[Any]], **choices: Any) -> Model:
    """A cell has nowhere to show the fit's notices, so they become notes, for PF_SCORES."""
    from plainfit.workflows.fit import fit

    notices: list[str] = []
    model = fit(rows, on_notice=notices.append, **choices)
    notices += model.provenance.weaknesses
    notes = tuple(line.strip() for notice in notices for line in notice.splitlines())
    return model.with_provenance(notes=notes)


def find_model(name: object, folder: str | None = None) -> Model:
    """`folder` is the calling workbook's, where a file with no full path is looked for."""
    if not isinstance(name, str) or not name.strip():
        raise ModelError("Name the model: a PF_FIT cell, a catalogue name or a model file.")
    if name.startswith(REFUSED):  # from a PF_FIT that failed
        raise ModelError(name.removeprefix(REFUSED).strip())
    if handle := _HANDLE.match(name):
        if model := _recall(handle[1]):
            return model
        raise ModelError("This model was not fitted here. Press Ctrl+Alt+F9 to fit it again.")
    name = name.strip()
    if file_of(name) is None:
        return load(name)
    source = str(_located(name, folder))
    path = file_of(source)
    if path is None or not path.is_file():
        raise ModelError(f"There is no file {path}.")
    facts = path.stat()
    return _load_file(source, facts.st_mtime_ns, facts.st_size)


@lru_cache(MOST_IN_MEMORY)
def _load_file(source: str, modified: int, size: int) -> Model:
    return load(source)


def _located(name: str, folder: str | None) -> Path:
    # Windows signs in to any server that a path names, so a workbook may name only its own.
    drive = PureWindowsPath(name).drive
    is_own = drive and drive.lower() == PureWindowsPath(folder or "").drive.lower()
    if re.match(r"[\\/][\\/?]", name) and not is_own:
        raise ModelError("A model file on a network must be on the workbook's own share.")
    if Path(name).is_absolute():
        return Path(name)
    if not folder or "://" in folder:
        raise ModelError(f"Give the full path of {name}: the workbook is not saved in a folder.")
    return Path(folder, name)


def _recall(key: str) -> Model | None:
    if key in _fitted:
        _fitted.move_to_end(key)
        return _fitted[key]
    path = models_folder() / f"{key}.json"
    with suppress(ModelError, OSError):  # missing or damaged: PF_FIT makes it again
        _remember(key, from_json(path.read_bytes())[0])
        os.utime(path)
    return _fitted.get(key)


def _remember(key: str, model: Model) -> None:
    _fitted[key] = model
    if len(_fitted) > MOST_IN_MEMORY:
        _fitted.popitem(last=False)


def _store(key: str, model: Model) -> None:
    models_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    export(model, models_folder() / f"{key}.json")
    total = 0
    for path in stored_files():
        total += path.stat().st_size
        if total > MOST_STORED_BYTES:
            path.unlink()
