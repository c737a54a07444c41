"""The routes of the saved games: playing, entering and reviewing them, and what they say of the person's progress."""

import time
from contextlib import suppress
from datetime import date
from itertools import islice
from typing import Annotated, Any, Literal

from pydantic import Field
from starlette.responses import Response, StreamingResponse

from guinote.analysis.output.rule_names import player_name
from guinote.engine import limits
from guinote.engine.errors import InputError, collected_warnings, shortened
from guinote.engine.game.rules import Rules
from guinote.engine.inputs.schema import Schema
from guinote.engine.messages import language, message, say
from guinote.engine.players.kinds import player_of
from guinote.engine.players.net import default_policy
from guinote.engine.policy.naming import side
from guinote.engine.records.format import Seat, parse_record, whole
from guinote.engine.records.history import Declaration
from guinote.engine.records.reader import values_in
from guinote.engine.records.referee import refereed
from guinote.engine.records.saved import SavedGame, is_saved
from guinote.web import progress, tasks, views
from guinote.web.calls import Call, Routes
from guinote.web.entry import Entry
from guinote.web.games import LiveGame, with_outcome
from guinote.web.jobs import Job
from guinote.web.questions import Bundled, Count, PageRules
from guinote.web.store import new_id
from guinote.web.wording import DAMAGED, NOT_OVER, RefusedError

route = Routes()

_PAGE = 30  # games in a list, before more are asked for
_SHORTEST_RECORD = 200  # bytes, for its forty cards: so much reading finds every record, and cuts rubbish short


class _Lineup(Schema):
    partner: Bundled | None = None
    rival: Bundled | None = None

    def under(self, rules: Rules) -> dict[str, Any]:
        usual = default_policy(rules, quiet=True)
        return {"rules": rules.to_dict(), "partner": self.partner or usual, "rival": self.rival or usual}


class _NewGame(_Lineup):
    rules: PageRules = Rules()


class _Versioned(Schema):
    version: Count


class _MoveForm(_Versioned):
    move: Literal["card", "declare", "pass", "undo"]
    card: str = ""
    kind: Literal["swap", "cante", "tute"] = "cante"
    suit: str | None = None


class _Seated(Schema):
    seat: Seat | None = None


class _Replay(_Seated, _Lineup):
    step: Count


class _Upload(Schema):
    name: str = ""
    text: str
    number: Annotated[int, whole(1, limits.NUMBER)] | None = None


class _NewEntry(Schema):
    rules: PageRules = Rules()
    seat: Seat
    date: date
    names: Annotated[list[Annotated[str, Field(max_length=limits.NAME_LENGTH)]], Field(max_length=4)]


class _Tap(_Versioned):
    tap: str


class _DrillForm(Schema):
    moves: Count
    card: str = ""


class _ProblemForm(Schema):
    rules: PageRules = Rules()
    topic: Literal["leading", "following", "arrastre", "vueltas"]


class _Listing(Schema):
    skip: Count = 0


# The list of games, and copies of them


@route("POST", "games/list", plays=False)
def _list(call: Call) -> object:
    """A page of them, and the last few that can be gone on with."""
    skip = call.form(_Listing).skip
    games = [each for each in call.store.listing() if not (each.game and each.game.kind == "problem")]
    unfinished = islice((each for each in games if each.game and views.goes_on(each.game)), 3)
    page = [views.listed(each) for each in games[skip : skip + _PAGE]]
    return {"games": page, "total": len(games), "unfinished": [views.listed(each) for each in unfinished]}


@route("POST", "games/{name}/delete", plays=False)
def _delete(call: Call) -> object:
    call.store.delete(call.name)
    return {}


@route("GET", "copy", plays=False)
def _copy(call: Call) -> object:
    """Every game that can be read, a line each."""

    def line(id: str) -> str:
        try:
            return call.store.load(id).to_json() + "\n"
        except InputError:
            return ""

    name = f'attachment; filename="guinote-{date.today()}.jsonl"'
    ids = [each.id for each in call.store.listing()]
    lines = ("".join(map(line, ids[start : start + 200])) for start in range(0, len(ids), 200))
    return StreamingResponse(lines, media_type="application/octet-stream", headers={"Content-Disposition": name})


