"""Maxims: their files, their verdicts, and the page that tells them."""

from html import escape
from pathlib import Path
from xml.etree import ElementTree

import pytest

import guinote
from guinote import Estimate, Rules
from guinote.engine.policy.naming import side
from guinote.reports.experiments.sayings import verdict
from guinote.reports.maxim_files import read_maxim

STORED = Path(__file__).parents[1] / "compatibility" / "maxim.toml"
SIDES = (side("casual"), side("expert"))
CLAIM = 'claim = "Trump a bresca."\n'
SAVE = '[[{}.play]]\nwhen = "not arrastre"\navoid = "trumps"\n'
SOUND = CLAIM + SAVE.format("against")


def saved(folder, text, name="mine.toml"):
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


def read(path, sides=SIDES):
    return read_maxim(path, "mine", sides)


def tried(*files, games=4000, **options):
    book = guinote.report(*files, **{"rules": "basic", "policy": "casual", "games": games} | options)
    assert not book.failed
    return book.reports["maxims"]


def test_a_stored_maxim_still_means_the_same():
    maxim = read(STORED)
    assert (maxim.claim, maxim.origin) == ("Never break a cante.", "Common in other programs' bots")
    assert maxim.expect == "same"
    assert [maxim.applies(Rules(players=players)) for players in (4, 2)] == [True, False]
    [(baseline, arms)] = maxim.arms.items()
    follow, against = ([rule.name for rule in arm.policies[0]._strategy.plays] for arm in arms.values())
    assert baseline.name == "casual"
    assert follow[:2] == ["keep the pair", "save cantes"]
    assert against == follow[2:]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_maxim_means_the_same_however_it_is_saved(tmp_path, encoding):
    text = 'CLAIM = "Guárdalo."\nBaseline = CASUAL\nexpect = Same\n\n\n[Follow]\nsing = no\n'
    (tmp_path / "mío.toml").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    maxim = read(tmp_path / "mío.toml")
    assert (maxim.claim, maxim.expect) == ("Guárdalo.", "same")
    assert maxim.arms[side("casual")]["follow"].hash == side("casual:sing=false").hash


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SAVE.format("follow"), "`claim` is missing"),
        ('claim = " "\n' + SAVE.format("follow"), "`claim` is empty"),
        (f'claim = "{"x" * 501}"\n' + SAVE.format("follow"), "The limit is 500 characters"),
        (CLAIM, "nothing to compare"),
        ('orign = "Me"\n' + SOUND, "Did you mean 'origin'?"),
        ('expect = "more"\n' + SOUND, "one of better, same"),
        ('baseline = "casaul"\n' + SOUND, "baseline: unknown policy 'casaul'. Did you mean 'casual'?"),
        ('baseline = "mine.py:choose"\n' + SOUND, "is Python, which a file may not run"),
        ('requires = "players = 4"\n' + SOUND, "write `==`"),
        ('requires = "player == 4"\n' + SOUND, "Did you mean 'players'?"),
        ('requires = "trick == 1"\n' + SOUND, "only rule options"),
        ('requires = "chance(0.5)"\n' + SOUND, "only rule options"),
        ('requires = "swap_seven == often"\n' + SOUND, "one of never, scoring, any"),
        (SOUND.replace('"trumps"', '"trumpz"'), "against, rule 1: unknown name 'trumpz'"),
        (CLAIM + '[against]\nwithout = ["save cante"]', "Did you mean 'save cantes'?"),
        (CLAIM + 'follow = "greedy"', "a table of key = value"),
        (CLAIM + 'when = "partner_hand & aces"\nfollow = "trumps"', "a player cannot know `partner_hand`"),
        (CLAIM + 'when = "leading"\nfollow = "trumpz"', "unknown name 'trumpz'"),
        (CLAIM + 'when = "leading"', "`follow` is missing"),
        ('[[play]]\ncard = "lowest(hand)"', "this reads like a policy"),
    ],
)
def test_a_faulty_maxim_is_refused_and_nothing_is_written(cli, folder, text, message):
    refusal = " ".join(cli("report", "ultimas", saved(folder, text).name).refusal().split())
    assert "mine.toml" in refusal
    assert message in refusal
    assert not (folder / "out").exists()


@pytest.mark.parametrize(
    ("requires", "holds"),
    [
        ("must-beat and players > 2", [False, True, False]),
        ("swap_seven != never", [False, True, True]),
        ("swap_seven == 'never' or not arrastre", [True, False, True]),
        ("arrastre == false", [False, False, True]),
    ],
)
def test_requires_tests_any_option(tmp_path, requires, holds):
    maxim = read(saved(tmp_path, f'requires = "{requires}"\n{SOUND}'))
    tables = [Rules(), Rules.preset("aragon"), Rules.preset("aragon", players=2, arrastre=False)]
    assert [maxim.applies(rules) for rules in tables] == holds


