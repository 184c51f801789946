"""Where a press of a ribbon button arrives."""

import traceback
from typing import Any

import xlwings as xw

from plainfit.errors import PlainfitError
from plainfit.options import spelling
from plainfit.progress import listening
from plainfit_addin import commands
from plainfit_addin.answers import in_excel
from plainfit_addin.host import CancelledError, Host
from plainfit_addin.interface import NO_WORKBOOK


def main(job: str, process: int | None = None) -> None:
    """On Windows, `process` says which of several copies of Excel has called."""
    try:
        app = xw.apps.active if process is None else xw.apps[process]
    except KeyError:  # xlwings finds an Excel by the window of a workbook
        raise SystemExit(NO_WORKBOOK) from None
    run(job, app)


def run(job: str, app: Any) -> None:
    """Python has no window here, so progress and every failure are shown in Excel."""
    shown = None

    def show(task: str, done: int, total: int) -> None:
        nonlocal shown
        text = f"plainfit: {task}" + (f", {10 * (10 * done // total)} %" if total else "")
        if text != shown:  # each call to Excel is slow
            app.status_bar = shown = text

    try:
        with listening(show), spelling(in_excel):
            getattr(commands, job)(Host(app))
    except CancelledError:
        return
    except (PlainfitError, OSError) as error:
        app.alert(str(error), title="plainfit")
    except Exception:
        app.alert(f"This went wrong:\n\n{traceback.format_exc(limit=-3)}", title="plainfit")
    finally:
        app.status_bar = False
