"""Find out what works in Guiñote by playing millions of games.

The names in `__all__` are the whole public interface. Each is imported on first use, since most need numba or pandas.
"""

import typing as _typing
from importlib import import_module as _import_module

from guinote import _moved as _moved  # lets pickles of earlier versions load

__version__ = "0.2.0"

_HOMES = {
    "Ablation": "guinote.analysis.commands.ablate",
    "Advice": "guinote.analysis.commands.advise.result",
    "Book": "guinote.reports.book",
    "CARDS": "guinote.engine.game.card_arrays",
    "Comparison": "guinote.analysis.commands.compare",
    "Estimate": "guinote.analysis.stats.estimates",
    "Game": "guinote.analysis.commands.replay",
    "InputError": "guinote.engine.errors",
    "InputWarning": "guinote.engine.errors",
    "MeasureResult": "guinote.analysis.commands.questions.measure",
    "OpenEnding": "guinote.analysis.commands.advise.result",
    "Policy": "guinote.engine.policy.policy",
    "Review": "guinote.analysis.commands.review.result",
    "Reviews": "guinote.analysis.commands.review.habits",
    "Rules": "guinote.engine.game.rules",
    "SimulatedGame": "guinote.analysis.commands.show",
    "SpotResult": "guinote.analysis.commands.questions.spot_result",
    "Tournament": "guinote.analysis.commands.tournament.command",
    "Training": "guinote.analysis.commands.train.result",
    "Tuning": "guinote.analysis.commands.tune.command",
    "WhatIf": "guinote.analysis.commands.what_if.result",
    "ablate": "guinote.analysis.commands.ablate",
    "advise": "guinote.analysis.commands.advise.command",
    "batched": "guinote.engine.players.decorators",
    "card_array": "guinote.analysis.commands.simulate.card_array",
    "compare": "guinote.analysis.commands.compare",
    "declares": "guinote.engine.players.decorators",
    "env": "guinote.analysis.commands.env.command",
    "estimate": "guinote.analysis.stats.frames",
    "legal_cards": "guinote._tricks",
    "measure": "guinote.analysis.commands.questions.measure",
    "policies": "guinote._bundled",
    "replay": "guinote.analysis.commands.replay",
    "report": "guinote.reports.book",
    "review": "guinote.analysis.commands.review.command",
    "rules": "guinote._bundled",
    "serve": "guinote.web.server",
    "show": "guinote.analysis.commands.show",
    "simulate": "guinote.analysis.commands.simulate.command",
    "spot": "guinote.analysis.commands.questions.spot",
    "tournament": "guinote.analysis.commands.tournament.command",
    "train": "guinote.analysis.commands.train.command",
    "trick_winner": "guinote._tricks",
    "tune": "guinote.analysis.commands.tune.command",
    "what_if": "guinote.analysis.commands.what_if.command",
}

if _typing.TYPE_CHECKING:
    from guinote._bundled import policies as policies
    from guinote._bundled import rules as rules
    from guinote._tricks import legal_cards as legal_cards
    from guinote._tricks import trick_winner as trick_winner
    from guinote.analysis.commands.ablate import Ablation as Ablation
    from guinote.analysis.commands.ablate import ablate as ablate
    from guinote.analysis.commands.advise.command import advise as advise
    from guinote.analysis.commands.advise.result import Advice as Advice
    from guinote.analysis.commands.advise.result import OpenEnding as OpenEnding
    from guinote.analysis.commands.compare import Comparison as Comparison
    from guinote.analysis.commands.compare import compare as compare
    from guinote.analysis.commands.env.command import env as env
    from guinote.analysis.commands.questions.measure import MeasureResult as MeasureResult
    from guinote.analysis.commands.questions.measure import measure as measure
    from guinote.analysis.commands.questions.spot import spot as spot
    from guinote.analysis.commands.questions.spot_result import SpotResult as SpotResult
    from guinote.analysis.commands.replay import Game as Game
    from guinote.analysis.commands.replay import replay as replay
    from guinote.analysis.commands.review.command import review as review
    from guinote.analysis.commands.review.habits import Reviews as Reviews
    from guinote.analysis.commands.review.result import Review as Review
    from guinote.analysis.commands.show import SimulatedGame as SimulatedGame
    from guinote.analysis.commands.show import show as show
    from guinote.analysis.commands.simulate.card_array import card_array as card_array
    from guinote.analysis.commands.simulate.command import simulate as simulate
    from guinote.analysis.commands.tournament.command import Tournament as Tournament
    from guinote.analysis.commands.tournament.command import tournament as tournament
    from guinote.analysis.commands.train.command import train as train
    from guinote.analysis.commands.train.result import Training as Training
    from guinote.analysis.commands.tune.command import Tuning as Tuning
    from guinote.analysis.commands.tune.command import tune as tune
    from guinote.analysis.commands.what_if.command import what_if as what_if
    from guinote.analysis.commands.what_if.result import WhatIf as WhatIf
    from guinote.analysis.stats.estimates import Estimate as Estimate
    from guinote.analysis.stats.frames import estimate as estimate
    from guinote.engine.errors import InputError as InputError
    from guinote.engine.errors import InputWarning as InputWarning
    from guinote.engine.game.card_arrays import CARDS as CARDS
    from guinote.engine.game.rules import Rules as Rules
    from guinote.engine.players.decorators import batched as batched
    from guinote.engine.players.decorators import declares as declares
    from guinote.engine.policy.policy import Policy as Policy
    from guinote.reports.book import Book as Book
    from guinote.reports.book import report as report
    from guinote.web.server import serve as serve
else:
    __all__ = sorted(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'guinote' has no attribute {name!r}")
        from guinote.engine.inputs.arguments import checked

        return globals().setdefault(name, checked(getattr(_import_module(_HOMES[name]), name), __name__))

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
