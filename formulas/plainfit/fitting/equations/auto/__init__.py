"""The default fit: a short equation that copies a smooth, accurate model of the data."""

from plainfit.fitting.equations.auto.fitter import AutoFitter
