"""What every printed page carries: its project, job number and revision, typed once.

Excel's page header cannot read a cell. So a formula shows them beside each sheet's title, in a row
that the sheet repeats at the top of every page.
"""

from itertools import accumulate

from plainfit.sheets.engine import styles
from plainfit.sheets.engine.book import DEFAULT_WIDTH, Area, Book, Formula, Sheet, address

_LABELS = ("Project", "Job number", "Revision")
# As text, or Excel makes 7 of the job 007 and a date of the revision 1-2.
_TYPED = styles.TEXT_ENTRY | {"num_format": "@"}
_STAMP = styles.NOTE | {"font_size": 9, "align": "right"}
_STAMP_HEIGHT = 38  # three lines, since a long project's name takes two
_STAMP_SHARE = 0.3  # of the page's width, at least
_MOST_REPEATED_ROWS = 9


def write_job(sheet: Sheet, row: int, span: int = 4) -> int:
    """The three cells to type in. A book that does not place them has them on its first sheet."""
    for offset, label in enumerate(_LABELS):
        sheet.write(row + offset, 0, label, styles.LABEL)
        sheet.write(row + offset, 1, None, _TYPED, span=span, entry=True)
    sheet.book.job = sheet.column(1, row, len(_LABELS))
    return row + len(_LABELS)


def stamp_pages(book: Book) -> None:
    """Give every sheet the job's details, on each of its pages."""
    titled = [sheet for sheet in book.sheets if sheet.has_title and not sheet.hidden]
    if titled and not book.job:
        first = titled[0]
        end = max([*(r for r, _ in first.cells), *(r + c.rows for r, _, c in first.charts)])
        first.print_to = first.print_to or (end, _last_printed_column(first))
        row = first.section(max(end, first.print_to[0]) + 2, "For the top of every printed page")
        write_job(first, row, min(4, first.print_to[1]) or 1)
    for sheet in book.sheets:
        if book.job and sheet in titled:
            _stamp_sheet(sheet, _stamp(book.job))
        elif book.job and sheet.repeated_row == 0:  # a bare table, for other programs to read
            column = _last_printed_column(sheet) + 1
            sheet.write(0, column, _stamp(book.job), _STAMP)
            sheet.widths[column] = 36


def _stamp(job: Area) -> Formula:
    project, number, revision = (
        job.sheet.reference(row, job.first_column) for row in range(job.first_row, job.last_row + 1)
    )
    place = f"{job.sheet.name}, {address(job.first_row, job.first_column)}"
    return Formula(
        f'IF(COUNTA({job})=0,"Project, job number and revision:"&CHAR(10)&"type them on {place}",'
        f'{project}&CHAR(10)&"Job "&{number}&", revision "&{revision})'
    )


def _stamp_sheet(sheet: Sheet, stamp: Formula) -> None:
    """Repeated rows must be adjacent, so a table that starts a later page gets its own stamp."""
    heading = sheet.repeated_row or 0
    _place(sheet, 0, stamp)
    starts = [row for row in sheet.page_breaks if heading - _MOST_REPEATED_ROWS < row < heading]
    if starts and _place(sheet, starts[-1], stamp):
        sheet.print_titles = (starts[-1], heading)
    else:
        sheet.print_titles = (0, heading if heading < _MOST_REPEATED_ROWS else 0)


def _place(sheet: Sheet, row: int, stamp: Formula) -> bool:
    """At the right of a row that holds only a title or a paragraph; False if it holds more."""
    last = _last_printed_column(sheet)
    if not last or any((row, column) in sheet.cells for column in range(1, last + 1)):
        return False
    lefts = [0, *accumulate(sheet.widths.get(n, DEFAULT_WIDTH) for n in range(last + 1))]
    roomy = [n for n in range(1, last + 1) if lefts[n] <= (1 - _STAMP_SHARE) * lefts[-1]]
    column = max(roomy, default=1)
    sheet.write(row, column, stamp, _STAMP, span=last + 1 - column)
    words = sheet.cells.get((row, 0))
    is_paragraph = words and words.style.get("text_wrap")  # which sets its row's height itself
    if not is_paragraph:
        sheet.heights[row] = max(_STAMP_HEIGHT, sheet.heights.get(row, 0))
    if words:
        words.span, words.style = column, words.style | {"shrink": not is_paragraph}
    return True


def _last_printed_column(sheet: Sheet) -> int:
    if sheet.print_to:
        return sheet.print_to[1]
    ends = [column + cell.span - 1 for (_, column), cell in sheet.cells.items()]
    ends += (sheet.column_after(column, chart.size[0]) - 1 for _, column, chart in sheet.charts)
    return max(ends)


def print_first_rows(entries: Area, count: int, last_column: int) -> None:
    """Print `count` rows of a table to type in, where an unused row leaves the paper blank.

    The row after the last used one stays yellow, to invite the next case.
    """
    sheet, (top, left, bottom, right) = entries.sheet, entries.corners
    sheet.print_to = (min(bottom, top + count - 1), last_column)
    pair = f"${address(top, left)}:${address(top + 1, right)}"
    blank = {"bg_color": "#FFFFFF", "bottom": 1, "bottom_color": "#FFFFFF"}
    rule = {"type": "formula", "criteria": f"=COUNTA({pair})=0", "format": blank}
    if sheet.print_to[0] > top:
        unused = sheet.area(top + 1, 0, sheet.print_to[0], last_column)
        sheet.conditional_formats.append((unused, rule))
