"""Reads the pickles of 0.1 and 0.2, which name private classes by the modules that they were in.

An import hook answers for each such name that has gone: with today's public class, or else with a stand-in that only
holds the old attributes. A public class then passes its old state through `form_of`, and is built as from a new pickle.
"""

import sys
from collections.abc import Callable, Sequence
from functools import cache, partial
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType, SimpleNamespace
from typing import Any

import guinote
from guinote._pickles import Form, Pickled, chart_form, plain
from guinote.engine.messages import message, plural

_CHARTS = "Bars Forest Heat Lines Panels _percent _plain"
_PAGES = "Cards Code Column Fold Grouped Habit Link Page Section Sheet Stake Term"
# All that a pickle can name, by its module under `guinote`.
_NAMES_IN_0_1 = {
    "analysis.ablations": "Ablation Worth",
    "analysis.advice": "Advice OpenEnding",
    "analysis.charts": _CHARTS,
    "analysis.comparisons": "Comparison",
    "analysis.estimates": "Estimate",
    "analysis.pools": "WorkersLostError",
    "analysis.replays": "Game",
    "analysis.shows": "SimulatedGame",
    "analysis.tournaments": "Tournament",
    "analysis.tuning": "Tuning",
    "analysis.what_ifs": "Arm WhatIf",
    "engine.games": "Table",
    "engine.language.expressions": "Source",
    "engine.language.naming": "Side",
    "engine.language.policy": "Policy",
    "engine.language.python": "CallableChoice FileChoice",
    "engine.language.recipe": "Param Recipe Rule",
    "engine.language.syntax": "Mind",
    "engine.records": "Cante Deal Record Trick",
    "engine.referee": "PlayedDeal PlayedTrick",
    "engine.rules": "Rules",
    "reports.catalogue": "Voice",
    "reports.grid": "Setting",
    "reports.page": _PAGES,
}
_NAMES_IN_0_2 = {
    "analysis.commands.ablate": "Ablation Worth",
    "analysis.commands.advise.result": "Advice OpenEnding",
    "analysis.commands.compare": "Comparison",
    "analysis.commands.questions.measure": "MeasureGroup MeasureResult",
    "analysis.commands.questions.rare_parts": "Rarity",
    "analysis.commands.questions.spot_result": "Choice ExampleSpot SpotGroup SpotResult",
    "analysis.commands.replay": "Game",
    "analysis.commands.review.habits": "Habits Reviews",
    "analysis.commands.review.result": "Decision Review",
    "analysis.commands.show": "SimulatedGame",
    "analysis.commands.tournament.command": "Tournament",
    "analysis.commands.train.result": "Training",
    "analysis.commands.tune.command": "Tuning",
    "analysis.commands.what_if.result": "Arm WhatIf",
    **{f"analysis.output.charts.{name}": _CHARTS for name in ("chart", "forest", "heat", "lines", "panels")},
    "analysis.parallel.pools": "WorkersLostError",
    "analysis.stats.estimates": "Estimate",
    "engine.compiler.expressions": "Source",
    "engine.compiler.recipe": "Param Recipe Rule",
    "engine.compiler.syntax": "Mind",
    "engine.game.rules": "Rules",
    "engine.inputs.options": "Between CardPoints OneOf Truth",
    "engine.kernel.jit.cache": "CompilationError",
    "engine.nets.file": "parse_net",
    "engine.policy.naming": "Side",
    "engine.policy.policy": "Policy",
    "engine.policy.user_code": "CallableChoice FileChoice",
    "engine.records.format": "Cante Deal Record Trick",
    "engine.records.history": "Declaration PlayedDeal PlayedTrick",
    "engine.table": "Table",
    "reports.book": "Book",
    "reports.render.page": _PAGES,
    "reports.render.voice": "Voice",
    "reports.study.grid": "Setting",
    "reports.study.variants": "Setting",
}
_NAMES = {f"guinote.{module}": names.split() for module, names in (_NAMES_IN_0_1 | _NAMES_IN_0_2).items()}
_PACKAGES = {module.rsplit(".", depth)[0] for module in _NAMES for depth in (1, 2)}

