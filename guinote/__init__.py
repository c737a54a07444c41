"""Find out what works in Guiñote by playing millions of games.

The names in `__all__` are the whole public interface. Each is imported on first use, since most need numba or pandas.
"""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING as _TYPE_CHECKING

__version__ = "0.1.0"

_HOMES = {
    "InputError": "guinote.engine.errors",
    "InputWarning": "guinote.engine.errors",
    "Policy": "guinote.engine.language.policy",
    "Rules": "guinote.engine.rules",
    "legal_cards": "guinote._tricks",
    "policies": "guinote._catalogue",
    "rules": "guinote._catalogue",
    "trick_winner": "guinote._tricks",
}

if _TYPE_CHECKING:
    from guinote._catalogue import policies as policies
    from guinote._catalogue import rules as rules
    from guinote._tricks import legal_cards as legal_cards
    from guinote._tricks import trick_winner as trick_winner
    from guinote.engine.errors import InputError as InputError
    from guinote.engine.errors import InputWarning as InputWarning
    from guinote.engine.language.policy import Policy as Policy
    from guinote.engine.rules import Rules as Rules
else:
    __all__ = sorted(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'guinote' has no attribute {name!r}")
        return getattr(_import_module(_HOMES[name]), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
