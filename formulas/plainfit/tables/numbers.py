"""Text as numbers: NaN for a blank, infinity for anything else that is not a number."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import islice

import numpy as np

from plainfit.expression import Floats, Mask
from plainfit.tables.texts import TEXT, UNREAD, Cells, LongTexts, Texts, matches
from plainfit.units.spellings import is_unit, unit_key

NO_STORED_VALUE = "#UNCALCULATED!"
_SIGNS = str.maketrans("−–‐‑－\u00a0\u202f\u2009’", "-----   '", "\u200b\u200e\u200f\ufeff")
_SIGNS |= {0xFEE0 + ord(narrow): ord(narrow) for narrow in "0123456789.,+%"}  # full-width forms
_WITH_UNIT = re.compile(r"([-+−]?[\d.,]*\d)\s*([^\W\d_][^\s\d]{0,9}[23]?|°C?)")
_PLAIN = re.compile(r"-?[0-9]{1,99}[.,]?[0-9]{0,99}")
_EITHER_WAY = r"^[-+−]?[1-9]\d{0,2}[.,]\d{3} ?%?$"
# Words, bounds, dashes, times and dates.
NEVER_A_NUMBER = r"^[eE]|[^\W\deE]|[<>:/]|^-$|[0-9]-|[.,][0-9]{1,2}[.,][0-9]{4}"
_MISSING = re.compile(
    r"n[./]?[adpr]\.?|nan|null|none|nil|missing|[-+]?inf(inity)?|[-–—?.*]+", re.IGNORECASE
)
_ERROR = re.compile(r"#[^\W\d][\w/ ]*[!?]|#N/[AD]|#NV|#{2,}|Err:\d+")
_BOUND = re.compile(r"[<>≤≥~≈]=?\s*[-−]?[\d.,]+\s*%?|\d+\s*\+")
# (12) may be negative or an estimate, and 50/70mm is a test that was stopped.
_QUALIFIED = re.compile(r"\(\d[\d.,]*\)|\d[\d.,]*(-|\*+)|\d+/\d+ ?(mm|cm|in|\")")
_DATE = re.compile(r"\d{1,4}([-/.])\d{1,2}\1\d{1,4}([ T].*)?|\d{1,2}-[A-Z][a-z]{2}(-\d+)?")
_ALWAYS_VOID = (-9999, -99999, -999999, -999.25, -999.99, -999.9, -9999.9, -9999.99)
_VOID_IF_ALONE = (-99, -999, -32768, 999, 9999, 99999, 999999, 1e30, -1e30)
_CELLS_AT_ONCE = 2048
_VOTES, _DECIMAL_VOTES = 500, 100


@cache
def _pattern(decimal: str) -> re.Pattern[str]:
    group, point = ("," if decimal == "." else r"\."), re.escape(decimal)
    threes = "|".join(rf"(?:{gap}\d{{3}})+" for gap in (group, "[ ']"))
    grouped = rf"[1-9]\d{{0,2}}(?:{threes})|[1-9]\d?(?:,\d\d)+,\d{{3}}(?!,)"
    # Thousands are never grouped before an exponent, so 1,234E-05 has a decimal comma.
    plain = rf"(?:\d+(?:{point}\d*)?|{point}\d+)(?:[eE][-+]?\d+)?"
    return re.compile(rf"([-+]?(?:{plain}|(?:{grouped})(?:{point}\d*)?)) ?%?")


def parse_number(text: str, decimal: str) -> float:
    """35% is 35. A leading apostrophe is how a spreadsheet marks a number kept as text."""
    if not text:
        return math.nan
    found = _pattern(decimal).fullmatch(text.translate(_SIGNS).removeprefix("'"))
    if not found or found[1].count(decimal) > 1:
        return math.inf
    number = float(re.sub(rf"(?!\{decimal})[., ']", "", found[1]).replace(",", "."))
    return number if math.isfinite(number) else math.inf


def _number_and_unit(text: str) -> tuple[str, str] | None:
    found = _WITH_UNIT.fullmatch(text)
    # 3D and 12T name samples, but 3m is a length.
    if found and (len(found[2]) > 1 or found[2] in "ms°") and is_unit(found[2]):
        return found[1], found[2]
    return None


def _first_units(texts: Cells) -> Counter[str]:
    first = texts[:_VOTES]
    worded = first[matches(first, r"^[-+−]?[\d.,]*\d\s*[^\d\s.,]", numbers=False)]
    return Counter(parts[1] for parts in map(_number_and_unit, worded.tolist()) if parts)


def typed_unit(texts: Cells, stated: str) -> str:
    """The unit typed after the numbers: the heading's, or else one that most first cells share."""
    if not (units := _first_units(texts)):
        return ""
    first = [text for text in texts[:_VOTES].tolist() if text and not stands_for_number(text)]
    if stated:
        return stated if unit_key(stated) in map(unit_key, units) else ""
    return next((unit for unit, count in units.most_common(1) if 2 * count > len(first)), "")


def without_unit(texts: Cells, unit: str) -> Texts:
    """A cell in any other unit is left as it is, and so is not a number."""
    cells, key = texts.tolist(), unit_key(unit)
    split = {text: _number_and_unit(text) for text in set(cells)}
    bare = {text: p[0] if p and unit_key(p[1]) == key else text for text, p in split.items()}
    return np.array([bare[text] for text in cells], dtype=TEXT)


