"""Generations of equations on a few islands, and the best equation ever seen at each size."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from plainfit.expression import Floats, Integers
from plainfit.fitting.equations.genetic.evaluation import BLOCK
from plainfit.fitting.equations.genetic.genes import OVER, SPACE, TIMES, Genes
from plainfit.fitting.equations.genetic.pool import NONE, Pool, admit, breed, readmit
from plainfit.fitting.equations.genetic.power_laws import power_laws
from plainfit.fitting.equations.genetic.rows import SearchRows
from plainfit.fitting.equations.genetic.scoring import (
    COST,
    ERROR,
    POTENTIAL,
    TOTAL_SIZE,
    Prices,
    score_equations,
)
from plainfit.fitting.equations.genetic.settings import Settings
from plainfit.fitting.equations.genetic.tuning import tune
from plainfit.fitting.equations.genetic.variation import COPY, FRESH

# Each island's share of max_size. Small islands keep the short end of the front alive.
_ISLANDS = (0.25, 0.4, 0.65, 1.0, 1.0)
_SMALLEST_ISLAND = 20
_FOREIGN_DONORS = 0.3  # the share of second parents that come from any island
_PATIENCE, _LEAST_GAIN = 5, 0.005  # an island that gains less in so many generations starts again
_ISOLATION = 10  # generations for which a new island takes nothing from the others
_TUNED_ON_AN_ISLAND, _TUNING_STEPS = 8, 5


@dataclass(frozen=True, eq=False)
class Equations:
    slots: Integers
    scores: Floats

    def take(self, picks: Integers) -> "Equations":
        return Equations(self.slots[picks], self.scores[picks])


class Population:
    """`best` runs from small to large. It is replaced whole, so it is sound after any exception."""

    def __init__(self, sample: SearchRows, settings: Settings, rng: Generator) -> None:
        self.settings, self.rng, self.rows = settings, rng, sample.scaled()
        self.rng_state = rng.integers(2**63, size=1, dtype=np.uint64)
        self.alphabet = settings.alphabet(np.flatnonzero(np.ptp(sample.X, axis=0)))
        count, genes, size = settings.population_size, settings.max_genes, settings.max_size
        shares = np.array(_ISLANDS[-max(1, count // _SMALLEST_ISLAND) :])
        self.edges = np.linspace(0, count, len(shares) + 1).astype(np.int64)
        self.island = np.repeat(np.arange(len(shares)), np.diff(self.edges))
        self.largest = np.maximum(shares * size, min(size, 12)).astype(np.int64)[self.island]
        # Room for the genes of the living, the best and the tuned, and for one new gene each.
        holders = count + size + _TUNED_ON_AN_ISLAND * len(shares)
        self.pool = Pool.empty(holders * (genes + 1), self.rows)
        self.prices = Prices.of(sample.evidence, error=1.0)
        self.living = Equations(np.zeros((count, genes + 2), np.int64), np.zeros((count, 4)))
        self.best = self.living.take(np.arange(0))
        self.ages, self.idle = np.zeros((2, len(shares)), np.int64)
        self.records = np.full(len(shares), np.inf)
        products = self.alphabet.tunes_powers and {TIMES, OVER} <= set(self.alphabet.binary)
        self.seeds = list(power_laws(sample, settings.max_depth)) if products else []

    def advance(self) -> None:
        """One generation."""
        slots, ways = self._parents()
        abroad = self.rng.random(len(slots)) < _FOREIGN_DONORS
        abroad &= self.ages[self.island] >= _ISOLATION
        islands = np.where(abroad, self.rng.permutation(self.island), self.island)
        donors = self.living.slots[self._winners(islands)]
        materials = (
            self.pool,
            self.rows,
            self.alphabet,
            int(self.settings.max_depth),
            self.rng_state,
        )
        breed(slots, donors, ways, self._free(slots), *materials)
        self._insert_seeds(slots)
        children = self._scored(slots, self.largest, keep_head=True)
        self._tune(children, self._promising(children))
        self.living = children
        self._remember(children)
        self._clear_stalled_islands()

    def genes_of(self, slots: Integers) -> tuple[Genes, Integers]:
        """A copy of each equation's genes, and how many it has."""
        genes = np.ascontiguousarray(self.pool.genes[slots[:, :-2]])
        return genes, np.count_nonzero(slots, axis=1).astype(np.int64)

    def _parents(self) -> tuple[Integers, Integers]:
        """A copy of each child's parent, and the way in which it is to be changed."""
        slots = self.living.slots[self._winners(self.island)]
        ways = np.searchsorted(self.settings.way_shares, self.rng.random(len(slots)))
        # Each island keeps its best, and breeds from one short equation off the front.
        firsts, lasts = self.edges[:-1], self.edges[1:] - 1
        ranked = np.lexsort((self.living.scores[:, COST], self.island))
        slots[firsts], ways[firsts] = self.living.slots[ranked[firsts]], COPY
        short = np.searchsorted(self.best.scores[:, TOTAL_SIZE], 0.7 * self.largest[firsts])
        hosts = (short > 0) & (self.ages >= _ISOLATION)
        slots[lasts[hosts]] = self.best.slots[self.rng.integers(short[hosts])]
        ways[slots[:, 0] == NONE] = FRESH
        return slots, ways

    def _clear_stalled_islands(self) -> None:
        """Small tables converge early, and several tries beat one. The last island runs on."""
        costs = np.minimum.reduceat(self.living.scores[:, COST], self.edges[:-1])
        gained = costs < self.records - _LEAST_GAIN
        self.records[gained], self.idle[gained] = costs[gained], 0
        self.ages += 1
        self.idle[:-1] += 1
        stalled = self.idle > _PATIENCE
        self.living.slots[stalled[self.island]] = NONE
        self.records[stalled], self.ages[stalled] = np.inf, 0

    def _insert_seeds(self, slots: Integers) -> None:
        """Spread the seeds, once, over the first generation."""
        places = self.rng.permutation(len(slots)) if self.seeds else ()
        for place, seed in zip(places, self.seeds, strict=False):
            slot = int(self._free(slots)[0])
            self.pool.genes[slot] = seed
            if admit(self.pool, slot, self.rows, np.empty((SPACE, BLOCK))):
                slots[place, 0] = slot
        self.seeds = []

    def _winners(self, islands: Integers) -> Integers:
        """The winner of a tournament on each of these islands."""
        draws = self.rng.random((len(islands), self.settings.tournament_size))
        sizes = np.diff(self.edges)[islands, None]
        entrants = self.edges[islands, None] + (draws * sizes).astype(np.int64)
        won = self.living.scores[:, COST][entrants].argmin(axis=1)
        return np.asarray(entrants[np.arange(len(islands)), won])

    def _free(self, slots: Integers) -> Integers:
        free = np.ones(len(self.pool.traits), dtype=bool)
        free[slots] = free[self.living.slots] = free[self.best.slots] = free[NONE] = False
        return np.flatnonzero(free)

    def _scored(self, slots: Integers, largest: Integers, *, keep_head: bool) -> Equations:
        scores = np.empty((len(slots), 4))
        score_equations(
            slots, largest, int(self.settings.max_genes), keep_head, self.pool, self.prices, scores
        )
        return Equations(slots, scores)

    def _promising(self, children: Equations) -> Integers:
        """On each island, the few distinct children that tuning is likeliest to make the best."""
        expected = children.scores[:, POTENTIAL] + children.scores[:, COST]
        _, distinct = np.unique(expected.round(6), return_index=True)
        ranked = distinct[np.argsort(self.island[distinct], kind="stable")]
        rank = np.arange(len(ranked)) - np.searchsorted(self.island[ranked], self.island[ranked])
        return np.asarray(ranked[rank < _TUNED_ON_AN_ISLAND])

    def _tune(self, children: Equations, picks: Integers) -> None:
        slots = children.slots[picks]
        genes, counts = self.genes_of(slots)
        tune(genes, counts, self.rows, self.prices.ridge, _TUNING_STEPS, True)
        readmit(slots, genes, self._free(children.slots), self.pool, self.rows)
        tuned = self._scored(slots, self.largest[picks], keep_head=False)
        better = tuned.scores[:, COST] < children.scores[picks, COST]
        children.slots[picks[better]] = tuned.slots[better]
        children.scores[picks[better]] = tuned.scores[better]

    def _remember(self, children: Equations) -> None:
        slots = np.concatenate([self.best.slots, children.slots])
        scores = np.concatenate([self.best.scores, children.scores])
        sizes = scores[:, TOTAL_SIZE]
        order = np.lexsort((scores[:, COST], sizes))
        order = order[(sizes[order] <= self.settings.max_size) & (slots[order, 0] != NONE)]
        _, firsts = np.unique(sizes[order], return_index=True)
        self.best = Equations(slots, scores).take(order[firsts])
        self.prices = Prices.of(self.prices.rows, self.best.scores[:, ERROR].min(initial=1.0))