def test_a_maxim_without_a_baseline_is_laid_over_each_side_that_can_take_it(tmp_path):
    dropping = saved(tmp_path, CLAIM + '[against]\nwithout = ["save cantes"]', "dropping.toml")
    assert tuple(read(saved(tmp_path, SOUND)).arms) == SIDES
    assert list(read(dropping, [side("greedy"), side("counter")]).arms) == [side("counter")]
    assert list(read(dropping, [side("search")]).arms) == [side("casual")]


def test_a_baseline_is_found_beside_the_maxim(tmp_path):
    saved(tmp_path, 'extends = "greedy"', "uncle.toml")
    [baseline] = read(saved(tmp_path, f'baseline = "uncle.toml"\n{SOUND}')).arms
    assert (baseline.name, baseline.hash) == ("uncle", side("greedy").hash)


@pytest.mark.parametrize(
    ("low", "high", "better", "same"),
    [
        (0.006, 0.02, "true", "false"),
        (-0.02, -0.006, "false", "false"),
        (0.001, 0.02, "true", "undecided"),
        (0.001, 0.004, "small", "true"),
        (-0.01, 0.01, "undecided", "undecided"),
    ],
)
def test_the_verdict_follows_the_whole_interval(low, high, better, same):
    gain = Estimate((low + high) / 2, low, high)
    assert (verdict(gain, "better", 0.005), verdict(gain, "same", 0.005)) == (better, same)


@pytest.mark.parametrize(
    ("language", "true", "false"),
    [
        ("en", "**True.**", "**False.**"),
        ("es", "**Cierto.**", "**Falso.**"),
    ],
)
def test_exchanging_the_arms_reverses_the_verdict(folder, language, true, false):
    gains = []
    for arm, words in (("against", true), ("follow", false)):
        gains.append(tried(saved(folder, CLAIM + SAVE.format(arm)), lang=language)["mine"])
        assert words in (folder / "out" / "mine.md").read_text("utf-8")
    assert gains[0].low > 0.05
    assert (gains[1].value, gains[1].high) == pytest.approx((-gains[0].value, -gains[0].low))


def test_intervals_widen_with_the_number_of_claims_and_two_files_may_share_a_name(folder):
    (folder / "other").mkdir()
    files = [saved(folder, SOUND), saved(folder / "other", SOUND)]
    alone, together = tried(files[0])["mine"], tried(*files)
    assert [each.value for each in together.values()] == [alone.value] * 2
    assert together["mine"].half_width / alone.half_width == pytest.approx(2.241 / 1.960, rel=0.01)


@pytest.mark.parametrize("text", ['requires = "players == 2"\n' + SOUND, CLAIM + "[against]\nswap = false"])
def test_a_maxim_that_the_rules_leave_no_room_for_does_not_apply(folder, text):
    tried(saved(folder, text))
    assert "It does not apply" in (folder / "out" / "mine.md").read_text("utf-8")


def test_the_headline_is_the_first_table_at_which_the_arms_differ(folder):
    assert tried(saved(folder, CLAIM + "[against]\nswap = false"), rules=None)["mine"].low > 0
    assert "\n|---|--:|--:|\n| aragon, 4, casual |" in (folder / "out" / "mine.md").read_text("utf-8")


def test_a_claim_stays_text_in_page_and_chart(folder):
    claims = ["<script>alert(1)</script>", "$x^$ {{ 1 }}", "[a](b.md) *c* |"]
    files = [saved(folder, f"claim = '{it}'\n{SAVE.format('against')}", f"{n}.toml") for n, it in enumerate(claims)]
    tried(*files, games=400)
    for number, claim in enumerate(claims):
        page = (folder / "out" / f"{number}.html").read_text("utf-8")
        assert "<script" not in page and f"<h1>{escape(claim)}</h1>" in page
        assert claim in ElementTree.parse(folder / "out" / f"{number}-1.svg").getroot().itertext()
        assert f">{escape(claim)}</a>" in (folder / "out" / "index.html").read_text("utf-8")


def test_a_saying_of_ones_own_leaves_the_books_sayings_alone(folder):
    small = {"rules": "basic", "policy": "casual", "games": 400}
    guinote.report("maxims", **small)
    before = (folder / "out" / "maxims.md").read_text("utf-8").partition("---")[0]
    spot = 'when = "leading # as mano, say"\nfollow = "plain # or any"'
    book = guinote.report(saved(folder, CLAIM + spot, "maxims.toml"), **small)
    assert (folder / "out" / "maxims.md").read_text("utf-8").startswith(before)
    assert "In the first deal: **" in (folder / "out" / "mymaxims.md").read_text("utf-8")
    assert list(book.reports["maxims"]) == ["mymaxims"]
