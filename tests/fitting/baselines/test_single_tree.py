"""gplearn's trees as equations. Expected values are gplearn's own predictions."""

import numpy as np
import pytest
from gplearn.functions import make_function
from gplearn.genetic import SymbolicRegressor
from sklearn.datasets import make_friedman1
from sklearn.metrics import r2_score

from plainfit.errors import ModelError, OptionError
from plainfit.fitting.baselines.single_tree import SingleTreeGP, gplearn_equation
from plainfit.progress import listening

X, Y = make_friedman1(100, 5, noise=0.5, random_state=0)
EVERY_FUNCTION = (
    *("add", "sub", "mul", "div", "sqrt", "log", "inv"),
    *("neg", "abs", "max", "min", "sin", "cos", "tan"),
)


def test_random_trees_equal_gplearn_on_both_sides_of_its_protection():
    fitted = SymbolicRegressor(
        population_size=150, generations=1, function_set=EVERY_FUNCTION, random_state=0
    ).fit(X, Y)
    probes = np.random.default_rng(0).choice([0, 1e-3, -9e-4, 1.1e-3, -2.0, 0.7], (60, 5))
    for program in fitted._programs[0]:
        fitted._program = program
        expected = fitted.predict(probes)
        assert gplearn_equation(fitted).predict(probes) == pytest.approx(expected, 1e-7, 1e-9)


def test_a_custom_function_is_refused_even_under_a_familiar_name():
    custom = make_function(function=lambda a, b: a + 2 * b, name="add", arity=2, wrap=False)
    fitted = SymbolicRegressor(
        population_size=20, generations=1, function_set=[custom], random_state=0
    ).fit(X, Y)
    with pytest.raises(ModelError, match="custom function add"):
        gplearn_equation(fitted)
    with pytest.raises(ModelError, match="fitted SymbolicRegressor"):
        gplearn_equation(SymbolicRegressor())


def test_engineering_units_are_scaled_in_visible_steps():
    inputs, y = 5_000 + 1_000 * X, 1e-6 * Y
    fitted = SingleTreeGP(population_size=200, generations=5, random_state=0).fit(inputs, y)
    assert r2_score(y, fitted.predict(inputs)) > 0.6
    assert fitted.model_.steps[0].name.startswith("Z_")
    assert fitted.model_.raw(inputs) == pytest.approx(fitted.predict(inputs), rel=1e-12)


def test_the_digits_that_a_cell_drops_do_not_show_under_a_root():
    inputs = X[:, :1] / 3
    y = (inputs[:, 0] - inputs.min()) ** 0.25
    fitted = SingleTreeGP(population_size=100, generations=3, functions="sqrt", random_state=0)
    fitted.fit(inputs, y)
    in_cells = np.array([[float(f"{value:.15g}")] for value in inputs[:, 0]])
    assert r2_score(y, fitted.predict(inputs)) > 0.95
    assert fitted.predict(in_cells) == pytest.approx(fitted.predict(inputs), abs=1e-11)


def test_ctrl_c_keeps_the_last_whole_generation():
    def press(task, done, total):
        if done == 2:
            raise KeyboardInterrupt

    with listening(press):
        stopped = SingleTreeGP(population_size=50, random_state=0).fit(X, Y)
    whole = SingleTreeGP(population_size=50, generations=2, random_state=0).fit(X, Y)
    assert stopped.interrupted_
    assert stopped.equation_.steps == whole.equation_.steps


@pytest.mark.parametrize(
    "settings", [{"functions": "exp"}, {"crossover_rate": 0.9}, {"parsimony": -1}]
)
def test_a_bad_setting_is_refused(settings):
    with pytest.raises(OptionError, match=next(iter(settings))):
        SingleTreeGP(**settings).fit(X, Y)
