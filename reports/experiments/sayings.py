"""Maxims on trial: a spot by what it gains each time, and any maxim by whole games against its unchanged baseline."""

from collections.abc import Sequence

from guinote.analysis.experiments.experiment import Experiment, Games
from guinote.analysis.stats.estimates import Estimate
from guinote.analysis.stats.samples import Measures
from guinote.reports.experiments import tips
from guinote.reports.experiments.lab import DETAIL, DUEL, Figures, Lab, Setting
from guinote.reports.maxim_files import FOLDER, Maxim, read_maxim

MATTERS = 0.005  # half a game in a hundred


def bundled_sayings(lab: Lab) -> Figures:
    """What always following each gains, at the first table where it applies."""
    maxims = [read_maxim(path, path.stem, lab.lineup.sides) for path in sorted(FOLDER.glob("*.toml"))]
    found = {maxim.name: _trials(lab, maxim, _settings(lab, maxim)[:1], DETAIL / 4, len(maxims)) for maxim in maxims}
    return {name: trials[0]["gain"] for name, trials in found.items() if trials}


def on_trial(lab: Lab, maxim: Maxim, family: int) -> Figures:
    """A user's maxim, one of a `family` whose headlines hold together. Its headline is the first of its trials."""
    settings = _settings(lab, maxim)
    others = _trials(lab, maxim, settings, DETAIL, len(settings))
    first = next((place for place, trial in enumerate(others) if trial["differs"].value), 0)
    trials = [*_trials(lab, maxim, settings[first : first + 1], DUEL, family), *others[:first], *others[first + 1 :]]
    figures = {"claim": maxim.claim, "origin": maxim.origin, "text": maxim.text, "trials": trials, "exceptions": []}
    gains = {"": trials[0]["gain"]} if trials and trials[0]["differs"].value else {}
    if maxim.spot and settings:
        question = tips.Question(Setting(settings[0].rules, maxim.baseline or lab.lineup.decider.side), maxim.spot, 3)
        tips.price(lab, [question])
        found = tips.described(lab, question)
        figures["exceptions"] = found.get("exceptions", [])
        gains = {deal: found[deal] for deal in tips.DEALS if deal in found} or gains
    matters = 2 * MATTERS if maxim.spot else MATTERS
    verdicts = {deal: {"gain": gain, "verdict": verdict(gain, maxim.expect, matters)} for deal, gain in gains.items()}
    return figures | {"verdicts": verdicts or {"": {"gain": None, "verdict": "inapplicable"}}}


def verdict(gain: Estimate, expect: str, matters: float) -> str:
    """A maxim that expects no difference is false only if there surely is one that `matters`."""
    is_slight = max(gain.high, -gain.low) <= matters
    if expect == "same":
        return "true" if is_slight else "false" if max(gain.low, -gain.high) > matters else "undecided"
    return "small" if is_slight else "true" if gain.low > 0 else "false" if gain.high < 0 else "undecided"


def _settings(lab: Lab, maxim: Maxim) -> list[Setting]:
    return [Setting(rules, side) for rules in filter(maxim.applies, lab.lineup.tables) for side in maxim.arms]


def _trials(lab: Lab, maxim: Maxim, settings: Sequence[Setting], share: float, family: int) -> list[Figures]:
    experiments = {
        setting.key: Experiment(tuple(map(setting.table, maxim.arms[setting.side].values())), _both_arms)
        for setting in settings
    }
    return [
        {
            "setting": key.replace("/", ", "),
            "gain": (sample.rate("follow") - sample.rate("against")).estimate(family),
            "differs": sample.rate("differs").estimate(),
        }
        for key, sample in lab.run(experiments, share).items()
    ]


def _both_arms(follow: Games, against: Games) -> Measures:
    """Arms may play the same cards and still differ, by what they sing."""
    differs = (follow["fingerprint"] != against["fingerprint"]) | (follow["score_0"] != against["score_0"])
    return {"follow": follow["winner"] == 0, "against": against["winner"] == 0, "differs": differs}
