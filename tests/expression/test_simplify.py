"""The sympy pass. Expected forms are worked by hand."""

import itertools
import random

import numpy as np
import pytest

from plainfit.expression import Number, Symbol, call, evaluate, parse, size, to_text
from plainfit.expression.simplify import simplify
from trees import NAMES, random_tree


@pytest.mark.parametrize(
    ("text", "shorter"),
    [
        ("2*x + 3*x", "5*x"),
        ("x*x*x*y", "y*x^3"),
        ("x*y + x*z", "x*(y + z)"),
        ("2*(3*x)/4", "1.5*x"),
        ("x/y + 2*x/y", "3*x/y"),
        ("ln(x + x + x)", "ln(3*x)"),
        ("2*max(0, x - 3) + 4*max(0, x - 3)", "6*max(0, x - 3)"),
        ("E*I + E*I + N*S*gamma*1", "2*E*I + N*S*gamma"),  # names that sympify takes for its own
    ],
)
def test_a_shorter_form_is_found(text, shorter):
    assert to_text(simplify(parse(text))) == shorter


def test_exponentials_join_only_where_neither_would_overflow():
    node = parse("exp(9*x)*exp(-7*x)")
    assert to_text(simplify(node, {"x": (0, 5)})) == "exp(2*x)"
    assert simplify(node) == node


@pytest.mark.parametrize(
    "text",
    [
        "2.5*(x - 3)",
        "x/x",
        "x*y/x",
        "1/(1/x)",
        "(x - 1)^2/(x - 1)",
        "sqrt(x)^2",
        "sqrt(x^2)",
        "exp(ln(x))",
        "ln(x) - ln(x)",
        "0*sqrt(x)",
        "x^0",
        "x/0",
        "(" * 20 + "3*x" + ")^8" * 20,
        "max(0, 2*(x - 3) + 0)",
        "if(x - 3 + 1 > 0, 1, 2)",
    ],
)
def test_a_form_that_would_move_a_knot_or_the_domain_or_is_no_shorter_is_not_kept(text):
    assert simplify(parse(text)) == parse(text)


def test_a_form_that_differs_in_floating_point_is_not_kept():
    node = parse("(x + 1e15) - 1e15")
    assert simplify(node) == node


def test_a_name_is_never_read_as_code():
    name = Symbol("__import__('sys').exit()")
    assert simplify(call("add", name, name, name)) == Number(3) * name


def test_random_trees_keep_their_values_and_their_domain():
    grid = np.array(list(itertools.product([-3, -1, 0, 0.5, 1, 2], repeat=3)), dtype=float)
    values, shortened = dict(zip(NAMES, grid.T, strict=True)), 0
    for seed in range(400):
        node = random_tree(random.Random(seed), depth=3)
        simpler = simplify(node)
        assert simpler == node or size(simpler) < size(node)
        before, after = evaluate(node, values), evaluate(simpler, values)
        np.testing.assert_allclose(after, before, rtol=1e-9, atol=1e-12, err_msg=to_text(node))
        shortened += simpler != node
    assert shortened > 25
