import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn.datasets import make_friedman1
from sklearn.gaussian_process import GaussianProcessRegressor, kernels
from sklearn.metrics import r2_score

from black_boxes import NEW_X, SMALL, X, Y, assert_equal, fitted, saved, small
from plainfit.errors import OptionError
from plainfit.expression import symbols_in
from plainfit.fitting.baselines.kernel_methods.gaussian import misfit
from plainfit.fitting.baselines.networks.network import Network, network_equation
from plainfit.fitting.baselines.scaler import Scaler
from plainfit.fitting.kinds import make_regressor
from plainfit.model.file import to_json

every_kind = pytest.mark.parametrize("kind", SMALL)


@every_kind
def test_the_saved_model_equals_the_library(kind):
    regressor = fitted(kind)
    model = saved(regressor.model_)
    assert_equal(model.raw(NEW_X), regressor.predict(NEW_X), Y, kind)
    assert_equal(model.raw(NEW_X[:1]), regressor.predict(NEW_X[:1]), Y, kind)
    assert r2_score(Y, regressor.predict(X)) > 0.5


@every_kind
def test_a_seed_repeats_the_fit_and_the_data_are_left_alone(kind):
    inputs, target = X.copy(), Y.copy()
    assert replace(fitted(kind)).fit(inputs, target).model_ == fitted(kind).model_
    assert (inputs == X).all() and (target == Y).all()


@every_kind
@pytest.mark.parametrize(("scale", "y_scale"), [(2.0**-33, 2.0**-30), (2.0**30, 2.0**40)])
def test_units_do_not_change_the_fit(kind, scale, y_scale):
    scaled = small(kind).fit(X * scale, Y * y_scale)
    found = scaled.estimate if scaled.is_formula else scaled.model_.raw  # rounding is decimal
    assert_equal(found(NEW_X * scale) / y_scale, fitted(kind).estimate(NEW_X), Y, kind)


@every_kind
def test_constant_and_repeated_columns_and_a_constant_target(kind):
    awkward = np.column_stack([X[:12, 0], X[:12, 0], np.full(12, 0.1)])
    regressor = small(kind).fit(awkward, Y[:12])
    assert_equal(regressor.model_.raw(awkward), regressor.predict(awkward), Y, kind)
    flat = small(kind).fit(awkward, np.full(12, 0.7))
    assert saved(flat.model_).raw(awkward) == pytest.approx(0.7)


@every_kind
def test_heavy_rows_decide_the_fit(kind):
    x = np.repeat(np.linspace(0, 1, 40), 2)[:, None]
    heavy = np.tile([True, False], 40)
    y = np.where(heavy, 10 * x[:, 0], 10 * x[:, 0] + 8)
    settings = {"n_estimators": 30, "min_samples_leaf": 4} if kind == "forest" else {}
    settings |= {"min_samples_leaf": 8} if kind == "reptree" else {}
    regressor = small(kind, **settings).fit(x, y, np.where(heavy, 1000, 1))
    assert abs(np.mean(regressor.predict(x[heavy]) - y[heavy])) < 1  # unweighted, about 4


@every_kind
def test_each_setting_refuses_nonsense(kind):
    for name in small(kind).settings.keys() - {"random_state", "monotone"}:
        for value in ("many", -1, float("nan"), True):
            with pytest.raises(OptionError, match=name):
                small(kind, **{name: value}).fit(X, Y)


@every_kind
def test_the_settings_that_are_advertised_exist(kind):
    regressor = small(kind)
    assert {*regressor.studied_settings, regressor.size_setting} - {""} <= {*regressor.settings}


@pytest.mark.parametrize("kind", [k for k in SMALL if k not in ("svr", "gpr")])
def test_importances_single_out_the_input_that_matters(kind):
    importances = small(kind).fit(X, -3 * X[:, 1] + Y).equation_.importances
    assert importances
    for method, scores in importances.items():
        if method != "nsubsets":
            assert np.argmax(np.abs(scores)) == 1
        assert (scores[1] < 0) == (method in ("standardised coefficient", "connection weights"))


