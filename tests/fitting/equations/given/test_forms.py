import numpy as np
import pytest

from plainfit import load
from plainfit.errors import PlainfitError
from plainfit.fitting.data.rows import Rows
from plainfit.fitting.equations.given.calibration import calibrate
from plainfit.fitting.equations.given.reading import typed_form
from plainfit.fitting.equations.given.recalibration import model_form
from plainfit.tables import ReadOptions, read_table

RNG = np.random.default_rng(0)
INPUTS = {
    name: RNG.uniform(1, 3, 30) for name in ("e0", "PI_pct", "depth (m)", "(N1)60", "B", "Mw")
}
E0, PI, DEPTH, N, B, MW = INPUTS.values()


def table_of(columns):
    return read_table(columns, ReadOptions())


def fitted(form, table):
    X = np.column_stack([table.column(heading).numbers for heading in form.columns])
    y = table.column(form.target).numbers
    return calibrate(form, Rows(X, y, np.ones(len(y)))), X


@pytest.mark.parametrize(
    ("text", "y"),
    [
        ("Cc = a(e0 − b)", 2 * (E0 - 0.5)),
        ("Cc = a·PI + b depth", 2 * PI + 0.5 * DEPTH),
        ("Cc = a*(N1)60^b", 2 * N**0.5),
        ("Cc = a*B^b", 2 * B**0.5),
        ("Cc = a e^(b Depth)", 2 * np.exp(0.5 * DEPTH)),
        ("Cc(e0) = α e0 + β", 2 * E0 + 0.5),
        ("log10(Cc) = a + b*log10(e0)", 100 * E0**0.5),
        ("ln(Cc/depth (m)) = a + b*e0", DEPTH * np.exp(2 + 0.5 * E0)),
        ("1/sqrt(Cc + 1) = a*e0 + b", (2 * E0 + 0.5) ** -2 - 1),
        ("Cc = a*ln(R*) \n R* = depth + 10^(b*Mw)", 2 * np.log(DEPTH + 10 ** (0.5 * MW))),
        ("Cc = if(e0 < 2, a*e0, k); k = b*PI", np.where(E0 < 2, 2 * E0, 0.5 * PI)),
        ("=a*POWER(e0,b)", 2 * E0**0.5),
        ("y = a*e0 + b", 2 * E0 + 0.5),
    ],
)
def test_notations(text, y):
    table = table_of(INPUTS | {"Cc": y})
    found, X = fitted(typed_form(text, table, target="Cc" if text[0] in "=y" else None), table)
    assert found.values == pytest.approx([2, 0.5])
    assert found.estimate(X) == pytest.approx(y)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Cc = a*eo + b*PI", "Did you mean the column e0"),
        ("Cc = a*dpeth + b*PI", "Did you mean the column depth"),
        ("Cc = a*depth + b*dept^2", "Did you mean depth"),
        ("Cc = a*M + b*PI", "Did you mean the column Mw"),
        ("Cc = a*Pl + b*e0", "Did you mean the column PI"),
        ("Cc = a*pi + b*e0", "Is pi the column PI"),
        ("Cc = aPI + b*PI^2", r"a\*PI"),
        ("Cd = a*e0", "Cd, is not a column"),
        ("Cc = a + b", "no column"),
        ("Cc/b = a*e0", "cannot be on the left"),
        ("Cc = a*e0*cc", "cc"),
        ("log10(Cc) = a*e0*Cc", "on the left alone"),
        ("sin(Cc) = a*e0", "cannot be solved"),
        ("Cc = a*e0; z = b*PI", "only one can be fitted"),
        ("Cc = a*soil", "can only be compared"),
        ('Cc = if(soil = "snad", a, b)', "Did you mean sand"),
        ("a*e0", "left side"),
    ],
)
def test_refusals(text, words):
    with pytest.raises(PlainfitError, match=words):
        typed_form(text, table_of(INPUTS | {"Cc": E0, "soil": ["sand", "clay"] * 15}))


def test_constants_may_be_named_after_a_column_or_declared():
    table = table_of(INPUTS | {"Cc": E0})
    assert typed_form("Cc = Cc0*(depth/depth_ref)^n", table).names == ["Cc0", "depth_ref", "n"]
    beside = table_of({"qt": E0, "Bq": PI, "Dr": N, "su": B})
    assert typed_form("su = A*qt^B + d", beside).names == ["A", "B", "d"]
    assert typed_form("Cc = M*e0", table, declared=["M"]).names == ["M"]


@pytest.mark.parametrize(
    ("text", "words"),
    [("Cc = a*b*e0", "a and b cannot be told apart"), ("Cc = a*e0 + b*e0^1.001", "can hardly")],
)
def test_weaknesses(text, words):
    table = table_of(INPUTS | {"Cc": 2 * E0 + np.sin(40 * PI) / 9})
    assert words in " ".join(fitted(typed_form(text, table), table)[0].weaknesses)
    assert not fitted(typed_form("Cc = a*e0", table), table)[0].weaknesses


def test_a_fit_with_no_minimum_says_so():
    table = table_of(INPUTS | {"Cc": np.log(E0)})  # which is the limit as b goes to 0
    found, _ = fitted(typed_form("Cc = a*e0^b + c", table), table)
    assert any("converge" in words or "told apart" in words for words in found.weaknesses)


@pytest.mark.parametrize(("refit", "wanted"), [((), 7 / 9), (["Nc=9"], 7)])
def test_recalibrating_broms(refit, wanted):
    D, L, Su = E0 / 4, DEPTH + 3, 20 * PI
    reach = 2 * 0.5 + 1.5 * D + L
    H = 7 * Su * D * (np.hypot(reach, L - 1.5 * D) - reach)  # a short pile, with 7 for Broms's 9
    table = table_of({"D": D, "L": L, "e": 0 * D + 0.5, "Su": Su, "My": 0 * D + 1500, "H": H})
    found, X = fitted(model_form(load("PILE_LATERAL_BROMS"), table, refit=refit), table)
    assert found.values == pytest.approx([wanted])
    assert found.estimate(X) == pytest.approx(H)
