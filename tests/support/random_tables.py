"""Random rule options and random policies, to try the engine where nobody thought to look."""

import json

OPTIONS = {
    "hand_size": range(2, 11),
    "arrastre": [True, True, False],
    "must_beat": [True, False],
    "partner_exempt": [True, False],
    "undertrump": [True, False],
    "swap_seven": ["never", "scoring", "any"],
    "partner_sings": [True, False],
    "cantes_per_trick": ["all", "one"],
    "sing_in_arrastre": [True, False],
    "tute": [True, False],
    "veinte": [0, 20, 60, 200],
    "cuarenta": [0, 40, 200],
    "ultimas": [0, 10, 200],
    "card_points": [[11, 10, 4, 3, 2], [5, 4, 3, 2, 1], [50, 50, 50, 50, 50], [10, 0, 0, 20, 0]],
    "target": [1, 40, 61, 101, 151],
    "both_reach": ["ultimas", "higher"],
    "minimum": [0, 30, 60],
    "next_dealer": ["rotates", "last_trick", "vueltas"],
}

SETS = (
    "trumps plain aces threes reyes sotas caballos sevens brescas blanks pihicas hand hand pinta sung pairs halves "
    "partner_led their_led unseen masters next_holds partner_holds previous_holds next_lacks partner_lacks "
    "previous_lacks last_trick my_played next_played partner_played previous_played partner_threw faces spare lone "
    "loads top_trump short_suit long_suit ace_suits blank_suits"
)
NUMBERS = (
    "trick tricks_left draws_left our_points their_points our_need their_need players target ultimas veinte hand_size"
)
TRUTHS = "arrastre vueltas can_swap must_beat partner_sings tute true false"
IN_TRICK = (
    "legal table best led winners winners threats sure enough ruffed",
    "position",
    "leading last partner_winning partner_safe rival_winning",
)


def random_options(rng):
    """A `rules` table, as in a record."""
    changes = {name: rng.choice(values) for name, values in OPTIONS.items() if rng.random() < 0.4}
    return {"preset": rng.choice(["basic", "aragon", "fournier"]), "players": rng.choice([2, 4, 4]), **changes}


class Expressions:
    """Writes expressions from the words that are always allowed, and these others."""

    def __init__(self, rng, sets="", numbers="", truths=""):
        self.rng = rng
        self.sets, self.numbers, self.truths = (
            f"{always} {more}".split() for always, more in [(SETS, sets), (NUMBERS, numbers), (TRUTHS, truths)]
        )

    def cards(self, depth):
        rng = self.rng
        if depth == 0 or rng.random() < 0.3:
            return rng.choice(self.sets)
        if rng.random() < 0.3:
            function = rng.choice(
                ["lowest", "highest", "cheapest", "suits_of", "shortest", "longest", "below", "mates"]
            )
            return f"{function}({self.cards(depth - 1)})"
        return f"({self.cards(depth - 1)} {rng.choice('&|-')} {self.cards(depth - 1)})"

    def number(self, depth):
        rng = self.rng
        if depth == 0 or rng.random() < 0.3:
            return rng.choice([*self.numbers, *["0", "1", "2", "3", "4", "5", "10", "11", "30"]])
        if rng.random() < 0.7:
            return f"{rng.choice(['count', 'points'])}({self.cards(depth - 1)})"
        return f"({self.number(depth - 1)} {rng.choice('+-*')} {self.number(0)})"

    def truth(self, depth):
        rng = self.rng
        if depth == 0:
            return rng.choice(self.truths)
        comparison = rng.choice(["<", "<=", ">", ">=", "==", "!="])
        forms = [
            lambda: self.truth(0),
            lambda: self.cards(depth),
            lambda: f"({self.number(depth)} {comparison} {self.number(depth - 1)})",
            lambda: f"({self.cards(1)} {rng.choice(['==', '!='])} {self.cards(1)})",
            lambda: f"(not {self.truth(depth - 1)})",
            lambda: f"({self.truth(depth - 1)} and {self.truth(depth - 1)})",
            lambda: f"({self.truth(depth - 1)} or {self.truth(depth - 1)})",
        ]
        return rng.choice(forms)()


def random_policy(rng):
    """The text of a policy that leaves nothing to chance."""
    settings = {
        "memory": rng.choice(["none", "trumps", "brescas", "cards", "full", "full", "full"]),
        "peek": rng.choice([False, False, False, "partner", True]),
        "sing": rng.choice(["true", "true", "false", Expressions(rng, "cante cante cante cante").truth(2)]),
        "swap": rng.choice(["true", Expressions(rng).truth(2)]),
        "score": rng.choice([True, True, False]),
    }
    if settings["sing"] not in ("true", "false"):
        settings["sing"] += " or cante & aces"  # never true, but it keeps `sing` from being a constant
    lines = [f"{key} = {json.dumps(value)}" for key, value in settings.items()]
    write = Expressions(rng, *IN_TRICK)
    lines += ["[params]", f"knob = {rng.randrange(6)}", "[let]", f'kept = "{write.cards(2)}"']
    write.numbers.append("knob")
    write.sets.append("kept")
    for number in range(rng.randrange(1, 8)):
        picker = rng.choice(["lowest", "highest", "cheapest", None])
        action = f'card = "{picker}({write.cards(2)})"' if picker else f'avoid = "{write.cards(2)}"'
        lines += ["[[play]]", f'name = "rule {number}"', f'when = "{write.truth(2)}"', action]
    return "\n".join(lines)
