import re
import tomllib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import product

import pytest

import guinote
from guinote.analysis.commands.distil.grammar import ACTIONS, FACTS, SETS, SITUATIONS, Idea, set_text
from guinote.analysis.commands.distil.ledger import Ledger
from guinote.analysis.commands.distil.prices import WIN, action_of, priced_turns
from guinote.analysis.commands.distil.search import only
from guinote.analysis.parallel.runner import Runner
from guinote.engine.messages import LANGUAGES, speaking
from guinote.engine.policy.naming import side
from guinote.engine.table import Table

GAMES = 300


def idea(when, action, cards):
    texts, facts = [each.text for each in SITUATIONS], [[each.text for each in pair] for pair in FACTS]
    fact = next(((at, pair.index(text) == 1) for at, pair in enumerate(facts) for text in when if text in pair), None)
    situations = tuple(texts.index(text) for text in when if text in texts)
    return Idea(situations, *(fact or (None, False)), ACTIONS.index(action), [set_text(*s) for s in SETS].index(cards))


def with_rules(name, rules):
    policy = side(name).policies[0]
    return replace(policy, _recipe=replace(policy._recipe, rules=(*policy._recipe.rules, *rules)))


def ledger_of(policy, rules):
    table = Table(rules, (side("casual"), side("counter")))
    with Runner(1) as runner:
        turns = priced_turns(policy, table, table, GAMES, 1, runner, "")
    return Ledger(turns, GAMES, policy, ThreadPoolExecutor(1))


def worth(turns, policy, numbers):
    """What some of a policy's rules, in this order, make of the turns: one card at a time."""
    total = 0
    for words, own, prices in zip(turns.words.tolist(), turns.own.tolist(), turns.prices.tolist(), strict=True):
        left = [card for card in range(len(prices)) if words[0] >> card & 1]
        for number in numbers:
            action, named = ACTIONS[action_of(policy._strategy.plays[number])], own[number]
            cards = [card for card in left if named >> card & 1]
            if action == "avoid":
                left = [card for card in left if card not in cards] or left
            elif cards:
                plain = [card for card in cards if words[1] >> card & 1]
                left = {"lowest": cards, "highest": cards[::-1], "cheapest": plain or cards}[action]
                break
        total += prices[left[0]]
    return total / WIN / GAMES


@pytest.mark.parametrize("rules", [guinote.Rules.preset("aragon"), guinote.Rules.preset("fournier", players=2)])
def test_a_rule_gains_what_the_ledger_says_as_the_engine_reads_its_text(rules):
    own = list(range(len(side("casual").policies[0]._recipe.rules)))
    found = ledger_of(side("casual").policies[0], rules).best(own)
    tried = [*found[:2], *found[-2:]]
    ideas = [*(each.step for each in tried), idea(["leading", "their_need > 20"], "avoid", "trumps | brescas")]
    policy = with_rules("casual", [each.rule for each in ideas])
    ledger = ledger_of(policy, rules)
    before = worth(ledger.turns, policy, own)
    for number, (step, place) in enumerate(zip(ideas, [*(each.place for each in tried), 1], strict=True), len(own)):
        gain = worth(ledger.turns, policy, [*own[:place], number, *own[place:]]) - before
        assert ledger.gains(step, own, [0, place])[1] == ledger.gains(number, own, [place])[0] == pytest.approx(gain)
    for each in tried:
        promised = each.gain + ledger.charge_for(each.step)
        assert ledger.gains(each.step, own, [each.place])[0] == pytest.approx(promised, abs=1e-4)
    neighbours = [replace(found[0].step, cards=cards) for cards in range(len(SETS))]
    sayable = [each for each in neighbours if ACTIONS[each.action] in SETS[each.cards][0].said]
    best = max(ledger.gains(each, own, range(len(own) + 1)).max() - ledger.charge_for(each) for each in sayable)
    assert best == pytest.approx(found[0].gain, abs=1e-4)


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_part_of_the_grammar_is_sound_and_has_words_of_its_own(language):
    ideas = [
        Idea((), None, False, ACTIONS.index(action), cards)
        for cards, (noun, _) in enumerate(SETS)
        for action in noun.said
    ]
    ideas += [Idea((number,), None, False, 0, 1) for number in range(len(SITUATIONS))]
    ideas += [Idea((), fact, opposite, 0, 1) for fact, opposite in product(range(len(FACTS)), (False, True))]
    with speaking(language):
        rules = [each.rule for each in ideas]
    assert len({rule.name for rule in rules}) == len(rules)
    assert not with_rules("casual", rules)._warnings
    assert all(len(re.findall(r"\w+", set_text(*each))) <= 2 for each in SETS)


