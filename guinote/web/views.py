"""What the page is shown of a game. One in progress is only ever told from a `SeatView`, which has no hidden card."""

from collections.abc import Iterable, Iterator
from typing import Any

from guinote.engine.game.cards import DECK
from guinote.engine.game.rules import Rules
from guinote.engine.records.history import TUTE, Move, SeatView, SeenTrick
from guinote.engine.records.saved import SavedGame
from guinote.engine.records.state import GameState
from guinote.web.games import LiveGame, Transition, ours_first
from guinote.web.store import Listed

Shown = dict[str, Any]


def game_view(game: LiveGame, transitions: Iterable[Transition] = (), opening: SeatView | None = None) -> Shown:
    """Where a game stands, and the frames that led there: from the deal, if the `opening` view is given."""
    view, saved = game.state.view(game.seat), game.saved
    frames = [frame for each in transitions for frame in _frames(each, game.rules)]
    return {
        **seating(saved, game.seat),
        **saved.standing._asdict(),
        "version": saved.version,
        "frames": [_dealt(opening), *frames] if opening else frames,
        "view": table_view(view),
        "illegal": duties(view),
        "offers": [offer._asdict() for offer in view.declarations],
        "can_undo": game.can_undo,
        "helped": saved.helped,
        "warnings": [],
    }


def duties(view: SeatView) -> dict[str, str]:
    """For each card that may not be played, the duty that it would break. The legal cards are all of one suit."""
    barred = [card for card in view.hand if view.legal and card not in view.legal]
    if not barred:
        return {}
    suit = view.legal[0][-1]
    return {card: "beat" if card[-1] == suit else "follow" if suit == view.table[0][-1] else "trump" for card in barred}


def seating(saved: SavedGame, seat: int) -> Shown:
    about = {key: getattr(saved, key) for key in ("id", "kind", "partner", "rival", "names", "date")}
    return about | {"seat": seat, "rules": saved.table.to_dict()}


def listed(entry: Listed) -> Shown:
    """A game in a list of them."""
    about = {"id": entry.id, "time": entry.time}
    if (saved := entry.game) is None:
        return about | {"kind": "damaged"}
    about |= {key: getattr(saved, key) for key in ("name", "score", "won", "helped")}
    loss = saved.judgement and saved.judgement.loss
    return about | seating(saved, saved.seat) | saved.standing._asdict() | {"loss": loss, "goes_on": goes_on(saved)}


def goes_on(saved: SavedGame) -> bool:
    """Whether there is more to play or to enter: in this game, or in its match."""
    if saved.kind == "entered":
        return saved.won is None
    return saved.kind in ("played", "replayed") and saved.following is None and saved.standing.ends != "match"


def steps(whole: GameState, seat: int, *, with_hands: bool) -> Iterator[Shown]:
    """The table before each card and at the end: only for a game that `is_open`."""
    state, cards = GameState(whole.rules), card_moves(whole)
    state.deal(whole.deals[0].recorded)

    def now() -> Shown:
        hands = [state.hand(each) for each in range(whole.rules.players)]
        return {"view": table_view(state.view(seat)), "hands": hands if with_hands else None}

    for first, after in zip(cards, [*cards[1:], len(whole.moves)], strict=False):
        before, step, moves = state.view(seat), now(), whole.moves[first:after]
        for move in moves:
            state.apply(move)
            if state.deal_due and len(state.deals) < len(whole.deals):
                state.deal(whole.deals[len(state.deals)].recorded)
        transition = Transition(before, [move for move in moves if move.made], state.view(seat))
        yield step | {"card": moves[0].card, "after": list(_frames(transition, whole.rules))}
    yield now() | {"card": None, "after": []}


def card_moves(state: GameState) -> list[int]:
    """For each of the `steps` but the last, how many moves came before it."""
    return [index for index, move in enumerate(state.moves) if move.card]


