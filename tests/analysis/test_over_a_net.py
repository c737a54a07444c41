"""Ablating and tuning rules that are laid over a net."""

import shutil
from pathlib import Path

import pytest

import guinote
from guinote import InputError, Policy
from guinote.engine.policy import sources
from guinote.engine.policy.naming import side

RULES = """
[params]
rich = { value = 1, min = 0, max = 21 }

[[play]]
name = "trump it"
when = "not leading and points(table) >= rich"
card = "highest(winners & trumps)"
"""
OVER_MASTER = f'extends = "master"\n{RULES}'


@pytest.fixture
def net(folder):
    return Path(shutil.copy(Path(sources.__file__).parent / "bundled" / "master-4.npz", "net.npz"))


def test_a_rule_changes_the_card_only_where_the_net_would_play_another():
    policy = Policy.from_toml('extends = "master"\n[[play]]\nname = "low"\nwhen = "leading"\ncard = "lowest(legal)"')
    [worth] = guinote.ablate(policy, games=60, jobs=1).worth.values()
    assert 0 < worth.changes.value < worth.applies.value


@pytest.mark.parametrize(("command", "advice"), [("ablate", 'extends = "master"'), ("tune", "--discover")])
def test_a_bare_net_is_told_what_to_do(command, advice):
    with pytest.raises(InputError, match=f"with a net.*{advice}"):
        getattr(guinote, command)("master")


@pytest.mark.parametrize("given", ["mine.toml:sing=true", "net.npz:memory=cards", "object"])
def test_the_tuned_file_plays_as_the_tuned_policy(net, given, monkeypatch):
    monkeypatch.setattr("guinote.analysis.commands.tune.search.improved", lambda draft, *_: draft)
    Path("mine.toml").write_text(f'net = "net.npz"\n{RULES}')
    policy = Policy.from_toml(OVER_MASTER) if given == "object" else given
    result = guinote.tune(policy, out="elsewhere/tuned.toml", against="casual", discover=True, games=2, jobs=1)
    assert side("elsewhere/tuned.toml").hash == result.policy.hash


@pytest.mark.parametrize("out", ["r.toml", "net.npz", "other.npz"])
def test_tune_replaces_neither_its_rules_nor_its_net(net, out):
    Path("r.toml").write_text("ultimas = 20")
    before = net.read_bytes()
    with pytest.raises(InputError, match=f"^{out}"):
        guinote.tune("net.npz", discover=True, rules="r.toml", out=out, games=2, jobs=1)
    assert (Path("r.toml").read_text(), net.read_bytes()) == ("ultimas = 20", before)
