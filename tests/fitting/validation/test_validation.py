from dataclasses import replace

import numpy as np
import pytest

from plainfit.errors import OptionError, TableError
from plainfit.fitting.data.selection import select_dataset
from plainfit.fitting.training import Recipe, fit_rows
from plainfit.fitting.validation import parallel
from plainfit.fitting.validation.folds import make_folds
from plainfit.fitting.validation.held_out import fit_validated
from plainfit.fitting.validation.intervals import upper_fractile
from plainfit.fitting.validation.unusual import with_unusual_caution
from plainfit.model import LOWER, OK, UPPER
from plainfit.model.file import from_json, to_json
from plainfit.tables import read_table
from shared import POHANG

MARS = Recipe("mars")


def dataset_of(columns, **options):
    return select_dataset(read_table(columns), target="y", **options)


def sample(rows, seed=0, noise=lambda mean: 1.0, **options):
    random = np.random.default_rng(seed)
    a, b = random.uniform(1, 10, (2, rows))
    mean = 5 * a + b
    return dataset_of(
        {"a": a, "b": b, "y": mean + noise(mean) * random.normal(size=rows)}, **options
    )


def pohang(**options):
    return select_dataset(read_table(POHANG), target="settlement_mm", **options)


def covered(model, dataset):
    bounds = model.assess(dataset.X).others
    return (bounds[LOWER] <= dataset.y) & (dataset.y <= bounds[UPPER])


def test_held_out_predictions_and_refusals_are_those_of_each_folds_own_model():
    dataset = pohang(group="borehole")
    validated = fit_validated(dataset, MARS, "S")
    expected, refused = np.empty(100), 0
    for borehole in set(dataset.groups):
        held = dataset.groups == borehole
        model = fit_rows(dataset.take(np.flatnonzero(~held)), MARS).model("S")
        expected[held] = model.raw(dataset.X[held])
        refused += np.isnan(model.predict(dataset.X[held])).sum()
    scores = validated.model.provenance.held_out_scores
    assert validated.held_out == pytest.approx(expected, abs=0.01)  # folds are not rounded
    assert scores["rmse"] == pytest.approx(np.sqrt(np.mean((expected - dataset.y) ** 2)), rel=1e-3)
    assert scores["refused"] == refused > 0
    assert "each borehole" in validated.model.provenance.validation
    assert from_json(to_json([validated.model])) == [validated.model]


def test_categories_become_visible_comparisons_and_an_unseen_one_is_refused():
    soil, x = ["clay", "sand", "silt", "peat"] * 10, np.arange(40.0)
    shift = {"clay": 0, "sand": 100, "silt": 30, "peat": 7}
    columns = {"x": x, "soil": soil, "y": x + [shift[name] for name in soil]}
    dataset = dataset_of(columns, inputs=["x", "soil"])
    model = fit_rows(dataset.take(np.flatnonzero(np.array(soil) != "peat")), MARS).model("F")
    assert model.predict([[20, "sand"], [20, "silt"]]) == pytest.approx([120, 50], abs=1e-6)
    assert "soil peat" in model.assess([[20, "peat"]]).status[0]


def test_a_log_target_is_scored_in_logs_and_answers_in_its_own_unit():
    x = np.linspace(1, 4, 60)
    logs = x + np.random.default_rng(0).normal(0, 0.05, 60)
    dataset = dataset_of({"x": x, "y": 10**logs}, log_target=True)
    validated = fit_validated(dataset, Recipe("mars"), "F")
    result = validated.model.assess([[3.0]])
    assert result.value == pytest.approx([1000], rel=0.1)
    assert result.others[LOWER] * result.others[UPPER] == pytest.approx(result.value**2, rel=0.05)
    rmse = np.sqrt(np.mean((np.log10(validated.held_out) - logs) ** 2))
    assert validated.model.provenance.held_out_scores["rmse"] == pytest.approx(rmse)


def test_a_target_that_is_never_negative_never_is_and_nor_is_its_lower_bound():
    dataset = pohang()
    model = fit_validated(dataset, MARS, "S").model
    X = np.random.default_rng(0).uniform(dataset.X.min(axis=0), dataset.X.max(axis=0), (500, 4))
    result = model.assess(X)
    assert result.raw.min() < 0 <= np.nanmin(result.value)
    assert np.nanmin(result.others[LOWER]) == 0


def test_ten_rows_work_and_what_cannot_be_fitted_is_refused():
    assert len(fit_validated(sample(10), MARS, "F").model.other_outputs) == 2
    dataset = sample(12)
    grouped = replace(dataset, group_label="site")
    for bad, words in [
        (dataset.take(np.arange(9)), "at least 10"),
        (replace(dataset, y=np.ones(12)), "nothing to fit"),
        (replace(grouped, groups=np.array(["A"] * 12)), "same site"),
        (replace(grouped, groups=np.array(["A"] * 10 + ["B"] * 2)), "leaves 2 rows"),
    ]:
        with pytest.raises(TableError, match=words):
            fit_validated(bad, MARS, "F")
    with pytest.raises(OptionError, match="seed"):
        Recipe("mars", seed=-1)


