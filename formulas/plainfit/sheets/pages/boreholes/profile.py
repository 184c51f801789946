"""A borehole's or sounding's sheet: a page to sign, with totals and plots, and then its table."""

from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise

from plainfit.geotechnics.methods.conditions import site_input
from plainfit.geotechnics.methods.method import GAP, LEFT_OUT
from plainfit.geotechnics.methods.site import Profile
from plainfit.model import CAUTION, Input
from plainfit.sheets.engine import styles
from plainfit.sheets.engine.book import Area, Formula, Sheet, address, fixed
from plainfit.sheets.engine.paging import print_first_rows
from plainfit.sheets.pages.boreholes.layers import STATE, LayerTable, first_true, liquefies
from plainfit.sheets.pages.boreholes.layouts import ASSESS, STATUS
from plainfit.sheets.pages.boreholes.plots import COLOURS, NOT_KNOWN, depth_plots

Cells = Mapping[str, str]
INCOMPLETE, UNKNOWN, SAME_LEVEL = "incomplete", "unknown", "as design"
# Each total's heading and decimals, and where moderate and severe damage are usually expected.
TOTALS = {
    "settlement": ("Settlement (mm)", 0, (100, 300)),
    "LPI": ("LPI", 1, (5, 15)),
    "LSN": ("LSN", 1, (20, 40)),
}
_LABELS, _VALUES, _VERDICT, _BASIS, _PLOTS = 1, 2, 3, 4, 5  # rows
_KEY = _PLOTS + 30
_SIGNATURES = _KEY + 2
_TABLE = _SIGNATURES + 4
_PAGE_SHAPE, _BESIDE_PLOTS = 0.63, 270  # a landscape page's height over its width; pixels
_OWN_VALUES = {
    "name": "Name",
    "water_table": "Design water (m)",
    "test_water_table": "Water when tested (m)",
    "longest_step": "Longest step (m)",
}
_FIGURES = {name: total[0] for name, total in TOTALS.items()} | {"FS": "Lowest FS"}
_FIGURES |= {"assessed": "Assessed", "left out": "Left out", UNKNOWN: "Unknown"}
_HOW_TO_EDIT = (
    "Yellow and orange cells are the log, and yours to change. {} Any reason leaves a row out, "
    f'and "{ASSESS}" brings it in. The working is to the right.'
)
_CENTRED = {"align": "center"}


def in_range(cell: str, item: Input) -> str:
    low, high = item.range
    return f"AND(ISNUMBER({cell}),{cell}>={low:g},{cell}<={high:g})"


def mark_results(areas: Mapping[str, Area], incomplete: str) -> None:
    """Colour means danger. Apart from that, a total reads "≥ 201" while `incomplete` holds 1."""
    for name, area in areas.items():
        cell = address(area.first_row, area.first_column)
        if name in TOTALS:
            _, places, (moderate, severe) = TOTALS[name]
            looks = {f"N({cell})>={severe}": styles.BAD, f"N({cell})>={moderate}": styles.DOUBTFUL}
            bound = {"num_format": '"≥ "' + styles.decimals(places)["num_format"], "italic": True}
            # LibreOffice applies only the first rule that holds.
            both = {f"AND({incomplete}>0,{test})": look | bound for test, look in looks.items()}
            looks = both | {f"{incomplete}>0": bound} | looks
        else:
            looks = {liquefies(cell): styles.BAD}
        for test, look in looks.items():
            rule = {"type": "formula", "criteria": f"={test}", "format": look, "stop_if_true": True}
            area.sheet.conditional_formats.append((area, rule))


def _blocks(widths: Sequence[float], shares: Sequence[float]) -> list[range]:
    """The columns, divided as nearly as may be in these shares of their width."""
    lefts, starts = [0, *accumulate(widths)], [0]
    for done, share in enumerate(accumulate(shares), 1):
        free = range(starts[-1] + 1, len(lefts) - len(shares) + done)
        starts.append(min(free, key=lambda at: abs(lefts[at] / lefts[-1] - share / sum(shares))))
    return [range(start, end) for start, end in pairwise(starts)]


