"""What can have no effect draws a warning, and nothing else does."""

import re
import warnings

import pytest

from guinote import InputWarning, Policy
from guinote.engine.game.rules import Rules
from guinote.engine.policy.doubts import idle_under
from guinote.engine.policy.naming import side
from guinote.engine.policy.policy import overlaid, overridden
from guinote.engine.policy.sources import BUNDLED
from guinote.engine.table import Table

pytestmark = pytest.mark.filterwarnings("error::guinote.InputWarning")


def play(name, body):
    return f'\n[[play]]\nname = "{name}"\n' + body.replace("; ", "\n")


ANY, ACE = 'card = "lowest(hand)"', 'card = "highest(aces)"'


@pytest.mark.parametrize(
    ("text", "doubt"),
    [
        (
            'extends = "casual"\n[params]\nworth_a_trunp = 3',
            "no rule reads it, so it changes nothing. Did you mean 'worth_a_trump'?",
        ),
        ('[let]\nmine = "hand & aces"', "let 'mine': no rule reads it"),
        ('[params]\nn = 3\n[let]\nlate = "trick > n"', "param 'n': no rule reads it"),
        (
            play("all", ANY) + play("ace", ACE),
            "rule 1 (\"all\"): this rule always picks a card, so the one after it, 'ace',",
        ),
        ('extends = "casual"' + play("all", 'card = "random(legal)"'), "the 7 after it, from 'save cantes' on,"),
        ('extends = "master"' + play("all", ANY), "so the net never does"),
        (play("a", f'when = "last"; {ANY}') + play("b", f'when = "vueltas and last"; {ACE}'), "'a' has already picked"),
        (play("none", 'avoid = "hand"'), "avoiding every card avoids none"),
        ('rivals = "expert"', "does not search"),
        ('extends = "casual:forget=0.2"', "nothing to forget"),
    ],
)
def test_a_part_without_effect_is_warned_of(text, doubt):
    with pytest.warns(InputWarning) as caught:
        Policy.from_toml(text)
    assert any(doubt in str(each.message) for each in caught)


@pytest.mark.parametrize(
    "text",
    [
        'extends = "casual"\n[params]\nworth_a_trump = 3',
        'extends = "casual"\nwithout = "trump a rich trick"',
        'sing = "late"\n[params]\nn = 3\n[let]\nlate = "trick > n"',
        play("ace", ACE) + play("all", ANY),
        play("a", f'when = "vueltas and last"; {ANY}') + play("b", f'when = "last"; {ACE}'),
        play("a", f'when = "chance(0.5)"; {ANY}') + play("b", f'when = "chance(0.5)"; {ACE}'),
    ],
)
def test_a_part_that_counts_is_not(text):
    with warnings.catch_warnings(record=True, action="always") as caught:
        Policy.from_toml(text)
    assert not caught


def test_a_file_of_comments_is_empty(folder):
    (folder / "mine.toml").write_text("# to do\n")
    with pytest.warns(InputWarning, match="is empty"):
        side("mine.toml")


@pytest.mark.parametrize(("rules", "reason"), [("basic", "swap_seven=never"), ("fournier", "all the cards are dealt")])
def test_a_setting_that_the_rules_leave_no_room_for(rules, reason):
    rules = Rules.preset(rules, **({"swap_seven": "any"} if rules == "fournier" else {}))
    sides = side("casual:swap=false"), side("casual")
    with pytest.warns(InputWarning, match=f"{re.escape('casual:swap=false, swap:')}.*{reason}"):
        Table(rules, sides)
    Table(Rules.preset("aragon"), sides)


@pytest.mark.parametrize("name", BUNDLED)
def test_bundled_policies_and_their_variants_draw_none(name):
    [policy] = side(name).policies
    variant = overlaid(overridden(policy, {"swap": False, "forget": 0.5}), {"play": [{"card": "lowest(hand)"}]}, name)
    assert not [*idle_under(policy._recipe, Rules()), *idle_under(variant._recipe, Rules())]


@pytest.mark.parametrize(
    ("flags", "doubt"),
    [
        ("--set ultimas=3 --set Últimas=4", "ultimas=3 is not used, as ultimas=4"),
        ("--set players=4 --players 2", "players=4 is not used, as players=2"),
        ("--players 2 --set partner_sings=no", "there is no partner"),
        ("--set arrastre=no --set must_beat=yes", "any card may be played"),
        ("--rules fournier --set swap_seven=any", "no pinta is left"),
        ("--rules fournier --set swap_seven=any --players 2", ""),
        ("--rules aragon --players 2 --set partner_exempt=yes --set ultimas=3 --set ultimas=3", ""),
    ],
)
def test_a_flag_without_effect(cli, flags, doubt):
    done = cli("rules", *flags.split())
    assert done.status == 0 and doubt in done.err and bool(done.err) == bool(doubt)
