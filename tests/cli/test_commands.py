import errno
import json
import os
import shutil

import pytest

import plainfit
from samples import CLAY, bearing
from shared import POHANG

FIT = ("--target", "settlement_mm", "--model", "mars")


@pytest.fixture
def model_file(tmp_path):
    return plainfit.export(bearing(), tmp_path / "bearing.json")


def test_fit_prints_the_equation_and_its_held_out_score(cli, tmp_path):
    run = cli(
        "fit", POHANG, *FIT, "--name", "S_POHANG", "--set", "max_terms=5", "-o", tmp_path / "m.json"
    )
    model = plainfit.load(tmp_path / "m.json")
    assert run.code == 0
    assert "=S_POHANG(depth, gamma, " in run.out and "settlement = " in run.out
    assert f"{model.provenance.training_scores['rmse']:.3g}" in run.out
    assert len(model.equation) <= 5


def test_eval(cli, model_file):
    assert cli("eval", model_file, 4, CLAY)[:2] == (0, "13\n")
    refused = cli("eval", model_file, -1, "sand", "--json")
    assert refused.code == 1
    assert json.loads(refused.out) == {
        "value": None,
        "raw": -2,
        "status": "Refused: Depth must be 0.5 to 11 m (the data cover 1 to 10 m).",
    }


def test_show(cli, model_file):
    assert "BF1 = max(0, D50 - 3)" in cli("show", model_file).out


@pytest.mark.parametrize("suffix", [".bas", ".tex", ".py", ".json"])
def test_export(cli, model_file, tmp_path, suffix):
    assert cli("export", model_file, "CAPACITY_ENERGY", "-o", tmp_path / f"two{suffix}").code == 0
    text = (tmp_path / f"two{suffix}").read_text(encoding="utf-8")
    assert "BEARING" in text.upper() and "2.0214" in text


def test_one_model_is_picked_from_several(cli, model_file, tmp_path):
    path = plainfit.export([model_file, "CAPACITY_ENERGY"], tmp_path / "two.json")
    assert "#BEARING" in cli("eval", path, 4, CLAY).err
    assert cli("eval", f"{path}#bearing", 4, CLAY).out == "13\n"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["eval", "CAPACITY_ENERGY", 1], "You gave 1"),
        (["eval", "CAPACITY_ENERGY", 100, 50, 0, "1,7", 0.26], "decimals with a point"),
        (["eval", "missing.json", 1], "no file"),
        (["show", POHANG], "not a model"),
        (["export", "CAPACITY_ENERGY", "-o", "x.docx"], "must end in"),
        (["export", "CAPACITY_ENERGY", "-o", "nowhere/x.xlsx"], "no folder"),
        (["export", "CAPACITY_ENERGY", "CAPACITY_ENERGY", "-o", "x.py"], "Two functions"),
        (["fit", POHANG, *FIT, "--name", "D50"], "looks like a cell"),
        (["fit", POHANG, *FIT, "--set", "terms=3"], "max_terms"),
        (
            ["fit", POHANG, *FIT, "--model", "ridge", "--increasing", "CSR"],
            "cannot guarantee a trend",
        ),
        (["fit", POHANG, "--target", "settlement_mm", "--model", "marz"], "Did you mean mars"),
        (["fit", POHANG, "--target", "settlement_mm", "--model", "gpr", "--no-data"], "rows"),
    ],
)
def test_bad_input_gets_one_plain_message(cli, tmp_path, monkeypatch, arguments, words):
    monkeypatch.chdir(tmp_path)
    run = cli(*arguments)
    assert (run.code, run.out) == (2, "")
    assert words in run.err.splitlines()[-1]
    assert not list(tmp_path.iterdir())


def test_an_input_is_never_written_over(cli, model_file, tmp_path):
    before = model_file.read_bytes()
    assert "is an input" in cli("export", f"{model_file}#BEARING", "-o", model_file).err
    data = shutil.copy(POHANG, tmp_path / "data.xlsx")
    assert "is an input" in cli("fit", data, *FIT, "-o", tmp_path / "." / "data.xlsx").err
    assert model_file.read_bytes() == before


def test_a_workbook_open_in_excel_is_left_alone(cli, tmp_path):
    (book := tmp_path / "open.xlsx").write_text("theirs")
    (tmp_path / "~$open.xlsx").write_text("Excel's owner file")
    assert "open in Excel" in cli("export", "CAPACITY_ENERGY", "-o", book).err
    assert book.read_text() == "theirs"


@pytest.mark.parametrize(
    ("number", "words"), [(errno.ENOSPC, "No space left"), (errno.EACCES, "open in Excel")]
)
def test_a_failed_write_leaves_the_old_file(cli, tmp_path, monkeypatch, number, words):
    def fail(descriptor):
        raise OSError(number, os.strerror(number))

    (old := tmp_path / "old.json").write_text("old")
    monkeypatch.setattr(os, "fsync", fail)
    run = cli("export", "CAPACITY_ENERGY", "-o", old)
    assert run.code == 2 and words in run.err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_export_renames(cli, model_file, tmp_path):
    assert cli("export", model_file, "--name", "Q_SITE", "-o", tmp_path / "q.xlsx").code == 0
    assert plainfit.load(tmp_path / "q.xlsx").signature == "Q_SITE(D50, soil, [e])"
