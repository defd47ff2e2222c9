"""The losses of a model that reads pages."""

from collections.abc import Set

from torch import Tensor
from torch.nn import functional

from timt_baselines.data.batches import Batch
from timt_baselines.losses import fitting, reading_loss
from timt_baselines.objective import Objective
from timt_baselines.pages.batches import pictured_count
from timt_baselines.pages.network import PageNetwork


class PageObjective(Objective):
    network: PageNetwork

    def weights(self, apart: bool) -> dict[str, float]:
        loss = self.config.loss
        weights = {"reading": loss.reading, "text": loss.text}
        weights |= {"places": 1} if apart else {"image": loss.image}
        return {name: weight for name, weight in weights.items() if weight}

    def terms(self, batch: Batch, wanted: Set[str]) -> dict[str, Tensor]:
        assert self.config.page and batch.images is not None
        network, terms = self.network, {}
        grid, cells = network.eye(batch.images)
        if "places" in wanted:
            terms["places"] = self._places(grid, batch)
        if "reading" in wanted:
            logits, real = network.letters(cells)
            assert batch.letters is not None and real is not None
            strips = real.sum(1)
            terms["reading"] = reading_loss(logits, fitting(batch.letters, strips), strips)
        if "image" in wanted:
            assert batch.page_targets is not None
            memory = network.encode(cells.rows(slice(len(batch.page_targets))))
            terms["image"] = self._cross_entropy(memory, batch.page_targets)
        if "text" in wanted:
            assert batch.sources is not None
            shown = pictured_count(self.config.page, len(batch.targets))
            rest = slice(shown if "image" in wanted and shown < len(batch.targets) else 0, None)
            text = network.encode_text(batch.sources[rest])
            terms["text"] = self._translation(text, batch.targets[rest], batch)
        return terms

    def _places(self, grid: Tensor, batch: Batch) -> Tensor:
        """Each letter is to be told at its place on the page."""
        assert batch.images is not None and batch.places is not None and batch.letters is not None
        size = batch.places.new_tensor(batch.images.shape[2:0:-1]) / self.network.eye.stride
        logits = self.network.letters_at(grid, batch.places.nan_to_num() * size)
        letters = batch.letters.masked_fill(batch.places[..., 0].isnan(), -100)
        return functional.cross_entropy(logits.flatten(0, 1).float(), letters.flatten())
