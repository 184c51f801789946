"""Each part's predictions, and the measures and ranks as live formulas over them."""

from dataclasses import dataclass

import numpy as np

from plainfit.assessment.comparison.standings import TEST, TRAIN, Part, Standings
from plainfit.measures import MEASURES
from plainfit.measures.outcomes import CONFUSION
from plainfit.measures.ranking import CRITERIA, RULE, ideal
from plainfit.measures.scores import DECIMALS
from plainfit.sheets.engine import styles
from plainfit.sheets.engine.book import Area, Book, Formula, Sheet, Value, address
from plainfit.sheets.engine.layout import column_width, heading_for, heading_width, write_table
from plainfit.sheets.engine.scores import (
    MOST_RANKED,
    OUTCOME_WORKING,
    UNDEFINED,
    log_ratio_formula,
    outcome_formulas,
    outcome_working,
    ratio_formula,
    score_formulas,
)
from plainfit.sheets.engine.styles import Style
from plainfit.sheets.pages.comparison.charts import scored_quantity
from plainfit.sheets.pages.outcome import ADVICE

# Beyond this many predictions, a formula for each ratio would make the workbook slow to open.
_MOST_LIVE_RATIOS = 60_000
_SPAN = len(MEASURES) + 1
_DEFINITIONS = (
    "R² is 1 − SSE/SST. The ratio is predicted over measured, for rows measured above zero, and "
    "never a ratio of logarithms. "
    "P50 and P90 interpolate the sorted ratios at i/(n + 1), so P90 needs nine of them. "
    "The lognormal share uses the mean and standard deviation of ln(ratio)."
)


@dataclass(frozen=True)
class LiveMeasures:
    """Where the formulas are, as references for another sheet."""

    measures: dict[tuple[str, str, str], str]  # by part, model and measure
    ranks: dict[tuple[str, str], str]  # by model and criterion

    def measure(self, part: str, name: str, key: str) -> Formula | None:
        found = self.measures.get((part, name, key))
        return Formula(found) if found else None

    def objective(self, name: str) -> Formula | None:
        if not all((part, name, "r") in self.measures for part in (TRAIN, TEST)):
            return None
        train, test = (self.measures[part, name, "rows"] for part in (TRAIN, TEST))
        first, second = (
            "({}+{})/POWER({},2)".format(
                *(self.measures[part, name, k] for k in ("rmse", "mae", "r"))
            )
            for part in (TRAIN, TEST)
        )
        value = f"(({train}-{test})*{first}+2*{test}*{second})/({train}+{test})"
        return Formula(f'IFERROR(IF({train}<{test},NA(),{value}),"{UNDEFINED}")')


def measure_style(standings: Standings, key: str) -> Style:
    if key in ("rmse", "mae", "max_error"):
        return styles.suited_to(float(np.std(standings.ranked_on.measured)) * 3)
    if key.startswith("within") or key in ("accuracy", "skill"):
        return styles.NUMBER | {"num_format": "0.0%"}
    return styles.decimals(
        0 if key.endswith("rows") or key in CONFUSION else 4 if key in ("r", "r2") else 3
    )


def name_width(standings: Standings) -> float:
    return min(40, max(18, 3 + 1.1 * max(map(len, standings.names))))


def write_measures(sheet: Sheet, standings: Standings) -> LiveMeasures:
    predictions = sum(len(part.rows) * len(part.predicted) for part in standings.parts.values())
    live_ratios = predictions <= _MOST_LIVE_RATIOS
    live = "Live formulas over the sheets of predictions. "
    large = "" if live_ratios else "With so many rows, the measures of the ratio are values. "
    measures, about = standings.target.measures, large + _DEFINITIONS
    if standings.target.is_outcome:
        about = f"{ADVICE} Of a part with over {MOST_RANKED:,} rows it is a value."
    sheet.set_widths([name_width(standings), *[12] * len(MEASURES)])
    row = sheet.title(f"Measures of {scored_quantity(standings)}", live + about, _SPAN)
    columns = [(title, measure_style(standings, key)) for key, title in measures.items()]
    places = {}
    for part in standings.parts.values():
        formulas = _write_predictions(sheet.book, standings, part, live_ratios)
        row = sheet.section(row, part.title)
        rows: list[list[Value | Formula]] = []
        for line, (name, scores) in enumerate(part.scores.items(), row + 1):
            rows.append([name, *(formulas[name].get(key, _shown(scores[key])) for key in measures)])
            for column, key in enumerate(measures, 1):
                places[part.key, name, key] = sheet.reference(line, column)
        row = write_table(sheet, row, [("Model", styles.LABEL), *columns], rows) + 1
    return LiveMeasures(
        places, {} if standings.target.is_outcome else _write_ranks(sheet, row, standings, places)
    )


def _shown(value: float) -> Value:
    return UNDEFINED if np.isnan(value) else value


