"""A game's transcript, told as a player would tell it."""

from collections.abc import Iterator, Sequence

from guinote.analysis.output.escaping import printable
from guinote.analysis.output.rule_names import shown
from guinote.engine.game.cards import SUITS, card_name
from guinote.engine.game.rules import Rules
from guinote.engine.messages import Message, message, plural, say
from guinote.engine.records.history import PlayedDeal, PlayedTrick


def story(deals: Sequence[PlayedDeal], rules: Rules, reasons: Sequence[str]) -> Iterator[str]:
    """A paragraph for each deal and each trick. `reasons` names the rule behind each card, if they are known."""
    remaining = map(shown, reasons)
    for number, deal in enumerate(deals, 1):
        yield from _tell_deal(number, deal, rules, remaining)


def _tell_deal(number: int, deal: PlayedDeal, rules: Rules, reasons: Iterator[str]) -> Iterator[str]:
    dealer, pinta = deal.recorded.dealer, deal.recorded.pinta
    facts = {"number": number, "dealer": dealer, "pinta": card_name(pinta), "suit": SUITS[pinta % len(SUITS)]}
    hands = (say("seat {seat}: {cards}", seat=seat, cards=" ".join(hand)) for seat, hand in enumerate(deal.hands))
    yield "\n  ".join(
        [
            say("Deal {number} (vueltas). Seat {dealer} deals. The pinta is {pinta}, so {suit} are trumps.", **facts)
            if number > 1
            else say("Deal {number}. Seat {dealer} deals. The pinta is {pinta}, so {suit} are trumps.", **facts),
            *hands,
        ]
    )

    width = max((len(" ".join(hand)) for trick in deal.tricks for hand in trick.hands), default=0)
    for count, trick in enumerate(deal.tricks, 1):
        lines = [
            say("Trick {number} (arrastre)", number=count) if trick.arrastre else say("Trick {number}", number=count)
        ]
        for seat, card, hand in zip(trick.seats, trick.recorded.cards, trick.hands, strict=True):
            play = say(
                "seat {seat} plays {card:>3}  from {hand}",
                seat=seat,
                card=card_name(card),
                hand=" ".join(hand).ljust(width),
            )
            lines.append(f"{play}   {printable(next(reasons, ''))}".rstrip())
        if trick.winner is not None:
            first, second = (_counted(points, rules) for points in trick.score)
            lines += [
                " ".join(_tell_ending(trick, pinta, rules)),
                say("Score: side 0 has {first}, side 1 has {second}.", first=first, second=second),
            ]
        yield "\n  ".join(lines)


def _tell_ending(trick: PlayedTrick, pinta: int, rules: Rules) -> Iterator[str]:
    takes = (
        plural(
            "Seat {seat} takes 1 point, and {ultimas} for the últimas.",
            "Seat {seat} takes {count} points, and {ultimas} for the últimas.",
        )
        if len(trick.hands[0]) == 1
        else plural("Seat {seat} takes 1 point.", "Seat {seat} takes {count} points.")
    )
    yield str(takes(seat=trick.winner, count=trick.points, ultimas=trick.bonus))
    if trick.recorded.swap is not None:
        yield say("Seat {seat} swaps the 7 for the pinta, {pinta}.", seat=trick.recorded.swap, pinta=card_name(pinta))
    for cante in trick.recorded.cantes:
        is_trumps = cante.suit == pinta % len(SUITS)
        wording, points = (
            (message("Seat {seat} sings the cuarenta in {suit} (+{points})."), rules.cuarenta)
            if is_trumps
            else (message("Seat {seat} sings veinte in {suit} (+{points})."), rules.veinte)
        )
        yield str(wording(seat=cante.seat, suit=SUITS[cante.suit], points=points))
    if trick.recorded.tute is not None:
        yield say("Seat {seat} declares a tute.", seat=trick.recorded.tute)


def _counted(points: int, rules: Rules) -> Message:
    """Players count the first half of the way to the target as malas, and then start again in buenas."""
    malas = rules.target // 2
    if points <= malas:
        return plural("1 mala", "{count} malas", count=points)
    return plural("1 buena ({points})", "{count} buenas ({points})", count=points - malas, points=points)
