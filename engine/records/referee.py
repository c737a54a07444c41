"""The referee: plays a record through a game state, and says where it breaks which rule."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial, reduce
from typing import Any, TypeVar

from guinote.engine.errors import InputError, dissected, error_at, located
from guinote.engine.game.card_sets import SEVEN_OF_TRUMPS, CardSet, paired_sotas
from guinote.engine.game.cards import SUITS, card_name
from guinote.engine.game.rules import PRESETS, Rules
from guinote.engine.game.scoring import may_sing
from guinote.engine.inputs.schema import S
from guinote.engine.messages import Message, message, within
from guinote.engine.records.format import Cante, Deal, Record, Trick, parse_record
from guinote.engine.records.history import SWAP, TUTE, Move, cante_in
from guinote.engine.records.state import GameState

T = TypeVar("T")

_ASSUMED = message("{problem} It has no `rules`, so {rules} was assumed.")
_ALLOWED = message(
    "{problem} It has no `rules`, so {rules} was assumed. It is legal under {presets:or}: if that is what you played, "
    "add `rules` with that name."
)
_WRONG_WINNER = message("`winner` is {given}, but {found}. Correct it, or leave it out.")
_WRONG_SCORE = message("`score` is {given}, but the tricks add up to {found}. Correct it, or leave it out.")

_CANNOT_SING = message("cannot sing a cante in {suit}: {why}.")
_NO_FOUR = message("it does not hold four Reyes or four {figure}s")
_OTHER_SIDE = message("the trick went to the other side, to seat {seat}")


def resumed(record: Mapping[str, Any], moves: int | None = None, seed: int | None = None) -> GameState:
    """A record as JSON holds it, or its first so many `moves`, as a game to play on. `seed` shuffles later deals."""
    where = message("record")
    state = refereed(parse_record(record, where, {}), where, open_ended=True)
    return state.rewound(len(state.moves) if moves is None else moves, seed)


def refereed(record: Record, where: object, *, open_ended: bool = False) -> GameState:
    """The game where the record stops. Its `winner` and `score` are checked, if it gives them.

    A declaration that it does not list was declined; but if it is `open_ended`, those after its last card stay open.
    """
    return naming_assumed_rules(partial(_refereed, where=where, open_ended=open_ended), record)


def _refereed(record: Record, where: object, open_ended: bool) -> GameState:
    state = GameState(record.rules)
    for number, deal in enumerate(record.deals, 1):
        play_deal(state, deal, within(where, message("deal {number}", number=number)))
    closed = state.copy() if open_ended else state
    decline_all(closed)
    if record.winner not in (None, closed.winner):
        found = message("the game is not over") if closed.winner is None else message("side {side} wins")
        raise error_at(where, _WRONG_WINNER(given=record.winner, found=found(side=closed.winner)))
    if record.score not in (None, closed.score):
        raise error_at(where, _WRONG_SCORE(given=list(record.score or ()), found=list(closed.score)))
    return state


def naming_assumed_rules(check: Callable[[S], T], game: S) -> T:
    """`check(game)`. A refusal of a game that names no rules says which were assumed, and which would do."""
    try:
        return check(game)
    except InputError as error:
        if "rules" in game.model_fields_set:
            raise
        refusal = error
    rules: Rules = vars(game)["rules"]
    changes = {name: value for name, value in vars(rules).items() if value != getattr(Rules(), name)}
    allowing = []
    for preset in PRESETS:
        with suppress(InputError):
            check(game.model_copy(update={"rules": Rules.preset(preset, **changes)}))
            allowing.append(preset)
    places, problem = dissected(refusal)
    explained = InputError((_ALLOWED if allowing else _ASSUMED)(problem=problem, rules=str(rules), presets=allowing))
    raise reduce(lambda inner, place: error_at(place, inner), reversed(places), explained)


def decline_all(state: GameState) -> None:
    """Goes on to the next card."""
    while state.declarations:
        state.declare(state.declarations[0], made=False)


def play_deal(state: GameState, deal: Deal, where: object) -> None:
    """Deals, and plays the tricks. Declarations at the end stay open, unless a trick without cards follows."""
    decline_all(state)
    with located(where):
        state.deal(deal)
    for number, trick in enumerate(deal.tricks, 1):
        place = within(where, message("trick {number}", number=number))
        with located(place):
            trick.check_length(state.rules, is_last=number == len(deal.tricks))
        if trick.cards:
            _play_trick(state, trick, place)
        else:
            decline_all(state)


def _at_seat(where: object, seat: int, problem: Message | InputError) -> InputError:
    return error_at(within(where, message("seat {number}", number=seat)), problem)


def _play_trick(state: GameState, trick: Trick, where: object) -> None:
    decline_all(state)
    pinta = state.row.pinta
    for card in trick.cards:
        try:
            state.play(card_name(card))
        except InputError as error:
            raise _at_seat(where, state.row.mover, error) from None
    why_not = _Refusals(state)
    if trick.swap is not None:
        if not state.is_open(trick.swap, SWAP):
            raise _at_seat(where, trick.swap, message("cannot swap: {why}.", why=why_not.swap(trick.swap, pinta)))
        state.apply(Move(trick.swap, None, SWAP))
    elif SWAP in state.declarations and (trick.cantes or trick.tute is not None):
        state.declare(SWAP, made=False)
    if trick.tute is not None:
        if not state.is_open(trick.tute, TUTE):
            raise _at_seat(where, trick.tute, message("cannot declare a tute: {why}.", why=why_not.tute(trick.tute)))
        state.apply(Move(trick.tute, None, TUTE))
    for number, cante in enumerate(trick.cantes):
        if not state.is_open(cante.seat, cante_in(cante.suit)):
            why = why_not.cante(cante, trick.cantes[:number], trick.tute is not None)
            raise _at_seat(where, cante.seat, _CANNOT_SING(suit=SUITS[cante.suit], why=why))
        state.apply(Move(cante.seat, None, cante_in(cante.suit)))


class _Refusals:
    """Says why a declaration is not open after the trick that has just been won."""

    def __init__(self, state: GameState) -> None:
        self.state, self.rules, self.row, self.settings = state, state.rules, state.row, state.batch.settings
        self.won_by_trick = bool(state.batch.vueltas) and state.winner is not None

    def swap(self, seat: int, pinta: CardSet) -> Message:
        if self.rules.swap_seven == "never":
            return message("`swap_seven` is never in these rules")
        if not pinta:
            return message("the pinta is no longer on the table")
        if pinta == SEVEN_OF_TRUMPS:
            return message("the pinta is the 7 of trumps")
        if not pinta & self.settings.swappable:
            return message("`swap_seven` allows only an As, Tres, Rey, Sota or Caballo to be taken")
        return self._side(seat) or self._too_late() or message("it does not hold the 7 of trumps")

    def tute(self, seat: int) -> Message:
        if not self.rules.tute:
            return message("these rules have no `tute`")
        return self._singer(seat) or self._too_late() or _NO_FOUR(figure=self._figure)

    def cante(self, cante: Cante, earlier: list[Cante], after_tute: bool) -> Message:
        if self.state.sota(cante.suit) & self.row.sung or any(each.suit == cante.suit for each in earlier):
            return message("that suit has been sung already")
        if fault := self._singer(cante.seat):
            return fault
        if after_tute:
            return message("a tute is declared instead of any cante")
        if earlier and self.state.sota(cante.suit) & paired_sotas(self.row.hands[cante.seat]):
            return message("`cantes_per_trick` allows a player one")
        return self._too_late() or message("it does not hold that Rey and {figure}", figure=self._figure)

    @property
    def _figure(self) -> str:
        return self.rules.figures.title()

    def _side(self, seat: int) -> Message | None:
        if seat >= self.rules.players:
            return message("the seats are 0 to {last}", last=self.rules.players - 1)
        return _OTHER_SIDE(seat=self.row.leader) if (seat - self.row.leader) % 2 else None

    def _singer(self, seat: int) -> Message | None:
        if fault := self._side(seat):
            return fault
        if seat != self.row.leader and not self.rules.partner_sings:
            return message("only the trick's winner may, without `partner_sings`")
        trick = len(self.state.deals[-1].tricks) - 1
        return None if may_sing(trick, self.settings) else message("nobody may, without `sing_in_arrastre`")

    def _too_late(self) -> Message | None:
        return message("the trick reached the target, and ended the game") if self.won_by_trick else None
