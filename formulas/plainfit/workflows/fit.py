"""The main job: from a table to a validated model, and to its workbook."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from plainfit.errors import OptionError
from plainfit.files import PathLike, check_output
from plainfit.fitting.calibrating import GivenRecipe
from plainfit.fitting.data.dataset import Dataset
from plainfit.fitting.data.outcomes import Positive
from plainfit.fitting.data.screening import blocked_if_drifting, describe_suspects, screened
from plainfit.fitting.equations.given.form import Bound
from plainfit.fitting.kinds import DEFAULT_KIND, regressor_class
from plainfit.fitting.training import Recipe
from plainfit.fitting.validation.held_out import Validated, fit_validated
from plainfit.fitting.validation.intervals import LEVEL
from plainfit.model import Model, symbols_read
from plainfit.notation.paper import LogBase
from plainfit.options import option
from plainfit.printing.excel import check_function_name, function_name_for
from plainfit.progress import report
from plainfit.sheets.engine.book import Book
from plainfit.sheets.engine.live import LiveModel
from plainfit.sheets.engine.saving import save
from plainfit.sheets.pages.boundary import write_boundary
from plainfit.sheets.pages.constants import constants_sheet
from plainfit.sheets.pages.explain import write_explanation
from plainfit.sheets.pages.fit import write_fit, write_left_out
from plainfit.sheets.pages.front import write_front
from plainfit.sheets.pages.model_book import model_book
from plainfit.tables import ReadOptions, read_table
from plainfit.workflows.boundary import named_axes, with_axes
from plainfit.workflows.export import DEFAULT_ROWS, SUFFIXES, check_rows, export
from plainfit.workflows.given import (
    Given,
    derived_dataset,
    given_dataset,
    required_target,
    with_derivation,
)
from plainfit.workflows.load import ModelSource, file_of
from plainfit.workflows.notices import OnNotice, tell


def fit(
    table: Any,
    *,
    target: str | None = None,
    model: str = DEFAULT_KIND,
    equation: ModelSource | None = None,
    start: Mapping[str, float] | None = None,
    bound: Mapping[str, Bound] | None = None,
    refit: Sequence[str] = (),
    robust: bool = False,
    derive: Sequence[str] = (),
    log: LogBase | None = None,
    name: str | None = None,
    inputs: Sequence[str] | None = None,
    group: str | None = None,
    weights: str | None = None,
    increasing: Sequence[str] = (),
    decreasing: Sequence[str] = (),
    log_target: bool | None = None,
    positive: Positive = None,
    boundary: Sequence[str] = (),
    probability: float | None = None,
    keep_suspects: bool = False,
    level: float = LEVEL,
    size: int | str | None = None,
    folds: int | None = None,
    settings: Mapping[str, Any] | None = None,
    seed: int = 0,
    output: PathLike | None = None,
    overwrite: bool = False,
    include_data: bool = True,
    rows: int = DEFAULT_ROWS,
    options: ReadOptions | None = None,
    on_notice: OnNotice = None,
) -> Model:
    """Fit and cross-validate a model of the column `target`, and write it to `output` if given.

    `table` is a file, a data frame or a dict of columns, read with `options`. `inputs` names the
    arguments in order, `group` a column whose rows are held out together (or "none"), and `weights`
    one of row weights. The result never falls with an `increasing` input, nor rises with a
    `decreasing` one. `log_target` forces or forbids fitting log10 of the target, which is otherwise
    chosen where errors are proportional. Rows that look mistyped are fitted only with
    `keep_suspects`. The interval holds the share `level` of new values, judged in `folds` folds.
    `model` is the kind, with its `settings` and `seed`; `size` is the most that its equation may
    have, or "best"; and `name` is the function's name. A workbook has room for `rows` cases, holds
    the table unless `include_data` is false, and replaces somebody's work only with `overwrite`.
    What is left out goes to `on_notice`, or else becomes a warning, as does a poor held-out score.

    `equation` is a form to calibrate instead, such as "Cc = a*(e0 - b)", with `start` values like
    {"a": 1} and each `bound` like {"b": (0, None)} if wanted, and `robust` against gross errors.
    A model there gets one factor, or has the constants in `refit` fitted again. Each of `derive`
    adds an input, such as "LL = PL + PI". `log` is what a bare log means in these: "10" or "e".

    A target of two values gives the probability of the one that is `positive` (yes, true or 1).
    `boundary` names the inputs of its chart, across and up. NAME_BOUNDARY gives the second at the
    `probability`, 0.5 by default.
    """
    sources = [table, *([] if equation is None else [file_of(equation)])]
    path = None if output is None else check_output(output, SUFFIXES, sources, overwrite=overwrite)
    check_rows(rows)
    if name is not None:
        check_function_name(name)
    recipe = Recipe(model, {**(settings or {}), **_size_setting(model, size)}, seed)
    given = Given(
        start=start or {}, bound=bound or {}, refit=refit, robust=robust, derive=derive, log=log
    )
    read = read_table(table, options or ReadOptions())
    selection: dict[str, Any] = {"inputs": inputs, "group": group, "weights": weights}
    selection["positive"] = positive
    trends: dict[str, Any] = {"increasing": increasing, "decreasing": decreasing}
    if equation is None:
        selection |= trends | {"target": required_target(target), "log_target": log_target}
        dataset, derivation = derived_dataset(read, given.alone(), **selection)
        dataset = blocked_if_drifting(dataset, folds) if group is None else dataset
        dataset = screened(dataset, choose_scale=log_target is None, keep_suspects=keep_suspects)
        recipe = with_derivation(recipe, derivation)
    else:
        _check_no_search(model=model != DEFAULT_KIND, size=size, settings=settings, **trends)
        (form,) = given.forms([equation], read, target, log_target)
        form, dataset = given_dataset(form, read, **selection)
        dataset = replace(dataset, keeps_suspects=keep_suspects or not robust)
        recipe = GivenRecipe(form=form, robust=robust, seed=seed)
    axes = named_axes(dataset, boundary, probability)
    tell(dataset.notices, on_notice)
    name = name or function_name_for(dataset.output.title)
    fitted = fit_validated(dataset, recipe, name, folds=folds, level=level)
    if dataset.target.is_outcome:
        fitted = replace(fitted, model=with_axes(fitted.model, fitted.dataset, axes, probability))
    _tell_findings(fitted, on_notice, suggest_robust=equation is not None and not robust)
    fitted = replace(fitted, model=_annotated(fitted.model, fitted.dataset, include_data))
    if not include_data and fitted.model.provenance.holds_rows:
        raise OptionError(
            f"The constants of this {model} model give away its training rows, so the data cannot "
            f"be left out. Fit an equation instead, with {option('model', 'auto')}."
        )
    if path:
        _write(fitted, path, include_data, rows)
    return fitted.model


def _tell_findings(fitted: Validated, on_notice: OnNotice, *, suggest_robust: bool) -> None:
    tell(describe_suspects(fitted.dataset), on_notice)
    if suggest_robust and fitted.dataset.suspects:
        tell([f"{option('robust', True)} keeps them from moving the constants."], on_notice)
    provenance = fitted.model.provenance
    tell([*provenance.notes, *_idle_inputs(fitted.model)], on_notice, warn=False)
    tell(provenance.weaknesses, None, warn=on_notice is None)


def _check_no_search(**options: Any) -> None:
    for name in (name for name, value in options.items() if value):
        raise OptionError(
            f"{option(name)} guides the search for an equation, so it cannot go with "
            f"{option('equation')}. To limit a constant, use {option('bound')}."
        )


def _size_setting(kind: str, size: int | str | None) -> dict[str, Any]:
    if size is None:
        return {}
    if size != "best" and not (type(size) is int and size >= 1):
        raise OptionError(f"{option('size')} takes a whole number above zero, or best.")
    if not hasattr(regressor_class(kind), "pick_size"):
        raise OptionError(
            f"{kind} has no equations of other sizes. Leave out {option('size')}, or use "
            f"{option('model', 'auto')}."
        )
    return {"pick_size": size}


def _idle_inputs(model: Model) -> list[str]:
    used = symbols_read(model.equation)
    idle = [item.title for item in model.inputs if item.symbol not in used]
    words = (
        f"The result does not depend on {', '.join(idle)}. Use {option('inputs')} to drop an "
        "argument."
    )
    return [words] if 0 < len(idle) < len(model.inputs) else []


def _annotated(model: Model, dataset: Dataset, include_data: bool) -> Model:
    # A model travels without its data, so it holds the counts but none of the cells.
    counts = {
        "Rows left out for a cell that could not be used": len({p.row for p in dataset.left_out}),
        "Rows not fitted because they look mistyped": int((~dataset.trusted).sum()),
        "Rows whose target is only a bound": int((~dataset.measured).sum()),
    }
    notes = (f"{words}: {count:,}." for words, count in counts.items() if count)
    provenance = replace(model.provenance, notes=(*notes, *model.provenance.notes))
    provenance = provenance if include_data else replace(provenance, group_scores={})
    return replace(model, provenance=provenance)


def _write(fitted: Validated, path: Path, include_data: bool, rows: int) -> None:
    report(f"Writing {path.name}")
    if path.suffix.lower() == ".xlsx":
        check_rows(rows, [fitted.model])
        more = partial(_fitted_sheets, fitted, include_data)
        save(model_book([fitted.model], rows=rows, more=more), path)
    else:
        export(fitted.model, path)


def _fitted_sheets(fitted: Validated, include_data: bool, book: Book, live: LiveModel) -> list[str]:
    dataset, guide = fitted.dataset, constants_sheet(book, live)
    if include_data:
        write_fit(book, live, dataset, fitted.held_out)
        guide.append("Fit: the data, with predictions, residuals and scores.")
    if live.model.provenance.boundary:
        write_boundary(book, live.model, dataset if include_data else None)
        guide.append("Boundary: the cases, and the curves of 15, 50 and 85 % probability.")
    if include_data and dataset.left_out:
        write_left_out(book, dataset.left_out)
        guide.append("Left out: the cells that could not be used.")
    write_explanation(book, live.model, dataset.take(dataset.scored))
    guide.append("Explanation: which inputs matter, and how the result responds to each.")
    if live.model.provenance.front:
        write_front(book, live.model)
        guide.append("Trade-off: shorter and longer equations, and their errors.")
    return guide
