"""Reads a position from memory, and finds which of its facts clash if it cannot be (a minimal unsatisfiable set)."""

from collections.abc import Iterator
from typing import Any

from guinote.engine.advice.recollection import Recollection
from guinote.engine.errors import InputError
from guinote.engine.game.card_sets import ALL_CARDS, REYES, SOTAS, CardSet, suit_of
from guinote.engine.game.cards import SUITS, card_map, card_name, card_set
from guinote.engine.game.rules import Rules
from guinote.engine.game.settings import settings_of
from guinote.engine.kernel import layout as at
from guinote.engine.messages import Message, message
from guinote.engine.play.state import StateBatch
from guinote.engine.records.positions import Remembered, buenas_hint, carried_totals, in_buenas

_OTHERS = {"next": 1, "partner": 2, "previous": 3}


def recollection_of(told: Remembered) -> Recollection:
    """What the player knows, or an `InputError` that names the facts that cannot all be true."""
    _check_counts(told, told.rules)
    _check_repeats(told)
    if (known := _recollection(told)).possible:
        return known
    least, needed = told, []
    for fact in _facts(told):
        if _recollection(fewer := _without(least, fact)).possible:
            needed.append(fact)
        else:
            least = fewer
    facts = [f"`{fact}`" for fact in needed]
    if len(facts) < 2:
        facts.append(message("this `hand` and `pinta` at `trick` {number}", number=told.trick))  # type: ignore[arg-type]
    hint = _score_hint(told) if "score" in needed else message("Correct one, or leave it out.")
    raise InputError(message("{facts:and} do not fit together: no deal gives them all. {hint}", facts=facts, hint=hint))


def _facts(told: Remembered) -> Iterator[str]:
    """Those that could be left out. The first are the first to be let off."""
    yield from (key for key in ("table", "gone", "sung", "score") if getattr(told, key))
    for key in ("holds", "lacks"):
        yield from (f"{key}.{other}" for other in _OTHERS if getattr(getattr(told, key), other))


def _without(told: Remembered, fact: str) -> Remembered:
    key, _, other = fact.partition(".")
    value: Any = getattr(told, key).model_copy(update={other: []}) if other else None if key == "score" else []
    return told.model_copy(update={key: value})


def _score_hint(told: Remembered) -> Message:
    assert told.score
    rules: Rules = told.rules
    scores = [score for score in in_buenas(told.score, rules) if not told.vueltas or max(score) < rules.target]
    if meant := [score for score in scores if _recollection(told.model_copy(update={"score": score})).possible]:
        return buenas_hint(meant, rules)
    if not told.vueltas and _recollection(told.model_copy(update={"vueltas": True})).possible:
        return message("If these are the vueltas, add `vueltas = true`.")
    return message(
        "The score is the points of all tricks taken, and of the cantes in `sung`. Correct one, or leave the score out."
    )


