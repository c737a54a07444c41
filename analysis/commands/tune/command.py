"""A better version of a policy: its params tuned and, if asked, its rules improved."""

from __future__ import annotations

import os
import textwrap
import time
from collections.abc import Iterable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from guinote.analysis.commands.tune.edits import Draft, Edit, Placing, Setting
from guinote.analysis.commands.tune.param_search import tunable, with_best_params
from guinote.analysis.commands.tune.racing import Trials, gain
from guinote.analysis.commands.tune.rule_search import with_better_rules, without_idle_edits
from guinote.analysis.commands.tune.toml_writer import ancestors, rewritten
from guinote.analysis.output.destinations import replacing
from guinote.analysis.output.results import Result, Summary, frame_of, rounded, with_interval
from guinote.analysis.parallel.runner import Runner, games_to_play
from guinote.analysis.stats.estimates import Estimate
from guinote.engine.compiler.recipe import split_overrides
from guinote.engine.errors import InputError
from guinote.engine.game.rules import RulesLike, as_rules
from guinote.engine.inputs.files import PathLike
from guinote.engine.inputs.files_read import noting_reads
from guinote.engine.inputs.spelling import parse_seed
from guinote.engine.players.kinds import player_of
from guinote.engine.policy.naming import Side, SideLike, side
from guinote.engine.policy.policy import Policy
from guinote.engine.policy.sources import PolicyText, find, from_file
from guinote.engine.table import Table

if TYPE_CHECKING:
    import pandas as pd

    from guinote.analysis.output.charts import Chart

_USUAL_RIVALS = ("casual", "counter")
_LABEL_WIDTH = 60  # the names of found rules are long


@dataclass(frozen=True, kw_only=True, repr=False)
class Tuning(Result):
    """The tuned `policy` and its `params`, with its `win_rate` against the rivals and its `gain` on the original's.

    `changes` tells what each change is worth beside the others. All is measured on games that chose nothing.
    """

    policy: Policy
    win_rate: Estimate
    gain: Estimate
    changes: Mapping[str, Estimate]

    @property
    def params(self) -> dict[str, int]:
        """The value of each param, changed or not."""
        return {name: param.value for name, param in self.policy._recipe.params.items()}

    def to_frame(self) -> pd.DataFrame:
        """A row for the worth of each change, and one for the gain of all together."""
        return frame_of(["change"], self._worth)

    @property
    def _worth(self) -> dict[str, Estimate]:
        return {**self.changes, "all changes": self.gain}

    @property
    def _rivals(self) -> list[str]:
        return [rival.name for rival in self._sides[2:]]

    def _findings(self) -> dict[str, Any]:
        changes = [{"change": change, "worth": worth} for change, worth in self.changes.items()]
        findings = {"params": self.params, "changes": changes, "win_rate": self.win_rate, "gain": self.gain}
        return findings | {"against": self._rivals}

    def _headline(self) -> str:
        name = self._sides[0].name
        if not self.changes:
            return f"No change to {name} held on fresh games, so it stays as it was."
        doubt = "" if self.gain.low > 0 else ", which may be chance"
        return f"Tuning moves the win rate of {name} by {rounded(self.gain, 100, signed=True)} points{doubt}."

    def _provenance(self) -> str:
        return f"Games against each rival: {self.games:,}. Rules: {self.rules}. Seed: {self.seed}."

    def _summary(self) -> Summary:
        rows = [["change", "worth (95% interval)"]]
        for change, worth in self._worth.items():
            first, *more = textwrap.wrap(change, _LABEL_WIDTH, subsequent_indent="  ")
            rows += [[first, with_interval(worth, 100, signed=True)], *([line, ""] for line in more)]
        notes = [f"It wins {with_interval(self.win_rate, 100, '%')} of games against {', '.join(self._rivals)}."]
        if not self.changes:
            return Summary(self._headline(), [], [*notes, "More games can find smaller gains."])
        notes.append("A change is worth the points of win rate lost by undoing it alone, on games that chose nothing.")
        return Summary(self._headline(), rows, notes)

    def _chart(self) -> Chart:
        from guinote.analysis.output.charts import Forest

        return Forest(
            self._headline(),
            "Points of win rate gained, with 95% intervals",
            {change: {"": worth} for change, worth in self._worth.items()},
            number=lambda worth: f"{100 * worth:+z.2f}",
            tick=lambda worth: f"{100 * worth:z.4g}",
            reference=0,
        )


