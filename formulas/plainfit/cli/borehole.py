"""plainfit borehole"""

import math
from pathlib import Path
from typing import Annotated, Any

import typer

from plainfit.cli.console import notice, print_json, print_table, progress
from plainfit.cli.reading import Overwrite, reads_table
from plainfit.errors import OptionError
from plainfit.geotechnics.logs.columns import ROLES
from plainfit.geotechnics.methods.conditions import Conditions
from plainfit.geotechnics.methods.site import Layer, Profile, Site
from plainfit.tables import ReadOptions
from plainfit.workflows.borehole import ROD_STICKUP, borehole

_HEADINGS = ["Borehole", "Settlement (mm)", "LPI", "LSN", "Lowest FS", "Log to (m)"]
_HEADINGS += ["Assessed", "Left out", "Unknown"]
_LACKING = "where the log has no usable value"
_COLUMN_HELP = f"A column that is not recognised, by its role: {', '.join(ROLES)}. Repeatable."


@reads_table
def command(
    log: Annotated[
        list[Path], typer.Argument(help="SPT logs or CPT soundings: CSV, .xlsx, AGS or GEF.")
    ],
    magnitude: Annotated[float, typer.Option(help="Moment magnitude.")],
    pga: Annotated[float, typer.Option(help="Peak ground acceleration, in g.")],
    water_table: Annotated[
        str, typer.Option(metavar="LENGTH", help="Design depth to water: 2.4, 2.4m or 8ft.")
    ],
    test_water_table: Annotated[
        str | None,
        typer.Option(metavar="LENGTH", help="On the day of the test, where the log has no level."),
    ] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Write this .xlsx.")] = None,
    energy_ratio: Annotated[
        float | None,
        typer.Option(help=f"Hammer energy in %, {_LACKING}. By default 60, or less if logged."),
    ] = None,
    fines: Annotated[
        float | None, typer.Option(help=f"Fines content in %, {_LACKING}. By default 0.")
    ] = None,
    unit_weight: Annotated[
        float | None, typer.Option(help=f"In kN/m³, {_LACKING}. By default the worse of 17 and 21.")
    ] = None,
    rod_stickup: Annotated[
        str, typer.Option(metavar="LENGTH", help="Rod above ground.")
    ] = ROD_STICKUP,
    hole_diameter: Annotated[float, typer.Option(help="In mm.")] = Conditions.hole_diameter,
    sampler: Annotated[float, typer.Option(help="The correction CS.")] = Conditions.sampler,
    area_ratio: Annotated[
        float | None, typer.Option(help=f"The cone's, {_LACKING}. By default 0.8.")
    ] = None,
    fines_fit: Annotated[
        float, typer.Option(help="CFC, which fits a sounding's fines to the site's gradings.")
    ] = Conditions.fines_fit,
    column: Annotated[list[str] | None, typer.Option(metavar="ROLE=COL", help=_COLUMN_HELP)] = None,
    depth_unit: Annotated[
        str | None, typer.Option(metavar="m|ft", help="For a heading that does not say.")
    ] = None,
    spare_rows: Annotated[int, typer.Option(help="Room for more rows under each log.")] = 0,
    as_json: Annotated[bool, typer.Option("--json", help="Print every layer as JSON.")] = False,
    overwrite: Overwrite = False,
    *,
    options: ReadOptions,
) -> None:
    """Take SPT logs and CPT soundings to FS, settlement, LPI and LSN, in live formulas."""
    if not all("=" in pair for pair in column or ()):
        raise OptionError("--column takes a role and a heading, as in --column blows=Count.")
    with progress():
        site = borehole(
            log,
            magnitude=magnitude,
            pga=pga,
            water_table=water_table,
            test_water_table=test_water_table,
            output=output,
            overwrite=overwrite,
            energy_ratio=energy_ratio,
            fines=fines,
            unit_weight=unit_weight,
            rod_stickup=rod_stickup,
            hole_diameter=hole_diameter,
            sampler=sampler,
            area_ratio=area_ratio,
            fines_fit=fines_fit,
            columns=dict(pair.split("=", 1) for pair in column or ()),
            depth_unit=depth_unit,
            spare_rows=spare_rows,
            options=options,
        )
    if as_json:
        print_json(_document(site))
    else:
        print_table([_HEADINGS, *map(_line, site.boreholes)])
    notice(*site.notices, *([f"Wrote {output}."] if output else []))


def _line(profile: Profile) -> list[str]:
    bound = "" if profile.complete else "at least "
    totals = ((profile.settlement_mm, 0), (profile.lpi, 1), (profile.lsn, 1))
    return [
        " ".join(profile.name.split()),
        *("unknown" if total is None else f"{bound}{total:.{places}f}" for total, places in totals),
        "none" if profile.lowest_fs is None else f"{profile.lowest_fs:.2f}",
        f"{profile.base:.1f}",
        str(profile.counted.sum()),
        str(profile.left_out),
        str(profile.unknown),
    ]


def _ground(layer: Layer) -> dict[str, Any]:
    ends = {f"{name}_m": round(layer.value(name), 6) for name in ("top", "bottom")}
    return ends | {"status": layer.status, "row": layer.sample.row}


def _strata(profile: Profile) -> list[dict[str, Any]]:
    return [_ground(layer) for layer in profile.ground if math.isnan(layer.sample.depth)]


def _document(site: Site) -> dict[str, Any]:
    boreholes = [
        {
            "name": profile.name,
            "method": profile.method.name,
            "settlement_mm": profile.settlement_mm,
            "lpi": profile.lpi,
            "lsn": profile.lsn,
            "complete": profile.complete,
            "left_out": profile.left_out,
            "base_m": profile.base,
            "test_water_table_m": profile.values["test_water_table"][0],
            "untested_m": profile.untested,
            "layers": [
                {
                    "depth_m": layer.sample.depth,
                    "fs": layer.fs,
                    "settlement_mm": layer.result("settlement"),
                    **_ground(layer),
                }
                for layer in profile.layers
            ],
            "strata_without_tests": _strata(profile),
        }
        for profile in site.boreholes
    ]
    return {
        "boreholes": boreholes,
        "holes_without_tests": [
            {"name": pit.name, "untested_m": pit.untested, "strata_without_tests": _strata(pit)}
            for pit in site.without_tests
        ],
        "unplaced": [vars(test) for test in site.log.unplaced],
        "notices": site.notices,
    }
