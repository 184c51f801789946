"""What `models` and `test` name, found in the table, the catalogue and the user's files."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from plainfit import catalogue
from plainfit.assessment.comparison.candidates import Entry, Study, given_entry
from plainfit.assessment.comparison.fits import Failure, attempt, fit_kinds
from plainfit.errors import OptionError, TableError, listed, suggestion
from plainfit.expression import Floats, Mask
from plainfit.expression.names import distinct
from plainfit.fitting.calibrating import KIND, GivenRecipe
from plainfit.fitting.data.dataset import Dataset
from plainfit.fitting.data.outcomes import means_same
from plainfit.fitting.data.selection import without_rows
from plainfit.fitting.equations.given.form import Form
from plainfit.fitting.kinds import KINDS, make_regressor
from plainfit.fitting.training import Recipe
from plainfit.measures import Target
from plainfit.model import Model, Output
from plainfit.model.binder import Binder, argument_values, category_key
from plainfit.options import option
from plainfit.tables import Table, TableColumn
from plainfit.units.spellings import unit_key, units_conflict
from plainfit.workflows.given import is_typed
from plainfit.workflows.load import ModelSource, file_of, load_all

# The three papers' methods, and the default fit. Slow kinds lead, so that workers finish together.
DEFAULT_MODELS = (
    *("auto", "gp", "denn", "brnn", "gpr", "forest"),
    *("xgboost", "svr", "mars", "reptree", "lasso", "ridge"),
)
COLUMN = "column:"
MAX_CANDIDATES = 40
_LISTED = re.compile(r",(?![^(]*\))")  # a comma, but not one of max(0, x)


@dataclass(frozen=True)
class Candidates:
    kinds: list[str] = field(default_factory=list)
    models: list[Model] = field(default_factory=list)
    columns: list[TableColumn] = field(default_factory=list)
    forms: Sequence[Form] = ()

    def __len__(self) -> int:
        return len(self.kinds) + len(self.models) + len(self.columns) + len(self.forms)


def split_sources(
    models: str | Sequence[ModelSource], equation: ModelSource | Sequence[ModelSource]
) -> tuple[list[ModelSource], list[ModelSource]]:
    """What `models` names, and the equations, which may also have been typed among those."""
    named = [w.strip() for w in _LISTED.split(models)] if isinstance(models, str) else list(models)
    typed = [s for s in named if "=" in str(s) and is_typed(s) and not str(s).startswith(COLUMN)]
    equations = [equation] if isinstance(equation, str | Model | os.PathLike) else equation
    return [source for source in named if source not in [*typed, ""]], [*equations, *typed]


def find_candidates(
    sources: Sequence[ModelSource], table: Table, forms: Sequence[Form] = ()
) -> Candidates:
    """A name that means nothing is refused at once, before any fitting."""
    found = Candidates(forms=forms)
    for source in sources:
        word = source.lower() if isinstance(source, str) else ""
        if word in KINDS:
            found.kinds.extend({word} - set(found.kinds))
        elif word.startswith(COLUMN):
            found.columns.extend({table.column(str(source)[len(COLUMN) :])} - set(found.columns))
        elif word and not file_of(source) and word.upper() not in catalogue.names():
            raise OptionError(
                f"There is no model called {source}."
                f"{suggestion(word, [*KINDS, *catalogue.names()])} Name a kind "
                f"({', '.join(KINDS)}), a catalogue equation, a model's file or {COLUMN}COL."
            )
        else:
            found.models.extend(load_all(source))
    for form, name in zip(forms, _names_of(forms), strict=True):
        if not any(np.isnan(unknown.start) for unknown in form.unknowns):
            printed = form.original or form.printed(table)
            printed = replace(printed, name=f"{name}_printed") if is_typed(form.text) else printed
            found.models.extend([printed] * (printed not in found.models))
    if not 1 <= len(found) <= MAX_CANDIDATES:
        raise OptionError(f"A comparison takes 1 to {MAX_CANDIDATES} models.")
    return found


def recipes_for(
    kinds: Sequence[str], settings: Mapping[str, Mapping[str, Any]], seed: int, target: Target
) -> list[Recipe]:
    for kind, own in settings.items():
        if kind not in kinds or not isinstance(own, Mapping):
            raise OptionError(
                f"Settings go by kind, and {kind} is not among the kinds compared."
                f"{suggestion(kind, kinds)}"
            )
    for kind in kinds:
        make_regressor(kind, settings.get(kind, {}), 0, target=target)
    return [Recipe(kind, settings.get(kind, {}), seed) for kind in kinds]


def given_entries(study: Study, found: Candidates, table: Table) -> list[Entry | Failure]:
    """The results of the candidates that need no fitting."""
    names = distinct((model.name for model in found.models), [*found.kinds, "measured"])
    tasks = {
        name: partial(_model_entry, study, model, table)
        for name, model in zip(names, found.models, strict=True)
    }
    tasks |= {COLUMN + c.heading: partial(_column_entry, study, c) for c in found.columns}
    return [replace(attempt(name, task), name=name) for name, task in tasks.items()]


def _names_of(forms: Sequence[Form]) -> list[str]:
    return distinct(KIND if is_typed(form.text) else f"{form.text}_calibrated" for form in forms)


def shared_rows(dataset: Dataset, others: Sequence[Dataset], target: TableColumn) -> Dataset:
    """Every candidate is judged on the same rows, so one that an equation cannot use is lost."""
    lost = (np.flatnonzero(~np.isin(dataset.table_rows, other.table_rows)) for other in others)
    reasons = {int(at): "is in a row that an equation cannot use" for rows in lost for at in rows}
    return without_rows(dataset, target, reasons)


def calibrated_entries(
    study: Study,
    forms: Sequence[tuple[Form, Dataset]],
    table: Table,
    name: str,
    *,
    robust: bool,
    jobs: int | None,
) -> list[Entry | Failure]:
    """Each form, with its own dataset, fitted on the study's rows and folds."""
    entries: list[Entry | Failure] = []
    for kind, (form, own) in zip(_names_of([form for form, _ in forms]), forms, strict=True):
        own = own.take(np.isin(own.table_rows, study.dataset.table_rows))
        own = replace(
            study.dataset, inputs=own.inputs, output=own.output, target=own.target, X=own.X, y=own.y
        )
        recipe = GivenRecipe(kind=kind, form=form, robust=robust, seed=study.seed)
        (entry,) = fit_kinds(
            replace(study, dataset=own), [recipe], name, study_settings=False, jobs=jobs
        )
        if isinstance(entry, Entry) and entry.model:  # its charts go by the study's own inputs
            shared = _model_entry(study, entry.model, table)
            entry = replace(entry, importances=shared.importances, curves=shared.curves, effects=())
        entries.append(entry)
    return entries