# A result of 0.2 holds a message by its key.
_MESSAGES = {
    "advice.why.wins_now": message("{card} wins the game on the spot."),
    "advice.why.loses_now": message("{card} loses the game on the spot."),
    "advice.why.alone": message("With {card} your side {trick}."),
    "advice.why.and": message("With {card} your side {trick}, and {more}."),
    "advice.why.but": message("With {card} your side {trick}, but {more}."),
    "advice.why.takes": message("takes the trick"),
    "advice.why.gives": message("gives up the trick"),
    "advice.why.nearly_takes": message("nearly always takes the trick"),
    "advice.why.seldom_takes": message("hardly ever takes the trick"),
    "advice.why.takes_some": plural("takes the trick once in 10", "takes the trick {count} times in 10"),
    "advice.why.waits": message("puts off the win that {other} makes at once"),
    "advice.why.stays_alive": message("stays in the game that {other} loses at once"),
    "advice.why.breaks_veinte": message("breaks up a veinte"),
    "advice.why.breaks_cuarenta": message("breaks up the cuarenta"),
    "advice.why.keeps_veinte": message("keeps the veinte that {other} breaks up"),
    "advice.why.keeps_cuarenta": message("keeps the cuarenta that {other} breaks up"),
    "advice.why.spends_trump": message("spends a trump, unlike with {other}"),
    "advice.why.keeps_trump": message("saves a trump, unlike with {other}"),
    "advice.why.wins_more": message("wins more games than with {other} ({ours:.0%} against {theirs:.0%})"),
    "advice.why.wins_less": message("wins fewer games than with {other} ({ours:.0%} against {theirs:.0%})"),
    "advice.why.more_ultimas": message("wins the últimas more often than with {other} ({ours} in 10 against {theirs})"),
    "advice.why.fewer_ultimas": message(
        "wins the últimas less often than with {other} ({ours} in 10 against {theirs})"
    ),
    "advice.why.more": message("makes {points} points more in this deal than with {other}"),
    "advice.why.fewer": message("makes {points} points fewer in this deal than with {other}"),
    "advice.do.play": message("play {card}"),
    "advice.do.swap": message("swap the 7"),
    "advice.do.tute": message("declare the tute"),
    "advice.do.cuarenta": message("sing the cuarenta"),
    "advice.do.veinte": message("sing veinte in {suit}"),
    "review.passed_over": message("It could {deed}, and did not."),
    "tune.changes.set": message("set {name} to {value}, from {before}"),
    "tune.changes.added": message('added "{rule}"'),
    "tune.changes.dropped": message('dropped "{rule}"'),
    "tune.changes.moved": message('moved "{rule}"'),
}


def form_of(kind: str, state: Form) -> Form:
    """The old attributes of a public class, as its `_from_form` takes them today."""
    return _UPGRADES.get(kind, _plain)(state)


def _plain(value: Any) -> Any:
    """As `plain`, for objects whose attributes are those of another version."""
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    if type(value) in (list, tuple):
        return type(value)(map(_plain, value))
    if isinstance(value, Pickled | Exception | tuple) or not type(value).__module__.startswith("guinote."):
        return plain(value)
    state = _plain(vars(value))
    return plain(_MESSAGES[state["key"]](**state["values"])) if type(value).__name__ == "Message" else state


def policy_form(name: str, description: str, recipe: Any, function: Any) -> Form:
    """From the arguments with which an old pickle calls `Policy`."""

    def expression(source: Any) -> Form | None:
        if isinstance(source.where, str) and source.where == "by default":
            return None
        return {
            "text": source.text,
            "stated": vars(source).get("stated", False),
            "blind": sorted(vars(source).get("blind", ())),
        }

    if function is not None:
        state = vars(function)
        function = {"given": state["function"]} if "function" in state else state
    return {
        "name": name,
        "description": description,
        "settings": vars(recipe.mind)
        | {key: each for key, each in vars(recipe).items() if key in ("worlds", "rivals")},
        "sing": expression(recipe.sing),
        "swap": expression(recipe.swap),
        "params": _plain(dict(recipe.params)),
        "let": {key: expression(each) for key, each in recipe.lets.items()},
        "play": [
            {"name": rule.name, "when": expression(rule.when), "cards": expression(rule.cards), "picks": rule.picks}
            for rule in recipe.rules
        ],
        "nets": [(net.data, net.name) for net in vars(recipe).get("nets", ())],
        "python": function,
    }


def error_state(state: Form) -> Form:
    """An error has its words in its arguments too, so a message that is only a key can go."""
    return {name: each for name, each in state.items() if name != "_message" or hasattr(each, "text")}


