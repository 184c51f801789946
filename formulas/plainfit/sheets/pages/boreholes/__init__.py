"""The liquefaction workbook of a site: its summary, a sheet per borehole, and the method."""

from plainfit.catalogue import load_entry, names
from plainfit.geotechnics.methods.site import Site
from plainfit.sheets.engine.book import Book
from plainfit.sheets.engine.live import add_model
from plainfit.sheets.pages.boreholes.layers import layer_calculation
from plainfit.sheets.pages.boreholes.method import write_method
from plainfit.sheets.pages.boreholes.profile import write_profile
from plainfit.sheets.pages.boreholes.site import write_conditions, write_summary


def site_book(site: Site, *, spare_rows: int = 0) -> Book:
    """`spare_rows` is the room for more tests under each borehole's last."""
    book = Book(f"Liquefaction at {site.log.source}")
    summary, method = book.sheet("Site"), book.sheet("Method", appendix=True)
    cells, row = write_conditions(summary, site)
    calculation = layer_calculation()
    totals = [
        write_profile(book.sheet(profile.name), profile, cells, calculation, spare_rows)
        for profile in site.boreholes
    ]
    write_summary(summary, row, site, totals)
    chain = [load_entry(name) for name in names() if name.startswith("SPT_")]
    for model in chain:
        add_model(book, model)
    write_method(method, chain)
    return book
