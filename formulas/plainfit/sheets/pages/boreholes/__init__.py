"""The liquefaction workbook of a site: its summary, a sheet per profile, and the methods."""

from dataclasses import replace

from plainfit.catalogue import load_entry
from plainfit.geotechnics.methods.site import Profile, Site
from plainfit.sheets.engine.book import Book
from plainfit.sheets.engine.live import add_model
from plainfit.sheets.pages.boreholes.layers import FROM_THE_LOG
from plainfit.sheets.pages.boreholes.method import write_method
from plainfit.sheets.pages.boreholes.profile import write_profile
from plainfit.sheets.pages.boreholes.site import write_conditions, write_summary


def site_book(site: Site, *, spare_rows: int = 0, template: bool = False, credit: str = "") -> Book:
    """`spare_rows` is the room under each profile's last row.

    A `template` says nothing about its log, except in the cells that are to be typed over.
    `credit` acknowledges the log's owner among the sources.
    """
    if template:
        site = replace(site, notices=(), boreholes=tuple(map(_unquoted, site.boreholes)))
    source = "" if template else site.log.source
    book = Book(f"Liquefaction at {source}" if source else "Liquefaction")
    summary, appendix = book.sheet("Site"), book.sheet("Method", appendix=True)
    chain = [load_entry(n) for n in dict.fromkeys(n for m in site.methods for n in m.sources)]
    for model in chain:
        add_model(book, model)
    statuses = write_method(appendix, site.methods, chain, credit)
    cells, row = write_conditions(summary, site, source)
    totals = []
    for profile in site.boreholes:
        sheet = book.sheet(profile.method.noun if template else profile.name)
        rules = statuses[profile.method]
        totals.append(write_profile(sheet, profile, cells, rules, spare_rows, renamable=template))
    write_summary(summary, row, site, totals)
    return book


def _unquoted(profile: Profile) -> Profile:
    words = {name: own for name, own in profile.entries.words.items() if name not in FROM_THE_LOG}
    return replace(profile, entries=replace(profile.entries, words=words))
