"""A target of two values, read as yes and no."""

import math
from collections import Counter
from dataclasses import dataclass

import numpy as np

from plainfit.errors import OptionError, TableError, listed
from plainfit.expression import Floats, format_number
from plainfit.fitting.data.columns import names_nothing
from plainfit.fitting.data.dataset import FEWEST_ROWS, Dataset
from plainfit.model import Model
from plainfit.model.binder import argument_values, category_key
from plainfit.options import option
from plainfit.tables import CellProblem, TableColumn

Positive = str | float | bool | None
FEWEST_CASES = 5  # of each outcome
_CASES_FOR_AN_INPUT = 10  # of the rarer outcome (Peduzzi et al., 1996)
_MEANINGS = dict.fromkeys(("1", "yes", "y", "true", "t"), 1.0)
_MEANINGS |= dict.fromkeys(("0", "no", "n", "false", "f"), 0.0)
# The share of the cells that may be neither: a count can hold little but 0 and 1, and no word.
_MOST_STRAY_NUMBERS, _MOST_STRAY_WORDS = 0.02, 0.2


@dataclass(frozen=True, eq=False)
class Outcomes:
    values: Floats  # 1, 0, or NaN for neither
    names: tuple[str, str]  # of no and of yes, as the table spells them

    def problems(self, column: TableColumn) -> list[CellProblem]:
        reason = "is neither {1} nor {0}".format(*self.names)
        return [
            column.problem(row, reason if column.text(row) else "is blank")
            for row in np.flatnonzero(np.isnan(self.values)).tolist()
        ]

    def notice(self, column: TableColumn, y: Floats) -> str:
        return (
            f"{column.heading} has two values, so the result is the probability that it is "
            f"{self.names[1]}, as it is in {int(y.sum()):,} of {len(y):,} rows. "
            f"{option('positive')} names the value that counts as yes."
        )


def read_outcomes(column: TableColumn, positive: Positive, *, is_quantity: bool) -> Outcomes | None:
    """None for a quantity. Two numbers other than 0 and 1 are one only if it `is_quantity`."""
    if positive is None and column.is_numeric:
        numbers = column.numbers[np.isfinite(column.numbers)]
        if len(np.unique(numbers)) > 2 + _MOST_STRAY_NUMBERS * len(numbers):
            return None
    keys = _keys(column)
    counts = Counter(filter(None, keys))
    spelled = dict(zip(keys[::-1], column.texts[::-1], strict=True))
    names = [spelled[key] for key, _ in counts.most_common()]
    if not (meanings := _meanings(counts, column.is_numeric)):
        if positive is not None:
            raise OptionError(
                f"{option('positive')} needs a target of two values, and {column.heading} has "
                f"{len(counts):,}: {listed(names, 6)}."
            )
        if len(counts) == 1 and not column.is_numeric and counts.keys() <= _MEANINGS.keys():
            raise TableError(f"{column.heading} is {names[0]} in every row: nothing to fit.")
        return None
    if positive is None and not meanings.items() <= _MEANINGS.items():
        if column.is_numeric and (is_quantity or len(counts) > 2 or counts.total() < FEWEST_ROWS):
            return None
        raise _undecided(column, names)
    if positive is not None and not _meaning(str(positive), meanings, column, spelled):
        meanings = {key: 1 - value for key, value in meanings.items()}
    no, yes = (next(spelled[k] for k in meanings if meanings[k] == value) for value in (0, 1))
    return Outcomes(np.array([meanings.get(key, np.nan) for key in keys]), (no, yes))


def _keys(column: TableColumn) -> list[str]:
    """Alike for cells that differ only in spelling, and empty for one that names no outcome."""
    words = ["" if names_nothing(text) else category_key(text) for text in column.texts]
    if not column.is_numeric:
        return words
    return [
        format_number(number) if math.isfinite(number) else word * (word in _MEANINGS)
        for word, number in zip(words, column.numbers.tolist(), strict=True)
    ]


