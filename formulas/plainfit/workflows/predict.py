"""A model's answer for every row of a table."""

from dataclasses import dataclass
from typing import Any, TextIO

import numpy as np

from plainfit.files import PathLike
from plainfit.model import CAUTION, LOWER, REFUSED, UPPER, Model, Prediction
from plainfit.model.binder import Binder, unusable
from plainfit.tables import ReadOptions, Table, read_table
from plainfit.tables.writing import column_texts, number_texts, safe_texts, write_csv

_DEFAULTS = ReadOptions()


@dataclass(frozen=True, eq=False)
class PredictedTable(Prediction):
    """A Prediction with one entry for each row of `table`."""

    table: Table

    @property
    def notices(self) -> list[str]:
        refused = sum(status.startswith(REFUSED) for status in self.status)
        cautioned = sum(status.startswith(CAUTION) for status in self.status)
        counts = f"Of {len(self.status)} rows, {refused} refused and {cautioned} with a caution."
        return [*self.table.notices, *[counts] * bool(refused or cautioned)]

    def write_csv(self, stream: TextIO) -> None:
        """The table's columns, then prediction, lower, upper, status and any other outputs."""
        blank = np.full(len(self.table), np.nan)
        others = {LOWER: blank, UPPER: blank, **self.others}
        added = {
            "prediction": number_texts(self.value),
            LOWER: number_texts(others.pop(LOWER)),
            UPPER: number_texts(others.pop(UPPER)),
            "status": safe_texts(self.status),
        }
        added |= {name: number_texts(values) for name, values in others.items()}
        own = [f"{name} (data)" if name in added else name for name in self.table.headings]
        write_csv(stream, [*own, *added], [*map(column_texts, self.table.columns), *added.values()])


def predict(
    model: Model | PathLike, data: Any, *, options: ReadOptions = _DEFAULTS
) -> PredictedTable:
    """Evaluate `model` on each row of `data`, read with `options`. Refused rows stay."""
    if not isinstance(model, Model):
        from plainfit.workflows.load import load

        model = load(model)
    table = read_table(data, options)
    matrix = model.matrix(table)
    result = model.assess(matrix)
    complaints: dict[int, list[str]] = {}
    for item, column, values in zip(
        model.inputs, Binder(model.inputs).columns(table), matrix.T, strict=True
    ):
        if column is None:
            continue
        rows = np.flatnonzero(unusable(item, values)).tolist()
        if item.categories:
            problems = [column.problem(row, f"is not one of: {item.domain}") for row in rows]
        else:
            problems = column.problems(rows)
        for row, problem in zip(rows, problems, strict=True):
            complaints.setdefault(row, []).append(str(problem))
    for row, words in complaints.items():
        result.status[row] = " ".join([REFUSED, *words])
    return PredictedTable(result.value, result.raw, result.others, result.status, table)
