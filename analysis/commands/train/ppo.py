"""The learner: proximal policy optimisation (PPO) with generalised advantage estimation, one pass over each game."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from guinote.analysis.commands.train.advantages import advantages_of, telling
from guinote.analysis.commands.train.features import Encoding
from guinote.analysis.commands.train.model import ActorCritic
from guinote.analysis.commands.train.muon import Muon
from guinote.analysis.commands.train.self_play import Decisions
from guinote.analysis.commands.train.values import values_of
from guinote.analysis.commands.train.vueltas import VueltasCritic
from guinote.engine.kernel.jit.compiler import njit
from guinote.engine.kernel.net import layout
from guinote.engine.kernel.net.int8 import trailing_zeros
from guinote.engine.kernel.structs import Grid

_MINIBATCH = (1024, 4096)  # for a new net, which gains most from many steps, and for one of _GROWN games
_GROWN = 400_000
_CLIP = 0.2
_RATE, _MUON_RATE = 1e-3, 3e-3
_ENTROPY = (0.04, 0.005)  # at the start, and at the end
_PER_POINT = (0.010, 0.002)  # of reward, where a game is worth 1: it guides a beginner, and misleads an expert
_MOST_OPTIONS = 10


class Learner:
    """The model, its optimisers, and the device that they are on."""

    def __init__(self, encoding: Encoding, widths: list[int], seed: int, threads: int | None) -> None:
        if threads:
            torch.set_num_threads(threads)
        self.encoding, self.device = encoding, torch.device("cuda" if torch.cuda.is_available() else "cpu")
        fast = torch.cuda.is_bf16_supported() if self.device.type == "cuda" else torch.cpu._is_avx512_bf16_supported()
        self._precision = torch.bfloat16 if fast else torch.float32
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            self.model = ActorCritic(encoding, widths).to(self.device)
            self._vueltas = VueltasCritic(encoding.ramps.shape[1])
        self._dice = np.random.default_rng(seed)
        inner = [layer.weight for part in (self.model.actor, self.model.critic) for layer in part[:-1]]
        others = [each for each in self.model.parameters() if not any(each is weights for weights in inner)]
        self._optimisers = {
            _MUON_RATE: Muon(inner, self._precision),
            _RATE: torch.optim.Adam(others, fused=True),
        }

    def learn(self, decisions: Decisions, games: int, maturity: float, pace: float, imitating: bool) -> None:
        """For a net of so many `games`. Schedules run with `maturity`, from 0 to 1; `pace` scales the learning rate."""
        for rate, optimiser in self._optimisers.items():
            optimiser.param_groups[0]["lr"] = rate * pace
        entropy, per_point = (first + (last - first) * maturity for first, last in (_ENTROPY, _PER_POINT))
        values = values_of(decisions, self.encoding, self.model.critic_layers())
        advantages = advantages_of(decisions, values, per_point, self._vueltas)
        odds = (decisions.tape[:, layout.TAPE_ODDS] / (layout.SURE << 8)).astype(np.float32)
        kept, weights = telling(advantages, odds, self._dice)
        lessons = np.stack([values + advantages, advantages / (advantages.std() + 1e-6), odds, weights])
        steps = round(len(kept) / np.interp(games, (0, _GROWN), _MINIBATCH))
        for number, rows in enumerate(np.array_split(kept, max(steps, 1))):
            loss = self._loss(decisions.part(rows), self._tensor(lessons[:, rows]), entropy, imitating, not number)
            loss.backward()  # type: ignore[no-untyped-call]
            torch.nn.utils.clip_grad_norm_(self.model.parameters(), 1.0, foreach=True)
            for optimiser in self._optimisers.values():
                optimiser.step()
                optimiser.zero_grad()

    def _loss(self, some: Decisions, lessons: Tensor, entropy: float, imitating: bool, watch: bool) -> Tensor:
        returns, advantages, odds, weights = lessons
        options, gated, chosen = map(self._tensor, options_of(some.tape))
        cards, levels, hands = self.encoding.matrices(some.tape, some.shared)
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self._precision == torch.bfloat16):
            dense = (self._tensor(each).to(self._precision) for each in (levels, np.hstack([hands, some.company])))
            logits, values = self.model(cards, *dense, options.clamp(min=0), gated, watch)
        chances = logits.masked_fill(options < 0, -1e4).T.contiguous().log_softmax(0)
        gain = taken = chances.gather(0, chosen[None])[0]
        if not imitating:
            ratio = taken.exp() / odds
            gain = torch.minimum(ratio * advantages, ratio.clamp(1 - _CLIP, 1 + _CLIP) * advantages)
            gain = gain - entropy * (chances.exp() * chances).sum(0)
        return (((values - returns).square() - gain) * weights).sum() / weights.sum()

    def _tensor(self, array: NDArray[Any]) -> Tensor:
        return torch.from_numpy(array).to(self.device)

    def floats(self) -> dict[str, NDArray[Any]]:
        """The model's weights, for a net file to keep."""
        return {name: each.cpu().numpy() for name, each in self.model.state_dict().items()}

    def load_floats(self, floats: dict[str, NDArray[Any]]) -> bool:
        """Takes up these weights, if they are all of the model's."""
        shapes = {name: tuple(each.shape) for name, each in self.model.state_dict().items()}
        if shapes != {
            name: each.shape for name, each in floats.items() if each.dtype.kind == "f" and np.isfinite(each).all()
        }:
            return False
        self.model.load_state_dict({name: torch.tensor(each.astype(np.float32)) for name, each in floats.items()})
        return True


@njit(nogil=True)
def options_of(tape: Grid) -> tuple[Grid, NDArray[np.float32], NDArray[np.int64]]:
    """For each row: its options, padded with -1; the gates that are open for each; and which of them was chosen."""
    options, chosen = np.full((len(tape), _MOST_OPTIONS), -1), np.zeros(len(tape), np.int64)
    gated, widest = np.zeros((len(tape), _MOST_OPTIONS, layout.GATES), np.float32), 0
    for at, row in enumerate(tape):
        left, place = row[layout.TAPE_OPTIONS], 0
        while left:
            options[at, place] = option = trailing_zeros(left)
            chosen[at] += place * (option == row[layout.TAPE_CHOSEN])
            for gate in range(layout.GATES):
                gated[at, place, gate] = row[layout.TAPE_PLANES + layout.FIRST_GATED + gate] >> option & 1
            left, place = left & left - 1, place + 1
        widest = max(widest, place)
    return options[:, :widest].copy(), gated[:, :widest].copy(), chosen
