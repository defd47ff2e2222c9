"""Building a dataset: plan, draw, commit."""

import logging
import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from timt_data.corpus.corpus import Corpus
from timt_data.corpus.resolve import open_corpus
from timt_data.dataset.card import write_card
from timt_data.dataset.choice import choose
from timt_data.dataset.cluster import check_cluster, draw_on_ray
from timt_data.dataset.folder import Folder
from timt_data.dataset.job import Job, drawing_job
from timt_data.dataset.manifest import CARD, REJECTED, Manifest, Planned, Settings, Shard, Source
from timt_data.dataset.plan import Plan, make_plan
from timt_data.dataset.settings import differences, settings_of
from timt_data.dataset.shard import columns_of, draw_shard
from timt_data.dataset.spool import source_of, spool_corpus
from timt_data.dataset.workspace import Workspace, is_sound
from timt_data.errors import TimtError
from timt_data.files import Paths, StrPath
from timt_data.progress import Progress, no_progress
from timt_data.render.renderer import Renderer
from timt_data.workers import START_SECONDS, Workers

log = logging.getLogger(__name__)

_WORTH_WORKERS = 2000
"""Fewer pictures than this are drawn sooner than workers start."""


def build_dataset(
    corpus: Corpus | Paths,
    pair: str,
    out: StrPath,
    renderer: Renderer | None = None,
    *,
    views: int = 1,
    limit: int | None = None,
    holdout: Mapping[str, int] | None = None,
    split: str | None = None,
    workers: int | None = None,
    shard: tuple[int, int] | None = None,
    ray: str | None = None,
    overwrite: bool = False,
    progress: Progress = no_progress,
) -> Manifest | None:
    """Render a corpus into the folder `out`, for `datasets.load_dataset`, and return its manifest.

    `corpus` is a `Corpus` or anything that `open_corpus` takes. `renderer` defaults to
    `LineRenderer()`. The other arguments are the options of `timt-render lines`. The same call
    resumes a build that was cut, redraws damaged shards, and does nothing to a sound dataset.
    With `shard=(i, n)`, the result is None until the last of the n parts has ended.
    """
    if shard and not 0 <= shard[0] < shard[1]:
        raise TimtError("--shard I/N counts I from 0 to N-1.")
    if ray:
        check_cluster(ray)
    text = open_corpus(corpus, pair, split=split)
    job = drawing_job(text, pair, renderer, views, limit, holdout)
    folder = Folder(Path(out).expanduser())
    try:
        with Workers(job, workers) as pool:
            build = _Build(text, folder, pool, settings_of(job), ray, overwrite, progress)
            return build.part(*shard) if shard else build.whole()
    except OSError as error:
        raise TimtError(
            f"Cannot build {out}: {error}. Finished shards are kept; once that is mended, "
            "the same command resumes."
        ) from error


