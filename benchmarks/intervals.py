"""How often the 90 % interval covers rows that neither the fit nor the interval ever saw.

python benchmarks/intervals.py [KIND]...
"""

import sys

from suite import fold_numbers, suite_tables  # isort: skip

import numpy as np

from plainfit.fitting.data.selection import select_dataset
from plainfit.fitting.training import Recipe
from plainfit.fitting.validation.held_out import fit_validated
from plainfit.model import LOWER, UPPER
from plainfit.tables import read_table


def held_out_rows(kind, X, y):
    """For each row: covered by the raw bounds, refused, and cautioned as an unusual combination."""
    table = read_table({f"x{n}": column for n, column in enumerate(X.T)} | {"y": y})
    dataset, folds, found = select_dataset(table, target="y"), fold_numbers(len(y)), []
    for fold in range(5):
        rest, held = (dataset.take(np.flatnonzero((folds == fold) == side)) for side in (0, 1))
        model = fit_validated(rest, Recipe(kind), "F", jobs=1).model
        ends = {output.name: output.symbol for output in model.other_outputs}
        values, result = model.values(held.X), model.assess(held.X)
        covered = (values[ends[LOWER]] <= held.y) & (held.y <= values[ends[UPPER]])
        unusual = ["combination" in status for status in result.status]
        found.append(np.column_stack([covered, np.isnan(result.value), unusual]))
    return np.vstack(found)


def main(kinds):
    for kind in kinds:
        print(f"{kind:20} {'rows':>6} {'covered':>8} {'refused':>8} {'unusual':>8}")
        results = {name: held_out_rows(kind, *table) for name, table in suite_tables().items()}
        for name, rows in (results | {"pooled": np.vstack(list(results.values()))}).items():
            shares = (
                rows[~rows[:, 1], 0].mean(),
                *rows[:, 1:].mean(axis=0),
            )  # a refusal has no interval
            print(f"{name:20} {len(rows):6}", *(f"{share:8.1%}" for share in shares))


if __name__ == "__main__":
    main(sys.argv[1:] or ["auto"])
