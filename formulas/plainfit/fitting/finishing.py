"""A fitted equation made fit to print: sympy's simplest form, in no more digits than it needs."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from plainfit.expression import Floats
from plainfit.expression.bounds import bounds_over
from plainfit.fitting.constants import Constants
from plainfit.fitting.data.repeats import distinct_rows
from plainfit.fitting.data.rows import Rows
from plainfit.fitting.equation import Equation, accepted_range, columns_of, result_of
from plainfit.fitting.front import Candidate, Ranges, keeps_trends, written_out
from plainfit.model import Step

_POINTS = 400


def finished(equation: Equation, rows: Rows, *, simplifies: bool = True) -> Equation:
    """`equation`, and each row of its front, with the same predictions for all practical ends."""
    rows = distinct_rows(rows)  # so that the table's order plays no part
    trends = equation.choices.trends if equation.choices else ()

    def finish(one: Candidate) -> Candidate:
        steps = _simplified(one.steps, trends, ranges_of(rows)) if simplifies else one.steps
        steps = rounded(steps, rows, trends)
        return replace(one, steps=steps, rmse=rows.rmse(result_of(steps, rows.X)))

    if equation.choices is None:
        return replace(equation, steps=finish(Candidate(equation.steps, 0, 0)).steps)
    front = replace(equation.choices, found=list(map(finish, equation.choices.rows)))
    return replace(equation, steps=front.chosen.steps, choices=front)


def _simplified(steps: tuple[Step, ...], trends: Sequence[int], ranges: Ranges) -> tuple[Step, ...]:
    from plainfit.expression.simplify import simplify  # sympy is slow to import

    short = tuple(replace(s, expression=simplify(s.expression, ranges)) for s in steps)
    worse = short != steps and _faults(short, trends, ranges) > _faults(steps, trends, ranges)
    return steps if worse else short


def rounded(steps: tuple[Step, ...], rows: Rows, trends: Sequence[int]) -> tuple[Step, ...]:
    """Rounding is judged on some rows and across the ranges, then confirmed on every row."""
    ranges = ranges_of(rows)
    exact, points = result_of(steps, rows.X), _points(steps, rows, ranges)
    tolerance = rows.tolerance(rows.rmse(exact))
    for _ in range(4):
        if not (constants := Constants.of(steps).rounded(columns_of(points), tolerance)):
            break
        short = constants.filled()
        misses = np.nan_to_num(np.abs(result_of(short, rows.X) - exact), nan=np.inf)
        if misses.max() > 1.001 * tolerance:
            points = np.vstack([points, rows.X[misses.argsort()[-_POINTS:]]])
        elif (faults := _faults(short, trends, ranges)) and faults > _faults(steps, trends, ranges):
            tolerance /= 30
        else:
            return short
    return steps


def ranges_of(rows: Rows) -> Ranges:
    return {name: accepted_range(x.min(), x.max()) for name, x in columns_of(rows.X).items()}


def _points(steps: Sequence[Step], rows: Rows, ranges: Ranges) -> Floats:
    """No digit is spent on corners where the equation is far from every measured value."""
    low, high = np.array(list(ranges.values())).T
    spread = low + (high - low) * np.random.default_rng(0).random((_POINTS // 4, len(low)))
    near = np.abs(result_of(steps, spread) - rows.y.mean()) <= np.ptp(rows.y)
    return np.vstack([rows.sample(_POINTS, 0).X, spread[near]])


def _faults(steps: Sequence[Step], trends: Sequence[int], ranges: Ranges) -> int:
    """One if it may be undefined, and one if it may break a trend."""
    node = written_out(steps)
    return int(bounds_over(node, ranges).doubt) + (not keeps_trends(node, trends, ranges))
