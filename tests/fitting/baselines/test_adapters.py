import sys

import numpy as np
import pandas as pd
import pytest
from gplearn.genetic import SymbolicRegressor
from scipy.sparse import csr_matrix
from sklearn import ensemble, linear_model, svm
from sklearn.base import clone
from sklearn.compose import TransformedTargetRegressor as Transformed
from sklearn.gaussian_process import GaussianProcessRegressor as Process
from sklearn.gaussian_process import kernels
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsRegressor
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    MaxAbsScaler,
    MinMaxScaler,
    Normalizer,
    RobustScaler,
    StandardScaler,
)
from sklearn.tree import DecisionTreeRegressor
from xgboost import XGBRegressor, XGBRFRegressor

from black_boxes import NEW_X, X, Y, around_splits, assert_equal, saved, small
from plainfit import from_estimator
from plainfit.errors import ModelError, TableError
from shared import ROOT

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

TREES = [
    DecisionTreeRegressor(random_state=0),
    ensemble.RandomForestRegressor(4, random_state=0),
    ensemble.ExtraTreesRegressor(4, max_leaf_nodes=20, random_state=0),
    ensemble.GradientBoostingRegressor(n_estimators=20, loss="huber", random_state=0),
    ensemble.GradientBoostingRegressor(n_estimators=5, init="zero", random_state=0),
    XGBRegressor(n_estimators=20, n_jobs=1),
    XGBRegressor(n_estimators=20, n_jobs=1, tree_method="exact", gamma=20),
    XGBRFRegressor(n_estimators=5, n_jobs=1),
]
KERNELS = [
    2.0 * kernels.RBF([1, 2, 3, 4, 5]) + kernels.WhiteKernel(0.1),
    *(kernels.Matern(2, nu=nu) * 3 for nu in (0.5, 1.5, 2.5, np.inf)),
    kernels.RationalQuadratic(2, 0.7) + kernels.DotProduct(0.5) + 4,
]
OTHERS = [
    linear_model.LinearRegression(fit_intercept=False),
    linear_model.RidgeCV(),
    linear_model.Lasso(0.1),
    linear_model.BayesianRidge(),
    svm.LinearSVR(random_state=0),
    svm.NuSVR(),
    svm.SVR(epsilon=1000),  # no support vectors
    *(svm.SVR(kernel=kernel, coef0=0.5) for kernel in ("rbf", "linear", "poly", "sigmoid")),
    *(Process(kernel, alpha=0.01, optimizer=None, normalize_y=True) for kernel in KERNELS),
    Process(alpha=0.1, optimizer=None),
    *(
        MLPRegressor(hidden_layer_sizes=4, activation=name, max_iter=20, random_state=0)
        for name in ("tanh", "relu", "logistic", "identity")
    ),
    SymbolicRegressor(population_size=30, generations=2, random_state=0),
]


def name_of(estimator):
    return type(estimator).__name__


def assert_converts(estimator, points=NEW_X, kind=""):
    model = saved(from_estimator(estimator, X, Y))
    assert_equal(model.raw(points), estimator.predict(points), Y, kind)


@pytest.mark.parametrize("estimator", TREES, ids=name_of)
def test_trees_on_and_beside_their_thresholds(estimator):
    estimator = clone(estimator).fit(X, Y)
    assert_converts(estimator, around_splits(estimator, X), name_of(estimator))


@pytest.mark.parametrize("estimator", TREES + OTHERS, ids=name_of)
def test_after_a_scaler(estimator):
    pipeline = make_pipeline(StandardScaler(), clone(estimator)).fit(X, Y)
    assert_converts(pipeline, kind=name_of(estimator))


@pytest.mark.parametrize(
    "scalers",
    [
        [],
        [MinMaxScaler((-1, 1))],
        [StandardScaler(with_mean=False), "passthrough", RobustScaler()],
        [make_pipeline(StandardScaler(with_std=False), MaxAbsScaler())],
    ],
)
def test_each_scaler_and_chains_of_them(scalers):
    assert_converts(make_pipeline(*scalers, svm.SVR()).fit(X, Y))


def test_estimators_fitted_in_single_precision_or_with_blanks():
    assert_converts(make_pipeline(MinMaxScaler(), linear_model.Ridge()).fit(X.astype("f4"), Y))
    gappy = np.where((Y > 18)[:, None] & (np.arange(5) == 3), np.nan, X)
    assert_converts(DecisionTreeRegressor(random_state=0).fit(gappy, Y))
    assert_converts(XGBRegressor(n_estimators=5, n_jobs=1).fit(gappy, Y), kind="xgboost")


def test_py_earth():
    earth = pytest.importorskip("pyearth").Earth
    assert_converts(earth(max_degree=2, feature_importance_type="gcv").fit(X, Y))
    assert_converts(make_pipeline(StandardScaler(), earth(max_degree=2)).fit(X, Y))
    with pytest.raises(ModelError, match="smooth"):
        from_estimator(earth(smooth=True).fit(X, Y), X, Y)
    with pytest.raises(ModelError, match="not been fitted"):
        from_estimator(earth(), X, Y)


