"""A model's answer for every row of a table."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from plainfit.expression import Floats
from plainfit.files import PathLike, check_output, sealed, write_whole
from plainfit.model import CAUTION, LOWER, REFUSED, UPPER, Model, Prediction
from plainfit.model.binder import Binder, unusable
from plainfit.tables import ReadOptions, Table, read_table
from plainfit.tables.writing import column_texts, number_texts, safe_texts, save_csv, write_csv
from plainfit.workflows.load import file_of, load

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

    def _added(self) -> dict[str, Floats | list[str] | None]:
        """The columns after the table's own. A model with no interval has None for its ends."""
        ends = {end: self.others.get(end) for end in (LOWER, UPPER)}
        return {"prediction": self.value, **ends, "status": self.status, **self.others}

    def _headings(self) -> list[str]:
        added = self._added()
        return [*(f"{x} (data)" if x in added else x for x in self.table.headings), *added]

    def write_csv(self, stream: TextIO) -> None:
        """The table's columns, then prediction, lower, upper, status and any other outputs."""
        blank = np.full(len(self.table), np.nan)
        added = (
            safe_texts(x) if isinstance(x, list) else number_texts(blank if x is None else x)
            for x in self._added().values()
        )
        write_csv(stream, self._headings(), [*map(column_texts, self.table.columns), *added])

    def _save(self, path: Path) -> None:
        if path.suffix.lower() == ".csv":
            save_csv(path, self.write_csv)
            return
        from plainfit.workflows.predicted_book import predicted_book

        columns = [*self.table.columns, *self._added().values()]
        write_whole(path, sealed(predicted_book(self._headings(), columns)))


def predict(
    model: Model | PathLike,
    data: Any,
    *,
    options: ReadOptions = _DEFAULTS,
    output: PathLike | None = None,
    overwrite: bool = False,
) -> PredictedTable:
    """Evaluate `model` on each row of `data`, read with `options`. Refused rows stay.

    `output` is a .csv or .xlsx file for the table with its results, as values. A workbook that
    may hold somebody's work is replaced only with `overwrite`.
    """
    if output is not None:
        check_output(output, (".csv", ".xlsx"), [file_of(model), data], overwrite=overwrite)
    result = _predicted(load(model), read_table(data, options))
    if output is not None:
        result._save(Path(output))
    return result


def _predicted(model: Model, table: Table) -> PredictedTable:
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
