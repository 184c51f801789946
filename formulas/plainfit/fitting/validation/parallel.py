"""Independent pieces of work, spread over joblib's workers when that repays starting them."""

import time
from collections.abc import Callable, Sequence
from typing import TypeVar

from plainfit.errors import OptionError
from plainfit.options import Speller, speller, spelling
from plainfit.progress import listening, report

Result = TypeVar("Result")
# A worker takes two or three seconds to import scikit-learn and load the compiled kernels.
_SECONDS_WORTH_WORKERS = 12.0
_SECONDS_TO_JUDGE = 2.0  # a kind's first fit is slow only because it loads its kernels


def check_jobs(jobs: int | None) -> None:
    if jobs is not None and not (isinstance(jobs, int) and (1 <= jobs <= 1024 or jobs == -1)):
        raise OptionError("The number of jobs must be from 1 to 1024, or -1 for every core.")


def run_all(
    tasks: Sequence[Callable[[], Result]], title: str, jobs: int | None, seconds_each: float = 0.0
) -> list[Result]:
    """Each task's result, in order.

    With `jobs` None, tasks run here until those left look long, and then on every core.
    `seconds_each` is a first guess at one task's length. It is processor time, since more workers
    do not help on a busy machine.
    """
    check_jobs(jobs)
    results: list[Result] = []
    report(title, 0, len(tasks))
    start, style = time.process_time(), speller.get()
    while left := len(tasks) - len(results):
        long = left > 1 and seconds_each * left > _SECONDS_WORTH_WORKERS
        if jobs != 1 and (jobs is not None or long):
            break
        results.append(_quietly(tasks[len(results)], style))
        if (elapsed := time.process_time() - start) > _SECONDS_TO_JUDGE:
            seconds_each = elapsed / len(results)
        report(title, len(results), len(tasks))
    if left:
        from joblib import Parallel, delayed

        workers = Parallel(n_jobs=jobs or -1, batch_size=1, return_as="generator")
        for result in workers(delayed(_quietly)(task, style) for task in tasks[len(results) :]):
            results.append(result)
            report(title, len(results), len(tasks))
    return results


def _quietly(task: Callable[[], Result], style: Speller) -> Result:
    with listening(None), spelling(style):
        return task()
