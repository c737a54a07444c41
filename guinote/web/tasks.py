"""What the workers do. Each task calls a public function, and words its result for the page in every language."""

import hashlib
import json
import shutil
from collections.abc import Callable, Iterable, Mapping
from operator import itemgetter
from pathlib import Path
from typing import Any

import guinote
from guinote.analysis.output.rule_names import player_name, shown as rule_name
from guinote.engine.errors import collected_warnings
from guinote.engine.messages import message, say
from guinote.engine.records.referee import resumed
from guinote.engine.records.state import GameState
from guinote.reports.site import chapter_of
from guinote.web.book import for_players
from guinote.web.jobs import Outcome
from guinote.web.questions import QUESTIONS, PageQuestion
from guinote.web.store import Store
from guinote.web.views import card_moves
from guinote.web.wording import DISTINCT_NAMES, in_each_language, in_words

A_HINT = message("a hint")
A_REVIEW = message("the review of another game")


def _outcome(result: Callable[[], object], warnings: Iterable[object] = (), policies: Iterable[str] = ()) -> Outcome:
    def worded() -> dict[str, Any]:
        doubts = dict.fromkeys(in_words(str(each), policies) for each in warnings)
        return {"result": result(), "warnings": [*filter(None, doubts)]}

    return in_each_language(worded)


def position_at(state: GameState) -> dict[str, Any]:
    """A record that stops at this turn. An empty trick says that what was passed over is no longer open."""
    record = state.to_record()
    if not state.view(0).table and not state.declarations:
        record["deals"][-1]["tricks"].append({"cards": []})
    return record


def book_rule(state: GameState) -> tuple[str, str] | None:
    """The rule of `primer` that picks a card at this turn, and that card. A name in brackets is no rule."""
    if len(state.legal) < 2 or (name := state.reason("primer")) is None or name.startswith("("):
        return None
    return name, str(state.suggestion("primer").card)


def rule_view(name: str, **more: object) -> dict[str, object]:
    return {"name": rule_name(name), "chapter": chapter_of(name), **more}


def advise(
    position: dict[str, Any], seat: int | None = None, offers: Iterable[Any] = (), *, jobs: int | None
) -> Outcome:
    """If the seat has `offers` to answer, the rest is left out: it may rest on a card that is still to be drawn."""
    advice = guinote.advise(position, seat=seat, jobs=jobs)
    found = advice.to_dict()
    weighed = [each | {"made": key == "declare"} for key in ("declare", "decline") for each in found[key]]
    shown = {"declare": weighed, "wins": advice._won, "best": None, "win_rate": None, "cards": [], "notes": []}
    if offers:
        return _outcome(
            lambda: shown | {"declare": [each for each in weighed if (each["kind"], each["suit"]) in offers]}
        )
    if advice._won:
        return _outcome(lambda: shown)

    rule = book_rule(resumed(position)) if "deals" in position else None

    def worded() -> dict[str, Any]:
        quote = rule and rule_view(rule[0], card=rule[1], holds=advice.cards[rule[1]]["cost"].low <= 0)
        reasons = {card: str(reason) for card, reason in advice.reasons.items()}
        cards = [{"card": card, "reason": reasons.get(card), **figures} for card, figures in found["cards"].items()]
        partial = advice._partial_hand and cards
        notes = [say("Only the cards that you tapped are weighed. One of the others may be better.")] if partial else []
        best = None if partial else advice.best
        return shown | {
            "rule": quote,
            "best": best,
            "win_rate": found["win_rate"],
            "cards": cards,
            "notes": [*notes, _method(advice)],
        }

    return _outcome(worded)


def _method(result: Any) -> str:
    if getattr(result, "exact", False):
        return say("These figures are exact, with the best play on both sides.")
    played = say(
        "Each card was tried in up to {count:,} ways that the hidden cards could lie, with “{player}” playing on.",
        count=result.games,
        player=player_name(result._sides[0].name),
    )
    weighed = say("Those that fit what the others had played count for more.")
    return f"{played} {weighed}" if getattr(result, "_inferred", True) else played


def digest_of(record: Mapping[str, Any]) -> str:
    """A review that was kept holds for the same game, judged by the same release."""
    return hashlib.sha256(json.dumps([record, guinote.__version__]).encode()).hexdigest()


def review(folder: Path, id: str, record: dict[str, Any], seat: int, *, jobs: int | None) -> Outcome:
    """It is kept beside its game."""
    found = guinote.review(record, seat=seat, jobs=jobs)

    state = resumed(record)
    starts = card_moves(state)

    def step_of(choice: Any) -> int:
        """A declaration belongs to the step of the card before it."""
        return int(round(choice.time * found.rules.players) - bool(choice.declaration))

    rules = {step_of(each): book_rule(state.rewound(starts[step_of(each)])) for each in found.decisions}

    def quote(choice: Any) -> dict[str, object] | None:
        """Only the card played and the best one have been priced, so a rule for any other is left out."""
        rule = None if choice.declaration else rules[step_of(choice)]
        if rule is None or rule[1] not in (choice.played, choice.best):
            return None
        return rule_view(rule[0], card=rule[1], holds=rule[1] == choice.best or choice.cost.low <= 0)

    def judged(choice: Any) -> dict[str, Any]:
        return {
            **{key: getattr(choice, key) for key in ("played", "best", "mark")},
            "step": step_of(choice),
            "rule": quote(choice),
            "declaration": choice.declaration and choice.declaration._asdict(),
            "cost": choice.cost.to_dict(),
            "chance": choice.win_rate.value,
            "reasons": [] if choice.declaration else [str(reason) for reason in choice.reasons],
        }

    outcome = _outcome(
        lambda: {
            "decisions": sorted(map(judged, found.decisions + found.declarations), key=itemgetter("step")),
            "before": found.before[seat % 2],
            "total_cost": found.total_cost[seat],
            "peers": found.peers or {},
            "luck": found.luck[seat % 2],
            "notes": [_method(found)],
        }
    )
    Store(folder).keep_review(id, seat, digest_of(record), outcome)
    return outcome


def ask(kind: str, asked: Mapping[str, Any], *, jobs: int | None) -> Outcome:
    with collected_warnings(silent=True) as caught:
        result = PageQuestion(kind, asked).answer(jobs)
    return _outcome(lambda: QUESTIONS[kind].shown(result), caught, DISTINCT_NAMES)


def write_book(folder: Path, lang: str, rules: Mapping[str, Any], *, jobs: int | None) -> Outcome:
    """Beside its place first, so that a book that is cancelled is never taken for a whole one."""
    draft = folder.with_suffix(".draft")
    shutil.rmtree(draft, ignore_errors=True)
    book = guinote.report(out=draft, lang=lang, rules=rules, quick=True, jobs=jobs)
    for error in book.failed.values():
        raise error
    for page in draft.glob("*.html"):
        page.write_text(for_players(page.read_text("utf-8")), "utf-8")
    draft.rename(folder)
    return _outcome(lambda: {"folder": folder.name})
