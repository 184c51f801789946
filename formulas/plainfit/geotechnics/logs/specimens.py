"""An AGS location's laboratory results, and which of them belong to a test or a stratum."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from plainfit.geotechnics.logs.ags_groups import Location, Row
from plainfit.geotechnics.logs.log import Reading, Stratum, plasticity
from plainfit.geotechnics.logs.soils import CLAY, soil_of
from plainfit.units.factors import KILONEWTONS_PER_CUBIC_METRE, METRES
from plainfit.units.spellings import unit_key

LABORATORY = ("GRAG", "GRAT", "LDEN", "LLPL", "LNMC")
_NEAREST = 1.0  # m from the test, and in the same stratum
_SAME_SAMPLE = 0.5  # m between the limits and the water content that is compared with them
_FINES_SIEVES = (0.063e-3, 0.075e-3)  # m: the British and the American
_SIZES = {**METRES, unit_key("µm"): 1e-6, "um": 1e-6}

Results = list[tuple[float, Reading]]  # with each specimen's depth


def _depth(row: Row) -> float:
    return row.depth("SPEC_DPTH" if row.number("SPEC_DPTH") else "SAMP_TOP")


def _weight(row: Row) -> Reading:
    return Reading(row.measure("LDEN_BDEN", KILONEWTONS_PER_CUBIC_METRE), row.text("LDEN_BDEN"))


def _plasticity(row: Row) -> Reading:
    return plasticity(*(row.reading(f"LLPL_{heading}") for heading in ("PI", "LL", "PL")))


def _fines(row: Row) -> Reading:
    silt, clay = row.number("GRAG_SILT"), row.number("GRAG_CLAY")
    if row.text("GRAG_FINE") or silt is None or clay is None:
        return row.reading("GRAG_FINE")
    return Reading(round(silt + clay, 9), f"{silt:g} + {clay:g}")


def _curves(rows: list[Row]) -> Iterator[tuple[float, Reading]]:
    """The part of each grading curve that passes the fines sieve."""
    curves = defaultdict[tuple[float, str], dict[float, float]](dict)
    for row in rows:
        size, passing = row.measure("GRAT_SIZE", _SIZES, "mm"), row.number("GRAT_PERP")
        if size and size > 0 and passing is not None and _depth(row) >= 0:
            specimen = (row.text(heading) for heading in ("SAMP_REF", "SAMP_TYPE", "SPEC_REF"))
            curves[_depth(row), "|".join(specimen)][size] = passing
    for (depth, _), curve in curves.items():
        sizes = sorted(curve)
        if sizes[0] <= _FINES_SIEVES[1] and sizes[-1] >= _FINES_SIEVES[0]:
            passing = np.interp(np.log(_FINES_SIEVES[0]), np.log(sizes), [curve[s] for s in sizes])
            yield depth, Reading(round(float(passing), 1), f"{passing:.1f}")


class Specimens:
    def __init__(self, location: Location) -> None:
        groups = location.groups
        found: dict[str, Results] = {
            "FC": [(_depth(row), _fines(row)) for row in groups["GRAG"]],
            "unit_weight": [(_depth(row), _weight(row)) for row in groups["LDEN"]],
            "LL": [(_depth(row), row.reading("LLPL_LL")) for row in groups["LLPL"]],
            "PI": [(_depth(row), _plasticity(row)) for row in groups["LLPL"]],
            "w": [(_depth(row), row.reading("LNMC_MC")) for row in groups["LNMC"]],
        }
        for symbol, sign in (("FC", 1), ("w", -1)):  # of two equally near, the first is the safer
            found[symbol].sort(key=lambda pair: sign * (pair[1].value or 0))
        found["FC"] += _curves(groups["GRAT"])  # last, so that a stated value outranks it
        self.results = {
            symbol: [(at, reading) for at, reading in results if reading.text]
            for symbol, results in found.items()
        }

    def within(self, symbol: str, stratum: Stratum | None) -> Results:
        results = self.results[symbol]
        return [pair for pair in results if not stratum or stratum.top <= pair[0] < stratum.base]

    def nearest(
        self, symbol: str, stratum: Stratum | None, depth: float, reach: float = _NEAREST
    ) -> tuple[float, Reading]:
        near = (p for p in self.within(symbol, stratum) if round(abs(p[0] - depth), 6) <= reach)
        at, reading = min(
            near,
            key=lambda pair: (pair[1].value is None, round(abs(pair[0] - depth), 6)),
            default=(math.nan, Reading()),
        )
        return at, replace(reading, origin=f"{at:g} m" * bool(reading.text))

    def least(self, symbol: str, results: Results) -> tuple[float, Reading]:
        known = ((reading.value, at) for at, reading in results if reading.value is not None)
        return self.nearest(symbol, None, min(known, default=(0, math.nan))[1], 0)

    def readings(
        self, stratum: Stratum | None, depth: float = math.nan, tests: Sequence[float] = ()
    ) -> dict[str, Reading]:
        """For the test at `depth`, among the `tests` of its stratum, or for a stratum with none.

        No specimen that could bring the ground in is passed over. A test takes the least plastic
        of the nearest and those that it stands for, and a clay with none near its stratum's.
        """
        is_clay = stratum is not None and soil_of(stratum.soil) == CLAY
        plastic, near = self.within("PI", stratum), self.nearest("PI", stratum, depth)
        if near[1].text:
            own = (p for p in plastic if abs(p[0] - depth) <= min(abs(p[0] - z) for z in tests))
            plastic = [near, *own]
        at, _ = self.least("PI", plastic) if near[1].text or is_clay else near
        at = near[0] if math.isnan(at) else at
        _, fines = self.nearest("FC", stratum, depth)
        if is_clay and not fines.text:
            _, fines = self.least("FC", self.within("FC", stratum))
        return {
            "FC": fines,
            "unit_weight": self.nearest("unit_weight", stratum, depth)[1],
            **{symbol: self.nearest(symbol, stratum, at, 0)[1] for symbol in ("PI", "LL")},
            "w": self.nearest("w", stratum, at, _SAME_SAMPLE)[1],
        }
