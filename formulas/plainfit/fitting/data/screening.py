"""What a table's own numbers say before a fit: drift, suspect rows, and the scale to fit on."""

from dataclasses import replace

import numpy as np
from scipy.special import fdtrc

from plainfit.expression import Floats
from plainfit.fitting.compiling import one_thread
from plainfit.fitting.data.dataset import FEWEST_ROWS, Dataset
from plainfit.fitting.data.repeats import check_spans
from plainfit.fitting.data.rows import Rows
from plainfit.fitting.data.smoother import Smoother, robust_sd
from plainfit.fitting.data.suspects import Scatter, stray_inputs, suspect_inputs, suspect_targets
from plainfit.measures import LOG, PLAIN
from plainfit.options import option

_BLOCKS = 5
_FEWEST_IN_SEQUENCE = 25
_DRIFTING, _LINGERING = 0.7, 0.3  # correlations with the row before: of values, and of errors
_EXACT = 0.03  # an error below this share of the target's spread is the smoother's own
_CLEARLY, _HARDLY, _GROSSLY, _WIDE_SPAN = 1.15, 1.25, 1.75, 25
_CHANCE = 0.002
_SUSPECTS_SHOWN = 20


def screened(dataset: Dataset, *, choose_scale: bool, keep_suspects: bool = False) -> Dataset:
    """With its suspect rows marked, and on the log scale if it may choose and that suits."""
    check_spans(Rows(dataset.X, dataset.y, np.ones(len(dataset))))
    if not np.ptp(dataset.y) or len(dataset) < FEWEST_ROWS or dataset.target.is_outcome:
        return dataset
    with one_thread(), np.errstate(over="ignore", under="ignore"):
        strays = stray_inputs(dataset)
        usual = ~strays.any(axis=1)  # the smoother cannot judge a target out there
        scatter = Scatter.of(dataset.take(usual) if usual.mean() > 0.5 else dataset)
        suspects = tuple(sorted([*suspect_inputs(dataset, strays), *suspect_targets(scatter)]))
    dataset = replace(dataset, suspects=suspects, keeps_suspects=keep_suspects)
    if not (choose_scale and dataset.target is PLAIN and dataset.y.min() > 0):
        return dataset
    sound = ~np.isin(scatter.dataset.row_numbers, [problem.row for problem in suspects])
    sound &= scatter.dataset.measured
    if not LOG.suits(scatter.dataset.y[sound], scatter.expected[sound]):
        return dataset
    if _plain_is_better(scatter.dataset.take(sound)):
        return dataset
    notice = (
        f"The errors grow in proportion to {dataset.output.title}, so its log10 is fitted and "
        f"scored. {option('log_target', False)} forbids that."
    )
    return replace(dataset, target=LOG, notices=(*dataset.notices, notice))


def _plain_is_better(dataset: Dataset) -> bool:
    """Whether the plain scale will do for the small values, and is safer for the large.

    A straight line bends on the log scale, and then overshoots at its far end. Only a target of
    a wide span is worth that risk, and then not if the plain scale is clearly more accurate.
    """
    y, smoother = dataset.y, Smoother.of(dataset.design, dataset.y)
    with one_thread():
        plain, log = (t.restored(smoother.robust(t.scaled(y), dataset.sides)) for t in (PLAIN, LOG))
    fits = np.maximum(plain, y.min() / 2), log
    errors, ratios = ([np.mean(t.loss(y, fit)) ** 0.5 for fit in fits] for t in (PLAIN, LOG))
    low, high = np.percentile(y, [5, 95])
    if high < _WIDE_SPAN * low:
        return bool(ratios[0] < _GROSSLY * ratios[1])
    return bool(errors[1] > _CLEARLY * errors[0] and ratios[0] < _HARDLY * ratios[1])


def describe_suspects(dataset: Dataset) -> list[str]:
    if not dataset.suspects:
        return []
    opening = (
        "Suspect rows, which are fitted like the others. Check them:"
        if dataset.keeps_suspects
        else "Suspect rows, which are not fitted. Check them, and if they are right use "
        f"{option('keep_suspects', True)}:"
    )
    lines = [f"  {problem}" for problem in dataset.suspects[:_SUSPECTS_SHOWN]]
    rest = ", ".join(str(problem.row) for problem in dataset.suspects[_SUSPECTS_SHOWN:])
    return [opening, *lines, *[f"  And rows {rest}."] * bool(rest)]


def blocked_if_drifting(dataset: Dataset, count: int | None = None) -> Dataset:
    """With runs of rows as its groups, if it has none and each row is much like the one before."""
    if dataset.target.is_outcome:  # its cases are often listed yeses first
        return dataset
    if dataset.groups is not None or len(dataset) < _FEWEST_IN_SEQUENCE or not _drifts(dataset):
        return dataset
    # Two series can share a trend by chance, and a block between two others would not show it.
    count = count or (_BLOCKS if _changes_agree(dataset) else 2)
    runs = np.array_split(dataset.row_numbers, np.clip(count, 2, len(dataset)))
    groups = np.concatenate([[f"{run[0]} to {run[-1]}"] * len(run) for run in runs])
    notice = (
        "The rows drift in sequence, so they are held out in blocks. "
        f"{option('group', 'none')} holds them out at random."
    )
    notices = (*dataset.notices, notice)
    return replace(dataset, groups=groups, group_label="block of rows", notices=notices)


def _drifts(dataset: Dataset) -> bool:
    """A table sorted by its target does not, nor one that a formula explains, nor a design."""
    steps = np.diff(dataset.y)
    if _persistence(dataset.y) < _DRIFTING or (steps >= 0).all() or (steps <= 0).all():
        return False
    moving = [np.mean(np.diff(x) != 0) > 0.5 for x in dataset.X.T if _persistence(x) > _DRIFTING]
    if 2 * sum(moving) <= len(moving):  # an experiment's settings change now and then
        return False
    with one_thread():
        errors = dataset.y - Scatter.of(dataset).expected
    inexact = robust_sd(errors) > _EXACT * dataset.y.std()
    return inexact and _persistence(errors) > max(_LINGERING, 2.5 / np.sqrt(len(errors)))


def _changes_agree(dataset: Dataset) -> bool:
    """Whether the target's changes from row to row follow the inputs', by an F test."""
    X, y = (np.diff(values, axis=0) for values in (dataset.design, dataset.y))
    X, y = X - X.mean(axis=0), y - y.mean()
    slopes, _, rank, _ = np.linalg.lstsq(X, y)
    left, freedom = float(((y - X @ slopes) ** 2).sum()), len(y) - 1 - rank
    if freedom < 1 or not left:
        return bool(freedom > 0)
    return bool(fdtrc(rank, freedom, (y @ y - left) / rank / (left / freedom)) < _CHANCE)


def _persistence(values: Floats) -> float:
    """The rank correlation of each value with the one before."""
    ranks = np.sort(values).searchsorted(values).astype(np.float64)
    ranks -= ranks.mean()
    return float(ranks[1:] @ ranks[:-1] / (ranks @ ranks or 1.0))
