"""The routes of a game in progress."""

from dataclasses import replace
from typing import Any

from guinote.engine.errors import InputError
from guinote.engine.messages import message
from guinote.engine.players.kinds import player_of
from guinote.engine.policy.naming import side
from guinote.engine.records.history import Declaration
from guinote.web import forms
from guinote.web.overhearing import overheard, worded
from guinote.web.play import scenes
from guinote.web.play.games import Game, SavedGame
from guinote.web.play.store import check_version, new_id
from guinote.web.refusals import RefusedError
from guinote.web.routes.calls import Call, Services, route

_LISTED = 30


def begin(services: Services, saved: SavedGame) -> dict[str, str]:
    """Let the others play up to the person's first turn, and keep the game."""
    game = Game(saved)
    list(game.others())
    services.store.add(game.saved)
    return {"id": saved.id}


def _new(call: Call) -> object:
    form, seeds = call.form(forms.NewGame), call.services.seeds
    table: dict[str, Any] = {"rules": form.rules.to_dict(), "partner": form.partner, "rival": form.rival}
    return begin(call.services, SavedGame(id=new_id(), seed=seeds(), mano=seeds() % form.rules.players, **table))


def _list(call: Call) -> object:
    return [scenes.listed(*each) for each in call.services.store.latest(_LISTED)]


def _playable(call: Call) -> SavedGame:
    if (saved := call.services.store.load(call.name)).name is not None:
        raise InputError(message("This game was opened from a file. Review it, and play on from any of its turns."))
    return saved


def _look(call: Call) -> object:
    return scenes.game_scene(Game(_playable(call)))


def _opening(call: Call) -> object:
    """A new game from its deal, with any doubts about its players. The policies repeat the moves that they made."""
    saved = _playable(call)
    if saved.version:
        return _look(call)
    game = Game(replace(saved, moves=[]))
    with overheard() as heard:
        for name in (saved.rival, saved.partner)[: game.rules.players // 2]:
            player_of(side(name).policies[0]).check(game.rules)
    dealt = game.state.view(game.seat)
    return scenes.game_scene(game, list(game.others()), dealt) | {"warnings": worded(heard)}


def _move(call: Call) -> object:
    turn, saved = call.form(forms.Turn), _playable(call)
    check_version(saved, turn.version)
    game = Game(saved)
    if turn.move == "card":
        beats = game.play(turn.card)
    elif turn.move == "declare":
        beats = game.declare(Declaration(turn.kind, turn.suit))
    elif turn.move == "pass":
        beats = game.decline()
    else:
        game.undo()
        beats = []
    return scenes.game_scene(game, beats) | {"version": call.services.store.change(game.saved).version}


def _next(call: Call) -> object:
    """A game has one sequel, however often it is asked for."""
    store, saved = call.services.store, _playable(call)
    if saved.following is None:
        sequel = Game(saved).sequel(new_id(), call.services.seeds())
        store.change(replace(saved, following=sequel.id))
        return begin(call.services, sequel)
    return {"id": saved.following}


def _hint(call: Call) -> object:
    saved = _playable(call)
    check_version(saved, call.form(forms.Versioned).version)
    state = Game(saved).state
    if state.winner is not None:
        raise RefusedError(409, message("The game is over, so there is nothing to advise. Review it instead."))
    record, view = state.to_record(), state.view(saved.seat)
    if not view.table and not view.declarations:  # so that what was passed over is not taken to be still open
        record["deals"][-1]["tricks"].append({"cards": []})
    asked = {"position": record, "seat": saved.seat, "offers": view.declarations}
    return call.services.jobs.submit("advice", "advise", asked).status()


ROUTES = [
    route("GET", "games", _list),
    route("POST", "games", _new),
    route("GET", "games/{name}", _look),
    route("GET", "games/{name}/opening", _opening),
    route("POST", "games/{name}/moves", _move),
    route("POST", "games/{name}/next", _next),
    route("POST", "games/{name}/hint", _hint),
]
