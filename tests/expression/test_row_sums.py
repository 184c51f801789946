"""The quick sums against the term-by-term one."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from black_boxes import NEW_X, X, Y, fitted, saved, small
from plainfit.expression import ConstantTable, RowSum, evaluate, parse, walk
from plainfit.expression.evaluate import holds, sum_term_by_term
from plainfit.expression.leaf_search import Descent, Masks, leaf_search
from plainfit.expression.row_sums import quick_sum


def row_sums(model):
    return [p for step in model.steps for p in walk(step.expression) if isinstance(p, RowSum)]


def assert_sums_agree(node, values):
    with np.errstate(over="raise", divide="raise", invalid="ignore"):
        expected = sum_term_by_term(node, values, len(values["x_1"]))
    assert np.isfinite(expected).any()
    np.testing.assert_allclose(evaluate(node, values), expected, rtol=1e-10, atol=1e-9)


@pytest.mark.parametrize("kind", ["forest", "xgboost", "reptree", "brnn", "svr", "gpr"])
def test_each_kind_is_recognised_once_saved_and_extreme_inputs_agree(kind):
    model = saved(fitted(kind).model_)
    values = model.values(NEW_X)
    values["x_1"][:7] = [np.nan, 1e301, -1e300, 1e200, 1e99, -1e50, 0]
    values["y"][7:9] = [np.nan, 1e200]
    for node in row_sums(model):
        assert quick_sum(node, evaluate) is not None
        assert_sums_agree(node, values)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("leaves", "search"), [(2, Masks), (8, Masks), (17, Masks), (64, Masks), (65, Descent)]
)
def test_points_exactly_on_the_printed_limits(seed, leaves, search):
    random = np.random.default_rng(seed)
    inputs, target = random.integers(12, size=(300, 1 + seed * 2 + 1)), random.normal(size=300)
    model = small("forest", seed, n_estimators=16, max_leaf_nodes=leaves).fit(inputs, target).model_
    ends = model.tables["leaves"].values[:, 1:-1].T
    assert isinstance(leaf_search(ends[::2], ends[1::2]), search)
    limits = ends[np.abs(ends) < 1e99]
    points = random.choice([*limits, *np.nextafter(limits, np.inf)], (200, inputs.shape[1]))
    for node in row_sums(model):
        assert_sums_agree(node, model.values(points))


@pytest.mark.parametrize("kind", ["forest", "xgboost"])
@pytest.mark.parametrize("damage", ["shuffled", "dropped", "repeated", "moved"])
def test_an_edited_table_is_summed_as_it_stands(kind, damage):
    model = fitted(kind).model_
    node, random = row_sums(model)[0], np.random.default_rng(0)
    rows = node.table.values.copy()
    if damage == "moved":
        rows[random.integers(len(rows), size=30), 2] = 0.5
    else:
        order = {"shuffled": random.permutation(len(rows)), "dropped": np.s_[3:]}
        rows = rows[order.get(damage, [0, 1, *range(len(rows))])]
    assert_sums_agree(replace(node, table=replace(node.table, values=rows)), model.values(NEW_X))


@pytest.mark.parametrize(
    "body",
    [
        "[w]*exp(-((x_1 - [p])/0.0001)^2)",
        "[w]*exp(-sqrt(((x_1 - [p])/2)^2))",
        "[w]*ln([p] + [w]*x_1)",
        "[w]*exp([p] + [w]*x_1)*x_1",
        "[w]*([p] + [w]*x_1)*[p]",
        "[w]*tanh([p] + [w]*[p])",
        "[w]*exp(400*([p] + [w]*x_1))",
        "(x_1 > [p])*(x_1 <= [w])*[w]",
    ],
)
def test_bodies_that_are_nearly_a_known_shape(body):
    table = ConstantTable("t", ("p", "w"), [[0.3, 2.0], [7.1, -1.0], [-0.4, 0.5]])
    values = {"x_1": np.array([0.3, 7.1, 7.10005, -0.4, 1, 6.9, -3])}
    table = replace(table, values=table.values / (5 if "400" in body else 1))
    assert_sums_agree(parse(f"sum_rows(t, {body})", tables={"t": table}), values)


@pytest.mark.parametrize("kind", ["forest", "xgboost", "gpr"])
def test_memory_does_not_grow_with_rows_times_table(kind):
    regressor, many = small(kind).fit(X, Y), np.tile(NEW_X, (250, 1))
    model = regressor.model_
    tracemalloc.start()
    found = model.raw(many)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 12e6  # a number for each pair would take 36 MB or more
    assert found == pytest.approx(np.tile(regressor.predict(NEW_X), 250), rel=1e-5)


@pytest.mark.parametrize("text", ["x < 1", "x > 1", "or(x < 0, x > 2, ln(x) > 0)", "x == 1"])
def test_a_condition_holds_where_it_is_true_or_undefined(text):
    values = {"x": np.array([-1, 0, 0.5, 1, 1.5, 2, 3, np.nan])}
    assert (holds(parse(text), values) == (evaluate(parse(text), values) != 0)).all()
