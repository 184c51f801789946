import json
import statistics
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config

import plainfit
from plainfit.assessment.explanation.importance import PERMUTATION, SENSITIVITY
from plainfit.errors import TableError
from plainfit.fitting.kinds import KINDS, regressor_class
from shared import POHANG, shared_path

CHAPTER = {"target": "settlement_mm", "test": "borehole=BH-A-5"}
CHAPTER_ARGUMENTS = ("--target", "settlement_mm", "--test", "borehole=BH-A-5")


def compare(data, **options):
    return plainfit.compare(data, **{"study_settings": False, "jobs": 1} | options)


def plane(rows=120, seed=0):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.uniform(1, 2, (rows, 3)), columns=["a", "b", "idle"])
    return table.assign(y=10 + 3 * table.a - table.b + random.normal(0, 0.02, rows))


def by_hand(measured, predicted):
    """The measures again, with the standard library alone."""
    errors = [abs(p - y) for y, p in zip(measured, predicted, strict=True)]
    ratios = [p / y for y, p in zip(measured, predicted, strict=True) if y > 0]
    square = statistics.fmean(error**2 for error in errors)
    deciles = statistics.quantiles(ratios, n=10, method="exclusive")
    return {
        "r2": 1 - square / statistics.pvariance(measured),
        "rmse": square**0.5,
        "mae": statistics.fmean(errors),
        "max_error": max(errors),
        "ratio_mean": statistics.fmean(ratios),
        "ratio_sd": statistics.stdev(ratios),
        "p50": deciles[4],
        "p90": deciles[8],
        "within_20": sum(0.8 <= round(ratio, 9) <= 1.2 for ratio in ratios) / len(ratios),
    }


def test_the_weka_columns_give_the_chapters_four_correlations(cli):
    path = shared_path("reference/pohang_weka.csv")
    models = "column:weka_reptree,column:weka_random_forest"
    run = cli("compare", path, *CHAPTER_ARGUMENTS, "--models", models, "--json")
    found, table = {m["name"]: m for m in json.loads(run.out)["models"]}, pd.read_csv(path)
    chapter = {"weka_random_forest": (0.9935, 0.8833), "weka_reptree": (0.9405, 0.777)}
    for column, correlations in chapter.items():
        model = found[f"column:{column}"]
        for part, r in zip(("train", "test"), correlations, strict=True):
            rows = table[(table.borehole == "BH-A-5") == (part == "test")]
            expected = by_hand(rows.settlement_mm.tolist(), rows[column].tolist())
            assert model[part]["r"] == pytest.approx(r, abs=5e-5)
            assert {key: model[part][key] for key in expected} == pytest.approx(expected)
        assert model["cross_validation"]["r"] is None  # nobody refitted it


def test_the_statistics_are_the_chapters_table_2():
    found = compare(POHANG, **CHAPTER, models="ridge").statistics
    assert found.loc["train", "Mean"].tolist() == pytest.approx(
        [10.5, 18.85, 13.14, 0.31, 0.89], abs=0.006
    )
    assert found.loc["test", "Standard deviation"].tolist() == pytest.approx(
        [5.92, 1.76, 6.66, 0.01, 0.65], abs=0.006
    )


def test_the_test_rows_targets_cannot_change_any_fitted_model():
    table = pd.read_csv(POHANG).iloc[::2]
    spoiled = table.copy()
    spoiled.loc[table.borehole == "BH-A-5", "settlement_mm"] = np.linspace(-900, 400, 10)
    small = {
        "gp": {"population_size": 40, "generations": 3},
        "forest": {"n_estimators": 5},
        "xgboost": {"n_estimators": 5},
    }
    kinds = [kind for kind in KINDS if kind not in ("gplearn", "pyearth")]
    first, second = (
        compare(data, **CHAPTER, models=kinds, settings=small, folds=2) for data in (table, spoiled)
    )
    assert set(first.models) == set(kinds)
    assert first.models == second.models  # with their intervals, checks and held-out scores
    assert not first.scores.loc["test"].equals(second.scores.loc["test"])
    for name, model in first.models.items():  # and what was scored is what is delivered
        scored = first.predictions.loc["test", name]
        assert model.raw(table.tail(10)) == pytest.approx(scored.to_numpy(), abs=1e-9)
    trials = [
        compare(data, **CHAPTER, models="ridge", study_settings=True).settings
        for data in (table, spoiled)
    ]
    assert trials[0].value.tolist() == list(regressor_class("ridge").studied_settings["alpha"])
    assert trials[0].equals(trials[1])


