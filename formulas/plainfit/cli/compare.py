import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from plainfit.cli import fitting_options as shared
from plainfit.cli.console import notice, print_json, print_table, progress
from plainfit.cli.reading import Overwrite, option, reads_table
from plainfit.errors import OptionError
from plainfit.measures.ranking import OUTCOME_RULE, RANK_INDEX
from plainfit.tables import ReadOptions

if TYPE_CHECKING:
    from plainfit.assessment.comparison.frames import Comparison

_HEADINGS = {
    "rank_index": "Rank index",
    "r2": "R²",
    "rmse": "RMSE",
    "mae": "Mean |error|",
    "obj": "OBJ",
    "cross_validation_rmse": "CV RMSE",
    "log_loss": "Log loss",
    "brier": "Brier",
    "auc": "AUC",
    "accuracy": "Accuracy",
    "missed_yes": "Missed yeses",
    "false_yes": "False yeses",
    "cross_validation_log_loss": "CV log loss",
    "refused": "Refused",
}


@reads_table
@shared.fits_table
def command(
    data: Annotated[Path, typer.Argument(help="A CSV file or a workbook.")],
    task: dict[str, Any],
    output: Annotated[Path | None, option("-o --output", "OUT.xlsx", "The workbook.")] = None,
    models: Annotated[
        str | None,
        option("", "A,B", "Kinds, catalogue names, model files and column:COL. Default: 12 kinds."),
    ] = None,
    equation: Annotated[
        list[str] | None,
        option("", "TEXT|MODEL", "One to recalibrate in every fold, as in fit. Repeatable."),
    ] = None,
    test: Annotated[list[str] | None, option("", "COL=VALUE", "The test rows. Repeatable.")] = None,
    test_share: Annotated[
        float | None, option("", "SHARE", "Without --test: 0.2. With 0, cross-validation ranks.")
    ] = None,
    repeats: Annotated[int, option("", "N", "Repeat the cross-validation.")] = 1,
    settings: Annotated[
        list[str] | None, option("--set", "KIND.NAME=VALUE", "A kind's setting. Repeatable.")
    ] = None,
    study_settings: Annotated[bool, typer.Option(help="Chart error against settings.")] = True,
    name: Annotated[str | None, option("", "NAME", "The name of the winner's function.")] = None,
    figures: Annotated[
        Path | None, option("", "FOLDER", "Also write each chart as a file.")
    ] = None,
    figure_format: Annotated[str, option("", "FORMAT", "png (the default) or svg.")] = "png",
    jobs: Annotated[
        int | None, option("", "N", "Default: every core, if the work is long.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the scores as JSON.")] = False,
    overwrite: Overwrite = False,
    *,
    options: ReadOptions,
) -> None:
    """Fit, rank and explain several models on one table."""
    from plainfit.workflows.candidates import DEFAULT_MODELS
    from plainfit.workflows.compare import compare

    with progress():
        comparison = compare(
            data,
            **task,
            models=DEFAULT_MODELS if models is None else models,
            equation=equation or (),
            test=test or (),
            test_share=test_share,
            repeats=repeats,
            settings=_by_kind(settings or []),
            study_settings=study_settings and bool(output or figures),
            jobs=jobs,
            name=name,
            output=output,
            overwrite=overwrite,
            figures=figures,
            figure_format=figure_format.lower(),
            options=options,
            on_notice=notice,
        )
    if as_json:
        print_json(_document(comparison))
    else:
        _print_ranking(comparison)
    notice(*(f"Wrote {path}" for path in (output, figures) if path))


def _by_kind(settings: list[str]) -> dict[str, dict[str, Any]]:
    by_kind: dict[str, dict[str, Any]] = {}
    for key, value in shared.parse_settings(settings).items():
        kind, dot, name = key.partition(".")
        if not dot:
            raise OptionError(f"--set names the kind too, as in --set mars.{key}={value}.")
        by_kind.setdefault(kind.lower(), {})[name] = value
    return by_kind


def _print_ranking(comparison: "Comparison") -> None:
    def shown(value: float) -> str:
        return (
            str(value) if isinstance(value, int) else "-" if math.isnan(value) else f"{value:#.4g}"
        )

    ranking, (basis, *notes) = comparison.ranking, comparison.notes
    print(basis, end="\n\n")
    headings = ["Model", *(_HEADINGS.get(key, key) for key in ranking)]
    print_table([headings, *([name, *map(shown, row)] for name, *row in ranking.itertuples())])
    print(
        "", *notes, OUTCOME_RULE if comparison.standings.target.is_outcome else RANK_INDEX, sep="\n"
    )


def _document(comparison: "Comparison") -> dict[str, Any]:
    from plainfit.assessment.comparison.standings import PART_TITLES

    standings = comparison.standings
    models = [
        {
            "name": entry.name,
            "rank_index": standings.ranks[entry.name].index,
            "ranks": standings.ranks[entry.name].parts,
            "obj": standings.objective(entry.name),
            "refused": int(entry.refused.sum()),
            **{part: standings.scores(entry.name, part) for part in PART_TITLES},
        }
        for entry in standings.entries
    ]
    failed = [{"name": name, "reason": reason} for name, reason in comparison.failures.items()]
    dataset = standings.study.dataset
    about = {
        "suspect_rows": dataset.row_numbers[dataset.suspect].tolist(),
        "ranked_on": standings.ranked_on.key,
        "notes": comparison.notes,
    }
    return {"models": models, "failed": failed, **about}
