"""The book's words and number formats. Its English is in `texts/`, and the catalogue knows each text by its key."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from string import Formatter
from typing import Any

from guinote.analysis.stats.estimates import Estimate
from guinote.engine.game.rules import Rules
from guinote.engine.messages import speaking, translations, with_marks
from guinote.engine.policy.naming import Side
from guinote.reports.study.grid import Setting, house

TEXTS = Path(__file__).parents[1] / "texts"
MATTERS = 0.005  # half a game in a hundred

# For each unit: the factor, the decimals, and the sign: "+" always, "-" when negative, "" never.
UNITS = {
    "rate": (100, 1, "-"),  # 87.5%
    "exact_rate": (100, 2, "-"),  # 87.55%
    "percent": (100, 0, "-"),  # 88%
    "gain": (100, 1, "+"),  # +1.2, in games of a hundred
    "size": (100, 1, ""),  # 1.2, likewise, where the sentence gives the direction
    "number": (1, 1, "-"),
    "signed": (1, 1, "+"),
    "fine": (1, 2, "-"),
    "fine_amount": (1, 2, ""),
    "signed_fine": (1, 2, "+"),
    "count": (1, 0, "-"),
    "signed_count": (1, 0, "+"),
}


def trend(estimate: Estimate, reference: float = 0, matters: float = MATTERS) -> str:
    """Which variant of a message the figure calls for: "up", "down", "same" (too near to matter) or "unclear"."""
    if reference - matters <= estimate.low and estimate.high <= reference + matters:
        return "same"
    if not estimate.excludes(reference):
        return "unclear"
    return "up" if estimate.value > reference else "down"


@cache
def catalogue(language: str) -> dict[str, Any]:
    """All the messages of a language, by file."""

    def worded(key: str, entry: Any) -> Any:
        if isinstance(entry, dict):
            return {name: worded(f"{key}.{name}", inner) for name, inner in entry.items()}
        return translations(language).pgettext(key, entry)

    return {path.stem: worded(path.stem, tomllib.loads(path.read_text("utf-8"))) for path in TEXTS.glob("*.toml")}


@dataclass(frozen=True)
class Voice(Formatter):
    """Says the messages of one language, looking for each in the narrowest of its scopes that has it.

    A message is a format string whose formats are units, as in "{gain:size}", or a table of variants of one.
    """

    language: str
    scopes: tuple[str, ...] = ("common",)
    variant: str = ""
    values: Mapping[str, object] = field(default_factory=dict)

    def within(self, name: str, variant: str = "", /, **values: object) -> "Voice":
        """A voice for one file of texts, or one table in this file, with a variant and values for all its messages."""
        inner = (f"{self.scopes[0]}.{name}", f"common.{name}") if len(self.scopes) > 1 else (name,)
        return replace(self, scopes=(*inner, *self.scopes), variant=variant, values={**self.values, **values})

    @property
    def anchor(self) -> str:
        """The name of the narrowest scope."""
        return self.scopes[0].rpartition(".")[2].replace("_", "-")

    def __call__(self, key: str, variant: str = "", /, **values: object) -> str:
        """The message `key`, filled in."""
        message = self.lookup(key)
        if isinstance(message, dict):
            message = message[variant or self.variant]
        return self.vformat(" ".join(message.split()), (), {**self.values, **values})

    def lookup(self, key: str) -> Any:
        """What the catalogue holds under a dotted key."""
        for scope in self.scopes:
            entry: Any = catalogue(self.language)
            for step in f"{scope}.{key}".split("."):
                entry = entry.get(step) if isinstance(entry, dict) else None
            if entry is not None:
                return entry
        raise KeyError(f"no message '{key}' under '{self.scopes[0]}' in {TEXTS}")

    def number(self, value: float, unit: str, *, short: bool = False) -> str:
        """A number as the language writes it. A `short` one has only the decimals that it needs, up to two more."""
        factor, decimals, signs = UNITS[unit]
        digits = f"{abs(value) * factor:,.{decimals + 2 * short}f}"
        if short:
            digits = digits.rstrip("0").rstrip(".")
        sign = "" if not signs or not digits.strip("0.") else "\N{MINUS SIGN}" if value < 0 else signs.strip("-")
        with speaking(self.language):
            number = sign + with_marks(digits)
        is_rate = unit in ("rate", "exact_rate", "percent")
        return catalogue(self.language)["common"]["percent"].format(number=number) if is_rate else number

    def interval(self, estimate: Estimate, unit: str) -> str:
        """An interval as "±0.2" where that says it, or else by its ends."""
        factor, decimals, _ = UNITS[unit]
        lopsided = abs(estimate.high + estimate.low - 2 * estimate.value)
        if lopsided * factor * 10**decimals > 1:
            return self("between", low=self.number(estimate.low, unit), high=self.number(estimate.high, unit))
        half = estimate.half_width * factor
        smallest = 10**-decimals
        return "±" + self.number(max(half, smallest), {0: "count", 1: "number", 2: "fine"}[decimals])

    def name(self, thing: object) -> str:
        """What a reader calls some rules, a side, a setting, or a list of them."""
        match thing:
            case Rules():
                return self("table_name", players=thing.players, rules=house(thing))
            case Side():
                return "+".join(
                    self("policy_name", each._strategy.mind.peek, name=each.name) for each in thing.policies
                )
            case Setting():
                return self("setting_name", side=thing.side, table=thing.rules)
            case [*several, last] if several:
                names = [self.name(each) for each in several]
                comma = "; " if any("," in name.partition("(")[0] for name in names) else ", "
                return self("list", several=comma.join(names), last=last)
            case [only]:
                return self.name(only)
        return str(thing)

    def format_field(self, value: Any, format_spec: str) -> str:
        """Write a value into a message. A unit followed by "±" adds the interval; a phrase words a gain's direction."""
        if not format_spec:
            return self.name(value)
        if format_spec in self.lookup("phrasings"):
            return self(f"phrasings.{format_spec}", trend(value), gain=value, spread=value.half_width)
        unit = format_spec.removesuffix("±")
        text = self.number(value.value if isinstance(value, Estimate) else value, unit)
        return text if unit == format_spec else f"{text} ({self.interval(value, unit)})"
