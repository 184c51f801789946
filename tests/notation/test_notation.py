import math
from random import Random

import ironcalc
import numpy as np
import pytest

from plainfit.errors import EquationError, PlainfitError
from plainfit.expression import Number, evaluate, parse, to_text
from plainfit.notation.equations import typed_model
from plainfit.notation.excel.values import Cells
from plainfit.notation.lines import parse_lines
from plainfit.notation.spreadsheet import parse_excel
from plainfit.printing.excel import cell_formula
from trees import NAMES, random_tree

AT = {"x": 2.0, "y": 3.0, "σ'v": 100.0, "D50": 0.25, "(N1)60": 16.0}


def value(text, at=AT, **options):
    return typed_model(text, at, **options).raw([list(at.values())])[0]


# Each worked by hand at AT.
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("−x² + 2·y × 4 ÷ 8", -1),
        ("2^3^2", 512),
        ("x**-1", 0.5),
        ("2.5×10⁻³ σ′v", 0.25),
        ("x⁰·⁵ x^0.5", 2),
        ("√σ’v + √(x + 7) y", 19),
        ("∛27", 3),
        ("2x(y + 1)[x − 1]{y}", 48),
        ("x²y", 12),
        ("½ x y", 3),
        ("(1/2)x", 1),
        ("4 D₅₀ + √(N1)60", 5),
        ("|x − y| + 2|y|", 7),
        ("2πx", 4 * math.pi),
        ("e^(-x) + exp[x]", math.exp(-2) + math.exp(2)),
        ("sin²(x) + cos²x", 1),
        ("sin x cos x", math.sin(4) / 2),
        ("log₁₀ σ'v + LN(1) + log(8, x) + log2(4)", 7),
        ("IF(1 < x ≤ 2, 10, 20) + if(y = 3, 1, 0) + if(x ≠ 2, 5, 0)", 11),
        ("asin(1) + acos(0.5) + radians(180)", math.pi * (1 / 2 + 1 / 3 + 1)),
        ("50% * x", 1),
        ("2.5E−3 σ'v + 2×100 + 2*10-3", 217.25),
        ("max(0,5-x) + min(1, 2,x) + max(0,5)", 9),
        ("W = 1 + 2 BF1\n − BF2\n\nwhere BF1 = max(0, y − x), BF2 = BF1 × D50", 2.75),
        ("a = x; b = a + 1; Q(x, y) = a b", 6),
        ("Q = 2 h(y − x) + h(x − y)\nh(u) = max(0, u)", 2),
        ("Log(W) = x +\n y", 5),
    ],
)
def test_a_papers_notation(text, expected):
    assert value(text) == pytest.approx(expected, rel=1e-14)


def test_a_bare_log_asks_which():
    with pytest.raises(EquationError, match=r"ln .* log10"):
        value("log(σ'v)")
    assert value("log(σ'v)", log="10") == 2
    assert value("log(σ'v)", log="e") == pytest.approx(math.log(100))


def test_e_is_an_input_where_it_has_a_range():
    assert value("e^x + 2e + 1", {"e": 3.0, "x": 2.0}) == 16
    for text in ("2e-3", "2e−3"):
        with pytest.raises(EquationError, match="two ways"):
            value(text, {"e": 3.0})


@pytest.mark.parametrize(
    ("text", "words"),
    [
        *((text, "two ways") for text in ("1/2x", "x/y (x)", "x^2y", "√2x", "√x²", "sin 2x")),
        *((text, "two ways") for text in ("tan x/2", "tan⁻¹(x)", "x % y", "sin x^2")),
        *((text, "two ways") for text in ("x^1/2", "0.3 x%")),
        *((text, "power of ten") for text in ("2.5×10−3 x", "2.5 × 103 x")),
        *((text, "inside a number") for text in ("max(0, x − 0,5)", "1 + min(1,000, x) + 1")),
        ("2 3", "operator"),
        ("1,5*x", "operator"),
        ("tan(45°)", "radians"),
        ("W = 2x (26)", "equation's number"),
        ("gamma(x)", "gamma is not a supported function"),
        ("sqr(x)", "Did you mean sqrt"),
        ("xy", "inside a product"),
        ("x + z", "range for z"),
        ("e^2", "range for e"),
        ("a = b; b = a; c = a", "circle"),
        ("a = 1; a = 2", "twice"),
        ("x = 2", "both a range"),
        ("", "empty"),
        ("__import__('os').system('true')", "Expected"),
        ("=INDIRECT(x)", "INDIRECT is not a supported function"),
        ("=IF(0<x<1,1,2)", "AND"),
        ('=x+"1"', "text"),
        ("=2x", "operator"),
        ("=SUM(A1:A3)", "cell="),
    ],
)
def test_what_is_unclear_is_refused(text, words):
    with pytest.raises(PlainfitError, match=words):
        value(text)


