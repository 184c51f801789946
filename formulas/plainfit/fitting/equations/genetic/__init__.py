"""Multi-gene genetic programming: a weighted sum of small evolved trees."""

from plainfit.fitting.equations.genetic.fitter import MultiGeneFitter
