"""A network trained by differential evolution.

Evolution searches the hidden weights alone: for any of those, the best output weights are a small
least-squares problem, solved for the whole population at once.
"""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from scipy.optimize import differential_evolution

from plainfit.expression import Floats
from plainfit.fitting.baselines.networks.network import Network, NetworkRegressor, with_ones
from plainfit.fitting.data.rows import Rows
from plainfit.progress import report

_LARGEST_WEIGHT, _SATURATED = 6.0, 40.0
_MOST_ROWS_SEARCHED = 2000


def _best_outputs(
    hidden: Floats, design: Floats, y: Floats, weights: Floats, decay: float
) -> tuple[Floats, Floats]:
    """Output weights and the penalised error, for `hidden` by member, neuron and input."""
    members, neurons, inputs = hidden.shape
    # The constant enters as one more neuron, which its bias holds at 1.
    constant = np.zeros((members, 1, inputs))
    constant[:, :, -1] = _SATURATED
    outputs = np.concatenate([hidden, constant], axis=1).reshape(-1, inputs) @ design.T
    outputs = np.tanh(outputs, out=outputs).reshape(members, neurons + 1, -1)
    outputs *= np.sqrt(weights)
    gram = outputs @ outputs.transpose(0, 2, 1) + decay * np.eye(neurons + 1)
    products = outputs @ (y * np.sqrt(weights))
    solved = np.linalg.solve(gram, products[:, :, None])[:, :, 0].astype(np.float64)
    errors = weights @ y**2 - np.sum(solved * products, axis=1)
    return solved, errors + decay * np.sum(hidden**2, axis=(1, 2))


@dataclass(eq=False, repr=False)
class DENN(NetworkRegressor):
    """A network of `neurons` tanh neurons, trained by scipy's differential evolution.

    `decay` penalises the squared weights, on standardised inputs and target.
    """

    studied_settings: ClassVar = {"neurons": (1, 2, 3, 4, 6)}
    method = "Differential-evolution neural network"

    neurons: int = 5
    population_size: int = 50
    generations: int = 400
    decay: float = 0.3
    random_state: int | None = 0

    def _fit_scaled(self, rows: Rows) -> Any:
        X, y, weights, _ = rows
        self._check("neurons", 1, 20, whole=True)
        self._check("population_size", 5, 500, whole=True)
        self._check("generations", 1, 100_000, whole=True)
        self._check("decay", 1e-6, 1000)
        design = with_ones(X)
        some = rows.sample(_MOST_ROWS_SEARCHED, self.random_state)
        hidden = self._evolve(with_ones(some.X), some.y, some.weights)
        return Network(hidden, _best_outputs(hidden[None], design, y, weights, self.decay)[0][0])

    def _evolve(self, design: Floats, y: Floats, weights: Floats) -> Floats:
        shape, calls = (self.neurons, design.shape[1]), iter(range(self.generations + 1))

        def errors(population: Floats) -> Floats:
            report("Evolving the network", next(calls, self.generations), self.generations)
            members = population.T.reshape(-1, *shape)
            return _best_outputs(members, design, y, weights, self.decay)[1]

        generator = np.random.default_rng(self.random_state)
        first = generator.normal(size=(self.population_size, *shape)) / np.sqrt(shape[1])
        found = differential_evolution(
            errors,
            [(-_LARGEST_WEIGHT, _LARGEST_WEIGHT)] * first[0].size,
            init=first.reshape(len(first), -1),
            strategy="currenttobest1bin",
            mutation=(0.4, 0.9),
            recombination=0.9,
            maxiter=self.generations,
            tol=1e-6,
            seed=generator,
            polish=False,
            vectorized=True,
            updating="deferred",
        )
        return np.reshape(found.x, shape)
