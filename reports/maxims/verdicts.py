"""Putting maxims to the test: each arm plays the unchanged baseline on the same shuffles."""

from collections.abc import Sequence
from dataclasses import dataclass

from guinote.analysis.experiments.experiment import Experiment, Games
from guinote.analysis.stats.estimates import Estimate
from guinote.analysis.stats.samples import Measures
from guinote.engine.table import Table
from guinote.reports.maxims.definition import Maxim
from guinote.reports.render.voice import MATTERS, trend
from guinote.reports.study.grid import Setting
from guinote.reports.study.lab import DETAIL, Study

SHARE = 0.6  # intervals that hold together need more games than a lone one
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
    """Each maxim wherever it applies. The headline comes first: the first setting in which the arms ever differ."""
    found = _family(study, [(maxim, setting) for maxim in maxims for setting in _settings(study, maxim)], 0.8 * DETAIL)
    order = sorted(found, key=lambda case: found[case].verdict == "inapplicable")
    cases = {maxim: [case for case in order if case[0] is maxim] for maxim in maxims}
    found |= _family(study, [each[0] for each in cases.values() if each], SHARE)
    return {maxim: [found[case] for case in cases[maxim]] for maxim in maxims}


def verdict(gain: Estimate, differs: Estimate, expect: str) -> str:
    """A maxim that expects no difference is false only if there surely is one that matters."""
    if not differs.value:
        return "inapplicable"
    if expect == "same":
        return "true" if trend(gain) == "same" else "false" if max(gain.low, -gain.high) > MATTERS else "undecided"
    return {"up": "true", "down": "false", "same": "small", "unclear": "undecided"}[trend(gain)]


def _settings(study: Study, maxim: Maxim) -> list[Setting]:
    tables = list(filter(maxim.applies, study.grid.tables))
    settings = [Setting(rules, baseline) for rules in tables for baseline in reversed(maxim.arms)]
    # Compiling each table takes longer than a quick run's games on it.
    return settings[:1] if study.quick and maxim.bundled else settings


def _family(study: Study, cases: Sequence[tuple[Maxim, Setting]], share: float) -> dict[tuple[Maxim, Setting], Trial]:
    tables = {(maxim, setting): _tables(maxim, setting) for maxim, setting in cases}
    samples = study.run({case: Experiment(tuple(tables[case].values()), _both_arms) for case in cases}, share)
    found = {}
    for (maxim, setting), sample in samples.items():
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
