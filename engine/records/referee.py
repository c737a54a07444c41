"""Plays a record through the kernel, notes what happens, and says which rule it breaks if the kernel disagrees."""

from dataclasses import dataclass, field

from guinote.engine.errors import InputError, located
from guinote.engine.game.card_sets import SEVEN_OF_TRUMPS, SOTAS, CardSet, points, suit_of
from guinote.engine.game.cards import SUITS, card_name, to_kernel
from guinote.engine.game.rules import Rules
from guinote.engine.game.scoring import NOBODY, may_sing
from guinote.engine.kernel import layout as at
from guinote.engine.play.block import GivenDeal
from guinote.engine.records.format import Cante, Deal, Record, Trick, names_of, pack_of


@dataclass
class PlayedTrick:
    """A recorded trick, with who played each card and from what hand. It has no `winner` until it is whole."""

    recorded: Trick
    arrastre: bool
    seats: list[int] = field(default_factory=list)
    hands: list[list[str]] = field(default_factory=list)
    winner: int | None = None
    points: int = 0
    score: tuple[int, int] = (0, 0)


@dataclass
class PlayedDeal:
    recorded: Deal
    hands: list[list[str]]
    tricks: list[PlayedTrick] = field(default_factory=list)


class Referee:
    """A game as far as it has been played. `now` is the kernel's state in its last deal, and `trump` that deal's."""

    def __init__(self, rules: Rules, carried: tuple[int, int] | None = None) -> None:
        """With a score `carried`, the game is joined in the vueltas."""
        self.rules, self.score, self.trump = rules, carried or (0, 0), 0
        self.deals: list[PlayedDeal] = []
        self.now: GivenDeal | None = None
        self._deals_missed = 0 if carried is None else 1

    @property
    def winner(self) -> int | None:
        return None if self.now is None or self.now[at.WINNER] == NOBODY else self.now[at.WINNER]

    @property
    def to_play(self) -> int | None:
        return None if self.now is None or self.now.ended else int(self.now.seats[0])

    @property
    def legal(self) -> list[str]:
        return [] if self.now is None or self.now.ended else names_of(int(self.now.legal[0]), self.trump)

    def play_deal(self, deal: Deal, where: str) -> None:
        with located(where):
            pack = pack_of(deal, self.rules)
            self._check_turn_to_deal(deal.dealer)
        self.trump = deal.pinta % len(SUITS)
        mano, number = (deal.dealer + 1) % self.rules.players, self._deals_missed + len(self.deals)
        self.now = GivenDeal(self.rules, [to_kernel(card, self.trump) for card in pack], mano, self.score, number)
        self.deals.append(
            PlayedDeal(deal, [names_of(self.now.hand(seat), self.trump) for seat in range(len(deal.hands))])
        )
        for number, trick in enumerate(deal.tricks, 1):
            with located(f"{where}, trick {number}"):
                trick.check_length(self.rules, is_last=number == len(deal.tricks))
            if trick.cards:
                self._play_trick(self.now, trick, f"{where}, trick {number}")

    def _check_turn_to_deal(self, dealer: int) -> None:
        if self.now is None:
            return
        if self.winner is not None:
            raise InputError(f"side {self.winner} has already won the game. Remove this deal.")
        if not self.now.ended:
            raise InputError("the deal before this one is not finished. Add its missing tricks.")
        if dealer != (due := (self.now[at.NEXT_MANO] - 1) % self.rules.players):
            raise InputError(
                f"seat {dealer} is the dealer, but with `next_dealer` set to {self.rules.next_dealer} seat {due} deals."
            )

    def _play_trick(self, now: GivenDeal, trick: Trick, where: str) -> None:
        played = PlayedTrick(trick, arrastre=now.trick >= now.settings.draws, score=self.score)
        self.deals[-1].tricks.append(played)
        sung, pinta, table = now[at.SUNG], now[at.PINTA], 0
        sing = sum({self._sota(cante) for cante in trick.cantes})
        for real in trick.cards:
            seat, card = int(now.seats[0]), to_kernel(real, self.trump)
            if fault := self._card_fault(now, 1 << card):
                raise InputError(f"{where}, seat {seat}: {card_name(real)} {fault}.")
            played.seats.append(seat)
            played.hands.append(names_of(now.hand(seat), self.trump))
            now.play(card, trick.swap is not None, sing, NOBODY if trick.tute is None else trick.tute)
            table |= 1 << card
        if now.position:
            return
        played.winner, played.points = now[at.LEADER], points(table, now.settings.points_table)
        played.score = self.score = (now[at.SCORE], now[at.SCORE + 1])

        if trick.swap not in (None, now[at.SWAPPER]):
            raise InputError(f"{where}, seat {trick.swap}: cannot swap: {self._swap_fault(now, trick, pinta)}.")
        if trick.tute is not None and trick.tute != now[at.TUTE]:
            fault = self._singer_fault(now, trick.tute) if self.rules.tute else "these rules have no `tute`"
            fault = fault or self._too_late(now) or "it does not hold four Reyes or four Sotas"
            raise InputError(f"{where}, seat {trick.tute}: cannot declare a tute: {fault}.")
        for cante in trick.cantes:
            if fault := self._cante_fault(now, cante, sung):
                raise InputError(f"{where}, seat {cante.seat}: cannot sing a cante in {SUITS[cante.suit]}: {fault}.")
            sung |= self._sota(cante)

    def _sota(self, cante: Cante) -> CardSet:
        return SOTAS & suit_of(1 << to_kernel(cante.suit, self.trump))

    def _card_fault(self, now: GivenDeal, card: CardSet) -> str | None:
        if now.ended:
            return f"is played after the {'deal' if self.winner is None else 'game'} is over"
        if not card & now.hand(int(now.seats[0])):
            return "is not held: that seat does not have it in hand"
        legal = int(now.legal[0])
        if card & legal:
            return None
        if card & suit_of(legal):
            duty = "beat the trick (`must_beat`)"
        else:
            duty = "follow suit" if legal & now[at.LED] else "trump"
        return f"is a revoke: in the arrastre the seat must {duty}, with {' or '.join(self.legal)}"

    def _swap_fault(self, now: GivenDeal, trick: Trick, pinta: CardSet) -> str:
        if self.rules.swap_seven == "never":
            return "`swap_seven` is never in these rules"
        if not pinta:
            return "the pinta is no longer on the table"
        if pinta == SEVEN_OF_TRUMPS:
            return "the pinta is the 7 of trumps"
        if not pinta & now.settings.swappable:
            return "`swap_seven` allows only an As, Tres, Rey, Sota or Caballo to be taken"
        assert trick.swap is not None
        return self._side_fault(now, trick.swap) or self._too_late(now) or "it does not hold the 7 of trumps"

    def _cante_fault(self, now: GivenDeal, cante: Cante, sung: CardSet) -> str | None:
        sota = self._sota(cante)
        if sota & sung:
            return "that suit has been sung already"
        if fault := self._singer_fault(now, cante.seat):
            return fault
        own = now[at.SANG + (cante.seat != now[at.LEADER])]
        if sota & own:
            return None
        if now[at.TUTE] != NOBODY:
            return "a tute is declared instead of any cante"
        if own and now.settings.one_cante:
            return "`cantes_per_trick` allows a player one"
        return self._too_late(now) or "it does not hold that Rey and Sota"

    def _side_fault(self, now: GivenDeal, seat: int) -> str | None:
        if seat >= self.rules.players:
            return f"the seats are 0 to {self.rules.players - 1}"
        return f"the trick went to the other side, to seat {now[at.LEADER]}" if (seat - now[at.LEADER]) % 2 else None

    def _singer_fault(self, now: GivenDeal, seat: int) -> str | None:
        if fault := self._side_fault(now, seat):
            return fault
        if seat != now[at.LEADER] and not self.rules.partner_sings:
            return "only the trick's winner may, without `partner_sings`"
        return None if may_sing(now.trick - 1, now.settings) else "nobody may, without `sing_in_arrastre`"

    def _too_late(self, now: GivenDeal) -> str | None:
        won_by_trick = now.vueltas and now[at.TUTE] == NOBODY and not now[at.SANG] | now[at.SANG + 1]
        return "the trick reached the target, and ended the game" if self.winner is not None and won_by_trick else None


def refereed(record: Record, where: str) -> Referee:
    """The game where the record stops. Its `winner` and `score` are checked, if it gives them."""
    referee = Referee(record.rules)
    for number, deal in enumerate(record.deals, 1):
        referee.play_deal(deal, f"{where}, deal {number}")
    if record.winner not in (None, referee.winner):
        found = "the game is not over" if referee.winner is None else f"side {referee.winner} wins"
        raise InputError(f"{where}: `winner` is {record.winner}, but {found}. Correct it, or leave it out.")
    if record.score not in (None, referee.score):
        raise InputError(
            f"{where}: `score` is {list(record.score or ())}, but the tricks add up to {list(referee.score)}. "
            "Correct it, or leave it out."
        )
    return referee
