"""Logs as people write them, through the Python function and the command."""

import csv
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import plainfit
from plainfit.errors import ExportError, OptionError, TableError
from plainfit.geotechnics.logs.blows import read_blows
from plainfit.geotechnics.logs.soils import soil_of
from shared import ROOT, shared_path

EXAMPLE = ROOT / "workbooks" / "spt-example.csv"
QUAKE = {"magnitude": 6.9, "pga": 0.28, "water_table": 1.8}
OPTIONS = ("--magnitude", 6.9, "--pga", 0.28, "--water-table", 1.8)
AGS = """\
"GROUP","ISPT"
"HEADING","LOCA_ID","ISPT_TOP","ISPT_NVAL","ISPT_REP","ISPT_ERAT"
"UNIT","","m","","","%"
"DATA","A","4.00","12","","6"
"DATA","A","2.00","8","N=8 (1,1/2,2,2,2)","72"
"DATA","A","6.00","50","N=50 (25 for 70mm/50 for 70mm)",""
"DATA","A","","9","",""

"GROUP","GEOL"
"HEADING","LOCA_ID","GEOL_TOP","GEOL_BASE","GEOL_DESC"
"UNIT","","m","m",""
"DATA","A","0.00","4.00","Soft sandy CLAY"
"DATA","A","4.00","7.00","Loose silty SAND"

"GROUP","GRAG"
"HEADING","LOCA_ID","SAMP_TOP","GRAG_FINE"
"UNIT","","m","%"
"DATA","A","3.90","80"
"DATA","A","4.60","12"
"""


def only(log, **options):
    (profile,) = plainfit.borehole(log, **QUAKE | options).boreholes
    return profile


def test_the_example_log_matches_the_reference_in_every_column():
    with shared_path("reference/spt_example.csv").open() as file:
        reference = list(csv.DictReader(file))
    profile = only(shared_path("data/boreholes/spt_Idriss_Boulanger.xlsx"), energy_ratio=75)
    for layer, row in zip(profile.layers, reference, strict=True):
        assert layer.fs == (pytest.approx(float(row["FS"]), abs=6e-5) if row["FS"] else None)
        assert (layer.result("strain") or 0) == pytest.approx(
            float(row["volumetric_strain_pct"]), abs=6e-5
        )
        for step in ("N1_60cs", "CSR", "MSF", "K_sigma", "CRR"):
            assert layer.values[step] == pytest.approx(float(row[step]), abs=6e-5)


def test_the_command_gives_the_reference_totals(cli):
    run = cli("borehole", EXAMPLE, *OPTIONS, "--energy-ratio", 75, "--json")
    (hole,) = json.loads(run.out)["boreholes"]
    totals = round(hole["settlement_mm"]), round(hole["lpi"], 1), round(hole["lsn"], 1)
    assert totals == (201, 15.5, 48.7)
    assert [layer["depth_m"] for layer in hole["layers"] if layer["fs"] is None] == [1.1, 8.7, 12.5]
    assert "2 of 15 tests" in run.err


@pytest.mark.parametrize(
    ("headings", "metres", "weight"),
    [
        (["depth_m", "SPT N", "FC", "gamma"], 1, 1),
        (["z", "Nm", "% fines", "γ (kN/m³)"], 1, 1),
        (["Depth (m bgl)", "N-value", "Fines", "Bulk density (Mg/m3)"], 1, 9.81),
        (["Depth (ft)", "Blows/ft", "Fines (%)", "Unit Wt. (pcf)"], 0.3048, 0.157087464),
        (["depth_ft", "N (blows/ft)", "fines_pct", "unit_weight_pcf"], 0.3048, 0.157087464),
        (["Depth [m]", "Blow count", "Fines content", "density_kg_m3"], 1, 0.00981),
    ],
)
def test_headings_and_units(headings, metres, weight):
    rows = [(2, 5, 10, 18), (4, 9, 20, 19)]
    plain = only([["Depth (m)", "N", "Fines (%)", "Unit weight (kN/m3)"], *rows])
    log = [headings, *([z / metres, n, fc, w / weight] for z, n, fc, w in rows)]
    other = only(log, water_table="1.8 m")
    assert other.settlement_mm == pytest.approx(plain.settlement_mm, rel=1e-9)
    assert other.lpi == pytest.approx(plain.lpi, rel=1e-9)