@pytest.mark.parametrize(
    "formula",
    [
        "=-2^2",
        "=2^3^2",
        "=1-A1^2",
        "=2*-A1^2",
        "=2^-$B$1^2",
        "=--a1+-+B1",
        "=200%^2+B1%%",
        "=LOG(1000)+LOG(8,A1)+LOG10(100)+LN(B1)",
        "=IF(A1=2,1,5)+IF(A1<>B1,10)+IF(A1>B1,100)",
        "=POWER(A1,B1)/2/4",
        '=IF(A1="","",2*A1)+IF(B1<>"",B1,0)',
        '=IF("Sand"="sand",A1,B1)',
        "=SUM(A1,B1,4)*AVERAGE(A1,B1)-PRODUCT(A1,B1)+SUMSQ(A1,B1)",
        "=IFS(A1>5,1,B1>2,2,TRUE,3)",
        "=LET(t,A1+1,u,t*t,u-t)",
        "=SINH(A1)+COSH(B1)+SIGN(-A1)+DEGREES(ASIN(0.3))+ACOS(-0.3)+PI()",
        "=(A1>1)*B1+IF(AND(A1>1,NOT(OR(B1<0,FALSE))),1,0)",
    ],
)
def test_excels_notation_agrees_with_ironcalc(formula):
    engine = ironcalc.create("test", "en", "UTC", "en")
    for column, content in enumerate(("2", "3", formula), 1):
        engine.set_user_input(0, 1, column, content)
    engine.evaluate()
    expected = engine.get_cell_value(0, 1, 3)
    assert value(formula, {"A1": 2.0, "B1": 3.0}) == pytest.approx(expected, rel=1e-14)


def test_what_the_printers_write_is_read_back():
    random = Random(1)
    points = dict(zip(NAMES, np.random.default_rng(1).uniform(-3, 3, (3, 40)), strict=True))
    for _ in range(1500):
        node = random_tree(random)
        text, formula = to_text(node), cell_formula(node, {name: name for name in NAMES})
        read = parse(text)
        assert parse(to_text(read)) == read
        from_paper = parse_lines(text, NAMES)["result"]
        assert from_paper == read, text
        for other in (read, parse_excel(formula)):
            np.testing.assert_array_equal(evaluate(other, points), evaluate(node, points), text)


PIECES = [
    *"xyeπ√∛|()[]{}+-−*/^²⁻·×%°,;=<>≤'\"!$:#&.\n \\½₅\x00\u0301\ud800",
    *("1", "2.5", "1e999", "1e-999", "0", "max(", "IF(", "log", "sin", "pi", "LET(", "where"),
    *("SUMPRODUCT(", "IFS(", "NA(", "TRUE", "A1", "h(x)=", "h(", "sum_rows(", "SUM(", "٣", "LOG("),
]


def test_fuzzed_text_is_read_or_refused_plainly():
    random, accepted = Random(2), 0
    for _ in range(6000):
        pieces = list(to_text(random_tree(random, 2))) if random.random() < 0.6 else []
        for _ in range(random.randint(1, 2 if pieces else 7)):
            at = random.randint(0, len(pieces))
            pieces[at : at + random.randint(0, 1)] = [random.choice(PIECES)]
        for text in ("".join(pieces), "=" + "".join(pieces)):
            try:
                model = typed_model(text, NAMES)
            except PlainfitError:
                continue
            accepted += 1
            assert model.raw([[1.0, 2.0, 3.0]]).shape == (1,)
            step = model.steps[-1].expression
            assert to_text(parse(to_text(step))) == to_text(parse(to_text(parse(to_text(step)))))
    assert accepted > 300


@pytest.mark.parametrize("start", ["", "="])
@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("x+" * 500_000 + "x", "longer than"),
        ("(" * 5000 + "x" + ")" * 5000, "nested"),
        ("abs(" * 5000 + "x" + ")" * 5000, "nested"),
        ("x^" * 5000 + "x", "nested"),
        ("x/" * 5000 + "x", "nested"),
        ("sinh(" * 40 + "x" + ")" * 40, "Written out|nested"),
    ],
    ids=["long", "brackets", "functions", "powers", "divisions", "doubling"],
)
def test_huge_text_is_refused(start, text, words):
    with pytest.raises(EquationError, match=words):
        typed_model(start + text, ["x"])


@pytest.mark.parametrize(
    "text",
    [
        "√" * 5000 + "x",
        "sin " * 5000 + "x",
        "-" * 5000 + "x",
        "=x" + "%" * 5000,
        "=LET(a,x," + "a,a*a," * 60 + "a)",
        "h(u) = u u; " + "h(" * 60 + "x" + ")" * 60,
    ],
    ids=["roots", "no brackets", "signs", "per cent", "LET", "own function"],
)
def test_text_that_grows_without_brackets_is_refused(text):
    with pytest.raises(EquationError, match=r"nested|Written out"):
        typed_model(text, ["x"])


def test_a_sum_passes_over_a_tick_box_in_its_range():
    # Microsoft's page on SUM: logical values in a reference are ignored.
    cells = Cells((Number(50), parse_excel("TRUE")))
    assert evaluate(parse_excel("SUM(A1:A2)+AND(A1:A2)", lambda _: cells), {}) == 51