def _check_unit(unit: str, target: Output) -> None:
    if target.unit and units_conflict(unit, target.unit):
        raise TableError(f"It is in {unit}, but {target.title} is in {target.unit}.")


def _check_probabilities(study: Study, values: Floats, outcomes: Sequence[str] = ()) -> None:
    dataset = study.dataset
    if dataset.target.is_outcome and (np.isfinite(values) & (np.abs(values - 0.5) > 0.5)).any():
        raise TableError("It is no probability, since it leaves 0 to 1.")
    if outcomes and dataset.outcomes and means_same(outcomes[1], dataset.outcomes[0]):
        raise TableError(f"It is the probability of {outcomes[1]}, not of {dataset.outcomes[1]}.")


def _column_entry(study: Study, column: TableColumn) -> Entry:
    target = study.dataset.output
    if not column.is_per_cent_by_cells:
        _check_unit(column.unit, target)
    # Cells that show 35% hold 0.35, but beside a target in % they mean 35.
    numbers = column.numbers if unit_key(target.unit) == "%" else argument_values(column)
    values = numbers[study.dataset.table_rows]
    _check_probabilities(study, values)
    return Entry(name=column.heading, values=values, refused=np.zeros(len(values), dtype=bool))


def _model_entry(study: Study, model: Model, table: Table) -> Entry:
    _check_unit(model.output.unit, study.dataset.output)
    X = model.matrix(table)[study.dataset.table_rows]
    _check_probabilities(study, model.raw(X), model.provenance.outcomes)
    shared = {
        index: item
        for index, column in enumerate(Binder(model.inputs).columns(table))
        for item, values in zip(study.inputs, study.dataset.X.T, strict=True)
        if column and column.label == item.label and np.array_equal(X[:, index], values)
    }
    return given_entry(study, model, X, shared)


def read_conditions(table: Table, conditions: Sequence[str]) -> list[tuple[TableColumn, str]]:
    pairs = [condition.partition("=") for condition in conditions]
    if not all(name.strip() and sign for name, sign, _ in pairs):
        raise OptionError(
            f"{option('test')} takes COL=VALUE, such as {option('test', 'borehole=BH-A-5')}."
        )
    return [(table.column(name.strip()), value.strip()) for name, _, value in pairs]


def named_test_rows(dataset: Dataset, conditions: Sequence[tuple[TableColumn, str]]) -> Mask:
    """The rows that meet any of the conditions."""
    test = np.zeros(len(dataset.y), dtype=bool)
    for column, value in conditions:
        texts = [column.texts[row] for row in dataset.table_rows.tolist()]
        rows = np.array(list(map(_key, texts))) == _key(value)
        if not rows.any():
            known = list(dict.fromkeys(texts))
            raise TableError(
                f"No usable row has {column.heading} = {value}.{suggestion(value, known)} "
                f"Its values are: {listed(known, 12)}."
            )
        test |= rows
    return test


def _key(text: str) -> str:
    """1 and 1.0 are the same flag."""
    return category_key(text).removesuffix(".0")
