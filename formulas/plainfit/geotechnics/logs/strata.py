"""Logged strata as an unbroken column of ground, and the stratum that a test belongs to."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

from plainfit.geotechnics.logs.log import Stratum
from plainfit.geotechnics.logs.soils import GRANULAR, may_liquefy, soil_of

COUNTED_FROM, COUNTED_TO = 0.15, 0.45  # m below the top of the drive
_BAND = re.compile(r"\b(?:band|layer|bed|lens|horizon)\b(?: of)?", re.IGNORECASE)
_THINNEST_BAND = 0.3  # m


def bands(details: Iterable[Stratum], logged: Sequence[Stratum]) -> list[Stratum]:
    """The details that log a band of granular soil inside a stratum that cannot liquefy."""
    hosts = [stratum for stratum in logged if not may_liquefy(stratum.soil)]
    return [
        detail
        for detail in details
        if round(detail.base - detail.top, 6) >= _THINNEST_BAND
        and _BAND.search(detail.soil)
        and soil_of(_BAND.sub("", detail.soil)) in GRANULAR
        and any(host.top <= detail.top < host.base for host in hosts)
    ]


def unbroken(logged: Iterable[Stratum], deepest_test: float) -> tuple[Stratum, ...]:
    """From the surface to beneath the last test, with neighbours that read alike as one.

    Ground that nobody described is a stratum of unknown soil. Where two overlap, the one that may
    liquefy holds, and otherwise the lower.
    """
    strata = [stratum for stratum in logged if 0 <= stratum.top < stratum.base]
    if not strata:
        return ()
    depths = {0.0, *(end for stratum in strata for end in (stratum.top, stratum.base))}
    if deepest_test > max(depths):
        depths.add(round(deepest_test + COUNTED_TO, 6))
    column: list[Stratum] = []
    for top, base in pairwise(sorted(depths)):
        here = [stratum for stratum in strata if stratum.top <= top < stratum.base]
        found = min(here, key=lambda s: (not may_liquefy(s.soil), -s.top), default=None)
        piece = replace(found or Stratum(row=0, top=top, base=base), top=top, base=base)
        if column and column[-1].soil.casefold().split() == piece.soil.casefold().split():
            piece = replace(column.pop(), base=base)
        column.append(piece)
    return tuple(column)


def stratum_of(strata: Sequence[Stratum], depth: float) -> Stratum | None:
    """That which holds most of the counted blows; of two equals, the one that may liquefy."""

    def claim(stratum: Stratum) -> tuple[float, bool]:
        share = min(stratum.base, depth + COUNTED_TO) - max(stratum.top, depth + COUNTED_FROM)
        return round(share, 6), may_liquefy(stratum.soil)

    return max(strata, key=claim, default=None)
