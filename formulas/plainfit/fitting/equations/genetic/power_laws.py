"""Products of powers, read from a regression on logs, to start the search from.

Many engineering laws have this form, and few rows give evolution little to climb towards it.
"""

from collections.abc import Iterator, Mapping

import numpy as np

from plainfit.expression import Floats
from plainfit.fitting.equations.genetic import genes
from plainfit.fitting.equations.genetic.rows import SearchRows

_MOST_FACTORS = 6


def power_laws(sample: SearchRows, max_depth: int) -> Iterator[genes.Genes]:
    """Genes over the inputs that cannot reach zero, with free exponents and with round ones."""
    y = sample.y * np.sign(sample.mean(sample.y))
    usable = y > 0
    columns = np.flatnonzero((sample.box[:, 0] > 0) & (sample.box[:, 1] > sample.box[:, 0]))
    if usable.mean() < 0.7 or not len(columns):
        return
    logs = np.log(sample.X[np.ix_(usable, columns)] / sample.scales[columns])
    # The noise of a log is even if errors are proportional, and falls with y if they are not.
    for precision in (np.ones(usable.sum()), y[usable] / y.max()):
        weights = precision * np.sqrt(sample.weights[usable])
        exponents = _exponents(logs, np.log(y[usable]), weights)
        strongest = np.argsort(-np.abs(exponents) * logs.std(axis=0), kind="stable")
        for count in range(1, min(len(columns), _MOST_FACTORS, max_depth - 1) + 1):
            own = _exponents(logs[:, strongest[:count]], np.log(y[usable]), weights)
            for op, values in (
                (genes.POWER, own),
                (genes.ROUND_POWER, np.round(2 * own) / 2),
                (genes.ROUND_POWER, np.round(own)),
            ):
                if values.any():
                    yield _gene(dict(zip(columns[strongest[:count]], values, strict=True)), op)


def _exponents(logs: Floats, target: Floats, weights: Floats) -> Floats:
    design = np.column_stack([logs, np.ones(len(logs))]) * weights[:, None]
    return np.asarray(np.linalg.lstsq(design, target * weights)[0][:-1], dtype=np.float64)


def _gene(exponents: Mapping[int, float], power: int) -> genes.Genes:
    nodes: list[tuple[int, int, float]] = []
    for column, exponent in sorted(exponents.items(), key=lambda factor: -factor[1]):
        if exponent:
            join = [(genes.TIMES if exponent > 0 else genes.OVER, 0, 0.0)] if nodes else []
            shown = abs(exponent) if nodes else exponent
            nodes += [(column, 0, 0.0), *([(power, 0, shown)] if shown != 1 else []), *join]
    gene = np.zeros(genes.LONGEST + 1, genes.NODE)
    gene[: len(nodes) + 1] = [*nodes, (genes.END, 0, 0.0)]
    genes.link(gene)
    return gene
