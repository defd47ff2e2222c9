"""A model's losses on a batch, and their weighted sum. Equations are those of METIMT."""

from abc import ABC, abstractmethod
from collections.abc import Set

from torch import Tensor, nn
from torch.nn import functional

from timt_baselines.config import Config
from timt_baselines.cross_entropy import cross_entropy
from timt_baselines.data.batches import Batch
from timt_baselines.losses import fiducial_loss, info_nce, pieces_loss, reading_loss, weighted
from timt_baselines.networks.network import LineNetwork
from timt_baselines.networks.sequences import Memory
from timt_baselines.networks.translator import Translator
from timt_baselines.vocabulary import BOS


class Objective(nn.Module, ABC):
    def __init__(self, network: Translator, config: Config) -> None:
        super().__init__()
        self.network, self.config = network, config

    @abstractmethod
    def weights(self, apart: bool) -> dict[str, float]:
        """Of the terms that are on."""

    def forward(self, batch: Batch, apart: bool = False) -> tuple[Tensor, dict[str, Tensor]]:
        weights = self.weights(apart)
        return weighted(self.terms(batch, weights.keys()), weights)

    @abstractmethod
    def terms(self, batch: Batch, wanted: Set[str]) -> dict[str, Tensor]: ...

    def _translation(self, text: Memory, targets: Tensor, batch: Batch) -> Tensor:
        """From text. The batch's extra pairs have half of the weight."""
        own = self._cross_entropy(text, targets)
        if batch.extra_sources is None or batch.extra_targets is None:
            return own
        extra = self.network.encode_text(batch.extra_sources)
        return (own + self._cross_entropy(extra, batch.extra_targets)) / 2

    def _cross_entropy(self, memory: Memory, targets: Tensor) -> Tensor:
        """Equations 6 and 12, for each token."""
        inputs = functional.pad(targets[:, :-1], (1, 0), value=BOS)
        states = self.network.decoder(self.network.embedding(inputs), memory)
        table, smoothing = self.network.embedding.weight, self.config.loss.label_smoothing
        return cross_entropy(states, table, targets, smoothing)


class LineObjective(Objective):
    network: LineNetwork

    def weights(self, apart: bool) -> dict[str, float]:
        """Equations 10 and 13, and what helps them."""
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

    def terms(self, batch: Batch, wanted: Set[str]) -> dict[str, Tensor]:
        network, count = self.network, len(batch.targets)
        terms: dict[str, Tensor] = {}
        if batch.images is not None:
            assert batch.fiducials is not None and batch.letters is not None
            frames, fiducials = network.eye(batch.images)
            if "fiducials" in wanted:
                terms["fiducials"] = fiducial_loss(fiducials, batch.fiducials)
            if "reading" in wanted:
                terms["reading"] = reading_loss(network.reader(frames), batch.letters)
        if wanted & {"image", "pieces"}:
            inputs = network.merge(frames)
        if "pieces" in wanted:
            assert batch.sources is not None
            terms["pieces"] = pieces_loss(
                inputs[:count], network.sources.weight, batch.sources[:count]
            )
        if "image" in wanted:
            image = network.encoder(Memory(inputs))
            terms["image"] = self._cross_entropy(image.rows(slice(count)), batch.targets)
        if wanted & {"text", "text_text", "text_image"}:
            assert batch.sources is not None
            text = network.encode_text(batch.sources)
        if "text" in wanted:
            terms["text"] = self._translation(text.rows(slice(count)), batch.targets, batch)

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
        return terms
