"""Which rows make each step's batch. It follows from the seed and the step, and keeps no state."""

import numpy as np

_POOL = 4096


class Order:
    """Each epoch shuffles the blocks, sorts each pool of rows by length, and shuffles its batches.

    So a batch has little padding, and stored pictures are read a few row groups at a time. The
    rows that do not fill an epoch's last batch are others each time.
    """

    def __init__(
        self, rows: np.ndarray, blocks: np.ndarray, lengths: np.ndarray, batch: int, seed: int
    ) -> None:
        """`blocks` and `lengths` have one number for each of `rows`."""
        self._rows, self._blocks, self._lengths, self.seed = rows, blocks, lengths, seed
        self.batch = min(batch, len(rows))
        self.steps = len(rows) // self.batch
        """In an epoch."""
        self.pool = self.batch * max(4, _POOL // self.batch)
        self._epoch, self._batches = -1, np.empty(0)

    def __call__(self, step: int) -> tuple[int, list[int]]:
        """The step's epoch and rows."""
        epoch, index = divmod(step, self.steps)
        if epoch != self._epoch:
            self._epoch, self._batches = epoch, self._shuffled(epoch)
        return epoch, self._batches[index].tolist()

    def _shuffled(self, epoch: int) -> np.ndarray:
        random, count = np.random.default_rng([self.seed, epoch]), len(self._rows)
        keys = random.permutation(self._blocks.max() + 1)[self._blocks] + random.random(count)
        order, batches = keys.argsort()[: count - count % self.batch], []
        for pool in np.split(order, range(self.pool, len(order), self.pool)):
            by_length = pool[self._lengths[pool].argsort(kind="stable")]
            batches.append(random.permutation(by_length.reshape(-1, self.batch)))
        return self._rows.take(np.concatenate(batches))
