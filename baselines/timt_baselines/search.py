"""Batched beam search over any decoder, and the best path through CTC logits."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor

from timt_baselines.config import Search
from timt_baselines.networks.sequences import Memory
from timt_baselines.networks.translator import Translator
from timt_baselines.vocabulary import BLANK, BOS, EOS, PAD, UNK


@torch.no_grad()
def beam_search(
    network: Translator,
    memory: Memory,
    search: Search,
    longest: int,
    tags: Sequence[int] = (),
    cached: bool = True,
) -> list[list[int]]:
    """Each sentence's best tokens, at most `longest` of them, whatever else is in the batch.

    A hypothesis scores its log probability over its length to the power of `length_penalty`.
    A sentence leaves the batch once none of its open hypotheses outscores its best closed one;
    with early stopping, once `beam` hypotheses have closed. It writes each of `tags` once and in
    turn, and closes before the last only at `longest`.
    Without the cache, each step decodes the whole prefix: that is for tests and timings.
    """
    count, device = len(memory.states), memory.states.device
    cache = network.decoder.start(memory) if cached else None
    sentences = torch.arange(count, device=device)
    tokens = torch.full((count, 1, 1), BOS, device=device)  # (sentences, beam, length)
    totals = torch.zeros(count, 1, device=device)
    best = torch.full((count, longest), PAD, device=device)
    best_scores = torch.full((count,), -math.inf, device=device)
    closed = torch.zeros(count, dtype=torch.long, device=device)
    for length in range(longest + 1):
        if cached:
            last = network.embedding(tokens[..., -1].flatten())
            states, cache = network.decoder.step(last, cache)
        else:
            rows = sentences.repeat_interleave(tokens.shape[1])
            prefixes = network.embedding(tokens.flatten(0, 1))
            states = network.decoder(prefixes, memory.rows(rows))[:, -1]
        scores = network.logits(states).float().log_softmax(1).view(*totals.shape, -1)
        scores += totals[..., None]
        if tags and length < longest:
            _keep_in_turn(scores, tokens, [*tags, EOS])
        endings = scores[..., EOS].clone()
        closing, closer = endings.max(1)
        scores[..., : UNK + 1] = -math.inf
        totals, choices = scores.flatten(1).topk(min(search.beam, scores.shape[2]))

        # As in greedy decoding, a hypothesis may close only if that is among the best moves.
        norm = (length + 1) ** search.length_penalty
        allowed = (closing >= totals[:, -1]) | (length == longest)
        better = (allowed & (closing / norm > best_scores[sentences])).nonzero()[:, 0]
        best[sentences[better], :length] = tokens[better, closer[better], 1:]
        best_scores[sentences[better]] = closing[better] / norm

        if search.early_stopping:
            closed[sentences] += (endings >= totals[:, -1:]).sum(1)
            going = (closed[sentences] < search.beam).nonzero()[:, 0]
        else:
            going = (totals[:, 0] / norm > best_scores[sentences]).nonzero()[:, 0]
        if not len(going):
            break
        parents = going[:, None] * tokens.shape[1] + choices[going] // scores.shape[2]
        following = choices[going, :, None] % scores.shape[2]
        tokens = torch.cat([tokens.flatten(0, 1)[parents], following], dim=2)
        if cached:
            staying = going if len(going) < len(sentences) else None
            cache = network.decoder.chosen(cache, staying, parents.flatten())
        sentences, totals = sentences[going], totals[going]
    return [[token for token in row if token != PAD] for row in best.tolist()]


def _keep_in_turn(scores: Tensor, tokens: Tensor, order: list[int]) -> None:
    """In place: of the tokens in `order`, a hypothesis may write only the first that it lacks."""
    written = torch.isin(tokens, tokens.new_tensor(order)).sum(2)
    for turn, token in enumerate(order):
        scores[..., token].masked_fill_(written != turn, -math.inf)


def best_path(logits: Tensor) -> list[list[int]]:
    """From (batch, frames, letters): the likeliest letter of each frame, repeats merged."""
    paths = (path.unique_consecutive() for path in logits.argmax(2).cpu())
    return [path[path != BLANK].tolist() for path in paths]
