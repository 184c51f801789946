"""A sounding in the Dutch Geotechnical Exchange Format, as pygef reads it."""

import io
from pathlib import Path

import numpy as np

from plainfit.errors import TableError
from plainfit.files import PathLike
from plainfit.geotechnics.logs.log import Log, unit_factor
from plainfit.geotechnics.logs.soundings import Channel, in_method_units, sounding
from plainfit.tables.decoding import lines_of
from plainfit.units.factors import METRES

# The format's number for each quantity, and pygef's name for it.
_QUANTITIES = {
    "1": "penetrationLength",
    "2": "coneResistance",
    "3": "localFriction",
    "6": "porePressureU2",
    "11": "depth",
}


def read_gef_log(path: PathLike, encoding: str | None = None) -> Log:
    try:
        from pygef import read_cpt
    except ImportError as error:
        raise TableError(
            "GEF files need pygef, which has no wheel for Intel Macs. Save the sounding as CSV."
        ) from error

    file = Path(path)
    lines = [line.strip() for line in lines_of(file, encoding)]
    whole = "\n".join(filter(None, lines))
    if "#ZID" not in whole:  # pygef needs the ground's level
        whole = whole.replace("#EOH", "#ZID= 31000, 0\n#EOH", 1)
    content = io.BytesIO(whole.encode())
    try:
        # pygef would interpolate over voids, which must stay unknown.
        cpt = read_cpt(
            content, engine="gef", replace_column_voids=False, remove_pre_excavated_rows=False
        )
        described = cpt.raw_headers["COLUMNINFO"]  # a unit may be glossed: MPa (megaPascal)
        units = {info[-1].strip(): info[1].partition("(")[0].strip(" -") for info in described}
        channels = {}
        for number, name in (pair for pair in _QUANTITIES.items() if pair[0] in units):
            values = cpt.data[name].to_numpy().astype(float)
            void = np.abs(values) == abs((cpt.column_void_mapping or {}).get(name, np.nan))
            channels[name] = Channel(name, np.where(void, np.nan, values), units[number])
    except Exception as error:  # pygef and polars raise many kinds
        cause = str(error).partition("\n")[0]
        raise TableError(f"{file.name} cannot be read as a GEF sounding: {cause}") from error
    if not {"coneResistance", "localFriction"} <= channels.keys():
        raise TableError(f"{file.name} needs both cone resistance and local friction.")
    qc, fs = channels["coneResistance"], channels["localFriction"]
    columns, notices = in_method_units(file.name, qc, fs, channels.get("porePressureU2"))
    length = channels["penetrationLength"]
    depth = channels.get("depth", length)
    depth = depth if np.isfinite(depth.values).all() else length
    columns["depth"] = np.abs(depth.values) * unit_factor(depth.unit, METRES, "The depth")
    rows = [number for number, line in enumerate(lines, 1) if line and not line.startswith("#")]
    # The format gives the water's level above the datum. One above the ground is meant as a depth.
    water, ground = cpt.groundwater_level, cpt.delivered_vertical_position_offset or 0
    hole = sounding(
        cpt.alias or file.stem,
        np.array(rows[: len(depth.values)]),
        columns,
        area_ratio=cpt.cone_surface_quotient,
        water=water if water is None or water > ground else round(ground - water, 9),
        predrilled=cpt.predrilled_depth,
    )
    return Log(source=file.name, boreholes=(hole,), notices=tuple(notices))
