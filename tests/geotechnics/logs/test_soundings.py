"""Cone soundings from each kind of file, with their units, gaps and voids."""

import json
import sys

import numpy as np
import pytest

import plainfit
from plainfit.errors import TableError
from shared import ROOT, shared_path

QUAKE = {"magnitude": 7.5, "pga": 0.25, "water_table": 1}
DEPTHS = np.arange(1, 201) / 50
QC, FS, U2 = 3 + DEPTHS / 2, 20 + DEPTHS, 10 * DEPTHS
CLEAN = {"Depth (m)": DEPTHS, "qc (MPa)": QC, "fs (kPa)": FS, "u2 (kPa)": U2}


def only(log, **options):
    (profile,) = plainfit.borehole(log, **QUAKE | options).boreholes
    return profile


def lines(*columns, between=","):
    return "".join(
        between.join(f"{x:.9g}" for x in row) + "\n" for row in zip(*columns, strict=True)
    )


def gef(folder, *headers, fs=FS / 1000):
    columns = ("m, length, 1", "MPa (megaPascal), qc, 2", "MPa, fs, 3", "MPa, u2, 6")
    header = ["GEFID= 1, 1, 0", "REPORTCODE= GEF-CPT-Report, 1, 1, 2", "TESTID= G1", "COLUMN= 4"]
    header += [f"COLUMNINFO= {at}, {words}" for at, words in enumerate(columns, 1)]
    header += ["COLUMNVOID= 3, -9999", *headers, "EOH="]
    text = "".join(f"#{line}\n" for line in header) + lines(DEPTHS, QC, fs, U2 / 1000, between=" ")
    (folder / "g.gef").write_text(text)
    return folder / "g.gef"


@pytest.mark.parametrize(
    ("headings", "factors"),
    [
        ("z (m),qc (kPa),fs (MPa),u2 (MPa)", (1, 1e3, 1e-3, 1e-3)),
        ("depth_m,qc_MPa,fs_kPa,u2_kPa", (1, 1, 1, 1)),
        (
            "Depth,Cone resistance [MN/m2],Sleeve friction [kN/m2],Pore pressure [bar]",
            (1, 1, 1, 0.01),
        ),
        ("Depth (ft),qc (tsf),fs (tsf),u2 (psi)", (3.2808399, 10.442717, 0.010442717, 0.14503774)),
        ("Depth,qc,fs,u2", (1, 1, 1, 1)),
        ("Depth,qc,fs,u2", (1, 1, 1e-3, 1e-3)),
        ("Depth,qc,fs,u2", (1, 1e3, 1, 1)),
    ],
)
def test_units_come_from_the_file(headings, factors):
    columns = (c * f for c, f in zip(CLEAN.values(), factors, strict=True))
    other = only(dict(zip(headings.split(","), columns, strict=True)), water_table="1m")
    assert other.settlement_mm == pytest.approx(only(CLEAN).settlement_mm, rel=1e-6)


@pytest.mark.parametrize(
    ("log", "words"),
    [
        ({"z (m)": DEPTHS, "qc": 10 * QC, "fs": FS / 100}, "qc of the data has no unit"),
        ({"z (m)": DEPTHS, "qc (tsf)": 10 * QC, "fs": FS}, "fs of the data has no unit"),
        ({"z (m)": DEPTHS, "qc (MPa)": QC, "fs (kPa)": FS, "u2": U2 / 5}, "u2 of the data has no"),
        ({"z (ft)": DEPTHS, "qc": QC, "fs": FS}, "has no unit"),
        ({"z": DEPTHS, "qc (tsf)": 10 * QC, "fs (tsf)": FS / 100}, "may be in feet"),
        ({"z (m)": DEPTHS, "qc (MPa)": QC, "fs (MPa)": FS}, "Check their units"),
        ({"z (m)": DEPTHS, "qc (MPa)": 1000 * QC, "fs (kPa)": FS}, "Check their units"),
        ({"z (m)": DEPTHS, "qc (MPa)": QC}, "no column for sleeve friction"),
        (CLEAN | {"Depth (m)": DEPTHS % 2}, "start again at row 101"),
        (CLEAN | {"Depth (m)": -DEPTHS}, "is not a depth"),
    ],
)
def test_what_cannot_be_settled_is_refused(log, words):
    with pytest.raises(TableError, match=words):
        only(log, water_table="1m")


