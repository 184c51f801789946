import openpyxl
import pytest

import plainfit
from plainfit.cli import main
from samples import bearing


def test_predictions_as_a_workbook(tmp_path, capsys):
    data, output = tmp_path / "piles.csv", tmp_path / "piles.xlsx"
    data.write_text("id;D50;soil;fines;note\n007;4,5;sand;35%;=1+1\n12;>50;sand;2%;\n")
    model = str(plainfit.export(bearing(), tmp_path / "model.json"))
    for _ in range(2):  # an untouched workbook is replaced
        with pytest.raises(SystemExit, match="0"):
            main(["predict", model, str(data), "-o", str(output)])
    book = openpyxl.load_workbook(output, data_only=True)
    headings, good, bad = book.active.values
    assert headings == (
        "id",
        "D50",
        "soil",
        "fines",
        "note",
        "prediction",
        "lower",
        "upper",
        "status",
    )
    assert good == ("007", 4.5, "sand", 0.35, "=1+1", 2.25, 1.25, None, "OK")  # by hand
    assert bad[:8] == (12, ">50", "sand", 0.02, None, "#N/A", "#N/A", None)
    assert bad[8].startswith("Refused: Row 3, D50")
    assert openpyxl.load_workbook(output).active["E2"].data_type == "s"
    book.save(output)
    with pytest.raises(SystemExit, match="2"):
        main(["predict", model, str(data), "-o", str(output)])
    assert "--overwrite" in capsys.readouterr().err
