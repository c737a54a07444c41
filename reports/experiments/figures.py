"""The figures of each report: those of its own experiment, and of its tips, survey, facts and positions."""

from collections.abc import Callable

from guinote.reports.experiments import deals, positions, sayings, skill, tips, worth
from guinote.reports.experiments.lab import Figures, Lab

EXPERIMENTS: dict[str, Callable[[Lab], Figures]] = {
    "primer": skill.primer,
    "hands": deals.hands,
    "cantar": worth.cantar,
    "swap": worth.swap,
    "counting": worth.counting,
    "ultimas": worth.ultimas,
    "vueltas": deals.leads_carried,
    "two": skill.two,
    "maxims": sayings.bundled_sayings,
    "problems": positions.three_games,
    "luck": skill.luck,
    "rules": skill.house_rules,
    "ladder": skill.ladder,
}


def figures_of(report: str, lab: Lab) -> Figures:
    own = EXPERIMENTS[report](lab) if report in EXPERIMENTS else {}
    return own | tips.figures_of(report, lab) | positions.figures_of(report, lab)
