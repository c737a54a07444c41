"""Find out what works in Guiñote by playing millions of games.

The names in `__all__` are the whole public interface. Each is imported on first use, since most need numba or pandas.
"""

import typing as _typing
from importlib import import_module as _import_module

__version__ = "0.1.0"

_HOMES = {
    "Estimate": "guinote.analysis.estimates",
    "InputError": "guinote.engine.errors",
    "InputWarning": "guinote.engine.errors",
    "Policy": "guinote.engine.language.policy",
    "Rules": "guinote.engine.rules",
    "ablate": "guinote.analysis.ablations",
    "advise": "guinote.analysis.advisers",
    "compare": "guinote.analysis.comparisons",
    "estimate": "guinote.analysis.frames",
    "legal_cards": "guinote._tricks",
    "policies": "guinote._catalogue",
    "report": "guinote.reports.book",
    "replay": "guinote.analysis.replays",
    "rules": "guinote._catalogue",
    "show": "guinote.analysis.shows",
    "simulate": "guinote.analysis.simulations",
    "tournament": "guinote.analysis.tournaments",
    "trick_winner": "guinote._tricks",
    "tune": "guinote.analysis.tuning",
    "what_if": "guinote.analysis.what_ifs",
}

if _typing.TYPE_CHECKING:
    from guinote._catalogue import policies as policies
    from guinote._catalogue import rules as rules
    from guinote._tricks import legal_cards as legal_cards
    from guinote._tricks import trick_winner as trick_winner
    from guinote.analysis.ablations import ablate as ablate
    from guinote.analysis.advisers import advise as advise
    from guinote.analysis.comparisons import compare as compare
    from guinote.analysis.estimates import Estimate as Estimate
    from guinote.analysis.frames import estimate as estimate
    from guinote.analysis.replays import replay as replay
    from guinote.analysis.shows import show as show
    from guinote.analysis.simulations import simulate as simulate
    from guinote.analysis.tournaments import tournament as tournament
    from guinote.analysis.tuning import tune as tune
    from guinote.analysis.what_ifs import what_if as what_if
    from guinote.engine.errors import InputError as InputError
    from guinote.engine.errors import InputWarning as InputWarning
    from guinote.engine.language.policy import Policy as Policy
    from guinote.engine.rules import Rules as Rules
    from guinote.reports.book import report as report
else:
    __all__ = sorted(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'guinote' has no attribute {name!r}")
        return getattr(_import_module(_HOMES[name]), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
