"""The options for reading a table, which every command that reads one shares."""

import inspect
from collections.abc import Callable
from functools import partial, wraps
from typing import Annotated, Any

import typer

from plainfit.errors import OptionError
from plainfit.tables import ReadOptions

Command = Callable[..., None]


def option(names: str, metavar: str, help: str) -> Any:
    return typer.Option(*names.split(), metavar=metavar, help=help, show_default=False)


Overwrite = Annotated[
    bool, typer.Option("--overwrite", help="Replace a workbook even if it holds somebody's work.")
]
Sheet = Annotated[str | None, option("--sheet", "NAME", "The sheet that holds the table.")]
Decimal = Annotated[str | None, option("--decimal", "MARK", "The decimal mark: point or comma.")]
Encoding = Annotated[str | None, option("--encoding", "NAME", "A code page, such as cp1250.")]
Delimiter = Annotated[
    str | None, option("--delimiter", "NAME", "comma, semicolon, tab, pipe or space.")
]
HeaderRow = Annotated[int | None, option("--header-row", "N", "The row of the headings.")]
Void = Annotated[
    list[str] | None,
    option("--void", "NUMBER", "A number that marks a missing value, or none. Repeatable."),
]
FillDown = Annotated[
    list[str] | None,
    option("--fill-down", "COL", "A column where a blank repeats the cell above. Repeatable."),
]


def read_options(
    *,
    sheet: Sheet = None,
    decimal: Decimal = None,
    encoding: Encoding = None,
    delimiter: Delimiter = None,
    header_row: HeaderRow = None,
    void: Void = None,
    fill_down: FillDown = None,
) -> ReadOptions:
    try:
        voids = tuple(float(text) for text in void if text.lower() != "none") if void else None
    except ValueError as error:
        raise OptionError("--void takes a number, such as -9999, or none.") from error
    return ReadOptions(
        sheet=sheet,
        decimal=decimal,
        encoding=encoding,
        delimiter=delimiter,
        header_row=header_row,
        voids=voids,
        fill_down=tuple(fill_down or ()),
    )


def with_shared(name: str, gather: Callable[..., Any], command: Command) -> Command:
    """`command` with the options of `gather` in place of `name`, which receives its result."""
    shared = inspect.signature(gather).parameters
    parameters = [
        each.replace(kind=each.KEYWORD_ONLY)
        for own in inspect.signature(command).parameters.values()
        for each in (shared.values() if own.name == name else [own])
    ]

    @wraps(command)
    def with_options(**arguments: Any) -> None:
        gathered = gather(**{key: arguments.pop(key) for key in shared})
        command(**arguments, **{name: gathered})

    with_options.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    with_options.__annotations__ = {each.name: each.annotation for each in parameters}
    return with_options


reads_table = partial(with_shared, "options", read_options)
