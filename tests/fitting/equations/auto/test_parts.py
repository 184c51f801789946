from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.stats import multivariate_normal

from plainfit.expression import format_number, to_text
from plainfit.fitting.constants import Constants, to_digits
from plainfit.fitting.equation import Equation, columns_of
from plainfit.fitting.equations.auto.covariance import Covariance
from plainfit.fitting.equations.auto.drafting import Draft, Frame
from plainfit.fitting.equations.auto.features import ONE, feature_of, standardised
from plainfit.fitting.equations.auto.refining import Objective, SlopeVector, refine
from plainfit.fitting.equations.auto.terms import Factor, Rules, Shape, line, shaped, weight

X = np.random.default_rng(0).uniform([1, 0, 1990, 1e5], [9, 4, 2020, 9e5], (80, 4))
FORMS = ("ln", "sqrt", "plain", "ln")
FEATURES = {n + 1: feature_of(X, n, form, 0) for n, form in enumerate(FORMS)}
FRAME = Frame(features=FEATURES, centre=0.0, scale=7.0, exponential=False)


def random_terms(seed):
    random = np.random.default_rng(seed)

    def factor(shape):
        count = 1 if shape <= Shape.HINGE else random.integers(1, 4)
        features = random.choice(list(FEATURES), count, replace=False).tolist()
        features += [ONE] * (shape != Shape.GROWTH)
        return Factor(shape, {feature: random.normal() / 2 for feature in features})

    products = [[factor(s), factor(Shape(random.integers(5)))] for s in Shape]
    lines = [[line(feature)] for feature in FEATURES]
    return tuple((weight(random.normal() / 3), *rest) for rest in [[], *lines, *products])


def total(terms):
    """In double precision, without the search's kernels."""
    features = standardised(FEATURES, X)

    def value(factor):
        return shaped(factor.shape, sum(s * features[f] for f, s in factor.slopes.items()))

    return sum(np.prod([value(factor) for factor in term], axis=0) for term in terms)


def objective(roots, exponential):
    parts = standardised(FEATURES, X), np.ones(80), roots
    return Objective(*(part.astype(np.float32) for part in parts), exponential)


def filled(draft, constants):
    return Constants(draft.steps, np.array(constants)).filled()


def rounded(draft, X, tolerance):
    return draft.unknowns.rounded(columns_of(X), tolerance).values


def printed(draft, constants):
    return Equation(method="", steps=filled(draft, constants)).predict(X)


@pytest.mark.parametrize("exponential", [False, True])
@pytest.mark.parametrize("seed", range(10))
def test_the_printed_equation_is_the_one_that_was_searched(seed, exponential):
    terms = random_terms(seed)
    draft = Draft(terms, replace(FRAME, exponential=exponential))
    expected = 7 * (np.exp(total(terms)) if exponential else total(terms))
    assert printed(draft, draft.constants) == pytest.approx(expected, rel=1e-8, abs=1e-8)


@pytest.mark.parametrize("seed", range(5))
def test_rounding_keeps_signs_and_predictions_and_no_digit_is_spare(seed):
    draft = Draft(random_terms(seed), FRAME)
    exact, constants = printed(draft, draft.constants), rounded(draft, X, 0.01)
    assert (constants * draft.constants >= 0).all()
    assert abs(printed(draft, constants) - exact).max() <= 0.01
    for index in np.flatnonzero(constants):
        digits = len(format_number(abs(constants[index])).split("e")[0].replace(".", "").strip("0"))
        shorter = constants.copy()
        shorter[index] = to_digits(constants[index], digits - 1)
        if filled(draft, shorter) != filled(draft, constants):  # a dropped term's are not printed
            assert not abs(printed(draft, shorter) - exact).max() <= 0.01


@pytest.mark.parametrize("exponential", [False, True])
def test_the_jacobian_agrees_with_finite_differences(exponential):
    terms = random_terms(0)
    vector, roots = SlopeVector(terms), X[:, 0] / 50

    def predicted(slopes):
        own = total(vector.with_slopes(slopes))
        return roots * (np.exp(own) if exponential else own)

    rules = Rules(FEATURES, standardised(FEATURES, X))
    fit = refine(terms, objective(roots, exponential), rules, 1e-9, 0)
    assert fit.residual == pytest.approx(roots - predicted(vector.slopes), abs=1e-5)
    assert pytest.approx(approx_fprime(vector.slopes, predicted), abs=1e-4) == fit.jacobian.T


