import math
import zipfile
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pandas as pd
import pytest

import plainfit
from engines import IronCalc, assert_recalculates, edited, libreoffice, typed_call
from plainfit.measures import MEASURES, score
from plainfit.sheets.engine import live
from plainfit.sheets.pages.comparison import measures as comparison_measures
from shared import POHANG

CHAPTER = {"target": "settlement_mm", "test": "borehole=BH-A-5", "jobs": 1}


@pytest.fixture(scope="module")
def pohang(tmp_path_factory):
    path = tmp_path_factory.mktemp("compare") / "pohang.xlsx"
    models = "mars,ridge,SETTLEMENT_POHANG_REPTREE"
    return plainfit.compare(POHANG, **CHAPTER, models=models, output=path), path


def rows_under(sheet, heading, count):
    rows = list(sheet.iter_rows(values_only=True))
    start = next(n for n, row in enumerate(rows) if row[0] == heading)
    start += 1 + (rows[start + 1][0] == "Model")
    return {row[0]: row[1:] for row in rows[start : start + count]}


def as_numbers(cells):
    return [math.nan if cell in (None, "n/a") else cell for cell in cells]


def assert_shows(book, comparison):
    for key, part in comparison.standings.parts.items():
        for name, cells in rows_under(book["Measures"], part.title, len(part.scores)).items():
            expected = comparison.scores.loc[key, name].tolist()
            assert as_numbers(cells) == pytest.approx(expected, abs=1e-9, nan_ok=True)
    ranking = comparison.ranking
    shown = rows_under(book["Ranking"], "Model", len(ranking))
    assert list(shown) == list(ranking.index)
    for name, cells in shown.items():
        assert as_numbers(cells) == pytest.approx(ranking.loc[name].tolist(), nan_ok=True)


def test_live_measures_and_ranks_equal_python_in_both_engines(pohang):
    comparison, path = pohang
    assert_shows(openpyxl.load_workbook(path, data_only=True), comparison)
    assert_recalculates(path)


def test_live_ratios_of_a_log_target_are_of_the_target_itself(tmp_path):
    y, path = np.geomspace(0.01, 50, 30), tmp_path / "log.xlsx"
    table = {"y": y, "high": 1.5 * y, "near": y * np.resize([0.9, 1.1], 30)}
    options = {"models": "column:high,column:near", "log_target": True, "test_share": 0}
    comparison = plainfit.compare(table, target="y", **options, output=path)
    scores = comparison.scores.loc["train"]
    assert scores.ratio_mean.tolist() == pytest.approx([1, 1.5])
    assert scores.within_20.tolist() == [1, 0]
    assert scores.ratio_rows.tolist() == [30, 30]  # also where y is below 1
    assert scores.rmse["column:high"] == pytest.approx(math.log10(1.5))
    shown = rows_under(openpyxl.load_workbook(path, data_only=True)["Measures"], "Training", 2)
    assert [row[7] for row in shown.values()] == pytest.approx([1, 1.5])


def test_the_measures_follow_an_edited_prediction(pohang, tmp_path):
    comparison, path = pohang
    table, best = comparison.predictions.loc["test"].copy(), comparison.standings.names[0]
    table.loc[table.index[0], best] = 40.0
    sheet = openpyxl.load_workbook(path)["Test rows"]
    heading = next(cell for row in sheet.iter_rows() for cell in row if cell.value == best)
    change = {("Test rows", heading.offset(1).coordinate): 40}
    (book,) = libreoffice(edited(path, change, tmp_path / "edited.xlsx"))
    expected = score(table.measured, table[best])
    assert rows_under(book["Measures"], "Test", 3)[best] == pytest.approx(
        [expected[key] for key in MEASURES]
    )
    assert rows_under(book["Ranking"], "Model", 3)[best][0] > comparison.ranking.rank_index[best]


def test_the_workbook_holds_the_winners_functions_and_native_charts(pohang):
    comparison, path = pohang
    winner, case = comparison.winner, [5, 20, 11, 0.3]
    assert plainfit.load(path) == winner
    assert IronCalc(path).call(typed_call(winner.name, case)) == pytest.approx(winner.predict(case))
    with zipfile.ZipFile(path) as file:
        charts = "".join(file.read(n).decode() for n in file.namelist() if "charts/chart" in n)
    for title in (
        "mars: predicted against measured",
        "ridge: relative error",
        "mars: histogram of the ratio",
        "Cumulative probability of the ratio",
        "Lognormal density of the ratio",
        "Permutation importance",
        "Response to CSR",
        "mars: error against max_terms",
    ):
        assert title in charts


def test_a_winner_too_large_for_a_workbook_gives_way_and_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(live, "MAX_TABLE_ROWS", 3)
    monkeypatch.setattr(comparison_measures, "_MOST_LIVE_RATIOS", 10)
    options = {"models": "ridge,forest", "study_settings": False, "output": tmp_path / "a.xlsx"}
    comparison = plainfit.compare(POHANG, **CHAPTER, **options)
    assert plainfit.load(tmp_path / "a.xlsx") == comparison.models["ridge"]
    assert "cannot hold forest" in " ".join(comparison.notes)
    assert_shows(openpyxl.load_workbook(tmp_path / "a.xlsx", data_only=True), comparison)


def test_awkward_headings_text_inputs_and_a_negative_target(tmp_path, cli):
    x, odd = np.linspace(1, 5, 24), "=1+1 $a_$ ../b"
    table = pd.DataFrame({odd: x, "soil": ["=A1", "sand", "clay"] * 8, "y": -x * (1 + x % 0.3)})
    table.to_csv(tmp_path / "odd.csv", index=False)
    run = cli(
        *("compare", tmp_path / "odd.csv", "--target", "y", "--inputs", f"{odd},soil"),
        *("--models", "ridge", "-o", tmp_path / "odd.xlsx", "--no-study-settings"),
        *("--figures", tmp_path / "figures", "--figure-format", "svg"),
    )
    assert run.code == 0
    assert "no ratio" in run.out
    cells = [c for row in openpyxl.load_workbook(tmp_path / "odd.xlsx")["Test rows"] for c in row]
    assert {cell.data_type for cell in cells if cell.value in (odd, "=A1")} == {"s"}
    figures = list((tmp_path / "figures").iterdir())
    words = {text for path in figures for text in ElementTree.parse(path).getroot().itertext()}
    assert f"Response to {odd}" in words


def test_figures_need_no_workbook(tmp_path):
    table = {"y": np.arange(1.0, 21), "p": np.arange(1.0, 21) ** 1.05}
    plainfit.compare(table, target="y", models="column:p", figures=tmp_path)
    assert len(list(tmp_path.iterdir())) == 6
    assert (tmp_path / "rmse_of_each_model.png").read_bytes().startswith(b"\x89PNG")


def test_fits_workbook_explains_the_model_without_showing_a_row(tmp_path):
    a, b = np.random.default_rng(0).uniform(1, 2, (2, 80))
    table, path = {"a": a, "b": b, "y": 9 + 4 * a - b}, tmp_path / "fit.xlsx"
    plainfit.fit(table, target="y", model="ridge", output=path, include_data=False)
    book = openpyxl.load_workbook(path, data_only=True)
    shown = rows_under(book["Explanation"], "Method", 2)
    assert shown["Sensitivity"][:2] == pytest.approx([100, 25], abs=1.5)
    assert book["Chart data"].sheet_state == "hidden"  # or it would print
    numbers = {cell for row in book["Chart data"].iter_rows(values_only=True) for cell in row}
    assert numbers.isdisjoint([*np.sort(a)[1:-1], *table["y"]])
