"""The least of a problem's minima, with no starting values.

Each round screens random starts and descends from the most promising. After the first, half are
the best so far with a few constants drawn afresh, which moves one misplaced term at a time.
"""

import numpy as np

from plainfit.expression import Floats
from plainfit.fitting.constants.descent import Problem, Trials
from plainfit.fitting.constants.starts import drawn

_MOST_ROUNDS = 14
_KEPT = 6
_SAME = 1e-5  # the share by which two losses may differ and still be one minimum's


def searched(problem: Problem, start: Floats, rng: np.random.Generator) -> tuple[Trials, bool]:
    """The best few minima, and whether more searching had ceased to find better.

    `start` has NaN for each constant that has no starting value.
    """
    free = len(problem.nonlinear)
    if not free:
        return problem.tried(np.nan_to_num(start)[None]).best(1), True
    count = min(64 * (1 + free), 640, 4_000_000 // (len(start) * problem.program.rows))
    blank = np.full((count, len(start)), np.nan)
    found, idle, hits = problem.tried(blank[:0]), 0, 0
    for _ in range(_MOST_ROUNDS):
        fresh = blank.copy()
        fresh[: count // 2] = start
        pools = [drawn(problem, fresh, rng)]
        if len(found.values):
            pools.append(drawn(problem, _varied(problem, found, count, rng), rng))
        before = found.losses[0] if len(found.values) else np.inf
        new = _descended(problem, pools, 4 + 4 * min(free, 6))
        found = distinct_minima(problem, found.joined(new))
        if not len(found.values):
            continue
        margin = found.losses[0] * (1 + _SAME) + 1e8 * problem.loss.negligible
        idle, hits = (idle + 1, hits) if before <= margin else (0, 0)
        hits += int((new.losses <= margin).sum())
        if idle >= (1 if hits >= 6 else 3) + free // 2:
            return found, True
    return found, False


def _descended(problem: Problem, pools: list[Floats], width: int) -> Trials:
    """A few steps tell a start's promise far better than its first loss does.

    The best first losses tend to share one broad valley, so as many are taken from further down.
    """
    trials = problem.tried(pools[0][:0])
    for pool in pools:
        ranked = problem.tried(pool).best(len(pool) * 2 // 3)
        spread = np.linspace(0, len(ranked.values), width, endpoint=False).astype(int)
        picks = np.union1d(np.arange(min(width // 2, len(ranked.values))), spread)
        trials = trials.joined(ranked.take(picks[: len(ranked.values)]))
    trials = problem.descended(trials, 10, 1e-4).best(width // 2 + 2)
    return problem.descended(trials._replace(settled=np.zeros_like(trials.settled)), 25, 1e-7)


def _varied(problem: Problem, found: Trials, count: int, rng: np.random.Generator) -> Floats:
    """Copies of the best minima, each without a run of constants, which one term tends to hold."""
    values: Floats = found.values[(len(found.values) * rng.random(count) ** 3).astype(int)]
    free = np.array(problem.nonlinear)
    offsets = (np.arange(len(free)) - rng.integers(len(free), size=(count, 1))) % len(free)
    values[:, free] = np.where(offsets < rng.integers(1, 4, (count, 1)), np.nan, values[:, free])
    return values


def distinct_minima(problem: Problem, trials: Trials) -> Trials:
    """The best few. Of those that fit alike, as a wave and its alias do, the gentlest stays."""
    trials = trials.best(len(trials.values))
    tie = np.cumsum(trials.losses > np.roll(list(map(problem.alike, trials.losses)), 1))
    slopes = problem.program.run(trials.values, problem.nonlinear)[1]
    effects = np.abs(slopes).sum(axis=2) * np.abs(trials.values[:, problem.nonlinear])
    order = np.lexsort((effects.sum(axis=1), tie))
    kept = order[np.diff(trials.losses, prepend=-np.inf) > _SAME * trials.losses][:_KEPT]
    return trials.take(kept)
