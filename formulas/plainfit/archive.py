"""The guarded opening of an .xlsx file, for everything that reads one."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import IO, Any

from plainfit import limits
from plainfit.errors import PlainfitError, TableError
from plainfit.files import PathLike

ZIP, COMPOUND_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_BYTES_AT_ONCE = 1 << 22
_MAX_PARTS = 10_000
_NEVER_READ = re.compile(
    r".*/(media|embeddings|pivotCache|model|charts|drawings|externalLinks)/.*|.*(calcChain\.xml|\.bin|\.vml)"
)


@contextmanager
def open_workbook(path: PathLike) -> Iterator[Any]:
    """An openpyxl workbook, read-only, whose cells give stored values.

    A file that is too large, locked, of the old format or damaged raises TableError. Sheets are
    parsed as they are read, so damage that is met inside the block raises it as well.
    """
    import openpyxl

    file = Path(path)
    limits.check_file(file)
    with file.open("rb") as stream, warnings.catch_warnings():
        # openpyxl warns of each feature that it would lose on saving, and nothing is saved.
        warnings.filterwarnings("ignore", module="openpyxl")
        if (kind := workbook_kind(file.name, stream)) != ".xlsx":
            raise TableError(f"{file.name} is in the {kind} format. Save it as .xlsx.")
        with refusing_damage(file.name, ".xlsx"):
            with zipfile.ZipFile(stream) as archive:
                _check_parts(file.name, archive)
            book = openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)
            with closing(book):
                yield book


def has_sheet(path: PathLike, title: str) -> bool:
    with open_workbook(path) as book:
        return title in book.sheetnames


def defined_names(book: Any) -> Iterator[tuple[str, str, str]]:
    """Each name's sheet ("" for the whole workbook), its spelling and its formula."""
    for title, scope in (("", book), *((sheet.title, sheet) for sheet in book.worksheets)):
        for name, entry in scope.defined_names.items():
            yield title, name, entry.attr_text or ""


@contextmanager
def refusing_damage(name: str, kind: str) -> Iterator[None]:
    try:
        yield
    except (PlainfitError, MemoryError, KeyboardInterrupt, SystemExit, GeneratorExit):
        raise
    except BaseException as error:  # the parsers share no base class, and a panic in Rust is one
        raise TableError(
            f"{name} is damaged, or is not an {kind} workbook. Open it in Excel and save a copy."
        ) from error


def locked(name: str) -> TableError:
    return TableError(f"{name} is password-protected. Save a copy without the password.")


def workbook_kind(name: str, stream: IO[bytes]) -> str:
    """.xls, .xlsb, .ods or else .xlsx, by what the file holds."""
    if stream.read(4) == COMPOUND_FILE:
        if "EncryptedPackage".encode("utf-16-le") in stream.read():
            raise locked(name)
        return ".xls"
    with refusing_damage(name, ".xlsx"), zipfile.ZipFile(stream) as archive:
        parts = archive.namelist()
    return ".xlsb" if "xl/workbook.bin" in parts else ".ods" if "content.xml" in parts else ".xlsx"


def check_unpacked(name: str, archive: zipfile.ZipFile) -> None:
    """zipfile never unpacks more than a part declares, so the declared sizes can be trusted."""
    parts = archive.infolist()
    if len(parts) > _MAX_PARTS:
        raise TableError(f"{name} has more than the limit of {_MAX_PARTS:,} parts.")
    unpacked = sum(part.file_size for part in parts)
    limits.check_bytes(f"Unpacked, {name}", unpacked, limits.MAX_UNPACKED_BYTES)


def _check_parts(name: str, archive: zipfile.ZipFile) -> None:
    check_unpacked(name, archive)
    for part in archive.infolist():
        what = f"The part {part.filename} of {name}"
        if part.file_size <= limits.MEGABYTE or _NEVER_READ.fullmatch(part.filename):
            continue
        if "worksheets/" in part.filename:
            _check_sheet(name, archive, part)
        elif "sharedstrings" in part.filename.lower():
            limits.check_bytes(what, part.file_size, limits.MAX_SHARED_TEXT_BYTES)
            _check_tags(what, archive, part, limits.MAX_SHARED_TEXT_TAGS)
        else:
            limits.check_bytes(what, part.file_size, limits.MAX_PART_BYTES)
            _check_tags(what, archive, part, limits.MAX_PART_TAGS)


def _check_tags(what: str, archive: zipfile.ZipFile, part: zipfile.ZipInfo, limit: int) -> None:
    with archive.open(part) as stream:
        tags = stream.read(part.file_size).count(b"<")
    if tags > limit:
        raise TableError(f"{what} has more than the limit of {limit:,} XML tags.")


def _check_sheet(name: str, archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> None:
    """Count rows and cells in the raw text, which is a hundred times quicker than parsing it."""
    rows = cells = outside_rows = 0
    with archive.open(part) as stream:
        while block := stream.read(_BYTES_AT_ONCE):
            here = block.count(b"<row") + block.count(b":row ")
            rows += here
            cells += block.count(b"<c ") + block.count(b"<c>") + block.count(b":c ")
            outside_rows += 0 if here else len(block)
            limits.check_size(name, rows=rows, cells=cells)
            limits.check_bytes(f"One row of {name}", outside_rows, limits.MAX_PART_BYTES)