@pytest.mark.parametrize("seed", range(3))
def test_groups_and_copies_never_straddle_folds(seed):
    copies = np.random.default_rng(seed).integers(60, size=200)
    dataset = sample(60).take(copies)
    grouped = replace(sample(200), groups=copies.astype(str), group_label="site")
    for folds in (make_folds(dataset, seed).numbers, make_folds(grouped, seed).numbers):
        assert len(set(zip(copies, folds, strict=True))) == len(set(copies))
        assert np.bincount(folds).tolist() == pytest.approx([40] * 5, abs=3)


def test_fractiles_are_ranks_of_skewed_errors_and_students_limit_of_few():
    # Of 39 errors, the 38th smallest: 38/40 = 0.95.
    assert upper_fractile(np.arange(1.0, 40) ** 8, 0.05, 39) == pytest.approx(38.0**8)
    # Tables of Student's t give 1.812 for 10 degrees of freedom.
    errors = np.array([-1.0, 1.0] * 5) * np.sqrt(2 / np.pi)  # the mean size of normal errors
    assert upper_fractile(errors, 0.05, 10) == pytest.approx(1.812, abs=0.001)


def test_the_interval_widens_only_where_the_errors_grow():
    def growing(mean):
        return 0.1 * mean

    steady = fit_validated(sample(600), MARS, "F").model
    bounds = steady.assess([[2, 2], [9, 9]]).others
    assert bounds[UPPER] - bounds[LOWER] == pytest.approx([2 * 1.645] * 2, rel=0.1)
    assert np.ptp(bounds[UPPER] - bounds[LOWER]) < 1e-9
    model, new = fit_validated(sample(600, 0, growing), MARS, "F").model, sample(4000, 1, growing)
    for rows in (new.X[:, 0] < 4, new.X[:, 0] > 7):
        assert covered(model, new)[rows].mean() == pytest.approx(0.9, abs=0.04)


def cautioned(X):
    columns = {f"v{n}": column for n, column in enumerate(X.T)}
    dataset = dataset_of(columns | {"y": X[:, 0] + 1000}, inputs=list(columns))
    model = fit_rows(dataset, MARS).model("F")
    inputs = tuple(replace(item, unused=False) for item in model.inputs)
    return with_unusual_caution(replace(model, inputs=inputs), dataset.X)


def test_the_distance_is_mahalanobis():
    covariance = [[1, 0.8, -0.5], [0.8, 1, -0.1], [-0.5, -0.1, 1]]
    X = np.random.default_rng(0).multivariate_normal([0, 0, 0], covariance, 400)
    X = X * [1e-4, 1, 50] + [0, -3, 5e6]
    centred = X - X.mean(axis=0)
    expected = np.sqrt(np.einsum("ij,jk,ik->i", centred, np.linalg.inv(np.cov(X.T)), centred))
    assert cautioned(X).values(X)["distance"] == pytest.approx(expected, abs=0.03)


@pytest.mark.parametrize(("rows", "others"), [(12, 0), (200, 2), (30, 60), (2000, 40)])
def test_an_odd_combination_is_cautioned_and_the_data_are_not(rows, others):
    random = np.random.default_rng(rows)
    depth = np.linspace(1, 20, rows)
    stress = 9 * depth + random.normal(0, 1, rows)
    X = np.column_stack([depth, stress, depth, np.full(rows, 7.0), random.random((rows, others))])
    model = cautioned(X)
    assert np.mean(np.array(model.assess(X).status) != OK) <= 0.002
    odd = X.mean(axis=0)
    odd[:3] = 3, 150, 3
    assert "combination" in model.assess([odd]).status[0]
    assert len(model.steps) - len(model.equation) <= 13


@pytest.mark.parametrize("stopped_fit", [1, 3])
def test_ctrl_c_keeps_the_model_and_claims_no_held_out_score(monkeypatch, stopped_fit):
    fits = []

    def fit_and_stop(recipe, dataset):
        fits.append(fit_rows(dataset, recipe))
        fits[-1].regressor.interrupted_ = len(fits) == stopped_fit
        return fits[-1]

    monkeypatch.setattr(Recipe, "fit", fit_and_stop)
    validated = fit_validated(sample(40), MARS, "F", jobs=1)
    assert len(fits) == stopped_fit
    assert validated.held_out is None
    assert not validated.model.provenance.held_out_scores
    assert not validated.model.other_outputs
    assert "cross-validation was skipped" in validated.model.provenance.notes[-1]


def test_quick_work_starts_no_worker(monkeypatch):
    monkeypatch.setattr("joblib.Parallel", None)
    assert parallel.run_all([int, float], "Working", None) == [0, 0]
    with pytest.raises(OptionError, match="jobs"):
        parallel.run_all([int], "Working", 0)
