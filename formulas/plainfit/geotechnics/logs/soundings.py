"""Cone readings from any file, in the method's units: qc in MPa, and fs and u2 in kPa."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from plainfit.errors import TableError
from plainfit.expression import Floats, Integers
from plainfit.geotechnics.logs.log import Sounding, Water, unit_factor
from plainfit.units.factors import PASCALS

_KPA, _MPA = PASCALS["kpa"], PASCALS["mpa"]
_FRICTION_RATIOS = (0.0005, 0.15)  # between which a sounding's median lies
_USUAL_QC = (0.05e6, 150e6)  # Pa, likewise


class Channel(NamedTuple):
    """One measured quantity. `unit` is empty if the file does not state it."""

    heading: str
    values: Floats
    unit: str

    def without_voids(self) -> "Channel":
        """Loggers mark a void with nines: -999, or a largest value such as 99.999."""
        largest = self.sizes.max(initial=0)
        marks = largest > 99 and set(f"{largest:.9g}") <= {"9", "."}
        void = (self.values <= -999) | (marks & (np.abs(self.values) == largest))
        return self._replace(values=np.where(void, np.nan, self.values))

    @property
    def sizes(self) -> Floats:
        sizes: Floats = np.abs(self.values)
        return sizes[np.isfinite(sizes) & (sizes > 0)]


def in_method_units(
    source: str, qc: Channel, fs: Channel, u2: Channel | None, *, metric: bool = True
) -> tuple[dict[str, Floats], list[str]]:
    """With a notice for each unit that the values had to settle. Only `metric` files' can be."""
    qc, fs, u2 = qc.without_voids(), fs.without_voids(), u2 and u2.without_voids()
    for channel in (qc, fs):
        if not len(channel.sizes):
            raise TableError(f"{channel.heading} of {source} has no readings.")
    notices = []

    def pascals(channel: Channel, fitting: Mapping[str, bool]) -> float:
        if channel.unit:
            return unit_factor(channel.unit, PASCALS, channel.heading)
        units = [unit for unit, fits in fitting.items() if fits and metric]
        if len(units) != 1:
            raise TableError(
                f"{channel.heading} of {source} has no unit, and its values do not settle it. "
                f"State it, as in {channel.heading} (MPa) or {channel.heading} (kPa)."
            )
        notices.append(f"{channel.heading} has no unit. Its values fit only {units[0]}.")
        return PASCALS[units[0].lower()]

    # Bar, tsf and kg/cm² lie between the two, so the middle of the scale settles nothing.
    middle, high = np.quantile(qc.sizes, [0.5, 0.95]).tolist()
    tip = pascals(qc, {"MPa": middle <= 15 and high <= 30, "kPa": high >= 1000})
    typical, (least, most) = tip * middle, _FRICTION_RATIOS
    ratio, is_si = float(np.median(fs.sizes)) / typical, tip in (_KPA, _MPA)
    fits = {u: is_si and least <= PASCALS[u.lower()] * ratio <= most for u in ("MPa", "kPa")}
    sleeve = pascals(fs, fits)
    if not (_USUAL_QC[0] <= typical <= _USUAL_QC[1] and least <= sleeve * ratio <= most):
        raise TableError(
            f"In {source}, {qc.heading} is typically {typical / _MPA:.3g} MPa and the friction "
            f"ratio {100 * sleeve * ratio:.3g} %, which no soil gives. Check their units."
        )
    columns = {"qc": qc.values * (tip / _MPA), "fs": fs.values * (sleeve / _KPA)}
    columns["u2"] = np.full(len(qc.values), np.nan)
    if u2 and len(u2.sizes):
        peak = u2.sizes.max()
        pore = pascals(u2, {"MPa": peak <= 3 and sleeve == _MPA, "kPa": is_si and peak >= 30})
        columns["u2"] = u2.values * (pore / _KPA)
        if np.median(u2.sizes) * pore > 10 * _MPA:
            raise TableError(f"{u2.heading} of {source} is over 10 MPa. Check its unit.")
    return {n: np.where(np.isfinite(v), v.round(9), np.nan) for n, v in columns.items()}, notices


def sounding(
    name: str,
    rows: Integers,
    columns: Mapping[str, Floats],
    *,
    area_ratio: Floats | float | None,
    water: float | None = None,
    predrilled: float | None = None,
) -> Sounding:
    """`columns` by depth, less what the cone read in a `predrilled` hole, which is not the soil."""
    ratios = np.full(len(rows), np.nan if area_ratio is None else area_ratio, dtype=float)
    ratios = np.where(ratios >= 30, ratios / 100, ratios)  # as a percentage
    ratios[~((ratios >= 0.3) & (ratios <= 1))] = np.nan
    order = np.argsort(columns["depth"], kind="stable")
    order = order[columns["depth"][order] >= (predrilled or 0)]
    if not len(order):
        raise TableError(f"{name} has no readings beneath its pre-drilled depth.")
    readings = {n: own[order] for n, own in {**columns, "area_ratio_log": ratios}.items()}
    return Sounding(name=name, rows=rows[order], readings=readings, water=Water(water))
