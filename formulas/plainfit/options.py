"""How a message names an option: by its Python keyword, which each interface spells its own way."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

Speller = Callable[[str, Any], str]
_READING = ("sheet", "decimal", "encoding", "delimiter", "header_row", "voids", "fill_down")
_FLAGS = {"settings": "set", "ranges": "range", "columns": "column", "voids": "void"}


def in_python(name: str, value: Any) -> str:
    keyword = f"{name}=" + ("…" if value is None else repr(value).replace("Ellipsis", "…"))
    return f"ReadOptions({keyword})" if name in _READING else keyword


def on_command_line(name: str, value: Any) -> str:
    def typed(part: Any) -> str:
        if isinstance(part, Mapping):
            return " ".join(f"{key}={typed(item)}" for key, item in part.items())
        if isinstance(part, tuple | list):
            return ":".join(map(typed, part)) or "none"
        return "..." if part is ... else repr(part) if " " in str(part) else str(part)

    flag = "--" + _FLAGS.get(name, name).replace("_", "-")
    if value is False:
        return f"--no-{flag[2:]}"
    return flag if value is None or value is True else f"{flag} {typed(value)}"


speller: ContextVar[Speller] = ContextVar("speller", default=in_python)


def option(name: str, value: Any = None) -> str:
    """The option `name`, set to `value` if one is given, as the present user would type it."""
    return speller.get()(name, value)


@contextmanager
def spelling(style: Speller) -> Iterator[None]:
    token = speller.set(style)
    try:
        yield
    finally:
        speller.reset(token)
