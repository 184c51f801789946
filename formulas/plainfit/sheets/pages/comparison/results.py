"""A comparison as the sheets of a workbook: the results section of a paper."""

from itertools import groupby

import numpy as np

from plainfit.assessment.comparison.frames import Comparison
from plainfit.assessment.comparison.remarks import basis, remarks, uselessness, validation
from plainfit.assessment.comparison.standings import CROSS_VALIDATION, PART_TITLES, Standings
from plainfit.assessment.explanation import anova
from plainfit.assessment.explanation.importance import MEANINGS, PERMUTATION, SENSITIVITY
from plainfit.measures.ranking import CRITERIA, OBJ_RULE, OUTCOME_RULE, RANK_INDEX, SIGNIFICANCE
from plainfit.options import option
from plainfit.sheets.engine import styles
from plainfit.sheets.engine.book import Book, Formula, Sheet, Value, address
from plainfit.sheets.engine.charts import Chart
from plainfit.sheets.engine.layout import ChartData, heading_width, place_charts, write_table
from plainfit.sheets.pages import explain
from plainfit.sheets.pages.comparison import charts
from plainfit.sheets.pages.comparison.measures import (
    LiveMeasures,
    measure_style,
    name_width,
    write_measures,
)
from plainfit.sheets.pages.explain import SPAN
from plainfit.sheets.pages.outcome import ADVICE

_RANKING_SPAN = 13


def write_comparison(book: Book, comparison: Comparison, *, with_rows: bool = True) -> list[Chart]:
    """Put the sheets in front of any others, and return their charts.

    The charts need no recalculation, nor the sheets that hold the rows and the live measures.
    """
    standings, earlier = comparison.standings, list(book.sheets)
    if with_rows:
        ranking, measures = book.sheet("Ranking"), book.sheet("Measures")
        live = write_measures(measures, standings)
    data = ChartData(book)
    summary = charts.error_bars(data, standings)
    if with_rows:
        _write_ranking(ranking, comparison, live, summary)
    _write_data(book.sheet("Statistics"), comparison)
    _write_errors(book.sheet("Errors"), standings, data)
    if any(entry.curves for entry in standings.entries):
        _write_importance(book.sheet("Importance"), standings, data)
        _write_curves(book.sheet("Curves"), standings, data)
    if any(entry.settings for entry in standings.entries):
        _write_settings(book.sheet("Settings"), standings, data)
    book.sheets.sort(key=lambda sheet: (sheet.appendix, sheet in earlier))
    drawn = [chart for sheet in book.sheets if sheet not in earlier for *_, chart in sheet.charts]
    return drawn if with_rows else [summary, *drawn]


def _write_ranking(
    sheet: Sheet, comparison: Comparison, live: LiveMeasures, summary: Chart
) -> None:
    standings, dataset = comparison.standings, comparison.standings.study.dataset
    sheet.set_widths([name_width(standings), *[10] * (_RANKING_SPAN - 1)])
    about = f"{dataset.source}, {len(dataset.y):,} rows. {basis(standings)}"
    row = sheet.title(f"Models of {dataset.output.heading}, ranked", about, _RANKING_SPAN)
    is_outcome = standings.target.is_outcome
    row = _write_ranks(sheet, row, standings, live) + 1
    for words in [*remarks(standings), *comparison.delivery, *dataset.notices]:
        look = styles.WARNING if words in uselessness(standings) else styles.PARAGRAPH
        row = sheet.paragraph(row, words, _RANKING_SPAN, look)
    folds = (
        [f"Cross-validation is of the training part: {validation(standings)}."]
        if standings.study.repeats
        else []
    )
    rule = f"{OUTCOME_RULE if is_outcome else RANK_INDEX} Measures shows the working."
    for words in [rule, *folds, ADVICE if is_outcome else OBJ_RULE]:
        row = sheet.paragraph(row, words, _RANKING_SPAN, styles.NOTE)
    row = place_charts(sheet, row + 1, [summary], across=1)
    if len(standings.entries) > 1:
        _write_chances(sheet, row, comparison)


