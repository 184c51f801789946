"""Records kept on a workbook's hidden sheet, which survives saving by any spreadsheet program.

Each row is a record's name and a piece of its text, compressed and in base 64.
"""

import base64
import zlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from plainfit.archive import open_workbook
from plainfit.errors import ModelError
from plainfit.files import PathLike
from plainfit.model.file import MAX_MODEL_BYTES

RECORDS_SHEET = "plainfit"
MODELS = "models"
_PIECE = 30_000  # a cell holds 32,767 characters
_ABOUT = "plainfit keeps this workbook's models here, for its commands to read. Do not edit."


def record_rows(records: Mapping[str, str]) -> list[tuple[str, str]]:
    rows = [("about", _ABOUT)]
    for name, text in records.items():
        packed = base64.b64encode(zlib.compress(text.encode())).decode()
        rows += [(name, packed[start : start + _PIECE]) for start in range(0, len(packed), _PIECE)]
    return rows


def read_record(rows: Iterable[Sequence[Any]], name: str) -> str | None:
    """The text of the record `name` in the hidden sheet's rows; None where there is none."""
    packed = "".join(str(row[1]) for row in rows if len(row) > 1 and row[0] == name)
    if not packed:
        return None
    unpacker = zlib.decompressobj()
    try:
        text = unpacker.decompress(base64.b64decode(packed), MAX_MODEL_BYTES).decode()
    except (ValueError, zlib.error) as error:
        raise ModelError(f"The workbook's record of its {name} is damaged.") from error
    if not unpacker.eof:
        raise ModelError(f"The workbook's record of its {name} is cut short, or too large.")
    return text


def stored_rows(path: PathLike) -> list[Sequence[Any]]:
    """The rows of a workbook's hidden sheet, for `read_record`."""
    with open_workbook(path) as book:
        if RECORDS_SHEET not in book.sheetnames:
            raise ModelError(f"{path} was not written by plainfit, or its hidden sheet is gone.")
        return list(book[RECORDS_SHEET].iter_rows(max_col=2, values_only=True))
