"""Reading a policy: its expressions, what it extends, how it is named, and the limits."""

import os
import pickle
import re

import pytest
from hypothesis import given, settings, strategies as st

import guinote
from guinote import InputError, InputWarning, Policy
from guinote.engine import limits
from guinote.engine.compiler.syntax import Mind
from guinote.engine.compiler.words import WORDS
from guinote.engine.policy.naming import policy_in_file, side
from guinote.engine.policy.policy import blind_to, overlaid, rules_reading, words_read
from guinote.engine.policy.sources import BUNDLED

NAMES = '[params]\nlate = 3\n[let]\nmine = "hand & trumps"\n'


def when(condition):
    return Policy.from_toml(f'{NAMES}[[play]]\nname = "r"\nwhen = """{condition}"""\navoid = "aces"')


def rule(name, text='avoid = "aces"'):
    return f'[[play]]\nname = "{name}"\n{text}\n'


def rule_names(policy):
    return [play.name for play in policy._strategy.plays]


def one(spec):
    [policy] = side(spec).policies
    return policy


@pytest.mark.parametrize(
    ("loose", "clean"),
    [
        ("Leading AND NOT Arrastre", "leading and not arrastre"),
        ("últimas > 0", "ultimas > 0"),
        ("must-beat", "must_beat"),
        ("tricks-left - late > 0", "tricks_left - 3 > 0"),
        ("hand-pairs", "hand - pairs"),
        ("sí", "true"),
        ("count(hand – pairs) ≠ 2", "count(hand - pairs) != 2"),
        ("True", "true"),
        ("our_points < 1_000", "our_points < 1000"),
        ("leading  # first\n and last", "leading and last"),
        ("count(mine) > late", "count(hand & trumps) > 3"),
        ("aces | threes | reyes", "(aces | threes) | reyes"),
    ],
)
def test_loose_spellings_mean_the_same(loose, clean):
    assert when(loose).hash == when(clean).hash != when("false").hash


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("trick = 3", "write `==` instead of `=`"),
        ("trick => 3", "Write `<=` or `>=`"),
        ("leading && last", "Write `and`"),
        ("“leading”", "curly quotes"),
        ("our_points > 1.000", "ambiguous"),
        ("trick > 2.5", "is not whole"),
        ("trick / 2 > 1", "only +, - and *"),
        ("hand & 1o", "Cards are named by sets"),
        ("count(hand", "brackets do not match"),
        ("leading last", "cannot read from `last` on"),
        ("leading and", "missing at the end"),
        (" ", "is empty"),
        ("aces | threes & trumps", "without brackets"),
        ("hand - aces | threes", "without brackets"),
        ("count(hand)", "is a number where a truth is needed"),
        ("hand > 2", "is a set of cards where a number is needed"),
        ("hand == 2", "a set of cards is compared with a number"),
        ("leading & last", "joined with `and` and `or`"),
        ("best in trumps", "Use `&` for sets"),
        ("highst(hand)", "Did you mean 'highest'?"),
        ("lowest", "is a function"),
        ("count(hand, aces) > 0", "takes one set"),
        ("chance(25)", "from 0 to 1"),
        ("cante", "only for `sing`"),
        ("hand.__class__", "not part of the language"),
        ("__import__('os')", "is not understood"),
        ("trick > 1000001", "number is too large"),
        ("1000000 * 1000000 * trick > 0", "could grow too large"),
        ("not " * 101 + "last", "too deep"),
        ("(" * 900 + "last" + ")" * 900, "too deep"),
        ("-" * 1990 + "1", "too deep"),
        ("1+" * 990 + "1", "too deep"),
        ("last or " * 300 + "last", "2_000 characters"),
    ],
    ids=lambda text: text[:24],
)
def test_a_bad_expression_says_where_what_and_how_to_mend_it(condition, message):
    with pytest.raises(InputError, match=f'^policy, rule 1 \\("r"\\): .*{re.escape(message)}'):
        when(condition)


