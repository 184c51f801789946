"""The principal soil of a description. In doubt, it is one that may liquefy."""

import math
import re
from functools import lru_cache

UNKNOWN, SAND, GRAVEL, SILT = "unknown", "sand", "gravel", "silt"
CLAY, PEAT, ROCK, PAVING = "clay", "peat", "rock", "paving"
GRANULAR = (SAND, GRAVEL, SILT)
BESIDE = " | "  # between what two columns of a log say of one test
SOILS = {
    **dict.fromkeys(("sand", "ash", "sw", "sp", "sm", "sc"), SAND),
    **dict.fromkeys(("gravel", "gw", "gp", "gm", "gc"), GRAVEL),
    **dict.fromkeys(("silt", "ml", "ol"), SILT),
    **dict.fromkeys(("clay", "ch", "cl", "ci", "mh", "oh"), CLAY),
    **dict.fromkeys(("peat", "pt"), PEAT),
    **dict.fromkeys(("rock", "bedrock", "chalk", "coal", "shale", "slate", "schist"), ROCK),
    **dict.fromkeys(("granite", "granodiorite", "diorite", "basalt", "dolerite", "gneiss"), ROCK),
    **dict.fromkeys(("mudstone", "siltstone", "sandstone", "limestone", "claystone"), ROCK),
    **dict.fromkeys(("ironstone", "dolomite", "greywacke", "conglomerate", "breccia"), ROCK),
}
_LESSER = r"\b(?:with|of|trace|some|containing|including|occasional|recovered)\b"
_MAIN_ENDS = re.compile(rf"{_LESSER}|\.\s", re.IGNORECASE)
_INCLUSIONS = re.compile(
    r"\b(?:with|containing|including|occasional|rare|(?:lens|pocket|parting|trace)e?s? of)\b"
    r".*?(?=\b(?:becom|grad|pass)(?:ing|es)\b|\b(?:over|then)\b|[.;]\s|$)",
    re.IGNORECASE,
)
_ASIDES = re.compile(r"\b\w+ (?:is|are|lens|lenses|pockets|partings|laminae)\b(?! of)", re.I)
_SYMBOL = re.compile(r"\([A-Z]{2}(?:[-/][A-Z]{2})?\)")
_PACKED = re.compile(r"\b(?:loose|medium dense|running|blowing)\b[^.;]*", re.IGNORECASE)
_CHANGES = re.compile(r"\b(?:becom|grad|pass)(?:ing|es)\b([^.]*)", re.IGNORECASE)
_RECOVERED = re.compile(
    r"\b(?:recovered as|(?:weathered|disintegrat\w+) to)\b([^.]*)", re.IGNORECASE
)
_PAVING = re.compile(r"\b(?:concrete|tarmac\w*|macadam|bitmac|asphalt|masonry|wall)\b", re.I)
_MIXTURES = re.compile(r"\b(?:interbedded|interlaminated|alternating)\b", re.IGNORECASE)
_BROKEN_DOWN = re.compile(
    r"\b(?:fill|made ground|fragments|crushed|flour|tailings|spoil|waste|dust"
    r"|decomposed|residual|saprolit\w+|completely weathered)\b",
    re.IGNORECASE,
)
_WEATHERS_TO_SAND = re.compile(r"\b(?:sandstone|conglomerate|granite)\b", re.IGNORECASE)
_LOOSEST_ROCK = 30  # blows. Drilling breaks sound rock into gravel, but not as easily as this.
LOOSE = 10  # blows, up to which a soil is called loose


@lru_cache(maxsize=1024)
def soil_of(description: str, blows: float | None = None) -> str:
    """The soil of a USCS symbol or a description. Where two columns disagree, it is granular."""
    kinds = [_principal(part, blows) for part in description.split(BESIDE)]
    return _first([kind for kind in kinds if kind != UNKNOWN])


def may_liquefy(description: str) -> bool:
    return soil_of(description) not in (CLAY, PEAT, ROCK)


def is_paving(description: str) -> bool:
    """Asked only of ground with no test: what a sampler can be driven into is rubble."""
    rubble = re.search(r"rubble|fragments|broken|crushed|fill|cobbles", description, re.IGNORECASE)
    return not rubble and not _kinds(description) and bool(_PAVING.search(description))


def _principal(description: str, blows: float | None) -> str:
    """BS 5930 writes the principal soil in capitals. Without capitals it is any soil named before
    the lesser parts. "Sandy CLAY" is clay, but "CLAY over sand" and CL-ML are granular.
    """
    text = _ASIDES.sub(" ", description)
    main, greater = _main(text), _INCLUSIONS.sub(" ", text)
    kinds = _capitals(greater) or _kinds(main) or _capitals(description)
    others = [main, *_SYMBOL.findall(text), *_PACKED.findall(greater)]
    others += [_main(change) for change in _CHANGES.findall(text)]
    others += [description] * bool(_MIXTURES.search(description))
    kinds += _kinds(" ".join(others))
    return _first(kinds + _remains(description, blows) if kinds[:1] == [ROCK] else kinds)


def _remains(description: str, blows: float | None) -> list[str]:
    """The soils that a rock has broken down to."""
    count, main = math.inf if blows is None else blows, _main(description)
    kinds = [
        kind
        for state in _RECOVERED.findall(description)
        for kind in _kinds(_INCLUSIONS.sub(" ", state))
        if kind != GRAVEL or count < _LOOSEST_ROCK
    ]
    kinds += [GRAVEL] * bool(_BROKEN_DOWN.search(main))
    return kinds + [SAND] * bool(count <= LOOSE and _WEATHERS_TO_SAND.search(main))


def _first(kinds: list[str]) -> str:
    """Silt comes after sand and gravel, since its plasticity alone can rule it out."""
    coarse = [kind for kind in kinds if kind in (SAND, GRAVEL)]
    return (coarse or [kind for kind in kinds if kind == SILT] or kinds or [UNKNOWN])[0]


def _main(description: str) -> str:
    return _MAIN_ENDS.split(description, maxsplit=1)[0]


def _capitals(text: str) -> list[str]:
    return [] if text.isupper() else _kinds(" ".join(re.findall(r"\b[A-Z]{2,}\b", text)))


def _kinds(text: str) -> list[str]:
    words = re.findall(r"[a-z]+", text.lower())
    return [kind for word in words if (kind := SOILS.get(word) or SOILS.get(word.rstrip("s")))]
