"""The game state behind PettingZoo's agent-environment cycle (AEC) interface."""

import secrets
from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv

from guinote.engine import limits
from guinote.engine.errors import InputError, located, quoted
from guinote.engine.game.card_arrays import CARDS
from guinote.engine.game.cards import SUITS
from guinote.engine.game.rules import Rules, most_points
from guinote.engine.inputs.spelling import parse_keys, parse_seed, parse_whole
from guinote.engine.messages import message, say
from guinote.engine.policy.naming import Side
from guinote.engine.records.history import SWAP, TUTE, Declaration, SeatView, cante_in
from guinote.engine.records.state import GameState

_SEATS = ("my", "next", "partner", "previous")
_SETS = (
    *("hand", "trumps", "pinta", "sung", "led"),
    *(f"{who}_{what}" for what in ("card", "played", "shown", "ruled_out") for who in _SEATS),
)
_SCALARS = ("our_points", "their_points", "cards_played", "stock", "arrastre", "vueltas")
_WIDTHS = dict.fromkeys(_SETS, len(CARDS)) | dict.fromkeys(_SCALARS, 1)
_ENDS = np.cumsum(list(_WIDTHS.values())).tolist()
_COLUMNS = {name: column for column, name in enumerate(CARDS)}

FEATURES = {name: slice(end - width, end) for (name, width), end in zip(_WIDTHS.items(), _ENDS, strict=True)}


def highest(rules: Rules) -> NDArray[np.float32]:
    """The most that each element can be. Points are fractions of the target, which a last deal can overshoot."""
    bounds = np.ones(_ENDS[-1], np.float32)
    bounds[FEATURES["our_points"]] = bounds[FEATURES["their_points"]] = 1 + most_points(rules) / rules.target
    return bounds


def observed(game: GameState, seat: int) -> NDArray[np.float32]:
    view, rules, names = game.view(seat), game.rules, game.cards.names_of
    tricks = view.deals[-1].tricks
    plays = [play for trick in tricks for play in zip(trick.seats, trick.cards, strict=True)]
    sets: dict[str, Iterable[str]] = {
        "hand": view.hand,
        "trumps": _suit(view.trump),
        "pinta": [view.pinta] if view.pinta else (),
        "sung": names(game.row.sung),
        "led": _suit(view.table[0][-1]) if view.table else (),
    }
    for offset, who in enumerate(_SEATS):
        if who == "partner" and rules.players == 2:
            continue
        other = (seat + offset) % rules.players
        sets[f"{who}_played"] = played = [card for player, card in plays if player == other]
        sets[f"{who}_card"] = [card for card in played if card in view.table]
        sets[f"{who}_shown"] = view.shown[other]
        sets[f"{who}_ruled_out"] = names(game.row.lacks[other])
    vector = np.zeros(_ENDS[-1], np.float32)
    vector[[FEATURES[name].start + _COLUMNS[card] for name, cards in sets.items() for card in cards]] = 1
    ours, theirs = (view.score[side % 2] / rules.target for side in (seat, seat + 1))
    vector[-len(_SCALARS) :] = (
        ours,
        theirs,
        len(plays) / len(CARDS),
        view.stock / len(CARDS),
        view.arrastre,
        view.vueltas,
    )
    return vector


def _suit(letter: str) -> list[str]:
    return [name for name in CARDS if name[-1] == letter]


_OPTIONS = "game", "mano"
_PASS = "pass"
_DECLARATIONS = {" ".join(filter(None, each)): each for each in (SWAP, *map(cante_in, range(len(SUITS))), TUTE)}
_ACTIONS = (*CARDS, *_DECLARATIONS, _PASS)
_NUMBERS: dict[str | Declaration, int] = {_DECLARATIONS.get(name, name): at for at, name in enumerate(_ACTIONS)}


