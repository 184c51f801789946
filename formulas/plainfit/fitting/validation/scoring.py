"""What the held-out predictions say about a model, for its record."""

from dataclasses import replace

import numpy as np

from plainfit.expression import Floats
from plainfit.fitting.data.dataset import Dataset
from plainfit.fitting.data.rows import blocks_of, folds_of
from plainfit.measures.outcomes import CONFUSION
from plainfit.measures.scores import model_factor, stored
from plainfit.model import Provenance

_MOST_PARTS = 40
_MOST_GROUPS = 200


def with_scores(provenance: Provenance, dataset: Dataset, raw: Floats, refused: int) -> Provenance:
    """With the scores of `raw`, their spread, each group's, and those with and without suspects."""
    scored, measured = dataset.scored, dataset.measured
    if dataset.suspect.any():
        provenance = replace(
            provenance,
            scores_with_suspects=stored(dataset.scores(raw, measured)),
            scores_without_suspects=stored(dataset.scores(raw, measured & ~dataset.suspect)),
        )
    groups = [] if dataset.groups is None else list(dict.fromkeys(dataset.groups[scored].tolist()))
    return replace(
        provenance,
        held_out_scores=stored(dataset.scores(raw) | {"refused": float(refused)}),
        held_out_spread=stored(_spread(dataset.take(scored), raw[scored])),
        group_scores={
            group or "(blank)": stored(dataset.scores(raw, scored & (dataset.groups == group)))
            for group in (groups if len(groups) <= _MOST_GROUPS else ())
        },
        model_factor={}
        if dataset.target.is_outcome
        else stored(model_factor(dataset.y[scored], raw[scored])),
    )


def _spread(dataset: Dataset, raw: Floats) -> dict[str, float]:
    """Each score's standard error, by the jackknife over groups or other independent rows."""
    parts = folds_of(blocks_of(dataset.X, dataset.y, dataset.groups), _MOST_PARTS, 0)
    each = [dataset.scores(raw, parts != part) for part in np.unique(parts)]
    with np.errstate(over="ignore"):
        return {
            key: float(np.sqrt((len(each) - 1) * np.var([scores[key] for scores in each])))
            for key in each[0]
            if not key.endswith(("rows", "max_error", *CONFUSION))
        }
