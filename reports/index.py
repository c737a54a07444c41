"""The book's first page: three questions in one unit, each answer in brief, the habits worth most, and the glossary."""

from collections.abc import Mapping, Sequence

from guinote.engine.game.cards import parse_cards
from guinote.engine.inputs.spelling import folded
from guinote.reports.habits import habits_section
from guinote.reports.render import figures
from guinote.reports.render.page import Block, Cards, Cell, Fold, Link, Page, Section, Term
from guinote.reports.render.voice import Voice
from guinote.reports.study.lab import Study

EXAMPLES = {"bresca": "1c 3c", "cante": "12e 10e", "pihica": "2o 4o 5o 6o 7o", "ranks": "1b 3b 12b 10b 11b 7b"}


def write(
    study: Study, pages: Mapping[str, Page], elsewhere: Sequence[str], failed: Sequence[str], earlier: Sequence[str]
) -> Page:
    """The index of these `pages`, with the titles of those that `failed`.

    It only links to those whose answer is `elsewhere` than at this table, and to those left by `earlier` runs.
    """
    say = study.say
    habits, files = habits_section(study, pages)
    briefs = (_in_brief(say, name, page) for name, page in pages.items() if name not in elsewhere)
    sections = [*_stakes(study, pages), *habits, *briefs]
    if elsewhere:
        links = (Link(question(say, name), name) for name in elsewhere)
        sections.append(figures.section(say.within("elsewhere"), *links))
    if earlier:
        links = (Link(question(say, name), name) for name in earlier)
        sections.append(figures.section(say.within("earlier"), *links))
    sections.append(_glossary(say.within("glossary")))
    opening: list[Block] = [say("reading", setting=study.grid.lead)]
    opening.append((*([] if study.grid.own_policy else [say("who")]), Link(say("glossary_link"), "#words")))
    opening += [say("failed", question=title) for title in failed]
    return Page(answer=say("answer"), chart=None, opening=opening, sections=sections, files=files)


def question(say: Voice, name: str) -> str:
    """The title of a bundled report."""
    return Voice(say.language).within(name)("question")


def _stakes(study: Study, pages: Mapping[str, Page]) -> list[Section]:
    stakes = {stake: name for name, page in pages.items() for stake in page.stakes}
    if not stakes:
        return []
    say = study.say.within("stakes")
    rows: list[list[Cell]] = [
        [Link(stake.name, page), stake.a_game, stake.when_it_arises, stake.arises] for stake, page in stakes.items()
    ]
    columns = {"what": None, "a_game": "gain", "when": "gain", "arises": "rate"}
    return [figures.section(say, figures.sheet(say, columns, rows), tuple(dict.fromkeys(each.note for each in stakes)))]


def _in_brief(say: Voice, name: str, page: Page) -> Section:
    return Section(name, page.title or question(say, name), [page.answer, page.glance or "", Link(say("more"), name)])


def _glossary(say: Voice) -> Section:
    terms = []
    for key in say.lookup("words"):
        example = [Cards(parse_cards(EXAMPLES[key]))] if key in EXAMPLES else []
        terms.append(Term(say(f"words.{key}.word"), [say(f"words.{key}.meaning"), *example]))
    return figures.section(say, Fold(say("open"), sorted(terms, key=lambda term: folded(term.word)), "words"))
