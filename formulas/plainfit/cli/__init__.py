"""The command line. Each command is the function `command` in a module of this package."""

# Until `main` starts, Ctrl-C prints a traceback, so only what loads at once is imported here.
import atexit
import gc
import io
import os
import signal
import sys
from collections.abc import Callable, Sequence
from importlib import import_module

TYPE_CHECKING = False  # as in typing, which is slow to import
if TYPE_CHECKING:
    import typer

_INTERRUPTED = 130  # the exit status that shells give Ctrl-C
# Only the command that was asked for is imported.
_MODULES = {
    "fit": "fit",
    "predict": "predict",
    "eval": "evaluate",
    "list": "listing",
    "show": "show",
    "formula": "formula",
    "export": "export",
    "compare": "compare",
    "audit": "audit",
    "verify": "verify",
    "borehole": "borehole",
    "energy": "energy",
}


def new_app(description: str) -> "typer.Typer":
    import typer

    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    app.callback(help=description)(lambda: None)
    return app


def run(app: "typer.Typer", program: str, arguments: Sequence[str] | None = None) -> None:
    _with_plain_messages(program, lambda: app(args=arguments, prog_name=program))


def _with_plain_messages(program: str, action: Callable[[], object]) -> None:
    """Bad input becomes one plain message and exit status 2."""
    from plainfit.errors import PlainfitError
    from plainfit.options import on_command_line, spelling

    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # Windows pipes default to a narrow code page
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        with spelling(on_command_line):
            action()
    except (PlainfitError, OSError, MemoryError) as error:
        print(f"{program}: {str(error) or 'There is not enough memory.'}", file=sys.stderr)
        raise SystemExit(2) from error


def _interrupt(*_: object) -> None:
    """Ctrl-C. A library that is being imported may turn it into any other error, or swallow it."""
    sys.excepthook = lambda *_: os._exit(_INTERRUPTED)
    sys.unraisablehook = lambda _: os._exit(_INTERRUPTED)
    raise KeyboardInterrupt


def main(arguments: Sequence[str] | None = None) -> None:
    if arguments is None:
        arguments = sys.argv[1:]
        if signal.getsignal(signal.SIGINT) is signal.default_int_handler:  # a job may ignore it
            signal.signal(signal.SIGINT, _interrupt)
        # A command makes many small objects and frees few. Collecting them at the usual pace,
        # and once more on exit, takes a fifth of its time.
        gc.set_threshold(2_000_000)
        atexit.register(gc.freeze)
    first = arguments[0] if arguments else ""
    if first == "--version":
        from plainfit.version import __version__

        print(f"plainfit {__version__}")
        return
    words = [word for word in arguments[1:] if word != "--json"]
    if first == "eval" and words and not any(word.startswith("--") for word in words):
        # Scripts call this in loops, and typer takes longer to import than all the rest.
        from plainfit.cli.case import print_case

        as_json = "--json" in arguments
        _with_plain_messages("plainfit", lambda: print_case(words[0], words[1:], as_json))
    app = new_app("Fit, check and deliver explicit equations as Excel functions.")
    for name in [first] if first in _MODULES else _MODULES:
        settings = {"ignore_unknown_options": name == "formula"}  # so that -0.5 is a value
        command = import_module(f"plainfit.cli.{_MODULES[name]}").command
        app.command(name, context_settings=settings)(command)
    run(app, "plainfit", arguments)
