"""capacity-energy.xlsx: the capacity of a profile, scaled to the user's own cyclic tests."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from plainfit.sheets.engine import styles
from plainfit.sheets.engine.book import Area, Formula, Sheet, address, fixed
from plainfit.sheets.engine.charts import Axis, Chart, Series
from plainfit.sheets.engine.layout import heading_for, place_charts
from plainfit.sheets.engine.live import LiveModel
from plainfit.sheets.engine.paging import print_first_rows
from plainfit.sheets.engine.saving import save
from plainfit.sheets.pages.side_by_side import (
    REFUSED_WORD,
    SMALL_STATUS,
    Workings,
    catalogue_book,
    number_or,
)

LAYERS, PRINTED_LAYERS, TESTS = 30, 12, 24
ENTRIES = [f"CAPACITY_ENERGY{ending}" for ending in ("", "_LINEAR", "_GP", "_MARS")]
RELATIONS = ("Linear", "GP", "Eq. 26")
GUIDE = {
    "Profile": "the capacity of each layer that you type, with its bounds, against your demand.",
    "Tests": "your own cyclic tests, which scale the capacity of the layers of the same sand.",
    "Curves": "the three relations against stress, density and fines, for one soil.",
}
WARNING = (
    "A new sand can be several times weaker than these relations: enter tests on your own on the "
    "Tests sheet. The demand must be the energy of a stress-strain history from a site response "
    "analysis, not that of a simplified formula. Start says how well each relation is sourced."
)
KARLSRUHE = "Karlsruhe fine sand"
# An illustration, not a site: sand, base, unit weight, K0, Dr, FC, Cu, D50 and demand.
WATER_TABLE = 3
PROFILE = (
    ("Clay crust", 5, 18, *[None] * 6),
    (KARLSRUHE, 8, 19, 0.5, 35, 0, 1.5, 0.14, 150),
    (KARLSRUHE, 12, 19, 0.5, 50, 0, 1.5, 0.14, 250),
    (KARLSRUHE, 16, 19.5, 0.45, 65, 0, 1.5, 0.14, 120),
    ("Silty sand", 20, 19.5, 0.5, 55, 15, 3, 0.2, 200),
    ("Clean sand", 25, 20, 0.45, 70, 0, 1.7, 0.26, 180),
)
SOIL = ("Dr (%)", "FC (%)", "Cu", "D50 (mm)")
STRESS = "σ'mean (kPa)"
SWEEPS = {0: range(40, 401, 15), 1: range(4, 101, 4), 2: range(0, 49, 2)}  # by input
OFF_SCALE = "0.01"  # Excel would plot text as 0, and #N/A would open as an error
ENERGY = Axis("Energy (J/m³)", 10, 100_000, log=True, number_format="#,##0")
ANY_ENERGY = Axis(ENERGY.title, 0.1, 100_000, log=True)  # Eq. 26 falls below 1 J/m³
CURVE_POINT = styles.NUMBER | {"num_format": f'[={OFF_SCALE}]"refused";0'}
WHOLE, RATIO, RESULT = styles.decimals(0), styles.decimals(2), styles.decimals(0, styles.RESULT)
UNDER, ABOVE, UNKNOWN = "Lower bound under demand", "Above demand", "Not assessed"

# The Profile sheet: each column's heading, look and width. The working is beyond the page.
COLUMNS = {
    "sand": ("Soil", styles.TEXT_ENTRY, 17),
    "base": ("Base (m)", styles.ENTRY, 5.5),
    "weight": ("Unit weight (kN/m³)", styles.ENTRY, 8),
    "K0": ("K0", styles.ENTRY, 5),
    **{heading: (heading, styles.ENTRY, 5.5) for heading in SOIL},
    "demand": ("Demand (J/m³)", styles.ENTRY, 8),
    "depth": ("Middle (m)", styles.decimals(1), 7),
    "vertical": ("σ'v (kPa)", WHOLE, 6),
    "mean": (STRESS, WHOLE, 7.5),
    **{name: (f"{name}\n(J/m³)", WHOLE, 7) for name in RELATIONS},
    "factor": ("Scale from tests", RATIO, 6.5),
    "capacity": ("Capacity (J/m³)", RESULT, 8.5),
    "lower": ("Lower bound", WHOLE, 7),
    "upper": ("Upper bound", WHOLE, 7),
    "verdict": ("Against demand", SMALL_STATUS | {"bold": True}, 13),
    "status": ("Status", SMALL_STATUS, 36),
    "gap": ("", styles.PLAIN, 3),
    "total": ("σv at base (kPa)", styles.WORKING, 11),
    "key": ("Name to match", styles.WORKING, 20),
    "tests": ("Tests of this sand", styles.WORKING, 11),
}
PLOTTED = ("depth", "capacity", "lower", "upper", "demand", *RELATIONS)
COLUMNS |= {f"plot {key}": (f"Plotted {key}", styles.WORKING, 11) for key in PLOTTED}
AT = {key: column for column, key in enumerate(COLUMNS)}
PAGE = AT["gap"]


@dataclass(frozen=True)
class Calibration:
    """Columns of the Tests sheet: each test's sand, 1 if it counts, and log(measured/predicted)."""

    keys: Area
    counted: Area
    logs: Area


