"""Why a card is better or worse than another, in a sentence made of what was measured."""

from collections.abc import Iterator, Sequence

from guinote.analysis.commands.advise.gauge import Tried
from guinote.engine.advice.knowledge import Knowledge
from guinote.engine.advice.trial import POINTS, TAKES_TRICK, ULTIMAS
from guinote.engine.game.card_sets import TRUMPS, CardSet, paired_sotas, with_reyes
from guinote.engine.game.cards import SUITS, parse_suit
from guinote.engine.game.scoring import may_sing
from guinote.engine.messages import Message, message, plural
from guinote.engine.records.history import Declaration

_ULTIMAS_GAP = 0.15
_POINTS_GAP = 1.5
_TRICK_GAP = 0.3
_CHANCE_GAP = 0.02  # a difference that must be given some reason

_DEEDS = {"swap": message("swap the 7"), "tute": message("declare the tute")}


def foil(best: Tried, others: Sequence[Tried]) -> Tried:
    """What the best card is compared with: the best that treats the trick otherwise, or else the second best."""
    unlike = [each for each in others if abs(each.mean(TAKES_TRICK) - best.mean(TAKES_TRICK)) >= _TRICK_GAP]
    return [*unlike, *others, best][0]


def plain_reason(known: Knowledge, this: Tried) -> Message:
    """What a card does to the trick, or to the game if it ends it."""
    card = known.cards.names[this.card]
    if known.start.vueltas and this.ends_game:
        return (
            message("{card} wins the game on the spot.", card=card)
            if this.chance
            else message("{card} loses the game on the spot.", card=card)
        )
    return message("With {card} your side {trick}.", card=card, trick=_trick(this))


def reason(known: Knowledge, this: Tried, other: Tried, pairs: CardSet) -> Message:
    """The same, with the plainest way in which it is better or worse than the `other`. `pairs` could still be sung."""
    gap = this.chance - other.chance
    if not (known.start.vueltas and this.ends_game):
        for good, more in _differences(known, this, other, pairs):
            if not gap or good == (gap > 0):
                wording = (
                    message("With {card} your side {trick}, and {more}.")
                    if good == (this.mean(TAKES_TRICK) >= 0.5)
                    else message("With {card} your side {trick}, but {more}.")
                )
                return wording(card=known.cards.names[this.card], trick=_trick(this), more=more)
    return plain_reason(known, this)


def _trick(this: Tried) -> Message:
    takes, tenths = this.mean(TAKES_TRICK), _tenths(this.mean(TAKES_TRICK))
    if takes in (0, 1):
        return message("takes the trick") if takes else message("gives up the trick")
    if tenths in (0, 10):
        return message("nearly always takes the trick") if tenths else message("hardly ever takes the trick")
    return plural("takes the trick once in 10", "takes the trick {count} times in 10", count=tenths)


def _differences(known: Knowledge, this: Tried, other: Tried, pairs: CardSet) -> Iterator[tuple[bool, Message]]:
    """Whether each is in favour of `this`, and its words. The most telling come first."""

    def either(good: bool, better: Message, worse: Message, **values: object) -> tuple[bool, Message]:
        return good, (better if good else worse)(other=known.cards.names[other.card], **values)

    def only_one_in(cards: CardSet) -> bool:
        return bool((cards >> this.card ^ cards >> other.card) & 1)

    chance = this.chance - other.chance
    ultimas, points = (this.mean(measure) - other.mean(measure) for measure in (ULTIMAS, POINTS))
    if known.start.vueltas and other.ends_game:
        yield either(
            not other.chance,
            message("stays in the game that {other} loses at once"),
            message("puts off the win that {other} makes at once"),
        )
    if only_one_in(pairs) and (keeps := bool(pairs >> other.card & 1)) == (points > 0):
        if TRUMPS >> (other if keeps else this).card & 1:
            yield either(keeps, message("keeps the cuarenta that {other} breaks up"), message("breaks up the cuarenta"))
        else:
            yield either(keeps, message("keeps the veinte that {other} breaks up"), message("breaks up a veinte"))
    if abs(ultimas) >= _ULTIMAS_GAP:
        times = {"ours": _tenths(this.mean(ULTIMAS)), "theirs": _tenths(other.mean(ULTIMAS))}
        yield either(
            ultimas > 0,
            message("wins the últimas more often than with {other} ({ours} in 10 against {theirs})"),
            message("wins the últimas less often than with {other} ({ours} in 10 against {theirs})"),
            **times,
        )
    if abs(points) >= _POINTS_GAP:
        yield either(
            points > 0,
            message("makes {points} points more in this deal than with {other}"),
            message("makes {points} points fewer in this deal than with {other}"),
            points=round(abs(points)),
        )
    if abs(chance) >= _CHANCE_GAP:
        if only_one_in(TRUMPS):
            yield either(
                bool(TRUMPS >> other.card & 1),
                message("saves a trump, unlike with {other}"),
                message("spends a trump, unlike with {other}"),
            )
        yield either(
            chance > 0,
            message("wins more games than with {other} ({ours:.0%} against {theirs:.0%})"),
            message("wins fewer games than with {other} ({ours:.0%} against {theirs:.0%})"),
            ours=this.chance,
            theirs=other.chance,
        )


def _tenths(rate: float) -> int:
    return round(10 * rate)


def unsung(known: Knowledge, hand: CardSet, sung: CardSet = 0) -> CardSet:
    """The Reyes and Sotas of a hand that could be sung after this trick."""
    trick = known.start.cards_played // known.rules.players
    return with_reyes(paired_sotas(hand) & ~known.row.sung & ~sung) * may_sing(trick, known.start.settings)


def deed(declaration: Declaration, trump: int) -> Message:
    """A declaration as something to do, such as `sing the cuarenta`."""
    if declaration.suit is None:
        return _DEEDS[declaration.kind]
    suit = parse_suit(declaration.suit)
    return message("sing the cuarenta") if suit == trump else message("sing veinte in {suit}", suit=SUITS[suit])