def _meanings(counts: Counter[str], is_numeric: bool) -> dict[str, float]:
    """By custom, or else with the rarer of two values as yes. Empty if there are not just two."""
    usual = {key: _MEANINGS[key] for key, _ in counts.most_common() if key in _MEANINGS}
    pair = {key: float(rank) for rank, (key, _) in enumerate(counts.most_common(2))}
    least = counts.total() * (1 - (_MOST_STRAY_NUMBERS if is_numeric else _MOST_STRAY_WORDS))
    for meanings in (usual, pair):
        if len(set(meanings.values())) == 2 and sum(counts[key] for key in meanings) >= least:
            return meanings
    return {}


def _meaning(
    positive: str, meanings: dict[str, float], column: TableColumn, spelled: dict[str, str]
) -> float:
    for key, value in meanings.items():
        if means_same(positive, key) or means_same(positive, spelled[key]):
            return value
    raise OptionError(
        f"{option('positive')} is {positive}, but {column.heading} holds "
        f"{' and '.join(spelled[key] for key in meanings)}."
    )


def means_same(one: str, other: str) -> bool:
    """As Yes and 1 do."""
    keys = (category_key(text).removesuffix(".0") for text in (one, other))
    first, second = (_MEANINGS.get(key, key) for key in keys)
    return first == second


def measured_values(column: TableColumn, model: Model) -> Floats:
    """A column as `model` was fitted to it, or in the unit of its result. NaN where unusable."""
    if not (names := model.provenance.outcomes):
        return argument_values(column, model.output)
    known = {text: [means_same(text, name) for name in names] for text in set(column.texts)}
    return np.array(
        [known[t].index(True) if any(known[t]) else np.nan for t in column.texts], float
    )


def _undecided(column: TableColumn, names: list[str]) -> TableError:
    quantity = f" If it is a quantity, give {option('log_target', False)}." * column.is_numeric
    return TableError(
        f"{column.heading} is either {names[0]} or {names[1]}. Say which counts as yes, as in "
        f"{option('positive', names[1])}.{quantity}"
    )


def _rarer(dataset: Dataset) -> tuple[int, int]:
    """The rarer outcome, and its rows."""
    counts = np.bincount(dataset.y.astype(int), minlength=2)
    return int(counts.argmin()), int(counts.min())


def check_cases(dataset: Dataset) -> None:
    """Refuse an outcome that is too rare to fit, or to hold out."""
    rarer, count = _rarer(dataset)
    words = f"{dataset.output.title} is {dataset.outcomes[rarer]}"
    if count < FEWEST_CASES:
        raise TableError(
            f"{words} in only {count} of {len(dataset):,} rows. A probability needs at least "
            f"{FEWEST_CASES} rows of each outcome."
        )
    for value, name in enumerate(dataset.outcomes if dataset.groups is not None else ()):
        if len(np.unique(np.asarray(dataset.groups)[dataset.y == value])) == 1:
            raise TableError(
                f"{dataset.output.title} is {name} in only one {dataset.group_label}, which "
                f"cannot be held out. {option('group', 'none')} ignores the groups."
            )


def outcome_weaknesses(dataset: Dataset, probability: Floats, inputs: int) -> list[str]:
    """Of a fit that reads so many `inputs`, and gives its own rows this `probability`."""
    (rarer, count), words = _rarer(dataset), []
    if count < _CASES_FOR_AN_INPUT * max(2, inputs):
        words.append(
            f"{dataset.output.title} is {dataset.outcomes[rarer]} in only {count} rows, so the "
            "probabilities are rough."
        )
    if count and probability[dataset.y == 1].min() > probability[dataset.y == 0].max():
        words.append(
            "The fit separates yes from no perfectly, so the rows show where the boundary lies but "
            "not how sharp it is. The probabilities near it are a cautious guess."
        )
    return words
