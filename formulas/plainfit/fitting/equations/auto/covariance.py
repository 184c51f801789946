"""The surrogate's covariance, and the gradient of its likelihood.

It adds a linear trend, a curve in each input alone, a very smooth surface and a rougher one
(Matérn 3/2), so the data choose how simple the answer is. One length an input scales them all.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from plainfit.expression import Floats, Integers

_BEND_CENTRES, _BEND_SLOPE = np.linspace(-2, 2, 9), 2.0  # in standard deviations
_FAR = 100.0  # beyond this a decay is nothing, and denormal numbers are slow


class Covariance(NamedTuple):
    """Between points whose inputs are standardised. All but the first two are variances."""

    inverse_lengths: Floats
    roughness: float  # how much shorter the rough surface's lengths are
    smooth: float
    rough: float
    linear: float
    additive: float
    noise: float
    grouped: float  # of what the rows of one group share, and no other group does

    def between(self, a: Floats, b: Floats) -> Floats:
        smooth, decay, distance = self._surfaces(a, b)
        smooth += decay * (1 + distance) + self._trends(a) @ self._trends(b).T
        return smooth

    def variances(self, a: Floats) -> Floats:
        return np.asarray(self.smooth + self.rough + (self._trends(a) ** 2).sum(axis=1))

    def _surfaces(self, a: Floats, b: Floats) -> tuple[Floats, Floats, Floats]:
        a, b = a * self.inverse_lengths, b * self.inverse_lengths
        squares = a @ (-2 * b.T)
        squares += (a * a).sum(axis=1)[:, None]
        squares += (b * b).sum(axis=1)
        distance = np.minimum(self.roughness * np.sqrt(abs(squares)), _FAR)
        smooth = self.smooth * np.exp(np.maximum(-0.5 * squares, -_FAR))
        return smooth, self.rough * np.exp(-distance), distance

    def _bends(self, a: Floats) -> Floats:
        return np.asarray(np.tanh((a[:, :, None] - _BEND_CENTRES) * _BEND_SLOPE))

    def _trends(self, a: Floats) -> Floats:
        bends = self._bends(a) * (self.inverse_lengths * np.sqrt(self.additive))[:, None]
        lines = a * self.inverse_lengths * np.sqrt(self.linear)
        return np.column_stack([np.ones(len(a)), lines, bends.reshape(len(a), -1)])

    def within(self, groups: Integers | None) -> Floats | float:
        return 0.0 if groups is None else self.grouped * (groups[:, None] == groups)

    def cost(
        self, a: Floats, y: Floats, weights: Floats, groups: Integers | None
    ) -> tuple[float, Floats, Floats]:
        """Minus the log likelihood, and its gradients by the logs of the fields and by `a`."""
        smooth, decay, distance = self._surfaces(a, a)
        rough, trends = decay * (1 + distance), self._trends(a)
        shared = self.within(groups)
        root, half_log_determinant = inverse_root(
            smooth + rough + trends @ trends.T + shared, self.noise / weights
        )
        inverse = root.T @ root
        dual = inverse @ y
        gradient = inverse - np.outer(dual, dual)  # Rasmussen and Williams, Eq. 5.9
        bend, squares = gradient * (smooth + self.roughness**2 * decay), self.inverse_lengths**2
        by_surfaces = (bend @ a - bend.sum(axis=1)[:, None] * a) * squares
        by_lines = self.linear * squares * (gradient @ a)
        bends = self._bends(a)
        by_bends = (gradient @ bends.reshape(len(a), -1)).reshape(bends.shape)
        by_bends *= self.additive * squares[:, None]
        each_curve = (by_bends * bends).sum(axis=(0, 2))
        by_sizes = [
            -np.vdot(gradient, decay * distance**2),
            np.vdot(gradient, smooth),
            np.vdot(gradient, rough),
            np.vdot(by_lines, a),
            each_curve.sum(),
            self.noise * (gradient.diagonal() / weights).sum(),
            0.0 if groups is None else np.vdot(gradient, shared),
        ]
        by_inverse_lengths = ((by_surfaces + by_lines) * a).sum(axis=0) + each_curve
        by_inputs = by_surfaces + by_lines + _BEND_SLOPE * (by_bends * (1 - bends**2)).sum(axis=2)
        by_fields = np.append(by_inverse_lengths, np.array(by_sizes) / 2)
        return half_log_determinant + float(y @ dual) / 2, by_fields, by_inputs


def inverse_root(covariance: Floats, noise: Floats) -> tuple[Floats, float]:
    """The inverse of the Cholesky factor, once noise is added, and half the log determinant."""
    diagonal = covariance.ravel()[:: len(noise) + 1]
    diagonal += noise + 1e-11 * diagonal.max()
    factor = lapack.dpotrf(covariance.T, lower=1, overwrite_a=1)[0]
    half_log_determinant = float(np.log(factor.diagonal()).sum())
    return lapack.dtrtri(factor, lower=1, overwrite_c=1)[0], half_log_determinant
