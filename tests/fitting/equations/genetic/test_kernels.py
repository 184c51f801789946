"""The compiled pieces, against numpy and finite differences, on random genes."""

import numpy as np
import pytest

from plainfit import MultiGeneGP
from plainfit.expression import evaluate
from plainfit.fitting.data.rows import Rows
from plainfit.fitting.equations.elementary import quick_exp, quick_log, quick_tanh, single_exp
from plainfit.fitting.equations.genetic import genes
from plainfit.fitting.equations.genetic.evaluation import BLOCK, differentiate, run
from plainfit.fitting.equations.genetic.intervals import width_over
from plainfit.fitting.equations.genetic.population import Population
from plainfit.fitting.equations.genetic.rows import SearchRows
from plainfit.fitting.equations.genetic.settings import DEFAULT_FUNCTIONS, Settings
from plainfit.fitting.equations.genetic.translation import Translator
from plainfit.fitting.equations.genetic.tuning import tune

ROWS = 200


@pytest.fixture(scope="module")
def evolved():
    """A sample with a positive, a signed, a negative and a zero-touching input, and many genes."""
    random = np.random.default_rng(1)
    X = random.uniform([100, -2, -9e-3, 0], [900, 3, -1e-3, 1], (ROWS, 4))
    X[0, 3] = 0
    sample = SearchRows.of(
        Rows(X, np.sin(X[:, 1]) * X[:, 0] + 1 / X[:, 2] * X[:, 3], np.ones(len(X))),
        [0] * X.shape[1],
        random,
    )
    given = MultiGeneGP(functions=f"{DEFAULT_FUNCTIONS},sin,cos", max_depth=6).get_params()
    del given["random_state"], given["time_budget"]
    population = Population(sample, Settings(**given), random)
    found = []
    for _ in range(12):
        population.advance()
        found += list(population.pool.genes[np.unique(population.living.slots)[1::5]])
    assert {op for gene in found for op in gene["op"] if op < 0} == set(range(-13, 0))
    return sample, found


def node_values(gene, columns):
    values = np.empty((genes.LONGEST, BLOCK))
    run(gene, genes.length_of(gene), columns, 0, ROWS, values)
    return values


def root_values(gene, columns):
    return node_values(gene, columns)[genes.length_of(gene) - 1, :ROWS]


def gene_of(*nodes):
    gene = np.zeros(genes.LONGEST + 1, genes.NODE)
    gene[: len(nodes) + 1] = [(op, 0, constant) for op, constant in (*nodes, (genes.END, 0))]
    genes.link(gene)
    return gene


def test_the_polynomials_match_numpy():
    x = np.linspace(-40, 40, 801)
    assert [quick_exp(v) for v in x] == pytest.approx(np.exp(x), rel=1e-11, abs=0)
    assert [quick_log(v) for v in np.exp(x)] == pytest.approx(x, abs=1e-11)
    assert [quick_tanh(v) for v in x] == pytest.approx(np.tanh(x), abs=1e-11)
    z = np.linspace(-20, 20, 999, dtype=np.float32)
    assert [single_exp(v) for v in z] == pytest.approx(np.exp(z.astype(float)), rel=3e-6, abs=0)


def test_a_translated_gene_is_a_straight_line_of_the_compiled_one(evolved):
    sample, found = evolved
    columns = sample.scaled().columns
    inputs = {f"x{index}": column for index, column in enumerate(sample.X.T)}
    for gene in found:
        written = evaluate(Translator(sample)(gene), inputs)
        assert abs(np.corrcoef(written, root_values(gene, columns))[0, 1]) > 1 - 1e-9


def test_no_gene_leaves_its_bounds_or_its_depth(evolved):
    sample, found = evolved
    box, bounds = sample.scaled().box, np.empty((genes.LONGEST, 2))
    shares = np.random.default_rng(2).uniform(-0.3, 1.3, (4, ROWS)).clip(0, 1)
    columns = box[:, :1] + shares * np.diff(box)
    for gene in found:
        assert np.isfinite(width_over(gene, box, bounds))
        low, high = bounds[genes.length_of(gene) - 1]
        values, slack = root_values(gene, columns), 1e-9 * (high - low)
        assert low - slack <= values.min() <= values.max() <= high + slack
        assert genes.depth_of(gene) <= 6


@pytest.mark.parametrize(
    "nodes",
    [
        [(0, 0), (1, 0), (genes.OVER, 0)],
        [(0, 0), (genes.SHIFT, -1.5), (genes.ROUND_POWER, -2)],
        [(0, 0), (genes.SHIFT, -1.0), (genes.LOG, 0)],
        [(1, 0), (genes.ROUND_POWER, 0.5)],
        [(1, 0), (genes.POWER, 2.0)],
        [(0, 0), (genes.EXP, 400.0)],
    ],
)
def test_a_pole_a_negative_root_or_an_overflow_is_rejected(nodes):
    box = np.array([[1.0, 2.0], [-1.0, 1.0]])
    assert width_over(gene_of(*nodes), box, np.empty((genes.LONGEST, 2))) == np.inf


def test_derivatives_match_central_differences(evolved):
    sample, found = evolved
    columns, table = sample.scaled().columns, np.empty((genes.LONGEST, BLOCK))
    for gene in found:
        length = genes.length_of(gene)
        values, slopes = node_values(gene, columns), np.ones((genes.LONGEST, BLOCK))
        tuned = [at for at in reversed(range(length)) if genes.is_tuned(gene["op"][at])]
        assert differentiate(gene, length, ROWS, values, slopes, table, 0) == len(tuned)
        for place, at in enumerate(tuned):
            up, down = gene.copy(), gene.copy()
            step = 1e-6 * min(1, max(abs(gene["constant"][at]), 1e-6))  # a constant may be tiny
            up["constant"][at] += step
            down["constant"][at] -= step
            expected = (root_values(up, columns) - root_values(down, columns)) / (2 * step)
            slack = 1e-3 * np.abs(expected).max() + 1e-5 * np.abs(values[length - 1, :ROWS]).max()
            assert np.abs(table[place, :ROWS] - expected).max() <= slack


def test_tuning_finds_the_constants_that_made_the_data():
    random = np.random.default_rng(0)
    X = random.uniform(1, 3, (600, 2))
    sample = SearchRows.of(
        Rows(X, 4 + 2 * np.exp(-0.7 * X[:, 0]) - X[:, 1] ** 1.3, np.ones(len(X))),
        [0] * X.shape[1],
        random,
    )
    equation = np.array([[gene_of((0, 0), (genes.EXP, -0.3)), gene_of((1, 0), (genes.POWER, 2.2))]])
    tune(equation, np.array([2]), sample.scaled(), 0.0, 30, True)
    found = equation[0, :, 1]["constant"]
    assert found == pytest.approx([-0.7 * sample.scales[0], 1.3], rel=1e-5)
