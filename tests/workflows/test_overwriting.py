"""A workbook is replaced only if it is exactly as plainfit wrote it."""

import openpyxl
import pytest

import plainfit
from plainfit_addin.build import build
from shared import POHANG, ROOT

FIT = ["fit", POHANG, "--target", "settlement_mm", "--model", "ridge"]
LOG = ROOT / "workbooks" / "spt-example.csv"
COMMANDS = [
    ["export", "SPT_CRR"],
    ["audit", "SPT_CRR"],
    FIT,
    ["compare", POHANG, "--target", "settlement_mm", "--models", "ridge"],
    ["borehole", LOG, "--magnitude", 7, "--pga", 0.3, "--water-table", 2],
    [
        "energy",
        POHANG,
        "--stress",
        "N1_60",
        "--strain",
        "CSR",
        "--strain-unit",
        "%",
        "--test",
        "none",
    ],
]


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command[0])
def test_somebody_elses_workbook_is_kept(cli, tmp_path, command):
    openpyxl.Workbook().save(path := tmp_path / "design.xlsx")
    before = path.read_bytes()
    run = cli(*command, "-o", path)
    assert (run.code, "--overwrite" in run.err, path.read_bytes()) == (2, True, before)
    assert cli(*command, "-o", path, "--overwrite").code == 0
    assert cli(*command, "-o", path).code == 0  # now it is plainfit's own


def test_an_input_typed_into_our_workbook_is_somebodys_work(cli, tmp_path):
    book = openpyxl.load_workbook(path := plainfit.export("SPT_CRR", tmp_path / "a.xlsx"))
    book["Calculate"]["A20"] = 12
    book.save(path)
    assert cli("export", "SPT_CRR", "-o", path).code == 2
    assert cli("audit", "SPT_CRR", "--save", path).code == 2


def test_an_export_never_drops_a_fit_sheet_silently(cli, tmp_path):
    fitted, model = tmp_path / "fitted.xlsx", tmp_path / "model.json"
    cli(*FIT, "-o", fitted)
    cli("export", fitted, "-o", model)
    assert "Fit sheet holds the data" in cli("export", model, "-o", fitted).err
    assert "Fit sheet, with the data, stays" in cli("export", fitted, "-o", tmp_path / "b.xlsx").err
    assert "Fit" in openpyxl.load_workbook(fitted).sheetnames


def test_a_macro_workbook_is_guarded_too(tmp_path):
    models, path = [plainfit.load("SPT_CRR")], tmp_path / "m.xlsm"
    build(models, build(models, path))
    path.write_text("theirs")
    with pytest.raises(plainfit.PlainfitError, match="overwrite"):
        build(models, path)


@pytest.mark.parametrize(("kind", "is_told"), [("svr", True), ("ridge", False)])
def test_an_export_says_when_its_constants_are_the_data(kind, is_told, tmp_path):
    saved, notices = tmp_path / "saved.json", []
    plainfit.fit(POHANG, target="settlement_mm", model=kind, folds=2, output=saved)
    plainfit.export(saved, tmp_path / "shared.py", on_notice=notices.append)
    assert ("give away its training rows" in "".join(notices)) == is_told
