"""A borehole's sheet: its totals, its depth plots and its table of layers."""

from collections.abc import Mapping

from plainfit.geotechnics.methods.layer import LEFT_OUT, deepest, too_deep
from plainfit.geotechnics.methods.notices import depth_ranges
from plainfit.geotechnics.methods.site import Profile
from plainfit.model import CAUTION, REFUSED
from plainfit.sheets.engine import styles
from plainfit.sheets.engine.book import Area, Formula, Sheet, fixed
from plainfit.sheets.engine.layout import place_charts
from plainfit.sheets.engine.rows import RowCalculation
from plainfit.sheets.pages.boreholes.layers import (
    ASSESS,
    LAST_MAIN_COLUMN,
    UNKNOWN,
    LayerTable,
    first_true,
    number_in,
    size_columns,
)
from plainfit.sheets.pages.boreholes.plots import depth_plots

Cells = Mapping[str, str]
INCOMPLETE = "incomplete"
TOTALS = {"settlement": ("Settlement (mm)", 0), "LPI": ("LPI", 1), "LSN": ("LSN", 1)}
_LABELS, _VALUES, _VERDICT, _PLOTS, _TABLE = 1, 2, 3, 5, 28  # rows
# Where each figure sits above the table's columns: its label, first column and span.
_FIGURES = {
    "M": ("Magnitude", 0, 2),
    "PGA": ("PGA (g)", 2, 2),
    "water_table": ("Water table here (m)", 4, 2),
    "settlement": ("Settlement (mm)", 6, 2),
    "LPI": ("LPI", 8, 2),
    "LSN": ("LSN", 10, 2),
    "FS": ("Lowest FS", 12, 2),
    "assessed": ("Assessed", 14, 1),
    "left out": ("Left out", 15, 1),
    UNKNOWN: ("Unknown", 16, 1),
}
_HOW_TO_EDIT = (
    "Yellow cells are the log, and yours to change. Orange cells were missing or impossible there "
    "and take the Site sheet's value until you type over them. Any reason in column G leaves a "
    f'layer out; "{ASSESS}" brings it in, even above the water table. The working is to the right.'
)
_HOW_TO_REUSE = (
    " For another log, first clear columns A to E, G and Q, and set its hammer energy on the Site "
    "sheet. The soil in column B is only a label: give each clay or rock its reason in column G."
)
_CENTRED = {"align": "center"}


def mark_lower_bounds(area: Area, incomplete: str, places: int) -> None:
    """A total reads "≥ 201" while the cell `incomplete` holds 1."""
    look = styles.BAD | {"num_format": '"≥ "' + styles.decimals(places)["num_format"]}
    rule = {"type": "formula", "criteria": f"={incomplete}>0", "format": look}
    area.sheet.conditional_formats.append((area, rule))


def write_profile(
    sheet: Sheet, profile: Profile, site: Cells, calculation: RowCalculation, spare_rows: int
) -> Cells:
    """Returns a formula for each of the borehole's figures."""
    sheet.landscape = True
    size_columns(sheet)
    sheet.title(f"Borehole {profile.name}")
    local = {name: fixed(_VALUES, column) for name, (_, column, _) in _FIGURES.items()}
    own = {**site, "water_table": local["water_table"]}
    table = LayerTable(sheet, calculation, own, _TABLE, len(profile.layers) + spare_rows)
    table.write([layer.sample for layer in profile.layers])
    local[INCOMPLETE] = _write_verdict(table, local, profile)
    formulas = _figures(table, site, local[UNKNOWN], profile.unplaced)
    _write_figures(sheet, formulas, local[INCOMPLETE])
    place_charts(sheet, _PLOTS, depth_plots(table), across=4)
    advice = _HOW_TO_EDIT + _HOW_TO_REUSE * bool(spare_rows)
    sheet.paragraph(_TABLE - 2, advice, LAST_MAIN_COLUMN + 1, styles.NOTE)
    sheet.freeze, sheet.repeated_row = (_VERDICT + 1, 1), _TABLE - 1
    sheet.print_to = (_TABLE + len(profile.layers) + spare_rows - 1, LAST_MAIN_COLUMN)
    sheet.page_breaks = [_TABLE - 2] if table.count > 4 else []
    references = {name: sheet.prefix + cell for name, cell in local.items()}
    return references | {"base": f"MAX({table.area('bottom')})"}


