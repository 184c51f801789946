"""MARS as a scikit-learn regressor."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from plainfit.expression import Node, Number, Symbol, add, hinge, multiply
from plainfit.fitting.data.repeats import check_spans, distinct_rows
from plainfit.fitting.data.rows import Rows
from plainfit.fitting.equation import RESULT, Equation, column_symbol
from plainfit.fitting.equations.mars.forward import ForwardPass, Hinge, Term
from plainfit.fitting.equations.mars.knots import make_grid, rows_between_knots, rows_beyond_knots
from plainfit.fitting.equations.mars.pruning import prune
from plainfit.fitting.regressor import Regressor
from plainfit.model import Step

_MOST_TERMS, _HIGHEST_DEGREE = 500, 5


@dataclass(eq=False, repr=False)
class MARS(Regressor):
    """A weighted sum of hinges and their products, pruned by generalised cross-validation.

    `max_terms` counts the constant and `max_degree` the factors in a term. `penalty` is the
    price of a knot in the GCV. Growth stops when R² would rise by less than `min_gain`.
    """

    studied_settings: ClassVar[dict[str, tuple[Any, ...]]] = {
        "max_terms": (3, 5, 7, 11, 15, 21, 31, 41),
        "max_degree": (1, 2, 3),
        "penalty": (1.0, 2.0, 3.0, 4.0, 6.0),
    }
    size_setting = "max_terms"

    max_terms: int = 21
    max_degree: int = 2
    penalty: float = 3.0
    min_gain: float = 0.0001

    def _fit(self, rows: Rows) -> None:
        self._check("max_terms", 1, _MOST_TERMS, whole=True)
        self._check("max_degree", 1, _HIGHEST_DEGREE, whole=True)
        self._check("penalty", 0, 1000)
        self._check("min_gain", 0, 1)
        X, y, weights, _ = rows = distinct_rows(rows._replace(groups=None))
        check_spans(rows)
        columns, (count, inputs) = X.T, X.shape
        centre = float(y[0] + weights @ (y - y[0]) / count)
        spread = math.sqrt(weights @ (y - centre) ** 2)
        grid = make_grid(columns, rows_between_knots(count, inputs))
        forward = ForwardPass(
            columns,
            (y - centre) / (spread or 1),
            weights,
            grid,
            max_terms=min(self.max_terms, (count + 1) // 2),
            max_degree=self.max_degree,
            end_rows=rows_beyond_knots(count, inputs),
        )
        forward.run(penalty=self.penalty, min_gain=self.min_gain)
        self._grown = forward.terms
        self._subsets = prune(forward.triangle, forward.loadings, forward.rss, count, self.penalty)
        self._units = (centre, spread, grid.spans)
        self.gcv_ = float(self._subsets.gcv[self._subsets.best]) * spread**2

    def _equation(self) -> Equation:
        centre, spread, spans = self._units
        scaled = self._subsets.coefficients[self._subsets.best] * spread
        constant, steps, terms = centre + scaled[0], list[Step](), []
        for term, weight in zip(self._grown[1:], scaled[1:], strict=True):
            if not weight:
                continue
            coefficient = weight / math.prod(spans[factor.column] for factor in term)
            column, knot, side = term[0]
            # The constant absorbs a plain input's origin, unless that would cost it digits.
            if len(term) == 1 and side == 0 and abs(knot) < 1e4 * spans[column]:
                constant -= coefficient * knot
                term = (Hinge(column, 0.0, 0),)
            name = f"BF{len(steps) + 1}"
            steps.append(Step(name, multiply(*map(_factor_node, term)), _meaning(term)))
            terms.append(multiply(coefficient, Symbol(name)))
        total = Step(RESULT, add(constant, *terms), "Weighted sum of the basis functions")
        return Equation(method="MARS", steps=(*steps, total), importances=self.importances())

    def importances(self) -> dict[str, list[float]]:
        """Over the subsets up to the chosen one: how many use each input, and what those gained."""
        subsets = self._subsets
        uses = np.zeros((len(self._grown), self.n_features_in_))
        for index, term in enumerate(self._grown):
            uses[index, [factor.column for factor in term]] = 1
        present = (subsets.coefficients[1 : subsets.best + 1] != 0) @ uses > 0
        importances = {"nsubsets": present.sum(axis=0).astype(float).tolist()}
        for name, scores in (("GCV", subsets.gcv), ("RSS", subsets.rss)):
            finite = np.where(np.isfinite(scores), scores, 0)[: subsets.best + 1]
            gained = np.sqrt(np.maximum(-np.diff(finite) @ present, 0))
            importances[name] = (100 * (gained / (gained.max() or 1))).tolist()
        return importances


def _factor_node(factor: Hinge) -> Node:
    value, knot = column_symbol(factor.column), Number(factor.knot)
    if factor.side < 0:
        return hinge(knot - value if knot.value else -value)
    distance = value - knot if knot.value else value
    return hinge(distance) if factor.side else distance


def _meaning(term: Term) -> str:
    if len(term) > 1:
        return f"Interaction of {len(term)} inputs"
    side = term[0].side
    if not side:
        return "Linear term"
    return f"Hinge: acts only {'above' if side > 0 else 'below'} its knot"
