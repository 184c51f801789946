"""Polynomials, transformed targets, histogram boosting and deep networks equal their library."""

import numpy as np
import openpyxl
import pandas as pd
import pytest
from sklearn.compose import TransformedTargetRegressor as Transformed
from sklearn.ensemble import HistGradientBoostingRegressor as Histogram
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from sklearn.svm import SVR

import plainfit
from black_boxes import NEW_X, X, Y, assert_equal, saved
from engines import IronCalc, assert_recalculates, typed_call
from plainfit.errors import ModelError
from plainfit.expression import to_text

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def network(sizes, activation):
    layers = MLPRegressor(
        hidden_layer_sizes=sizes, activation=activation, max_iter=15, random_state=0
    )
    return make_pipeline(StandardScaler(), layers)


ESTIMATORS = {
    "POLY": make_pipeline(PolynomialFeatures(2), Ridge(solver="svd")),
    "SCALED_POLY": make_pipeline(
        StandardScaler(), PolynomialFeatures(3), StandardScaler(), Ridge()
    ),
    "POLY_SVR": make_pipeline(PolynomialFeatures(interaction_only=True), StandardScaler(), SVR()),
    "LOGGED": Transformed(LinearRegression(), func=np.log, inverse_func=np.exp),
    "LOGGED_POLY": Transformed(
        make_pipeline(StandardScaler(), PolynomialFeatures(2), Ridge()),
        func=np.log10,
        inverse_func=lambda y: 10**y,
    ),
    "LOGGED_FOREST": make_pipeline(
        StandardScaler(),
        Transformed(RandomForestRegressor(3, random_state=0), func=np.log1p, inverse_func=np.expm1),
    ),
    "SCALED_TARGET": Transformed(network((4, 3), "tanh"), transformer=StandardScaler()),
    "HISTOGRAM": Histogram(max_iter=10, min_samples_leaf=5),
    "POISSON_TREES": make_pipeline(StandardScaler(), Histogram(max_iter=5, loss="poisson")),
    "DEEP": network((6, 5, 4), "relu"),
    "DEEP_LOGISTIC": network((5, 3), "logistic"),
}


@pytest.fixture(scope="module")
def models():
    return {
        name: saved(plainfit.from_estimator(estimator.fit(X, Y), X, Y, name=name))
        for name, estimator in ESTIMATORS.items()
    }


@pytest.mark.parametrize("name", ESTIMATORS)
def test_in_python(models, name):
    assert_equal(models[name].raw(NEW_X), ESTIMATORS[name].predict(NEW_X), Y)


def test_in_the_workbook(models, tmp_path):
    path = plainfit.export(list(models.values()), tmp_path / "all.xlsx", rows=2)
    iron, sheets = IronCalc(path), openpyxl.load_workbook(path, data_only=True)
    for name, estimator in ESTIMATORS.items():
        found = iron.call(*(typed_call(f"{name}_RAW", row) for row in X[:3]))
        assert_equal(found, estimator.predict(X[:3]), Y)
        *case, result = (cell.value for cell in sheets[f"Calc {name}"][5][:6])
        assert_equal([result], estimator.predict([case]), Y)
    assert_recalculates(path)


def test_histogram_boosting_compares_in_double_precision(models):
    estimator, rows = ESTIMATORS["HISTOGRAM"], []
    for (tree,) in estimator._predictors:
        for number, node in enumerate(tree.nodes[tree.nodes["is_leaf"] == 0]):
            for factor in (1 - 1e-12, 1, 1 + 1e-12):
                rows.append(X[number].copy())
                rows[-1][node["feature_idx"]] = node["num_threshold"] * factor
    assert_equal(models["HISTOGRAM"].raw(np.array(rows)), estimator.predict(np.array(rows)), Y)


def test_categories_in_histogram_boosting_are_refused():
    codes = np.column_stack([np.arange(len(Y)) % 3, X])
    with pytest.raises(ModelError, match="categories"):
        plainfit.from_estimator(Histogram(categorical_features=[0]).fit(codes, Y), codes, Y)


def test_a_polynomial_reads_as_one_in_the_frames_names():
    frame = pd.DataFrame({"depth": [1, 2, 3, 4, 5, 7, 2], "y": [5, 3, 8, 9, 1, 2, 6]})
    target = 1 + frame.depth * frame.y
    pipeline = make_pipeline(PolynomialFeatures(include_bias=False), LinearRegression())
    model = plainfit.from_estimator(pipeline.fit(frame, target), frame, target)
    (step,) = model.steps
    assert "depth^2" in to_text(step.expression)
    assert model.raw([[2.5, 4]]) == pytest.approx([11])


def test_a_log_target_is_scored_in_logarithms(models):
    errors = np.log10(ESTIMATORS["LOGGED"].predict(X) / Y)
    rmse = models["LOGGED"].provenance.training_scores["rmse"]
    assert rmse == pytest.approx(np.sqrt(np.mean(errors**2)))
