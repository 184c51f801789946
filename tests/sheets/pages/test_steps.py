"""The Audit sheet: a row for each term and factor, a cell for each constant, and the numbers."""

import re

import numpy as np
import openpyxl
import pytest

import plainfit
from engines import IronCalc, assert_recalculates
from plainfit.expression import Number, evaluate, walk
from plainfit.model import Example, Input
from plainfit.sheets.pages.outline import Outline
from samples import model_of

INPUTS = [Input(symbol="e0", range=(0.5, 3)), Input(symbol="LL", range=(20, 120))]
FORMS = {
    "product": {"y": "0.012*e0^1.2*LL^-0.5"},
    "ratio": {"y": "-0.7*(LL/90)^0.4/(1 + 0.3*e0)"},
    "power law times a sum": {"y": "0.2*e0^1.5*(1.3 - 0.002*LL + 0.4*max(0, e0 - 0.9))"},
    "sum of products": {"y": "0.1 + 0.02*e0^2*LL^0.5 - 3*log10(LL/7)/e0^0.25"},
    "under exp": {"y": "exp(0.3 - 0.4*ln(LL) + 0.6*max(0, 2.5 - e0))"},
    "floored": {"y": "max(0, 0.3*e0^1.7*LL^0.2)"},
    "under 10^": {"s": "0.3 + 0.2*e0^0.7", "y": "10^s"},
    "named numbers": {"a": "0.41", "b": "-0.27", "y": "a*(e0 - b)*LL^b"},
}


def audited(steps, folder):
    model = model_of(steps, INPUTS, examples=(Example(inputs=(2, 64)),))
    path = plainfit.export(model, folder / "book.xlsx", rows=1)
    return path, list(openpyxl.load_workbook(path, data_only=True)["Audit"].iter_rows(max_col=8))


@pytest.mark.parametrize("steps", FORMS.values(), ids=FORMS)
def test_each_constant_has_a_cell_that_the_other_sheets_read(steps, tmp_path):
    path, rows = audited(steps, tmp_path)
    cells = [c for row in rows for c in (row[5], row[7]) if isinstance(c.value, int | float)]
    iron = IronCalc(path)
    for cell in cells:
        written = f"{abs(cell.value):g}"
        more = float(f"{cell.value:g}1" if "." in written else f"{cell.value:g}.1")
        changed = {name: text.replace(written, f"{abs(more):g}") for name, text in steps.items()}
        iron.set("Audit", **{cell.coordinate: more})
        if " ".join(steps.values()).count(written) == 1:
            expected = model_of(changed, INPUTS).raw([[2, 64]])[0]
            assert iron.get("Calculate", "C5") == pytest.approx(expected, rel=1e-12)
        assert iron.get("Calculate", "A3").startswith("FAIL")
        iron.set("Audit", **{cell.coordinate: cell.value})
    numbers = re.findall(r"(?<![\w.])\d[\d.]*", " ".join(steps.values()))
    assert sorted(abs(c.value) for c in cells) == sorted(
        float(n) for n in numbers if n not in ("0", "1", "10")
    )


def test_factors_multiply_to_the_result_and_show_their_numbers(tmp_path):
    path, rows = audited(FORMS["product"], tmp_path)
    factors = [[c.value for c in row] for row in rows if isinstance(row[6].value, float)]
    # By hand: 2^1.2 = 2.297397 and 64^-0.5 = 0.125.
    assert [row[6] for row in factors] == pytest.approx([0.012, 2.297397, 0.125, 0.003446095])
    assert [row[2] for row in factors[1:]] == [
        "e0^1.2 = 2^1.2",
        "LL^(-0.5) = 64^(-0.5)",
        "product = 0.012*2.2974*0.125",
    ]
    iron, at = IronCalc(path), {row[0].value: row[0].row for row in rows}
    iron.set("Audit", **{f"D{at['e0']}": 0.000012345, f"H{at['f1']}": 2})
    assert iron.get("Audit", f"C{at['f1']}") == "e0^2 = 1.2345e-5^2"
    assert_recalculates(path)


def random_text(rng, depth):
    if not depth:
        return rng.choice(["e0", "LL", f"{rng.uniform(0.2, 3):.3f}"])
    forms = ["({} + {})", "({} - {})", "{}*{}", "{}/({})", "(-({}))", "abs({})^0.713", "max(0, {})"]
    return rng.choice(forms).format(*(random_text(rng, rng.integers(depth)) for _ in "ab"))


def test_any_outline_calculates_its_model_and_leaves_no_constant_in_a_formula():
    rng = np.random.default_rng(0)
    rows = rng.uniform(0.5, 3, (5, 2))
    for _ in range(400):
        model = model_of({"s": random_text(rng, 5), "y": f"s*{random_text(rng, 6)}"}, INPUTS)
        outline, values = Outline(model), {"e0": rows[:, 0], "LL": rows[:, 1]}
        values |= outline.constants
        values |= {name: values[cell] for name, cell in outline.named_constants.items()}
        for step in outline.steps:
            values[step.name] = evaluate(step.expression, values)
            assert {n.value for n in walk(step.expression) if isinstance(n, Number)} <= {0, 1}
        expected = model.raw(rows)
        defined = np.isfinite(expected)
        found = np.broadcast_to(values["y"], 5)
        assert found[defined] == pytest.approx(expected[defined], rel=1e-9, abs=1e-12)
