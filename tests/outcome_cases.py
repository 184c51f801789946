"""Yes/no case histories whose probability is known."""

import numpy as np
import pandas as pd
from scipy.special import expit

import plainfit


def cases(rows=150, seed=0):
    """Log-odds of 9 - 0.05 q + 3 ln(csr), and a column that plays no part."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.uniform([30, 0.05, 1], [200, 0.6, 9], (rows, 3)).round(3))
    table.columns = ["q", "csr", "z"]
    return table.assign(failed=1 * (rng.random(rows) < truth(table)))


def truth(table):
    return expit(9 - 0.05 * table.q + 3 * np.log(table.csr))


def fit(table, notices=None, **options):
    if "equation" not in options:
        options = {"target": "failed", "model": "mars"} | options
    return plainfit.fit(table, on_notice=([] if notices is None else notices).append, **options)
