"""Any source of data as a Table."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from plainfit import limits
from plainfit.archive import COMPOUND_FILE, ZIP, workbook_kind
from plainfit.errors import OptionError, TableError
from plainfit.options import option
from plainfit.tables.delimited import read_delimited
from plainfit.tables.grid import Grid, cell_text, column_letter, grid_of_values, is_stored_number
from plainfit.tables.layout import find_layout
from plainfit.tables.numbers import only_mark
from plainfit.tables.options import ReadOptions
from plainfit.tables.table import Table, TableColumn
from plainfit.tables.texts import TEXT
from plainfit.units.headings import join_heading, split_heading

_IN_MEMORY = "the data"
_DEFAULTS = ReadOptions()


def read_table(source: Any, options: ReadOptions = _DEFAULTS) -> Table:
    """Read `source`: a CSV file, a workbook, a data frame, a dict of columns, or headed rows.

    `options` settle a file that can be read in more than one way.
    """
    if isinstance(source, Table):
        return source
    if isinstance(source, str | os.PathLike):
        return _from_grid(_file_grid(Path(source), options), options)
    if isinstance(source, Mapping) or hasattr(source, "columns"):
        return _from_columns(source, options)
    if isinstance(source, Sequence | np.ndarray):
        rows = (row if isinstance(row, list | tuple | np.ndarray) else [row] for row in source)
        return _from_grid(grid_of_values(_IN_MEMORY, map(list, rows)), options)
    raise TableError("Give a file, a data frame, a dict of columns or a list of rows.")


def _file_grid(path: Path, options: ReadOptions) -> Grid:
    limits.check_file(path)
    with path.open("rb") as file:
        if file.peek(4)[:4] in (ZIP, COMPOUND_FILE) or path.suffix.lower() in (".xlsx", ".xlsm"):
            return _sheet_grid(path, workbook_kind(path.name, file), options)
        if options.sheet is not None:
            raise OptionError(
                f"{option('sheet')} is for workbooks, and {path.name} is a text file."
            )
        # A pipe has no size to check beforehand.
        content = file.read(limits.MAX_FILE_BYTES + 1)
        limits.check_bytes(path.name, len(content), limits.MAX_FILE_BYTES)
    return read_delimited(path.name, content, options)


def _sheet_grid(path: Path, kind: str, options: ReadOptions) -> Grid:
    if kind == ".xlsx":
        from plainfit.tables.workbook import read_sheet

        return read_sheet(path, options)
    from plainfit.tables.other_workbooks import read_other_sheet

    return read_other_sheet(path, kind, options)


def _from_grid(grid: Grid, options: ReadOptions) -> Table:
    layout = find_layout(grid, options.header_row)
    rows, row_numbers, stored = layout.rows, layout.rows + 1, grid.stored
    unbroken = rows[-1] - rows[0] == len(rows) - 1
    taken = slice(rows[0], rows[-1] + 1) if unbroken else rows
    columns = [
        TableColumn(
            heading=heading or f"column {column_letter(at)}",
            has_heading=bool(heading),
            cells=grid.texts[taken, at],
            stored=stored[taken, at] if stored is not None and stored[:, at].any() else None,
            hides_per_cent=grid.hides_per_cent,
            row_numbers=row_numbers,
        )
        for at, heading in layout.headings.items()
    ]
    table = _finished(grid.source, columns, options, grid.delimiter)
    return replace(table, notices=(*grid.notices, *layout.notices), preamble=layout.preamble)


def _from_columns(source: Any, options: ReadOptions) -> Table:
    """Rows are numbered as on a sheet, where the headings take row 1."""
    pairs = source.items() if hasattr(source, "items") else ((n, source[n]) for n in source.columns)
    named = [(" ".join(cell_text(name).split()), _as_array(cells)) for name, cells in pairs]
    lengths = {len(cells) for _, cells in named}
    if len(lengths) > 1 or any(cells.ndim != 1 for _, cells in named):
        raise TableError("The columns must be flat lists of one length.")
    if not any(lengths):
        raise TableError("The data have no rows.")
    limits.check_size(_IN_MEMORY, rows=max(lengths), columns=len(named))
    row_numbers = np.arange(lengths.pop()) + 2
    columns = []
    for at, (heading, cells) in enumerate(named):
        stored = None
        if cells.dtype.kind != "f":
            stored = np.array(list(map(is_stored_number, cells)), dtype=bool)
            cells = np.array([cell_text(cell).strip() for cell in cells], dtype=TEXT)
        columns.append(
            TableColumn(
                heading=heading or f"column {column_letter(at)}",
                has_heading=bool(heading),
                cells=cells,
                stored=stored,
                row_numbers=row_numbers,
            )
        )
    return _finished(_IN_MEMORY, columns, options, "")


def _as_array(cells: Any) -> Any:
    array = np.atleast_1d(np.asarray(cells, dtype=None if hasattr(cells, "dtype") else object))
    if array.dtype.kind in "Mm":
        return array.astype(f"{array.dtype.kind}8[us]").astype(object)
    exact = array.dtype.kind == "f" or (array.dtype.kind in "iu" and (abs(array) < 2**53).all())
    return array.astype(np.float64) if exact else array


def _finished(
    source: str, columns: list[TableColumn], options: ReadOptions, delimiter: str
) -> Table:
    """The table, with repeated headings told apart and the options applied to each column."""

    def decimal_elsewhere(either_way: str) -> str | None:
        if not (either_way or delimiter):
            return "."
        marks = {mark for column in columns for mark, _ in column.evidence[0].most_common(1)}
        if not either_way:
            return "," if marks == {","} else "."
        if "." in either_way and delimiter == "," and marks != {","}:
            return "."
        if marks:
            return marks.pop() if len(marks) == 1 else None
        return "." if "." in either_way and delimiter != ";" else None

    cells = [column.cells for column in columns]
    decimal = options.decimal_mark or only_mark(cells, point_is_usual=delimiter != ";")
    settings: dict[str, Any] = {"decimal": decimal, "voids": options.voids}
    ready = [
        replace(c, decimal_elsewhere=decimal_elsewhere, **settings) for c in _told_apart(columns)
    ]
    table = Table(source=source, columns=tuple(ready), row_numbers=ready[0].row_numbers)
    gapped = [table.column(name) for name in options.fill_down]
    filled = (_filled_down(column) if column in gapped else column for column in ready)
    return replace(table, columns=tuple(filled))


def _told_apart(columns: list[TableColumn]) -> Iterable[TableColumn]:
    """Two columns headed Su (kPa) become Su#1 (kPa) and Su#2 (kPa)."""
    counts, seen = Counter(column.heading for column in columns), Counter[str]()
    for column in columns:
        if counts[column.heading] == 1:
            yield column
            continue
        seen[column.heading] += 1
        label, unit = split_heading(column.heading)
        heading = join_heading(f"{label}#{seen[column.heading]}", unit)
        yield replace(column, heading=heading, repeats=column.heading)


def _filled_down(column: TableColumn) -> TableColumn:
    filled = np.array(list(map(bool, column.texts)))
    above = np.maximum.accumulate(np.where(filled, np.arange(len(filled)), 0))
    return replace(column.taken(above), row_numbers=column.row_numbers)
