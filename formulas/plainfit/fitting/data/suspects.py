"""Values that look like typing mistakes, told apart from a heavy tail."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from scipy.special import gammaln

from plainfit.expression import Floats, Mask, format_number
from plainfit.fitting.data.dataset import Dataset
from plainfit.fitting.data.smoother import Smoother, robust_sd
from plainfit.tables import CellProblem

_FEWEST_ROWS = 12
_MOST_SHARE = 0.1  # of the rows: more than that is the nature of the data
_SLIPS = {10.0: 0.4, 0.1: 0.4, 100.0: 0.05, 0.01: 0.05, 1000.0: 0.05, 0.001: 0.05}
_SLIP_RATES, _BLUNDER_RATE = (0.001, 0.03), 0.001
_FREEDOMS = (2.0, 3.0, 5.0, 10.0, 30.0)
_LEAST_ODDS, _LEAST_DEVIATIONS, _LEAST_FACTOR = 9.0, 3.5, 3.0
_STRAY_SPACINGS = 3.0
_ISOLATED = 8.0  # standard deviations


@dataclass(frozen=True)
class _Scale:
    """A power of the target, where 0 stands for the logarithm."""

    power: float

    def to(self, y: Floats) -> Floats:
        return y**self.power if self.power else np.log(y)

    def back(self, values: Floats) -> Floats:
        if self.power == 1:
            return values
        return np.maximum(values, 0) ** (1 / self.power) if self.power else np.exp(values)

    def slope(self, y: Floats) -> Floats:
        if self.power == 1:
            return np.ones(len(y))
        return np.asarray((self.power or 1) * np.maximum(y, y[y > 0].min()) ** (self.power - 1))


@dataclass(frozen=True, eq=False)
class Scatter:
    """The rows about the smoother, on the scale where they scatter most evenly."""

    dataset: Dataset
    scale: _Scale
    predicted: Floats  # on the scale

    @classmethod
    def of(cls, dataset: Dataset) -> "Scatter":
        y, smoother = dataset.y, Smoother.of(dataset.design, dataset.y)
        powers = (1.0, 0.5, 0.0) if y.min() > 0 else (1.0, 0.5) if y.min() == 0 else (1.0,)
        scales = map(_Scale, powers)
        fits = [cls(dataset, s, smoother.robust(s.to(y), dataset.sides)) for s in scales]
        return max(fits, key=lambda fit: fit.likelihood)

    @classmethod
    def about(cls, dataset: Dataset, expected: Floats) -> "Scatter":
        """The rows about some other prediction than the smoother's."""
        least = dataset.y.min()
        fits = [cls(dataset, _Scale(1.0), expected)]
        for scale in map(_Scale, (0.5, 0.0) if least > 0 else ()):
            fits.append(cls(dataset, scale, scale.to(np.where(expected > 0, expected, least))))
        return max(fits, key=lambda fit: fit.likelihood)

    @property
    def expected(self) -> Floats:
        return self.scale.back(self.predicted)

    @property
    def errors(self) -> Floats:
        return self.scale.to(self.dataset.y) - self.predicted

    @property
    def sd(self) -> float:
        return robust_sd(self.errors[self.dataset.measured])

    @property
    def likelihood(self) -> float:
        """Floored, so that a few mistakes cannot decide between scales."""
        logs = np.log(self.density(self.dataset.y, 5.0, self.sd) + 1e-300)[self.dataset.measured]
        return float(np.maximum(logs, np.percentile(logs, 5)).sum())

    def density(self, y: Floats, freedom: float, sd: float) -> Floats:
        """Student's, of measuring `y` in each row."""
        z = (self.scale.to(y) - self.predicted) / sd
        peak = np.exp(gammaln((freedom + 1) / 2) - gammaln(freedom / 2)) / np.sqrt(freedom * np.pi)
        height = peak * (1 + z**2 / freedom) ** (-(freedom + 1) / 2)
        return np.asarray(height * self.scale.slope(y) / sd)


def suspect_targets(scatter: Scatter, fewest: int = _FEWEST_ROWS) -> list[CellProblem]:
    """The rows that a mistake explains far better than the tails of the other rows' scatter."""
    dataset, expected = scatter.dataset, scatter.expected
    # Where most targets are one value, such as zero, the others are the very point of the table.
    if len(dataset) < fewest or np.mean(dataset.y == np.median(dataset.y)) > 0.5:
        return []
    y, errors = dataset.y, scatter.errors
    ratio = np.abs(y) / np.maximum(np.abs(expected), 1e-300)
    gross = (ratio > _LEAST_FACTOR) | (ratio < 1 / _LEAST_FACTOR)
    gross |= np.abs(y - expected) > _LEAST_FACTOR * robust_sd(y - np.median(y))
    gross &= dataset.measured & (np.abs(errors) > _LEAST_DEVIATIONS * scatter.sd)
    rows = np.flatnonzero(gross & _likely_mistaken(scatter)).tolist()
    if len(rows) > max(2, _MOST_SHARE * len(y)):
        return []
    return [_far(scatter, row) for row in rows if not _has_company(dataset.design, errors, row)]


