"""The surrogate's covariance, and the gradient of its likelihood.

It adds a linear trend, a curve in each input alone, a very smooth surface and a rougher one
(Matérn 3/2), so the data choose how simple the answer is. One length an input scales them all.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import blas, lapack

from plainfit.expression import Floats
from plainfit.fitting.compiling import compiled
from plainfit.fitting.equations.elementary import quick_exp, quick_tanh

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
        return np.asarray(self.surfaces(a, b) + self.trends(a) @ self.trends(b).T)

    def surfaces(self, a: Floats, b: Floats) -> Floats:
        """The covariance of the two surfaces alone."""
        return self._surfaces_at(self._squares(a, b))

    def _surfaces_at(self, squares: Floats) -> Floats:
        """It overwrites the squared distances."""
        _to_surfaces(squares.ravel(), self.smooth, self.rough, self.roughness)
        return squares

    def _squares(self, a: Floats, b: Floats) -> Floats:
        a, b = a * self.inverse_lengths, b * self.inverse_lengths
        left = np.column_stack([a, (a * a).sum(axis=1), np.ones(len(a))])
        return np.asarray(left @ np.column_stack([-2 * b, np.ones(len(b)), (b * b).sum(axis=1)]).T)

    def _bends(self, a: Floats) -> Floats:
        bends = np.ascontiguousarray((a[:, :, None] - _BEND_CENTRES) * _BEND_SLOPE)
        _to_tanh(bends.ravel())
        return bends

    def trends(self, a: Floats) -> Floats:
        bends = self._bends(a) * (self.inverse_lengths * np.sqrt(self.additive))[:, None]
        lines = a * self.inverse_lengths * np.sqrt(self.linear)
        return np.column_stack([np.ones(len(a)), lines, bends.reshape(len(a), -1)])

    def cost(
        self, a: Floats, y: Floats, weights: Floats, likeness: Floats | float
    ) -> tuple[float, Floats, Floats]:
        """Minus the log likelihood, and its gradients by the logs of the fields and by `a`.

        `likeness` is the share of `grouped` that each pair of rows has in common.
        """
        distances, trends, shared = self._squares(a, a), self.trends(a), self.grouped * likeness
        total = self._surfaces_at(distances.copy())
        total += trends @ trends.T + shared
        root, half_log_determinant = inverse_root(total, self.noise / weights)
        inverse = root.T @ root
        dual = inverse @ y
        # Rasmussen and Williams, Eq. 5.9
        gradient = blas.dger(-1, dual, dual, a=inverse.T, overwrite_a=1).T
        bend, squares = gradient.copy(), self.inverse_lengths**2
        by_shapes = _surface_gradients(
            distances.ravel(), bend.ravel(), self.smooth, self.rough, self.roughness
        )
        by_surfaces = (bend @ a - bend.sum(axis=1)[:, None] * a) * squares
        by_lines = self.linear * squares * (gradient @ a)
        bends = self._bends(a)
        by_bends = (gradient @ bends.reshape(len(a), -1)).reshape(bends.shape)
        by_bends *= self.additive * squares[:, None]
        each_curve = (by_bends * bends).sum(axis=(0, 2))
        by_sizes = [
            *by_shapes,
            np.vdot(by_lines, a),
            each_curve.sum(),
            self.noise * (gradient.diagonal() / weights).sum(),
            np.vdot(gradient, shared) if np.ndim(shared) else 0.0,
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


@compiled
def _to_tanh(values: Floats) -> None:
    for index in range(len(values)):
        values[index] = quick_tanh(values[index])


@compiled
def _decays(square: float, roughness: float) -> tuple[float, float, float]:
    """At a squared distance: the smooth surface's decay, the rough one's, and its own distance."""
    distance = min(roughness * np.sqrt(abs(square)), _FAR)
    return quick_exp(max(-0.5 * square, -_FAR)), quick_exp(-distance), distance


@compiled
def _to_surfaces(squares: Floats, smooth: float, rough: float, roughness: float) -> None:
    for pair in range(len(squares)):
        bell, decay, distance = _decays(squares[pair], roughness)
        squares[pair] = smooth * bell + rough * decay * (1 + distance)


@compiled
def _surface_gradients(
    squares: Floats, gradient: Floats, smooth: float, rough: float, roughness: float
) -> tuple[float, float, float]:
    """By the logs of the last three. `gradient` becomes that by minus half of each square."""
    by_roughness = by_smooth = by_rough = 0.0
    for pair in range(len(squares)):
        bell, decay, distance = _decays(squares[pair], roughness)
        bell, decay = smooth * bell * gradient[pair], rough * decay * gradient[pair]
        by_roughness -= decay * distance**2
        by_smooth += bell
        by_rough += decay * (1 + distance)
        gradient[pair] = bell + roughness**2 * decay
    return by_roughness, by_smooth, by_rough
