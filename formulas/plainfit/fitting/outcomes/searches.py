"""The searches for an equation, steered to the log-odds by iteratively reweighted least squares.

A search proposes forms for a working response. Each form's weights then come from the likelihood.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
from scipy.special import expit

from plainfit.expression import Call, Node, Number, add, multiply, symbols_in, terms_of
from plainfit.fitting.constants import Constants
from plainfit.fitting.data.repeats import check_spans, distinct_rows
from plainfit.fitting.data.rows import Rows, merged_replicates
from plainfit.fitting.equation import RESULT, Equation, column_symbol, result_of, with_logistic
from plainfit.fitting.equations.auto import AutoFitter
from plainfit.fitting.equations.genetic import MultiGeneFitter
from plainfit.fitting.equations.mars import MarsFitter
from plainfit.fitting.finishing import ranges_of
from plainfit.fitting.front import (
    Candidate,
    Front,
    PickSize,
    checked_trends,
    keeps_trends,
    undominated,
    weighted,
    written_out,
)
from plainfit.fitting.outcomes.likelihood import (
    losses,
    pilot,
    regress,
    rounded_log_odds,
    simple_terms,
    term_values,
    working_rows,
)
from plainfit.fitting.regressor import Regressor
from plainfit.measures.outcomes import log_losses
from plainfit.model import Step

Steps = tuple[Step, ...]
_MOST_POWERS, _POWER_ROWS = 24, 10_000
# What the search's freedom of choice costs, in log-likelihood: for each constant, and each node.
_CONSTANT, _NODE = 0.5, 0.1


class _LogOdds(Regressor):
    """Goes before a search among the bases of a class, which so keeps that search's settings."""

    rounds: ClassVar[int] = 2
    takes_curves: ClassVar[bool] = True  # sums of logarithms and of powers may join its front
    monotone: Sequence[int] | None
    pick_size: PickSize

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None, signed: bool = False
    ) -> Self:
        """Each row is a case, or several where the weights add up to more than the rows."""
        weights = np.ones(len(y)) if sample_weight is None else np.asarray(sample_weight, float)
        self._cases = float(max(np.count_nonzero(weights), weights.sum()))
        return super().fit(X, y, sample_weight, groups)

    def _fit(self, rows: Rows) -> None:
        check_spans(rows := distinct_rows(rows))
        judge = _Judge(rows, self._cases, checked_trends(self.monotone, rows.X.shape[1]))
        found = list(judge.references(self.takes_curves))
        log_odds = pilot(rows, self._cases)
        for _ in range(self.rounds):
            self._built.clear()
            super()._fit(merged_replicates(working_rows(rows, log_odds)))  # type: ignore[safe-super]
            proposed = super()._equation()  # type: ignore[safe-super]
            forms = [one.steps for one in proposed.choices.rows] if proposed.choices else []
            found += filter(None, map(judge.refitted, forms))
            log_odds = result_of(Front(found).best.steps, rows.X) + np.zeros(len(rows.y))
            if getattr(self, "interrupted_", False):
                break
        self._judge, self._odds, self._method = judge, undominated(found, 1e-6), proposed.method

    def _equation(self) -> Equation:
        return self._probability(self._odds)

    def _finished(self, found: Equation) -> Equation:
        rows, trends = self._judge.rows, self._judge.trends
        return self._probability(
            [replace(one, steps=rounded_log_odds(one.steps, rows, trends)) for one in self._odds]
        )

    def _probability(self, odds: Sequence[Candidate]) -> Equation:
        found = [replace(one, steps=with_logistic(one.steps)) for one in odds]
        front = Front(found, self.pick_size, self._judge.trends)
        useless = self.pick_size is None and not symbols_in(written_out(front.chosen.steps))
        return Equation(
            method=f"{self._method}, of the log-odds",
            steps=front.chosen.steps,
            choices=front,
            notes=("No input clearly helps to predict the outcome.",) * useless,
        )


class LogisticAuto(_LogOdds, AutoFitter):
    pass


class LogisticMARS(_LogOdds, MarsFitter):
    takes_curves = False


class LogisticGP(_LogOdds, MultiGeneFitter):
    rounds = 1


