"""spt-liquefaction.xlsx: Idriss and Boulanger's example log, with room for a longer one.

Its hammer energy is the command's assumed 60 %, not the example's 75: whoever types their own log
over it must not inherit an unsafe value.
"""

from pathlib import Path

import plainfit

LOG = Path(__file__).resolve().parents[1] / "spt-example.csv"


def build(folder: Path) -> None:
    plainfit.borehole(
        LOG,
        magnitude=6.9,
        pga=0.28,
        water_table=1.8,
        spare_rows=15,
        output=folder / "spt-liquefaction.xlsx",
        overwrite=True,
    )
