"""plainfit-functions.xlsx: every catalogue entry as a named function, with its audit sheet."""

from pathlib import Path

from plainfit.catalogue import names
from plainfit.sheets.engine.saving import save
from plainfit.sheets.pages.side_by_side import catalogue_book


def build(folder: Path) -> None:
    book, _, _ = catalogue_book("plainfit functions", names(), {})
    save(book, folder / "plainfit-functions.xlsx")