def key_of(name: str) -> str:
    """Sands match whatever their case or spacing, and so do two blanks."""
    return f'"sand "&LOWER(TRIM({name}))'


def layer_formulas(row: int, is_first: bool, water: str, tests: Calibration) -> dict[str, str]:
    """The stresses at the middle of a layer, and its sand's scale factor."""
    cell = {key: address(row, column) for key, column in AT.items()}
    top, above = ("0", "0") if is_first else (address(row - 1, AT[k]) for k in ("base", "total"))
    base, weight, depth, k0 = (cell[key] for key in ("base", "weight", "depth", "K0"))
    sound = f"AND(COUNT({above},{base},{weight})=3,{base}>{top},{weight}>=10,{weight}<=25)"
    pore = f"9.81*MAX(0,{depth}-MAX(0,{water}))"
    same = f"({tests.keys}={cell['key']})"
    return {
        "total": f'IF({sound},{above}+{weight}*({base}-{top}),"")',
        "depth": number_or(cell["total"], f"({top}+{base})/2").text,
        "vertical": f'IF(COUNT({depth},{water})=2,({above}+{cell["total"]})/2-{pore},"")',
        "mean": f"IF(AND(COUNT({cell['vertical']},{k0})=2,{k0}>=0.2,{k0}<=3),"
        f'{cell["vertical"]}*(1+2*{k0})/3,"")',
        "key": key_of(cell["sand"]),
        "tests": f"SUMPRODUCT({same}*{tests.counted})",
        "factor": f"IF(AND({cell['tests']}>0,ISNUMBER({cell['mean']})),"
        f'POWER(10,SUMPRODUCT({same}*{tests.logs})/{cell["tests"]}),"")',
    }