@dataclass
class _Build:
    corpus: Corpus
    folder: Folder
    pool: Workers[Job]
    settings: Settings
    ray: str | None
    overwrite: bool
    progress: Progress

    def whole(self) -> Manifest:
        with self.folder.claimed():
            plan = self._plan(redraw=self.overwrite)
            if isinstance(plan, Manifest):
                return plan
            done = self._finished(plan, plan.shard_rows, in_place=not self.overwrite)
            return self._commit(plan, self._draw(plan, plan.shard_rows, done))

    def part(self, number: int, parts: int) -> Manifest | None:
        """The first part to arrive plans, and the last to end commits. They draw unlocked."""
        with self.folder.claimed(wait=True):
            shared = self.folder.plan()
            if shared and differences(shared.settings, self.settings):
                shared = None
            # A part that comes after the commit must not start the dataset over.
            plan = shared or self._plan(redraw=False)
        if isinstance(plan, Manifest):
            return plan
        if shared and source_of(self.corpus, self.pool, self.progress) != plan.corpus:
            raise TimtError(
                f"The parts in {self.folder.root} were planned from other text. Give every part "
                f"the same corpus, or delete {self.folder.partial} to start again."
            )
        own = list(plan.shard_rows)[number::parts]
        try:
            self._draw(plan, own, self._finished(plan, own))
        except FileNotFoundError:
            if self.folder.plan() == plan:  # or else a rerun's other parts have committed it
                raise
        with self.folder.claimed(wait=True):
            if self.folder.plan() != plan:
                if manifest := self._in_place(plan):
                    return manifest
                raise TimtError(f"Another run has replaced the plan in {self.folder.root}.")
            # Hashing every shard is left to the part that finds them all promised.
            if len(self._finished(plan, plan.shard_rows, verify=False)) == len(plan.shard_rows):
                done = self._finished(plan, plan.shard_rows)
                return self._commit(plan, self._draw(plan, plan.shard_rows, done))
        return None

    def _plan(self, redraw: bool) -> Plan | Manifest:
        """The plan to resume or a new one; or the manifest, if there is nothing to do."""
        folder, job = self.folder, self.pool.context
        old, pending = folder.manifest(), folder.plan()
        if old and self.overwrite and folder.card_was_edited(old):
            raise TimtError(
                f"{folder.root / CARD} was edited and would be lost. Move it away first."
            )
        # Other settings are refused before the corpus is read; other text, as soon as it has been.
        earlier = None if self.overwrite else old or pending
        self._refuse_changes(earlier)
        with folder.spool_folder() as scratch:
            spool = spool_corpus(self.corpus, scratch, self.pool, self.progress)
            self._refuse_changes(earlier, spool.source)
            if old and not redraw and not self._changes(old, spool.source) and self._is_whole(old):
                log.info("%s is complete already.", folder.root)
                return old
            if pending and not self._changes(pending, spool.source):
                return pending
            rows = min(len(spool.index.split), job.limit or math.inf) * job.views
            if rows >= _WORTH_WORKERS and not self.ray:
                self.pool.start()
            choice = choose(spool, self.pool, self.progress)
            folder.discard_plan(keeping=scratch)
            workspace = Workspace.under(folder.partial, self.settings, spool.source)
            workspace.create()
            plan = make_plan(choice, job, self.settings, workspace.plan_folder)
        folder.save_plan(plan)
        return plan

    def _is_whole(self, manifest: Manifest) -> bool:
        root = self.folder.root
        present = all((root / name).exists() for name in (CARD, REJECTED))
        return present and all(is_sound(root, shard) for shard in manifest.shards)

    def _in_place(self, plan: Plan) -> Manifest | None:
        """The folder's dataset, if it is the one that `plan` makes."""
        old = self.folder.manifest()
        return old if old and not self._changes(old, plan.corpus) else None

    def _finished(
        self, plan: Plan, names: Collection[str], in_place: bool = True, verify: bool = True
    ) -> dict[str, Shard]:
        workspace, old = self.folder.workspace(plan), in_place and self._in_place(plan)
        # A shard in place is always checked: a damaged one is why there is a plan beside it.
        kept = (
            [s for s in old.shards if s.name in names and is_sound(self.folder.root, s)]
            if old
            else []
        )
        drawn = [s for s in workspace.receipts(names) if not verify or is_sound(workspace.root, s)]
        return {shard.name: shard for shard in (*kept, *drawn)}

    def _draw(self, plan: Plan, names: Collection[str], done: dict[str, Shard]) -> dict[str, Shard]:
        job, workspace = self.pool.context, self.folder.workspace(plan)
        tasks = [(workspace, name) for name in names if name not in done]
        if not tasks:
            return done
        if done:
            log.info("Resuming: %d of %d shards are there.", len(done), len(names))
        total = sum(plan.shard_rows[name] for name in names)
        rows = sum(shard.rows for shard in done.values())
        small = len(tasks) == 1 or (total - rows) * job.renderer.sides < _WORTH_WORKERS
        if self.ray:
            drawn = draw_on_ray(self.ray, job, self.settings, tasks)
        else:
            drawn = self.pool.map(draw_shard, tasks, patience=2 * START_SECONDS if small else 0)
        self.progress("Drawing", rows, total)
        for shard in drawn:
            done[shard.name] = shard
            rows += shard.rows
            self.progress("Drawing", rows, total)
        return done

    def _commit(self, plan: Plan, by_name: Mapping[str, Shard]) -> Manifest:
        shards = [by_name[name] for name in plan.shard_rows]
        job = self.pool.context
        card = write_card(plan, shards, columns_of(job), job.renderer)
        return self.folder.commit(plan, shards, card)

    def _changes(self, earlier: Planned, source: Source | None) -> list[str]:
        changes = differences(earlier.settings, self.settings)
        return [*changes, "other text"] if source and source != earlier.corpus else changes

    def _refuse_changes(self, earlier: Planned | None, source: Source | None = None) -> None:
        if earlier and (changes := self._changes(earlier, source)):
            what = "a dataset" if isinstance(earlier, Manifest) else "an unfinished run"
            raise TimtError(
                f"{self.folder.root} holds {what} that differs from this one "
                f"({'; '.join(changes[:3])}). Choose another --out, or replace it with --overwrite."
            )
