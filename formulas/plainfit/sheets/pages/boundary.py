"""The Boundary sheet: the cases on two inputs, with the curves of equal probability."""

import numpy as np
from contourpy import contour_generator

from plainfit.assessment.explanation.curves import typical_row
from plainfit.expression import Floats
from plainfit.fitting.data.dataset import Dataset
from plainfit.model import Input, Model, symbols_read
from plainfit.options import option
from plainfit.sheets.engine import styles
from plainfit.sheets.engine.book import Book
from plainfit.sheets.engine.charts import Axis, Chart, Series
from plainfit.sheets.engine.layout import ChartData, axis_for, place_charts
from plainfit.sheets.pages.explain import SPAN, held_at

LEVELS = {0.15: styles.PALETTE[2], 0.5: "#000000", 0.85: styles.PALETTE[3]}
_GRID, _MOST_CASES, _MOST_PIECES = 70, 1500, 6


def write_boundary(book: Book, model: Model, dataset: Dataset | None) -> None:
    """Without a `dataset`, only the curves."""
    sheet = book.sheet("Boundary")
    axes = _axes(model)
    used = symbols_read(model.equation) - {item.symbol for item in axes}
    held = [
        held_at(item, at, 3)
        for item, at in zip(model.inputs, typical_row(model).tolist(), strict=True)
        if item.symbol in used
    ]
    about = f"The probability that {model.output.title} is {model.provenance.outcomes[1]}."
    if held:
        about += (
            f" The curves are for typical values of the other inputs: {', '.join(held)}. Each case "
            "has its own, so its side of a curve need not be its prediction."
        )
    about += (
        " A curve is a guess where no cases lie near it. These are values, and do not follow "
        f"edits. {option('boundary')} chooses the two inputs."
    )
    row = sheet.title(f"Boundary of {model.name}", about, SPAN)
    sheet.most_pages = 1
    cases = None if dataset is None else (dataset.X, dataset.y)
    place_charts(sheet, row, [boundary_chart(ChartData(book), model, cases)], across=1)


def _axes(model: Model) -> list[Input]:
    inputs = {item.symbol: item for item in model.inputs}
    return [inputs[symbol] for symbol in model.provenance.boundary]


def boundary_chart(data: ChartData, model: Model, cases: tuple[Floats, Floats] | None) -> Chart:
    """Of a model with only one numeric input, the probability against that."""
    items, series = _axes(model), list[Series]()
    columns = [model.inputs.index(item) for item in items]
    axes = [
        axis_for(item.heading, np.array([item.range[0], item.typical, item.range[1]], float))
        for item in items
    ]
    for value, X in ((n, cases[0][cases[1] == n]) for n in (1, 0)) if cases else ():
        X = X[:: 1 + len(X) // _MOST_CASES]
        up = X[:, columns[1]] if columns[1:] else np.full(len(X), float(value))
        label = f"{model.output.title}: {model.provenance.outcomes[value]}"
        points = data.add(f"{label}, x", X[:, columns[0]]), data.add(f"{label}, y", up)
        # LibreOffice fills an open marker, so the colours differ too.
        series.append(
            Series(label, *points, "points" if value else "rings", styles.PALETTE[1 - value])
        )
    sweeps = [
        (np.geomspace if axis.log else np.linspace)(item.range[0] or 0, item.range[1] or 0, _GRID)
        for item, axis in zip(items, axes, strict=True)
    ]
    rows = np.tile(typical_row(model), (_GRID ** len(items), 1))
    rows[:, columns] = np.column_stack([grid.ravel() for grid in np.meshgrid(*sweeps)])
    if len(items) == 1:
        curve = data.add(items[0].heading, sweeps[0]), data.add("Probability", model.raw(rows))
        series.append(Series("Probability", *curve, "line", LEVELS[0.5]))
        axes.append(Axis("Probability", 0, 1))
    else:
        series += _contours(data, sweeps, model.raw(rows).reshape(_GRID, _GRID))
    title = f"Probability that {model.output.title} is {model.provenance.outcomes[1]}"
    return Chart(title=title, series=series, x=axes[0], y=axes[1], size=(760, 560))


def _contours(data: ChartData, sweeps: list[Floats], probability: Floats) -> list[Series]:
    """Traced on the log-odds, which are nearly straight between the points of the grid."""
    kept, series = np.clip(probability, 1e-12, 1 - 1e-12), []
    tracer = contour_generator(sweeps[0], sweeps[1], np.log(kept / (1 - kept)))
    for level, colour in LEVELS.items():
        pieces = sorted(map(np.asarray, tracer.lines(np.log(level / (1 - level)))), key=len)
        for index, piece in enumerate(pieces[::-1][:_MOST_PIECES] or [np.empty((0, 2))]):
            name = f"{100 * level:g} %"
            x, y = (data.add(f"{name}, {n}", v) for n, v in zip("xy", piece.T, strict=True))
            series.append(Series("" if index else name, x, y, "line", colour))
    return series
