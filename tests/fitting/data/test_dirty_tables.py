"""Each kind of fault in a table, on a law whose right answers are known."""

import json

import numpy as np
import openpyxl
import pandas as pd
import pytest

import plainfit
from plainfit.errors import PlainfitError
from plainfit.fitting.data.screening import blocked_if_drifting, screened
from plainfit.fitting.data.selection import select_dataset
from plainfit.tables import read_table
from shared import POHANG, shared_path


def law(a, b):
    return 20 + 5 * a + 2 * b


def table(rows=150, seed=0, noise=1.5):
    rng = np.random.default_rng(seed)
    a, b = rng.uniform(1, 10, (2, rows)).round(2)
    return pd.DataFrame({"a": a, "b": b, "y": (law(a, b) + rng.normal(0, noise, rows)).round(2)})


def fit(data, **options):
    options = {"target": "y", "model": "ridge", "on_notice": lambda _: None} | options
    return plainfit.fit(data, **options)


def selected(data, **options):
    return select_dataset(read_table(data), **{"target": "y"} | options)


def suspects(data):
    return [problem.row for problem in screened(selected(data), choose_scale=False).suspects]


def coverage(model, new):
    bounds = model.assess(new).others
    return np.mean((bounds["lower"] <= new.y) & (new.y <= bounds["upper"]))


@pytest.mark.parametrize("seed", range(5))
def test_mistyped_targets_and_inputs_are_named_by_their_rows(seed):
    data = table(seed=seed)
    data.loc[[3, 50, 90], "y"] *= [10, 0.1, -1]
    data.loc[120, "a"] = 95
    assert suspects(data) == [5, 52, 92, 122]  # the headings are row 1


@pytest.mark.parametrize("seed", range(5))
def test_heavy_tails_and_a_far_row_that_obeys_the_law_are_not_mistakes(seed):
    rng, data = np.random.default_rng(seed), table(seed=seed)
    assert not suspects(data.assign(y=data.y + rng.standard_t(3, 150)))
    assert not suspects(data.assign(y=data.y * rng.lognormal(0, 1, 150)))
    data.loc[7] = [60, 5, law(60, 5)]
    assert not suspects(data)
    assert "gap" in fit(data, log_target=False).assess([35, 5]).status[0]


def test_the_real_tables_have_no_suspects():
    for path in shared_path("data/sites").glob("*.csv"):
        assert not suspects(pd.read_csv(path).rename(columns={pd.read_csv(path).columns[-1]: "y"}))


def test_suspects_hardly_move_the_equation_and_both_scores_are_given(cli, tmp_path):
    data, book = table(), tmp_path / "fit.xlsx"
    data.loc[10, "y"] *= 10
    data.to_csv(path := tmp_path / "t.csv", index=False)
    run = cli("fit", path, "--target", "y", "--model", "ridge", "--json", "-o", book)
    found = json.loads(run.out)
    assert found["suspect_rows"] == [12] and "Row 12, y" in run.err
    assert found["held_out"]["rmse"] < 2 < 20 < found["held_out_with_suspects"]["rmse"]
    assert plainfit.load(book).predict([5, 5]) == pytest.approx(law(5, 5), abs=0.5)
    rows = list(openpyxl.load_workbook(book, data_only=True)["Fit"].values)
    assert any(str(row[0]).startswith("Row 12, y") for row in rows)
    live = next(row for row in rows if row[0] == "RMSE")[3:6]
    keys = ("held_out", "training", "held_out_with_suspects")
    assert live == pytest.approx([found[key]["rmse"] for key in keys])
    kept = fit(data, keep_suspects=True).provenance
    assert (kept.rows, kept.suspect_rows) == (150, (12,))
    assert kept.scores_without_suspects["rmse"] < kept.held_out_scores["rmse"]
    compared = plainfit.compare(data, target="y", models="ridge", test_share=0, on_notice=len)
    assert compared.ranking.rmse["ridge"] == pytest.approx(found["held_out"]["rmse"])
    assert "neither fitted nor scored: 12. With them" in " ".join(compared.notes)


