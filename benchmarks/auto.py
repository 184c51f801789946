"""AutoEquation's accuracy, size and speed: python benchmarks/auto.py [PART...]

The parts are sites, command, suite, untuned, noise and speed. The default is all of them.
The environment variable SEED seeds the searches, but not the folds.
"""

import suite  # isort: skip

import os
import re
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.datasets import make_friedman1

import untuned
from earth import race_earth, run_earth
from interfaces import measure
from plainfit import AutoEquation, read_table
from plainfit.expression import to_text
from plainfit.fitting.data.screening import screened
from plainfit.fitting.data.selection import select_dataset
from plainfit.fitting.equation import result_of
from plainfit.fitting.front import written_out
from plainfit.fitting.training import Recipe

SEED = int(os.environ.get("SEED", 0))
PICKS = (None, 30, "best")
# These were set aside until the search was first settled.
SET_ASIDE = (
    "bentonite_swelling_pressure",
    "compaction_max_density",
    "pier_scour_field",
    "sand_permeability",
)


def held_out(X, y, groups=None):
    """The pooled RMSE of each pick. An undefined prediction counts as the mean."""
    folds, predicted = suite.fold_numbers(len(y), groups), np.empty((len(PICKS), len(y)))
    for held in (folds == fold for fold in np.unique(folds)):
        rows = X[~held], y[~held], None, None if groups is None else groups[~held]
        usual, best = (
            AutoEquation(random_state=SEED, pick_size=size).fit(*rows).equation_.choices
            for size in (None, "best")
        )
        for own, pick in zip(predicted, PICKS, strict=True):
            values = result_of((best if pick == "best" else usual).pick(pick).steps, X[held])
            own[held] = np.where(np.isfinite(values), values, y[~held].mean())
    return np.sqrt(np.mean((predicted - y) ** 2, axis=1))


def accuracy(tables, peer, peer_rmse):
    """Sizes and shapes are those of the default fit to every row."""
    print(f"\n| RMSE over {peer}'s | default | size 30 | best | default's size | bell or step |")
    print("|---|---|---|---|---|---|")
    results = {}
    for name, (X, y, *groups) in tables.items():
        chosen = AutoEquation(random_state=SEED).fit(X, y, None, *groups).equation_.choices.chosen
        ornate = bool(re.search(r"tanh|exp\(-\(", to_text(written_out(chosen.steps))))
        results[name] = held_out(X, y, *groups) / peer_rmse(name, X, y), chosen.size, ornate
        summarise(name, [results[name]])
    summarise("all", results.values())
    return results


def summarise(name, results):
    ratios, sizes, ornate = zip(*results, strict=True)
    means = " | ".join(f"{suite.geometric_mean(own):.3f}" for own in np.transpose(ratios))
    print(f"| {name} | {means} | {np.median(sizes):g} | {sum(ornate)} |", flush=True)


def on_sites():
    peers = suite.peer_errors("sites")
    results = accuracy(suite.site_tables(), "the forest", lambda name, X, y: peers[name]["forest"])
    summarise("those that guided the design", [r for n, r in results.items() if n not in SET_ASIDE])
    summarise("those set aside", [results[name] for name in SET_ASIDE])
    X, y, earthquakes = suite.site_tables()["lateral_spread"]
    predicted = np.empty(len(y))
    for held in (earthquakes == own for own in np.unique(earthquakes)):
        fitted = AutoEquation(random_state=SEED).fit(X[~held], y[~held], groups=earthquakes[~held])
        predicted[held] = np.nan_to_num(fitted.predict(X[held]), nan=y[~held].mean())
    score = 1 - np.mean((predicted - y) ** 2) / y.var()
    print(f"\nLateral spread, leaving out each earthquake: R² {score:.2f}")


def as_the_command_fits():
    """Each fold chooses its own scale and suspects. Errors are in the target's own unit."""
    print("\n| table | folds on the log scale | RMSE over the forest's |\n|---|---|---|")
    peers, ratios = suite.peer_errors("sites"), []
    for name, (X, y, groups) in suite.site_tables().items():
        inputs = {f"x{number}": x for number, x in enumerate(X.T)}
        grouping = {} if groups is None else {"group": groups}
        table = read_table(inputs | grouping | {"y": y})
        whole = select_dataset(
            table, target="y", inputs=list(inputs), group=next(iter(grouping), None)
        )
        folds, predicted, logs = suite.fold_numbers(len(y), groups), np.empty(len(y)), 0
        for held in (folds == fold for fold in np.unique(folds)):
            rows = screened(whole.take(np.flatnonzero(~held)), choose_scale=True)
            predicted[held] = np.nan_to_num(
                Recipe("auto", seed=SEED).fit(rows).raw(X[held]), nan=y[~held].mean()
            )
            logs += rows.target.proportional
        ratios.append(np.sqrt(np.mean((predicted - y) ** 2)) / peers[name]["forest"])
        print(f"| {name} | {logs} | {ratios[-1]:.3f} |", flush=True)
    print(f"| all | | {suite.geometric_mean(ratios):.3f} |")


