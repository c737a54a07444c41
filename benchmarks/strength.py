"""Each bundled policy beats the one below it. Prints the win rates, and fails if one is not clearly over a half."""

import guinote

PRESETS = ("basic", "aragon", "fournier")
STEPS = [
    ("greedy", "random", 100_000, PRESETS),
    ("casual", "greedy", 100_000, PRESETS),
    ("counter", "casual", 100_000, PRESETS),
    ("counter", "counter:memory=none", 400_000, PRESETS),
    ("expert", "counter", 100_000, PRESETS),
    ("master", "expert", 20_000, PRESETS),
    ("search:worlds=128", "expert", 2000, ["aragon"]),
    ("oracle:worlds=128", "search:worlds=128", 1000, ["aragon"]),
    ("champion:worlds=128", "master", 4000, ["aragon"]),
]


def main() -> None:
    print("| policy | against | rules | wins (95% interval) |\n|---|---|---|--:|")
    unclear = []
    for better, worse, games, presets in STEPS:
        for rules in (guinote.Rules.preset(preset, players=players) for preset in presets for players in (4, 2)):
            rate = guinote.compare(better, worse, rules=rules, games=games, seed=3).win_rate
            print(
                f"| {better} | {worse} | {rules} | {rate.value:.1%} ({rate.low:.1%} to {rate.high:.1%}) |", flush=True
            )
            if rate.low <= 0.5:
                unclear.append(f"{better} does not clearly beat {worse} under {rules}.")
    if unclear:
        raise SystemExit("\n".join(unclear))


if __name__ == "__main__":
    main()
