import json
import math
from random import Random

import numpy as np
import openpyxl
import pytest

import plainfit
from engines import assert_recalculates
from plainfit.cli import main
from plainfit.errors import PlainfitError
from plainfit.expression import to_text
from shared import POHANG
from trees import NAMES, random_tree


def typed(equation, **options):
    ranges = {"x": (0, 10)} | ({"y": (1, 5)} if "y" in equation else {})
    return plainfit.audit(equation=equation, ranges=ranges, **options)


def kinds(audit):
    return {finding.kind for finding in audit.findings}


def first(audit, kind, **details):
    found = (f for f in audit.findings if f.kind == kind and details.items() <= f.details.items())
    return next(found)


def raw(model, case):
    return model.raw([list(case.inputs.values())])[0]


def test_capacity_energy_leaves_its_range_and_falls_with_stress():
    model, audit = plainfit.load("CAPACITY_ENERGY_MARS"), plainfit.audit("CAPACITY_ENERGY_MARS")
    # The project's notes on Eq. 26: over the whole box log W runs from about -17 to 7.
    below, above = (first(audit, "out_of_range", side=side) for side in ("below", "above"))
    assert math.log10(raw(model, below.example)) == pytest.approx(-17, abs=0.3)
    assert math.log10(raw(model, above.example)) == pytest.approx(7, abs=0.3)
    stress = model.inputs[0].symbol
    fall = first(audit, "wrong_trend", input=stress)
    assert fall.other.inputs[stress] > fall.example.inputs[stress]
    assert raw(model, fall.other) < raw(model, fall.example)
    assert first(audit, "no_effect").details == {"input": "Cu"}
    # By hand: 0.0005*(400 - 97.2) in log W is a factor of 1.417.
    rounding = first(audit, "rounding", constant="0.271")
    assert rounding.details["share"] == pytest.approx(0.417, abs=0.02)


def test_pile_mars_goes_negative(cli):
    code, out, _ = cli("audit", "PILE_LATERAL_MARS", "--json")
    (finding,) = json.loads(out)["findings"]
    assert (code, finding["kind"]) == (0, "out_of_range")
    # Eq. 10 by hand at the weakest corner; the project's notes give 6 % of the box.
    assert finding["example"] == {"D": 6.35, "L": 130, "e": 50, "Su": 3.4}
    assert finding["value"] == pytest.approx(-161.0188, abs=1e-3)
    assert finding["share"] == pytest.approx(0.06, abs=0.01)
    assert cli("audit", "PILE_LATERAL_MARS", "--strict").code == 1


def test_broms_has_no_findings():
    audit = plainfit.audit("PILE_LATERAL_BROMS")
    assert audit.findings == () and audit.proved_defined


@pytest.mark.parametrize(
    ("equation", "x"),
    [
        ("1/(x - 0.3137)", 0.3137),
        ("x + 1e-9/(x^2 - 2)", math.sqrt(2)),  # no number that a cell can hold is on the pole
        ("1/(x^2 - 2x + 1)", 1),  # the divisor never changes sign
        ("1/((x*x - 2)^2 + (y*y - 3)^2)", math.sqrt(2)),
        ("1/(1 - exp(-1e10 (x - 7.0123)^2))", 7.0123),  # flat at every sample
        ("if(y > 4.9, 1/(x^2 - 2), 1)", math.sqrt(2)),
        ("tan(x/4)", 2 * math.pi),
        ("ln(|x^2 - 2|)", math.sqrt(2)),
        ("(x^2 - 2)^-1", math.sqrt(2)),
        ("if(x > 0, ln(x), 0)", 0),
    ],
)
def test_a_pole_between_the_samples_is_found(equation, x):
    audit = typed(equation)
    finding = first(audit, "undefined", share=0.0, unbounded=True)
    assert finding.example.inputs["x"] == pytest.approx(x, abs=1e-8)
    assert None in (audit.lowest, audit.highest)


