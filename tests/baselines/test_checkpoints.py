import json
import pickle
import shutil

import pytest
from baseline_support import SOURCES, TARGETS

from timt_baselines import load_model, load_system
from timt_data.errors import TimtError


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
