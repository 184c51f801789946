"""Fit, score, rank and explain several models on one table."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from plainfit.assessment.comparison.candidates import Study
from plainfit.assessment.comparison.fits import fit_kinds
from plainfit.assessment.comparison.frames import Comparison
from plainfit.assessment.comparison.splits import TEST_SHARE, matched_split
from plainfit.assessment.comparison.standings import rank
from plainfit.errors import ExportError, OptionError, TableError, listed
from plainfit.files import PathLike, check_output
from plainfit.fitting.data.dataset import Dataset
from plainfit.fitting.data.outcomes import Positive
from plainfit.fitting.data.screening import blocked_if_drifting, describe_suspects, screened
from plainfit.fitting.data.selection import NO_GROUP
from plainfit.fitting.deriving import Derivation
from plainfit.fitting.equations.given.form import Bound
from plainfit.fitting.kinds import OUTCOME_KINDS
from plainfit.fitting.settings import check_setting
from plainfit.fitting.training import Recipe, check_fittable
from plainfit.fitting.validation.folds import make_folds
from plainfit.fitting.validation.intervals import LEVEL
from plainfit.fitting.validation.parallel import check_jobs
from plainfit.notation.paper import LogBase
from plainfit.options import option
from plainfit.printing.excel.limits import check_function_name, function_name_for
from plainfit.progress import report
from plainfit.sheets.engine.book import Book
from plainfit.sheets.engine.figures import FORMATS, write_figures
from plainfit.sheets.engine.saving import save
from plainfit.sheets.pages.comparison.results import write_comparison
from plainfit.sheets.pages.constants import constants_sheet
from plainfit.sheets.pages.model_book import write_models
from plainfit.tables import ReadOptions, TableColumn, read_table
from plainfit.workflows import candidates
from plainfit.workflows.export import DEFAULT_ROWS
from plainfit.workflows.given import (
    Given,
    derived_dataset,
    given_dataset,
    required_target,
    with_derivation,
)
from plainfit.workflows.load import ModelSource, file_of
from plainfit.workflows.notices import OnNotice, tell

MAX_PREDICTIONS = 1_000_000  # in a workbook
_DEFAULTS = ReadOptions()


def compare(
    data: Any,
    *,
    target: str | None = None,
    models: str | Sequence[ModelSource] = candidates.DEFAULT_MODELS,
    equation: ModelSource | Sequence[ModelSource] = (),
    start: Mapping[str, float] | None = None,
    bound: Mapping[str, Bound] | None = None,
    refit: Sequence[str] = (),
    robust: bool = False,
    derive: Sequence[str] = (),
    log: LogBase | None = None,
    inputs: Sequence[str] | None = None,
    group: str | None = None,
    weights: str | None = None,
    increasing: Sequence[str] = (),
    decreasing: Sequence[str] = (),
    log_target: bool | None = None,
    positive: Positive = None,
    keep_suspects: bool = False,
    level: float = LEVEL,
    test: str | Sequence[str] = (),
    test_share: float | None = None,
    folds: int | None = None,
    repeats: int = 1,
    settings: Mapping[str, Mapping[str, Any]] | None = None,
    study_settings: bool = True,
    seed: int = 0,
    jobs: int | None = None,
    name: str | None = None,
    output: PathLike | None = None,
    overwrite: bool = False,
    figures: PathLike | None = None,
    figure_format: str = "png",
    options: ReadOptions = _DEFAULTS,
    on_notice: OnNotice = None,
) -> Comparison:
    """Fit and rank `models` of `data`: kinds, catalogue names, files, Models and "column:COL".

    `test` is "COL=VALUE", or several; without it `test_share` of the rows (0.2) is set aside. The
    rest is cross-validated in `folds`, `repeats` times, on `jobs` cores. `settings` go by kind, as
    in {"mars": {"max_terms": 15}}, and `study_settings` also tries others. `output` is a workbook,
    `name` the winner's function in it, and `figures` a folder for charts in `figure_format`.
    `target`, `inputs`, `group`, `weights`, `increasing`, `decreasing`, `log_target`, `positive`,
    `keep_suspects`, `level`, `seed`, `overwrite`, `options` and `on_notice` are as in `fit`. So are
    `equation`, of which there may be several, `start`, `bound`, `refit`, `robust`, `derive` and
    `log`. An equation is recalibrated in every fold, and also ranked as printed where it can be.
    """
    sources, equations = candidates.split_sources(models, equation)
    if output is not None:
        check_output(
            output, [".xlsx"], [data, *map(file_of, [*sources, *equations])], overwrite=overwrite
        )
    _check_options(figures, figure_format, name, folds, repeats, jobs)
    check_setting("level", level, 0.5, 0.999)
    table = read_table(data, options)
    given = Given(
        start=start or {}, bound=bound or {}, refit=refit, robust=robust, derive=derive, log=log
    )
    forms = given.forms(equations, table, target, log_target)
    target = required_target(forms[0].target if forms else target)
    if forms and log_target is None:  # a straight line may fall below zero, and have no logarithm
        log_target = all(form.is_logarithmic for form in forms)
    found = candidates.find_candidates(sources, table, forms)
    if table.column(target) in found.columns:
        raise OptionError(f"{target} is the target, so it cannot be a prediction of itself.")
    conditions = candidates.read_conditions(table, [test] if isinstance(test, str) else test)
    select = partial(
        derived_dataset,
        table,
        given,
        target=target,
        group=group,
        weights=weights,
        increasing=increasing,
        decreasing=decreasing,
        log_target=log_target,
        positive=positive,
    )
    dataset, derivation = _selected(select, inputs, found, [column for column, _ in conditions])
    if dataset.target.is_outcome and models is candidates.DEFAULT_MODELS:
        found = replace(found, kinds=[kind for kind in found.kinds if kind in OUTCOME_KINDS])
    recipes = candidates.recipes_for(found.kinds, settings or {}, seed, dataset.target)
    recipes = [with_derivation(recipe, derivation) for recipe in recipes]
    own = [given_dataset(form, table, group=NO_GROUP, positive=positive) for form in forms]
    dataset = candidates.shared_rows(dataset, [rows for _, rows in own], table.column(target))
    dataset = blocked_if_drifting(dataset, folds) if recipes and group is None else dataset
    study = replace(_divided(dataset, conditions, test_share, Recipe(seed=seed).seed), level=level)
    if recipes or forms:
        study = _with_folds(study, folds, repeats)
    if recipes:
        study = _screened(study, log_target is None, keep_suspects)
    tell([*study.dataset.notices, *describe_suspects(study.dataset)], on_notice)
    if output is not None:
        _check_room(study, found)
    name = name or function_name_for(dataset.output.title)
    ready = candidates.given_entries(study, found, table)
    fitted = fit_kinds(study, recipes, name, study_settings=study_settings, jobs=jobs)
    fitted += candidates.calibrated_entries(study, own, table, name, robust=robust, jobs=jobs)
    return deliver(Comparison(rank(study, [*fitted, *ready])), output, figures, figure_format)


def _check_options(
    figures: PathLike | None,
    figure_format: str,
    name: str | None,
    folds: int | None,
    repeats: int,
    jobs: int | None,
) -> None:
    if figure_format not in FORMATS:
        raise OptionError(f"Figures are {' or '.join(FORMATS)}, not {figure_format}.")
    folder = Path(figures or ".")
    if not folder.is_dir() and (folder.exists() or not folder.parent.is_dir()):
        raise ExportError(f"Cannot make the folder {figures} for the figures.")
    if name is not None:
        check_function_name(name)
    if folds is not None:
        check_setting("folds", folds, 2, 200, whole=True)
    check_setting("repeats", repeats, 1, 100, whole=True)
    check_jobs(jobs)


def _selected(
    select: "partial[tuple[Dataset, Derivation | None]]",
    inputs: Sequence[str] | None,
    found: candidates.Candidates,
    flags: Sequence[TableColumn],
) -> tuple[Dataset, Derivation | None]:
    if inputs is None and found.forms and not found.kinds:
        inputs = list(dict.fromkeys(name for form in found.forms for name in form.columns))
    reserved = [column.heading for column in (*found.columns, *flags)]
    try:
        return select(inputs=inputs, reserved=reserved)
    except TableError:
        if inputs is not None or found.kinds or found.models:
            raise
        # Columns of predictions can be scored in a table that has no inputs.
        return select(inputs=reserved[: len(found.columns)])


def _divided(
    dataset: Dataset,
    conditions: Sequence[tuple[TableColumn, str]],
    share: float | None,
    seed: int,
) -> Study:
    if conditions and share is not None:
        raise OptionError(f"Give {option('test')} or {option('test_share')}, not both.")
    if conditions:
        test = candidates.named_test_rows(dataset, conditions)
        words = " or ".join(f"{column.heading} = {value}" for column, value in conditions)
    else:
        test = matched_split(dataset, TEST_SHARE if share is None else share, seed)
        words = "chosen to match the training part's means and standard deviations"
    if test.sum() == 1 or test.all():
        raise TableError(
            f"The test part would have {test.sum()} of the {len(test)} rows. It needs at least "
            "two, and must leave some for training."
        )
    if dataset.groups is not None and test.any():
        tested, label = np.unique(dataset.groups[test]), dataset.group_label
        if shared := len(np.intersect1d(tested, dataset.groups[~test])):
            words += f"; {shared} groups by {label} have rows in both parts"
        elif not conditions:
            words = f"{label} {listed(tested.tolist(), 5, ' | ')}; {words}"
    return Study(dataset=dataset, test=test, split=words, seed=seed)


def _with_folds(study: Study, folds: int | None, repeats: int) -> Study:
    seeds = range(study.seed, study.seed + repeats)
    try:
        check_fittable(study.training)
        training = study.training
        if study.test.any() and training.groups is not None and len(set(training.groups)) == 1:
            training = replace(training, groups=None)  # the test part is the other group
        return replace(study, repeats=tuple(make_folds(training, s, folds) for s in seeds))
    except TableError as error:
        if not study.test.any():
            raise
        raise TableError(
            f"The training part will not do. {error} With {option('test_share', 0)}, no rows are "
            "set aside."
        ) from error


def _screened(study: Study, choose_scale: bool, keep_suspects: bool) -> Study:
    """The training part alone decides the scale and its own suspects."""
    dataset, tested = study.dataset, study.dataset.row_numbers[study.test]
    own = screened(study.training, choose_scale=choose_scale and dataset.y.min() > 0)
    others = screened(dataset, choose_scale=False).suspects if len(tested) else ()
    dataset = replace(
        dataset,
        target=own.target,
        notices=own.notices,
        suspects=tuple(sorted([*own.suspects, *(p for p in others if p.row in tested)])),
        keeps_suspects=keep_suspects,
    )
    return replace(study, dataset=dataset)


def _check_room(study: Study, found: candidates.Candidates) -> None:
    rows = len(study.test) + len(study.repeats) * len(study.training.y)
    count = rows * len(found)
    if count > MAX_PREDICTIONS:
        raise ExportError(
            f"The workbook would hold {count:,} predictions, and the limit is "
            f"{MAX_PREDICTIONS:,}. Compare fewer models, or leave out {option('output')}."
        )


def deliver(
    comparison: Comparison,
    output: PathLike | None,
    figures: PathLike | None = None,
    figure_format: str = "png",
) -> Comparison:
    """Write the workbook `output` and the charts in the folder `figures`, where each is given."""
    if output is None and figures is None:
        return comparison
    report("Laying out the results")
    book = Book("Comparison")
    if output is not None:
        book, comparison = _with_winner(comparison)
    charts = write_comparison(book, comparison, with_rows=output is not None)
    if output is not None:
        report("Calculating the workbook")
        save(book, output)
    if figures is not None:
        Path(figures).mkdir(exist_ok=True)
        write_figures(charts, Path(figures), figure_format)
    return comparison


def _with_winner(comparison: Comparison) -> tuple[Book, Comparison]:
    """A book of the best model that a workbook can hold, and the comparison saying which it is."""
    title = f"Comparison of models of {comparison.standings.study.dataset.output.title}"
    notes = list(comparison.delivery)
    for name, model in comparison.models.items():
        book = Book(model.name)
        try:
            write_models(book, [model], rows=DEFAULT_ROWS, more=constants_sheet)
        except ExportError as error:
            notes.append(f"The workbook cannot hold {name}. {error}")
            continue
        notes.append(
            f"The workbook defines ={model.signature}, which is {name}: see the sheet Start."
        )
        book.title = title
        return book, replace(comparison, delivery=tuple(notes))
    return Book(title), replace(comparison, delivery=tuple(notes))
