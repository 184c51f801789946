"""The Fit sheet: the data with live predictions, residuals and scores, and their chart."""

from collections.abc import Sequence
from dataclasses import replace
from operator import itemgetter
from typing import Any

import numpy as np

from plainfit.assessment.explanation.cases import as_case
from plainfit.expression import Floats, Integers
from plainfit.fitting.data.dataset import Dataset
from plainfit.measures.outcomes import CONFUSION
from plainfit.model import Model
from plainfit.printing import summary
from plainfit.printing.excel import cell_formula
from plainfit.sheets.engine import styles
from plainfit.sheets.engine.book import Area, Book, Formula, Sheet, address
from plainfit.sheets.engine.charts import Chart, Series
from plainfit.sheets.engine.layout import axis_for, column_width, heading_for, write_table
from plainfit.sheets.engine.live import LiveModel
from plainfit.sheets.engine.rows import RowCalculation
from plainfit.sheets.engine.scores import (
    MOST_RANKED,
    OUTCOME_WORKING,
    outcome_formulas,
    outcome_working,
    ratio_formula,
    score_formulas,
)
from plainfit.sheets.pages.outcome import ADVICE, write_calibration
from plainfit.tables import CellProblem

MAX_ROWS = 10_000
# Rows of data times numbers in the constants: about ten seconds of recalculation in LibreOffice.
_MAX_WORK = 150_000_000
_FEWEST_ROWS = 100
_SCORES = ("rows", "r", "r2", "rmse", "mae", "max_error", "ratio_mean", "ratio_sd", "within_20")
_PAIRED = "Measured, where held-out has a value"
_CHART_COLUMN, _PAGE_COLUMNS, _FINDINGS = 7, 13, 24
_CALIBRATION = 13  # rows


