"""A network's weights, and its equation in the user's units."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from plainfit.expression import (
    Column,
    ConstantTable,
    Floats,
    Node,
    RowSum,
    Symbol,
    add,
    call,
    hinge,
)
from plainfit.fitting.baselines.scaled import ScaledRegressor
from plainfit.fitting.baselines.scaler import Scaler
from plainfit.fitting.equation import RESULT, Equation, column_symbol
from plainfit.model import Step

_ACTIVATIONS: dict[str, Callable[[Node], Node]] = {
    "tanh": lambda signal: call("tanh", signal),
    # 1/(1 + exp(-s)) in a form that cannot overflow
    "logistic": lambda signal: (1 + call("tanh", signal / 2)) / 2,
    "relu": hinge,
    "identity": lambda signal: signal,
}


@dataclass(frozen=True, eq=False)
class Network:
    """`hidden` has a row a neuron: its weight on each input, then its bias.

    `output` has each neuron's weight, then the constant.
    """

    hidden: Floats
    output: Floats

    def predict(self, X: Floats) -> Floats:
        """With tanh neurons."""
        signals = X @ self.hidden[:, :-1].T + self.hidden[:, -1]
        return np.tanh(signals) @ self.output[:-1] + self.output[-1].item()  # type: ignore[no-any-return]


def with_ones(X: Floats) -> Floats:
    return np.column_stack([X, np.ones(len(X))])


def network_equation(
    network: Network, scaler: Scaler, *, method: str, deviations: Floats, activation: str = "tanh"
) -> Equation:
    """`deviations` are each input's standard deviation over the target's."""
    biases, slopes = scaler.line(network.hidden[:, -1], network.hidden[:, :-1])
    weights = network.output[:-1] * scaler.y_scale
    table, signal = _neurons(biases, slopes, {"output_weight": weights})
    total = RowSum(table, Column("output_weight") * _ACTIVATIONS[activation](signal))
    meaning = f"A constant plus the weighted outputs of {len(weights)} hidden neurons"
    return Equation(
        method=method,
        steps=(Step(RESULT, add(scaler.result(network.output[-1]).item(), total), meaning),),
        importances=_importances(slopes * deviations * weights[:, None]),
    )


def deep_equation(layers: Sequence[Floats], scaler: Scaler, activation: str) -> Equation:
    """Two or more hidden layers and the output. A layer has a row a neuron, with its bias last.

    The first is a table, which each neuron of the second sums over. Later neurons are steps.
    """
    activate = _ACTIVATIONS[activation]
    first, second, *later = layers
    onward = {f"weight_to_{n}": weights for n, weights in enumerate(second[:, :-1], 1)}
    table, signal = _neurons(*scaler.line(first[:, -1], first[:, :-1]), onward)
    signals = [
        add(bias, RowSum(table, Column(column) * activate(signal)))
        for column, bias in zip(onward, second[:, -1], strict=True)
    ]
    steps: list[Step] = []
    for depth, layer in enumerate(later, 2):
        neurons = [
            Step(f"layer_{depth}_{n}", activate(signal), f"Neuron {n} of hidden layer {depth}")
            for n, signal in enumerate(signals, 1)
        ]
        steps += neurons
        signals = [
            add(
                bias, *(w * Symbol(neuron.name) for w, neuron in zip(weights, neurons, strict=True))
            )
            for *weights, bias in layer.tolist()
        ]
    result = Step(RESULT, signals[0], "A constant plus the weighted outputs of the last layer")
    return Equation(method="Neural network", steps=(*steps, result))


def _neurons(
    biases: Floats, slopes: Floats, onward: Mapping[str, Floats]
) -> tuple[ConstantTable, Node]:
    """The table of the first hidden layer, and the signal that one of its rows receives."""
    symbols = [column_symbol(index) for index in range(slopes.shape[1])]
    names = [f"{symbol.name}_weight" for symbol in symbols]
    table = ConstantTable(
        "neurons",
        ("bias", *names, *onward),
        np.column_stack([biases, slopes, *onward.values()]),
        "One row a neuron of the first hidden layer. Its weights multiply the inputs in their own "
        "units.",
    )
    return table, add(Column("bias"), *(Column(n) * s for n, s in zip(names, symbols, strict=True)))


def _importances(products: Floats) -> dict[str, list[float]]:
    """From the products of standardised input and output weights, by neuron and input.

    Garson's algorithm gives each input its share of every neuron's absolute products. The
    connection-weight method adds the products with their signs.
    """
    totals = np.abs(products).sum(axis=1, keepdims=True)
    shares = (np.abs(products) / np.where(totals > 0, totals, 1.0)).sum(axis=0)
    return {
        "Garson": (shares / (shares.sum() or 1.0)).tolist(),
        "connection weights": products.sum(axis=0).tolist(),
    }


class NetworkRegressor(ScaledRegressor):
    """A kind whose `estimator_` is a Network."""

    method: ClassVar[str]
    size_setting = "neurons"

    def _equation(self) -> Equation:
        scaler = self.scaler_
        deviations = scaler.scales / scaler.y_scale
        return network_equation(self.estimator_, scaler, method=self.method, deviations=deviations)
