"""numba, set up once for every kernel."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from threadpoolctl import ThreadpoolController

from plainfit.progress import report
from plainfit.version import __version__

Function = TypeVar("Function", bound=Callable[..., Any])
# Sums may be reordered, so that they vectorise; NaN and infinity keep their meaning.
_FAST_SUMS = {"reassoc", "contract", "nsz", "arcp"}


def compiled(function: Function) -> Function:
    """Compile on first use and keep the result on disk."""
    # numba's files outlive an upgrade, and it would not notice a change in a kernel that this one
    # calls. It names them after the function.
    function.__qualname__ += f"_{__version__.replace('.', '_')}"
    machine_code = numba.njit(nogil=True, fastmath=_FAST_SUMS, error_model="numpy")(function)
    with suppress(RuntimeError):  # neither the installation nor the home folder can be written
        machine_code.enable_caching()
    return cast(Function, machine_code)


class _Announcer(event.Listener):  # type: ignore[misc]
    def on_start(self, started: Any) -> None:
        report("Compiling, which happens only on first use")

    def on_end(self, ended: Any) -> None:
        """The next report replaces this one."""


event.register("numba:compile", _Announcer())
_thread_pools = cache(ThreadpoolController)


def one_thread() -> Any:
    """Threads only slow small matrices, and would change the last bits of their sums."""
    return _thread_pools().limit(limits=1)