def test_the_undefined_share_is_measured():
    finding = first(typed("sqrt(x - 1)"), "undefined")
    assert finding.details["share"] == pytest.approx(0.1, abs=0.01)
    assert "sqrt(x - 1)" in finding.message and math.isnan(finding.example.value)
    assert first(typed("ln(-1 - x)"), "undefined").details["share"] == 1


@pytest.mark.parametrize(
    "equation",
    [
        "2x + 3y + 1",
        "2.5x + 0.3y + 1.2",
        "0.009(x + 10)",
        "1.5 + 0.8x + 0.3 ln(y)",
        "9 y x^1.2 + 0.5 x",
        "0.65 x y/9.81",
        "1 - exp(-0.3x)",
        "x/(x + y)",
        "x + 1/(x^2 - 2x + 3)",
        "if(x > 1, sqrt(x - 1), 0)",
        "if(x < 5, x, 2x - 5)",
        "=MAX(0,x-2)*2.224+68.758",
    ],
)
def test_a_well_behaved_equation_has_no_findings(equation):
    audit = typed(equation, increasing=["x"], output_range=(0, None))
    assert audit.findings == () and audit.proved_defined


@pytest.mark.parametrize("equation", ["if(x = 0, 1, sin(x)/x)", "1/(x^2 - 2x + 1.000001)"])
def test_a_near_miss_is_not_a_pole(equation):
    assert "undefined" not in kinds(typed(equation))


def test_a_spike_between_the_samples_is_out_of_range():
    finding = first(typed("100 exp(-1e12 (x - 0.3137)^2)", output_range=(0, 50)), "out_of_range")
    assert finding.example.value == pytest.approx(100, rel=1e-4)


def test_trends_jumps_and_idle_inputs():
    # The slope of x(8 - x) is negative from 4 to 10.
    rising = first(typed("x(8 - x)", increasing=["x"]), "wrong_trend")
    assert rising.details["share"] == pytest.approx(0.6, abs=0.02)
    assert "wrong_trend" in kinds(typed("x - 2max(0, x - 5) + 2max(0, x - 5.01)", increasing="x"))
    assert kinds(typed("1/(1 + x)", decreasing=["x"])) == set()
    jump = first(typed("if(x < 3.7, x, x - 0.25)"), "jump")
    assert jump.example.inputs["x"] < 3.7 < jump.other.inputs["x"]
    assert jump.details["size"] == pytest.approx(0.25, abs=1e-3)
    assert first(typed("x + y - y"), "no_effect").details == {"input": "y"}


def test_printed_digits_decide_the_rounding():
    assert kinds(typed("12.3x^3 - 12.2x^3 + 1")) == {"rounding", "cancellation"}
    assert kinds(typed("12.3000x^3 - 12.2000x^3 + 1")) == {"cancellation"}
    (constant,) = typed("0.002x^3").constants
    assert (constant.half_unit, constant.share) == pytest.approx((0.0005, 0.25))
    assert kinds(typed("0.002x^3")) == {"rounding"} and not kinds(typed("0.00200x^3"))


def test_sensitivity_of_a_plane():
    # 3x swings by 30 and 2.5y by 10.
    shares = typed("3x + 2.5y").sensitivity["x"]
    assert shares.one_at_a_time == pytest.approx(75)
    assert shares.whole_range == pytest.approx(75, abs=1)


def test_scores_on_a_table():
    table = {"x": [1, 2, 3, 20], "Q": [2, 5, 6, 40]}
    scores = typed("Q = 2x", data=table).scores
    assert (scores["rows"], scores["rmse"], scores["refused"]) == (4, 0.5, 1)


def test_a_fitted_tree_jumps_but_has_no_rounding():
    target = plainfit.read_table(POHANG).headings[-1]
    audit = plainfit.audit(plainfit.fit(POHANG, target=target, model="reptree"), data=POHANG)
    assert "jump" in kinds(audit) and audit.constants == () and audit.scores["rows"] == 100


