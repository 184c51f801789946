import functools
import re
import subprocess
import sys

import numpy as np
import pytest
from sklearn.datasets import make_friedman1
from sklearn.utils.estimator_checks import parametrize_with_checks

import plainfit
from plainfit import AutoEquation
from plainfit.errors import OptionError
from plainfit.expression import evaluate, parse, terms_of, to_text
from plainfit.fitting.equation import accepted_range
from plainfit.fitting.equations.auto import AutoFitter
from plainfit.fitting.equations.auto.features import columns_of
from plainfit.printing.excel.formula import cell_formula
from shared import POHANG, shared_path

BOX = np.random.default_rng(0).uniform(1, 5, (60, 4))
X, Y = make_friedman1(150, 6, noise=1, random_state=0)
NEW_X, NEW_Y = make_friedman1(1000, 6, random_state=1)
POHANG_ROWS = np.loadtxt(POHANG, delimiter=",", skiprows=1, usecols=range(1, 6))


def from_zero(equation):
    return re.sub(r"x_(\d+)", lambda found: f"x{int(found[1]) - 1}", equation)


def whole(regressor):
    (chosen,) = (point for point in regressor.equation_.front if point.chosen)
    return from_zero(chosen.equation)


def rmse(predicted, measured):
    return np.sqrt(np.mean((predicted - measured) ** 2))


def accepted_points(inputs, count):
    """Anywhere that the checks accept, with many on its faces and corners."""
    low, high = np.transpose([accepted_range(c.min(), c.max()) for c in inputs.T])
    shares = np.random.default_rng(1).uniform(-0.2, 1.2, (count, len(low))).clip(0, 1)
    return low + shares * (high - low), low, high


@parametrize_with_checks([AutoEquation(max_terms=4, max_length=150)])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "law", ["2 + 3*x0 - x1", "1.5*x0^2*x1*x2^(-0.5)", "x1 + 2*max(0, x0 - 3)", "x2 + x1*x0"]
)
def test_an_exact_law_comes_back_with_its_own_constants(law):
    fitted = AutoEquation().fit(BOX, evaluate(parse(law), columns_of(BOX)))
    assert len(whole(fitted)) <= len(law) + 2
    beyond = columns_of(3 * BOX)
    assert fitted.predict(3 * BOX) == pytest.approx(evaluate(parse(law), beyond), rel=1e-12)


def test_it_sees_through_noise_in_few_digits():
    fitted = AutoEquation().fit(X, Y)
    assert rmse(fitted.predict(NEW_X), NEW_Y) < 0.7  # the noise in its rows is 1
    numbers = re.findall(r"(?<![x\d.])\d[\d.]*", whole(fitted))
    assert max(len(number.replace(".", "").strip("0")) for number in numbers) <= 5


def test_it_beats_earth_on_a_suite_table():
    table = np.loadtxt(shared_path("data/suite/concrete_slump.csv"), delimiter=",", skiprows=1)
    held = np.random.RandomState(0).permutation(len(table)) % 5 == 0
    fitted = AutoEquation().fit(table[~held, :-1], table[~held, -1])
    # Half of earth's 1.8272 in reference/suite_rmse.csv
    assert rmse(fitted.predict(table[held, :-1]), table[held, -1]) < 0.91


@pytest.mark.parametrize("seed", range(5))
def test_noise_gives_a_constant_and_says_so(seed):
    noise = np.random.default_rng(seed + 10).normal(10, 1, 60)
    fitted = AutoEquation().fit(BOX, noise)
    assert float(whole(fitted)) == pytest.approx(noise.mean(), abs=0.1)
    assert "constant" in fitted.equation_.notes[0]


