import numpy as np
import pytest

from plainfit.errors import PlainfitError
from plainfit.fitting.data.selection import select_dataset
from plainfit.tables import read_table
from shared import POHANG, shared_path

COUNT = [1, 2, 3, 4, 5, 6]
COLUMNS = {
    "x": [3.5, 1, 4, 1, 5, 9],
    "Soil": ["Sand", "sand ", "Clay", "CLAY", "n/a", "Silt"],
    "w": [1, 2, 0, 1, 1, 1],
    "y": [2, 7, 1, 8, -2, 8],
}


def select(more=(), **options):
    return select_dataset(read_table(COLUMNS | dict(more)), **{"target": "y"} | options)


def labels(dataset):
    return [item.label for item in dataset.inputs]


def test_suffixes_give_units_and_leave_the_symbols():
    dataset = select_dataset(read_table(POHANG), target="settlement", group="borehole")
    assert [(item.symbol, item.unit) for item in dataset.inputs] == [
        ("depth", "m"),
        ("gamma", "kN/m³"),
        ("N1_60", ""),
        ("CSR", ""),
    ]
    assert (dataset.output.unit, len(set(dataset.groups))) == ("mm", 5)


def test_the_five_bad_cells():
    table = read_table(shared_path("inputs/five-bad-cells.csv"))
    dataset = select_dataset(table, target="Settlement")
    assert [problem[:3] for problem in dataset.left_out] == [
        (5, "N1(60)", ">50"),
        (10, "CSR", "n/a"),
        (14, "γ (kN/m³)", ""),
        (19, "Settlement (mm)", "#DIV/0!"),
        (27, "N1(60)", "-9999"),
    ]
    assert dataset.X.shape == (35, 4)
    assert "Left out 5 of 40 rows:" in dataset.notices


@pytest.mark.parametrize(
    ("heading", "values", "is_input"),
    [
        ("No.", COUNT, False),
        ("Unnamed: 0", [0, 1, 2, 3, 4, 5], False),
        ("번호", COUNT, False),
        ("Test ID", [104, 101, 230, 7, 8, 9], False),
        ("", [9, 2, 4, 4, 1, 7], False),
        ("Test date", [45365, 45366, 45366, 45370, 45371, 45390], False),
        ("Depth", COUNT, True),
        ("z_ft", COUNT, True),
        ("Number of cycles", COUNT, True),
        ("Plasticity index", [12, 30, 8, 15, 22, 9], True),
    ],
)
def test_row_numbers_are_not_inputs_by_default(heading, values, is_input):
    dataset = select({heading: values})
    assert len(dataset.inputs) == 2 + is_input
    assert (heading in dataset.notices[0]) != is_input


def test_a_row_number_can_still_be_named_and_a_reserved_column_is_passed_over():
    assert labels(select({"No.": COUNT}, inputs=["no.,X"])) == ["No.", "x"]
    assert labels(select(reserved=["w"])) == ["x"]
    assert labels(select({"Load, net": COUNT}, inputs=["Load", " net", "x"])) == ["Load, net", "x"]


def test_text_inputs_become_categories():
    dataset = select(inputs=["soil", "x"], increasing=["x"])
    assert dataset.inputs[0].categories == ("Clay", "Sand", "Silt")
    assert dataset.X[:, 0].tolist() == [1, 1, 0, 0, 2]
    assert (dataset.left_out[0].row, dataset.inputs[1].trend) == (6, "increasing")


def test_weights_and_logarithms_need_values_above_zero():
    dataset = select(weights="w", log_target=True)
    assert [(p.row, p.column) for p in dataset.left_out] == [(4, "w"), (6, "y")]
    part = dataset.take(np.array([1, 3]))
    assert (part.weights.tolist(), part.y.tolist()) == ([2, 1], [7, 8])
    assert (part.row_numbers.tolist(), part.table_rows.tolist()) == ([3, 7], [1, 5])


@pytest.mark.parametrize(
    ("heading", "unit", "value"), [("FC", "fraction", 0.35), ("FC (%)", "%", 35)]
)
def test_per_cent_cells_hold_what_excel_holds_unless_the_heading_says_per_cent(
    heading, unit, value
):
    dataset = select({heading: ["35%", "5%", "8%", "0%", "9%", "7%"]}, inputs=["FC"])
    assert (dataset.inputs[0].unit, dataset.X[0, 0]) == (unit, value)
    assert "per cent cells" in dataset.notices[0]


@pytest.mark.parametrize(
    ("more", "options", "words"),
    [
        ({}, {"target": "soil"}, "Say which counts as yes"),
        ({}, {"inputs": ["y"]}, "is the target"),
        ({}, {"inputs": ["x", "X"]}, "twice"),
        ({}, {"increasing": ["x"], "decreasing": ["x"]}, "both"),
        ({}, {"increasing": ["soil"]}, "not a numeric input"),
        ({"name": list("abcdef")}, {"inputs": ["name"]}, "repeated values"),
        ({"day": ["2024-03-01"] * 6}, {"inputs": ["day"]}, "dates"),
        ({"hole": ["A", "", "", "B", "", ""]}, {"group": "hole"}, "fill_down="),
        ({"CSR": ["#REF!"] * 6}, {}, "no usable cell"),
        ({"z": [0.5, 7, None, None, None, None]}, {}, "at least 3"),
        ({"x ": [2, 2, 5, 1, 1, 3]}, {}, "repeated"),
    ],
)
def test_refusals(more, options, words):
    with pytest.raises(PlainfitError, match=words):
        select(more, **options)


def test_a_group_written_as_1_and_as_1_point_0_is_one_group():
    table = read_table({"g": ["1", "2", "1.0", "2.0", "2b"], "a": [3, 1, 4, 1, 5], "y": range(5)})
    assert select_dataset(table, target="y", group="g").groups.tolist() == [*"1212", "2b"]


def test_numbers_that_become_categories_are_pointed_out():
    table = read_table({"FC": ["trace", "trace", "trace", "12", "30"], "y": range(5)})
    (notice,) = select_dataset(table, target="y", inputs=["FC"]).notices
    assert notice.endswith("each value is a category: 12, 30, trace.")


def test_an_input_that_costs_many_rows_is_pointed_out():
    table = read_table({"a": [3, 1, 4, 1, 5], "b": [2, 7, 1, None, None], "y": range(5)})
    assert select_dataset(table, target="y").notices[-1].startswith("b is unusable in 2 of the 5")
