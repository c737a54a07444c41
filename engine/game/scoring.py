"""The rules between tricks: a trick's bonus, the draw, the declarations, and who has won.

An action is a set of bits. In a trick it is one card. Between tricks it is any of the open declarations, or PASS: the 7
of trumps stands for the swap, a Sota for its cante, and `TUTE << position` for the winner's tute (0) or the partner's.
"""

from guinote.engine.game.card_sets import (
    ALL_CARDS,
    FIRST_SUIT,
    PLAIN,
    REYES,
    SEVEN_OF_TRUMPS,
    SOTAS,
    TRUMPS,
    CardSet,
    count,
    first_of,
    lowest,
    mask,
    paired_sotas,
    points,
    select,
)
from guinote.engine.game.settings import Settings

NOBODY = -1
PASS, SWAP, TUTE = 0, SEVEN_OF_TRUMPS, 1 << 40
BOTH_SIDES = 0b11
TUTES = TUTE | TUTE << 2


def trick_bonus(trick: int, takers: int, rules: Settings) -> int:
    """What the winner of a trick, counted from 0, scores beyond its cards.

    `takers` has a bit for each side that has taken a trick of the deal, this one included. It differs from lane to
    lane, so test it with `select`, and not with `if`.
    """
    return select(trick == rules.tricks - 1, rules.ultimas, 0)


def bonus_totals(rules: Settings) -> tuple[int, ...]:
    """All that the bonuses of one deal can add up to, with the most last."""
    return (rules.ultimas,)


def most_bonus(rules: Settings) -> int:
    return bonus_totals(rules)[-1]


def deal_totals(rules: Settings) -> list[int]:
    """What both sides together can score in a whole deal, in order."""
    sung = {cante_points(SOTAS & suits * FIRST_SUIT, rules) for suits in range(16)}
    cards = points(ALL_CARDS, rules.points_table)
    return sorted({cards + bonus + cantes for bonus in bonus_totals(rules) for cantes in sung})


def place_drawn(trick: int, position: int, rules: Settings) -> int:
    """The place in the pack of the card drawn after a trick, by its winner (0) and on round the table."""
    return (rules.hand_size + trick) * rules.players + position


def swap_precedes_draw(trick: int, rules: Settings) -> bool:
    """The last draw takes the pinta, so it waits for the swap."""
    return trick == rules.draws - 1


def may_swap(trick: int, rules: Settings) -> bool:
    return trick < rules.draws and rules.swappable != 0


def open_swap(hand: CardSet, pinta: CardSet, rules: Settings) -> CardSet:
    return hand & SWAP & mask(pinta & rules.swappable)


def may_sing(trick: int, rules: Settings) -> bool:
    """Whether those who win this trick, counted from 0, may sing, or declare a tute."""
    return trick < rules.draws or rules.sing_in_arrastre != 0


def cantes(hand: CardSet, open_to_sing: CardSet, rules: Settings) -> CardSet:
    """The Sotas of the cantes that a player sings now, among the suits in `open_to_sing`."""
    sotas = paired_sotas(hand) & open_to_sing
    if rules.one_cante:
        return first_of(sotas & TRUMPS, lowest(sotas))
    return sotas


def still_open(offered: int, made: int, rules: Settings) -> int:
    """Those of one player's declarations that may go with the ones `made`."""
    excluded = select(made & offered & SOTAS, SOTAS * rules.one_cante, 0)
    return select(made & TUTES, 0, offered & ~made & ~excluded)


def cante_points(sotas: CardSet, rules: Settings) -> int:
    return (count(sotas & PLAIN) & 3) * (rules.veinte & 255) + select(sotas & TRUMPS, rules.cuarenta, 0)


def holds_tute(hand: CardSet) -> int:
    return mask(hand & REYES == REYES) | mask(hand & SOTAS == SOTAS)


def first_deal_winner(points_0: int, points_1: int, cantes_0: int, cantes_1: int, ultimas: int, rules: Settings) -> int:
    """The side that wins on the count of the first deal, or NOBODY. `ultimas` is the side that took the last trick."""
    tiebreak = ultimas
    if rules.higher_wins:
        tiebreak = select(points_0 == points_1, ultimas, select(points_0 > points_1, 0, 1))
    short_0, short_1 = mask(points_0 - cantes_0 < rules.minimum), mask(points_1 - cantes_1 < rules.minimum)
    of_both = select(short_0 == short_1, tiebreak, short_0 & 1)
    reached_0, reached_1 = points_0 >= rules.target, points_1 >= rules.target
    return select(reached_0, select(reached_1, of_both, 0), select(reached_1, 1, NOBODY))
