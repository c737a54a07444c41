"""What each of a policy's rules is worth."""

from __future__ import annotations

import time
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

from guinote.analysis.output.results import Result, Summary, frame_of, rounded, with_interval
from guinote.analysis.output.rule_names import shown, translation_notes
from guinote.analysis.request import ClusterArg, GamesArg, JobsArg, RulesArg, SeedArg, command, policy_arg
from guinote.analysis.stats.estimates import Estimate
from guinote.engine.errors import InputError
from guinote.engine.game.rules import as_rules
from guinote.engine.inputs.spelling import parse_seed
from guinote.engine.messages import in_context, message, say, with_marks
from guinote.engine.policy.naming import Side, SideLike, side
from guinote.engine.policy.policy import Policy, overlaid

if TYPE_CHECKING:
    import pandas as pd

    from guinote.analysis.experiments.experiment import Games
    from guinote.analysis.output.charts import Chart
    from guinote.analysis.stats.samples import Measures, Sample

_WATCHING = 20  # counting the rules in a game is about so many times slower than playing it

_REMARKS = {
    "never_fired": message("Never fired: {names:list}."),
    "never_changed": message("Never changed the card: {names:list}."),
    "better_dropped": message("Better dropped: {names:list}."),
}


@dataclass(frozen=True)
class Worth:
    """How often a rule `applies` and `changes` the card, as shares of decisions.

    Without it, a share of games is played otherwise (`games_changed`), and the win rate falls by `cost`.
    """

    applies: Estimate
    changes: Estimate
    games_changed: Estimate
    cost: Estimate


@dataclass(frozen=True, kw_only=True, repr=False)
class Ablation(Result):
    """The `worth` of each rule by name, in the policy's order. The intervals of the costs hold all at once."""

    worth: Mapping[str, Worth]

    @property
    def never_fired(self) -> list[str]:
        """The rules that were never seen to apply, and without which every game is the same."""
        return [name for name, worth in self.worth.items() if not worth.applies.value + worth.games_changed.value]

    def to_frame(self) -> pd.DataFrame:
        """A row for each rule, with the cost of dropping it as `value`, and how often it `applies` and `changes`."""
        return frame_of(["rule"], {name: worth.cost for name, worth in self.worth.items()}).assign(
            applies=[worth.applies.value for worth in self.worth.values()],
            changes=[worth.changes.value for worth in self.worth.values()],
            games_changed=[worth.games_changed.value for worth in self.worth.values()],
        )

    def _findings(self) -> dict[str, Any]:
        worth = [{"name": name, **vars(each)} for name, each in self.worth.items()]
        return {"worth": worth, "never_fired": self.never_fired}

    def _headline(self) -> str:
        policy = self._sides[0].label
        costs = {name: worth.cost for name, worth in self.worth.items() if worth.cost.low > 0}
        if not costs:
            return say("No rule of {name} is clearly worth anything on its own.", name=policy)
        best = max(costs, key=lambda name: costs[name].value)
        return say(
            '{name} owes most to "{rule}": {points} points of win rate.',
            name=policy,
            rule=shown(best),
            points=rounded(costs[best], 100),
        )

    def _provenance(self) -> str:
        return say("Rival: {rival}. {rest}", rival=self._sides[1].label, rest=super()._provenance())

    def _summary(self) -> Summary:
        rows = [
            [
                str(in_context("column", "rule")),
                str(in_context("column", "applies")),
                str(in_context("column", "changes card")),
                str(in_context("column", "cost of dropping it")),
            ]
        ]
        for name, worth in self.worth.items():
            cost = with_interval(worth.cost, 100, signed=True)
            rows.append([shown(name), _share(worth.applies), _share(worth.changes), cost])
        remarks = {
            "never_fired": self.never_fired,
            "never_changed": [n for n, w in self.worth.items() if w.applies.value and not w.games_changed.value],
            "better_dropped": [name for name, worth in self.worth.items() if worth.cost.high < 0],
        }
        notes = [
            str(_REMARKS[key](names=[f'"{shown(name)}"' for name in names])) for key, names in remarks.items() if names
        ]
        notes += [
            say("Shares are of the policy's decisions. Costs are points of win rate, with simultaneous 95% intervals."),
            *translation_notes(self.worth),
        ]
        if self._sides[0].policies[0]._strategy.nets:
            notes.append(
                say(
                    "Where no rule picks a card, the net does: a cost below zero means that the policy plays better "
                    "without that rule."
                )
            )
        return Summary(self._headline(), rows, notes)

    def _chart(self) -> Chart:
        from guinote.analysis.output.charts import Forest

        ranked = sorted(self.worth.items(), key=lambda entry: -entry[1].cost.value)
        return Forest(
            self._headline(),
            say("Points of win rate lost without the rule, with simultaneous 95% intervals"),
            {shown(name): {"": worth.cost} for name, worth in ranked},
            number=lambda cost: with_marks(f"{100 * cost:+z.2f}"),
            tick=lambda cost: with_marks(f"{100 * cost:z.4g}"),
            reference=0,
        )