def test_the_workbooks_and_the_saved_model(cli, tmp_path):
    book, saved = tmp_path / "findings.xlsx", tmp_path / "model.json"
    code, out, _ = cli(
        *("audit", "--equation", "Q = 2 BF1 − 3", "--equation", "BF1 = max(0, σ'v − 1)"),
        *("--range", "σ'v=0:10", "--output-range", "0:", "--name", "CAPACITY"),
        *("-o", book, "--save", saved),
    )
    assert code == 0 and "CAPACITY(sigma_prime_v): 1 finding" in out and "down to -3" in out
    np.testing.assert_array_equal(plainfit.load(saved).predict([5, 11, 1]), [5, np.nan, np.nan])
    sheets = openpyxl.load_workbook(book)
    assert sheets.sheetnames[:3] == ["Findings", "Curves", "Audit"] and sheets["Curves"]._charts
    assert any("down to -3" in str(row) for row in sheets["Findings"].values)
    assert_recalculates(book)
    assert plainfit.verify(book).passed


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["PILE_LATERAL_GP", "--equation", "x"],
        ["PILE_LATERAL_GP", "--range", "depth=0:1"],
        ["PILE_LATERAL_GP", "--increasing", "D", "--decreasing", "D"],
        *(["--equation", "x", "--range", r] for r in ("x", "x=1", "x=2:1", "x=0:", "x=nan:1")),
        *(
            ["--equation", "x", "--range", "x=0:1", *more]
            for more in (["--log", "2"], ["--seed", "-1"], ["-o", "a.csv"], ["--name", "SUM"])
        ),
    ],
)
def test_bad_options(cli, arguments):
    code, out, err = cli("audit", *arguments)
    assert (code, out) == (2, "") and err.startswith("plainfit: ")


@pytest.fixture
def own_workbook(tmp_path):
    book = openpyxl.Workbook()
    sheet, soil = book.active, book.create_sheet("Soil data")
    sheet.title = "Calc"
    for row in (("Depth", 4), ("Soil", "sand"), ("Stress", "=B1*gamma-SUM('Soil data'!B2:B4)")):
        sheet.append(row)
    sheet.append(("Ratio", '=IF(B2="Sand",-B1^2/B3,"n/a")+SUMPRODUCT(D1:D2,E1:E2)'))
    sheet["D1"], sheet["D2"], sheet["E1"], sheet["E2"] = 1, 2, 3, 4
    sheet["G1"], sheet["G2"], sheet["G3"], sheet["G4"] = "=G2+B1", "=G1", "=BESSELJ(B1,0)", "=B1+Z9"
    for row in (("Unit weight", 18), (None, 30), (None, "note"), (None, 15)):
        soil.append(row)
    book.defined_names.add(
        openpyxl.workbook.defined_name.DefinedName("gamma", attr_text="'Soil data'!$B$1")
    )
    book.save(tmp_path / "own.xlsx")
    return tmp_path / "own.xlsx"


@pytest.mark.parametrize("depth", ["B1", "Calc!$B$1", "depth"])
def test_a_cell_is_followed_through_its_precedents(own_workbook, depth):
    audit = plainfit.audit(own_workbook, cell="Calc!B4", ranges={depth: (1, 9)}, increasing=[depth])
    # By hand: 16/(72 - 45) + 11, with a pole at 45/18.
    assert audit.model.raw([[4]])[0] == pytest.approx(16 / 27 + 11)
    assert first(audit, "undefined").example.inputs == {"Depth": 2.5}


@pytest.mark.parametrize(
    ("cell", "ranges", "words"),
    [
        ("Calc!B4", {}, r"which cells vary.*Calc!B1 \(Depth = 4\)"),
        ("Calc!B4", {"C9": (0, 1)}, "does not depend on C9"),
        ("B4", {"B1": (0, 1)}, "which sheet"),
        ("Calk!B4", {"B1": (0, 1)}, "Did you mean Calc"),
        ("Calc!B1", {"B1": (0, 1)}, "no formula"),
        ("Calc!G1", {"B1": (0, 1)}, "circle"),
        ("Calc!G3", {"B1": (0, 1)}, "In Calc!G3: BESSELJ is not"),
    ],
)
def test_a_cell_that_cannot_be_followed(own_workbook, cell, ranges, words):
    with pytest.raises(PlainfitError, match=words):
        plainfit.audit(own_workbook, cell=cell, ranges=ranges)


