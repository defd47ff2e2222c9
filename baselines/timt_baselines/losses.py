"""The contrastive loss, and the three losses that help. Equations are those of METIMT."""

from collections.abc import Mapping

import torch
from torch import Tensor
from torch.nn import functional

from timt_baselines.vocabulary import BLANK, EOS


def weighted(
    terms: Mapping[str, Tensor], weights: Mapping[str, float]
) -> tuple[Tensor, dict[str, Tensor]]:
    """What an objective gives the trainer: the weighted sum, and each term."""
    total = torch.stack([weights[name] * term for name, term in terms.items()]).sum()
    return total, {name: term.detach() for name, term in terms.items()}


def info_nce(
    anchors: Tensor, positives: Tensor, negatives: Tensor, sentences: Tensor, temperature: float
) -> Tensor:
    """Equations 7 to 9, averaged over the anchors that have a positive: the first ones.

    The sum under the line has the positive as its term i. Its other terms are the rows of
    `negatives`, less those that hold the anchor's own sentence.
    """
    count = len(positives)
    with torch.autocast(anchors.device.type, enabled=False):
        a, p, n = (functional.normalize(each) for each in (anchors[:count], positives, negatives))
        others = (a @ n.T).masked_fill(sentences[:count, None] == sentences, -torch.inf)
        similarities = torch.cat([(a * p).sum(1, keepdim=True), others], dim=1) / temperature
        return -similarities.log_softmax(1)[:, 0].mean()


def fitting(labels: Tensor, frames: Tensor | int) -> Tensor:
    """A label that CTC cannot lay on its frames is left blank."""
    doubled = (labels[:, 1:] == labels[:, :-1]) & (labels[:, 1:] != BLANK)
    return labels * ((labels != BLANK).sum(1) + doubled.sum(1) <= frames)[:, None]


def reading_loss(logits: Tensor, letters: Tensor, frames: Tensor | None = None) -> Tensor:
    """CTC, for each letter. `frames` counts each row's own. A picture with no transcript adds
    nothing."""
    lengths = (letters != BLANK).sum(1)
    frames = torch.full_like(lengths, logits.shape[1]) if frames is None else frames
    scores = logits.float().log_softmax(2).transpose(0, 1)
    losses = functional.ctc_loss(scores, letters, frames, lengths, BLANK, reduction="none")
    return (losses * (lengths > 0)).sum() / lengths.sum().clamp(min=1)


def pieces_loss(inputs: Tensor, table: Tensor, sources: Tensor) -> Tensor:
    """CTC of the source's pieces from the encoder's inputs, scored by their own embeddings, so that
    a picture comes to look like its text. Only the batch's pieces compete, and a sentence with
    more pieces than there are positions is left out."""
    pieces = fitting(sources.masked_fill(sources == EOS, BLANK), inputs.shape[1])
    present, numbers = torch.unique(pieces, return_inverse=True)
    return reading_loss(inputs @ table[present].T, numbers)


def fiducial_loss(found: Tensor, true: Tensor) -> Tensor:
    """The mean distance, in half heights of the true band. Unknown bands add nothing."""
    true = torch.where(true.isnan(), found.detach(), true)
    half_heights = ((true[:, -1:, 1] - true[:, :1, 1]) / 2).abs().clamp(min=0.05)
    return ((found - true).abs().sum(2) / half_heights).mean()
