"""The tokens of a formula, for everything that reads or compares one."""

import re

from plainfit.expression.parse import NUMBER

_COLUMN = r"\[(?:[^\[\]']|'.)*\]"  # of a table; ' escapes the character after it
TOKEN = re.compile(
    rf"""(?P<number>{NUMBER})
    |(?P<table>[^\W\d][\w.]{{0,255}}(?:{_COLUMN}|\[@?(?:{_COLUMN}[,:\ ]*){{1,5}}\])
        |(?<=[0-9],)\[[^\[\]]+\](?=\)))  # as in a totals row, SUBTOTAL(109,[s])
    |(?P<name>(?:'(?:[^']|''){{1,62}}'!|[\w.]{{1,31}}!)?[\w$\\][\w$.]*(?::[\w$]+)?)
    |(?P<text>"(?:[^"]|"")*")
    |(?P<sign><=|>=|<>|\#[A-Z/0]+[!?]?|\S)""",
    re.VERBOSE,
)
FILE_PREFIX = re.compile(r"_xl(?:fn|pm|op|ws)\.", re.IGNORECASE)


CORNER = re.compile(r"(\$?)([A-Z]{1,3})(\$?)([0-9]+)")  # of a range, or one cell


def is_operand(token: re.Match[str]) -> bool:
    """Whether a match of TOKEN is a reference or a name, and not a function that is called."""
    return token.lastgroup in ("name", "table") and not token.string.startswith("(", token.end())
