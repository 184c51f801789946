"""The short end of the front: plain equations, each as its steps and the count of its constants."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from plainfit.fitting.equations.auto.points import thinned
from plainfit.fitting.equations.auto.targets import SURROGATE_ROWS, Targets
from plainfit.fitting.equations.held_out import resting_terms
from plainfit.fitting.equations.plain.objective import Objective, objective_of
from plainfit.fitting.equations.plain.search import Goal, Search
from plainfit.fitting.equations.plain.shapes import Inputs
from plainfit.fitting.equations.plain.solving import Solved, solve, term_values
from plainfit.fitting.equations.plain.tidying import with_few_digits, with_round_knees
from plainfit.model import Step
from plainfit.progress import report

_SEARCH_POINTS = 700
# The search goes over every size, on if plain equations may yet win, and then over the short ones.
_FIRST_EXPANSIONS, _FURTHER_EXPANSIONS, _SHORT_EXPANSIONS, _SHORT = 20, 25, 40, 30
_HOPELESS = 2.0  # times the noise: a plain equation that misses by more will lose to a long one
_MANY_TERMS = 12  # with fewer allowed, a long one may do no better, so no effort is spared
_LONGER, _SHORTER = 3, 1  # the neighbours that an expansion fits otherwise
_COPY_STRICTNESS = 0.15  # the surrogate has removed the noise
# Prices, where a constant's is 2: of a power that is not simple, and of not being round
_ODD_POWER, _ODD_KNEE, _THIRD_DIGIT = 1.0, 0.3, 0.3


class Plain(NamedTuple):
    steps: tuple[Step, ...]
    constants: int
    turns: Sequence[int] = ()  # the columns in which it may
    is_reference: bool = False
    reads_well: bool = True
    oddness: float = 0.0


def plain_equations(targets: Targets, max_terms: int, *, is_logarithm: bool) -> Iterator[Plain]:
    """The line and the power law of the rows themselves, and then copies of the surrogate."""
    report("Searching for plain equations")
    inputs, seen = Inputs(targets.rows.X, is_logarithm), objective_of(targets.surrogate.rows)
    search = Search(inputs, targets.rows, Goal(trends=targets.trends, max_terms=max_terms))
    for terms in (inputs.line(), inputs.power_law()):
        if fit := search.best_pruned(terms, lambda fit: not _rests(fit, seen)):
            yield Plain(search.steps(fit), len(fit.triangle), is_reference=True)
    goal = Goal(
        trends=targets.trends,
        max_terms=max_terms,
        noise=targets.noise,
        strictness=_COPY_STRICTNESS if targets.is_copy else 1.0,
        odd_power=_ODD_POWER,
    )
    if leaves_room := max_terms >= _MANY_TERMS:
        goal = replace(goal, longer=_LONGER, shorter=_SHORTER)
    points = thinned(targets.points, _SEARCH_POINTS if targets.is_copy else SURROGATE_ROWS)
    search, final = Search(inputs, points, goal), objective_of(targets.final_points)
    search.start(one.terms for one in targets.surrogate.members if one.terms)
    search.run(_FIRST_EXPANSIONS)
    if not (leaves_room and targets.is_copy and search.best().loss > _HOPELESS * targets.noise):
        search.run(_FURTHER_EXPANSIONS)
    search.run(_SHORT_EXPANSIONS, _SHORT)

    def finish(found: Solved) -> Solved | None:
        fit = solve(found.terms, final, 6)
        fit = fit and with_round_knees(fit, final, _ODD_KNEE * search.unit(fit))
        return fit if fit and search.allows(fit) and not _rests(fit, seen) else None

    for own in search.front(finish):
        reads_well = not is_logarithm or _has_plain_antilog(own)
        turns, short = (
            search.turns(own),
            with_few_digits(own, final, _THIRD_DIGIT * search.unit(own)),
        )
        steps = search.steps(
            short if search.allows(short) and search.turns(short) == turns else own
        )
        yield Plain(steps, len(own.triangle), turns, False, reads_well, search.oddness(own))


def _has_plain_antilog(fit: Solved) -> bool:
    """Whether ten to it is a product of powers and exponentials, with no power in an exponent."""
    return all(len(term) == 1 and term[0].power == 1 for term in fit.terms if term)


def _rests(fit: Solved, rows: Objective) -> bool:
    """Whether any term but the constant rests on one or two of the table's rows."""
    basis, triangle = np.linalg.qr((term_values(fit.terms, rows) * rows.roots).T)
    if not triangle.diagonal().all():
        return True
    return any(fit.terms[at] for at in resting_terms(basis.T, triangle, rows.target * rows.roots))
