"""What a yes/no target shows where a quantity has its residuals: confusion and calibration."""

from collections.abc import Mapping

import numpy as np

from plainfit.expression import Floats
from plainfit.measures.outcomes import calibration, calibration_bands
from plainfit.sheets.engine import styles
from plainfit.sheets.engine.book import Area, Formula, Sheet, address
from plainfit.sheets.engine.charts import Axis, Chart, Series
from plainfit.sheets.engine.layout import ChartData, write_table
from plainfit.sheets.engine.styles import GREY, PALETTE

ADVICE = (
    "Measured is 1 for yes. A row is called yes from a probability of 0.5. Lower is better for the "
    "log loss, which keeps probabilities within 0.001 and 0.999, and for the Brier score. AUC is "
    "the chance that a yes has a higher probability than a no."
)


def calibration_chart(
    data: ChartData, title: str, parts: Mapping[str, tuple[Floats, Floats]]
) -> Chart:
    """Of each part's outcomes and probabilities, as values."""
    series = []
    for name, (measured, probability) in parts.items():
        said, seen = calibration(measured, probability)
        points = data.add(f"{name}: predicted", said), data.add(f"{name}: share", seen)
        series.append(Series(name, *points, "line and points"))
    return _chart(title, series, data.add("Equal", [0, 1]), (400, 320))


def write_calibration(
    sheet: Sheet, row: int, part: str, measured: Area, predicted: Area, probability: Floats
) -> Chart:
    """A live table of the bands that now hold any `probability`, and its chart."""
    edges, bands = calibration_bands(probability[np.isfinite(probability)])
    row = sheet.section(row, f"Calibration of the {part.lower()} probabilities")
    share, rows = styles.decimals(2, styles.NUMBER), []
    for line, (low, high) in enumerate(
        (edges[n : n + 2].tolist() for n in np.unique(bands)), row + 1
    ):
        # Joined with &, a number takes the reader's own decimal separator.
        within = (
            f'{predicted.local},">="&{address(line, 0)},'
            f'{predicted.local},"{"<" if high < 1 else "<="}"&{address(line, 1)}'
        )
        means = (
            Formula(f"IF({address(line, 2)}>0,SUMIFS({a.local},{within})/{address(line, 2)},NA())")
            for a in (predicted, measured)
        )
        rows.append([low, high, Formula(f"COUNTIFS({within})"), *means])
    headings = ("From", "To", "Rows", "Mean probability", "Share that were yes")
    looks = (share, share, styles.NUMBER, share, share)
    write_table(sheet, row, list(zip(headings, looks, strict=True)), rows)
    said, seen = (sheet.column(column, row + 1, len(rows)) for column in (3, 4))
    series = [Series(part, said, seen, "line and points", PALETTE[0])]
    return _chart("Calibration", series, said, (520, 400))


def _chart(title: str, series: list[Series], ends: Area, size: tuple[int, int]) -> Chart:
    return Chart(
        title=title,
        series=[*series, Series("Equal", ends, ends, "dashed", GREY)],
        x=Axis("Mean predicted probability", 0, 1),
        y=Axis("Share that were yes", 0, 1),
        size=size,
    )
