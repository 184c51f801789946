import numpy as np
import pytest
from sklearn.datasets import make_friedman1
from sklearn.utils.estimator_checks import parametrize_with_checks

from plainfit import MARS
from plainfit.errors import OptionError, TableError
from plainfit.expression import evaluate, to_text
from plainfit.fitting.equations.mars.forward import ForwardPass
from plainfit.fitting.equations.mars.knots import make_grid
from plainfit.fitting.equations.mars.pruning import gcv, prune

X, Y = make_friedman1(300, 6, noise=0.5, random_state=0)
NEW_X, NEW_Y = make_friedman1(1000, 6, random_state=1)


def steps(regressor):
    return [to_text(step.expression) for step in regressor.equation_.steps]


def residual_squares(design, target):
    return np.sum((target - design @ np.linalg.lstsq(design, target)[0]) ** 2)


def term_values(term, columns):
    values = np.ones(columns.shape[1])
    for column, knot, side in term:
        distance = columns[column] - knot
        values = values * (np.maximum(side * distance, 0) if side else distance)
    return values


def grown(seed, max_terms):
    random = np.random.default_rng(seed)
    columns = random.lognormal(size=(3, 60)).round(1)
    weights = random.uniform(0.5, 2, 60)
    target = abs(columns[0] - 1) * abs(columns[1] - 1) + random.normal(size=60) / 9
    target /= np.sqrt(weights @ target**2)
    grid = make_grid(columns, 3)
    forward = ForwardPass(
        columns, target, weights, grid, max_terms=max_terms, max_degree=2, end_rows=0
    )
    forward.run(penalty=0, min_gain=0)
    roots = np.sqrt(weights)
    design = np.column_stack([roots * term_values(term, columns) for term in forward.terms])
    return forward, design, roots * target


