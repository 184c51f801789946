import json
import math

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks
from xgboost import XGBClassifier

import plainfit
from outcome_cases import cases, fit, truth
from plainfit.errors import PlainfitError
from plainfit.expression import parse
from plainfit.fitting.kinds import KINDS, OUTCOME_KINDS
from plainfit.measures import PROBABILITY
from plainfit.model import Input, Model, Output, Step


def test_scores_equal_scikit_learns():
    rng = np.random.default_rng(1)
    p = rng.uniform(0.05, 0.95, 200).round(1).clip(0.1, 0.9)  # with ties
    y = 1.0 * (rng.random(200) < p)
    scores = PROBABILITY.scores(y, p)
    assert scores["log_loss"] == pytest.approx(metrics.log_loss(y, p))
    assert scores["brier"] == pytest.approx(metrics.brier_score_loss(y, p))
    assert scores["auc"] == pytest.approx(metrics.roc_auc_score(y, p))
    counts = [scores[key] for key in ("true_no", "false_yes", "missed_yes", "true_yes")]
    assert counts == metrics.confusion_matrix(y, p >= 0.5).ravel().tolist()


@pytest.mark.parametrize("kind", OUTCOME_KINDS)
def test_each_kind_finds_the_probability_and_gives_no_interval(kind):
    settings = {"generations": 10} if kind == "gp" else {}
    model, new = fit(cases(300), model=kind, folds=2, settings=settings), cases(500, 1)
    found = model.raw(new)
    assert ((found >= 0) & (found <= 1)).all()
    assert np.abs(found - truth(new)).mean() < 0.1
    assert {output.name for output in model.other_outputs} <= {"boundary"}
    assert model.provenance.held_out_scores["auc"] > 0.85


@pytest.mark.parametrize("kind", sorted(KINDS.keys() - OUTCOME_KINDS))
def test_other_kinds_refuse(kind):
    with pytest.raises(PlainfitError, match="cannot fit a yes/no target"):
        fit(cases(), model=kind)


@pytest.mark.parametrize(
    ("no", "yes", "positive"),
    [
        ("No", "Yes", None),
        ("false", "TRUE", None),
        (False, True, None),
        ("stable", "slid", "SLID"),
        (2, 1, 1),
        ("Yes", "No", "no"),
    ],
)
def test_spellings_give_the_same_equation(no, yes, positive):
    table = cases()
    spelled = table.assign(failed=table.failed.map({0: no, 1: yes}))
    model = fit(spelled, positive=positive, folds=2)
    assert model.equation == fit(table, folds=2).equation
    assert model.provenance.outcomes[1].lower() == str(yes).lower()


def test_a_stray_cell_is_left_out_and_named():
    table, notices = cases(), []
    words = table.failed.map({0: "no", 1: "Yes"}).mask(table.index == 3, "Marginal")
    assert fit(table.assign(failed=words), notices).provenance.rows == 149
    assert any("'Marginal' is neither Yes nor no" in notice for notice in notices)


@pytest.mark.parametrize(
    ("change", "options", "words"),
    [
        (lambda t: t.failed.map({0: "stable", 1: "slid"}), {}, "Say which counts as yes"),
        (lambda t: t.failed + 1, {}, "Say which counts as yes"),
        (lambda t: t.failed, {"positive": "slid"}, "holds"),
        (lambda t: t.q, {"positive": 1}, "needs a target of two values"),
        (lambda t: t.failed, {"log_target": True}, "leave out log_target"),
        (lambda t: 1 * (t.index < 3), {}, "in only 3 of 150 rows"),
        (lambda t: t.failed, {"boundary": ["q", "q"]}, "two inputs"),
        (lambda t: t.q * t.z, {"probability": 0.2}, "needs a yes/no target"),
    ],
)
def test_refusals(change, options, words):
    table = cases()
    with pytest.raises(PlainfitError, match=words):
        fit(table.assign(failed=change(table)), **options)


@pytest.mark.parametrize(
    "options", [{"model": "auto"}, {"model": "ridge"}, {"equation": "failed = a + b*q"}]
)
def test_perfect_separation_has_finite_constants_and_a_warning(options):
    table = cases(60).assign(failed=lambda t: 1 * (t.q < 100))
    model = fit(table, folds=2, **options)
    low, high = model.raw({"q": [60, 140], "csr": [0.3, 0.3], "z": [5, 5]})
    assert 1 > low > 0.8 and 0.2 > high > 0
    assert any("separates yes from no" in words for words in model.provenance.weaknesses)


def test_repeated_trials_are_evidence():
    loads, failures = np.repeat([1.0, 2, 3, 4], 100), [5, 27, 73, 95]
    failed = np.concatenate([np.arange(100) < count for count in failures])
    found = plainfit.EquationClassifier().fit(loads[:, None], failed)
    expected = np.array(failures) / 100
    assert found.predict_proba([[1], [2], [3], [4]])[:, 1] == pytest.approx(expected, abs=0.04)


@pytest.mark.parametrize("kind", ["auto", "mars"])
def test_a_trend_holds_even_against_the_data(kind):
    model = fit(cases(), model=kind, increasing=["q", "csr"], folds=2)
    for csr in (0.1, 0.3, 0.5):
        grid = np.column_stack([np.linspace(31, 199, 50), np.full((50, 2), [csr, 5])])
        assert (np.diff(model.raw(grid)) >= 0).all()


