"""A given equation as the log-odds of an outcome, fitted by maximum likelihood."""

from dataclasses import replace

import numpy as np

from plainfit.errors import EquationError, OptionError
from plainfit.expression import Floats, Symbol
from plainfit.expression.names import distinct
from plainfit.fitting.constants.fit import Solution
from plainfit.fitting.data.rows import Rows
from plainfit.fitting.equation import LOG_ODDS
from plainfit.fitting.equations.given.calibration import Calibration, least_squares, solution
from plainfit.fitting.equations.given.form import Form
from plainfit.fitting.outcomes.likelihood import losses, pilot, working_rows
from plainfit.measures.target import log_odds_in, logistic
from plainfit.model import Step
from plainfit.options import option

_MOST_STEPS, _SETTLED = 40, 1e-5
_LEAST_VARIANCES = (1e-10, 1e-3, 0.03, 0.25)  # each gives a shorter step than the last


def as_log_odds(form: Form) -> Form:
    """The right side is the log-odds, unless it has a logistic step already."""
    if form.left != Symbol(form.output):
        raise EquationError(f"{form.target} is yes or no, so it must stand alone on the left side.")
    result = next(step for step in form.steps if step.name == form.output)
    inner = log_odds_in(result.expression)
    if inner is None and form.original:
        raise OptionError(
            f"{form.target} is yes or no, so one factor cannot calibrate {form.text}. Write an "
            f"equation with constants, or name those of a probability in {option('refit')}."
        )
    taken = (part for parts in (form.steps, form.unknowns) for part in parts)
    (name,) = distinct([LOG_ODDS], [*(p.name for p in taken), *(i.symbol for i in form.inputs)])
    odds = Step(name, result.expression if inner is None else inner, "The log-odds of yes")
    at = form.steps.index(result)
    own = odds, Step(form.output, logistic(Symbol(name)), "The probability of yes")
    notice = f"The right side is taken as the log-odds: {form.output} = 1/(1 + exp(-right side))."
    return replace(
        form,
        steps=(*form.steps[:at], *own, *form.steps[at + 1 :]),
        fitted=name,
        notices=(*form.notices, *[notice] * (inner is None)),
    )


def calibrate_outcome(form: Form, rows: Rows, seed: int, near: Floats | None) -> Calibration:
    """Where the likelihood has no maximum, each outcome is first moved a little towards the other.

    That adds, in all, half a yes and half a no for each constant (after Clogg et al., 1991).
    """
    rows = rows._replace(weights=rows.weights / rows.weights.mean())
    working = working_rows(rows, pilot(rows, len(rows.y)))
    start = solution(form, working, seed, near)
    found, settled = _climbed(form, rows, start, seed)
    if not settled:
        share = len(form.unknowns) / (len(rows.y) + len(form.unknowns))
        rows = rows._replace(y=rows.y + share * (0.5 - rows.y))
        found, _ = _climbed(form, rows, start, seed)
    working = working_rows(rows, found.predicted, _LEAST_VARIANCES[0])
    problem = least_squares(form).problem(working)
    found = replace(
        found,
        problem=problem,
        minima=problem.tried(found.values[None], project=False)._replace(
            settled=found.minima.settled[:1]
        ),
    )
    return Calibration(form, working, found, robust=False, variance=1.0, softened=not settled)


def _climbed(form: Form, rows: Rows, found: Solution, seed: int) -> tuple[Solution, bool]:
    """By iteratively reweighted least squares, and whether the log-odds came to rest."""
    problem = least_squares(form)
    for _ in range(_MOST_STEPS):
        before = found.predicted
        for least in _LEAST_VARIANCES:
            moved = problem.refit(working_rows(rows, before, least), found.values[None], seed)
            if (
                moved
                and rows.weights @ (losses(rows.y, moved.predicted) - losses(rows.y, before)) < 1e-9
            ):
                found = moved
                break
        if np.abs(found.predicted - before).max() < _SETTLED:
            return found, bool(rows.weights @ losses(rows.y, before) > _SETTLED)
    return found, False
