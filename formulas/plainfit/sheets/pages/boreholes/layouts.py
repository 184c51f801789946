"""How each method looks on its sheet: its columns, its plots and its conventions."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from plainfit.sheets.engine import styles
from plainfit.sheets.engine.styles import Style, decimals

ASSESS, STATUS = "assess", "status"
SMALL = {"font_size": 8}
_WORDS = styles.TEXT_ENTRY | {"text_wrap": True}


class Column(NamedTuple):
    heading: str
    width: float
    style: Style


class Plot(NamedTuple):
    """`series` names the column of each; `limit` is a dashed line, and `high` the axis's end."""

    title: str
    axis: str
    series: Mapping[str, str]
    limit: float | None = None
    high: float | None = None
    joined: bool = False  # as a line
    per: float = 1  # of the column's units in one of the axis's


@dataclass(frozen=True, kw_only=True)
class Layout:
    """`log` is typed in, and `results` printed beside it. `soils` are conditions on a row."""

    log: Mapping[str, Column]
    results: Mapping[str, Column]
    plots: tuple[Plot, ...]
    soils: Mapping[str, str]
    continuous: bool  # its readings are too many to print
    advice: str
    conventions: Mapping[str, str]


def _typed(heading: str, width: float, places: int | None = None) -> Column:
    style = styles.ENTRY if places is None else decimals(places, styles.ENTRY)
    return Column(heading, width, style)


def _found(heading: str, width: float, places: int) -> Column:
    return Column(heading, width, decimals(places))


_REASON = Column(f'Reason to leave out, or "{ASSESS}"', 10.5, _WORDS | SMALL | {"indent": 1})
_STRESSES = {
    "sigma_v": _found("σv\n(kPa)", 5.5, 1),
    "sigma_v_eff_test": _found("σ'v, test (kPa)", 5.5, 1),
    "sigma_v_eff": _found("σ'v, design (kPa)", 6, 1),
}
_TRIGGERING = {
    "rd": _found("rd", 5, 3),
    "CSR": _found("CSR", 5, 3),
    "CRR": _found("CRR", 5, 3),
    "MSF": _found("MSF", 5, 3),
    "K_sigma": _found("Kσ", 5, 3),
    "FS": Column("FS", 4.5, decimals(2, styles.RESULT)),
    "strain": _found("Strain (%)", 5.5, 2),
}
_SAFETY = Plot("Factor of safety", "FS, up to 2", {"FS": "FS"}, limit=1, high=2)