def test_weights_move_the_probability():
    table = cases().assign(w=lambda t: 1 + 4 * t.failed)
    assert fit(table, weights="w").raw(table).mean() > table.failed.mean() + 0.05


@pytest.mark.parametrize(
    "text", ["failed = a + b*q + c*ln(csr)", "failed = 1/(1 + exp(-(a + b*q + c*ln(csr))))"]
)
def test_a_given_equation_is_the_maximum_likelihood(text):
    table = cases()
    X = np.column_stack([np.ones(len(table)), table.q, np.log(table.csr)])
    peer = LogisticRegression(C=1e12, fit_intercept=False, solver="newton-cholesky", tol=1e-12)
    p = peer.fit(X, table.failed).predict_proba(X)[:, 1]
    errors = np.sqrt(np.linalg.inv(X.T * (p * (1 - p)) @ X).diagonal())  # Fisher's information
    constants = fit(table, equation=text).provenance.constants
    assert [c.value for c in constants] == pytest.approx(peer.coef_[0], rel=1e-4)
    assert [c.standard_error for c in constants] == pytest.approx(errors, rel=1e-3)


def probability_of(log_odds):
    return Model(
        name="P",
        inputs=(Input(symbol="q", range=(30, 200)), Input(symbol="s", range=(0.05, 0.6))),
        steps=(Step("z", parse(log_odds)), Step("p", parse("1/(1 + exp(-z))"))),
        output=Output(symbol="p"),
    )


@pytest.mark.parametrize(
    "log_odds",
    [
        "9 - 0.05*q + 3*ln(s)",
        "-2 + 900*s/q + 1.5*s",
        "3 - 0.02*q - 0.4/s",
        "-4 + 30*min(s, 0.4)^1.5 - 0.001*q",
        "-5 + 9*s/(s + 0.002*q)",
        "2 - 0.1*q*max(0, 0.5 - s)",
    ],
)
def test_the_solved_curve_has_the_probability_asked_for(log_odds):
    model = probability_of(log_odds)
    curve = plainfit.boundary(model, "s")
    for level in (0.3, 0.5):
        s = curve.predict([[100, level]])[0]
        assert model.raw([[100, s]])[0] == pytest.approx(level, abs=1e-12)


@pytest.mark.parametrize("log_odds", ["s + ln(s) - 0.01*q", "1 - 40*(s - 0.3)^2", "2 - 0.02*q"])
def test_no_curve_is_given_without_one_root(log_odds):
    with pytest.raises(PlainfitError, match="solved for s"):
        plainfit.boundary(probability_of(log_odds), "s")


def test_the_boundary_output_is_withheld_beyond_the_data():
    model = fit(cases(), equation="failed = a + b*q + c*ln(csr)", probability=0.02)
    a, b, c = (constant.value for constant in model.provenance.constants)
    near, far = model.assess([[170, 0.2], [31, 0.2]]).others["boundary"]
    assert near == pytest.approx(math.exp((math.log(0.02 / 0.98) - a - 170 * b) / c))
    assert np.isnan(far)


@pytest.mark.parametrize(
    "estimator",
    [
        make_pipeline(StandardScaler(), LogisticRegression()),
        RandomForestClassifier(10, random_state=0),
        XGBClassifier(n_estimators=20, n_jobs=1),
        plainfit.EquationClassifier("mars"),
    ],
)
def test_a_classifier_from_elsewhere(estimator):
    table, new = cases(), cases(50, 1).iloc[:, :3]
    X, y = table.iloc[:, :3], table.failed
    y = y if isinstance(estimator, XGBClassifier) else y.map({0: "no", 1: "yes"})
    model = plainfit.from_estimator(estimator.fit(X, y), X, y)
    assert model.raw(new) == pytest.approx(estimator.predict_proba(new)[:, 1], abs=1e-6)
    assert model.target is PROBABILITY and not model.other_outputs


@parametrize_with_checks([plainfit.EquationClassifier("mars")])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_the_json_of_fit(cli, tmp_path):
    cases().to_csv(path := tmp_path / "cases.csv", index=False)
    done = cli("fit", path, "--target", "failed", "--model", "mars", "--positive", 0, "--json")
    document = json.loads(done.out)
    assert {"log_loss", "brier", "auc", "accuracy"} <= document["held_out"].keys()
    assert (document["positive"], document["rss"]) == ("0", None)


def test_rows_with_the_same_inputs_are_not_held_out_by_their_outcome():
    table = pd.DataFrame({"soil": ["sand", "silt"] * 100, "failed": [1, 0] * 80 + [0, 1] * 20})
    scores = fit(table, inputs=["soil"]).provenance.held_out_scores
    assert scores["log_loss"] == pytest.approx(0.5004, abs=0.03)  # the entropy of 4 in 5


def test_the_classifier_warns_where_its_equation_has_no_value():
    X = np.linspace(1, 10, 40)[:, None]
    found = plainfit.EquationClassifier("ridge").fit(X, X[:, 0] > 5)
    with pytest.warns(UserWarning, match="no value in 1 rows"):
        assert found.predict([[-1e6], [9]]).tolist() == [False, True]