def looks_like_number(text: str) -> bool:
    if _PLAIN.fullmatch(text):
        return True
    text = (_number_and_unit(text) or (text,))[0]
    return any(math.isfinite(parse_number(text, decimal)) for decimal in ".,")


def parse_numbers(texts: Cells, decimal: str) -> Floats:
    if not isinstance(texts, LongTexts):
        return _parse_blocks(texts, decimal)
    unread = texts.numbers == UNREAD
    if decimal != texts.decimal:
        unread |= matches(texts, "[.,]") & (texts.numbers != np.inf)
    if not unread.any():
        return texts.numbers
    numbers = texts.numbers.copy()
    numbers[unread] = _parse_blocks(texts[unread], decimal)
    return numbers


def _parse_blocks(texts: Cells, decimal: str) -> Floats:
    blocks = (texts[at : at + _CELLS_AT_ONCE] for at in range(0, len(texts), _CELLS_AT_ONCE))
    return np.concatenate([[], *(_parse_block(block.tolist(), decimal) for block in blocks)])


def _parse_block(block: list[str], decimal: str) -> Floats | list[float]:
    joined = "\n".join(block)
    if not re.search(rf"[^-+0-9eE\n{decimal}]", joined) and joined.count("\n") < len(block):
        plain = block if decimal == "." else joined.replace(",", ".").split("\n")
        try:
            numbers = np.array([cell or "nan" for cell in plain], dtype=np.float64)
            return np.where(np.isinf(numbers), np.inf, numbers)
        except ValueError:
            pass
    known = {text: parse_number(text, decimal) for text in set(block)}
    return [known[text] for text in block]


def decimal_evidence(texts: Cells) -> tuple[Counter[str], str]:
    """How many cells can be read with only one of the marks, and a cell that allows both."""
    either: list[str] = []

    def votes() -> Iterator[str]:
        # Most columns have given their votes within the first parts.
        for part in (texts[:_VOTES], texts[_VOTES : 100 * _VOTES], texts[100 * _VOTES :]):
            if not len(part) or not (marked := matches(part, "[.,]")).any():
                continue
            is_either = matches(part, _EITHER_WAY)
            either.extend(part[at] for at in np.flatnonzero(is_either)[:1])
            telling = part[marked & ~is_either]
            for text in telling[~matches(telling, NEVER_A_NUMBER)].tolist():
                yield next((m for m in ".," if math.isfinite(parse_number(text, m))), "")

    counted = Counter(filter(None, islice(votes(), _DECIMAL_VOTES)))
    return counted, either[0] if either else ""


def only_mark(columns: list[Cells], *, point_is_usual: bool) -> str | None:
    """The mark that a long file was parsed with, if no cell can speak for the other.

    Plain numbers cannot, so the text of all but the first is spared.
    """
    long = [texts for texts in columns if isinstance(texts, LongTexts)]
    if not long or any(map(_first_units, long)):
        return None
    mark = long[0].decimal
    evidence = (decimal_evidence(texts[texts.numbers == UNREAD]) for texts in long)
    if any(set(votes) - {mark} or (either and mark not in either) for votes, either in evidence):
        return None
    is_usual = point_is_usual and mark == "."
    is_shown = (decimal_evidence(texts[:_VOTES])[0] for texts in long)
    return mark if is_usual or any(is_shown) else None


def stands_for_number(text: str) -> bool:
    """Whether this is what people and programs put in a numeric column in place of a number."""
    return any(pattern.fullmatch(text) for pattern in (_MISSING, _ERROR, _BOUND, _QUALIFIED))


def is_per_cent_format(code: str) -> bool:
    """In a cell's number format, a quoted or escaped % is only a label and scales nothing."""
    return "%" in re.sub(r'"[^"]*"|[\\_*].', "", code)


def is_error(text: str) -> bool:
    return _ERROR.fullmatch(text) is not None


def find_voids(numbers: Floats, markers: tuple[float, ...] | None) -> Mask:
    """Markers such as -9999. One that could be a measurement counts only far from all others."""
    if markers is not None:
        return np.isin(numbers, markers)
    low, high = np.fmin.reduce(numbers, initial=0), np.fmax.reduce(numbers, initial=0)
    void, doubtful = (
        np.isin(numbers, [marker for marker in usual if low <= marker <= high])
        for usual in (_ALWAYS_VOID, _VOID_IF_ALONE)
    )
    if doubtful.any():
        others = numbers[np.isfinite(numbers) & ~void & ~doubtful]
        for marker in np.unique(numbers[doubtful]):
            if len(others) >= 3 and (others / marker).max() < (0.2 if marker > 0 else 0.01):
                void |= numbers == marker
    return void


def why_not_a_number(text: str) -> str:
    if not text:
        return "is blank"
    if parts := _number_and_unit(text):
        return f"is in {parts[1]}, unlike the rest of its column"
    if text == NO_STORED_VALUE:
        return "is a formula with no stored value: open the workbook in Excel and save it"
    for pattern, reason in (
        (_ERROR, "is an error"),
        (_BOUND, "is a bound, not a measurement"),
        (_MISSING, "marks a missing value"),
    ):
        if pattern.fullmatch(text):
            return reason
    return "is a date" if _DATE.fullmatch(text) else "is not a number"
