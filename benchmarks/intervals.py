"""Check the intervals and the stopping rule on many seeds: `python benchmarks/intervals.py [SEEDS]`."""

import statistics
import sys
import warnings
from collections import Counter

import guinote
from guinote import Estimate, Policy
from guinote.engine.policy.naming import side

SEEDS = range(1, 1 + (int(sys.argv[1]) if len(sys.argv) > 1 else 1000))
LONG_RUN = 40_000_000
SIZES = (200, 20_000)


def careless(name: str, chance: float) -> Policy:
    """`casual`, but now and then it plays any card. The rule's name decides when, so two names play differently."""
    rule = f'[[play]]\nname = "{name}"\nwhen = "chance({chance})"\ncard = "random(legal)"'
    return Policy.from_toml(f'extends = "casual"\n{rule}', name)


CASUAL, GREEDY, CARELESS = side("casual"), side("greedy"), careless("careless", 0.2)


def estimates(games: int, seed: int) -> dict[str, Estimate]:
    """Every kind of interval, from one seed."""
    common = {"rules": "aragon", "games": games, "seed": seed}
    duel = guinote.compare(CASUAL, CARELESS, **common)
    arm = guinote.what_if(ultimas=0, policy=CASUAL, weaker=GREEDY, **common).arms[1]
    return {
        "win rate": duel.win_rate,
        "points margin": duel.points_margin,
        **{unit: guinote.compare(CASUAL, CARELESS, unit=unit, **common).win_rate for unit in ("coto", "match")},
        **{f"what-if, change in {name}": change for name, change in arm.changes.items()},
        **{
            f"rating of {name}": rating
            for name, rating in guinote.tournament(CASUAL, CARELESS, GREEDY, **common).ratings.items()
        },
    }


def print_coverage() -> None:
    truth = estimates(LONG_RUN, seed=0)
    covered: Counter[tuple[str, int]] = Counter()
    for games in SIZES:
        for seed in SEEDS:
            found = estimates(games, seed)
            covered.update((name, games) for name in truth if not found[name].excludes(truth[name].value))
    print(f"| interval | {' | '.join(f'{games:,} games' for games in SIZES)} |\n|---|---|---|")
    for name in truth:
        print(f"| {name} | {' | '.join(f'{covered[name, games] / len(SEEDS):.1%}' for games in SIZES)} |")


def print_verdicts(a: Policy, b: Policy) -> None:
    truth = guinote.compare(a, b, games=LONG_RUN, seed=0).win_rate.value
    runs = [guinote.compare(a, b, until_decided=True, seed=seed) for seed in SEEDS]
    lengths = [run.games for run in runs]
    print(
        f"A wins {truth:.2%}: {dict(Counter(run.verdict for run in runs))}; median {statistics.median(lengths):,.0f} "
        f"games; {sum(length <= 30_000 for length in lengths) / len(runs):.1%} within 30,000."
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore", guinote.InputWarning)
    print_coverage()
    print_verdicts(careless("one", 0.2), careless("other", 0.2))
    print_verdicts(careless("one", 0.2), careless("other", 0.25))
