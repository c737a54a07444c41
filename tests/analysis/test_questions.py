import tomllib
from functools import reduce
from operator import add

import numpy as np
import pytest

import guinote
from guinote import InputError, Policy
from guinote.analysis.commands.questions import spot_samples
from guinote.analysis.commands.questions.spot_samples import Outcomes, Payoffs
from guinote.analysis.commands.questions.tallies import Tally, per_turn
from guinote.engine.messages import speaking
from guinote.engine.policy.naming import side
from guinote.engine.queries.features import CONDITIONS, worded
from guinote.engine.queries.spots import spot_of
from guinote.engine.table import Table

FAST = {"policy": "casual", "games": 4000, "jobs": 1}
FIRST_LEAD = "trick == 1 and leading and not vueltas"


def spot(*question, **options):
    return guinote.spot(*question, **FAST | options)


def measure(expr, **options):
    return guinote.measure(expr, **FAST | options)


def findings(result):
    return {key: value for key, value in result.to_dict().items() if key != "timing"}


def test_winning_from_the_first_lead_is_manos_win_rate():
    found, games = measure("wins_game", when=FIRST_LEAD), guinote.simulate("casual", "casual", games=4000)
    assert found.mean.value == pytest.approx((games.winner == 0).mean(), abs=1e-12)
    assert (found.arises.value, found.groups) == (1, ())


def test_groups_and_their_intervals_are_those_of_the_rows():
    rows = guinote.simulate("casual", "casual", games=4000, level="play").query("position == 1")
    expected = guinote.estimate(rows, "is_trump", by="arrastre")
    groups = measure("card & trumps", when="leading", by="arrastre").groups
    assert [group.by for group in groups] == [False, True]
    for group, (_, row) in zip(groups, expected.iterrows(), strict=True):
        assert (group.mean.value, group.mean.low) == pytest.approx((row.value, row.low), abs=3e-4)
        assert group.arises.value == (rows.arrastre == group.by).sum() / 4000


def test_large_values_do_not_overflow():
    small, large = (measure(f"our_points * {times}", games=300).mean for times in (1, "1000000 * 100"))
    assert (large.value, large.half_width) == pytest.approx((1e8 * small.value, 1e8 * small.half_width), rel=1e-3)


def test_a_python_policy_is_asked_about_like_the_rules_that_it_copies():
    def lowest(view):
        return view.lowest(view.legal)

    ours, theirs = (
        measure("takes_trick", when="card & trumps", policy=p, games=50)
        for p in (lowest, Policy.from_toml("sing = true"))
    )
    assert ours.mean == theirs.mean
    for question in (["trick == 3", "highest(legal)", "lowest(legal)"], ["true"]):
        options = {"games": 30, "declare": None if question[1:] else "sing"}
        ours, theirs = (spot(*question, policy=p, **options) for p in (lowest, Policy.from_toml("sing = true")))
        assert (ours.choices, ours.groups) == (theirs.choices, theirs.groups)
    with pytest.raises(InputError, match=r"lowest\(aces\)"):
        spot("leading", "aces", "plain", policy=lowest)


def test_a_searcher_picks_within_a_choice():
    found = spot(
        "trick == 8 and leading", "hand - lowest(hand)", "lowest(hand)", "hand", policy="search:worlds=2", games=12
    )
    assert (
        found.choices[2].win_rate.value
        == measure("wins_game", when="trick == 8 and leading", policy="search:worlds=2", games=12).mean.value
    )
    assert all(higher != lowest for higher, lowest, _ in (example.plays for example in found.examples))
    assert found.examples


@pytest.mark.parametrize("policy", ["casual", "master"])
def test_a_choice_is_worth_what_a_policy_that_makes_it_gains(policy):
    """Only one side ever leads to the first trick, so the rule and the fork play the same games."""
    rule = f'extends = "{policy}"\n[[play]]\nwhen = "{FIRST_LEAD}"\ncard = "highest(hand)"'
    changed, own = (
        guinote.simulate(p, policy, games=1500, jobs=1).winner == 0 for p in (Policy.from_toml(rule), policy)
    )
    found = spot(FIRST_LEAD, "highest(hand)", "hand", policy=policy, games=1500)
    near = {"abs": 0.004} if policy == "master" else {}  # in a fork, a net is not asked which of two equal cards
    assert [choice.win_rate.value for choice in found.choices] == pytest.approx([changed.mean(), own.mean()], **near)
    assert max(choice.cost.value for choice in found.choices) == pytest.approx(abs(changed.mean() - own.mean()), **near)
    assert found.choices[1].chosen.value == 1


