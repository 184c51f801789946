"""What the benchmarks share: the suite tables, their folds, the peers' errors and a CPU clock.

Import this first: it pins every library to one thread.
"""

import os

for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"):
    os.environ[variable] = "1"

import csv  # noqa: E402
import time  # noqa: E402
from pathlib import Path  # noqa: E402

import numpy as np  # noqa: E402

SHARED = Path(__file__).resolve().parents[2] / "shared"


def suite_tables():
    """Each table's inputs and target, by name."""
    paths = sorted((SHARED / "data" / "suite").glob("*.csv"))
    if not paths:
        raise SystemExit("This benchmark needs the suite tables in ../shared/data/suite.")
    tables = {path.stem: np.loadtxt(path, delimiter=",", skiprows=1) for path in paths}
    return {name: (table[:, :-1].copy(), table[:, -1].copy()) for name, table in tables.items()}


def site_tables():
    """Each table's inputs, target and groups, which are numbered by first appearance."""
    tables = {}
    for path in sorted((SHARED / "data" / "sites").glob("*.csv")):
        with path.open(encoding="utf-8") as file:
            headings, *rows = csv.reader(file)
        grouped, numbers = headings[0] == "group", {}
        groups = [numbers.setdefault(row[0], len(numbers)) for row in rows]
        table = np.array([row[grouped:] for row in rows], float)
        tables[path.stem] = (
            table[:, :-1].copy(),
            table[:, -1].copy(),
            np.array(groups) if grouped else None,
        )
    return tables


def peer_errors(tables="suite"):
    """Pooled RMSE, by table and then by peer."""
    with (SHARED / "reference" / f"{tables}_rmse.csv").open() as file:
        return {r.pop("table"): {k: float(v) for k, v in r.items()} for r in csv.DictReader(file)}


def fold_numbers(rows, groups=None):
    if groups is not None:
        return (np.random.RandomState(0).permutation(groups.max() + 1) % 10)[groups]
    return np.random.RandomState(0).permutation(rows) % 5


def pooled_rmse(make_regressor, X, y):
    folds, predicted = fold_numbers(len(y)), np.empty(len(y))
    for fold in range(5):
        held = folds == fold
        predicted[held] = make_regressor().fit(X[~held], y[~held]).predict(X[held])
    return float(np.sqrt(np.mean((predicted - y) ** 2)))


def geometric_mean(ratios):
    return float(np.exp(np.mean(np.log(list(ratios)))))


def cpu_seconds(work, repeats=1):
    """The least CPU time of so many calls."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)
