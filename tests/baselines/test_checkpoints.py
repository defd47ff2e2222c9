import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from baseline_support import SOURCES, TARGETS
from safetensors.torch import save_file

from timt_baselines import load_model, load_system
from timt_data.errors import TimtError
from timt_data.files import sha256_of


@pytest.fixture
def copy(learnt, tmp_path):
    return shutil.copytree(learnt("text"), tmp_path / "run")


def test_the_averaged_weights_load_by_their_file(copy):
    (copy / "model.safetensors").unlink()
    assert load_model(copy / "averaged.safetensors").translate(SOURCES) == TARGETS
    with pytest.raises(TimtError, match="has no weights yet"):
        load_model(copy)


def test_a_run_loads_from_the_hubs_cache(copy, tmp_path, monkeypatch):
    repo = tmp_path / "hub" / "models--lab--mt"
    shutil.copytree(copy, repo / "snapshots" / ("a" * 40))
    (repo / "refs").mkdir()
    (repo / "refs" / "v1").write_text("a" * 40)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    assert load_model("hf:lab/mt@v1").translate(SOURCES) == TARGETS
    with pytest.raises(TimtError, match="cannot be fetched"):
        load_model("hf:lab/other")


@pytest.mark.parametrize("name", ["config.json", "vocabulary.json", "model.safetensors"])
def test_a_damaged_file_is_named(copy, name):
    (copy / name).write_bytes((copy / name).read_bytes()[:200])
    with pytest.raises(TimtError, match=f"{name} is damaged"):
        load_model(copy)


def test_a_pickle_is_not_run(copy, tmp_path):
    class Payload:
        def __reduce__(self):
            return (tmp_path / "ran").mkdir, ()

    (copy / "model.safetensors").write_bytes(pickle.dumps(Payload()))
    with pytest.raises(TimtError, match="is damaged"):
        load_model(copy)
    assert not (tmp_path / "ran").exists()


def test_a_later_format_asks_for_an_upgrade(copy):
    table = json.loads((copy / "config.json").read_bytes())
    (copy / "config.json").write_text(json.dumps(table | {"format_version": 2, "new": 1}))
    with pytest.raises(TimtError, match="later timt"):
        load_model(copy)


def test_a_pipeline_needs_a_recogniser_and_then_a_translator(learnt):
    with pytest.raises(TimtError, match="writes no transcripts"):
        load_system([learnt("text"), learnt("text")])
    with pytest.raises(TimtError, match="has not learnt to translate text"):
        load_system([learnt("ocr-ctc"), learnt("itnet")])


def stored_run(name, folder, **changes):
    """The file has descriptions of format 1 and the shapes of their weights, but no weights."""
    stored = json.loads((Path(__file__).parent / "format-1.json").read_bytes())
    shapes, description = stored[name]["shapes"], stored[name]["description"] | changes
    folder.mkdir(exist_ok=True)
    save_file({k: torch.zeros(shape) for k, shape in shapes.items()}, folder / "model.safetensors")
    (folder / "config.json").write_text(json.dumps(description))
    for file in ("vocabulary.json", "alphabet.json"):
        (folder / file).write_text(json.dumps(stored["vocabulary"]))
    return folder


@pytest.mark.parametrize(
    "name", ["metimt-paper", "metimt-debug", "cltir-ocr-paper", "rtnet-debug", "umtit-paper"]
)
def test_checkpoints_of_format_1_still_load(name, tmp_path):
    model = load_model(stored_run(name, tmp_path))
    assert "translation" in model.read([np.zeros((20, 90), np.uint8)])[0]


def test_so_does_one_with_three_stages(tmp_path):
    stored_run("umtit-debug", tmp_path)
    weights = stored_run("tokeniser-debug", tmp_path / "tokeniser") / "model.safetensors"
    stored_run("generator-debug", tmp_path / "generator", tokeniser=sha256_of(weights))
    assert load_system(tmp_path).draw(["a"])[0].shape == (512, 512)
