import runpy

import numpy as np
import pytest

from black_boxes import NEW_X, X, Y, around_splits, assert_equal, fitted, saved, small
from plainfit.catalogue import load_entry
from plainfit.errors import OptionError
from plainfit.fitting.baselines.trees import leaves
from plainfit.fitting.baselines.trees.forest import Forest
from plainfit.fitting.baselines.trees.leaves import Tree
from plainfit.fitting.baselines.trees.reptree import REPTree, prune
from shared import POHANG, ROOT

POHANG_ROWS = np.loadtxt(POHANG, delimiter=",", skiprows=1, usecols=range(1, 6))
TRAINING, TEST = POHANG_ROWS[:80], POHANG_ROWS[80:]


@pytest.mark.parametrize("kind", ["forest", "xgboost", "reptree"])
def test_inputs_on_and_beside_thresholds_go_the_librarys_way(kind):
    regressor = small(kind).fit(TRAINING[:, :4], TRAINING[:, 4])
    points = around_splits(regressor.estimator_, TRAINING[:, :4])
    assert_equal(
        saved(regressor.model_).raw(points), regressor.predict(points), TRAINING[:, 4], kind
    )


def test_the_spread_is_the_sample_standard_deviation_of_the_trees():
    forest = fitted("forest")
    each = [tree.predict(forest.scaler_.inputs(NEW_X)) for tree in forest.estimator_.estimators_]
    model = saved(forest.model_)
    assert [output.name for output in model.other_outputs] == ["spread"]
    expected = np.std(forest.scaler_.result(each), axis=0, ddof=1)
    assert_equal(model.values(NEW_X)["spread"], expected, Y)


@pytest.mark.parametrize("kind", ["forest", "xgboost", "reptree"])
@pytest.mark.parametrize(
    "column", [np.logspace(-11, -3, 60), 1e9 + np.arange(60.0)], ids=["permeability", "offset"]
)
def test_columns_that_single_precision_would_blur_are_still_split(kind, column):
    model = small(kind).fit(column[:, None], 1.0 * (np.arange(60) >= 15)).model_
    assert model.raw(column[[3, 25]]) == pytest.approx([0, 1], abs=0.05)


@pytest.mark.parametrize("kind", ["forest", "xgboost"])
def test_a_trend_holds_everywhere_even_against_the_data(kind):
    model = small(kind, monotone=(1, 0, -1, 0, 0)).fit(X, Y).model_
    for column, sign in ((0, 1), (2, -1)):
        lines = np.repeat(NEW_X[:30], len(X), axis=0)
        lines[:, column] = np.tile(np.sort(X[:, column]), 30)
        rises = sign * np.diff(model.raw(lines).reshape(30, -1))
        assert rises.min() > -1e-12 and rises.max() > 0


def test_pruning_by_hand():
    # Node 1's leaves have 1 + 1 against its 2: a tie, so it goes. Node 2's have 1 + 2 against 9.
    left, right = np.array([1, 3, 5, -1, -1, -1, -1]), np.array([2, 4, 6, -1, -1, -1, -1])
    tree, allowed = Tree(left, right, left, left, left), np.ones(7, dtype=bool)
    assert prune(tree, np.array([6.0, 2, 9, 1, 1, 1, 2]), allowed).left[:3].tolist() == [1, -1, 5]
    assert prune(tree, np.array([5.0, 2, 9, 1, 1, 1, 2]), allowed).left[0] == -1


def test_backfitting_makes_each_leaf_the_mean_of_all_its_rows():
    predicted = fitted("reptree").model_.raw(X)
    assert len(set(predicted)) > 3
    for value in set(predicted):
        assert Y[predicted == value].mean() == pytest.approx(value)


def test_noise_and_small_variances_are_pruned():
    noise = np.random.default_rng(0).normal(size=len(X))
    trees = [REPTree(random_state=seed).fit(X, noise) for seed in range(9)]
    assert np.median([len(set(t.predict(X))) / t.estimator_.get_n_leaves() for t in trees]) < 1 / 3
    x = np.repeat([0.0, 1, 2, 3], 15)[:, None]
    y = np.repeat([0, 0.1, 100, 100.1], 15)
    assert len(set(REPTree().fit(x, y).predict(x))) == 2
    assert len(set(REPTree(min_variance_share=0).fit(x, y).predict(x))) == 4


def test_leaves_of_single_rows_count_as_holding_the_rows():
    assert fitted("forest").equation_.holds_rows
    assert not small("forest", min_samples_leaf=3).fit(X, Y).equation_.holds_rows


def test_a_forest_too_large_to_save_is_capped_with_a_note_or_refused(monkeypatch):
    monkeypatch.setattr(leaves, "MOST_NUMBERS", 1200)
    model = small("forest").fit(X, Y).model_
    assert len(model.tables["leaves"].values) == 100
    assert "20 leaves" in model.provenance.notes[0]
    with pytest.raises(OptionError, match="n_estimators"):
        _ = small("xgboost").fit(X, Y).model_


@pytest.mark.parametrize(
    ("kind", "chapter"), [(Forest, (0.9935, 0.8833)), (REPTree, (0.9405, 0.777))]
)
def test_twenty_seeds_come_within_002_of_the_chapters_correlations(kind, chapter):
    fits = [kind(random_state=seed).fit(TRAINING[:, :4], TRAINING[:, 4]) for seed in range(20)]
    for rows, published in zip((TRAINING, TEST), chapter, strict=True):
        found = [np.corrcoef(fit.predict(rows[:, :4]), rows[:, 4])[0, 1] for fit in fits]
        assert min(found) - 0.02 <= published <= max(found) + 0.02


def test_the_catalogues_forest_is_what_its_script_builds():
    entry = load_entry("SETTLEMENT_POHANG_FOREST")
    rebuilt = runpy.run_path(str(ROOT / "workbooks/scripts/pohang_forest.py"))["pohang_forest"]()
    assert entry.raw(POHANG_ROWS[:, :4]) == pytest.approx(rebuilt.raw(POHANG_ROWS[:, :4]))
    assert np.corrcoef(entry.predict(TRAINING[:, :4]), TRAINING[:, 4])[0, 1] > 0.9935 - 0.02
    assert "Pohang site and earthquake alone" in entry.assess(TEST[:1, :4]).status[0]
