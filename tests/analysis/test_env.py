"""The environment for learning, by PettingZoo's own tests and against the model."""

import copy
import random
import sys

import model
import numpy as np
import pytest
from pettingzoo import test as zoo

import guinote
from guinote import InputError

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:pettingzoo")  # it would rather have no dict, nor its mask

TABLES = [
    {"preset": "aragon"},
    {"preset": "aragon", "players": 2, "figures": "caballo"},
    {"preset": "fournier", "cuarenta": 200, "target": 150},
]


def episode(env, choose, **reset):
    """Each agent's reward."""
    env.reset(**reset)
    rewards = {}
    for agent in env.agent_iter():
        seen, reward, over, _, _ = env.last()
        assert env.observation_space(agent).contains(seen)
        rewards[agent] = rewards.get(agent, 0) + reward
        env.step(None if over else choose(np.flatnonzero(seen["action_mask"])))
    return rewards


@pytest.mark.parametrize("others", [None, "casual"])
@pytest.mark.parametrize("players", [2, 4])
def test_pettingzoos_own_tests_pass(players, others):
    def make(**options):
        return guinote.env({"preset": "aragon", "players": players}, others=others, **options)

    zoo.api_test(make(), num_cycles=100)
    zoo.seed_test(make, num_cycles=100)
    zoo.render_test(make)


def test_its_games_replay_as_records_with_declarations_made_and_declined():
    chance, taken = random.Random(1), set()

    def choose(actions):
        taken.add(action := chance.choice(actions))
        return action

    for rules in TABLES:
        env = guinote.env(rules, seed=1)
        for _ in range(8):
            rewards, record = episode(env, choose), env.to_record()
            winner = guinote.replay(record).winner
            assert rewards == {f"player_{seat}": (-1, 1)[seat % 2 == winner] for seat in range(env.rules.players)}
            if env.rules.figures == "sota":
                assert model.replay(record).winner == winner
    assert {env.actions[action] for action in taken} >= set(env.actions) - {"tute"}


def test_a_tute_is_an_action():
    rules = {"preset": "fournier"}
    game = guinote.simulate("greedy", "greedy", rules=rules, games=500).query("ultimas.isna()").game.iloc[0]
    env = guinote.env(rules, seed=1)
    env.reset(options={"game": game, "mano": 0})
    while not env.terminations[env.agent_selection]:
        move = env.unwrapped._game.suggestion("greedy")
        env.step(env.actions.index(name := move.card or " ".join(filter(None, move.declaration))))
    assert name == "tute" and env.rewards[f"player_{move.seat}"] == 1


@pytest.mark.parametrize("rules", [TABLES[0], {"preset": "fournier", "players": 2}], ids=str)
def test_an_observation_holds_what_the_model_says_that_its_seat_knows(rules):
    env, chance = guinote.env(rules, seed=1), random.Random(2)
    env.reset(seed=4)
    for agent in env.agent_iter():
        seen, _, over, _, _ = env.last()
        actions = np.flatnonzero(seen["action_mask"])
        if not over and actions[0] < 40:
            view = model.View(model.replay(env.to_record()))
            parts = {name: seen["observation"][where] for name, where in env.features.items()}
            sets = {name: {env.actions[card] for card in np.flatnonzero(part)} for name, part in parts.items()}
            for name in ("hand", "trumps", "pinta", "sung", "led", "my_played", "next_played", "partner_played"):
                assert sets[name] == getattr(view, name), name
            for who in ("next", "partner", "previous"):
                assert sets[f"{who}_shown"] == getattr(view, f"{who}_holds")
                assert sets[f"{who}_ruled_out"] - sets[f"{who}_shown"] <= getattr(view, f"{who}_lacks")
            assert sets["next_card"] | sets["partner_card"] | sets["previous_card"] == view.table
            assert {env.actions[action] for action in actions} == view.legal
            assert round(parts["our_points"][0] * 101) == view.our_points
            assert not any(env.observe(other)["action_mask"].any() for other in env.agents if other != agent)
        env.step(None if over else chance.choice(actions))