def isolated_targets(scatter: Scatter) -> list[CellProblem]:
    """The few rows, if any, whose errors are large and at least twice those of all the rest."""
    order = np.argsort(-np.abs(scatter.errors))
    sizes = np.abs(scatter.errors[order]) / scatter.sd
    for count in range(max(2, len(order) // 20), 0, -1):
        if sizes[count - 1] > max(_ISOLATED, 2 * sizes[count]):
            return [_far(scatter, row) for row in order[:count].tolist()]
    return []


def _far(scatter: Scatter, row: int) -> CellProblem:
    dataset, expected = scatter.dataset, scatter.expected[row]
    digits = 2 + int(np.log10(1 + abs(expected / (dataset.y[row] - expected))))
    reason = f"is far from the {format_number(expected, digits)} that the other rows suggest"
    return CellProblem(
        int(dataset.row_numbers[row]), dataset.output.heading, format_number(dataset.y[row]), reason
    )


def _likely_mistaken(scatter: Scatter) -> Mask:
    """By the likeliest mixture of Student's scatter, slipped decimal points and any blunder."""
    y, measured, best = scatter.dataset.y, scatter.dataset.measured, -np.inf
    breadth = 3 * robust_sd(scatter.predicted - np.median(scatter.predicted)) + 10 * scatter.sd
    blunders = _BLUNDER_RATE * scatter.density(y, 1.0, breadth)
    freedoms = [freedom for freedom in _FREEDOMS if freedom <= len(y) / 2]
    for freedom, sd in product(freedoms, scatter.sd * np.array([0.8, 1.0, 1.2])):
        sound = scatter.density(y, freedom, sd)
        slips = sum(p / k * scatter.density(y / k, freedom, sd) for k, p in _SLIPS.items())
        for rate in _SLIP_RATES:
            mistaken = rate * slips * (y != 0) + blunders
            likelihood = np.log((1 - rate) * sound + mistaken + 1e-300)[measured].sum()
            if likelihood > best:
                best, likely = likelihood, mistaken > _LEAST_ODDS * sound
    return np.asarray(likely)


def _has_company(X: Floats, errors: Floats, row: int) -> bool:
    """Whether two of the three nearest rows stray the same way, as typing mistakes do not."""
    distances = (((X - X[row]) / np.where(np.ptp(X, axis=0), X.std(axis=0), 1)) ** 2).sum(axis=1)
    distances[row] = np.inf
    return int((errors[distances.argsort()[:3]] / errors[row] > 0.4).sum()) >= 2


def stray_inputs(dataset: Dataset) -> Mask:
    """For each cell of X, whether it is far from the rest of its column."""
    strays = np.zeros(dataset.X.shape, dtype=bool)
    for index, (item, x) in enumerate(zip(dataset.inputs, dataset.X.T, strict=True)):
        if not item.categories and len(x) >= _FEWEST_ROWS:
            strays[:, index] = _strays(x) | _strays(-x)
    return strays


def suspect_inputs(dataset: Dataset, strays: Mask) -> list[CellProblem]:
    """The strays in rows whose target does not follow them there."""
    found = []
    for index in np.flatnonzero(strays.any(axis=0)).tolist():
        item, x, stray = dataset.inputs[index], dataset.X[:, index], strays[:, index]
        ends = " to ".join(format_number(end, 6) for end in (x[~stray].min(), x[~stray].max()))
        reason = f"is far from the other rows, which cover {ends}"
        found += [
            CellProblem(int(dataset.row_numbers[row]), item.heading, format_number(x[row]), reason)
            for row in _unfollowed(dataset, index, stray)
        ]
    return found


def _strays(x: Floats) -> Mask:
    """The few highest values, if a gap wider than all the rest and its tail leads to them."""
    ordered, tail = np.sort(x), max(3, len(x) // 20)
    shapes: list[Callable[[Floats], Floats]] = [np.asarray, *[np.log] * bool(x.min() > 0)]
    for count in range(min(max(2, len(x) // 25), 50), 0, -1):
        rest = ordered[:-count]
        if not ordered[-count] - rest[-1] > np.ptp(rest) > 0:
            continue
        marks = np.array([rest[-1 - tail], rest[-1], ordered[-count]])
        spacings = (np.diff(shape(marks)) for shape in shapes)
        if all(gap > _STRAY_SPACINGS * before for before, gap in spacings):
            return np.asarray(x > rest[-1])
    return np.zeros(len(x), dtype=bool)


def _unfollowed(dataset: Dataset, index: int, stray: Mask) -> Iterator[int]:
    """A stray value is real if the target has moved with it, beyond where any usual one leads."""
    x, X = dataset.X[:, index], dataset.X.copy()
    # Several rows that share a far value are a level of the experiment.
    alone = [row for row in np.flatnonzero(stray) if (x == x[row]).sum() < 3]
    X[:, index] = np.clip(x, x[~stray].min(), x[~stray].max())
    scatter = Scatter.of(replace(dataset, X=X))
    trend = np.polyfit(x[~stray], scatter.predicted[~stray], 1)[0]
    for row in alone:
        onwards = trend * (x[row] - X[row, index])
        if not scatter.errors[row] * np.sign(onwards) > max(2 * scatter.sd, 0.1 * abs(onwards)):
            yield int(row)
