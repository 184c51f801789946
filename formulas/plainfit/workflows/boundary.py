"""The boundary between yes and no: its two inputs, and its function."""

from collections.abc import Sequence

from plainfit.assessment.explanation.importance import permutation_importance
from plainfit.errors import OptionError
from plainfit.fitting.data.dataset import Dataset
from plainfit.fitting.outcomes.boundary import boundary_model, numeric_input, with_boundary
from plainfit.fitting.settings import check_setting
from plainfit.model import Input, Model, symbols_read
from plainfit.options import option
from plainfit.printing.excel import check_function_name, function_name_for
from plainfit.workflows.load import ModelSource, load


def boundary(model: ModelSource, solve_for: str, *, name: str | None = None) -> Model:
    """The input `solve_for` at which `model`, of a yes/no target, gives a chosen probability.

    The result is a Model called `name`. Its arguments are the other inputs that the equation uses,
    and then the probability.
    """
    source = load(model)
    item = numeric_input(source.inputs, solve_for)
    name = name or function_name_for(f"{source.name} {item.symbol} at")
    check_function_name(name)
    return boundary_model(source, item, name)


def named_axes(dataset: Dataset, names: Sequence[str], probability: float | None) -> list[str]:
    """The symbols of the inputs that `names` gives, checked before any fitting."""
    if not dataset.target.is_outcome and (names or probability is not None):
        raise OptionError(
            f"{option('boundary' if names else 'probability')} needs a yes/no target."
        )
    if probability is not None:
        check_setting("probability", probability, 0.001, 0.999)
    names = names.split(",") if isinstance(names, str) else names
    symbols = [numeric_input(dataset.inputs, name).symbol for name in names]
    if names and not len(symbols) == len(set(symbols)) == 2:
        raise OptionError(f"{option('boundary')} takes two inputs: one across, and then one up.")
    return symbols


def with_axes(
    model: Model, dataset: Dataset, symbols: Sequence[str], probability: float | None
) -> Model:
    """With its chart's inputs, and the function of the upright one if that can be solved for."""
    inputs = {item.symbol: item for item in model.inputs}
    axes = [inputs[symbol] for symbol in symbols] or _leading(model, dataset)
    if not axes:
        return model
    solved = with_boundary(model, axes[-1], probability or 0.5)
    if not (solved or symbols) and (solved := with_boundary(model, axes[0], probability or 0.5)):
        axes.reverse()
    note = (
        f"{model.name}_BOUNDARY gives the {solved.other_outputs[-1].label}, and an error where "
        "that lies beyond the data."
        if solved
        else f"The model cannot be solved for {axes[-1].title}, so its boundary has no function."
    )
    model = solved or model
    notes = (*model.provenance.notes, note)
    return model.with_provenance(boundary=tuple(i.symbol for i in axes), notes=notes)


def _leading(model: Model, dataset: Dataset) -> list[Input]:
    """The two numeric inputs that matter most. A demand, which raises the probability, is last."""
    rises = permutation_importance(model.raw, dataset.X, dataset.y, model.target)
    used = symbols_read(model.equation)
    numeric = [
        n for n, item in enumerate(model.inputs) if item.symbol in used and not item.categories
    ]
    leading = sorted(numeric, key=lambda n: -rises[n])[:2]
    centred = dataset.y - dataset.y.mean()
    return [model.inputs[n] for n in sorted(leading, key=lambda n: dataset.X[:, n] @ centred > 0)]
