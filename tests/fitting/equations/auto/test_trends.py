"""Trends that the data bear out or contradict, and inputs of two values."""

import re

import numpy as np
import pytest

from plainfit import AutoEquation
from plainfit.expression import Call, symbols_in, walk

RANDOM = np.random.default_rng(0)
X, NEW_X = RANDOM.uniform(1, 5, (200, 10)), RANDOM.uniform(1, 5, (2000, 10))
NOISE = RANDOM.normal(size=200)
FLAGS = RANDOM.integers(0, 2, (200, 4)).astype(float)
IDLE = [0] * 7


def law(X):
    return X[:, 0] ** 1.5 * X[:, 1] / X[:, 2] + 2


def rmse(predicted, measured):
    return np.sqrt(np.mean((predicted - measured) ** 2))


def opposed(fitted):
    notes = " ".join(fitted.equation_.notes)
    return re.findall(r"data run against the trend asked for in (x\d+)", notes)


@pytest.mark.parametrize("trends", [(1, 1, 1, 0), (1, 0, 0, 0), None])
@pytest.mark.parametrize("levels", [(0, 1), (2, 5)])
def test_inputs_of_two_values_interact_without_curves(trends, levels):
    inputs, exact = np.where(FLAGS, *levels[::-1]), 1 + 3 * FLAGS[:, 0] * FLAGS[:, 1] + FLAGS[:, 2]
    fitted = AutoEquation(monotone=trends).fit(inputs, exact + 0.07 * NOISE)
    assert rmse(fitted.predict(inputs), exact) < 0.04
    for step in fitted.equation_.steps:
        for node in walk(step.expression):
            if isinstance(node, Call) and node.op in ("tanh", "pow"):
                assert set(symbols_in(node)) <= {"total"}


def test_a_falling_flag_keeps_the_other_trend_just_past_one():
    target = 1 + 3 * FLAGS[:, 0] * (1 - FLAGS[:, 1]) + 0.07 * NOISE
    fitted = AutoEquation(monotone=(1, -1)).fit(FLAGS[:, :2], target)
    low, high, *at_the_edge = fitted.predict([[0, 0], [1, 0], [0, 1.1], [1.1, 1.1]])
    assert high - low == pytest.approx(3, abs=0.1)
    assert at_the_edge[1] >= at_the_edge[0]


def test_a_contradicted_trend_is_named_and_no_worse_than_dropping_the_input():
    target = law(X) + 0.3 * NOISE
    fitted = AutoEquation(monotone=[0, -1, 0, *IDLE]).fit(X, target)
    dropped = AutoEquation().fit(np.delete(X, 1, axis=1), target)
    bar = rmse(dropped.predict(np.delete(NEW_X, 1, axis=1)), law(NEW_X))
    assert rmse(fitted.predict(NEW_X), law(NEW_X)) < 1.05 * bar  # seeds differ by so much
    assert opposed(fitted) == ["x1"]


def test_the_allowed_half_of_a_valley_is_kept():
    def valley(X):
        return 2 * (X[:, 1] - 3) ** 2 + X[:, 0] * X[:, 2] / 2

    fitted = AutoEquation(monotone=[0, 1, 0, *IDLE], pick_size="best").fit(
        X, valley(X) + 0.3 * NOISE
    )
    # By hand: the nearest rising curve is level up to 4 and errs by 1.90; a level one, by 2.39.
    assert rmse(fitted.predict(NEW_X), valley(NEW_X)) < 2.1
    assert opposed(fitted) == ["x1"]


def test_reversing_every_trend_does_not_blame_the_inputs():
    fitted = AutoEquation(monotone=[-1, -1, 1, *IDLE]).fit(X, law(X) + 0.3 * NOISE)
    assert rmse(fitted.predict(NEW_X), law(NEW_X)) < 1.02 * law(NEW_X).std()
    assert opposed(fitted) == ["x0", "x1", "x2"]
    assert len(fitted.equation_.notes) == 3


def test_true_and_idle_trends_get_no_note():
    fitted = AutoEquation(monotone=[1, 1, -1, 1, -1]).fit(X[:, :5], law(X) + 0.3 * NOISE)
    assert fitted.equation_.notes == ()