def test_replicates_share_a_fold():
    scores = fit(
        pd.concat([table(40, noise=5)] * 4).assign(y=lambda d: d.y + np.arange(160) / 1e3),
        model="forest",
    )
    assert scores.provenance.held_out_scores["rmse"] > 5


def test_a_borehole_is_the_group_unless_the_user_says_otherwise():
    options = {"target": "settlement_mm"}
    assert selected(POHANG, **options).group_label == "borehole"
    assert selected(POHANG, group="none", **options).groups is None
    assert selected(POHANG, inputs=["borehole", "CSR"], **options).groups is None
    assert selected(table().assign(site=range(150))).groups is None
    sites = fit(table().assign(Site=np.arange(150) % 15 + 1))
    assert "each Site in turn (15" in sites.provenance.validation
    assert [own["rows"] for own in sites.provenance.group_scores.values()] == [10] * 15
    assert fit(table(), folds=3).provenance.validation.startswith("3-fold")


@pytest.mark.parametrize("seed", range(3))
def test_unrelated_drifting_series_are_not_to_be_relied_on_in_any_status(seed):
    walks = 50 + np.random.default_rng(seed).normal(size=(4, 200)).cumsum(axis=1)
    model = fit(dict(zip("abcy", walks, strict=True)))
    assert model.provenance.held_out_scores["r2"] < 0.1
    assert all("Do not rely" in status for status in model.assess(walks[:3].T).status)


def test_sorting_a_table_is_not_drift():
    for column in "ay":
        assert blocked_if_drifting(selected(table().sort_values(column))).groups is None


def test_the_target_restated_is_passed_over_but_an_exact_law_is_not():
    data = table()
    copies = data.assign(inches=(data.y / 25.4).round(3), log_y=np.log10(data.y))
    assert [item.label for item in selected(copies).inputs] == ["a", "b"]
    assert len(selected(data.assign(y=3.7 * data.a)).inputs) == 2


def test_ranges_hold_within_each_category():
    data = table().assign(soil=lambda d: np.where(d.a < 3, "clay", "peat"))
    model = fit(data, inputs=["soil", "a", "b"])
    cases = [["clay", 2, 5], ["clay", 3.3, 5], ["clay", 8, 5], ["peat", 8, 5]]
    assert [status[:2] for status in model.assess(cases).status] == ["OK", "Ca", "Re", "OK"]


def test_a_result_beyond_every_measurement_is_not_ok():
    data = table(300).query("a + b < 11").assign(y=lambda d: d.a + d.b)
    assert "far beyond the measured" in fit(data).assess([8, 8]).status[0]


def test_an_unused_input_refuses_nothing():
    model = fit(table().assign(y=lambda d: 3 * d.b + 1), model="mars")
    assert model.assess([[1e6, 5], [None, 5]]).status == ["OK", "OK"]
    assert model.predict({"b": [5]}) == pytest.approx([16], rel=1e-3)


def test_the_log_scale_is_chosen_for_proportional_errors_unless_forbidden():
    data = table(noise=0).assign(y=lambda d: d.a**2 * d.b)
    rng = np.random.default_rng(0)
    skewed = data.assign(y=data.y * rng.lognormal(0, 0.2, 150))
    assert fit(skewed).provenance.target == "log"
    assert fit(skewed, log_target=False).provenance.target == "plain"
    assert fit(data.assign(y=data.y + 20 + rng.normal(0, 5, 150))).provenance.target == "plain"


def test_a_result_where_no_target_was_measured_is_not_ok():
    model = fit(shared_path("cases/fitting/mars_spike.csv"), target="R", model="mars")
    steep, level = model.assess([[215, 5.9], [100, 6.9]]).status
    assert "R lies in a gap in the data, from 3.482 to 7.731" in steep
    assert level == "OK"


def test_few_rows_of_many_inputs_get_a_short_equation():
    model = fit(shared_path("cases/fitting/unused-inputs.csv"), model="auto")
    fresh = pd.read_csv(shared_path("cases/fitting/fresh.csv"))
    assert [item.symbol for item in model.inputs if not item.unused] == ["depth", "N", "FC"]
    X = np.column_stack([fresh.iloc[:, :4], np.zeros((len(fresh), 16))])
    assert np.sqrt(np.nanmean((model.raw(X) - fresh.y) ** 2)) < 0.35 * fresh.y.std()


