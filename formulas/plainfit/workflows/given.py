"""What `equation` and `derive` name, found in the table, the catalogue and the user's files."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from plainfit.errors import OptionError
from plainfit.fitting.calibrating import in_terms_of
from plainfit.fitting.data.columns import named_columns
from plainfit.fitting.data.dataset import Dataset
from plainfit.fitting.data.selection import Trend, select_dataset
from plainfit.fitting.deriving import Derivation, DerivingRecipe
from plainfit.fitting.equations.given.derived import read_derived
from plainfit.fitting.equations.given.form import Bound, Form
from plainfit.fitting.equations.given.lines import LineReader
from plainfit.fitting.equations.given.reading import typed_form
from plainfit.fitting.equations.given.recalibration import model_form
from plainfit.fitting.training import Recipe
from plainfit.notation.paper import LogBase
from plainfit.options import option
from plainfit.tables import Table
from plainfit.workflows.load import ModelSource, file_of, load


@dataclass(frozen=True, kw_only=True)
class Given:
    """The keywords of `fit` that go with `equation`."""

    start: Mapping[str, float] = field(default_factory=dict)
    bound: Mapping[str, Bound] = field(default_factory=dict)
    refit: Sequence[str] = ()
    robust: bool = False
    derive: Sequence[str] = ()
    log: LogBase | None = None

    def alone(self) -> "Given":
        """Itself, where there is no equation."""
        for name in ("start", "bound", "refit", "robust"):
            if getattr(self, name):
                raise OptionError(f"{option(name)} goes with {option('equation')}.")
        return self

    def forms(
        self,
        sources: Sequence[ModelSource],
        table: Table,
        target: str | None,
        log_target: bool | None,
    ) -> list[Form]:
        """Of one target. Each takes the starts and bounds of its own constants."""
        forms = [self._unguided(source, table, target, log_target) for source in sources]
        if not forms:
            self.alone()
        if len({form.target for form in forms}) > 1:
            raise OptionError("The equations must all give the same column.")
        names = {name for form in forms for name in form.names}
        return [form.guided(self.start, self.bound, names - {*form.names}) for form in forms]

    def _unguided(
        self, source: ModelSource, table: Table, target: str | None, log_target: bool | None
    ) -> Form:
        """An equation that is all numbers is recalibrated, as a model is."""
        refit = [self.refit] if isinstance(self.refit, str) else self.refit
        recalibrated = partial(model_form, table=table, refit=refit, log_target=bool(log_target))
        if not is_typed(source):
            return recalibrated(load(source), target=target)
        form = typed_form(
            str(source),
            table,
            target=target,
            derive=self.derive,
            log=self.log,
            log_target=bool(log_target),
            declared=[*self.start, *self.bound],
        )
        if form.unknowns and refit:
            raise OptionError(
                f"{', '.join(form.names)} will be fitted anyway, so leave out {option('refit')}."
            )
        if not form.unknowns:
            notice = (
                "The equation has no constant, so one factor is fitted. To fit a number, write a "
                "name in its place."
            )
            own = recalibrated(form.printed(table), target=form.target)
            form = replace(own, text=form.text, checks=(), notices=(notice,) * (not refit))
        return form


def required_target(target: str | None) -> str:
    if target is None:
        raise OptionError(
            f"Name the column to predict with {option('target')}, or give {option('equation')}."
        )
    return target


def with_derivation(recipe: Recipe, derivation: Derivation | None) -> Recipe:
    return DerivingRecipe(**vars(recipe), derivation=derivation) if derivation else recipe


def is_typed(source: ModelSource) -> bool:
    """Whether it is an equation's text, and not a model, its file or its name in the catalogue."""
    return isinstance(source, str) and not (file_of(source) or re.fullmatch(r"\s*\w+\s*", source))


def given_dataset(
    form: Form, table: Table, inputs: Sequence[str] | None = None, **selection: Any
) -> tuple[Form, Dataset]:
    """The form with its arguments in the order of `inputs`, and the rows that it can use."""
    if inputs is not None:
        named = named_columns(table, [inputs] if isinstance(inputs, str) else inputs)
        if sorted(order := [column.heading for column in named]) != sorted(form.columns):
            raise OptionError(
                f"{option('inputs')} only orders the equation's own: {', '.join(form.columns)}."
            )
        own = tuple(form.inputs[form.columns.index(heading)] for heading in order)
        form = replace(form, inputs=own, columns=tuple(order))
    dataset = select_dataset(
        table,
        target=form.target,
        inputs=(),
        needed=form.columns,
        fewest=len(form.unknowns) + 1,
        **selection,
    )
    form, dataset = in_terms_of(form, dataset, table)
    return form, replace(dataset, notices=(*dataset.notices, *form.notices))


def derived_dataset(
    table: Table,
    given: Given,
    *,
    target: str,
    inputs: Sequence[str] | None,
    increasing: Sequence[str],
    decreasing: Sequence[str],
    **selection: Any,
) -> tuple[Dataset, Derivation | None]:
    """As `select_dataset`, with the columns that the derived inputs read among its own."""
    derived = read_derived(given.derive, LineReader(table, given.log))

    def split(names: Sequence[str]) -> tuple[list[str], list[str]]:
        """The derived inputs, and the rest, whose commas may be a heading's own."""
        pieces = [
            p for name in ([names] if isinstance(names, str) else names) for p in name.split(",")
        ]
        own = [piece.strip() for piece in pieces if piece.strip() in derived.lines]
        return own, [piece for piece in pieces if piece.strip() not in own]

    (rising, increasing), (falling, decreasing) = split(increasing), split(decreasing)
    for name in set(rising) & set(falling):
        raise OptionError(f"{name} cannot be both increasing and decreasing.")
    named = None if inputs is None else split(inputs)[1]
    needed = [column.heading for column in derived.columns.values()]
    dataset = select_dataset(
        table,
        target=target,
        inputs=named,
        needed=needed,
        increasing=increasing,
        decreasing=decreasing,
        **selection,
    )
    if not derived.lines:
        return dataset, None
    seen = needed if named is None else [column.heading for column in named_columns(table, named)]
    trends: dict[str, Trend] = dict.fromkeys(rising, "increasing")
    trends |= dict.fromkeys(falling, "decreasing")
    derivation = Derivation.of(derived, dataset, table, set(needed) - set(seen), trends)
    return derivation.where_defined(dataset, table, target), derivation
