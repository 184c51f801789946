"""Auditing a model, a typed equation or a cell of a workbook."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from plainfit.assessment.audit import Audit, audit_model
from plainfit.assessment.audit.claims import Claims, with_claims
from plainfit.errors import OptionError, TableError
from plainfit.files import PathLike, check_output
from plainfit.model import Model
from plainfit.model.binder import argument_values, find_heading
from plainfit.model.parts import Range
from plainfit.notation.equations import typed_model
from plainfit.notation.paper import LogBase
from plainfit.options import option
from plainfit.printing.excel import check_function_name
from plainfit.tables import ReadOptions, Table, read_table
from plainfit.workflows.export import check_export, export
from plainfit.workflows.load import ModelSource, file_of, load

_DEFAULTS = ReadOptions()


def audit(
    model: ModelSource | None = None,
    *,
    equation: str | None = None,
    cell: str | None = None,
    ranges: Mapping[str, Range] | None = None,
    increasing: Sequence[str] = (),
    decreasing: Sequence[str] = (),
    output_range: Range | None = None,
    log: LogBase | None = None,
    name: str | None = None,
    data: Any = None,
    target: str | None = None,
    options: ReadOptions = _DEFAULTS,
    seed: int = 0,
    output: PathLike | None = None,
    overwrite: bool = False,
    save: PathLike | None = None,
) -> Audit:
    """Find where an equation fails. Give a `model`, an `equation`, or a workbook and its `cell`.

    `ranges` names the inputs of an equation or a cell, in argument order, or replaces a model's.
    The result should rise with `increasing` inputs, fall with `decreasing` ones, and stay within
    `output_range`. `log` is the base of a bare log, and `seed` chooses the points that are tried.
    `data`, read with `options`, is a table to score it on, against the column `target`.
    `output` is a workbook for the findings, and `save` a file for the equation as the model
    `name`. Either replaces somebody's work only with `overwrite`.
    """
    if not isinstance(seed, int) or seed < 0:
        raise OptionError("The seed must be a whole number, 0 or more.")
    if target and data is None:
        raise OptionError(
            f"{option('target')} names a column of the table that {option('data')} gives."
        )
    _check_outputs(output, save, [model and file_of(model), data], overwrite)
    rising, falling = ([t] if isinstance(t, str) else t for t in (increasing, decreasing))
    claims = Claims(ranges or {}, rising, falling, output_range)
    subject, notes = _subject(model, equation, cell, claims, log)
    if name is not None:
        check_function_name(name)
        subject = replace(subject, name=name)
    scores = None
    if data is not None:
        scores, more = _scores(subject, read_table(data, options), target)
        notes += more
    result = audit_model(subject, seed=seed)
    result = replace(result, notes=(*notes, *result.notes), scores=scores)
    if output:
        _write_findings(result, subject, output)
    if save:
        export(subject, save, overwrite=overwrite)
    return result


def _check_outputs(
    output: PathLike | None, save: PathLike | None, inputs: list[object], overwrite: bool
) -> None:
    if output:
        check_output(output, [".xlsx"], inputs, overwrite=overwrite)
    if save:
        check_export(save, inputs, overwrite=overwrite)
    if output and save and str(Path(output).resolve()).lower() == str(Path(save).resolve()).lower():
        raise OptionError("The findings and the saved model need two different files.")


def _write_findings(result: Audit, model: Model, path: PathLike) -> None:
    from plainfit.sheets.engine.saving import save
    from plainfit.sheets.pages.findings import findings_book

    save(findings_book(result, model), path)


def _subject(
    source: ModelSource | None,
    equation: str | None,
    cell: str | None,
    claims: Claims,
    log: LogBase | None,
) -> tuple[Model, list[str]]:
    """The model to audit, with the user's claims, and what there is to say about reading it."""
    if (source is None) == (equation is None):
        raise OptionError(f"Give one thing to audit: a model, or {option('equation')}.")
    if cell is not None and (source is None or isinstance(source, Model)):
        raise OptionError(f"{option('cell')} needs the workbook that holds it.")
    if log and equation is None:
        raise OptionError(f"{option('log')} applies only to {option('equation')}.")
    if equation is not None:
        model = typed_model(equation, claims.ranges, log=log)
        notes = list(model.provenance.notes)
    elif cell is not None:
        from plainfit.notation.workbook import cell_model

        model, notes = cell_model(str(source), cell, claims.ranges)
    else:
        return with_claims(load(source or ""), claims), []
    return with_claims(model, claims.by_symbol(model)), notes


def _scores(model: Model, table: Table, target: str | None) -> tuple[dict[str, float], list[str]]:
    if not (heading := target or find_heading(model.output, table.headings)):
        raise TableError(
            f"{table.source} has no column {model.output.title}. Name one with {option('target')}."
        )
    column, answers = table.column(heading), model.assess(table)
    measured = argument_values(column, model.output)
    scores = model.target.scores(measured, answers.raw)
    if not (rows := int(scores["rows"])):
        raise TableError(f"No row of {table.source} has both a result and a measured value.")
    refused = int((np.isfinite(answers.raw + measured) & np.isnan(answers.value)).sum())
    note = (
        f"The scores are of the raw equation against {model.target.describe(column.heading)}, "
        f"on {rows:,} of the {len(table):,} rows of {table.source}. "
        f"Its checks would refuse {refused:,} of them."
    )
    return scores | {"refused": refused}, [*table.notices, note]