class Environment(AECEnv):
    """An episode is a game. When it ends, each seat of the winning side gets 1 and each of the other -1."""

    metadata: ClassVar[dict[str, Any]] = {
        "name": "guinote_v0",
        "render_modes": ["ansi", "human"],
        "is_parallelizable": False,
    }
    actions = _ACTIONS  # the name of each
    features = FEATURES  # where each part of an observation is

    _game: GameState

    def __init__(self, rules: Rules, others: Mapping[int, Side], seed: int | None, render_mode: str | None) -> None:
        self.rules, self.render_mode = rules, render_mode
        self._others, self._next_game = others, 0
        self.deal_seed = seed  # that of its shuffles; if none is given, the first `reset` draws one
        self._seats = {f"player_{seat}": seat for seat in range(rules.players) if seat not in others}
        self.possible_agents = list(self._seats)
        self.action_spaces = {agent: spaces.Discrete(len(_ACTIONS)) for agent in self._seats}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(np.float32(0), highest(rules)),
                action_mask=spaces.Box(0, 1, (len(_ACTIONS),), np.int8),
            )
            for agent in self._seats
        }

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def reset(self, seed: int | None = None, options: Mapping[str, Any] | None = None) -> None:
        """Deals the next game, or a seed's first, with mano a seat further on. `options` may set `game` and `mano`."""
        with located("options"):
            # PettingZoo's own test of an environment passes the key "options".
            options = parse_keys({key: each for key, each in (options or {}).items() if key != "options"}, _OPTIONS)
        seed, game = (self.deal_seed, self._next_game) if seed is None else (parse_seed(seed), 0)
        seed = secrets.randbelow(limits.SEED) if seed is None else seed
        with located("game"):
            game = parse_whole(options.get("game", game), 0, limits.GAMES)
        with located("mano"):
            mano = parse_whole(options.get("mano", game % self.rules.players), 0, self.rules.players - 1)
        self.deal_seed, self._next_game, self._game = seed, game + 1, GameState.seeded(self.rules, seed, game, mano)
        self.agents = self.possible_agents.copy()
        self.rewards, self._cumulative_rewards = dict.fromkeys(self.agents, 0), dict.fromkeys(self.agents, 0)
        self.terminations, self.truncations = dict.fromkeys(self.agents, False), dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._go_on()

    def step(self, action: Any) -> None:
        """An action that is not allowed raises an `InputError`, and changes nothing."""
        game = self._game
        if self.terminations[self.agent_selection] or self.truncations[self.agent_selection]:
            self._was_dead_step(action)
            return
        name = self._allowed(action)
        if name == _PASS:
            for declaration in game.declarations:
                game.declare(declaration, made=False)
        elif name in _DECLARATIONS:
            game.declare(_DECLARATIONS[name])
        else:
            game.play(name)
        self._go_on()

    def observe(self, agent: str) -> dict[str, Any]:
        mask = np.zeros(len(_ACTIONS), np.int8)
        if self._seats[agent] == self._game.to_move:
            mask[self._open()] = 1
        return {"observation": observed(self._game, self._seats[agent]), "action_mask": mask}

    def view(self, agent: str) -> SeatView:
        """All that an agent knows, by name and in order, from which to make observations of your own."""
        return self._game.view(self._seats[agent])

    def to_record(self) -> dict[str, Any]:
        """The game so far as a record, for `replay`, `advise` or `review`. It shows every hand."""
        return self._game.to_record()

    def render(self) -> str | None:
        """The table as the selected agent sees it."""
        view = self.view(self.agent_selection)
        tricks = view.deals[-1].tricks
        plays = zip(tricks[-1].seats, tricks[-1].cards, strict=True) if tricks else ()
        lines = [
            say(
                "Deal {deal}. Trumps: {trump}. Pinta: {pinta}. Left to draw: {stock}. Side 0 has {score[0]} and "
                "side 1 has {score[1]}.",
                deal=len(view.deals),
                trump=next(suit for suit in SUITS if suit[0] == view.trump),
                pinta=view.pinta or "-",
                stock=view.stock,
                score=view.score,
            ),
            *([say("Trick {number}", number=len(tricks))] if tricks else []),
            *(say("  seat {seat} plays {card}", seat=seat, card=card) for seat, card in plays),
            say("Seat {seat} holds: {cards}", seat=view.seat, cards=" ".join(view.hand) or "-"),
            say("Actions: {actions:list}", actions=self._open_names())
            if view.winner is None
            else say("Side {side} wins.", side=view.winner),
        ]
        if self.render_mode != "human":
            return "\n".join(lines)
        print(*lines, "", sep="\n")
        return None

    def close(self) -> None:
        """It holds nothing to release, but PettingZoo asks for this of whatever renders."""

    def _open(self) -> list[int]:
        if declarations := self._game.declarations:
            return [*(_NUMBERS[each] for each in declarations), _NUMBERS[_PASS]]
        return [_NUMBERS[card] for card in self._game.legal]

    def _open_names(self) -> list[str]:
        return [f"{number} ({_ACTIONS[number]})" for number in self._open()]

    def _allowed(self, action: Any) -> str:
        number = action.item() if getattr(action, "shape", None) == () else action
        if isinstance(number, Integral) and not isinstance(number, bool) and number in self._open():
            return _ACTIONS[int(number)]
        agent, actions = self.agent_selection, self._open_names()
        raise InputError(
            message(
                "{agent} cannot take the action {action} now. Take one that its `action_mask` allows: {actions:or}.",
                agent=agent,
                action=quoted(number),
                actions=actions,
            )
        )

    def _go_on(self) -> None:
        """The other seats play until an agent is to move, or the game is over."""
        game = self._game
        while (seat := game.to_move) is not None and seat in self._others:
            game.apply(game.suggestion(self._others[seat]))
        if game.winner is None:
            self.agent_selection = f"player_{seat}"
        else:
            self.rewards = {agent: 1 if seat % 2 == game.winner else -1 for agent, seat in self._seats.items()}
            self.terminations = dict.fromkeys(self.agents, True)
            self._accumulate_rewards()
        if self.render_mode == "human":
            self.render()
