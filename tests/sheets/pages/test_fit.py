"""What a fit tells its user, in the terminal and on the sheets."""

from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest

import plainfit
from engines import assert_recalculates
from plainfit.workflows import fit as workflow

A, B, NOISE = np.random.default_rng(0).uniform(1, 2, (3, 40))


def test_a_model_no_better_than_the_mean_says_so_everywhere(cli, tmp_path):
    table, path = pd.DataFrame({"a": A, "y": NOISE}), tmp_path / "noise.xlsx"
    table.to_csv(tmp_path / "noise.csv", index=False)
    run = cli("fit", tmp_path / "noise.csv", "--target", "y", "--model", "ridge", "-o", path)
    words = run.out.splitlines()[-1]
    assert words.startswith("Do not rely on this model.")
    assert any(words in str(row) for row in openpyxl.load_workbook(path)["Start"].values)
    with pytest.warns(UserWarning, match="Do not rely"):
        plainfit.fit(table, target="y", model="ridge")
    assert not plainfit.fit(
        {"a": A, "y": A + NOISE}, target="y", model="ridge"
    ).provenance.weaknesses


def test_an_input_that_the_equation_ignores_is_named():
    notices = []
    plainfit.fit({"a": A, "b": B, "y": 3 * A}, target="y", model="mars", on_notice=notices.append)
    assert "does not depend on b." in " ".join(notices)


@pytest.mark.parametrize("log", [False, True])
def test_the_fit_sheet_scores_the_held_out_rows_that_have_a_value(tmp_path, monkeypatch, log):
    y, path, validated = A**3 / 4, tmp_path / "gaps.xlsx", workflow.fit_validated
    held_out = np.where(np.arange(40) % 10, 1.5 * y, np.nan)
    monkeypatch.setattr(
        workflow, "fit_validated", lambda *a, **k: replace(validated(*a, **k), held_out=held_out)
    )
    plainfit.fit({"a": A, "y": y}, target="y", model="ridge", log_target=log, output=path)
    shown = {row[0]: row[3] for row in openpyxl.load_workbook(path, data_only=True)["Fit"].values}
    errors = np.log10(held_out / y) if log else held_out - y
    assert shown["Rows scored"] == 36
    assert shown["Correlation, r"] == pytest.approx(1)
    assert shown["RMSE"] == pytest.approx(np.sqrt(np.nanmean(errors**2)))
    assert shown["Mean of the ratio"] == pytest.approx(1.5)
    assert_recalculates(path)
