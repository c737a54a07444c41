"""Check how often the intervals of `spot` cover: `python benchmarks/spot_intervals.py [RUNS]`.

Each run has games of its own, and the truth is taken from all of them together.
"""

import sys
from functools import reduce
from operator import add
from statistics import mean

import guinote
from guinote.analysis.commands.questions.spot_samples import Outcomes, Payoffs, SpotSample, sampled_in
from guinote.engine.play.vueltas_odds import vueltas_starts, vueltas_wins
from guinote.engine.policy.naming import side
from guinote.engine.queries.spots import spot_of
from guinote.engine.table import Table, dealer_of

RUNS, GAMES, VUELTAS = int(sys.argv[1]) if len(sys.argv) > 1 else 1000, 5000, 64
TABLE = Table(guinote.Rules.preset("aragon"), (side("casual"), side("casual")))
ANY = ("random(legal)",) * 3  # each choice draws its own chance, so they tie
QUESTIONS = {
    "two, often": ("last and not partner_winning and not arrastre", "winners & trumps", "plain"),
    "two, close": ("leading and trick == 2", "lowest(hand)", "lowest(hand - lowest(hand))"),
    "three that tie": ("leading and trick == 2", *ANY),
    "two that tie, and a worse one": ("leading and trick == 2", *ANY[:2], "highest(hand)"),
    "four, in a rare spot": ("leading and trick == 3", "aces", "threes", "reyes", "blanks"),
}
SPOTS = tuple(spot_of(when, choices) for when, *choices in QUESTIONS.values())


def covered(runs: list[Outcomes], truth: Outcomes, choice: int) -> str:
    rate, cost = truth.win_rate(choice).value, truth.cost(choice).value
    rates = mean(not run.win_rate(choice).estimate().excludes(rate) for run in runs)
    return f"{100 * cost:.2f} | {mean(not run.cost(choice).excludes(cost) for run in runs):.1%} | {rates:.1%}"


def run(number: int) -> list[SpotSample]:
    """With the smallest table of the vueltas that any run has, and a new one each time."""
    size = VUELTAS * vueltas_starts(TABLE.rules).shape[1]
    worth = Payoffs.of(vueltas_wins(dealer_of(TABLE), range(number * size, (number + 1) * size)), VUELTAS)
    return sampled_in(TABLE, SPOTS, 1, worth, [0] * len(SPOTS), range(number * GAMES, (number + 1) * GAMES))


if __name__ == "__main__":
    samples = zip(*map(run, range(RUNS)), strict=True)
    print("| choices | choice | true cost | cost covered | win rate covered |\n|---|---|--:|--:|--:|")
    for name, own in zip(QUESTIONS, samples, strict=True):
        truth, runs = reduce(add, own).outcomes(), [sample.outcomes() for sample in own]
        for choice, cards in enumerate(own[0].spot.names):
            print(f"| {name} | `{cards}` | {covered(runs, truth, choice)} |")
