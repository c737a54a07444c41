"""A seed gives the games that it gave in 0.2: every card of a few hundred, for each kind of policy.
`master`'s are those of today's nets.

A change that alters any game fails here. If it is meant to, run this file to print the new signatures, and measure
the policies' strength again with `benchmarks/strength.py`.
"""

import hashlib
from pathlib import Path

import pytest
import python_policies

import guinote

pytestmark = pytest.mark.filterwarnings("ignore::guinote.InputWarning")

HERE = Path(__file__).parent
RULES = [
    {"preset": "basic"},
    {"preset": "aragon"},
    {"preset": "aragon", "players": 2},
    {"preset": "fournier"},
    {"preset": "fournier", "players": 2, "hand_size": 6},
    {"swap_seven": "any", "figures": "caballo", "minimum": 30, "partner_sings": False, "cantes_per_trick": "one"},
    {"players": 2, "hand_size": 3, "arrastre": False, "sing_in_arrastre": False, "tute": True, "target": 200},
]
TABLES = {
    "simple": ("greedy", "random", 150),
    "counting": ("expert", "counter", 150),
    "forgetful": (HERE / "policy.toml", "casual", 150),
    "master": ("master", "expert", 150),
    "stored net": (HERE / "net.npz", "random", 40),
    "Python by row": (python_policies.by_row, python_policies.declaring, 8),
    "Python batched": (python_policies.batched, python_policies.extending, 40),
}
SIGNATURES = {
    "simple": (
        "04e496e6 037cc491 53d170fe 55112975 27ca99a9 85e8604c d41a254f",
        "232+4256 228+3330 252+7814 183+2437 247+7676 233+4416 279+10208",
    ),
    "counting": (
        "8df45f4b ad4fd267 b8152814 6f6ddbb2 39ebb1b3 e476e45a 4c080ace",
        "211+4098 206+4744 208+5090 174+2117 213+5564 211+4304 179+1798",
    ),
    "forgetful": (
        "98722b38 f9298b9f 435a1cd4 73c350d9 72b6b6b1 e6801707 3ab9e8bb",
        "86-7432 93-8030 53-11696 124-3318 53-11948 82-7824 26-9418",
    ),
    "master": (
        "fcc05c89 715e805b 8cc51171 8fb5d5dc 51099d95 945b8cf3 cd6ed634",
        "178+2668 184+3512 177+2424 162+2162 182+3290 172+2998 214+1532",
    ),
    "stored net": (
        "14c8b5f7 89e0a10f 9d306a9c 8fa0740e a92e29a6 e9cf9405 590988d4",
        "23-928 21-566 13-1828 37-88 8-1384 23-714 19-1196",
    ),
    "Python by row": (
        "ec30ff4e da9ef3b7 f012d134 3da50e75 1a0d4a31 0e5a5d19 ea8a6896",
        "10+522 8+508 14+610 10+148 14+670 10+516 15+808",
    ),
    "Python batched": (
        "2dbd38f5 6c151223 ac246bd7 b88541b5 4da8546a d67ddfda 678f46c4",
        "20-1870 21-1716 23-1094 24-1390 19-1510 19-1578 24-486",
    ),
}


def signature(a, b, games):
    """Eight digits for each of the rules."""
    columns = ["game", "deal", "seat", "card", "score_0", "score_1", "winner"]
    frames = (guinote.simulate(a, b, level="play", rules=rules, games=games, seed=5, jobs=1) for rules in RULES)
    texts = (frame[columns].to_csv(index=False, lineterminator="\n") for frame in frames)
    return " ".join(hashlib.sha256(text.encode()).hexdigest()[:8] for text in texts)


def fused_signature(a, b, games):
    """`compare` plays whole deals in the kernel, with no trace, so it is signed apart: by its sums of points."""
    results = (guinote.compare(a, b, rules=rules, games=2 * games, seed=5, jobs=1) for rules in RULES)
    return " ".join(
        f"{each.win_rate.value * each.games:.0f}{each.points_margin.value * each.games:+.0f}" for each in results
    )


@pytest.mark.parametrize("name", TABLES)
def test_the_same_games_are_played(name):
    assert (signature(*TABLES[name]), fused_signature(*TABLES[name])) == SIGNATURES[name]


if __name__ == "__main__":
    print("SIGNATURES =", {name: (signature(*table), fused_signature(*table)) for name, table in TABLES.items()})
