import random
from itertools import combinations, permutations

import numpy as np
import pytest

import guinote
from guinote.analysis.commands.event import formats
from guinote.analysis.commands.event.command import _plans
from guinote.analysis.commands.event.field import Field, simulated
from guinote.analysis.experiments.match_odds import _chain
from guinote.analysis.parallel.runner import Runner
from guinote.engine.messages import speaking
from guinote.engine.policy.naming import side
from guinote.engine.table import Table, play

FOUR = ["expert", "counter", "casual", "greedy"]


def elo(*ratings):
    return 1 / (1 + 10 ** (np.subtract.outer(ratings, ratings) / -400))


class Recorded(formats.Ties):
    """Ties at these chances of a game, whoever is mano, which keep each round's tables and results."""

    def __init__(self, chances, events, races=()):
        ends = np.stack([chances, 1 - chances], axis=2)[None, ..., None, None] * np.full((2, 2), 0.5)
        super().__init__(ends, races, events, np.random.default_rng(0))
        self.rounds = []

    def round(self, a, b):
        won, margin = super().round(a, b)
        self.rounds.append(np.array([a, b, won, margin]))
        return won, margin

    def standing(self, format):
        (plan,) = _plans(format, "game", self.pairs)
        standing = formats.FORMATS[plan.format](self, plan.rounds)
        assert len(self.rounds) == plan.rounds
        return standing

    def played(self, event):
        """The winner and loser of each tie, and the winner's margin."""
        tables = np.hstack([each[:, event] for each in self.rounds]).T.tolist()
        return [(a, b, margin) if won else (b, a, -margin) for a, b, won, margin in tables]


def near(rate, events):
    return pytest.approx(rate, abs=4 * (0.25 / events) ** 0.5)


@pytest.mark.parametrize("format", formats.FORMATS)
@pytest.mark.parametrize("pairs", [2, 3, 5, 8, 11])
def test_equal_pairs_share_the_places_evenly(format, pairs):
    standing = Recorded(elo(*[0] * pairs), 6000).standing(format)
    ahead = (standing[:, None] > standing[..., None]).sum(axis=2)
    assert ((ahead == 0).sum(axis=1) == 1).all()
    assert ((ahead < 4).sum(axis=1) == min(pairs, 4)).all()
    assert (ahead == 0).mean(axis=0) == near([1 / pairs] * pairs, 6000)


def test_a_knockout_among_known_chances():
    p = elo(200, 100, 0, -300)
    exact = np.mean([p[0, a] * (p[b, c] * p[0, b] + p[c, b] * p[0, c]) for a, b, c in permutations((1, 2, 3))])
    assert (Recorded(p, 100_000).standing("knockout").argmax(axis=1) == 0).mean() == near(exact, 100_000)


@pytest.mark.parametrize("pairs", [2, 3, 6, 9, 16])
@pytest.mark.parametrize(("format", "lives"), [("knockout", 1), ("double-knockout", 2)])
def test_all_but_the_champion_lose_all_their_lives(pairs, format, lives):
    ties = Recorded(elo(*[0] * pairs), 50)
    for event, champion in enumerate(ties.standing(format).argmax(axis=1)):
        losses = np.bincount([loser for _, loser, _ in ties.played(event)], minlength=pairs)[:pairs]
        assert losses[champion] < lives
        assert set(np.delete(losses, champion)) == {lives}