def _write_predictions(
    book: Book, standings: Standings, part: Part, live_ratios: bool
) -> dict[str, dict[str, Formula]]:
    """A sheet of the part's rows. Returns each model's formulas for the measures."""
    sheet = book.sheet(f"{part.title} rows", landscape=True, appendix=True)
    about = f"Measured and predicted {scored_quantity(standings)}. Predictions are raw values."
    top = sheet.title(f"{part.title} rows", about, 8)
    sheet.freeze, sheet.repeated_row = (top + 1, 1), top
    lines, count = range(top + 1, top + 1 + len(part.rows)), len(part.rows)
    added: list[Area] = []

    def add(heading: str, cells: list[Value] | list[Formula], style: Style = styles.NUMBER) -> Area:
        look = styles.WORKING_HEADING if isinstance(cells[0], Formula) else heading_for(style)
        sheet.write(top, len(added), heading, look)
        sheet.widths[len(added)] = heading_width(heading)
        for line, content in zip(lines, cells, strict=True):
            sheet.write(line, len(added), content, style)
        added.append(sheet.column(len(added), top + 1, count))
        return added[-1]

    for heading, values in _identifying_columns(standings, part):
        area = add(heading, values, styles.NAME if isinstance(values[0], str) else styles.NUMBER)
        sheet.widths[area.first_column] = column_width(heading, values)
    number, working = measure_style(standings, "rmse"), styles.decimals(3, styles.WORKING)
    measured = add("Measured", part.measured.tolist(), number | {"bold": True})
    predicted = {
        name: add(name, values.tolist(), number) for name, values in part.predicted.items()
    }
    sheet.print_to = (lines[-1], len(added) - 1)
    formulas = {}
    for name, area in predicted.items():
        helpers, pairs = [], [[address(n, a.first_column) for a in (measured, area)] for n in lines]
        if part.target.is_outcome:
            column = sheet.column(len(added), top + 1, count).local
            own = [
                outcome_working(y, p, address(n, len(added)), column)
                for n, (y, p) in zip(lines, pairs, strict=True)
            ]
            for at, what in enumerate(OUTCOME_WORKING[: 2 + (count <= MOST_RANKED)]):
                helpers.append(
                    add(f"{what.capitalize()}, {name}", [row[at] for row in own], working)
                )
        elif live_ratios:
            cells = [ratio_formula(y, p, log=part.log) for y, p in pairs]
            ratio = add(f"Ratio, {name}", cells, working)
            logs = [log_ratio_formula(address(line, ratio.first_column)) for line in lines]
            helpers = [ratio, add(f"ln(ratio), {name}", logs, working)]
        formulas_of = outcome_formulas if part.target.is_outcome else score_formulas
        formulas[name] = formulas_of(*map(str, (measured, area, *helpers)))
    return formulas


def _identifying_columns(standings: Standings, part: Part) -> list[tuple[str, list[Value]]]:
    rows = standings.study.dataset.take(part.rows)
    columns: list[tuple[str, list[Value]]] = [("Row in the file", rows.row_numbers.tolist())]
    if rows.groups is not None:
        columns.append((rows.group_label, rows.groups.tolist()))
    for item, values in zip(rows.inputs, rows.X.T.tolist(), strict=True):
        columns.append((item.heading, list(map(item.typed, values))))
    return columns


def _write_ranks(
    sheet: Sheet, row: int, standings: Standings, places: dict[tuple[str, str, str], str]
) -> dict[tuple[str, str], str]:
    """The rank index's working: two tables with the same columns, distances and then ranks."""
    part, names = standings.ranked_on, standings.names
    keys = [key for pair in CRITERIA.values() for key in pair]
    columns = [("Model", styles.LABEL), *((MEASURES[key], styles.decimals(4)) for key in keys)]
    sheet.page_breaks.append(row)
    row = sheet.section(row, f"Working of the rank index, on the {part.title.lower()} part")
    top = sheet.paragraph(row, f"{RULE} The first table holds the distances.", _SPAN, styles.NOTE)
    distances: list[list[Value | Formula]] = [
        [name, *(_distance(places[part.key, name, key], key) for key in keys)] for name in names
    ]
    second = write_table(sheet, top, columns, distances) + 1
    sums = [sheet.column(len(keys) + n, second + 1, len(names)) for n in range(1, 5)]
    rows: list[list[Value | Formula]] = []
    ranks = {}
    for offset, name in enumerate(names, 1):
        line, singles = second + offset, range(1, len(keys) + 1)
        own = [_rank(sheet.column(column, top + 1, len(names)), top + offset) for column in singles]
        own += [Formula(f"{address(line, n)}+{address(line, n + 1)}") for n in singles[::2]]
        rows.append([name, *own])
        for criterion, area in zip(CRITERIA, sums, strict=True):
            ranks[name, criterion] = f"RANK({sheet.reference(line, area.first_column)},{area},1)"
    headings = [*(f"Rank: {MEASURES[key]}" for key in keys), *(f"Sum for {c}" for c in CRITERIA)]
    write_table(sheet, second, [columns[0], *((h, styles.NUMBER) for h in headings)], rows)
    return ranks


def _distance(measure: str, key: str) -> Formula:
    distance = f"ROUND(ABS({measure}-{ideal(key)}),{DECIMALS})"
    return Formula(f'IF(ISNUMBER({measure}),{distance},"{UNDEFINED}")')


def _rank(among: Area, row: int) -> Formula:
    cell = address(row, among.first_column)
    return Formula(f"IF(ISNUMBER({cell}),RANK({cell},{among.local},1),COUNT({among.local})+1)")
