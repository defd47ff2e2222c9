import io
import json
import shlex
import shutil

import pytest
import sentencepiece
import torch
import transformers
from baseline_support import PAIRS, SOURCES, TARGETS, baseline
from support import build

from timt_baselines import load_system, predict, translate_images
from timt_baselines.cpu_linear import use_onednn
from timt_baselines.hub_translator import HubTranslator, default_translator, directed
from timt_baselines.length_batches import by_length
from timt_bench import References, score
from timt_data import PageRenderer
from timt_data.errors import TimtError
from timt_data.languages import parse_pair

T5 = "hf:google-t5/t5-small"
ENGINES = [
    "rapidocr",
    pytest.param(
        "tesseract", marks=pytest.mark.skipif(not shutil.which("tesseract"), reason="needs it")
    ),
]


def test_a_hub_model_translates_the_true_text(tiny, tmp_path):
    system = load_system(f"gold+{T5}", pair="en-de")
    house, blank = system.translate(["The house is very small.", ""])
    assert ("Haus" in house["translation"], blank) == (True, {"translation": ""})
    card = predict(system, References.of_dataset(tiny, "train"), tmp_path).card
    assert (card.system, card.track, card.bound) == ("t5-small on the true text", "open", True)
    assert card.parameters == pytest.approx(60.5e6, rel=0.01)
    assert card.command.startswith(f"timt-baseline predict gold+{T5} --dataset")
    with pytest.raises(TimtError, match="at most 512"):
        system.translate(["word " * 600])


def test_onednn_changes_no_result():
    torch.manual_seed(0)
    layers = torch.nn.Linear(8, 16), torch.nn.Sequential(torch.nn.Linear(16, 4, bias=False))
    network, inputs = torch.nn.Sequential(*layers), torch.randn(3, 5, 8)
    expected = network(inputs)
    use_onednn(network)
    assert not any(isinstance(each, torch.nn.Linear) for each in network.modules())
    torch.testing.assert_close(network(inputs), expected)


def test_a_repeated_text_is_translated_once():
    asked = []

    def shout(batch):
        asked.extend(batch)
        return [text.upper() for text in batch]

    assert by_length(["bb", "a", " ", "bb"], shout, 1) == ["BB", "A", "", "BB"]
    assert asked == ["a", "bb"]


