"""Finding submissions, and rescoring each task's together."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from timt_bench.card import Card, read_card
from timt_bench.comparison import ranked
from timt_bench.metrics.registry import METRICS
from timt_bench.references import References
from timt_bench.report import Report
from timt_bench.scoring import score_all
from timt_bench.stored_scores import STORED, Stored, read_image_scores
from timt_bench.submission import CARD, OUTPUTS, Submission, read_submission
from timt_bench.task import Task
from timt_data.errors import TimtError
from timt_data.progress import Progress

_PACKAGE = Path(__file__).parents[1]
SUBMISSIONS = next(
    p / "submissions" for p in (_PACKAGE, _PACKAGE.parent) if (p / "submissions").is_dir()
)
"""The wheel's copy, or else the checkout's."""

SUSPICIOUS = 0.3
_LONG = 40
"""UTF-8 bytes. Honest systems often hit a shorter reference exactly."""


class Entry(NamedTuple):
    submission: Submission
    card: Card
    report: Report
    ranks: dict[str, tuple[int, int]]
    stored: Stored | None
    """Its image scores, if its images were not there to be rescored."""
    copied: float
    """The share of the longer references that its translations match exactly."""
    added: bool
    """By the user, to a leaderboard of their own."""

    @property
    def flags(self) -> list[str]:
        return [
            *["added"] * self.added,
            *["upper bound"] * bool(self.card.bound),
            *[f"matches {self.copied:.0%} of the references"] * (self.copied > SUSPICIOUS),
            *["stored image scores"] * bool(self.stored),
        ]


class Board(NamedTuple):
    task: Task
    references: References
    metrics: list[str]
    """Those that some entry has. The first orders the entries."""
    entries: list[Entry]

    @property
    def leader(self) -> Entry:
        return min(self.entries, key=lambda entry: bool(entry.card.bound))


def score_boards(
    listed: Path, added: Sequence[Path], workers: int | None, progress: Progress
) -> list[Board]:
    """Every problem of every submission is raised together, before any is scored."""
    problems: list[str] = []
    found = dict.fromkeys(_folders(listed), False)
    for path in added:
        if not (own := list(_folders(path))):
            problems.append(f"{path} holds no submission: a folder with {CARD} and {OUTPUTS}.*")
        found |= dict.fromkeys(own, True)
    references: dict[str, References] = {}
    by_task: dict[str, list[tuple[Submission, Stored | None, bool]]] = {}
    for folder, is_added in found.items():
        try:
            name = _task_of(folder)
            own_references = references[name] = references.get(name) or References.of_task(name)
            kept = (folder / STORED).exists()
            submission = read_submission(folder, own_references, images_optional=kept)
            stored = (
                None
                if "image" in submission.outputs
                else read_image_scores(submission, own_references)
            )
            by_task.setdefault(name, []).append((submission, stored, is_added))
        except TimtError as error:
            problems.append(str(error) if str(folder) in str(error) else f"{folder}: {error}")
    if problems:
        raise TimtError("\n".join(problems))
    return [_board(references[name], by_task[name], workers, progress) for name in sorted(by_task)]


def _folders(root: Path) -> Iterator[Path]:
    if not root.is_dir():
        raise TimtError(f"{root} is not a folder.")
    files = (*root.rglob(CARD), *root.rglob(f"{OUTPUTS}.*"))
    yield from sorted({file.parent.resolve() for file in files})


def _task_of(folder: Path) -> str:
    problems: list[str] = []
    card = read_card(folder / CARD, problems) if (folder / CARD).exists() else None
    if card and not card.task:
        raise TimtError(
            "its card names no task, and the leaderboard is of tasks. Predict with --task quick, "
            "or rank systems on your own data with `timt-bench compare --dataset`."
        )
    if not (card and card.task and card.task_version):
        raise TimtError(
            " ".join(problems) or f"it needs a {CARD} with system, task and task_version."
        )
    return card.task


def _board(
    references: References,
    given: Sequence[tuple[Submission, Stored | None, bool]],
    workers: int | None,
    progress: Progress,
) -> Board:
    submissions = [submission for submission, _, _ in given]
    reports, standings = ranked(
        score_all(submissions, references, workers=workers, progress=progress),
        [index for index, each in enumerate(submissions) if each.card and each.card.bound],
    )
    entries = []
    for index, (report, (submission, stored, added)) in enumerate(zip(reports, given, strict=True)):
        assert submission.card
        report.metrics |= stored.metrics if stored else {}
        ranks = {name: s.ranks for name, own in standings.items() for s in own if s.system == index}
        copied = _copied(submission.outputs.get("translation"), references.targets[0])
        entries.append(Entry(submission, submission.card, report, ranks, stored, copied, added))
    metrics = [name for name in METRICS if any(name in report.metrics for report in reports)]

    def place(entry: Entry) -> list[float]:
        scores = entry.report.metrics
        return [METRICS[n].loss(scores[n].score) if n in scores else float("inf") for n in metrics]

    assert references.task
    return Board(references.task, references, metrics, sorted(entries, key=place))


def _copied(translations: Sequence[str] | None, targets: Sequence[str]) -> float:
    pairs = zip(translations or (), targets, strict=False)
    same = [_letters(output) == _letters(t) for output, t in pairs if len(t.encode()) >= _LONG]
    return sum(same) / max(1, len(same))


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
