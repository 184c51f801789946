"""The plain equations: their algebra, and the laws that they give back."""

import re

import numpy as np
import pytest

from plainfit import AutoEquation
from plainfit.expression import size
from plainfit.fitting.data.rows import Rows
from plainfit.fitting.equation import result_of
from plainfit.fitting.equations.auto.points import thinned
from plainfit.fitting.equations.plain.factors import directions, size_of, steps_of
from plainfit.fitting.equations.plain.objective import objective_of
from plainfit.fitting.equations.plain.shapes import Inputs
from plainfit.fitting.equations.plain.solving import term_values
from shared import shared_path

RANDOM = np.random.default_rng(0)
X, NOISE = RANDOM.uniform(1, 9, (90, 3)), RANDOM.normal(size=90)


def chosen(fitted):
    return next(point.equation for point in fitted.equation_.front if point.chosen)


def form(equation):
    return re.sub(r"(?<![\w^.])\d[\d.]*(e-?\d+)?", "#", equation)


@pytest.mark.parametrize("seed", range(30))
def test_what_is_printed_has_the_values_size_and_directions_that_were_searched(seed):
    random, table = np.random.default_rng(seed), X - [0, X[:, 1].min(), 4]
    inputs = Inputs(table)
    options = [shapes.alone + shapes.joining for shapes in inputs.shapes]
    terms = tuple(
        tuple(options[c][random.integers(len(options[c]))] for c in random.permutation(3)[:count])
        for count in (0, 1, 2)
    )
    terms = tuple(tuple(f._replace(k=f.k or 0.1) if f.fits_k else f for f in t) for t in terms)
    weights = random.normal(size=3)
    steps = steps_of(terms, weights.tolist(), "ln")
    searched = weights @ term_values(terms, objective_of(Rows(table, NOISE, np.ones(90))))
    assert result_of(steps, table) == pytest.approx(searched)
    assert size(steps[0].expression) == size_of(terms)
    for column, way in directions(terms, weights.tolist(), inputs.accepted).items():
        moved = table + 0.01 * np.eye(3)[column]
        assert ((result_of(steps, moved) - searched) * way > -1e-9).all()


def test_a_noisy_power_law_gets_simple_exponents():
    y = 3 * X[:, 0] ** 2 * np.sqrt(X[:, 1]) / X[:, 2] * np.exp(NOISE / 30)
    assert form(chosen(AutoEquation().fit(X, y))) == "#*x_1^2*sqrt(x_2)/x_3"
    logged = chosen(AutoEquation().fit(X, np.log10(y), signed=True))
    assert " 2*log10(x_1) + " in f" {logged}"
    assert " - log10(x_3)" in logged


def test_like_powers_share_one_exponent():
    y = 3 * (X[:, 0] * X[:, 1] / X[:, 2]) ** 1.5
    assert chosen(AutoEquation().fit(X, y)) == "3*(x_1*x_2/x_3)^1.5"


def test_an_exact_law_with_a_threshold_comes_back():
    y = 1 + X[:, 1] * np.sqrt(np.maximum(0, X[:, 0] - 5))
    assert AutoEquation().fit(X, y).predict([[14, 2, 1], [4, 8, 1]]) == pytest.approx([7, 1])


@pytest.mark.parametrize("by_study", [False, True])
def test_a_few_odd_rows_neither_turn_nor_level_the_compression_index(by_study):
    path = shared_path("data/sites/compression_index.csv")
    cells = np.loadtxt(path, object, delimiter=",", quotechar='"', skiprows=1)
    table, studies = cells[:, 1:].astype(float), cells[:, 0] if by_study else None
    soils = np.tile(np.median(table[:, :-1], axis=0), (30, 1))
    soils[:, 2] = np.linspace(0.3, 7, 30)
    fitted = AutoEquation().fit(table[:, :-1], table[:, -1], groups=studies)
    assert np.diff(fitted.predict(soils)).min() > 0
    soils[:, 3] = 100 * soils[:, 2] / 2.7  # saturated
    assert np.diff(fitted.predict(soils)).min() > 0


@pytest.mark.parametrize("seed", range(3))
def test_a_clear_plateau_is_kept_though_few_rows_lie_on_it(seed):
    random = np.random.default_rng(seed)
    x, other = np.append(random.uniform(1, 5, 377), random.uniform(5, 20, 23)), random.random(400)
    y = 2 * np.minimum(x, 5) + other + 0.05 * random.normal(size=400)
    fitted = AutoEquation().fit(np.c_[x, other], y)
    assert fitted.predict([[3, 0.5], [8, 0.5], [19, 0.5]]) == pytest.approx([6.5, 10.5, 10.5], 0.02)


