"""cpt-liquefaction.xlsx: liquepy's example sounding, thinned, with room for 1,000 readings."""

from pathlib import Path

import plainfit
from plainfit.sheets.engine.saving import save
from plainfit.sheets.pages.boreholes import site_book
from plainfit.tables import read_table

SOUNDING = Path(__file__).resolve().parents[1] / "cpt-example.csv"
ROWS = 1_000
CREDIT = "Every tenth reading of a sounding in liquepy. Copyright (c) 2018 eng-tools, MIT licence."


def build(folder: Path) -> None:
    table = read_table(SOUNDING)
    log = {column.heading: column.texts for column in table.columns}
    log["Sounding"] = ["CPT1"] * len(table)
    site = plainfit.borehole(log, magnitude=7.5, pga=0.25, water_table=0.94)
    book = site_book(site, spare_rows=ROWS - len(table), template=True, credit=CREDIT)
    save(book, folder / "cpt-liquefaction.xlsx")