def test_the_likelihood_agrees_with_scipy_and_its_gradients_with_finite_differences():
    random = np.random.default_rng(1)
    points, y, weights = random.normal(size=(12, 2)), random.normal(size=12), X[:12, 0]
    logs, likeness = random.normal(size=9) / 2, np.kron(np.eye(4), (1 + np.eye(3)) / 2)

    def covariance(logs):
        return Covariance(np.exp(logs[:2]), *np.exp(logs[2:]))

    def reference(logs, points):
        own = covariance(logs)
        matrix = own.between(points, points) + np.diag(own.noise / weights)
        matrix += own.grouped * likeness
        return -multivariate_normal(cov=matrix).logpdf(y) - 6 * np.log(2 * np.pi)

    cost, by_logs, by_points = covariance(logs).cost(points, y, weights, likeness)
    assert cost == pytest.approx(reference(logs, points))
    assert by_logs == pytest.approx(approx_fprime(logs, reference, 1e-6, points), abs=1e-4)
    moved = approx_fprime(points.ravel(), lambda p: reference(logs, p.reshape(12, 2)), 1e-6)
    assert by_points.ravel() == pytest.approx(moved, abs=1e-4)


@pytest.mark.parametrize(("knot", "terms"), [(2010, 2), (2022, 1)])
def test_a_hinge_past_the_rows_is_dropped(knot, terms):
    # The years of the data end just short of 2020.
    years = FEATURES[3]
    hinge = Factor(Shape.HINGE, {3: 1.0, ONE: (years.centre - knot) / years.spread})
    sample = objective(np.full(80, 80**-0.5), False)
    fit = refine(
        ((weight(1.0),), (weight(1.0), hinge)),
        sample,
        Rules(FEATURES, standardised(FEATURES, X)),
        1e-9,
        0,
    )
    assert len(fit.terms) == terms


@pytest.mark.parametrize(
    ("shape", "slope", "knot", "written", "values"),
    [
        (Shape.LINE, -1, 50, "1 - 0.02*x0", (50, 49)),
        (Shape.HINGE, -1, 50, "max(0, 1 - 0.02*x0)", (50, 49)),
        (Shape.HINGE, 1, -50, "1 + 0.02*x0", (50, 51)),
        (Shape.HINGE, 1, 0.25, "x0", (0, 0.75)),
        (Shape.HINGE, -1, 0.25, "max(0, 1 - x0)", (0.25, 0)),
    ],
)
def test_a_flag_is_written_as_a_switch_or_an_adjustment(shape, slope, knot, written, values):
    flags = np.array([[0.0], [1.0]])
    frame = replace(FRAME, features={1: feature_of(flags, 0, "plain", 0)}, scale=1)
    factor = Factor(shape, {1: slope / 2, ONE: slope * (0.5 - knot)})  # slope * (x0 - knot)
    draft = Draft(((weight(0.0),), (weight(1.0), factor, Factor(Shape.GROWTH, {1: 0.0}))), frame)
    steps = filled(draft, draft.constants)
    assert to_text(steps[0].expression) == written
    assert Equation(method="", steps=steps).predict(flags) == pytest.approx(values)


def test_refining_keeps_a_term_that_one_odd_row_would_draw_to_itself():
    features = standardised(FEATURES, X)
    target = np.maximum(features[3], 0) + 60 * (features[3] == features[3].max())
    sample = objective(np.full(80, 80**-0.5), False)._replace(target=target.astype(np.float32))
    terms = ((weight(0.1),), (weight(1.0), Factor(Shape.GROWTH, {3: 1.0})))
    _, (_, growth) = refine(terms, sample, Rules(FEATURES, features), 1e-9, 60).terms
    squares = np.sort(np.exp(growth.slopes[3] * features[3]) ** 2)
    assert squares[-2:].sum() < 0.75 * squares.sum()
