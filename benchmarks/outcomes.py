"""Held-out log loss on the yes/no tables, over logistic regression's: outcomes.py [KIND...]"""

import sys

from suite import SHARED

# isort: split
import numpy as np
import pandas as pd

import plainfit
from plainfit.measures import PROBABILITY


def read(name):
    table = pd.read_csv(SHARED / "data" / "yes_no" / f"{name}.csv")
    groups = pd.factorize(table.pop("group"))[0] if "group" in table else None
    return table.iloc[:, :-1], table.iloc[:, -1].to_numpy(float), groups


def held_out(classifier, X, y, groups):
    """The scores in the reference's folds, and the size of each fold's equation."""
    order = np.random.RandomState(0).permutation(len(y) if groups is None else groups.max() + 1)
    folds = order % 5 if groups is None else (order % 10)[groups]
    probability, sizes = np.empty(len(y)), []
    for held in (folds == fold for fold in np.unique(folds)):
        classifier.fit(X[~held], y[~held], groups=None if groups is None else groups[~held])
        probability[held] = classifier.predict_proba(X[held])[:, 1]
        sizes += [point.size for point in classifier.model_.provenance.front if point.chosen]
    return PROBABILITY.scores(y, probability), sizes


def main(kinds):
    peers = pd.read_csv(SHARED / "reference" / "yes_no_log_loss.csv", index_col="table")
    for kind in kinds:
        ratios = []
        for name, logistic in peers.logistic.items():
            scores, sizes = held_out(plainfit.EquationClassifier(kind), *read(name))
            ratios.append(scores["log_loss"] / logistic)
            print(f"{kind} {name}: {ratios[-1]:.3f}, sizes {sorted(sizes)}")
        print(f"{kind}, geometric mean: {np.exp(np.log(ratios).mean()):.3f}")
    X, y, groups = read("liquefaction_cpt")
    curve = plainfit.EquationClassifier(monotone=[-1, 1])
    scores, _ = held_out(curve, X[["qc1Ncs", "CSR_M75_1atm"]], y, groups)
    print(f"The CPT curve classes {scores['accuracy']:.1%} of held-out earthquakes' cases")


if __name__ == "__main__":
    main(sys.argv[1:] or ["auto"])
