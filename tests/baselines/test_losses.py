from math import exp, log, sqrt

import pytest
import torch
from baseline_support import untrained
from support import write_sides
from torch.nn import functional

from timt_baselines.cross_entropy import cross_entropy
from timt_baselines.losses import fiducial_loss, info_nce, pieces_loss, reading_loss
from timt_baselines.networks.rectifier import edge_fiducials
from timt_baselines.networks.sequences import Memory
from timt_baselines.objective import LineObjective
from timt_baselines.vocabulary import BOS, EOS, PAD


def test_info_nce_on_a_worked_case():
    anchors = torch.tensor([[2.0, 0], [0, 3], [-1, 0]])
    positives = torch.tensor([[1.0, 1], [0, 5]])
    first = -log(exp(sqrt(0.5) / 0.2) / (exp(sqrt(0.5) / 0.2) + exp(0) + exp(-1 / 0.2)))
    second = -log(exp(1 / 0.2) / (exp(1 / 0.2) + exp(0) + exp(0)))
    loss = info_nce(anchors, positives, anchors, torch.arange(3), 0.2)
    assert loss.item() == pytest.approx((first + second) / 2, rel=1e-4)


def test_a_sentence_is_not_its_own_negative():
    anchors = torch.tensor([[1.0, 0], [1, 0], [0, 1]])
    loss = info_nce(anchors, anchors[:1], anchors, torch.tensor([7, 7, 8]), 0.2)
    assert loss.item() == pytest.approx(-log(exp(5) / (exp(5) + 1)), rel=1e-4)


def test_pooling_is_the_mean_of_the_real_positions():
    memory = Memory(torch.tensor([[[1.0], [3], [100]]]), torch.tensor([[True, True, False]]))
    assert memory.pooled().item() == 2


def test_ctc_on_a_worked_case():
    odds = torch.tensor([[[0.4, 0.6], [0.3, 0.7]]])
    paths = 0.6 * 0.7 + 0.6 * 0.3 + 0.4 * 0.7
    assert reading_loss(odds.log(), torch.tensor([[1]])).item() == pytest.approx(-log(paths))
    assert reading_loss(odds.log(), torch.tensor([[1, 1]])).isinf()


def test_the_pieces_loss_on_a_worked_case():
    """Piece 4 is in no sentence and the second sentence cannot fit, so 5 meets only the blank."""
    table = torch.tensor([[0.0], [0], [0], [0], [9], [1], [9]])
    sources = torch.tensor([[5, EOS, PAD], [6, 6, EOS]])
    inputs = torch.tensor([[[log(3)], [0]]] * 2)
    paths = 0.75 * 0.5 + 0.75 * 0.5 + 0.25 * 0.5
    assert pieces_loss(inputs, table, sources).item() == pytest.approx(-log(paths))


def test_the_fiducial_loss_on_a_worked_case():
    band = edge_fiducials() * torch.tensor([1, 0.5])
    found = torch.stack([band + torch.tensor([0, 0.1]), band]).requires_grad_()
    loss = fiducial_loss(found, torch.stack([band, band * torch.nan]))
    loss.backward()
    assert loss.item() == pytest.approx((0.1 / 0.5 + 0) / 2)
    assert found.grad[0].any() and not found.grad[1].any()


@pytest.mark.parametrize("smoothing", [0, 0.1])
def test_cross_entropy_and_its_gradients_are_pytorchs(smoothing):
    torch.manual_seed(0)
    states, table = (torch.randn(*size, requires_grad=True) for size in ((3, 4, 8), (11, 8)))
    targets = torch.tensor([[4, 5, 2, 0], [9, 2, 0, 0], [7, 7, 10, 2]])
    ours = cross_entropy(states, table, targets, smoothing)
    theirs = functional.cross_entropy(
        (states @ table.T).mT, targets, ignore_index=PAD, label_smoothing=smoothing
    )
    assert torch.allclose(ours, theirs)
    gradients = (torch.autograd.grad(3 * loss, (states, table)) for loss in (ours, theirs))
    assert all(torch.allclose(a, b, atol=1e-6) for a, b in zip(*gradients, strict=True))


@torch.no_grad()
def test_each_term_and_the_total_follow_the_papers_equations(tiny):
    """Computed again one sentence at a time, with no padding and no batch."""
    weights = {"image": 0.9, "text": 0.8, "contrastive": 0.3, "image_image": 2, "text_text": 3}
    weights |= {"text_image": 5, "label_smoothing": 0, "positives": 1, "reading": 0, "pieces": 0}
    plain = {"image.rectifier": "tps", "loss.fiducials": 0}
    model, batches = untrained(tiny, overrides=plain | {f"loss.{k}": v for k, v in weights.items()})
    network, batch = model.network.eval(), batches.batch(0)
    total, terms = LineObjective(network, model.config)(batch)

    count = len(batch.targets)
    images = [network.encode_frames(network.eye(each[None]).frames) for each in batch.images]
    texts = [network.encode_text(each[each != PAD][None]) for each in batch.sources]
    assert len(images) == len(texts) == 2 * count

    def translation(memories):
        scores = []
        for memory, target in zip(memories, batch.targets, strict=False):
            tokens = target[target != PAD].tolist()
            states = network.decoder(network.embedding(torch.tensor([[BOS, *tokens[:-1]]])), memory)
            scores += network.logits(states)[0].log_softmax(1)[range(len(tokens)), tokens].tolist()
        return -sum(scores) / len(scores)

    def contrast(anchors, positives, others):
        def term(a, b):
            return exp(functional.cosine_similarity(a.states.mean(1), b.states.mean(1)) / 0.2)

        losses = []
        for i in range(count):
            positive = term(anchors[i], positives[i])
            negatives = sum(term(anchors[i], others[j]) for j in range(count) if j != i)
            losses.append(-log(positive / (positive + negatives)))
        return sum(losses) / count

    expected = {
        "image": translation(images),
        "text": translation(texts),
        "text_text": contrast(texts, texts[count:], texts),
        "image_image": contrast(images, images[count:], images),
        "text_image": contrast(texts, images, images),
    }
    assert {name: term.item() for name, term in terms.items()} == pytest.approx(expected, rel=1e-4)
    modal = 2 * expected["image_image"] + 3 * expected["text_text"] + 5 * expected["text_image"]
    assert total == pytest.approx(0.9 * expected["image"] + 0.8 * expected["text"] + 0.3 * modal)


@pytest.mark.parametrize("name", ["image_image", "text_text", "text_image"])
def test_a_weight_of_zero_removes_that_term_alone(tiny, name):
    def terms(overrides):
        model, batches = untrained(tiny, overrides=overrides)
        return set(LineObjective(model.network, model.config)(batches.batch(0))[1])

    assert terms({}) - terms({f"loss.{name}": 0}) == {name}


def test_extra_text_trains_the_text_task_alone(tiny, tmp_path):
    model, batches = untrained(tiny, text=write_sides(tmp_path, [("A red door.", "Rote Tür.")] * 8))
    objective, batch = LineObjective(model.network.eval(), model.config), batches.batch(0)
    with_it, without = objective(batch)[1], objective(batch._replace(extra_sources=None))[1]
    assert [name for name in without if with_it[name] != without[name]] == ["text"]


def test_the_longest_label_fits_the_readers_frames(tiny):
    model, batches = untrained(tiny, "ocr-ctc", {"image.width": 32})
    assert model.description.slots > 1
    assert LineObjective(model.network, model.config)(batches.batch(0))[0].isfinite()
