"""Simpler models of the rows, which steady the Gaussian process at a new site."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from plainfit.expression import Floats
from plainfit.fitting.data.rows import Rows
from plainfit.fitting.equations.auto.forest import Forest
from plainfit.fitting.equations.held_out import left_out
from plainfit.fitting.equations.plain.factors import Base, Terms
from plainfit.fitting.equations.plain.objective import Objective, objective_of
from plainfit.fitting.equations.plain.search import Goal, Search
from plainfit.fitting.equations.plain.shapes import Inputs
from plainfit.fitting.equations.plain.solving import Solved, solve, term_values

_LAW_ROWS, _LAW_TERMS, _LAW_EXPANSIONS = 400, 8, 25
_NOISELESS, _LAW_ROUNDS = 1e-4, 6
_FEW_ROWS = 200
_NEXT_TO_NOTHING = 0.03  # of the variance
_ROWS_A_CONSTANT = 6  # with fewer, an input must earn its place
# What choosing flatters an error by, for each constant, in log mean square times rows
_PRUNING_OPTIMISM, _LAW_OPTIMISM = 1.0, 4.0
_WITHIN_A_SITE = 0.05  # the correlation of errors


class Member(NamedTuple):
    predict: Callable[[Floats], Floats]
    errors: Floats  # on each group, or row, left out
    terms: Terms = ()  # if it is a plain equation
    is_law: bool = False  # its form was searched for, and it leaves next to nothing unexplained


def members_for(
    rows: Rows, error: float, proportional: bool, rng: np.random.Generator
) -> list[Member]:
    """A line, a sum of logarithms, a product, a forest, and a law if there may be one.

    `error` is the process's mean square on rows left out. `proportional` errors grow with y.
    """
    count, columns = rows.X.shape
    inputs, goal = Inputs(rows.X), Goal(trends=[0] * columns, max_terms=columns + 1)
    search = Search(inputs, _discounted(rows), goal)
    forest, is_long = Forest(rows, rng), count >= _ROWS_A_CONSTANT * (columns + 1)
    members = [Member(forest.predict, rows.y - forest.left_out)]
    for terms in inputs.classic_forms():
        if is_long:
            fit, optimism = next(search.pruned(terms), None), 0.0
        else:
            fit, optimism = search.best_pruned(terms), _PRUNING_OPTIMISM
        # A new site may lie far out, where it matters that each input has its own shape.
        if fit and is_long and rows.groups is not None and _has_logarithm(fit):
            fit, optimism = _reshaped(fit, inputs, search.objective), _PRUNING_OPTIMISM
        members += [_equation(fit, rows, optimism)] if fit else []
    # With many noisy rows, a copy of the surrogate finds a simple law too. With groups, a law's
    # own error says little about a new group unless it is next to nothing.
    few = count <= _FEW_ROWS and rows.groups is None
    if error < (0.5 if few else _NEXT_TO_NOTHING) * rows.y.var() and (
        law := _law(rows, error, proportional)
    ):
        member = _equation(law, rows, _LAW_OPTIMISM)
        left = np.average(member.errors**2, weights=rows.weights)
        members.append(member._replace(is_law=bool(left < _NEXT_TO_NOTHING * rows.y.var())))
    return members


def _discounted(rows: Rows) -> Rows:
    """By Kish's design effect, so that one large site does not settle the constants alone."""
    if rows.groups is None:
        return rows
    effects = 1 + _WITHIN_A_SITE * (np.bincount(rows.groups)[rows.groups] - 1)
    return rows._replace(weights=rows.weights / effects).take(slice(None))


def _has_logarithm(fit: Solved) -> bool:
    return any(factor.base == Base.LOG for term in fit.terms for factor in term)


def _reshaped(fit: Solved, inputs: Inputs, objective: Objective) -> Solved:
    """A sum of each input, its root or its logarithm, chosen for one input after another."""
    for place in [*range(1, len(fit.terms))] * 2:
        before, ((old,), *after) = fit.terms[:place], fit.terms[place:]
        fits = (solve((*before, (new,), *after), objective) for new in inputs.bends(old.column))
        fit = min([fit, *filter(None, fits)], key=lambda fit: fit.loss)
    return fit


def _law(rows: Rows, error: float, proportional: bool) -> Solved | None:
    if proportional:  # the largest rows must not choose the terms alone
        rows = rows._replace(weights=rows.weights / (rows.y / rows.y.mean() + 0.2) ** 2)
    sample = rows.sample(_LAW_ROWS, 0)
    free = [0] * rows.X.shape[1]
    goal = Goal(trends=free, max_terms=_LAW_TERMS, strictness=2.0, odd_power=4.0, steep_power=1.0)
    search = Search(Inputs(sample.X), sample, goal)
    search.start()
    # Rows that the process finds free of noise probably come from a formula, worth finding.
    for _ in range(_LAW_ROUNDS if error < _NOISELESS * rows.y.var() else 1):
        search.run(_LAW_EXPANSIONS)
        if search.best().loss < _NOISELESS * error:
            break
    return solve(search.best().terms, objective_of(rows))


def _equation(fit: Solved, rows: Rows, optimism: float) -> Member:
    errors = left_out(fit.basis[:-1], fit.basis[-1], rows.groups) / fit.roots
    errors *= np.exp(optimism * len(fit.triangle) / len(errors) / 2)
    return Member(partial(_evaluated, fit), errors, fit.terms)


def _evaluated(fit: Solved, X: Floats) -> Floats:
    ones = np.ones(len(X))
    return fit.weights @ term_values(fit.terms, objective_of(Rows(X, ones, ones)))
