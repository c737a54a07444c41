"""From figures to Markdown. A template gives advice or a reason only inside a check, which the figures may fail."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from itertools import count
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, UndefinedError
from markupsafe import Markup

from guinote.analysis.output.charts import Chart, Heat
from guinote.analysis.output.escaping import as_markdown, fenced
from guinote.analysis.output.rule_names import change_name, player_name, rules_name, shown, value_name
from guinote.analysis.stats.estimates import Estimate
from guinote.engine.game.rules import Rules
from guinote.engine.messages import LANGUAGES, language, plural, say, translated, with_marks
from guinote.engine.queries.features import worded
from guinote.reports import APPENDIX, CHAPTERS, NAMES, chapters
from guinote.reports.charts import CHARTS, card_words, picture, signed
from guinote.reports.site import SIGNATURE, opening

FORMAT = 1
FIGURES = "figures.json"
SLIGHT = 0.01  # a difference of win rates that hardly matters

Reports = Mapping[str, Mapping[str, Any]]  # for each report, `about` how it was measured, and its `figures`


def dumped(reports: Reports) -> str:
    """The file of figures, a line for each, from which a book is written in any language without playing a game."""

    def rounded(estimate: Estimate) -> dict[str, float]:
        return {end: round(number, 5) for end, number in estimate.to_dict().items()}

    text = json.dumps({"format": FORMAT, "reports": reports}, default=rounded, ensure_ascii=False, indent=0)
    return re.sub(r'\{\n("value": \S+)\n("low": \S+)\n("high": \S+)\n\}', r"{\1 \2 \3}", text) + "\n"


def loaded(text: str) -> Reports:
    return json.loads(text, object_hook=lambda it: Estimate(**it) if it.keys() == {"value", "low", "high"} else it)[
        "reports"
    ]


def is_sound(tip: Mapping[str, Any], expect: str) -> bool:
    """Whether a tip is borne out: see `claims.toml`."""
    gain = tip["gain"]
    if expect == "same":
        sizes = (max(each["gain"].low, -each["gain"].high) for each in tip["exceptions"])
        return max(gain.high, -gain.low, *sizes) <= SLIGHT
    second, learners = tip.get("second"), tip["learners"].values()
    return gain.low > 0 and (not second or second.value > 0) and any(each.low > 0 for each in learners)


def is_clear(position: Mapping[str, Any]) -> bool:
    """Whether every card but those of the answer is clearly worse than the best."""
    return all(cost.low > 0 for card, cost in position["costs"].items() if card not in position["answer"].split())


def wins(gain: Estimate | float) -> str:
    """The size of a gain in games of a hundred, rounded to what matters."""
    size = 100 * abs(gain.value if isinstance(gain, Estimate) else gain)
    return with_marks(f"{size:.0f}" if size >= 9.95 else f"{size:.1f}")


def percent(rate: Estimate | float, decimals: int = 0) -> str:
    number = with_marks(f"{100 * (rate.value if isinstance(rate, Estimate) else rate):.{decimals}f}")
    return say("{number}%", number=number)


def interval(estimate: Estimate, *, rate: bool = False) -> Markup:
    """A gain, or a `rate`, with its interval in small print."""
    ends = (with_marks(f"{100 * end:.1f}") if rate else signed(end) for end in (estimate.low, estimate.high))
    span = say("{low} to {high}", low=next(ends), high=next(ends))
    return Markup("{} <small>({})</small>").format(percent(estimate, 1) if rate else signed(estimate.value), span)


def _how_often(turns: float) -> str:
    """For one side, which meets half the turns of a game."""
    if turns >= 4 / 3:
        return str(plural("about once a game", "about {count} times a game", count=round(turns / 2)))
    return say("about one game in {count:,.0f}", count=round(2 / turns, -(turns < 0.05)))


@cache
def _environment(language: str) -> Environment:
    """A language that lacks a template has the English one. Every value is escaped as Markdown."""
    environment = Environment(
        loader=FileSystemLoader([chapters.FOLDER / each for each in (language, LANGUAGES[0])]),
        undefined=StrictUndefined,
        autoescape=True,
        finalize=lambda value: value if isinstance(value, Markup) else Markup(as_markdown(str(value))),
        lstrip_blocks=True,
        trim_blocks=True,
    )
    environment.filters |= {
        "wins": wins,
        "percent": percent,
        "interval": interval,
        "card": card_words,
        "count": lambda number: with_marks(f"{getattr(number, 'value', number):,.0f}"),
        "translated": translated,
        "change": change_name,
        "rule": shown,
        "player": player_name,
        "setting": _setting_name,
        "sentence": lambda text: f"{text[0].upper()}{text[1:]}.",
        "excepted": _exception,
        "code": lambda text: Markup(fenced(text)),
    }
    return environment


@dataclass
class Page:
    """One page as it is written. It gathers its `images`, the checks `asked` for, and those `unmet`."""

    name: str
    about: Mapping[str, Any]
    figures: Mapping[str, Any]
    is_free: Callable[[str], bool]
    images: dict[str, str] = field(default_factory=dict)
    asked: set[str] = field(default_factory=set)
    unmet: set[str] = field(default_factory=set)
    charts: list[Chart] = field(default_factory=list)
    problems: int = 0

    def text(self, **more: object) -> str:
        tools = {name: getattr(self, name) for name in ("holds", "tip", "gain", "chart", "image", "example", "problem")}
        template = _environment(language()).get_template(f"{self.about['template']}.md")
        values = {"f": self.figures, "about": self.about, "rules": self._rules, "drawn": self.drawn, **tools, **more}
        return re.sub(r"\n{3,}", "\n\n", template.render(values)).strip()

    @property
    def _rules(self) -> Rules:
        return Rules(**self.about["rules"])

    def holds(self, *names: str) -> bool:
        """Whether all these tips and claims of `claims.toml` are borne out. One about a missing figure is not."""
        unmet = {name for name in names if not self._holds(name)}
        self.asked |= {*names}
        self.unmet |= unmet
        return not unmet

    def _holds(self, name: str) -> bool:
        if name in chapters.tips():
            tip = self.figures.get("tips", {}).get(name)
            return tip is not None and is_sound(tip, chapters.tips()[name].get("expect", "better"))
        check = _environment(LANGUAGES[0]).compile_expression(chapters.claims()[self.name]["claims"][name], False)
        try:
            return bool(check(f=self.figures, rules=self._rules))
        except UndefinedError:
            return False

    def tip(self, *names: str, caller: Callable[[], str], brief: bool = False) -> Markup:
        """A paragraph of advice, with the first tip's gain and any exceptions; or, if a check fails, plain figures."""
        found = {name: tip for name in names if (tip := self.figures.get("tips", {}).get(name))}
        if not self.holds(*names):
            lines = (
                f"{as_markdown(translated(chapters.tips()[name]['label']))}: {interval(tip['gain'])}.\n\n"
                for name, tip in found.items()
            )
            return Markup("".join(lines))
        gains = [tip for name, tip in found.items() if chapters.tips()[name].get("expect") != "same" and not brief]
        notes = [f"{signed(tip['gain'].value)}, {_how_often(tip['arises'].value)}." for tip in gains[:1]]
        notes += [_exception(each) for tip in gains for each in tip["exceptions"]]
        small = f" <small>{as_markdown(' '.join(notes))}</small>" if notes else ""
        return Markup(f"{caller().strip()}{small}\n\n")

    def gain(self, name: str) -> str:
        return wins(self.figures["tips"][name]["gain"])

    def chart(self, name: str, figures: Mapping[str, Any] | None = None) -> Markup:
        chart = CHARTS[name](self.figures if figures is None else figures)
        cells = ((" / ".join(filter(None, names)), estimate) for *names, estimate in chart.points())
        points = [f"{cell}: {chart.number(estimate.value)}" for cell, estimate in cells]
        if not points:
            return Markup()
        self.charts.append(chart)
        axes = f" ({chart.y_axis} / {chart.x_axis})" if isinstance(chart, Heat) else ""
        return self.image(chart.svg(), f"{chart.title}{axes}. {'; '.join(points)}")

    def image(self, svg: str, description: str) -> Markup:
        names = (f"{self.name}-{number}.svg" for number in count(1))
        name = next(name for name in names if name not in self.images and self.is_free(name))
        self.images[name] = svg
        return Markup(f"![{as_markdown(description)}]({name})")

    def drawn(self, position: Mapping[str, Any], *, table: bool = True, priced: bool = True) -> Markup:
        """A position's picture, after what it cannot show."""
        hand, cards = ([*map(card_words, position.get(key, "").split())] for key in ("hand", "table"))
        told = say("Your hand: {hand:list}. On the table: {cards:list}.", hand=hand, cards=cards or ["—"])
        if position["pinta"][0].isdigit():
            told += " " + say("Pinta: {card}.", card=card_words(position["pinta"]))
        if score := position.get("score"):
            told += " " + say("We have {ours}, and they {theirs}.", ours=score[0], theirs=score[1])
        if priced:
            told += "".join(
                f" {card_words(card)}: {signed(-cost.value)}." for card, cost in position.get("costs", {}).items()
            )
        image = self.image(picture(position, self._rules.players, table=table, priced=priced), told)
        return Markup(f"*{as_markdown(_situation(position, self._rules))}*\n\n{image}") if table else image

    def example(self, name: str, caller: Callable[[], str]) -> Markup:
        """A position with its prices, and the reason if its answer is clear."""
        position, reason = self._position(name, caller)
        return Markup(f"{self.drawn(position)}\n\n{reason}\n\n" if position else "")

    def problem(self, name: str, caller: Callable[[], str]) -> Markup:
        """Likewise, with the answer folded away. One with no clear answer is not set."""
        position, reason = self._position(name, caller)
        if not reason:
            return Markup()
        self.problems += 1
        question, answer = self.drawn(position, priced=False), self.drawn(position, table=False)
        fold = f"<details><summary>{say('Answer')}</summary>\n\n{answer}\n\n{reason}\n\n</details>"
        return Markup(f"### {say('Problem {number}', number=self.problems)}\n\n{question}\n\n{fold}\n\n")

    def _position(self, name: str, reason: Callable[[], str]) -> tuple[Mapping[str, Any], str]:
        position = self.figures.get("positions", {}).get(name, {})
        self.asked.add(name)
        if position and is_clear(position):
            return position, reason().strip()
        self.unmet.add(name)
        return {**position, "answer": ""} if position else {}, ""


