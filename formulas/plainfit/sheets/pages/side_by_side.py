"""Workbooks of catalogue entries, and several models on the same rows of a sheet."""

from collections.abc import Mapping, Sequence

from plainfit.catalogue import load_entry
from plainfit.sheets.engine import styles
from plainfit.sheets.engine.book import Book, Formula, Sheet
from plainfit.sheets.engine.live import LiveModel
from plainfit.sheets.engine.rows import Results, RowCalculation
from plainfit.sheets.pages.model_book import write_models

REFUSED_WORD = '"refused"'  # in place of #N/A, which would open as an error
SMALL_STATUS = styles.STATUS | {"font_size": 8}
_ABOUT_REFUSALS = (
    "A function gives #N/A where its equation does not hold. NAME_STATUS then says why, and what "
    "to use in its place. NAME_RAW gives the paper's number untouched, however wrong it is."
)


def catalogue_book(
    title: str, entries: Sequence[str], guide: Mapping[str, str]
) -> tuple[Book, list[LiveModel], list[Sheet]]:
    """The entries' usual workbook, with an empty sheet after Start for each name in `guide`."""
    book, lines = Book(title), [f"{name}: {words}" for name, words in guide.items()]
    lines.append(_ABOUT_REFUSALS)
    models = [load_entry(name) for name in entries]
    lives = write_models(
        book, models, rows=0, more=lambda _, live: lines if live.model is models[0] else ()
    )
    sheets = [book.sheet(name, landscape=True) for name in guide]
    book.sheets.sort(key=lambda sheet: (sheet.name != "Start", sheet not in sheets))
    return book, lives, sheets


class Workings:
    """Each model's working columns, one model after another from `first_column`."""

    def __init__(self, sheet: Sheet, lives: Sequence[LiveModel], first_column: int) -> None:
        self.sheet = sheet
        self.calculations: list[RowCalculation] = []
        for live in lives:
            self.calculations.append(RowCalculation(live, first_column))
            first_column = self.calculations[-1].next_column + 1

    def write_headings(self, row: int) -> None:
        """Each model's name goes on the row above."""
        for calculation in self.calculations:
            calculation.write_headings(self.sheet, row)
            first = min(calculation.columns.values())
            self.sheet.write(row - 1, first, calculation.model.name, styles.SECTION)

    def write(
        self, row: int, arguments: Sequence[Sequence[str]], unused: str = ""
    ) -> list[Results]:
        """`arguments` holds each model's cell references."""
        pairs = zip(self.calculations, arguments, strict=True)
        return [one.write(self.sheet, row, cells, unused=unused) for one, cells in pairs]


def number_or(cell: str, formula: str, otherwise: str = '""') -> Formula:
    """`formula` where `cell` holds a number. A plain reference would turn a blank into 0."""
    return Formula(f"IF(ISNUMBER({cell}),{formula},{otherwise})")
