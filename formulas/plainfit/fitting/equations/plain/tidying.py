"""Constants as an engineer would write them: simple powers, round knees and few digits."""

import math
from collections.abc import Callable

import numpy as np

from plainfit.expression import Floats
from plainfit.fitting.constants.rounding import to_digits
from plainfit.fitting.equations.plain.factors import (
    KNEES,
    Base,
    Factor,
    Terms,
    power_size,
    with_term,
)
from plainfit.fitting.equations.plain.objective import Objective
from plainfit.fitting.equations.plain.solving import Solved, solve

_SIMPLE_POWERS = np.outer([1, 0.5, 2, 3, 1.5, 0.25, 0.75, 4], [1, -1]).ravel()
_SIZES_SAVED = np.array([2 - power_size(power) for power in _SIMPLE_POWERS])
_ROUNDNESS = np.where(_SIMPLE_POWERS % 0.5, 0.6, 1.0)  # the share of a constant's price saved
_DIGITS, _WORTH_DIGITS = (1, 2), np.array([1.2, 1.0])  # the share of the allowance that each earns


def with_simple_powers(fit: Solved, price: float, size_price: float) -> Terms:
    """One power after another is made simple, while that adds less loss than the prices saved."""
    own = [(i, t, f) for i, (t, f, is_power) in enumerate(fit.places, len(fit.terms)) if is_power]
    if not own:
        return fit.terms
    terms, rows = fit.terms, [index for index, _, _ in own]
    powers = np.array([terms[t][f].power for _, t, f in own])
    lowest = np.array([terms[t][f].power_range[0] for _, t, f in own])
    savings = np.where(
        lowest[:, None] > _SIMPLE_POWERS, -np.inf, size_price * _SIZES_SAVED + price * _ROUNDNESS
    )
    powers, simple = _made_simple(powers, fit.covariance[rows][:, rows], savings)
    for which in simple:
        _, t, f = own[which]
        factor = terms[t][f]._replace(power=float(powers[which]), is_simple=True)
        terms = _with_factor(terms, t, f, factor)
    return terms


def with_round_knees(fit: Solved, objective: Objective, allowance: float) -> Solved:
    """Each knee at the roundest place that adds no more than `allowance` to the loss."""
    for t, f, is_power in fit.places:
        factor = fit.terms[t][f]
        if is_power or factor.base not in KNEES:
            continue
        low, high = factor.k_range
        coarsest = -math.floor(math.log10((high - low) / 5))
        for k in (round(factor.k, coarsest + more) for more in range(2)):
            terms = _with_factor(fit.terms, t, f, factor.held_at(k))
            held = solve(terms, objective, 4) if low <= k <= high else None
            if held and held.loss <= fit.loss + allowance:
                fit = held
                break
    return fit


def with_few_digits(fit: Solved, objective: Objective, allowance: float) -> Solved:
    """Each power, rate and offset in one or two digits, if that adds about `allowance` or less."""
    terms, count = fit.terms, len(fit.terms)
    factors = [(terms[t][f], is_power) for t, f, is_power in fit.places]
    if not factors:
        return fit
    covariance = fit.covariance[count:, count:]
    low, high = np.array([f.power_range if power else f.k_range for f, power in factors]).T

    def offers(values: Floats) -> tuple[Floats, Floats]:
        options = np.array([[to_digits(value, n) for n in _DIGITS] for value in values.tolist()])
        within = (low[:, None] <= options) & (options <= high[:, None])
        # What may as well be 0 is left for the last rounding to drop.
        within &= (values**2 > allowance * covariance.diagonal())[:, None]
        return options, np.where(within, allowance * _WORTH_DIGITS, -np.inf)

    values = np.array([factor.power if is_power else factor.k for factor, is_power in factors])
    values, short = _snapped(values, covariance, offers)
    for which, value in zip(short, values[short].tolist(), strict=True):
        t, f, is_power = fit.places[which]
        old = terms[t][f]
        new = old._replace(power=value, is_simple=True) if is_power else old.held_at(value)
        terms = _with_factor(terms, t, f, new)
    held = solve(terms, objective, 4) if short else None
    return held if held and held.loss <= fit.loss + 2 * len(short) * allowance else fit


def decimal_weights(fit: Solved, price: float) -> Floats:
    """The weights where log10 stands for ln. A lone logarithm's is a power, so made simple."""
    logarithms = np.array([sum(f.base == Base.LOG for f in term) for term in fit.terms])
    scales, count = np.log(10) ** logarithms, len(fit.terms)
    inverse = scales[:, None] * fit.inverse[:count, :count]
    is_power = (logarithms == 1) & (np.array(list(map(len, fit.terms))) == 1)
    savings = np.where(is_power[:, None], price * _ROUNDNESS, -np.inf)
    return _made_simple(scales * fit.weights, inverse @ inverse.T, savings)[0]


def _made_simple(values: Floats, covariance: Floats, savings: Floats) -> tuple[Floats, list[int]]:
    """`savings` is for each value and simple power."""
    options = np.broadcast_to(_SIMPLE_POWERS, savings.shape)
    return _snapped(values, covariance, lambda _: (options, savings))


def _snapped(
    values: Floats, covariance: Floats, offers: Callable[[Floats], tuple[Floats, Floats]]
) -> tuple[Floats, list[int]]:
    """One value after another takes an offer that saves more than it costs, and the rest adapt.

    `offers` gives each value's options and their savings. Returns the values, and which took one.
    """
    taken = list[int]()
    for _ in values:
        variances, (options, savings) = np.maximum(covariance.diagonal(), 1e-300), offers(values)
        costs = (values[:, None] - options) ** 2 / variances[:, None] - savings
        costs[taken] = np.inf
        which, choice = divmod(int(costs.argmin()), costs.shape[1])
        if not costs[which, choice] < 0:
            break
        shares = covariance[which] / variances[which]
        shares[taken] = 0
        values = values + shares * (options[which, choice] - values[which])
        values[which] = options[which, choice]
        covariance = covariance - np.outer(shares, covariance[which])
        taken.append(which)
    return values, taken


def _with_factor(terms: Terms, place: int, at: int, factor: Factor) -> Terms:
    return with_term(terms, place, (*terms[place][:at], factor, *terms[place][at + 1 :]))
