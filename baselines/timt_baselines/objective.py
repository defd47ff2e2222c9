"""The losses. Equation numbers are those of the METIMT paper."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from timt_baselines.config import Config
from timt_baselines.cross_entropy import cross_entropy
from timt_baselines.data.batches import Batch
from timt_baselines.networks.network import Network
from timt_baselines.networks.sequences import Memory
from timt_baselines.vocabulary import BLANK, BOS, EOS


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


def reading_loss(logits: Tensor, letters: Tensor) -> Tensor:
    """CTC, for each letter. A picture with no transcript adds nothing."""
    lengths = (letters != BLANK).sum(1)
    frames = torch.full_like(lengths, logits.shape[1])
    scores = logits.float().log_softmax(2).transpose(0, 1)
    losses = functional.ctc_loss(scores, letters, frames, lengths, BLANK, reduction="none")
    return (losses * (lengths > 0)).sum() / lengths.sum().clamp(min=1)


def pieces_loss(inputs: Tensor, table: Tensor, sources: Tensor) -> Tensor:
    """CTC of the source's pieces from the encoder's inputs, scored by their own embeddings, so that
    a picture comes to look like its text. Only the batch's pieces compete, and a sentence with
    more pieces than there are positions is left out."""
    pieces = sources.masked_fill(sources == EOS, BLANK)
    doubled = (pieces[:, 1:] == pieces[:, :-1]) & (pieces[:, 1:] != BLANK)
    fitting = (pieces != BLANK).sum(1) + doubled.sum(1) <= inputs.shape[1]
    present, numbers = torch.unique(pieces * fitting[:, None], return_inverse=True)
    return reading_loss(inputs @ table[present].T, numbers)


def fiducial_loss(found: Tensor, true: Tensor) -> Tensor:
    """The mean distance, in half heights of the true band. Unknown bands add nothing."""
    true = torch.where(true.isnan(), found.detach(), true)
    return (
        (found - true).abs().sum(2) / ((true[:, -1:, 1] - true[:, :1, 1]) / 2).abs().clamp(min=0.05)
    ).mean()


class Objective(nn.Module):
    def __init__(self, network: Network, config: Config) -> None:
        super().__init__()
        self.network, self.config = network, config

    def weights(self, apart: bool) -> dict[str, float]:
        """Of the terms that are on: equations 10 and 13, and what helps them."""
        config, loss = self.config, self.config.loss
        weights = {
            "fiducials": loss.fiducials * (config.image.rectifier != "none"),
            "pieces": loss.pieces,
        }
        if apart:
            weights |= {"reading": config.sees, "text": config.has_text_path}
        else:
            weights |= {"reading": loss.reading, "image": loss.image, "text": loss.text}
            weights |= loss.contrasts
        return {name: float(weight) for name, weight in weights.items() if weight}

    def forward(self, batch: Batch, apart: bool = False) -> tuple[Tensor, dict[str, Tensor]]:
        """The weighted sum, and each term."""
        network, wanted, count = self.network, self.weights(apart), len(batch.targets)
        terms: dict[str, Tensor] = {}
        if batch.images is not None:
            assert batch.fiducials is not None and batch.letters is not None
            frames, fiducials = network.eye(batch.images)
            if "fiducials" in wanted:
                terms["fiducials"] = fiducial_loss(fiducials, batch.fiducials)
            if "reading" in wanted:
                terms["reading"] = reading_loss(network.reader(frames), batch.letters)
        if wanted.keys() & {"image", "pieces"}:
            inputs = network.merge(frames)
        if "pieces" in wanted:
            assert batch.sources is not None
            terms["pieces"] = pieces_loss(
                inputs[:count], network.source_table, batch.sources[:count]
            )
        if "image" in wanted:
            image = network.encoder(Memory(inputs))
            terms["image"] = self._cross_entropy(image.rows(slice(count)), batch.targets)
        if wanted.keys() & {"text", "text_text", "text_image"}:
            assert batch.sources is not None
            text = network.encode_text(batch.sources)
        if "text" in wanted:
            terms["text"] = self._cross_entropy(text.rows(slice(count)), batch.targets)
            if batch.extra_sources is not None and batch.extra_targets is not None:
                extra = network.encode_text(batch.extra_sources)
                terms["text"] = (
                    terms["text"] + self._cross_entropy(extra, batch.extra_targets)
                ) / 2

        def contrast(anchors: Tensor, positives: Tensor, negatives: Tensor) -> Tensor:
            temperature = self.config.loss.temperature
            return info_nce(anchors, positives, negatives[:count], batch.sentences, temperature)

        if "text_text" in wanted:
            pooled = text.pooled()
            terms["text_text"] = contrast(pooled, pooled[count:], pooled)
        if "image_image" in wanted:
            pooled = image.pooled()
            terms["image_image"] = contrast(pooled, pooled[count:], pooled)
        if "text_image" in wanted:
            pooled = image.pooled()
            terms["text_image"] = contrast(text.pooled(), pooled[:count], pooled)
        total = torch.stack([wanted[name] * term for name, term in terms.items()]).sum()
        return total, {name: term.detach() for name, term in terms.items()}

    def _cross_entropy(self, memory: Memory, targets: Tensor) -> Tensor:
        """Equations 6 and 12, for each token."""
        inputs = functional.pad(targets[:, :-1], (1, 0), value=BOS)
        states = self.network.decoder(self.network.embed(inputs), memory)
        table, smoothing = self.network.embedding.weight, self.config.loss.label_smoothing
        return cross_entropy(states, table, targets, smoothing)
