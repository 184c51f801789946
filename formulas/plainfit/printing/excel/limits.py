"""Excel's limits and naming rules. IronCalc and LibreOffice are more lenient, so we check."""

import re
from functools import cache
from pathlib import Path

from plainfit.errors import ExportError
from plainfit.expression.names import IDENTIFIER, looks_like_reference, symbol_for
from plainfit.options import option

MAX_CHARACTERS = 8_192
MAX_LEVELS = 64
MAX_ARGUMENTS = 255
MAX_PARAMETERS = 253
MAX_LITERAL = 255
MAX_COMMENT = 255

LITERAL = re.compile(r'"(?:[^"]|"")*"')


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le", "replace")) // 2


def check_formula(formula: str, place: str) -> None:
    """Refuse a formula that Excel would call corrupt. `formula` is as stored, with prefixes."""
    if len(formula) < 2 * MAX_LEVELS:
        return
    problem = ""
    bare = LITERAL.sub("", formula)
    literals = (text for text in LITERAL.findall(formula) if 2 * len(text) > MAX_LITERAL)
    if utf16_length(formula) > MAX_CHARACTERS:
        problem = f"{MAX_CHARACTERS:,} characters"
    elif any(utf16_length(text[1:-1].replace('""', '"')) > MAX_LITERAL for text in literals):
        problem = f"{MAX_LITERAL} characters of text"
    elif bare.count("(") > MAX_LEVELS or bare.count(",") >= MAX_ARGUMENTS:
        problem = _nesting_problem(bare)
    if problem:
        raise ExportError(f"{place} needs more than Excel's limit of {problem} in one formula.")


def _nesting_problem(formula: str) -> str:
    arguments = [1]
    for sign in re.findall(r"[(),]", formula):
        if sign == "(":
            arguments.append(1)
        elif sign == ",":
            arguments[-1] += 1
        else:
            arguments.pop()
        if len(arguments) - 1 > MAX_LEVELS:
            return f"{MAX_LEVELS} levels"
        if arguments[-1] > MAX_ARGUMENTS:
            return f"{MAX_ARGUMENTS} arguments"
    return ""


@cache
def _built_in() -> frozenset[str]:
    """Excel's own functions, with those of macro sheets."""
    return frozenset(Path(__file__).with_name("function_names.txt").read_text("ascii").split())


def function_name_for(text: str) -> str:
    """A valid function name from any text, such as the target's heading."""
    name = symbol_for(text).upper().rstrip("_")
    is_taken = name in _built_in() or looks_like_reference(name) or len(name) == 1
    return f"{name}_FIT" if is_taken else name


def check_function_name(name: str) -> None:
    if not IDENTIFIER.fullmatch(name):
        reason = "use a letter, then up to 79 letters, digits or _"
    elif looks_like_reference(name):
        reason = "it looks like a cell"
    elif len(name) == 1:
        reason = "in other languages, Excel takes one letter for a row or a column"
    elif name.upper() in _built_in():
        reason = "Excel has a function of that name"
    else:
        return
    better = option("name", function_name_for(name))
    raise ExportError(f"{name!r} cannot name a function: {reason}. Try {better}.")
