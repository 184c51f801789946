"""Levenberg-Marquardt from many starts at once, with the linear constants solved for exactly.

That is variable projection (Golub and Pereyra, 1973), with Kaufman's (1975) Jacobian.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from plainfit.expression import Floats, Mask
from plainfit.fitting.constants.program import Program

_NO_DAMPING = 1e-14  # the least that keeps the normal equations solvable


@dataclass(frozen=True, eq=False)
class Loss:
    """The weighted sum of squares. Nothing else in a fit knows what is being minimised."""

    measured: Floats
    weights: Floats

    def total(self, predicted: Floats) -> Floats:
        """One for each row of `predicted`; infinite where any result is undefined."""
        total = (predicted - self.measured) ** 2 @ self.weights
        return np.where(np.isfinite(total), total, np.inf)

    def linearised(self, predicted: Floats, slopes: Floats) -> tuple[Floats, Floats]:
        """Slopes and residuals, whose least squares solution is the Gauss-Newton step."""
        roots = np.sqrt(self.weights)
        return slopes * roots, (self.measured - predicted) * roots

    @cached_property
    def negligible(self) -> float:
        """A total that is only the rounding of the arithmetic."""
        return 1e-29 * float(self.measured**2 @ self.weights)


class Trials(NamedTuple):
    """Sets of constants, each with its loss and whether its descent has come to rest."""

    values: Floats
    losses: Floats
    settled: Mask

    def take(self, which: Any) -> "Trials":
        return Trials(self.values[which], self.losses[which], self.settled[which])

    def best(self, count: int) -> "Trials":
        """In order, without those that are undefined."""
        order = np.argsort(self.losses, kind="stable")[:count]
        return self.take(order[np.isfinite(self.losses[order])])

    def joined(self, other: "Trials") -> "Trials":
        return Trials._make(map(np.concatenate, zip(self, other, strict=True)))


@dataclass(frozen=True, eq=False)
class Problem:
    """Each constant stays between its `low` and its `high`."""

    program: Program
    loss: Loss
    low: Floats
    high: Floats

    @cached_property
    def linear(self) -> list[int]:
        return self.program.linear(np.flatnonzero(self.low < self.high).tolist())

    @cached_property
    def nonlinear(self) -> list[int]:
        return [i for i in np.flatnonzero(self.low < self.high).tolist() if i not in self.linear]

    @cached_property
    def is_bounded(self) -> bool:
        return bool(np.isfinite([self.low, self.high]).any())

    def alike(self, loss: float) -> float:
        """The greatest loss that is, for all purposes, no worse than this one."""
        return loss * (1 + 1e-9) + 1e4 * self.loss.negligible

    def tried(self, values: Floats, *, project: bool = True) -> Trials:
        """With `project`, the linear constants are replaced by their best values."""
        values, linear = np.clip(values, self.low, self.high), self.linear if project else []
        values[:, linear] = 0
        predicted, basis = self.program.run(values, linear)
        if linear:
            values[:, linear] = self._solved(*self.loss.linearised(predicted, basis))
            predicted = predicted + (values[:, None, linear] @ basis)[:, 0]
        return Trials(values, self.loss.total(predicted), np.zeros(len(values), bool))

    def _solved(self, basis: Floats, residuals: Floats) -> Floats:
        """One that would pass its bound is held there, and the others are solved for again."""
        low, high = self.low[self.linear], self.high[self.linear]
        values = _step(basis, residuals, _NO_DAMPING)
        held = np.zeros(values.shape, bool)
        while self.is_bounded and (beyond := (values < low) | (values > high)).any():
            held |= beyond
            values = np.where(held, np.clip(values, low, high), 0)
            rest = residuals - (values[:, None] @ basis)[:, 0]
            values += ~held * _step(basis * ~held[:, :, None], rest, _NO_DAMPING)
        return values

    def linearised(self, values: Floats) -> tuple[Floats, Floats]:
        """As the loss gives them, with no slope for a constant that presses on its bound."""
        predicted, slopes = self.program.run(values, range(values.shape[1]))
        slopes, residuals = self.loss.linearised(predicted, slopes)
        if self.is_bounded:
            pull = (slopes @ residuals[:, :, None])[:, :, 0]
            slopes[((values <= self.low) & (pull <= 0)) | ((values >= self.high) & (pull >= 0))] = 0
        return slopes, residuals

    def descended(self, start: Trials, steps: int, tolerance: float) -> Trials:
        """Each trial rests once a step changes its loss by less than the share `tolerance`."""
        values, losses, settled = start.take(np.arange(len(start.values)))
        damping = np.full(len(values), 1e-3)
        damped = ~np.isin(np.arange(values.shape[1]), self.linear)
        for _ in range(steps):
            if not len(moving := np.flatnonzero(~settled)):
                break
            now, before = values[moving], losses[moving]
            step = _step(*self.linearised(now), _NO_DAMPING + damping[moving, None] * damped)
            trial = self.tried(now + step)
            better = trial.losses < before
            values[moving[better]], losses[moving[better]] = (part[better] for part in trial[:2])
            still = np.abs(trial.losses - before) <= tolerance * before + 1e6 * self.loss.negligible
            damping[moving] *= np.where(better, 0.1, 20)
            settled[moving] = still | (damping[moving] > 1e6)
        return Trials(values, losses, settled)

    def polished(self, values: Floats, steps: int = 200) -> Trials:
        """One trial to every digit, by singular values: the normal equations lose half."""
        best, damping = self.tried(values[None], project=False), 1e-24
        for _ in range(steps):
            slopes, residuals = (part[0] for part in self.linearised(best.values))
            sizes = column_sizes(slopes)
            left, singular, right = np.linalg.svd(slopes / sizes[:, None], full_matrices=False)
            along, loss = (right @ residuals) * (singular > 1e-13), best.losses[0]
            while damping < 1e4 and along @ along > 1e-15 * loss:
                step = left @ (along * singular / (singular**2 + damping)) / sizes
                if (trial := self.tried(best.values + step, project=False)).losses[0] < loss:
                    best, damping = trial, damping / 30
                    break
                damping = max(10 * damping, singular[-1] ** 2 / 10)
            if best.losses[0] > loss * (1 - 1e-14) - self.loss.negligible / 1e4:
                # Where a constant runs off to infinity, much is still to gain but out of reach.
                at_rest = along @ along <= loss / 2 + 1e6 * self.loss.negligible
                return best._replace(settled=np.array([at_rest]))
        return best


def column_sizes(slopes: Floats) -> Floats:
    """The length of each constant's slopes, or 1 where it has none."""
    sizes = np.sqrt(np.einsum("...i,...i->...", slopes, slopes))
    return np.where(sizes > 0, sizes, 1.0)


def _step(slopes: Floats, residuals: Floats, damping: Floats | float) -> Floats:
    """By the normal equations, scaled so that the constants' units play no part."""
    gram = slopes @ slopes.transpose(0, 2, 1)
    diagonal = np.einsum("sii->si", gram)
    scales = np.where((diagonal > 1e-290) & (diagonal < 1e290), diagonal**-0.5, 0.0)
    gram *= scales[:, :, None]
    gram *= scales[:, None, :]
    gram[~np.isfinite(gram)] = 0
    diagonal[:] = 1 + damping
    right = slopes @ residuals[:, :, None] * scales[:, :, None]
    return np.asarray(np.linalg.solve(gram, right)[:, :, 0] * scales)
