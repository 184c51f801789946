import json

import numpy as np
import pytest
from scipy.stats import linregress

import plainfit
from plainfit.errors import PlainfitError
from shared import shared_path

RNG = np.random.default_rng(0)
X, Z = np.linspace(1, 9, 30), RNG.uniform(1, 4, 30)
Y = 3 * X**0.7 + RNG.normal(0, 0.2, 30)
TABLE = {"x": X, "z": Z, "y": Y}


def values(model):
    return [constant.value for constant in model.provenance.constants]


def test_a_straight_line_is_the_textbooks(cli, tmp_path):
    path, book = tmp_path / "t.csv", tmp_path / "t.xlsx"
    path.write_text("x,y\n1,2.1\n2,3.9\n3,6.4\n")
    run = cli("fit", path, "--equation", "y = a*x + b", "--json", "-o", book)
    found, wanted = json.loads(run.out), linregress([1, 2, 3], [2.1, 3.9, 6.4])
    assert [(c["name"], c["value"], c["standard_error"]) for c in found["constants"]] == [
        ("a", pytest.approx(wanted.slope), pytest.approx(wanted.stderr)),
        ("b", pytest.approx(wanted.intercept, 1e-5), pytest.approx(wanted.intercept_stderr)),
    ]
    assert found["rss"] == pytest.approx(0.49 / 6)  # (2.1 - 2*3.9 + 6.4)^2 / 6
    assert values(plainfit.load(book)) == [c["value"] for c in found["constants"]]
    assert cli("verify", book).code == 0


def test_youd_gives_back_his_constants():
    text = """log10(Dh) = b0 + b1 Mw + b2 log10(R*) + b3 R + b6 log10(T15) + b7 log10(100 − F15)
        + b8 log10(D50_15 + 0.1) + if(free_face = 1, b9 + b4 log10(W), b5 log10(S))
        R* = R + 10^(0.89 Mw − 5.64)"""
    model = plainfit.fit(
        shared_path("data/geotechnical/lateral_spread_youd_2002.csv"), equation=text
    )
    printed = [-16.213, 1.532, -1.406, -0.012, 0.592, 0.338, 0.540, 3.413, -0.795, -0.5]
    assert values(model) == pytest.approx(printed, rel=0.005, abs=0.005)
    text = text.replace("log10(Dh)", "log10_Dh_m")
    model = plainfit.fit(shared_path("data/sites/lateral_spread.csv"), equation=text, group="group")
    assert model.provenance.held_out_scores["r2"] == pytest.approx(0.71, abs=0.01)


def test_held_out_scores_are_those_of_separate_fits():
    x, y = X[::3], Y[::3]
    model = plainfit.fit({"x": x, "y": y}, equation="ln(y) = a + b*ln(x)")
    lines = [np.polyfit(np.log10(np.delete(x, n)), np.log10(np.delete(y, n)), 1) for n in range(10)]
    errors = [np.polyval(line, np.log10(x[n])) - np.log10(y[n]) for n, line in enumerate(lines)]
    rmse = model.provenance.held_out_scores["rmse"]
    assert rmse == pytest.approx(np.sqrt(np.mean(np.square(errors))), rel=1e-3)


def test_a_fold_does_not_predict_a_soil_that_it_never_saw():
    table = TABLE | {"soil": ["sand", "clay", "silt"] * 10}
    model = plainfit.fit(table, equation='y = a*(x + 1)^if(soil = "sand", b, c)', group="soil")
    assert model.provenance.held_out_scores["rows"] == 20


@pytest.mark.parametrize("factor", [10, 1.5])
def test_a_mistake_is_named_and_fitted_unless_robust(factor):
    table = TABLE | {"y": np.where(np.arange(30) == 17, factor * Y, Y)}
    plain, robust = (plainfit.fit(table, equation="y = a*x^0.7", robust=r) for r in (False, True))
    assert plain.provenance.suspect_rows == robust.provenance.suspect_rows == (19,)
    assert values(plain) == pytest.approx([table["y"] @ X**0.7 / (X**1.4).sum()], rel=1e-5)
    assert values(robust) == pytest.approx([3], rel=0.01)


def test_a_row_with_no_value_is_listed():
    notices = []
    model = plainfit.fit(TABLE, equation="y = a*ln(x - 1) + b", on_notice=notices.append)
    assert model.provenance.rows == 29
    assert any("Row 2" in notice and "no value" in notice for notice in notices)


def test_a_saved_model_is_recalibrated_by_a_factor_or_a_constant():
    first = plainfit.fit(TABLE, equation="y = a*x^b")
    site = {"x": X + 5, "y": 0.8 * first.raw(X[:, None] + 5)}
    assert values(plainfit.fit(site, equation=first)) == pytest.approx([0.8])
    again = plainfit.fit(site, equation=first, refit=["a"])
    assert values(again) == pytest.approx([0.8 * values(first)[0]])
    assert again.predict(site) == pytest.approx(site["y"])


def test_a_derived_input_is_a_step_over_the_raw_columns():
    table = TABLE | {"y": 2 * X / Z + 1}
    model = plainfit.fit(table, target="y", model="mars", derive=["r = x/z"], inputs=["r"])
    assert [item.symbol for item in model.inputs] == ["x", "z"]
    assert model.predict([[6, 2], [9, 1]]) == pytest.approx([7, np.nan], rel=1e-3, nan_ok=True)
    assert values(plainfit.fit(table, equation="y = a*r + b", derive=["r = x/z"])) == [2, 1]


def test_compare_recalibrates_in_each_fold_beside_the_printed_form(cli, tmp_path):
    path = tmp_path / "t.csv"
    path.write_text("x,y\n" + "".join(f"{x},{y}\n" for x, y in zip(X, Y, strict=True)))
    asked = ["--equation", "y = a*x^b", "--start", "a=2", "--start", "b=0.7", "--test-share", "0"]
    run = cli("compare", path, "--models", "ridge", *asked, "--json")
    models = {model["name"]: model for model in json.loads(run.out)["models"]}
    printed, given = models["given_printed"], models["given"]
    assert printed["train"]["rmse"] == pytest.approx(np.sqrt(np.mean((2 * X**0.7 - Y) ** 2)))
    assert printed["cross_validation"]["rmse"] is None
    assert given["train"]["rmse"] < given["cross_validation"]["rmse"] < 0.25


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({}, "Name the column"),
        ({"target": "y", "robust": True}, "goes with"),
        ({"equation": "y = a*x", "model": "mars"}, "guides the search"),
        ({"equation": "y = a*x", "start": {"b": 1}}, "not a constant"),
        ({"equation": "y = a*x", "bound": {"a": (2, 1)}}, "backwards"),
        ({"equation": "y = a*x", "refit": ["a"]}, "fitted anyway"),
        ({"equation": "y = 2*x", "refit": ["a=3"]}, "does not hold"),
        ({"target": "y", "derive": ["r = x*y"]}, "is the target"),
        ({"target": "y", "derive": ["r = x*w"]}, "not a column"),
        ({"target": "y", "derive": ["r = x*z"], "increasing": ["x"]}, "No trend in x"),
    ],
)
def test_refusals(options, words):
    with pytest.raises(PlainfitError, match=words):
        plainfit.fit(TABLE, **options)
