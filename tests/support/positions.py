"""Positions cut from the model's games, as records and as a player would type them."""

import json

import model

CARELESS = model.Policy.bundled("random")


def random_position(rules, rng):
    """The record of a game between careless players, cut short before a random card."""
    game = model.play_game(model.make_rules(**rules), [CARELESS] * 2, rng)
    deals = game.deals[: rng.randint(1, len(game.deals))]
    tricks = deals[-1]["tricks"]
    del tricks[rng.randint(1, len(tricks)) :]
    tricks[-1] = {"cards": tricks[-1]["cards"][: rng.randrange(game.rules.players)]}
    return {"rules": rules, "deals": deals}


def typed(record):
    """What the player to move would type."""
    game, deal = model.replay(record), record["deals"][-1]

    def seat(number):
        return (number - deal["dealer"] - 1) % game.rules.players

    tricks = list(enumerate(deal["tricks"], 1))
    position = {
        "rules": record["rules"],
        "seat": seat(game.to_play),
        "hand": sorted(game.hands[game.to_play]),
        "pinta": deal["pinta"],
        "tricks": [" ".join(trick["cards"]) for _, trick in tricks],
        "cantes": [c | {"after": n, "seat": seat(c["seat"])} for n, trick in tricks for c in trick.get("cantes", [])],
        "swap": next(({"after": n, "seat": seat(trick["swap"])} for n, trick in tricks if "swap" in trick), None),
    }
    if game.vueltas:
        position["carried"] = [game.results[-1]["score"][(game.to_play + other) % 2] for other in (0, 1)]
    return position


def rearranged(record, rng):
    """The same position for the player to move, with the cards that it cannot see lying elsewhere."""
    game = model.replay(record)
    hidden = sorted(model.View(game).unseen.difference(*game.shown))
    public = game.deals[-1]["tricks"]
    for _ in range(12 if len(hidden) > 1 else 0):
        one, other = rng.sample(hidden, 2)
        text = json.dumps(record["deals"][-1]).replace(f'"{one}"', "#").replace(f'"{other}"', f'"{one}"')
        tried = record | {"deals": [*record["deals"][:-1], json.loads(text.replace("#", f'"{other}"'))]}
        try:
            if model.replay(tried).deals[-1]["tricks"] == public:
                record = tried
        except model.Illegal:
            continue
    return record
