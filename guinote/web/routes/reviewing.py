"""The routes that show every card of a game: one that has ended, or a record that the person has opened."""

from dataclasses import replace
from itertools import islice

from guinote.engine import limits
from guinote.engine.errors import InputError, error_at, shortened
from guinote.engine.messages import message
from guinote.engine.records.format import parse_record
from guinote.engine.records.positions import is_typed
from guinote.engine.records.reader import values_in
from guinote.engine.records.referee import refereed
from guinote.web import forms
from guinote.web.play import scenes
from guinote.web.play.games import Game, SavedGame
from guinote.web.play.store import new_id
from guinote.web.questions import command_line
from guinote.web.refusals import RefusedError
from guinote.web.routes.calls import Call, route
from guinote.web.routes.playing import begin

_SHORTEST_RECORD = 200  # bytes, for its forty cards: so much reading finds every record, and cuts rubbish short


def _open_game(call: Call, seat: int | None = None) -> tuple[Game, int]:
    """The game, and the seat that is asked about: by default the person's."""
    game = Game(call.services.store.load(call.name))
    if not game.is_open:
        raise RefusedError(403, message("The game is not over yet. Finish it first."))
    if seat is not None and seat >= game.rules.players:
        raise InputError(message("There is no such seat: they go from 0 to {last}.", last=game.rules.players - 1))
    return game, game.seat if seat is None else seat


def _record(call: Call) -> object:
    return _open_game(call)[0].state.to_record()


def _steps(call: Call) -> object:
    game, seat = _open_game(call, call.form(forms.Seated).seat)
    return scenes.seating(game.saved, seat) | {"steps": list(scenes.steps(game.state, seat))}


def _review(call: Call) -> object:
    game, seat = _open_game(call, call.form(forms.Seated).seat)
    job = call.services.jobs.submit("review", "review", {"record": game.state.to_record(), "seat": seat})
    return job.status() | {"command": command_line("review", "game.json", "--seat", str(seat))}


def _fork(call: Call) -> object:
    """A new game from one of a game's steps. Vueltas that have not been dealt by then are shuffled afresh."""
    form = call.form(forms.Fork)
    game, seat = _open_game(call, form.seat)
    starts = [*scenes.card_moves(game.state), *([len(game.state.moves)] if game.state.winner is None else [])]
    if form.step >= len(starts):
        raise InputError(message("The game cannot go on from there. Choose an earlier turn."))
    fork = SavedGame.of(game.state, id=new_id(), seed=call.services.seeds())
    return begin(
        call.services, replace(fork, start=starts[form.step], seat=seat, partner=form.partner, rival=form.rival)
    )


def _upload(call: Call) -> object:
    """Keep a record from a file's text. If it has several and none is asked for, say only how many."""
    form = call.form(forms.Upload)
    name = shortened(form.name) or "game.json"
    values = list(islice(values_in(form.text, name), limits.REQUEST_BYTES // _SHORTEST_RECORD))
    if form.number is None and len(values) > 1 and not isinstance(values[0][1], InputError):
        return {"count": len(values)}
    if (number := form.number or 1) > len(values):
        raise error_at(name, message("there are only {count:,} records. Choose one of them.", count=len(values)))
    where, value = values[number - 1]
    if isinstance(value, InputError):
        raise error_at(where, value)
    if is_typed(value):
        raise error_at(
            name,
            message(
                "this shows only one player's cards, and the page needs a whole record. Give it to guinote review, "
                "or to guinote advise."
            ),
        )
    state = refereed(parse_record(value, where, {}), where, open_ended=True)
    if not state.deals:
        raise error_at(where, message("the record has no deal. Add one."))
    label = name if len(values) == 1 else f"{name} ({number})"
    game = Game(SavedGame.of(state, id=new_id(), seed=call.services.seeds(), name=label))
    call.services.store.add(game.saved)
    return {"id": game.saved.id}


ROUTES = [
    route("POST", "records", _upload),
    route("GET", "games/{name}/record", _record),
    route("POST", "games/{name}/steps", _steps),
    route("POST", "games/{name}/review", _review),
    route("POST", "games/{name}/forks", _fork),
]
