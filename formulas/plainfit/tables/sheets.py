"""What is the same for every kind of workbook: which sheet holds the table, and merged cells."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from plainfit.errors import TableError, suggestion
from plainfit.expression.names import heading_key
from plainfit.limits import check_size
from plainfit.options import option
from plainfit.tables.grid import Grid
from plainfit.tables.layout import ROWS_SEARCHED, find_layout


def read_chosen(
    name: str,
    visible: Mapping[str, bool],
    wanted: str | None,
    read: Callable[[str, str, int | None], Grid],
) -> Grid:
    """The sheet that holds the table. `read` takes a title, its name in messages and most rows."""

    def grid_of(title: str, most_rows: int | None = ROWS_SEARCHED) -> Grid:
        return read(title, f"{name}, sheet {title}" if len(visible) > 1 else name, most_rows)

    return grid_of(_chosen(name, visible, wanted, grid_of), None)


def _chosen(
    name: str, visible: Mapping[str, bool], wanted: str | None, start_of: Callable[[str], Grid]
) -> str:
    titles = list(visible)
    if wanted is not None:
        for key in (str, heading_key):
            for title in titles:
                if key(title) == key(wanted):
                    return title
        raise TableError(
            f"{name} has no sheet '{wanted}'.{suggestion(wanted, titles)} "
            f"Its sheets are: {', '.join(titles)}."
        )
    titles = [title for title in titles if visible[title]]
    if len(titles) == 1:
        return titles[0]
    scores = [_likeness(start_of(title)) for title in titles]
    if not any(scores):
        raise TableError(
            f"No sheet of {name} has headings over numbers. Name one with {option('sheet')}."
        )
    best = [title for title, score in zip(titles, scores, strict=True) if score == max(scores)]
    if len(best) > 1:
        raise TableError(
            f"{name} has tables on the sheets {', '.join(best)}. Choose one with {option('sheet')}."
        )
    return best[0]


def _likeness(grid: Grid) -> int:
    """2 for a table of numbers, 1 for something less, such as a cover sheet, 0 for no table."""
    try:
        layout = find_layout(grid)
    except TableError:
        return 0
    named = [column for column in layout.numeric if layout.headings.get(column)]
    return 2 if len(named) > 1 else int(bool(named))


def fill_merged(grid: Grid, merges: Sequence[tuple[int, int, int]]) -> None:
    """Repeat each merged cell down its rows. A merge is its top row, last row and left column."""
    texts, stored = grid.texts, grid.stored
    assert isinstance(texts, np.ndarray) and stored is not None
    check_size(grid.source, cells=sum(min(last - top + 1, len(texts)) for top, last, _ in merges))
    for top, last, left in merges:
        if top < texts.shape[0] and left < texts.shape[1]:
            texts[top : last + 1, left] = texts[top, left]
            stored[top : last + 1, left] = stored[top, left]
