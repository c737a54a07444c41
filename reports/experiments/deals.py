"""What happens in deals when everyone plays alike: hands as dealt, cantes, the top trumps, and leads in the vueltas."""

from dataclasses import fields
from typing import NamedTuple

import numpy as np

from guinote.analysis.experiments.experiment import Experiment, Games
from guinote.analysis.stats.estimates import proportion
from guinote.analysis.stats.samples import Counts, Measures, Sample
from guinote.engine.game.card_sets import ACES, BLANKS, BRESCAS, PLAIN, TRUMPS
from guinote.engine.game.cards import TRUMP_SUIT
from guinote.engine.play.deal_arrays import Array, Deals
from guinote.engine.play.traces import Trace
from guinote.engine.table import Table, trace
from guinote.reports.experiments.lab import MINOR, Figures, Lab

SUITS_OF = {"cuarenta": slice(TRUMP_SUIT, None), "veinte": slice(TRUMP_SUIT)}
_MANY = 3  # trumps or brescas in a hand; more are counted with them
_FEWEST = 30  # hands or games of a kind, for it to be shown
_CARDS = {"ace_of_trumps": ACES & TRUMPS, "pihica": BLANKS & TRUMPS, "plain_ace": ACES & PLAIN, "blank": BLANKS & PLAIN}
_BAND, _BANDS = 10, 7  # points of lead; the last band takes all the rest

# From 1.7 million online games between people: Sergio Torralba, Universidad de Zaragoza, as reported in Heraldo de
# Aragón on 28 August 2023. Nothing is ever tuned to them. For each measure: what it is a share of, and their figure.
_PEOPLE = {
    "cuarenta_sung": (None, 0.2265),
    "cuarenta_won": ("cuarenta_sung", 0.8755),
    "top_trumps": (None, 0.4885),
    "top_trumps_won": ("top_trumps", 0.7803),
}


class FirstDeals(NamedTuple):
    """Each game's summary, and its first deal card by card."""

    games: Games
    deals: Deals


def first_deals(table: Table, seed: int, games: range, mano: int) -> FirstDeals:
    """A `source` for experiments that look inside the first deal."""
    summary, whole = trace(table, seed, games, mano)
    rows = np.flatnonzero(whole.deal == 0)
    first = Trace(**{column.name: getattr(whole, column.name)[rows] for column in fields(whole)})
    return FirstDeals(summary, Deals(first, table.rules))


def census(lab: Lab) -> Sample:
    """One experiment at the lead's table, which several reports draw on."""
    return lab.one(Experiment((lab.lead.table(),), _count, duplicate=False, source=first_deals), 2 * MINOR)


def hands(lab: Lab) -> Figures:
    """Every seat's hand counts. Those of one game stay one observation, since they share its winner."""
    sample, players = census(lab), lab.lead.rules.players

    def worth(name: str) -> Figures:
        """The chance with a card, less that without. Of all the hands in a game, exactly half win."""
        places = players * _CARDS[name].bit_count()
        without = (places / 2 - sample.mean(f"{name}_won")) / (places - sample.mean(name))
        return {f"{name}_adds": (sample.rate(f"{name}_won", name) - without).estimate()}

    def chance(name: str) -> Figures:
        return {name: sample.rate(f"{name}_won", name).estimate()} if sample.total(name) >= _FEWEST else {}

    counts = [*map(str, range(_MANY)), f"{_MANY}+"]
    grid = {
        trumps: {brescas: each for b, brescas in enumerate(counts) for each in chance(f"dealt_{t}_{b}").values()}
        for t, trumps in enumerate(counts)
    }
    return {
        "win_with_no_trumps": sample.rate("trumps_0_won", "trumps_0").estimate(),
        "win_with_three_trumps": sample.rate("trumps_3_won", "trumps_3").estimate(),
        **{name: each for card in _CARDS for name, each in worth(card).items()},
        "grid": {row: cells for row, cells in grid.items() if cells},
    }