@pytest.mark.parametrize(
    ("inputs", "target", "trends"),
    [
        (POHANG_ROWS[:, :4], POHANG_ROWS[:, 4], (0, 0, -1, 1)),  # the data fall with CSR
        (POHANG_ROWS[:, :4], POHANG_ROWS[:, 4], (-1, 1, -1, -1)),
        (X, Y, (1, 1, 1, 0, 0, -1)),  # Friedman's function turns in the first three
        (X - 0.5, Y - 15, (1, 0, -1, 1, 0, 0)),
        (BOX, np.exp(np.sin(BOX[:, 0]) * BOX[:, 1]) / BOX[:, 2], (-1, 1, -1, 0)),
        (BOX, (BOX[:, 0] - 2) * (BOX[:, 1] - 2), (1, 0, 0, 0)),
    ],
)
def test_trends_hold_everywhere_that_the_checks_accept(inputs, target, trends):
    fitted = AutoEquation(monotone=trends).fit(inputs, target)
    assert fitted.score(inputs, target) > 0.5
    points, low, high = accepted_points(inputs, 300)
    for column in np.flatnonzero(trends):
        lines = points.repeat(60, axis=0)
        lines[:, column] = np.tile(np.linspace(low[column], high[column], 60), 300)
        values = fitted.predict(lines).reshape(300, 60)
        assert (np.diff(values) * trends[column] >= -1e-12 * abs(values).max()).all()


def test_a_target_with_zeros_is_clamped_in_a_visible_step():
    fitted = AutoEquation().fit(BOX, np.maximum(BOX[:, 0] + BOX[:, 1] - 4, 0))
    assert to_text(fitted.equation_.steps[-1].expression) == "max(0, total)"


def test_a_positive_target_is_refused_and_not_clamped_where_it_would_be_negative():
    line = np.arange(20.0)[:, None] + 10
    model = AutoEquation().fit(line, line[:, 0] - 9.5).model_
    assert model.raw([[9]]) == pytest.approx(-0.5)
    assert np.isnan(model.predict([[9]]))


@pytest.mark.parametrize(("terms", "length"), [(1, 2000), (3, 2000), (30, 30), (30, 200)])
def test_size_limits_are_obeyed(terms, length):
    node = parse(whole(AutoEquation(terms, length).fit(X, Y - 15)))
    assert len(terms_of(node)) <= terms
    assert len(cell_formula(node, {f"x{n}": "$B$12" for n in range(6)})) < length


def test_a_length_limit_keeps_the_digits_of_a_far_origin():
    random = np.random.default_rng(0)
    metres = random.uniform(0, 50, (200, 2))
    y = np.sin(metres[:, 0] / 12) * metres[:, 1] / 10 + random.normal(0, 0.05, 200)
    northings = metres + np.array([5.4e6, 0])
    assert AutoEquation(max_length=300).fit(northings, y).score(northings, y) > 0.99


def test_the_trade_off_lists_equations_with_their_own_errors():
    fitted = AutoEquation().fit(np.column_stack([np.ones(150), X]), Y)
    front, values = fitted.equation_.front, columns_of(np.column_stack([np.ones(150), X]))
    assert len(front) > 4
    assert [point.size for point in front] == sorted(point.size for point in front)
    for point in front:
        assert rmse(evaluate(parse(from_zero(point.equation)), values), Y) == pytest.approx(
            point.rmse
        )


@pytest.mark.parametrize(("scale", "shift"), [(1e8, 0), (1e-8, 0), (1, 1e8), (-1, 0)])
def test_units_do_not_spoil_the_fit(scale, shift):
    fitted = AutoEquation().fit(X * scale + shift, Y / scale + shift)
    assert fitted.score(NEW_X * scale + shift, NEW_Y / scale + shift) > 0.9


def test_the_same_rows_give_the_same_equation_in_any_order():
    target = np.sin(BOX[:, 0]) * BOX[:, 1] + Y[:60] / 20
    assert whole(AutoEquation().fit(BOX, target)) == whole(
        AutoEquation().fit(BOX[::-1], target[::-1])
    )


def test_light_rows_hardly_count():
    spoiled, weights = Y.copy(), np.ones(150)
    spoiled[:15], weights[:15] = 40, 1e-6
    assert AutoEquation().fit(X, spoiled, weights).score(NEW_X, NEW_Y) > 0.9


