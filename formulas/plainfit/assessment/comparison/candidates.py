"""What is compared, and what each candidate brings to the comparison."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from plainfit.assessment.explanation.anova import Effect, decompose
from plainfit.assessment.explanation.curves import Predictor, responses, shares_of_swing
from plainfit.assessment.explanation.importance import (
    PERMUTATION,
    SENSITIVITY,
    permutation_importance,
)
from plainfit.expression import Floats, Mask
from plainfit.fitting.data.dataset import Dataset
from plainfit.fitting.equation import measured_input
from plainfit.fitting.training import Recipe
from plainfit.fitting.validation.folds import Folds
from plainfit.fitting.validation.held_out import fit_without
from plainfit.fitting.validation.intervals import LEVEL
from plainfit.measures import Scores
from plainfit.model import Input, Model


@dataclass(frozen=True, kw_only=True, eq=False)
class Study:
    """The rows, and how they are divided. `repeats` are cross-validations of the training part."""

    dataset: Dataset
    test: Mask
    split: str  # how the test rows were chosen, in words
    repeats: tuple[Folds, ...] = ()
    seed: int = 0
    level: float = LEVEL

    @cached_property
    def training(self) -> Dataset:
        return self.dataset.take(np.flatnonzero(~self.test))

    @cached_property
    def inputs(self) -> list[Input]:
        """With the ranges and typical values of the training part."""
        return list(
            map(measured_input, self.training.inputs, self.training.X[self.training.trusted].T)
        )


@dataclass(frozen=True)
class SettingPoint:
    """The errors at one value of one setting, all within the training part."""

    setting: str
    value: Any
    fitted: Scores
    held_out: Scores


@dataclass(frozen=True, kw_only=True, eq=False)
class Entry:
    """One candidate's results. Predictions are raw, in the target's unit, and NaN where missing."""

    name: str
    values: Floats  # for every row of the study
    refused: Mask
    model: Model | None = None
    cross_validated: Floats | None = None  # the training rows, once for each repeat
    importances: Mapping[str, Mapping[str, float]] = field(default_factory=dict)  # method, symbol
    curves: Mapping[str, Floats] = field(default_factory=dict)  # by symbol, at `sweep_values`
    effects: tuple[Effect, ...] = ()
    settings: tuple[SettingPoint, ...] = ()


def fitted_entry(study: Study, recipe: Recipe, name: str) -> Entry:
    """A kind fitted to the training part. Its model is called `name`."""
    dataset = study.dataset
    fit = fit_without(dataset, recipe, np.flatnonzero(study.test))
    model = fit.model(name)
    raw = model.raw(dataset.X)  # the equation itself: XGBoost's own sums have only seven digits
    columns = dict(enumerate(study.inputs))
    held = np.array([item.typical for item in study.inputs])
    return Entry(
        name=recipe.kind,
        values=raw,
        refused=fit.refuses(dataset.X, raw),
        model=model,
        importances=_importances(study, fit.raw, dataset.X, held, columns)
        | dict(model.provenance.importances),
        curves=responses(fit.raw, held, columns),
        effects=tuple(decompose(model, fit.dataset.X, fit.dataset.y)),
    )


def given_entry(study: Study, model: Model, X: Floats, columns: Mapping[int, Input]) -> Entry:
    """A published or saved model. `columns` names the study's input behind each column of X.

    Its curves have gaps where it refuses: an equation can be wild outside its own ranges.
    """
    raw = model.raw(X)
    held = np.array(
        [_middle(item, column) for item, column in zip(model.inputs, X[~study.test].T, strict=True)]
    )
    return Entry(
        name=model.name,
        values=raw,
        refused=np.isnan(model.predict(X)),
        model=model,
        importances=_importances(study, model.raw, X, held, columns),
        curves=responses(model.predict, held, columns),
    )


def _middle(item: Input, column: Floats) -> float | None:
    known = column[np.isfinite(column)]
    return measured_input(item, known).typical if len(known) else np.nan


def _importances(
    study: Study, predict: Predictor, X: Floats, held: Floats, columns: Mapping[int, Input]
) -> dict[str, Mapping[str, float]]:
    """The two methods that suit every model. Shuffling uses the test rows where there are any."""
    rows = (study.test if study.test.any() else ~study.test) & study.dataset.scored
    rises = permutation_importance(
        predict, X[rows], study.dataset.y[rows], study.dataset.target, seed=study.seed
    )
    return {
        PERMUTATION: {item.symbol: rises[index] for index, item in columns.items()},
        SENSITIVITY: shares_of_swing(predict, held, columns),
    }
