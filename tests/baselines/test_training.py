import json
import os
import signal
import subprocess
import sys
import time

import pytest
import torch
from baseline_support import BASELINE, PAIRS, SOURCES, TARGETS, same_weights, trained
from safetensors.torch import load_file

from timt_baselines import load_config, load_model
from timt_baselines.plots import read_curves
from timt_baselines.training import trainer
from timt_baselines.training.optimisers import Muon
from timt_baselines.training.schedule import dropout_at, progress_of, rate_at
from timt_baselines.training.validation import Validation
from timt_data import Corpus, build_dataset
from timt_data.errors import TimtError

NOISY = {"train.steps": 12, "train.checkpoints": 4, "train.averaged": 3, "train.dropout": 0.2}
NOISY |= {"train.batch": 3, "train.apart": 0.3, "data.images": "fresh"}
FILES = ("model.safetensors", "averaged.safetensors")


class Cut(Exception):
    pass


def cut_after(step):
    def progress(name, done, total):
        if name.startswith("Training") and done > step:
            raise Cut

    return progress


@pytest.fixture(scope="module")
def whole(tiny, tmp_path_factory):
    return trained(tmp_path_factory.mktemp("whole"), tiny, overrides=NOISY)


def test_resumed_equals_uninterrupted(tiny, whole, tmp_path):
    for step in (1, 4, 10):
        with pytest.raises(Cut):
            trained(tmp_path, tiny, overrides=NOISY, progress=cut_after(step))
    steps = []
    trained(tmp_path, tiny, overrides=NOISY, progress=lambda _, done, total: steps.append(done))
    assert steps == [10, 11, 12]
    assert all(same_weights(tmp_path / name, whole / name) for name in FILES)
    assert read_curves(tmp_path) == read_curves(whole)
    assert not (tmp_path / "resume.safetensors").exists()


def test_a_killed_command_resumes_to_the_same_weights(tiny, tmp_path):
    settings = NOISY | {"train.steps": 40, "train.optimizer": "adam"}
    words = [word for key, value in settings.items() for word in ("--set", f"{key}={value}")]
    command = [*BASELINE, "train", "metimt", "--preset", "debug", "--dataset", tiny, *words]
    with subprocess.Popen([*command, "--out", tmp_path / "cut"]) as process:
        while process.poll() is None and not (tmp_path / "cut" / "resume.safetensors").exists():
            time.sleep(0.005)
        process.kill()
    assert process.returncode == -signal.SIGKILL
    for name in ("cut", "whole"):
        trained(tmp_path / name, tiny, overrides=settings)
    assert all(same_weights(tmp_path / "cut" / name, tmp_path / "whole" / name) for name in FILES)


def test_loaders_change_no_weight_and_a_seed_does(tiny, whole, tmp_path):
    loaded = trained(tmp_path / "a", tiny, overrides=NOISY | {"train.workers": 2})
    assert same_weights(loaded / FILES[1], whole / FILES[1])
    seeded = trained(tmp_path / "b", tiny, overrides=NOISY, seed=1)
    assert not same_weights(seeded / FILES[1], whole / FILES[1])


def test_the_best_and_the_averaged_checkpoint(tiny, tmp_path, monkeypatch):
    seen, scores = [], iter([1, 9, 3, 2, 5])

    def validate(self):
        seen.append({k: v.clone() for k, v in self._model.network.state_dict().items()})
        return {"bleu": next(scores)}

    monkeypatch.setattr(Validation, "__call__", validate)
    outcome = load_model(trained(tmp_path, tiny, overrides=NOISY)).description.outcome
    assert (outcome.score, outcome.weights) == (9, "step 6")
    best, averaged = (load_file(tmp_path / name) for name in FILES)
    for name, value in best.items():
        assert torch.equal(value, seen[1][name])
        if value.is_floating_point():
            mean = sum(each[name] for each in seen[1:4]) / 3
            assert torch.allclose(averaged[name], mean, atol=1e-6)


def test_two_processes_train_one_model(tiny, tmp_path):
    command = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", "2"]
    command += ["--rdzv-backend", "c10d", "--rdzv-endpoint", "127.0.0.1:0"]
    command += ["--local-addr", "127.0.0.1", "-m", "timt_baselines", "train", "metimt"]
    command += ["--preset", "debug", "--dataset", tiny, "--out", tmp_path]
    command += ["--set", "train.steps=60", "--set", "train.apart=0.2"]
    environment = os.environ | {"GLOO_SOCKET_IFNAME": "lo", "CUDA_VISIBLE_DEVICES": ""}
    result = subprocess.run(command, capture_output=True, text=True, timeout=200, env=environment)
    assert result.returncode == 0, result.stderr
    assert result.stdout.count("60 steps") == 1
    model = load_model(tmp_path)
    assert model.description.outcome.hardware.startswith("2 CPU threads")
    assert model.translate(SOURCES) == TARGETS


