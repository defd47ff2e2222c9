"""A model's losses on a batch, and their weighted sum. Equations are those of METIMT."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from timt_baselines.config import Config
from timt_baselines.cross_entropy import cross_entropy
from timt_baselines.data.batches import Batch
from timt_baselines.losses import fiducial_loss, info_nce, pieces_loss, reading_loss
from timt_baselines.networks.network import Network
from timt_baselines.networks.sequences import Memory
from timt_baselines.vocabulary import BOS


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
                more = self._cross_entropy(extra, batch.extra_targets)
                terms["text"] = (terms["text"] + more) / 2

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