def table_view(view: SeatView) -> Shown:
    """Where all the cards are dealt, the pinta is `turned` up from the dealer's hand: the page shows it only there."""
    deal, total = view.deals[-1], len(DECK) // len(view.held)
    whole = [trick for trick in deal.tricks if trick.winner is not None]
    last = next((trick for each in view.deals[::-1] for trick in each.tricks[::-1] if trick.winner is not None), None)
    declared = [(move.seat, move.declaration) for trick in deal.tricks for move in trick.declared if move.declaration]
    played = [card for trick in deal.tricks for card in trick.cards]
    ours = sum(trick.winner is not None and (trick.winner - view.seat) % 2 == 0 for trick in whole)
    return {
        "hand": list(view.hand),
        "held": list(view.held),
        "table": _plays(deal.tricks[-1]) if view.table else [],
        "last": last and {"plays": _plays(last), "winner": last.winner},
        "stock": max(view.stock - 1, 0),
        "pinta": view.pinta,
        "turned": None if deal.pinta in played else {"seat": deal.dealer, "card": deal.pinta},
        "trump": view.trump,
        "deal": len(view.deals),
        "trick": min(len(whole) + (view.winner is None), total),
        "tricks": total,
        "taken": [ours, len(whole) - ours],
        "arrastre": view.arrastre,
        "score": ours_first(view.score, view.seat),
        "sung": [{"seat": seat, "suit": each.suit} for seat, each in declared if each.suit],
        "tute": next((seat for seat, each in declared if each == TUTE), None),
        "turn": view.to_play,
        "winner": view.winner,
    }


def _plays(trick: SeenTrick) -> list[Shown]:
    return [{"seat": seat, "card": card} for seat, card in zip(trick.seats, trick.cards, strict=True)]


def _dealt(view: SeatView) -> Shown:
    return {"event": "draw" if view.deals[-1].tricks else "deal", "seat": view.to_play, "view": table_view(view)}


def _frames(transition: Transition, rules: Rules) -> Iterator[Shown]:
    before, moves, after = table_view(transition.before), transition.moves, table_view(transition.after)
    declared = [(move.seat, move.declaration) for move in moves if move.declaration]
    if moves and moves[0].card:
        if transition.after.table:
            yield {"event": "card", "seat": moves[0].seat, "card": moves[0].card, "view": after}
            return
        played, taken = _trick_frames(transition, before)
        yield from (played, taken)
        before = taken["view"]
        if len(transition.after.deals) > len(transition.before.deals):
            yield _dealt(transition.after)
        elif not declared:
            yield {"event": "draw", "seat": moves[0].seat, "view": after}
    score, sung = before["score"].copy(), before["sung"]
    for number, (seat, (kind, suit)) in enumerate(declared, 1):
        if suit:
            score[(seat - transition.before.seat) % 2] += rules.cuarenta if suit == after["trump"] else rules.veinte
            sung = [*sung, {"seat": seat, "suit": suit}]
        # The pinta that a swap takes is the one first turned up: there is one swap in a deal.
        about = {"card": transition.before.deals[-1].pinta} if kind == "swap" else {"suit": suit}
        so_far = {} if number == len(declared) else {"score": score.copy(), "sung": sung}
        yield {"event": kind, "seat": seat, "view": after | so_far, **about}


def _trick_frames(transition: Transition, table: Shown) -> tuple[Shown, Shown]:
    """The engine has already swept the trick and drawn, so these two tables are made from the one before."""
    move: Move = transition.moves[0]
    trick = transition.after.deals[len(transition.before.deals) - 1].tricks[-1]
    assert trick.winner is not None
    hand = [card for card in table["hand"] if card != move.card]
    held = [count - (seat == move.seat) for seat, count in enumerate(table["held"])]
    table = table | {"hand": hand, "held": held, "table": _plays(trick), "turn": None}
    score = table["score"].copy()
    score[(trick.winner - transition.before.seat) % 2] += trick.points + trick.bonus
    taken = {"event": "trick", "seat": trick.winner, "points": trick.points, "ultimas": trick.bonus}
    played = {"event": "card", "seat": move.seat, "card": move.card, "view": table}
    return played, taken | {"view": table | {"score": score}}
