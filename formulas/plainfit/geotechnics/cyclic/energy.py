"""Energy dissipated in a cyclic test: Eq. 1 of Chen, Li, Goh, Wu & Zhang (2020)."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from plainfit.errors import OptionError
from plainfit.expression import Floats, Integers, Mask
from plainfit.model import CAUTION, OK
from plainfit.options import option

NOT_LIQUEFIED, UNRESOLVED = "Not liquefied:", "Unresolved:"
LARGE_STEP = 0.25  # of the total energy
DECIMALS = 9  # of a double amplitude in per cent, so that 0.025 + 0.025 reaches 5
_DEAD_BAND = 0.3  # of the amplitude: a smaller reversal is noise, not a cycle


@dataclass(frozen=True, kw_only=True)
class Trigger:
    """Liquefaction begins at the first sample that reaches either. None is not applied."""

    ru: float | None = None
    double_amplitude_pct: float | None = None

    def __post_init__(self) -> None:
        if self.ru is not None and not 0 < self.ru <= 1.2:
            raise OptionError(
                f"{option('ru_trigger')} must be above 0 and at most 1.2, such as 0.95."
            )
        if self.double_amplitude_pct is not None and not 0.25 <= self.double_amplitude_pct <= 100:
            raise OptionError(
                f"{option('strain_trigger')} is in per cent, from 0.25 to 100: 5 means 5 %."
            )

    @property
    def is_stated(self) -> bool:
        return self.ru is not None or self.double_amplitude_pct is not None

    def __str__(self) -> str:
        words = [] if self.ru is None else [f"ru of {self.ru:g}"]
        if self.double_amplitude_pct is not None:
            words.append(f"double-amplitude strain of {self.double_amplitude_pct:g} %")
        return " or ".join(words) or "none"


@dataclass(frozen=True, kw_only=True, eq=False)
class Record:
    """One test's samples, in time order and in the file's own units."""

    name: str = ""
    stress: Floats
    strain: Floats
    pascals: float  # in one unit of stress
    fraction: float  # in one unit of strain
    ru: Floats | None = None
    cycle: Floats | None = None  # as the apparatus counted
    row_numbers: Integers
    rows_left_out: int = 0


@dataclass(frozen=True, kw_only=True)
class Cycle:
    """`first` and `last` are samples. The last of one cycle is the first of the next."""

    number: int
    first: int
    last: int
    energy: float  # J/m³, as far as the trigger
    cumulative: float
    double_amplitude_pct: float


@dataclass(frozen=True, eq=False)
class Reduction:
    """A record's energy, in J/m³, up to its trigger or else to its end."""

    record: Record
    trigger: Trigger

    @cached_property
    def steps(self) -> Floats:
        """Eq. 1 by the trapezium rule: the work done from each sample to the next."""
        stress, strain = self.record.stress, self.record.strain
        scale = self.record.pascals * self.record.fraction
        return (stress[1:] + stress[:-1]) / 2 * np.diff(strain) * scale

    @cached_property
    def cumulative(self) -> Floats:
        return np.concatenate([[0.0], np.cumsum(self.steps)])

    @cached_property
    def cycle_starts(self) -> list[int]:
        """The first sample of each cycle, and then the last sample of the record."""
        record, last = self.record, len(self.record.stress) - 1
        if record.cycle is None:
            starts = _detected_starts(record.stress, record.strain)
        else:
            starts = np.flatnonzero(np.diff(whole_cycles(record.cycle))) + 1
        return sorted({0, *starts[starts < last].tolist(), last})

    @cached_property
    def extremes(self) -> tuple[Floats, Floats]:
        """At each sample, the highest and the lowest strain so far in its cycle."""
        high, low = self.record.strain.copy(), self.record.strain.copy()
        for first, last in pairwise(self.cycle_starts):
            strain = self.record.strain[first : last + 1]
            high[first + 1 : last + 1] = np.maximum.accumulate(strain)[1:]
            low[first + 1 : last + 1] = np.minimum.accumulate(strain)[1:]
        return high, low

    @cached_property
    def double_amplitude_pct(self) -> Floats:
        high, low = self.extremes
        return np.round((high - low) * self.record.fraction * 100, DECIMALS)

    @cached_property
    def reached(self) -> Mask:
        """Whether each sample reaches the trigger."""
        reached = np.zeros(len(self.record.strain), dtype=bool)
        if self.trigger.ru is not None and self.record.ru is not None:
            reached |= self.record.ru >= self.trigger.ru
        if self.trigger.double_amplitude_pct is not None:
            reached |= self.double_amplitude_pct >= self.trigger.double_amplitude_pct
        return reached

    @cached_property
    def onset(self) -> int | None:
        """The first sample that reaches the trigger."""
        return int(np.argmax(self.reached)) if self.reached.any() else None

    @property
    def end(self) -> int:
        return len(self.steps) if self.onset is None else self.onset

    @property
    def liquefied(self) -> bool | None:
        """None where there is no trigger to say."""
        return self.onset is not None if self.trigger.is_stated else None

    @property
    def total(self) -> float:
        """The bare sum, however coarse the sampling."""
        return float(self.cumulative[self.end])

    @property
    def is_resolved(self) -> bool:
        """False where one step carries the collapse, since its path between samples is unknown."""
        return self.total <= 0 or self.largest_step_share <= LARGE_STEP

    @property
    def energy(self) -> float | None:
        """None where the sampling gives only `bounds`."""
        return self.total if self.is_resolved else None

    @property
    def bounds(self) -> tuple[float, float | None]:
        """From before an unresolved step to the whole sum; open above if it did not liquefy."""
        low = self.total
        if not self.is_resolved:
            low = min(low, max(0.0, float(self.cumulative[self.largest_step])))
        return low, None if self.liquefied is False else self.total

    @property
    def capacity(self) -> float | None:
        """The energy, where it is a measurement: resolved, and not short of the trigger."""
        return None if self.liquefied is False else self.energy

    @property
    def largest_step(self) -> int:
        return int(np.argmax(np.abs(self.steps[: self.end])))

    @cached_property
    def cycles(self) -> list[Cycle]:
        """Every cycle of the record. Those after the trigger have no energy."""
        total = self.cumulative[np.minimum(self.cycle_starts, self.end)].tolist()
        return [
            Cycle(
                number=index + 1,
                first=first,
                last=last,
                energy=total[index + 1] - total[index],
                cumulative=total[index + 1],
                double_amplitude_pct=float(self.double_amplitude_pct[last]),
            )
            for index, (first, last) in enumerate(pairwise(self.cycle_starts))
        ]

    @property
    def counted_cycles(self) -> list[Cycle]:
        return [cycle for cycle in self.cycles if cycle.first < self.end]

    @property
    def largest_step_share(self) -> float:
        largest = float(np.abs(self.steps[: self.end]).max(initial=0))
        return largest / abs(self.total) if self.total else 0.0

    @property
    def cautions(self) -> list[str]:
        found = []
        if self.onset == 0:
            found.append("The first sample is already past the trigger.")
        elif self.total <= 0:
            found.append("The energy is not positive: check the signs of stress and strain.")
        if self.record.rows_left_out:
            found.append(f"Unusable rows are left out: {self.record.rows_left_out}.")
        return found

    @property
    def status(self) -> str:
        if self.liquefied is not False and not self.is_resolved:
            words = (
                f"between {self.bounds[0]:.0f} and {self.total:.0f} J/m³. One sampling step, "
                f"to row {self.record.row_numbers[self.largest_step + 1]}, carries "
                f"{100 * self.largest_step_share:.0f} % of the sum."
            )
            return " ".join([UNRESOLVED, words, *self.cautions])
        if self.liquefied is not False:
            return " ".join([CAUTION, *self.cautions]) if self.cautions else OK
        peaks = []
        if self.trigger.ru is not None and self.record.ru is not None:
            peaks.append(f"ru {self.record.ru.max():.3f}")
        if self.trigger.double_amplitude_pct is not None:
            peaks.append(f"double amplitude {self.double_amplitude_pct.max():.3g} %")
        words = (
            f"the trigger is not reached (at most {' and '.join(peaks)}). "
            f"Its capacity is above {self.bounds[0]:.6g} J/m³."
        )
        return " ".join([NOT_LIQUEFIED, words, *self.cautions])


