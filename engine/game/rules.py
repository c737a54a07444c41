"""The rules of a table: every option, the presets, and rules files."""

import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any

from guinote._pickles import Pickled
from guinote.engine.errors import InputError, located, quoted, warn
from guinote.engine.game.scoring import deal_totals
from guinote.engine.game.settings import settings_of
from guinote.engine.inputs.files import PathLike, looks_like_file, read_toml
from guinote.engine.inputs.options import Between, CardPoints, OneOf, Option, Truth, Value, option, written
from guinote.engine.inputs.spelling import folded, parse_assignment, parse_keys, parse_name
from guinote.engine.messages import message

DEFAULT_PRESET = "basic"
PRESETS = ("basic", "aragon", "fournier")


@dataclass(frozen=True, kw_only=True, repr=False)
class Rules(Pickled):
    """The rules of a table. Start from a preset: `Rules.preset("aragon", players=2, ultimas=0)`."""

    players: int = option(4, OneOf(2, 4), message("Two rivals, or two partnerships."))
    hand_size: int = option(6, Between(2, 10), message("Cards dealt to each player."), fournier=10)
    arrastre: bool = option(
        True, Truth(), message("Once nothing is left to draw, players must follow suit, or else trump.")
    )
    must_beat: bool = option(
        False, Truth(), message("In the arrastre, a player who can take the trick must."), aragon=True, fournier=True
    )
    partner_exempt: bool = option(
        False, Truth(), message("No duty to beat or trump a trick held by the partner."), aragon=True
    )
    undertrump: bool = option(
        True,
        Truth(),
        message("A player without the suit led must trump even if it loses."),
        aragon=False,
        fournier=False,
    )
    swap_seven: str = option(
        "never",
        OneOf("never", "scoring", "any"),
        message("Which pintas the 7 of trumps may be swapped for."),
        aragon="scoring",
    )
    partner_sings: bool = option(True, Truth(), message("The partner of a trick's winner may sing too."))
    cantes_per_trick: str = option(
        "all", OneOf("all", "one"), message("How many cantes a player may sing after a trick."), fournier="one"
    )
    sing_in_arrastre: bool = option(True, Truth(), message("Cantes may be sung after a trick of the arrastre."))
    tute: bool = option(False, Truth(), message("Four Reyes or four Sotas in one hand win the game."), fournier=True)
    veinte: int = option(20, Between(0, 200), message("Points for the Rey and Sota of a plain suit."))
    cuarenta: int = option(40, Between(0, 200), message("Points for the Rey and Sota of trumps."))
    ultimas: int = option(10, Between(0, 200), message("Points for the last trick of a deal."))
    card_points: tuple[int, ...] = option(
        (11, 10, 4, 3, 2), CardPoints(), message("Points for the As, Tres, Rey, Sota and Caballo.")
    )
    target: int = option(101, Between(1, 1000), message("Points that win a game."))
    both_reach: str = option(
        "ultimas",
        OneOf("ultimas", "higher"),
        message("If both sides reach the target, the last trick wins, or the higher total."),
        fournier="higher",
    )
    minimum: int = option(
        0, Between(0, 100), message("If both reach the target, a side with less without its cantes loses.")
    )
    next_dealer: str = option(
        "rotates",
        OneOf("rotates", "last_trick", "vueltas"),
        message("Who deals next: the next seat, the winner of the last trick, or that winner only in the vueltas."),
        aragon="last_trick",
        fournier="vueltas",
    )
    figures: str = option(
        "sota",
        OneOf("sota", "caballo"),
        message("Which of the two ranks under the Rey, scores as the Sota does, and sings."),
    )
    games_per_coto: int = option(3, Between(1, 20), message("Games that win a coto."))
    cotos_to_win: int = option(2, Between(1, 20), message("Cotos that win a match."))

    def __post_init__(self) -> None:
        by_card = isinstance(self.card_points, Mapping)
        for name, entry in OPTIONS.items():
            object.__setattr__(self, name, entry.parse(getattr(self, name)))
        if by_card and self.figures == "caballo":  # a table names the real cards, and the list goes by rank
            *others, sota, caballo = self.card_points
            object.__setattr__(self, "card_points", (*others, caballo, sota))

    @classmethod
    def preset(cls, name: str = DEFAULT_PRESET, **options: object) -> "Rules":
        """The preset `basic`, `aragon` or `fournier`, with any options changed."""
        name = parse_name(name, PRESETS, "preset")
        values: dict[str, Any] = {key: entry.presets[name] for key, entry in OPTIONS.items() if name in entry.presets}
        return cls(**values | parse_keys(options, OPTIONS, "option"))

    def replace(self, /, **options: object) -> "Rules":
        """These rules with some options changed."""
        return Rules(**asdict(self) | parse_keys(options, OPTIONS, "option"))

    def to_dict(self) -> dict[str, Any]:
        """Every option's value, as JSON holds it."""
        return {name: list(value) if isinstance(value, tuple) else value for name, value in asdict(self).items()}

    def __str__(self) -> str:
        preset, changes = nearest_preset(self)
        return ", ".join([preset, *(f"{name}={written(value)}" for name, value in changes.items())])

    def __repr__(self) -> str:
        preset, changes = nearest_preset(self)
        arguments = [repr(preset), *(f"{name}={value!r}" for name, value in changes.items())]
        return f"Rules.preset({', '.join(arguments)})"


