"""spt-liquefaction.xlsx: Idriss and Boulanger's example log, with room for a longer one.

Its hammer energy is the command's assumed 60 %, not the example's 75: whoever types their own log
over it must not inherit an unsafe value. Nor a reason to leave a test out, which its soil gives.
"""

from pathlib import Path

import plainfit
from plainfit.sheets.engine.saving import save
from plainfit.sheets.pages.boreholes import site_book
from plainfit.tables import read_table

LOG = Path(__file__).resolve().parents[1] / "spt-example.csv"


def build(folder: Path) -> None:
    log = {column.heading: column.texts for column in read_table(LOG).columns}
    log["Borehole"] = ["BH1"] * len(log.pop("Exclude"))
    site = plainfit.borehole(log, magnitude=6.9, pga=0.28, water_table=1.8)
    save(site_book(site, spare_rows=25, template=True), folder / "spt-liquefaction.xlsx")
