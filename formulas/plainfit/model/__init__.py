"""The Model: what fitters and the catalogue produce, and what printers and sheets consume."""

from plainfit.model.checks import CAUTION, OK, REFUSED, Check, Quote
from plainfit.model.model import Model, Prediction
from plainfit.model.parts import (
    LOWER,
    UPPER,
    Example,
    FittedConstant,
    FrontPoint,
    Input,
    Output,
    Provenance,
    Step,
    calculated,
    parts_in,
    steps_for,
    symbols_read,
    times_read,
)
