"""Levenberg-Marquardt training with Bayesian regularisation (MacKay's evidence framework).

The objective is the squared error plus `decay` times the squared weights. After each step the
decay is estimated again from the number of weights that the data determine.
"""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from plainfit.errors import OptionError
from plainfit.expression import Floats
from plainfit.fitting.baselines.networks.network import Network, NetworkRegressor, with_ones
from plainfit.fitting.data.rows import Rows
from plainfit.progress import report

_MOST_WEIGHTS = 2000
_ROWS_AT_ONCE = 2048
_FIRST_DECAY, _LEAST_DECAY, _MOST_DECAY = 0.01, 1e-7, 1e6
_STEPS_AT_FIRST_DECAY = 8  # re-estimated before the network fits at all, it would erase the weights
_SETTLED = 1e-5
_ROWS_FOR_RESTARTS = 5000


@dataclass(frozen=True, eq=False)
class _Problem:
    design: Floats  # the inputs and a column of ones
    y: Floats
    roots: Floats  # of the rows' weights
    neurons: int

    def network(self, vector: Floats) -> Network:
        split = -self.neurons - 1
        return Network(vector[:split].reshape(self.neurons, -1), vector[split:])

    def errors(self, vector: Floats) -> Floats:
        return (self.y - self.network(vector).predict(self.design[:, :-1])) * self.roots

    def normal_equations(self, vector: Floats, errors: Floats) -> tuple[Floats, Floats]:
        """J'J and J'e, where J is the Jacobian of the predictions."""
        network = self.network(vector)
        curvature, slope = np.zeros((len(vector), len(vector))), np.zeros(len(vector))
        for start in range(0, len(errors), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            design, roots = self.design[rows].T, self.roots[rows]
            outputs = np.tanh(network.hidden @ design)
            gains = (1 - outputs**2) * network.output[:-1, None] * roots
            hidden = (gains[:, None] * design).reshape(-1, len(roots))
            jacobian = np.vstack([hidden, outputs * roots, roots])
            curvature += jacobian @ jacobian.T
            slope += jacobian @ errors[rows]
        return curvature, slope


def _step(
    problem: _Problem, vector: Floats, errors: Floats, decay: float, damping: float
) -> tuple[Floats, Floats, float, Floats]:
    """A point with a lower objective if there is one, its errors, the next damping, and J'J."""
    curvature, slope = problem.normal_equations(vector, errors)
    objective, identity = errors @ errors + decay * vector @ vector, np.eye(len(vector))
    while damping < 1e10:
        factor = cho_factor(curvature + (decay + damping) * identity, check_finite=False)
        moved = vector + cho_solve(factor, slope - decay * vector, check_finite=False)
        new_errors = problem.errors(moved)
        if new_errors @ new_errors + decay * moved @ moved < objective:
            return moved, new_errors, max(damping / 5, 1e-9), curvature
        damping *= 5
    return vector, errors, 1.0, curvature


def _train(problem: _Problem, vector: Floats, most_steps: int) -> tuple[float, Floats]:
    """The log of the evidence, less a constant, and the weights."""
    rows, errors = len(problem.y), problem.errors(vector)
    decay, damping, objective = _FIRST_DECAY, 1.0, np.inf
    for count in range(most_steps):
        vector, errors, damping, curvature = _step(problem, vector, errors, decay, damping)
        spectrum = np.maximum(np.linalg.eigvalsh(curvature), 0)
        if count >= _STEPS_AT_FIRST_DECAY:
            determined = np.sum(spectrum / (spectrum + decay))
            noise = errors @ errors / max(rows - determined, 1.0)
            estimate = determined * noise / max(vector @ vector, 1e-300)
            decay = float(np.clip(estimate, _LEAST_DECAY, _MOST_DECAY))
        before, objective = objective, float(errors @ errors + decay * vector @ vector) or 1e-300
        if count > _STEPS_AT_FIRST_DECAY and abs(before - objective) <= _SETTLED * objective:
            break
    return float(-rows * np.log(objective) - np.log1p(spectrum / decay).sum()) / 2, vector


@dataclass(eq=False, repr=False)
class BRNN(NetworkRegressor):
    """A Bayesian-regularised network of `neurons` tanh neurons.

    Of `restarts` random starts, each of at most `max_steps` steps, the one with the most evidence
    is kept. A table of over 5,000 rows has one start.
    """

    studied_settings: ClassVar = {"neurons": (1, 2, 3, 4, 6, 8, 12)}
    method = "Bayesian-regularised neural network"

    neurons: int = 4
    max_steps: int = 150
    restarts: int = 3
    random_state: int | None = 0

    def _fit_scaled(self, rows: Rows) -> Any:
        X, y, weights, _ = rows
        self._check("neurons", 1, 100, whole=True)
        self._check("max_steps", 1, 10_000, whole=True)
        self._check("restarts", 1, 100, whole=True)
        size = self.neurons * (X.shape[1] + 2) + 1
        if size > _MOST_WEIGHTS:
            raise OptionError(
                f"This network has {size:,} weights; the limit is {_MOST_WEIGHTS:,}. "
                "Use fewer neurons or inputs."
            )
        problem = _Problem(with_ones(X), y, np.sqrt(weights), self.neurons)
        generator, trained = np.random.default_rng(self.random_state), []
        starts = self.restarts if len(y) <= _ROWS_FOR_RESTARTS else 1
        for done in range(starts):
            report("Training the network", done, starts)
            start = generator.normal(scale=0.7 / np.sqrt(X.shape[1]), size=size)
            trained.append(_train(problem, start, self.max_steps))
        return problem.network(max(trained, key=lambda found: found[0])[1])
