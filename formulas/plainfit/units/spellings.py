"""Units as people write them. Which spellings mean the same one."""

import re
import unicodedata
from functools import lru_cache

NO_UNIT = frozenset({"", "-", "--", "–", "—", "−", "/", "none", "unitless", "dimensionless"})
FRACTION = "fraction"

# Each unit's usual spelling, then its others.
_SPELLINGS = """
    m metre metres meter meters mbgl | mm | cm | km | µm um micron microns | ft feet foot | yd
    | in inch inches | Pa | kPa | MPa | GPa | bar | atm | psi | psf | ksi | ksf | tsf | pcf | kcf
    | N | kN | MN | kgf | tf | lb lbs lbf | kip kips | g | kg | Mg | t tonne tonnes | ton tons
    | s sec secs second seconds | ms | min mins minutes | h hr hrs hour hours | days d day
    | years yr yrs year | Hz | kHz | J | kJ | MJ | W | kW | kWh | Nm | kNm | dB | gal | ml | cc
    | % pct percent perc | ‰ | ppm | ° deg degree degrees | rad | °C degC | °F degF | blows blow
    | bpf | cycles | microstrain µε | fraction frac decimal | mOD | mAOD | V | mV
    | mN | mPa | mJ | mW | MW | mg | nm | MNm
"""


# Case is mostly careless, as in KPA or mpa. Spelled exactly so, these are not the MN, Mg and Nm
# that they would fold to.
_SMALL_PREFIX = re.compile(r"(?<![A-Za-z])(m(?=(?:Nm?|Pa|J|Wh?|V|S|Hz|Ω|g)(?![A-Za-z]))|n(?=m\b))")


def _plain(text: str) -> str:
    text = unicodedata.normalize("NFKC", text.replace("º", "°"))
    return _SMALL_PREFIX.sub(r"\1_", text).casefold().replace("−", "-")


_USUAL = {
    _plain(spelling): names.split()[0]
    for names in _SPELLINGS.split("|")
    for spelling in names.split()
}
_SAME = {"kn/m2": "kpa", "n/mm2": "mpa", "mn/m2": "mpa", "n/m2": "pa", "lb/ft3": "pcf"}
_SAME |= {"mg/m3": "t/m3", "lb/ft2": "psf", "lb/in2": "psi", "g/cm3": "t/m3", "g/cc": "t/m3"}
_SAME |= {"kn·m": "knm"}
_FACTOR = re.compile(r"(?P<count>[\d.]*)(?P<name>\D+?)(?P<inverse>-?)(?P<power>[1-4]?)")


def usual_spelling(name: str) -> str | None:
    return _USUAL.get(_plain(name))


@lru_cache(maxsize=4096)
def _spelled_out(unit: str) -> str | None:
    """One spelling for kN/m³, kN/m^3 and kN m-3; None unless every factor is a known unit."""
    text = _plain(unit).replace("^", "").replace("per cent", "%").replace(" per ", "/")
    spelled = ""
    for joint, word in re.findall(r"(/?)\s*([^\s/·⋅*]+)", text):
        factor = _FACTOR.fullmatch(word.rstrip("."))
        if not factor or factor["name"] not in _USUAL or (factor["count"] and not joint):
            return None
        spelled += "/" if joint or factor["inverse"] else "·"
        spelled += factor["count"] + _USUAL[factor["name"]] + factor["power"]
    return _plain(spelled.removeprefix("·")) or None


def is_unit(text: str) -> bool:
    return _spelled_out(text.removeprefix("1/")) is not None


def unit_key(unit: str) -> str:
    """What two ways to write one unit share. It is empty for a pure number."""
    key = _spelled_out(unit) or "".join(_plain(unit).split())
    return "" if key in NO_UNIT else _SAME.get(key, key)


def units_conflict(stated: str, expected: str) -> bool:
    """Whether a column in `stated` must not be used where `expected` is wanted."""
    have, want = unit_key(stated), unit_key(expected)
    # Where no unit is expected any may be right, but a percentage is never the pure number.
    return have != want and bool(have) and (bool(want) or have == "%")
