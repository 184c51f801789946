"""Multivariate adaptive regression splines (Friedman 1991)."""

from plainfit.fitting.equations.mars.fitter import MarsFitter
