"""Linear layers through oneDNN, for predicting on a CPU.

PyTorch gives float32 products to MKL, which runs them at under half the speed on AMD processors.
"""

import torch
from torch import Tensor, nn


class _Linear(nn.Module):
    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.weight = linear.weight.detach().to_mkldnn()
        self.bias = None if linear.bias is None else linear.bias.detach().to_mkldnn()

    def forward(self, inputs: Tensor) -> Tensor:
        outputs = nn.functional.linear(inputs.flatten(0, -2).to_mkldnn(), self.weight, self.bias)
        return outputs.to_dense().view(*inputs.shape[:-1], -1)


def use_onednn(network: nn.Module) -> None:
    """In place. The network is in float32 on the CPU, and can no longer be trained or saved."""
    if not torch.backends.mkldnn.is_available():  # type: ignore[no-untyped-call]
        return
    for parent in list(network.modules()):
        for name, child in parent.named_children():
            if type(child) is nn.Linear:
                setattr(parent, name, _Linear(child))
