"""From an SPT log to settlement, and to a workbook that recalculates it."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from plainfit.errors import OptionError
from plainfit.files import PathLike, check_output
from plainfit.geotechnics.logs.ags_log import read_ags_log
from plainfit.geotechnics.logs.log import MAX_SAMPLES, Log
from plainfit.geotechnics.logs.plain_log import read_plain_log
from plainfit.geotechnics.methods.liquefaction import assess_site
from plainfit.geotechnics.methods.site import Conditions, Site
from plainfit.options import option
from plainfit.progress import report
from plainfit.tables import ReadOptions, read_table

MAX_SPARE_ROWS = 200
ROD_STICKUP = "1.5m"


def borehole(
    log: Any,
    *,
    magnitude: float,
    pga: float,
    water_table: float | str,
    output: PathLike | None = None,
    overwrite: bool = False,
    energy_ratio: float | None = None,
    fines: float | None = None,
    unit_weight: float | None = None,
    rod_stickup: float | str = ROD_STICKUP,
    hole_diameter: float = Conditions.hole_diameter,
    sampler: float = Conditions.sampler,
    columns: Mapping[str, str] | None = None,
    depth_unit: str | None = None,
    spare_rows: int = 0,
    options: ReadOptions | None = None,
) -> Site:
    """Assess `log`, an AGS4 file or a table read with `options`, in an earthquake of `magnitude`.

    `pga` is in g, `hole_diameter` in mm, and `sampler` is the correction CS. `water_table` and
    `rod_stickup` are in m, or carry their unit, as in "8 ft"; beside a log in feet they must.
    `energy_ratio` (%), `fines` (%) and `unit_weight` (kN/m³) stand in where the log has no
    usable value, and `depth_unit` where its heading has none. `columns` names a column by its
    role, as in {"blows": "Count"}. The workbook `output` has `spare_rows` under each borehole,
    and replaces somebody's work only with `overwrite`.
    """
    if output is not None:
        check_output(output, [".xlsx"], [log], overwrite=overwrite)
    tests = _read_log(log, columns, depth_unit, options or ReadOptions())
    conditions = Conditions(
        magnitude=magnitude,
        pga=pga,
        water_table=tests.metres(water_table, "The water table"),
        rod_stickup=tests.metres(rod_stickup, "The rod stick-up"),
        hole_diameter=hole_diameter,
        sampler=sampler,
        fines=fines,
        unit_weight=unit_weight,
        energy_ratio=energy_ratio,
    )
    site = assess_site(tests, conditions)
    if output is not None:
        _write(site, output, spare_rows)
    return site


def _read_log(
    log: Any, columns: Mapping[str, str] | None, depth_unit: str | None, options: ReadOptions
) -> Log:
    if not (isinstance(log, str | os.PathLike) and Path(log).suffix.lower() in (".ags", ".ags4")):
        return read_plain_log(read_table(log, options), columns=columns, depth_unit=depth_unit)
    if columns or depth_unit or options != ReadOptions(encoding=options.encoding):
        raise OptionError(
            f"An AGS4 file states its own layout and units: only {option('encoding')} applies."
        )
    return read_ags_log(log, options.encoding)


def _write(site: Site, output: PathLike, spare_rows: int) -> None:
    from plainfit.sheets.engine.saving import save
    from plainfit.sheets.pages.boreholes import site_book

    most = min(MAX_SPARE_ROWS, MAX_SAMPLES // len(site.boreholes))
    if type(spare_rows) is not int or not 0 <= spare_rows <= most:
        raise OptionError(f"Each borehole can have 0 to {most} spare rows, not {spare_rows}.")
    report("Writing the workbook")
    save(site_book(site, spare_rows=spare_rows), output)
