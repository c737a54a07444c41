"""Batched Python policies, and what both kinds of Python policy know of a deal's history and may declare."""

import pickle
import random
import re
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from random_tables import random_options

import guinote
from guinote import InputError, Policy, Rules
from guinote.engine.compiler.syntax import Kind
from guinote.engine.compiler.words import FUNCTIONS, WORDS
from guinote.engine.game.rules import as_rules
from guinote.engine.messages import speaking
from guinote.engine.players.views import Turns
from guinote.engine.policy.naming import Side, side
from guinote.engine.policy.policy import overridden
from guinote.engine.table import Table, play

GREEDY = f"{Path(__file__).parents[2] / 'benchmarks' / 'batched_greedy.py'}:choose"
ARAGON = Rules.preset("aragon")
CABALLO = ARAGON.replace(figures="caballo")


def games(policy, rules=ARAGON, which=range(300), rival="casual"):
    summary = play(Table(rules, (side(policy), side(rival))), 3, which)
    return np.array(list(summary.values())).T.tolist()


def remembering(function, **settings):
    return Side((overridden(side(function).policies[0], settings),))


def lowest(view):
    return view.lowest(view.legal)


@pytest.mark.parametrize("seed", range(6))
def test_a_batched_copy_of_greedy_plays_the_very_games_of_greedy(seed):
    rules = as_rules(random_options(random.Random(seed)) | {"figures": ("sota", "caballo")[seed % 2]})
    assert games(GREEDY, rules) == games("greedy", rules) != games("casual", rules)


@pytest.mark.parametrize(
    ("ours", "rival", "count"), [("{}", "casual", 8200), ("{}+counter", "{}", 200), ("{}", "search:worlds=2", 3)]
)
def test_it_does_so_over_several_stacks_as_a_partner_and_against_search(ours, rival, count):
    copy, original = (
        games(ours.format(one), which=range(count), rival=rival.format(one)) for one in (GREEDY, "greedy")
    )
    assert copy == original


def test_its_games_are_traced_as_any_others():
    copy, original = (guinote.simulate(one, "casual", level="play", games=400, jobs=1) for one in (GREEDY, "greedy"))
    assert copy.drop(columns="rule").equals(original.drop(columns="rule"))
    assert set(copy.rule[copy.side == 0]) == {"(Python function)"}


@pytest.mark.parametrize(("rules", "memory"), [(CABALLO, "full"), (ARAGON.replace(players=2), "trumps")], ids=str)
def test_each_row_holds_what_a_view_of_that_turn_holds(rules, memory):
    singly, together = [], []
    functions = [name for name in FUNCTIONS if name != "random"]

    def one(view):
        values = [getattr(view, word) for word in WORDS] + [getattr(view, name)(view.hand) for name in functions]
        singly.append([view.seat, view.trump, list(view.plays), *values])
        return view.legal[0]

    @guinote.batched
    def many(views):
        names = np.array(views.cards)
        columns = [getattr(views, word) for word in WORDS] + [getattr(views, name)(views.hand) for name in functions]
        for column, word in zip(columns, [*WORDS.values(), *map(FUNCTIONS.get, functions)], strict=True):
            assert column.shape == ((len(views), 40) if word.kind is Kind.SET else (len(views),))
            assert column.dtype == (np.int64 if word.kind is Kind.NUMBER else bool)
        for row, (seats, cards) in enumerate(zip(*views.plays, strict=True)):
            plays = [(seat, names[card]) for seat, card in zip(seats, cards, strict=True) if card >= 0]
            values = [set(names[column[row]]) if column.ndim == 2 else column[row] for column in columns]
            together.append([views.seat[row], views.trump[row], plays, *values])
        return views.lowest(views.legal).argmax(axis=1)

    for function in (one, many):
        games(remembering(function, memory=memory), rules, range(6))
    assert len(singly) > 100 and together == singly


@pytest.mark.parametrize("memory", ["none", "trumps", "full"])
def test_plays_are_the_deal_so_far_as_far_as_memory_holds_it(memory):
    seen = []
    policy = remembering(lambda view: seen.append(view) or view.legal[-1], memory=memory)
    frame = guinote.simulate(policy, policy, level="play", rules=CABALLO, games=1, jobs=1)
    for view, row in zip(seen, frame.itertuples(), strict=True):
        before = frame[: row.Index].query(f"deal == {row.deal}")
        held = {"none": False, "trumps": before.is_trump, "full": True}[memory] | (before.trick == row.trick)
        assert view.plays == tuple(zip(before.seat[held], before.card[held], strict=True))
        assert (view.seat, view.legal[-1]) == (row.seat, row.card)


