"""What the plain search minimises. It sees the target and the loss in no other way."""

from typing import NamedTuple

import numpy as np

from plainfit.expression import Floats
from plainfit.fitting.data.rows import Rows

LOG_OF_ZERO = -200.0


class Objective(NamedTuple):
    """Weighted least squares, where the squares of `roots` add up to 1."""

    columns: Floats
    logs: Floats
    target: Floats
    roots: Floats


def objective_of(rows: Rows) -> Objective:
    columns = np.array(rows.X.T, order="C")
    logs = np.log(columns, out=np.full(columns.shape, LOG_OF_ZERO), where=columns > 0)
    return Objective(columns, logs, np.array(rows.y), np.sqrt(rows.weights / rows.weights.sum()))