def write_profile(
    sheet: Sheet, profile: Profile, site: Cells, statuses: Area, spare_rows: int, renamable: bool
) -> Cells:
    """Returns a formula for each of the profile's figures."""
    entries, values = profile.entries, dict(site)
    table = LayerTable(sheet, entries, values, statuses, _TABLE, len(entries.rows) + spare_rows)
    columns = list(table.shown.values())[: table.last_printed + 1]
    pixels = [round(7 * column.width) + 5 for column in columns]
    own = [n for n in _OWN_VALUES if n in profile.method.inputs or (n == "name" and renamable)]
    share = sum(pixels[:-1]) / (len(own) + len(_FIGURES) - 1)  # the last column is a wide one
    blocks = _blocks(pixels, [*[share] * (len(own) + len(_FIGURES) - 1), pixels[-1]])
    places = dict(zip([*own, *_FIGURES], blocks, strict=True))
    cells = {name: fixed(_VALUES, block[0]) for name, block in places.items()}
    working = table.columns["override"]
    cells |= {INCOMPLETE: fixed(_VALUES, working), "conditions_usable": fixed(_VALUES, working + 1)}
    values |= {name: cells[name] for name in (*own, "conditions_usable")}
    table.write()
    sheet.title(f"{profile.method.noun} {profile.name}")
    if renamable:
        sheet.write(0, 0, Formula(f'"{profile.method.noun} "&{cells["name"]}'), styles.TITLE)
    contents = _own_values(profile, site, cells) | _figures(table, profile, cells)
    _write_figures(sheet, places, contents)
    totals = {name: sheet.column(places[name][0], _VALUES, 1) for name in (*TOTALS, "FS")}
    mark_results(totals, cells[INCOMPLETE])
    _write_verdict(table, cells)
    _write_basis(table, site)
    _write_plots(table, pixels)
    _write_signatures(sheet, pixels)
    _set_pages(table)
    references = {name: sheet.prefix + cell for name, cell in cells.items()}
    return references | {"base": f"MAX({table.area('bottom')})"}


def _own_values(profile: Profile, site: Cells, cells: Cells) -> dict[str, float | str | Formula]:
    design, tested = site["water_table"], site["test_water_table"]
    blank = f'OR(TRIM({tested})="",TRIM({tested})="{SAME_LEVEL}")'
    following = Formula(f"IF({blank},{cells['water_table']},{tested})")
    return {
        "name": profile.name,
        # A plain reference would turn a blank into 0.
        "water_table": Formula(f'IF(ISNUMBER({design}),{design},"")'),
        "test_water_table": following if profile.water is None else profile.water,
        **profile.entries.values,
    }


def _figures(table: LayerTable, profile: Profile, cells: Cells) -> dict[str, Formula]:
    shares = {name: table.area(name).local for name in (*TOTALS, "FS", "depth", STATUS, STATE)}
    nothing_known = f"AND({cells['assessed']}=0,{cells[UNKNOWN]}>0)"
    refusals = table.method.numbers(lambda rule: rule.refuses)
    unknown = [f"COUNTIF({shares[STATE]},{number})" for number in refusals]
    formulas = {
        **{name: f'IF({nothing_known},"{UNKNOWN}",SUM({shares[name]}))' for name in TOTALS},
        "FS": f'IF({cells["assessed"]}=0,"none",MIN({shares["FS"]}))',
        "assessed": f"COUNT({shares['settlement']})",
        "left out": f'COUNTIFS({shares[STATUS]},"{LEFT_OUT}*",{shares["depth"]},">=0")',
        UNKNOWN: "+".join(unknown + [str(profile.unplaced)] * bool(profile.unplaced)),
    }
    return {name: Formula(text) for name, text in formulas.items()}


def _write_figures(
    sheet: Sheet, places: Mapping[str, range], contents: Mapping[str, float | str | Formula]
) -> None:
    for name, block in places.items():
        look = styles.ENTRY if name in _OWN_VALUES else styles.NUMBER
        if name in (*TOTALS, "FS"):
            look = styles.decimals(TOTALS[name][1] if name in TOTALS else 2, styles.RESULT)
        label, span = (_OWN_VALUES | _FIGURES)[name], len(block)
        sheet.write(_LABELS, block[0], label, styles.HEADING | _CENTRED, span=span)
        look = look | _CENTRED | {"font_size": 14}
        sheet.write(_VALUES, block[0], contents[name], look, span=span, entry=name in _OWN_VALUES)
    sheet.heights |= {_LABELS: 27, _VALUES: 22, _VERDICT: 27, _BASIS: 27}


def _lacking(table: LayerTable, unknown: str) -> dict[str, str]:
    """Each condition on which the totals are lower bounds, with its words."""
    states, tops = table.area(STATE).local, table.area("top").local
    causes = {f"{unknown}>0": f'{unknown}&" row(s) could not be calculated."'}
    if GAP in table.columns:
        gaps = f"SUM({table.area(GAP).local})"
        causes[f"{gaps}>0"] = f'ROUND({gaps},2)&" m of saturated ground has no reading."'
    for number in table.method.numbers(lambda rule: rule.lacking and not rule.refuses):
        count, words = f"COUNTIF({states},{number})", table.method.rules[number - 1].status
        first = f"ROUND(INDEX({tops},MATCH({number},{states},0)),2)"
        causes[f"{count}>0"] = f'{count}&" row(s) from "&{first}&" m: {words.lower().strip(".")}."'
    return causes


