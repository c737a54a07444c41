"""Policies that are Python functions."""

import dataclasses
import pickle
import re

import pytest

import guinote
from guinote import InputError, Policy, Rules
from guinote.engine.compiler.words import FUNCTIONS, WORDS
from guinote.engine.policy.naming import side
from guinote.engine.table import Table, play

GREEDY = """
def choose(view):
    if view.leading:
        return view.hand[-1]
    return view.cheapest(view.winners or view.legal)
"""


def fingerprints(policy, rules=None, games=40):
    """Equal only if the same cards were played."""
    return play(Table(rules or Rules(), (side(policy), side("casual"))), 3, range(games))["fingerprint"].tolist()


def views_seen():
    seen = []
    fingerprints(lambda view: seen.append(view) or view.legal[0], games=3)
    return seen


@pytest.mark.parametrize("rules", [Rules(), Rules.preset("aragon", players=2), Rules.preset("fournier")], ids=str)
def test_a_function_plays_the_same_cards_as_the_toml_that_it_copies(folder, rules):
    (folder / "mine.py").write_text(GREEDY)
    assert fingerprints("mine.py:choose", rules) == fingerprints("greedy", rules) != fingerprints("casual", rules)


def test_a_function_can_be_one_of_two_partners(folder):
    (folder / "mine.py").write_text(GREEDY)
    assert fingerprints("mine.py:choose+counter") == fingerprints("greedy+counter")


@pytest.mark.parametrize("memory", ["none", "trumps", "full"])
def test_the_view_obeys_memory(folder, memory):
    (folder / "mine.py").write_text("def choose(v): return v.highest(v.legal & v.masters) or v.lowest(v.legal)")
    same = Policy.from_toml(f'memory = "{memory}"\n[[play]]\ncard = "highest(masters)"')
    assert fingerprints(f"mine.py:choose:memory={memory}") == fingerprints(same)


def test_the_view_has_every_word_and_function_with_real_cards():
    views = views_seen()
    assert {view.trump for view in views} > {views[0].trump}
    for view in views:
        assert view.trumps == {f"{number}{view.trump}" for number in (1, 2, 3, 4, 5, 6, 7, 10, 11, 12)}
        assert view.winners <= view.legal <= view.hand
        assert (view.hand - view.trumps) | (view.hand & view.trumps) == view.hand
        assert view.leading is (view.position == 1)
    assert all(isinstance(getattr(view, word), frozenset | int) for word in WORDS)
    assert all(isinstance(getattr(view, name)(view.hand), frozenset | int) for name in FUNCTIONS)
    assert (view.points(["1o", "12c"]), view.count(view.brescas), list(view.highest({"11c", "10c"}))) == (
        15,
        8,
        ["10c"],
    )


def test_the_view_is_frozen():
    view = views_seen()[0]
    with pytest.raises(dataclasses.FrozenInstanceError):
        view.hand = {"1o"}


def test_the_sets_of_a_view_can_be_copied_and_mixed_with_any_others():
    view = views_seen()[0]
    assert pickle.loads(pickle.dumps(view.hand))[0] == view.hand[0]
    assert view.hand - {None, view.hand[0]} == set(view.hand[1:])


def test_the_views_chance_gives_the_same_games_in_worker_processes():
    def gamble(view):
        return view.rng.choice(view.legal)

    alone, shared = (guinote.simulate(gamble, "random", games=300, jobs=jobs) for jobs in (1, 2))
    assert alone.equals(shared) and 0.35 < alone.winner.mean() < 0.65


def test_a_file_travels_with_its_text(folder):
    (folder / "mine.py").write_text(GREEDY)
    packed = pickle.dumps(side("mine.py:choose"))
    (folder / "mine.py").unlink()
    assert fingerprints(pickle.loads(packed)) == fingerprints("greedy")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("return 1 / 0", "ZeroDivisionError: division by zero"),
        ("return view.hnd", "a view has no 'hnd'. Did you mean 'hand'?"),
        ("return view.unseen[0]", "which is not in the hand"),
        ("return (view.hand - view.legal or view.legal)[0]", "which is not legal here"),
        ("return None", "returned None, which is not a card"),
        ("raise SystemExit", "SystemExit"),
    ],
)
def test_a_fault_names_the_game_the_position_and_the_line(cli, folder, line, message):
    (folder / "mine.py").write_text(
        f"def choose(view):\n    if view.trick > 6:\n        {line}\n    return view.legal[0]"
    )
    refusal = cli("compare", "mine.py:choose", "casual", "--games", 20, "--jobs", 1).refusal()
    position = r"game \d+, deal 1, trick \d+, seat [02] \(trumps .; hand .*; table .*\)"
    assert re.match(rf"Error: mine.py:choose, {position}: mine.py, line 3: .*{re.escape(message)}", refusal)


@pytest.mark.parametrize(
    ("text", "spec", "message"),
    [
        ("def choose(view:\n", "mine.py:choose", "mine.py, line 1: SyntaxError"),
        ("\nimport nothing_such", "mine.py:choose", "mine.py, line 2: ModuleNotFoundError"),
        (GREEDY, "mine.py:chose", "no function 'chose'. Did you mean 'choose'?"),
        ("def choose(): pass", "mine.py:choose", "takes one argument"),
        (GREEDY, "mine.py:choose:worlds=5", "cannot have [[play]] rules or `worlds`"),
    ],
)
def test_a_broken_file_is_refused_before_any_game(folder, text, spec, message):
    (folder / "mine.py").write_text(text)
    with pytest.raises(InputError, match=re.escape(message)):
        side(spec)
