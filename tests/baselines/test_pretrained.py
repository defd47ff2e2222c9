import numpy as np
import pytest
import torch
import transformers
from baseline_support import SOURCES, trained, with_lesson
from tokenizers import ByteLevelBPETokenizer

from timt_baselines import load_model
from timt_baselines.config import Search
from timt_baselines.networks.sequences import Memory
from timt_baselines.vocabulary import BOS, EOS, UNK
from timt_data import PageRenderer
from timt_data.errors import TimtError

SWIN = "microsoft/swin-tiny-patch4-window7-224"
STILL = {"train.steps": 1, "train.rate": 1e-12, "train.checkpoints": 1, "data.validation": 1}


def test_a_run_starts_from_real_swin_weights_and_loads_without_them(
    tiny_pages, tmp_path, monkeypatch
):
    settings = STILL | {"page.weights": f"hf:{SWIN}", "page.trim": False, "page.context": 0}
    trained(tmp_path, tiny_pages, "umtit", settings | {"train.batch": 2}, stage="translator")
    theirs = transformers.SwinModel.from_pretrained(SWIN).eval()
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "empty"))
    model = load_model(tmp_path)
    assert SWIN in model.description.origin.data
    pixels = torch.from_numpy(np.random.default_rng(0).integers(256, size=(1, 224, 224, 3)))
    imagenet = (pixels / 255 - torch.tensor([0.485, 0.456, 0.406])) / torch.tensor(
        [0.229, 0.224, 0.225]
    )
    # Its last stage is one window at this size, which the library then leaves unshifted.
    model.network.eye.body.encoder.layers[-1].blocks[-1].shift_size = 0
    with torch.no_grad():
        wanted = theirs(imagenet.permute(0, 3, 1, 2)).last_hidden_state
        assert torch.allclose(model.network.eye(pixels.byte()).cells.states, wanted, atol=1e-3)


def test_a_pretrained_bart_keeps_its_predictions(tiny_pages, tmp_path):
    pieces = ByteLevelBPETokenizer()
    pieces.train_from_iterator(SOURCES, 300, special_tokens=["<s>", "<pad>", "</s>", "<unk>"])
    transformers.PreTrainedTokenizerFast(tokenizer_object=pieces._tokenizer).save_pretrained(
        tmp_path
    )
    sizes = {"d_model": 96, "encoder_layers": 1, "decoder_layers": 2, "decoder_ffn_dim": 32}
    config = transformers.BartConfig(vocab_size=pieces.get_vocab_size(), init_std=0.3, **sizes)
    theirs = transformers.BartModel(config).eval()
    theirs.save_pretrained(tmp_path)
    settings = STILL | {"decoder.weights": str(tmp_path)}
    model = load_model(trained(tmp_path / "run", tiny_pages, "umtit", settings, stage="translator"))
    ours, network = model.vocabulary.encode("Größe </s> 猫"), model.network
    assert model.vocabulary.decode(ours) == "Größe </s> 猫"
    memory = torch.randn(1, 5, 96)
    with torch.no_grad():
        states = network.decoder(network.embedding(torch.tensor([[BOS, *ours]])), Memory(memory))
        tokens = torch.tensor([[2, *(token - UNK for token in ours)]])
        wanted = theirs.decoder(tokens, encoder_hidden_states=memory)[0] @ theirs.shared.weight.T
        found = network.logits(states)
    assert torch.allclose(found[..., UNK + 4 : -4], wanted[..., 4:], atol=1e-3)
    assert torch.allclose(found[..., EOS], wanted[..., 2], atol=1e-3)


def test_trocr_reads_a_page_and_a_step_lowers_its_loss(tiny_pages):
    model, lesson = with_lesson(tiny_pages, "trocr", {"train.dropout": 0})
    model.begin()
    line = PageRenderer().changed({"page.width": 256, "page.height": 64, "page.margin": 12})
    page = line.render("OPEN DOOR", "-", "en-de").source.array
    assert model.read([page], Search(beam=1, length_penalty=1)) == [{"transcript": "OPEN DOOR"}]
    batch = lesson.batches.batch(0)
    before = lesson.objective(batch)[0]
    before.backward()
    torch.nn.utils.clip_grad_norm_(model.network.parameters(), 1)
    torch.optim.SGD(model.network.parameters(), 0.02).step()
    with torch.no_grad():
        assert lesson.objective(batch)[0] < before - 0.1


def test_weights_of_another_kind_are_refused(tiny_pages, tmp_path):
    transformers.BertConfig().save_pretrained(tmp_path / "bert")
    for name, message in (("bert", "is a bert model"), ("absent", "no such model")):
        with pytest.raises(TimtError, match=message):
            trained(tmp_path / "run", tiny_pages, "umtit", {"page.weights": str(tmp_path / name)})
    assert not (tmp_path / "run").exists()
