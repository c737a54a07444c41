from pathlib import Path

import numpy as np
import pytest

import guinote
from guinote.analysis.commands.distil.grammar import Idea
from guinote.analysis.commands.tune.edits import Draft, ParamChange, Placing
from guinote.analysis.commands.tune.search import _placings
from guinote.analysis.commands.tune.toml_writer import rewritten
from guinote.engine.policy.naming import side
from guinote.engine.policy.sources import from_file

# It never trumps while `worth` is so high, which a few games show to be a mistake.
MINE = """\
# My way of playing.
memory = none

[params]   # to be tuned
worth = { value = 40, min = 0, max = 40 }  # a trick worth a trump
unused = 3

# Bread and butter.
[[play]]
name = "win in suit"  # always
when = "not leading and not partner_winning"
card = "highest(winners & plain)"

[[play]]
when = "not leading and not partner_winning and points(table) >= worth"
card = "lowest(winners)"

# The last resort.
[[play]]
name = "throw"
card = '''
cheapest(hand)'''
"""
CHILD = """\
extends = "../base.toml:memory=trumps"  # the family's way

[[play]]
name = "throw"  # in place of the parent's
card = "lowest(hand)"

[[play]]
avoid = "pairs"

[params]
unused = 2
"""
INLINE = 'Play = [{ name = "a", card = "lowest(winners)" }, { avoid = "brescas" }]\nparams.worth.value = 3\n'
QUICK = {"against": "greedy", "games": 8_000, "seed": 1}


