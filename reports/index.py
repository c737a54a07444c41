"""The book's first page: each answer in brief, the habits worth most, and the glossary."""

from collections.abc import Mapping, Sequence

from guinote.analysis.stats.estimates import Estimate
from guinote.engine.compiler.recipe import split_overrides
from guinote.engine.game.cards import parse_cards
from guinote.engine.inputs.spelling import folded
from guinote.reports.render.figures import alone, forest, section
from guinote.reports.render.page import Block, Cards, Habit, Link, Page, Section, Term
from guinote.reports.render.voice import Voice
from guinote.reports.study.duels import changes
from guinote.reports.study.lab import Study

HABITS = 10
FRESH = 1_000  # beyond those that the reports use to choose or to measure
EXAMPLES = {"bresca": "1c 3c", "cante": "12e 10e", "pihica": "2o 4o 5o 6o 7o", "ranks": "1b 3b 12b 10b 11b 7b"}


def write(study: Study, pages: Mapping[str, Page], failed: Sequence[str], earlier: Sequence[str]) -> Page:
    """The index of these `pages`. It also names the reports that `failed`, and those left by `earlier` runs."""
    say = study.say
    habits = _how_to_play(study, pages)
    sections = [*(_in_brief(say, name, page) for name, page in pages.items()), *habits]
    if earlier:
        sections.append(section(say.within("earlier"), *(Link(_question(say, name), name) for name in earlier)))
    sections.append(_glossary(say.within("glossary")))
    opening: list[Block] = [say("reading", setting=study.grid.lead)]
    opening += [Link(say("to_habits"), "#habits") for _ in habits]
    opening += [say("failed", question=_question(say, name)) for name in failed]
    return Page(answer=say("answer"), chart=None, opening=opening, sections=sections)


def _question(say: Voice, name: str) -> str:
    return Voice(say.language).within(name)("question")


def _in_brief(say: Voice, name: str, page: Page) -> Section:
    return Section(name, _question(say, name), [page.answer, page.glance or page.chart or "", Link(say("more"), name)])


def _how_to_play(study: Study, pages: Mapping[str, Page]) -> list[Section]:
    """The best of many estimates flatter their habits, so those chosen are measured again."""
    offered = {habit: name for name, page in pages.items() for habit in page.habits if habit.gain.low > 0}
    chosen = sorted(offered, key=lambda habit: -habit.gain.value)[:HABITS]
    again = changes(study, {habit: (habit.without, habit.with_it) for habit in chosen}, 1 / 2, fresh=FRESH)
    gains = {habit: change.gain for habit, change in again.items()}
    ranked = sorted((habit for habit in chosen if gains[habit].low > 0), key=lambda habit: -gains[habit].value)
    if not ranked:
        return []
    say = study.say.within("habits", best=gains[ranked[0]])
    numbered = {f"{place}. {habit.advice}": habit for place, habit in enumerate(ranked, 1)}
    terms = [_advice(say, title, habit, gains[habit], offered[habit]) for title, habit in numbered.items()]
    chart = forest(say, alone({title: gains[habit] for title, habit in numbered.items()}), "gain")
    return [section(say, say("text"), *terms, chart, say("caveat"))]


def _advice(say: Voice, title: str, habit: Habit, gain: Estimate, page: str) -> Term:
    player, _ = split_overrides(habit.with_it.sides[1].name)
    worth = say("worth", gain=gain, player=player)
    return Term(title, [worth, Link(say("why"), f"{page}#{habit.anchor}" if habit.anchor else page)])


def _glossary(say: Voice) -> Section:
    terms = []
    for key in say.lookup("words"):
        example = [Cards(parse_cards(EXAMPLES[key]))] if key in EXAMPLES else []
        terms.append(Term(say(f"words.{key}.word"), [say(f"words.{key}.meaning"), *example]))
    return section(say, *sorted(terms, key=lambda term: folded(term.word)))
