"""An equation's neighbours: one factor or term more, less or different, judged to first order."""

import math
from bisect import bisect_left
from collections.abc import Iterator
from operator import itemgetter

import numpy as np

from plainfit.expression import Floats
from plainfit.fitting.equations.elementary import Singles
from plainfit.fitting.equations.plain.factors import KNEES, Base, Factor, Interval, Terms, with_term
from plainfit.fitting.equations.plain.objective import Objective
from plainfit.fitting.equations.plain.shapes import Inputs
from plainfit.fitting.equations.plain.solving import Solved, term_values

_NEW = 1e-6  # of a column's sum of squares: less may be only rounding
_SHORTLIST = 30
_DISCOUNT = 0.7  # on the gain of a move that is less plain, or less sure

Move = tuple[float, int, Terms]  # the loss and the size that it should change by, and the result


class Moves:
    def __init__(self, objective: Objective, inputs: Inputs) -> None:
        self.objective = objective
        self._alone = [factor for shapes in inputs.shapes for factor in shapes.alone]
        self._joining = [factor for shapes in inputs.shapes for factor in shapes.joining]
        self._values = _scaled(term_values(tuple((f,) for f in self._alone), objective))[0]
        # A factor multiplies a term by about 1 + its logarithm, which for exp(k x) goes with x.
        changes = term_values(tuple((factor,) for factor in self._joining), objective)
        self._vanishes = np.array([change.min() <= 0 for change in changes])
        for change, factor, vanishes in zip(changes, self._joining, self._vanishes, strict=True):
            if factor.base == Base.EXP:
                change[:] = objective.columns[factor.column]
            else:
                change[:] = change / abs(change).mean() if vanishes else np.log(change)
        self._changes, self._scales = _scaled(changes)
        self._reversible = np.array([f.base == Base.EXP or f.fits_power for f in self._joining])

    def longer(self, fit: Solved) -> Iterator[Move]:
        """With a factor or a term more, or a factor for another of the same input.

        Each has the loss that it should save, and the size added.
        """
        terms = fit.terms
        parents = list(dict.fromkeys([(), *terms, *((f,) for term in terms for f in term)]))
        parents = [parent for parent in parents if len(parent) < 3]
        in_products, slopes = _screened(fit, fit.values, self._changes)
        as_terms, _ = _screened(fit, term_values(tuple(parents), self.objective), self._values)
        yield from self._joined(terms, in_products, slopes / np.outer(fit.weights, self._scales))
        as_terms[1:] *= _DISCOUNT
        for gain, place, index in _best_places(as_terms):
            factor = self._alone[index]
            if all(f.column != factor.column for f in parents[place]):
                term = tuple(sorted((*parents[place], factor)))
                yield gain, 2 + sum(f.size + 1 for f in term), (*terms, term)
        if () not in terms:
            yield fit.loss / 20, 2, ((), *terms)
        for place, term in enumerate(terms):
            alone = len(term) == 1 < len(terms)
            gains = (as_terms[0] if alone else in_products[place]).tolist()
            for at, old in enumerate(term):
                for gain, new in _others(old, self._alone if alone else self._joining, gains):
                    changed = with_term(terms, place, (*term[:at], new, *term[at + 1 :]))
                    yield _DISCOUNT * gain, new.size - old.size, changed

    def _joined(self, terms: Terms, gains: Floats, slopes: Floats) -> Iterator[Move]:
        # A factor of fixed power cannot act backwards, nor one that reaches zero only a little.
        possible = (self._reversible & ~self._vanishes) | (slopes > 0.3 * self._vanishes)
        for gain, place, index in _best_places(gains * possible):
            factor = self._joining[index]
            if any(f.column == factor.column for f in terms[place]):
                continue
            if factor.base == Base.EXP:
                factor = factor._replace(k=_within(slopes[place, index], factor.k_range))
            elif factor.fits_power and not self._vanishes[index]:
                factor = factor._replace(power=_within(slopes[place, index], factor.power_range))
            joined = with_term(terms, place, tuple(sorted((*terms[place], factor))))
            yield gain, factor.size + 1, joined


def _others(old: Factor, factors: list[Factor], gains: list[float]) -> list[tuple[float, Factor]]:
    """The two likeliest other shapes of its input. The `factors` are in the order of the inputs."""
    own = slice(*(bisect_left(factors, (column,)) for column in (old.column, old.column + 1)))
    others = [
        pair for pair in zip(gains[own], factors[own], strict=True) if pair[1].base != old.base
    ]
    return [
        (gain, new._replace(power=_within(old.power, new.power_range)))
        if new.fits_power and old.fits_power
        else (gain, new)
        for gain, new in sorted(others, key=itemgetter(0), reverse=True)[:2]
    ]


def shorter(fit: Solved) -> Iterator[Move]:
    """Without a term or a factor: the loss that it should cost (Wald), and the size saved."""
    terms, variances = fit.terms, fit.covariance.diagonal().tolist()
    for place, term in enumerate(terms if len(terms) > 1 else ()):
        saved = 2 + sum(f.size + 1 for f in term)
        # With the other constants free, a weight seems to cost nothing.
        variance = float(fit.inverse[place, : len(terms)] @ fit.inverse[place, : len(terms)])
        variance = math.sqrt(variance * variances[place]) if term else variances[place]
        yield fit.weights[place] ** 2 / variance, saved, terms[:place] + terms[place + 1 :]
    for (place, at, is_power), variance in zip(fit.places, variances[len(terms) :], strict=True):
        term, factor = terms[place], terms[place][at]
        if len(term) > 1 and (is_power or factor.base not in KNEES):
            distance = factor.power if is_power else factor.k
            yield (
                distance**2 / variance,
                factor.size + 1,
                with_term(terms, place, term[:at] + term[at + 1 :]),
            )


def _within(value: float, ends: Interval) -> float:
    return float(min(max(value, 0.5 * ends[0] if ends[0] < 0 else ends[0]), 0.5 * ends[1]))


def _best_places(gains: Floats) -> Iterator[tuple[float, int, int]]:
    best = (-gains).argpartition(min(_SHORTLIST, gains.size) - 1, axis=None)[:_SHORTLIST]
    for gain, flat in zip(gains.flat[best].tolist(), best.tolist(), strict=True):
        if gain > 0:
            yield gain, *divmod(flat, gains.shape[1])


def _scaled(shapes: Floats) -> tuple[Singles, Floats]:
    """Each over its largest size, and those sizes. Single precision is enough for a shortlist."""
    scales = abs(shapes).max(axis=1) + 1e-300
    return (shapes / scales[:, None]).astype(np.float32), scales


def _screened(fit: Solved, parents: Floats, shapes: Singles) -> tuple[Floats, Floats]:
    """The loss that each product would save as a new column, and its coefficient."""
    (own, scales), unit = _scaled(parents * fit.roots), math.sqrt(fit.loss) or 1.0
    basis = np.empty(fit.basis.shape, np.float32)
    basis[:-1], basis[-1] = fit.basis[:-1], fit.basis[-1] / unit
    whole = own**2 @ (shapes**2).T
    along = (basis[:, None] * own).reshape(-1, len(fit.roots)) @ shapes.T
    along = along.reshape(len(basis), *whole.shape).astype(np.float64)
    left, agreement = whole - (along[:-1] ** 2).sum(axis=0), unit * along[-1]
    slopes = np.where(left > _NEW * whole, agreement / (left + 1e-5 * whole), 0.0)
    return agreement * slopes, slopes / scales[:, None]
