"""What is a good hand? The chance of winning by what was dealt, and what each card adds."""

from collections.abc import Callable, Mapping

from guinote.analysis.experiments.experiment import Experiment
from guinote.analysis.stats.estimates import Estimate
from guinote.analysis.stats.samples import Measures, Sample
from guinote.engine.game.cards import NUMBERS
from guinote.reports.render import figures
from guinote.reports.render.page import Cards, Cell, Page, Section
from guinote.reports.render.voice import Voice, trend
from guinote.reports.study import dealt_hands
from guinote.reports.study.census import first_deals
from guinote.reports.study.grid import Setting
from guinote.reports.study.lab import Study

PLACE = 11
SWITCHES = True
GOOD = 3  # trumps
STRENGTHS = range(len(NUMBERS) - 1, -1, -1)
ACE = STRENGTHS[0]
SHOWN_AS = {"trump": 0, "plain": 1}  # oros and copas

Samples = Mapping[Setting, Sample]


def write(study: Study) -> Page:
    """The report."""
    lead = study.grid.lead
    kinds, cards, pintas, both = _play(
        study, dealt_hands.by_kind, dealt_hands.by_card, dealt_hands.by_pinta, dealt_hands.by_both
    )
    good = min(GOOD, lead.rules.hand_size)
    none, some = ({each: dealt_hands.chance(kinds[each], "trumps", count) for each in kinds} for count in (0, good))
    ace = {each: dealt_hands.worth(cards[each], "trump", ACE, each.rules.players) for each in cards}
    worth = {
        (suit, strength): dealt_hands.worth(cards[lead], suit, strength, lead.rules.players)
        for suit in dealt_hands.SUITS
        for strength in STRENGTHS
    }
    best = max(worth, key=lambda card: worth[card].value)
    say = study.say.within("dealt", good=good, none=none[lead], some=some[lead], best=_name(study.say, *best))
    lines = {say(name): dealt_hands.chances(kinds[lead], name) for name in ("trumps", "brescas")}
    return Page(
        answer=say("answer", worth=worth[best]),
        chart=figures.lines(say, lines, "rate", reference=0.5),
        opening=[figures.folded_sheet(say, none=(none, "rate"), some=(some, "rate"), ace=(ace, "gain"))],
        sections=[_both(study, both[lead]), _cards(study, worth), _cantes(study, kinds), _pinta(study, pintas)],
        method=[study.say("method"), study.say("limits")],
        headlines={
            "win_with_no_trumps": none[lead],
            "win_with_three_trumps": dealt_hands.chance(kinds[lead], "trumps", GOOD),
            "ace_of_trumps_adds": ace[lead],
        },
    )


def _play(study: Study, *measures: Callable[..., Measures]) -> list[Samples]:
    """Each measure in each setting. A kind of hand is only some of those dealt, so it takes many games."""
    settings = study.grid.settings
    experiments = {
        (measure, each): Experiment((each.table(),), measure, duplicate=False, source=first_deals)
        for measure in measures
        for each in settings
    }
    found = study.run(experiments, 1 / 3)
    return [{each: found[measure, each] for each in settings} for measure in measures]


def _name(say: Voice, suit: str, strength: int) -> str:
    return say("a_card", suit, rank=say(f"ranks.{NUMBERS[strength]}"))


def _count(count: int) -> str:
    return f"{count}+" if count == dealt_hands.MANY - 1 else str(count)


def _both(study: Study, sample: Sample) -> Section:
    poor, rich = (dealt_hands.chance(sample, f"with_{count}", count) for count in (0, 2))
    say = study.say.within("both", poor=poor, rich=rich)
    cells = {
        _count(trumps): {_count(brescas): chance for brescas, chance in row.items()}
        for trumps in range(dealt_hands.MANY)
        if (row := dealt_hands.chances(sample, f"with_{trumps}"))
    }
    return figures.section(say, say("text"), figures.heat(say, cells, "rate", reference=0.5))


def _cards(study: Study, worth: Mapping[tuple[str, int], Estimate]) -> Section:
    def drawn(suit: str, strength: int) -> int:
        return 4 * strength + SHOWN_AS[suit]

    ranked = sorted(worth, key=lambda card: -worth[card].value)
    welcome = [drawn(*card) for card in ranked if trend(worth[card]) == "up"]
    ace = worth["plain", ACE]
    better = sum(worth["trump", strength].value > ace.value for strength in STRENGTHS)
    say = study.say.within(
        "cards", "all" if better == len(STRENGTHS) else "some", trumps=better, ace=ace, two=worth["trump", 0]
    )
    rows = {
        say(f"ranks.{NUMBERS[strength]}").capitalize(): {say(suit): worth[suit, strength] for suit in dealt_hands.SUITS}
        for strength in STRENGTHS
    }
    table: list[list[Cell]] = [
        [cell for suit in dealt_hands.SUITS for cell in (Cards([drawn(suit, strength)]), worth[suit, strength])]
        for strength in STRENGTHS
    ]
    return figures.section(
        say,
        say("text"),
        figures.forest(say, rows, "gain"),
        (say("welcome"), Cards(welcome)) if welcome else "",
        figures.folded(say, figures.sheet(say, {"trump": None, "adds": "gain", "plain": None, "also": "gain"}, table)),
    )


def _cantes(study: Study, kinds: Samples) -> Section:
    lead = study.grid.lead
    found = dealt_hands.chances(kinds[lead], "cantes")
    pairs = {
        name: {each: dealt_hands.chance(kinds[each], "cantes", dealt_hands.CANTE_CARDS.index(name)) for each in kinds}
        for name in ("veinte", "cuarenta")
    }
    how_often = {
        f"{name}_dealt": dealt_hands.frequency(
            kinds[lead], "cantes", dealt_hands.CANTE_CARDS.index(name), lead.rules.players
        )
        for name in pairs
    }
    say = study.say.within("cantes", **{name: won[lead] for name, won in pairs.items()}, **how_often)
    rows = figures.alone({say("kinds", dealt_hands.CANTE_CARDS[kind]): chance for kind, chance in found.items()})
    return figures.section(
        say,
        say("text"),
        figures.forest(say, rows, "rate", reference=0.5),
        figures.folded_sheet(say, **{name: (won, "rate") for name, won in pairs.items()}),
    )


def _pinta(study: Study, pintas: Samples) -> Section:
    """The 7 of trumps is shown at a table where it may be swapped, if the grid has one."""
    lead, ace = study.grid.lead, len(dealt_hands.PINTAS) - 1
    swapping = next((each for each in (lead, *study.grid.strong) if each.rules.swap_seven != "never"), lead)
    columns = {
        f"{name}_{which}": {each: dealt_hands.chance(pintas[each], name, kind) for each in pintas}
        for name in ("taker", "seven")
        for which, kind in (("ace", ace), ("blank", 0))
    }
    quoted = {name: values[swapping if name.startswith("seven") else lead] for name, values in columns.items()}
    say = study.say.within("pinta", "fixed" if swapping.rules.swap_seven == "never" else "swapped", **quoted)
    takers = dealt_hands.chances(pintas[lead], "taker")
    rows = {say("kinds", dealt_hands.PINTAS[kind]): chance for kind, chance in reversed(takers.items())}
    return figures.section(
        say,
        say("text"),
        figures.forest(say, figures.alone(rows), "rate", reference=0.5),
        say("seven", table=swapping.rules),
        figures.folded_sheet(say, **{name: (values, "rate") for name, values in columns.items()}),
    )
