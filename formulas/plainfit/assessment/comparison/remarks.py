"""What a reader must know beside a ranking, in words."""

from collections.abc import Iterator

from plainfit.assessment.comparison.standings import CROSS_VALIDATION, TEST, Standings, ranks_in
from plainfit.measures.ranking import SIGNIFICANCE
from plainfit.options import option


def basis(standings: Standings) -> str:
    """Which rows the ranking rests on."""
    study, part = standings.study, standings.ranked_on
    rows = f"{len(set(part.rows.tolist())):,} rows"
    if part.key == TEST:
        words = f"Ranked on a test part of {rows} ({study.split})."
    elif part.key == CROSS_VALIDATION:
        words = f"Ranked on {rows} by {validation(standings)}."
    else:
        words = f"Ranked on all {rows}."
    title, target = study.dataset.output.title, study.dataset.target
    scale = f" Errors, r and R² are of {target.describe(title)}; ratios are of {title} itself."
    return words + scale * bool(target.function)


def validation(standings: Standings) -> str:
    repeats = standings.study.repeats
    return repeats[0].description + (f", repeated {len(repeats)} times" if repeats[1:] else "")


def remarks(standings: Standings) -> list[str]:
    return [
        *uselessness(standings),
        *_closeness(standings),
        *_disagreement(standings),
        *_few_groups(standings),
        *_suspects(standings),
        *_rows_left_out(standings),
        *_caveats(standings),
        *(f"{failure.name} was not ranked. {failure.reason}" for failure in standings.failures),
    ]


def uselessness(standings: Standings) -> Iterator[str]:
    key, measure, least = standings.target.skill
    skill = {name: standings.ranked_on.scores[name][key] for name in standings.names}
    useful, first = [name for name in skill if not skill[name] < least], standings.names[0]
    if not useful:
        yield (
            "Do not rely on any of these models. On the ranked rows none is clearly better than "
            f"always guessing their mean (the best {measure} is {max(skill.values()):.2f})."
        )
    elif first not in useful:
        yield (
            f"Do not rely on {first}. It ranks first, but is not clearly better than always "
            f"guessing the mean ({measure} {skill[first]:.2f}). Look at {useful[0]} instead."
        )


def _few_groups(standings: Standings) -> Iterator[str]:
    study = standings.study
    if (groups := study.dataset.groups) is not None and study.test.any():
        yield (
            f"The ranking rests on {len(set(groups[study.test]))} of the {len(set(groups))} groups "
            f"by {study.dataset.group_label}. To rank on all of them, use "
            f"{option('test_share', 0)}."
        )


def _closeness(standings: Standings) -> Iterator[str]:
    best, *others = standings.names
    target = standings.target
    error = {name: scores[target.error] for name, scores in standings.ranked_on.scores.items()}
    apart = [name for name in others if standings.chance_of_gap(best, name) < SIGNIFICANCE]
    test = f"paired t-test on the {target.losses} of {standings.evidence[1]}, 5 % level"
    if alike := [name for name in others if name not in apart]:
        yield f"On this much data, {best} cannot be told apart from {', '.join(alike)} ({test})."
    elif others and min(error.values()) == error[best]:
        yield f"{best} has clearly smaller errors than every other model ({test})."
    if better := [name for name in apart if error[name] < error[best]]:
        yield f"{best} ranks first, yet its errors are clearly larger than those of {better[0]}."


def _disagreement(standings: Standings) -> Iterator[str]:
    part = standings.parts.get(CROSS_VALIDATION)
    if part and part is not standings.ranked_on:
        on_test = next(name for name in standings.names if name in part.predicted)
        if (on_folds := next(iter(ranks_in(part)))) != on_test:
            yield f"Cross-validation of the training part ranks {on_folds} above {on_test}."


def _suspects(standings: Standings) -> Iterator[str]:
    dataset = standings.study.dataset
    if dataset.trusted.all():
        return
    rows = ", ".join(map(str, dataset.row_numbers[~dataset.trusted]))
    words, every = f"Suspect rows, neither fitted nor scored: {rows}.", standings.with_suspects
    if len(every.rows) > len(standings.ranked_on.rows):
        errors = ", ".join(f"{name} {own['rmse']:.3g}" for name, own in every.scores.items())
        words += f" With them, the RMSE on the ranked rows is: {errors}."
    yield words


def _rows_left_out(standings: Standings) -> Iterator[str]:
    for part in standings.parts.values():
        for name, rows in part.missing.items():
            if rows:
                scored = name in part.predicted
                ending = "no model is scored on those" if scored else "it has no scores there"
                yield f"{name} has no value for {part.gaps(name)}, so {ending}."
    part = standings.ranked_on
    unsuited = len(set(part.rows[~part.has_ratio].tolist()))
    if unsuited and not part.target.is_outcome:
        yield (
            f"In {unsuited} of the ranked rows the measured value is zero or less. "
            "They have no ratio, so they count in R1 but not in R2 to R4."
        )


def _caveats(standings: Standings) -> Iterator[str]:
    entries, rows = standings.entries, len(standings.study.test)
    if any(entry.refused.any() for entry in entries):
        yield (
            f"Refused rows are counted among all {rows:,}. A model's checks would refuse them, "
            "as outside its range or implausible, but their raw values are scored."
        )
    if given := standings.not_refitted:
        yield (
            f"Not fitted here, and so not cross-validated: {', '.join(given)}. "
            "Scores are too good for any model that was fitted to the rows it is scored on."
        )
