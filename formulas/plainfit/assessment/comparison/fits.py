"""Every fit that a comparison needs, as one list of independent tasks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from plainfit.assessment.comparison.candidates import Entry, SettingPoint, Study, fitted_entry
from plainfit.errors import PlainfitError
from plainfit.expression import Integers
from plainfit.fitting.data.dataset import Dataset
from plainfit.fitting.kinds import regressor_class
from plainfit.fitting.training import Recipe
from plainfit.fitting.validation.held_out import fit_without, joined, predict_fold, with_validation
from plainfit.fitting.validation.parallel import run_all

Task = Callable[[], Any]


@dataclass(frozen=True)
class Failure:
    """A candidate that could not be scored, and why."""

    name: str
    reason: str


def attempt(name: str, task: Task) -> Any:
    """The task's result, or its Failure: one candidate must not stop the rest."""
    try:
        return task()
    except PlainfitError as error:
        return Failure(name, str(error))
    except Exception as error:
        return Failure(name, f"{type(error).__name__}: {error}")


def fit_kinds(
    study: Study, recipes: Sequence[Recipe], name: str, *, study_settings: bool, jobs: int | None
) -> list[Entry | Failure]:
    """Fit, cross-validate and explain each recipe. Every model is called `name`."""
    plans = [_plan(study, recipe, name, study_settings) for recipe in recipes]
    tasks = [
        partial(attempt, recipe.kind, task)
        for recipe, plan in zip(recipes, plans, strict=True)
        for stage in plan
        for task in stage
    ]
    results = iter(run_all(tasks, "Fitting and cross-validating", jobs))
    return [_gathered(study, *([next(results) for _ in stage] for stage in plan)) for plan in plans]


def _plan(study: Study, recipe: Recipe, name: str, study_settings: bool) -> list[list[Task]]:
    """The main fit, the folds and the trials of settings."""
    training = study.training
    held_out = [rows for folds in study.repeats for rows in folds.held_out]
    studied = (
        regressor_class(recipe.kind, training.target).studied_settings if study_settings else {}
    )
    return [
        [partial(fitted_entry, study, recipe, name)],
        [partial(predict_fold, training, recipe, rows) for rows in held_out],
        [
            partial(_trial, training, recipe, held_out[0], setting, value)
            for setting, values in studied.items()
            for value in values
        ],
    ]


def _trial(
    training: Dataset, recipe: Recipe, rows: Integers, setting: str, value: Any
) -> SettingPoint:
    """One fold is held out, not the test rows: a setting chosen by them would spoil the test."""
    recipe = replace(recipe, settings={**recipe.settings, setting: value})
    fit = fit_without(training, recipe, rows)
    parts = (fit.dataset, training.take(rows))
    fitted, held_out = (part.scores(fit.raw(part.X)) for part in parts)
    return SettingPoint(setting, value, fitted, held_out)


def _gathered(
    study: Study, main: list[Any], folds: list[Any], trials: list[Any]
) -> Entry | Failure:
    for result in (*main, *folds):
        if isinstance(result, Failure):
            return result
    entry: Entry = main[0]
    assert entry.model
    parts = iter(folds)
    repeats = [
        joined(each, [next(parts) for _ in each.held_out], entry.model) for each in study.repeats
    ]
    return replace(
        entry,
        model=with_validation(
            entry.model, study.training, study.repeats[0], repeats[0], study.level
        ),
        # A model hardly refuses its own rows, so with no test part the folds' refusals count.
        refused=entry.refused if study.test.any() else repeats[0].refused,
        cross_validated=np.concatenate([repeat.raw for repeat in repeats]),
        settings=tuple(trial for trial in trials if isinstance(trial, SettingPoint)),
    )
