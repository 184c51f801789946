"""AGS files as firms send them: strata, laboratory results, water and blow counts."""

import json
import re
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import plainfit
from plainfit.geotechnics.logs.soils import GRANULAR, soil_of
from plainfit.tables.ags import read_ags
from shared import shared_path

CASES = Path(__file__).with_name("cases")
QUAKE = {"magnitude": 6.5, "pga": 0.25, "water_table": 1.5}
SAND, CLAY = "Loose grey SAND", "Soft grey CLAY"
UNITS = {"TOP": "m", "BASE": "m", "DPTH": "m", "POST": "m", "WAT": "m", "NPEN": "mm"}


def ags(folder, **groups):
    """Each group is its headings, then its rows, all in one borehole."""
    lines = []
    for name, (headings, *rows) in groups.items():
        names = [h if "_" in h else f"{name}_{h}" for h in headings.split()]
        units = [UNITS.get(heading.split("_")[1], "") for heading in names]
        lines += [["GROUP", name], ["HEADING", "LOCA_ID", *names], ["UNIT", "", *units]]
        lines += [["DATA", "A", *row] for row in rows]
    text = "".join(",".join(f'"{cell}"' for cell in line) + "\r\n" for line in lines)
    (folder / "site.ags").write_bytes(text.encode())
    return folder / "site.ags"


def only(log, **options):
    (profile,) = plainfit.borehole(log, **QUAKE | options).boreholes
    return profile


def named(file, name, **options):
    site = plainfit.borehole(shared_path(f"data/boreholes/{file}"), **QUAKE | options)
    return next(profile for profile in site.boreholes if profile.name == name)


def test_a_test_belongs_to_the_soil_of_its_counted_blows():
    layer = only(CASES / "drive_in_sand.ags").layers[1]
    assert (round(layer.fs, 2), layer.values["top"], layer.values["bottom"]) == (0.43, 3.1, 3.75)


@pytest.mark.parametrize("name", ["line_break", "line_break_last_field", "version3"])
def test_broken_lines_and_version_3_give_the_plain_result(name):
    log = {"Depth (m)": [1.5, 3, 4.5, 6], "N": [12, 14, 15, 35]}
    site = plainfit.borehole(CASES / f"{name}.ags", **QUAKE)
    assert site.boreholes[0].settlement_mm == pytest.approx(only(log).settlement_mm)
    assert ("line break" in site.notices[0]) == (name != "version3")


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ('SAND with a 6" pipe', 'SAND with a 6" pipe'),
        ('SAND, ""running"",""wet""', 'SAND, "running","wet"'),
        ('"Running" SAND, "wet", grey', '"Running" SAND, "wet", grey'),
        ("CLAY becoming\r\n\r\nloose\nSAND\n", "CLAY becoming loose SAND"),
        ('CLAY to 6"\nthen SAND', 'CLAY to 6" then SAND'),
        ("SAND.\nData lost, wet", "SAND. Data lost, wet"),
        ("SAND.\nType, unknown", "SAND. Type, unknown"),
    ],
)
@pytest.mark.parametrize("last", [True, False])
def test_a_description_keeps_its_quotes_and_lines(tmp_path, written, meant, last):
    geol = ["TOP DESC", (0, written), (5, CLAY)] if last else ["DESC TOP", (written, 0), (CLAY, 5)]
    rows = read_ags(ags(tmp_path, GEOL=geol)).groups["GEOL"].rows.values()
    assert [row["GEOL_DESC"] for row in rows] == [meant, CLAY]


@pytest.mark.parametrize(
    ("case", "statuses"),
    [
        ("short_drive", ["Assessed"] * 3 + ["Left out: SPT refusal"] * 3),
        ("peat_with_silt", ["Left out: peat"] * 3),
        ("zero_blows", ["Assessed"] * 3),
    ],
)
def test_statuses(case, statuses):
    assert [layer.status for layer in only(CASES / f"{case}.ags").layers] == statuses


@pytest.mark.parametrize(
    ("headings", "cells", "expected"),
    [
        ("MAIN NPEN", (12, 450), 12),
        ("MAIN NPEN NVAL", (0, 600, 0), 0),
        ("MAIN NPEN NVAL", (12, 300, 12), 12),  # the main drive's penetration alone
        ("SEAT MAIN NPEN NVAL", (25, 10, 400, 10), 10),  # a cobble ended the seating
        ("SEAT MAIN NPEN NVAL", (9, 30, 250, 30), "Left out: SPT refusal"),
        ("SEAT MAIN NPEN NVAL", (2, 6, 375, 6), "Refused"),
        ("SEAT MAIN NPEN NVAL", (25, 0, 40, 0), "Left out: SPT refusal"),
        ("NPEN NVAL", (0, 12), 12),
        ("INC1 INC2 INC3 INC4 INC5 INC6", (6, 8, 8, 9, 9, 9), 35),
        ("INC1 INC2 INC3 INC4 INC5 INC6", (6, 8, 8, 9, "", ""), "Refused"),
        ("INC3 INC4 PEN1 PEN2 PEN3 PEN4 NVAL", (20, 30, 75, 75, 75, 20, 50), "Left out: SPT"),
        ("REP", ("6,8/8,9,9,9 N=35",), 35),
        ("NVAL REP", (12, "N=12 (2,3/12 for 150mm)"), "Refused"),
    ],
)
def test_blow_counts(tmp_path, headings, cells, expected):
    (layer,) = only(ags(tmp_path, ISPT=[f"TOP {headings}", (4, *cells)])).layers
    if isinstance(expected, str):
        assert layer.status.startswith(expected)
    else:
        assert layer.result("N") == expected