def test_the_same_set_twice_costs_exactly_nothing():
    found = spot("leading", "plain", "hand - trumps", policy="random")
    assert {choice.cost for part in (found, *found.groups) for choice in part.choices} == {guinote.Estimate(0, 0, 0)}
    assert "the same cards" in str(found)


@pytest.mark.parametrize("rates", [(0.5, 0.5), (0.5, 0.48), (0.5, 0.5, 0.5), (0.5, 0.5, 0.4), (0.5,) * 5])
def test_costs_are_covered_though_the_best_is_picked_from_the_sample(rates):
    rng, games, covered = np.random.default_rng(1), 400, []
    apart = frozenset((a, b) for b in range(len(rates)) for a in range(b))
    for _ in range(250):
        game = np.repeat(np.arange(games), rng.poisson(1.5, games))
        luck = np.where(rng.random((len(rates), games)) < 0.4, rng.random((len(rates), games)), rng.random(games))
        won = {f"won_{n}": (None, luck[n, game] < rate) for n, rate in enumerate(rates)}
        found = Outcomes(Tally.of(games, game, None, {"played": (None, game >= 0), **won}).sample(), len(rates), apart)
        covered.append(not found.cost(len(rates) - 1).excludes(max(rates) - rates[-1]))
    assert 0.92 <= np.mean(covered) <= 0.99


def test_tallies_add_up_however_the_games_are_split():
    rng = np.random.default_rng(0)
    game, by, value = rng.integers(100, size=900), rng.choice([-7, 3, 10**9], 900), rng.integers(50, size=900)

    def tally(start, stop):
        among = (game >= start) & (game < stop)
        return Tally.of(stop - start, game[among] - start, by[among], {"value": (None, value[among])})

    whole, parts = tally(0, 100), tally(0, 1) + tally(1, 100)
    for group in (None, *whole.groups):
        one, other = (per_turn(each.sample(group), "value", bounds=(0, 50)).estimate() for each in (whole, parts))
        assert one == other
        assert one.value == pytest.approx(value[(by == group) | (group is None)].mean())


@pytest.mark.parametrize("value", [2**26 + 1, 2**30 + 1, -(2**40) - 1])
def test_a_tallys_squares_are_exact_at_any_size(value):
    tally = Tally.of(3, np.arange(3), None, {"value": (None, np.full(3, value))})
    assert tally.products[None][-1, -1] == 3 * value**2


def test_common_spots_are_sampled_and_all_counted_whatever_the_jobs():
    one, three = (spot("true", "lowest(legal)", "highest(legal)", by="position", jobs=jobs) for jobs in (1, 3))
    assert findings(one) == findings(three)
    assert one.arises.value == measure("true", when="count(legal) > 1").arises.value
    assert sum(group.arises.value for group in one.groups) == pytest.approx(one.arises.value)
    assert "of the spots were played out" in str(one)


def test_precision_ends_the_run_at_the_same_game_whatever_the_jobs():
    one, two = (spot("leading", "aces", "blanks", games=None, precision="2%", jobs=jobs) for jobs in (1, 2))
    assert findings(one) == findings(two)
    assert 0.017 < max(choice.win_rate.half_width for choice in one.choices) <= 0.02
    assert 0.008 < measure("takes_trick", when="last", games=None, precision=0.01).mean.half_width <= 0.01


@pytest.mark.parametrize(
    ("when", "part"),
    [
        ("leading and count(hand) > 6 and not vueltas", "count(hand) > 6"),
        ("1 < trick < 9 and count(best | (hand & aces)) > 5", "count(best | (hand & aces)) > 5"),
        ("last and (trick < 4 and count(hand & trumps) == 6)", "count(hand & trumps) == 6"),
    ],
)
def test_the_rare_part_of_a_condition_is_named(when, part):
    for found in (measure("takes_trick", when=when), spot(when, "highest(hand)", "hand")):
        assert found.rare.part == part
        assert f"The rare part is `{part}`" in str(found)


def test_what_never_comes_up_has_no_figures_and_ends_early(folder):
    found = spot("leading", "table", "hand", games=None, precision=0.001)
    assert (found.rare.part, found.rare.is_choice, found.arises.value) == ("table", True, 0)
    assert found.to_dict()["choices"][0] == {"cards": "table", "win_rate": None, "cost": None, "chosen": None}
    assert found.games <= 100_000
    assert "swap_seven" in str(spot("true", declare="swap"))
    nothing = measure("trick", when="leading and last")
    assert nothing.mean is None
    for result in (found, nothing):
        assert len(result.to_frame()) == 1
        result.plot("chart.svg")