def _write_verdict(table: LayerTable, cells: Cells) -> None:
    """What the totals cover, and whether they are lower bounds."""
    sheet, lacking = table.sheet, _lacking(table, cells[UNKNOWN])
    causes = "&".join(f'IF({test}," "&{words},"")' for test, words in lacking.items())
    bottoms = table.area("bottom").local
    base, last_fs = f"MAX({bottoms})", f"INDEX({table.area('FS').local},COUNT({bottoms}))"
    ends, beneath = f'The log ends at "&ROUND({base},1)&" m', "Deeper ground may add to the totals."
    cases = {
        f"{cells[INCOMPLETE]}>0": f'"Incomplete, so the totals may be too low."&{causes}',
        f"COUNT({bottoms})=0": '"Nothing has been typed in."',
        f"{base}<={cells['water_table']}": f'"{CAUTION} {ends}, above the water table. {beneath}"',
        liquefies(last_fs): f'"{CAUTION} {ends}, in soil that liquefies. {beneath}"',
    }
    whole = f'"{ends}. All of it is assessed, or left out for the reason in its row."'
    verdict = Formula(first_true(cases.items(), whole))
    sheet.paragraph(_VERDICT, verdict, table.last_printed + 1, styles.LABEL | {"valign": "vcenter"})
    ranged = {n: item for n, item in table.method.inputs.items() if None not in item.range}
    usable = (in_range(cell, ranged[name]) for name, cell in table.values.items() if name in ranged)
    flags = {"Incomplete": f"OR({','.join(lacking)})", "Values usable": f"AND({','.join(usable)})"}
    for column, (label, test) in enumerate(flags.items(), table.columns["override"]):
        sheet.write(_LABELS, column, label, styles.WORKING_HEADING)
        sheet.write(_VALUES, column, Formula(f"IF({test},1,0)"), styles.WORKING)


def _write_basis(table: LayerTable, site: Cells) -> None:
    """The Site sheet's values, so that the page stands alone."""
    symbols = [s for s in site if s in table.method.inputs and s not in _OWN_VALUES]
    parts = []
    for item in map(site_input, symbols):
        title = item.title.lower() + " where not logged" * item.symbol.endswith("_site")
        parts.append(f'"{title} "&{site[item.symbol]}&"{f" {item.unit}".rstrip()}')
    text = '"From the Site sheet: "&' + '; "&'.join(parts) + '."'
    table.sheet.paragraph(_BASIS, Formula(text), table.last_printed + 1, styles.NOTE)


def _write_plots(table: LayerTable, pixels: Sequence[int]) -> None:
    blocks = _blocks(pixels, [0.55, 1, 1, 1, 1])
    widths = [sum(pixels[column] for column in block) - 4 for block in blocks]
    each = int((_PAGE_SHAPE * sum(pixels) - _BESIDE_PLOTS) / (_KEY - _PLOTS))
    charts = depth_plots(table, widths, each * (_KEY - _PLOTS) - 4)
    for block, chart in zip(blocks, charts, strict=True):
        table.sheet.chart(_PLOTS, block[0], chart)
    # Fixed, because a program that fits rows to the font would squash the charts.
    table.sheet.heights |= dict.fromkeys(range(_PLOTS, _KEY), 0.75 * each) | {_KEY: 15, _KEY + 1: 6}
    names = [*table.layout.soils, NOT_KNOWN]
    for name, block in zip(names, _blocks(pixels, [*[1] * (len(names) - 1), 2, 8]), strict=False):
        look = styles.PLAIN | _CENTRED | ({} if name == NOT_KNOWN else {"bg_color": COLOURS[name]})
        table.sheet.write(_KEY, block[0], name, look, span=len(block))


def _write_signatures(sheet: Sheet, pixels: Sequence[int]) -> None:
    labels = ("Originator", "Date", "Signature", "Checker", "Date", "Signature")
    for label, block in zip(labels, _blocks(pixels, [2, 1, 2] * 2), strict=True):
        sheet.write(_SIGNATURES, block[0], label, styles.HEADING, span=len(block))
        shown = "yyyy-mm-dd" if label == "Date" else "@"
        look = styles.TEXT_ENTRY | {"num_format": shown, "left": 1}
        sheet.write(_SIGNATURES + 1, block[0], None, look, span=len(block), entry=True)
    sheet.heights[_SIGNATURES + 1] = 32


def _set_pages(table: LayerTable) -> None:
    sheet, last = table.sheet, table.last_printed
    sheet.paragraph(_TABLE - 2, _HOW_TO_EDIT.format(table.layout.advice), last + 1, styles.NOTE)
    sheet.landscape, sheet.freeze = True, (_VERDICT + 1, 1)
    if table.layout.continuous:
        sheet.print_to, sheet.most_pages = (_SIGNATURES + 1, last), 1
        return
    sheet.repeated_row, sheet.page_breaks = _TABLE - 1, [_TABLE - 2]
    log = sheet.area(_TABLE, 0, _TABLE + table.count - 1, len(table.layout.log) - 1)
    print_first_rows(log, table.count, last)
