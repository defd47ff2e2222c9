from itertools import product

import pytest
import torch
from baseline_support import pictures, trained

from timt_baselines import load_config, load_model
from timt_baselines.config import Search
from timt_baselines.networks.network import Network
from timt_baselines.search import beam_search, best_path
from timt_baselines.vocabulary import BOS, EOS, UNK

LONGEST = 14


@pytest.fixture(scope="module", params=["transformer", "lstm"])
def unsure(request, tiny, tmp_path_factory):
    """A half-trained network, and a padded batch whose outputs differ in length."""
    settings = {"decoder.kind": request.param, "decoder.layers": 2, "train.steps": 9}
    model = load_model(trained(tmp_path_factory.mktemp("unsure"), tiny, "text", settings))
    texts = [
        "A dog.",
        "Who runs so well today?",
        "Milk",
        "Open my old red bike!",
        "Two cats sleep.",
    ]
    return model.network, model.text_memory(texts)


def search(beam, penalty=1):
    return Search(beam=beam, length_penalty=penalty)


@torch.no_grad()
def next_scores(network, memory, tokens):
    states = network.decoder(network.embed(torch.tensor([[BOS, *tokens]])), memory)
    return network.logits(states)[0].log_softmax(1)


def greedy(network, memory):
    tokens = []
    while len(tokens) < LONGEST:
        scores = next_scores(network, memory, tokens)[-1]
        token = max([EOS, *range(UNK + 1, len(scores))], key=scores.__getitem__)
        if token == EOS:
            break
        tokens.append(token)
    return tokens


def alone(memory):
    lengths = memory.real.sum(1)
    return [type(memory)(memory.states[i : i + 1, :n]) for i, n in enumerate(lengths)]


def test_a_beam_of_one_is_greedy(unsure):
    network, memory = unsure
    found = beam_search(network, memory, search(1), LONGEST)
    assert found == [greedy(network, each) for each in alone(memory)]
    assert len(set(map(len, found))) > 1


@pytest.mark.parametrize("beam", [1, 4])
def test_a_cached_batch_equals_uncached_sentences(unsure, beam):
    network, memory = unsure
    slow = [beam_search(network, m, search(beam), LONGEST, cached=False)[0] for m in alone(memory)]
    assert beam_search(network, memory, search(beam), LONGEST) == slow


@pytest.mark.parametrize("seed", range(4))
def test_a_wide_beam_finds_the_likeliest_sentence(seed):
    torch.manual_seed(seed)
    network = Network(load_config("text", "debug"), UNK + 4, 1, 1).eval()
    for weight in network.decoder.parameters():
        torch.nn.init.normal_(weight, std=0.7)
    memory = network.encode_text(torch.tensor([[4, 5, 6]]))

    def likelihood(tokens):
        scores = next_scores(network, memory, tokens)
        return scores[range(len(scores)), [*tokens, EOS]].sum()

    every = [list(each) for n in range(4) for each in product(range(UNK + 1, UNK + 4), repeat=n)]
    assert beam_search(network, memory, search(64, 0), 3) == [max(every, key=likelihood)]


def test_the_best_path_merges_repeats_but_not_across_a_blank():
    frames = torch.nn.functional.one_hot(torch.tensor([[5, 5, 0, 5, 6, 6, 0]])).float()
    assert best_path(frames) == [[5, 5, 6]]


def test_an_output_does_not_depend_on_its_batch(learnt, tiny):
    model, images = load_model(learnt("metimt")), pictures(tiny)
    assert model.read(images) == [model.read([image])[0] for image in images]
