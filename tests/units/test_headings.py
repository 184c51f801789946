import pytest

from plainfit.errors import TableError
from plainfit.tables import read_table
from plainfit.units.headings import split_heading
from plainfit.units.spellings import unit_key


@pytest.mark.parametrize(
    ("heading", "label", "unit"),
    [
        ("Depth (m)", "Depth", "m"),
        ("Depth [m]", "Depth", "m"),
        ("Depth(m)", "Depth", "m"),
        ("Depth （m）", "Depth", "m"),
        ("Depth, m", "Depth", "m"),
        ("DEPTH_M", "DEPTH", "m"),
        ("depth_ft", "depth", "ft"),
        ("unit_weight_kN_m3", "unit_weight", "kN/m³"),
        ("sigma_v_kPa", "sigma_v", "kPa"),
        ("V_s_m_s", "V_s", "m/s"),
        ("Q K Pa", "Q", "kPa"),
        ("FC%", "FC", "%"),
        ("Broms (N)", "Broms", "N"),
        ("amax_g", "amax", "g"),
        ("N1(60) (blows/300mm)", "N1(60)", "blows/300mm"),
        ("CSR (-)", "CSR", ""),
    ],
)
def test_units_in_headings(heading, label, unit):
    assert split_heading(heading) == (label, unit)


@pytest.mark.parametrize(
    "heading",
    [
        "N1(60)",
        "(N1)60",
        "N1_60",
        "G_s",
        "SPT_N",
        "SPT (N)",
        "Cycles (N)",
        "sigma_m",
        "q_t",
        "log(m)",
        "Magnitude (M)",
        "Height (h)",
        "Soil type (USCS)",
        "w_min",
        "CSR_M75_1atm",
    ],
)
def test_subscripts_and_symbols_are_not_units(heading):
    assert split_heading(heading) == (heading, "")


def test_spellings_of_one_unit_agree_and_other_units_do_not():
    same = [
        ("kN/m³", "kn/m^3", "kN m-3"),
        ("kPa", "kN/m2", "KPA"),
        ("%", "pct"),
        ("MPa", "mpa", "MPA"),
        ("mPa",),
        ("MN",),
        ("mN",),
        ("Mg/m³", "t/m3"),
        ("mg/m³",),
        ("mJ/m³",),
        ("MJ/m³",),
        ("Nm",),
        ("nm",),
        ("mS/cm",),
        ("MS/cm",),
        ("m", "metres"),
        ("mm",),
    ]
    keys = [{unit_key(unit) for unit in group} for group in same]
    assert all(len(group) == 1 for group in keys)
    assert len(set.union(*keys)) == len(same)


def test_a_column_is_found_by_any_spelling_but_not_in_another_unit():
    table = read_table({"Unit weight (kN/m³)": [1], "e": [2], "E": [3], "z_m": [4], "z_ft": [5]})
    for name in ("unit weight", " UNITWEIGHT ", "unit_weight_kN_m3", "Unit weight [kN/m3]"):
        assert table.column(name).numbers[0] == 1
    assert [table.column(name).numbers[0] for name in ("e", "E", "z (ft)")] == [2, 3, 5]
    for name, words in (
        ("z", "more than one"),
        ("unit weight (pcf)", "not in pcf"),
        ("unit wieght", "Did you"),
    ):
        with pytest.raises(TableError, match=words):
            table.column(name)