def test_a_solid_cone_is_marked(tmp_path):
    file = ags(tmp_path, ISPT=["TOP NVAL TYPE", (2, 8, "S"), (3, 8, "C")])
    for log in (file, {"Depth (m)": [2, 3], "N": [8, 8], "SPT type": ["S", "C"]}):
        assert ["Solid cone" in layer.status for layer in only(log).layers] == [False, True]


def test_fines_come_from_the_curve_or_from_silt_plus_clay(tmp_path):
    assert [layer.values["FC"] for layer in only(CASES / "fines_in_grat.ags").layers] == [35] * 4
    file = ags(
        tmp_path,
        ISPT=["TOP NVAL", (2, 8), (5, 8)],
        GRAG=["SAMP_TOP SILT CLAY", (2, 14, 3)],
        GRAT=["SAMP_TOP SIZE PERP", (5, 0.021, 10), (5, 0.189, 30)],  # 0.063 is midway in logs
    )
    assert [layer.values["FC"] for layer in only(file).layers] == [17, 20]


@pytest.mark.parametrize(
    ("soil", "results", "assessed"),
    [
        (CLAY, {"PI": 5}, True),
        (CLAY, {"PL": "NP"}, True),
        (CLAY, {"PI": "<5"}, True),
        (CLAY, {"LL": 28, "PL": 23}, True),
        (CLAY, {"PI": 10, "LL": 30, "w": 27}, True),
        (CLAY, {"PI": 10, "LL": 30, "w": 20}, False),
        (CLAY, {"PI": 10}, True),  # nothing shows that it is dry enough to be safe
        (CLAY, {"PI": 12, "LL": 30, "w": 30}, False),
        (CLAY, {"Fines": 20}, True),
        ("Soft SILT", {"PI": 20}, False),
        ("Soft SILT", {"PI": 20, "Fines": 25}, True),
        ("Clayey SAND", {"PI": 20}, True),
        ("Clayey SAND", {"PI": 20, "Fines": 70}, False),
        ("PEAT", {"PL": "NP"}, False),
    ],
)
def test_laboratory_results_outrank_the_description(tmp_path, soil, results, assessed):
    lab = {name: results.get(name, "") for name in ("PI", "LL", "PL", "w", "Fines")}
    file = ags(
        tmp_path,
        ISPT=["TOP NVAL", (3, 2)],
        GEOL=["TOP BASE DESC", (0, 4.5, soil)],
        LLPL=["SAMP_TOP PI LL PL", (3, lab["PI"], lab["LL"], lab["PL"])],
        LNMC=["SAMP_TOP MC", (3, lab["w"])],
        GRAG=["SAMP_TOP FINE", (3, lab["Fines"])],
    )
    plain = {"Depth (m)": [3], "N": [2], "Soil": [soil]} | {k: [v] for k, v in results.items()}
    assert [only(log).layers[0].assessed for log in (file, plain)] == [assessed] * 2


def test_two_water_tables(cli, tmp_path):
    (tmp_path / "log.csv").write_text("Depth (m),N,Unit weight\n5,20,19\n")
    command = ("borehole", tmp_path / "log.csv", "--magnitude", 7.5, "--pga", 0.25, "--json")
    runs = (cli(*command, "--water-table", 1, *more) for more in ((), ("--test-water-table", 5)))
    found = [json.loads(run.out)["boreholes"][0]["layers"][0]["fs"] for run in runs]
    assert found == pytest.approx([1.12, 0.81], abs=0.005)  # worked by hand


def test_each_borehole_has_its_own_water_on_the_day_of_the_test():
    site = plainfit.borehole(CASES / "water_per_hole.csv", **QUAKE, test_water_table=9)
    log = {"Depth (m)": [1.5, 3, 4.5, 6], "N": [8] * 4}
    weight = site.values["unit_weight_site"]
    expected = [only(log, test_water_table=z, unit_weight=weight).settlement_mm for z in (0.5, 4)]
    assert [profile.settlement_mm for profile in site.boreholes] == expected
    assert expected[0] < expected[1]


