"""The flags that commands share. Their values stay text, and are read by the functions that commands call."""

from typing import Annotated

import typer

from guinote.engine.game.rules import Rules, as_rules, parse_settings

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
    changes = parse_settings([*(settings or ()), *([] if players is None else [f"players={players}"])])
    return as_rules(rules).replace(**changes)