def test_a_flag_is_typically_at_its_commoner_value_and_so_out_of_its_gap():
    data = table().assign(b=lambda d: (d.b > 4).astype(int))
    model = fit(data.assign(y=data.y + 30 * data.b))
    typical = [item.typical for item in model.inputs]
    assert typical == [pytest.approx(data.a.mean(), rel=0.01), 1]
    assert model.assess([typical]).status == ["OK"]


def test_a_line_with_proportional_errors_stays_a_line_with_a_widening_interval():
    data = table(300, noise=0).assign(y=lambda d: 3 * d.a + d.b)
    model = fit(data.assign(y=data.y * np.random.default_rng(0).lognormal(0, 0.15, 300)))
    ends = model.assess([[1.5, 2], [9.5, 9]])
    assert ends.value == pytest.approx([6.5, 37.5], rel=0.1)
    small, large = ends.others["upper"] - ends.others["lower"]
    assert large > 3 * small


@pytest.mark.parametrize("sign", "><")
def test_bounds_are_fitted_as_bounds(sign):
    data, new = table(200), table(2000, 1)
    limit = 70 if sign == ">" else 48
    beyond = data.y > limit if sign == ">" else data.y < limit
    model = fit(data.assign(y=data.y.astype(str).mask(beyond, f"{sign}{limit}")))
    assert model.raw([[9.5, 9], [1.5, 2]]) == pytest.approx([law(9.5, 9), law(1.5, 2)], abs=1)
    assert model.provenance.held_out_scores["rows"] == (~beyond).sum()
    assert 0.85 < coverage(model, new) < 0.96
    with pytest.raises(PlainfitError, match="only a bound"):
        fit(data.assign(y=data.y.astype(str).mask(data.index > 20, ">1")))


def test_gaps_cost_rows_only_in_the_columns_that_are_needed():
    data, rng = table(), np.random.default_rng(0)
    data["z"] = np.where(np.arange(150) % 2, rng.normal(size=150), np.nan)
    data.loc[:14, "b"] = np.nan
    dataset = selected(data)
    assert ([item.label for item in dataset.inputs], len(dataset)) == (["a", "b"], 135)
    assert len(selected(data, inputs=["a", "z"])) == 75


@pytest.mark.parametrize("rows", [15, 40])
def test_the_lower_bound_is_the_stated_fractile(rows):
    new = table(500, 999)
    lower = [fit(table(rows, seed), level=0.8).assess(new).others["lower"] for seed in range(25)]
    under = [np.mean((new.y < own)[np.isfinite(own)]) for own in lower]
    assert np.mean(under) == pytest.approx(0.1, abs=0.04)


def test_the_model_factor_is_measured_over_predicted():
    data = table(600, noise=0)
    model = fit(data.assign(y=data.y * np.random.default_rng(0).normal(1, 0.1, 600)))
    assert model.provenance.model_factor == pytest.approx({"mean": 1, "cov": 0.1}, abs=0.01)


def test_a_column_of_predictions_has_no_cross_validation_score():
    data = table().assign(guess=lambda d: law(d.a, d.b))
    result = plainfit.compare(data, target="y", models="ridge,column:guess", test_share=0)
    assert result.ranking.cross_validation_rmse.isna().to_dict() == {
        "column:guess": True,
        "ridge": False,
    }


def test_symbols_are_short_and_columns_still_bind_by_heading():
    headings = ["Void ratio, e0", "unit_weight_kN_m3", "shear_span_ratio", "d_mm", "D_m", "y"]
    data = pd.DataFrame(np.random.default_rng(0).uniform(1, 2, (30, 6)), columns=headings)
    model = fit(data)
    assert [item.symbol for item in model.inputs] == ["e0", "gamma", "SSR", "d_mm", "D_m"]
    assert model.matrix(data[headings[::-1]]) == pytest.approx(data.to_numpy()[:, :5])
