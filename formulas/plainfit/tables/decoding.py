"""Bytes as text."""

import io

from plainfit.errors import TableError

# A few headings are too little to tell code pages apart (µ passes for Thai), so the user names any
# but the Western one.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


def text_of(source: str, content: bytes, encoding: str | None) -> io.TextIOWrapper:
    """A stream that keeps the line endings. Reading it may raise UnicodeError."""
    import chardet

    whole = len(content) + 1
    encoding = (
        encoding
        or chardet.detect(content, include_encodings=_ENCODINGS, max_bytes=whole)["encoding"]
    )
    if encoding is None:
        raise TableError(f"{source} is neither text nor an .xlsx workbook. Save it as one of them.")
    return io.TextIOWrapper(io.BytesIO(content), encoding=encoding, newline="")
