import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from engines import assert_recalculates
from plainfit.errors import TableError
from plainfit.measures import MEASURES, score
from plainfit.measures.ranking import chance_of_gap, objective, rank_indices
from plainfit.sheets.engine.book import Book, address
from plainfit.sheets.engine.saving import save
from plainfit.sheets.engine.scores import (
    UNDEFINED,
    log_ratio_formula,
    ratio_formula,
    score_formulas,
)

# Ratios 0.5, 0.8, 0.9, 1, 1, 1.1, 1.2, 1.5, 2, and a row measured as zero.
MEASURED = [2, 5, 10, 4, 6, 10, 5, 2, 1, 0]
PREDICTED = [1, 4, 9, 4, 6, 11, 6, 3, 2, 2]


def test_each_measure_matches_a_hand_calculation():
    # Errors -1 -1 -1 0 0 1 1 1 1 2. Sums: y 45, p 48, y² 311, p² 324, yp 312, ratio² 12.6.
    logs = np.log([0.5, 0.8, 0.9, 1, 1, 1.1, 1.2, 1.5, 2])
    lognormal = stats.lognorm(logs.std(ddof=1), scale=np.exp(logs.mean()))
    assert score(MEASURED, PREDICTED) == pytest.approx(
        {
            "rows": 10,
            "r": (312 - 216) / math.sqrt(108.5 * 93.6),
            "r2": 1 - 11 / 108.5,
            "rmse": math.sqrt(1.1),
            "mae": 0.9,
            "max_error": 2,
            "ratio_rows": 9,
            "ratio_mean": 10 / 9,
            "ratio_sd": math.sqrt((12.6 - 100 / 9) / 8),
            "p50": 1,
            "p90": 2,
            "within_20": 6 / 9,
            "within_20_lognormal": lognormal.cdf(1.2) - lognormal.cdf(0.8),
        }
    )


def test_percentiles_interpolate_and_never_extrapolate():
    # Ten ratios 1 to 10 sit at i/11: P90 is at i = 9.9.
    assert score(np.ones(10), np.arange(1, 11))["p90"] == pytest.approx(9.9)
    assert math.isnan(score(np.ones(8), np.arange(1, 9))["p90"])


def test_what_is_undefined_is_nan_and_not_a_number():
    assert math.isnan(score([1, 2, 3], [0.1, 0.1, 0.1])["r"])
    assert math.isnan(score([0.1, 0.1, 0.1], [1, 2, 3])["r2"])
    assert math.isnan(score([-1, -2], [-1, -2])["within_20"])
    assert score([1, 2, 3], [1, np.nan, 3])["rows"] == 2
    with pytest.raises(TableError):
        score([1, 2], [1])


@given(st.integers(0, 10_000), st.floats(1e-6, 1e6))
def test_a_change_of_unit_changes_only_the_errors(seed, factor):
    y, p = np.random.default_rng(seed).lognormal(size=(2, 15))
    errors = ("rmse", "mae", "max_error")
    expected = {key: v * factor if key in errors else v for key, v in score(y, p).items()}
    assert score(y * factor, p * factor) == pytest.approx(expected, rel=1e-7)


def test_ranks_follow_the_stated_rule():
    keys = ("r", "r2", "ratio_mean", "ratio_sd", "p50", "p90", "within_20", "within_20_lognormal")
    rows = [
        (0.9, 0.8, 1.1, 0.1, 1.0, 1.3, 0.9, 0.9),  # ranks 1 1, 1 1, 1 2, 1 1
        (0.8, 0.6, 0.9, 0.2, 1.1, 1.2, 0.9, 0.8),  # ranks 2 2, 1 2, 2 1, 1 2
        (math.nan, 0.0, 1.5, 0.3, 0.7, 2.0, 0.1, 0.1),
    ]
    ranks = rank_indices([dict(zip(keys, row, strict=True)) for row in rows])
    assert [each.parts for each in ranks] == [(1, 1, 1, 1), (2, 2, 1, 2), (3, 3, 3, 3)]
    assert [each.index for each in ranks] == [4, 7, 12]


def test_obj_matches_a_hand_calculation():
    train = {"rows": 80, "rmse": 2, "mae": 1, "r": 1.0}
    test = {"rows": 20, "rmse": 3, "mae": 2, "r": 0.5}
    assert objective(train, test) == pytest.approx(0.6 * 3 + 0.4 * 20)
    assert math.isnan(objective(test, train))


def test_the_paired_test_is_scipys_and_repeats_add_no_evidence():
    first, second = np.random.default_rng(0).normal(size=(2, 30)) * [[1], [1.5]]
    expected, rows = stats.ttest_rel(first**2, second**2).pvalue, np.arange(30)
    assert chance_of_gap(first, second, rows) == pytest.approx(expected)
    assert chance_of_gap(*(np.tile(v, 3) for v in (first, second, rows))) == pytest.approx(expected)
    assert chance_of_gap(first, first, rows) == 1


def test_live_formulas_equal_python_in_both_engines(tmp_path):
    random = np.random.default_rng(1)
    cases = [
        (MEASURED, PREDICTED),
        random.normal(1, 1, (2, 40)),
        ([0.1, 0.5, 0.7], [0.08, 0.6, 0.84]),
        ([1, 2, 3], [0.1, 0.1, 0.1]),
        ([-1, -2, 0], [-1, -3, 1]),
        ([1, 2, 3], [1, 2, 3]),
        ([2], [3]),
    ]
    book = Book("Scores")
    for measured, predicted in cases:
        sheet = book.sheet("Case")
        for row, pair in enumerate(zip(measured, predicted, strict=True)):
            ratio = ratio_formula(address(row, 0), address(row, 1))
            sheet.write_row(row, [*pair, ratio, log_ratio_formula(address(row, 2))])
        formulas = score_formulas(*(sheet.column(n, 0, len(measured)).local for n in range(4)))
        for row, key in enumerate(MEASURES):
            sheet.write(row, 5, formulas[key])
    save(book, tmp_path / "scores.xlsx")
    for sheet, case in zip(book.sheets, cases, strict=True):
        expected = [UNDEFINED if math.isnan(v) else v for v in score(*case).values()]
        assert sheet.column(5, 0, len(MEASURES)).values() == pytest.approx(expected, abs=1e-9)
    assert_recalculates(tmp_path / "scores.xlsx")