def _game(state: Form) -> Form:
    def cards(numbers: list[int]) -> list[str]:
        return [guinote.CARDS[number] for number in numbers]

    def trick(old: Any) -> Form:
        cantes = [{"seat": each.seat, "suit": "oceb"[each.suit]} for each in old.cantes]
        return {"cards": cards(old.cards), "swap": old.swap, "cantes": cantes, "tute": old.tute}

    deals = [
        {
            "dealer": deal.recorded.dealer,
            "pinta": guinote.CARDS[deal.recorded.pinta],
            "hands": [cards(hand) for hand in deal.recorded.hands],
            "stock": cards(deal.recorded.stock),
            "tricks": [trick(each.recorded) for each in deal.tricks],
        }
        for deal in state["_deals"]
    ]
    record = state.get("_record") or {"format": 1, "rules": state["rules"].to_dict(), "deals": deals}
    origin = {name.lstrip("_"): _plain(state[name]) for name in ("seed", "game", "_sides", "_seconds") if name in state}
    return {
        "record": record,
        "rules": state["rules"].to_dict(),
        "reasons": list(state["_reasons"]),
        "warnings": (),
        **origin,
    }


def _book(state: Form) -> Form:
    pages = state["_pages"]
    blocks = [block for page in pages.values() for section in page.sections for block in section.blocks]
    charts = [each for each in (*(page.chart for page in pages.values()), *blocks) if hasattr(each, "axis")]
    return _plain({name: each for name, each in state.items() if name not in ("_pages", "_say")}) | {
        "reports": {name: dict(page.headlines) for name, page in pages.items()},
        "_answers": tuple(f"{vars(page).get('title') or f'{name}:'} {page.answer}" for name, page in pages.items()),
        "_language": state["_say"].language,
        "_first_chart": chart_form(type(charts[0]).__name__, vars(charts[0])) if charts else None,
    }


def _what_if(state: Form) -> Form:
    form = _plain(state)
    arms = (arm | {"edges": {}, "rules": form["rules"].replace(**arm["set"])} for arm in form["arms"])
    return form | {"arms": tuple(arms)}


_UPGRADES: dict[str, Callable[[Form], Form]] = {
    "Game": _game,
    "SimulatedGame": _game,
    "Book": _book,
    "WhatIf": _what_if,
}


class _StandIn:
    """Holds the attributes of an object whose class has gone."""

    def __setstate__(self, state: Form) -> None:
        vars(self).update(state.get("__dict__", state))  # pydantic wraps them


class _Voice(_StandIn):
    """The charts of a book write their numbers with this method."""

    def number(self, value: float, unit: str, *, short: bool = False) -> str:
        is_rate, signed = unit in ("rate", "exact_rate", "percent"), unit == "gain" or "signed" in unit
        decimals = 0 if short or unit == "percent" or "count" in unit else 2 if "fine" in unit else 1
        scale = 100 if is_rate or unit in ("gain", "size") else 1
        return f"{value * scale:{'+' * signed}.{decimals}f}{'%' * is_rate}"


class _Declaration:
    def __new__(cls, kind: str, suit: str | None) -> Any:
        return {"kind": kind, "suit": suit}


_SUCCESSORS: dict[str, Any] = {
    "Voice": _Voice,
    "Declaration": _Declaration,
    "WorkersLostError": OSError,
    "CompilationError": RuntimeError,
    "_percent": "{:.1%}".format,
    "_plain": "{:g}".format,
    "parse_net": lambda data, name: SimpleNamespace(data=data, name=name),
}
_RENAMED = {"Habits": "ReviewSummary"}  # public classes


@cache
def _stand_in(name: str) -> Any:
    return type(name, (_StandIn,), {"__module__": __name__})


def _old_name(module: str, name: str) -> Any:
    if name not in _NAMES.get(module, ()):
        raise AttributeError(f"module {module!r} has no attribute {name!r}")
    if (public := _RENAMED.get(name, name)) in guinote.__all__:
        return getattr(guinote, public)
    return _SUCCESSORS.get(name) or _stand_in(name)


class _OldModules(SourceFileLoader):
    """Runs today's module of that name, if there is one, and lets it answer for the names that it has lost."""

    def exec_module(self, module: ModuleType) -> None:
        if self.path:
            super().exec_module(module)
        vars(module).setdefault("__getattr__", partial(_old_name, module.__name__))
        if not hasattr(module, "__path__"):  # a package that has become a module
            for name in _NAMES:
                if name.startswith(f"{module.__name__}."):
                    sys.modules[name] = ModuleType(name)
                    vars(sys.modules[name])["__getattr__"] = partial(_old_name, name)


class _Finder:
    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, _: object = None) -> ModuleSpec | None:
        if name.count(".") < 2 or (name not in _NAMES and name not in _PACKAGES):
            return None
        spec = PathFinder.find_spec(name, path)
        if spec is None or spec.origin is None:
            return ModuleSpec(name, _OldModules(name, ""), is_package=True)
        spec.loader = _OldModules(name, spec.origin)
        return spec


sys.meta_path.insert(0, _Finder)