def _write_ranks(sheet: Sheet, row: int, standings: Standings, live: LiveMeasures) -> int:
    """A quantity has the rank index, its parts and OBJ. A yes/no target is ranked by log loss."""
    target, shown = standings.target, standings.ranking_measures
    is_quantity, error = not target.is_outcome, measure_style(standings, target.error)
    criteria, titles = list(CRITERIA) * is_quantity, {**target.measures, "r": "r", "r2": "R²"}
    columns = [
        ("Model", styles.LABEL),
        ("Rank index" if is_quantity else "Rank", styles.RESULT),
        *((criterion, styles.NUMBER) for criterion in criteria),
        *((titles[key], measure_style(standings, key)) for key in shown),
        *[("OBJ", error)] * is_quantity,
        (f"Cross-validated {target.error_word}", error),
        ("Rows refused", styles.NUMBER),
    ]
    losses = sheet.column(2, row + 1, len(standings.entries)).local
    rows: list[list[Value | Formula]] = []
    for line, entry in enumerate(standings.entries, row + 1):
        name, first, last = entry.name, address(line, 2), address(line, 1 + len(criteria))
        is_refitted = name not in standings.not_refitted
        rows.append(
            [
                name,
                Formula(f"SUM({first}:{last})" if is_quantity else f"RANK({first},{losses},1)"),
                *(Formula(live.ranks[name, criterion]) for criterion in criteria),
                *(live.measure(standings.ranked_on.key, name, key) for key in shown),
                *[live.objective(name)] * is_quantity,
                live.measure(CROSS_VALIDATION, name, target.error) if is_refitted else None,
                int(entry.refused.sum()),
            ]
        )
    return write_table(sheet, row, columns, rows)


def _write_chances(sheet: Sheet, row: int, comparison: Comparison) -> None:
    chances = comparison.p_values
    row = sheet.section(row, "Which models can be told apart")
    words = (
        f"p-values of a paired t-test on the {comparison.standings.target.losses} of "
        f"{comparison.standings.evidence[1]}. "
        f"Shaded pairs differ at the {SIGNIFICANCE * 100:g} % level, uncorrected for their number."
    )
    row = sheet.paragraph(row, words, _RANKING_SPAN, styles.NOTE)
    numbers = range(1, len(chances))
    columns = [("Model", styles.LABEL), *((str(n), styles.decimals(3)) for n in numbers)]
    rows = [
        [f"{n + 1}. {name}", *np.where(np.array(numbers) <= n, values[:-1], np.nan)]
        for n, (name, values) in enumerate(zip(chances.index, chances.to_numpy(), strict=True))
    ]
    end = write_table(sheet, row, columns, rows)
    first = address(row + 1, 1)
    rule = {"type": "formula", "criteria": f"=AND(ISNUMBER({first}),{first}<{SIGNIFICANCE})"}
    area = sheet.area(row + 1, 1, end - 1, len(numbers))
    sheet.conditional_formats.append((area, rule | {"format": {"bg_color": "#BDD7EE"}}))


def _write_data(sheet: Sheet, comparison: Comparison) -> None:
    study, statistics = comparison.standings.study, comparison.statistics
    widths = list(map(heading_width, statistics))
    sheet.set_widths([24, *widths])
    split = f"The test part: {study.split}." if study.test.any() else "There is no test part."
    row = sheet.title("The data", f"{split} Statistics are values, not formulas.", len(widths) + 1)
    columns = [(name, styles.suited_to(v.abs().max())) for name, v in statistics.items()]
    counts = (int((~study.test).sum()), int(study.test.sum()))
    for (key, table), count in zip(statistics.groupby(level=0, sort=False), counts, strict=False):
        row = sheet.section(row, f"{PART_TITLES[key]} part, {count:,} rows")
        rows = table.droplevel(0).itertuples()
        row = write_table(sheet, row, [("Statistic", styles.LABEL), *columns], rows) + 1
    row = sheet.section(row, "Spearman's rank correlation, all rows")
    columns = [("", styles.LABEL), *((name, styles.decimals(2)) for name in statistics)]
    end = write_table(sheet, row, columns, comparison.spearman.itertuples())
    explain.shade_by_size(sheet, (row + 1, 1, end - 1, len(widths)), 1)


