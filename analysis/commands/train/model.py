"""The actor and critic in PyTorch. The critic sees every hand, and is used only in training."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn

from guinote.analysis.commands.train.features import FULL, Bits, Encoding
from guinote.analysis.commands.train.quantising import Floats, Layer
from guinote.analysis.commands.train.sparse import product
from guinote.engine.kernel.net import layout

HIDDEN_INPUTS = 144  # three hands, and who else is at the table
_CRITIC = (128, 64)


class ActorCritic(nn.Module):
    def __init__(self, encoding: Encoding, widths: list[int]) -> None:
        super().__init__()
        sizes = [encoding.width, *widths, layout.OUTPUTS]
        self.actor = nn.ModuleList(nn.Linear(*pair) for pair in pairwise(sizes))
        self.critic = nn.ModuleList(nn.Linear(*pair) for pair in pairwise([widths[0] + HIDDEN_INPUTS, *_CRITIC, 1]))
        self.peaks = nn.ParameterList(nn.Parameter(torch.full((width,), 2.0), requires_grad=False) for width in widths)
        with torch.no_grad():
            self.actor[-1].weight *= 0.05
            self.actor[-1].bias.zero_()[layout.DECLINE] = -3

    def forward(
        self, cards: Bits, levels: Tensor, hidden: Tensor, options: Tensor, gated: Tensor, watch: bool = False
    ) -> tuple[Tensor, Tensor]:
        """The logits of `options` [row, option], given which gates are open for each, and the value.

        With `watch`, the units' peaks are noted.
        """
        first, *middle, last = self.actor
        of_cards, of_ramps = first.weight.tensor_split([-levels.shape[1]], 1)
        sums = nn.functional.linear(levels, of_ramps / FULL, first.bias)
        activations = [sums.add_(product(cards, of_cards)).relu_()]
        for layer in middle:
            activations.append(layer(activations[-1]).relu_())
        if watch:
            for peak, each in zip(self.peaks, activations, strict=True):
                peak.copy_(torch.maximum(0.9 * peak, each.detach().amax(0)))
        outputs = last(activations[-1]).float()
        gates = outputs[:, None, layout.GATE : layout.GATE + layout.GATES]
        value = torch.cat([activations[0], hidden], 1)
        for layer in self.critic[:-1]:
            value = layer(value).relu_()
        return outputs.gather(1, options) + (gates * gated).sum(2), self.critic[-1](value).float()[:, 0]

    def layers(self) -> tuple[list[Layer], list[Floats]]:
        """The actor's weights, and the highest that each of its units has lately been."""
        return _arrays(self.actor), [peak.cpu().numpy() for peak in self.peaks]

    def critic_layers(self) -> list[Layer]:
        """The layers that lead to the value, from the actor's first."""
        return _arrays([self.actor[0], *self.critic])


def _arrays(layers: Iterable[Any]) -> list[Layer]:
    return [Layer(each.weight.detach().cpu().numpy(), each.bias.detach().cpu().numpy()) for each in layers]
