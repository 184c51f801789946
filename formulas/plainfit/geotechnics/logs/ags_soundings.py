"""The cone tests at a location of an AGS file."""

from collections import defaultdict

import numpy as np

from plainfit.geotechnics.logs.ags_groups import Location, Row
from plainfit.geotechnics.logs.log import Sounding
from plainfit.geotechnics.logs.soundings import Channel, in_method_units, sounding

_OVERLAP = 0.5  # m. A push that starts further above the end of the last is another sounding.


def _runs(readings: list[Row]) -> list[list[Row]]:
    """Pushes down one borehole are one sounding, but a repeated test is not."""
    pushes = defaultdict[str, list[Row]](list)
    for row in sorted(readings, key=lambda row: row.depth("SCPT_DPTH")):
        pushes[row.text("SCPG_TESN")].append(row)
    runs: list[list[Row]] = []
    for push in pushes.values():
        if runs and push[0].depth("SCPT_DPTH") >= runs[-1][-1].depth("SCPT_DPTH") - _OVERLAP:
            runs[-1] += push
        else:
            runs.append(push)
    return runs


def _channel(rows: list[Row], heading: str) -> Channel:
    values = np.array([row.number(heading) for row in rows], dtype=float)
    return Channel(heading, values, rows[0].units.get(heading, ""))


def read_soundings(location: Location, notices: list[str]) -> list[Sounding]:
    """Adds to `notices` what the user should know of them."""
    runs, found = _runs(location.groups["SCPT"]), []
    tests = {row.text("SCPG_TESN"): row for row in location.groups["SCPG"]}
    for rows in runs:
        name = f"{location.name} CPT" if location.groups["ISPT"] else location.name
        name += f" {rows[0].text('SCPG_TESN')}" * (len(runs) > 1)
        general = [tests.get(row.text("SCPG_TESN")) for row in rows]
        qc, fs, u2, qt = (_channel(rows, f"SCPT_{h}") for h in ("RES", "FRES", "PWP2", "QT"))
        corrected = not len(qc.without_voids().sizes) and len(qt.sizes)
        columns, settled = in_method_units(name, *((qt, fs, None) if corrected else (qc, fs, u2)))
        notices += [notice for notice in settled if notice not in notices]
        found.append(
            sounding(
                name,
                np.array([row.line for row in rows]),
                columns | {"depth": np.array([row.depth("SCPT_DPTH") for row in rows])},
                area_ratio=np.array([g and g.number("SCPG_CAR") for g in general], dtype=float),
                water=general[0].depth("SCPG_WAT", "m") if general[0] else None,
            )
        )
    return found