def test_a_large_table_is_fitted_directly():
    inputs, target = make_friedman1(7000, 6, noise=1, random_state=2)
    assert rmse(AutoEquation(pick_size="best").fit(inputs, target).predict(NEW_X), NEW_Y) < 0.25


def test_the_useful_inputs_are_found_among_many():
    inputs = np.random.default_rng(3).uniform(-1, 1, (120, 60))
    fitted = AutoEquation().fit(inputs, 3 * inputs[:, 57] + abs(inputs[:, 41]))
    assert set(re.findall(r"x\d+", whole(fitted))) == {"x41", "x57"}
    assert fitted.equation_.notes[-1].startswith("The equation turns: it is lowest near x41 = ")


@pytest.mark.parametrize(
    "setting",
    [{"max_terms": 31}, {"max_length": 5}, {"monotone": (1,)}, {"monotone": (2, 0, 0, 0)}],
    ids=str,
)
def test_bad_settings_are_named(setting):
    with pytest.raises(OptionError, match=next(iter(setting))):
        AutoEquation(**setting).fit(BOX, BOX[:, 0])


def test_groups_keep_a_site_effect_out_of_the_equation():
    # Each site has its own offset, and a second input that identifies it but causes nothing.
    random = np.random.default_rng(4)
    sites = np.arange(96) // 8
    inputs = np.column_stack([random.uniform(0, 4, 96), random.uniform(0, 4, 12)[sites]])
    target = 2 * inputs[:, 0] + random.normal(size=12)[sites] + random.normal(size=96) / 20
    misled, told = (AutoEquation().fit(inputs, target, groups=g) for g in (None, sites))
    new = random.uniform(0.5, 3.5, (500, 2))
    assert rmse(told.predict(new), 2 * new[:, 0]) < rmse(misled.predict(new), 2 * new[:, 0]) / 2


def test_fit_hands_the_groups_to_the_equation(monkeypatch):
    seen, fit = [], AutoFitter.fit

    @functools.wraps(fit)
    def watched(self, X, y, weights, groups, signed):
        seen.append(dict(zip(y, groups, strict=True)))
        return fit(self, X, y, weights, groups, signed)

    monkeypatch.setattr(AutoFitter, "fit", watched)
    target, sites = 2 * BOX[:, 0] + 1, [f"site {row % 4}" for row in range(60)]
    plainfit.fit({"a": BOX[:, 0], "site": sites, "y": target}, target="y", group="site")
    site_of = dict(zip(target, sites, strict=True))
    assert site_of.keys() in [rows.keys() for rows in seen]
    for rows in seen:
        pairs = {(site_of[value], group) for value, group in rows.items()}
        assert len(pairs) == len(dict(pairs)) == len(set(rows.values()))


def test_a_random_state_seeds_the_fit():
    first, again, other = (
        whole(AutoEquation(random_state=np.random.RandomState(seed)).fit(X, Y))
        for seed in (0, 0, 1)
    )
    assert first == again != other


def test_a_signed_target_is_not_clamped():
    line = np.arange(20.0)[:, None] + 10
    model = AutoEquation().fit(line, line[:, 0] - 10, signed=True).model_
    assert model.predict([[9]]) == pytest.approx(-1)


@pytest.mark.parametrize(("factor", "end"), [(1000, "largest"), (-1000, "smallest")])
def test_a_mistyped_target_is_pointed_out(factor, end):
    target = BOX[:, 0] * BOX[:, 1]
    target[3] *= factor
    note = AutoEquation().fit(BOX, target).equation_.notes[0]
    assert f"{end} value lies far" in note


def test_the_default_fit_and_its_workbook_load_no_slow_library(tmp_path):
    code = (
        "import sys, plainfit;"
        "plainfit.fit(sys.argv[1], target='settlement_mm', output=sys.argv[2]);"
        "print({'sklearn', 'sympy', 'pandas'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", code, POHANG, tmp_path / "fit.xlsx"]
    assert subprocess.check_output(command, text=True) == "set()\n"
