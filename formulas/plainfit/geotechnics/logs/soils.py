"""Whether a logged soil is one that the SPT method does not cover. In doubt, it is covered."""

import re

CLAY, PEAT, ROCK = "clay", "peat", "rock"
GRANULAR = "granular"
BESIDE = " | "  # between what two columns of a log say of one test
_KINDS = {
    **dict.fromkeys(("sand", "gravel", "silt", "ash", "sw", "sp", "sm", "sc", "ml"), GRANULAR),
    **dict.fromkeys(("gw", "gp", "gm", "gc", "ol"), GRANULAR),
    **dict.fromkeys(("clay", "ch", "cl", "ci", "mh", "oh"), CLAY),
    **dict.fromkeys(("peat", "pt"), PEAT),
    **dict.fromkeys(("rock", "bedrock", "chalk", "coal", "shale", "slate", "schist"), ROCK),
    **dict.fromkeys(("granite", "granodiorite", "diorite", "basalt", "dolerite", "gneiss"), ROCK),
    **dict.fromkeys(("mudstone", "siltstone", "sandstone", "limestone", "claystone"), ROCK),
    **dict.fromkeys(("ironstone", "dolomite", "greywacke", "conglomerate", "breccia"), ROCK),
}
_LESSER_PARTS = re.compile(r"\b(?:with|of|trace|some|containing|recovered)\b|\.\s", re.IGNORECASE)
_MIXTURES = re.compile(r"\b(?:interbedded|interlaminated|alternating)\b", re.IGNORECASE)
_BROKEN_DOWN = re.compile(
    r"\b(?:fill|made ground|fragments|crushed|flour|tailings|spoil|waste|dust"
    r"|decomposed|residual|saprolit\w+|completely weathered)\b",
    re.IGNORECASE,
)


def not_covered(description: str) -> str:
    """CLAY, PEAT, ROCK or nothing. Where two columns disagree, the soil is covered."""
    kinds = [kind for part in description.split(BESIDE) if (kind := kind_of(part))]
    return kinds[0] if kinds and GRANULAR not in kinds else ""


def kind_of(description: str) -> str:
    """GRANULAR, CLAY, PEAT, ROCK or nothing, from a USCS symbol or a description.

    BS 5930 writes the principal soil in capitals. Without capitals it is any soil named before
    the lesser parts. "Sandy CLAY" is clay, but "SAND and CLAY" and CL-ML are granular.
    """
    main = _LESSER_PARTS.split(description, maxsplit=1)[0]
    capitals = [] if description.isupper() else _kinds(re.findall(r"\b[A-Z]{2,}\b", description))
    kinds = capitals or _kinds(re.findall(r"[A-Za-z]+", main))
    if _MIXTURES.search(description):
        kinds += _kinds(re.findall(r"[A-Za-z]+", description))
    if GRANULAR in kinds or (kinds[:1] == [ROCK] and _BROKEN_DOWN.search(main)):
        return GRANULAR
    return kinds[0] if kinds else ""


def _kinds(words: list[str]) -> list[str]:
    spellings = (form for word in words for form in {word.lower(), word.lower().removesuffix("s")})
    return [_KINDS[word] for word in spellings if word in _KINDS]