@pytest.mark.parametrize(
    ("text", "value", "refusal"),
    [
        *((text, 15, False) for text in ("N=15 (3,2/3,4,4,4)", "N = 15", "4-7-8", "4/7/8")),
        *((text, None, True) for text in ("50/70mm", ">50", "50+", "R", "Ref.", '50/3"', "50/5")),
        *((text, None, True) for text in ("N=41 (7,11/41 for 150mm)", "0 (22 for 0mm/0 for 0mm)")),
        *((text, None, False) for text in ("", "n/a", "10/150mm", "1/18", ">5", "4/7/8/9")),
        ("1/450mm", 2 / 3, False),
        *((text, 35, False) for text in ("6,8/8,9,9,9 N=35", "35 (6,8/8,9,9,9)", "35 (C)")),
        ("1/1,2,3,2 SPT N=8", 8, False),
        *((text, 0, False) for text in ("N=0 (1 for 450mm/0 for 0mm)", "0/450mm", "0/18")),
        ("N=20 (2,3/20 for 300mm)", 20, False),
        ("N=12 (2,3/12 for 150mm)", None, False),
        ("WOH", 0, False),
        ("WOH-1-2", 3, False),
        *((text, 15, False) for text in ("4 7 8", "4+7+8", "4-7-8-9", "4-7-8 (15)", "3,2/3,4,4,4")),
    ],
)
def test_blow_counts(text, value, refusal):
    assert (read_blows(text).value, read_blows(text).refusal) == (value, refusal)


@pytest.mark.parametrize(
    ("soil", "reason"),
    [
        *((soil, "") for soil in ("SP-SM", "CL-ML", "clayey sand", "Firm sandy SILT", "", "FILL")),
        *((soil, "") for soil in ("SAND and CLAY", "GRAVEL of sandstone", "Crushed rock fill")),
        *((soil, "") for soil in ("CLAY interbedded with sand", "Loose SAND with CLAY lenses")),
        *((soil, "clay") for soil in ("CH", "silty clay with sand", "Sandy CLAY. Sand is fine.")),
        ("Weak MUDSTONE, recovered as gravel", "rock"),
        ("Fibrous PEAT", "peat"),
        *((soil, "peat") for soil in ("PEAT with lenses of grey SILT", "peat with lenses of silt")),
        ("Soft CLAY with occasional pockets of SAND", "clay"),
        ("CLAY with shells, becoming loose SAND", "sand"),
        ("Soft CLAY becoming loose sand", "sand"),
        ("Soft CLAY becoming sandy with sand partings", "clay"),
        ("SANDSTONE recovered as loose sand", "sand"),
        ("Weak SANDSTONE recovered as loose gravel", "gravel"),
        *((soil, "") for soil in ("Completely decomposed GRANITE", "Coal tailings", "Clay | SP")),
        ("Grey, soft | CH", "clay"),
        *((soil, "sand") for soil in ("Stiff CLAY over fine sand", "Silty sand (LONDON CLAY)")),
        *((soil, "sand") for soil in ("Firm clay. Loose sand below 3m", "Clay with Sand (SC)")),
        *((soil, "sand") for soil in ("SANDSTONE, disintegrated to sand", "CLAY and sand")),
        ("SANDSTONE recovered as a mix of sand and gravel", "sand"),
        ("MUDSTONE recovered as a very dense gravel", "rock"),
        *((soil, "clay") for soil in ("Firm CLAY, sand is fine", "Soft CLAY, silt partings")),
        ("Peat, silt lenses", "peat"),
    ],
)
def test_soils(soil, reason):
    assert soil_of(soil) in ([reason] if reason else ["sand", "gravel", "silt", "unknown"])


