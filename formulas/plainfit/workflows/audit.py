"""Auditing a model, a typed equation or a cell of a workbook."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from plainfit.assessment.audit import Audit, Finding, audit_model
from plainfit.assessment.audit.against.reference import Reference, paired, symbol_named
from plainfit.assessment.audit.claims import Claims, with_claims
from plainfit.errors import OptionError, TableError, listed
from plainfit.files import PathLike, check_output
from plainfit.fitting.data.outcomes import measured_values
from plainfit.model import Model, Step
from plainfit.model.binder import find_heading
from plainfit.model.parts import Range
from plainfit.notation.equations import names_in, typed_model
from plainfit.notation.paper import LogBase
from plainfit.options import option
from plainfit.printing.excel import check_function_name
from plainfit.tables import ReadOptions, Table, read_table
from plainfit.workflows.export import check_export, export
from plainfit.workflows.load import ModelSource, file_of, load

if TYPE_CHECKING:
    from plainfit.notation.grid import Grid

_DEFAULTS = ReadOptions()
_MODEL_NAME = re.compile(r"[A-Za-z]\w{2,}")


@dataclass(frozen=True)
class _Subject:
    """The model to audit, with the user's claims, and what was learnt in reading it."""

    model: Model
    notes: list[str]
    names: dict[str, list[str]] = field(default_factory=dict)  # in the sheet, by symbol
    cells: dict[str, str] = field(default_factory=dict)
    slips: Sequence[Finding] = ()
    steps: Sequence[Step] = ()  # with other cells of the sheet
    lookups: Collection[str] = ()  # the steps that search a table


def audit(
    model: ModelSource | None = None,
    *,
    equation: str | None = None,
    cell: str | None = None,
    ranges: Mapping[str, Range | Sequence[str]] | None = None,
    against: ModelSource | None = None,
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
    A text input has a list of its words there. `against` is a model or a typed equation to
    compare with.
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
    _check_outputs(output, save, [*(s and file_of(s) for s in (model, against)), data], overwrite)
    rising, falling = ([t] if isinstance(t, str) else t for t in (increasing, decreasing))
    claims = Claims(ranges or {}, rising, falling, output_range)
    if log and equation is None and against is None:
        raise OptionError(f"{option('log')} applies only to a typed equation.")
    read = _subject(model, equation, cell, claims, log, whole_sheet=against is not None)
    subject, notes, reference, scores = read.model, read.notes, None, None
    if name is not None:
        check_function_name(name)
        subject = replace(subject, name=name)
    if data is not None:
        scores, more = _scores(subject, read_table(data, options), target)
        notes += more
    if against is not None:
        reference, more = _reference(against, read, log)
        notes += more
    result = audit_model(subject, seed=seed, reference=reference, lookups=read.lookups)
    findings = (*read.slips, *result.findings)
    result = replace(result, findings=findings, notes=(*notes, *result.notes), scores=scores)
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
    *,
    whole_sheet: bool,
) -> _Subject:
    if (source is None) == (equation is None):
        raise OptionError(f"Give one thing to audit: a model, or {option('equation')}.")
    if cell is not None and (source is None or isinstance(source, Model)):
        raise OptionError(f"{option('cell')} needs the workbook that holds it.")
    if equation is not None:
        model = typed_model(equation, claims.ranges, log=log, categories=claims.words)
        return _Subject(with_claims(model, claims.by_symbol(model)), list(model.provenance.notes))
    if cell is None:
        return _Subject(with_claims(load(source or ""), claims), [])
    from plainfit.notation.grid import Grid
    from plainfit.notation.workbook import cell_model

    found = cell_model(grid := Grid(str(source)), cell, claims.words, whole_sheet=whole_sheet)
    cells = {symbol: str(place) for symbol, place in found.places.items()}
    names = {s: [*found.names[s], cells[s], place.address] for s, place in found.places.items()}
    model = with_claims(found.model, claims.by_symbol(found.model))
    slipped = _slips(grid, found.sheets)
    return _Subject(model, found.notes, names, cells, slipped, found.steps, found.lookups)


def _reference(
    against: ModelSource, read: _Subject, log: LogBase | None
) -> tuple[Reference, list[str]]:
    """A typed equation may use the names of the audited inputs, and of its other cells or lines."""
    subject = read.model
    steps = read.steps or subject.equation
    names = {item.symbol: [item.symbol, item.title] for item in subject.inputs}
    names |= {step.name: [step.name] for step in steps[:-1]}
    names = {symbol: [*own, *read.names.get(symbol, ())] for symbol, own in names.items()}
    if isinstance(against, str) and not file_of(against) and not _MODEL_NAME.fullmatch(against):
        used = names_in(against, [name for own in names.values() for name in own], log=log)
        found = {name: symbol_named([name], names) for name in used}
        if unknown := [name for name, source in found.items() if not source]:
            raise OptionError(
                f"The reference uses {listed(unknown, 8)}, and nothing in the audit has that name. "
                f"It has: {listed(list(names), 30)}."
            )
        words = {item.symbol: item.categories for item in subject.inputs}
        categories = {name: words.get(source or "", ()) for name, source in found.items()}
        model = typed_model(against, used, log=log, categories=categories)
        title = "the reference"
    else:
        title = (model := load(against)).name
    sources, notes = paired(subject, names, model, title)
    return Reference(model, title, sources, steps, read.cells), notes


def slips(path: PathLike) -> list[Finding]:
    """The usual slips on every sheet of the workbook at `path`. Nothing is calculated."""
    from plainfit.notation.grid import Grid

    return _slips(Grid(path), None)


def _slips(grid: "Grid", sheets: Collection[str] | None) -> list[Finding]:
    """In a workbook that plainfit wrote, only a cell that was changed or added can be one."""
    from plainfit.assessment.audit.slips import find_slips
    from plainfit.notation.grid import Place
    from plainfit.sheets.engine.embedded import RECORDS_SHEET
    from plainfit.sheets.verification.saved import SavedBook

    is_ours = RECORDS_SHEET in grid.sheets.values()
    written = SavedBook(grid.path).unchanged() if is_ours else ()
    return find_slips(grid, sheets, {Place(name, r + 1, c + 1) for name, (r, c) in written})


def _scores(model: Model, table: Table, target: str | None) -> tuple[dict[str, float], list[str]]:
    if not (heading := target or find_heading(model.output, table.headings)):
        raise TableError(
            f"{table.source} has no column {model.output.title}. Name one with {option('target')}."
        )
    column, answers = table.column(heading), model.assess(table)
    measured = measured_values(column, model)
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