@pytest.mark.parametrize(("format", "pairs"), [("league", 5), ("league", 6), ("swiss:4", 7), ("swiss:8", 16)])
def test_nobody_meets_twice_and_the_tie_breaks_hold(format, pairs):
    ties = Recorded(elo(*range(0, 20 * pairs, 20)), 200, races=(3,))
    for event, standing in enumerate(ties.standing(format)):
        played = ties.played(event)
        assert len({frozenset(tie[:2]) for tie in played}) == len(played) == len(ties.rounds) * -(-pairs // 2)
        wins = np.bincount([winner for winner, *_ in played], minlength=pairs + 1)
        keys = np.column_stack([wins, np.zeros((pairs + 1, 2), int)])
        for winner, loser, margin in played:
            keys[[winner, loser], 2] += margin, -margin
            if format == "league":
                keys[winner, 1] += wins[winner] == wins[loser]
            else:
                keys[[winner, loser], 1] += wins[loser], wins[winner]
        ranked = keys[standing.argsort()].tolist()
        assert ranked == sorted(ranked)


def test_a_swiss_pairs_winners_with_winners():
    ties = Recorded(elo(*[0] * 16), 100)
    ties.standing("swiss:4")
    wins = (np.bincount([winner for winner, *_ in ties.played(event)], minlength=16) for event in range(100))
    assert np.mean([np.bincount(each).tolist() == [1, 4, 6, 4, 1] for each in wins]) >= 0.95


def test_ties_follow_the_chain_where_the_mano_matters():
    won, won_and_leads, lost_and_leads = rates = np.array([[0.8, 0.4], [0.7, 0.1], [0.05, 0.3]])
    ends = np.array([[won_and_leads, won - won_and_leads], [lost_and_leads, 1 - won - lost_and_leads]]).swapaxes(1, 2)
    ties = formats.Ties(np.broadcast_to(ends, (1, 2, 2, 2, 2, 2)), (3, 2), 100_000, np.random.default_rng(0))
    wins, _ = ties.round(np.zeros((100_000, 1), int), np.ones((100_000, 1), int))
    match, games = _chain((3, 2), rates)
    assert wins.mean() == near(match[0].sum() / 2, 100_000)
    assert ties.games.mean() == pytest.approx(games.mean(), abs=0.04)


def test_a_knockout_of_cotos_played_card_by_card():
    rules, events, lots = guinote.Rules.preset("aragon"), 6000, random.Random(0)
    games = {}
    for number, (a, b) in enumerate(combinations(range(4), 2)):
        for mano in (0, 1):
            found = play(Table(rules, (side(FOUR[a]), side(FOUR[b]))), 100 + 2 * number + mano, range(12_000), mano)
            games[a, b, mano] = zip(found["winner"].tolist(), (found["next_mano"] % 2).tolist(), strict=True)

    def coto(*pairs):
        score, mano = [0, 0], lots.randrange(2)
        while max(score) < 3:
            winner, mano = next(games[*sorted(pairs), mano])
            score[winner] += 1
        return sorted(pairs)[winner], sum(score)

    def knockout(a, b, c, d):
        (first, one), (second, other) = coto(a, b), coto(c, d)
        champion, last = coto(first, second)
        return champion == 0, max(one, other) + last

    wins, lengths = np.array([knockout(*lots.sample(range(4), 4)) for _ in range(events)]).T
    result = guinote.event(*FOUR[::-1], format="knockout", unit="coto", rules=rules, games=40_000)
    (found,) = result.formats
    assert result.best == "expert"
    assert found.best_wins.value == near(wins.mean(), events)
    assert found.games.value == pytest.approx(lengths.mean(), abs=0.06)
    assert found.games_p90.value == np.quantile(lengths, 0.9)


def test_the_intervals_include_the_chance_of_the_measurements():
    """Two pairs, at 60% a game, measured in only 200 games."""
    rng, game = np.random.default_rng(0), np.array([0.3, 0.3, 0.2, 0.2])
    plans, covered, widths = _plans("knockout", "coto", 2), [], []
    with Runner(1) as runner:
        for seed in range(40):
            counts = rng.multinomial(100, np.outer(game, game).ravel()).reshape(1, 4, 4)
            field = Field(2, counts, np.array([[0, 1]]), np.array([0, 1]))
            (found,) = simulated(field, plans, guinote.Rules(), 4000, seed, runner)
            covered.append(not found.best_wins.excludes(0.68256))
            widths.append(found.best_wins.half_width)
    assert np.mean(covered) >= 0.85
    assert np.mean(widths) == pytest.approx(1.96 * 30 * 0.24**2 * (0.24 / 200) ** 0.5, rel=0.15)


def test_a_spread_field_has_even_steps_from_its_best_to_its_worst():
    game = np.array([0.4, 0.4, 0.1, 0.1])
    field = Field(5, (np.outer(game, game)[None] * 1e9).astype(int), np.array([[0, 1]]), None)
    assert field.ends()[:, :, 0].sum(axis=(2, 3)) / 2 == pytest.approx(elo(*np.linspace(400 * np.log10(4), 0, 5)))


def test_copies_of_one_policy_win_one_in_so_many():
    result = guinote.event(field=["casual"] * 6, format="swiss:3,league", games=2000, events=8000)
    assert [each.best_wins.value for each in result.formats] == near([1 / 6] * 2, 8000)
    assert [(each.rounds, each.games) for each in result.formats] == [(n, guinote.Estimate(n, n, n)) for n in (3, 5)]


def test_the_command_gives_every_format_and_unit_and_a_chart(cli, folder):
    command = ("event", "--pairs", 6, "--games", 1000, "--events", 800, "--json")
    result = cli(*command, "--jobs", 1, "--plot", "event.svg").json()
    assert [(each["format"], each["unit"], each["rounds"]) for each in result["formats"]] == [
        (format, unit, rounds)
        for format, rounds in (("knockout", 3), ("double-knockout", 7), ("swiss:4", 4), ("league", 5))
        for unit in ("game", "coto", "match")
    ]
    assert (result["pairs"], result["best"]) == (6, "master")
    assert result["formats"][0]["best_wins"]["high"] < result["formats"][-1]["best_wins"]["low"]
    assert "double knockout" in (folder / "event.svg").read_text(encoding="utf-8")
    assert (
        cli(*command, "--jobs", 2, "--format", "league", "--unit", "match").json()["formats"] == result["formats"][-1:]
    )


def test_a_field_is_several_words(cli):
    field = ("--field", "greedy", "casual:worth_a_trump=4..16:6", "random")
    result = cli("event", *field, "--format", "league", "--games", 200, "--events", 80, "--json").json()
    assert (result["pairs"], len(result["formats"])) == (5, 1)


def test_the_text_says_whether_the_best_is_clear():
    asked = {"format": "knockout", "games": 400, "events": 80}
    assert "not clearly above" in str(guinote.event("casual:slip=0.1", "casual:slip=0.101", **asked))
    result = guinote.event("greedy", "casual", rules={"players": 2}, **asked)
    assert "The best is casual." in str(result)
    assert list(result.to_frame().measure) == ["best_wins", "best_in_top_four", "games", "games_p90"]
    with speaking("es"):
        assert str(result).startswith("El mejor de 2 jugadores gana el 9")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--pairs", 129], "2 to 128"),
        (["--field", "casual:forget=0..1:0.001"], "limit is 128"),
        (["--field", "casual"], "at least two"),
        (["--field", "casual", "greedy", "--pairs", 4], "not both"),
        (["--format", "leage"], "Did you mean 'league'"),
        (["--format", "swiss:16"], "1 to 15"),
        (["--format", "league:3"], "only swiss"),
        (["--unit", "game,"], "unit"),
        (["--events", 0], "events"),
    ],
)
def test_an_impossible_event_is_refused(cli, arguments, message):
    assert message in cli("event", *arguments).refusal()
