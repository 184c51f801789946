"""A comparison's results as data frames."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from plainfit.assessment.comparison.remarks import basis, remarks
from plainfit.assessment.comparison.standings import CROSS_VALIDATION, TEST, TRAIN, Standings
from plainfit.assessment.explanation.curves import sweep_values
from plainfit.assessment.explanation.importance import scaled
from plainfit.measures.outcomes import CONFUSION
from plainfit.measures.ranking import CRITERIA
from plainfit.model import Model

_STATISTICS = {"min": "Minimum", "max": "Maximum", "mean": "Mean", "std": "Standard deviation"}


@dataclass(frozen=True, repr=False)
class Comparison:
    """What `plainfit.compare` found. Models run from best to worst in every frame."""

    standings: Standings
    delivery: tuple[str, ...] = ()  # which model the workbook holds, in words

    def __repr__(self) -> str:
        return "\n".join([self.ranking.to_string(float_format="{:.4g}".format), *self.notes])

    @property
    def models(self) -> dict[str, Model]:
        """Those fitted here have seen only the training part. A column is not a model."""
        return {entry.name: entry.model for entry in self.standings.entries if entry.model}

    @property
    def winner(self) -> Model | None:
        return next(iter(self.models.values()), None)

    @property
    def notes(self) -> list[str]:
        return [basis(self.standings), *remarks(self.standings), *self.delivery]

    @property
    def failures(self) -> dict[str, str]:
        return {failure.name: failure.reason for failure in self.standings.failures}

    @property
    def ranking(self) -> pd.DataFrame:
        """The rank index and its parts, the main measures on the ranked rows, and OBJ."""
        standings, rows = self.standings, {}
        error, is_quantity = standings.target.error, not standings.target.is_outcome
        shown = standings.ranking_measures
        for entry in standings.entries:
            ranks, scores = standings.ranks[entry.name], standings.ranked_on.scores[entry.name]
            rows[entry.name] = {
                "rank_index": ranks.index,
                **(dict(zip(CRITERIA, ranks.parts, strict=True)) if is_quantity else {}),
                **{key: int(scores[key]) if key in CONFUSION else scores[key] for key in shown},
                **({"obj": standings.objective(entry.name)} if is_quantity else {}),
                f"cross_validation_{error}": standings.scores(entry.name, CROSS_VALIDATION)[error],
                "refused": int(entry.refused.sum()),
            }
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("model")

    @property
    def scores(self) -> pd.DataFrame:
        """Every measure, by part and model."""
        standings = self.standings
        rows = [
            {"part": key, "model": name, **standings.scores(name, key)}
            for key, part in standings.parts.items()
            for name in part.scores
        ]
        return pd.DataFrame(rows, columns=["part", "model", *standings.target.measures]).set_index(
            ["part", "model"]
        )

    @property
    def predictions(self) -> pd.DataFrame:
        """The values that were scored, by part and by row of the file: log10 for a log target."""
        numbers = self.standings.study.dataset.row_numbers
        frames = {
            key: pd.DataFrame({"measured": part.measured, **part.predicted}, numbers[part.rows])
            for key, part in self.standings.parts.items()
        }
        return pd.concat(frames, names=["part", "row"])

    @property
    def p_values(self) -> pd.DataFrame:
        """For each pair, the chance of so large a gap in squared error between equal models."""
        names, chance = self.standings.names, self.standings.chance_of_gap
        rows = [[np.nan if a == b else chance(a, b) for b in names] for a in names]
        return pd.DataFrame(rows, index=names, columns=names)

    @property
    def statistics(self) -> pd.DataFrame:
        """Minimum, maximum, mean and standard deviation of each numeric column, in each part."""
        numbers, test = self._numbers(), self.standings.study.test
        frames = {
            key: numbers[rows].agg(list(_STATISTICS)).rename(_STATISTICS)
            for key, rows in ((TRAIN, ~test), (TEST, test))
            if rows.any()
        }
        return pd.concat(frames, names=["part", "statistic"])

    @property
    def spearman(self) -> pd.DataFrame:
        """Rank correlations of the numeric inputs and the target, over all the rows."""
        return self._numbers().corr(method="spearman")

    def _numbers(self) -> pd.DataFrame:
        dataset = self.standings.study.dataset
        numeric = [index for index, item in enumerate(dataset.inputs) if not item.categories]
        headings = [*(dataset.inputs[index].heading for index in numeric), dataset.output.heading]
        return pd.DataFrame(np.column_stack([dataset.X[:, numeric], dataset.y]), columns=headings)

    @property
    def importances(self) -> pd.DataFrame:
        """By model and method, with the largest of each at 100."""
        inputs = self.standings.study.inputs
        rows = [
            [entry.name, method, *(scaled(importance).get(i.symbol, np.nan) for i in inputs)]
            for entry in self.standings.entries
            for method, importance in entry.importances.items()
        ]
        index = pd.MultiIndex.from_arrays(
            [[row[level] for row in rows] for level in (0, 1)], names=["model", "method"]
        )
        return pd.DataFrame([row[2:] for row in rows], index, [item.title for item in inputs])

    @property
    def anova(self) -> pd.DataFrame:
        rows = [
            (entry.name, ", ".join(e.inputs), e.terms, e.deviation, e.rmse_without)
            for entry in self.standings.entries
            for e in entry.effects
        ]
        return pd.DataFrame(rows, columns=["model", "inputs", "terms", "sd", "rmse_without"])

    @property
    def curves(self) -> dict[str, pd.DataFrame]:
        """For each input, every model's response to it, in the target's unit."""
        entries = self.standings.entries
        return {
            item.title: pd.DataFrame(
                {e.name: e.curves[item.symbol] for e in entries if item.symbol in e.curves},
                pd.Index(item.categories or sweep_values(item), name=item.heading),
            )
            for item in self.standings.study.inputs
        }

    @property
    def settings(self) -> pd.DataFrame:
        """Errors against each kind's main settings, within the training part."""
        keys = (
            ("log_loss", "brier", "auc")
            if self.standings.target.is_outcome
            else ("rmse", "mae", "r2")
        )
        rows = [
            (e.name, p.setting, p.value, *(s[k] for s in (p.fitted, p.held_out) for k in keys))
            for e in self.standings.entries
            for p in e.settings
        ]
        errors = [f"{part}_{key}" for part in ("fitted", "held_out") for key in keys]
        return pd.DataFrame(rows, columns=["model", "setting", "value", *errors])
