"""What settles a file that can be read in more than one way."""

from dataclasses import dataclass

from plainfit.errors import OptionError
from plainfit.options import option

DELIMITERS = {"tab": "\t", "semicolon": ";", "pipe": "|", "comma": ",", "space": " "}


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """None leaves a choice to the reader, which refuses a file that does not settle it."""

    sheet: str | None = None
    decimal: str | None = None  # "." or ",", or "point" or "comma"
    encoding: str | None = None
    delimiter: str | None = None  # one character, or a name in DELIMITERS
    header_row: int | None = None
    voids: tuple[float, ...] | None = None  # replaces the usual markers, such as -9999
    fill_down: tuple[str, ...] = ()  # columns in which a blank repeats the cell above

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ",", "point", "comma"):
            raise OptionError(f"{option('decimal')} must be point or comma, not '{self.decimal}'.")
        if self.separator is not None and (len(self.separator) != 1 or self.separator in '"\r\n'):
            raise OptionError(
                f"{option('delimiter')} must be one character, or {', '.join(DELIMITERS)}."
            )
        if self.header_row is not None and self.header_row < 1:
            raise OptionError(f"{option('header_row')} must be 1 or more.")
        if self.encoding is not None:
            try:
                "a".encode(self.encoding)
            except (LookupError, ValueError) as error:
                raise OptionError(
                    f"There is no encoding called '{self.encoding}'. Try utf-8, cp1250 or cp949."
                ) from error

    @property
    def decimal_mark(self) -> str | None:
        return {"point": ".", "comma": ","}.get(self.decimal or "", self.decimal)

    @property
    def separator(self) -> str | None:
        return DELIMITERS.get(self.delimiter or "", self.delimiter)
