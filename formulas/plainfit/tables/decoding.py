"""Bytes as text."""

import io

from plainfit.errors import TableError

# A few headings are too little to tell code pages apart (µ passes for Thai), so the user names any
# but the Western one.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_SEARCHED = 500_000  # bytes


def text_of(source: str, content: bytes, encoding: str | None) -> io.TextIOWrapper:
    """A stream that keeps the line endings. Reading it may raise UnicodeError."""
    import chardet

    # One letter anywhere can settle it, so the search runs on past the first that is not ASCII.
    starts = range(0, len(content), _SEARCHED)
    first = next((at for at in starts if not content[at : at + _SEARCHED].isascii()), None)
    searched = 10_000 if first is None else first + 2 * _SEARCHED
    encoding = (
        encoding
        or chardet.detect(
            content[: searched + 1], include_encodings=_ENCODINGS, max_bytes=searched
        )["encoding"]
    )
    if encoding is None:
        raise TableError(f"{source} is neither text nor a workbook. Save it as CSV or .xlsx.")
    return io.TextIOWrapper(io.BytesIO(content), encoding=encoding, newline="")
