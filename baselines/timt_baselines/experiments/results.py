"""An experiment's table, its figures as JSON, and the plot of a sweep."""

import json
import re
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path
from random import Random
from statistics import mean
from typing import NamedTuple

from timt_baselines.experiments.plan import Experiment, Row
from timt_baselines.plots import panels, plain
from timt_bench.comparison import ALPHA, Comparison, ranked, spelled_ranks
from timt_bench.leaderboard.tables import markdown_table, spelled_parameters, spelled_score
from timt_bench.references import References
from timt_bench.report import Report
from timt_bench.scoring import read_all, score, score_all
from timt_bench.slices import RECOGNITION
from timt_bench.submission import Submission
from timt_data.dataset.card import markdown_text
from timt_data.files import atomic, write_text


class Result(NamedTuple):
    row: Row
    submission: Path
    samples_per_second: float
    hardware: str


def write_results(
    experiment: Experiment, results: Sequence[Result], references: References, root: Path
) -> Path:
    """The path of the Markdown file. The others stand beside it, under the same name."""
    submissions = read_all([result.submission for result in results], references, None, True)
    pipelines = [s for s, r in zip(submissions, results, strict=True) if len(r.row.runs) == 2]
    transcripts = pipelines[0].outputs["transcript"] if pipelines and references.sources else None
    reports = score_all(submissions, references, (), [RECOGNITION] * bool(transcripts), transcripts)
    for report, result in zip(reports, results, strict=True):
        report.system = result.row.name
    comparison, controls = ranked(reports), [_shuffled(each, references) for each in submissions]
    budget = f"{experiment.minutes:g} minutes a system" if experiment.minutes else "its budgets"
    parts = [
        f"# {markdown_text(experiment.title)}",
        f"{markdown_text(references.name)}, {references.split}, {len(references.ids):,} samples; "
        f"preset {experiment.preset}, {budget}. Intervals are of 95%, over the samples. "
        f"Speed is on {results[0].hardware}.",
        markdown_table(_table(results, submissions, comparison, controls)),
        *_undecided(comparison),
    ]
    if len(experiment.seeds) > 1:
        parts += "## Over the seeds", markdown_table(_over_seeds(results, reports))
    if transcripts:
        heading = "## BLEU by the recognition error of the first pipeline"
        parts += heading, markdown_table(_by_recognition(reports))
    minutes = f"{experiment.minutes:g}min" if experiment.minutes else ""
    about = (
        experiment.title[:40],
        Path(references.name).name[:40],
        references.split,
        experiment.preset,
    )
    stem = "-".join(re.findall(r"[^\W_]+", f"{' '.join(about)} {minutes}".lower()))
    figures = comparison.as_json()
    for system, result, control in zip(figures["systems"], results, controls, strict=True):
        system |= {"shuffled_bleu": control, "samples_per_second": result.samples_per_second}
        system |= {"submission": result.submission.relative_to(root).as_posix()}
    write_text(root / f"{stem}.json", json.dumps(figures, indent=2, ensure_ascii=False))
    if experiment.sweep:
        _plot_sweep(experiment.sweep, results, reports, root / f"{stem}.png")
    write_text(root / f"{stem}.md", "\n\n".join(parts) + "\n")
    return root / f"{stem}.md"


def _shuffled(submission: Submission, references: References) -> float | None:
    """BLEU if each sample had another's picture. An output depends on its own picture alone, so
    the outputs are shuffled instead."""
    if not (outputs := submission.outputs.get("translation")):
        return None
    others = {"translation": Random(0).sample(outputs, len(outputs))}
    return score(others, references, metrics=["bleu"], unchecked=True).metrics["bleu"].score


def _table(
    results: Sequence[Result],
    submissions: Sequence[Submission],
    comparison: Comparison,
    controls: Sequence[float | None],
) -> list[list[str]]:
    ranks = {each.system: each.ranks for each in comparison.standings.get("bleu", ())}
    rows = [
        ["System", "BLEU", "Rank", "Shuffled", "chrF", "CER", "WER", "Parameters", "Sentences/s"]
    ]
    for index, (result, control) in enumerate(zip(results, controls, strict=True)):
        scores, card = comparison.reports[index].metrics, submissions[index].card
        rows.append(
            [
                result.row.name,
                spelled_score("bleu", scores.get("bleu")),
                spelled_ranks(ranks.get(index)),
                "" if control is None else f"{control:.2f}",
                *(spelled_score(name, scores.get(name)) for name in ("chrf", "cer", "wer")),
                spelled_parameters(card.parameters if card else None),
                f"{result.samples_per_second:.1f}",
            ]
        )
    return rows


def _undecided(comparison: Comparison) -> list[str]:
    names = [markdown_text(report.system) for report in comparison.reports]
    standings = comparison.standings.get("bleu", [])
    level = [
        f"- {names[one.system]} and {names[other.system]} (p = {p:.2f})"
        for one, other in combinations(standings, 2)
        if (p := one.p_values[other.system]) >= ALPHA
    ]
    claim = f"Every difference in BLEU is significant (paired bootstrap, p < {ALPHA})"
    if len(standings) < 2:
        return []
    return [f"{claim}, except between:", "\n".join(level)] if level else [f"{claim}."]


def _over_seeds(results: Sequence[Result], reports: Sequence[Report]) -> list[list[str]]:
    scores: dict[str, list[float]] = {}
    for result, report in zip(results, reports, strict=True):
        if "bleu" in report.metrics:
            scores.setdefault(result.row.entrant.name, []).append(report.metrics["bleu"].score)
    rows = [[name, *(f"{f(own):.2f}" for f in (mean, min, max))] for name, own in scores.items()]
    return [["System", "Mean BLEU", "Lowest", "Highest"], *rows]


def _by_recognition(reports: Sequence[Report]) -> list[list[str]]:
    groups = reports[0].slices[RECOGNITION]
    rows = [["System", *(f"{label} ({group.samples:,})" for label, group in groups.items())]]
    for report in reports:
        own = report.slices[RECOGNITION].values()
        rows.append([report.system, *(spelled_score("bleu", g.metrics.get("bleu")) for g in own)])
    return rows


def _plot_sweep(key: str, results: Sequence[Result], reports: Sequence[Report], path: Path) -> None:
    figure, (axes,) = panels(1)
    for result, report in zip(results, reports, strict=True):
        if bleu := report.metrics.get("bleu"):
            value = result.row.runs[0].arguments["overrides"][key]
            axes.vlines(value, *bleu.ci95, color="C0", alpha=0.5)
            axes.plot(value, bleu.score, "o", color="C0")
    axes.set(xlabel=plain(key), ylabel="BLEU")
    axes.grid(alpha=0.3)
    with atomic(path) as scratch:
        figure.savefig(scratch, format="png", dpi=110)