def test_a_time_budget_counts_what_was_spent_before_a_cut(tiny, tmp_path, monkeypatch):
    """On a clock that a step moves by ten seconds."""
    clock, step = [0.0], trainer.Trainer._step

    def slow_step(self, batch):
        clock[0] += 10
        step(self, batch)

    monkeypatch.setattr(trainer.Trainer, "_step", slow_step)
    monkeypatch.setattr(trainer, "monotonic", lambda: clock[0])
    with pytest.raises(Cut):
        trained(tmp_path, tiny, "text", minutes=2, progress=cut_after(60))
    clock[0] += 1000
    outcome = load_model(trained(tmp_path, tiny, "text", minutes=2)).description.outcome
    assert (outcome.steps, outcome.minutes) == (12, 2)


@pytest.mark.parametrize("minutes", [1, 60])
def test_the_schedule_fits_its_budget(minutes):
    train = load_config("metimt", "cpu", {"train.minutes": minutes, "train.warmup": 500}).train
    seconds = range(60 * minutes - 4)
    assert [dropout_at(train, epochs) for epochs in (0, 7.5, 99)] == [0, 0.15, 0.3]
    rates = [rate_at(train, second, progress_of(train, second, second, 5)) for second in seconds]
    assert rates[0] < train.rate / 100
    assert rates[len(rates) // 8] == train.rate
    assert rates[-1] == 0 < rates[-2]


def test_muon_is_pytorchs():
    torch.manual_seed(0)
    ours, theirs = (torch.ones(24, 16, requires_grad=True) for _ in range(2))
    own = Muon([ours], 0.1, torch.float32)
    own.param_groups[0]["lr"] = 0.01
    other = torch.optim.Muon([theirs], 0.01, 0.1, adjust_lr_fn="match_rms_adamw")
    for gradient in torch.randn(3, 24, 16):
        ours.grad, theirs.grad = gradient.clone(), gradient.clone()
        own.step()
        other.step()
    assert (ours - theirs).norm() < 0.05 * (theirs - 1).norm()


def test_a_folder_with_other_content_is_left_alone(tiny, whole, tmp_path):
    before = {path: path.stat().st_mtime_ns for path in whole.iterdir()}
    trained(whole, tiny, overrides=NOISY)
    with pytest.raises(TimtError, match=r"other settings \(train.rate was 0.01, is now 0.5\)"):
        trained(whole, tiny, overrides=NOISY | {"train.rate": 0.5})
    build_dataset(Corpus({"train": PAIRS[1:], "validation": PAIRS}), "en-de", tmp_path.parent / "7")
    with pytest.raises(TimtError, match="other data"):
        trained(whole, tmp_path.parent / "7", overrides=NOISY)
    assert before == {path: path.stat().st_mtime_ns for path in whole.iterdir()}
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(TimtError, match="is not empty"):
        trained(tmp_path, tiny)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_a_diverging_run_stops_and_may_be_tried_again(tiny, tmp_path):
    with pytest.raises(TimtError, match="not finite"):
        trained(tmp_path, tiny, "text", {"train.rate": 1e30})
    assert not list(tmp_path.glob("*.safetensors"))
    assert json.loads((tmp_path / "config.json").read_bytes())["outcome"] is None
    assert load_model(trained(tmp_path, tiny, "text", {"train.steps": 2})).description.outcome


def test_a_second_process_cannot_train_in_the_same_folder(tiny, tmp_path):
    def intrude(name, done, total):
        with pytest.raises(TimtError, match="Another process"):
            trained(tmp_path, tiny, "text", {"train.steps": 3})
        raise Cut

    with pytest.raises(Cut):
        trained(tmp_path, tiny, "text", {"train.steps": 9}, progress=intrude)


@pytest.mark.parametrize(
    ("model", "overrides", "message"),
    [
        ("metimit", {}, "Did you mean 'metimt'"),
        ("metimt", {"contrastive": 1}, "Did you mean 'loss.contrastive'"),
        ("metimt", {"loss.text": -1}, "loss.text = -1"),
        ("metimt", {"loss.image": 0}, "would not learn"),
        ("metimt", {"encoder.heads": 5}, "no even multiple"),
        ("metimt", {"train.minutes": 1, "train.steps": 5}, "one of them"),
        ("text", {"loss.image": 1}, "text alone"),
        ("metimt", {"page.em": 12}, "no use for page.em"),
        ("metimt", {"decoder.output": "both"}, "for models of pages"),
        ("umtit", {"image.height": 64}, "no use for image.height"),
        ("umtit", {"loss.reading": 0}, "page.grouped needs"),
        ("umtit", {"tokeniser.code": 64}, "Did you mean 'tokeniser.codes'"),
        ("trocr", {"generator.units": "words"}, "no use for generator.units"),
    ],
)
def test_bad_settings_are_named(model, overrides, message):
    with pytest.raises(TimtError, match=message):
        load_config(model, "cpu", overrides)
