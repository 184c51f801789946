"""The scaling between the user's numbers and those that a library is fitted to."""

from dataclasses import dataclass

import numpy as np

from plainfit.expression import Floats


@dataclass(frozen=True, eq=False)
class Scaler:
    """The library sees (X - centres) / scales, and predicts (y - y_centre) / y_scale."""

    centres: Floats
    scales: Floats
    y_centre: float = 0.0
    y_scale: float = 1.0

    @classmethod
    def standard(cls, X: Floats, y: Floats, weights: Floats | None) -> "Scaler":
        """To a mean of 0 and a standard deviation of 1."""
        centres, deviations = moments(np.column_stack([X, y]), weights)
        scales = np.where(deviations > 0, deviations, 1.0)
        return cls(centres[:-1], scales[:-1], float(centres[-1]), float(scales[-1]))

    def inputs(self, X: Floats) -> Floats:
        return (X - self.centres) / self.scales

    def target(self, y: Floats) -> Floats:
        return (y - self.y_centre) / self.y_scale

    def result(self, predicted: Floats | float) -> Floats:
        return self.y_centre + self.y_scale * np.asarray(predicted, dtype=np.float64)

    def line(self, intercepts: Floats, slopes: Floats) -> tuple[Floats, Floats]:
        """Linear functions of the scaled inputs, one a row, as functions of the user's inputs."""
        slopes = slopes / self.scales
        return intercepts - slopes @ self.centres, slopes


def moments(columns: Floats, weights: Floats | None = None) -> tuple[Floats, Floats]:
    """Each column's mean and standard deviation, which is exactly 0 for a constant column."""
    shifted = columns - columns[0]
    means = np.average(shifted, axis=0, weights=weights)
    deviations = np.sqrt(np.average((shifted - means) ** 2, axis=0, weights=weights))
    return columns[0] + means, deviations


def power_of_two_near(sizes: Floats | float) -> Floats:
    """A scale that changes no digit of a binary number."""
    return np.asarray(np.exp2(np.round(np.log2(sizes))), dtype=np.float64)
