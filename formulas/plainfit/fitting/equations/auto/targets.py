"""What the searches are given to copy, and how any equation's error on new rows follows from it."""

from collections.abc import Sequence

import numpy as np

from plainfit.expression import symbols_in
from plainfit.fitting.data.rows import Rows
from plainfit.fitting.equation import result_of
from plainfit.fitting.equations.auto.points import synthetic_points
from plainfit.fitting.equations.auto.trends import monotone_surrogate
from plainfit.fitting.equations.held_out import scatter_of
from plainfit.fitting.equations.mars import MarsFitter
from plainfit.fitting.front import Candidate, written_out
from plainfit.model import Step
from plainfit.progress import report

SURROGATE_ROWS, SEARCH_ROWS, FINAL_ROWS = 2000, 6000, 100_000
MOST_INPUTS = 24
_AT_THE_ROWS = 0.55  # the share of the weight; the rest is on synthetic points
_EXACT = 1e-14  # of the variance
# What a constant must save, in log mean square times rows. Akaike's price is 2: a search pays
# more for its freedom of choice, and a copy less because the surrogate has removed the noise.
_ROW_PRICE, _COPY_PRICE = 3.0, 0.2
_ONE_SITE_PRICE = 1.5  # further, over the number of sites: what a few have in common may be chance
# More constants bring a copy no nearer the noise, though nearer what is peculiar to a few sites.
_MOST_PRICED = 15
# Among many inputs, some fit the noise by luck. Each that is used pays for the log of their number.
_INPUT_PRICE, _FEW_INPUTS = 4.0, 8
# Where the variance is so many times the noise, the rows follow a law, and a part that gains little
# is filler. In a noisier table many small effects are real. An input counts as three constants.
_CLEAR_SIGNAL, _FILLER_PRICE, _AN_INPUT = 12.0, 0.5, 3
_FILLER_ROWS = 70  # with fewer, that price would turn away large effects too
_LUCK = 1.4  # where all may be noise, a constant is spared what the best input would gain on it


def useful_columns(rows: Rows) -> list[int]:
    """Those that vary. Of too many, those that MARS uses or that correlate."""
    varying = np.flatnonzero(np.ptp(rows.X, axis=0) > 0)
    if len(varying) > MOST_INPUTS:
        X = rows.X[:, varying]
        used = (
            MarsFitter(max_terms=41, pick_size="best")
            .fit(X, rows.y, rows.weights)
            .importances()["nsubsets"]
        )
        correlations = abs((X - X.mean(axis=0)).T @ rows.y) / X.std(axis=0) / rows.y.std() / len(X)
        varying = np.sort(varying[(-correlations - used).argsort()[:MOST_INPUTS]])
    return [int(column) for column in varying]


class Targets:
    """For a target that varies, from some of the `columns`, which vary.

    An equation's mean square on new rows is about `noise` plus its mean square at `final_points`.
    Those are drawn apart from the `points` of the searches, between which a long one may run wild.
    A `clamped` equation stops at zero.
    """

    def __init__(
        self,
        rows: Rows,
        columns: list[int],
        trends: Sequence[int],
        rng: np.random.Generator,
        *,
        clamped: bool,
    ) -> None:
        report("Learning the shape of the data")
        self.surrogate, self.columns, self.opposed, forbidden = monotone_surrogate(
            rows.sample(SURROGATE_ROWS, rng), columns, trends, 0.0 if clamped else -np.inf, rng
        )
        self.rows = rows.with_columns(self.columns).sample(FINAL_ROWS, rng)
        self.clamped = clamped
        self.trends = [trends[column] for column in self.columns]
        self._answers = self.surrogate.predict(self.surrogate.rows.X)
        # The rows of a large table know more than a surrogate that saw only some of them.
        self.is_copy = len(rows.y) <= SURROGATE_ROWS
        if self.is_copy:
            answered = self.rows._replace(y=self._answers)
            self.points = self._joined(answered, _AT_THE_ROWS, rng)
            self.final_points = self._joined(answered, _AT_THE_ROWS, rng)
            self.noise = self.surrogate.error + forbidden + _EXACT * float(rows.y.var())
        else:
            self.points = self._joined(self.rows.sample(SEARCH_ROWS, rng), 0.95, rng)
            self.final_points, self.noise = self._joined(self.rows, 0.995, rng), 0.0
        rarity = 0 if rows.groups is None else 1 / len(np.unique(rows.groups))
        price = _COPY_PRICE + _ONE_SITE_PRICE * rarity if self.is_copy else _ROW_PRICE
        self.price = price / len(self.rows.y)
        self._input_price = _INPUT_PRICE * max(0, np.log(len(columns) / _FEW_INPUTS)) / len(rows.y)
        clarity = min(1.0, rows.y.var() / self.surrogate.error / _CLEAR_SIGNAL) ** 2
        self._filler_price = _FILLER_PRICE * clarity / max(len(rows.y), _FILLER_ROWS)
        self._luck = _LUCK * (1 - self.surrogate.signal) * (1 + np.log(len(columns))) / len(rows.y)

    def _joined(self, rows: Rows, share: float, rng: np.random.Generator) -> Rows:
        synthetic = synthetic_points(self.surrogate, rng)
        weights = share * rows.weights / rows.weights.sum(), (1 - share) * synthetic.weights
        X, y = np.vstack([rows.X, synthetic.X]), np.append(rows.y, synthetic.y)
        return Rows(X, y, np.concatenate(weights))

    def judged(self, steps: tuple[Step, ...], constants: int, oddness: float) -> Candidate:
        """Its error on a group left out is the surrogate's, with its own departure from that."""
        points, seen = self.final_points, self.surrogate.rows
        values = result_of(steps, points.X) + np.zeros(len(points.y))
        departure = np.average((values - points.y) ** 2, weights=points.weights)
        used = len(symbols_in(written_out(steps)))
        priced = min(constants, _MOST_PRICED) if self.is_copy and seen.groups is None else constants
        price = self.price * priced + (self._input_price * used if used else -self._luck)
        price += self._filler_price * (_AN_INPUT * used + min(constants, _MOST_PRICED) + oddness)
        cost = np.sqrt((self.noise + departure) * np.exp(price))
        fitted = values[: len(self.rows.y)]
        errors = self.surrogate.errors + self._answers
        errors -= fitted if self.is_copy else result_of(steps, seen.X)
        scatter = scatter_of(np.sqrt(seen.weights) * errors, seen.groups)
        return Candidate(steps, self.rows.rmse(fitted), float(cost), scatter)
