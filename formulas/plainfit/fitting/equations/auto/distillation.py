"""What the search is given to fit: the surrogate's answers, or the rows themselves."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from plainfit.expression import Floats
from plainfit.fitting.data.rows import Rows
from plainfit.fitting.equations.auto.drafting import Frame
from plainfit.fitting.equations.auto.features import (
    Form,
    curved_form,
    feature_of,
    nears_zero,
    standardised,
)
from plainfit.fitting.equations.auto.refining import Objective, refine
from plainfit.fitting.equations.auto.search import Goal, Search
from plainfit.fitting.equations.auto.terms import Rules, Terms, constants_in, is_linear
from plainfit.fitting.equations.auto.trends import monotone_surrogate
from plainfit.fitting.equations.mars import MARS
from plainfit.progress import report

SURROGATE_ROWS, SEARCH_ROWS, FINAL_ROWS = 2000, 6000, 100_000
MOST_INPUTS = 24
_LAW_ROWS, _LAW_TERMS, _LAW_LENGTH = 400, 8, 400
_EXACT = 1e-6  # of the variance
# What a constant must save, in log mean square times rows. Akaike's price is 2: a search pays
# more for its freedom of choice, and a copy less because the surrogate has removed the noise.
_LAW_PRICE, _ROW_PRICE, _DISTILLED_PRICE = 8.0, 3.0, 0.5
_READING_PRICE = 0.0006  # of a constant, however many rows there are


class Limits(NamedTuple):
    terms: int
    length: int


@dataclass(frozen=True)
class Ranking:
    frame: Frame
    ranked: Sequence[Terms]  # best first
    errors: Sequence[float]  # the mean square that each is expected to show on new rows
    points: Floats  # where rounding must leave predictions alone


def useful_columns(rows: Rows) -> list[int]:
    """Those that vary. Of too many, those that MARS uses or that correlate."""
    varying = np.flatnonzero(np.ptp(rows.X, axis=0) > 0)
    if len(varying) > MOST_INPUTS:
        X = rows.X[:, varying]
        used = MARS(max_terms=41).fit(X, rows.y, rows.weights).importances()["nsubsets"]
        correlations = abs((X - X.mean(axis=0)).T @ rows.y) / X.std(axis=0) / rows.y.std() / len(X)
        varying = np.sort(varying[(-correlations - used).argsort()[:MOST_INPUTS]])
    return [int(column) for column in varying]


class Distillation:
    """Finds the equations for a target that varies, from some of the `columns`, which vary."""

    def __init__(
        self,
        rows: Rows,
        columns: list[int],
        trends: Sequence[int],
        limits: Limits,
        rng: np.random.Generator,
    ) -> None:
        report("Learning the shape of the data")
        sample = rows.sample(SURROGATE_ROWS, rng)
        self.surrogate, self.columns, self.opposed, forbidden = monotone_surrogate(
            sample, columns, trends, rng
        )
        self.rows = rows = rows.with_columns(self.columns)
        self.trends, self.limits, self.rng = [trends[c] for c in self.columns], limits, rng
        self._noise = self.surrogate.error + forbidden  # what no allowed equation can explain
        # The corrected rows may all be positive, where the table's are not.
        self._multiplicative = bool(self.surrogate.multiplicative and rows.y.min() > 0)
        self.synthetic = self.surrogate.synthetic(rng)
        self._variance = float(rows.y.var())
        self._curved = [curved_form(column) for column in rows.X.T]
        messy = self.surrogate.error > 0.05 * self._variance
        self._near_zero = [nears_zero(column, messy=messy) for column in rows.X.T]
        # Inside exp, a plain input grows exponentially past the data, and a logarithm as a power.
        straight = 0.9 if self._multiplicative else 0.5
        self._preferred: list[Form] = [
            form if power < straight else "plain"
            for form, power in zip(self._curved, self.surrogate.powers, strict=True)
        ]

    def ranking(self) -> Ranking:
        return self._law() or self._distilled()

    def _frame(self, forms: Sequence[Form], exponential: bool, *, floored: bool = True) -> Frame:
        X, y = self.rows.X, self.rows.y
        features = [
            feature_of(
                X, column, form, self.trends[column], floored=floored and self._near_zero[column]
            )
            for column, form in enumerate(forms)
        ]
        return Frame(
            features=dict(enumerate(features, 1)),
            centre=0.0 if exponential else float(y.mean()),
            scale=float(y.mean() if exponential else y.std()),
            exponential=exponential,
        )

    def _law(self) -> Ranking | None:
        """A very short equation of the rows themselves, if it predicts as well as the surrogate."""
        rows = self.rows.sample(_LAW_ROWS, self.rng)
        count, exact = len(rows.y), _EXACT * self._variance
        # With many noisy rows, a copy of the surrogate finds a simple law too. With groups, a law's
        # own error says little about a new group unless it is next to nothing.
        few = count <= 200 and rows.groups is None
        if self.surrogate.error > (0.5 if few else 0.03) * self._variance:
            return None
        goal = Goal(
            max_terms=min(self.limits.terms, _LAW_TERMS),
            max_length=min(self.limits.length, _LAW_LENGTH),
            noise=0.0,
            price=_LAW_PRICE / count,
            shrinkage=1e-3 / count,
            damping=1e-3,
            steps=30,
            swaps=1,
        )
        # The surrogate was tuned on the rows that it leaves out, which flatters it.
        best, bar = None, self._noise * np.exp(len(self.trends) / count) + exact
        for forms, exponential in self._law_forms():
            frame = self._frame(forms, exponential)
            found = Search(_objective(self._evened(rows), frame), Rules(frame.features), goal).run()
            error = _expected_error(found[0].terms, rows, frame)
            if error < bar and (error < exact or self._stays_near_surrogate(found[0].terms, frame)):
                frame = self._frame(forms, exponential, floored=error >= exact)
                errors = [candidate.error * frame.scale**2 for candidate in found]
                best, bar = Ranking(frame, [c.terms for c in found], errors, rows.X), error
                if error < _EXACT * exact:
                    break
        return best and _polished(best, self._evened(self._most_rows()), 0.0)

    def _law_forms(self) -> list[tuple[list[Form], bool]]:
        """A sum of the inputs, a product of their powers, and a sum in the surrogate's forms."""
        plain: list[Form] = ["plain"] * len(self._curved)
        product = [(self._curved, True)] if self.rows.y.min() > 0 else []
        return [
            (plain, False),
            *product,
            *([(self._preferred, False)] if self._preferred != plain else []),
        ]

    def _evened(self, rows: Rows) -> Rows:
        """Where errors grow with the target, the largest rows must not choose the terms alone."""
        if not self._multiplicative:
            return rows
        return rows._replace(weights=rows.weights / (rows.y / rows.y.mean() + 0.2) ** 2)

    def _stays_near_surrogate(self, terms: Terms, frame: Frame) -> bool:
        """Away from the rows, that is, where its own error says nothing."""
        allowed = 3 * self.surrogate.error + 0.01 * self._variance
        return _objective(self.synthetic, frame).error(terms) * frame.scale**2 < allowed

    def _distilled(self) -> Ranking:
        frame = self._frame(self._preferred, self._multiplicative)
        rows, unit = self.rows.sample(SEARCH_ROWS, self.rng), frame.scale**2
        if len(rows.y) <= SURROGATE_ROWS:
            distilled = self._joined(rows._replace(y=self.surrogate.predict(rows.X)), 0.35)
            noise = (self._noise + _EXACT / 4 * self._variance) / unit
        else:  # the rows know more than a surrogate that saw only some of them
            distilled, noise = self._joined(rows, 0.95), 0.0
        goal = Goal(
            max_terms=self.limits.terms,
            max_length=self.limits.length,
            noise=noise,
            price=(_DISTILLED_PRICE if noise else _ROW_PRICE) / len(rows.y) + _READING_PRICE,
            shrinkage=2e-4 if noise else 2e-5,
            damping=0.02,
            steps=6,
            swaps=6,
        )
        found = Search(_objective(distilled, frame), Rules(frame.features), goal).run()
        points = np.vstack([rows.X, self.synthetic.X[::6]])
        errors = [(noise + candidate.error) * unit for candidate in found]
        ranking = Ranking(frame, [candidate.terms for candidate in found], errors, points)
        if len(self.rows.y) <= SEARCH_ROWS:
            return ranking
        ridge = goal.shrinkage * found[0].error / 10
        return _polished(ranking, self._joined(self._most_rows(), 0.995), ridge)

    def _most_rows(self) -> Rows:
        return self.rows.sample(FINAL_ROWS, self.rng)

    def _joined(self, rows: Rows, share: float) -> Rows:
        weights = share * rows.weights / rows.weights.sum(), (1 - share) * self.synthetic.weights
        X, y = np.vstack([rows.X, self.synthetic.X]), np.append(rows.y, self.synthetic.y)
        return Rows(X, y, np.concatenate(weights))


def _expected_error(terms: Terms, rows: Rows, frame: Frame) -> float:
    """The mean square on new rows of terms fitted to these. Knots and the like flatter most."""
    constants, plain = constants_in(terms), 1 + sum(map(is_linear, terms))
    if 2 * constants > len(rows.y):
        return np.inf
    optimism = np.exp((2.5 * plain + 6 * (constants - plain)) / len(rows.y))
    return float(_objective(rows, frame).error(terms) * frame.scale**2 * optimism)


def _polished(ranking: Ranking, rows: Rows, ridge: float) -> Ranking:
    """With the best equation's constants fitted again, to more rows."""
    frame, (best, *others) = ranking.frame, ranking.ranked
    fit = refine(best, _objective(rows, frame), Rules(frame.features), ridge + 1e-20, 8)
    errors = [fit.error * frame.scale**2, *ranking.errors[1:]]
    return replace(ranking, ranked=[fit.terms, *others], errors=errors)


def _objective(points: Rows, frame: Frame) -> Objective:
    return Objective(
        standardised(frame.features, points.X),
        (points.y - frame.centre) / frame.scale,
        np.sqrt(points.weights / points.weights.sum()),
        frame.exponential,
    )
