import numpy as np
import pytest
import torch
from baseline_support import PAIRS, SOURCES, TARGETS, pictures, trained, untrained
from hypothesis import given
from hypothesis import strategies as st
from support import SENTENCES, build, sample, write_lines, write_sides

from timt_baselines import load_config, load_model, paraphrase
from timt_baselines.data.line_batches import LineBatches
from timt_baselines.data.material import extra_text, load_material
from timt_baselines.data.order import Order
from timt_baselines.data.paraphrases import cached_paraphrases
from timt_baselines.data.pictures import fitted
from timt_baselines.punctuation import full_width
from timt_baselines.vocabulary import BOS, EOS, PAD, Vocabulary
from timt_bench import References, import_table
from timt_data import PageRenderer
from timt_data.errors import TimtError
from timt_data.media import as_png
from timt_data.progress import no_progress


def material_of(dataset, overrides=None, task=None, model="metimt"):
    return load_material(task, dataset, load_config(model, "debug", overrides), no_progress)


@pytest.mark.parametrize("pieces", [0, 400])
def test_text_comes_back_as_it_went_in(pieces):
    texts = [*SENTENCES.values(), "<s> </s> <unk> a@@ b ▁c ##d", "„Zwei,50 €“ – so ( ist ) es ."]
    vocabulary = Vocabulary.learn(texts, pieces)
    encoded = list(map(vocabulary.encode, texts))
    assert list(map(vocabulary.decode, encoded)) == texts
    assert not {PAD, BOS, EOS} & {token for tokens in encoded for token in tokens}
    assert (len(encoded[0]) > len(texts[0])) == (pieces == 0)


def test_a_large_alphabet_leaves_room_for_words():
    vocabulary = Vocabulary.learn([*SOURCES * 2, "".join(map(chr, range(0x4E00, 0x5200)))], 400)
    assert len(vocabulary.encode(SOURCES[0])) == 5


@pytest.mark.parametrize(
    ("narrow", "wide"),
    [
        ('他说:"好."', "他说：“好。”"),
        ("共1,200.5元, 12:30到(北京).", "共1,200.5元，12:30到（北京）。"),
        ("见example.org, 等...", "见example.org，等..."),
        ("我叫Tom.", "我叫Tom。"),
        ("OK, Tom.", "OK, Tom."),
    ],
)
def test_full_width(narrow, wide):
    assert full_width(narrow) == wide


@given(st.integers(1, 300), st.integers(1, 40), st.integers(1, 30), st.integers(0, 5))
def test_an_epoch_repeats_no_row_and_a_step_needs_no_history(count, batch, block, seed):
    rows = 3 * np.arange(count)
    arguments = rows, rows // block, rows % 7, batch, seed
    order, steps = Order(*arguments), count // min(batch, count)
    taken = [row for step in range(steps) for row in order(step)[1]]
    assert len(set(taken)) == len(taken) > count - batch
    assert set(taken) <= set(rows)
    assert order(steps + 1) == Order(*arguments)(steps + 1)


def test_stored_pictures_stay_with_their_labels_and_second_views_are_new(tmp_path):
    build(tmp_path, sample(), views=2)
    model, batches = untrained(tmp_path, overrides={"loss.positives": 1})
    references, stored = References.of_dataset(tmp_path), pictures(tmp_path)
    labels = zip(references.sources, references.targets[0], strict=True)
    by_pixels = {
        fitted(image, model.config.image).tobytes(): label
        for image, label in zip(stored, labels, strict=True)
    }
    for batch in map(batches.batch, range(0, 30, 7)):
        found = [by_pixels.get(image.numpy().tobytes()) for image in batch.images]
        sources, targets = (
            [model.vocabulary.decode(row) for row in side[:16].tolist()]
            for side in (batch.sources, batch.targets)
        )
        assert found == [*zip(sources, targets, strict=True), *[None] * 16]
        assert [model.alphabet.decode(row) for row in batch.letters.tolist()] == sources * 2


def test_fresh_pictures_change_with_the_epoch_and_processes_share_a_batch(tiny):
    fresh = {"data.images": "fresh"}
    model, batches = untrained(tiny, overrides=fresh)
    shown = [image.numpy().tobytes() for step in (0, 1) for image in batches.batch(step).images]
    assert len(set(shown)) == len(shown)
    parts = [
        LineBatches(model, material_of(tiny, fresh), None, None, (n, 2)).batch(0) for n in (0, 1)
    ]
    shared = torch.cat([part.sentences for part in parts])
    assert sorted(shared.tolist()) == sorted(batches.batch(0).sentences.tolist())


