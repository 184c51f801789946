"""From the search's best genes to equations in the user's units, each with its cost."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.linalg import orth

from plainfit.errors import EquationError
from plainfit.expression import Floats, Number, Symbol, add, evaluate, size, symbols_in
from plainfit.expression.bounds import bounds_over
from plainfit.fitting.constants import Constants, constant_symbol
from plainfit.fitting.equation import RESULT, columns_of
from plainfit.fitting.equations.genetic.genes import Genes
from plainfit.fitting.equations.genetic.pool import CONSTANTS, INSTABILITY
from plainfit.fitting.equations.genetic.population import Population
from plainfit.fitting.equations.genetic.rows import SearchRows
from plainfit.fitting.equations.genetic.scoring import COST, ERROR, EXACT, Prices, cost_of
from plainfit.fitting.equations.genetic.translation import Translator
from plainfit.fitting.equations.genetic.tuning import tune
from plainfit.fitting.equations.held_out import left_out, resting_terms, scatter_of
from plainfit.fitting.front import Candidate, keeps_trends, weighted, written_out
from plainfit.model import Step

_TUNING_STEPS = 10
_PROPORTIONAL_UP_TO = 0.2  # past this, relative errors speak more of misfit than of noise
_LAW_GENES = 3  # so few genes may be a physical law, and are also tried without an intercept


@dataclass(frozen=True, eq=False)
class _Draft:
    genes: Genes
    has_intercept: bool
    constants: float
    instability: float


def constant_only(sample: SearchRows) -> Candidate:
    mean = sample.mean(sample.y) if np.ptp(sample.y) else float(sample.y[0])
    steps = (Step(RESULT, Number(mean), "The mean"),)
    return _judged(steps, np.sqrt(sample.weights)[None], sample.y - mean, sample, 0.0)


def candidates(population: Population, sample: SearchRows) -> list[Candidate]:
    """Scored on every row with numpy's own functions, and proved to be defined as printed."""
    prices = Prices.for_the_pick(sample.evidence)
    ranges = {name: tuple(ends) for name, ends in columns_of(sample.box.T).items()}
    found = filter(None, (_fitted(draft, sample, prices) for draft in _drafts(population, sample)))
    return [constant_only(sample)] + [
        one
        for one in found
        if one.size <= population.settings.max_size
        and not bounds_over(written_out(one.steps), ranges).doubt
        and keeps_trends(written_out(one.steps), sample.trends, ranges)
    ]


def _drafts(population: Population, sample: SearchRows) -> Iterator[_Draft]:
    """The equations that no smaller one beats, with their constants tuned on every row."""
    best, rows = population.best, sample.scaled()
    leading = best.scores[:, [COST, ERROR]]
    slots = best.slots[(leading <= np.minimum.accumulate(leading)).any(axis=1)]
    for has_intercept in (True, False):
        if not has_intercept:
            slots = slots[np.count_nonzero(slots, axis=1) <= _LAW_GENES]
            rows = rows._replace(target=sample.y / sample.deviation * rows.root_weights)
        genes, counts = population.genes_of(slots)
        tune(genes, counts, rows, population.prices.ridge, _TUNING_STEPS, has_intercept)
        for own, count, traits in zip(genes, counts, population.pool.traits[slots], strict=True):
            constants = traits[:, CONSTANTS].sum() + has_intercept
            yield _Draft(own[:count], has_intercept, constants, traits[:, INSTABILITY].sum())


