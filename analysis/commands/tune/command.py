"""A better version of a policy: its params tuned and, if asked, its rules improved."""

from __future__ import annotations

import os
import textwrap
import time
from collections.abc import Iterable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from guinote.analysis.commands.distil.command import NAME_WIDTH, glossary, policy_path
from guinote.analysis.commands.tune.edits import Draft, Edit, ParamChange, Placing
from guinote.analysis.commands.tune.toml_writer import ancestors, rewritten
from guinote.analysis.output.destinations import replacing
from guinote.analysis.output.results import Result, Summary, frame_of, rounded, with_interval
from guinote.analysis.request import (
    FILE,
    POLICY,
    Arg,
    ClusterArg,
    GamesArg,
    JobsArg,
    RulesArg,
    SeedArg,
    as_given,
    command,
)
from guinote.analysis.stats.estimates import Estimate
from guinote.engine.compiler.recipe import split_overrides
from guinote.engine.errors import InputError, error_at
from guinote.engine.game.rules import as_rules
from guinote.engine.inputs.files import PathLike
from guinote.engine.inputs.spelling import parse_seed
from guinote.engine.messages import LANGUAGES, Message, message, say, speaking, with_marks
from guinote.engine.policy.naming import Side, SideLike, side
from guinote.engine.policy.policy import Policy
from guinote.engine.policy.sources import BUNDLED_NETS, PolicyText, find, from_file

if TYPE_CHECKING:
    import pandas as pd

    from guinote.analysis.output.charts import Chart

_USUAL_RIVALS = ("casual", "counter")

_CHANGES = {
    "added": message('added "{rule}"'),
    "dropped": message('dropped "{rule}"'),
    "moved": message('moved "{rule}"'),
}
_REMARKS = {
    "added": message("Added by tune: worth {worth} points of win rate."),
    "dropped": message("Dropped by tune: worth {worth} points of win rate."),
    "moved": message("Moved by tune: worth {worth} points of win rate."),
}


@dataclass(frozen=True, kw_only=True, repr=False)
class Tuning(Result):
    """The tuned `policy` and its `params`, with its `win_rate` against the rivals and its `gain` on the original's.

    `changes` tells what each change is worth beside the others. All is measured on games that chose nothing.
    """

    policy: Policy
    win_rate: Estimate
    gain: Estimate
    changes: Mapping[str, Estimate]
    _told: tuple[Message, ...] = ()  # the keys of `changes`, for any language

    @property
    def params(self) -> dict[str, int]:
        """The value of each param, changed or not."""
        return {name: param.value for name, param in self.policy._recipe.params.items()}

    def to_frame(self) -> pd.DataFrame:
        """A row for the worth of each change, and one for the gain of all together."""
        with speaking(LANGUAGES[0]):
            return frame_of(["change"], self._worth)

    @property
    def _worth(self) -> dict[str, Estimate]:
        worth = dict(zip(map(str, self._told or self.changes), self.changes.values(), strict=True))
        return {**worth, say("all changes"): self.gain}

    def _findings(self) -> dict[str, Any]:
        changes = [{"change": change, "worth": worth} for change, worth in self.changes.items()]
        findings = {"params": self.params, "changes": changes, "win_rate": self.win_rate, "gain": self.gain}
        return findings | {"against": [rival.name for rival in self._sides[2:]]}

    def _headline(self) -> str:
        name = self._sides[0].label
        if not self.changes:
            return say("No change to {name} held on fresh games, so it stays as it was.", name=name)
        points = rounded(self.gain, 100, signed=True)
        return (
            say("Tuning moves the win rate of {name} by {points} points.", name=name, points=points)
            if self.gain.low > 0
            else say(
                "Tuning moves the win rate of {name} by {points} points, which may be chance.", name=name, points=points
            )
        )

    def _provenance(self) -> str:
        return say(
            "Games against each rival: {games:,}. Rules: {rules}. Seed: {seed}.",
            games=self.games,
            rules=self.rules,
            seed=self.seed,
        )

    def _summary(self) -> Summary:
        rows = [[say("change"), say("worth (95% interval)")]]
        for change, worth in self._worth.items():
            first, *more = textwrap.wrap(change, NAME_WIDTH, subsequent_indent="  ")
            rows += [[first, with_interval(worth, 100, signed=True)], *([line, ""] for line in more)]
        notes = [
            say(
                "It wins {rate} of games against {rivals}.",
                rate=with_interval(self.win_rate, 100, "%"),
                rivals=", ".join(rival.label for rival in self._sides[2:]),
            )
        ]
        if not self.changes:
            return Summary(self._headline(), [], [*notes, say("More games can find smaller gains.")])
        notes.append(
            say("A change is worth the points of win rate lost by undoing it alone, on games that chose nothing.")
        )
        return Summary(self._headline(), rows, [*glossary(self.policy), *notes])

    def _chart(self) -> Chart:
        from guinote.analysis.output.charts import Forest

        return Forest(
            self._headline(),
            say("Points of win rate gained, with 95% intervals"),
            {change: {"": worth} for change, worth in self._worth.items()},
            number=lambda worth: with_marks(f"{100 * worth:+z.2f}"),
            tick=lambda worth: with_marks(f"{100 * worth:z.4g}"),
            reference=0,
        )


