"""The training loop."""

import logging
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from time import monotonic
from typing import Any

import torch
from accelerate import Accelerator
from torch.utils.data import DataLoader
from torch.utils.tensorboard import SummaryWriter

from timt_baselines import devices
from timt_baselines.checkpoint import AVERAGED, WEIGHTS, save_description, save_tensors
from timt_baselines.description import Outcome
from timt_baselines.trainee import Trainee
from timt_baselines.training.optimisers import Optimisers
from timt_baselines.training.schedule import dropout_at, progress_of, rate_at
from timt_baselines.training.stage import MEASURES, Lesson
from timt_baselines.training.state import STATE, State
from timt_data.errors import TimtError
from timt_data.labels import text_hash
from timt_data.progress import Progress

_log = logging.getLogger(__name__)

LOGS = "tensorboard"
_LOG_STEPS = 20
_SAVE_SECONDS = 120


class Trainer:
    """Every process takes steps. The first also validates, logs and saves."""

    def __init__(
        self, model: Trainee[Any], lesson: Lesson, folder: Path, accelerator: Accelerator
    ) -> None:
        self.model, self.lesson, self.folder = model, lesson, folder
        self.accelerator, self.train = accelerator, model.description.config.train
        self.device, self.leads = accelerator.device, accelerator.is_main_process
        self.bfloat16 = devices.uses_bfloat16(self.train, self.device)
        torch.backends.cudnn.benchmark = True
        if not (folder / STATE).exists():
            model.begin()
        self.objective = accelerator.prepare(lesson.objective)
        self.state = State(model.network, Optimisers(model.network, self.train, self.bfloat16))
        if (folder / STATE).exists():
            self.state.load(folder)
            _log.info("Resuming after step %s.", f"{self.state.tally.step:,}")
        self._losses: list[dict[str, torch.Tensor]] = []

    def run(self, progress: Progress) -> None:
        tally, train = self.state.tally, self.train
        self._writer = (
            SummaryWriter(str(self.folder / LOGS), purge_step=tally.step + 1)
            if self.leads
            else None
        )
        saved = monotonic()
        self._began = saved - tally.seconds
        dropouts = [m for m in self.model.network.modules() if isinstance(m, torch.nn.Dropout)]
        loaded = self._loaded()
        while tally.progress < 1:
            began = monotonic()
            batch = next(loaded)
            tally.waiting += monotonic() - began
            for dropout in dropouts:
                dropout.p = dropout_at(train, self.lesson.batches.epochs(tally.step))
            self._step(batch)
            tally.stepping += monotonic() - began
            self._advance()
            if not self.leads:
                continue
            if train.steps:
                progress("Training, steps", tally.step, train.steps)
            else:
                progress("Training, seconds", int(tally.seconds), int(60 * train.minutes))
            due = int(tally.progress * train.checkpoints + 1e-9) > tally.checkpoints
            if due:
                self._checkpoint()
            if due or monotonic() - saved > _SAVE_SECONDS:
                self._save()
                saved = monotonic()
        del loaded
        if self._writer:
            self._finish()
            self._writer.close()

    def _loaded(self) -> Iterator[Any]:
        processes = self.accelerator.num_processes
        workers = devices.loader_count(self.train, self.device, processes)
        steps, pinned = count(self.state.tally.step), self.device.type == "cuda"
        for batch in DataLoader(
            self.lesson.batches, None, sampler=steps, num_workers=workers, pin_memory=pinned
        ):
            if isinstance(batch, TimtError):
                raise batch
            yield batch._make(
                t if t is None else t.to(self.device, non_blocking=True) for t in batch
            )

    def _step(self, batch: Any) -> None:
        tally, seed = self.state.tally, self.model.description.origin.seed
        torch.manual_seed(text_hash(f"{seed} {tally.step} {self.accelerator.process_index}"))
        if not self.model.network.training:
            self.model.network.train()
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.bfloat16):
            total, terms = self.objective(batch, tally.progress < self.train.apart)
        self.accelerator.backward(total)
        torch.nn.utils.clip_grad_norm_(self.model.network.parameters(), 1.0, foreach=True)
        self._rate = rate_at(self.train, tally.step, tally.progress)
        self.state.optimisers.step(self._rate)
        tally.step += 1
        tally.samples += len(batch[0]) * self.accelerator.num_processes
        self._losses.append({"total": total.detach(), **terms})
        if tally.step % _LOG_STEPS == 0:
            self._log_losses()

    def _advance(self) -> None:
        tally = self.state.tally
        tally.seconds = monotonic() - self._began
        reached = progress_of(self.train, tally.step, tally.seconds, tally.closing)
        if self.accelerator.num_processes > 1 and not self.train.steps:  # all follow one clock
            own = torch.tensor(reached * self.leads, device=self.device)
            reached = self.accelerator.reduce(own, "sum").item()
        tally.progress = max(tally.progress, reached)

    def _log_losses(self) -> None:
        step, losses = self.state.tally.step, self._losses
        for name in losses[-1] if losses else ():
            mean = torch.stack([each[name] for each in losses if name in each]).mean()
            if not mean.isfinite():
                raise TimtError(
                    f"The loss is not finite by step {step:,}. Try a lower --set train.rate."
                )
            if self._writer:
                self._writer.add_scalar(f"loss/{name}", mean, step)
        if self._writer:
            self._writer.add_scalar("rate", self._rate, step)
        losses.clear()

    def _validated(self, name: str) -> bool:
        """Scores the network, and keeps its weights unless an earlier checkpoint was better."""
        assert self._writer
        tally, scores, main = self.state.tally, self.lesson.validate(), self.lesson.metric
        for metric, value in scores.items():
            self._writer.add_scalar(f"{name}/{metric}", value, tally.step)
        spelled = ", ".join(
            f"{MEASURES[k].label} {MEASURES[k].spelled(v)}" for k, v in scores.items()
        )
        _log.info("Step %s, %.1f min, %s: %s", f"{tally.step:,}", tally.seconds / 60, name, spelled)
        loss = MEASURES[main].loss
        if better := tally.best is None or loss(scores[main]) <= loss(tally.best):
            tally.best, tally.best_step = scores[main], tally.step
            save_tensors(self.model.network.state_dict(), self.folder / WEIGHTS)
        return better

    def _checkpoint(self) -> None:
        tally, began = self.state.tally, monotonic()
        tally.checkpoints = int(tally.progress * self.train.checkpoints + 1e-9)
        self._log_losses()
        self._validated("validation")
        if tally.checkpoints > self.train.checkpoints - self.train.averaged:
            self.state.add_to_average()
        tally.closing = 2.5 * (monotonic() - began)

    def _save(self) -> None:
        assert self._writer
        self._log_losses()
        self._writer.flush()
        self.state.tally.seconds = monotonic() - self._began
        self.state.save(self.folder)

    def _finish(self) -> None:
        model, tally = self.model, self.state.tally
        weights = f"step {tally.best_step}"
        save_tensors(self.state.average, self.folder / AVERAGED)
        model.network.load_state_dict(self.state.average)
        if tally.averaged > 1 and self._validated("averaged"):
            weights = f"the average of the last {tally.averaged} checkpoints"
        assert tally.best is not None
        outcome = Outcome(
            steps=tally.step,
            minutes=round((monotonic() - self._began) / 60, 2),
            hardware=devices.hardware(self.device, self.accelerator.num_processes),
            samples_per_second=round(tally.samples / tally.stepping, 1),
            waiting=round(tally.waiting / tally.stepping, 3),
            metric=self.lesson.metric,
            score=tally.best,
            weights=weights,
        )
        model.description = model.description.model_copy(update={"outcome": outcome})
        save_description(model, self.folder)
        (self.folder / STATE).unlink()
