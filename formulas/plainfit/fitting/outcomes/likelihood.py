"""Logistic regression on any terms, its error on new cases, and its least-squares stand-in."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from plainfit.expression import Floats, Node, call, evaluate
from plainfit.fitting.baselines.scaler import moments
from plainfit.fitting.data.rows import Rows, rows_by_group
from plainfit.fitting.equation import Equation, column_symbol, columns_of, result_of
from plainfit.fitting.finishing import finished, ranges_of
from plainfit.fitting.front import Candidate, Front
from plainfit.model import Step

# Standard deviations of normal priors: on the log-odds that one standard deviation of a term adds,
# and on those of the mean case. They keep the constants finite where yes and no separate.
_TERM_PRIOR, _MEAN_PRIOR = 4.0, 20.0
_LEAST_VARIANCE = 0.01  # of an outcome: with less, one surprise would be an enormous response
_MOST_STEPS = 50
_PILOT_PRIOR = 1.5
_ROUGHNESS = 0.5  # the error in log-odds that rounding is measured against


def losses(y: Floats, log_odds: Floats) -> Floats:
    softplus = np.maximum(log_odds, 0) + np.log1p(np.exp(-np.abs(log_odds)))  # logaddexp is slow
    return np.asarray(softplus - y * log_odds)


def working_rows(rows: Rows, log_odds: Floats, least: float = _LEAST_VARIANCE) -> Rows:
    """Least squares on these is Newton's step from `log_odds` towards the greatest likelihood."""
    p = expit(log_odds)
    variance = np.maximum(p * (1 - p), least)
    return rows._replace(y=log_odds + (rows.y - p) / variance, weights=rows.weights * variance)


def simple_terms(rows: Rows, *, logarithmic: bool) -> dict[int, Node]:
    """By column: each input that varies, or if asked its logarithm, where that is a real curve."""
    return {
        n: call("ln", column_symbol(n)) if logarithmic and 0 < 2 * low < high else column_symbol(n)
        for n, (low, high) in enumerate(ranges_of(rows).values())
        if low < high
    }


def term_values(terms: Sequence[Node], X: Floats, earlier: Sequence[Step] = ()) -> Floats:
    """A column for each term, which may read the `earlier` steps."""
    known, values = columns_of(X), np.empty((len(X), len(terms)))
    for step in earlier:
        known[step.name] = evaluate(step.expression, known)
    for column, term in enumerate(terms):
        values[:, column] = evaluate(term, known)
    return values


def pilot(rows: Rows, cases: float) -> Floats:
    """First log-odds, from a cautious sum of a gentle curve in each input."""
    terms = (t for log in (False, True) for t in simple_terms(rows, logarithmic=log).values())
    values = term_values(list(dict.fromkeys(terms)), rows.X)
    return regress(values, rows, cases, _PILOT_PRIOR).log_odds


def rounded_log_odds(
    steps: tuple[Step, ...], rows: Rows, trends: Sequence[int] = ()
) -> tuple[Step, ...]:
    """Simplified and rounded before the logistic step, where a digit counts alike everywhere."""
    near = rows._replace(y=result_of(steps, rows.X) + _ROUGHNESS * (2 * rows.y - 1))
    alone = Front([Candidate(steps, 0.0, 1.0)], trends=trends)
    return finished(Equation(method="", steps=steps, choices=alone), near).steps


@dataclass(frozen=True, eq=False)
class Regression:
    """The log-odds as `intercept` plus the terms times their `slopes`."""

    intercept: float
    slopes: Floats
    log_odds: Floats
    held_out: Floats  # each row's log-odds, to first order, without its group or else its case


def regress(terms: Floats, rows: Rows, cases: float, prior: float = _TERM_PRIOR) -> Regression:
    """`terms` has a column for each. The rows stand for so many `cases` in all."""
    counts, y = rows.weights * (cases / rows.weights.sum()), rows.y
    centres, spreads = moments(terms, counts)
    spreads = np.where(spreads > 0, spreads, 1.0)
    basis = np.column_stack([np.ones(len(y)), (terms - centres) / spreads])
    penalty = np.array([_MEAN_PRIOR, *[prior] * len(spreads)]) ** -2.0

    def objective(values: Floats) -> float:
        return float(counts @ losses(y, basis @ values) + penalty @ values**2 / 2)

    values = np.zeros(len(penalty))
    least = objective(values)
    for _ in range(_MOST_STEPS):
        p = expit(basis @ values)
        curvature = (basis.T * (counts * p * (1 - p))) @ basis + np.diag(penalty)
        step = np.linalg.solve(curvature, (counts * (y - p)) @ basis - penalty * values)
        if np.abs(step).max() < 1e-7:
            break
        while (tried := objective(values + step)) > least + 1e-9:
            step /= 2
        values, least = values + step, tried
    log_odds, slopes = basis @ values, values[1:] / spreads
    held_out = log_odds - _pulls(basis, curvature, rows._replace(weights=counts), expit(log_odds))
    return Regression(float(values[0] - slopes @ centres), slopes, log_odds, held_out)


def _pulls(basis: Floats, curvature: Floats, rows: Rows, p: Floats) -> Floats:
    """How far each row's log-odds were moved by its own group, or else by its own case."""
    variance, residuals = p * (1 - p), rows.y - p
    if rows.groups is None:
        reach = (basis.T * np.linalg.solve(curvature, basis.T)).sum(axis=0)
        reach *= np.minimum(rows.weights, 1)
        return np.asarray(reach * residuals / (1 - reach * variance))
    pulls = np.empty(len(p))
    for own in rows_by_group(rows.groups):
        part = basis[own].T * rows.weights[own]
        rest = curvature - (part * variance[own]) @ basis[own]
        pulls[own] = basis[own] @ np.linalg.solve(rest, part @ residuals[own])
    return pulls