def test_the_area_ratio_is_the_files_or_a_stated_assumption(tmp_path):
    (tmp_path / "a.csv").write_text(
        f"Net area ratio:,0.6\n{','.join(CLEAN)}\n{lines(*CLEAN.values())}"
    )
    files = tmp_path / "a.csv", gef(tmp_path, "MEASUREMENTVAR= 3, 0.6, -, a")
    for log in (*files, CLEAN | {"Area ratio": [0.6] + [None] * 199}):
        assert only(log, area_ratio=1).values["qt"] == pytest.approx(1000 * QC + 0.4 * U2)
    site = plainfit.borehole(CLEAN, **QUAKE)
    assert site.boreholes[0].values["qt"] == pytest.approx(1000 * QC + 0.2 * U2)
    assert "They take 0.8, which is assumed" in " ".join(site.notices)
    assert only(CLEAN | {"qt (MPa)": QC + 1}).values["qt"] == pytest.approx(1000 * (QC + 1))


@pytest.mark.parametrize(
    ("kept", "untested"),
    [
        (DEPTHS > 0, []),
        (DEPTHS >= 0.8, []),  # pre-drilled through dry ground
        (DEPTHS >= 2, [(1, 1.95)]),
        ((DEPTHS <= 2) | (DEPTHS >= 2.5), [(2.05, 2.45)]),
    ],
)
def test_a_gap_below_the_water_table_is_never_counted_or_hidden(kept, untested):
    profile = only({heading: column[kept] for heading, column in CLEAN.items()})
    assert (profile.untested, profile.complete) == (untested, not untested)
    missing = sum(base - top for top, base in untested)
    assert profile.total("thickness") == pytest.approx(3.01 - missing)


def test_voids_and_pre_drilled_readings_make_the_totals_lower_bounds(tmp_path):
    void = np.where(DEPTHS == 3, -9999, FS / 1000)
    plain = {"z (m)": DEPTHS, "qc (MPa)": QC, "fs (MPa)": void}
    no_tip = CLEAN | {"qc (MPa)": np.where(DEPTHS == 3, 0, QC)}
    for profile in map(only, (gef(tmp_path, fs=void), plain, no_tip)):
        assert [layer.sample.depth for layer in profile.layers if layer.refused] == [3]
        assert not profile.complete
    assert only(gef(tmp_path, "MEASUREMENTVAR= 13, 2, m, pre-drilled")).untested == [(1, 1.95)]


@pytest.mark.parametrize(
    ("ground", "level", "depth"), [(4, 1.5, 2.5), (-0.5, -2, 1.5), (-0.5, 1.2, 1.2)]
)
def test_a_gef_water_level_is_above_the_datum(tmp_path, ground, level, depth):
    """As GEF-CPT-Report defines its variable 14."""
    file = gef(tmp_path, f"ZID= 31000, {ground}", f"MEASUREMENTVAR= 14, {level}, m, water")
    assert only(file).water == depth


def test_a_broken_gef_file_is_named(tmp_path):
    (tmp_path / "g.gef").write_text("#GEFID= 1, 1, 0\nnothing")
    with pytest.raises(TableError, match="cannot be read as a GEF"):
        only(tmp_path / "g.gef")


