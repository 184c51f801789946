"""The PF_ functions, called as the add-in's VBA calls them: through xlwings' server."""

import csv
import io
import os
import re
from dataclasses import replace
from decimal import Decimal
from types import SimpleNamespace

import numpy as np
import pytest

import plainfit
from plainfit.workflows import fit as fit_workflow
from plainfit_addin import store
from plainfit_addin.bridge import bridge_source
from plainfit_addin.interface import FUNCTIONS
from shared import POHANG
from source_models import AWKWARD_MODEL
from xlwings_server import DIV_0, MISSING, NOT_AVAILABLE, SPILL, xlwings_server

TREE = "SETTLEMENT_POHANG_REPTREE"
HEADINGS = ("load (kN)", "width (m)", "soil", "settlement (mm)")
# settlement = 2 load - 3 width + 50, and 10 more on clay
DATA = (
    HEADINGS,
    *(
        (load, width, soil, 2 * load - 3 * width + 50 + 10 * (soil == "clay"))
        for load in (1.0, 2.0, 4.0, 7.0, 9.0)
        for width in (1.0, 2.5, 5.0)
        for soil in ("sand", "clay")
    ),
)


@pytest.fixture(scope="module")
def server():
    with xlwings_server() as running:
        yield running


@pytest.fixture
def pf(server):
    """pf.FIT(...), pf.PREDICT(...) and so on, from a workbook in `folder`."""

    def caller(function):
        def call(*arguments, folder=""):
            missing = len(function.required) + len(function.optional) - len(arguments)
            last = [MISSING] * missing if function.fits else [str(folder)]
            return server.call(function.python, *arguments, *last)

        return call

    store._fitted.clear()
    return SimpleNamespace(**{f.name.removeprefix("PF_"): caller(f) for f in FUNCTIONS})


@pytest.fixture
def handle(pf):
    return pf.FIT(DATA, "settlement", "ridge", "load, width, soil")


@pytest.fixture
def fits(monkeypatch):
    calls, real = [], fit_workflow.fit
    monkeypatch.setattr(fit_workflow, "fit", lambda *a, **k: calls.append(k) or real(*a, **k))
    return calls


def near(*values):
    return [[pytest.approx(value, abs=0.2)] if value != "" else [""] for value in values]


def test_our_vba_makes_the_calls_that_xlwings_generates(server):
    generated = io.StringIO()
    book = SimpleNamespace(Name="so that it passes ThisWorkbook.xlsm")
    server.udfs.generate_vba_wrapper("plainfit_addin.functions", server.module, generated, book)
    theirs = set(re.findall(r"XLPy\.CallUDF\(.*Application\.Caller\)", generated.getvalue()))
    source = bridge_source("python").replace("CallerFolder()", "folder")
    assert len(theirs) == len(FUNCTIONS) == 7
    assert set(re.findall(r"XLPy\.CallUDF\(.*Application\.Caller\)", source)) == theirs


def test_a_row_a_column_and_a_block_of_inputs(pf, handle):
    assert re.fullmatch(r"ridge#[0-9a-f]{16} \(30 rows used\)", handle)
    assert pf.PREDICT(handle, ((4.0, 2.0, "sand"),)) == pytest.approx(52, abs=0.2)
    assert pf.PREDICT(handle, (4.0, 2.0, " CLAY")) == pytest.approx(62, abs=0.2)
    assert pf.PREDICT(handle, ((4.0,), (2.0,), ("sand",))) == pytest.approx(52, abs=0.2)
    block = ((4.0, 2.0, "sand"), (Decimal(5), 1.0, "clay"))
    assert pf.PREDICT(handle, block) == near(52, 67)


def test_a_single_cell_and_a_column_for_a_model_of_one_input(pf):
    line = pf.FIT((("x", "y"), *((x, 3 * x + 1) for x in np.arange(12.0) ** 1.5)), "y", "ridge")
    assert pf.PREDICT(line, 2.0) == pytest.approx(7, abs=0.2)
    assert pf.PREDICT(line, (("n/a",), (2.0,), (None,))) == near("", 7, "")
    assert pf.PREDICT(line, (("X",), (2.0,), (3.0,))) == near(7, 10)


