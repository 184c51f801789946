"""Which column of a plain log is which, from the headings that people use."""

import re
from collections.abc import Mapping

import numpy as np

from plainfit.errors import OptionError, TableError, suggestion
from plainfit.options import option
from plainfit.tables import Table, TableColumn
from plainfit.units.headings import recognised

Columns = Mapping[str, list[TableColumn]]  # by role; only soil and blows can have several

_PRESSURE = r"(?P<unit>[km]pa|[tkp]sf|psi|bar|[km]nm2|kgf?cm2)?"
_LIMITS = r"(atterberg(limits?)?|llpl)?"
ELEVATION = r"\b(m?a?od|rl|elev\w*|m?asl|nap|design)\b"  # no depth to water on the day
# Matched against a heading in lower case, without its spaces, signs or a unit in brackets.
# A unit that is run on to the name, as in depth_ft, is the group "unit".
_HEADINGS = {
    "depth": r"((spt|test|sample|mid|top|start)?depth"
    r"(top|from|oftest|ofsample|bgl|belowground(level)?)?|z|from|ispttop"
    r"|penetration(length|depth)|scptdpth)"
    r"(in)?(?P<unit>m|metres|meters|ft|feet)?(bgl|bgs)?",
    "blows": r"(measured|field|raw|uncorrected)?(spt)?(n|blows?|blowcounts?)"
    r"(spt|m|val|values?|field|raw|measured)*(blows)?"
    r"((per)?(ft|foot|300mm|30cm|6|6in|6inches|150mm|15cm))?|spt|isptnval",
    "fines": r"(percent)?(fc|fines?(content|fraction)?|p200|passing(no)?200(sieve)?)(pct|percent)?",
    "unit_weight": r"(total|bulk|soil|moist|wet|sat|saturated)?"
    r"(unitweight|unitwt|uw|gamma|γ|density)(t|total|bulk|sat)?"
    r"(?P<unit>knm3|pcf|lbf?ft3|mgm3|tm3|gcm3|kgm3)?",
    "energy_ratio": r"(spt)?(er|erat|(hammer)?energy(ratio)?|hammerefficiency)(pct|percent)?",
    "plasticity_index": rf"{_LIMITS}(pi|ip|plasticity(index)?|plasticindex)(pi|ip)?(pct|percent)?",
    "liquid_limit": rf"{_LIMITS}(ll|wl|liquidlimit)(ll|wl)?(pct|percent)?",
    "plastic_limit": rf"{_LIMITS}(pl|wp|plasticlimit)(pl|wp)?(pct|percent)?",
    "water_content": r"(w|wc|wn|(lnmc)?n?mc|(natural)?((water|moisture)content|moisture))(wn?)?"
    r"(pct|percent)?",
    "water_table": r"(test|measured|observed|standing|static)?(depth(to|of))?"
    r"((ground)?water(level|table|strike)?|gw[ltd]?|swl|wl(?=m|ft)|isptwat)(depth)?"
    r"((at|on|when|during)(the)?((time|day)of)?(the)?(test(ed|ing)?(day)?|drill(ed|ing))|atd)?"
    r"(?P<unit>m|ft)?(bgl|bgs)?",
    "penetration": r"(spt|total|test|main)?(penetration|pen)(?P<unit>mm|cm|in)?|isptnpen",
    "test_type": r"(spt|test)type|ispttype|sampler(type)?|tip",
    "soil": r"soil(type|class|classification|description|name)?(uscs)?|uscs(symbol|class)?"
    r"|description|material|lithology|stratum|strata",
    "exclude": r"exclu(de|ded|sion)(flag)?|skip|ignore|omit|nonliquefiable",
    "borehole": r"(bore)?hole(id|no|name|number)?|(bh|boring|location|loca)(id|no|name|number)?"
    r"|(sounding|cptu?)(id|no|name|number)?",
    "qc": rf"(qc|(measured)?(conetip|cone|tip)(resistance|stress)?(qc)?|scptres){_PRESSURE}",
    "qt": rf"(qt|(corrected|total)(conetip|cone|tip)(resistance|stress)(qt)?|scptqt){_PRESSURE}",
    "fs": rf"(fs|(sleeve|local)(friction|resistance|stress)(fs)?|sleeve|scptfres){_PRESSURE}",
    "u2": rf"(u2?|pore((water)?pressure)?(u2?)?|pwp2?|scptpwp2){_PRESSURE}",
    "area_ratio": r"(net|cone)*(area|a)ratioa?|a",
}
ROLES = tuple(_HEADINGS)
_CONE = ("qc", "qt", "fs", "u2", "area_ratio")
SPT = tuple(role for role in ROLES if role not in _CONE)
CPT = ("depth", "borehole", "water_table", *_CONE)
# What makes a heading another quantity, though its letters match.
_LOOKALIKES = {
    "blows": r"(?<!un)corr|(?<!\d)(55|60|70)(?!\d)|\bn1\b|n['′’]",
    "water_table": f"%|{ELEVATION}",
    "penetration": r"[(\[_ ](m|ft)\b|blow|/",
    "liquid_limit": r"[(\[_ ](m|ft)\b",
    "unit_weight": r"dry|eff|submerged|buoyant|relative|['′’]|\(%\)",
}
_ONE_INCREMENT = re.compile(r"(?<!\d)(6|15|150|75)(?!\d)")
_NEEDED = {
    "depth": "depth",
    "blows": "the measured, uncorrected blow count",
    "fs": "sleeve friction",
}