def _figures(table: LayerTable, site: Cells, unknown: str, unplaced: int) -> Cells:
    shares = {name: table.area(f"shown {name}").local for name in (*TOTALS, "FS")}
    assessed = f"SUM({table.area('counted').local})"
    nothing_known = f"AND({unknown}>0,{assessed}=0)"
    more, statuses = f"+{unplaced}" if unplaced else "", table.area("status").local
    return {
        **{symbol: number_in(site[symbol]) for symbol in ("M", "PGA", "water_table")},
        **{name: f'IF({nothing_known},"{UNKNOWN}",SUM({shares[name]}))' for name in TOTALS},
        "FS": f'IF({assessed}=0,"none",MIN({shares["FS"]}))',
        "assessed": assessed,
        "left out": f'SUMPRODUCT(1*(LEFT({statuses},{len(LEFT_OUT)})="{LEFT_OUT}"))',
        UNKNOWN: f'COUNTIF({shares["settlement"]},"{UNKNOWN}"){more}',
    }


def _write_figures(sheet: Sheet, formulas: Cells, incomplete: str) -> None:
    label_look = styles.HEADING | _CENTRED | {"font_size": 9}
    for name, (label, column, span) in _FIGURES.items():
        look = styles.ENTRY if name == "water_table" else styles.NUMBER
        if name in (*TOTALS, "FS"):
            look = styles.decimals(TOTALS[name][1] if name in TOTALS else 2, styles.RESULT)
        sheet.write(_LABELS, column, label, label_look, span=span)
        look = look | _CENTRED | {"font_size": 13}
        entry = name == "water_table"
        sheet.write(_VALUES, column, Formula(formulas[name]), look, span=span, entry=entry)
        if name in TOTALS:
            mark_lower_bounds(sheet.column(column, _VALUES, 1), incomplete, TOTALS[name][1])
    sheet.heights |= {_LABELS: 15, _VALUES: 20, _VERDICT + 1: 6}


def _write_verdict(table: LayerTable, figures: Cells, profile: Profile) -> str:
    """What the totals cover. Returns a cell that holds 1 where they are lower bounds."""
    sheet, unknown, water = table.sheet, figures[UNKNOWN], figures["water_table"]
    bottoms, statuses = table.area("bottom").local, table.area("status").local
    lacking = {
        f"{unknown}>0": (
            f'"{REFUSED} "&{unknown}&" of the tests could not be calculated, so the totals are too '
            'low. Correct each one, or type a reason to leave it out."'
        ),
        f'COUNTIF({statuses},"{LEFT_OUT} {too_deep()}")>0': (
            f'"{CAUTION} The method ends at {deepest():g} m. Deeper tests are not in the totals."'
        ),
    }
    if untested := profile.untested_below_water or profile.untested:
        lacking[f"{water}<{max(base for _, base in untested):g}"] = (
            f'"{CAUTION} The sand, silt or gravel at {depth_ranges(untested)} has no test in it, '
            'so the totals may be too low."'
        )
    base, last_fs = f"MAX({bottoms})", f"INDEX({table.area('shown FS').local},COUNT({bottoms}))"
    ends, beneath = f'The log ends at "&ROUND({base},1)&" m', "Deeper ground may add to the totals."
    short = {
        f"COUNT({bottoms})=0": '"No test has been typed in."',
        f"{base}<={water}": f'"{CAUTION} {ends}, above the water table. {beneath}"',
        f"IF(ISNUMBER({last_fs}),{last_fs}<1,FALSE)": (
            f'"{CAUTION} {ends}, in soil that liquefies. {beneath}"'
        ),
    }
    whole = f'"{ends}. A test that is left out, for the reason beside it, adds nothing."'
    sheet.paragraph(_VERDICT, Formula(first_true(lacking | short, whole)), LAST_MAIN_COLUMN + 1)
    sheet.colour_verdicts(sheet.column(0, _VERDICT, 1))
    column = table.column_of("top")
    sheet.write(_LABELS, column, "Incomplete", styles.WORKING_HEADING)
    sheet.write(_VALUES, column, Formula(f"IF(OR({','.join(lacking)}),1,0)"), styles.WORKING)
    return fixed(_VALUES, column)