def result_formulas(row: int, water: str, workings: Workings) -> dict[str, str]:
    cell = {key: address(row, column) for key, column in AT.items()}
    arguments, demand = [cell[key] for key in ("mean", *SOIL)], cell["demand"]
    no_sand = f"COUNTA({cell[SOIL[0]]}:{cell[SOIL[-1]]})=0"
    dry = f"{cell['base']}<={water}"
    unused = f"OR({no_sand},NOT(ISNUMBER({cell['mean']})),{dry})"
    lowest, *relations = workings.write(row, [arguments] * len(ENTRIES), unused)
    formulas = {
        name: results.value(refused=REFUSED_WORD).text
        for name, results in zip(RELATIONS, relations, strict=True)
    }
    factor = f"IF({cell['tests']}>0,{cell['factor']},1)"
    for key, step in (("capacity", "W"), ("lower", "W_lower"), ("upper", "W_upper")):
        value = lowest.value(step, REFUSED_WORD if key == "capacity" else '""').text
        formulas[key] = number_or(value, f"{value}*{factor}", value).text
    formulas["verdict"] = (
        f'IF(COUNTA({demand})=0,"",IF(AND(COUNT({demand},{cell["lower"]})=2,{demand}>0),'
        f'IF({cell["lower"]}<{demand},"{UNDER}","{ABOVE}"),"{UNKNOWN}"))'
    )
    status = lowest.status.text
    status = f"{status}&IF(AND({cell['tests']}=0,ISNUMBER({cell['capacity']}))," + (
        f'IF({status}="OK",":","")&" No test of this sand scales it.","")'
    )
    for condition, words in (
        (f"NOT(ISNUMBER({cell['mean']}))", "Refused: K0 must be 0.2 to 3."),
        (dry, "Above the water table."),
        (no_sand, "No sand properties, so it adds only its weight."),
        (f"NOT(ISNUMBER({water}))", "Refused: type the depth of the water table."),
        (
            f"NOT(ISNUMBER({cell['total']}))",
            "Refused: each layer down to this needs a deeper base than the last, and a unit "
            "weight of 10 to 25 kN/m³.",
        ),
        (f"COUNTA({cell['sand']}:{demand})=0", ""),
    ):
        status = f'IF({condition},"{words}",{status})'
    plotted = {
        f"plot {key}": f"IF(AND(COUNT({cell[key]},{cell['depth']})=2,{cell[key]}>0),{cell[key]},"
        f"{'0' if key == 'depth' else OFF_SCALE})"
        for key in PLOTTED
    }
    return formulas | plotted | {"status": status}


def profile_charts(sheet: Sheet, top: int) -> list[Chart]:
    def series(name: str, key: str, look: str, colour: int) -> Series:
        x, y = (sheet.column(AT[f"plot {each}"], top, LAYERS) for each in (key, "depth"))
        return Series(name, x, y, look, styles.PALETTE[colour])

    drawn = {
        "Capacity, scaled to your tests, and demand": [
            series("Capacity", "capacity", "points", 0),
            series("90 % bounds", "lower", "rings", 0),
            series("", "upper", "rings", 0),
            series("Demand", "demand", "points", 1),
        ],
        "The three relations, unscaled": [
            series(name, name, look, colour)
            for name, look, colour in zip(
                RELATIONS, ("points", "rings", "points"), (2, 6, 3), strict=True
            )
        ],
    }
    depth = Axis("Depth (m)", low=0, reverse=True)
    return [
        Chart(title=title, series=points, x=ENERGY, y=depth, size=(660, 340))
        for title, points in drawn.items()
    ]


def write_profile(sheet: Sheet, lives: Sequence[LiveModel], tests: Calibration) -> Area:
    """Returns the layers' names, as they are matched."""
    sheet.set_widths(width for *_, width in COLUMNS.values())
    sheet.title("Capacity energy of a profile")
    sheet.paragraph(1, WARNING, PAGE, styles.WARNING)
    top = 24
    place_charts(sheet, 3, profile_charts(sheet, top))
    sheet.write(top - 3, 0, "Water table (m)", styles.LABEL)
    sheet.entry(top - 3, 1, WATER_TABLE)
    about = (
        "Type the layers from the surface down, over this illustration. σ'mean = σ'v (1 + 2 K0)/3 "
        "at the middle of each. Capacity is the lower of Linear and GP, times the scale. "
        f"The first {PRINTED_LAYERS} layers print, until you set a larger print area."
    )
    sheet.write(top - 3, 2, about, styles.NOTE | {"indent": 1, "align": "left"}, span=PAGE - 2)
    for key, (heading, look, _) in COLUMNS.items():
        style = styles.WORKING_HEADING if AT[key] > PAGE else heading_for(look)
        sheet.write(top - 1, AT[key], heading, style if heading else look)
    water, workings = fixed(top - 3, 1), Workings(sheet, lives, len(COLUMNS) + 1)
    workings.write_headings(top - 1)
    for row, layer in enumerate([*PROFILE, *[[None] * 9] * (LAYERS - len(PROFILE))], top):
        for column, (value, (_, look, _)) in enumerate(zip(layer, COLUMNS.values(), strict=False)):
            sheet.entry(row, column, value, look)
        formulas = layer_formulas(row, row == top, water, tests)
        for key, text in (formulas | result_formulas(row, water, workings)).items():
            sheet.write(row, AT[key], Formula(text), COLUMNS[key][1])
    sheet.heights |= dict.fromkeys(range(top, top + LAYERS), 34) | {top - 1: 42}
    sheet.colour_verdicts(sheet.column(AT["status"], top, LAYERS))
    for words, look in ((UNDER, styles.BAD), (UNKNOWN, styles.DOUBTFUL)):
        rule = {"type": "formula", "criteria": f'=${address(top, AT["verdict"])}="{words}"'}
        marked = sheet.area(top, AT["capacity"], top + LAYERS - 1, AT["verdict"])
        sheet.conditional_formats.append((marked, rule | {"format": look}))
    sheet.repeated_row = top - 1
    print_first_rows(sheet.area(top, 0, top + LAYERS - 1, 8), PRINTED_LAYERS, PAGE - 1)
    sheet.most_pages = 1
    return sheet.column(AT["key"], top, LAYERS)


