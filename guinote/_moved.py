"""Import hook for pickles: one names the module of each class in it, and those of version 0.1 have moved."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType

# Each old module that a pickle can name, and where its classes are now. All are under `guinote`.
_MOVED = {
    "analysis.ablations": ["analysis.commands.ablate"],
    "analysis.advice": ["analysis.commands.advise.result"],
    "analysis.charts": ["analysis.output.charts"],
    "analysis.comparisons": ["analysis.commands.compare"],
    "analysis.estimates": ["analysis.stats.estimates"],
    "analysis.pools": ["analysis.parallel.pools"],
    "analysis.replays": ["analysis.commands.replay"],
    "analysis.shows": ["analysis.commands.show"],
    "analysis.tournaments": ["analysis.commands.tournament.command"],
    "analysis.tuning": ["analysis.commands.tune.command"],
    "analysis.what_ifs": ["analysis.commands.what_if.result", "analysis.commands.what_if.command"],
    "engine.language": [],
    "engine.language.expressions": ["engine.compiler.expressions"],
    "engine.language.naming": ["engine.policy.naming"],
    "engine.language.policy": ["engine.policy.policy"],
    "engine.language.python": ["engine.policy.user_code"],
    "engine.language.recipe": ["engine.compiler.recipe"],
    "engine.language.syntax": ["engine.compiler.syntax"],
    "engine.referee": ["engine.records.referee", "engine.records.state"],
    "engine.rules": ["engine.game.rules"],
    "reports.catalogue": ["reports.render.voice"],
    "reports.page": ["reports.render.page"],
}


def _moved_class(old_module: str, name: str) -> object:
    """The class that had this name there."""
    for home in _MOVED[old_module.removeprefix("guinote.")] if name[0].isupper() else ():
        if found := getattr(import_module(f"guinote.{home}"), name, None):
            return found
    raise AttributeError(f"module {old_module!r} has no attribute {name!r}")


class _OldModules:
    """A finder and loader, asked last: only for what is no longer there."""

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        moved = name.startswith("guinote.") and name.removeprefix("guinote.") in _MOVED
        return ModuleSpec(name, self, is_package=True) if moved else None  # type: ignore[arg-type]

    def create_module(self, _: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__getattr__"] = lambda name: _moved_class(module.__name__, name)


sys.meta_path.append(_OldModules())
