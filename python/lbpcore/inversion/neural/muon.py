"""The Muon optimiser (Jordan and others), in float32.

PyTorch's own works in bfloat16, and on a CPU without that its step takes longer than the network's gradient.
"""

from collections.abc import Iterable

import torch
from torch import Tensor

_MOMENTUM, _DECAY = 0.9, 0.1
_FLOOR = 0.002  # Of the matrix's norm. A direction that is weaker than this is not raised to full strength.


class Muon(torch.optim.Optimizer):  # type: ignore[misc]
    """Nesterov's momentum for matrices, with each update made orthogonal and as large as AdamW's would be."""

    def __init__(self, matrices: Iterable[Tensor], rate: float) -> None:
        super().__init__(matrices, {"lr": rate})

    def step(self) -> None:
        (group,) = self.param_groups
        for weight in group["params"]:
            momentum = self.state[weight].setdefault("momentum_buffer", torch.zeros_like(weight.data))
            momentum.lerp_(weight.grad, 1 - _MOMENTUM)
            update = _orthogonal(weight.grad.lerp(momentum, _MOMENTUM))
            weight.data.mul_(1 - group["lr"] * _DECAY).sub_(update, alpha=0.2 * group["lr"] * max(weight.shape) ** 0.5)


def _orthogonal(matrix: Tensor) -> Tensor:
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    unit = matrix / matrix.norm().clamp(min=1e-12)
    squares, directions = torch.linalg.eigh(unit @ unit.T)
    return (directions * (squares.clamp(min=0) + _FLOOR**2).rsqrt()) @ directions.T @ unit
