"""The questions that the page asks, which are commands with fewer arguments, and their answers as it draws them.

A policy in a request is a bundled name or its own text, and rules are a table of options: neither is ever a file.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import tomlkit
from pydantic import BeforeValidator, Field

import guinote
from guinote.analysis.commands.advise.asking import asked
from guinote.analysis.output.rule_names import value_name
from guinote.analysis.request import Arg, command_of
from guinote.analysis.stats.estimates import Estimate
from guinote.engine import limits
from guinote.engine.errors import InputError, located, quoted
from guinote.engine.game.rules import OPTIONS, PRESETS, Rules, as_rules
from guinote.engine.inputs.schema import Schema, validated
from guinote.engine.inputs.spelling import parse_keys, parse_name, parse_whole
from guinote.engine.messages import LANGUAGES, language, message, plural, say
from guinote.engine.policy.naming import policy_from_text, side
from guinote.engine.policy.policy import Policy
from guinote.engine.policy.sources import BUNDLED
from guinote.engine.queries.features import worded
from guinote.engine.records.format import header_of, whole
from guinote.engine.records.positions import parse_position
from guinote.web.wording import DISTINCT_NAMES, field_name, in_words

Shown = dict[str, Any]

_CHARTED_ARMS = 9  # more are easier to read in the table


def _rules(given: object) -> Rules:
    return as_rules(given if isinstance(given, Mapping) else {"preset": given})


_bundled = partial(parse_name, known=BUNDLED, what="policy")

PageRules = Annotated[Any, BeforeValidator(_rules)]
Bundled = Annotated[str, BeforeValidator(_bundled)]
Count = Annotated[int, whole(0, limits.NUMBER)]


class OwnPolicy(Schema):
    name: Annotated[str, Field(pattern=r"^[a-z]{1,20}$")]
    text: str

    def read(self) -> Policy:
        return policy_from_text(self.text, self.name)


def _player(given: object) -> Policy | str:
    if not isinstance(given, Mapping):
        return _bundled(given)
    try:
        return validated(OwnPolicy, given, "").read()
    except InputError:
        raise InputError(message("The way of playing that you wrote has a fault, which is shown under it.")) from None


def _change(given: object) -> str:
    """An option and its values, or `rules` and presets: any other name would be taken for a file."""
    if not (isinstance(given, str) and (found := re.fullmatch(r"(\w+)=([\w,./:]+)", given))):
        raise InputError(message("Write what to change it to: one value, or several with commas between them."))
    if found[1] == "rules":
        return "rules=" + ",".join(parse_name(name, PRESETS, "preset") for name in found[2].split(","))
    return f"{parse_name(found[1], OPTIONS, 'option')}={found[2]}"


_READERS: dict[str, Callable[[object], object]] = {
    "rules": _rules,
    "games": partial(parse_whole, low=1, high=limits.JOB_GAMES),
    "changes": _change,
}


def _bar(label: str, rate: Estimate, change: Estimate | None = None) -> Shown:
    return {"label": in_words(label), "rate": rate.to_dict(), "change": change and change.to_dict()}


def _summary(result: Any) -> Shown:
    """The command's own words and table. The first sentence is the headline."""
    summary = result._summary()
    names = [*DISTINCT_NAMES, *(each.name.partition(":")[0] for each in result._sides)]
    headline, *rest = re.split(r"(?<=\.) (?=\D)", in_words(summary.headline, names), maxsplit=1)
    games = plural("From {count:,} game.", "From {count:,} games.", count=result.games)
    return {
        "headline": headline,
        "more": rest,
        "rows": [[in_words(cell, names) for cell in row] for row in summary.rows],
        "notes": [*filter(None, (in_words(note, names) for note in summary.notes)), str(games)],
        "examples": [],
    }


def _comparison(result: guinote.Comparison) -> Shown:
    rate, names = result.win_rate, [each.name for each in result._sides]
    rates = rate, Estimate(1 - rate.value, 1 - rate.high, 1 - rate.low)
    bars = [_bar(in_words(name, names), each) for name, each in zip(names, rates, strict=True)]
    return _summary(result) | {"charts": [(say("How often each wins"), bars)]}


def _what_if(result: guinote.WhatIf) -> Shown:
    """The edge is drawn as the better side's win rate, which is a half more."""
    measures = {
        "vueltas": (say("Games that go to vueltas"), 0),
        "mano_wins": (say("Games won by the side that leads first"), 0),
        "edge": (say("Wins against the weaker player"), 0.5),
    }
    charts = []
    for measure, (title, base) in measures.items() if len(result.arms) <= _CHARTED_ARMS else ():
        levels = ((arm, arm.levels[measure]) for arm in result.arms)
        rates = ((arm, Estimate(each.value + base, each.low + base, each.high + base)) for arm, each in levels)
        charts.append((title, [_bar(str(arm), rate, arm.changes[measure] if arm.set else None) for arm, rate in rates]))
    return _summary(result) | {"charts": charts}


