"""Typing mistakes, intervals and the design fractile, on seeded tables from known laws.

python benchmarks/dirty.py [KIND [TABLES [mistakes|coverage|fractile ...]]]
"""

import sys
from itertools import product

import numpy as np

import plainfit

LAWS = {
    "power": lambda a, b, c: 3 * a**1.3 * b**-0.6,
    "sum": lambda a, b, c: 12 + 2 * a + 0.5 * b * c,
    "saturating": lambda a, b, c: 40 * a / (4 + a) + 8 * np.log(b) + 3,
    "knee": lambda a, b, c: 10 + 6 * np.maximum(0, a - 4) + b,
}
NOISES = {
    "steady": lambda mean, rng: mean + 0.1 * mean.std() * rng.normal(size=len(mean)),
    "proportional": lambda mean, rng: mean * np.exp(0.2 * rng.normal(size=len(mean))),
    "heavy": lambda mean, rng: mean + 0.1 * mean.std() * rng.standard_t(3, len(mean)),
    "skewed": lambda mean, rng: mean + 0.2 * mean.std() * rng.exponential(size=len(mean)),
}


def sample(law, noise, rows, rng):
    X = rng.uniform(1, 10, (rows, 3))
    return X, NOISES[noise](LAWS[law](*X.T), rng)


def fitted(kind, X, y):
    table = {"a": X[:, 0], "b": X[:, 1], "c": X[:, 2], "y": y}
    return plainfit.fit(table, target="y", model=kind, on_notice=lambda _: None)


def bounds(model, X):
    """The prediction and its raw bounds, so that a refusal hides no miss."""
    values = model.values(X)
    return (values[output.symbol] for output in (model.output, *model.other_outputs[:2]))


def mistakes(kind, tables):
    print("3 % of targets ten times off: RMSE over a clean fit's; wrong and clean rows named")
    for noise in NOISES:
        found = []
        for seed, law in product(range(tables), LAWS):
            rng = np.random.default_rng([seed, list(LAWS).index(law)])
            (X, y), (new, truth) = (sample(law, noise, rows, rng) for rows in (200, 2000))
            wrong, typed = rng.choice(200, 6, replace=False), y.copy()
            typed[wrong] *= rng.choice([10, 0.1], 6)
            clean, dirty = fitted(kind, X, y), fitted(kind, X, typed)
            errors = [np.nanmean((model.raw(new) - truth) ** 2) ** 0.5 for model in (dirty, clean)]
            named = np.isin(np.array(dirty.provenance.suspect_rows) - 2, wrong)
            false = (~named).sum() + len(clean.provenance.suspect_rows)
            found.append([errors[0] / errors[1], named.sum() / 6, false / 394])
        ratio, recall, false = np.mean(found, axis=0)
        print(f"  {noise:13} {ratio:5.2f} (worst {max(found)[0]:.2f}) {recall:6.1%} {false:6.2%}")


def spoiled(fault, law, rng):
    """A table with this fault, and new rows."""
    noise = {"skew": "proportional", "skewed errors": "skewed"}.get(fault, "steady")
    (X, y), new = (sample(law, noise, rows, rng) for rows in (160, 2000))
    if fault == "replicates":
        X, y = np.repeat(X[:40], 4, axis=0), np.repeat(y[:40], 4) * rng.normal(1, 0.005, 160)
    if fault == "bounds":
        most = round(np.quantile(y, 0.75), 1)
        y = [f">{most}" if value > most else f"{value:.4f}" for value in y]
    return X, y, *new


def coverage(kind, tables):
    print("New rows inside the 90 % interval: all, bottom fifth, top fifth")
    for fault in ("replicates", "skew", "skewed errors", "bounds"):
        found = []
        for seed, law in product(range(tables), LAWS):
            rng = np.random.default_rng([seed, list(LAWS).index(law)])
            X, y, new, truth = spoiled(fault, law, rng)
            value, lower, upper = bounds(fitted(kind, X, y), new)
            fifths = np.array_split(((lower <= truth) & (truth <= upper))[value.argsort()], 5)
            found.append([np.mean(fifths), fifths[0].mean(), fifths[-1].mean()])
        print(f"  {fault:13}", *(f"{share:6.1%}" for share in np.mean(found, axis=0)))


def fractile(kind, tables):
    print("New values under the 5 % fractile, by noise:", ", ".join(NOISES))
    for rows in (10, 15, 20, 30, 50, 100):
        found = []
        for noise, seed, law in product(NOISES, range(2 * tables), LAWS):
            rng = np.random.default_rng([seed, rows, list(LAWS).index(law)])
            (X, y), (new, truth) = (sample(law, noise, count, rng) for count in (rows, 1000))
            _, lower, _ = bounds(fitted(kind, X, y), new)
            found.append(np.mean(truth < lower))
        shares = np.reshape(found, (len(NOISES), -1)).mean(axis=1)
        print(f"  {rows:3} rows {shares.mean():6.1%}:", *(f"{share:6.1%}" for share in shares))


if __name__ == "__main__":
    kind, tables = (sys.argv[1:] or ["auto"])[0], int((sys.argv[2:] or [3])[0])
    for study in (mistakes, coverage, fractile):
        if study.__name__ in (sys.argv[3:] or [study.__name__]):
            study(kind, tables)
