import json

import numpy as np
import pytest
from scipy.optimize import curve_fit

from plainfit.expression import evaluate, parse
from plainfit.fitting.constants.errors import uncertainty
from plainfit.fitting.constants.fit import LeastSquares, Unknown
from plainfit.fitting.constants.program import Program
from plainfit.fitting.constants.robust import robust_fit
from plainfit.fitting.data.rows import Rows
from plainfit.model import Step
from shared import shared_path


def problem(text, *unknowns):
    unknowns = [Unknown(u) if isinstance(u, str) else u for u in unknowns]
    return LeastSquares([Step("y", parse(text))], ["x"], unknowns)


def rows_of(x, y, weights=None):
    return Rows(x[:, None], y, np.ones(len(y)) if weights is None else weights)


@pytest.mark.parametrize(
    "text",
    [
        "a*exp(-b*x)/(1 + a*x) - sqrt(b + x)^a",
        "ln(a + x)*log10(b*x) + sin(a*x)*cos(b) + tan(a/9) + atan(b*x) - tanh(a*a*x)",
        "max(a*x, b) + min(a, b*x, 2) + abs(a - x)",
        "if(x > 1.5, a*ln(b*(x - 1.5)), a*b*x)",
    ],
)
def test_slopes_equal_differences(text):
    x, values, node = np.linspace(0.6, 3, 9), np.array([[1.3, 0.8], [0.4, 2.1]]), parse(text)
    with np.errstate(all="ignore"):
        results, slopes = Program([Step("y", node)], "ab", {"x": x}).run(values, [0, 1])

    def at(pair):
        return evaluate(node, {"x": x, "a": pair[0], "b": pair[1]})

    for pair, result, own in zip(values, results, slopes, strict=True):
        assert result == pytest.approx(at(pair))
        differences = [(at(pair + h) - at(pair - h)) / 2e-6 for h in 1e-6 * np.eye(2)]
        assert own == pytest.approx(np.array(differences), rel=1e-5, abs=1e-7)


@pytest.mark.parametrize("started", [False, True])
def test_nist_certified_values(started):
    for name, wanted in json.loads(shared_path("reference/nist.json").read_text()).items():
        x, y = np.loadtxt(shared_path(f"data/nist/{name}.csv"), delimiter=",", skiprows=1).T
        text = wanted["equation"].removeprefix("y = ").replace("pi", "pi()")
        constants = wanted["constants"]
        unknowns = [Unknown(n, c["start_2"] if started else np.nan) for n, c in constants.items()]
        found = problem(text, *unknowns).fit(rows_of(x, y))
        errors = uncertainty(found, np.ones(len(y))).standard_errors
        # Lanczos1's residuals are 1e-13 of its values, so doubles hold only three of their digits.
        assert sum(found.residuals**2) == pytest.approx(wanted["rss"], rel=1e-6, abs=0), name
        order = list if started else sorted
        for ours, key in ((found.values, "value"), (errors, "standard_error")):
            theirs = order(c[key] for c in constants.values())
            assert order(ours) == pytest.approx(theirs, rel=1e-5, abs=0), name


@pytest.mark.parametrize("text", ["a*x + b", "if(x > 9, ln(-x), max(a*x, -9) + b*sqrt(x)^2/x)"])
def test_a_nearly_exact_fit_has_the_errors_of_its_typed_digits(text):
    # By hand: the slips of 1e-14 add to nothing, with or without x, so they are the residuals.
    x = np.array([0.1, 0.2, 0.3, 0.4])
    y = np.array([1.30000000000001, 1.59999999999999, 1.89999999999999, 2.20000000000001])
    found = problem(text, *"ab").fit(rows_of(x, y))
    assert found.residuals == pytest.approx([1e-14, -1e-14, -1e-14, 1e-14], rel=1e-6, abs=0)
    error = uncertainty(found, np.ones(4)).standard_errors[0]
    assert error == pytest.approx(np.sqrt(4e-28 / 2 / 0.05), rel=1e-6, abs=0)


def test_more_digits_do_not_move_a_row_across_a_condition():
    x = np.arange(1.0, 7.0)  # in doubles, 0.1*3 is above 0.3
    steps = [Step("t", parse("0.1*x")), Step("y", parse("if(t > 0.3, a, b)"))]
    found = LeastSquares(steps, ["x"], [Unknown("a"), Unknown("b")]).fit(rows_of(x, 2.0 + (x < 3)))
    assert found.residuals == pytest.approx(np.zeros(6), abs=1e-14)


