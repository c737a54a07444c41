"""What a worker can do. Each task calls a public function, and returns a way to word its result for the page."""

import shutil
from collections.abc import Callable, Mapping
from operator import itemgetter
from pathlib import Path
from typing import Any

import guinote
from guinote.engine.messages import say
from guinote.web.questions import QUESTIONS

Wording = Callable[[], dict[str, Any]]


def _advise(asked: Mapping[str, Any], jobs: int | None) -> Wording:
    advice = guinote.advise(asked["position"], seat=asked.get("seat"), jobs=jobs)
    found = advice.to_dict()
    weighed = [each | {"made": key == "declare"} for key in ("declare", "decline") for each in found[key]]
    if offers := asked.get("offers"):
        # The rest of the advice on a swap may rest on the card to be drawn after it, which is still hidden.
        declare = [each for each in weighed if [each["kind"], each["suit"]] in offers]
        return lambda: {"declare": declare, "best": None, "win_rate": None, "cards": [], "notes": []}

    def worded() -> dict[str, Any]:
        reasons = {card: str(reason) for card, reason in advice.reasons.items()}
        cards = [{"card": card, "reason": reasons.get(card), **figures} for card, figures in found["cards"].items()]
        partial = (
            [
                say(
                    "Only the named cards are priced, each as if it were played whenever it is legal. One of the "
                    "others may be better."
                )
            ]
            if advice._partial_hand and cards
            else []
        )
        best = None if partial else advice.best
        notes = [*partial, advice._provenance()]
        return {"declare": weighed, "best": best, "win_rate": found["win_rate"], "cards": cards, "notes": notes}

    return worded


def _review(asked: Mapping[str, Any], jobs: int | None) -> Wording:
    seat = asked["seat"]
    review = guinote.review(asked["record"], seat=seat, jobs=jobs)

    def judged(choice: Any) -> dict[str, Any]:
        """A declaration belongs to the step of the card before it."""
        return {
            **{key: getattr(choice, key) for key in ("played", "best", "mark")},
            "step": round(choice.time * review.rules.players) - bool(choice.declaration),
            "declaration": choice.declaration and choice.declaration._asdict(),
            "cost": choice.cost.to_dict(),
            "chance": choice.win_rate.value,
            "reasons": [] if choice.declaration else [str(reason) for reason in choice.reasons],
        }

    return lambda: {
        "decisions": sorted(map(judged, review.decisions + review.declarations), key=itemgetter("step")),
        "before": review.before[seat % 2],
        "total_cost": review.total_cost[seat],
        "luck": review.luck[seat % 2],
        "notes": [review._provenance()],
    }


def _ask(asked: Mapping[str, Any], jobs: int | None) -> Wording:
    question = QUESTIONS[asked["kind"]].model_validate(asked["question"])
    result = question.answer(jobs)
    return lambda: question.shown(result)


def _write_book(asked: Mapping[str, Any], jobs: int | None) -> Wording:
    """Beside its place first, so that a book that is cancelled is never taken for a whole one."""
    folder = Path(asked["folder"])
    draft = folder.with_suffix(".draft")
    shutil.rmtree(draft, ignore_errors=True)
    book = guinote.report(out=draft, lang=asked["lang"], quick=True, jobs=jobs)
    for error in book.failed.values():
        raise error
    shutil.rmtree(folder, ignore_errors=True)
    draft.rename(folder)
    return dict


TASKS: dict[str, Callable[[Any, int | None], Wording]] = {
    "advise": _advise,
    "review": _review,
    "ask": _ask,
    "book": _write_book,
}
