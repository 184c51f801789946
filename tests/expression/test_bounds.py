import math
from random import Random

import numpy as np
import pytest

from plainfit.expression import OPERATORS, ConstantTable, evaluate, parse, to_text
from plainfit.expression.bounds import RULES, Bounds, bounds_of
from trees import NAMES, random_tree

INF = math.inf


def over(text, low, high, **tables):
    box = {"x": Bounds(np.array([float(low)]), np.array([float(high)]))}
    return tuple(part.item() for part in bounds_of(parse(text, tables=tables), box))


# Each worked by hand.
@pytest.mark.parametrize(
    ("text", "low", "high", "expected"),
    [
        ("2*x - 1", -1, 3, (-3, 5, False)),
        ("x*x", -2, 3, (0, 9, False)),
        ("x^2", -3, 2, (0, 9, False)),
        ("x^3", -3, 2, (-27, 8, False)),
        ("x^(-2)", -4, -2, (1 / 16, 1 / 4, False)),
        ("x^(-1)", -1, 2, (-INF, INF, True)),
        ("x^0.5", -1, 4, (0, 2, True)),
        ("x^0", 0, 1, (1, 1, True)),
        ("2^x", -1, 3, (0.5, 8, False)),
        ("1/x", 2, 4, (0.25, 0.5, False)),
        ("1/x", 0, 4, (0.25, INF, True)),
        ("1/x", -4, 0, (-INF, -0.25, True)),
        ("1/x", -1, 1, (-INF, INF, True)),
        ("sqrt(1 - x^2)", -1, 1, (0, 1, False)),
        ("log10(x)", 0, 100, (-INF, 2, True)),
        ("exp(x)", 0, 800, (1, INF, True)),
        ("sin(x)", 0, 2, (0, 1, False)),
        ("cos(x)", 0, 4, (-1, 1, False)),
        ("tan(x)", 1, 2, (-INF, INF, True)),
        ("abs(x)", -3, 2, (0, 3, False)),
        ("max(0, x - 1)", 0, 3, (0, 2, False)),
        ("x < 1", 1, 2, (0, 0, False)),
        ("x <= 1", 1, 2, (0, 1, False)),
        ("if(x >= 1, sqrt(x - 1), 7)", 0, 5, (0, 7, False)),
        ("if(x > 9, ln(-x), 7)", 0, 5, (7, 7, False)),
    ],
)
def test_known_bounds(text, low, high, expected):
    assert over(text, low, high) == pytest.approx(expected)


@pytest.mark.parametrize("text", ["sqrt(x)", "ln(x)", "x^0.5", "1/(0*x)", "max(1, sqrt(x))"])
def test_nothing_is_left_where_it_is_never_defined(text):
    low, high, doubt = over(text, -3, -1)
    assert math.isnan(low) and math.isnan(high) and doubt


def test_a_row_sum_counts_only_the_leaves_that_a_box_reaches():
    leaves = ConstantTable("t", ("lo", "hi", "v"), [[0, 1, 10], [1, 2, 200], [2, 3, 3000]])
    text = "sum_rows(t, (x > [lo])*(x <= [hi])*[v])"
    assert over(text, 1.2, 1.8, t=leaves) == (200, 200, False)
    assert over(text, 0.5, 1.5, t=leaves) == (0, 210, False)


def test_an_input_left_out_is_not_given():
    box = {"x": Bounds(np.array([np.nan, 1]), np.array([np.nan, 2]), np.array([True, False]))}
    low, high, doubt = bounds_of(parse("if(given(x), x, 9)"), box)
    assert (low.tolist(), high.tolist(), doubt.any()) == ([9, 1], [9, 2], False)


def test_every_operator_has_a_rule():
    assert set(OPERATORS) - set(RULES) == {"if", "iferror", "given"}  # which have their own


def test_every_value_in_a_box_is_within_its_bounds():
    random, numbers, boxes, inside = Random(0), np.random.default_rng(0), 40, 25
    cleared = 0
    for _ in range(1500):
        node = random_tree(random)
        lows = {name: numbers.integers(-6, 6, boxes) / 2 for name in NAMES}
        highs = {name: lows[name] + numbers.choice([0, 0.01, 0.5, 4], boxes) for name in NAMES}
        low, high, doubt = bounds_of(node, {n: Bounds(lows[n], highs[n]) for n in NAMES})
        shares = {name: numbers.uniform(-0.3, 1.3, (inside, boxes)) for name in NAMES}
        points = {
            n: np.clip(lows[n] + shares[n] * (highs[n] - lows[n]), lows[n], highs[n]).ravel()
            for n in NAMES
        }
        values = evaluate(node, points).reshape(inside, boxes)
        slack, undefined = 1e-12 * np.abs(values), np.isnan(values)
        enclosed = (values >= low - slack) & (values <= high + slack)
        assert (enclosed | undefined).all(), to_text(node)
        assert not (undefined & ~doubt).any(), to_text(node)
        cleared += (~doubt).sum()
    assert cleared > 0.4 * 1500 * boxes  # so the bounds are not simply doubting everything
