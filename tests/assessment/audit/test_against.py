import json

import pytest

import plainfit
from office_sheets import Calc, bearing
from plainfit.errors import PlainfitError

RANGES = {"B": (1, 4), "phi": (25, 39)}
# Prandtl's, Reissner's and Vesić's factors in Terzaghi's sum.
TEXTBOOK = """Nq = exp(π tan(radians(phi))) tan(radians(45 + phi/2))^2
Nc = (Nq - 1)/tan(radians(phi)); Ng = 2 (Nq + 1) tan(radians(phi))
qu = c Nc + 18.5 Df Nq + 0.5 * 18.5 B Ng"""


def differences(*args, **options):
    return [f for f in plainfit.audit(*args, **options).findings if f.kind == "differs"]


@pytest.mark.parametrize(
    ("cell", "old", "new", "words"),
    [
        ("C15", "0.5*", "", "multiplied by 0.5"),
        ("C15", "0.5*", "0.4*", "0.4 were 0.5"),
        ("C15", "+C11*C12", "-C11*C12", "other sign"),
        ("C15", "C8*C13", "C8*C12", "Nc (Calc!C13) stood in place of Nq"),
        ("C14", "C12+1", "C12-1", "-1 were 1"),
        ("C14", "2*", "1.5*", "1.5 were 2"),
        ("C14", "2*", "", "multiplied by 2"),
        ("C13", "TAN", "SIN", "were tan("),
        ("C13", "RADIANS(C7)", "C7", "degrees into radians"),
        ("C12", "^2", "^3", "3 were 2"),
        ("C12", "C7/2", "C7/3", "3 were 2"),
        ("C6", "18.5", "15.8", "15.8 were 18.5"),
        ("C11", "C5*C6", "C4*C6", "Df"),
    ],
)
def test_the_cell_that_explains_a_difference_is_named(tmp_path, cell, old, new, words):
    edit = str(bearing().cells[cell]).replace(old, new)
    path = bearing().save(tmp_path / "a.xlsx", {cell: edit if "=" in edit else float(edit)})
    (found,) = differences(path, cell="C15", ranges=RANGES, against=TEXTBOOK)
    assert found.details["cell"] == f"Calc!{cell}" and words in found.message


def test_a_sheets_own_rounding_is_allowed_for(tmp_path):
    cells = bearing().cells
    rounded = {cell: f"=ROUND({cells[cell][1:]},1)" for cell in ("C12", "C13", "C14")}
    rounded["C15"] = f"=FLOOR({cells['C15'][1:]},5)"
    path = bearing().save(tmp_path / "a.xlsx", rounded)
    audit = plainfit.audit(path, cell="C15", ranges=RANGES, against=TEXTBOOK)
    assert not audit.findings and any("but for rounding" in note for note in audit.notes)
    path = bearing().save(path, rounded | {"C15": rounded["C15"].replace("0.5", "0.48")})
    (found,) = differences(path, cell="C15", ranges=RANGES, against=TEXTBOOK)
    assert "0.48 were 0.5" in found.message


def test_a_wrong_row_of_a_table_is_found_with_where_it_matters(tmp_path, cli):
    path = bearing().save(tmp_path / "a.xlsx", {"G14": 0.09})
    steps = "if(B < 2, 1, if(B < 3, 0.95, if(B < 4, 0.9, 0.85)))"
    options = ["--cell", "C17", "--range", "B=1:5", "--against", steps, "--json"]
    found = json.loads(cli("audit", path, *options)[1])["findings"][0]
    assert (found["kind"], found["cell"], found["reference_value"]) == ("differs", "Calc!G14", 0.9)
    assert found["where"]["B"] == pytest.approx([3, 4], abs=0.01)
    assert found["share"] == pytest.approx(0.25, abs=0.02)


def test_thresholds_and_rounded_constants():
    ranges = {"x": (0, 10)}
    (found,) = differences(equation="if(x < 3, 1, x)", ranges=ranges, against="if(x <= 3, 1, x)")
    assert found.example.inputs == {"x": 3}
    (found,) = differences(equation="if(x < 3, 1, x)", ranges=ranges, against="if(x < 4, 1, x)")
    assert "3 were 4" in found.message
    assert not differences(equation="3.142 x^2/4", ranges=ranges, against="π x^2/4")
    assert differences(equation="3.124 x^2/4", ranges=ranges, against="π x^2/4")


def test_text_inputs(tmp_path):
    path, ranges = bearing().save(tmp_path / "a.xlsx"), {"C9": ["CC1", "CC2", "CC3"]}
    (found,) = differences(path, cell="C16", ranges=ranges, against='=IF(C9="CC1",2.5,3)')
    assert found.details["where"] == {"class": ["CC3"]} and found.details["cell"] == "Calc!G8"


def test_a_catalogue_entry_is_matched_by_name_or_in_order(tmp_path):
    calc = Calc("B3", {})
    crr = "=EXP(B1/14.1+(B1/126)^2-(B1/23.6)^3+(B1/25.4)^4-2.8)"  # Boulanger and Idriss, Eq. 2.25
    calc.rows("A1", ["Blow count", 15], [], ["CRR", crr])
    options = {"cell": "B3", "ranges": {"B1": (2, 30)}, "against": "SPT_CRR"}
    assert not differences(calc.save(tmp_path / "a.xlsx"), **options)
    path = calc.save(tmp_path / "a.xlsx", {"B3": crr.replace("23.6", "26.3")})
    assert "26.3 were 23.6" in differences(path, **options)[0].message
    assert not differences("PILE_LATERAL_MARS", against="PILE_LATERAL_MARS")


@pytest.mark.parametrize(
    ("against", "words"), [("2 z", "uses z"), ("SPT_FS", "needs"), ("SPT_CRS", "Did you mean")]
)
def test_a_reference_that_cannot_be_matched(against, words):
    with pytest.raises(PlainfitError, match=words):
        plainfit.audit(equation="2 x", ranges={"x": (0, 1)}, against=against)


def test_a_lost_half_is_not_blamed_on_a_two_elsewhere(tmp_path):
    path = bearing().save(tmp_path / "a.xlsx", {"C15": "=C8*C13+C11*C12+C6*C4*C14"})
    text = "c Nc + q Nq + 0.5 gamma B * 2 (Nq + 1) tan(radians(phi))"
    (found,) = differences(path, cell="C15", ranges=RANGES, against=text)
    assert found.details["cell"] == "Calc!C15" and "multiplied by 0.5" in found.message
