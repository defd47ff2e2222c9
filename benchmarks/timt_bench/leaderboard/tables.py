"""The leaderboard as Markdown, CSV and LaTeX. What a card says stays text in each."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence

from timt_bench.comparison import spelled_ranks
from timt_bench.leaderboard.boards import Board
from timt_bench.leaderboard.reported import reported_tables
from timt_bench.metrics.registry import METRICS
from timt_bench.report import Score
from timt_data.dataset.card import markdown_text

PUBLIC = "The references are public, so a system may have been trained on them."
_APART = "Reported in the papers, on test images of their own; not comparable with the tasks"
_LATEX = {char: f"\\{char}" for char in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
}

Table = list[list[str]]


def spelled_parameters(count: int | None) -> str:
    if count is None:
        return ""
    size, unit = next(
        (each for each in ((1e9, "B"), (1e6, "M"), (1e3, "K")) if count >= each[0]), (1, "")
    )
    return f"{count / size:.1f}".removesuffix(".0") + unit


def spelled_score(name: str, score: Score | None) -> str:
    if not score:
        return ""
    value, low, high = map(METRICS[name].spelled, (score.score, *score.ci95))
    return f"{value} [{low}, {high}]"


def _tables(boards: Sequence[Board]) -> Iterator[tuple[str, Table]]:
    for board in boards:
        labels = [METRICS[name].label for name in board.metrics]
        rows = [["Rank", "System", *labels, "Parameters", "Track", "Status", "Notes"]]
        for entry in board.entries:
            card, own = entry.card, entry.report.metrics
            scores = [spelled_score(name, own.get(name)) for name in board.metrics]
            about = spelled_parameters(card.parameters), card.track, card.status
            rank = spelled_ranks(entry.ranks.get(board.metrics[0]))
            rows.append([rank, entry.report.system, *scores, *about, "; ".join(entry.flags)])
        yield f"{board.task}, with 95% intervals", rows
    for table in reported_tables():
        yield f"{_APART}: {table.title}", table.cells


def _escaped(rows: Table, escape: Callable[[str], str]) -> Table:
    return [[escape(cell) for cell in row] for row in rows]


def as_markdown(boards: Sequence[Board]) -> str:
    parts = ["# timt leaderboard", PUBLIC]
    for title, rows in _tables(boards):
        parts += f"## {title}", markdown_table(rows)
    return "\n\n".join(parts) + "\n"


def markdown_table(rows: Table) -> str:
    header, *body = _escaped(rows, _markdown)
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *body))


def _markdown(cell: str) -> str:
    return cell if re.fullmatch(r"[\d.]+ \[[\d., -]+\]", cell) else markdown_text(cell)


def as_latex(boards: Sequence[Board]) -> str:
    """For a document with the package booktabs."""
    parts = [f"% {PUBLIC}"]
    for title, rows in _tables(boards):
        header, *body = (" & ".join(row) + r" \\" for row in _escaped(rows, _latex))
        opening = rf"\begin{{table}}\centering\caption{{{_latex(title)}}}"
        tabular = rf"\begin{{tabular}}{{{'l' * len(rows[0])}}}\toprule"
        closing = r"\bottomrule\end{tabular}\end{table}"
        parts.append("\n".join([opening, tabular, header, r"\midrule", *body, closing]))
    return "\n\n".join(parts) + "\n"


def _latex(cell: str) -> str:
    return " ".join(cell.split()).translate(str.maketrans(_LATEX))


def as_csv(boards: Sequence[Board]) -> str:
    """One row for each score that was measured on our tasks."""
    file = io.StringIO()
    writer = csv.writer(file)
    header = (
        "task version system metric score low high best_rank worst_rank parameters track status"
    )
    writer.writerow([*header.split(), "training_data", "command", "notes", "signature", "compute"])
    for board in boards:
        for entry in board.entries:
            card = entry.card
            for name, score in entry.report.metrics.items():
                row = [board.task.name, board.task.version, entry.report.system, name, score.score]
                row += [*score.ci95, *entry.ranks.get(name, ("", "")), card.parameters, card.track]
                row += [card.status, card.training_data, card.command, "; ".join(entry.flags)]
                writer.writerow(map(_no_formula, [*row, score.signature, card.compute]))
    return "\ufeff" + file.getvalue()  # without the mark, Excel takes it for a legacy encoding


def _no_formula(cell: object) -> object:
    """Also after a semicolon, at which a spreadsheet in some locales would start a cell."""
    if not isinstance(cell, str):
        return cell
    return re.sub(r"""(^|;)([\s"]*[=+\-@＝＋－＠])""", r"\1'\2", " ".join(cell.split()))
