"""Kinds of target, scores and ranking, as functions of arrays."""

from plainfit.measures.scores import MEASURES, Scores, ratios, score
from plainfit.measures.target import LOG, PLAIN, PROBABILITY, TARGETS, Target
