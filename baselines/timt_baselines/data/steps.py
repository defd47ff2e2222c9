"""Batches as a function of the step: what the trainer's loaders are given."""

from abc import ABC, abstractmethod
from typing import TypeVar

import numpy as np
import torch

from timt_baselines.data.order import Order
from timt_data.errors import TimtError

B = TypeVar("B")


class Steps(torch.utils.data.Dataset[B | TimtError], ABC):
    """A batch is a named tuple of tensors, whose first has a row for each sample.

    `part` is (rank, processes): each process takes its share of every batch.
    """

    def __init__(self, order: Order, part: tuple[int, int]) -> None:
        self._order, self._part = order, slice(part[0], None, part[1])
        self._check_shared(order)

    def _check_shared(self, order: Order) -> None:
        if order.batch < self._part.step:
            raise TimtError(f"A batch has too few sentences for {self._part.step} processes.")

    def epochs(self, step: int) -> float:
        """Passes over the train split before that step."""
        return step / self._order.steps

    def __getitem__(self, step: int) -> B | TimtError:
        """An error is returned, since a loader would wrap a raised one in its traceback."""
        try:
            return self.batch(step)
        except TimtError as error:
            return error

    @abstractmethod
    def batch(self, step: int) -> B: ...

    def _drawn(self, step: int) -> tuple[int, list[int], np.random.Generator]:
        """The step's epoch, this process's rows, and random numbers for the rest."""
        epoch, rows = self._order(step)
        random = np.random.default_rng([self._order.seed, step])
        return epoch, random.permutation(rows)[self._part].tolist(), random