@route("POST", "copy", plays=False)
def _restore(call: Call) -> object:
    """Some lines of a copy. Those that cannot be read are counted, and the rest are taken in."""
    lines, games = [line for line in call.form(_Upload).text.split("\n") if line.strip()], []
    for line in lines:
        try:
            games.append(SavedGame.read(line.encode(), ""))
        except InputError:
            continue
    added = call.store.restore(games)
    call.coach.catch_up()
    return {"added": added, "known": len(games) - added, "unread": len(lines) - len(games)}


# Playing


def _begin(call: Call, saved: SavedGame) -> dict[str, str]:
    """Let the others play up to the person's first turn, and keep the game."""
    list((game := LiveGame(saved)).others())
    call.store.add(game.saved)
    return {"id": saved.id}


@route("POST", "games")
def _new(call: Call) -> object:
    form = call.form(_NewGame)
    seed, mano = call.seeds(), call.seeds() % form.rules.players
    return _begin(call, SavedGame(id=new_id(), seed=seed, mano=mano, helped=False, **form.under(form.rules)))


def _playable(call: Call) -> SavedGame:
    if (saved := call.store.load(call.name)).kind not in ("played", "replayed"):
        raise InputError(message("This game was not played here, so it can only be reviewed."))
    return saved


def _check_version(saved: SavedGame, version: int) -> None:
    """Refuse what was asked on a table that has changed since: a second tap, or a stale tab."""
    if saved.version != version:
        stale = message("The game had moved on, in another tab or with an earlier tap. This is how it stands now.")
        raise RefusedError(409, stale)


def _advance(call: Call, saved: SavedGame) -> SavedGame:
    """Put a game in place of the version that it came from, unless another has already."""

    def replace(current: SavedGame) -> SavedGame:
        _check_version(current, saved.version)
        helped = current.helped or saved.helped
        judgement = current.judgement if (current.moves, current.taps) == (saved.moves, saved.taps) else None
        return saved.changed(version=saved.version + 1, helped=helped, judgement=judgement)

    saved = call.store.update(saved.id, replace)
    if saved.won is not None:
        call.coach.catch_up()
    return saved


@route("GET", "games/{name}")
def _look(call: Call) -> object:
    return views.game_view(LiveGame(_playable(call)))


