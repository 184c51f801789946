"""Writing a file whole or not at all, and never over an input or somebody's work."""

import hashlib
import io
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from plainfit.errors import ExportError
from plainfit.options import option

PathLike = str | os.PathLike[str]


_WORKBOOKS = (".xlsx", ".xlsm", ".xlam")
# A part that nothing refers to. Whatever saves the file drops it, or changes the other parts.
_SEAL = "docProps/plainfit.xml"


def check_output(
    path: PathLike,
    suffixes: Iterable[str],
    inputs: Iterable[object] = (),
    *,
    overwrite: bool = False,
) -> Path:
    """Refuse, before any long work, an output that could not or must not be written.

    `inputs` is whatever the job reads; those that are not paths are passed over. Without
    `overwrite`, a workbook may be replaced only if it is exactly as plainfit wrote it.
    """
    output, allowed = Path(path), list(suffixes)
    if output.suffix.lower() not in allowed:
        raise ExportError(f"Cannot write {output}: its name must end in {' or '.join(allowed)}.")
    if not output.parent.is_dir():
        raise ExportError(f"Cannot write {output}: there is no folder {output.parent}.")
    for source in inputs:
        is_file = isinstance(source, str | os.PathLike) and Path(source).exists()
        if is_file and output.exists() and output.samefile(str(source)):
            raise ExportError(f"Will not write over {output}, which is an input. Use another name.")
    # Windows locks an open workbook, but macOS shows that it is open only by this file.
    if output.exists() and output.with_name(f"~${output.name}").exists():
        raise ExportError(f"Cannot write {output}: it is open in Excel. Close it and try again.")
    at_risk = output.suffix.lower() in _WORKBOOKS and output.exists() and output.stat().st_size
    if at_risk and not overwrite and not is_untouched(output):
        raise ExportError(
            f"Will not replace {output}: plainfit did not write it, or it has been saved since and "
            f"may hold somebody's work. Use another name, or give {option('overwrite', True)}."
        )
    return output


def _seal_of(parts: Iterable[Any]) -> bytes:
    listed = [(part.filename, part.CRC, part.file_size) for part in parts if part.filename != _SEAL]
    return f"<seal>{hashlib.sha256(repr(listed).encode()).hexdigest()}</seal>".encode()


def sealed(workbook: bytes) -> bytes:
    """The bytes of a workbook, with the checksum that tells whether anyone has saved it since."""
    from zipfile import ZipFile, ZipInfo

    content = io.BytesIO(workbook)
    with ZipFile(content, "a") as archive:
        archive.writestr(ZipInfo(_SEAL), _seal_of(archive.infolist()))
    return content.getvalue()


def is_untouched(workbook: PathLike) -> bool:
    """Whether plainfit wrote it, and nothing has saved it since."""
    from zipfile import ZipFile

    try:
        with ZipFile(workbook) as archive, archive.open(_SEAL) as seal:
            return seal.read(100) == _seal_of(archive.infolist())
    except Exception:  # zipfile and zlib share no base class
        return False


def write_whole(path: PathLike, content: bytes) -> None:
    """Replace `path` in one step, so that a failure leaves an existing file as it was."""
    target = Path(path).resolve()
    draft = target.with_name(f".{os.urandom(6).hex()}.plainfit")
    try:
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    except PermissionError as error:
        raise ExportError(
            f"Cannot write {path}: it is open in Excel, or it or its folder is read-only."
        ) from error
    except OSError as error:
        raise ExportError(f"Cannot write {path}: {error.strerror}. Nothing was changed.") from error
    finally:
        if draft.exists():
            draft.unlink()
