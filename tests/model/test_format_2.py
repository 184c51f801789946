"""Files that plainfit 0.2.0 wrote. Every later version must open them: never write them again."""

import json
from pathlib import Path

import pytest

import plainfit
from engines import IronCalc, typed_call
from plainfit.model.file import to_json
from plainfit.workflows.load import load_all

FOLDER = Path(__file__).parents[1] / "fixtures" / "format_2"
FILES = ["models.json", "models.xlsx"]


@pytest.mark.parametrize("name", FILES)
def test_its_models_still_give_their_results(name):
    models, book = load_all(FOLDER / name), IronCalc(FOLDER / "models.xlsx")
    assert [m.name for m in models] == ["SETTLEMENT", "LOGGED", "GIVEN", "LIKELY", "ROUNDED"]
    for model in models:
        case = [item.typical for item in model.inputs]
        (by_its_formulas,) = book.call(typed_call(model.name, case))
        assert model.predict([case])[0] == pytest.approx(by_its_formulas, rel=1e-9)
    assert models[-1].predict([[2.345]])[0] == pytest.approx(2.3 + 3 + 2.34 + 2 + 100)


@pytest.mark.parametrize("name", FILES)
def test_no_key_is_lost(name):
    stored = json.loads((FOLDER / "models.json").read_text(encoding="utf-8"))
    assert json.loads(to_json(load_all(FOLDER / name)))["models"] == stored["models"]


def test_its_workbook_still_verifies():
    result = plainfit.verify(FOLDER / "models.xlsx")
    assert (result.changes, result.results) == ((), ())
