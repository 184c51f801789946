import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from plainfit.errors import ModelError, TableError
from plainfit.fitting.equation import accepted_range, measured_input
from plainfit.model import Input
from plainfit.model.file import from_json, to_json
from samples import BEARING_CASES, CLAY, bearing, model_of


@pytest.mark.parametrize(("case", "value", "status"), BEARING_CASES)
def test_value_and_status(case, value, status):
    prediction = bearing().assess([case])
    assert prediction.status == [status]
    expected = [np.nan if value is None else value]
    np.testing.assert_equal(prediction.value, expected)
    np.testing.assert_equal(bearing().predict([case]), expected)
    np.testing.assert_equal(prediction.others["lower"] + 1, expected)


def test_raw_skips_the_checks_but_needs_numbers():
    np.testing.assert_equal(bearing().raw([[1, "sand"], [None, "sand"]]), [-2, np.nan])


def test_an_undefined_result_is_refused():
    model = model_of({"y": "1/(x - 1)"}, [Input(symbol="x")])
    assert "undefined" in model.assess([1]).status[0]


def test_frames_match_by_name_in_any_order():
    frame = pd.DataFrame({"SOIL": [CLAY, "sand"], "note": ["a", "b"], "depth (m)": [4, 4]})
    assert bearing().predict(frame).tolist() == [13, 1]
    with pytest.raises(TableError, match="Depth"):
        bearing().predict(frame.drop(columns="depth (m)"))


def test_many_rows_are_calculated_in_blocks():
    x = np.arange(40_000.0)
    assert np.array_equal(model_of({"y": "2*x"}, [Input(symbol="x")]).predict(x), 2 * x)


@pytest.mark.parametrize(
    ("data", "accepted"),
    [((10, 20), (9, 21)), ((1, 101), (0.5, 111)), ((0, 10), (0, 11)), ((-21, -1), (-23, -0.5))],
)
def test_margin_is_a_tenth_of_the_span_and_at_most_halfway_to_zero(data, accepted):
    assert accepted_range(*data) == accepted


def test_a_fitted_range_holds_its_own_data_and_stays_inside_the_margin():
    random = np.random.default_rng(0)
    for scale in 10.0 ** random.integers(-8, 9, 300):
        column = random.normal(random.normal(), 1, 5) * scale
        item = measured_input(Input(symbol="x"), column)
        below, above = accepted_range(column.min(), column.max())
        assert item.range[0] <= column.min() and column.max() <= item.range[1]
        slack = 1e-11 * scale
        assert below - slack <= item.limits[0] and item.limits[1] <= above + slack


def test_the_file_holds_the_whole_model():
    assert from_json(to_json([bearing()])) == [bearing()]


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda d: d.update(version=99), "newer plainfit"),
        (lambda d: d.update(format="other"), "not a plainfit model"),
        (lambda d: d["models"][0].pop("output"), "has no output"),
        (lambda d: d["models"][0].update(stepz=[]), "Did you mean steps"),
        (lambda d: d["models"][0]["inputs"][0].update(range=[5, 1]), "backwards"),
        (lambda d: d["models"][0]["inputs"][0].update(range=["a", 1]), "range"),
        (lambda d: d["models"][0]["steps"][0].update(expression="q + 1"), "not defined before"),
        (lambda d: d["models"][0]["steps"][0].update(expression="soil + 1"), "text input"),
        (lambda d: d["models"][0]["steps"][0].update(expression="open('f')"), "damaged"),
        (lambda d: d["models"][0]["tables"][0].update(values=[[1, None]]), "not a number"),
        (lambda d: d["models"][0].update(name="A B"), "not a valid name"),
        (lambda d: d["models"][0].update(description="\ud800"), "description"),
        (lambda d: d["models"][0].update(provenance={"settings": {"a": np.nan}}), "NaN"),
        (lambda d: d["models"][0].update(examples=[{"inputs": [4, "peat"]}]), "peat"),
        (lambda d: d["models"][0]["inputs"][1].update(typical=2), "position"),
    ],
)
def test_a_spoiled_file_is_refused_with_the_cause(spoil, words):
    document = json.loads(to_json([bearing()]))
    spoil(document)
    with pytest.raises(ModelError, match=words):
        from_json(json.dumps(document))


def test_a_file_cut_short_is_refused():
    with pytest.raises(ModelError, match="damaged"):
        from_json(to_json([bearing()])[:-40])


def test_evaluating_imports_nothing_heavy():
    program = (
        "import sys, plainfit\n"
        "plainfit.load('SETTLEMENT_POHANG_FOREST').assess([[5, 20, 10, 0.3]])\n"
        "print({'numba', 'sklearn', 'sympy', 'pandas', 'scipy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"


def test_a_blank_is_not_a_category_called_none():
    model = model_of({"y": 'fill == "None"'}, [Input(symbol="fill", categories=("None", "nan"))])
    np.testing.assert_equal(model.predict(["none", None, np.nan]), [1, np.nan, np.nan])


def test_an_optional_input_is_never_read_when_it_is_left_out():
    inputs = [Input(symbol="x"), Input(symbol="c", optional=True)]
    for unsafe in ("twice", "if(given(c), x, twice)", "if(and(given(c), c > 1), c, x)"):
        with pytest.raises(ModelError, match=r"if\(given\(c\)"):
            model_of({"twice": "2*c", "y": unsafe}, inputs)
    for safe in ("if(and(given(c), x > 0), twice, x)", "if(not(given(c)), x, twice)"):
        model = model_of({"twice": "2*c", "y": safe}, inputs)
        assert model.predict([[1, 3], [1, None]]).tolist() == [6, 1]


def test_any_frame_with_names_is_matched_by_name_and_not_in_order():
    import polars

    model = model_of({"y": "a - b"}, [Input(symbol="a"), Input(symbol="b")])
    columns = {"b": [1.0, 2.0], "a": [5.0, 9.0]}
    for frame in (polars.DataFrame(columns), pd.DataFrame(columns).to_records(index=False)):
        assert model.predict(frame).tolist() == [4, 7]