@pytest.mark.parametrize(
    ("plasticity", "water"),
    [
        ("Atterberg PI", "Water depth at test (m)"),
        ("LLPL_PI", "test_water_table"),
        ("P.I.", "Water level on day of test (m)"),
        ("Ip (%)", "GWL during drilling"),
        ("PI", "WL (m)"),
    ],
)
def test_headings_for_plasticity_and_for_water_when_tested(plasticity, water):
    profile = only({"Depth (m)": [3], "N": [4], "Soil": ["CL"], plasticity: [5], water: [4]})
    assert (profile.layers[0].assessed, profile.water) == (True, 4)


@pytest.mark.parametrize(("line", "level"), [("Water level: 4.2 m", 4.2), ("GWL 4.2 mAOD", None)])
def test_the_water_level_may_stand_above_the_headings(tmp_path, line, level):
    (tmp_path / "log.csv").write_text(f"{line}\n\nDepth (m),N,Soil\n3,8,SP\n4.5,9,SP\n6,9,SP\n")
    assert only(tmp_path / "log.csv").water == level


@pytest.mark.parametrize(
    ("heading", "lengths"),
    [
        ("Penetration (mm)", [300, 100, 150, None]),
        ("Penetration (mm)", [300, 100, 150, "-"]),
        ("Penetration", [450, 250, 300, None]),
        ("Pen (in)", [18, 10, 12, None]),
    ],
)
def test_a_short_drive_in_a_plain_log_is_not_a_full_count(heading, lengths):
    layers = only({"Depth (m)": [2, 3, 4, 5], "N": [8, 20, 6, 9], heading: lengths}).layers
    expected = ["Assessed", "Left out", "Refused", "Assessed"]
    assert [layer.status.partition(":")[0] for layer in layers] == expected


def test_every_layer_shows_its_reason_and_an_unknown_one_marks_the_totals(cli, tmp_path):
    log = tmp_path / "log.csv"
    log.write_text(
        "Depth (m),N,Soil,Exclude\n1,5,SP,\n2,5,SP,\n3,5,CL,\n4,50/70mm,SP,\n5,5,SP,yes\n"
        "6,-9999,SP,\n36,5,SP,\n"
    )
    profile = only(log)
    words = ["above the water", "Assessed", "clay", "refusal", "excluded", "Refused", "34 m"]
    assert all(word in layer.status for word, layer in zip(words, profile.layers, strict=True))
    assert not profile.complete
    run = cli("borehole", log, *OPTIONS)
    assert "at least" in run.out
    assert "Row 7 (log at 6 m) is not in the totals" in run.err
    assert only({"Depth (m)": [5, 6], "N": ["?", None]}).settlement_mm is None


def test_what_is_missing_takes_the_stated_value_or_the_worse_one():
    log = {"Depth (m)": [2, 4, 6], "N": [8, 12, 16], "Fines": [None, 250, 9], "ER": [6, 80, None]}
    values = [layer.values for layer in only(log, fines=15, energy_ratio=70).layers]
    assert [(v["FC"], v["ER"]) for v in values] == [(15, 70), (15, 80), (9, 70)]
    for water_table in (0, 4):
        assumed = only(log, water_table=water_table).settlement_mm
        stated = [{"unit_weight": weight} for weight in (17, 19, 21)] + [{"fines": 20}]
        assert all(assumed >= only(log, water_table=water_table, **s).settlement_mm for s in stated)