def _sides(given: SideLike | Iterable[SideLike]) -> list[Side]:
    return [side(given)] if isinstance(given, str) or not isinstance(given, Iterable) else list(map(side, given))


@command(
    message("Find better params for a policy, or better rules."),
    message(
        "Only changes that hold on fresh games are kept, and the file written keeps your comments. --games counts "
        "the games that measure the gain against each rival; the search grows with it."
    ),
)
def tune(
    policy: Annotated[SideLike, Arg(message("A bundled name or FILE.toml, with any overrides."), POLICY, as_given)],
    *,
    out: Annotated[PathLike | None, Arg(message("Where to write the tuned policy."), FILE, required=True)] = None,
    against: Annotated[
        SideLike | Iterable[SideLike] | None,
        Arg(
            message("A rival; repeatable. By default the policy itself, casual and counter."), POLICY, _sides, many=True
        ),
    ] = None,
    discover: Annotated[bool, Arg(message("Also try dropping, moving and adding rules."))] = False,
    rules: RulesArg = None,
    games: GamesArg = None,
    seed: SeedArg = None,
    jobs: JobsArg = None,
    cluster: ClusterArg = None,
) -> Tuning:
    """Find the best values for a policy's params and, with `discover`, better rules. Write it to `out`, if given.

    It plays `against` one rival or several: by default itself, `casual` and `counter`. The gain is measured in `games`
    games against each, and the effort of the search grows with that number.
    """
    original, seed, start = side(policy), parse_seed(seed), time.perf_counter()
    first = Draft(_subject(original, discover))
    rules, rivals, source = as_rules(rules), _rivals(original, against), _source(policy)
    import numpy as np

    from guinote.analysis.commands.tune.search import Trials, gain, improved
    from guinote.analysis.parallel.runner import Runner, games_to_play
    from guinote.engine.table import Table

    count = games_to_play(games, [Table(rules, (original, rival)) for rival in rivals])
    in_place = [source.path] if source.path and not source.nets else []
    with (
        nullcontext()
        if out is None
        else replacing(_checked(out, source, first.original), updates=in_place, backup=True) as temporary
    ):
        with Runner(jobs, cluster) as runner:
            trials = Trials(rules, rivals, count, runner, np.random.default_rng(seed), message("Measuring the gain"))
            draft = improved(first, trials, discover)
            (whole,) = trials.samples(first, [draft], count, seed)
            undone = trials.samples(draft, [draft.undone(edit) for edit in draft.edits], count, seed)
        worth = {
            edit: (-gain(sample)).between(-1, 1).estimate() for edit, sample in zip(draft.edits, undone, strict=True)
        }
        if out is not None and temporary:
            remarks = {edit.rule: _remark(draft, edit, worth[edit]) for edit in worth if isinstance(edit, Placing)}
            text = rewritten(source, draft.policy._recipe, remarks, Path(out).expanduser().parent)
            temporary.write_text(text, encoding="utf-8")
    tuned = replace(draft.policy, name=f"{draft.policy.name} (tuned)")
    told = {_told(draft, edit): worth[edit] for edit in sorted(worth, key=lambda edit: -worth[edit].value)}
    with speaking(LANGUAGES[0]):
        changes = {str(change): each for change, each in told.items()}
    return Tuning(
        policy=tuned,
        win_rate=whole.rate("after", "played").estimate(),
        gain=gain(whole).between(-1, 1).estimate(),
        changes=changes,
        _told=tuple(told),
        seed=seed,
        games=whole.games,
        rules=rules,
        _sides=(original, Side((tuned,)), *rivals),
        _seconds=time.perf_counter() - start,
    )


