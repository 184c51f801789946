"""A fit and one pass of cross-validation, which supplies its held-out scores and its interval."""

import math
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from plainfit.expression import Floats, Integers, Mask, Symbol, call
from plainfit.fitting.data.dataset import Dataset
from plainfit.fitting.settings import check_setting
from plainfit.fitting.training import Fitted, Recipe, check_fittable
from plainfit.fitting.validation.folds import Folds, make_folds
from plainfit.fitting.validation.intervals import LEVEL, with_interval
from plainfit.fitting.validation.parallel import check_jobs, run_all
from plainfit.fitting.validation.scoring import with_scores
from plainfit.fitting.validation.unusual import with_unusual_caution
from plainfit.measures.scores import Scores, stored
from plainfit.model import Check, FrontPoint, Model
from plainfit.progress import report

_STOPPED = "Stopped early, so cross-validation was skipped: no held-out scores and no interval."


@dataclass(frozen=True, eq=False)
class Validated:
    """`held_out` is each row's raw prediction, in the target's unit, by a fit that never saw it.

    It is None if the user stopped the work before that was known. `dataset` has lost any suspect
    that the equation itself explains.
    """

    model: Model
    dataset: Dataset
    held_out: Floats | None


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Raw predictions of rows that the fit did not see, and which its checks would refuse."""

    raw: Floats
    refused: Mask
    by_size: Mapping[tuple[int, float], Floats]  # by the size and training error of each equation

    def nearest(self, point: FrontPoint) -> Floats:
        """By the equation that is nearest in size and, among those, in training error."""

        def distance(own: tuple[int, float]) -> tuple[float, float]:
            return abs(math.log(own[0] / point.size)), abs(own[1] - point.rmse)

        return self.by_size[min(self.by_size, key=distance)]


def fit_validated(
    dataset: Dataset,
    recipe: Recipe,
    name: str,
    jobs: int | None = None,
    folds: int | None = None,
    level: float = LEVEL,
) -> Validated:
    """Fit all the rows, then each fold. By default, only slow fits are spread over the cores."""
    check_jobs(jobs)
    check_setting("level", level, 0.5, 0.999)
    check_fittable(dataset, recipe.fewest_rows)
    split = make_folds(dataset, recipe.seed, folds or recipe.folds(dataset), recipe.fewest_in_fold)
    recipe.check(dataset)  # first, so that importing the kind is not timed
    report("Fitting")
    start = time.process_time()
    fit = recipe.fit(dataset)
    seconds = time.process_time() - start
    if not fit.interrupted and (suspects := fit.suspects(dataset)) != dataset.suspects:
        dataset = replace(dataset, suspects=suspects)
        fit = recipe.fit(dataset)
    model = fit.model(name)
    if not fit.interrupted:
        tasks = [partial(predict_fold, dataset, fit.recipe, rows) for rows in split.held_out]
        try:
            held_out = joined(split, run_all(tasks, "Cross-validating", jobs, seconds), model)
        except KeyboardInterrupt:
            pass  # the fit itself is finished, and is kept
        else:
            model = with_validation(model, dataset, split, held_out, level)
            return Validated(model, dataset, held_out.raw)
    return Validated(with_unusual_caution(_noted(model, _STOPPED), fit.dataset.X), dataset, None)


def fit_without(dataset: Dataset, recipe: Recipe, rows: Integers) -> Fitted:
    """A whole fit, with all its scaling and tuning, that sees nothing of `rows`."""
    fit = recipe.fit(dataset.take(np.delete(np.arange(len(dataset.y)), rows)))
    if fit.interrupted:  # the search caught Ctrl-C, and half a search must not be scored
        raise KeyboardInterrupt
    return fit


def predict_fold(dataset: Dataset, recipe: Recipe, rows: Integers) -> HeldOut:
    fit, X = fit_without(dataset, recipe, rows), dataset.X[rows]
    raw = fit.raw(X)
    return HeldOut(raw, fit.refuses(X, raw), fit.raw_by_size(X))


def joined(folds: Folds, parts: Sequence[HeldOut], model: Model) -> HeldOut:
    """The folds' results in the order of the rows, and at the sizes of the model's front."""
    points = [point for point in model.provenance.front if all(p.by_size for p in parts)]
    order = np.argsort(np.concatenate(folds.held_out))
    return HeldOut(
        np.concatenate([part.raw for part in parts])[order],
        np.concatenate([part.refused for part in parts])[order],
        {
            (p.size, p.rmse): np.concatenate([part.nearest(p) for part in parts])[order]
            for p in points
        },
    )


def with_validation(
    model: Model, dataset: Dataset, folds: Folds, held_out: HeldOut, level: float = LEVEL
) -> Model:
    """`model` with its held-out scores, its interval and the caution for unusual inputs."""
    refused = int((held_out.refused & dataset.scored).sum())
    provenance = replace(
        with_scores(model.provenance, dataset, held_out.raw, refused),
        validation=folds.description,
        suspect_rows=tuple(dataset.row_numbers[dataset.suspect].tolist()),
        front=tuple(_scored(point, dataset, held_out) for point in model.provenance.front),
    )
    scores = dataset.scores(held_out.raw)
    model = _marked_if_useless(replace(model, provenance=provenance), scores)
    if undefined := int(dataset.scored.sum() - scores["rows"]):
        words = (
            f"Held-out rows that are not scored, since their fold's fit had no value: {undefined}."
        )
        model = _noted(model, words)
    if not dataset.target.is_outcome:
        model = with_interval(model, dataset, held_out.raw, level)
    return with_unusual_caution(model, dataset.X[dataset.trusted])


def _scored(point: FrontPoint, dataset: Dataset, held_out: HeldOut) -> FrontPoint:
    """The chosen row is scored by each fold's own choice, which allows for the luck of choosing."""
    raw = held_out.raw if point.chosen else held_out.by_size.get((point.size, point.rmse))
    if raw is None:
        return point
    return replace(point, held_out_scores=stored(dataset.scores(raw)))


def _marked_if_useless(model: Model, scores: Scores) -> Model:
    """The warning is in the model's record, and in the status of every answer."""
    key, name, useful = model.target.skill
    if not (skill := scores[key]) < useful:
        return model
    words = (
        f"Do not rely on this model. On held-out rows it is {'hardly' if skill > 0 else 'no'} "
        f"better than always guessing the mean ({name} {skill:.2f})."
    )
    result = Symbol(model.output.symbol)
    always = Check(when=call("ge", result, result), message=words, action="caution")
    provenance = replace(model.provenance, weaknesses=(words, *model.provenance.weaknesses))
    return replace(model, checks=(always, *model.checks), provenance=provenance)


def _noted(model: Model, note: str) -> Model:
    return model.with_provenance(notes=(*model.provenance.notes, note))
