import csv
import io

import pandas as pd
import pytest

from plainfit.errors import TableError
from plainfit.expression import parse
from plainfit.model import Input, Model, Output, Step
from plainfit.model.file import to_json
from plainfit.tables.writing import as_text, safe_texts
from plainfit.workflows.predict import predict

EQUATION = 'depth_m + 100*FC + 1000*if(soil == "Sand", 1, 0)'
MODEL = Model(
    name="SUM_UP",
    inputs=(
        Input(symbol="depth_m", label="depth", unit="m", range=(0, 30)),
        Input(symbol="FC", unit="fraction"),
        Input(symbol="soil", categories=("Clay", "Sand")),
    ),
    steps=(Step("y", parse(EQUATION, categories={"soil": ("Clay", "Sand")})),),
    output=Output(symbol="y"),
)


@pytest.fixture
def run(cli, tmp_path):
    def run(text, *options):
        (tmp_path / "m.json").write_text(to_json([MODEL]), encoding="utf-8")
        (tmp_path / "d.csv").write_text(text, encoding="utf-8")
        result = cli("predict", tmp_path / "m.json", tmp_path / "d.csv", *options)
        return result, list(csv.reader(io.StringIO(result.out)))

    return run


@pytest.mark.parametrize("heading", ["depth_m", "Depth (m)", "DEPTH", "depth [metres]"])
def test_columns_match_by_name_in_any_order(heading):
    frame = pd.DataFrame({"Soil": ["sand"], "other": [9], "fc": [0.25], heading: [2]})
    assert predict(MODEL, frame).value.tolist() == MODEL.predict(frame).tolist() == [1027]


@pytest.mark.parametrize("heading", ["depth_ft", "Depth (ft)", "Depth [furlong]"])
def test_another_unit_is_refused(heading):
    data = {heading: [2], "FC": [0.25], "soil": ["Clay"]}
    for attempt in (lambda: predict(MODEL, data), lambda: MODEL.predict(data)):
        with pytest.raises(TableError, match="takes depth in m"):
            attempt()


def test_the_column_in_the_right_unit_is_preferred():
    data = {"Depth (ft)": [10], "Depth (m)": [3.048], "FC": [0], "soil": ["Clay"]}
    assert predict(MODEL, data).value.tolist() == [3.048]


def test_per_cent_cells_suit_a_fraction_but_a_per_cent_heading_does_not():
    assert predict(MODEL, {"depth": [2], "FC": ["25%"], "soil": ["Clay"]}).value.tolist() == [27]
    with pytest.raises(TableError, match="is in %"):
        predict(MODEL, {"depth": [2], "FC (%)": [25], "soil": ["Clay"]})


def test_every_row_is_kept_with_its_status(run):
    text = "soil;depth;FC\nClay;2,5;0,5\nPeat;1;0\nSand;>50;\nSand;99;0\n"
    result, rows = run(text)
    assert rows[0] == ["soil", "depth", "FC", "prediction", "lower", "upper", "status"]
    assert rows[1] == ["Clay", "2.5", "0.5", "52.5", "", "", "OK"]
    assert [row[3] for row in rows[2:]] == ["", "", ""]
    assert rows[2][6] == "Refused: Row 3, soil: 'Peat' is not one of: Clay, Sand."
    assert "Row 4, depth: '>50'" in rows[3][6]
    assert "Row 4, FC: the cell is blank" in rows[3][6]
    assert "0 to 30 m" in rows[4][6]
    assert (result.code, run(text, "--strict")[0].code) == (0, 1)
    assert "3 refused" in result.err


def test_users_text_stays_text(run):
    notes = ['=HYPERLINK("x")', "+cmd|a", "-2+3", "@SUM(1)", 'two\n"lines"', "a;=1+1", "-2.5"]
    text = io.StringIO()
    rows = [["depth", "FC", "soil", "=A1", "status"], *([1, 0, "Clay", n, "old"] for n in notes)]
    csv.writer(text, lineterminator="\n").writerows(rows)
    _, rows = run(text.getvalue())
    assert rows[0][3:5] == ["'=A1", "status (data)"]
    expected = [*(f"'{note}" for note in notes[:4]), notes[4], "a;'=1+1", "-2.5"]
    assert [row[3] for row in rows[1:]] == expected


@pytest.mark.parametrize("text", ["-1\n+A1", " =1", "\t1", "-", "-1.5", "BH-1", "-1-1"])
def test_the_quick_check_agrees_with_the_full_one(text):
    assert safe_texts(["1", text]) == ["1", as_text(text)]


def test_an_output_file_opens_in_excel_and_never_replaces_the_input(run, tmp_path):
    text = "depth,FC,soil\n1,0,Clay\n"
    run(text, "-o", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_bytes().startswith(b"\xef\xbb\xbfdepth,FC")
    assert run(text, "-o", tmp_path / "d.csv")[0].code == 2
    assert (tmp_path / "d.csv").read_text() == text


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("depth,soil\n1,Clay\n", "no column for FC"),
        ("depth,depth,FC,soil\n1,2,0,Clay\n", "repeated"),
    ],
)
def test_missing_and_repeated_columns(run, text, words):
    result, _ = run(text)
    assert (result.code, result.out) == (2, "")
    assert words in result.err