def written(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


@pytest.fixture
def mine(tmp_path):
    return written(tmp_path / "base.toml", MINE)


def test_a_bad_param_is_mended_and_nothing_else_in_the_file_changes(mine, tmp_path):
    result = guinote.tune(mine, out=tmp_path / "tuned.toml", **QUICK)
    worth = result.params["worth"]
    assert worth <= 15
    assert result.gain.low > 0.02
    assert list(result.changes) == [f"set worth to {worth}, from 40"]
    expected = MINE.replace("value = 40", f"value = {worth}").replace("= none", '= "none"')
    assert (tmp_path / "tuned.toml").read_text() == expected


def test_the_figures_are_those_that_compare_gives(mine):
    result = guinote.tune(mine, **QUICK)
    before, after = (guinote.compare(each, "greedy", games=8_000, seed=1) for each in (mine, result.policy))
    assert result.win_rate.value == after.win_rate.value
    assert result.gain.value == pytest.approx(after.win_rate.value - before.win_rate.value)
    assert result.to_frame()["change"].iloc[-1] == "all changes"
    assert result.plot().axes


def test_a_param_that_nothing_reads_is_left_alone():
    policy = guinote.Policy.from_toml('extends = "greedy"\n[params]\nidle = 3')
    result = guinote.tune(policy, against=["greedy", "random"], games=200)
    assert (result.params, result.changes, result.gain.value) == ({"idle": 3}, {}, 0)
    assert "No change" in str(result)


def test_discovery_finds_rules_that_hold_on_other_seeds_for_any_number_of_jobs(cli, tmp_path):
    command = ("tune", "greedy", "--discover", "--against", "greedy", "--games", "8k", "--json")
    one, two = (cli(*command, "--jobs", jobs, "--out", str(tmp_path / f"{jobs}.toml")).json() for jobs in "12")
    assert {**one, "timing": None} == {**two, "timing": None}
    text = (tmp_path / "1.toml").read_text(encoding="utf-8")
    assert text == (tmp_path / "2.toml").read_text(encoding="utf-8")
    assert text.count("by tune: worth ") == len(one["changes"]) > 0
    assert side(tmp_path / "1.toml").hash == one["policies"][1]["hash"]
    assert guinote.compare(tmp_path / "1.toml", "greedy", games=20_000, seed=99).win_rate.low > 0.53


@pytest.mark.parametrize(
    "text", [MINE, CHILD, INLINE, 'extends = "../base.toml"'], ids=["plain", "child", "inline", "bare"]
)
@pytest.mark.parametrize("seed", range(6))
def test_any_edits_are_written_faithfully_in_another_folder(mine, tmp_path, text, seed):
    path, dice = written(tmp_path / "here" / "mine.toml", text), np.random.default_rng(seed)
    original = side(f"{path}:forget=0.5").policies[0]
    rules = [*original._recipe.rules, Idea((), None, False, 0, seed).rule, Idea((seed,), seed, True, 3, 20).rule]
    placings = [Placing(rule, dice.uniform(-1, 4)) for rule in rules if dice.random() < 0.5]
    placings += [Placing(rule, None) for rule in original._recipe.rules if dice.random() < 0.2]
    draft = Draft(original).edited(ParamChange("worth", 7), *placings)
    folder = tmp_path / "far" / "away"
    folder.mkdir(parents=True)

    new = rewritten(from_file(path), draft.policy._recipe, {each.rule: "a remark" for each in placings}, folder)

    again = side(written(folder / "tuned.toml", new)).policies[0]
    assert again.hash == draft.policy.hash
    assert [rule.name for rule in again._recipe.rules] == [rule.name for rule in draft.places]
    assert all(line.partition("#")[2] in new for line in text.splitlines())
    assert new.count("# a remark") == len({each.rule for each in placings})


def test_a_comment_moves_with_its_rule(mine):
    original = side(mine).policies[0]
    draft = Draft(original).edited(Placing(original._recipe.rules[-1], -1))
    text = rewritten(from_file(mine), draft.policy._recipe, {}, mine.parent)
    assert 'unused = 3\n\n# The last resort.\n[[play]]\nname = "throw"' in text


def test_a_policy_with_no_file_is_written_out_in_full(tmp_path):
    policy = guinote.Policy.from_toml(MINE + '[let]\nspare = "hand - brescas"')
    result = guinote.tune(policy, out=tmp_path / "tuned.toml", **QUICK)
    assert side(tmp_path / "tuned.toml").hash == result.policy.hash != policy.hash


@pytest.mark.parametrize("seed", range(5))
def test_a_list_that_the_search_changed_is_made_of_its_edits(seed):
    dice, policy = np.random.default_rng(seed), side("casual").policies[0]
    pool = [*policy._recipe.rules, *(Idea((), None, False, 0, cards).rule for cards in range(3))]
    wanted = [pool[number] for number in dice.permutation(len(pool))[:8]]
    assert list(Draft(policy).edited(*_placings(policy._recipe.rules, wanted)).places) == wanted


def test_discovery_leaves_alone_the_words_that_a_policy_has_taken():
    names = ["spare", "loads", "lone", "short_suit", "long_suit", "faces", "top_trump"]
    lets = "".join(f'{name} = "sevens"\n' for name in names)
    policy = guinote.Policy.from_toml(f'[let]\n{lets}[[play]]\navoid = "{" | ".join(names)}"')
    result = guinote.tune(policy, discover=True, against="casual", games=4_000, jobs=1)
    added = [rule for rule in result.policy._recipe.rules if rule not in policy._recipe.rules]
    assert result.gain.low > 0.05
    assert not [rule for rule in added for name in names if name in rule.cards.text]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["greedy", "--out", "new.toml"], "no params to tune"),
        (["casual+greedy", "--out", "new.toml"], "partnership"),
        (["casual", "--out", "new.toml", "--against", "casul"], "Did you mean"),
        (["casual", "--out", "new.py"], "End the name in .toml"),
        (["casual", "--out", "here"], "folder"),
        (["here/child.toml", "--out", "base.toml"], "extends this file"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(cli, mine, tmp_path, monkeypatch, arguments, message):
    written(tmp_path / "here" / "child.toml", CHILD)
    monkeypatch.chdir(tmp_path)
    done = cli("tune", *arguments)
    assert (done.status, done.out) == (2, "")
    assert message in done.err
    assert sorted(path.name for path in Path().rglob("*.toml")) == ["base.toml", "child.toml"]
    assert mine.read_text() == MINE