@pytest.mark.parametrize(
    ("question", "options"),
    [
        (["vueltas and last and sung", "highest(legal)", "lowest(legal)"], {"rules": "aragon"}),
        (["arrastre and pinta == table", "trumps", "plain"], {"rules": {"players": 2, "swap_seven": "any"}}),
        (["trick > 1"], {"declare": "swap", "rules": {"preset": "aragon", "figures": "caballo"}}),
        (["cante & plain"], {"declare": "sing"}),
    ],
)
def test_examples_are_positions_that_advise_accepts(question, options, folder):
    found = spot(*question, games=500, **options)
    printed = [block for block in str(found).split("\n\n") if block.startswith("# ")]
    assert [tomllib.loads(block) for block in printed] == [example.position for example in found.examples]
    assert len(printed) == 2
    for block, example in zip(printed, found.examples, strict=True):
        (folder / "position.toml").write_text(block, encoding="utf-8")
        priced = guinote.advise("position.toml", games=8, jobs=1).to_dict()["cards"]
        assert set(example.plays) <= set(priced)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["spot", "leadng", "aces", "plain"], "Did you mean 'leading'"),
        (["spot", "trick", "aces", "plain"], "a number where a truth is needed"),
        (["spot", "leading", "aces", "trick"], "choice 2"),
        (["spot", "leading", "aces"], "from 2 to 10 choices"),
        (["spot", "takes_trick", "aces", "plain"], "Ask with `measure`"),
        (["spot", "leading", "suits_of(partner_hand)", "plain"], "hidden from the player"),
        (["spot", "leading", "aces", "plain", "--by", "hand"], "count(hand)"),
        (["spot", "leading", "aces", "plain", *["--by", "trick"] * 4], "at most 3"),
        (["spot", "leading", "--declare", "sing"], "trick in progress"),
        (["spot", "cante & trumps", "--declare", "swap"], "--declare sing"),
        (["spot", "true", "aces", "plain", "--declare", "sing"], "yes and no"),
        (["spot", "true", "--declare", "tute"], "swap, sing"),
        (["measure", "count(cante)"], "--declare sing"),
        (["measure", "trick", "--when", "our_points"], "a truth is needed"),
        (["measure", "trick", "--by", "our_points * 200 + their_points", "--policy", "casual"], "more than 500"),
    ],
)
def test_bad_questions_are_refused(cli, arguments, message):
    assert message in cli(*arguments, "--games", "1e12", "--jobs", 1).refusal()


@pytest.mark.parametrize("word", ["card", "wins_game", "partner_hand"])
def test_no_policy_has_hindsight(word):
    with pytest.raises(InputError, match="unknown name"):
        Policy.from_toml(f'[[play]]\nwhen = "{word}"\navoid = "aces"')


def test_the_commands_give_json_text_and_charts(cli, folder):
    shared = "--policy", "casual", "--games", 3000, "--jobs", 1
    question = "spot", "leading and partner_hand & aces", "aces", "blanks", *shared
    answer = cli(*question, "--json", "--plot", "spot.svg").json()
    assert [group["by"] for group in answer["groups"]] == [False, True]
    assert answer["hindsight"] == ["partner_hand"]
    assert "Hindsight" in cli(*question).out
    assert "A toro pasado" in cli(*question, "--lang", "es").out
    assert "blanks" in (folder / "spot.svg").read_text(encoding="utf-8")
    answer = cli("measure", "position", "--by", "trick", *shared, "--json", "--plot", "measure.svg").json()
    assert [(group["by"], group["mean"]["value"]) for group in answer["groups"]] == [(n, 2.5) for n in range(1, 11)]


def test_the_data_of_a_result_is_in_no_language():
    def data():
        found = spot("true", declare="sing", games=300)
        return findings(found), found.to_frame().to_dict()

    with speaking("es"):
        in_spanish = data()
    assert in_spanish == data()


def test_random_expressions_of_one_text_draw_apart():
    found = measure("chance(0.5)", when="chance(0.5)", by="chance(0.5)", games=500)
    assert [each.mean.value for each in (found, *found.groups)] == pytest.approx([0.5] * 3, abs=0.03)
    assert "the same cards" not in str(spot("leading", "random(legal)", "random(legal)", games=200))


def test_by_may_be_repeated_and_its_groups_are_the_combinations(cli):
    question = "spot", "trick < 3", "lowest(legal)", "highest(legal)", "--policy", "casual", "--games", 500, "--jobs", 1
    split = *question, "--by", "vueltas", "--by", "trick", "--by", "leading"
    groups = cli(*split, "--json").json()["groups"]
    assert [group["by"] for group in groups] == [
        [v, t, f] for v in (False, True) for t in (1, 2) for f in (False, True)
    ]
    alone = spot("trick == 2 and leading and not vueltas", *question[2:4], games=500).to_dict()
    assert (groups[3]["arises"], groups[3]["choices"]) == (alone["arises"], alone["choices"])
    assert "first deal, trick = 2, not leading" in cli(*split).out
    assert set(spot(*question[1:4], by=["leading", "last"], games=50).to_frame().by) >= {"all", (True, False)}