def whole_cycles(count: Floats) -> Floats:
    return np.floor(count + 1e-6)  # a count of 2.9999999 is a rounded 3


def _detected_starts(stress: Floats, strain: Floats) -> Integers:
    """Cycles of whichever the apparatus controlled: the other drifts or fades, and shows fewer."""
    return max((_cycle_starts(stress), _cycle_starts(strain)), key=lambda found: found[1])[0]


def _cycle_starts(signal: Floats) -> tuple[Integers, tuple[int, float]]:
    """Where `signal` passes its starting point again, and how well it shows the cycles."""
    low, high = np.percentile(signal, [2, 98])
    centred, band = signal - (low + high) / 2, _DEAD_BAND * (high - low) / 2
    outside = np.flatnonzero(np.abs(centred) > band)
    if not len(outside):
        return outside, (0, 0.0)
    centred = centred * np.sign(centred[outside[0]])  # so that every cycle begins by rising
    turns = np.diff(np.sign(centred[outside]))
    rises = outside[1:][turns > 0]
    under_way = outside[0] == 0
    level = 0.0 if under_way else centred[0]
    below = np.flatnonzero(centred <= level)
    starts = below[np.searchsorted(below, rises) - 1]
    starts += centred[starts + 1] - level < level - centred[starts]
    if under_way:
        # The record opens in mid-swing, so each crossing comes that much before a whole cycle.
        starts = starts + max(0, starts[1] - 2 * starts[0]) if len(starts) > 1 else starts[:0]
    # One swing more or less is only where the record happens to stop.
    swings = int(np.count_nonzero(turns < 0))
    return starts, (swings, -abs(float(centred[0])) / (high - low or 1))