def test_the_whole_message_for_a_misspelled_word(cli, folder):
    text = rule("a") + rule("b") + rule("save the ace", 'when = "count(hand & trumpz) > 2"\navoid = "aces"')
    (folder / "mine.toml").write_text(text)
    assert cli("policies", "mine.toml").refusal() == (
        "Error: mine.toml, rule 3 (\"save the ace\"): unknown name 'trumpz' in `count(hand & trumpz) > 2`. "
        "Did you mean 'trumps'?\n"
    )


def test_counting_all_ten_trumps_is_warned_of(cli, folder):
    with pytest.warns(InputWarning, match="hand & trumps"):
        when("count(trumps) > 2")
    (folder / "mine.toml").write_text('sing = "count(trumps) > 2"')
    done = cli("policies", "mine.toml")
    assert done.status == 0 and done.err.startswith("Warning: mine.toml, sing:")


TOKENS = ["hand", "trumps", "mine", "late", "trick", "last", "count", "lowest", "chance", "0.5", "7", "not", "and"]
TOKENS += [*"()&|-+*<,.=", "==", "if", "else", "lambda", "in", "for", "await", "yield", "...", "1j", "é"]
GRAMMATICAL = st.recursive(
    st.sampled_from(TOKENS[:11]),
    lambda part: st.builds(
        str.format, st.sampled_from(["{}({})", "({}) & {}", "{} - {}", "{} < {}", "{} or {}"]), part, part
    ),
)


@pytest.mark.filterwarnings("ignore::guinote.InputWarning", "error::SyntaxWarning")
@settings(max_examples=600)
@given(st.one_of(st.text(max_size=20), st.lists(st.sampled_from(TOKENS), max_size=8).map(" ".join), GRAMMATICAL))
def test_any_expression_is_a_policy_or_a_clear_error(text):
    try:
        policy = overlaid(when("true"), {"play": [{"name": "fuzzed", "when": text, "avoid": "aces"}]}, "file")
    except InputError as error:
        assert str(error).startswith('file, rule 1 ("fuzzed"): ')
    else:
        assert policy._strategy.plays[0].when.kind.name == "TRUTH"


def lets(first, step, count):
    return f'[let]\na0 = "{first}"\n' + "".join(f'a{n + 1} = "{step.format(f"a{n}")}"\n' for n in range(count))


BROKEN = {
    "unknown key 'memroy'. Did you mean 'memory'?": 'memroy = "none"',
    "rule 1 (\"r\"): unknown key 'wen'. Did you mean 'when'?": rule("r", 'wen = "last"\navoid = "aces"'),
    "memory: 'all' is not allowed: it must be one of none, trumps": 'memory = "all"',
    "forget: 2 is not allowed": "forget = 2",
    "peek: 'rival' is not allowed": 'peek = "rival"',
    "worlds: 1000000000 is not allowed": "worlds = 1_000_000_000",
    "description: 3 is not allowed: it must be text": "description = 3",
    "needs either `card`": rule("r", 'when = "last"'),
    "but not both": rule("r", 'card = "lowest(hand)"\navoid = "aces"'),
    "`card` has no picker": rule("r", 'card = "lowest(hand) & aces"'),
    "an earlier rule has the same name": rule("r") * 2,
    "Move it above the first [heading]": rule("r") + 'memory = "none"',
    "'table' is about a trick in progress": 'swap = "rich"\n[let]\nrich = "points(table) > 9"',
    "'save cante' to drop. Did you mean 'save cantes'?": 'extends = "casual"\nwithout = ["save cante"]',
    "extends: unknown policy 'casul'. Did you mean 'casual'?": 'extends = "casul"',
    "'trumps' is already a word": '[let]\ntrumps = "hand"',
    "'memory' is a setting": "[params]\nmemory = 1",
    "'x' is defined twice": '[params]\nx = 1\n[let]\nx = "hand"',
    "param 'x': 9 is not allowed: it must be a whole number from 1 to 6": "params.x = {value = 9, min = 1, max = 6}",
    "min (6) is above max (1)": "params.x = {value = 3, min = 6, max = 1}",
    "`value` is missing": "params.x = {min = 1}",
    "let 'unused': unknown name 'hnad'": 'let.unused = "hnad"',
    "a cycle of names (a -> b -> a)": 'let = {a = "b", b = "a & hand"}',
    "expand to too large an expression": lets("hand", "{0} | {0}", 60),
    "could grow too large": lets("2", "{0} * {0}", 8),
    "nesting is too deep": lets("hand", "{0}", 500),
    "too many params and [let] names": lets("hand", "hand", limits.POLICY_NAMES),
    "too many rules": '[[play]]\navoid = "aces"\n' * (limits.POLICY_RULES + 1),
    "the policy grows too large": f'[[play]]\navoid = "{"aces | " * 50}hand"\n' * 101,
    "in a cycle (mine.toml -> mine.toml)": 'extends = "./mine.toml"',
}


