"""Why a card is better or worse than another, in a sentence made of what was measured."""

from typing import NamedTuple

from guinote.engine.advice.knowledge import Knowledge
from guinote.engine.advice.playouts import CHANCE, LENGTH, POINTS, TAKES_TRICK, ULTIMAS, Outcomes
from guinote.engine.game.card_sets import TRUMPS, CardSet, paired_sotas, with_reyes
from guinote.engine.game.cards import SUITS, parse_suit
from guinote.engine.game.scoring import may_sing
from guinote.engine.messages import Message, message
from guinote.engine.records.history import Declaration

_ULTIMAS_GAP = 0.15
_POINTS_GAP = 1.5


class Tried(NamedTuple):
    """A kernel card, and its outcomes: [measure, layout]."""

    card: int
    outcomes: Outcomes

    def mean(self, measure: int) -> float:
        return float(self.outcomes[measure].mean())

    @property
    def ends_game(self) -> bool:
        """With this trick, and always in the same way."""
        return bool(self.outcomes[LENGTH].max() <= 1) and self.mean(CHANCE) in (0, 1)


def reason(known: Knowledge, this: Tried, other: Tried, pairs: CardSet) -> Message:
    """What `this` does to the trick, and how it most differs from the `other`. `pairs` could still be sung."""
    card, rival = known.cards.names[this.card], known.cards.names[other.card]
    if known.start.vueltas and this.ends_game:
        return message("advice.why.wins_now" if this.mean(CHANCE) else "advice.why.loses_now", card=card)
    takes, tenths = this.mean(TAKES_TRICK), _tenths(this.mean(TAKES_TRICK))
    if takes in (0, 1):
        trick = message("advice.why.takes" if takes else "advice.why.gives")
    elif tenths in (0, 10):
        trick = message("advice.why.nearly_takes" if tenths else "advice.why.seldom_takes")
    else:
        trick = message("advice.why.takes_some", count=tenths)
    ultimas, points = (this.mean(measure) - other.mean(measure) for measure in (ULTIMAS, POINTS))
    if known.start.vueltas and other.ends_game:
        good = not other.mean(CHANCE)
        more = message("advice.why.stays_alive" if good else "advice.why.waits", other=rival)
    elif pairs >> this.card & 1 and not pairs >> other.card & 1 and points < 0:
        good, more = False, message("advice.why.breaks_cuarenta" if TRUMPS >> this.card & 1 else "advice.why.breaks")
    elif abs(ultimas) >= _ULTIMAS_GAP:
        good, times = ultimas > 0, {"ours": _tenths(this.mean(ULTIMAS)), "theirs": _tenths(other.mean(ULTIMAS))}
        more = message("advice.why.more_ultimas" if good else "advice.why.fewer_ultimas", other=rival, **times)
    elif abs(points) >= _POINTS_GAP:
        good = points > 0
        more = message("advice.why.more" if good else "advice.why.fewer", other=rival, points=round(abs(points)))
    else:
        return message("advice.why.alone", card=card, trick=trick)
    return message("advice.why.and" if good == (takes >= 0.5) else "advice.why.but", card=card, trick=trick, more=more)


def _tenths(rate: float) -> int:
    return round(10 * rate)


def unsung(known: Knowledge, hand: CardSet, sung: CardSet = 0) -> CardSet:
    """The Reyes and Sotas of a hand that could be sung after this trick."""
    trick = known.start.step // known.rules.players
    return with_reyes(paired_sotas(hand) & ~known.start.sung & ~sung) * may_sing(trick, known.start.settings)


def deed(declaration: Declaration, trump: int) -> Message:
    """A declaration as something to do, such as `sing the cuarenta`."""
    if declaration.suit is None:
        return message(f"advice.do.{declaration.kind}")
    suit = parse_suit(declaration.suit)
    return message("advice.do.cuarenta" if suit == trump else "advice.do.veinte", suit=SUITS[suit])
