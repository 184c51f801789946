"""The long end of the front: copies of the surrogate in as many terms and shapes as it takes."""

from collections.abc import Iterator, Sequence

import numpy as np

from plainfit.fitting.data.rows import Rows
from plainfit.fitting.equations.auto.drafting import Draft, Frame
from plainfit.fitting.equations.auto.features import curved_form, feature_of, standardised
from plainfit.fitting.equations.auto.refining import Objective, refine
from plainfit.fitting.equations.auto.search import Goal, Search
from plainfit.fitting.equations.auto.targets import SEARCH_ROWS, Targets
from plainfit.fitting.equations.auto.terms import Rules, Terms, constants_in
from plainfit.model import Step

_READING_PRICE = 0.0006  # of a constant, however many rows there are
# In log mean square, for each slope: times rows, and at most
_WORTH_A_STEP, _MOST_WORTH = 0.06, 2e-4
_EFFORT_A_ROW, _EFFORT_ROWS, _FIRST_SHARE = 3, (400, 4000), 0.5  # more rows earn a longer search
_EXACT = 2.5e-7  # of the variance
_SHORTER = 0.7  # each row has at most this share of the constants of the next


class Distillation:
    """Each search after the first goes on from the last one's best, under fewer trends.

    A `patience` of 2 allows twice the usual effort, for half the usual gain.
    """

    def __init__(self, targets: Targets, max_terms: int, max_length: int, patience: int) -> None:
        self.targets, self.max_terms, self.max_length = targets, max_terms, max_length
        self._best: Terms = ()
        self._effort = patience * _EFFORT_A_ROW * np.clip(len(targets.rows.y), *_EFFORT_ROWS)
        self._least_gain = min(_WORTH_A_STEP / len(targets.rows.y), _MOST_WORTH) / patience

    def equations(
        self, trends: Sequence[int], bar: float
    ) -> Iterator[tuple[tuple[Step, ...], int]]:
        """The best, then ever shorter ones, each with the count of its constants.

        Those whose error on new rows must be above `bar` are passed over.
        """
        targets, frame = self.targets, _frame(self.targets, trends)
        seen = standardised(frame.features, targets.surrogate.rows.X)
        rules, unit = Rules(frame.features, seen), frame.scale**2
        is_last = trends == targets.trends
        goal = Goal(
            max_terms=self.max_terms,
            max_length=self.max_length,
            noise=(targets.noise + _EXACT * targets.rows.y.var()) / unit * targets.is_copy,
            price=targets.price + _READING_PRICE,
            least_gain=self._least_gain,
            persists=is_last,
            effort=self._effort * (1 if is_last else _FIRST_SHARE),
            shrinkage=2e-4 if targets.is_copy else 2e-5,
        )
        search = Search(_objective(targets.points, frame), rules, goal)
        found = search.run(self._best)
        self._effort -= search.effort
        self._best, most = found[0].terms, np.inf
        for place, (_, error, terms) in enumerate(found):
            hopeless = targets.is_copy and targets.noise + error * unit > bar**2
            if hopeless or (constants := constants_in(terms)) > most:
                continue
            # The next after the best is only a little shorter, in case the best prints too long.
            most = constants * (_SHORTER if place else 0.95)
            if len(targets.rows.y) > SEARCH_ROWS and not place:
                whole, ridge = _objective(targets.final_points, frame), goal.shrinkage * error / 10
                terms = refine(terms, whole, rules, ridge + 1e-20, 8).terms
            if np.isfinite((draft := Draft(terms, frame)).constants).all():
                yield draft.unknowns.filled(), constants


def _frame(targets: Targets, trends: Sequence[int]) -> Frame:
    X, y, surrogate = targets.rows.X, targets.rows.y, targets.surrogate
    # The corrected rows may all be positive, where the table's are not.
    exponential = bool(surrogate.multiplicative and y.min() > 0)
    # Inside exp, a plain input grows exponentially past the data, and a logarithm as a power.
    straight = 0.9 if exponential else 0.5
    features = [
        feature_of(X, column, curved_form(X[:, column]) if power < straight else "plain", trend)
        for column, (power, trend) in enumerate(zip(surrogate.leader.powers, trends, strict=True))
    ]
    return Frame(
        features=dict(enumerate(features, 1)),
        centre=0.0 if exponential else float(y.mean()),
        scale=float(y.mean() if exponential else y.std()),
        exponential=exponential,
    )


def _objective(points: Rows, frame: Frame) -> Objective:
    return Objective(
        standardised(frame.features, points.X).astype(np.float32),
        ((points.y - frame.centre) / frame.scale).astype(np.float32),
        np.sqrt(points.weights / points.weights.sum()).astype(np.float32),
        frame.exponential,
    )