@pytest.mark.parametrize(("across", "up"), [(1, 1), (1e6, 1e-7), (1e-5, 1e9)])
def test_units_play_no_part(across, up):
    x = np.linspace(400, 500, 40) * across
    y = up * (3 * np.exp(-(((x - 431 * across) / (6 * across)) ** 2)) + 0.5)
    found = problem("a*exp(-((x - b)/c)^2) + d", *"abcd").fit(rows_of(x, y))
    assert found.values == pytest.approx([3 * up, 431 * across, 6 * across, 0.5 * up], rel=1e-8)


def test_weighted_fit_agrees_with_scipy():
    rng = np.random.default_rng(0)
    x, spread = np.linspace(1, 9, 25), rng.uniform(0.05, 0.4, 25)
    y = 4 * x / (2 + x) + rng.normal(0, spread)
    values, covariance = curve_fit(lambda x, a, b: a * x / (b + x), x, y, [4, 2], spread)
    found = problem("a*x/(b + x)", *"ab").fit(rows_of(x, y, spread**-2))
    assert found.values == pytest.approx(values, rel=1e-5)
    assert uncertainty(found, spread**-2).covariance == pytest.approx(covariance, rel=1e-4)


def test_a_bound_holds_its_constant_and_the_others_adjust():
    x = np.linspace(1, 9, 12)
    y = 2 * x - 3 + np.sin(5 * x)
    found = problem("a*x + b", "a", Unknown("b", low=0)).fit(rows_of(x, y))
    assert found.values == pytest.approx([x @ y / (x @ x), 0])  # a line through the origin
    assert uncertainty(found, np.ones(12)).held.tolist() == [False, True]


def test_grouped_errors_are_the_jackknife_and_cover():
    covered = 0
    for seed in range(200):
        rng, groups = np.random.default_rng(seed), np.repeat(np.arange(10), 8)
        x = rng.normal(size=10)[groups] + rng.normal(0, 0.3, 80)
        y = 2 * x + rng.normal(size=10)[groups] + rng.normal(0, 0.3, 80)
        found = problem("a*x + b", *"ab").fit(rows_of(x, y))
        errors = uncertainty(found, np.ones(80), groups)
        covered += abs(found.values[0] - 2) < errors.margins[0]
    moves = [np.polyfit(x[groups != g], y[groups != g], 1) - found.values for g in range(10)]
    assert errors.standard_errors == pytest.approx(np.sqrt(0.9 * np.square(moves).sum(axis=0)))
    assert 180 <= covered <= 198


def test_only_the_constants_that_cancel_lose_their_errors():
    x = np.linspace(1, 9, 12)
    y = 2 * x + 1 + np.sin(5 * x)
    errors = uncertainty(problem("a*b*x + c", *"abc").fit(rows_of(x, y)), np.ones(12))
    assert errors.tangled.tolist() == [True, True, False]
    assert errors.covariance[2, 2] == pytest.approx(np.polyfit(x, y, 1, cov=True)[1][1, 1])


def test_gross_errors_hardly_move_a_robust_fit():
    x = np.linspace(0.2, 6, 40)
    clean = 5 * np.exp(-0.7 * x) + 1 + np.random.default_rng(0).normal(0, 0.05, 40)
    y = clean * np.where(np.isin(np.arange(40), [0, 17, 33]), 10, 1)
    decay = problem("a*exp(-b*x) + c", *"abc")
    wanted, found = decay.fit(rows_of(x, clean)), robust_fit(decay, rows_of(x, y))
    errors = uncertainty(wanted, np.ones(40)).standard_errors
    assert (np.abs(found.values - wanted.values) < 1.5 * errors).all()
    assert uncertainty(found, np.ones(40)).standard_errors == pytest.approx(errors, rel=0.4)


def test_a_limit_lies_midway_and_a_fold_does_not_inherit_it():
    x = np.arange(1.0, 21)
    rows, step = rows_of(x, np.where(x < 10.5, 1.0, 3.0)), problem("if(x < p, a, b)", *"pab")
    found = step.fit(rows)
    assert found.values == pytest.approx([10.5, 1, 3], abs=0.1)
    fold = step.refit(rows.take((x < 11) | (x > 15)), found.minima.values)
    assert fold.values[0] == pytest.approx(13, abs=0.5)


def test_rows_that_no_constants_can_define():
    rows = rows_of(np.array([3.0, 0, 5, -1, 2]), np.ones(5))
    assert problem("a*ln(x)", "a").undefined(rows).tolist() == [1, 3]
    assert problem("a*ln(x - b)", *"ab").undefined(rows).tolist() == []
