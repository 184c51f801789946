"""Bytes as text."""

import io
import re
from pathlib import Path

from plainfit.errors import TableError
from plainfit.limits import MAX_FILE_BYTES, check_bytes, check_file

# A few headings are too little to tell code pages apart (µ passes for Thai), so the user names any
# but the Western one.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_SEARCHED = 500_000  # bytes


def text_of(source: str, content: bytes, encoding: str | None) -> io.TextIOWrapper:
    """A stream that keeps the line endings. Reading it may raise UnicodeError."""
    encoding = encoding or _encoding(content)
    if encoding is None:
        raise TableError(f"{source} is neither text nor a workbook. Save it as CSV or .xlsx.")
    return io.TextIOWrapper(io.BytesIO(content), encoding=encoding, newline="")


def lines_of(
    file: Path, encoding: str | None, most_bytes: int = MAX_FILE_BYTES
) -> io.TextIOWrapper:
    """A file in which a stray sign, as in a description, must not stop the job."""
    check_file(file)
    check_bytes(file.name, file.stat().st_size, most_bytes)
    text = text_of(file.name, file.read_bytes(), encoding)
    text.reconfigure(errors="replace")
    return text


def _encoding(content: bytes) -> str | None:
    # chardet's first call takes longer than reading most files.
    if content.isascii() and re.fullmatch(rb"[ -~\t\r\n]+", content[:10_000]):
        return "ascii"
    import chardet

    # One letter anywhere can settle it, so the search runs on past the first that is not ASCII.
    starts = range(0, len(content), _SEARCHED)
    end = next((at for at in starts if not content[at : at + _SEARCHED].isascii()), 0)
    end += 2 * _SEARCHED
    found = chardet.detect(content[: end + 1], include_encodings=_ENCODINGS, max_bytes=end)
    return found["encoding"]
