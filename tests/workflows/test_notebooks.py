import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import sympy

import plainfit
from black_boxes import NEW_X, fitted
from plainfit.assessment.explanation.cases import checking_cases
from plainfit.catalogue import names
from plainfit.errors import TableError
from plainfit.model import FrontPoint, Input
from plainfit.printing.latex import latex_source
from samples import model_of
from shared import POHANG

SLOW_TO_COMPILE = ("SETTLEMENT_POHANG_FOREST", "PILE_LATERAL_HANSEN", "SPT_N1_60CS")


@pytest.fixture(scope="module")
def ridge():
    return plainfit.fit(POHANG, target="settlement_mm", model="ridge")


def through_sympy(model, rows):
    symbols = [sympy.Symbol(item.symbol) for item in model.inputs]
    function = sympy.lambdify(symbols, plainfit.to_sympy(model), "math")
    return [function(*row) for row in rows.tolist()]


@pytest.mark.parametrize("name", [name for name in names() if name not in SLOW_TO_COMPILE])
def test_sympy_gives_each_catalogue_entrys_values(name):
    model = plainfit.load(name)
    rows = checking_cases(model)
    stand_ins = [max(end for end in (*item.range, 1.0) if end is not None) for item in model.inputs]
    rows = np.where(np.isnan(rows), stand_ins, rows)
    assert through_sympy(model, rows) == pytest.approx(model.raw(rows), rel=1e-9, abs=1e-12)


@pytest.mark.parametrize("kind", ["forest", "brnn"])
def test_sympy_writes_out_a_black_box(kind):
    found = through_sympy(fitted(kind).model_, NEW_X[:5])
    assert found == pytest.approx(fitted(kind).predict(NEW_X[:5]), rel=1e-9)


def test_sympy_can_differentiate_it():
    model = model_of({"a": "3", "y": "a*x^2 + ln(x)"}, [Input(symbol="x", range=(1, 2))])
    x = sympy.Symbol("x")
    assert plainfit.to_sympy(model).diff(x) == 6 * x + 1 / x


def test_sympy_rounds_as_a_spreadsheet_does():
    model = model_of({"y": "round(x, 1) + 10*roundup(x, 0) + 100*int(x)"}, [Input(symbol="x")])
    assert float(plainfit.to_sympy(model).subs("x", -1.25)) == pytest.approx(-1.3 - 20 - 200)


def test_latex_is_the_equation_without_its_workings(ridge):
    model = model_of({"y": "0.3*x^0.5"}, [Input(symbol="x", range=(1, 2))])
    assert plainfit.latex(model) == r"y = 0.3 \cdot x^{0.5}"
    equation, workings = latex_source([ridge]).split(r"\subsection*{Checks}")
    for word in ("{distance}", "{margin}"):
        assert word in workings
        assert word not in equation + plainfit.latex(ridge)


def test_a_long_sum_breaks_between_terms():
    model = model_of({"y": " - ".join(["1.5*x"] * 20)}, [Input(symbol="x", range=(1, 2))])
    assert plainfit.latex(model).count("\\\\\n&\\quad - 1.5") == 1


def test_a_model_shows_its_maths_and_scores_and_users_text_stays_text(ridge):
    shown = replace(ridge, output=replace(ridge.output, label="<b>$x$"))._repr_markdown_()
    assert f"$$\n{plainfit.latex(ridge)}\n$$" in shown
    assert f"RMSE {ridge.provenance.held_out_scores['rmse']:.3g}" in shown.split("Training")[0]
    assert "<b>" not in shown
    assert shown.count("$") == 4
    assert "Held out" in ridge._repr_latex_()


def test_showing_a_model_loads_no_heavy_library():
    code = (
        "import sys, plainfit; plainfit.load('SPT_CSR')._repr_markdown_();"
        "assert not {'sympy', 'matplotlib', 'sklearn', 'numba', 'pandas'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_plot_draws_every_row_the_responses_and_the_front(ridge):
    front = (FrontPoint(size=1, rmse=0.9), FrontPoint(size=9, rmse=0.5, chosen=True))
    model, table = (
        replace(ridge, provenance=replace(ridge.provenance, front=front)),
        pd.read_csv(POHANG),
    )
    figure = plainfit.plot(model, table)
    agreement, residuals, sizes, *responses = figure.axes
    expected = np.column_stack([table.settlement_mm, model.raw(table)])
    assert agreement.lines[0].get_xydata() == pytest.approx(expected)
    assert agreement.get_ylim()[0] <= expected.min() <= expected.max() <= agreement.get_ylim()[1]
    assert residuals.lines[0].get_ydata() == pytest.approx(expected[:, 0] - expected[:, 1])
    assert sizes.lines[-1].get_xydata().tolist() == [[9, 0.5]]
    assert len(responses) == 4
    assert figure._repr_png_().startswith(b"\x89PNG")
    with pytest.raises(TableError, match="no column for settlement"):
        plainfit.plot(model, table.drop(columns="settlement_mm"))


def test_plot_takes_a_catalogue_entry_without_a_table():
    assert len(plainfit.plot("PILE_LATERAL_MARS").axes) == 4


def test_a_data_frames_names_reach_the_front():
    frame = pd.read_csv(POHANG)
    search = plainfit.MultiGeneGP(population_size=50, generations=3, random_state=0)
    search.fit(frame[["depth_m", "CSR"]], frame.settlement_mm)
    assert "depth" in search.equation_.front[-1].equation
    assert not [point for point in search.equation_.front if "x0" in point.equation]
