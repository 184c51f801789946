"""What both kinds of genetic programming share: a function set, and a run that can end early."""

import time
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

from plainfit.errors import OptionError, suggestion
from plainfit.fitting.settings import check_setting
from plainfit.progress import report


def function_names(functions: Any, known: Collection[str]) -> list[str]:
    """The names in "add,mul" or in a list, in the order of `known`."""
    given = functions if isinstance(functions, list | tuple) else str(functions).split(",")
    names = [str(name).strip().lower() for name in given] or [""]
    for name in names:
        if name not in known:
            raise OptionError(
                f"functions cannot include '{name}'.{suggestion(name, known)} "
                f"Choose from: {', '.join(known)}."
            )
    return [name for name in known if name in names]


@dataclass(frozen=True)
class Evolution:
    generations: int
    interrupted: bool = False
    notes: tuple[str, ...] = ()


def evolve(advance: Callable[[], None], generations: int, time_budget: float | None) -> Evolution:
    """Call `advance` for each generation, until the seconds run out or the user presses Ctrl-C.

    The first generation, which may have to compile, is off the clock. Ctrl-C during it is not
    caught, since there is nothing yet to keep.
    """
    if time_budget is not None:
        check_setting("time_budget", time_budget, 0, 10_000_000, whole=False)
    report("Evolving equations", 0, generations)
    advance()
    start, done = time.monotonic(), 1
    kept = "after {:,} of {:,} generations. This is the best equation found by then."
    try:
        while done < generations:
            report("Evolving equations", done, generations)
            if time_budget is not None and time.monotonic() - start >= time_budget:
                return Evolution(done, False, (f"Time ran out {kept.format(done, generations)}",))
            advance()
            done += 1
    except KeyboardInterrupt:
        return Evolution(
            done, True, (f"The search was interrupted {kept.format(done, generations)}",)
        )
    return Evolution(done)
