"""Does `review` tell players apart, and add up? python benchmarks/reviews.py [GAMES [LAYOUTS [POLICY...]]]."""

import sys

import numpy as np

import guinote
from guinote.analysis.stats.estimates import critical


def main(games="20", layouts="1024", *policies):
    print("| against master | gives away | master gives away | mistakes and blunders | result less account |")
    for policy in policies or ("random", "champion"):
        played = [guinote.show(policy, "master", game, rules="aragon") for game in range(int(games))]
        reviews = guinote.review(played, games=layouts)
        ours, theirs = np.array([each.total_cost for each in reviews]).reshape(-1, 2, 2).sum(axis=1).T
        marks = [card.mark for each in reviews for card in each.decisions if card.seat % 2 == 0]
        grave = sum(mark in ("mistake", "blunder") for mark in marks)
        gaps = [(each.winner == 0) - each.before[0] - each.luck[0] for each in reviews] + ours - theirs
        half = critical(len(gaps)) * gaps.std(ddof=1) / len(gaps) ** 0.5
        costs = f"{100 * ours.mean():.1f} | {100 * theirs.mean():.1f}"
        print(
            f"| {policy} | {costs} | {grave} of {len(marks)} | {100 * gaps.mean():+z.0f} ± {100 * half:.0f} |",
            flush=True,
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
