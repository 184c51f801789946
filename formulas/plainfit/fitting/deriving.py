"""A search that also sees derived inputs, and whose function still takes the raw columns."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, replace

import numpy as np

from plainfit.errors import OptionError
from plainfit.expression import Floats, Mask, Symbol, evaluate, substitute
from plainfit.expression.names import symbols_for
from plainfit.fitting.data.dataset import Dataset
from plainfit.fitting.data.selection import Trend, without_rows
from plainfit.fitting.equation import measured_input
from plainfit.fitting.equations.given.derived import Derived
from plainfit.fitting.equations.given.form import coded
from plainfit.fitting.training import Fitted, Recipe, data_hash
from plainfit.model import Input, Model, Step, steps_for, symbols_read
from plainfit.model.binder import Binder
from plainfit.tables import CellProblem, Table


@dataclass(frozen=True)
class Derivation:
    """`steps` give `inputs` from a dataset's own, of which the search sees those in `seen`."""

    raw: tuple[Input, ...]
    seen: tuple[int, ...]
    inputs: tuple[Input, ...]
    steps: tuple[Step, ...]

    @classmethod
    def of(
        cls,
        derived: Derived,
        dataset: Dataset,
        table: Table,
        hidden: Container[str],
        trends: Mapping[str, Trend],
    ) -> "Derivation":
        """`hidden` are the headings of the columns that only the derivations read."""
        columns = Binder(dataset.inputs).columns(table)
        own = {name: dataset.inputs[columns.index(c)] for name, c in derived.columns.items()}
        for item in (item for item in own.values() if item.trend):
            raise OptionError(
                f"No trend in {item.title} can be guaranteed, since an input is derived from it."
            )
        taken = [dataset.output.symbol, *(item.symbol for item in dataset.inputs)]
        symbols = dict(zip(derived.lines, symbols_for(derived.lines, taken), strict=True))
        names = symbols | {name: item.symbol for name, item in own.items()}
        meaning = {name: Symbol(symbol) for name, symbol in names.items()}
        categories = {item.symbol: item.categories for item in dataset.inputs}
        steps = [
            Step(symbols[name], coded(substitute(node, meaning), categories), "Derived input")
            for name, node in derived.compared().items()
        ]
        inputs = [
            Input(symbol=s, label=name, trend=trends.get(name)) for name, s in symbols.items()
        ]
        seen = [at for at, column in enumerate(columns) if column.heading not in hidden]
        return cls(dataset.inputs, tuple(seen), tuple(inputs), tuple(steps))

    def matrix(self, X: Floats) -> Floats:
        known = {item.symbol: column for item, column in zip(self.raw, X.T, strict=True)}
        for step in self.steps:
            known[step.name] = evaluate(step.expression, known)
        return np.column_stack([X[:, self.seen], *(known[step.name] for step in self.steps)])

    def widened(self, dataset: Dataset) -> Dataset:
        inputs = (*(self.raw[at] for at in self.seen), *self.inputs)
        return replace(dataset, inputs=inputs, X=self.matrix(dataset.X))

    def where_defined(self, dataset: Dataset, table: Table, target: str) -> Dataset:
        undefined = np.isnan(self.matrix(dataset.X)[:, len(self.seen) :])
        reasons = {
            int(row): f"is in a row where {self.inputs[at].title} has no value"
            for row, at in np.argwhere(undefined)[::-1]
        }
        return without_rows(dataset, table.column(target), reasons)


@dataclass(frozen=True, kw_only=True, eq=False)
class DerivingRecipe(Recipe):
    derivation: Derivation

    def check(self, dataset: Dataset) -> None:
        super().check(self.derivation.widened(dataset))

    def fit(self, dataset: Dataset) -> "DerivingFit":
        inner = super().fit(self.derivation.widened(dataset))
        return DerivingFit(inner, dataset.take(dataset.trusted), self)


@dataclass(frozen=True, eq=False)
class DerivingFit:
    inner: Fitted
    dataset: Dataset
    recipe: DerivingRecipe

    @property
    def interrupted(self) -> bool:
        return self.inner.interrupted

    def raw(self, X: Floats) -> Floats:
        wide = self.recipe.derivation.matrix(X)
        result = self.inner.raw(np.nan_to_num(wide))
        return np.where(np.isnan(wide).any(axis=1), np.nan, result)

    def raw_by_size(self, X: Floats) -> dict[tuple[int, float], Floats]:
        return self.inner.raw_by_size(self.recipe.derivation.matrix(X))

    def refuses(self, X: Floats, raw: Floats) -> Mask:
        return self.inner.refuses(self.recipe.derivation.matrix(X), raw)

    def suspects(self, dataset: Dataset) -> tuple[CellProblem, ...]:
        return self.inner.suspects(self.recipe.derivation.widened(dataset))

    def model(self, name: str) -> Model:
        """The derived inputs become steps, and their ranges become checks."""
        model, derivation = self.inner.model(name), self.recipe.derivation
        derived = {item.symbol for item in derivation.inputs}
        ranges = [c for c in model.all_checks if c not in model.checks and derived & {*c.symbols}]
        checks = (*ranges, *model.checks)
        read = symbols_read(model.steps) | {symbol for check in checks for symbol in check.symbols}
        steps = (*steps_for(derivation.steps, read), *model.steps)
        used = symbols_read(steps_for(steps, [model.output.symbol]))
        inputs = [
            replace(measured_input(item, x), unused=not (item.symbol in used or item.categories))
            for item, x in zip(derivation.raw, self.dataset.X.T, strict=True)
        ]
        provenance = replace(model.provenance, data_hash=data_hash(self.dataset), importances={})
        return replace(
            model, inputs=tuple(inputs), steps=steps, checks=checks, provenance=provenance
        )
