import pytest
from baseline_support import LEARNING, SOURCES, TARGETS, pictures, trained
from support import build

from timt_baselines import load_config, load_model, load_system
from timt_baselines.presets import model_titles
from timt_bench import References, score
from timt_data import Corpus, LineRenderer, build_dataset
from timt_data.errors import TimtError

READERS = [name for name in model_titles() if load_config(name, "debug").sees_lines]


@pytest.mark.parametrize("name", READERS)
def test_each_model_learns_a_tiny_set(name, learnt, tiny):
    model = load_model(learnt(name))
    field, wanted = model.config.decoder.output, TARGETS if model.config.translates else SOURCES
    assert [output[field] for output in model.read(pictures(tiny))] == wanted


def test_text_models_and_the_pipeline_learn_it(learnt, tiny):
    assert load_model(learnt("text")).translate([*SOURCES, " "]) == [*TARGETS, ""]
    outputs = load_system(f"{learnt('ocr-ctc')}+{learnt('text')}").read(pictures(tiny))
    assert outputs == [
        {"transcript": source, "translation": target}
        for source, target in zip(SOURCES, TARGETS, strict=True)
    ]


def test_shuffling_the_images_destroys_the_score(learnt, tiny):
    model, images = load_model(learnt("metimt")), pictures(tiny)

    def bleu(shown):
        outputs = {"translation": [each["translation"] for each in model.read(shown)]}
        references = References.of_dataset(tiny, "train")
        return score(outputs, references, unchecked=True).metrics["bleu"].score

    assert bleu(images) > 99
    assert bleu(images[1:] + images[:1]) < 10


@pytest.mark.parametrize("backbone", ["resnet", "vgg"])
def test_the_papers_own_parts_learn_with_no_help(tiny, tmp_path, backbone):
    own = {"image.backbone": backbone, "image.height": 32, "image.width": 64, "image.channels": 32}
    own |= {"image.rectifier": "tps" if backbone == "resnet" else "none", "image.color": True}
    own |= {"loss.reading": 0, "loss.pieces": 0, "loss.fiducials": 0, "loss.image_image": 0}
    own |= {"train.optimizer": "adam", "train.rate": 3e-3, "train.apart": 0, "decoder.width": 96}
    model = load_model(trained(tmp_path, tiny, overrides=LEARNING | own))
    assert model.read(pictures(tiny)) == [{"translation": target} for target in TARGETS]


@pytest.mark.parametrize(("pair", "pieces"), [("en-zh", 0), ("zh-en", 500)])
def test_chinese_comes_back_with_its_own_punctuation(tmp_path, pair, pieces):
    # Model-written.
    pairs = [
        ("Hello, friend.", "你好，朋友。"),
        ("Is it 3.5 km?", "是3.5公里吗？"),
        ("Go!", "快走！"),
    ]
    pairs = pairs if pair == "en-zh" else [each[::-1] for each in pairs]
    renderer = LineRenderer("lines").changed({"text.half_width": True})
    build_dataset(Corpus({"train": pairs, "validation": pairs}), pair, tmp_path / "d", renderer)
    run = trained(tmp_path / "run", tmp_path / "d", overrides=LEARNING | {"data.pieces": pieces})
    model = load_model(run)
    assert model.vocabulary.decode(model.vocabulary.encode("，")) == ""
    chinese = "translation" if pair == "en-zh" else "transcript"
    outputs = model.read(pictures(tmp_path / "d"))
    assert [each[chinese] for each in outputs] == [each[pair == "en-zh"] for each in pairs]
    assert model.translate([source for source, _ in pairs]) == [target for _, target in pairs]


def test_recognition_data_trains_a_recogniser_and_no_translator(tmp_path):
    build(tmp_path / "d", [(text,) for text in SOURCES], "en")
    run = trained(tmp_path / "run", tmp_path / "d", "ocr-ctc", {"train.steps": 2})
    assert load_model(run).description.outcome.metric == "cer"
    with pytest.raises(TimtError, match="has no translations"):
        trained(tmp_path / "other", tmp_path / "d")
