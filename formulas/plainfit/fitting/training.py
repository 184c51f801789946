"""One fit of one kind of model to a dataset, and the Model that it gives in the user's terms."""

import hashlib
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from plainfit.errors import OptionError, TableError
from plainfit.expression import (
    Floats,
    Mask,
    Node,
    Symbol,
    evaluate,
    format_number,
    size,
    substitute,
    to_text,
)
from plainfit.expression.names import distinct
from plainfit.fitting.data.dataset import FEWEST_ROWS, Dataset, design, design_columns
from plainfit.fitting.data.outcomes import check_cases, outcome_weaknesses
from plainfit.fitting.data.rows import Rows, averaged_replicates
from plainfit.fitting.data.smoother import Smoother, beyond_bounds
from plainfit.fitting.equation import (
    RESULT,
    Equation,
    assemble,
    column_symbol,
    columns_of,
    result_of,
)
from plainfit.fitting.front import written_out
from plainfit.fitting.kinds import DEFAULT_KIND, make_regressor
from plainfit.fitting.support import Support, is_category
from plainfit.measures import Target
from plainfit.measures.scores import stored
from plainfit.model import FrontPoint, Input, Model, Output, Step, symbols_read
from plainfit.tables import CellProblem

if TYPE_CHECKING:
    from plainfit.fitting.regressor import Regressor

_LEAST_WEIGHT_OF_BOUND = 0.1
_FEWEST_DIGITS = 3
_FEWEST_IN_FOLD = 5
_EXPLAINED = 0.2  # of the measured value
_DIRECTIONS = {"increasing": 1, "decreasing": -1, None: 0}


class Fitted(Protocol):
    """What validation needs of any fit: see `Fit`. Its `recipe` is the one for its folds."""

    @property
    def dataset(self) -> Dataset: ...
    @property
    def recipe(self) -> "Recipe": ...
    @property
    def interrupted(self) -> bool: ...
    def raw(self, X: Floats) -> Floats: ...
    def raw_by_size(self, X: Floats) -> dict[tuple[int, float], Floats]: ...
    def refuses(self, X: Floats, raw: Floats) -> Mask: ...
    def suspects(self, dataset: Dataset) -> tuple[CellProblem, ...]: ...
    def model(self, name: str) -> Model: ...


@dataclass(frozen=True)
class Recipe:
    """Everything about a fit but its data."""

    kind: str = DEFAULT_KIND
    settings: Mapping[str, Any] = field(default_factory=dict)
    seed: int = 0

    def __post_init__(self) -> None:
        if not (isinstance(self.seed, int | np.integer) and 0 <= self.seed < 2**32):
            raise OptionError(f"The seed must be a whole number from 0 to {2**32 - 1}.")

    @property
    def fewest_rows(self) -> int:
        return FEWEST_ROWS

    @property
    def fewest_in_fold(self) -> int:
        return _FEWEST_IN_FOLD

    def folds(self, dataset: Dataset) -> int | None:
        """How many, if the usual number will not do."""
        return None

    def check(self, dataset: Dataset) -> None:
        """Refuse what cannot be fitted, and do any slow importing."""
        self.regressor(dataset)

    def fit(self, dataset: Dataset) -> Fitted:
        return fit_rows(dataset, self)

    def regressor(self, dataset: Dataset) -> "Regressor":
        """Unfitted. Settings and trends that the kind does not have are refused here."""
        inputs, settings = dataset.inputs, dict(self.settings)
        monotone = tuple(_DIRECTIONS[inputs[index].trend] for index, _ in design_columns(inputs))
        if type(most := settings.get("pick_size")) is int and most > 0:
            settings["pick_size"] = max(1, most - dataset.target.added_size)
        return make_regressor(self.kind, settings, int(self.seed), monotone, dataset.target)