_SPT = Layout(
    log={
        "depth": _typed("Test depth (m)", 6, 2),
        "N": _typed("N", 3.5),
        "soil": Column("Soil", 8, _WORDS | {"indent": 1}),
        "stratum_base": _typed("Base of stratum (m)", 6.5, 2),
        "FC_log": _typed("Fines\n(%)", 5, 0),
        "unit_weight_log": _typed("γ\n(kN/m³)", 7, 1),
        "ER_log": _typed("ER\n(%)", 4, 0),
        "PI": _typed("PI\n(%)", 3.5, 0),
        "LL": _typed("LL\n(%)", 3.5, 0),
        "w": _typed("w\n(%)", 3.5, 0),
        "tip": _typed("Tip\nS/C", 3.5),
        "reason": _REASON,
    },
    results={
        "top": _found("From (m)", 5, 2),
        "bottom": _found("To\n(m)", 5, 2),
        **_STRESSES,
        "N60": _found("N60", 4.5, 1),
        "CN": _found("CN", 5, 3),
        "N1_60cs": _found("(N1) 60cs", 5, 1),
        **_TRIGGERING,
        "settlement": Column("Settles (mm)", 6.5, decimals(1, styles.RESULT)),
    },
    plots=(
        Plot("Blow count", "Blows; a refusal has none", {"N": "N", "(N1)60cs": "N1_60cs"}),
        Plot(
            "Demand and resistance",
            "Cyclic ratio; over 1 is drawn at 1",
            {"CRR × MSF × Kσ": "CRR_site", "CSR": "CSR"},
            high=1,
        ),
        _SAFETY,
    ),
    soils={
        **{
            soil: f'soil == "{soil}"' for soil in ("sand", "gravel", "silt", "clay", "peat", "rock")
        },
        "other": 'or(soil == "unknown", soil == "paving")',
    },
    continuous=False,
    advice=(
        "Soil is one word (sand, gravel, silt, clay, peat, rock) or a USCS symbol; any other is "
        "assessed. Give tests the base of their stratum, or they share the ground at midpoints. A "
        "row with a base and no test is an untested stratum. Fines, γ and hammer energy ER follow "
        "the Site sheet where they hold no number. Type 0 for a non-plastic PI, and C for a solid "
        "cone."
    ),
    conventions={
        "Layers": (
            "A test belongs to the stratum that holds most of its counted blows, 0.15 to 0.45 m "
            "below its depth. It stands for that stratum, shared at the midpoints with other tests "
            "in it. A log without strata uses midpoints throughout, and ends half a spacing below "
            "its last test. Stresses are taken at the top of the drive."
        ),
        "Soil": (
            "Clay, peat and rock are left out, and any soil in doubt is assessed. Laboratory "
            "results outrank the description, except for peat. Soil is assessed where PI < 7 "
            "(Boulanger and Idriss 2006), where PI < 12 unless w/LL is at most 0.85 (Bray and "
            "Sancio 2006), and where fines are under 35 %. Other fine soil with a PI is left out."
        ),
        "Specimens": (
            "From an AGS file: the nearest within 1 m and in the same stratum, or any less plastic "
            "one that is nearer to this test than to another. A clay with none that near takes "
            "its stratum's least plasticity and fines."
        ),
    },
)
_CPT = Layout(
    log={
        "depth": _typed("Depth (m)", 8, 2),
        "qc": _typed("qc (MPa)", 8, 3),
        "fs": _typed("fs (kPa)", 8, 1),
        "u2": _typed("u2 (kPa)", 8, 1),
        "area_ratio_log": _typed("Area ratio", 7, 2),
        "reason": _REASON,
    },
    results={
        "qt": _found("qt (kPa)", 8, 0),
        "unit_weight": _found("γ (kN/m³)", 8, 1),
        **_STRESSES,
        "Ic": _found("Ic", 6, 2),
        "FC": _found("Fines (%)", 6, 0),
        "CN": _found("CN", 6, 3),
        "qc1Ncs": _found("qc1Ncs", 8, 1),
        **_TRIGGERING,
        "settlement": Column("Settles (mm)", 7, decimals(2, styles.RESULT)),
    },
    plots=(
        Plot("Cone resistance", "qt (MPa)", {"qt": "qt"}, joined=True, per=1000),
        Plot("Soil behaviour type", "Ic; over 2.6 is clay-like", {"Ic": "Ic"}, 2.6, 4, joined=True),
        _SAFETY,
    ),
    soils={
        "sand": "Ic <= 2.05",
        "silt": "and(Ic > 2.05, Ic <= 2.6)",
        "clay": "and(given(Ic), Ic > 2.6)",
    },
    continuous=True,
    advice=(
        "Paste values only, with qc in MPa and fs and u2 in kPa. u2 may be blank. The area ratio "
        "follows the Site sheet where it holds no number."
    ),
    conventions={
        "Readings": (
            "A reading stands for the ground between the midpoints to its neighbours. A longer "
            "step than the one at the top of its sheet is a gap, as is pre-drilled ground. Gaps "
            "and void readings take the Site sheet's unit weight. Thin layers and the transitions "
            "between layers are not corrected."
        ),
        "Soil": (
            "A reading with Ic over 2.6 is clay-like, and is left out. The soil column shows Ic up "
            "to 2.05 as sand, and from there to 2.6 as silt."
        ),
    },
)
LAYOUTS = {"SPT": _SPT, "CPT": _CPT}
