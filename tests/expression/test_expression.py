import math
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from plainfit.errors import EquationError
from plainfit.expression import ConstantTable, Number, evaluate, parse, size, to_text
from plainfit.expression.names import IDENTIFIER, looks_like_reference, symbols_for
from trees import NAMES, random_tree


def value(text, **symbols):
    return evaluate(parse(text), {k: np.array([v], float) for k, v in symbols.items()})[0]


# By hand.
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("-2^2", -4),
        ("2^3^2", 512),
        ("2^-1", 0.5),
        ("8/4/2", 1),
        ("8/4*2", 4),
        ("1 - 2 - 3", -4),
        ("1 - (2 - 3)", 2),
        ("max(0, 3 - 5) + min(4, 2, 9)", 2),
        ("if(1 < 2, 10, 1/0)", 10),
        ("(2 > 1) + (3 > 1)", 2),
        ("log10(1000)*ln(exp(2))", 6),
    ],
)
def test_arithmetic(text, expected):
    assert value(text) == pytest.approx(expected)


# Each is an error cell in Excel, although numpy would give a number for most.
@pytest.mark.parametrize(
    "text", ["1/(1/0)", "0^0", "(-8)^0.5", "exp(-exp(800))", "ln(0) < 1", "sqrt(-1)^0", "1^ln(-1)"]
)
def test_errors_spread_as_in_a_spreadsheet(text):
    assert math.isnan(value(text))


def test_row_sum():
    table = ConstantTable("t", ("w", "k"), [[2, 1], [3, 5]])
    node = parse("sum_rows(t, [w]*max(0, x - [k]))", tables={"t": table})
    # 2*(4 - 1), then 2*(6 - 1) + 3*(6 - 5)
    assert evaluate(node, {"x": np.array([4.0, 6.0])}).tolist() == [6, 13]


def test_a_number_holds_no_more_digits_than_excel():
    assert Number(1 / 3).value == 0.333333333333333
    with pytest.raises(EquationError):
        Number(math.inf)


def test_size_counts_what_is_written():
    assert size(parse("a + b + 2*c")) == 7
    assert [size(parse(text)) for text in ("80 - x", "max(0, 3 - x)", "-x + 80")] == [3, 5, 4]


def test_text_reads_back_to_the_same_values():
    source, data = random.Random(1), np.random.default_rng(1)
    values = {name: data.uniform(-3, 3, 20) for name in NAMES}
    for _ in range(500):
        tree = random_tree(source)
        again = parse(to_text(tree))
        np.testing.assert_array_equal(evaluate(again, values), evaluate(tree, values))


@pytest.mark.parametrize("text", ["__import__('os')", "1 +", "(1", "foo(1)", "sqrt(1, 2)", ""])
def test_what_is_not_an_equation_is_refused(text):
    with pytest.raises(EquationError):
        parse(text)


def test_symbols_stay_recognisable():
    headings = ["D50", "N1(60)", "e", "E", "σ'v", "R", "C1_X", "LOG10", "γ", "2nd"]
    expected = "D_50 N1_60 e E_2 sigma_prime_v R_ C_1_X LOG_10 gamma x_2nd"
    assert symbols_for(headings) == expected.split()


@given(st.lists(st.text(max_size=50) | st.from_regex(r"[RCrcA][Cc]?[0-9]?_?", fullmatch=True)))
def test_any_headings_give_valid_distinct_symbols(headings):
    symbols = symbols_for(headings)
    assert len({symbol.lower() for symbol in symbols}) == len(headings)
    assert all(IDENTIFIER.fullmatch(s) and not looks_like_reference(s) for s in symbols)