@pytest.mark.parametrize("seed", range(3))
def test_the_default_split_is_80_20_with_matching_statistics(seed):
    table = plane(100, seed).assign(idle=lambda t: np.exp(3 * t.idle))
    found = compare(table, target="y", models="ridge", seed=seed)
    assert found.scores.rows.tolist() == [80, 20, 80]
    train, test = (found.statistics.loc[part].iloc[2:] for part in ("train", "test"))
    assert ((train - test).abs() / table.std() < 0.1).all(axis=None)


def test_groups_stay_whole_and_without_a_test_part_each_is_left_out_in_turn():
    options = {"target": "settlement_mm", "group": "borehole", "models": "mars"}
    rows = compare(POHANG, **options).predictions.loc["test"].index
    assert pd.read_csv(POHANG).borehole[rows - 2].value_counts().tolist() == [20]
    whole = compare(POHANG, **options, test_share=0)
    alone = plainfit.fit(POHANG, target="settlement_mm", group="borehole", model="mars")
    assert whole.ranking.rmse["mars"] == pytest.approx(alone.provenance.held_out_scores["rmse"])
    assert whole.ranking.refused["mars"] == alone.provenance.held_out_scores["refused"] > 0


def test_repeats_use_other_folds_and_are_pooled():
    found = compare(plane(40), target="y", models="ridge", test_share=0, repeats=3)
    predicted = found.predictions.loc["cross_validation"].ridge.to_numpy().reshape(3, 40)
    assert not np.allclose(predicted[0], predicted[1])
    assert found.scores.rows["cross_validation", "ridge"] == 120


def test_a_failure_stops_nothing_else_and_all_are_scored_on_the_same_rows():
    table = pd.read_csv(POHANG)
    table["gappy"], table["sparse"] = table.settlement_mm + 0.1, table.settlement_mm
    table.loc[[3, 85], "gappy"], table.loc[:90, "sparse"] = np.nan, np.nan
    found = compare(
        table,
        **CHAPTER,
        models="mars,ridge,SPT_FS,SETTLEMENT_POHANG_REPTREE,column:gappy,column:sparse",
        settings={"mars": {"max_terms": -4}},
    )
    assert set(found.failures) == {"mars", "SPT_FS", "column:sparse"}
    assert found.scores.rows["test"].tolist() == [19] * 3
    assert found.ranking.rmse["column:gappy"] == pytest.approx(0.1)
    assert "column:gappy has no value for 1 of the test rows (in the file: 87)" in " ".join(
        found.notes
    )
    with pytest.raises(TableError, match="No model could be scored"):
        compare(POHANG, **CHAPTER, models="SPT_FS")


def test_a_saved_model_is_scored_with_its_refusals_counted_and_its_unit_checked(tmp_path):
    table = plane().rename(columns={"y": "y (mm)"})
    model = plainfit.fit(table[table.a < 1.5], target="y", model="ridge", name="LOW")
    plainfit.export(model, tmp_path / "low.json")
    in_metres = replace(model, name="METRES", output=replace(model.output, unit="m"))
    found = compare(table, target="y", models=[tmp_path / "low.json", in_metres])
    assert found.ranking.refused["LOW"] == np.isnan(model.predict(table)).sum() > 0
    assert found.scores.rows.sum() == len(table)
    assert "It is in m" in found.failures["METRES"]


def test_it_says_when_models_cannot_be_told_apart():
    noise = np.random.default_rng(3).normal(0, 0.3, (3, 60)) * [[1], [1], [8]]
    y = np.linspace(10, 20, 60)
    table = {"y": y, "p": y + noise[0], "q": y + noise[1], "poor": y + noise[2]}
    found = compare(table, target="y", models="column:p,column:q,column:poor", test_share=0)
    (words,) = (note for note in found.notes if "cannot be told apart" in note)
    assert "column:p " in words
    assert "column:q " in words
    assert "poor" not in words


