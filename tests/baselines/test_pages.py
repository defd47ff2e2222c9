import json
import shutil

import numpy as np
import pytest
import torch
from baseline_support import LEARNING, SOURCES, TARGETS, pictures, trained, untrained, with_lesson
from hypothesis import given
from hypothesis import strategies as st

from timt_baselines import load_config, load_model, load_system, predict, tags
from timt_baselines.data.stored import Shown
from timt_baselines.description import PageFacts
from timt_baselines.pages.letters import letter_places, letter_widths
from timt_baselines.pages.network import PageNetwork
from timt_baselines.vocabulary import UNK, Vocabulary
from timt_bench import References, score
from timt_data import Corpus, PageRenderer, build_dataset
from timt_data.errors import TimtError

BOTH = [{"transcript": s, "translation": t} for s, t in zip(SOURCES, TARGETS, strict=True)]
UNHELPED = {"page.grouped": False, "page.trim": False, "page.pictured": 1, "page.invented": 0}
UNHELPED |= {"page.context": 0, "encoder.kind": "none", "train.apart": 0}
UNHELPED |= {"loss.text": 0, "loss.reading": 0, "loss.image": 1}
VOCABULARY = Vocabulary.learn(["a b"], 10)
A, B = VOCABULARY.encode("a b")
SRC, END_SRC, TGT, END_TGT = range(len(VOCABULARY), len(VOCABULARY) + 4)


def translator(out, dataset, model="umtit", overrides=None):
    return load_model(trained(out, dataset, model, overrides, stage="translator"))


def test_umtit_learns_to_read_and_translate_a_tiny_set(umtit, tiny_pages):
    model, pages = load_model(umtit), pictures(tiny_pages)
    assert model.read(pages) == BOTH
    assert model.translate(SOURCES) == TARGETS


@pytest.mark.parametrize(
    ("name", "overrides"), [("umtit-translation", {}), ("umtit", UNHELPED)], ids=["only", "plain"]
)
def test_so_do_the_other_variant_and_the_papers_own_form(name, overrides, tiny_pages, tmp_path):
    model = translator(tmp_path, tiny_pages, name, LEARNING | overrides)
    wanted = BOTH if name == "umtit" else [{"translation": text} for text in TARGETS]
    assert model.read(pictures(tiny_pages)) == wanted


def test_a_right_to_left_page_is_read_in_its_own_order(tmp_path):
    # Model-written.
    pairs = [
        ("ספר ישן מאוד", "An old book"),
        ("מים קרים בכוס", "Cold water"),
        ("דג גדול", "A fish"),
    ]
    renderer = PageRenderer().changed({"page.width": 192, "page.height": 128})
    build_dataset(Corpus({"train": pairs, "validation": pairs}), "he-en", tmp_path / "d", renderer)
    model, lesson = with_lesson(tmp_path / "d", "umtit", {"page.invented": 0})
    batch = lesson.batches.batch(0)
    for places, page in zip(batch.places, batch.images, strict=True):
        first_line = places[places[:, 1] < places[0, 1] + 0.1]
        assert (first_line[:, 0].diff() > 0).all()
        ink = (page[..., 0] < 200).any(0).nonzero()[:, 0] / page.shape[1]
        assert ink.min() < first_line[0, 0] < ink.min() + 0.1
    assert model.facts.mirrored


def test_a_page_is_encoded_the_same_in_any_batch(umtit, tiny_pages):
    model = load_model(umtit)
    tall = PageRenderer().changed({"page.width": 256})
    pages = [*pictures(tiny_pages), tall.render("a b " * 12, "-", "en-de").source.array[:160]]
    together = model.image_memory(pages)
    for page, states, real in zip(pages, *together, strict=True):
        assert torch.allclose(model.image_memory([page]).states[0], states[real], atol=1e-4)


def test_blank_and_cropped_pages(umtit, tiny_pages):
    model, page = load_model(umtit), pictures(tiny_pages)[0]
    blanks = [np.full_like(page, 255), np.full((90, 70, 3), 120, np.uint8)]
    assert model.read(blanks) == [{"transcript": "", "translation": ""}] * 2
    assert model.read([page[:96]]) == BOTH[:1]


@pytest.mark.parametrize(
    ("tokens", "transcript", "translation"),
    [
        ([SRC, A, END_SRC, TGT, B, END_TGT], [A], [B]),
        ([A, SRC, A, END_SRC, TGT, B], [A, A], [B]),
        ([SRC, A, END_SRC, B], [A], [B]),
        ([SRC, A, END_SRC, TGT, B, END_TGT, A], [A], [B]),
        ([SRC, A, A], [A, A], []),
    ],
)
def test_an_output_that_was_cut_short_or_runs_on(tokens, transcript, translation):
    found = tags.fields(tokens, "both", VOCABULARY)
    assert found == {"transcript": transcript, "translation": translation}


