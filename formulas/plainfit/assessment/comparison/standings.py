"""Candidates scored on the same rows, and ranked."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from plainfit.assessment.comparison.candidates import Entry, Study
from plainfit.assessment.comparison.fits import Failure
from plainfit.errors import TableError, listed
from plainfit.expression import Floats, Integers, Mask
from plainfit.measures import Scores, Target
from plainfit.measures.ranking import Ranks, chance_of_gap, log_loss_ranks, objective, rank_indices

TRAIN, TEST, CROSS_VALIDATION = "train", "test", "cross_validation"
PART_TITLES = {TRAIN: "Training", TEST: "Test", CROSS_VALIDATION: "Cross-validation"}
# A row that one candidate cannot predict is dropped for all, so none may cost the others more.
_MOST_MISSING = 0.2
_FEWEST_GROUPS_AS_EVIDENCE = 4
_ROWS_NAMED = 10


@dataclass(frozen=True, eq=False)
class Part:
    """Rows that all these candidates predict, with the values on the scale that is scored."""

    key: str
    rows: Integers  # positions in the study's dataset; repeated cross-validation repeats them
    measured: Floats
    predicted: Mapping[str, Floats]
    missing: Mapping[str, list[int]]  # the rows of the file that each candidate had no value for
    target: Target

    @property
    def log(self) -> bool:
        return self.target.proportional

    @property
    def title(self) -> str:
        return PART_TITLES[self.key]

    @cached_property
    def scores(self) -> dict[str, Scores]:
        return {n: self.target.scaled_scores(self.measured, v) for n, v in self.predicted.items()}

    @property
    def has_ratio(self) -> Mask:
        return (self.measured > 0) | self.log

    def gaps(self, name: str) -> str:
        """The rows that a candidate has no value for, in words."""
        rows = self.missing[name]
        named = listed(rows, _ROWS_NAMED)
        return f"{len(rows):,} of the {self.title.lower()} rows (in the file: {named})"


@dataclass(frozen=True, kw_only=True, eq=False)
class Standings:
    """`entries` run from best to worst, as judged on the part `ranked_on`."""

    study: Study
    entries: tuple[Entry, ...]
    failures: tuple[Failure, ...]
    parts: Mapping[str, Part]
    ranked_on: Part
    ranks: Mapping[str, Ranks]

    @property
    def target(self) -> Target:
        return self.ranked_on.target

    @property
    def ranking_measures(self) -> tuple[str, ...]:
        """Those that stand beside each model's rank."""
        target = self.target
        return target.main_measures[1:] if target.is_outcome else ("r", "r2", "rmse", "mae")

    @property
    def names(self) -> list[str]:
        return [entry.name for entry in self.entries]

    @property
    def not_refitted(self) -> list[str]:
        """Ranked on the same rows as the others, but never cross-validated."""
        return [entry.name for entry in self.entries if entry.cross_validated is None]

    def scores(self, name: str, part: str) -> Scores:
        """NaN throughout where the study has no such part, or the candidate no place in it."""
        none = dict.fromkeys(self.target.measures, math.nan)
        if part == CROSS_VALIDATION and name in self.not_refitted:
            return none
        return self.parts[part].scores.get(name, none) if part in self.parts else none

    @property
    def with_suspects(self) -> Part:
        return _part(self.study, self.ranked_on.key, self.entries, every=True)

    def objective(self, name: str) -> float:
        if self.target.is_outcome:
            return math.nan
        return objective(self.scores(name, TRAIN), self.scores(name, TEST))

    @cached_property
    def evidence(self) -> tuple[Integers, str]:
        """The independent blocks of the ranked rows, and what they are."""
        dataset, rows = self.study.dataset, self.ranked_on.rows
        if dataset.groups is not None:
            groups, blocks = np.unique(dataset.groups[rows], return_inverse=True)
            if len(groups) >= _FEWEST_GROUPS_AS_EVIDENCE:
                return blocks, f"{len(groups)} groups by {dataset.group_label}"
        return rows, f"{len(set(rows.tolist())):,} rows, taken as independent"

    def chance_of_gap(self, first: str, second: str) -> float:
        part = self.ranked_on
        losses = (
            part.target.scaled_loss(part.measured, part.predicted[n]) for n in (first, second)
        )
        errors, others = map(np.sqrt, losses)
        return chance_of_gap(errors, others, self.evidence[0])


def rank(study: Study, results: Sequence[Entry | Failure]) -> Standings:
    """Rank on the test part, as the papers do, or on cross-validation where there is none."""
    entries = [result for result in results if isinstance(result, Entry)]
    failures = [result for result in results if isinstance(result, Failure)]
    keys = [TRAIN, *[TEST] * bool(study.test.any()), *[CROSS_VALIDATION] * bool(study.repeats)]
    deciding = _part(study, TEST if TEST in keys else keys[-1], entries)
    for entry in entries:
        if entry.name not in deciding.predicted:
            failures.append(
                Failure(entry.name, f"It has no value for {deciding.gaps(entry.name)}.")
            )
    if not (deciding.predicted and len(deciding.rows)):
        reasons = "".join(f"\n{failure.name}: {failure.reason}" for failure in failures)
        raise TableError(f"No model could be scored.{reasons}")
    ranks = ranks_in(deciding)
    by_name = {entry.name: entry for entry in entries}
    entries = [by_name[name] for name in ranks]
    parts = {key: _part(study, key, entries) for key in keys}
    if CROSS_VALIDATION in parts and deciding.key != CROSS_VALIDATION:
        refitted = [entry for entry in entries if entry.cross_validated is not None]
        parts[CROSS_VALIDATION] = _part(study, CROSS_VALIDATION, refitted)
    return Standings(
        study=study,
        entries=tuple(entries),
        failures=tuple(failures),
        parts={key: part for key, part in parts.items() if part.predicted and len(part.rows)},
        ranked_on=parts[deciding.key],
        ranks=ranks,
    )


def ranks_in(part: Part) -> dict[str, Ranks]:
    """Each candidate's ranks on this part, best first."""
    scores = part.scores
    rule = log_loss_ranks if part.target.is_outcome else rank_indices
    ranks = dict(zip(scores, rule(list(scores.values())), strict=True))
    order = sorted(ranks, key=lambda name: (ranks[name].index, scores[name][part.target.error]))
    return {name: ranks[name] for name in order}


def _part(study: Study, key: str, entries: Sequence[Entry], every: bool = False) -> Part:
    """With `every`, suspect rows are scored too."""
    rows, target = np.flatnonzero(study.test == (key == TEST)), study.dataset.target
    rows = np.tile(rows, len(study.repeats)) if key == CROSS_VALIDATION else rows
    usable = (study.dataset.measured if every else study.dataset.scored)[rows]
    predicted, missing = {}, {}
    for entry in entries:
        refitted = entry.cross_validated if key == CROSS_VALIDATION else None
        values = target.scaled(entry.values[rows] if refitted is None else refitted)
        defined = np.isfinite(values)
        missing[entry.name] = np.unique(study.dataset.row_numbers[rows[~defined]]).tolist()
        if (~defined).sum() <= _MOST_MISSING * len(rows):
            predicted[entry.name] = values
            usable &= defined
    measured = target.scaled(study.dataset.y[rows[usable]])
    predicted = {name: values[usable] for name, values in predicted.items()}
    return Part(key, rows[usable], measured, predicted, missing, target)
