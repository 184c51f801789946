"""A borehole or a sounding as the rows that its method takes."""

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from plainfit.expression import Floats, Integers, format_number
from plainfit.geotechnics.logs.log import Borehole, Reading, Sounding, SptTest, Stratum
from plainfit.geotechnics.logs.soils import BESIDE, PAVING, is_paving, soil_of
from plainfit.geotechnics.methods.method import Method, load_method
from plainfit.model import Input

# The input that each of a log's readings fills, and its name in the notes.
_READINGS = {
    "FC": ("FC_log", "fines"),
    "unit_weight": ("unit_weight_log", "unit weight"),
    "ER": ("ER_log", "energy"),
    "PI": ("PI", "PI"),
    "LL": ("LL", "LL"),
    "w": ("w", "w"),
}
# A step between cone readings is a gap if it is this much longer than usual, within these lengths.
_GAP_RATIO, _GAP_LENGTHS = 2.5, (0.1, 1.0)


@dataclass(frozen=True, kw_only=True, eq=False)
class Entries:
    """What is typed on a profile's sheet: columns of `numbers` and `words`, and single `values`."""

    method: Method
    rows: Integers  # in the file
    numbers: Mapping[str, Floats]  # NaN where the log has no possible value
    words: Mapping[str, Sequence[str]] = field(default_factory=dict)
    values: Mapping[str, float] = field(default_factory=dict)

    def word(self, name: str, index: int) -> str:
        return self.words[name][index] if name in self.words else ""

    @property
    def inputs(self) -> dict[str, Floats | float]:
        """A word is the position of its category, and any reason leaves its row out."""
        categories = {
            name: np.array(list(map(words.index, self.words[name])), dtype=float)
            for name, words in self.method.categories.items()
        }
        override = -np.array(list(map(bool, self.words.get("reason", [""]))), dtype=float)
        return {**self.numbers, **self.values, **categories, "override": override}


def possible(item: Input, value: float | None) -> bool:
    low, high = item.range
    return value is not None and low is not None and high is not None and low <= value <= high


def entries_of(hole: Borehole | Sounding) -> Entries:
    return _tests(hole) if isinstance(hole, Borehole) else _readings(hole)


def _readings(sounding: Sounding) -> Entries:
    steps = np.diff(sounding.readings["depth"])
    usual = np.median(steps[steps > 0]) if steps.any() else 0
    longest = round(float(np.clip(_GAP_RATIO * usual, *_GAP_LENGTHS)), 3)
    return Entries(
        method=load_method("CPT"),
        rows=sounding.rows,
        numbers=sounding.readings,
        values={"longest_step": longest},
    )


def _tests(borehole: Borehole) -> Entries:
    method = load_method("SPT")
    rows: list[SptTest | Stratum] = [test for test in borehole.samples if not test.stratum]
    for stratum in borehole.strata:
        rows += [test for test in borehole.samples if test.stratum is stratum] or [stratum]
    numbers = [_numbers(row, method) for row in rows]
    words = [_words(row, method) for row in rows]
    for upper, lower in reversed(list(pairwise(words))):
        if lower["description"] and lower["description"] == upper["description"]:
            lower["description"] = "As above"
    return Entries(
        method=method,
        rows=np.array([row.row for row in rows]),
        numbers={name: np.array([n[name] for n in numbers], dtype=float) for name in numbers[0]},
        words={name: [own[name] for own in words] for name in words[0]},
    )


def _numbers(row: SptTest | Stratum, method: Method) -> dict[str, float | None]:
    numbers = {}
    for name, (symbol, _) in _READINGS.items():
        value = row.readings.get(name, Reading()).value
        numbers[symbol] = value if possible(method.inputs[symbol], value) else None
    if isinstance(row, Stratum):
        return numbers | {"depth": None, "N": None, "stratum_base": row.base}
    base = row.stratum.base if row.stratum else None
    return numbers | {"depth": row.depth, "N": row.blows.value, "stratum_base": base}


def _words(row: SptTest | Stratum, method: Method) -> dict[str, str]:
    sentences = (part.split(". ")[0] for part in row.soil.split(BESIDE))
    words = {
        "description": textwrap.shorten(BESIDE.join(sentences), 130, placeholder=" …"),
        "notes": _notes(row, method),
    }
    if isinstance(row, Stratum):
        soil = PAVING if is_paving(row.soil) else soil_of(row.soil)
        return words | {"soil": soil, "tip": "–", "reason": ""}
    return words | {
        "soil": soil_of(row.soil, row.blows.value),
        "tip": "C" if row.solid_cone else "S",
        "reason": "excluded in the log" if row.excluded else "SPT refusal" * row.blows.refusal,
    }


def _notes(row: SptTest | Stratum, method: Method) -> str:
    """What the log itself says, wherever the row's cells say something else."""
    notes = [f"Row {row.row}" if row.row else "Not described"]
    if isinstance(row, SptTest):
        text, value = row.blows.text, row.blows.value
        if value is None or format_number(value) != text.removesuffix(".0").removeprefix("N = "):
            notes.append((text if "N" in text else f"N: {text}")[:80] if text else "No N")
    specimens: dict[str, list[str]] = {}
    for name, (symbol, title) in _READINGS.items():
        reading = row.readings.get(name, Reading())
        if reading.text and not possible(method.inputs[symbol], reading.value):
            notes.append(f"Unusable {title}: {reading.text[:30]}")
        elif reading.origin:
            specimens.setdefault(reading.origin, []).append(title)
    notes += [f"At {origin}: {', '.join(titles)}" for origin, titles in specimens.items()]
    return ". ".join(notes) + "."