def _check_counts(told: Remembered, rules: Rules) -> None:
    settings = settings_of(rules)
    if told.trick > settings.tricks:
        raise InputError(
            message("`trick` is {number}, but a deal has {most} tricks.", number=told.trick, most=settings.tricks)
        )
    if told.hand.size != (due := min(rules.hand_size, settings.tricks - told.trick + 1)):
        raise InputError(
            message(
                "`hand` has {cards} cards, but at trick {trick} a player holds {due}. Write ? for each card that "
                "you leave open.",
                cards=told.hand.size,
                trick=told.trick,
                due=due,
            )
        )
    if len(told.table) >= rules.players:
        raise InputError(
            message(
                "`table` has {cards} cards, and with {players} players that leaves no turn for you. Give only the "
                "cards before yours.",
                cards=len(told.table),
                players=rules.players,
            )
        )
    if len(told.gone) > (played := (told.trick - 1) * rules.players):
        raise InputError(
            message(
                "`gone` has {cards} cards, but `trick` is {number}, so only {played} have gone.",
                cards=len(told.gone),
                number=told.trick,
                played=played,
            )
        )
    if told.seat is not None and told.seat >= rules.players:
        raise InputError(
            message(
                "there is no seat {seat}: counting from mano, the seats are 0 to {last}.",
                seat=told.seat,
                last=rules.players - 1,
            )
        )
    if told.trick == 1 and told.seat not in (None, len(told.table)):
        raise InputError(
            message(
                "`seat` is {seat}, but `table` has {cards} cards in the first trick, which makes you seat {cards}.",
                seat=told.seat,
                cards=len(told.table),
            )
        )
    if rules.players == 2 and (told.lacks.partner or told.holds.partner):
        raise InputError(message("with two players there is no `partner`. Your rival is `next`."))
    if told.leader and (rules.players == 2 or told.trick == 1 or told.table):
        raise InputError(message("`leader` is for when your partner has just taken a trick, and has not yet led."))
    if told.vueltas and not carried_totals(rules):
        raise InputError(message("under these rules the first deal always decides the game, so there are no vueltas."))
    if told.vueltas and told.score is None:
        raise InputError(
            message("`vueltas` is true, and `score` is missing. Add it, as [ours, theirs] in the whole game.")
        )
    if told.vueltas and told.score and max(told.score) >= rules.target:
        raise InputError(
            message(
                "`{key}` has {points} points, and {target} would have won the game.",
                key="score",
                points=max(told.score),
                target=rules.target,
            )
        )


def _check_repeats(told: Remembered) -> None:
    lists = {"hand": told.hand.cards, "table": told.table, "gone": told.gone}
    lists |= {f"holds.{other}": getattr(told.holds, other) for other in _OTHERS}
    seen = {told.pinta: "pinta"} if told.trick <= settings_of(told.rules).draws else {}
    for key, cards in lists.items():
        for card in cards:
            if seen.setdefault(card, key) != key:
                raise InputError(
                    message(
                        "{card} is both in `{first}` and in `{second}`, and the deck has only one.",
                        card=card_name(card),
                        first=seen[card],
                        second=key,
                    )
                )


def _recollection(told: Remembered) -> Recollection:
    rules: Rules = told.rules
    cards, players = card_map(told.pinta % len(SUITS), rules.figures), rules.players

    def kernel(real: list[int]) -> CardSet:
        return card_set(cards.kernel[card] for card in real)

    def deal(declaring: bool) -> StateBatch:
        return StateBatch.midway(
            rules,
            told.trick - 1,
            (seat - (_OTHERS[told.leader] if told.leader else len(told.table))) % players,
            pinta=kernel([told.pinta]) if told.trick <= settings_of(rules).draws else 0,
            sung=sum((REYES | SOTAS) & suit_of(kernel([suit])) for suit in told.sung),
            vueltas=told.vueltas,
            declaring=declaring,
        )

    seat = told.seat if told.seat is not None else len(told.table) * (told.trick == 1)
    holds, lacks, start = [0] * players, [0] * players, deal(declaring=not told.table)
    for other, offset in _OTHERS.items():
        holds[(seat + offset) % players] |= kernel(getattr(told.holds, other))
        lacks[(seat + offset) % players] |= kernel(getattr(told.lacks, other)) & ~kernel(told.table)
    shown, table, played_on = sum(holds), tuple(cards.kernel[card] for card in told.table), deal(declaring=False)
    start[at.TRUMP] = cards.trump
    for each in range(players):
        start.hold(each, 0, lacks[each])
    holds[seat] = kernel(told.hand.cards)
    for card in table:
        player = played_on.row().mover
        played_on.step(1 << card)
        holds[player] |= 1 << card
        lacks[player] |= played_on.row().lacks[player] & ALL_CARDS
    return Recollection(
        seat=seat,
        cards=cards,
        start=start.public(),
        table=table,
        holds=tuple(holds),
        lacks=tuple(lacks),
        gone=kernel(told.gone),
        score=told.score and (told.score[seat % 2], told.score[1 - seat % 2]),
        mano=0 if told.seat is not None or told.trick == 1 else None,
        shown=shown,
    )