def on_suite():
    peers = suite.peer_errors()
    accuracy(suite.suite_tables(), "earth", lambda name, X, y: peers[name]["earth"])


def on_untuned():
    def earth_rmse(name, X, y):
        return np.sqrt(np.mean((run_earth(X, y, suite.fold_numbers(len(y)))[1] - y) ** 2))

    for name in ("unseen", "watched", "real", "synthetic"):
        print(f"\nThe {name} tables")
        accuracy(getattr(untuned, f"{name}_tables")(), "earth", earth_rmse)


def on_noise():
    random, spreads = np.random.default_rng(1), []
    for rows, inputs in [(30, 3), (30, 8), (60, 5), (100, 10), (200, 5)] * 20:
        X, y = random.uniform(1, 9, (rows, inputs)), random.normal(random.choice([0, 9]), 1, rows)
        spreads.append(AutoEquation().fit(X, y).predict(X).std())
    print(
        f"\nPure noise: {np.sum(np.array(spreads) < 1e-9)} of {len(spreads)} fits are constant. "
        f"The most that predictions vary is {max(spreads):.2f} of the noise."
    )


def whole_command(X, y):
    """CPU seconds of `plainfit fit` in a new process, with its folds and workbook."""
    with tempfile.TemporaryDirectory() as folder:
        heading = ",".join([*(f"x{number}" for number in range(X.shape[1])), "y"])
        np.savetxt(Path(folder, "t.csv"), np.c_[X, y], "%.10g", ",", header=heading, comments="")
        command = ["-m", "plainfit", "fit", "t.csv", "--target", "y", "-o", "t.xlsx"]
        _, seconds, _, code = measure(command, folder)
    if code:
        raise SystemExit(f"plainfit fit exited with {code}.")
    return seconds


def speed():
    from pyoperon.sklearn import SymbolicRegressor

    operon = SymbolicRegressor(
        population_size=500,
        generations=60,
        optimizer_iterations=3,
        max_length=40,
        model_selection_criterion="bayesian_information_criterion",
        n_threads=1,
        random_state=0,
    )
    new_X, new_y = make_friedman1(5000, noise=1, random_state=1)
    AutoEquation().fit(new_X[:50], new_y[:50])  # loads the compiled code
    print("\n| 400 rows of | Operon, s | one fit over that | whole command | its range |")
    print("|---" * 5 + "|")
    tables = suite.suite_tables() | suite.site_tables()
    for name in (name for name, table in tables.items() if len(table[1]) >= 400):
        X, y = (part[np.linspace(0, len(part) - 1, 400).astype(int)] for part in tables[name][:2])
        fits = [partial(model.fit, X, y) for model in (operon, AutoEquation())]
        # In turn, as the machine's speed drifts.
        runs = np.array([[*map(suite.cpu_seconds, fits), whole_command(X, y)] for _ in range(5)])
        theirs, (one, whole) = runs[:, 0], runs.T[1:] / runs[:, 0]
        medians = " | ".join(f"{np.median(own):.2f}" for own in (theirs, one, whole))
        print(f"| {name} | {medians} | {whole.min():.2f} to {whole.max():.2f} |", flush=True)
    X, y = make_friedman1(100_000, noise=1, random_state=0)
    fitted = AutoEquation()
    ours = suite.cpu_seconds(partial(fitted.fit, X, y))
    theirs, predicted = race_earth(X, y, new_X, max_terms=41)
    print(f"\n100,000 rows of Friedman 1: {ours:.2f} s; earth's {theirs:.2f}")
    errors = [np.sqrt(np.mean((p - new_y) ** 2)) for p in (fitted.predict(new_X), predicted)]
    print("Held-out RMSE, with noise of 1: {:.3f}; earth's {:.3f}".format(*errors))


PARTS = {
    "sites": on_sites,
    "command": as_the_command_fits,
    "suite": on_suite,
    "untuned": on_untuned,
    "noise": on_noise,
    "speed": speed,
}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
