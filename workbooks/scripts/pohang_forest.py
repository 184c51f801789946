"""The catalogue's SETTLEMENT_POHANG_FOREST: a forest on the chapter's 80 training rows."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from plainfit.catalogue import load_entry
from plainfit.files import write_whole
from plainfit.fitting.baselines.trees.forest import Forest
from plainfit.fitting.data.selection import select_dataset
from plainfit.fitting.equation import assemble
from plainfit.fitting.training import data_hash, stored
from plainfit.measures import score
from plainfit.model import Example, Model
from plainfit.model.file import to_json
from plainfit.tables import read_table

NAME = "SETTLEMENT_POHANG_FOREST"
DATA = Path(__file__).resolve().parents[1] / "pohang.csv"
TEST_BOREHOLE = "BH-A-5"
SEED = 1  # the chapter's Table 3
EXAMPLE_ROWS = (0, 4, 50)


def pohang_forest() -> Model:
    """Its inputs, ranges, caution, citation and weaknesses are those of the chapter's tree."""
    tree, table = load_entry("SETTLEMENT_POHANG_REPTREE"), read_table(DATA)
    dataset = select_dataset(table, target="settlement_mm", inputs=[i.symbol for i in tree.inputs])
    X, y = dataset.X, dataset.y
    training = np.array(table.column("borehole").texts) != TEST_BOREHOLE
    forest = Forest(max_features=3, random_state=SEED).fit(X[training], y[training])
    model = assemble(forest.equation_, name=NAME, inputs=tree.inputs, output=tree.output)
    predicted, unit = forest.predict(X), tree.output.unit
    fitted, tested = (score(y[rows], predicted[rows]) for rows in (training, ~training))
    note = (
        "The chapter prints no forest, so this one is grown again by scikit-learn, with 100 trees "
        f"and 3 of the 4 inputs tried at a split. Its correlations are {fitted['r']:.4f} in "
        f"training and {tested['r']:.4f} on borehole {TEST_BOREHOLE}."
    )
    examples = [
        Example(
            inputs=tuple(X[row].tolist()),
            values={tree.output.symbol: round(float(predicted[row]), 6)},
            source="scikit-learn's own prediction",
        )
        for row in EXAMPLE_ROWS
    ]
    return replace(
        model,
        description=tree.description.replace("a REP tree", "a random forest"),
        steps=tuple(replace(step, unit=unit) for step in model.steps),
        other_outputs=tuple(replace(output, unit=unit) for output in model.other_outputs),
        checks=tree.checks,
        examples=(*examples, *(example for example in tree.examples if example.refused)),
        provenance=replace(
            model.provenance,
            method="Random forest on 80 layers",
            citation=tree.provenance.citation,
            evidence="reconstructed",
            weaknesses=tree.provenance.weaknesses,
            notes=(note,),
            data=DATA.name,
            data_hash=data_hash(dataset.take(np.flatnonzero(training))),
            rows=int(training.sum()),
            settings={"model": "forest", "n_estimators": 100, "max_features": 3},
            seed=SEED,
            validation=f"borehole: {TEST_BOREHOLE}, as in the chapter",
            training_scores=stored(fitted),
            held_out_scores=stored(tested),
        ),
    )


def build(folder: Path) -> None:
    write_whole(folder / f"{NAME}.json", to_json([pohang_forest()]).encode())
