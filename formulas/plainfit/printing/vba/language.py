"""VBA's rules for names, strings and comments, and its limits."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from importlib.resources import files

from anyascii import anyascii

from plainfit.expression.names import distinct
from plainfit.expression.text import quoted
from plainfit.printing.wording import one_line

MAX_LINE = 1023
MAX_HELP = 255  # a longer description makes MacroOptions fail
INDENT = "    "
CASE_VARIABLES = {
    "caseRefusal": "String",
    "caseCautions": "String",
    "caseNotes": "String",
    "caseUsable": "Boolean",
    "caseResult": "Variant",
    "caseOthers": "Variant",
    "caseGrids": "Variant",
    "caseAnswers": "Variant",
    "caseRows": "Long",
    "caseColumns": "Long",
    "caseNumber": "Long",
}
# VBA's reserved words and LibreOffice's, and the built-in names that the generated code calls.
_KEYWORDS = """
abs access addressof alias and any append application array as atn attribute base binary boolean
byref byte byval call case cbool cbyte ccur cdate cdbl cdec cdecl chrw cint circle classmodule
clng clnglng clngptr close compare compatible const cos csng cstr currency cvar cverr date debug
decimal declare defbool defbyte defcur defdate defdbl defdec deferr defint deflng deflnglng
deflngptr defobj defsng defstr defvar dim do doevents double each else elseif empty end endif enum
eqv erase err error event exit exp explicit false fix for format friend function get global go
gosub goto if imp implements in input inputb instr int integer is isarray isempty ismissing isnull
isobject lbound lcase left len lenb let lib like line lineinput local lock log long longlong
longptr loop lprint lset me mid midb mod name new next not nothing null object on open option
optional or output paramarray preserve print private property pset ptrsafe public put raiseevent
random read redim rem replace resume return rset scale seek select set sgn shared sin single spc
split sqr static step stop str string sub system tab tan text then thisworkbook to trim true type
typeof ubound unlock until val variant vartype vba vbasupport vbcr vblf vbtab wend while width
with withevents write xor
"""


@cache
def _helpers() -> dict[str, str]:
    """The procedures of runtime.bas, each with the comment above it."""
    runtime = files(__package__).joinpath("runtime.bas").read_text("ascii")
    pattern = r"^((?:'[^\n]*\n)*Private (Sub|Function) (\w+).*?^End \2)"
    return {name: text for text, _, name in re.findall(pattern, runtime, re.MULTILINE | re.DOTALL)}


def helpers_for(procedures: Iterable[str]) -> list[str]:
    """The private procedures that these call, directly or not."""
    needed: set[str] = set()
    pending = list(procedures)
    while pending:
        code = re.sub(r"\"[^\"]*\"|'.*", "", pending.pop())
        called = set(re.findall(r"\w+", code)) & _helpers().keys() - needed
        needed |= called
        pending += (_helpers()[name] for name in called)
    return [text for name, text in _helpers().items() if name in needed]


@cache
def reserved_names() -> frozenset[str]:
    """In lower case, the names that a model's symbols and functions must leave alone."""
    return frozenset(name.lower() for name in (*_KEYWORDS.split(), *_helpers(), *CASE_VARIABLES))


class Scope:
    """Hands out names that differ, whatever their case, from every name before them."""

    def __init__(self, taken: Iterable[str]) -> None:
        self.taken = {name.lower() for name in taken}

    def claim(self, wanted: str) -> str:
        # LibreOffice reads a name's last underscore as a line continuation.
        name = wanted.rstrip("_")
        if name.lower() in self.taken:
            [name] = distinct([name], self.taken)
        self.taken.add(name.lower())
        return name


def string_parts(text: str) -> list[str]:
    """Short expressions that give `text` when joined by &. Source code must be ASCII."""
    parts = []
    for plain, other in re.findall(r"([ -~]{1,200})|(.)", text, re.DOTALL):
        if plain or other == "\n":
            parts.append(quoted(plain) if plain else "vbLf")
        else:
            units = other.encode("utf-16-be", "surrogatepass").hex(" ", 2).split()
            parts += (f"ChrW({int(unit, 16)})" for unit in units)
    return parts


def string(text: str) -> str:
    return " & ".join(string_parts(text)) or '""'


def ascii_line(text: str) -> str:
    return one_line(anyascii(one_line(text)))


def help_string(text: str) -> str:
    """A literal that the Function Wizard accepts."""
    words = ascii_line(text)
    return quoted(words if len(words) <= MAX_HELP else f"{words[: MAX_HELP - 3]}...")


def comment(text: str) -> list[str]:
    # A comment that ends in " _" would swallow the next line of code.
    return [re.sub(r" _$", " _.", f"' {line}") for line in textwrap.wrap(ascii_line(text), 96)]


def batches(pieces: Iterable[str], most: int) -> Iterator[list[str]]:
    """Consecutive pieces, as many at a time as hold `most` characters."""
    batch: list[str] = []
    length = 0
    for piece in pieces:
        if batch and length + len(piece) > most:
            yield batch
            batch, length = [], 0
        batch.append(piece)
        length += len(piece)
    if batch:
        yield batch


def argument_list(items: Sequence[str]) -> str:
    """Continued on further lines where it is long."""
    return ", _\n        ".join(", ".join(batch) for batch in batches(items, 700))


def indented(lines: Iterable[str]) -> str:
    return textwrap.indent("\n".join(lines), INDENT)


def procedure(heading: str, body: Iterable[str], description: str = "") -> str:
    """`heading` is as in "Private Sub Name()". A description needs no macro to run."""
    _, kind, name = heading.partition("(")[0].split()
    attribute = [f"Attribute {name}.VB_Description = {help_string(description)}"]
    return "\n".join([heading, *attribute * bool(description), indented(body), f"End {kind}"])