@pytest.mark.parametrize("message", BROKEN)
def test_a_broken_policy_is_refused(cli, folder, message):
    (folder / "mine.toml").write_text(BROKEN[message])
    refusal = cli("policies", "mine.toml").refusal()
    assert refusal.startswith("Error: mine.toml") and message in refusal


def test_a_policy_at_the_limits_plays():
    rules = "".join(rule(n, f'when = "our_points == {n}"\navoid = "aces"') for n in range(limits.POLICY_RULES - 2))
    huge = rule("huge", 'when = "1000000 * 1000000 - trick > 1000000"\ncard = "highest(a48)"')
    at_limits = Policy.from_toml(lets("hand", "{0} & legal", 48) + huge + rules)
    plain = Policy.from_toml(rule("plain", 'card = "highest(hand)"'))
    games = [guinote.simulate(policy, "casual", games=200, jobs=1) for policy in (at_limits, plain)]
    assert games[0].equals(games[1])


def test_own_rules_come_first_and_one_with_a_parents_name_takes_its_place(folder):
    (folder / "styles").mkdir()
    (folder / "styles/parent.toml").write_text(rule("a") + rule("b") + rule("c"))
    replaced = rule("b", 'card = "lowest(hand)"')
    (folder / "styles/child.toml").write_text(f'extends = "parent.toml"\nwithout = ["c"]\n{replaced}{rule("new")}')
    plays = one("styles/child.toml")._strategy.plays
    assert [(play.name, play.picker) for play in plays] == [("new", None), ("a", None), ("b", "lowest")]


def test_rules_without_names_never_replace_each_other(folder):
    (folder / "parent.toml").write_text('[[play]]\navoid = "aces"')
    assert rule_names(Policy.from_toml('extends = "parent.toml"\n[[play]]\navoid = "reyes"')) == ["rule 2", "rule 1"]


def test_a_childs_params_and_settings_hold_for_the_parents_rules():
    child = Policy.from_toml('extends = "counter:forget=0.5"\nsing = false\n[params]\nworth_a_trump = 4')
    assert child._strategy.mind == Mind("trumps", forget=0.5)
    assert child.hash == one("counter:forget=0.5,sing=no,worth_a_trump=4").hash != one("counter").hash
    assert child._recipe.params["worth_a_trump"].max == 21


def test_a_file_keeps_its_own_meaning_for_a_name_that_later_became_a_word():
    later = [name for name, word in WORDS.items() if not word.reserved] + ["below"]
    hashes = {Policy.from_toml(f'params.{name} = 2\nsing = "trick > {name}"').hash for name in later}
    assert hashes == {Policy.from_toml('sing = "trick > 2"').hash}


def test_a_chain_of_extends_has_a_limit(folder):
    for n in range(limits.EXTENDS_DEPTH + 2):
        (folder / f"{n}.toml").write_text(f'extends = "{n - 1}.toml"' if n else rule("root"))
    assert rule_names(one(f"{limits.EXTENDS_DEPTH}.toml")) == ["root"]
    with pytest.raises(InputError, match="too deep"):
        side(f"{limits.EXTENDS_DEPTH + 1}.toml")


