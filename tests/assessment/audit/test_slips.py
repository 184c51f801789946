import json

import pytest
from openpyxl.utils.cell import coordinate_to_tuple

from office_sheets import SHEETS, settlement
from plainfit.assessment.audit.slips import find_slips
from plainfit.notation.grid import Formula, Grid, Place


def outcomes(calc, folder):
    """For each seeded slip: its kind, its cell, and the cells that were reported."""
    grid = Grid(calc.save(folder / "audit-clean.xlsx"))
    clean = dict(grid.cells)
    for kind, cell, edits in calc.seeded():
        grid.cells = dict(clean)
        for name, value in edits.items():
            sheet, _, address = name.rpartition("!")
            place = Place(sheet or "Calc", *coordinate_to_tuple(address))
            grid.cells[place] = Formula(value) if isinstance(value, str) else value
        yield kind, f"Calc!{cell}", [finding.details["cell"] for finding in find_slips(grid)]


@pytest.mark.parametrize("sheet", SHEETS)
def test_a_clean_sheet_raises_nothing(sheet, tmp_path):
    assert find_slips(Grid(sheet().save(tmp_path / "a.xlsx"))) == []


@pytest.mark.parametrize("sheet", SHEETS)
def test_seeded_slips_are_reported_with_their_cells(sheet, tmp_path):
    found = list(outcomes(sheet(), tmp_path))
    assert sum(reported == [cell] for _, cell, reported in found) >= 0.9 * len(found)


def test_a_workbook_alone_is_searched_for_slips(cli, tmp_path):
    path = settlement().save(tmp_path / "a.xlsx", {"H12": 31.2, "I17": "=SUM(I9:I15)"})
    code, out, _ = cli("audit", path, "--strict")
    assert code == 1 and "=$B$3*$B$4^2/($B$4+F12)^2" in out and "leaves out I16" in out
    report = json.loads(cli("audit", path, "--cell", "B20", "--range", "B3=50:200", "--json")[1])
    found = [(finding["kind"], finding["cell"]) for finding in report["findings"][:2]]
    assert found == [("typed_over", "Calc!H12"), ("short_range", "Calc!I17")]
