"""Checks of `advise` and `review`. python benchmarks/advice.py {beliefs,twins,reviews} [COUNT [LAYOUTS]]."""

import sys
from itertools import combinations, count, islice

import numpy as np

import guinote
from guinote.analysis.stats.estimates import critical
from guinote.engine.game.cards import parse_card
from guinote.engine.policy.naming import side
from guinote.engine.records.referee import resumed
from guinote.engine.rollout import RolloutPolicy, rollout

RULES = guinote.Rules.preset("aragon")
BLANKS = ["2", "4", "5", "6", "7"]


def _shown(values, scale=1, style="+z.3f"):
    half = critical(len(values)) * np.std(values, ddof=1) / len(values) ** 0.5
    return f"{scale * np.mean(values):{style}} ± {scale * half:{style[2:]}}"


def _turns(player):
    """From each game, one turn with a choice in tricks 4 to 8: its state, the card played, and whether its side won."""
    for number in count():
        record = guinote.show(player, player, number, rules=RULES, seed=23).to_record()
        moves = resumed(record).moves
        cards = [index for index, move in enumerate(moves) if move.card][12 + number % 20 : 32]
        for index in cards:
            if len((state := resumed(record, index)).legal) > 1:
                yield state, moves[index].card, record["winner"] == state.to_move % 2
                break


def _in_real_layout(state, cards, policy):
    actions = np.array([[1 << state.cards.kernel[parse_card(card)]] for card in cards])
    chances = rollout(state.batch.under(policy.dealer.program), actions, policy.dealer).chances(policy.odds[0])[:, 0]
    return 1 - chances if state.to_move % 2 else chances


def beliefs(positions="200", layouts=None):
    print("| games of | Brier | with --no-infer | difference | games in 100 that its card gains |")
    for player in ("master", "expert", "casual", "casual:slip=0.2"):
        policy, errors, gains = RolloutPolicy(RULES, side(player)), [], []
        for state, played, won in islice(_turns(player), int(positions)):
            both = [guinote.advise(state.to_record(), infer=infer, games=layouts, jobs=1) for infer in (True, False)]
            errors.append([(each.cards[played]["win_rate"].value - won) ** 2 for each in both])
            gains.append(np.subtract(*_in_real_layout(state, [each.best for each in both], policy)))
        ours, uniform = np.transpose(errors)
        figures = f"{ours.mean():.3f} | {uniform.mean():.3f} | {_shown(ours - uniform)} | {_shown(gains, 100, '+z.1f')}"
        print(f"| {player} | {figures} |", flush=True)


def _twins(state):
    """Blanks of one suit with nothing between them but cards of earlier tricks. Found without the engine's help."""
    gone = {
        card for trick in state.view(state.to_move).deals[-1].tricks if trick.winner is not None for card in trick.cards
    }
    blanks = sorted(card for card in state.legal if card[:-1] in BLANKS and card != "7" + state.view(0).trump)
    for low, high in combinations(blanks, 2):
        between = BLANKS[BLANKS.index(low[0]) + 1 : BLANKS.index(high[0])]
        if low[1] == high[1] and all(number + low[1] in gone for number in between):
            yield low, high


def twins(pairs="200", layouts="128"):
    found = ((state, pair) for state, *_ in _turns("casual") for pair in _twins(state))
    same = 0
    for state, (low, high) in islice(found, int(pairs)):
        cards = guinote.advise(state.to_record(), games=layouts, jobs=1).cards
        same += cards[low] == cards[high]
    print(f"{same} of {pairs} pairs have one price.")


def reviews(games="12", layouts=None):
    print("| in seat 0 among masters | gives away | nearest | marks |")
    for player in ("random", "master"):
        played = [guinote.show(f"{player}+master", "master", 2 * game, rules=RULES) for game in range(int(games))]
        level = guinote.review(played, seat=0, games=layouts, jobs=1).summary.level
        marks = ", ".join(f"{name} {100 * mark.value:.1f}" for name, mark in level.marks.items())
        loss = f"{100 * level.loss.value:.1f} ± {100 * (level.loss.high - level.loss.value):.1f}"
        print(f"| {player} | {loss} | {level.like} | {marks} |", flush=True)


if __name__ == "__main__":
    {"beliefs": beliefs, "twins": twins, "reviews": reviews}[sys.argv[1]](*sys.argv[2:])