def _write_errors(sheet: Sheet, standings: Standings, data: ChartData) -> None:
    if standings.target.is_outcome:
        about = "In bands of probability. Sound probabilities lie near the dashed line."
        each = [charts.calibration(data, standings, name) for name in standings.names]
        place_charts(sheet, sheet.title("Calibration", about, 14), each, 3)
        return
    about = f"The charts of the ratio show the {standings.ranked_on.title.lower()} part."
    row = sheet.title(
        "Errors", f"{about} A chart draws 1,000 rows of a part, and its extremes.", 14
    )
    drawn = [charts.agreement, charts.relative_error]
    if standings.ranked_on.has_ratio.any():
        row = place_charts(sheet, row, charts.ratio_charts(data, standings))
        drawn.append(charts.histogram)
    each = [chart(data, standings, name) for name in standings.names for chart in drawn]
    place_charts(sheet, row, each, len(drawn))


def _write_importance(sheet: Sheet, standings: Standings, data: ChartData) -> None:
    inputs, entries = standings.study.inputs, [e for e in standings.entries if e.curves]
    sheet.set_widths([36, *(heading_width(item.title) for item in inputs)])
    shuffled = "test" if standings.study.test.any() else "fitted"
    row = sheet.title(
        "Importance of the inputs", f"{MEANINGS} The {shuffled} rows are shuffled.", 9
    )
    common = {m: {e.name: e.importances[m] for e in entries} for m in (PERMUTATION, SENSITIVITY)}
    own = {
        f"{entry.name}: {method}": importance
        for entry in entries
        for method, importance in entry.importances.items()
        if method not in common
    }
    for title, table in (common | {"Each kind's own methods": own}).items():
        if table:
            row = sheet.section(row, title)
            row = explain.write_importances(sheet, row, "Model", inputs, table) + 1
    colours = charts.model_colours(standings)
    for method, table in common.items():
        chart = explain.importance_chart(data, f"{method} importance", inputs, table, colours)
        row = place_charts(sheet, row, [chart], across=1)
    bars = [
        explain.importance_chart(data, f"{entry.name}: importance", inputs, entry.importances)
        for entry in entries
    ]
    row = place_charts(sheet, row, bars)
    if decomposed := [entry for entry in entries if entry.effects]:
        sheet.page_breaks.append(row)
        row = sheet.section(row, "ANOVA decomposition")
        row = sheet.paragraph(row, anova.MEANING, 9, styles.NOTE)
        for entry in decomposed:
            row = explain.write_effects(sheet, sheet.section(row, entry.name), entry.effects)


def _write_curves(sheet: Sheet, standings: Standings, data: ChartData) -> None:
    study, colours = standings.study, charts.model_colours(standings)
    row = sheet.title("Response curves", explain.held_values(study.inputs), SPAN)
    rises = [entry.importances[PERMUTATION] for entry in standings.entries if entry.curves]
    drawn = []
    for item in explain.leading(study.inputs, rises, explain.MOST_CURVES):
        curves = {
            e.name: e.curves[item.symbol] for e in standings.entries if item.symbol in e.curves
        }
        if curves:
            target, log = study.dataset.output, study.dataset.target.proportional
            drawn.append(explain.curve_chart(data, item, target, curves, colours=colours, log=log))
    wide = any(chart.size == explain.WIDE for chart in drawn)
    place_charts(sheet, row, drawn, across=1 if wide else 2)


def _write_settings(sheet: Sheet, standings: Standings, data: ChartData) -> None:
    about = (
        "One setting varies at a time. Each point is one fit to the training part with its first "
        "fold held out, so the test rows play no part and small differences mean little. "
        f"To use a value, compare again with {option('settings')}."
    )
    drawn = [
        charts.setting_chart(data, entry.name, list(points), standings.target)
        for entry in standings.entries
        for _, points in groupby(entry.settings, lambda point: point.setting)
    ]
    place_charts(sheet, sheet.title("Error against settings", about, SPAN), drawn)
