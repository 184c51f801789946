"""What prints: the job's details on every page, and neither constants nor unused rows."""

import subprocess

import numpy as np
import openpyxl
import pytest

import plainfit
from engines import edited, libreoffice_convert
from plainfit.sheets.engine.layout import axis_for
from plainfit.sheets.pages.comparison.charts import _ratio_axis, _thinned
from shared import POHANG, ROOT

JOB = {"Project": "Harbour wall", "Job number": "007", "Revision": "C"}


def signed_pages(path, folder):
    """The text of each printed page, once the job has been typed into the first sheet."""
    first = openpyxl.load_workbook(path).worksheets[0]
    typed = {(first.title, f"B{c.row}"): JOB[c.value] for c in first["A"] if c.value in JOB}
    assert len(typed) == 3
    copy = edited(path, typed, folder / "typed.xlsx")
    assert not plainfit.verify(copy).changes
    (pdf,) = libreoffice_convert([copy], "pdf", folder)
    text = subprocess.run(["pdftotext", pdf, "-"], capture_output=True, text=True, check=True)
    pages = text.stdout.split("\f")[:-1]
    for page in pages:
        assert "Harbour wall" in page, page
        assert "Job 007, revision C" in page, page
    return pages


def test_a_forests_workbook_prints_in_eight_pages_apart_from_its_data(tmp_path):
    path, settings = tmp_path / "forest.xlsx", {"n_estimators": 10}
    plainfit.fit(POHANG, target="settlement_mm", model="forest", settings=settings, output=path)
    pages = signed_pages(path, tmp_path)
    data = [page for page in pages if "as measured and predicted" in page]
    assert len(data) > 1
    assert len(pages) - len(data) <= 8


@pytest.mark.parametrize("name", ["borehole", "audit"])
def test_other_kinds_of_workbook_carry_the_job(cli, tmp_path, name):
    site = (
        ROOT / "workbooks" / "spt-example.csv",
        "--magnitude",
        7,
        "--pga",
        0.3,
        "--water-table",
        2,
    )
    cli(name, *(site if name == "borehole" else ["PILE_LATERAL_MARS"]), "-o", tmp_path / "a.xlsx")
    assert len(signed_pages(tmp_path / "a.xlsx", tmp_path)) > 1


def test_an_axis_is_logarithmic_where_that_spreads_the_points_and_loses_none():
    assert axis_for("", np.array([2, 3, 5, 9, 4000.0])).log
    assert not axis_for("", np.linspace(1, 100, 9)).log
    assert not axis_for("", np.array([0, 3, 5, 9, 4000.0])).log
    rng = np.random.default_rng(0)
    for spread in (0.01, 0.5, 3):
        for shift in (0, -1):
            values = rng.lognormal(0, spread, 200) + shift
            for axis in (axis_for("", values), _ratio_axis(values)):
                assert axis.low <= values.min() < values.max() <= axis.high


def test_thinning_a_chart_keeps_its_extreme_points():
    x = np.linspace(0, 1, 5000)
    y = x.copy()
    y[[1, 2501]] = -7, 0.9
    assert {-7, 0.9} <= set(_thinned(x, y)[1])


def test_start_holds_the_text_to_paste_below_what_prints(tmp_path):
    path = plainfit.export("SPT_CSR", tmp_path / "csr.xlsx", rows=1)
    start = openpyxl.load_workbook(path)["Start"]
    (cell,) = (c for c in start["A"] if c.value == plainfit.formula("SPT_CSR"))
    assert cell.data_type == "s"
    assert cell.row > int(start.print_area.rpartition("$")[2])
    assert [c for c in start["A"] if str(c.value).startswith("=LAMBDA(")]
