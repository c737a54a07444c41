"""A second, small critic: what the vueltas are worth before they are dealt, from the scores and the table alone."""

import numpy as np
import torch
from torch import nn

from guinote.analysis.commands.train.features import FULL
from guinote.analysis.commands.train.quantising import Floats
from guinote.analysis.commands.train.self_play import COMPANY, Decisions
from guinote.engine.kernel.net import layout

_WIDTH, _BATCH, _RATE = 32, 256, 2e-3
_FIRST_PASSES = 30  # it is in no checkpoint, so it has to be of use after the first games that it is shown


class VueltasCritic:
    def __init__(self, ramps: int) -> None:
        self._model = nn.Sequential(nn.Linear(2 + ramps + COMPANY, _WIDTH), nn.Tanh(), nn.Linear(_WIDTH, 1), nn.Tanh())
        self._optimiser = torch.optim.Adam(self._model.parameters(), _RATE, fused=True)
        self._passes = _FIRST_PASSES

    def expected(self, firsts: Decisions, values: Floats) -> Floats:
        """For the movers at the first decisions of some vueltas. It learns from `values`, which depend on the cards."""
        scores, side = firsts.tape[:, layout.TAPE_SCORES :][:, :2], firsts.tape[:, layout.TAPE_SIDE]
        lead, total = (scores[:, 0] - scores[:, 1]) * (1 - 2 * side), scores.sum(1)
        columns = np.column_stack([lead / 20, total / 20 - 7, firsts.shared / (4 * FULL), firsts.company])
        inputs, targets = torch.from_numpy(columns.astype(np.float32)), torch.from_numpy(values)
        for _ in range(self._passes):
            for some, wanted in zip(inputs.split(_BATCH), targets.split(_BATCH), strict=True):
                (self._model(some)[:, 0] - wanted).square().sum().backward()
                self._optimiser.step()
                self._optimiser.zero_grad()
        self._passes = 1
        with torch.no_grad():
            return np.asarray(self._model(inputs)[:, 0].numpy())