@given(st.lists(st.integers(UNK + 1, END_TGT), max_size=12))
def test_no_tag_reaches_a_field(tokens):
    found = tags.fields(tokens, "both", VOCABULARY)
    assert list(found) == ["transcript", "translation"]
    assert all(token < SRC for own in found.values() for token in own)


def test_text_cannot_spell_a_tag():
    vocabulary = Vocabulary.learn(["<src> </tgt>"], 50)
    found = tags.fields(tags.written("</tgt>", "<src>", "both", vocabulary), "both", vocabulary)
    assert list(map(vocabulary.decode, found.values())) == ["</tgt>", "<src>"]


def test_an_untrained_model_still_writes_a_valid_submission(tiny_pages, tmp_path):
    translator(tmp_path / "run", tiny_pages, overrides={"train.steps": 1})
    references = References.of_dataset(tiny_pages, "validation")
    predict(load_system(tmp_path / "run"), references, tmp_path / "out")
    report = score(tmp_path / "out", references, unchecked=True)
    assert report.metrics.keys() == {"bleu", "chrf", "cer", "wer"}
    assert report.metrics["bleu"].score < 20


def test_letters_are_placed_in_their_true_boxes():
    renderer = PageRenderer().changed({"extras.characters": True})
    texts = [*SOURCES, *TARGETS]
    drawn = [renderer.render(text, "-", "en-de").source for text in texts]
    widths = letter_widths(map(Shown.of_picture, drawn))

    def misses(widths):
        errors = []
        for text, picture in zip(texts, drawn, strict=True):
            places = letter_places(text, Shown.of_picture(picture), widths) * 512
            assert np.isnan(places[:, 0]).tolist() == [char == " " for char in text]
            middles = picture.character_columns.quads.reshape(-1, 4, 2).mean(1)
            errors += np.abs(places[~np.isnan(places[:, 0]), 0] - middles[:, 0]).tolist()
        return np.mean(errors)

    assert misses(widths) < min(2, 0.7 * misses({}))


def test_invented_pages_show_their_labels_and_are_new_at_each_step(tiny_pages):
    model, batches = untrained(tiny_pages, "umtit", {"page.invented": 1})
    first, second = batches.batch(0), batches.batch(1)
    assert (len(first.targets), len(first.images), len(first.page_targets)) == (8, 12, 12)
    texts = [
        [model.alphabet.decode(row) for row in b.letters[4:].tolist()] for b in (first, second)
    ]
    assert len({*texts[0], *texts[1], *SOURCES}) == 24
    renderer = PageRenderer().changed({"page.width": 256, "page.height": 160, "page.margin": 12})
    for text, page, target in zip(texts[0], first.images[4:], first.page_targets[4:], strict=True):
        assert np.array_equal(model.fit(renderer.render(text, "-", "en-de").source.array), page)
        written = tags.fields(target.tolist(), "both", model.vocabulary)
        assert list(map(model.vocabulary.decode, written.values())) == [text, ""]


def test_the_papers_size():
    class Sized:
        def __len__(self):
            return config.data.pieces

    config = load_config("umtit", "paper")
    facts = PageFacts(height=512, width=512, mirrored=False, recipe={})
    with torch.device("meta"):
        network = PageNetwork(config, facts, Sized(), Sized())
    assert sum(each.numel() for each in network.parameters()) == pytest.approx(293e6, rel=0.01)


def test_lines_and_pages_are_not_mixed_up(umtit, tiny, tiny_pages, tmp_path):
    with pytest.raises(TimtError, match="holds single lines, and this model reads pages"):
        trained(tmp_path / "a", tiny, "umtit")
    with pytest.raises(TimtError, match="holds pages, and this model reads single lines"):
        trained(tmp_path / "a", tiny_pages)
    with pytest.raises(TimtError, match="holds single lines, and this system reads pages"):
        predict(load_system(umtit), References.of_dataset(tiny, "train"), tmp_path / "a")


def test_a_checkpoint_cannot_name_code_to_fetch(umtit, tmp_path):
    run = shutil.copytree(umtit, tmp_path / "run")
    table = json.loads((run / "config.json").read_bytes())
    own = load_model(run).network.eye.body.config.to_dict()
    own |= dict.fromkeys(("_attn_implementation", "attn_implementation"), "someone/kernel")
    own |= {"auto_map": {"AutoModel": "someone/model--code.Model"}}
    for part, loads in ((own, True), (own | {"model_type": "timm_backbone"}, False)):
        table["page"]["eye"] = {"config": part}
        (run / "config.json").write_text(json.dumps(table))
        if loads:
            assert "someone" not in repr(vars(load_model(run).network.eye.body.config))
    with pytest.raises(TimtError, match=r"config.json is damaged.*none of swin, vit"):
        load_model(run)
