"""The catalogue's SETTLEMENT_POHANG: the default fit to the chapter's 80 training rows."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from plainfit.catalogue import load_entry
from plainfit.files import write_whole
from plainfit.fitting.data.selection import select_dataset
from plainfit.fitting.training import Recipe
from plainfit.fitting.validation.held_out import fit_validated
from plainfit.measures import score
from plainfit.model import Example, Model
from plainfit.model.file import to_json
from plainfit.tables import read_table

NAME = "SETTLEMENT_POHANG"
DATA = Path(__file__).resolve().parents[1] / "pohang.csv"
TEST_BOREHOLE = "BH-A-5"
EXAMPLE_ROWS = (0, 4, 50)


def pohang_equation() -> Model:
    """Its names, units, caution, citation and weaknesses are those of the chapter's tree."""
    tree = load_entry("SETTLEMENT_POHANG_REPTREE")
    symbols = [item.symbol for item in tree.inputs]
    layers = select_dataset(
        read_table(DATA), target="settlement_mm", inputs=symbols, group="borehole"
    )
    # The data go against the trends that the tree's entry expects, so none is imposed.
    inputs = tuple(replace(item, trend=None) for item in tree.inputs)
    layers = replace(layers, inputs=inputs, output=tree.output)
    training, test = (
        layers.take(np.flatnonzero((layers.groups == TEST_BOREHOLE) == held))
        for held in (False, True)
    )
    model = fit_validated(training, Recipe("auto"), NAME).model
    tested = score(test.y, model.raw(test.X))
    every = score(layers.y, fit_validated(layers, Recipe("auto"), NAME).held_out)
    note = (
        f"On borehole {TEST_BOREHOLE}, which the fit never saw, r is {tested['r']:.4f} and RMSE "
        f"{tested['rmse']:.4f} mm. Leaving out "
        f"each of the five boreholes in turn, r is {every['r']:.4f} and RMSE "
        f"{every['rmse']:.4f} mm."
    )
    examples = [
        Example(
            inputs=tuple(training.X[row].tolist()),
            values={tree.output.symbol: round(float(model.raw(training.X)[row]), 6)},
            source="plainfit's own value when it fitted this equation",
        )
        for row in EXAMPLE_ROWS
    ]
    return replace(
        model,
        description=tree.description.replace("a REP tree", "a fitted equation"),
        inputs=tuple(
            replace(fitted, trend=stated.trend)
            for fitted, stated in zip(model.inputs, tree.inputs, strict=True)
        ),
        checks=(*tree.checks, *model.checks),
        examples=(*examples, *(example for example in tree.examples if example.refused)),
        provenance=replace(
            model.provenance,
            citation=tree.provenance.citation,
            weaknesses=(*tree.provenance.weaknesses, *model.provenance.weaknesses),
            notes=(note, *model.provenance.notes),
        ),
    )


def build(folder: Path) -> None:
    write_whole(folder / f"{NAME}.json", to_json([pohang_equation()]).encode())
