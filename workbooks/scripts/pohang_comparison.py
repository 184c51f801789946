"""The Pohang chapter's study with every default kind, and the tables of docs/pohang.md."""

import re
from dataclasses import replace
from functools import partial
from pathlib import Path

import plainfit
from plainfit.expression import Symbol, call
from plainfit.workflows.candidates import DEFAULT_MODELS
from plainfit.workflows.compare import deliver

DATA = Path(__file__).resolve().parents[1] / "pohang.csv"
compare = partial(plainfit.compare, DATA, target="settlement_mm", group="borehole")


def build(folder: Path) -> None:
    chapter = compare(
        models=[*DEFAULT_MODELS, "SETTLEMENT_POHANG_REPTREE"],
        test="borehole=BH-A-5",
        name="SETTLEMENT_BEST",
    )
    deliver(_for_one_site(chapter), folder / "pohang-comparison.xlsx")
    page = folder.parent / "docs" / "pohang.md"
    if page.exists():
        each = compare(test_share=0, study_settings=False)
        text = page.read_text(encoding="utf-8")
        text = _filled(text, "Model | Training r", chapter, [("train", "r")], "test")
        text = _filled(text, "Model | r", each, [], "cross_validation")
        page.write_text(text, encoding="utf-8", newline="\n")


def _for_one_site(comparison):
    """Every fitted model with the catalogue's caution and weaknesses for Pohang."""
    tree = plainfit.load("SETTLEMENT_POHANG_REPTREE")
    (caution,), weaknesses = tree.checks, tree.provenance.weaknesses

    def cautioned(model):
        always = replace(caution, when=call("ge", Symbol(model.output.symbol), 0))
        provenance = replace(model.provenance, weaknesses=weaknesses + model.provenance.weaknesses)
        return replace(model, checks=(always, *model.checks), provenance=provenance)

    entries = tuple(
        entry if entry.model == tree else replace(entry, model=cautioned(entry.model))
        for entry in comparison.standings.entries
    )
    standings = replace(comparison.standings, entries=entries)
    return replace(comparison, standings=standings, delivery=(caution.outline,))


def _filled(text, opening, comparison, leading, part):
    """`text` with new rows in the table whose headings start with `opening`."""
    columns = [*leading, *((part, key) for key in ("r", "rmse", "mae"))]
    rows = ""
    for name, index in comparison.ranking.rank_index.items():
        figures = " | ".join(f"{comparison.standings.scores(name, p)[k]:.4f}" for p, k in columns)
        rows += f"| `{name}` | {figures} | {index} |\n"
    return re.sub(rf"(?m)^(\| {re.escape(opening)} .*\n.*\n)(\|.*\n)*", rf"\1{rows}", text)
