"""Errors that a user can put right. Each message names the cause and, where it can, the fix."""

from collections.abc import Iterable, Sequence


class PlainfitError(ValueError):
    """Bad input. The command line prints the message and exits with 2."""


class EquationError(PlainfitError):
    """Text that is not an equation."""


class ModelError(PlainfitError):
    """A model, or a model's file, that is missing, damaged or inconsistent."""


class TableError(PlainfitError):
    """Data that cannot be read, or cannot be used as asked."""


class OptionError(PlainfitError):
    """A setting that is unknown, out of range or in conflict with another."""


class ExportError(PlainfitError):
    """A model that the target cannot hold, or a file that cannot be written."""


def suggestion(typed: str, known: Iterable[str]) -> str:
    """' Did you mean X?' for the nearest known name, or nothing where none is near."""
    from difflib import get_close_matches

    by_key = {name.casefold(): name for name in known}
    nearest = get_close_matches(typed.casefold(), by_key, n=1)
    return f" Did you mean {by_key[nearest[0]]}?" if nearest else ""


def listed(names: Sequence[object], most: int, between: str = ", ") -> str:
    """The first few, and a count of the rest."""
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return between.join(map(str, names[:most])) + rest