def test_without_a_validation_split_whole_sentences_are_set_aside(tmp_path):
    build(tmp_path, sample()[:60], views=3)
    material = material_of(tmp_path)
    learnt = material.texts.take(material.rows.tolist())[0]
    assert len(material.validation.ids) == 12 == 180 - len(learnt)
    assert not set(learnt) & set(material.validation.sources)


def test_a_tasks_train_split_and_extra_text_hold_no_test_sentence(mirror, tmp_path):
    name = "lines-multi30k-en-de"
    material, test = material_of(None, task=name), References.of_task(name)
    assert material.validation.split == "validation"
    assert not {source for source, _ in material.texts} & set(test.sources)
    leaking = [(test.sources[5], "Etwas anderes."), ("Something else.", test.targets[0][9])]
    extra = extra_text(write_sides(tmp_path, [*PAIRS, *leaking]), material, no_progress)
    assert list(extra) == PAIRS


def test_imported_pictures_train_though_they_have_no_boxes(tiny, tmp_path):
    rows = ["image\tsource\ttarget"]
    for number, (image, pair) in enumerate(zip(pictures(tiny), PAIRS, strict=True)):
        (tmp_path / f"{number}.png").write_bytes(as_png(image))
        rows.append("\t".join([f"{number}.png", *pair]))
    import_table(write_lines(tmp_path / "t.tsv", rows), "en-de", tmp_path / "d", split="train")
    run = trained(tmp_path / "run", tmp_path / "d", overrides={"train.steps": 3})
    assert load_model(run).description.outcome.steps == 3


def test_an_endless_target_is_refused(tmp_path):
    build(tmp_path / "d", [(source, "Wort " * 500) for source in SOURCES])
    with pytest.raises(TimtError, match="2,499 characters"):
        trained(tmp_path / "run", tmp_path / "d")


def test_pages_are_refused_by_a_line_model(tmp_path):
    build(tmp_path, PAIRS, renderer=PageRenderer())
    with pytest.raises(TimtError, match="holds pages"):
        material_of(tmp_path)
    assert len(material_of(tmp_path, model="text").texts) == len(PAIRS)


def test_round_trips_are_stored_and_become_the_positives(tiny, learnt, tmp_path, monkeypatch):
    monkeypatch.setenv("TIMT_CACHE", str(tmp_path / "cache"))
    wanted = {"data.paraphrases": "round_trip", "loss.positives": 1, "train.steps": 2}
    with pytest.raises(TimtError, match="timt-baseline paraphrase --dataset"):
        trained(tmp_path / "run", tiny, overrides=wanted)
    with pytest.raises(TimtError, match="does not translate text from de to en"):
        paraphrase(dataset=tiny, through=[learnt("text")] * 2)

    shouted = [(target, source.upper()) for source, target in PAIRS]
    build(tmp_path / "back", [*shouted, ("Ja.", "YES.")] * 3, "de-en")
    back = trained(tmp_path / "b", tmp_path / "back", "text")
    expected = load_model(back).translate(TARGETS)
    assert paraphrase(dataset=tiny, through=[learnt("text"), back])[1:] == (8, 8)
    material = material_of(tiny)
    model = load_model(trained(tmp_path / "run", tiny, overrides=wanted))
    batch = LineBatches(model, material, None, cached_paraphrases(material)).batch(0)
    rows = [SOURCES.index(model.vocabulary.decode(row)) for row in batch.sources[:8].tolist()]
    for row, tokens in zip(rows, batch.sources[8:], strict=True):
        assert tokens[tokens > EOS].tolist() == model.vocabulary.encode(expected[row])


def test_paraphrase_trains_its_own_translators(tiny, tmp_path, monkeypatch):
    monkeypatch.setenv("TIMT_CACHE", str(tmp_path))
    assert paraphrase(dataset=tiny, preset="debug", minutes=None)[1:] == (8, 0)
    (back,) = tmp_path.glob("paraphrases/*-back")
    assert load_model(back).translate(TARGETS) == SOURCES
