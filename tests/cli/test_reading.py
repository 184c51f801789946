"""Each command gives the same result however its table was saved."""

import json

import numpy as np
import openpyxl
import pandas as pd
import pytest

import plainfit
from shared import POHANG, shared_path

ANGLE = np.arange(41) / 20 * 2 * np.pi
SOIL = pd.read_csv(POHANG).head(40).drop(columns="borehole")
SOIL.columns = ["Depth (m)", "Weight (kN/m³)", "N", "CSR", "Settlement (mm)"]
LOG = pd.DataFrame(
    {
        "Depth (m)": [2.5, 4, 5.5],
        "N": [6, 9, 14],
        "Fines (%)": [5, 12.5, 8],
        "Unit weight (kN/m³)": 19.5,
    }
)
RECORD = pd.DataFrame({"tau (kPa)": 40 * np.sin(ANGLE), "gamma (%)": np.sin(ANGLE - 0.4)}).round(4)
EARTHQUAKE = ("--magnitude", 6.9, "--pga", 0.28, "--water-table", 1.8)


def european(frame, path):
    frame.to_csv(path, index=False, sep=";", decimal=",", encoding="cp1252")


def unicode_text_with_notes(frame, path):
    text = frame.to_csv(index=False, sep="\t", lineterminator="\n").replace("-", "−")
    path.write_text(f"Site 12\n\n{text}\nNote: checked\n", encoding="utf-16")


def units_row(frame, path):
    parts = [name.upper().partition(" (")[0] for name in frame]
    units = [name.partition(" (")[2].rstrip(")") or "-" for name in frame]
    pd.DataFrame([units, *frame.to_numpy().tolist()], columns=parts).to_csv(path, index=False)


def offset_workbook_of_text(frame, path):
    with path.open("wb") as file, pd.ExcelWriter(file, engine="openpyxl") as book:
        pd.DataFrame({"Site 12": []}).to_excel(book, sheet_name="Cover", index=False)
        frame.astype(str).to_excel(book, sheet_name="Data", index=False, startrow=3, startcol=2)


def succeeded(run):
    assert run.code == 0, run.err
    return run.out


def fit(cli, path):
    model = path.with_suffix(".json")
    succeeded(cli("fit", path, "--target", "settlement", "--model", "ridge", "-o", model))
    return plainfit.load(model).raw(SOIL.to_numpy()[:, :4]).tolist()


def predict(cli, path):
    model = path.with_name("clean.json")
    if not model.exists():
        fit(cli, path)
    return [line.split(",")[5] for line in succeeded(cli("predict", model, path)).splitlines()]


def compare(cli, path):
    options = ("--target", "settlement", "--models", "ridge,column:CSR", "--json")
    run = cli("compare", path, *options, "-o", path.with_name("out.xlsx"))
    return [model["train"] for model in json.loads(succeeded(run))["models"]]


def borehole(cli, path):
    run = cli("borehole", path, *EARTHQUAKE, "--json", "-o", path.with_name("out.xlsx"))
    (hole,) = json.loads(succeeded(run))["boreholes"]
    return [hole["settlement_mm"], *(layer["fs"] for layer in hole["layers"])]


def energy(cli, path):
    run = cli("energy", path, "--stress", "tau", "--strain", "gamma", "--json")
    return json.loads(succeeded(run))["tests"][0]["cycles"]


@pytest.mark.parametrize(
    ("command", "frame"),
    [(fit, SOIL), (predict, SOIL), (compare, SOIL), (borehole, LOG), (energy, RECORD)],
)
def test_every_command_reads_alike(cli, tmp_path, command, frame):
    frame.to_csv(tmp_path / "clean.csv", index=False)
    expected = command(cli, tmp_path / "clean.csv")
    assert len(expected) > 1
    for save in (european, unicode_text_with_notes, units_row, offset_workbook_of_text):
        save(frame, tmp_path / "saved.txt")
        assert command(cli, tmp_path / "saved.txt") == expected, save.__name__


def test_each_shared_input_gives_the_clean_equation():
    def steps(path):
        return plainfit.fit(path, target="Settlement", group="Borehole", model="mars").steps

    folder = shared_path("inputs")
    readable = [path for path in folder.iterdir() if path.name != "five-bad-cells.csv"]
    assert len(readable) >= 6
    found = [steps(path) for path in readable]
    assert found == [steps(folder / "clean.csv")] * len(readable)


def test_fit_lists_the_five_bad_cells_on_screen_and_in_the_workbook(cli, tmp_path):
    data, output = shared_path("inputs/five-bad-cells.csv"), tmp_path / "fit.xlsx"
    run = cli("fit", data, "--target", "Settlement", "--model", "ridge", "-o", output)
    book = openpyxl.load_workbook(output, data_only=True)
    lines = [" ".join(map(str, row)) for sheet in book for row in sheet.values]
    for row, column in [(5, "N1(60)"), (10, "CSR"), (14, "γ"), (19, "Settlement"), (27, "N1(60)")]:
        assert f"Row {row}, {column}" in run.err
        assert any(f"{row} {column}" in line or f"{row}, {column}" in line for line in lines)