def test_a_cascades_card_makes_the_same_submission(tiny_pages, tmp_path):
    references = References.of_dataset(tiny_pages, "validation")
    system = load_system(f"rapidocr+{T5}+render", pair="en-de")
    card = predict(system, references, tmp_path / "first").card
    found = score(tmp_path / "first", references, metrics=["chrf", "cer"]).metrics
    assert found["cer"].score < 0.02
    assert found["chrf"].score > 40
    result = baseline(*shlex.split(card.command)[1:], cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    for name in ("outputs.jsonl", "card.toml", "images/000008.png"):
        assert (tmp_path / "first" / name).read_bytes() == (tmp_path / "DIR" / name).read_bytes()


@pytest.mark.parametrize("engine", ENGINES)
def test_an_engine_reads_lines_and_ends_in_a_trained_translator(engine, learnt, tmp_path):
    low = PageRenderer().changed({"page.height": 128, "page.width": 336})
    low.render(" ".join(SOURCES[2:4]), "-", "en-de").source.image.save(tmp_path / "a.png")
    system = load_system(f"{engine}+{learnt('text')}")
    (whole,) = translate_images(system, tmp_path, whole=True)
    assert whole["transcript"] == " ".join(SOURCES[2:4])
    (by_line,) = translate_images(system, tmp_path)
    assert by_line["transcript"].count("\n") == by_line["translation"].count("\n") == 1
    assert system.read([low.render(SOURCES[2], "-", "en-de").source.array[:64]]) == [
        {"transcript": SOURCES[2], "translation": TARGETS[2]}
    ]


@pytest.mark.parametrize(
    ("name", "pair", "message"),
    [
        ("rapidocr", None, "--pair"),
        (f"tesseract+{T5}", "en", "--pair"),
        ("rapidocr", "ar", "does not read Arabic"),
        (f"gold+{T5}", "de-en", "does not translate German to English"),
        ("gold", "en-de", "is no system"),
        ("rapidocr+render", "en", "no translations to draw"),
        ("rapidocr+absent", "en-de", "no such run"),
    ],
)
def test_what_cannot_work_is_refused(name, pair, message):
    with pytest.raises(TimtError, match=message):
        load_system(name, pair=pair)


def test_a_run_named_like_an_engine_stays_a_run(learnt, tmp_path, monkeypatch):
    shutil.copytree(learnt("text"), tmp_path / "gold")
    monkeypatch.chdir(tmp_path)
    assert load_system("gold").translate(SOURCES[:1]) == [{"translation": TARGETS[0]}]


def test_an_engine_alone_transcribes_any_pair(tmp_path):
    build(tmp_path / "d", [pair[::-1] for pair in PAIRS[:3]], "de-en", PageRenderer())
    references = References.of_dataset(tmp_path / "d")
    predict(load_system("rapidocr", pair="de-en"), references, tmp_path / "s")
    assert score(tmp_path / "s", references).metrics.keys() == {"cer", "wer"}


@pytest.mark.parametrize(
    ("kind", "pair", "source", "target"),
    [
        ("Nllb", "ar-de", "arb_Arab", "deu_Latn"),
        ("Nllb", "zh-zh_TW", "zho_Hans", "zho_Hant"),
        ("Nllb", "ko-ja", "kor_Hang", "jpn_Jpan"),
        ("MBart50", "en-de", "en_XX", "de_DE"),
    ],
)
def test_a_multilingual_model_is_told_both_languages(kind, pair, source, target):
    tokenizer, config = getattr(transformers, f"{kind}Tokenizer")(), transformers.M2M100Config()
    direction = directed(config, tokenizer, parse_pair(pair))
    assert tokenizer.convert_ids_to_tokens(direction.first_token) == target
    assert source in tokenizer.convert_ids_to_tokens(tokenizer("").input_ids)
    assert directed(config, tokenizer, parse_pair("en-tlh")) is None


def test_a_model_in_the_form_of_opus_mt_loads_and_is_given_its_prefix(tmp_path):
    pieces = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(SOURCES), model_writer=pieces, model_type="char", minloglevel=2
    )
    (tmp_path / "pieces").write_bytes(pieces.getvalue())
    names = ["</s>", "<unk>", ">>cmn_Hans<<", ">>cmn_Hant<<", ">>yue<<", "▁", "a", "<pad>"]
    (tmp_path / "ids").write_text(json.dumps({name: n for n, name in enumerate(names)}))
    files = [str(tmp_path / name) for name in ("pieces", "pieces", "ids")]
    tokenizer = transformers.MarianTokenizer(*files, source_lang="eng", target_lang="zho")
    sizes = dict.fromkeys(("d_model", "encoder_ffn_dim", "decoder_ffn_dim"), 16)
    ids = {"pad_token_id": 7, "decoder_start_token_id": 7, "vocab_size": 8, "decoder_vocab_size": 8}
    config = transformers.MarianConfig(encoder_layers=1, decoder_layers=1, **sizes, **ids)
    for part in (tokenizer, transformers.MarianMTModel(config)):
        part.save_pretrained(tmp_path / "model")
    system = load_system(tmp_path / "model", pair="en-zh")
    assert isinstance(system.translator, HubTranslator)
    assert set(system.translate(["a"])[0]["translation"]) <= set("".join(names) + " ")
    assert directed(config, tokenizer, parse_pair("en-zh")).prompt == ">>cmn_Hans<< "
    assert directed(config, tokenizer, parse_pair("en-de")) is None
    assert default_translator(parse_pair("eng-zh_TW")) == "hf:Helsinki-NLP/opus-mt-en-zh"