def beside_people(lab: Lab) -> Figures:
    sample = census(lab)
    ours = {name: sample.rate(name, given).estimate() for name, (given, _) in _PEOPLE.items()}
    return {name: {"ours": ours[name], "people": figure} for name, (_, figure) in _PEOPLE.items()}


def leads_carried(lab: Lab) -> Figures:
    """How often there are vueltas, and the chance in them by the lead carried in."""
    sample = census(lab)
    curve = {
        str(band * _BAND + _BAND // 2): proportion(won, lost + won)
        for band, (lost, won) in enumerate(sample.counts["leads"][:-1])
        if lost + won >= _FEWEST
    }
    ahead = sample.rate("ahead_wins", "ahead").estimate()
    return {"played": sample.rate("vueltas").estimate(), "side_ahead_wins": ahead, "curve": curve}


def _count(played: FirstDeals) -> Measures:
    games, deals = played
    return {**_hands(games, deals), **_cantes(games, deals), **_top_trumps(games, deals), **_leads(games)}


def _hands(games: Games, deals: Deals) -> Measures:
    dealt = np.ascontiguousarray(deals.dealt.T)
    won = np.arange(len(dealt))[:, None] % 2 == games["winner"]
    trumps, brescas = np.bitwise_count(dealt & TRUMPS), np.bitwise_count(dealt & BRESCAS & PLAIN)
    kinds = {name: np.bitwise_count(dealt & cards) for name, cards in _CARDS.items()}
    kinds |= {"trumps_0": trumps == 0, "trumps_3": trumps == 3}
    for t, b in np.ndindex(_MANY + 1, _MANY + 1):
        kinds[f"dealt_{t}_{b}"] = (np.minimum(trumps, _MANY) == t) & (np.minimum(brescas, _MANY) == b)
    return {name: held.sum(axis=0, dtype=np.int16) for name, held in kinds.items()} | {
        f"{name}_won": (held * won).sum(axis=0, dtype=np.int16) for name, held in kinds.items()
    }


def _cantes(games: Games, deals: Deals) -> Measures:
    held, sung = np.asarray(deals.pairs_held.any(axis=1)), deals.singer >= 0
    return {
        "cuarenta_sung": games["cuarenta"] >= 0,
        "cuarenta_won": games["cuarenta"] == games["winner"],
        "pairs_held": held.sum(axis=1),
        "pairs_sung": (held & sung).sum(axis=1),
    }


def _top_trumps(games: Games, deals: Deals) -> Measures:
    """Whether one side came to hold the As and the Tres of trumps; and who had the best trump for the arrastre."""
    both = BRESCAS & TRUMPS
    has_both = _by_side(np.bitwise_or.reduce(deals.hands, axis=1)) & both == both
    trumps = _by_side(deals.at_arrastre) & TRUMPS
    counted = (games["ultimas"] >= 0) & trumps.any(axis=1)
    return {
        "top_trumps": has_both.any(axis=1),
        "top_trumps_won": has_both[np.arange(len(has_both)), games["winner"]],
        "top": counted,
        "top_takes": counted & (trumps.argmax(axis=1) == games["ultimas"]),  # the set with the highest card is larger
    }


def _by_side(sets: Array) -> Array:
    """[n, 2]: the cards of both partners together, from a set for each seat."""
    return np.asarray(np.bitwise_or.reduce(sets.reshape(len(sets), -1, 2), axis=1))


def _leads(games: Games) -> Measures:
    lead = games["points_0"].astype(int) - games["points_1"]
    ahead, won = (games["deals"] > 1) & (lead != 0), games["winner"] == (lead < 0)
    cells = 2 * np.minimum((abs(lead) - 1) // _BAND, _BANDS - 1) + won
    leads = Counts(np.bincount(cells[ahead], minlength=2 * _BANDS).reshape(_BANDS, 2))
    return {"vueltas": games["deals"] > 1, "ahead": ahead, "ahead_wins": ahead & won, "leads": leads}
