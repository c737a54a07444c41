"""Examples and problems, with every card priced by `advise`; and three games, followed by `review`."""

from collections.abc import Mapping
from typing import Any

import numpy as np

import guinote
from guinote.engine.errors import InputError
from guinote.engine.game.cards import card_name
from guinote.engine.table import Table, play
from guinote.reports import chapters
from guinote.reports.experiments.lab import WEAK, Figures, Lab, bundled

_LAYOUTS = 1 / 60  # of the run's games, for a position
_SEARCHED = 500  # games, for one of each kind
_COMEBACK = 20  # points


def figures_of(report: str, lab: Lab) -> Figures:
    """A position that cannot arise at this table is left out."""
    found = {}
    for name, entry in chapters.positions(report).items():
        position = {key: value for key, value in entry.items() if key != "answer"}
        try:
            advice = guinote.advise({"rules": lab.lead.rules.to_dict(), **position}, **_asking(lab, _LAYOUTS))
        except InputError:
            continue
        found[name] = {**entry, "costs": {card: each["cost"] for card, each in advice.cards.items()}}
    return {"positions": found} if found else {}


def _asking(lab: Lab, share: float) -> dict[str, Any]:
    decider = lab.lineup.decider
    return {"policy": decider.side, "games": lab.size([decider.table()], share), "seed": lab.seed, **lab.workers}


def three_games(lab: Lab) -> Figures:
    """Between casual players, as seat 0 saw them: the first to be won by the cuarenta, the últimas and a comeback."""
    rules, casual = lab.lead.rules, bundled(WEAK)
    games = play(Table(rules, (casual, casual)), lab.seed, range(_SEARCHED), 0)
    won, short = games["winner"] == 0, games["deals"] == 1
    won &= games["points_1"] >= rules.target // 2  # and was a contest
    kinds = {
        "cuarenta": won & short & (games["cuarenta"] == 0) & (games["points_0"] - rules.cuarenta < rules.target),
        "ultimas": won & short & (games["ultimas"] == 0) & (games["points_0"] - rules.ultimas < rules.target),
        "comeback": won & ~short & (games["points_1"] - games["points_0"] >= _COMEBACK),
    }
    found: Figures = {}
    for kind, suits in kinds.items():
        taken = [each["number"] for each in found.values()]
        if numbers := [int(number) for number in np.flatnonzero(suits) if number not in taken]:
            game = guinote.show(casual, casual, rules=rules, seed=lab.seed, game=numbers[0])
            first_deal = [int(games[f"points_{side}"][numbers[0]]) for side in (0, 1)]
            found[kind] = {"number": numbers[0], "first_deal": first_deal, **_followed(lab, game)}
    return {"games": found}


def _followed(lab: Lab, game: "guinote.Game") -> Figures:
    review = guinote.review(game.to_dict(), seat=0, **_asking(lab, _LAYOUTS / 8))
    tricks = len(game._deals[0].tricks)
    chances = {str((each.deal - 1) * tricks + each.trick): each.win_rate for each in review.decisions}
    worst = max((each for each in review.decisions if each.mark), key=lambda each: each.cost.value, default=None)
    return {"score": list(game.score), "chances": chances, "worst": worst and _slip(game, worst)}


def _slip(game: "guinote.Game", decision: Any) -> Mapping[str, Any]:
    """A decision of seat 0, as a position."""
    deal = game._deals[decision.deal - 1]
    trick, pinta = deal.tricks[decision.trick - 1], card_name(deal.recorded.pinta)
    earlier = [each for past in game._deals[: decision.deal - 1] for each in past.tricks]
    earlier += deal.tricks[: decision.trick - 1]
    swapped = any(each.recorded.swap is not None for each in deal.tricks[: decision.trick - 1])
    place = trick.seats.index(0)
    return {
        "trick": decision.trick,
        "vueltas": decision.deal > 1,
        "hand": " ".join(trick.hands[place]),
        "table": " ".join(map(card_name, trick.recorded.cards[:place])),
        "pinta": pinta[-1] if trick.arrastre else f"7{pinta[-1]}" if swapped else pinta,
        "score": list(earlier[-1].score) if earlier else [0, 0],
        "answer": decision.best,
        "played": decision.played,
        "costs": {decision.played: decision.cost},
    }