def test_a_strike_stands_in_for_the_water_level_until_one_is_stated(tmp_path):
    file = ags(
        tmp_path,
        ISPT=["TOP NVAL", (5, 8)],
        WSTG=["DPTH", (4,), (9,)],
        WSTD=["WSTG_DPTH POST", (4, 3.2), (9, 0.5)],
    )
    levels = (only(file, test_water_table=z).layers[0].values for z in (None, 2))
    assert [values["test_water_table"] for values in levels] == [3.2, 2]


def test_bh3_is_assessed_through_its_whole_sand():
    profile = named("44883.ags", "BH3", test_water_table=1.5)
    assessed = [layer.values for layer in profile.layers if layer.assessed]
    assert (assessed[0]["top"], assessed[-1]["bottom"]) == (3.6, 7.4)
    assert profile.settlement_mm == pytest.approx(125, rel=0.02)


def test_the_clay_of_low_plasticity_at_portadown_liquefies():
    profile = named("19-0217_PortadownFAS1_AGS_20200717.ags", "DWS01")
    (layer,) = (layer for layer in profile.layers if layer.values["PI"] == 5)
    assert layer.fs == pytest.approx(0.46, abs=0.03)


def test_every_metre_of_saturated_granular_soil_in_the_real_files_is_accounted_for():
    files = sorted(shared_path("data/boreholes").glob("*.ags"))
    assert len(files) == 6
    for file in files:
        site, groups = plainfit.borehole(file, **QUAKE), read_ags(file).groups
        profiles = {p.name: p for p in (*site.boreholes, *site.without_tests)}
        rows = [layer.sample.row for p in site.boreholes for layer in p.layers]
        assert sorted(rows) == list(groups["ISPT"].rows)
        for row in groups["GEOL"].rows.values():
            top, base = max(1.5, float(row["GEOL_TOP"])), float(row["GEOL_BASE"])
            if soil_of(row["GEOL_DESC"]) not in GRANULAR or base <= top:
                continue
            profile, covered = profiles[row.get("LOCA_ID") or row["HOLE_ID"]], 0
            for layer in profile.ground:
                share = min(base, layer.value("bottom")) - max(top, layer.value("top"))
                stated = layer.status.endswith(("SPT refusal", "too plastic to liquefy"))
                flagged = (
                    layer.status.startswith(("Untested", "Refused")) or "reaches" in layer.status
                )
                if layer.assessed or stated or (flagged and not profile.complete):
                    covered += max(0, share)
            assert covered == pytest.approx(base - top), (file.name, row)


def site_of(folder, strata, tests, **groups):
    file = ags(folder, GEOL=["TOP BASE DESC", *strata], ISPT=["TOP NVAL", *tests], **groups)
    return plainfit.borehole(file, **QUAKE, unit_weight=19)


def settled(folder, strata, tests, **groups):
    return site_of(folder, strata, tests, **groups).boreholes[0]


COUNTS = st.lists(st.sampled_from([3, 8, 39]), min_size=5, max_size=5)
CENTIMETRES = st.integers(160, 700)


@settings(max_examples=120, derandomize=True, deadline=None)
@given(COUNTS, CENTIMETRES, st.integers(-15, 15), st.permutations([SAND, CLAY]))
@example([39, 3, 39, 39, 39], 329, 2, [CLAY, SAND])
@example([39, 3, 39, 39, 39], 331, -15, [SAND, CLAY])
def test_moving_a_boundary_never_loses_settlement_unflagged(
    tmp_path_factory, counts, boundary, shift, soils
):
    tests, folder = (
        list(zip([1.5, 3, 4.5, 6, 7.5], counts, strict=True)),
        tmp_path_factory.mktemp("m"),
    )
    before, after = (
        settled(folder, [(0, z, soils[0]), (z, 8, soils[1])], tests)
        for z in (boundary / 100, (boundary + shift) / 100)
    )
    if before.complete and after.complete:  # the loosest sand strains 6 %, or 0.6 mm a centimetre
        assert abs(after.settlement_mm - before.settlement_mm) <= 0.6 * abs(shift) + 1e-6


@settings(max_examples=60, derandomize=True, deadline=None)
@given(COUNTS, CENTIMETRES, st.sampled_from([SAND, "Loose brown SAND"]))
@example([39, 3, 39, 39, 39], 335, "Loose brown SAND")
@example([39, 39, 3, 39, 39], 450, "Loose brown SAND")
def test_splitting_a_stratum_never_loses_settlement_unflagged(tmp_path_factory, counts, at, lower):
    tests, folder = (
        list(zip([1.5, 3, 4.5, 6, 7.5], counts, strict=True)),
        tmp_path_factory.mktemp("s"),
    )
    whole = settled(folder, [(0, 8, SAND)], tests)
    site = site_of(folder, [(0, at / 100, SAND), (at / 100, 8, lower)], tests)
    (split,) = site.boreholes
    if lower == SAND:
        assert (split.settlement_mm, split.complete) == (whole.settlement_mm, True)
    elif split.complete:  # the boundary replaces a midpoint, and a notice says what that costs
        told = sum(map(float, re.findall(r"too low: A by (\d+) mm", " ".join(site.notices))))
        assert told == pytest.approx(max(0, whole.settlement_mm - split.settlement_mm), abs=1)