def _subject(whole: Side, discover: bool) -> Policy:
    policy, *partners = whole.policies
    if partners:
        raise InputError(message("{name} is a partnership. Tune one policy at a time.", name=whole.label))
    from guinote.analysis.commands.tune.search import tunable
    from guinote.engine.players.kinds import player_of

    if not player_of(policy).takes_rules:
        raise InputError(
            message(
                "{name} is written in Python, so it has no params or rules to tune. Name a TOML policy.",
                name=whole.label,
            )
        )
    if not discover and not tunable(policy) and policy._strategy.nets:
        raise InputError(
            message(
                "{name} picks its cards with a net, and has no params to tune. Look for rules to lay over it with "
                "--discover, or train the net further with `guinote train --from`.",
                name=whole.label,
            )
        )
    if not discover and not tunable(policy):
        raise InputError(
            message(
                "{name} has no params to tune. Add some under [params], such as `late = {{ value = 3, min = 1, max "
                "= 6 }}`, or look for better rules with --discover.",
                name=whole.label,
            )
        )
    return policy


def _rivals(original: Side, against: SideLike | Iterable[SideLike] | None) -> tuple[Side, ...]:
    if against is None:
        usual = [original, *map(side, _USUAL_RIVALS)]
        return tuple(rival for rival in usual if rival is original or rival.hash != original.hash)
    if not (rivals := tuple(_sides(against))):
        raise InputError(message("`against` is empty. Name at least one rival, or leave it out."))
    return rivals


def _source(policy: SideLike) -> PolicyText:
    """The text to rewrite. A policy that comes from no file is written out in full."""
    if isinstance(policy, str):
        return find(split_overrides(policy)[0], Path())
    return from_file(Path(policy)) if isinstance(policy, os.PathLike) else PolicyText("", "policy", "policy")


def _checked(out: PathLike, source: PolicyText, policy: Policy) -> PathLike:
    if not source.text and any(net.name not in BUNDLED_NETS for net in policy._recipe.nets):
        raise error_at(
            out,
            message(
                "{name} has a net whose file is not known, so it cannot be written out. Give the policy by its path.",
                name=policy.name,
            ),
        )
    target = os.path.realpath(os.path.expanduser(out))
    if any(parent.path and os.path.realpath(parent.path) == target for parent in ancestors(source)):
        raise error_at(
            out,
            message("{child} extends this file, so it must stay as it is. Choose another name.", child=source.where),
        )
    return policy_path(out)


def _verb(draft: Draft, edit: Placing) -> str:
    return "dropped" if edit.place is None else "added" if draft.is_new(edit.rule) else "moved"


def _told(draft: Draft, edit: Edit) -> Message:
    if isinstance(edit, ParamChange):
        return message(
            "set {name} to {value}, from {before}",
            name=edit.name,
            value=edit.value,
            before=draft.original._recipe.params[edit.name].value,
        )
    return _CHANGES[_verb(draft, edit)](rule=edit.name)


def _remark(draft: Draft, edit: Placing, worth: Estimate) -> str:
    return str(_REMARKS[_verb(draft, edit)](worth=with_interval(worth, 100, signed=True)))
