from itertools import product
from types import SimpleNamespace

import pytest
import torch
from baseline_support import PAIRS, pictures, trained

from timt_baselines import load_config, load_model
from timt_baselines.config import Search
from timt_baselines.networks.network import LineNetwork
from timt_baselines.networks.sequences import Cache, Decoder, Memory
from timt_baselines.search import beam_search, best_path
from timt_baselines.vocabulary import BOS, EOS, UNK
from timt_data import Corpus, PageRenderer, build_dataset

LONGEST = 14


@pytest.fixture(scope="module", params=["transformer", "lstm", "bart"])
def unsure(request, tmp_path_factory):
    """A half-trained network, and a padded batch whose outputs differ in length."""
    root, pages = tmp_path_factory.mktemp("unsure"), request.param == "bart"
    uneven = [(en, " ".join(de.split()[: n % 4 + 1])) for n, (en, de) in enumerate(PAIRS)]
    renderer = PageRenderer().changed({"page.width": 256, "page.height": 160}) if pages else None
    build_dataset(Corpus({"train": uneven, "validation": uneven}), "en-de", root / "d", renderer)
    settings = {"decoder.kind": request.param, "decoder.layers": 2, "train.steps": 30}
    name = "umtit-translation" if pages else "text"
    model = load_model(trained(root / "run", root / "d", name, settings, stage="translator"))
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
    states = network.decoder(network.embedding(torch.tensor([[BOS, *tokens]])), memory)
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


def random_decoder(seed):
    """A network of three tokens, its memory, and the likelihood that it gives a whole sentence."""
    torch.manual_seed(seed)
    network = LineNetwork(load_config("text", "debug"), UNK + 4, 1, 1).eval()
    for weight in network.decoder.parameters():
        torch.nn.init.normal_(weight, std=0.7)
    memory = network.encode_text(torch.tensor([[4, 5, 6]]))

    def likelihood(tokens):
        scores = next_scores(network, memory, tokens)
        return scores[range(len(scores)), [*tokens, EOS]].sum()

    return network, memory, likelihood


@pytest.mark.parametrize("seed", range(4))
def test_a_wide_beam_finds_the_likeliest_sentence(seed):
    network, memory, likelihood = random_decoder(seed)
    every = [list(each) for n in range(4) for each in product(range(UNK + 1, UNK + 4), repeat=n)]
    assert beam_search(network, memory, search(64, 0), 3) == [max(every, key=likelihood)]


@pytest.mark.parametrize("seed", range(4))
def test_a_wide_beam_finds_the_likeliest_sentence_that_has_its_tags_in_turn(seed):
    network, memory, likelihood = random_decoder(seed)
    word, tags = UNK + 1, [UNK + 3, UNK + 2]

    def allowed(tokens):
        written = [token for token in tokens if token != word]
        return written == (tags[: len(written)] if len(tokens) == 4 else tags)

    every = [list(each) for n in range(5) for each in product([word, *tags], repeat=n)]
    best = max(filter(allowed, every), key=likelihood)
    assert best != max(every, key=likelihood)
    assert beam_search(network, memory, search(64, 0), 4, tags) == [best]


def test_early_stopping_gives_up_on_a_longer_and_better_sentence():
    class Scripted(Decoder):
        """The likeliest way is four times token 4, but two shorter ones end before it does."""

        forward = None

        def start(self, memory):
            return Cache([], [torch.zeros(1, 0)])

        def step(self, inputs, cache):
            written = torch.cat([cache.by_hypothesis[0], inputs[:, None]], dim=1)
            odds = torch.full((len(inputs), 6), 1e-6)
            odds[:, [EOS, 4]] = torch.tensor([0.1, 0.9] if written.shape[1] < 5 else [1, 1e-6])
            return odds.log(), Cache([], [written])

    network = SimpleNamespace(decoder=Scripted(), embedding=torch.Tensor.float, logits=lambda x: x)

    def found(early):
        search = Search(beam=2, length_penalty=1, early_stopping=early)
        return beam_search(network, Memory(torch.zeros(1, 1, 1)), search, LONGEST)

    assert (found(False), found(True)) == ([[4, 4, 4, 4]], [[4]])


def test_the_best_path_merges_repeats_but_not_across_a_blank():
    frames = torch.nn.functional.one_hot(torch.tensor([[5, 5, 0, 5, 6, 6, 0]])).float()
    assert best_path(frames) == [[5, 5, 6]]


def test_an_output_does_not_depend_on_its_batch(learnt, tiny):
    model, images = load_model(learnt("metimt")), pictures(tiny)
    assert model.read(images) == [model.read([image])[0] for image in images]