@noting_reads()
def tune(
    policy: SideLike,
    *,
    out: PathLike | None = None,
    against: SideLike | Iterable[SideLike] | None = None,
    discover: bool = False,
    rules: RulesLike = None,
    games: int | str | None = None,
    seed: int | str | None = None,
    jobs: int | None = None,
    cluster: Any = None,
) -> Tuning:
    """Find the best values for a policy's params and, with `discover`, better rules. Write it to `out`, if given.

    It plays `against` one rival or several: by default itself, `casual` and `counter`. The gain is measured in `games`
    games against each, and the effort of the search grows with that number.
    """
    original, seed, start = side(policy), parse_seed(seed), time.perf_counter()
    first = Draft(_subject(original, discover))
    rules, rivals, source = as_rules(rules), _rivals(original, against), _source(policy)
    count = games_to_play(games, [Table(rules, (original, rival)) for rival in rivals])
    in_place = [source.path] if source.path else []
    with nullcontext() if out is None else replacing(_checked(out, source), updates=in_place) as temporary:
        with Runner(jobs, cluster) as runner:
            trials = Trials(rules, rivals, count, runner, np.random.default_rng(seed), "Measuring the gain")
            draft = _improved(first, trials, discover)
            (whole,) = trials.samples(first, [draft], count, seed)
            undone = trials.samples(draft, [draft.undone(edit) for edit in draft.edits], count, seed)
        worth = {edit: (-gain(sample)).estimate() for edit, sample in zip(draft.edits, undone, strict=True)}
        if out is not None and temporary:
            remarks = {edit.rule: _remark(draft, edit, worth[edit]) for edit in worth if isinstance(edit, Placing)}
            text = rewritten(source, draft.policy._recipe, remarks, Path(out).expanduser().parent)
            temporary.write_text(text, encoding="utf-8")
    tuned = replace(draft.policy, name=f"{draft.policy.name} (tuned)")
    return Tuning(
        policy=tuned,
        win_rate=whole.rate("after", "played").estimate(),
        gain=gain(whole).estimate(),
        changes={_told(draft, edit): worth[edit] for edit in sorted(worth, key=lambda edit: -worth[edit].value)},
        seed=seed,
        games=whole.games,
        rules=rules,
        _sides=(original, Side((tuned,)), *rivals),
        _seconds=time.perf_counter() - start,
    )


def _improved(draft: Draft, trials: Trials, discover: bool) -> Draft:
    if discover:
        draft = with_better_rules(draft, trials)
    return without_idle_edits(with_best_params(draft, trials), trials)


def _subject(whole: Side, discover: bool) -> Policy:
    policy, *partners = whole.policies
    if partners:
        raise InputError(f"{whole.name} is a partnership. Tune one policy at a time.")
    if not player_of(policy).takes_rules:
        raise InputError(
            f"{whole.name} is written in Python, so it has no params or rules to tune. Name a TOML policy."
        )
    if not discover and not tunable(policy):
        raise InputError(
            f"{whole.name} has no params to tune. Add some under [params], such as "
            "`late = { value = 3, min = 1, max = 6 }`, or look for better rules with --discover."
        )
    return policy


def _rivals(original: Side, against: SideLike | Iterable[SideLike] | None) -> tuple[Side, ...]:
    if against is None:
        usual = [original, *map(side, _USUAL_RIVALS)]
        return tuple(rival for rival in usual if rival is original or rival.hash != original.hash)
    if isinstance(against, str) or not isinstance(against, Iterable):
        return (side(against),)
    if not (rivals := tuple(map(side, against))):
        raise InputError("`against` is empty. Name at least one rival, or leave it out.")
    return rivals


def _source(policy: SideLike) -> PolicyText:
    """The text to rewrite. A policy that comes from no file is written out in full."""
    if isinstance(policy, str):
        return find(split_overrides(policy)[0], Path())
    return from_file(Path(policy)) if isinstance(policy, os.PathLike) else PolicyText("", "policy", "policy")


def _checked(out: PathLike, source: PolicyText) -> PathLike:
    if Path(out).suffix.lower() == ".py":
        raise InputError(f"{out}: a tuned policy is TOML, not Python. End the name in .toml.")
    target = os.path.realpath(os.path.expanduser(out))
    if any(parent.path and os.path.realpath(parent.path) == target for parent in ancestors(source)):
        raise InputError(f"{out}: {source.where} extends this file, so it must stay as it is. Choose another name.")
    return out


def _verb(draft: Draft, edit: Placing) -> str:
    return "dropped" if edit.place is None else "added" if draft.is_new(edit.rule) else "moved"


def _told(draft: Draft, edit: Edit) -> str:
    if isinstance(edit, Setting):
        return f"set {edit.name} to {edit.value}, from {draft.original._recipe.params[edit.name].value}"
    return f'{_verb(draft, edit)} "{edit.name}"'


def _remark(draft: Draft, edit: Placing, worth: Estimate) -> str:
    return (
        f"{_verb(draft, edit).capitalize()} by tune: worth {with_interval(worth, 100, signed=True)} points of win rate."
    )
