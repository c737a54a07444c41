"""The book's figures: each chapter's chart, and positions drawn as cards on a table."""

from collections.abc import Callable, Mapping
from typing import Any

from jinja2 import Environment, FileSystemLoader

from guinote.analysis.output.charts import Bars, Chart, Forest, Heat, Lines
from guinote.analysis.stats.estimates import Estimate
from guinote.engine.game.cards import SUITS
from guinote.engine.messages import say, translated, with_marks
from guinote.reports import chapters

Figures = Mapping[str, Any]

RANKS = {1: "As", 3: "Tres", 10: "Sota", 11: "Caballo", 12: "Rey"}
_SUITS = {suit[0]: suit for suit in SUITS}
_PICTURES = Environment(loader=FileSystemLoader(chapters.FOLDER), autoescape=True, trim_blocks=True, lstrip_blocks=True)


def signed(gain: float, decimals: int = 1) -> str:
    """A difference of win rates, in games of a hundred."""
    return with_marks(f"{100 * gain:+z.{decimals}f}").replace("-", "\N{MINUS SIGN}")


def _gains() -> dict[str, Any]:
    return {"number": signed, "tick": lambda gain: with_marks(f"{100 * gain:z.3g}"), "reference": 0}


def _rates() -> dict[str, Any]:
    return {"number": lambda rate: with_marks(f"{rate:.0%}"), "reference": 0.5}


def _alone(rows: Mapping[str, Estimate | None]) -> dict[str, dict[str, Estimate]]:
    return {row: {"": estimate} for row, estimate in rows.items() if estimate}


def _line(points: Mapping[str, Estimate]) -> dict[str, dict[float, Estimate]]:
    return {"": {float(x): y for x, y in points.items()}}


def _index(reports: Figures) -> Chart:
    cantar, counting, ultimas = (reports.get(name, {}) for name in ("cantar", "counting", "ultimas"))
    rows = {
        say("Your cuarentas"): cantar.get("cuarenta_points_a_game"),
        say("Your veintes"): cantar.get("veinte_points_a_game"),
        say("Counting trumps"): counting.get("counting_trumps_gain"),
        say("The últimas that you take"): ultimas.get("points_a_game"),
    }
    return Bars(say("What each is worth"), say("More wins in 100 games played"), _alone(rows), **_gains())


def _primer(f: Figures) -> Chart:
    title, axis = say("Strength, as each rule is learnt"), say("Games won against a casual player")
    return Lines(title, axis, say("Rules learnt"), _line(f["curve"]), **_rates())


def _hands(f: Figures) -> Chart:
    title = say("Your side's chance, by the hand that you are dealt")
    return Heat(title, say("Games won"), say("Plain brescas"), say("Trumps"), f["grid"], **_rates())


def _tricks(f: Figures) -> Chart:
    axes = say("Points on the table"), say("Your turn")
    return Heat(say("What trumping gains, in the first deal"), say("Wins in 100"), *axes, f["survey"], **_gains())


def _swap(f: Figures) -> Chart:
    title = say("Keeping the 7 rather than trumping with it, by the pinta")
    return Forest(title, say("Wins in 100"), f["survey"], **_gains())


def _trumps(f: Figures) -> Chart:
    title = say("Leading a trump rather than a plain card, by the trumps that you hold")
    return Forest(title, say("Wins in 100"), f["survey"], **_gains())


def _counting(f: Figures) -> Chart:
    rows = {
        say("The trumps played"): f["counting_trumps_gain"],
        say("The trumps and brescas"): f["brescas_memory_gain"],
        say("Every card"): f["cards_memory_gain"],
        say("Every card, and who lacks what"): f["full_memory_gain"],
        say("The points, for one who remembers every card"): f["counting_points_gain"],
        say("Seeing your partner's hand"): f.get("partners_hand_gain"),
    }
    return Bars(say("What knowing each thing gains"), say("More wins in 100 games played"), _alone(rows), **_gains())


def _vueltas(f: Figures) -> Chart:
    title, axes = say("What trumping a trick of 1 to 9 points gains"), (say("They need"), say("We need"))
    return Heat(title, say("Wins in 100"), *axes, f["survey"], **_gains())


def _lead(f: Figures) -> Chart:
    title = say("The chance in the vueltas, by the lead carried in")
    return Lines(title, say("Games won"), say("Points ahead"), _line(f["curve"]), **_rates())


def _two(f: Figures) -> Chart:
    rows = {
        translated(chapters.tips()[name]["label"]): {say("Two players"): tip["gain"], say("Four players"): beside}
        for name, tip in f["tips"].items()
        if (beside := tip.get("beside"))
    }
    return Forest(say("The same play, with two and with four"), say("Wins in 100"), rows, **_gains())


def _game(game: Figures) -> Chart:
    title = say("Our chance after each of our choices")
    return Lines(title, say("Games won"), say("Trick"), _line(game["chances"]), **_rates())


def _sayings(f: Figures) -> Chart:
    rows = {row["setting"]: row["gain"] for row in f["trials"]}
    return Forest(f["claim"], say("More wins in 100 games played"), _alone(rows), **_gains())


CHARTS: dict[str, Callable[[Figures], Chart]] = {
    each.__name__.removeprefix("_"): each
    for each in (_index, _primer, _hands, _tricks, _swap, _trumps, _counting, _vueltas, _lead, _two, _game, _sayings)
}


def card_words(card: str) -> str:
    """Such as "Rey de copas"."""
    number = int(card[:-1])
    return f"{RANKS.get(number, number)} de {_SUITS[card[-1]]}"


def picture(position: Figures, players: int, *, table: bool = True, priced: bool = True) -> str:
    """A position as an SVG: the `table` or the hand alone, and if `priced`, what each card gives away."""
    cards, pinta = position.get("table", "").split(), position["pinta"]
    rival, partner = say("Rival"), say("Partner")
    seats = [(158, 26, rival)] if players == 2 else [(104, 62, rival), (158, 26, partner), (212, 62, rival)]
    costs, answer = position.get("costs", {}), position.get("answer", "").split()
    prices = {card: signed(-cost.value) if round(cost.value, 3) else "0" for card, cost in costs.items()}
    return _PICTURES.get_template("table.svg").render(
        table=table,
        # Play goes to the right, so the last card was played on the left.
        seats=[(*seat, cards[-1 - back] if back < len(cards) else "") for back, seat in enumerate(seats)],
        leader=len(cards) - 1,
        hand=position["hand"].split(),
        pinta=pinta if pinta[0].isdigit() else "",
        trumps=_SUITS[pinta[-1] if pinta[0].isdigit() else pinta[0]],
        score=position.get("score"),
        prices=prices if priced else {},
        marked=answer if priced else [],
        ranks=RANKS,
        suits=_SUITS,
        words={"led": say("led"), "stock": say("Stock"), "trumps": say("Trumps"), "us": say("Us"), "them": say("Them")},
    )