def test_a_gef_file_without_pygef_says_what_to_do(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pygef", None)
    (tmp_path / "g.gef").write_text("#GEFID= 1, 1, 0")
    with pytest.raises(TableError, match="Save the sounding as CSV"):
        only(tmp_path / "g.gef")


def test_a_site_mixes_soundings_with_boreholes(cli, tmp_path):
    readings = (
        f'"DATA","A","1","{z}","{q}","{f}"\n' for z, q, f in zip(DEPTHS, QC, FS, strict=True)
    )
    (tmp_path / "site.ags").write_text(
        '"GROUP","ISPT"\n"HEADING","LOCA_ID","ISPT_TOP","ISPT_NVAL"\n"UNIT","","m",""\n'
        '"DATA","A","2","8"\n"GROUP","SCPT"\n'
        '"HEADING","LOCA_ID","SCPG_TESN","SCPT_DPTH","SCPT_RES","SCPT_FRES"\n'
        '"UNIT","","","m","MN/m2","kN/m2"\n' + "".join(readings)
    )
    files = tmp_path / "site.ags", gef(tmp_path), ROOT / "workbooks" / "spt-example.csv"
    options = "--magnitude 7.5 --pga 0.25 --water-table 1 --area-ratio 1 --unit-weight 19 --json"
    holes = json.loads(cli("borehole", *files, *options.split()).out)["boreholes"]
    assert [hole["name"] for hole in holes] == ["A", "A CPT", "G1", "spt-example"]
    assert holes[1]["settlement_mm"] == pytest.approx(holes[2]["settlement_mm"])
    assert holes[0].keys() == holes[1].keys()
    table = [["Location", "Depth (m)", "N", "qc (MPa)", "fs (kPa)"], ["B", 2, 8, None, None]]
    table += [["C", z, None, q, f] for z, q, f in zip(DEPTHS, QC, FS, strict=True)]
    both = plainfit.borehole(table, **QUAKE, unit_weight=19).boreholes
    assert [p.settlement_mm for p in both] == pytest.approx([h["settlement_mm"] for h in holes[:2]])


def test_a_sounding_with_no_friction_does_not_stop_the_rest_of_its_site(tmp_path):
    cone = (
        '"GROUP","SCPT"\n"HEADING","LOCA_ID","SCPT_DPTH","SCPT_RES"\n"UNIT","","m","MPa"\n'
        '"DATA","C","2","8"\n'
    )
    (tmp_path / "site.ags").write_text(cone)
    with pytest.raises(TableError, match="SCPT_FRES of C has no readings"):
        only(tmp_path / "site.ags")
    spt = '"GROUP","ISPT"\n"HEADING","LOCA_ID","ISPT_TOP"\n"UNIT","","m"\n"DATA","A","2"\n'
    (tmp_path / "site.ags").write_text(cone + spt)
    assert "at C are not assessed" in plainfit.borehole(tmp_path / "site.ags", **QUAKE).notices[0]


def test_the_real_files_are_assessed_as_saved():
    offshore = only(shared_path("data/cpt/N6016_BH_WFS1-2A_AGS4_150909.ags"), water_table=0)
    assert (len(offshore.layers), offshore.untested[0]) == (1765, (0, 9.95))
    assert offshore.layers[3].values["qt"] == pytest.approx(10638, abs=1)  # the file's SCPT_QT
    dutch = only(shared_path("data/cpt/pygef_cpt.gef"))
    assert (len(dutch.layers), dutch.unknown) == (1004, 4)
    assert dutch.layers[4].values["qt"] == pytest.approx(696, abs=1)  # the file's column 3
    assert only(shared_path("data/cpt/liquepy_standard_1.csv")).water == 0.94


def assessed(folder, odd, above="", heading="Depth (m),qc (MPa),fs (kPa)", usual="4,25"):
    """Loose sand to 6 m, with the `odd` reading from 3 to 4 m."""
    rows = (f"{n / 10},{odd if 30 <= n <= 40 else usual}\n" for n in range(1, 61))
    (folder / "cone.csv").write_text(f"{above}{heading}\n{''.join(rows)}")
    quake = {"magnitude": 7, "pga": 0.3, "water_table": 1.5}
    return plainfit.borehole(folder / "cone.csv", **quake).boreholes[0]


@pytest.mark.parametrize(
    ("odd", "complete"),
    [("99.999,999.99", False), ("4,999.9", False), ("0.01,0", False), ("0.4,15", True)],
)
def test_nines_and_an_open_hole_are_not_taken_for_dense_sand_or_clay(tmp_path, odd, complete):
    assert assessed(tmp_path, odd).complete == complete


def test_predrilling_and_water_may_be_stated_in_words(tmp_path):
    profile = assessed(tmp_path, "4,25", "Predrilled to 3.0 m\nGroundwater at 2.5 m\n")
    assert (profile.layers[0].sample.depth, profile.water, profile.complete) == (3, 2.5, False)


def test_loose_sand_in_unstated_bars_is_not_taken_for_dense_sand_in_megapascals(tmp_path):
    with pytest.raises(plainfit.errors.TableError, match="do not settle it"):
        assessed(tmp_path, "20,0.2", heading="Depth (m),qc,fs", usual="25,0.25")