def test_early_stopping_leaves_out_the_later_trees():
    booster = XGBRegressor(early_stopping_rounds=3, learning_rate=0.8, n_jobs=1)
    booster.fit(X[:60], Y[:60], eval_set=[(X[60:], Y[60:])], verbose=False)
    assert booster.best_iteration + 1 < booster.get_booster().num_boosted_rounds()
    assert_converts(booster, kind="xgboost")


def test_a_data_frame_gives_names_ranges_and_scores():
    frame = pd.DataFrame({"depth": [1, 2, 3, 4], "N": [5, 3, 8, 9]})
    target = (2 * frame.depth + 1).rename("Su")
    model = from_estimator(
        linear_model.LinearRegression().fit(frame, target), frame, target, name="SU"
    )
    assert (model.signature, model.output.label) == ("SU(depth, N)", "Su")
    assert model.inputs[0].range == (1, 4)
    assert model.provenance.training_scores["r2"] == pytest.approx(1)
    importances = model.provenance.importances["standardised coefficient"]
    assert importances == pytest.approx({"depth": 1, "N": 0})


class Clipped(linear_model.Ridge):
    def predict(self, X):
        return np.minimum(super().predict(X), 15)


@pytest.mark.parametrize(
    ("estimator", "words"),
    [
        (KNeighborsRegressor(), "KNeighborsRegressor is not supported"),
        (linear_model.PoissonRegressor(), "not supported"),
        (GridSearchCV(linear_model.Ridge(), {"alpha": [1]}), "best_estimator_"),
        (make_pipeline(Normalizer(), linear_model.Lasso()), "Normalizer"),
        (Transformed(func=np.sqrt, inverse_func=np.square), "transform of the target"),
        (make_pipeline(MinMaxScaler(clip=True), linear_model.Ridge()), "clip"),
        (Process(kernels.Matern(nu=0.7), optimizer=None), "kernel"),
        (svm.SVR(kernel=lambda a, b: a @ b.T * 0), "kernel"),
        (XGBRegressor(n_estimators=2, objective="reg:gamma"), "reg:gamma"),
        (XGBRegressor(n_estimators=2, booster="gblinear"), "gblinear"),
        (XGBRegressor(n_estimators=2, missing=0), "missing=0"),
        (XGBRegressor(n_estimators=0), "no trees"),
        (XGBRegressor(n_estimators=3, booster="dart", rate_drop=1), "dart"),
        (Clipped(), "would not equal the estimator: for row"),
    ],
)
def test_anything_else_is_refused(estimator, words):
    with pytest.raises(ModelError, match=words):
        from_estimator(estimator.fit(X, Y), X, Y)


@pytest.mark.parametrize("estimator", [svm.SVR(), Process(), XGBRegressor(), small("forest")])
def test_an_unfitted_estimator_is_refused(estimator):
    with pytest.raises(ModelError, match="not been fitted"):
        from_estimator(estimator, X, Y)


def test_an_estimator_fitted_to_a_sparse_matrix_is_refused():
    with pytest.raises(ModelError, match="sparse"):
        from_estimator(svm.SVR().fit(csr_matrix(X), Y), X, Y)


def test_an_unpruned_earth_is_converted():
    earth = pytest.importorskip("pyearth").Earth(enable_pruning=False, max_terms=5).fit(X, Y)
    assert_equal(from_estimator(earth, X, Y).raw(NEW_X), earth.predict(NEW_X), Y)


def test_xgboost_that_cannot_load_is_one_plain_line_and_does_not_stop_compare(
    cli, monkeypatch, tmp_path
):
    # As on macOS without libomp, where the import raises XGBoostError, a ValueError.
    (tmp_path / "xgboost.py").write_text("raise ValueError('libxgboost.dylib\\nLikely causes')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "xgboost")
    table = ROOT / "workbooks" / "pohang.csv", "--target", "settlement_mm"
    fit = cli("fit", *table, "--model", "xgboost", "-o", tmp_path / "model.json")
    compare = cli("compare", *table, "--models", "xgboost,ridge", "--jobs", 1)
    assert (fit.code, compare.code) == (2, 0)
    assert "brew install libomp" in fit.err
    assert "brew install libomp" in compare.err + compare.out
    assert "ridge" in compare.out


def test_the_wrong_things_and_the_wrong_data_are_refused():
    ridge = linear_model.Ridge().fit(X, Y)
    for thing in (None, "ridge", linear_model.Perceptron().fit(X, Y > 15)):
        with pytest.raises(ModelError, match="not supported"):
            from_estimator(thing, X, Y)
    with pytest.raises(ModelError, match="several targets"):
        from_estimator(linear_model.Ridge().fit(X, np.column_stack([Y, Y])), X, Y)
    for inputs, target in ((X[:, :3], Y), (X, Y[:5]), (X * np.nan, Y)):
        with pytest.raises(TableError):
            from_estimator(ridge, inputs, target)