def test_headings_are_matched_by_name(pf, handle):
    rows = (
        ("Soil", None, "width (m)", "LOAD"),
        ("sand", "x", 2.0, 4.0),
        ("clay", DIV_0, 1.0, 5.0),
    )
    assert pf.PREDICT(handle, rows) == near(52, 67)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ((("force", "breadth", "ground"), (4.0, 2.0, "sand")), "no column for load"),
        ((("load (lb)", "width", "soil"), (4.0, 2.0, "sand")), "takes load in kN"),
        ((("load", "load", "width", "soil"), (4.0, 1.0, 2.0, "sand")), "could each be load"),
        (((4.0, 2.0),), "Expected values for load"),
        ((HEADINGS,), "no row of values"),
    ],
)
def test_columns_that_might_be_the_wrong_ones_are_refused(pf, handle, rows, message):
    assert re.match(f"Refused: .*{message}", pf.PREDICT(handle, rows))
    assert pf.STATUS(handle, rows) == pf.PREDICT(handle, rows)


@pytest.mark.parametrize("bad", [None, "", "n/a", "4", True, DIV_0, NOT_AVAILABLE, SPILL, 1e6])
def test_a_bad_cell_spoils_its_own_row_alone(pf, handle, bad):
    rows = ((bad, 2.0, "sand"), (4.0, 2.0, "sand"), (4.0, 2.0, bad))
    assert pf.PREDICT(handle, rows) == near("", 52, "")
    first, second, third = pf.STATUS(handle, rows)
    assert first[0].startswith("Refused: load must be")
    assert second == ["OK"]
    assert third[0].startswith("Refused: soil must be one of")
    ends = pf.INTERVAL(handle, rows)
    assert ends[0] == ends[2] == ["", ""]
    assert ends[1][0] <= pf.PREDICT(handle, rows[1]) <= ends[1][1]


def test_an_error_is_not_taken_for_a_blank_optional_input(pf, tmp_path):
    path = str(plainfit.export(AWKWARD_MODEL, tmp_path / "awkward.json"))
    rows = tuple((2.0, 0.25, 1.0, "sand", last) for last in (None, DIV_0, SPILL))
    assert pf.PREDICT(path, rows) == [[AWKWARD_MODEL.predict(rows[0])[0]], [""], [""]]


def test_a_fit_leaves_out_bad_rows_and_says_so(pf):
    spoiled = [(cell, *DATA[1][1:]) for cell in (None, "n/a", DIV_0, SPILL)]
    handle = pf.FIT((*DATA, *spoiled), "settlement", "ridge", (("load",), ("width",), ("soil",)))
    assert handle.endswith("(30 rows used)")
    assert any("#DIV/0!" in row[0] for row in pf.SCORES(handle))


def test_a_fit_is_repeated_only_when_its_arguments_change(pf, fits):
    first = pf.FIT(DATA, "settlement", "ridge")
    assert pf.FIT(DATA, "settlement", "ridge") == first
    assert len(fits) == 1
    assert pf.FIT(DATA[:-1], "settlement", "ridge") != first
    assert pf.FIT(DATA, "load", "ridge") != first
    assert len(fits) == 3


def test_a_handle_works_after_a_restart(pf, handle, fits):
    before = pf.PREDICT(handle, DATA)
    store._fitted.clear()
    assert pf.PREDICT(handle, DATA) == before
    assert not fits
    store._fitted.clear()
    store.stored_files()[0].write_text("damaged")
    assert "Ctrl+Alt+F9" in pf.STATUS(handle, DATA)
    assert pf.FIT(DATA, "settlement", "ridge", "load, width, soil") == handle
    assert pf.PREDICT(handle, DATA) == before


def test_kept_models_are_limited(pf, handle, monkeypatch):
    [oldest] = store.stored_files()
    os.utime(oldest, (0, 0))
    monkeypatch.setattr(store, "MOST_STORED_BYTES", 1.5 * oldest.stat().st_size)
    pf.FIT(DATA, "settlement", "ridge")
    assert len(store.stored_files()) == 1
    assert not oldest.exists()