def test_ridge_by_hand():
    # Standardised, x'x = 4 and r = 1, so alpha = 4 halves the slope of 2: y = 5 + (x - 2.5).
    x = np.array([[1.0], [2], [3], [4]])
    ridge = make_regressor("ridge", {"alpha": 4}, 0).fit(x, 2 * x[:, 0])
    assert ridge.model_.raw([0, 1]) == pytest.approx([2.5, 3.5])
    assert ridge.equation_.importances["standardised coefficient"] == pytest.approx([0.5])


def test_the_lasso_prints_only_the_inputs_that_it_keeps():
    model = small("lasso", alpha=0.2).fit(X, 3 * X[:, 1] + Y).model_
    assert symbols_in(model.steps[-1].expression) == ["x_2"]


def test_garson_and_connection_weights_by_hand():
    # Products: (2, -6) and (-1, -1). Shares: (1/4, 3/4) and (1/2, 1/2).
    network = Network(np.array([[1.0, -3, 9], [1, 1, 9]]), np.array([2.0, -1, 9]))
    equation = network_equation(
        network, Scaler(np.zeros(2), np.ones(2)), method="", deviations=np.ones(2)
    )
    assert equation.importances == {"Garson": [0.375, 0.625], "connection weights": [1, -7]}


@pytest.mark.parametrize("kind", ["brnn", "denn", "svr", "gpr"])
def test_at_its_defaults_a_smooth_kind_beats_ridge_on_a_curved_surface(kind):
    data, new = (
        make_friedman1(200, 5, noise=0.5, random_state=2),
        make_friedman1(500, 5, random_state=3),
    )
    fits = (make_regressor(k, {}, 0).fit(*data) for k in (kind, "ridge"))
    misses = [1 - r2_score(new[1], fit.predict(new[0])) for fit in fits]
    assert misses[0] < 0.6 * misses[1]


def test_the_marginal_likelihood_is_scikit_learns_and_its_gradient_is_right():
    scaler = Scaler.standard(X, Y, None)
    inputs, target, weights = scaler.inputs(X), scaler.target(Y), np.linspace(0.5, 2, len(Y))
    logs = np.log([1, 2, 3, 4, 5, 1.5, 0.1])
    value, gradient = misfit(logs, inputs, target, weights)
    kernel = kernels.ConstantKernel(1.5) * kernels.RBF([1, 2, 3, 4, 5])
    process = GaussianProcessRegressor(kernel, alpha=0.1 / weights, optimizer=None)
    expected = -process.fit(inputs, target).log_marginal_likelihood_value_
    assert value + len(Y) / 2 * np.log(2 * np.pi) == pytest.approx(expected)
    differences = approx_fprime(logs, lambda at: misfit(at, inputs, target, weights)[0], 1e-6)
    assert gradient == pytest.approx(differences, rel=1e-3)


@pytest.mark.parametrize("kind", ["svr", "gpr"])
def test_a_kernel_holds_training_rows_and_samples_a_long_table(kind):
    provenance = fitted(kind).model_.provenance
    assert provenance.holds_rows and not provenance.notes
    model = small(kind, max_rows=30).fit(X, Y).model_
    points = model.tables["points"].values[:, :-1]
    assert len(points) <= 30
    assert np.isclose(points[:, None], X, rtol=1e-12).all(axis=2).any(axis=1).all()
    assert "30 of the 90 rows" in model.provenance.notes[0]


def test_a_noiseless_gaussian_process_still_equals_its_equation():
    inputs = np.random.default_rng(0).uniform(size=(300, 2))
    target = inputs @ [1, 2] + np.sin(inputs[:, 0])
    regressor = small("gpr").fit(inputs, target)
    assert_equal(saved(regressor.model_).raw(inputs), regressor.predict(inputs), target)


def test_pyearth_says_how_to_install_itself(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyearth", None)
    with pytest.raises(OptionError, match=r"plainfit\[pyearth\]"):
        make_regressor("pyearth", {}, 0).fit(X, Y)


def test_saved_models_predict_without_the_libraries_that_fitted_them(tmp_path):
    path = tmp_path / "models.json"
    path.write_text(to_json([fitted(kind).model_ for kind in ("forest", "xgboost", "gpr", "brnn")]))
    script = (
        "import sys; from plainfit.model.file import from_json\n"
        f"for model in from_json(open(sys.argv[1]).read()): model.assess({X[:9].tolist()})\n"
        "print({'numba', 'sklearn', 'sympy', 'pandas', 'xgboost'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", script, path], text=True) == "set()\n"