def test_no_specimen_that_could_bring_a_clay_in_is_passed_over(tmp_path):
    clay, limits = [(0, 9, CLAY)], ["SAMP_TOP PI", (2, 20), (3.5, 4), (8, 20)]
    layers = settled(tmp_path, clay, [(2, 3), (8, 3)], LLPL=limits).layers
    assert [(layer.values["PI"], layer.assessed) for layer in layers] == [(4, True), (20, False)]
    grading = ["SAMP_TOP FINE", (6, 20)]
    assert settled(tmp_path, clay, [(2, 3)], GRAG=grading).layers[0].assessed
    strata = [(0, 4, SAND), (4, 9, CLAY)]
    assert settled(tmp_path, strata, [(2, 3)], GRAG=grading).untested == [(4, 9)]


@pytest.mark.parametrize(
    ("strata", "count", "complete"),
    [
        ([(0, 4.5, SAND)], "50/70mm", True),
        ([(0, 9, SAND)], "50/70mm", False),  # one cobble says nothing of 7.5 m
        ([(0, 9, CLAY)], "50/70mm", True),
        ([(0, 4.5, CLAY), (4.5, "", SAND)], 8, False),
        ([(0, 4.5, SAND), (4.5, "", CLAY)], 8, True),
    ],
)
def test_sand_of_which_little_is_known_makes_lower_bounds(tmp_path, strata, count, complete):
    assert settled(tmp_path, strata, [(3, count)]).complete == complete


@pytest.mark.parametrize(
    ("host", "detail", "untested"),
    [
        (CLAY, (5, 6, "Band of loose SAND"), [(5, 6)]),
        (CLAY, (5, 6, "Lens of fine sand"), [(5, 6)]),
        (CLAY, (5, 5.1, "Band of loose SAND"), []),
        (CLAY, (5, 6, "Pockets of sand"), []),
        (SAND, (5, 6, "Gravel band"), []),
    ],
)
def test_a_band_of_sand_logged_as_a_detail_is_a_stratum(tmp_path, host, detail, untested):
    profile = settled(tmp_path, [(0, 8, host)], [(3, 8)], DETL=["TOP BASE DESC", detail])
    assert profile.untested == untested


def test_of_two_specimens_at_one_depth_the_safer_counts(tmp_path):
    results = {"LNMC": ["SAMP_TOP MC", (3, 20), (3, 29)], "LLPL": ["SAMP_TOP PI LL", (3, 10, 30)]}
    results["GRAG"] = ["SAMP_TOP FINE", (3, 80), (3, 60)]
    results["GRAT"] = ["SAMP_TOP SIZE PERP", (3, 0.063, 55)]  # only for want of a stated value
    (layer,) = settled(tmp_path, [(0, 4, CLAY)], [(3, 3)], **results).layers
    assert (layer.result("w"), layer.result("FC")) == (29, 60)


def test_rock_that_drives_like_loose_soil_is_assessed_or_named(tmp_path):
    strata = [(0, 5, "Weathered SANDSTONE"), (5, 8, "Structureless CHALK")]
    site = site_of(tmp_path, strata, [(2, 4), (4, 45), (6, 2), (7, 25)])
    assert [layer.assessed for layer in site.boreholes[0].layers] == [True, False, False, False]
    assert any(notice.endswith("(A at 6 m).") and "Rock" in notice for notice in site.notices)


def test_water_found_above_the_design_level_is_named(tmp_path):
    sites = (site_of(tmp_path, [(0, 4, SAND)], [(3, 8)], WSTG=["DPTH", (z,)]) for z in (0.5, 2))
    assert ["above the design level" in " ".join(site.notices) for site in sites] == [True, False]


def test_sand_with_no_test_is_flagged_only_below_the_water_table(tmp_path):
    strata = [(0, 3, CLAY), (3, 4.5, SAND), (4.5, 7, CLAY), (8, 9, CLAY)]
    file = ags(tmp_path, GEOL=["TOP BASE DESC", *strata], ISPT=["TOP NVAL", (2, 8), (5, 9)])
    assert only(file, water_table=4).untested == [(4, 4.5), (7, 8)]  # nobody described the second
    assert [only(file, water_table=z).complete for z in (4, 8)] == [False, True]