def _spot(result: guinote.SpotResult) -> Shown:
    """Its examples are shown as cards, in place of their TOML, and the conditions of its exceptions in words."""

    def bars(choices: Sequence[Any]) -> list[Shown]:
        return [_bar(name, each.win_rate) for name, each in zip(result._names(), choices, strict=True) if each.win_rate]

    examples = []
    for example in (each for each in result.examples if each.plays):
        position = example.position
        last = position.get("tricks", [""])[-1].split()
        examples.append(
            {
                "hand": position["hand"].split(),
                "table": last[: len(last) % result.rules.players],
                "trump": position["pinta"][-1],
                "plays": list(zip(result._names(), example.plays, strict=True)),
            }
        )
    charts = [(say("Games won with each choice"), bars(result.choices))] if bars(result.choices) else []
    shown = _summary(replace(result, examples=()))
    for each in result.exceptions:
        clause = str(worded(each.when))
        charts.append((say("But when {condition}", condition=clause), bars(each.choices)))
        shown["rows"] = [[label.replace(f"`{each.when}`", clause), *cells] for label, *cells in shown["rows"]]
    return shown | {"charts": charts, "examples": examples}


def _event(result: guinote.Event) -> Shown:
    """The formats go from the shortest, each with how long it takes."""
    bars = []
    for each in sorted(result.formats, key=lambda each: each.games.value):
        length = plural("{format}: about {count} game", "{format}: about {count} games")
        bars.append(_bar(str(length(format=each, count=round(each.games.value))), each.best_wins))
    return _summary(result) | {"charts": [(say("How often the best pair wins the event"), bars)]}


class QuestionKind(NamedTuple):
    """The arguments of a command that the page offers besides `rules` and `games`, and how its result is drawn."""

    offered: tuple[str, ...]
    shown: Callable[[Any], Shown]


QUESTIONS = {
    "spot": QuestionKind(("when", "choices", "declare", "by", "policy"), _spot),
    "what_if": QuestionKind(("changes", "policy", "weaker"), _what_if),
    "compare": QuestionKind(("a", "b", "unit"), _comparison),
    "event": QuestionKind(("pairs",), _event),
}


def _args(kind: str) -> dict[str, Arg]:
    args = command_of(getattr(guinote, kind)).args
    return {name: args[name] for name in (*QUESTIONS[kind].offered, "games", "rules") if name in args}


def controls(kind: str) -> list[Shown]:
    """For each argument but the rules, what a form needs to ask for it."""
    return [
        {
            "name": name,
            "label": field_name(name) or name,
            "player": arg.read is side,
            "choices": [(each, value_name(each)) for each in arg.choices],
        }
        for name, arg in _args(kind).items()
        if name != "rules"
    ]


class PageQuestion:
    """One of `QUESTIONS`, with its arguments checked as far as can be without playing."""

    def __init__(self, kind: str, asked: Mapping[str, Any]) -> None:
        self._command, args, self._given = command_of(getattr(guinote, kind)), _args(kind), dict[str, Any]()
        values: dict[str, Any] = {"rules": {}, **parse_keys(asked, args)}
        for name, value in values.items():
            arg = args[name]
            read = _player if arg.read is side else _READERS.get(name, partial(_plain_value, arg))
            with located(name if arg.read is not side else ""):
                self._given[name] = (
                    [*map(read, value if isinstance(value, list) else [value])] if arg.many else read(value)
                )
        for name, arg in args.items():
            if arg.required and name not in self._given:
                raise InputError(message("“{field}” is missing.", field=field_name(name)))

    def answer(self, jobs: int | None) -> Any:
        return self._command.run(self._given | {"jobs": jobs})

    @property
    def line(self) -> str:
        """A policy of the user's own is named as the file that the page downloads."""
        given = {name: f"{each.name}.toml" if isinstance(each, Policy) else each for name, each in self._given.items()}
        return self._command.line(given | {"lang": None if language() == LANGUAGES[0] else language()})


def _plain_value(arg: Arg, value: object) -> object:
    if not isinstance(value, str | int):
        raise InputError(message("{given} is neither a text nor a number.", given=quoted(value)))
    return parse_name(value, arg.choices, arg.name) if arg.choices else arg.checked(value)


class PositionForm(Schema):
    """The keys of a position from memory."""

    rules: PageRules = Rules()
    trick: Count
    hand: str
    pinta: str
    table: str | None = None
    gone: str | None = None
    score: list[Count] | None = None
    vueltas: bool | None = None
    leader: Literal["partner"] | None = None
    sung: str | None = None
    lacks: dict[str, str] | None = None

    def to_dict(self) -> dict[str, Any]:
        return {"rules": header_of(self.rules)["rules"], **self.model_dump(exclude={"rules"}, exclude_none=True)}

    def check(self) -> None:
        """Refuse one that cannot have happened, naming the facts that clash as the form does."""
        if self.vueltas and max(self.score or [0]) >= self.rules.target:
            raise InputError(message("With {target} points the game is already won.", target=self.rules.target))
        try:
            asked(parse_position(self.to_dict(), "", {}, Path()), "", None)
        except InputError as error:
            if not (keys := re.findall(r"`(\w+)", str(error).partition(". ")[0])):
                raise
            facts = [say("“{text}”", text=name) for name in dict.fromkeys(map(field_name, keys)) if name]
            clash = message("No deal fits what you have put in {facts:and}. Change one, or leave it out.", facts=facts)
            counting = message("Points are those of the whole game, with the cantes; to buenas, add the malas.")
            raise InputError(f"{clash} {counting}" if "score" in keys else clash) from None

    def to_toml(self) -> str:
        """A line for each key, as people write them."""
        document = tomlkit.document()
        for key, value in self.to_dict().items():
            if isinstance(value, dict):
                (table := tomlkit.inline_table()).update(value)
            document[key] = table if isinstance(value, dict) else value
        return document.as_string()
