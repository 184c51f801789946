"""The committed workbooks: current, free of errors, and right in both engines."""

import json
import math
import runpy
from decimal import Decimal

import openpyxl
import pytest

from engines import IronCalc, assert_recalculates, edited, libreoffice, typed_call
from plainfit.catalogue import load_entry, names
from plainfit.expression import format_number
from plainfit.sheets.engine.book import Book
from plainfit.sheets.engine.live import add_model
from plainfit.sheets.engine.saving import save
from plainfit.sheets.pages.steps import write_steps_sheet
from plainfit.workflows.load import load_all
from shared import ROOT

WORKBOOKS = ROOT / "workbooks"
FUNCTIONS = WORKBOOKS / "plainfit-functions.xlsx"
SCRIPTS = {
    "functions": FUNCTIONS,
    "capacity_energy": WORKBOOKS / "capacity-energy.xlsx",
    "lateral_pile": WORKBOOKS / "lateral-pile.xlsx",
    "pohang_settlement": WORKBOOKS / "pohang-settlement.xlsx",
    "spt_template": WORKBOOKS / "spt-liquefaction.xlsx",
    "cpt_template": WORKBOOKS / "cpt-liquefaction.xlsx",
}
EXAMPLES = [(load_entry(name), e) for name in names() for e in load_entry(name).examples]
REBUILD = "Run: python workbooks/build.py"


def script(name):
    return runpy.run_path(str(WORKBOOKS / "scripts" / f"{name}.py"))


def as_written(value):
    """To half a unit of the last digit that the example gives."""
    place = min(0, Decimal(format_number(value)).as_tuple().exponent)
    return pytest.approx(value, abs=0.501 * 10.0**place)


def contents(path):
    """Every name and formula. Numbers may differ in the last digit from machine to machine."""
    book = openpyxl.load_workbook(path)
    cells = {
        (sheet.title, cell.coordinate): getattr(cell.value, "text", cell.value)
        for sheet in book
        if sheet.sheet_state == "visible"
        for row in sheet.iter_rows()
        for cell in row
    }
    numbers = {
        place: cells.pop(place) for place in list(cells) if type(cells[place]) in (int, float)
    }
    return cells | {name: item.value for name, item in book.defined_names.items()}, numbers


@pytest.mark.parametrize("name", SCRIPTS)
def test_a_committed_workbook_matches_the_catalogue(name, tmp_path):
    script(name)["build"](tmp_path)
    (words, numbers), fresh = contents(SCRIPTS[name]), contents(tmp_path / SCRIPTS[name].name)
    assert [place for place in words | fresh[0] if words.get(place) != fresh[0].get(place)] == [], (
        REBUILD
    )
    assert numbers == pytest.approx(fresh[1], rel=1e-9), REBUILD
    assert all(model == load_entry(model.name) for model in load_all(SCRIPTS[name])), REBUILD


def test_the_functions_page_is_current():
    page = (ROOT / "docs" / "functions.md").read_text(encoding="utf-8")
    assert page == script("functions_page")["page"](), REBUILD


def test_every_workbook_recalculates_without_an_error():
    # The sounding's 60,000 cells are set against Python in test_site_workbook.py.
    assert_recalculates(*(path for name, path in SCRIPTS.items() if name != "cpt_template"))


def test_every_example_in_python_and_plainfit_eval(cli):
    for model, example in EXAMPLES:
        values = model.values([list(example.inputs)])
        for step, expected in example.values.items():
            assert values[step][0] == as_written(expected), (model, example)
        run = cli("eval", model.name, *example.inputs, "--json")
        result = json.loads(run.out)
        assert (run.code, result["value"] is None) == (example.refused, example.refused)
        if model.output.symbol in example.values:
            assert result["raw"] == as_written(example.values[model.output.symbol])


def test_every_example_as_a_lambda_in_ironcalc():
    suffixes = ("", "_RAW", "_STATUS")
    calls = [typed_call(m.name + suffix, e.inputs) for m, e in EXAMPLES for suffix in suffixes]
    results = iter(IronCalc(FUNCTIONS).call(*calls))
    for (model, example), value, raw, status in zip(EXAMPLES, *[results] * 3, strict=True):
        assert value == ("#N/A" if example.refused else raw), (model, example)
        assert status == model.assess([list(example.inputs)]).status[0]
        if model.output.symbol in example.values:
            assert raw == as_written(example.values[model.output.symbol])


def audit_cells(book):
    """Each audit sheet's name and the value cell of each symbol, by model."""
    found = {}
    for sheet in (sheet for sheet in book if sheet.title.startswith("Audit")):
        rows = reversed(list(sheet.iter_rows(max_col=1)))  # the step, not the result beneath it
        cells = {cell.value: f"D{cell.row}" for (cell,) in rows}
        found[sheet["A1"].value.removeprefix("Audit of ")] = sheet.title, cells
    return found


def test_every_example_on_its_audit_sheet_in_libreoffice(tmp_path):
    published = [(m, e) for m, e in EXAMPLES if not m.provenance.rows]
    book, models = Book("Audits"), {model.name: model for model, _ in published}.values()
    for model in models:
        write_steps_sheet(book.sheet("Audit"), add_model(book, model))
    save(book, tmp_path / "audits.xlsx")
    audits = audit_cells(openpyxl.load_workbook(tmp_path / "audits.xlsx"))
    most = max(len(model.examples) for model in models)
    rounds = [[(m, e) for m, e in published if m.examples.index(e) == n] for n in range(most)]
    copies = []
    for number, cases in enumerate(rounds):
        changes = {}
        for model, example in cases:
            sheet, cells = audits[model.name]
            values = [*example.inputs, *[None] * len(model.inputs)]
            changes |= {
                (sheet, cells[i.symbol]): v for i, v in zip(model.inputs, values, strict=False)
            }
        copies.append(edited(tmp_path / "audits.xlsx", changes, tmp_path / f"{number}.xlsx"))
    for cases, book in zip(rounds, libreoffice(*copies), strict=True):
        for model, example in cases:
            sheet, cells = audits[model.name]
            assert (
                book[sheet][cells["Status"]].value == model.assess([list(example.inputs)]).status[0]
            )
            for step, expected in example.values.items():
                assert book[sheet][cells[step]].value == as_written(expected), (model, example)