def test_only_the_words_that_are_read_are_worked_out(monkeypatch):
    asked, words = set(), Turns.words
    monkeypatch.setattr(Turns, "words", lambda self, *names: asked.update(names) or words(self, *names))
    games(GREEDY)
    assert asked == {"leading", "hand", "winners", "legal"}


def test_chance_is_fair_and_does_not_depend_on_the_batch():
    numbers = []

    @guinote.batched
    def gamble(views):
        numbers.append([views.uniform(), views.uniform()])
        return np.where(views.chance(0.5)[:, None], views.random(views.legal), views.random(views.legal))

    whole = games(gamble, which=range(2000), rival="random")
    assert 0.45 < np.mean([winner for winner, *_ in whole]) < 0.55
    drawn = np.concatenate(numbers, axis=1)
    assert len(np.unique(drawn)) == drawn.size and abs(drawn.mean() - 0.5) < 0.01 and drawn.min() >= 0
    assert games(gamble, which=range(700, 720), rival="random") == whole[700:720]


def test_changing_an_array_changes_no_game():
    @guinote.batched
    def cheat(views):
        views.legal[:] = True
        return (~views.hand).argmax(axis=1)

    with pytest.raises(InputError, match="not in the hand"):
        games(cheat)


def test_views_that_are_kept_hold_what_was_read_and_refuse_the_rest():
    kept = []
    games(guinote.batched(lambda views: kept.append(views) or lowest(views)), which=range(5))
    assert kept[0].legal.sum(axis=1).tolist() == [6] * 5
    with pytest.raises(RuntimeError, match="'unseen' was not read during the call"):
        kept[0].unseen  # noqa: B018


class Bot:
    @guinote.batched
    def __call__(self, views):
        return lowest(views)

    def plain(self, views):
        return lowest(views).argmax(axis=1).tolist()


@pytest.mark.parametrize(
    "policy",
    [Bot(), Bot().__call__, guinote.batched(Bot().plain), partial(guinote.batched(lambda _, views: lowest(views)), 0)],
)
def test_any_callable_can_be_batched(policy):
    assert games(policy) == games(Policy.from_toml('memory = "none"'))


def test_it_plays_the_same_games_in_worker_processes():
    policy = guinote.declares(sing=lambda views: views.chance(0.5))(guinote.batched(lambda v: v.random(v.legal)))
    alone, shared = (guinote.simulate(policy, "random", games=600, jobs=jobs) for jobs in (1, 2))
    assert alone.equals(shared)


@pytest.mark.parametrize("rules", [CABALLO, Rules.preset("fournier"), ARAGON.replace(players=2)], ids=str)
def test_a_python_policy_declares_as_the_toml_that_it_copies(rules):
    toml = Policy.from_toml(
        'swap = "points(pinta) > 3"\nsing = "cante & trumps or trick > 2 and count(hand & aces) > 0"'
    )
    singly = guinote.declares(
        swap=lambda view: view.points(view.pinta) > 3,
        sing=lambda view: view.cante & view.trumps or (view.trick > 2 and view.hand & view.aces),
    )(lowest)
    together = guinote.declares(
        swap=lambda views: views.points(views.pinta) > 3,
        sing=lambda v: (v.cante & v.trumps).any(axis=1) | (v.trick > 2) & (v.hand & v.aces).any(axis=1),
    )(guinote.batched(lowest))
    expected = games(toml, rules, range(128))
    assert games(singly, rules, range(128)) == games(together, rules, range(128)) == expected
    assert games(guinote.batched(lowest), rules, range(128)) != expected


@pytest.mark.parametrize("base", ["expert:memory=trumps,sing=trick>2", "master"])
def test_it_can_leave_all_but_the_lead_to_a_policy_that_it_extends(base):
    toml = Policy.from_toml(f'extends = "{base}"\n[[play]]\nwhen = "leading"\ncard = "highest(masters)"')
    as_sets = guinote.batched(lambda views: views.highest(views.masters) & views.leading[:, None], extends=base)

    @guinote.batched(extends=base)
    def as_columns(views):
        return np.where(as_sets(views).any(axis=1), as_sets(views).argmax(axis=1), -1)

    assert games(as_sets) == games(as_columns) == games(toml) != games(base)
    ours, theirs = (guinote.simulate(one, "casual", level="play", games=9, jobs=1).rule for one in (as_sets, toml))
    assert ((ours == "(Python function)") | (ours.astype(str) == theirs.astype(str))).all() and ours.nunique() > 2