@dataclass(frozen=True, eq=False)
class Fit:
    """A fitted regressor and its rows. It predicts without building a Model, which folds skip."""

    regressor: "Regressor"
    dataset: Dataset
    recipe: Recipe

    @property
    def interrupted(self) -> bool:
        return bool(getattr(self.regressor, "interrupted_", False))

    def raw(self, X: Floats) -> Floats:
        """The bare equation, in the target's unit. NaN where it is undefined."""
        return self.dataset.target.restored(self.regressor.estimate(design(self.dataset.inputs, X)))

    def raw_by_size(self, X: Floats) -> dict[tuple[int, float], Floats]:
        """As `raw`, for each equation of the front, by its size and its training error."""
        front = self.regressor.unrounded_.choices if self.regressor.is_formula else None
        target, columns = self.dataset.target, design(self.dataset.inputs, X)
        found = {}
        for one in front.rows if front else ():
            product = target.as_product(written_out(one.steps), _FEWEST_DIGITS)
            own = one.size + target.added_size if product is None else size(product)
            found[own, one.rmse] = target.restored(result_of(one.steps, columns))
        return found

    def refuses(self, X: Floats, raw: Floats) -> Mask:
        """The rows that the Model's checks would refuse."""
        found = self.regressor.unrounded_ if self.regressor.is_formula else None
        return self._support(found).refuses(X, raw)

    def suspects(self, dataset: Dataset) -> tuple[CellProblem, ...]:
        """Its suspects, less any target that this fit predicts without having seen it."""
        if dataset.trusted.all():
            return dataset.suspects
        own = dataset.take(dataset.suspect)
        close = own.row_numbers[np.abs(self.raw(own.X) - own.y) < _EXPLAINED * np.abs(own.y)]
        heading = dataset.output.heading
        return tuple(p for p in dataset.suspects if p.column != heading or p.row not in close)

    def _support(self, equation: Equation | None) -> Support:
        """Without an equation, every input counts as used."""
        inputs, steps = self.dataset.inputs, equation.steps if equation else ()
        read = symbols_read(steps)
        used = {
            inputs[index].symbol
            for column, (index, _) in enumerate(design_columns(inputs))
            if not equation or column_symbol(column).name in read
        }
        return Support.of(self.dataset, used, (step.name for step in steps))

    def model(self, name: str) -> Model:
        dataset, inputs = self.dataset, self.dataset.inputs
        found = self.regressor.equation_
        columns = [_column(inputs[index], code) for index, code in design_columns(inputs)]
        equation = _in_own_unit(found, dataset.target, dataset.output)
        if self.regressor.is_formula and (product := _power_law(found.steps, dataset)) is not None:
            equation = replace(found, steps=(Step(RESULT, product, dataset.output.title),))
        support = self._support(equation)
        model = assemble(
            equation,
            name=name,
            inputs=support.inputs,
            output=support.output,
            columns=columns,
        )
        provenance = replace(
            model.provenance,
            front=_unlinked(model.provenance.front, found, dataset, [c for _, c in columns]),
            size_setting=self.regressor.size_setting,
        )
        steps, checks = (*model.steps, *support.steps), tuple(support.checks)
        model = replace(model, steps=steps, checks=checks, provenance=provenance)
        return with_record(
            model, dataset, self.recipe, _plain_settings(self.regressor, self.recipe)
        )


def with_record(
    model: Model, dataset: Dataset, recipe: Recipe, settings: Mapping[str, Any]
) -> Model:
    """`model` with what it was fitted to, and how well it fits that."""
    raw = model.raw(dataset.X)
    provenance = replace(
        model.provenance,
        data=dataset.source,
        data_hash=data_hash(dataset),
        rows=len(dataset.y),
        target=dataset.target.key,
        settings={"model": recipe.kind, **settings},
        seed=int(recipe.seed),
        training_scores=stored(dataset.scores(raw)),
    )
    what = dataset.output.heading
    if dataset.target.is_outcome:
        what = f"The probability that {dataset.output.title} is {dataset.outcomes[1]}"
        used = symbols_read(model.equation) & {item.symbol for item in model.inputs}
        weaknesses = (*provenance.weaknesses, *outcome_weaknesses(dataset, raw, len(used)))
        provenance = replace(provenance, outcomes=dataset.outcomes, weaknesses=weaknesses)
    description = f"{what}, fitted to {len(dataset.y):,} rows."
    return replace(model, description=description, provenance=provenance)


def fit_rows(dataset: Dataset, recipe: Recipe) -> Fit:
    """Fit the rows that are trusted. A bound says only which side of it the truth lies on."""
    dataset = dataset if dataset.trusted.all() else dataset.take(dataset.trusted)
    X, y, sides = dataset.design, dataset.target.scaled(dataset.y), dataset.sides
    signed = bool(dataset.target.function)  # a logarithm can be negative even where none is yet
    groups = None if dataset.groups is None else np.unique(dataset.groups, return_inverse=True)[1]
    regressor, own = recipe.regressor(dataset), 1.0 if dataset.weights is None else dataset.weights

    def fit(values: Floats, weights: Floats) -> None:
        rows = Rows(X, values, own * weights, groups)
        # An outcome that is repeated is new evidence.
        rows = rows.take(slice(None)) if dataset.target.is_outcome else averaged_replicates(rows)
        uneven = rows.weights if np.ptp(rows.weights) else None
        regressor.fit(rows.X, rows.y, uneven, rows.groups, signed)

    if not sides.any():
        fit(y, np.ones(len(y)))
        return Fit(regressor, dataset, recipe)
    # A black box cannot extend a trend past the bounds, so it must be told what lies there.
    least, rounds = (_LEAST_WEIGHT_OF_BOUND, 2) if regressor.is_formula else (1.0, 1)
    predicted = Smoother.of(X, y).robust(y, sides)
    for _ in range(rounds):
        values, weights = beyond_bounds(y, sides, predicted, least)
        fit(values, weights)
        predicted = regressor.estimate(X)
        predicted = np.where(np.isfinite(predicted), predicted, values)
    return Fit(regressor, dataset, recipe)