@route("GET", "games/{name}/opening")
def _opening(call: Call) -> object:
    """A new game from its deal, with any doubts about its players. The policies repeat the moves that they made."""
    saved = _playable(call)
    if saved.version:
        return _look(call)
    game, doubts = LiveGame(saved.changed(moves=[])), []
    for name in dict.fromkeys((saved.rival, saved.partner)[: game.rules.players // 2]):
        with collected_warnings(silent=True) as caught:
            player_of(side(name).policies[0]).check(game.rules)
        if caught:
            doubts.append(say("“{player}” has not learnt these rules, and may play badly.", player=player_name(name)))
    dealt = game.state.view(game.seat)
    return views.game_view(game, list(game.others()), dealt) | {"warnings": doubts}


@route("POST", "games/{name}/moves")
def _move(call: Call) -> object:
    form, saved = call.form(_MoveForm), _playable(call)
    _check_version(saved, form.version)
    game = LiveGame(saved)
    if form.move == "card":
        transitions = game.play(form.card)
    elif form.move == "declare":
        transitions = game.declare(Declaration(form.kind, form.suit))
    elif form.move == "pass":
        transitions = game.decline()
    else:
        game.undo()
        transitions = []
    saved = _advance(call, game.saved)
    return views.game_view(game, transitions) | {"version": saved.version, "helped": saved.helped}


@route("POST", "games/{name}/next")
def _next(call: Call) -> object:
    """A game has one sequel, however often it is asked for."""
    saved = _playable(call)
    if saved.following and call.store.has(saved.following):
        return {"id": saved.following}
    sequel = LiveGame(saved).sequel(saved.following or new_id(), call.seeds())
    _advance(call, saved.changed(following=sequel.id))
    return _begin(call, sequel)


@route("POST", "games/{name}/hint")
def _hint(call: Call) -> object:
    saved = _playable(call)
    _check_version(saved, call.form(_Versioned).version)
    if (state := LiveGame(saved).state).winner is not None:
        raise RefusedError(409, message("The game is over, so there is nothing to advise. Review it instead."))
    call.store.update(saved.id, lambda current: current.changed(helped=True))
    order = (tasks.position_at(state), saved.seat, state.declarations)
    return call.jobs.status(call.jobs.submit("advice", tasks.A_HINT, tasks.advise, *order))


# A real game, entered by touch


def _entry_view(saved: SavedGame, entry: Entry) -> object:
    return views.seating(saved, saved.seat) | entry.shown() | {"version": saved.version, "taps": len(saved.taps or ())}


def _entered(call: Call) -> tuple[SavedGame, list[str]]:
    if (saved := call.store.load(call.name)).taps is None:
        raise InputError(message("This game was not entered by touch."))
    return saved, saved.taps


@route("POST", "entries")
def _new_entry(call: Call) -> object:
    form = call.form(_NewEntry)
    if not form.seat < form.rules.players == len(form.names):
        raise InputError(message("There are {count} seats at this table.", count=form.rules.players))
    about: dict[str, Any] = {"seat": form.seat, "date": form.date.isoformat(), "names": form.names, "time": time.time()}
    call.store.add(saved := SavedGame(id=new_id(), rules=form.rules.to_dict(), seed=0, taps=[], helped=False, **about))
    return {"id": saved.id}


@route("GET", "entries/{name}")
def _entry(call: Call) -> object:
    saved, taps = _entered(call)
    try:
        return _entry_view(saved, Entry(saved.table, saved.seat, taps))
    except InputError:
        raise InputError(DAMAGED) from None


@route("POST", "entries/{name}")
def _tap(call: Call) -> object:
    """One of the entry's options, or "undo"."""
    form, (saved, taps) = call.form(_Tap), _entered(call)
    _check_version(saved, form.version)
    if form.tap != "undo":
        Entry(saved.table, saved.seat, taps).check(form.tap)
    taps = taps[:-1] if form.tap == "undo" else [*taps, form.tap]
    entry = Entry(saved.table, saved.seat, taps)
    state = entry.game()
    saved = with_outcome(saved, state).changed(taps=taps, record=state.to_record())
    return _entry_view(_advance(call, saved), entry)


# Reviewing


def _open_game(call: Call, seat: int | None = None) -> tuple[LiveGame, int]:
    """The game, and the seat that is asked about: by default the person's."""
    saved = call.store.load(call.name)
    if saved.kind == "entered" and not (saved.record and saved.record.get("deals")):
        raise InputError(message("Enter your hand and the pinta first."))
    if not (game := LiveGame(saved)).is_open:
        raise RefusedError(403, NOT_OVER)
    if seat is not None and seat >= game.rules.players:
        raise InputError(message("There are {count} seats at this table.", count=game.rules.players))
    if saved.kind == "entered" and seat not in (None, game.seat):
        raise InputError(message("Only your own cards were entered, so only your play can be judged."))
    return game, game.seat if seat is None else seat


@route("GET", "games/{name}/record")
def _record(call: Call) -> object:
    """An entered game has no true record, since who drew what is not known: it is given as it is saved."""
    game, seat = _open_game(call)
    if game.saved.kind == "entered":
        return Response(call.store.load(call.name).to_json(), media_type="application/json")
    saved = call.store.load(call.name)
    day = saved.date or (None if saved.kind == "opened" else date.fromtimestamp(saved.time or 0).isoformat())
    about = {"seat": seat, "date": day, "names": saved.names}
    return game.state.to_record() | {key: value for key, value in about.items() if value is not None}


@route("POST", "games/{name}/steps")
def _steps(call: Call) -> object:
    game, seat = _open_game(call, call.form(_Seated).seat)
    saved = game.saved
    steps = list(views.steps(game.state, seat, with_hands=saved.kind != "entered"))
    return views.seating(saved, seat) | {"steps": steps}


@route("POST", "games/{name}/review")
def _review(call: Call) -> object:
    review = call.coach.review(*_open_game(call, call.form(_Seated).seat))
    return call.jobs.status(review) if isinstance(review, Job) else {"state": "done", **review[language()]}


@route("POST", "games/{name}/forks")
def _replay(call: Call) -> object:
    """A new game from one of a game's steps. Vueltas that have not been dealt by then are shuffled afresh."""
    form = call.form(_Replay)
    game, seat = _open_game(call, form.seat)
    starts = [*views.card_moves(game.state), *([len(game.state.moves)] if game.state.winner is None else [])]
    if form.step >= len(starts) or game.saved.kind == "entered":
        raise InputError(message("The game cannot go on from there. Choose an earlier turn."))
    table: dict[str, Any] = {
        **form.under(game.rules),
        "seat": seat,
        "record": game.state.to_record(),
        "start": starts[form.step],
    }
    return _begin(call, SavedGame(id=new_id(), seed=call.seeds(), **table))


@route("POST", "records")
def _upload(call: Call) -> object:
    """Keep a game from a file's text. If it has several and none is asked for, say only how many."""
    form = call.form(_Upload)
    games: list[Any] = []
    with suppress(InputError):
        for _, value in islice(values_in(form.text, "file"), limits.REQUEST_BYTES // _SHORTEST_RECORD):
            if is_saved(value) or (isinstance(value, dict) and value.get("deals")):
                games.append(value)
    if not games:
        raise InputError(
            message("There is no whole game of Guiñote in that file. Choose one that was downloaded here.")
        )
    if form.number is None and len(games) > 1:
        return {"count": len(games)}
    if (number := form.number or 1) > len(games):
        raise InputError(message("Choose a game from 1 to {count:,}.", count=len(games)))
    chosen = games[number - 1]
    try:
        saved, record = (SavedGame.read(chosen, ""), None) if is_saved(chosen) else (None, parse_record(chosen, "", {}))
    except InputError:
        raise InputError(message("The game in that file is damaged, and cannot be opened.")) from None
    if saved:
        call.store.restore([saved])
        call.coach.catch_up()
        return {"id": saved.id}
    assert record
    state, name = refereed(record, "file", open_ended=True), shortened(form.name) or "game.json"
    seat = int(chosen["seat"]) if chosen.get("seat") in range(state.rules.players) else 0
    about: dict[str, Any] = {"name": name if len(games) == 1 else f"{name} ({number})", "seat": seat}
    about |= {"date": record.date and record.date.isoformat(), "names": record.names}
    saved = SavedGame(id=new_id(), rules=state.rules.to_dict(), seed=0, record=state.to_record(), **about)
    call.store.add(with_outcome(saved, state))
    return {"id": saved.id}


# Progress and drills


@route("GET", "progress", plays=False)
def _progress(call: Call) -> object:
    listing = call.store.listing()
    own = [each.game for each in listing if each.game and each.game.kind in ("played", "entered")]
    return {
        "tables": progress.tables_in(listing),
        "waiting": len(call.coach.waiting(listing)),
        "uncounted": sum(game.won is not None and not game.counts for game in own),
        "drills": progress.drill_summary(listing),
    }


@route("GET", "drills")
def _next_drill(call: Call) -> object:
    listing = call.store.listing()
    return progress.drill_summary(listing) | {"drill": progress.next_drill(call.store, listing)}


@route("POST", "drills")
def _fresh_problem(call: Call) -> object:
    form = call.form(_ProblemForm)
    order = (call.store.folder, new_id(), form.rules.to_dict(), form.topic, call.seeds())
    return call.jobs.status(call.jobs.submit("advice", message("a new problem"), progress.fresh_problem, *order))


@route("GET", "drills/{name}")
def _problem(call: Call) -> object:
    """A game's first drill, which is a fresh problem's only one."""
    saved = call.store.load(call.name)
    moves = next((each.moves for each in saved.judgement.drills), -1) if saved.judgement else -1
    return progress.drill_summary(call.store.listing()) | {"drill": progress.drill_view(saved, moves)}


@route("POST", "drills/{name}")
def _answer(call: Call) -> object:
    form = call.form(_DrillForm)
    saved = call.store.update(call.name, lambda current: progress.answered(current, form.moves, form.card))
    drill = progress.drill_of(saved, form.moves)[0]
    return {"accepted": drill.accepted, "played": drill.played, "next": progress.due_time(drill)}


@route("POST", "drills/{name}/reasons")
def _reasons(call: Call) -> object:
    saved = call.store.load(call.name)
    position = tasks.position_at(progress.drill_of(saved, call.form(_DrillForm).moves)[1])
    return call.jobs.status(call.jobs.submit("advice", tasks.A_HINT, tasks.advise, position, saved.seat))