OPTIONS = {field.name: Option(field.name, **field.metadata) for field in fields(Rules)}

RulesLike = Rules | PathLike | Mapping[str, Any] | None


def as_rules(given: RulesLike) -> Rules:
    """The rules meant by a preset's name, a file, a table of options that may name a `preset`, or None."""
    if given is None:
        return Rules()
    if isinstance(given, Rules):
        return given
    if isinstance(given, Mapping):
        options = parse_keys(given, ["preset", *OPTIONS], "option")
        return Rules.preset(options.pop("preset", DEFAULT_PRESET), **options)
    if not isinstance(given, str | os.PathLike):
        raise InputError(message("rules: {given} is not a preset's name, a file or a Rules.", given=quoted(given)))
    if isinstance(given, str) and (folded(given) in PRESETS or not looks_like_file(given)):
        return Rules.preset(given)
    if not (table := read_toml(given, "rules")):
        warn(message("{path} is empty, so the rules are {preset}.", path=given, preset=DEFAULT_PRESET))
    with located(given):
        return as_rules(table)


def parse_settings(settings: Iterable[str]) -> dict[str, Value]:
    """The options changed by texts such as `ultimas=20`. Of two for one option, the later holds."""
    changes = {}
    for key, value in map(parse_assignment, settings):
        name = parse_name(key, OPTIONS, "option")
        changes[name] = OPTIONS[name].parse(value)
    return changes


def nearest_preset(rules: Rules) -> tuple[str, dict[str, Value]]:
    """The preset that `rules` differ least from, and the options in which they do."""
    values = asdict(rules)
    differences = {
        preset: {name: values[name] for name, value in asdict(Rules.preset(preset)).items() if values[name] != value}
        for preset in PRESETS
    }
    return min(differences.items(), key=lambda entry: len(entry[1]))


def most_points(rules: Rules) -> int:
    """All that one deal can give, with every cante sung."""
    return deal_totals(settings_of(rules))[-1]


def largest_number() -> int:
    """No option is larger under any rules, nor is a score: that is short of the target, plus one deal."""
    highs: dict[str, Any] = {
        name: each.values.high for name, each in OPTIONS.items() if isinstance(each.values, Between)
    }
    richest = Rules(**highs, card_points=(CardPoints.high,) * len(Rules.card_points))
    return max(richest.target + most_points(richest), *map(int, highs.values()))


def rules_toml(rules: Rules) -> str:
    """A rules file that gives `rules`, with each option explained."""
    return "\n".join(
        f"# {OPTIONS[name].meaning} ({OPTIONS[name].values})\n{name} = {json.dumps(value)}\n"
        for name, value in rules.to_dict().items()
    )