def test_the_table_of_the_vueltas_narrows_a_cost_and_does_not_move_it(monkeypatch):
    question = "last and winners & trumps and not vueltas", "winners & trumps", "legal - winners"
    tabulated = spot(*question, games=60_000)
    monkeypatch.setattr(spot_samples, "_TABULATED_FROM", 10**9)
    played = spot(*question, games=60_000)
    for ours, theirs in zip(tabulated.choices, played.choices, strict=True):
        assert ours.win_rate.value == pytest.approx(theirs.win_rate.value, abs=1.5 * theirs.win_rate.half_width)
    ours, theirs = (max((each.cost for each in found.choices), key=lambda e: e.value) for found in (tabulated, played))
    assert ours.value == pytest.approx(theirs.value, abs=1.5 * theirs.half_width)
    assert ours.half_width < 0.85 * theirs.half_width


def test_the_error_of_that_table_is_in_the_interval():
    """Nearly all of this error is the table's: most forks end at one of two starts."""
    rng, games, covered = np.random.default_rng(1), np.arange(2000), []
    for _ in range(300):
        worth, ends = Payoffs.of(rng.binomial(200, [0.6, 0.4]), 200), rng.choice([[2, 4], [1, 1]], 2000, p=[0.9, 0.1]).T
        tally = worth.tally(2000, games, None, games, ends == 1, ends)
        covered.append(not Outcomes(worth.sample(tally, None), 2, frozenset()).gain(0, 1).estimate().excludes(0.18))
    assert 0.92 <= np.mean(covered) <= 0.98


TRUMPING = "last and not partner_winning and not arrastre", "winners & trumps", "legal - trumps"


def test_an_exception_leads_the_answer_and_can_be_asked_about_alone():
    found = spot(*TRUMPING, games=20_000)
    usual, exception = min(found.choices, key=lambda each: each.cost.value), found.exceptions[0]
    assert found.to_dict()["exceptions"][0]["when"] == exception.when
    assert str(worded(exception.when)) in str(found).split(". ")[0]
    assert all(each.choices[found.choices.index(usual)].cost.low > 0 for each in found.exceptions)
    alone = spot(f"({TRUMPING[0]}) and ({exception.when})", *TRUMPING[1:], games=20_000)
    assert alone.arises.value == pytest.approx(exception.arises.value)
    for one, other in zip(alone.choices, exception.choices, strict=True):
        assert one.chosen.value == pytest.approx(other.chosen.value)
        assert one.cost.value == pytest.approx(other.cost.value, abs=other.cost.half_width)
    assert findings(spot(*TRUMPING, games=20_000, jobs=2)) == findings(found)
    with speaking("es"):
        assert str(worded(exception.when)) in str(found)


@pytest.mark.parametrize("players", [2, 4])
def test_each_feature_has_its_opposite(players):
    when, opposite = list(CONDITIONS)[::2], list(CONDITIONS)[1::2]
    columns = {f"c{n}": f"({one}) == ({other})" for n, (one, other) in enumerate(zip(when, opposite, strict=True))}
    frame = guinote.simulate("casual", "casual", rules={"players": players}, level="play", games=20, columns=columns)
    assert not frame[list(columns)].any(axis=None)


def test_choices_that_do_not_differ_seldom_have_an_exception():
    table = Table(guinote.Rules(), (side("casual"),) * 2)
    spots = (spot_of("trick == 3 or trick == 7", ["random(legal)", "random(legal)"]),)
    runs = (spot_samples.sampled_in(table, spots, seed, Payoffs.of(), [1000], range(300))[0] for seed in range(60))
    assert sum(bool(run.exceptions()) for run in runs) <= 3


def test_exceptions_come_from_the_first_games_however_they_are_batched():
    table, spots = Table(guinote.Rules(), (side("casual"),) * 2), (spot_of(TRUMPING[0], TRUMPING[1:]),)

    def exceptions(*bounds):
        batches = (spot_samples.sampled_in(table, spots, 1, Payoffs.of(), [15_001], range(*each)) for each in bounds)
        found = reduce(add, (sample for [sample] in batches)).exceptions()
        return [(when, each.arises.estimate(), each.gain(0, 1).estimate()) for when, each in found]

    whole = exceptions((0, 15_001))
    assert whole and whole == exceptions((0, 3), (3, 7002), (7002, 9001), (9001, 16_000), (16_000, 17_000))