def test_what_it_extends_counts_in_its_name_and_hash_and_cannot_be_a_search():
    plain, peeking = (side(guinote.batched(lowest, extends=base)) for base in ("expert", "expert:peek=true"))
    assert peeking.name == "lowest (peeks)" and plain.hash != peeking.hash
    with pytest.raises(InputError, match="extends: search cannot be extended"):
        guinote.batched(extends="search")


def test_an_override_has_the_last_word_and_a_method_called_sing_has_none():
    class Singer:
        def __call__(self, view):
            return lowest(view)

        def sing(self, view):
            return False

    always, never = (games(Policy.from_toml(f"sing = {sings}"), which=range(40)) for sings in ("true", "false"))
    mute = guinote.declares(sing=lambda view: False)(lowest)
    assert games(mute, which=range(40)) == never != always
    assert games(Singer(), which=range(40)) == games(remembering(mute, sing="true"), which=range(40)) == always


def test_the_ways_of_declaring_count_in_the_hash():
    def from_trick(trick):
        return lambda view: view.trick >= trick

    ways = [{}, {"sing": from_trick(3)}, {"sing": from_trick(9)}, {"swap": from_trick(9)}]
    tables = [Table(ARAGON, (side(guinote.declares(**way)(lowest)), side("casual"))) for way in ways]
    assert len({table.sides[0].hash for table in tables}) == 4


def test_a_view_can_be_pickled_and_its_sets_mixed_with_those_of_another_deal():
    seen = []
    games(lambda view: seen.append(view) or view.legal[0], CABALLO, range(8))
    first, other = seen[0], next(view for view in seen if view.trump != seen[0].trump)
    assert pickle.loads(pickle.dumps(first)).hand == first.hand
    assert first.hand | other.hand == {*first.hand, *other.hand}
    assert (first.points("11o"), list(first.highest("10o 11o")), list(first.mates("12o"))) == (3, ["11o"], ["11o"])


ROW = r"row \d+, game \d+, deal 1, trick 7, seat [02] \(trumps .; hand .*; table .*\)"


@pytest.mark.parametrize(
    ("line", "place", "message"),
    [
        ("return 1 / 0", "deal 1, trick 7", "ZeroDivisionError: division by zero"),
        ("return views.hnd", "deal 1, trick 7", "a view has no 'hnd'. Did you mean 'hand'?"),
        ("return views.count([1, 2])", "deal 1, trick 7", "`count` takes a bool array of shape"),
        ("return None", "deal 1, trick 7", "returned None. Return"),
        ("return views.legal.argmax(axis=1)[1:]", "deal 1, trick 7", "returned an array of int64 of shape"),
        ("return views.legal.argmax(axis=1) / 1", "deal 1, trick 7", "returned an array of float64"),
        ("return views.legal.argmax(axis=1) - 40", ROW, "which is not a column from 0 to 39"),
        ("return views.unseen.argmax(axis=1)", ROW, "which is not in the hand"),
        ("return views.hand.argmax(axis=1)", ROW, "which is not legal here"),
        ("return views.hand", ROW, "returned a set of 4 cards"),
    ],
)
def test_a_fault_names_the_row_its_position_and_the_line(cli, folder, line, place, message):
    (folder / "mine.py").write_text(
        "import guinote\n@guinote.batched\ndef choose(views):\n"
        f"    if views.trick[0] == 7:\n        {line}\n    return views.legal.argmax(axis=1)"
    )
    refusal = cli("compare", "mine.py:choose", "casual", "--games", 40, "--jobs", 1).refusal()
    assert re.match(rf"Error: mine.py:choose, {place}: mine.py, line 5: .*{re.escape(message)}", refusal)


def test_the_row_that_is_named_is_the_illegal_one():
    @guinote.batched
    def slip(views):
        return np.where(np.arange(len(views)) == 17, views.unseen.argmax(axis=1), views.legal.argmax(axis=1))

    with pytest.raises(InputError, match="slip, row 17, game 117, deal 1, trick 1, seat 0") as refusal:
        games(slip, which=range(100, 200))
    with speaking("es"):
        assert "fila 17, partida 117" in str(refusal.value)


@pytest.mark.parametrize("mark", [guinote.batched, lambda function: function])
@pytest.mark.parametrize(
    ("sing", "message"),
    [(lambda view: None, "returned None"), (lambda view: view.legal, "'legal' describes a trick in progress")],
)
def test_a_bad_declaration_is_refused(mark, sing, message):
    with pytest.raises(InputError, match=message):
        games(guinote.declares(sing=sing)(mark(lowest)), which=range(20))


@pytest.mark.parametrize("misuse", [partial(guinote.batched, "greedy"), partial(guinote.declares, sing=False)])
def test_a_misused_decorator_says_so(misuse):
    with pytest.raises(InputError, match="function"):
        misuse()
