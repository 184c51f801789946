"""The groups of an AGS4 ground investigation file, as python-ags4 reads them."""

import csv
import io
import logging
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from plainfit.errors import TableError
from plainfit.files import PathLike
from plainfit.limits import check_bytes, check_file
from plainfit.tables.decoding import text_of

MAX_AGS_BYTES = 100_000_000


@dataclass(frozen=True)
class Group:
    """`rows` are by line of the file. A heading that a file leaves out is simply absent."""

    units: Mapping[str, str] = field(default_factory=dict)
    rows: Mapping[int, Mapping[str, str]] = field(default_factory=dict)


def read_groups(path: PathLike, encoding: str | None = None) -> dict[str, Group]:
    from python_ags4.AGS4 import AGS4_to_dict, AGS4Error

    file = Path(path)
    check_file(file)
    check_bytes(file.name, file.stat().st_size, MAX_AGS_BYTES)
    lines = text_of(file.name, file.read_bytes(), encoding)
    lines.reconfigure(errors="replace")  # a stray sign in a description must not stop the job
    text = "".join(line.strip() + "\n" for line in lines)  # spaces would join the outer fields
    if text.lstrip().startswith('"**'):
        raise TableError(f"{file.name} is AGS3. Ask for it as AGS4, or save its SPT rows as CSV.")
    logging.getLogger("python_ags4").addHandler(logging.NullHandler())  # it logs what it raises
    try:
        data = AGS4_to_dict(
            io.StringIO(text), get_line_numbers=True, rename_duplicate_headers=False
        )[0]
    except (AGS4Error, csv.Error) as error:
        raise TableError(f"{file.name} is not valid AGS4: {error}") from error
    except (KeyError, IndexError) as error:
        raise TableError(
            f"{file.name} is not valid AGS4: a row has no GROUP and HEADING above it. "
            "A blank line ends a group."
        ) from error
    if not data:
        raise TableError(f"{file.name} is not AGS4: it has no GROUP line.")
    groups = {name: _group(columns) for name, columns in data.items()}
    _check_nothing_skipped(file, text, data)
    return groups


def _group(columns: Mapping[str, list[object]]) -> Group:
    records = [
        {heading: str(cell).strip() for heading, cell in zip(columns, cells, strict=True)}
        for cells in zip(*columns.values(), strict=True)
    ]
    units = next((record for record in records if record["HEADING"] == "UNIT"), {})
    return Group(units, {int(r["line_number"]): r for r in records if r["HEADING"] == "DATA"})


def _check_nothing_skipped(
    file: Path, text: str, data: Mapping[str, Mapping[str, list[object]]]
) -> None:
    """python-ags4 passes over a line that it does not recognise, which would lose a test."""
    read = {number for columns in data.values() for number in columns.get("line_number", [])}
    for number, line in enumerate(text.split("\n"), 1):
        if number not in read and line.lstrip(" \t\"'").upper().startswith("DATA"):
            raise TableError(f'Line {number} of {file.name} must begin exactly with "DATA",')
