"""The flags that commands share. Their values stay text, and are read by the functions that commands call."""

from typing import Annotated

import typer

from guinote.engine.errors import warn
from guinote.engine.game.rules import Rules, as_rules, parse_settings
from guinote.engine.game.settings import settings_of
from guinote.engine.inputs.options import written
from guinote.engine.messages import Message, message

POLICY_HELP = "A bundled name, FILE.toml or FILE.py:FUNCTION, with any overrides (casual:memory=full); or two, as A+B."

RulesFlag = Annotated[
    str | None,
    typer.Option("--rules", metavar="PRESET|FILE", help="basic (the default), aragon, fournier, or a rules file."),
]
SetFlag = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change one rule option; repeatable. See `guinote rules`."),
]
PlayersFlag = Annotated[str | None, typer.Option("--players", metavar="2|4", help="Short for --set players=N.")]
GamesFlag = Annotated[
    str | None, typer.Option("--games", metavar="N", help="How many games to play, such as 20000, 500k or 2M.")
]
SeedFlag = Annotated[
    str | None, typer.Option("--seed", metavar="N", help="The same seed gives the same games. The default is fixed.")
]
JobsFlag = Annotated[int | None, typer.Option("--jobs", metavar="N", help="How many cores to use; all by default.")]
ClusterFlag = Annotated[
    str | None, typer.Option("--cluster", metavar="ADDRESS", help="Play on the dask scheduler at this address.")
]
JsonFlag = Annotated[bool, typer.Option("--json", help="Print JSON.")]

# For commands whose answer does not depend on them, so that the flags of a `simulate` can be pasted whole.
IdleGames = Annotated[str | None, typer.Option("--games", hidden=True)]
IdleSeed = Annotated[str | None, typer.Option("--seed", hidden=True)]
IdleJobs = Annotated[str | None, typer.Option("--jobs", hidden=True)]
IdleCluster = Annotated[str | None, typer.Option("--cluster", hidden=True)]


def chosen_rules(rules: str | None, settings: list[str] | None, players: str | None) -> Rules:
    """The rules that --rules, --set and --players give together."""
    typed = [*(settings or ()), *([] if players is None else [f"players={players}"])]
    changes, base = parse_settings(typed), as_rules(rules)
    chosen = base.replace(**changes)
    for setting in typed:
        [(name, value)] = parse_settings([setting]).items()
        if value != changes[name]:
            warn(
                message(
                    "{setting} is not used, as {later} is given too.",
                    setting=setting,
                    later=f"{name}={written(changes[name])}",
                )
            )
        elif value != getattr(base, name) and (doubt := _idle(name, chosen)):
            warn(doubt)
    return chosen


def _idle(name: str, rules: Rules) -> Message | None:
    """Why an option can have no effect under the others, if so."""
    if name in ("partner_exempt", "partner_sings") and rules.players == 2:
        return message("{name} changes nothing with two players, as there is no partner.", name=name)
    if name in ("must_beat", "partner_exempt", "undertrump") and not rules.arrastre:
        return message("{name} changes nothing under arrastre=false, as any card may be played.", name=name)
    if name == "swap_seven" and not settings_of(rules).draws:
        return message("{name} changes nothing when all the cards are dealt, as no pinta is left to take.", name=name)
    return None
