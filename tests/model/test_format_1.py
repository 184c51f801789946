"""Files that plainfit 0.1.0 wrote. Every later version must open them: never write them again."""

from pathlib import Path

import pytest

import plainfit
from engines import IronCalc, typed_call
from samples import BEARING_CASES

FOLDER = Path(__file__).parents[1] / "fixtures" / "format_1"


@pytest.mark.parametrize("name", ["models.json", "models.xlsx"])
def test_its_models_still_give_their_results(name):
    bearing, fitted = (plainfit.load(f"{FOLDER / name}#{m}") for m in ("BEARING", "SETTLEMENT"))
    for case, _, status in BEARING_CASES:
        assert bearing.assess([case]).status == [status]
    case = [5, 20, 10, 0.3]
    (by_its_formulas,) = IronCalc(FOLDER / "models.xlsx").call(typed_call("SETTLEMENT", case))
    assert fitted.predict([case])[0] == pytest.approx(by_its_formulas, rel=1e-9)


def test_its_workbook_still_verifies():
    result = plainfit.verify(FOLDER / "models.xlsx")
    assert (result.changes, result.results) == ((), ())
