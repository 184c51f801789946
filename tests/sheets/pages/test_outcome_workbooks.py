import numpy as np
import openpyxl
import pytest

import plainfit
from engines import IronCalc, assert_recalculates, typed_call
from outcome_cases import cases, fit, truth
from plainfit.measures.outcomes import OUTCOME_MEASURES

FORM = "failed = a + b*q + c*ln(csr)"


def rows_of(path, sheet):
    return list(openpyxl.load_workbook(path, data_only=True)[sheet].values)


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    path = tmp_path_factory.mktemp("outcome") / "fit.xlsx"
    table = cases(80).assign(site=lambda t: t.index % 4)
    return fit(table, equation=FORM, output=path, rows=3), path


def test_the_live_scores_equal_pythons(fitted):
    model, path = fitted
    shown = {row[0]: row[3:5] for row in rows_of(path, "Fit")}
    for key, title in OUTCOME_MEASURES.items():
        expected = model.provenance.held_out_scores[key], model.provenance.training_scores[key]
        assert shown[title] == pytest.approx(expected, rel=1e-9)
    assert_recalculates(path)


def test_the_functions_equal_python(fitted):
    model, path = fitted
    rows = cases(20, 2)[["q", "csr"]].clip([60, 0.1], [130, 0.5]).to_numpy()
    said, book = model.assess(rows), IronCalc(path)
    for name, expected in (("FAILED", said.value), ("FAILED_BOUNDARY", said.others["boundary"])):
        found = book.call(*(typed_call(name, row) for row in rows))
        assert found == pytest.approx(expected.tolist(), rel=1e-12)


def test_the_drawn_curves_have_their_probabilities(fitted):
    model, path = fitted
    columns = {
        c[3]: [v for v in c[4:] if v] for c in zip(*rows_of(path, "Chart data"), strict=True)
    }
    for level in (15, 50, 85):
        curve = np.column_stack([columns[f"{level} %, {axis}"] for axis in "xy"])
        assert model.raw(curve) == pytest.approx(level / 100, abs=0.002)


def test_compare_ranks_by_log_loss(tmp_path):
    table = cases(120).assign(true=truth, guess=lambda t: (t.z / 10).round(1), fs=lambda t: t.z)
    found = plainfit.compare(
        table,
        target="failed",
        models="column:guess,ridge,column:true,column:fs",
        equation=FORM,
        test_share=0,
        output=(path := tmp_path / "compare.xlsx"),
        on_notice=[].append,
    )
    assert found.ranking.log_loss.is_monotonic_increasing
    assert found.ranking.index[-1] == "column:guess"
    assert "no probability" in found.failures["column:fs"]
    shown = {row[0]: row[1:5] for row in rows_of(path, "Ranking")}
    for name, own in found.ranking.iterrows():
        assert shown[name] == pytest.approx((own.rank_index, own.log_loss, own.brier, own.auc))
    assert_recalculates(path)
