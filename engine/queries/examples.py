"""Example spots, written as the positions that `advise` reads."""

from typing import Any, NamedTuple

import numpy as np

from guinote.engine.game.cards import SUITS, card_map, cards_in
from guinote.engine.game.rules import Rules, nearest_preset
from guinote.engine.game.scoring import swap_precedes_draw
from guinote.engine.game.settings import settings_of
from guinote.engine.kernel import layout as at
from guinote.engine.kernel.structs import Grid
from guinote.engine.kernel.watch import structs as to
from guinote.engine.queries import spots as value
from guinote.engine.queries.forks import Forked
from guinote.engine.table import Table, trace

EXAMPLES = 2
_EARLY = 256  # games, which mostly have examples enough


class Example(NamedTuple):
    """Where to find a spot, and the card of each choice."""

    game: int
    deal: int
    trick: int
    moment: int
    seat: int
    hand: int
    decisions: tuple[int, ...]


def first_examples(found: Forked, rules: Rules, games: range) -> list[Example]:
    """The first spot of each of the first games that have one at which the choices differ."""
    early = np.flatnonzero(found.fields[to.GAME] < _EARLY)
    examples = _examples(found.fields[:, early], found.decisions[:, early], rules, games)
    return examples if len(examples) == EXAMPLES else _examples(found.fields, found.decisions, rules, games)


def _examples(fields: Grid, decisions: Grid, rules: Rules, games: range) -> list[Example]:
    settings = settings_of(rules)
    trick, moment = np.divmod(fields[to.TIME] % to.DEAL_TIME, at.MOMENTS)
    # A position is that of the player to move, with the draw made.
    typable = (fields[to.VALUES + value.POSITION] == 0) & (
        (moment == at.SINGING) | ~np.asarray(swap_precedes_draw(trick, settings))
    )
    places = np.flatnonzero((decisions != decisions[0]).any(axis=0) & ((moment < at.SWAPPING) | typable))
    examples: list[Example] = []
    while len(places) and len(examples) < EXAMPLES:
        game = fields[to.GAME][places]
        place = min(places[game == game.min()], key=lambda each: (fields[to.DEAL, each], fields[to.TIME, each]))
        spot, places = fields[:, place].tolist(), places[game > game.min()]
        when = games[spot[to.GAME]], spot[to.DEAL], int(trick[place]), int(moment[place])
        seat, hand = spot[to.VALUES + value.SEAT] % rules.players, spot[to.VALUES + value.HAND]
        examples.append(Example(*when, seat, hand, tuple(decisions[:, place].tolist())))
    return examples


def position_of(example: Example, table: Table, seed: int) -> tuple[dict[str, Any], list[str]]:
    """The keys of a position file, and the name of the card that each choice plays there, if they are cards."""
    played, players, deal = (
        trace(table, seed, range(example.game, example.game + 1))[1],
        table.rules.players,
        example.deal,
    )
    cards, mano = card_map(int(played.trump[deal]), table.rules.figures), int(played.mano[deal])
    at_a_card = example.moment < at.SWAPPING
    tricks = played.card[deal, : example.trick + 1].tolist()
    tricks[-1] = tricks[-1][: example.moment]
    position = {
        "rules": _rules_key(table.rules),
        "seat": (example.seat - mano) % players,
        "hand": " ".join(cards.names_of(example.hand)),
        "pinta": cards.names[played.deck[deal, -1]],
        "tricks": [" ".join(cards.names[card] for card in trick) for trick in tricks if trick],
        "cantes": [
            {"after": trick + 1, "seat": (seat - mano) % players, "suit": SUITS[cards.real[suit] % len(SUITS)][0]}
            for trick, singers in enumerate(played.cantes[deal, : example.trick].tolist())
            for suit, seat in enumerate(singers)
            if seat >= 0
        ],
    }
    for trick, seat in enumerate(played.swap[deal, : example.trick + (example.moment == at.SINGING)].tolist()):
        if seat >= 0:
            position["swap"] = {"after": trick + 1, "seat": (seat - mano) % players}
    if deal:
        position["carried"] = played.carried[deal].tolist()[:: -1 if example.seat % 2 else 1]
    names = [cards.names[cards_in(card)[0]] for card in example.decisions] if at_a_card else []
    return {key: each for key, each in position.items() if each != []}, names


def _rules_key(rules: Rules) -> str | dict[str, Any]:
    preset, changes = nearest_preset(rules)
    return {"preset": preset, **{name: rules.to_dict()[name] for name in changes}} if changes else preset
