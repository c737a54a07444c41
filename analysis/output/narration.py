"""A game told as a player would tell it."""

from collections.abc import Iterator, Sequence

from guinote.analysis.output.escaping import printable
from guinote.engine.game.cards import SUITS, card_name
from guinote.engine.game.rules import Rules
from guinote.engine.records.history import PlayedDeal, PlayedTrick


def story(deals: Sequence[PlayedDeal], rules: Rules, reasons: Sequence[str]) -> Iterator[str]:
    """A paragraph for each deal and each trick. `reasons` names the rule behind each card, if they are known."""
    remaining = iter(reasons)
    for number, deal in enumerate(deals, 1):
        yield from _tell_deal(number, deal, rules, remaining)


def _tell_deal(number: int, deal: PlayedDeal, rules: Rules, reasons: Iterator[str]) -> Iterator[str]:
    dealer, pinta = deal.recorded.dealer, deal.recorded.pinta
    trump = pinta % len(SUITS)
    title = f"Deal {number}{' (vueltas)' if number > 1 else ''}"
    opening = f"{title}. Seat {dealer} deals. The pinta is {card_name(pinta)}, so {SUITS[trump]} are trumps."
    yield "\n".join([opening, *(f"  seat {seat}: {' '.join(hand)}" for seat, hand in enumerate(deal.hands))])

    width = max((len(" ".join(hand)) for trick in deal.tricks for hand in trick.hands), default=0)
    for count, trick in enumerate(deal.tricks, 1):
        lines = [f"Trick {count}{' (arrastre)' if trick.arrastre else ''}"]
        for seat, card, hand in zip(trick.seats, trick.recorded.cards, trick.hands, strict=True):
            play = f"  seat {seat} plays {card_name(card):>3}  from {' '.join(hand):{width}}"
            lines.append(f"{play}   {printable(next(reasons, ''))}".rstrip())
        if trick.winner is not None:
            score = ", ".join(f"side {side} has {_counted(trick.score[side], rules)}" for side in (0, 1))
            lines += [f"  {' '.join(_tell_ending(trick, pinta, rules))}", f"  Score: {score}."]
        yield "\n".join(lines)


def _tell_ending(trick: PlayedTrick, pinta: int, rules: Rules) -> Iterator[str]:
    ultimas = f", and {rules.ultimas} for the últimas" if len(trick.hands[0]) == 1 else ""
    yield f"Seat {trick.winner} takes {_so_many(trick.points, 'point')}{ultimas}."
    if trick.recorded.swap is not None:
        yield f"Seat {trick.recorded.swap} swaps the 7 for the pinta, {card_name(pinta)}."
    for cante in trick.recorded.cantes:
        name, worth = ("the cuarenta", rules.cuarenta) if cante.suit == pinta % len(SUITS) else ("veinte", rules.veinte)
        yield f"Seat {cante.seat} sings {name} in {SUITS[cante.suit]} (+{worth})."
    if trick.recorded.tute is not None:
        yield f"Seat {trick.recorded.tute} declares a tute."


def _counted(points: int, rules: Rules) -> str:
    """Players count the first half of the way to the target as malas, and then start again in buenas."""
    malas = rules.target // 2
    return _so_many(points, "mala") if points <= malas else f"{_so_many(points - malas, 'buena')} ({points})"


def _so_many(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
