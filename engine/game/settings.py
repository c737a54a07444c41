"""Rule options as the kernel takes them: plain numbers, so that changing one compiles nothing."""

from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from guinote.engine.game.card_sets import ACES, ALL_CARDS, BLANKS, CABALLOS, CardSet, points_table

if TYPE_CHECKING:
    from guinote.engine.game.rules import Rules


class Settings(NamedTuple):
    """A field with the name of a rule option takes its value. `settings_of` derives the others."""

    players: int
    hand_size: int
    tricks: int
    draws: int  # tricks that are followed by a draw
    duties_from: int  # the first trick, from 0, in which play is not free
    must_beat: int
    partner_exempt: int
    undertrump: int
    swappable: CardSet  # the pintas that the 7 of trumps may take
    singers: int  # 1, or 2 with the winner's partner
    one_cante: int
    sing_in_arrastre: int
    tute: int
    veinte: int
    cuarenta: int
    ultimas: int
    points_table: int
    alike: CardSet  # worth the same as the card below, and neither of the two part of a cante
    target: int
    higher_wins: int
    minimum: int
    dealer_rotates: int  # into the vueltas
    rotates_after_game: int


def _alike(card_points: tuple[int, ...]) -> CardSet:
    ace, three, _, _, caballo = card_points
    return BLANKS & BLANKS << 4 | (CABALLOS if caballo == 0 else 0) | (ACES if ace == three else 0)


@lru_cache(maxsize=256)
def settings_of(rules: "Rules") -> Settings:
    tricks = 40 // rules.players
    draws = tricks - rules.hand_size
    derived = {
        "tricks": tricks,
        "draws": draws,
        "duties_from": draws if rules.arrastre else tricks,
        "swappable": {"never": 0, "scoring": ALL_CARDS & ~BLANKS, "any": ALL_CARDS}[rules.swap_seven],
        "singers": 2 if rules.partner_sings and rules.players == 4 else 1,
        "one_cante": rules.cantes_per_trick == "one",
        "points_table": points_table(rules.card_points),
        "alike": _alike(rules.card_points),
        "higher_wins": rules.both_reach == "higher",
        "dealer_rotates": rules.next_dealer == "rotates",
        "rotates_after_game": rules.next_dealer != "last_trick",
    }
    return Settings._make(int(derived[name] if name in derived else getattr(rules, name)) for name in Settings._fields)