@parametrize_with_checks([MARS()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("seed", range(4))
def test_each_step_is_the_one_that_trying_every_knot_by_least_squares_finds(seed):
    forward, design, target = grown(seed, 7)
    before = design[:, :5]
    best = np.inf
    for parent, term in zip(before.T, forward.terms, strict=False):
        for column in {0, 1, 2} - {f.column for f in term} if len(term) < 2 else ():
            for knot in forward.grid.knots[column, : forward.grid.counts[column]]:
                distance = forward.columns[column] - knot
                pair = parent * np.maximum([distance, -distance], 0)
                best = min(best, residual_squares(np.column_stack([before, *pair]), target))
    assert forward.rss == pytest.approx(residual_squares(design, target), rel=1e-8)
    assert forward.rss <= best * (1 + 1e-8)


@pytest.mark.parametrize("seed", range(4))
def test_pruning_drops_the_term_that_least_squares_misses_least(seed):
    forward, design, target = grown(seed, 11)
    subsets = prune(forward.triangle, forward.loadings, forward.rss, 60, 3)
    for size in range(1, len(forward.terms)):
        kept = set(np.flatnonzero(subsets.coefficients[size]))
        least = min(residual_squares(design[:, list(kept - {t})], target) for t in kept - {0})
        assert subsets.rss[size - 1] == pytest.approx(least, rel=1e-7)


def test_gcv_is_equation_22():
    # By hand: (8 / 20) / (1 - (5 + 3 * 4 / 2) / 20)^2 = 0.4 / 0.2025
    assert gcv(8, 5, 20, 3) == pytest.approx(1.97530864)
    assert gcv(8, 5, 11, 3) == np.inf


def test_a_hinge_and_a_line_are_recovered_as_written():
    grid = np.array([(a, b) for a in range(11) for b in range(11)], dtype=float)
    fitted = MARS().fit(grid, 1 + 3 * np.maximum(grid[:, 0] - 4, 0) - 2 * grid[:, 1])
    assert sorted(steps(fitted)[:-1]) == ["max(0, x0 - 4)", "x1"]
    assert fitted.predict([[7.5, 2]]) == pytest.approx(7.5)


def test_the_equation_is_the_same_in_any_row_order_and_with_repeats():
    order = np.random.default_rng(0).permutation(600) % 300
    assert steps(MARS().fit(X, Y)) == steps(MARS().fit(X[order], Y[order]))


def test_weights_are_relative_and_light_rows_hardly_count():
    spoiled, weights = Y.copy(), np.ones(300)
    spoiled[:30], weights[:30] = 100, 1e-9
    fitted = MARS().fit(X, spoiled, weights)
    assert fitted.score(NEW_X, NEW_Y) > 0.95
    assert MARS().fit(X, spoiled, weights * 1000).predict(X) == pytest.approx(fitted.predict(X))


@pytest.mark.parametrize("x_scale", [1e-8, 1, 1e8])
@pytest.mark.parametrize("y_scale", [1e-8, 1e8])
def test_units_do_not_change_the_fit(x_scale, y_scale):
    scaled = MARS().fit(X * x_scale, Y * y_scale).estimate(NEW_X * x_scale) / y_scale
    assert scaled == pytest.approx(MARS().fit(X, Y).estimate(NEW_X), rel=1e-6)


def test_a_far_origin_does_not_spoil_the_fit():
    assert MARS().fit(X + 1e8, Y + 1e8).score(NEW_X + 1e8, NEW_Y + 1e8) > 0.97


def test_constant_and_duplicated_columns_are_not_used():
    fitted = MARS().fit(np.column_stack([X, np.full(300, 7.0), X[:, 3]]), Y)
    assert not any("x6" in step or "x7" in step for step in steps(fitted))
    assert fitted.score(np.column_stack([NEW_X, np.full(1000, 7.0), NEW_X[:, 3]]), NEW_Y) > 0.97


def test_tied_inputs_give_knots_at_their_values():
    tied = np.round(X * 4)
    fitted = MARS().fit(tied, abs(tied[:, 0] - 2) * tied[:, 1] + (Y - Y.mean()) / 100)
    assert fitted.predict([[4, 3, 2, 2, 2, 2]]) == pytest.approx(6, abs=0.1)
    assert not any("." in step for step in steps(fitted)[:-1])


@pytest.mark.parametrize("rows", [1, 2, 3, 5, 10])
def test_tiny_tables_stay_near_their_data(rows):
    within = NEW_X.clip(X[:rows].min(axis=0), X[:rows].max(axis=0))
    predicted = MARS().fit(X[:rows], Y[:rows]).predict(within)
    assert np.all(abs(predicted - Y[:rows].mean()) <= 2 * np.ptp(Y[:rows]) + 1e-9)


def test_a_constant_target_gives_that_constant():
    assert steps(MARS().fit(X, np.full(300, 0.1))) == ["0.1"]


def test_size_and_degree_are_obeyed():
    fitted = MARS(max_terms=6, max_degree=1).fit(X, Y)
    assert len(steps(fitted)) <= 6
    assert not any("*" in step for step in steps(fitted)[:-1])


def test_reported_gcv_is_that_of_the_printed_equation():
    fitted = MARS().fit(X, Y)
    values = {f"x{index}": column for index, column in enumerate(X.T)}
    for step in fitted.equation_.steps:
        values[step.name] = evaluate(step.expression, values)
    rss = np.sum((values["y"] - Y) ** 2)
    assert fitted.gcv_ == pytest.approx(gcv(rss, len(steps(fitted)), 300, 3), rel=1e-3)


def test_importances_put_the_unused_input_last():
    # Friedman's first function does not read its sixth input.
    importances = MARS().fit(X, Y).equation_.importances
    assert list(importances) == ["nsubsets", "GCV", "RSS"]
    assert all(scores[5] < min(scores[:5]) for scores in importances.values())
    assert max(importances["GCV"]) == 100


@pytest.mark.parametrize(
    "setting",
    [{"max_terms": 0}, {"max_terms": 10**9}, {"max_degree": 1.5}, {"penalty": "high"}],
    ids=str,
)
def test_bad_settings_are_named(setting):
    with pytest.raises(OptionError, match=next(iter(setting))):
        MARS(**setting).fit(X, Y)


def test_values_that_would_overflow_are_refused():
    with pytest.raises(TableError, match="unit"):
        MARS().fit(X * 1e200, Y)