def test_thinned_points_weigh_as_they_all_do():
    random = np.random.default_rng(3)
    weights = np.append(np.full(50, 40.0), random.random(3950))
    points = Rows(random.random((4000, 1)), (weights > 1) * 1.0, weights)
    few = thinned(points, 600)
    assert (len(few.y), few.y.sum()) == (600, 50)
    assert np.average(few.y, weights=few.weights) == pytest.approx(2000 / weights.sum(), rel=0.06)


def test_a_saturating_ratio_is_found():
    y = 20 * X[:, 1] * X[:, 0] / (X[:, 0] + 2)
    assert AutoEquation().fit(X, y).predict([[98, 1, 1]]) == pytest.approx(19.6)


def test_the_line_and_the_power_law_are_listed_though_beaten():
    y = 1 + 5 * np.maximum(X[:, 0] - 5, 0) + X[:, 1] + NOISE / 10
    fitted = AutoEquation().fit(X[:, :2], y)
    forms = [form(point.equation).replace("-", "+").lstrip("+") for point in fitted.equation_.front]
    assert "max" in chosen(fitted)
    assert any(sorted(own.split(" + ")) == ["#", "#*x_1", "#*x_2"] for own in forms)
    assert any(
        re.fullmatch(r"#\*x_1(\^[\d.]+)?\*(x_2(\^[\d.]+)?|sqrt\(x_2\))", own) for own in forms
    )


def test_a_turn_is_reported_with_its_place_and_a_steady_input_is_not():
    y = 30 - (X[:, 0] - 6) ** 2 + X[:, 1] + NOISE / 5
    (note,) = AutoEquation().fit(X, y).equation_.notes
    assert float(re.fullmatch(r".* peaks near x0 = (.*)\.", note)[1]) == pytest.approx(6, abs=0.2)


def test_powers_and_offsets_are_round_where_the_noise_hides_their_further_digits():
    y = 7 * X[:, 0] ** 0.352 * (X[:, 1] + 4.13) * np.exp(-0.1204 * X[:, 2])
    noisy = chosen(AutoEquation().fit(X, y + 0.2 * y.std() * NOISE))
    assert re.fullmatch(r"[\d.]+\*x_1\^0\.3\d\*\(x_2 \+ \d(\.\d)?\)\*exp\(-0\.12\*x_3\)", noisy)
    assert AutoEquation().fit(X, y).predict(X) == pytest.approx(y, rel=1e-5)


def test_a_clear_law_seldom_gains_an_idle_input():
    idle = 0
    for seed in range(20):
        random = np.random.default_rng(seed)
        inputs = random.uniform(1, 9, (80, 5))
        y = 3 * inputs[:, 1] * np.sqrt(inputs[:, 0] / inputs[:, 2])
        fitted = AutoEquation().fit(inputs, y + 0.25 * y.std() * random.normal(size=80))
        idle += bool(re.search("x_[45]", chosen(fitted)))
    assert idle <= 3  # Akaike's rule would take one of the two in 6 tables of 20


def test_a_clear_effect_among_few_rows_is_not_taken_for_noise():
    # The slope is about six standard errors.
    for seed in range(6):
        random = np.random.default_rng(seed)
        inputs, noise = random.uniform(1, 9, (26, 4)), random.normal(size=26)
        assert "x_1" in chosen(AutoEquation().fit(inputs, 10 + 0.5 * inputs[:, 0] + noise))


@pytest.mark.parametrize("seed", range(6))
def test_an_exact_law_is_printed_without_dust(seed):
    a, b, c, _ = (inputs := np.random.default_rng(seed).uniform(1, 5, (40, 4))).T
    for y in (a * b + b * c + a * c, 3 + np.maximum(0, a - 2.5) * b + np.log(c)):
        assert not re.search(r"e-\d", chosen(AutoEquation().fit(inputs, y)))


@pytest.mark.parametrize(
    "law",
    [
        lambda a, b, c: 0.5 * a**2 + 2 * np.exp(-0.4 * a),  # it rises, though one term falls
        lambda a, b, c: 3 * b * np.log(a) + 2 / c,  # ln(a) is negative just below the data
    ],
)
def test_a_law_whose_direction_cannot_be_proved_comes_back(law):
    inputs = np.random.default_rng(0).uniform(1, 5, (120, 3))
    fitted = AutoEquation().fit(inputs, law(*inputs.T))
    assert fitted.predict(X) == pytest.approx(law(*X.T))
    assert not fitted.equation_.notes