def _exception(exception: Mapping[str, Any]) -> str:
    gain, condition = exception["gain"], worded(exception["when"])
    if gain.value > 0:
        return say("It gains {wins} when {condition}.", wins=wins(gain), condition=condition)
    return say("But it costs {wins} when {condition}.", wins=wins(gain), condition=condition)


def _situation(position: Mapping[str, Any], rules: Rules) -> str:
    trick, draws = position["trick"], 40 // rules.players - rules.hand_size
    deal = say("Vueltas, trick {number}.", number=trick) if position.get("vueltas") else None
    parts = [deal or say("First deal, trick {number}.", number=trick)]
    parts += [say("This is the last draw.")] * (trick == draws) + [say("Nothing is left to draw.")] * (trick > draws)
    if "gone" in position:  # such a position names every card played
        seen = " ".join(position.get(key, "") for key in ("gone", "hand", "table")).split()
        out = [card for card in (f"{number}o" for number in (1, 3, 12, 10, 11, 7, 6, 5, 4, 2)) if card not in seen]
        parts.append(say("Trumps still out: {cards:and}.", cards=map(card_words, out)))
    return " ".join([*parts, say("Which card?") if position.get("table") else say("You lead.")])


@dataclass
class Edition:
    """A book in the language in force: its `files` of Markdown and SVG, and its `pages` in order.

    `editions` are links to its other languages: the folder of each, by its name.
    """

    reports: Reports
    editions: Mapping[str, str] = field(default_factory=dict)
    figures_file: str = FIGURES
    is_free: Callable[[str], bool] = bool  # whether an image may have this name
    pages: dict[str, Page] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        names = [
            *(name for name in NAMES if name in self.reports),
            *(name for name in self.reports if name not in NAMES),
        ]
        pages = {name: Page(name, **self.reports[name], is_free=self.is_free) for name in names}
        texts = {name: page.text() for name, page in pages.items()}
        about = {**pages[names[0]].about, "command": ""}
        about["draft"] = any(page.about["draft"] for page in pages.values())
        everything = {name: page.figures for name, page in pages.items()}
        index, method = (
            Page(name, about | {"template": name}, everything, self.is_free) for name in ("index", "method")
        )
        tips = {name: tip for figures in everything.values() for name, tip in figures.get("tips", {}).items()}
        texts["method"] = method.text(
            tips=tips, labels=chapters.tips(), settings=_settings, figures_file=self.figures_file
        )
        titles = {name: opening(text)[0] for name, text in texts.items()}
        texts = {"index": index.text(contents=_contents(titles)), **texts}
        self.pages = {"index": index, **pages, "method": method}
        for name, following in zip(texts, [*list(texts)[1:], None], strict=True):
            self.files[f"{name}.md"] = self._framed(
                name, texts[name], following and _link(titles[following], following)
            )
            self.files |= self.pages[name].images

    def _framed(self, name: str, text: str, following: str | None) -> str:
        about = self.pages[name].about
        links = [_link(say("Contents"), "index"), *(_link(it, f"{at}{name}") for it, at in self.editions.items())]
        title, _, body = text.partition("\n")
        draft = say("This is a draft, from few games. It leaves out any advice that so few could not check.")
        measured = say(
            "Measured by guinote {version}. Player: {policy}. Rules: {rules}.",
            policy=player_name(about["policy"]),
            rules=rules_name(Rules(**about["rules"])),
            version=about["version"],
        )
        parts = [
            " · ".join(links),
            f"{title}\n<!-- {SIGNATURE} -->",
            f"> {draft}" if about["draft"] else "",
            body.strip(),
            "---",
            following and f"**{following} →**",
            f"<small>{as_markdown(measured)} {_link(say('How'), 'method')}</small>",
            about["command"] and _repeating(f"{about['command']} --lang {language()}"),
        ]
        return "\n\n".join(filter(None, parts)) + "\n"


def _setting_name(key: str) -> str:
    """Such as "Aragón, 4, Master", for `aragon/4/master`."""
    table, players, policy = key.rsplit("/", 2)
    preset, *changes = table.split(",")
    return ", ".join([value_name(preset), *map(change_name, changes), players, player_name(policy)])


def _settings(figures: Mapping[str, Any], headline: str) -> list[str]:
    return [name.removeprefix(f"{headline}/") for name in figures if name.startswith(f"{headline}/")]


def _link(text: str, page: str) -> str:
    return f"[{as_markdown(text)}]({page}.md)"


def _repeating(command: str) -> str:
    return f"<details><summary>{say('Repeat it')}</summary>\n\n{fenced(command)}\n\n</details>"


def _contents(titles: Mapping[str, str]) -> Markup:
    groups = {f"{number}\\.": names for number, names in enumerate(CHAPTERS, 1)}
    groups[say("Appendix:")] = (*APPENDIX, "method")
    groups[say("Your own:")] = tuple(name for name in titles if name not in (*NAMES, "method"))
    lines = {lead: [_link(titles[name], name) for name in names if name in titles] for lead, names in groups.items()}
    return Markup("\\\n".join(f"{lead} {' · '.join(links)}" for lead, links in lines.items() if links))