@given(st.lists(st.integers(0, 45), min_size=1, max_size=12), st.floats(0.05, 0.6), st.floats(0, 8))
def test_stronger_shaking_never_settles_less(counts, pga, water_table):
    log = {"Depth (m)": [1.5 * (n + 1) for n in range(len(counts))], "N": counts}
    weak, strong = (
        only(log, pga=g, water_table=water_table, unit_weight=19) for g in (pga, 2 * pga)
    )
    assert 0 <= weak.settlement_mm <= strong.settlement_mm
    assert weak.lpi <= strong.lpi <= 100


def test_lengths_beside_a_log_in_feet_carry_their_unit(cli, tmp_path):
    log = tmp_path / "log.csv"
    log.write_text("Depth (ft),Blows per 6 in\n10-11.5,2-3-3\n20-21.5,3-4-4\n")
    run = cli("borehole", log, *OPTIONS[:-1], "5ft", "--rod-stickup", "2 ft", "--json")
    metric = only({"z (m)": [3.048, 6.096], "N": [6, 8]}, water_table=1.524, rod_stickup=0.6096)
    assert json.loads(run.out)["boreholes"][0]["settlement_mm"] == metric.settlement_mm
    assert cli("borehole", log, *OPTIONS).code == 2


def test_increments_in_columns_are_added_up():
    log = {"Depth (m)": [2, 4, 6], "N1": [9, 9, 9], "N2": [3, "50/70mm", 4], "N3": [4, None, None]}
    summed, refusal, unfinished = only(log, columns={"blows": "N2+N3"}).layers
    assert summed.values["N"] == 7
    assert refusal.status == "Left out: SPT refusal"
    assert unfinished.refused


def test_a_dry_or_buoyant_weight_is_not_taken_for_the_total():
    log = {"Depth (m)": [2], "N": [5], "Unit weight (dry)": [15], "γ' (kN/m3)": [10.5]}
    assert only(log, unit_weight=19).layers[0].values["unit_weight"] == 19


def test_a_unit_weight_that_is_not_the_worst_for_every_result_says_so():
    log, quake = {"Depth (m)": [2, 4, 6], "N": [4, 5, 6]}, QUAKE | {"water_table": 0, "pga": 0.15}
    site = plainfit.borehole(log, **quake)
    assert site.values["unit_weight_site"] == 21
    assert only(log, **quake, unit_weight=17).lpi > 1.05 * site.boreholes[0].lpi
    assert "17 kN/m³ would give over 5 % more" in " ".join(site.notices)


def test_a_missing_energy_is_no_higher_than_the_logs_weakest_hammer():
    log = {"Depth (m)": [2, 4, 6], "N": [5, 6, 7], "ER": [45, None, 80]}
    assert [layer.values["ER"] for layer in only(log).layers] == [45, 45, 80]


@pytest.mark.parametrize(
    ("water_table", "words"), [(9, "end above the water table"), (1, "end in soil that liquefies")]
)
def test_a_log_that_stops_short_is_noticed(water_table, words):
    log = {"Depth (m)": [2, 4], "N": [5, 6]}
    assert words in plainfit.borehole(log, **QUAKE | {"water_table": water_table}).notices[-1]


def test_a_test_too_deep_to_assess_makes_the_totals_lower_bounds():
    assert only({"Depth (m)": [31, 33], "N": [5, 6]}).complete
    assert not only({"Depth (m)": [33, 35], "N": [5, 6]}).complete


def test_fines_typed_as_a_fraction_are_noticed():
    site = plainfit.borehole({"Depth (m)": [2, 4], "N": [5, 6], "Fines": [0.15, 0.2]}, **QUAKE)
    assert "may be a fraction" in " ".join(site.notices)


def test_a_name_holds_for_the_rows_beneath_it():
    log = {"BH": ["A", None, "B", None], "Depth (m)": [2, 4, 2, 4], "Count": [5, 6, 7, 8]}
    site = plainfit.borehole(log, **QUAKE, columns={"blows": "Count"})
    assert [(hole.name, len(hole.layers)) for hole in site.boreholes] == [("A", 2), ("B", 2)]