def _fitted(draft: _Draft, sample: SearchRows, prices: Prices) -> Candidate | None:
    """Least-squares weights for the draft's genes. None if a spreadsheet could not hold them."""
    try:
        genes = tuple(map(Translator(sample), draft.genes))
    except (ArithmeticError, EquationError):
        return None
    columns = [evaluate(gene, columns_of(sample.X)) for gene in genes]
    if not all(np.isfinite(column).all() and np.ptp(column) for column in columns):
        return None
    weights = _least_squares(columns, sample, draft.has_intercept)
    if not (np.abs(weights) < 1e300).all():
        return None
    residuals = sample.y - weights @ columns
    constant = [sample.mean(residuals)] * draft.has_intercept
    residuals -= sum(constant)
    steps = [Step(f"G_{n}", gene, f"Gene {n}") for n, gene in enumerate(genes, 1)]
    terms = map(weighted, weights.tolist(), (Symbol(step.name) for step in steps))
    steps.append(Step(RESULT, add(*constant, *terms), "Weighted sum of the genes"))
    length = float(size(add(*constant, *map(weighted, weights.tolist(), genes))))
    charge = cost_of(1.0, length, draft.constants, draft.instability, prices)
    charge -= cost_of(1.0, 1.0, 1.0, 0.0, prices)
    return _judged(tuple(steps), _basis(steps, columns, sample), residuals, sample, charge)


def _basis(steps: list[Step], columns: list[Floats], sample: SearchRows) -> Floats:
    """Spans the derivatives by every constant: one inside a gene can follow a far row too."""
    constants, changes = Constants.of(steps[:-1]), []
    values = columns_of(sample.X) | {
        constant_symbol(n).name: c for n, c in enumerate(constants.values)
    }
    for step, column in zip(constants.steps, columns, strict=True):
        for name in (name for name in symbols_in(step.expression) if name.startswith("c")):
            changes.append(
                evaluate(step.expression, values | {name: values[name] * (1 + 1e-6)}) - column
            )
    design = np.nan_to_num([np.ones(len(sample.y)), *columns, *changes]) * np.sqrt(sample.weights)
    design /= abs(design).max(axis=1, keepdims=True) + 1e-300
    return np.asarray(orth(design.T, rcond=1e-6).T)


def _judged(
    steps: tuple[Step, ...], basis: Floats, residuals: Floats, sample: SearchRows, charge: float
) -> Candidate:
    """`charge` is what the search's freedom flatters it by, in log mean square."""
    roots = np.sqrt(sample.weights)
    errors = left_out(basis, roots * residuals, sample.groups)
    error = _typical_error(errors / roots, sample.y - residuals, sample)
    cost = max(error, math.sqrt(EXACT) * sample.deviation) * math.exp(min(charge / 2, 100))
    return Candidate(
        steps, sample.root_mean_square(residuals), cost, scatter_of(errors, sample.groups)
    )


def _typical_error(errors: Floats, fitted: Floats, sample: SearchRows) -> float:
    """The RMSE, or its equal in likelihood if the errors look proportional to the value.

    With proportional errors a few large rows rule the RMSE, and a wrong term can fit their noise.
    """
    plain = sample.root_mean_square(errors)
    if not (fitted.min() > 0 or fitted.max() < 0):
        return plain
    typical = math.exp(sample.mean(np.log(np.abs(fitted))))
    relative = sample.root_mean_square(errors / fitted)
    return min(plain, typical * relative) if relative < _PROPORTIONAL_UP_TO else plain


def _least_squares(columns: list[Floats], sample: SearchRows, centre: bool) -> Floats:
    """The weights, which are NaN if a gene rests on a few rows."""
    root_weights = np.sqrt(sample.weights)
    *centred, target = (c - sample.mean(c) if centre else c for c in (*columns, sample.y))
    scales = np.array([sample.root_mean_square(column) for column in centred])
    design = np.array([np.ones(len(target))] * centre + list(centred / scales[:, None]))
    basis, triangle = np.linalg.qr((design * root_weights).T)
    target = target * root_weights / sample.deviation
    singular = len(target) < len(design) or abs(triangle.diagonal()).min() < 1e-12
    if singular or max(resting_terms(basis.T, triangle, target), default=-1) >= centre:
        return np.full(len(columns), np.nan)
    with np.errstate(all="ignore"):
        weights = (
            np.linalg.solve(triangle, target @ basis)[int(centre) :] * sample.deviation / scales
        )
    return np.asarray(weights)