def karlsruhe_tests() -> list[list[str | float]]:
    with (Path(__file__).parents[1] / "karlsruhe-energy.csv").open(encoding="utf-8") as file:
        _, *rows = csv.reader(file)
    return [[KARLSRUHE, name, *map(float, numbers)] for name, _, *numbers in rows]


FIRST_TEST, KEY = 4, 13


def write_tests(sheet: Sheet, live: LiveModel, tests: Calibration, layers: Area) -> None:
    sheet.set_widths([19, 9, 8, 6, 6, 6, 6, 10, 10, 10, 13, 56, 3, 20, 9, 12])
    about = (
        "Type each cyclic test with the name that its sand has on Profile. Those layers are scaled "
        "by the geometric mean of measured over predicted, and keep the relations' own scatter as "
        "their bounds. The example is six tests of Wichtmann and Triantafyllidis 2016: it scales "
        "only layers called Karlsruhe fine sand. 'plainfit energy' reduces a record to its energy."
    )
    sheet.title("Cyclic tests on your own sand", about, 12)
    top, workings = FIRST_TEST, Workings(sheet, [live], KEY + 4)
    headings = [STRESS, *SOIL, "Measured (J/m³)", "Predicted (J/m³)", "Measured ÷ predicted"]
    sheet.write_row(top - 1, ["Sand", "Test"], styles.HEADING)
    check = "Scaled by the other tests ÷ measured"
    sheet.write_row(top - 1, [*headings, check], styles.NUMBER_HEADING, 2)
    sheet.write(top - 1, 11, "Status", heading_for(SMALL_STATUS))
    sheet.write_row(
        top - 1, ["Name to match", "Counts", "log10 ratio"], styles.WORKING_HEADING, KEY
    )
    workings.write_headings(top - 1)
    given = karlsruhe_tests()
    for row, test in enumerate([*given, *[[None] * 8] * (TESTS - len(given))], top):
        sand, _, *soil, measured = (
            sheet.entry(row, column, value, styles.ENTRY if column > 1 else styles.TEXT_ENTRY)
            for column, value in enumerate(test)
        )
        (results,) = workings.write(row, [soil], f"COUNTA({soil[0]}:{measured})=0")
        predicted = sheet.write(row, 8, results.value(refused=REFUSED_WORD), WHOLE)
        usable = f"AND(COUNT({measured},{predicted})=2,{measured}>0)"
        ratio = sheet.write(row, 9, Formula(f'IF({usable},{measured}/{predicted},"")'), RATIO)
        working = [key_of(sand), f"COUNT({ratio})", number_or(ratio, f"LOG10({ratio})", "0").text]
        sheet.write_row(row, map(Formula, working), styles.WORKING, KEY)
        key, log = address(row, KEY), address(row, KEY + 2)
        count, total = (
            f"SUMPRODUCT(({tests.keys.local}={key})*{column.local})"
            for column in (tests.counted, tests.logs)
        )
        others = f'IF({count}>1,POWER(10,({total}-{log})/({count}-1))/{ratio},"")'
        sheet.write(row, 10, number_or(ratio, others), RATIO)
        unmatched = f"SUMPRODUCT(({layers}={key})*1)=0"
        status = number_or(
            predicted,
            f'IF(NOT(ISNUMBER({ratio})),"Refused: the measured energy must be a number above 0.",'
            f'IF({unmatched},"Caution: no layer on Profile has this name, so it scales nothing.",'
            f"{results.status.text}))",
            results.status.text,
        )
        sheet.write(row, 11, status, SMALL_STATUS)
    sheet.heights |= dict.fromkeys(range(top, top + TESTS), 24)
    sheet.colour_verdicts(sheet.column(11, top, TESTS))
    sheet.freeze, sheet.repeated_row, sheet.most_pages = (top, 1), top - 1, 1
    print_first_rows(sheet.area(top, 0, top + TESTS - 1, 7), TESTS, 11)


