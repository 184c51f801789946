"""The numbers of an equation as unknowns: fitting them, their standard errors, and rounding."""

from plainfit.fitting.constants.rounding import Constants, constant_symbol, to_digits

__all__ = ["Constants", "constant_symbol", "to_digits"]
