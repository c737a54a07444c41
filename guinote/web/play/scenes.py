"""What the page is shown of a game. One in progress is only ever told from a `SeatView`, which has no hidden card."""

from collections.abc import Iterable, Iterator
from typing import Any

from guinote.engine.game.cards import DECK
from guinote.engine.game.rules import Rules
from guinote.engine.records.history import Move, SeatView, SeenTrick
from guinote.engine.records.state import REVOKES, GameState
from guinote.web.play.games import Beat, Game, SavedGame, ours_first

Scene = dict[str, Any]

_DUTIES = {revoke.text: duty for duty, revoke in REVOKES.items()}


def game_scene(game: Game, beats: Iterable[Beat] = (), opening: SeatView | None = None) -> Scene:
    """Where a game stands, and the frames that led there: from the deal, if the `opening` view is given."""
    view = game.state.view(game.seat)
    faults = {card: game.state.fault(card) for card in view.hand} if view.legal else {}
    frames = [frame for beat in beats for frame in _frames(beat, game.rules)]
    return {
        **seating(game.saved, game.seat),
        **game.tally._asdict(),
        "version": game.saved.version,
        "frames": [_dealt(opening), *frames] if opening else frames,
        "view": _table(view),
        "illegal": {card: _DUTIES[fault.text] for card, fault in faults.items() if fault},
        "offers": [offer._asdict() for offer in view.declarations],
        "can_undo": game.can_undo,
        "warnings": [],
    }


def seating(saved: SavedGame, seat: int) -> Scene:
    return {"id": saved.id, "seat": seat, "rules": saved.rules, "partner": saved.partner, "rival": saved.rival}


def listed(saved: SavedGame, time: float) -> Scene:
    """A game in a list of them."""
    about = {"id": saved.id, "name": saved.name, "saved": time, "players": saved.rules["players"]}
    return about | {"rival": saved.rival, "score": saved.score, "won": saved.won}


def steps(whole: GameState, seat: int) -> Iterator[Scene]:
    """The table before each card and at the end, with every hand: only for a game that `is_open`."""
    state, cards = GameState(whole.rules), card_moves(whole)
    state.deal(whole.deals[0].recorded)
    for first, after in zip(cards, [*cards[1:], len(whole.moves)], strict=True):
        before, moves = state.view(seat), whole.moves[first:after]
        hands = [state.hand(each) for each in range(whole.rules.players)]
        for move in moves:
            state.apply(move)
            if state.deal_due and len(state.deals) < len(whole.deals):
                state.deal(whole.deals[len(state.deals)].recorded)
        frames = _frames(Beat(before, [move for move in moves if move.made], state.view(seat)), whole.rules)
        yield {"view": _table(before), "hands": hands, "card": moves[0].card, "after": list(frames)}
    hands = [state.hand(each) for each in range(whole.rules.players)]
    yield {"view": _table(state.view(seat)), "hands": hands, "card": None, "after": []}


def card_moves(state: GameState) -> list[int]:
    """For each of the `steps` but the last, how many moves came before it."""
    return [index for index, move in enumerate(state.moves) if move.card]


def _table(view: SeatView) -> Scene:
    tricks, total = view.deals[-1].tricks, len(DECK) // len(view.held)
    whole = [trick for trick in tricks if trick.winner is not None]
    sung = [(move.seat, move.declaration.suit) for trick in tricks for move in trick.declared if move.declaration]
    return {
        "hand": list(view.hand),
        "held": list(view.held),
        "table": _plays(tricks[-1]) if view.table else [],
        "last": {"plays": _plays(whole[-1]), "winner": whole[-1].winner} if whole else None,
        "stock": max(view.stock - 1, 0),
        "pinta": view.pinta,
        "trump": view.trump,
        "deal": len(view.deals),
        "trick": min(len(whole) + (view.winner is None), total),
        "tricks": total,
        "arrastre": view.arrastre,
        "score": ours_first(view.score, view.seat),
        "sung": [{"seat": seat, "suit": suit} for seat, suit in sung if suit],
        "turn": view.to_play,
        "winner": view.winner,
    }


def _plays(trick: SeenTrick) -> list[Scene]:
    return [{"seat": seat, "card": card} for seat, card in zip(trick.seats, trick.cards, strict=True)]


def _dealt(view: SeatView) -> Scene:
    return {"event": "draw" if view.deals[-1].tricks else "deal", "seat": view.to_play, "view": _table(view)}


def _frames(beat: Beat, rules: Rules) -> Iterator[Scene]:
    after = _table(beat.after)
    declared = [move for move in beat.moves if move.declaration]
    if beat.moves and beat.moves[0].card:
        move = beat.moves[0]
        if beat.after.table:
            yield {"event": "card", "seat": move.seat, "card": move.card, "view": after}
            return
        yield from _trick_frames(beat, move, rules)
        if len(beat.after.deals) > len(beat.before.deals):
            yield _dealt(beat.after)
        elif not declared:
            yield {"event": "draw", "seat": move.seat, "view": after}
    for seat, _, declaration, _ in declared:
        assert declaration
        # The pinta that a swap takes is the one first turned up: there is one swap in a deal.
        about = {"card": beat.before.deals[-1].pinta} if declaration.kind == "swap" else {"suit": declaration.suit}
        yield {"event": declaration.kind, "seat": seat, "view": after, **about}


def _trick_frames(beat: Beat, move: Move, rules: Rules) -> Iterator[Scene]:
    """The engine has already swept the trick and drawn, so these two tables are made from the one before."""
    table, trick = _table(beat.before), beat.after.deals[len(beat.before.deals) - 1].tricks[-1]
    assert trick.winner is not None
    table["hand"] = [card for card in table["hand"] if card != move.card]
    table["held"][move.seat] -= 1
    table |= {"table": _plays(trick), "turn": None}
    yield {"event": "card", "seat": move.seat, "card": move.card, "view": table}
    ultimas, score = rules.ultimas * (table["trick"] == table["tricks"]), table["score"].copy()
    score[(trick.winner - beat.before.seat) % 2] += trick.points + ultimas
    taken = {"event": "trick", "seat": trick.winner, "points": trick.points, "ultimas": ultimas}
    yield taken | {"view": table | {"score": score}}
