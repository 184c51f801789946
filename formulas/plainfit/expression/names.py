"""Symbols from any heading, valid as Excel names."""

import re
import unicodedata
from collections.abc import Iterable

MAX_SYMBOL_LENGTH = 32
IDENTIFIER = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,79}")
# A1 references, and anything that starts like an R1C1 one: C1_X is as invalid as C1.
# There is no row 0, so e0 is a name.
_REFERENCE = re.compile(r"[a-z]{1,3}(?!0$)[0-9]+$|(r|c|rc)($|[0-9])", re.IGNORECASE)
# A parameter of one of these names would hide the function from the formula that needs it.
_RESERVED = frozenset(
    "abs and atan columns cos counta exp false if iferror iserror isnumber isomitted lambda left "  # noqa: SIM905
    "int let ln max min na not or pi power round rounddown roundup rows sin sqrt sumproduct tan "
    "tanh trim true".split()
)
_SIGNS = {"'": " prime ", "′": " prime ", "’": " prime ", "%": " pct "}


def heading_key(heading: str) -> str:
    """What two spellings of a heading share when they differ only in case or spaces."""
    return "".join(unicodedata.normalize("NFKC", heading).casefold().split())


def looks_like_reference(name: str) -> bool:
    return _REFERENCE.match(name) is not None


def _spell(character: str) -> str:
    if character.isascii() or character in _SIGNS:
        return _SIGNS.get(character, character)
    words = unicodedata.name(character, "").split()
    if words[:1] == ["GREEK"] and "LETTER" in words:
        letter = words[words.index("LETTER") + 1].lower().replace("lamda", "lambda")
        return f" {letter.capitalize() if 'CAPITAL' in words else letter} "
    from anyascii import anyascii

    return anyascii(character)


def symbol_for(heading: str) -> str:
    """A recognisable symbol that Excel accepts: D50 gives D_50, and σ'v sigma_prime_v."""
    spelled = "".join(map(_spell, unicodedata.normalize("NFKC", heading)))
    symbol = "_".join(re.findall(r"[A-Za-z0-9]+", spelled))[:MAX_SYMBOL_LENGTH].rstrip("_")
    if not symbol[:1].isalpha():
        symbol = f"x_{symbol}".rstrip("_")
    if looks_like_reference(symbol) or symbol.lower() in _RESERVED:
        return re.sub(r"^[A-Za-z]+", r"\g<0>_", symbol)
    return symbol


def distinct(names: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """The names, numbered where they would clash. Excel and VBA ignore case, so this does too."""
    used = {name.lower() for name in taken}
    result = []
    for name in names:
        candidate, count = name, 1
        while candidate.lower() in used:
            count += 1
            candidate = f"{name.rstrip('_')}_{count}"
        used.add(candidate.lower())
        result.append(candidate)
    return result


def symbols_for(headings: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    return distinct(map(symbol_for, headings), taken)
