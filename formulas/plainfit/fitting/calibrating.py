"""A given equation in the place of a search, so that it is validated and delivered like any fit."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from plainfit.errors import OptionError, TableError, listed
from plainfit.expression import Floats, Mask
from plainfit.fitting.data.dataset import Dataset
from plainfit.fitting.data.rows import Rows
from plainfit.fitting.data.selection import without_rows
from plainfit.fitting.data.suspects import Scatter, isolated_targets, suspect_targets
from plainfit.fitting.equations.given.calibration import Calibration, calibrate, least_squares
from plainfit.fitting.equations.given.form import Form
from plainfit.fitting.outcomes.given import as_log_odds, calibrate_outcome
from plainfit.fitting.support import Support
from plainfit.fitting.training import Recipe, data_hash, with_record
from plainfit.measures import LOG
from plainfit.model import REFUSED, Model, Provenance, steps_for
from plainfit.model.binder import argument_values, category_key
from plainfit.model.checks import refused
from plainfit.options import option
from plainfit.tables import CellProblem, Table
from plainfit.version import __version__

KIND = "given"
_MOST_ROWS_SINGLY, _MOST_GROUPS_SINGLY = 20, 50
_MOST_MISTAKES = 0.1  # of the rows
_SPARE_ROWS = 5  # beyond the constants, without which no row can be judged against the others


@dataclass(frozen=True, kw_only=True, eq=False)
class GivenRecipe(Recipe):
    """`near` are the minima of a fit to more rows, from which a fold descends."""

    kind: str = KIND
    form: Form
    robust: bool = False
    near: Floats | None = None

    @property
    def fewest_rows(self) -> int:
        return len(self.form.unknowns) + 1

    @property
    def fewest_in_fold(self) -> int:
        return 1  # what a fold cannot settle, it does not predict

    def folds(self, dataset: Dataset) -> int | None:
        """Its fits are quick, so each of a few rows, or of some dozens of groups, has a fold."""
        if dataset.groups is None:
            return max(2, len(dataset)) if len(dataset) <= _MOST_ROWS_SINGLY else None
        return _MOST_GROUPS_SINGLY if len(set(dataset.groups)) <= _MOST_GROUPS_SINGLY else None

    def check(self, dataset: Dataset) -> None:
        if self.robust and dataset.target.is_outcome:
            raise OptionError(f"{option('robust', True)} is for a quantity, not a yes/no target.")
        if not dataset.measured.all():
            row = dataset.row_numbers[~dataset.measured][0]
            raise TableError(
                f"In row {row}, {dataset.output.title} is only a bound, which least squares cannot "
                "use. Take such rows out, or let plainfit find the equation."
            )

    def fit(self, dataset: Dataset) -> "GivenFit":
        dataset = dataset.take(dataset.trusted)
        rows, seed = _rows(dataset), int(self.seed)
        if dataset.target.is_outcome:
            found = calibrate_outcome(self.form, rows, seed, self.near)
        else:
            found = calibrate(self.form, rows, robust=self.robust, seed=seed, near=self.near)
        return GivenFit(found, dataset, replace(self, near=found.minima))


@dataclass(frozen=True, eq=False)
class GivenFit:
    calibration: Calibration
    dataset: Dataset
    recipe: GivenRecipe
    interrupted = False

    def raw(self, X: Floats) -> Floats:
        return np.where(self.calibration.settles(X), self.calibration.estimate(X), np.nan)

    def raw_by_size(self, X: Floats) -> dict[tuple[int, float], Floats]:
        return {}

    def refuses(self, X: Floats, raw: Floats) -> Mask:
        own = self._support.refuses(X, raw)
        if not (checks := [c for c in self.recipe.form.checks if c.action == "refuse"]):
            return own
        return own | refused(checks, self.recipe.form.values(self.calibration.steps, X))

    def suspects(self, dataset: Dataset) -> tuple[CellProblem, ...]:
        """The targets that lie far off a robust fit, which is spared if none could."""
        found = self.calibration
        if dataset.target.is_outcome:
            return ()
        if len(dataset) < len(found.values) + _SPARE_ROWS or not found.has_stray_row:
            return ()
        if not found.robust:
            found = replace(self.recipe, robust=True, near=None).fit(dataset).calibration
        with np.errstate(all="ignore"):
            scatter = Scatter.about(dataset, found.estimate(dataset.X))
            return tuple(sorted({*suspect_targets(scatter, 0), *isolated_targets(scatter)}))

    @cached_property
    def _support(self) -> Support:
        used = [item.symbol for item in self.dataset.inputs]
        return Support.of(self.dataset, used, (step.name for step in self.calibration.steps))

    def model(self, name: str) -> Model:
        found, form, support = self.calibration, self.recipe.form, self._support
        output = support.output
        wanted = [output.symbol, *(symbol for check in form.checks for symbol in check.symbols)]
        steps = [
            replace(step, unit=output.unit) if step.name == output.symbol else step
            for step in steps_for(found.steps, wanted)
        ]
        original = form.original.provenance if form.original else Provenance()
        how = "robust least squares (Tukey's biweight)" if found.robust else "least squares"
        how = "maximum likelihood" if self.dataset.target.is_outcome else how
        what = f"{form.text}, recalibrated" if form.original else "A given equation, fitted"
        provenance = Provenance(
            method=f"{what} by {how}",
            version=__version__,
            citation=original.citation,
            evidence=original.evidence,
            holds_rows=original.holds_rows,
            weaknesses=(*found.weaknesses, *self._inherited(original)),
            notes=tuple(self._notes()),
            given=form.text,
            constants=found.constants,
            rss=None if self.dataset.target.is_outcome else found.rss,
            uncertainty=found.basis,
        )
        model = Model(
            name=name,
            inputs=tuple(support.inputs),
            steps=(*steps, *support.steps),
            output=output,
            checks=(*form.checks, *support.checks),
            provenance=provenance,
        )
        return with_record(
            model, self.dataset, self.recipe, {"robust": True} if found.robust else {}
        )

    def _inherited(self, original: Provenance) -> Sequence[str]:
        if original.data_hash != data_hash(self.dataset):
            return () if original.rows else original.weaknesses
        return ["The model was first fitted to these same rows, so the held-out scores flatter it."]

    def _notes(self) -> Iterator[str]:
        weights = self.calibration.solution.problem.loss.weights
        if rows := self.dataset.row_numbers[weights == 0].tolist():
            yield f"The robust fit gives no weight to rows {listed(rows, 20)}."
        if len(rows) > _MOST_MISTAKES * len(weights) + 1:
            yield (
                "That is too many to be mistakes. If the scatter grows with the result, put its "
                "logarithm on the left side instead."
            )


def _rows(dataset: Dataset) -> Rows:
    weights = np.ones(len(dataset)) if dataset.weights is None else dataset.weights
    groups = None if dataset.groups is None else np.unique(dataset.groups, return_inverse=True)[1]
    return Rows(dataset.X, dataset.y, weights, groups)


def in_terms_of(form: Form, dataset: Dataset, table: Table) -> tuple[Form, Dataset]:
    """The dataset of the form's columns, in its symbols and units, less the rows it cannot use."""
    rows, X, inputs = dataset.table_rows, dataset.X.copy(), []
    for at, (own, item) in enumerate(zip(form.inputs, dataset.inputs, strict=True)):
        if form.original and own.categories:
            met = set(map(category_key, item.categories))
            unmet = (name for name in own.categories if category_key(name) not in met)
            item = replace(item, categories=(*item.categories, *unmet))
        elif form.original:
            X[:, at] = argument_values(table.column(form.columns[at]), own)[rows]
            item = replace(item, unit=own.unit or item.unit)
        inputs.append(replace(item, symbol=own.symbol))
    measured, y = table.column(form.target), dataset.y
    output = replace(dataset.output, symbol=form.output)
    if dataset.target.is_outcome:
        form = as_log_odds(form)
    elif form.original and form.original.output.unit:
        output = replace(output, unit=form.original.output.unit)
        y = np.where(dataset.measured, argument_values(measured, output)[rows], y)
    form, scale = form.over(inputs), LOG if form.is_logarithmic else dataset.target
    dataset = replace(dataset, inputs=form.inputs, output=output, target=scale, X=X, y=y)
    return form, without_rows(dataset, measured, _unusable(form, dataset, table))


def _unusable(form: Form, dataset: Dataset, table: Table) -> dict[int, str]:
    """The reason, by each row's position."""
    reasons = {}
    if form.original:
        said = form.original.assess(table)
        reasons = {
            at: "is in a row that the model refuses:" + words.removeprefix(REFUSED).rstrip(".")
            for at, row in enumerate(dataset.table_rows.tolist())
            if (words := said.status[row]).startswith(REFUSED)
            and (form.checks or np.isnan(said.raw[row]))
        }
    measured = form.measured(dataset.X, dataset.y)
    for at in least_squares(form).undefined(_rows(dataset)._replace(y=measured)).tolist():
        reasons.setdefault(at, "is in a row where the equation has no value")
    for at in np.flatnonzero(np.isnan(measured)).tolist():
        reasons.setdefault(at, "gives the left side no value")
    return reasons