def test_it_says_when_no_model_or_not_the_first_beats_the_mean():
    random = np.random.default_rng(0)
    noise = compare(plane().assign(y=random.uniform(1, 2, 120)), target="y", models="ridge")
    assert noise.notes[1].startswith("Do not rely on any of these models.")
    assert not any("rely" in note for note in compare(plane(), target="y", models="ridge").notes)
    # The rank index is mostly about ratios, which one wild prediction barely moves.
    y = np.geomspace(0.01, 100, 40)
    table = {"y": y, "wild": np.append(y[:-1], 400), "offset": y + 1}
    found = compare(table, target="y", models="column:wild,column:offset", test_share=0)
    assert found.notes[1].startswith("Do not rely on column:wild.")
    assert found.notes[1].endswith("Look at column:offset instead.")


def test_it_says_how_few_groups_a_ranking_rests_on():
    found = compare(POHANG, target="settlement_mm", group="borehole", models="ridge")
    assert "rests on 1 of the 5 groups by borehole" in " ".join(found.notes)


def test_python_is_warned_of_rows_left_out():
    table = plane()
    table.loc[4, "a"] = np.nan
    with pytest.warns(UserWarning, match="Row 6, a"):
        compare(table, target="y", models="ridge")


def test_explanations_recover_a_known_plane():
    table = plane(400)
    found = compare(table, target="y", models="ridge,mars")
    for name in ("ridge", "mars"):
        # Slopes 3, -1 and 0 over equal ranges.
        importance = found.importances.loc[name]
        assert importance.loc[SENSITIVITY].tolist() == pytest.approx([100, 33.3, 0], abs=1.5)
        assert importance.loc[PERMUTATION].tolist() == pytest.approx([100, 32, 0], abs=4)
        curve = found.curves["a"][name]
        assert curve.to_numpy() == pytest.approx(10 + 3 * curve.index - table.b.mean(), abs=0.02)
    effects = found.anova.query("model == 'mars'").set_index("inputs")
    assert effects.sd[["a", "b"]].tolist() == pytest.approx([3 / 12**0.5, 1 / 12**0.5], rel=0.06)
    assert effects.rmse_without["b"] == pytest.approx(effects.sd["b"], rel=0.05)
    assert found.importances.b["ridge"].min() == pytest.approx(-33.3, abs=3)


def test_a_local_dask_cluster_gives_the_same_results():
    distributed = pytest.importorskip("distributed")
    options = {"target": "y", "models": "mars,ridge", "repeats": 2}
    cluster = distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    )
    with cluster, distributed.Client(cluster) as client, parallel_config(backend="dask"):
        spread = compare(plane(), **options, jobs=-1)
        done = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert sum(done.values()) >= 22  # two kinds, each with a fit and ten folds
    pd.testing.assert_frame_equal(spread.scores, compare(plane(), **options).scores)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--models", "mras"], "Did you mean mars?"),
        (["--models", "column:nothing"], "no column 'nothing'"),
        (["--models", "column:settlement_mm"], "is the target"),
        (["--test", "borehole"], "COL=VALUE"),
        (["--test", "borehole=BH-A-6"], "BH-A-1"),
        (["--test", "borehole=BH-A-5", "--test-share", "0.2"], "not both"),
        (["--test-share", "20"], "0 to 0.5"),
        (["--test-share", "0.001", "--group", "none"], "at least two"),
        (["--folds", "1"], "folds must be"),
        (["--repeats", "0"], "repeats must be"),
        (["--jobs", "0"], "jobs"),
        (["--set", "max_terms=3"], "names the kind"),
        (["--set", "mars.max_trems=3"], "Did you mean max_terms?"),
        (["--models", "ridge", "--set", "mars.max_terms=3"], "not among"),
        (["--figure-format", "gif"], "png or svg"),
        (["--name", "SUM"], "cannot name"),
        (["-o", "out.csv"], ".xlsx"),
    ],
)
def test_bad_options_are_refused_in_plain_words(cli, arguments, words):
    run = cli("compare", POHANG, "--target", "settlement_mm", *arguments)
    assert (run.code, run.out) == (2, "")
    assert words in run.err


@pytest.mark.parametrize(("heading", "scale"), [("w (%)", 1), ("w", 0.01)])
def test_predictions_in_per_cent_cells_take_the_targets_scale(heading, scale):
    water = np.arange(20.0, 50.0)
    table = {"x": water % 7, heading: water * scale, "guess": [f"{w + 1:g}%" for w in water]}
    ranking = compare(table, target=heading, models="column:guess").ranking
    assert ranking["rmse"].item() == pytest.approx(scale)