def _shown_rows(model: Model, dataset: Dataset) -> Integers:
    """Sound measurements, then suspect ones, then bounds, so that each score has one range."""
    most = MOST_RANKED if dataset.target.is_outcome else MAX_ROWS
    most = min(most, max(_FEWEST_ROWS, _MAX_WORK // max(1, model.numbers_in_tables)))
    spaced = np.linspace(0, len(dataset) - 1, min(len(dataset), most)).round().astype(np.int64)
    rows = np.union1d(spaced, np.flatnonzero(dataset.suspect))
    return rows[np.argsort((dataset.suspect + 2 * ~dataset.measured)[rows], kind="stable")]


def _remarks(dataset: Dataset) -> list[str]:
    bounds = {0.0: "", 1.0: "At least this", -1.0: "At most this"}
    rows = zip(dataset.suspect, dataset.sides.tolist(), strict=True)
    return ["Suspect" if suspect else bounds[side] for suspect, side in rows]


def write_fit(book: Book, live: LiveModel, dataset: Dataset, held_out: Floats | None) -> None:
    # Upright, a yes/no target's calibration shares a page with the scores by group.
    model, sheet = live.model, book.sheet("Fit", landscape=not dataset.target.is_outcome)
    shown = _shown_rows(model, dataset)
    about = "Training predictions are live. "
    if held_out is not None:
        about += (
            "Each held-out prediction is stored: it came from a separate fit that never saw its "
            f"row. Rows were held out by {model.provenance.validation}. "
        )
    about += "Both are the bare equation, before any refusal."
    if len(shown) < len(dataset.y):
        about += (
            f" To stay quick, this sheet shows and scores {len(shown):,} evenly spaced rows of the "
            f"{len(dataset.y):,}; the Start sheet's scores cover them all."
        )
    row = sheet.title(f"Fit of {model.name}", about, _PAGE_COLUMNS)
    data = _Data(sheet, live, dataset.take(shown), None if held_out is None else held_out[shown])
    data.write()
    _write_scores(sheet, row, data)
    if dataset.target.is_outcome:
        part = data.parts[0]
        first = model.raw(data.dataset.X) if data.held_out is None else data.held_out
        areas = data.area("Measured"), data.area(f"{part} rounded")
        sheet.chart(row, _CHART_COLUMN, write_calibration(sheet, _FINDINGS, part, *areas, first))
    else:
        sheet.chart(row, _CHART_COLUMN, _chart(sheet, data))
    sheet.page_breaks.append(data.top - 2)
    sheet.print_to = (data.top + len(shown) - 1, max(data.last_column, _PAGE_COLUMNS - 1))


def _write_findings(sheet: Sheet, model: Model, dataset: Dataset) -> int:
    """The suspect rows and the scores by group. Gives the first row that is left for the data."""
    row = _FINDINGS + _CALIBRATION * dataset.target.is_outcome
    if dataset.suspects:
        fate = "fitted like the others" if dataset.keeps_suspects else "not fitted"
        row = sheet.section(row, f"Suspect rows, which are {fate} and come last below")
        for problem in dataset.suspects:
            row = sheet.paragraph(row, str(problem), _PAGE_COLUMNS)
        row += 1
    if groups := summary.group_rows(model):
        row = sheet.section(row, "Held-out scores by group, as first calculated")
        error = styles.suited_to(model.provenance.held_out_scores[model.target.error] or 0)
        last = styles.decimals(0 if model.target.is_outcome else 2, styles.NUMBER)
        looks = (styles.NAME, styles.NUMBER, error, last)
        columns = list(zip(summary.group_headings(model), looks, strict=True))
        in_order = itemgetter(1, 0, 2, 3)  # the second column is as wide as the groups' names
        write_table(sheet, row, in_order(columns), map(in_order, groups))
        row += len(groups) + 2
    return row + 2


class _Data:
    """The table of rows. `columns` has a key for each column after the inputs."""

    def __init__(
        self, sheet: Sheet, live: LiveModel, dataset: Dataset, held_out: Floats | None
    ) -> None:
        self.sheet, self.model, self.dataset, self.held_out = sheet, live.model, dataset, held_out
        self.top = _write_findings(sheet, live.model, dataset)
        self.target, self.log = dataset.target, dataset.target.proportional
        self.link = cell_formula(dataset.target.link, {"y": "{}"})
        self.parts = ["Training"] if held_out is None else ["Held-out", "Training"]
        self.labels: dict[str, Any] = {"Row in the file": dataset.row_numbers}
        if dataset.groups is not None:
            self.labels[f"{dataset.group_label} "] = dataset.groups
        if dataset.weights is not None:
            self.labels["Weight"] = dataset.weights
        if any(remarks := _remarks(dataset)):
            self.labels["Remark"] = remarks
        keys = [
            "Measured",
            *(f"{p} {what}" for p in self.parts for what in ("prediction", "residual")),
        ]
        first = len(self.labels) + len(self.model.inputs)
        self.last_column = first + len(keys) - 1
        logs = ["log measured", *(f"{part} log" for part in self.parts)] if self.log else []
        # The live scores pass over a row only where both of its cells are blank.
        self.gaps = held_out is not None and not np.isfinite(self.target.scaled(held_out)).all()
        self.working = OUTCOME_WORKING if self.target.is_outcome else ("ratio",)
        working = [
            *logs,
            *(f"{p} {what}" for p in self.parts for what in self.working),
            *[_PAIRED] * self.gaps,
        ]
        beyond = max(self.last_column + 2, _PAGE_COLUMNS + 1)
        self.columns = {key: n for n, key in (*enumerate(keys, first), *enumerate(working, beyond))}
        self.calculation = RowCalculation(live, beyond + len(working), checked=False, show=())

    def area(self, key: str, rows: int | None = None) -> Area:
        """The first so many rows, or else those that are scored."""
        rows = rows or int(self.dataset.scored.sum())
        return self.sheet.column(self.columns[key], self.top, rows)

    def whole(self, key: str) -> str:
        return self.area(key, len(self.dataset)).local

    def scored(self, part: str) -> tuple[str, str]:
        """The keys of the measured and predicted values that the scores compare."""
        measured = "log measured" if self.log else "Measured"
        predicted = f"{part} log" if self.log else f"{part} prediction"
        return _PAIRED if self.gaps and part == "Held-out" else measured, predicted

    def write(self) -> None:
        sheet, model = self.sheet, self.model
        sheet.section(self.top - 2, f"Data; {model.output.heading} as measured and predicted")
        headings = [*self.labels, *(item.heading for item in model.inputs)]
        sheet.write_row(self.top - 1, headings, styles.NUMBER_HEADING)
        for key, column in self.columns.items():
            look = styles.NUMBER_HEADING if column <= self.last_column else styles.WORKING_HEADING
            sheet.write(self.top - 1, column, key, look)
        sheet.set_widths([12] * _PAGE_COLUMNS)
        if (groups := self.dataset.groups) is not None:
            sheet.write(self.top - 1, 1, headings[1], heading_for(styles.NAME))
            sheet.widths[1] = column_width(headings[1], groups.tolist())
        self.calculation.write_headings(sheet, self.top - 1)
        sheet.repeated_row = self.top - 1
        look = styles.suited_to(
            float(np.percentile(np.abs(self.dataset.y), 25 if self.log else 75))
        )
        look = styles.decimals(3) if self.target.is_outcome else look
        for index, known in enumerate(self.calculation.known(self.dataset.X)):
            self.write_row(index, known, look)

    def write_row(self, index: int, known: dict[str, float], look: styles.Style) -> None:
        sheet, row, columns = self.sheet, self.top + index, self.columns
        for column, label in enumerate(cells[index] for cells in self.labels.values()):
            sheet.write(row, column, label, styles.NAME if isinstance(label, str) else None)
        inputs = enumerate(as_case(self.model, self.dataset.X[index]), len(self.labels))
        arguments = [sheet.write(row, column, value, styles.NUMBER) for column, value in inputs]
        measured = sheet.write(
            row,
            columns["Measured"],
            self.dataset.y[index],
            styles.NUMBER if self.target.is_outcome else look,
        )
        live = self.calculation.write(sheet, row, arguments, known=known).raw()
        if self.log:
            sheet.write(
                row, columns["log measured"], Formula(self.link.format(measured)), styles.WORKING
            )
        predictions: dict[str, float | Formula] = {"Training": live}
        if self.held_out is not None and np.isfinite(self.target.scaled(self.held_out[[index]])):
            predictions["Held-out"] = self.held_out[index]
            if self.gaps:
                scored = address(row, columns[self.scored("Training")[0]])
                sheet.write(row, columns[_PAIRED], Formula(scored), styles.WORKING)
        for part, value in predictions.items():
            predicted = sheet.write(row, columns[f"{part} prediction"], value, look)
            sheet.write(row, columns[f"{part} residual"], Formula(f"{measured}-{predicted}"), look)
            first = f"{part} {self.working[0]}"
            working = (
                outcome_working(
                    measured, predicted, address(row, columns[first]), self.whole(first)
                )
                if self.target.is_outcome
                else [ratio_formula(measured, predicted)]
            )
            sheet.write_row(row, working, styles.WORKING, columns[first])
            if self.log:
                logarithm = Formula(self.link.format(predicted))
                sheet.write(row, columns[f"{part} log"], logarithm, styles.WORKING)


def _write_scores(sheet: Sheet, row: int, data: _Data) -> None:
    sheet.write(row, 0, f"Scores on {summary.scored_quantity(data.model)}", styles.HEADING, span=3)
    keys = tuple(data.target.measures) if data.target.is_outcome else _SCORES
    for offset, key in enumerate(keys, 1):
        sheet.write(row + offset, 0, data.target.measures[key], span=3)
    error = data.model.provenance.training_scores.get("rmse") or 0
    dataset = data.dataset
    columns: dict[str, tuple[str, int | None]] = {part: (part, None) for part in data.parts}
    if dataset.suspect.any():
        others = dataset.measured & ~(dataset.suspect & dataset.keeps_suspects)
        heading = f"{data.parts[0]}, {'without' if dataset.keeps_suspects else 'with'} suspects"
        columns[heading] = data.parts[0], int(others.sum())
    for column, (heading, (part, rows)) in enumerate(columns.items(), 3):
        sheet.write(row, column, heading, styles.NUMBER_HEADING)
        working = (f"{part} {what}" for what in data.working)
        ranges = (data.area(key, rows).local for key in (*data.scored(part), *working))
        formulas = (outcome_formulas if data.target.is_outcome else score_formulas)(*ranges)
        look = styles.NUMBER if heading != "Held-out" else styles.RESULT
        looks = dict.fromkeys(("rmse", "mae", "max_error"), styles.suited_to(error, look))
        looks |= dict.fromkeys(("rows", *CONFUSION), look)
        looks |= dict.fromkeys(("within_20", "accuracy", "skill"), look | {"num_format": "0%"})
        for offset, key in enumerate(keys, 1):
            sheet.write(
                row + offset, column, formulas[key], looks.get(key, styles.decimals(3, look))
            )
    if spread := data.model.provenance.held_out_spread:
        column = 3 + len(columns)
        sheet.write(row, column, "Held-out standard error", styles.NUMBER_HEADING)
        for offset, key in enumerate(keys, 1):
            sheet.write(row + offset, column, spread.get(key), looks.get(key, styles.decimals(3)))
    advice = (
        "Expect the held-out scores on new tests. The training scores flatter the model, which "
        "was fitted to those rows. "
    )
    ratio = "A ratio is predicted over measured" + ", not a ratio of logarithms" * data.log
    advice += ADVICE if data.target.is_outcome else f"{ratio}."
    if not dataset.measured.all():
        advice += " Rows that are only bounds come last, and are not scored."
    if data.gaps:
        advice += " A blank held-out prediction had no value, and is not scored."
    sheet.paragraph(row + len(keys) + 2, advice, 6, styles.NOTE)


def _chart(sheet: Sheet, data: _Data) -> Chart:
    first, measured = data.calculation.next_column + 1, data.area("Measured")
    slopes = {"Equal": 1.0, "+20 %": 1.2, "−20 %": 0.8}
    sheet.write_row(
        data.top - 1, [f"Chart: {name}" for name in slopes], styles.WORKING_HEADING, first
    )
    for row, end in enumerate(("MIN", "MAX"), data.top):
        ends = [Formula(f"{slope}*{end}({measured.local})") for slope in slopes.values()]
        sheet.write_row(row, ends, styles.WORKING, first)
    equal, above, below = (sheet.column(first + n, data.top, 2) for n in range(3))
    points = {
        "Training": Series(
            "Training", measured, data.area("Training prediction"), "points", styles.PALETTE[0]
        )
    }
    if "Held-out" in data.parts:
        points["Held-out"] = Series(
            "Held-out", measured, data.area("Held-out prediction"), "rings", styles.PALETTE[1]
        )
    heading, scored = data.model.output.heading, data.dataset.scored
    held_out = [] if data.held_out is None else [data.held_out]
    values = np.array([data.dataset.y, data.model.raw(data.dataset.X), *held_out])[:, scored]
    axis = axis_for(f"Measured {heading}", values.ravel(), log=data.log)
    return Chart(
        title="Predicted against measured",
        series=[
            *points.values(),
            Series("Equal", equal, equal, "line", styles.GREY),
            Series("±20 %", equal, above, "dashed", styles.GREY),
            Series("", equal, below, "dashed", styles.GREY),
        ],
        x=axis,
        y=replace(axis, title=f"Predicted {heading}"),
        size=(520, 400),
    )


def write_left_out(book: Book, problems: Sequence[CellProblem]) -> None:
    sheet = book.sheet("Left out")
    sheet.set_widths([12, 28, 20, 40])
    about = "These cells could not be used, so their rows were left out of the fit."
    if len(problems) > MAX_ROWS:
        about += f" The first {MAX_ROWS:,} of {len(problems):,} are listed."
    top = sheet.title("Rows left out", about, 4)
    sheet.write_row(top, ["Row in the file", "Column", "Cell", "Reason"], styles.HEADING)
    sheet.freeze, sheet.repeated_row = (top + 1, 0), top
    look = styles.TEXT | {"align": "left"}
    for row, problem in enumerate(problems[:MAX_ROWS], top + 1):
        sheet.write_row(row, [problem.row, problem.column, problem.text, problem.reason], look)