@pytest.mark.parametrize("name", ["evil.py", "evil.py:choose", "evil.py:choose:memory=none", "casual+evil.py:choose"])
def test_a_file_cannot_run_python(folder, name):
    (folder / "evil.py").write_text("open('ran', 'w')")
    with pytest.raises(InputError, match="a file may not run"):
        Policy.from_toml(f'extends = "{name}"')
    with pytest.raises(InputError, match="a file may not run"):
        policy_in_file(name, folder)
    assert not (folder / "ran").exists()


def test_a_file_cannot_extend_a_pipe(folder):
    os.mkfifo("pipe.toml")
    with pytest.raises(InputError, match="not a plain file"):
        Policy.from_toml('extends = "pipe.toml"')


@pytest.mark.parametrize(
    ("spec", "name"),
    [
        ("CASUAL", "casual"),
        ("counter:Memory=None, late=2", "counter:memory=none,late=2"),
        ("counter:memory=none+casual:sing=false", "counter:memory=none+casual:sing=false"),
        ("casual:peek=true", "casual:peek=true (peeks)"),
        ("greedy + casual:peek=partner", "greedy+casual:peek=partner (peeks at partner)"),
        ("c++.toml", "c++"),
        ("c++.toml:memory=none", "c++:memory=none"),
        ("casual.toml", "casual.toml"),
    ],
)
def test_names(folder, spec, name):
    (folder / "c++.toml").write_text(rule("r"))
    (folder / "casual.toml").write_text(rule("r"))
    assert side(spec).name == name


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("exprt", "unknown policy 'exprt'. Did you mean 'expert'?"),
        ("mine", "Did you mean the file 'mine.toml'?"),
        ("yours.toml", "yours.toml: there is no such file"),
        ("counter:lte=2", "unknown setting or param 'lte'. Did you mean 'late'?"),
        ("counter:late=7", "from 1 to 6"),
        ("counter:late=1,late=2", "given twice"),
        ("counter:late", "KEY=VALUE"),
        ("casual+casual+casual", "two policies"),
        ("casual+", "two policies"),
        (7, "7 is not a policy"),
    ],
)
def test_bad_names(folder, spec, message):
    (folder / "mine.toml").touch()
    with pytest.raises(InputError, match=re.escape(message)):
        side(spec)


def test_each_draw_has_its_own_salt_which_other_rules_do_not_move():
    gamble = rule("gamble", 'when = "chance(0.5) and chance(0.5)"\ncard = "random(hand)"')
    alone, second = (Policy.from_toml(text)._strategy.plays[-1] for text in (gamble, rule("first") + gamble))
    salts = [[play.salt, *(draw.salt for draw in play.when.args)] for play in (alone, second)]
    assert salts[0] == salts[1] and len(set(salts[0])) == 3


def test_a_policy_travels_without_its_files(folder):
    (folder / "mine.toml").write_text('extends = "counter"')
    mine = side("mine.toml:late=1")
    (folder / "mine.toml").unlink()
    assert pickle.loads(pickle.dumps(mine)) == mine


def test_which_words_a_policy_reads():
    policy = when("count(mine) > ultimas")
    assert words_read(policy) == {"count", "hand", "trumps", "ultimas", "aces"}
    assert rules_reading(one("casual"), ["pairs"]) == ["save cantes"]
    assert "trumps" not in words_read(blind_to(policy, ["trumps"]))


@pytest.mark.parametrize("name", BUNDLED)
def test_a_bundled_policys_text_is_a_start_for_ones_own(cli, name):
    assert Policy.from_toml(cli("policies", name).out).hash == one(name).hash


def test_the_listing_of_policies(cli):
    assert [entry["name"] for entry in cli("policies", "--json").json()] == list(BUNDLED)
    assert "casual The kitchen table" in " ".join(cli("policies").out.split())
