"""Muon (Jordan et al., 2024): momentum whose matrix is made orthogonal before each step.

PyTorch's own always works in bfloat16, which on a processor without it takes five times as long as all the rest of
training.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

_QUINTIC, _ITERATIONS = (3.4445, -4.7750, 2.0315), 5  # Newton-Schulz
_MOMENTUM, _DECAY = 0.9, 0.02


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: Iterable[Tensor], precision: torch.dtype) -> None:
        super().__init__(matrices, {"lr": 0.0})
        self._precision = precision

    def step(self, closure: Any = None) -> Any:
        rate = self.param_groups[0]["lr"]
        with torch.no_grad():
            for weights in self.param_groups[0]["params"]:
                momentum = self.state[weights].setdefault("momentum", torch.zeros_like(weights))
                momentum.lerp_(weights.grad, 1 - _MOMENTUM)
                direction = _orthogonal(weights.grad.lerp(momentum, _MOMENTUM).to(self._precision))
                # The step is scaled to be as large as Adam's.
                weights.mul_(1 - rate * _DECAY).add_(direction, alpha=-0.2 * rate * max(weights.shape) ** 0.5)


def _orthogonal(matrix: Tensor) -> Tensor:
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    a, b, c = _QUINTIC
    matrix = matrix / matrix.norm().clamp(min=1e-7)
    for _ in range(_ITERATIONS):
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=b, alpha=c), matrix, beta=a)
    return matrix
