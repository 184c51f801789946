"""From the search's best genes to equations in the user's units, each with its cost."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from plainfit.errors import EquationError
from plainfit.expression import Floats, Number, Symbol, add, evaluate, size
from plainfit.expression.bounds import bounds_over
from plainfit.fitting.equation import RESULT, columns_of
from plainfit.fitting.equations.genetic.genes import Genes
from plainfit.fitting.equations.genetic.pool import CONSTANTS, INSTABILITY
from plainfit.fitting.equations.genetic.population import Population
from plainfit.fitting.equations.genetic.rows import SearchRows
from plainfit.fitting.equations.genetic.scoring import COST, ERROR, Prices, cost_of
from plainfit.fitting.equations.genetic.translation import Translator
from plainfit.fitting.equations.genetic.tuning import tune
from plainfit.fitting.front import Candidate, weighted, written_out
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


def constant_only(sample: SearchRows, cost: float = 0.0) -> Candidate:
    mean = sample.mean(sample.y) if np.ptp(sample.y) else float(sample.y[0])
    return Candidate((Step(RESULT, Number(mean), "The mean"),), sample.deviation, cost)


def candidates(population: Population, sample: SearchRows) -> list[Candidate]:
    """Scored on every row with numpy's own functions, and proved to be defined as printed."""
    prices = Prices.for_the_pick(sample.evidence)
    ranges = {name: tuple(ends) for name, ends in columns_of(sample.box.T).items()}
    found = filter(None, (_fitted(draft, sample, prices) for draft in _drafts(population, sample)))
    return [constant_only(sample, cost_of(1.0, 1.0, 1.0, 0.0, prices))] + [
        one
        for one in found
        if one.size <= population.settings.max_size
        and not bounds_over(written_out(one.steps), ranges).doubt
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
    weights, leverages = _least_squares(columns, sample, draft.has_intercept)
    if not (np.abs(weights) < 1e300).all():
        return None
    residuals = sample.y - weights @ columns
    constant = [sample.mean(residuals)] * draft.has_intercept
    residuals -= sum(constant)
    steps = [Step(f"G_{n}", gene, f"Gene {n}") for n, gene in enumerate(genes, 1)]
    terms = map(weighted, weights.tolist(), (Symbol(step.name) for step in steps))
    steps.append(Step(RESULT, add(*constant, *terms), "Weighted sum of the genes"))
    scatter = _scatter(residuals / np.maximum(1 - leverages, 1e-3), sample.y - residuals, sample)
    length = float(size(add(*constant, *map(weighted, weights.tolist(), genes))))
    cost = cost_of(
        (scatter / sample.deviation) ** 2, length, draft.constants, draft.instability, prices
    )
    return Candidate(tuple(steps), sample.root_mean_square(residuals), cost)


def _scatter(errors: Floats, fitted: Floats, sample: SearchRows) -> float:
    """The RMSE, or its equal in likelihood if the errors look proportional to the value.

    With proportional errors a few large rows rule the RMSE, and a wrong term can fit their noise.
    """
    plain = sample.root_mean_square(errors)
    if not (fitted.min() > 0 or fitted.max() < 0):
        return plain
    typical = math.exp(sample.mean(np.log(np.abs(fitted))))
    relative = sample.root_mean_square(errors / fitted)
    return min(plain, typical * relative) if relative < _PROPORTIONAL_UP_TO else plain


def _least_squares(
    columns: list[Floats], sample: SearchRows, centre: bool
) -> tuple[Floats, Floats]:
    """The weights, and each row's leverage."""
    root_weights = np.sqrt(sample.weights)
    *centred, target = (c - sample.mean(c) if centre else c for c in (*columns, sample.y))
    scales = np.array([sample.root_mean_square(column) for column in centred])
    design = np.column_stack(centred) / scales * root_weights[:, None]
    basis, singular, turn = np.linalg.svd(design, full_matrices=False)
    with np.errstate(all="ignore"):
        weights = turn.T @ (basis.T @ (target * root_weights) / singular) / scales
    return weights, np.sum(basis**2, axis=1) + centre * sample.weights