def _match(role: str, column: TableColumn) -> re.Match[str] | None:
    heading = column.heading
    if role in _LOOKALIKES and re.search(_LOOKALIKES[role], heading.lower()):
        return None
    # "Blows per 6 in" will do for cells such as 4-7-8, but a lone number there is not N.
    if role == "blows" and _ONE_INCREMENT.search(heading) and np.isfinite(column.numbers).any():
        return None
    return recognised(_HEADINGS[role], heading)


def _named(table: Table, role: str, heading: str) -> list[TableColumn]:
    if role not in ROLES:
        hint = suggestion(role, ROLES) or f" The roles are: {', '.join(ROLES)}."
        raise OptionError(f"A log has no role called {role}.{hint}")
    summed = role == "blows" and table.find(heading) is None
    return [table.column(part) for part in (heading.split("+") if summed else [heading])]


def has_role(table: Table, named: Mapping[str, str], *roles: str) -> bool:
    return any(role in named or any(_match(role, c) for c in table.columns) for role in roles)


def find_columns(table: Table, named: Mapping[str, str], roles: tuple[str, ...]) -> Columns:
    """`named` gives the heading for any role whose column is not recognised."""
    columns = {role: _named(table, role, heading) for role, heading in named.items()}
    taken = {column.heading for found in columns.values() for column in found}
    for role in (role for role in roles if role not in named):
        found = [c for c in table.columns if c.heading not in taken and _match(role, c)]
        if role == "depth":  # a cone's rods lean, so their length is only the second best
            found = [c for c in found if "penetration" not in c.heading.lower()] or found
        if len(found) > 1 and role != "soil":
            rivals = " and ".join(column.heading for column in found)
            raise TableError(
                f"{rivals} could each be the {role}. Say which: "
                f"{option('columns', {role: 'NAME'})}."
            )
        columns[role] = found
    for role, words in _NEEDED.items():
        if role in roles and not columns[role]:
            summed = " To add up the increments of the last 300 mm, name SECOND+THIRD."
            raise TableError(
                f"{table.source} has no column for {words}. Name it with "
                f"{option('columns', {role: 'NAME'})}.{summed * (role == 'blows')} "
                f"The columns are: {', '.join(table.headings)}."
            )
    return columns


def unit_of(role: str, columns: Columns) -> str:
    """The unit in the heading of a role's column; nothing if it states none."""
    for column in columns[role]:
        found = _match(role, column)
        run_on = found["unit"] if found else None
        return column.unit or re.sub(r"(cm[23]|m[23]|ft3)$", r"/\1", run_on or "", count=1)
    return ""
