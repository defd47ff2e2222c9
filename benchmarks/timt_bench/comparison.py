"""Comparing systems: paired significance, and the ranks that it leaves open."""

from collections.abc import Container, Mapping, Sequence
from typing import Any, NamedTuple

from timt_bench.metrics.counted import p_value
from timt_bench.metrics.registry import METRICS
from timt_bench.references import References
from timt_bench.report import Report
from timt_bench.scoring import read_all, score_all
from timt_bench.submission import SubmissionLike
from timt_data.errors import TimtError
from timt_data.progress import Progress, no_progress

ALPHA = 0.05


class Standing(NamedTuple):
    system: int
    """Its position among the reports."""
    ranks: tuple[int, int]
    """The best and the worst rank that the significant differences allow."""
    p_values: dict[int, float]
    """Against each other system, by position."""


class Comparison(NamedTuple):
    reports: list[Report]
    standings: dict[str, list[Standing]]
    """By metric, the best system first. Fréchet distances have no paired test."""

    def as_json(self) -> dict[str, Any]:
        systems = [{"system": report.system, **report.as_json()} for report in self.reports]
        for name, standings in self.standings.items():
            for system, ranks, p_values in standings:
                against = {self.reports[other].system: p for other, p in p_values.items()}
                systems[system]["metrics"][name] |= {"ranks": ranks, "p_values": against}
        return {"samples": self.reports[0].samples, "alpha": ALPHA, "systems": systems}


def compare(
    submissions: Sequence[SubmissionLike],
    references: References,
    *,
    metrics: Sequence[str] = (),
    by: Sequence[str] = (),
    recognizer: SubmissionLike | None = None,
    encoding: str | None = None,
    unchecked: bool = False,
    workers: int | None = None,
    progress: Progress = no_progress,
) -> Comparison:
    """Score each submission as `score` does, and test every two on the same resamples.

    All are sliced by the recognition error of one: the `recognizer`, or the first with transcripts.
    """
    if len(submissions) < 2:
        raise TimtError("Give at least two submissions to compare.")
    read = read_all([*submissions, *filter(None, [recognizer])], references, encoding, unchecked)
    own, readers = read[: len(submissions)], read[len(submissions) :] or read
    transcripts = next(filter(None, (each.outputs.get("transcript") for each in readers)), None)
    return ranked(score_all(own, references, metrics, by, transcripts, workers, progress))


def ranked(reports: list[Report], left_out: Container[int] = ()) -> Comparison:
    """Those at the positions `left_out` get no rank, and change no other's."""
    names = [report.system for report in reports]
    for index, report in enumerate(reports):
        if names.count(report.system) > 1:
            report.system += f" ({names[: index + 1].count(report.system)})"
    rivals = {index: report for index, report in enumerate(reports) if index not in left_out}
    standings = {name: _standings(name, rivals) for name in METRICS}
    return Comparison(reports, {name: each for name, each in standings.items() if each})


def spelled_ranks(ranks: tuple[int, int] | None) -> str:
    return "" if not ranks else str(ranks[0]) if ranks[0] == ranks[1] else f"{ranks[0]}–{ranks[1]}"


def _standings(name: str, reports: Mapping[int, Report]) -> list[Standing]:
    scores = {i: r.metrics[name].score for i, r in reports.items() if name in r.resamples}
    loss = {system: METRICS[name].loss(score) for system, score in scores.items()}
    order, standings = sorted(loss, key=loss.__getitem__), []
    for system in order:
        own = reports[system].resamples[name]
        p_values = {i: p_value(own, reports[i].resamples[name]) for i in order if i != system}
        apart = [loss[other] - loss[system] for other, p in p_values.items() if p < ALPHA]
        ranks = 1 + sum(gap < 0 for gap in apart), len(order) - sum(gap > 0 for gap in apart)
        standings.append(Standing(system, ranks, p_values))
    return standings
