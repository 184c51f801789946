"""The workbook of one or more models."""

from collections.abc import Callable, Sequence

from plainfit.model import Model
from plainfit.sheets.engine.book import Book, Sheet
from plainfit.sheets.engine.live import LiveModel, add_model
from plainfit.sheets.pages.calculate import show_failure, write_calculate
from plainfit.sheets.pages.check import write_check
from plainfit.sheets.pages.start import write_start
from plainfit.sheets.pages.steps import write_steps_sheet

# Adds sheets about one model, and returns a line about each for the Start sheet.
MoreSheets = Callable[[Book, LiveModel], Sequence[str]]


def model_book(models: Sequence[Model], *, rows: int, more: MoreSheets | None = None) -> Book:
    book = Book(models[0].name if len(models) == 1 else "plainfit functions")
    write_models(book, models, rows=rows, more=more)
    return book


def write_models(
    book: Book, models: Sequence[Model], *, rows: int, more: MoreSheets | None = None
) -> list[LiveModel]:
    """Start, then Calculate (unless `rows` is 0) and Audit for each model, then Check."""
    start = book.sheet("Start")
    guide = ["Calculate: type or paste inputs, and read the result and its status."] if rows else []
    guide.append("Audit: one case, one row per step.")
    audits, tables = [], list[Sheet]()
    for model in models:
        own = "" if len(models) == 1 else f" {model.name}"
        tables += [book.sheet(f"Calc{own}" if own else "Calculate")] if rows else []
        audits.append(write_steps_sheet(book.sheet(f"Audit{own}"), add_model(book, model)))
        if rows:
            write_calculate(tables[-1], audits[-1].live, rows)
        guide += more(book, audits[-1].live) if more else ()
    verdict = write_check(book.sheet("Check"), audits)
    for sheet in tables:
        show_failure(sheet, verdict)
    guide.append("Check: the live formulas against stored values.")
    if any(model.tables for model in models):
        guide.append(
            "Constants: a black box's numbers. In an equation, sum_rows(table, ...) adds up one "
            "term for each row of that table, and [name] is the row's number in that column."
        )
    write_start(start, models, verdict, guide)
    return [audit.live for audit in audits]
