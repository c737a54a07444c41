"""Maxims over whole games: each arm plays the unchanged baseline on the same shuffles."""

from collections.abc import Sequence
from dataclasses import dataclass

from guinote.analysis.experiments.experiment import Experiment, Games
from guinote.analysis.stats.estimates import Estimate
from guinote.analysis.stats.samples import Measures
from guinote.engine.table import Table
from guinote.reports.maxims.definition import Maxim
from guinote.reports.render.voice import MATTERS, trend
from guinote.reports.study.grid import Setting
from guinote.reports.study.lab import DETAIL, MINOR, Study

SHARE = 0.4  # intervals that hold together need more games than a lone one
SETTLED = ("true", "false", "small")  # the other verdicts are "undecided" and "inapplicable"


@dataclass(frozen=True)
class Trial:
    """A maxim in one setting: how often each arm wins, their difference, and how often they play differently."""

    setting: Setting
    tables: dict[str, Table]  # by arm
    follow: Estimate
    against: Estimate
    gain: Estimate
    differs: Estimate
    verdict: str


def trials(study: Study, maxims: Sequence[Maxim]) -> dict[Maxim, list[Trial]]:
    """Each maxim wherever it applies. The headline comes first: the first setting in which the arms ever differ.

    One that is a spot has its verdict from that, and gets few games in one setting.
    """
    cases = [(maxim, setting) for maxim in maxims for setting in _settings(study, maxim)]
    found = _family(study, [case for case in cases if case[0].decision], DETAIL / 2)
    found |= _family(study, [case for case in cases if not case[0].decision], DETAIL)
    order = sorted(found, key=lambda case: found[case].verdict == "inapplicable")
    ranked = {maxim: [case for case in order if case[0] is maxim] for maxim in maxims}
    first = [each[0] for maxim, each in ranked.items() if each and not maxim.decision]
    found |= _family(study, first, MINOR if all(maxim.bundled for maxim, _ in first) else SHARE)
    return {maxim: [found[case] for case in ranked[maxim]] for maxim in maxims}


def verdict(gain: Estimate, differs: Estimate, expect: str) -> str:
    """A maxim that expects no difference is false only if there surely is one that matters."""
    if not differs.value:
        return "inapplicable"
    if expect == "same":
        return "true" if trend(gain) == "same" else "false" if max(gain.low, -gain.high) > MATTERS else "undecided"
    return {"up": "true", "down": "false", "same": "small", "unclear": "undecided"}[trend(gain)]


def _settings(study: Study, maxim: Maxim) -> list[Setting]:
    grid = study.grid
    tables = sorted(filter(maxim.applies, grid.tables), key=lambda rules: rules.players != grid.lead.rules.players)
    if grid.shown:  # the first page has the others
        tables = [rules for rules in tables if rules.players == grid.lead.rules.players]
    settings = [Setting(rules, baseline) for rules in tables for baseline in reversed(maxim.arms)]
    if maxim.decision:
        return [] if grid.shown else settings[:1]
    # Compiling each table takes longer than a quick run's games on it.
    return settings[:1] if study.quick and maxim.bundled else settings


def _family(study: Study, cases: Sequence[tuple[Maxim, Setting]], share: float) -> dict[tuple[Maxim, Setting], Trial]:
    tables = {(maxim, setting): _tables(maxim, setting) for maxim, setting in cases}
    samples = study.run(dict(enumerate(Experiment(tuple(tables[case].values()), _both_arms) for case in cases)), share)
    found = {}
    for (maxim, setting), sample in zip(cases, samples.values(), strict=True):
        follow, against = sample.rate("follow"), sample.rate("against")
        gain, differs = (follow - against).estimate(len(cases)), sample.rate("differs").estimate()
        judged = verdict(gain, differs, maxim.expect)
        found[maxim, setting] = Trial(
            setting, tables[maxim, setting], follow.estimate(), against.estimate(), gain, differs, judged
        )
    return found


def _tables(maxim: Maxim, setting: Setting) -> dict[str, Table]:
    return {arm: setting.table(side) for arm, side in maxim.arms[setting.side].items()}


def _both_arms(follow: Games, against: Games) -> Measures:
    """Arms may play the same cards and still differ, by what they sing."""
    differs = (follow["fingerprint"] != against["fingerprint"]) | (follow["score_0"] != against["score_0"])
    return {"follow": follow["winner"] == 0, "against": against["winner"] == 0, "differs": differs}