def write_curves(sheet: Sheet, lives: Sequence[LiveModel]) -> None:
    inputs, names = lives[0].model.inputs, (STRESS, *SOIL)
    sheet.set_widths([13] * 12)
    about = (
        "Each chart varies one input of the soil below. The dashed line is Eq. 26 as printed, and "
        "points mark where a relation is not refused. A capacity that falls as stress rises is a "
        "fault of the equation, not a property of sand."
    )
    row = sheet.title("Capacity energy: curves", about, 12)
    sheet.write_row(row, names, styles.NUMBER_HEADING)
    for column, item in enumerate(inputs):
        sheet.entry(row + 1, column, item.typical)
    held = [fixed(row + 1, column) for column in range(len(inputs))]
    workings, charts, top = Workings(sheet, lives, 13), [], 29
    status = workings.write(row + 1, [held] * len(lives))[0].status
    sheet.write(row, 5, "Status of linear", styles.HEADING | {"indent": 1}, span=7)
    sheet.write(row + 1, 5, status, styles.STATUS, span=7)
    sheet.colour_verdicts(sheet.column(5, row + 1, 1))
    for index, values in SWEEPS.items():
        sheet.write_row(top, [names[index], *RELATIONS, "Eq. 26, bare"], styles.NUMBER_HEADING)
        workings.write_headings(top)
        for line, value in enumerate(values, top + 1):
            cells = [*held[:index], sheet.write(line, 0, value), *held[index + 1 :]]
            results = workings.write(line, [cells] * len(lives))
            shown = (*(each.value for each in results), results[-1].raw)
            formulas = [result(refused=OFF_SCALE) for result in shown]
            sheet.write_row(line, formulas, CURVE_POINT, 1)
        x, *ys = (sheet.column(column, top + 1, len(values)) for column in range(5))
        looks = zip(
            (*RELATIONS, ""), ys, ("points", "rings", "points", "dashed"), (2, 6, 3, 3), strict=True
        )
        series = [Series(name, x, y, look, styles.PALETTE[c]) for name, y, look, c in looks]
        against = Axis(inputs[index].heading, 0, values[-1])
        title = f"Against {inputs[index].title.lower()}"
        charts.append(Chart(title=title, series=series, x=against, y=ANY_ENERGY, size=(380, 380)))
        top += len(values) + 3
    sheet.print_to = (place_charts(sheet, row + 3, charts, across=3), 11)


def build(folder: Path) -> None:
    book, lives, (profile, tests, curves) = catalogue_book("Capacity energy", ENTRIES, GUIDE)
    calibration = Calibration(*(tests.column(KEY + n, FIRST_TEST, TESTS) for n in range(3)))
    write_tests(tests, lives[0], calibration, write_profile(profile, lives, calibration))
    write_curves(curves, lives[1:])
    save(book, folder / "capacity-energy.xlsx")