@pytest.mark.parametrize(
    ("parts", "english", "spanish"),
    [
        (
            (["last", "partner_winning"], "highest", "loads"),
            "last to play, if the trick is your partner's, play your highest plain bresca",
            "de último, si la baza es de tu compañero, juega tu bresca más alta fuera de triunfo",
        ),
        (
            (["leading", "arrastre"], "lowest", "aces - trumps"),
            "in the arrastre, lead an As that is not a trump",
            "en el arrastre, sal con un As que no sea triunfo",
        ),
        (
            (["vueltas"], "highest", "trumps & winners"),
            "in the vueltas, lead or win with your highest trump",
            "en las vueltas, sal o mata con tu triunfo más alto",
        ),
        (
            (["rival_winning", "not pairs"], "avoid", "winners"),
            "if the trick is a rival's, let the trick go, unless you hold a cante",
            "si la baza es de los contrarios, deja pasar la baza, salvo si llevas un cante",
        ),
    ],
)
def test_a_rule_is_named_by_a_sentence(parts, english, spanish):
    assert idea(*parts).rule.name == english
    with speaking("es"):
        assert idea(*parts).rule.name == spanish


def test_the_file_is_a_short_plain_list_with_true_figures_for_any_number_of_jobs(cli, tmp_path):
    command = ("distil", "expert", "--size", "3", "--rules", "aragon", "--games", "6k", "--json")
    out = tmp_path / "short.toml"
    out.write_text("# mine")
    one = cli(*command, "--jobs", "1", "--out", str(out)).json()
    text = out.read_text(encoding="utf-8")
    two = cli(*command, "--jobs", "2", "--out", str(out)).json()
    assert (one["rules"], text) == (two["rules"], out.read_text(encoding="utf-8"))
    assert (tmp_path / "short.toml.bak").read_text() == "# mine"

    file, policy = tomllib.loads(text), side(out).policies[0]
    assert (set(file), file["memory"]) == ({"description", "memory", "play"}, "trumps")
    assert text.count("wins in 100") == len(file["play"]) == 3
    assert policy.hash == one["policies"][0]["hash"]
    assert one["win_rate"] == one["rules"][-1]["win_rate"]
    assert one["win_rate"]["low"] > 0.33 and one["table"]["swap_seven"] == "scoring"
    assert [file["play"][rule["place"] - 1]["name"] for rule in one["rules"]] == [rule["name"] for rule in one["rules"]]
    first = only(policy, [one["rules"][0]["place"] - 1])
    for learnt, rate in (first, one["rules"][0]["win_rate"]), (policy, one["win_rate"]):
        assert guinote.compare(learnt, "expert", rules="aragon", games=6_000).win_rate.value == rate["value"]


@guinote.batched
def lowest_card(views):
    return views.lowest(views.legal)


@pytest.mark.parametrize(("teacher", "games"), [(lowest_card, 600), ("search:worlds=1", 600), ("master+casual", 4000)])
def test_any_kind_of_player_can_be_distilled(teacher, games):
    result = guinote.distil(teacher, size=1, memory="none", games=games, jobs=1)
    assert len(result.to_frame()) == len(result.lessons) == 1
    assert result.lessons[0].gain.value > 0
    assert result.policy._strategy.mind.memory == "none"
    assert result.plot().axes


def test_if_no_rule_pays_for_its_words_the_list_is_empty(tmp_path, monkeypatch):
    monkeypatch.setattr("guinote.analysis.commands.distil.ledger._LEAST_CHARGE", 1)
    result = guinote.distil("random", size=2, games=2, jobs=1, out=tmp_path / "none.toml")
    assert len(side(tmp_path / "none.toml").policies[0]._recipe.rules) == len(result.lessons) == 0
    assert "No rule" in str(result)
    assert result.plot().axes


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--size", "0"], "--size"),
        (["--size", "41"], "40"),
        (["--memory", "trump"], "Did you mean"),
        (["mastr"], "Did you mean"),
        (["--out", "list.npz"], "End the name in .toml"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(cli, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    done = cli("distil", *arguments)
    assert (done.status, done.out) == (2, "")
    assert message in done.err
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("players", [4, 2])
def test_primer_is_a_dozen_plain_rules_that_beat_casual(players):
    file = tomllib.loads(guinote.policies("primer"))
    rules = [rule for rule in file["play"] if rule["when"].split(" and ")[0] == f"players == {players}"]
    assert (set(file), file["memory"]) == ({"description", "memory", "play"}, "trumps")
    assert 2 * len(rules) == len(file["play"]) == 24
    for rule in rules:
        assert rule["when"].count(" and ") <= 3 and " or " not in rule["when"]
        assert len(re.findall(r"\w+", rule.get("card", "").partition("(")[2] or rule["avoid"])) <= 2
    table = guinote.Rules.preset("aragon", players=players)
    assert guinote.compare("primer", "casual", rules=table, games=20_000, jobs=1).win_rate.low > 0.57