def row(book, sheet, columns, number):
    return [book.get(sheet, f"{column}{number}") for column in columns]


def test_a_profile_goes_from_depth_to_capacity_in_both_engines(tmp_path):
    # 20 kN/m³ with water at 2 m: at 5 m, σ'v = 100 − 3 × 9.81, and K0 makes σ'mean 100 kPa.
    layer = ["My sand", 10, 20, (300 / 70.57 - 1) / 2, 50, 0, 1.7, 0.26, 400]
    typed = {("Profile", f"{column}25"): v for column, v in zip("ABCDEFGHI", layer, strict=True)}
    typed["Profile", "B22"] = 2
    tests = {12: [100, 60, 5, 2, 0.2, 1805.20 / 8], 13: [100, 50, 15, 3, 0.2, 1445.81 / 2]}
    tested = typed | {
        ("Tests", f"{column}{number}"): value
        for number, test in tests.items()
        for column, value in zip("ACDEFGH", ["my  SAND", *test], strict=True)
    }
    path, cases = SCRIPTS["capacity_energy"], (typed, tested)
    copies = [edited(path, case, tmp_path / f"{n}.xlsx") for n, case in enumerate(cases)]
    verdicts = ("Above demand", "Lower bound under demand")
    for case, office, scale, verdict in zip(
        cases, libreoffice(*copies), (1, 0.25), verdicts, strict=True
    ):
        iron = IronCalc(path)
        for sheet in ("Profile", "Tests"):
            iron.set(sheet, **{cell: v for (own, cell), v in case.items() if own == sheet})
        capacity = 2091.50 * scale  # the entries' first example
        expected = [
            100,
            2091.50,
            2243.53,
            1532.22,
            capacity,
            capacity / 2.78067,
            capacity * 2.78067,
        ]
        expected = [*(pytest.approx(value, rel=1e-5) for value in expected), verdict]
        assert row(iron, "Profile", "LMNOQRST", 25) == expected
        found = [office["Profile"][f"{column}25"].value for column in "LMNOQRST"]
        assert found == expected


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        ({"B22": None}, "water table"),
        ({"C25": 1800}, "unit weight"),
        ({"B26": 4}, "deeper base"),
        ({"D27": None}, "K0"),
        ({"E27": 0.5}, "is in %"),
        ({"B22": 20}, "Above the water table"),
    ],
)
def test_a_layer_that_cannot_be_assessed_says_why_and_is_marked(cells, words):
    book = IronCalc(SCRIPTS["capacity_energy"])
    book.set("Profile", **cells)
    capacity, verdict, status = row(book, "Profile", "QTU", 27)
    assert (capacity in ("", "refused"), verdict, words in status) == (True, "Not assessed", True)


def test_each_karlsruhe_test_scaled_by_the_other_five():
    book = IronCalc(SCRIPTS["capacity_energy"])
    ratios = [book.get("Tests", f"K{number}") for number in range(5, 11)]
    assert (min(ratios), max(ratios)) == (as_written(0.69), as_written(1.74))  # found separately


def test_piles_side_by_side_lead_with_the_methods_that_apply():
    book = IronCalc(SCRIPTS["lateral_pile"])
    model_pile = row(book, "Side by side", "GNO", 9)
    assert model_pile == pytest.approx([0.2505528, 0.2278771, 0.2259394], abs=1e-7)
    full_size = row(book, "Side by side", "GHINOP", 5)
    assert full_size == [as_written(405.8616), as_written(383.5441), "soil", "", "", ""]
    assert row(book, "Side by side", "GIJ", 7) == ["refused", "", as_written(612)]
    assert row(book, "Side by side", "GI", 8) == [as_written(153), "pile"]


def test_every_other_output_as_a_lambda():
    cases = [(m, e, o.name) for m, e in EXAMPLES for o in m.other_outputs]
    calls = [typed_call(f"{m.name}_{name.upper()}", e.inputs) for m, e, name in cases]
    for (model, example, name), found in zip(cases, IronCalc(FUNCTIONS).call(*calls), strict=True):
        (value,) = model.assess([list(example.inputs)]).others[name]
        assert found == ("#N/A" if math.isnan(value) else pytest.approx(value)), (model, name)


def test_the_pohang_comparison_says_that_it_holds_for_one_site():
    (model,) = load_all(WORKBOOKS / "pohang-comparison.xlsx")
    assert "Pohang site and earthquake alone" in model.assess([[5, 20, 10, 0.3]]).status[0]


def test_pohang_totals_are_the_sums_of_the_layers():
    book = openpyxl.load_workbook(SCRIPTS["pohang_settlement"], data_only=True, read_only=True)
    # BH-A-1 in Weka's predictions, added by hand.
    by_hand = math.fsum([2 * 0.55, 1.375, 5 * 2.63333333, 2 * 1.23333333, 10 * 0.29])
    assert book["Profiles"]["D5"].value == pytest.approx(by_hand)
    book.close()
