"""From the search's best genes to finished equations, and the choice among them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from plainfit.errors import EquationError
from plainfit.expression import Floats, Node, Number, add, evaluate, format_number, size
from plainfit.expression.bounds import Bounds, bounds_of
from plainfit.fitting.equation import column_symbol
from plainfit.fitting.equations.genetic.genes import Genes
from plainfit.fitting.equations.genetic.pool import CONSTANTS, INSTABILITY
from plainfit.fitting.equations.genetic.population import Population
from plainfit.fitting.equations.genetic.rows import SearchRows
from plainfit.fitting.equations.genetic.scoring import COST, ERROR, EXACT, Prices, cost_of
from plainfit.fitting.equations.genetic.translation import Translator, weighted
from plainfit.fitting.equations.genetic.tuning import tune

_TUNING_STEPS = 10
_PROPORTIONAL_UP_TO = 0.2  # past this, relative errors speak more of misfit than of noise
_DIGITS = (4, 6, 9)
_ROUNDING_LOSS = 1e-3  # the share that shorter constants may add to the RMSE
_LAW_GENES = 3  # so few genes may be a physical law, and are also tried without an intercept


@dataclass(frozen=True, kw_only=True)
class GeneSum:
    """An equation in the user's units, scored on every row with numpy's own functions."""

    genes: tuple[Node, ...] = ()
    weights: tuple[float, ...] = ()
    intercept: float
    rmse: float
    cost: float = math.inf  # from the leave-one-out error; the least is the default pick

    def sum_of(self, terms: Sequence[Node]) -> Node:
        """The equation, with these standing for its genes."""
        constant = [Number(self.intercept)] if self.intercept or not terms else []
        return add(*constant, *map(weighted, self.weights, terms))

    @cached_property
    def size(self) -> int:
        return size(self.sum_of(self.genes))


@dataclass(frozen=True, eq=False)
class _Draft:
    genes: Genes
    has_intercept: bool
    constants: float
    instability: float


def constant_only(sample: SearchRows) -> GeneSum:
    """The mean, in the fewest digits that lose nothing."""
    mean = sample.mean(sample.y) if np.ptp(sample.y) else float(sample.y[0])
    allowed = sample.root_mean_square(sample.y - mean) * (1 + _ROUNDING_LOSS)
    for digits in (*_DIGITS, 15):
        short = float(format_number(mean, digits))
        if (rmse := sample.root_mean_square(sample.y - short)) <= allowed:
            break
    return GeneSum(intercept=short, rmse=rmse)


def pareto_front(population: Population, sample: SearchRows) -> list[GeneSum]:
    """By size, each with less error than the last. The cheapest of all is always among them."""
    prices = Prices.for_the_pick(sample.evidence)
    mean = constant_only(sample)
    found = [replace(mean, cost=cost_of(1.0, 1.0, 1.0, 0.0, prices))]
    for draft in _drafts(population, sample):
        candidate = _finished(draft, sample, prices)
        if candidate and candidate.size <= population.settings.max_size:
            found.append(candidate)
    pick = min(found, key=lambda candidate: candidate.cost)
    front: list[GeneSum] = []
    for candidate in sorted(found, key=lambda candidate: (candidate.size, candidate.rmse)):
        # x^2.03 fits a little better than x^2 and is no longer, but must not hide it.
        hides_pick = candidate.size == pick.size or (
            candidate.size < pick.size and candidate.rmse <= pick.rmse
        )
        gains = not front or candidate.rmse < front[-1].rmse - EXACT**0.5 * mean.rmse
        if candidate is pick or (gains and not hides_pick):
            front.append(candidate)
    return front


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


def _finished(draft: _Draft, sample: SearchRows, prices: Prices) -> GeneSum | None:
    """The draft with the shortest constants that lose nothing, if it is proved to be defined."""
    full = _fitted(draft, Translator(sample, 15), prices)
    if full is None:
        return None
    allowed = full.rmse * (1 + _ROUNDING_LOSS) + 1e-12 * sample.deviation
    for digits in _DIGITS:
        short = _fitted(draft, Translator(sample, digits), prices)
        if short and short.rmse <= allowed and _always_defined(short, sample):
            return short
    return full if _always_defined(full, sample) else None


def _always_defined(candidate: GeneSum, sample: SearchRows) -> bool:
    """The search proved this of scaled inputs. Here it is proved of the equation as printed."""
    boxes = {
        column_symbol(index).name: Bounds(ends[:1], ends[1:], np.False_)
        for index, ends in enumerate(sample.box)
    }
    return not bounds_of(candidate.sum_of(candidate.genes), boxes).doubt.any()


def _fitted(draft: _Draft, translate: Translator, prices: Prices) -> GeneSum | None:
    """Least-squares weights for the draft's genes. None if a spreadsheet could not hold them."""
    sample = translate.sample
    inputs = {column_symbol(index).name: column for index, column in enumerate(sample.X.T)}
    try:
        genes = tuple(map(translate, draft.genes))
    except (ArithmeticError, EquationError):
        return None
    columns = [evaluate(gene, inputs) for gene in genes]
    if not all(np.isfinite(column).all() and np.ptp(column) for column in columns):
        return None
    exact, leverages = _least_squares(columns, sample, draft.has_intercept)
    if not (np.abs(exact) < 1e300).all():
        return None
    weights = tuple(map(translate.rounded, exact))
    left = sample.y - sum(weight * column for weight, column in zip(weights, columns, strict=True))
    intercept = translate.rounded(sample.mean(left)) if draft.has_intercept else 0.0
    rmse = sample.root_mean_square(left - intercept)
    candidate = GeneSum(genes=genes, weights=weights, intercept=intercept, rmse=rmse)
    left_out = (left - intercept) / np.maximum(1 - leverages, 1e-3)
    scatter = _scatter(left_out, sample.y - (left - intercept), sample)
    error, length = (scatter / sample.deviation) ** 2, float(candidate.size)
    return replace(
        candidate, cost=cost_of(error, length, draft.constants, draft.instability, prices)
    )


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