@command(
    message("Measure what each of a policy's rules is worth."),
    message(
        "Shows how often each rule applies, how often it changes the card, and the win rate lost by dropping it. "
        "--games counts the games for each rule."
    ),
)
def ablate(
    policy: Annotated[SideLike, policy_arg(message("A bundled name or FILE.toml, with any overrides."))],
    *,
    against: Annotated[SideLike | None, policy_arg(message("The rival; by default the whole policy."))] = None,
    rules: RulesArg = None,
    games: GamesArg = None,
    seed: SeedArg = None,
    jobs: JobsArg = None,
    cluster: ClusterArg = None,
) -> Ablation:
    """Drop each `[[play]]` rule of a policy in turn, and play `games` games `against` a rival, by default itself."""
    whole = side(policy)
    subject, rival = _with_rules(whole), whole if against is None else side(against)
    from guinote.analysis.experiments.experiment import Experiment, run, wins
    from guinote.analysis.parallel.runner import Runner, games_to_play
    from guinote.engine.players.kinds import player_of
    from guinote.engine.queries.rule_usage import rule_usage
    from guinote.engine.table import Table

    table, seed, start = Table(as_rules(rules), (whole, rival)), parse_seed(seed), time.perf_counter()
    names = [play.name for play in subject._strategy.plays]
    lessened = [Side((overlaid(subject, {"without": [name]}, subject.name),)) for name in names]
    duels = [Experiment((table, Table(table.rules, (without, rival))), wins) for without in lessened]
    usages = [Experiment((table,), partial(_usage_of, rule), source=rule_usage) for rule in range(len(names))]
    count = games_to_play(games, [table])
    with Runner(jobs, cluster) as runner:
        watched = run(
            usages, min(count, player_of(subject).usual_games // _WATCHING), seed, runner, message("Watching the rules")
        )
        samples = run(duels, count, seed, runner, message("Dropping each rule"))
    return Ablation(
        worth=dict(zip(names, map(partial(_worth, len(names)), watched, samples), strict=True)),
        seed=seed,
        games=samples[0].games,
        rules=table.rules,
        _sides=table.sides,
        _seconds=time.perf_counter() - start,
    )


def _with_rules(whole: Side) -> Policy:
    policy, *partners = whole.policies
    if partners:
        raise InputError(message("{name} is a partnership. Ablate one policy at a time.", name=whole.label))
    if not policy._strategy.plays and policy._strategy.nets:
        raise InputError(
            message(
                "{name} picks its cards with a net, and has no [[play]] rules to drop. To see what rules add to a "
                'net, write them in a file with extends = "master" (or the net\'s path) and ablate that. For one '
                "decision, use `guinote spot`.",
                name=whole.label,
            )
        )
    from guinote.engine.players.kinds import player_of

    if not policy._strategy.plays or not player_of(policy).takes_rules:
        raise InputError(
            message("{name} has no [[play]] rules to drop. Name a TOML policy that has some.", name=whole.label)
        )
    if not player_of(policy).follows_rules:
        raise InputError(
            message(
                "{name} searches, so its rules choose no card. Ablate the policy that it extends.", name=whole.label
            )
        )
    return policy


def _usage_of(rule: int, usage: Games) -> Measures:
    return {"decisions": usage["decisions"], "applies": usage["applied"][rule], "changes": usage["changed"][rule]}


def _worth(family: int, usage: Sample, duel: Sample) -> Worth:
    return Worth(
        applies=usage.rate("applies", given="decisions").estimate(),
        changes=usage.rate("changes", given="decisions").estimate(),
        games_changed=duel.rate("differs_1").estimate(),
        cost=(duel.rate("won_0") - duel.rate("won_1")).between(-1, 1).estimate(family),
    )


def _share(rate: Estimate) -> str:
    return with_marks("<0.01%" if 0 < rate.value < 0.0001 else f"{rate.value:.2%}")