def test_a_blank_is_read_as_zero_with_a_note(own_workbook):
    audit = plainfit.audit(own_workbook, cell="Calc!G4", ranges={"B1": (0, 1)})
    assert audit.model.raw([[0.5]])[0] == 0.5 and any("Calc!Z9" in note for note in audit.notes)


def test_the_users_workbook_is_never_written_over(own_workbook):
    with pytest.raises(PlainfitError, match="is an input"):
        plainfit.audit(own_workbook, cell="Calc!B4", ranges={"B1": (1, 9)}, output=own_workbook)


def test_moving_an_origin_is_not_cancellation():
    assert plainfit.audit(equation="T - 273.15", ranges={"T": (274, 280)}).findings == ()


def test_the_examples_of_random_equations_can_be_repeated():
    random = Random(3)
    ranges = dict(zip(NAMES, [(-2, 3), (0, 5), (1, 100)], strict=True))
    for _ in range(60):
        text = to_text(random_tree(random, 3))
        audit = plainfit.audit(equation=text, ranges=ranges, increasing=["x"], output_range=(0, 9))
        assert not (audit.proved_defined and np.isnan(audit.model.raw([[0, 0, 1]])[0])), text
        for finding in audit.findings:
            assert all(a <= finding.example.inputs[n] <= b for n, (a, b) in ranges.items()), text
            value = raw(audit.model, finding.example)
            match finding.kind:
                case "out_of_range":
                    assert value < 0 or value > 9, text
                case "wrong_trend":
                    assert raw(audit.model, finding.other) < value, text
                case "jump":
                    assert abs(raw(audit.model, finding.other) - value) > 0, text
                case "undefined" if finding.details["share"]:
                    assert math.isnan(value), text


def test_eq_26_typed_as_its_logarithm():
    model = plainfit.load("CAPACITY_ENERGY_MARS")
    lines = [f"{step.name} = {to_text(step.expression)}" for step in model.equation[:-1]]
    ranges = {item.symbol: item.range for item in model.inputs}
    audit = plainfit.audit(
        equation="\n".join(lines[::-1]), ranges=ranges, output_range=(2.48, 4.54)
    )
    assert kinds(audit) == {"out_of_range", "rounding", "cancellation", "no_effect"}
    assert set(first(audit, "cancellation").details["terms"]) == {"0.271*BF3", "-0.261*BF13"}


@pytest.mark.parametrize(
    ("equation", "found"),
    [
        ("K0 = 1 − sin φ′", True),
        ("a = 45 + radians(φ′)/2; Kp = tan²(a)", True),
        ("K0 = 1 − sin(radians(φ′))", False),
        ("rd = φ′ sin(z/11.73 + 5.133)", False),  # up to 8 radians, but of a depth
    ],
)
def test_degrees_taken_for_radians(equation, found):
    audit = plainfit.audit(equation=equation, ranges={"φ′": (25, 45), "z": (0, 34)})
    assert ("degrees" in kinds(audit)) == found


def test_the_report_shows_how_an_equation_was_read(capsys):
    with pytest.raises(SystemExit):
        main(["audit", "--equation", "y = −x²/4", "--range", "x=0:1"])
    assert "Read as        y = -x^2/4" in capsys.readouterr().out


def test_a_model_is_scored_on_the_per_cent_table_that_it_was_fitted_to(tmp_path):
    rows = "".join(f"{w}%,{2 * w + 3}%\n" for w in range(10, 40))
    (table := tmp_path / "t.csv").write_text(f"w,strain\n{rows}")
    model = plainfit.fit(table, target="strain", model="mars", on_notice=print)
    assert plainfit.audit(model, data=table).scores["rmse"] == pytest.approx(0, abs=1e-6)
