"""A game in progress."""

import json
import random

import pytest

import guinote
from guinote.engine.policy.naming import side
from guinote.engine.records.format import records_of
from guinote.engine.records.history import SWAP, Declaration, Move
from guinote.engine.records.referee import decline_all, resumed
from guinote.engine.records.state import GameState
from guinote.engine.table import Table, trace

RULES = [
    guinote.Rules.preset("aragon"),
    guinote.Rules.preset("aragon", players=2),
    guinote.Rules.preset("fournier"),
    guinote.Rules.preset("aragon", figures="caballo", swap_seven="any"),
]


def played_out(state, policy):
    while state.winner is None:
        state.apply(state.suggestion(policy))
    return state


def until_open(kind, rules=RULES[0]):
    policy = side("casual")
    for game in range(50):
        state = GameState.seeded(rules, 1, game)
        while state.winner is None:
            if any(each.kind == kind for each in state.declarations):
                return state
            state.apply(state.suggestion(policy))
    raise AssertionError(kind)


@pytest.mark.parametrize("rules", RULES, ids=str)
@pytest.mark.parametrize("mano", [0, 1])
def test_a_seeded_game_is_that_of_the_fast_path(rules, mano):
    policy = side("casual:sing=true+random" if rules.players == 4 else "casual")
    records = records_of(*trace(Table(rules, (policy, policy)), 5, range(3, 11), mano), rules)
    for game, record in enumerate(records, 3):
        assert played_out(GameState.seeded(rules, 5, game, mano), policy).to_record() == record


def test_a_searcher_and_a_function_are_asked_as_at_a_table():
    for policy in (side("search:worlds=8"), side(lambda view: view.legal[-1])):
        (record,) = records_of(*trace(Table(RULES[0], (policy, policy)), 2, range(1)), RULES[0])
        assert played_out(GameState.seeded(RULES[0], 2), policy).to_record() == record


@pytest.mark.parametrize("rules", RULES, ids=str)
def test_any_prefix_of_a_record_plays_on(rules):
    rng, state, views = random.Random(1), GameState.seeded(rules, 9), []
    while state.winner is None:
        views.append(state.view(state.to_move))
        if state.declarations:
            state.declare(rng.choice(state.declarations), rng.random() < 0.8)
        else:
            state.play(rng.choice(state.legal))
    record = json.loads(json.dumps(state.to_record()))
    assert resumed(record).to_record() == record
    for moves in range(0, len(views), 3):
        assert state.rewound(moves).view(views[moves].seat) == views[moves]
    assert played_out(resumed(record, 7, seed=1), "greedy").moves[:7] == resumed(record).moves[:7]


def test_a_declaration_is_a_move_and_a_copy_is_apart():
    state = until_open("swap")
    seat, before = state.to_move, state.view(state.to_move)
    assert (state.legal, state.words()["can_swap"]) == ([], -1)
    assert "must wait" in str(state.fault(before.hand[0]))
    other = state.copy()
    other.declare(SWAP)
    assert before.pinta in other.hand(seat)
    assert other.view(seat ^ 1).shown[seat][-1:] != ()
    assert state.view(seat) == before
    assert resumed(state.to_record()).declarations == [SWAP]
    state.declare(SWAP, made=False)
    assert state.view(seat).pinta == before.pinta


def test_a_cante_scores_only_if_it_is_made_and_is_a_secret_until_then():
    state = until_open("cante")
    seat, cante = state.to_move, state.declarations[0]
    assert state.view(seat ^ 1).declarations == ()
    assert state.suggestion("casual") == Move(seat, None, cante, made=True)
    assert state.suggestion("casual:sing=false") == Move(seat, None, cante, made=False)
    sung = state.copy()
    sung.declare(cante)
    state.declare(cante, made=False)
    decline_all(sung)
    decline_all(state)
    assert sung.score[seat % 2] - state.score[seat % 2] == (40 if cante.suit == state.view(0).trump else 20)


def test_a_refused_move_changes_nothing():
    state = GameState.seeded(RULES[0], 1)
    before = state.view(0)
    for move in (Move(0, state.hand(1)[0]), Move(1, state.hand(1)[0]), Move(0, None, Declaration("cante", "o"))):
        with pytest.raises(guinote.InputError):
            state.apply(move)
    assert state.view(0) == before


def test_with_the_figures_exchanged_a_game_under_caballo_is_one_under_sota():
    for game in range(6):
        state = played_out(GameState.seeded(RULES[3], 3, game), "casual")
        text = json.dumps(state.to_record()["deals"])
        for suit in "oceb":
            text = text.replace(f"10{suit}", "?").replace(f"11{suit}", f"10{suit}").replace("?", f"11{suit}")
        replayed = guinote.replay({"deals": json.loads(text)}, rules=RULES[3].replace(figures="sota"))
        assert (replayed.winner, replayed.score) == (state.winner, list(state.score))
