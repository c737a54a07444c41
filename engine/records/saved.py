"""A game as the page saves it: one JSON object, with all that it takes to go on, and what its review found."""

import json
from collections.abc import Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from guinote.engine import limits
from guinote.engine.errors import error_at
from guinote.engine.game.rules import Rules, as_rules
from guinote.engine.messages import message
from guinote.engine.policy.sources import BUNDLED
from guinote.engine.records.history import Declaration, Move

if TYPE_CHECKING:
    from guinote.engine.records.state import GameState

GAME_ID = "[0-9a-f]{16}"


@lru_cache(maxsize=64)
def _rules_in(text: str) -> Rules:
    return as_rules(json.loads(text))


def _known_rules(options: dict[str, Any]) -> dict[str, Any]:
    _rules_in(json.dumps(options))
    return options


def _bundled(name: str) -> str:
    """Any other name would be taken for a file."""
    if name not in BUNDLED:
        raise ValueError(name)
    return name


_Id = Annotated[str, Field(pattern=f"^{GAME_ID}$")]
_Count = Annotated[int, Field(ge=0, le=limits.NUMBER)]
_Seat = Annotated[int, Field(ge=0, le=3)]
_Name = Annotated[str, Field(max_length=limits.NAME_LENGTH)]
_Tap = Annotated[str, Field(pattern=r"^((dealt|pinta|played|drew) \d\d?[oceb]|swap [0-3]|cante [0-3] [oceb])$")]
_Player = Annotated[str, AfterValidator(_bundled)]
_Move = tuple[_Seat, str | None, tuple[Literal["swap", "cante", "tute"], str | None] | None, bool]


class _Stored(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class Drill(_Stored):
    """The turn after so many `moves` of a game, as a problem. `schedule` is its FSRS card, once it has been tried."""

    moves: _Count
    accepted: list[str]
    played: str | None = None
    schedule: dict[str, Any] | None = None


class Judgement(_Stored):
    """The chance of winning that the person gave away, and that some bundled `peers` would have in the same turns.

    `broken` has the cost of the clear mistakes that each of `primer`'s rules would have avoided.
    """

    loss: float
    peers: dict[str, float] = Field(default_factory=dict)
    broken: dict[str, float] = Field(default_factory=dict)
    drills: list[Drill] = Field(default_factory=list)


class Standing(NamedTuple):
    """Games won in this coto and cotos won, ours first, and the most that the game has ended."""

    games: list[int]
    cotos: list[int]
    ends: Literal["game", "coto", "match"] | None


class SavedGame(_Stored):
    """It begins from the seed's shuffle, or else after the first `start` moves of a record. The person has `seat`."""

    id: _Id
    version: _Count = 0  # goes up with every move, so that one made on an older table can be refused
    rules: Annotated[dict[str, Any], AfterValidator(_known_rules)]
    seed: Annotated[int, Field(ge=0, le=limits.SEED)]
    mano: _Seat = 0
    record: dict[str, Any] | None = None
    start: _Count = 0
    moves: list[_Move] = Field(default_factory=list)
    seat: _Seat = 0
    partner: _Player = "master"
    rival: _Player = "master"
    name: _Name | None = None  # of the file that it was opened from
    games: tuple[_Count, _Count] = (0, 0)  # won before this one in the coto, ours first
    cotos: tuple[_Count, _Count] = (0, 0)
    following: _Id | None = None  # the next game
    score: tuple[_Count, _Count] = (0, 0)  # this and `won` spare a list of games from replaying them
    won: bool | None = None
    time: Annotated[float, Field(ge=0, le=1e11)] | None = None  # of the last move, in seconds since 1970
    helped: bool | None = None  # by a hint or a take-back; 0.2 did not note it
    taps: list[_Tap] | None = None  # that entered a real game. The cards of its record that were not seen are made up
    date: Annotated[str, Field(pattern=r"^\d{4}-\d\d-\d\d$")] | None = None
    names: list[_Name] | None = None  # by seat
    topic: str | None = None  # of the fresh problem that it was dealt for
    judgement: Judgement | None = None

    @classmethod
    def read(cls, value: object, where: object) -> Self:
        """From its JSON, as bytes or already parsed."""
        try:
            return cls.model_validate_json(value) if isinstance(value, bytes) else cls.model_validate(value)
        except ValidationError:
            raise error_at(where, message("this saved game is damaged, and cannot be opened.")) from None

    def changed(self, **fields: Any) -> Self:
        return self.model_copy(update=fields)

    def to_json(self) -> str:
        return json.dumps(self.model_dump(), separators=(",", ":"))

    @property
    def table(self) -> Rules:
        return _rules_in(json.dumps(self.rules))

    @property
    def kind(self) -> Literal["played", "replayed", "opened", "entered", "problem"]:
        """A game is `replayed` if it was taken up from a turn of another, whose cards had been seen."""
        if self.taps is not None:
            return "entered"
        if self.topic is not None:
            return "problem"
        return "opened" if self.name is not None else "played" if self.record is None else "replayed"

    @property
    def counts(self) -> bool:
        """Whether it tells of the person's level: their own whole game, played without help."""
        return self.won is not None and self.helped is False and self.kind in ("played", "entered")

    @property
    def standing(self) -> Standing:
        games, cotos = list(self.games), list(self.cotos)
        if self.won is None:
            return Standing(games, cotos, None)
        winner, rules = int(not self.won), self.table
        games[winner] += 1
        if games[winner] < rules.games_per_coto:
            return Standing(games, cotos, "game")
        cotos[winner] += 1
        return Standing(games, cotos, "coto" if cotos[winner] < rules.cotos_to_win else "match")

    def played(self) -> "GameState":
        """The game where it stands."""
        from guinote.engine.records.referee import resumed
        from guinote.engine.records.state import GameState

        if max(self.seat, self.mano) >= self.table.players:
            raise error_at(self.id, message("this saved game is damaged, and cannot be opened."))
        if self.record is None:
            state = GameState.seeded(self.table, self.seed, mano=self.mano)
        elif self.kind == "replayed":
            state = resumed(self.record, self.start, self.seed)
        else:
            state = resumed(self.record)
        for seat, card, declaration, made in self.moves:
            state.apply(Move(seat, card, declaration and Declaration(*declaration), made))
        return state


def is_saved(value: object) -> bool:
    """Whether a JSON value was meant as a saved game."""
    return isinstance(value, Mapping) and {"id", "seed", "moves"} <= value.keys()