@pytest.mark.parametrize(
    ("log", "options", "words"),
    [
        ({"Depth": [1, 2], "N60": [5, 6]}, {}, "uncorrected blow count"),
        ({"Depth": [1, 2], "N (60)": [5, 6]}, {}, "uncorrected blow count"),
        ({"Depth": [1, 2], "N": [5, 6], "Blows": [5, 6]}, {}, "columns={.blows"),
        ({"Depth": [1, 2, "x"], "N": [5, 6, 7]}, {}, "'x' is not a depth"),
        ({"Depth": [1, 2, 1], "N": [5, 6, 7]}, {}, "same depth"),
        ({"Depth": [1, 2], "N'": [5, 6], "N (corr)": [5, 6]}, {}, "uncorrected blow count"),
        ({"Depth": [1, 2], "Blows (per 6 in)": [5, 6]}, {}, "increments"),
        ({"Depth": [1.5, 3, 4.5, 1, 2, 4], "N": [5] * 6}, {}, "start again at row 5"),
        ({"Depth": [5, 10, 15], "N": [5, 6, 7]}, {}, "may be in feet"),
        ({"Depth": [2, 4], "N": [5, 6], "Unit weight": [120, 120]}, {}, "may be in feet"),
        ({"Depth (ft)": [5, 10], "N": [5, 6]}, {"water_table": 8}, "8ft or 8m"),
        (EXAMPLE, {"water_table": "dry"}, "must be a length"),
        ({"Depth (yd)": [1, 2], "N": [5, 6]}, {}, "is in yd"),
        ({"Depth": [1, 2], "N": [5, 6], "Unit weight (pcf)": [120, 120]}, {}, "depth_unit="),
        ({"Depth": [1, 2], "N": [5, 6], "Skip": ["no", "maybe"]}, {}, "not a flag"),
        (EXAMPLE, {"pga": 2.75}, "not m/s²"),
        (EXAMPLE, {"magnitude": float("nan")}, "5 to 9.5"),
        (EXAMPLE, {"energy_ratio": 0.6}, "30 to 100"),
        (EXAMPLE, {"depth_unit": "ft"}, "is in m"),
        (EXAMPLE, {"columns": {"blow": "Exclude"}}, "Did you mean blows"),
        (EXAMPLE, {"output": "site.csv"}, "must end in .xlsx"),
    ],
)
def test_bad_input_is_named(log, options, words):
    with pytest.raises((TableError, OptionError, ExportError), match=words):
        only(log, **options)


def test_an_ags4_file_joins_tests_strata_and_gradings(tmp_path):
    (tmp_path / "site.ags").write_text(AGS.replace("\n", " \n"))
    site = plainfit.borehole(tmp_path / "site.ags", **QUAKE)
    clay, sand, refusal = site.boreholes[0].layers
    assert (clay.status, refusal.status) == ("Left out: clay", "Left out: SPT refusal")
    assert (clay.values["ER"], sand.values["ER"]) == (72, 60)
    assert sand.values["FC"] == 12  # the nearer specimen is in the clay
    assert [test.row for test in site.log.unplaced] == [7]
    assert not site.boreholes[0].complete


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('"**PROJ"\n"*PROJ_ID"\n', "no SPT results"),
        ("Depth,N\n1,5\n", "no GROUP"),
        (AGS.replace("ISPT", "IVAN"), "no SPT results"),
        (AGS.replace('"12","","6"', '"12"'), "Line 4"),
        (AGS.replace('"DATA","A","2.00"', '"DAT","A","2.00"'), "Line 5"),
        (AGS.replace('"UNIT","","m","","","%"', '"UNIT","","","","","%"'), "no unit"),
    ],
)
def test_a_bad_ags_file_is_named(cli, tmp_path, text, words):
    (tmp_path / "site.ags").write_text(text)
    run = cli("borehole", tmp_path / "site.ags", *OPTIONS)
    assert run.code == 2
    assert words in run.err