@dataclass(frozen=True, eq=False)
class _Judge:
    """Gives candidates for the log-odds. Their `rmse` is the training log loss.

    Their `cost` is e to the held-out log loss, as an RMSE is for normal errors.
    """

    rows: Rows
    cases: float
    trends: Sequence[int]

    def references(self, with_curves: bool) -> Iterator[Candidate]:
        """A constant, and ever shorter regressions on the inputs, their logarithms and powers."""
        yield self._candidate([], ())
        line, logs = (simple_terms(self.rows, logarithmic=log) for log in (False, True))
        for start in (line, logs, self._powers(logs)) if with_curves else (line,):
            terms, found = dict(start), []
            while terms:
                values = term_values(list(terms.values()), self.rows.X)
                effects = regress(values, self.rows, self.cases).slopes * values.std(axis=0)
                against = effects * np.take(self.trends, list(terms)) < 0
                if not against.any():
                    found.append(self._candidate(list(terms.values()), ()))
                del terms[list(terms)[np.lexsort([np.abs(effects), ~against])[0]]]
            for one in found:
                is_best = one.cost == min(other.cost for other in found)
                yield replace(one, is_reference=is_best and start is line)

    def _powers(self, logs: dict[int, Node]) -> dict[int, Node]:
        """With the likeliest simple power of each input that has a logarithm, one at a time."""
        rows = self.rows.sample(_POWER_ROWS, 0)
        cases = self.cases * len(rows.y) / len(self.rows.y)

        def deviance(terms: dict[int, Node]) -> float:
            fit = regress(term_values(list(terms.values()), rows.X), rows, cases)
            return float(rows.weights @ losses(rows.y, fit.held_out))

        terms, curved = logs, [n for n, term in logs.items() if isinstance(term, Call)]
        for n in curved * 2 if len(logs) <= _MOST_POWERS else ():
            x = column_symbol(n)
            terms = min((terms | {n: shape} for shape in (x, logs[n], x**2, 1 / x)), key=deviance)
        return terms

    def refitted(self, steps: Steps) -> Candidate | None:
        """Each term gets a new weight, or all get the same one where a trend needs that."""
        terms = [term for term in terms_of(steps[-1].expression) if symbols_in(term)]
        if not terms or not np.isfinite(term_values(terms, self.rows.X, steps[:-1])).all():
            return None
        for parts in (terms, [add(*terms)]):
            one = self._candidate(parts, steps[:-1])
            if keeps_trends(written_out(one.steps), self.trends, ranges_of(self.rows)):
                return one
        return None

    def _candidate(self, terms: Sequence[Node], earlier: Steps) -> Candidate:
        rows = self.rows
        fit = regress(term_values(terms, rows.X, earlier), rows, self.cases)
        scaled = (
            _times(slope, part)
            for slope, term in zip(fit.slopes.tolist(), terms, strict=True)
            for part in terms_of(term)
        )
        steps = *earlier, Step(RESULT, add(fit.intercept, *scaled))
        shares, held_out = rows.weights / rows.weights.sum(), losses(rows.y, fit.held_out)
        loss, training = shares @ held_out, shares @ log_losses(rows.y, expit(fit.log_odds))
        scatter = 2 * (held_out - loss)
        if rows.groups is None:
            scatter *= np.sqrt(shares / self.cases)
        else:
            scatter = np.bincount(rows.groups, shares * scatter)
        one = Candidate(steps, float(training), 0.0, scatter)
        inner = max(0, len(Constants.of(steps).values) - len(terms) - 1)
        price = _CONSTANT * len(terms) + (1 + _CONSTANT) * inner + _NODE * one.size
        return replace(one, cost=math.exp(min(loss + price / self.cases, 50)))


def _times(factor: float, term: Node) -> Node:
    """With the factor folded into the weight that the term has."""
    match term:
        case Number(value):
            return Number(factor * value)
        case Call("neg", (inner,)):
            return _times(-factor, inner)
        case Call("mul", (Number(value), *rest)):
            return multiply(factor * value, *rest)
        case Call("div", (above, below)):
            return _times(factor, above) / below
    return weighted(factor, term)
