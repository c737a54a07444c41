"""The learner: proximal policy optimisation (PPO), with one pass over each game."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from guinote.analysis.commands.train.advantages import VueltasStarts, advantages_of, importance_sample, vueltas_starts
from guinote.analysis.commands.train.features import Bytes, Floats
from guinote.analysis.commands.train.model import (
    ENCODING,
    Observations,
    Weights,
    acted,
    laid_out,
    transposed,
    valued,
    vueltas_worth,
)
from guinote.analysis.commands.train.self_play import Decisions
from guinote.engine.kernel.jit.compiler import njit
from guinote.engine.kernel.net import layout
from guinote.engine.kernel.net.memory import trailing_zeros
from guinote.engine.kernel.structs import Grid, Numbers
from guinote.engine.nets.file import Arrays

_MINIBATCH = {0: 1024, 400_000: 4096, 4_000_000: 6144, 12_000_000: 12_288}  # by a net's games: a new one needs steps
_PIECE = 1024  # the rows of a minibatch that go through the model together, so as to stay in a processor's cache
_PLAIN_STEP = 6144  # a minibatch of more rows has less noise, and so takes a longer step
_CLIP = 0.2
_RATE, _MUON_RATE, _VUELTAS_RATE = 1e-3, 3e-3, 2e-3
_ENTROPY = (0.04, 0.005)  # at the start, and at the end
_PER_POINT = (0.010, 0.002)  # of reward, where a game is worth 1: it guides a beginner, and misleads an expert
_LAMBDA = (0.9, 0.95)  # for a new net, and for an expert, which gains more from the truth than from less noise
_EXPERT = 4_000_000  # games
_VUELTAS_BATCH, _VUELTAS_FIRST_PASSES = 256, 30
_MATRICES = ("actor.0.weight", "actor.1.weight", "critic.0.weight", "critic.1.weight")  # Muon's; Adam has the rest
_MOMENTUM, _DECAY = 0.9, 0.02
_QUINTIC, _ITERATIONS = (3.4445, -4.7750, 2.0315), 4  # Newton-Schulz


class Piece(NamedTuple):
    seen: Observations
    chosen: Numbers  # a place among the options
    targets: Floats  # a row each for the returns, advantages, odds as played, and how many decisions each stands for


class Experience(NamedTuple):
    """All that the learner needs of some games."""

    minibatches: list[list[Piece]]
    vueltas: VueltasStarts
    entropy: float


def experience_of(decisions: Decisions, weights: Weights, games: int, maturity: float, seed: int) -> Experience:
    """For a net that has played so many `games`. Schedules run with `maturity`, from 0 to 1."""
    entropy = float(np.interp(maturity, (0, 1), _ENTROPY))
    per_point = float(np.interp(max(maturity, games / _EXPERT), (0, 1), _PER_POINT))
    dice, starts = np.random.default_rng([seed, games]), vueltas_starts(decisions)
    advantages = advantages_of(decisions, starts, weights, per_point, float(np.interp(games, (0, _EXPERT), _LAMBDA)))
    odds = (decisions.tape[:, layout.TAPE_ODDS] / (layout.SURE << 8)).astype(np.float32)
    kept, shares = importance_sample(advantages, odds, dice)
    targets = np.stack([decisions.values + advantages, advantages / (advantages.std() + 1e-6), odds, shares])
    steps = max(round(len(kept) / np.interp(games, [*_MINIBATCH], [*_MINIBATCH.values()])), 1)

    def piece(rows: Numbers) -> Piece:
        return Piece(*observed(decisions.tape[rows], decisions.shared[rows], decisions.seating[rows]), targets[:, rows])

    on_gpu = usable_device()[0].type != "cpu"
    minibatches = [
        [piece(np.sort(rows)) for rows in np.array_split(some, 1 if on_gpu else max(len(some) // _PIECE, 1))]
        for some in np.array_split(dice.permutation(kept), steps)
    ]
    return Experience(minibatches, starts, entropy)


def observed(tape: Grid, shared: Bytes, seating: Bytes) -> tuple[Observations, Numbers]:
    """Taped decisions as the model takes them, and which of its options each chose."""
    cards, levels, hands = ENCODING.matrices(tape, shared)
    widest = int(np.bitwise_count(tape[:, layout.TAPE_OPTIONS]).max())
    options, chosen = np.full((len(tape), widest), -1), np.zeros(len(tape), np.int64)
    gated = np.zeros((*options.shape, layout.GATES), np.float32)
    _list_options(tape, options, gated, chosen)
    dense = levels.astype(np.float32), np.hstack([hands, seating], dtype=np.float32)
    return Observations(cards, transposed(cards), *dense, options, gated), chosen


@njit(nogil=True)
def _list_options(tape: Grid, options: Grid, gated: Floats, chosen: Numbers) -> None:
    for at in range(len(tape)):
        left, place = tape[at, layout.TAPE_OPTIONS], 0
        while left:
            options[at, place] = option = trailing_zeros(left)
            chosen[at] += place * (option == tape[at, layout.TAPE_CHOSEN])
            for gate in range(layout.GATES):
                gated[at, place, gate] = tape[at, layout.TAPE_PLANES + layout.FIRST_GATED + gate] >> option & 1
            left, place = left & left - 1, place + 1


@contextmanager
def torch_threads(threads: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        yield
    finally:
        torch.set_num_threads(before)


@cache
def usable_device() -> tuple[torch.device, bool]:
    """A GPU if PyTorch has code for it, or else the processor; and whether it has bfloat16 in hardware."""
    if torch.cuda.is_available():
        try:
            torch.ones(1, device="cuda").add_(1).item()
        except RuntimeError:  # an older GPU than the wheel was built for is available, but runs nothing
            pass
        else:
            return torch.device("cuda"), torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.device("cpu"), torch.cpu._is_avx512_bf16_supported()


def on_device(weights: Weights) -> dict[str, Tensor]:
    return {name: _tensor(each) for name, each in weights.items()}


class Learner:
    """The weights on their device, and their optimisers, whose `moments` are those of an earlier `Learner`."""

    def __init__(self, weights: Weights, moments: Arrays) -> None:
        self._device, self._halved = usable_device()
        self.tensors = on_device(weights)
        trained = {
            name: each.requires_grad_() for name, each in self.tensors.items() if name.endswith(("weight", "bias"))
        }
        vueltas = [name for name in trained if name.startswith("vueltas")]
        others = [name for name in trained if name not in (*_MATRICES, *vueltas)]
        self._muon = Muon(trained[name] for name in _MATRICES)
        self._adam, self._vueltas = (
            torch.optim.Adam([trained[name] for name in names], _VUELTAS_RATE, fused=True)
            for names in (others, vueltas)
        )
        self._states = {
            name: optimiser.state[trained[name]]
            for optimiser, names in ((self._muon, _MATRICES), (self._adam, others), (self._vueltas, vueltas))
            for name in names
        }
        for name, state in self._states.items():
            stored = (key for key in moments if key.startswith(f"{name}/"))
            state.update({key.removeprefix(f"{name}/"): _tensor(moments[key]) for key in stored})

    def weights(self) -> Weights:
        """A copy."""
        return {name: _array(each) for name, each in self.tensors.items()}

    def moments(self) -> Arrays:
        """A copy."""
        return {f"{name}/{key}": _array(each) for name, state in self._states.items() for key, each in state.items()}

    def learn(self, experience: Experience, pace: float, imitating: bool) -> None:
        """`pace` scales the learning rate. While `imitating`, it learns to play the cards that were played."""
        pace *= max(sum(len(each.chosen) for each in experience.minibatches[0]) / _PLAIN_STEP, 1) ** 0.5
        for number, pieces in enumerate(experience.minibatches):
            with self.stepping(pace) as parts:
                self._find_gradient(parts, pieces, None if imitating else experience.entropy, noting_peaks=not number)
        self._fit_vueltas(experience.vueltas)

    @contextmanager
    def stepping(self, pace: float) -> Iterator[dict[str, Tensor]]:
        """Gives the weights as the model takes them, and then takes a step down the gradients that they have gained."""
        parts = laid_out(self.tensors)
        leaves = {name: each.detach().requires_grad_() for name, each in parts.items()}
        yield leaves
        torch.autograd.backward(list(parts.values()), [each.grad for each in leaves.values()])
        torch.nn.utils.clip_grad_norm_(self.tensors.values(), 1.0, foreach=True)
        for optimiser, rate in ((self._muon, _MUON_RATE), (self._adam, _RATE)):
            optimiser.param_groups[0]["lr"] = rate * pace
            optimiser.step()
            optimiser.zero_grad()

    def note_peaks(self, activations: list[Tensor], fading: bool) -> None:
        for layer, each in enumerate(activations):
            peaks = self.tensors[f"peaks.{layer}"]
            peaks.copy_(torch.maximum(peaks * (0.9 if fading else 1), each.detach().amax(0)))

    def _find_gradient(
        self, parts: dict[str, Tensor], pieces: list[Piece], entropy: float | None, noting_peaks: bool
    ) -> None:
        """With no `entropy`, that of imitation. The critic, which needs far fewer decisions, sees every other piece."""
        for_actor, for_critic = (sum(each.targets[-1].sum() for each in some) for some in (pieces, pieces[::2]))
        for place, piece in enumerate(pieces):
            with torch.autocast(self._device.type, torch.bfloat16, enabled=self._halved):
                logits, activations = acted(parts, piece.seen)
                values, later = (None, []) if place % 2 else valued(parts, piece.seen, activations[0])
            returns, advantages, odds, shares = _tensor(piece.targets)
            chances = logits.T.contiguous().log_softmax(0)
            gain = taken = chances.gather(0, _tensor(piece.chosen)[None])[0]
            if entropy is not None:
                ratio = taken.exp() / odds
                gain = torch.minimum(ratio * advantages, ratio.clamp(1 - _CLIP, 1 + _CLIP) * advantages)
                gain = gain - entropy * (chances.exp() * chances).sum(0)
            error = 0 if values is None else (values - returns).square() / for_critic
            ((error - gain / for_actor) * shares).sum().backward()
            self.note_peaks(activations + later if noting_peaks else [], fading=not place)

    def _fit_vueltas(self, starts: VueltasStarts) -> None:
        if not len(starts.rows):
            return
        order = np.argsort(np.arange(len(starts.rows)) % 8, kind="stable")  # so that a batch is not all one table's
        batches = [_tensor(each[order]).split(_VUELTAS_BATCH) for each in (starts.inputs, starts.values)]
        for _ in range(1 if self.tensors["vueltas.fitted"] else _VUELTAS_FIRST_PASSES):
            for inputs, values in zip(*batches, strict=True):
                (vueltas_worth(self.tensors, inputs) - values).square().sum().backward()
                self._vueltas.step()
                self._vueltas.zero_grad()
        self.tensors["vueltas.fitted"].fill_(1)


def _tensor(array: Any) -> Tensor:
    return torch.tensor(array, device=usable_device()[0])


def _array(tensor: Tensor) -> Floats:
    return tensor.detach().to("cpu", copy=True).numpy()


class Muon(torch.optim.Optimizer):
    """Momentum whose matrix is made orthogonal before each step (Jordan et al., 2024).

    PyTorch's own always works in bfloat16, which on a processor without it takes longer than all the rest of training.
    """

    def __init__(self, matrices: Iterable[Tensor]) -> None:
        super().__init__(matrices, {"lr": 0.0})

    def step(self, closure: Any = None) -> Any:
        rate = self.param_groups[0]["lr"]
        with torch.no_grad():
            for weights in self.param_groups[0]["params"]:
                momentum = self.state[weights].setdefault("momentum", torch.zeros_like(weights))
                momentum.lerp_(weights.grad, 1 - _MOMENTUM)
                direction = orthogonal(weights.grad.lerp(momentum, _MOMENTUM))
                # The step is scaled to be as large as Adam's.
                weights.mul_(1 - rate * _DECAY).add_(direction, alpha=-0.2 * rate * max(weights.shape) ** 0.5)


def orthogonal(wide: Tensor) -> Tensor:
    """The matrix with its singular values brought near 1. The iterations run on its Gram matrix, which is smaller."""
    a, b, c = _QUINTIC
    gram = wide @ wide.T
    bound = gram.norm().clamp(min=1e-14)  # tighter than the matrix's own norm, which saves an iteration
    gram, total = gram / bound, None
    for left in reversed(range(_ITERATIONS)):
        step = torch.addmm(gram, gram, gram, beta=b, alpha=c)
        step.diagonal().add_(a)
        total = step if total is None else step @ total
        gram = step @ gram @ step if left else gram
    assert total is not None
    return total / bound.sqrt() @ wide
