"""A heading's label and unit, and which headings a name can mean."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache

from plainfit.expression.names import heading_key
from plainfit.units.spellings import NO_UNIT, is_unit, unit_key, usual_spelling

_BRACKETED = re.compile(r"(.*\S)\s*(?:\(([^()]*)\)|\[([^\[\]]*)\])")
_FULL_WIDTH = str.maketrans("（）［］", "()[]")
_SPLIT_PREFIX = re.compile(r"(?<=\S[ _])([kKM])[ _](?=Pa$)")  # "q k Pa" is not in pascals
_FUNCTION = re.compile(r"log\d*|ln|exp|sqrt|sin|cos|tan", re.IGNORECASE)
_SUFFIX = re.compile(
    r"(?P<label>.*?[^\s_,/])(?:[\s_,]+(?:in )?|\s/\s|(?=%))(?P<top>[^\s_,/\d]+)(?P<power>[23²³]?)"
    r"(?:(?:_per_|[_/])(?P<under>[^\s_,/\d]+)(?P<under_power>[23²³]?))?"
)
_LENGTH = "depth|length|height|width|diam|thick|settle|displ|pen|size|elev|radius|dist"
# These are also symbols or plain words, as in G_s, SPT_N and "Height (h)", so the label decides.
_ONLY_AFTER = {
    "s": "time|period|duration|^t$",
    "h": "time|duration|age",
    "min": "time|duration",
    "ms": "time|period|duration",
    "days": "time|age|duration|curing",
    "years": "time|age|duration|period",
    "g": "pga|a_?max|acc|mass|weight",
    "t": "mass|weight|load|capacity",
    "N": "force|load|capacity|^q",
    "in": _LENGTH,
    "W": "power",
    "V": "volt",
}
_COUNT = re.compile(
    r"spt|blow|penetration|count|number|\bno\b|value|cycles|samples|tests|lat(itude)?$|north|^n",
    re.IGNORECASE,
)
_NEVER_A_SUFFIX = {"blows", "cycles", "fraction", "cc", "bar", "rad", "ton", "mV", "mOD", "ml"}
_RATIO = re.compile(
    r"([kM]?[NgJ]|t|lb|kip|kWh)/(cc|(c?m|mm|ft|in)[²³])|([kM]N|kPa|MPa|kNm|kip|blows)/(m|mm|ft)"
    r"|(m|cm|mm|km|ft|in)[²³]?/(s²?|min|h|days|years)|m²/[kM]N"
)
_MEAN_OR_MEASURED = re.compile(r"sigma|tau|gamma|rho|phi|[σταγρφNpqEGKkecwfM]['′]?")


def _fits(label: str, unit: str) -> bool:
    """Whether one word after `label` is its unit, and not a subscript or a symbol."""
    usual = usual_spelling(unit) or ""
    if len(unit) == 1 and unit != usual and unit.isupper() and not label.isupper():
        return False
    return bool(re.search(_ONLY_AFTER.get(usual, ""), label, re.IGNORECASE))


def _suffix(heading: str) -> tuple[str, str] | None:
    found = _SUFFIX.fullmatch(heading)
    if not found:
        return None
    label, top, under = found["label"], usual_spelling(found["top"]), found["under"]
    raised = str.maketrans("23", "²³")
    if under:
        unit = f"{top}{found['power']}/{usual_spelling(under)}{found['under_power']}"
        if _RATIO.fullmatch(unit := unit.translate(raised)):
            return label, unit
        rest = _suffix(heading[found.start("top") :])  # the unit of sigma_v_kPa is not V/kPa
        return rest and (heading[: found.start("top")] + rest[0], rest[1])
    if not top or top in _NEVER_A_SUFFIX or not _fits(label, found["top"]):
        return None
    if (top == "m" and _MEAN_OR_MEASURED.fullmatch(label)) or (found["power"] and top == "N"):
        return None
    return label, (top + found["power"]).translate(raised)


@lru_cache(maxsize=4096)
def split_heading(heading: str) -> tuple[str, str]:
    """The label and the unit of Depth (m), Depth [m] or depth_m. N1(60) is all label."""
    heading = " ".join(heading.translate(_FULL_WIDTH).split())
    if len(heading) > 200:
        return heading, ""
    if found := _BRACKETED.fullmatch(heading):
        label, unit = found[1].rstrip("_, "), (found[2] or found[3] or "").strip()
        if unit.casefold() in NO_UNIT:
            return label, ""
        # Newtons taken for no unit would pass for kilonewtons, so only a count's N is a symbol.
        fits = not _COUNT.search(label) if unit == "N" else len(unit) > 1 or _fits(label, unit)
        known = is_unit(unit) and fits
        squared = found[3] is not None and not unit.isdigit()
        return (
            (label, unit)
            if (known or squared) and not _FUNCTION.fullmatch(label)
            else (heading, "")
        )
    return _suffix(_SPLIT_PREFIX.sub(r"\1", heading)) or (heading, "")


def join_heading(label: str, unit: str) -> str:
    """A heading that `split_heading` takes apart again."""
    if not unit:
        return label
    rounded = f"{label} ({unit})"
    return rounded if split_heading(rounded) == (label, unit) else f"{label} [{unit}]"


def loose_key(text: str) -> str:
    """What a name keeps when it is typed carelessly, or copied from a formula or a cell's label."""
    return heading_key(re.sub(r"[_$]|\s*[=:]\s*$", "", re.sub("[′’]", "'", text)))


_KEYS: tuple[Callable[[str], str], ...] = (str, heading_key, loose_key)


def recognised(pattern: str, heading: str) -> re.Match[str] | None:
    """`pattern` against a heading's lower-case letters and digits, with or without its unit."""
    spellings = (heading, split_heading(heading)[0], re.sub(r"[(\[].*?[)\]]", "", heading))
    keys = (re.sub(r"#\d+|[\W_]", "", heading_key(text)) for text in spellings)
    return next(filter(None, (re.fullmatch(pattern, key) for key in keys)), None)


def matching(names: Sequence[str], headings: Sequence[str], unit: str = "") -> list[int]:
    """The positions of the headings that best match any of these names for one thing.

    An exact match wins, so that e and E stay apart. A heading in another unit matches last,
    for the caller to refuse.
    """
    parts = [split_heading(heading) for heading in headings]
    other_unit: list[int] = []
    for key in _KEYS:
        for name in names:
            if whole := [at for at, heading in enumerate(headings) if key(heading) == key(name)]:
                return whole
            label, own_unit = split_heading(name)
            found = [at for at, part in enumerate(parts) if key(part[0]) == key(label)]
            wanted = unit_key(own_unit or unit)
            same = [at for at in found if unit_key(parts[at][1]) == wanted]
            if best := same or [at for at in found if not wanted or not parts[at][1]]:
                return best
            other_unit = other_unit or found
    return other_unit