def test_a_failed_fit_explains_itself_wherever_its_handle_goes(pf):
    failure = pf.FIT(DATA, "setlement", "ridge")
    assert failure.startswith("Refused: the data has no column 'setlement'")
    assert pf.STATUS(failure, DATA) == failure
    assert pf.FIT(DATA, DATA[0]) == "Refused: The target must be one piece of text."
    assert pf.EQUATION(None).startswith("Refused: Name the model")


@pytest.mark.parametrize("kind", ["forest", "svr"])
def test_black_boxes_answer_every_function(pf, kind):
    handle = pf.FIT(DATA, "settlement", kind)
    model = plainfit.fit(list(DATA), target="settlement", model=kind)
    expected = model.assess([row[:2] for row in DATA[1:]])
    assert np.ravel(pf.PREDICT(handle, DATA)) == pytest.approx(expected.value)
    assert np.array(pf.INTERVAL(handle, DATA))[:, 1] == pytest.approx(expected.others["upper"])
    assert "rows of constants" in pf.EQUATION(handle)[-1][1]
    rmse = next(row for row in pf.SCORES(handle) if row[0] == "RMSE")
    scores = (model.provenance.held_out_scores, model.provenance.training_scores)
    assert rmse[1:] == [score["rmse"] for score in scores]
    assert [row[0] for row in pf.IMPORTANCE(handle)[1:]] == ["load (kN)", "width (m)"]


def test_a_catalogue_equation(pf):
    headings, *rows = csv.reader(POHANG.read_text(encoding="utf-8").splitlines())
    cells = [[float(cell) if cell[0].isdigit() else cell for cell in row] for row in rows]
    expected = plainfit.predict(TREE, POHANG).value
    assert np.ravel(pf.PREDICT(TREE.lower(), [headings, *cells])) == pytest.approx(expected)
    assert "has no scores" in pf.SCORES(TREE)
    assert "has no prediction interval" in pf.INTERVAL(TREE, [headings, *cells])


def test_no_text_is_too_long_for_an_array(pf):
    rows = pf.EQUATION("CAPACITY_ENERGY")
    assert max(len(cell) for row in rows for cell in row) <= 255
    steps = plainfit.load("CAPACITY_ENERGY").equation
    shown = "".join(row[1] for row in rows).replace(" ", "")
    assert all(plainfit.expression.to_text(s.expression).replace(" ", "") in shown for s in steps)


def test_a_model_file_is_found_beside_the_workbook_and_read_again_when_it_changes(pf, tmp_path):
    plainfit.export(AWKWARD_MODEL, tmp_path / "m.json")
    row = (2.0, 0.25, 1.0, "sand")
    assert pf.STATUS("m.json", row, folder=tmp_path) == "OK"
    assert store.find_model("m.json", str(tmp_path)) is store.find_model("m.json", str(tmp_path))
    narrow = replace(AWKWARD_MODEL.output, label="y", range=(0, 1))
    plainfit.export(replace(AWKWARD_MODEL, output=narrow), tmp_path / "m.json")
    assert "y should be 0 to 1" in pf.STATUS("m.json", row, folder=tmp_path)
    assert "Give the full path" in pf.STATUS("m.json", row)
    assert "There is no file" in pf.STATUS("other.json", row, folder=tmp_path)


@pytest.mark.parametrize("name", [r"\\server\share\m.json", "//server/share/m.json"])
def test_a_workbook_cannot_name_a_file_on_another_server(tmp_path, name):
    # Checked on the function that only reads the path, so nothing is contacted if it fails.
    with pytest.raises(plainfit.PlainfitError, match="workbook's own share"):
        store._located(name, str(tmp_path))


@pytest.mark.parametrize("arguments", [("y", "y = A*x^b"), ("y = A*x^b",)])
def test_an_equation_in_place_of_the_kind_or_the_target(pf, arguments):
    own = pf.FIT((("x", "y"), *((x, 3 * x**1.5) for x in (1.0, 2.0, 5.0, 7.0))), *arguments)
    assert pf.PREDICT(own, 4.0) == pytest.approx(24)
    assert ["b", 1.5] in [list(row[:2]) for row in pf.SCORES(own)]
