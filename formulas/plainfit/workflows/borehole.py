"""From SPT logs and cone soundings to settlement, and to a workbook that recalculates it."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from plainfit.errors import OptionError
from plainfit.files import PathLike, check_output
from plainfit.geotechnics.logs.ags_log import read_ags_log
from plainfit.geotechnics.logs.gef_log import read_gef_log
from plainfit.geotechnics.logs.log import Log, joined
from plainfit.geotechnics.logs.plain_log import read_plain_log
from plainfit.geotechnics.methods.conditions import Conditions
from plainfit.geotechnics.methods.liquefaction import assess_site
from plainfit.geotechnics.methods.site import Site
from plainfit.options import option
from plainfit.progress import report
from plainfit.tables import ReadOptions, read_table

MAX_SPARE_ROWS, MAX_WORKBOOK_ROWS = 3_000, 60_000
ROD_STICKUP = "1.5m"
_READERS = {".gef": read_gef_log} | dict.fromkeys((".ags", ".ags3", ".ags4"), read_ags_log)


def borehole(
    log: Any,
    *,
    magnitude: float,
    pga: float,
    water_table: float | str,
    test_water_table: float | str | None = None,
    output: PathLike | None = None,
    overwrite: bool = False,
    energy_ratio: float | None = None,
    fines: float | None = None,
    unit_weight: float | None = None,
    rod_stickup: float | str = ROD_STICKUP,
    hole_diameter: float = Conditions.hole_diameter,
    sampler: float = Conditions.sampler,
    area_ratio: float | None = None,
    fines_fit: float = Conditions.fines_fit,
    columns: Mapping[str, str] | None = None,
    depth_unit: str | None = None,
    spare_rows: int = 0,
    options: ReadOptions | None = None,
) -> Site:
    """Assess `log` in an earthquake of `magnitude` and `pga` (g), with water at `water_table`.

    `log` is an AGS or GEF file, a table read with `options`, or a list of files of one site.
    Lengths are in m, or carry their unit, as in "8 ft"; beside a log in feet they must.
    `test_water_table`, `energy_ratio` (%), `fines` (%), `unit_weight` (kN/m³) and the cone's
    `area_ratio` stand in where the log has no usable value, and `depth_unit` where its heading
    has none. `rod_stickup`, `hole_diameter` (mm) and `sampler` (CS) correct an SPT, and
    `fines_fit` is a sounding's CFC. `columns` names a column by its role, as in
    {"blows": "Count"}. The workbook `output` has `spare_rows` under each log, and replaces
    somebody's work only with `overwrite`.
    """
    several = isinstance(log, list | tuple) and log and all(map(_is_file, log))
    sources = list(log) if several else [log]
    if output is not None:
        check_output(output, [".xlsx"], sources, overwrite=overwrite)
    tests = _read_logs(sources, columns, depth_unit, options or ReadOptions())
    if test_water_table is not None:
        test_water_table = tests.metres(test_water_table, "The water table when tested")
    conditions = Conditions(
        magnitude=magnitude,
        pga=pga,
        water_table=tests.metres(water_table, "The water table"),
        rod_stickup=tests.metres(rod_stickup, "The rod stick-up"),
        hole_diameter=hole_diameter,
        sampler=sampler,
        fines_fit=fines_fit,
        test_water_table=test_water_table,
        area_ratio=area_ratio,
        fines=fines,
        unit_weight=unit_weight,
        energy_ratio=energy_ratio,
    )
    site = assess_site(tests, conditions)
    if output is not None:
        _write(site, output, spare_rows)
    return site


def _is_file(source: Any) -> bool:
    return isinstance(source, str | os.PathLike)


def _read_logs(
    sources: list[Any],
    columns: Mapping[str, str] | None,
    depth_unit: str | None,
    options: ReadOptions,
) -> Log:
    readers = [_READERS.get(Path(s).suffix.lower()) if _is_file(s) else None for s in sources]
    for_tables = columns or depth_unit or options != ReadOptions(encoding=options.encoding)
    if for_tables and all(readers):
        only = option("encoding")
        raise OptionError(
            f"An AGS or GEF file states its own layout and units: only {only} applies."
        )
    logs = [
        read(source, options.encoding)
        if read
        else read_plain_log(read_table(source, options), columns=columns, depth_unit=depth_unit)
        for source, read in zip(sources, readers, strict=True)
    ]
    return joined(logs) if len(logs) > 1 else logs[0]


def _write(site: Site, output: PathLike, spare_rows: int) -> None:
    from plainfit.sheets.engine.saving import save
    from plainfit.sheets.pages.boreholes import site_book

    if type(spare_rows) is not int or not 0 <= spare_rows <= MAX_SPARE_ROWS:
        raise OptionError(f"A log can have 0 to {MAX_SPARE_ROWS:,} spare rows, not {spare_rows}.")
    rows = sum(len(profile.states) + spare_rows for profile in site.boreholes)
    if rows > MAX_WORKBOOK_ROWS:
        raise OptionError(
            f"The workbook would have {rows:,} rows of tests and readings, and the limit is "
            f"{MAX_WORKBOOK_ROWS:,}. Write it for part of the site."
        )
    report("Writing the workbook")
    save(site_book(site, spare_rows=spare_rows), output)
