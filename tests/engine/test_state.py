"""A game in progress."""

import json
import random

import numpy as np
import pytest

import guinote
from guinote.engine.game.card_sets import REYES, SOTAS
from guinote.engine.game.cards import cards_in
from guinote.engine.game.scoring import TUTE
from guinote.engine.kernel import layout
from guinote.engine.kernel.structs import Batch
from guinote.engine.play.state import StateBatch
from guinote.engine.policy.naming import side
from guinote.engine.records.format import records_of
from guinote.engine.records.history import SWAP, Declaration, Move
from guinote.engine.records.referee import decline_all, resumed
from guinote.engine.records.state import GameState
from guinote.engine.rollout import rollout
from guinote.engine.table import Table, dealer_of, trace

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
    assert state.legal == []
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


def test_the_reason_for_a_card_is_the_one_that_show_gives():
    state, reasons = GameState.seeded(RULES[0], 4), []
    while state.winner is None:
        reasons += [state.reason("casual+expert")] if state.legal else []
        state.apply(state.suggestion("casual+expert"))
    assert reasons == list(guinote.show("casual+expert", "casual+expert", rules=RULES[0], seed=4).to_dict()["reasons"])


@pytest.mark.parametrize("rules", RULES[:3], ids=str)
def test_a_batch_of_any_width_plays_the_games_of_the_fast_path(rules):
    dealer = dealer_of(Table(rules, (side("expert"), side("casual"))))

    def check(states):
        assert not (states.actions() & ~states.legal_actions())[states.playing].any()

    stepped, fast = (each.play(3, range(300), 0) for each in (dealer._replace(overrule=check), dealer))
    assert all((stepped[name] == fast[name]).all() for name in ("winner", "score_0", "score_1", "fingerprint"))


@pytest.mark.parametrize("cantes", ["all", "one"])
def test_what_is_still_open_follows_from_what_has_been_declared(cantes):
    states = StateBatch.midway(RULES[2].replace(cantes_per_trick=cantes), 1, declaring=True)
    first, second = (1 << sota for sota in cards_in(SOTAS)[:2])
    for seat, hand in enumerate([REYES | first | second, 0, 0, 0]):
        states.hold(seat, hand)
    states.run(states.program)
    assert (states.legal_actions(0), states.legal_actions(2)) == (first | second | TUTE, 0)
    assert states.legal_actions(made=first) == TUTE | (second if cantes == "all" else 0)
    assert states.legal_actions(made=TUTE) == 0


def test_a_rollout_is_the_same_compiled_and_stepped():
    dealer = dealer_of(Table(RULES[0], (side("expert"),) * 2))
    states = StateBatch.seeded(
        RULES[0], dealer.program, Batch(1, 0, 0, 0, np.zeros((14, 200), np.int16)), np.arange(200)
    )
    dealer.play_on(states, tricks=2)
    hands = states.legal_actions()
    actions = np.array([hands & -hands, states.actions(), hands & -hands])
    ends = rollout(states, actions, dealer)
    assert (ends.columns == rollout(states, actions, dealer._replace(overrule=lambda _: None)).columns).all()
    assert (ends.scores[0, 1] == dealer.play(1, range(200), 0)["points_0"]).all()
    assert (ends.scores[:, 0] == ends.scores[:, 2]).all()
    assert (ends.scores[:, 0] != ends.scores[:, 1]).any()


def test_the_state_knows_which_sides_have_taken_a_trick():
    state = GameState.seeded(RULES[0], 3)
    while len(state.deals) == 1 and state.winner is None:
        sides = {trick.winner % 2 for trick in state.deals[0].tricks if trick.winner is not None}
        assert state.batch[layout.TAKERS] == sum(1 << side for side in sides)
        state.apply(state.suggestion("casual"))