def check_fittable(dataset: Dataset, fewest: int = FEWEST_ROWS) -> None:
    y, title = dataset.y, dataset.output.title
    if len(y) < fewest:
        raise TableError(f"A fit needs at least {fewest} usable rows, but has {len(y)}.")
    if dataset.target.is_outcome:
        check_cases(dataset)
    if y.min() == y.max():
        value = format_number(float(y[0]))
        raise TableError(f"{title} is {value} in every row, so there is nothing to fit.")


def data_hash(dataset: Dataset) -> str:
    """SHA-256 of the numbers that were fitted, whatever kind of file they came from."""
    weights = [] if dataset.weights is None else [dataset.weights]
    numbers = np.column_stack([dataset.X, dataset.y, *weights]).astype("<f8")
    return hashlib.sha256(numbers.tobytes()).hexdigest()


def _column(item: Input, code: int | None) -> tuple[str, Node]:
    return item.symbol, Symbol(item.symbol) if code is None else is_category(item, code)


def _in_own_unit(equation: Equation, target: Target, output: Output) -> Equation:
    """With a last step that takes the result from the scale on which it was fitted."""
    if not target.function:
        return equation
    (name,) = distinct([f"{target.key}_{output.symbol}"], (step.name for step in equation.steps))
    steps = [
        Step(name, step.expression, target.describe(output.title))
        if step.name == RESULT
        else replace(step, expression=substitute(step.expression, {RESULT: Symbol(name)}))
        for step in equation.steps
    ]
    others = [replace(other, unit=target.function) for other in equation.other_outputs]
    result = Step(RESULT, target.unlinked(Symbol(name)), output.title, output.unit)
    return replace(equation, steps=(*steps, result), other_outputs=tuple(others))


def _power_law(steps: Sequence[Step], dataset: Dataset) -> Node | None:
    """A sum of logarithms as the product that it stands for, in no more digits than it needs."""
    target = dataset.target
    if not target.function or target.as_product(whole := written_out(steps)) is None:
        return None
    rows = Rows(dataset.design, target.scaled(dataset.y), np.ones(len(dataset)))
    exact = result_of(steps, rows.X)
    for digits in range(_FEWEST_DIGITS, 16):
        product = target.as_product(whole, digits) or whole
        misses = target.scaled(evaluate(product, columns_of(rows.X))) - exact
        if np.abs(misses).max() <= 3 * rows.tolerance(rows.rmse(exact)):
            return product
    return None


def _unlinked(
    points: tuple[FrontPoint, ...], found: Equation, dataset: Dataset, columns: Sequence[Node]
) -> tuple[FrontPoint, ...]:
    """The front's equations as they give the target in its own unit."""
    if not (found.choices and dataset.target.function):
        return points
    sources = {column_symbol(index).name: node for index, node in enumerate(columns)}
    wholes = (
        _power_law(one.steps, dataset) or dataset.target.unlinked(written_out(one.steps))
        for one in found.choices.rows
    )
    unlinked = (
        replace(point, size=size(whole), equation=to_text(substitute(whole, sources)))
        for point, whole in zip(points, wholes, strict=True)
    )
    return tuple(sorted(unlinked, key=lambda point: point.size))


def _plain_settings(regressor: "Regressor", recipe: Recipe) -> dict[str, Any]:
    def plain(value: Any) -> Any:
        value = value.item() if isinstance(value, np.generic) else value
        if isinstance(value, tuple | list):
            return list(map(plain, value))
        finite = isinstance(value, float) and math.isfinite(value)
        return value if finite or isinstance(value, int | str | None) else str(value)

    settings = regressor.settings | dict(recipe.settings)
    return {k: plain(v) for k, v in settings.items() if k not in ("random_state", "monotone")}
