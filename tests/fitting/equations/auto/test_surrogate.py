"""The models that the default fit copies, and their blend."""

import gc
import weakref

import numpy as np
import pytest
from sklearn.datasets import make_friedman1
from sklearn.ensemble import ExtraTreesRegressor

from plainfit.fitting.data.rows import Rows
from plainfit.fitting.equations.auto.forest import Forest
from plainfit.fitting.equations.auto.members import Member
from plainfit.fitting.equations.auto.surrogate import Surrogate

X, Y = make_friedman1(200, 5, noise=1, random_state=0)
NEW_X, NEW_Y = make_friedman1(2000, 5, random_state=1)
ROWS = Rows(X, Y, np.ones(200))


def forest(rows):
    return Forest(rows, np.random.default_rng(0))


def rms(errors):
    return np.sqrt(np.mean(errors**2))


def test_the_forest_is_as_accurate_as_scikit_learns():
    theirs = ExtraTreesRegressor(40, min_samples_leaf=2, random_state=0)
    bar = rms(theirs.fit(X[:175], Y[:175]).predict(NEW_X) - NEW_Y)  # each of ours sees 7 in 8
    assert rms(forest(ROWS).predict(NEW_X) - NEW_Y) == pytest.approx(bar, rel=0.1)


def test_a_forest_that_cannot_cut_gives_the_weighted_mean_of_the_other_groups():
    rows = Rows(np.ones((4, 1)), np.array([1.0, 5, 10, 20]), np.array([3.0, 1, 1, 4]))
    # (3*1 + 5)/4 = 2 and (10 + 4*20)/5 = 18
    grown = forest(rows._replace(groups=np.array([0, 0, 1, 1])))
    assert grown.left_out == pytest.approx([18, 18, 2, 2])
    assert grown.predict(np.array([[7.0]])) == pytest.approx([10])


@pytest.mark.parametrize("seed", range(10))
def test_a_forest_stays_within_its_targets_on_tied_and_tiny_tables(seed):
    random = np.random.default_rng(seed)
    count = random.integers(2, 40)
    inputs, target = random.integers(3, size=(count, 2)) * 1e9, random.normal(size=count)
    grown = forest(Rows(inputs, target, random.uniform(0.01, 1, count)))
    values = np.append(grown.left_out, grown.predict(random.normal(size=(50, 2)) * 1e10))
    assert target.min() - 1e-9 <= values.min() and values.max() <= target.max() + 1e-9


def blended(*errors, answer=0.0):
    surrogate = Surrogate(ROWS, np.random.default_rng(0))
    alone, spread = surrogate.predict(NEW_X), np.sqrt(surrogate.error)
    members = [Member(lambda X: np.full(len(X), answer), spread * own) for own in errors]
    surrogate.blend(members, -np.inf)
    return surrogate, alone, spread


@pytest.mark.parametrize("answer", [1e90, -np.inf, np.nan])
def test_a_member_that_runs_wild_moves_the_blend_by_under_two_errors(answer):
    errors = np.random.default_rng(1).normal(size=(2, 200))
    surrogate, alone, spread = blended(*errors, answer=answer)
    assert 0 < abs(surrogate.predict(NEW_X) - alone).max() < 2 * spread


def test_a_far_worse_member_gets_no_share():
    surrogate, alone, _ = blended(*30 * np.random.default_rng(1).normal(size=(2, 200)))
    assert surrogate.predict(NEW_X) == pytest.approx(alone)


def test_a_surrogate_is_freed_without_waiting_for_the_collector():
    gc.disable()
    try:
        watched = weakref.ref(blended(np.ones(200))[0])
        assert watched() is None
    finally:
        gc.enable()