def test_with_policies_in_the_other_seats_it_has_the_games_of_simulate():
    lowest = guinote.Policy.from_toml('memory = "none"')
    batched = guinote.batched(lambda views: views.lowest(views.legal))
    played = guinote.simulate(lowest, "counter", rules="aragon", games=6, seed=5)
    env = guinote.env("aragon", others={1: "counter", 2: batched, 3: "counter"}, seed=5)

    def choose(actions):
        trump = env.view("player_0").trump
        return min(actions, key=lambda action: (action // 4, env.actions[action][-1] == trump, action))

    for game in played.itertuples():
        assert episode(env, choose, options={"mano": 0}) == {"player_0": (1, -1)[game.winner]}
        assert env.view("player_0").deals[0].tricks[-1].score == (game.points_0, game.points_1)


def test_each_reset_deals_another_game_from_another_seat_and_a_seed_starts_again():
    env, deals = guinote.env(seed=1), []
    for seed in (7, None, None, 7, 8):
        env.reset(seed=seed)
        deals.append((env.agent_selection, str(env.to_record())))
    assert [agent for agent, _ in deals] == [f"player_{seat}" for seat in (0, 1, 2, 0, 0)]
    assert deals[0] == deals[3] and len(set(deals)) == 4


@pytest.mark.parametrize("action", [46, 47, -1, None, "1o", 1.0, True, np.zeros(2)], ids=str)
def test_an_action_that_is_not_allowed_changes_nothing(action):
    env = guinote.env(seed=1)
    env.reset()
    before = env.render()
    with pytest.raises(InputError, match=r"player_0 cannot take the action .* allows: \d+ \(\d+[oceb]\)"):
        env.step(action)
    assert env.render() == before


def test_a_copy_plays_on_apart():
    env = guinote.env(others="casual", seed=1)
    env.reset()
    before, other = env.render(), copy.deepcopy(env)
    other.step(np.array(other.last()[0]["action_mask"].argmax()))
    assert env.render() == before != other.render()


def test_it_renders_only_the_agents_own_hand():
    env = guinote.env(render_mode="ansi", seed=1)
    env.reset()
    shown, (own, *hidden) = env.render().split(), env.to_record()["deals"][0]["hands"]
    assert set(own) <= set(shown) and not set(shown).intersection(card for hand in hidden for card in hand)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"others": {4: "casual"}}, "others: "),
        ({"others": dict.fromkeys(range(4), "casual")}, "no agent is left"),
        ({"others": "casul"}, "Did you mean 'casual'?"),
        ({"others": "casual+greedy", "rules": {"players": 2}}, "needs four players"),
        ({"render_mode": "rgb_array"}, "ansi, human"),
        ({"seed": -1}, "seed: "),
    ],
)
def test_bad_input_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        guinote.env(**options)


def test_without_pettingzoo_it_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "pettingzoo.utils.wrappers", None)
    with pytest.raises(InputError, match=r"install .*pettingzoo"):
        guinote.env()


def test_unseeded_environments_deal_games_of_their_own_which_can_be_dealt_again():
    first = guinote.env()
    second, again = copy.deepcopy(first), guinote.env()
    first.reset()
    second.reset()
    again.reset(seed=first.deal_seed)
    assert again.to_record() == first.to_record() != second.to_record()


def test_a_truncated_agent_steps_with_none_and_a_misspelt_option_is_refused():
    env = guinote.env(seed=1)
    env.reset()
    env.unwrapped.truncations = dict.fromkeys(env.agents, True)
    for _ in env.agent_iter():
        env.step(None)
    assert not env.agents
    with pytest.raises(InputError, match="Did you mean 'game'"):
        env.reset(options={"gmae": 7})
