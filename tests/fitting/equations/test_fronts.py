"""What the fronts of auto, gp and mars share: the pick, the trends and the support of terms."""

from functools import partial

import numpy as np
import pytest

from plainfit import MARS, AutoEquation, MultiGeneGP
from plainfit.errors import OptionError
from plainfit.expression import parse
from plainfit.fitting.equation import accepted_range, result_of
from plainfit.fitting.equations.held_out import left_out, resting_terms
from plainfit.fitting.front import Candidate, Front, keeps_trends
from plainfit.model import Step
from shared import shared_path

KINDS = pytest.mark.parametrize(
    "kind",
    [AutoEquation, MARS, partial(MultiGeneGP, population_size=100, generations=20, random_state=0)],
    ids=["auto", "mars", "gp"],
)
RANDOM = np.random.default_rng(0)
X, NOISE = RANDOM.uniform(1, 5, (80, 3)), RANDOM.normal(size=80)


def row(text, cost, **more):
    return Candidate((Step("y", parse(text)),), cost, cost, **more)


def test_the_default_is_the_shortest_that_is_not_clearly_beaten():
    rows = [row("1", 2), row("2*x0", 1.003), row("2*x0 + x1", 1)]
    picks = [Front(rows, pick).chosen for pick in (None, "best", 1, 4, 99)]
    assert picks == [rows[1], rows[2], rows[0], rows[1], rows[2]]


def test_a_plain_equation_is_preferred_to_a_shorter_one_that_is_hardly_better():
    plain = row("2*x0 + x1", 1)
    assert Front([plain, row("x0^x1", 0.96, is_plain=False)]).chosen is plain
    assert Front([plain, row("x0^x1", 0.8, is_plain=False)]).chosen is not plain


def test_a_lead_that_comes_from_one_group_is_not_clear():
    long, uneven = row("2*x0 + x1", 0.98), np.array([0.3, -0.1, -0.1, -0.1])
    assert long.clearly_beats(row("2*x0", 1))
    assert not long.clearly_beats(row("2*x0", 1, scatter=uneven))


def test_a_beaten_reference_is_listed_but_taken_only_by_its_own_size():
    rows = [row("1", 2), row("2*x0", 1), row("2*x0 + 1", 1.5, is_reference=True)]
    assert Front(rows).rows == rows
    assert [Front(rows, size).chosen for size in (5, 6)] == [rows[2], rows[1]]


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("x0^2/x1", True),
        ("x0 - 2*ln(x1)", True),
        ("(x0 - 3)^2", False),
        ("(x0 - 3)/x1", False),  # it rises with x1 where x0 is under 3
        ("-max(0, 3 - x0)*x1", True),
        ("sin(x0)", False),
    ],
)
def test_the_proof_of_trends(text, kept):
    assert keeps_trends(parse(text), (1, -1), {"x0": (1, 5), "x1": (1, 5)}) == kept


@pytest.mark.parametrize("groups", [None, np.arange(80) % 7])
def test_errors_left_out_are_those_of_fitting_again(groups):
    basis, blocks = np.linalg.qr(X)[0].T, np.arange(80) if groups is None else groups
    errors = left_out(basis, NOISE - basis @ NOISE @ basis, groups)
    for held in (blocks == block for block in set(blocks)):
        weights = np.linalg.lstsq(X[~held], NOISE[~held])[0]
        assert errors[held] == pytest.approx(NOISE[held] - X[held] @ weights, abs=2e-3)


@pytest.mark.parametrize(("rows", "resting"), [(1, [1]), (2, [1]), (6, [])])
def test_a_term_needs_more_than_two_rows(rows, resting):
    design = np.column_stack([X[:, 0], np.arange(80) < rows])
    basis, triangle = np.linalg.qr(design)
    assert resting_terms(basis.T, triangle, design @ [1, 9] + NOISE) == resting


@KINDS
@pytest.mark.parametrize("trends", [(1, 1, -1), (-1, 0, -1)])
def test_every_row_keeps_the_trends(kind, trends):
    y = (X[:, 0] - 2.5) ** 2 + 4 * X[:, 1] / X[:, 2] + NOISE / 5
    front = kind(monotone=trends).fit(X, y).equation_.choices
    assert front.best.rmse < 0.6 * y.std()
    low, high = np.transpose([accepted_range(x.min(), x.max()) for x in X.T])
    points = low + np.random.default_rng(1).uniform(-0.2, 1.2, (100, 3)).clip(0, 1) * (high - low)
    for column in np.flatnonzero(trends):
        lines = points.repeat(30, axis=0)
        lines[:, column] = np.tile(np.linspace(low[column], high[column], 30), 100)
        for one in front.rows[1:]:
            assert (
                np.diff(result_of(one.steps, lines).reshape(100, 30)) * trends[column] > -1e-9
            ).all()


@KINDS
def test_a_steep_last_row_makes_no_spike_beside_it(kind):
    table = np.loadtxt(shared_path("cases/fitting/mars_spike.csv"), delimiter=",", skiprows=1)
    front = kind().fit(table[:, :2], table[:, 2]).equation_.choices
    # The largest value is 7.73, at (215, 6.9), and the second input has no effect.
    beside = {one: result_of(one.steps, np.array([[215, 5.9]])) for one in front.rows}
    assert 4 < beside[front.chosen] < 10
    assert max(beside.values()) < 2 * 7.73


@KINDS
def test_pick_size(kind):
    y = X[:, 0] * X[:, 1] + np.sqrt(X[:, 2]) + NOISE / 5
    short, best = (kind(pick_size=pick).fit(X, y) for pick in (9, "best"))
    assert short.equation_.choices.chosen.size <= 9 < best.equation_.choices.chosen.size
    assert short.score(X, y) < best.score(X, y)
    with pytest.raises(OptionError, match="pick_size"):
        kind(pick_size="longest").fit(X, y)
