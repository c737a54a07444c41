"""Nets in the kernel: against the plain model, as policies, and as files."""

import io
import json
import pickle
import random
import warnings
import zipfile
from pathlib import Path

import model
import numpy as np
import plain_net
import pytest
from random_tables import random_options

import guinote
from guinote import InputError, InputWarning, Policy, Rules
from guinote.analysis.commands.train.features import INPUTS
from guinote.engine import limits
from guinote.engine.game.rules import PRESETS, as_rules
from guinote.engine.kernel import layout as at
from guinote.engine.kernel.search.belief import weighing
from guinote.engine.nets.file import read_net
from guinote.engine.play.driver import Dealer
from guinote.engine.players.net import default_policy
from guinote.engine.policy.naming import Side, side
from guinote.engine.records.format import records_of
from guinote.engine.table import Table, dealer_of, play, trace

BUNDLED = Path(model.policy.BUNDLED)
STORED = Path(__file__).parents[1] / "compatibility" / "net.npz"
HABITS = '[[play]]\nname = "keep"\navoid = "aces"\n[[play]]\nname = "top"\nwhen = "last"\ncard = "highest(winners)"\n'


def any_net(path, seed=0, **options):
    return plain_net.random_net(path, json.loads(INPUTS.model_dump_json()), seed, **options)


def both(path, text=""):
    """A policy with this net, for the engine and for the model."""
    plain = model.Policy(text)
    plain.net = plain_net.PlainNet(path)
    return Policy.from_toml(f"net = {json.dumps(str(path))}\n{text}"), plain


def check_same_games(rules, sides, games):
    table = Table(rules, tuple(Side(tuple(ours for ours, _ in each)) for each in sides))
    for number, record in enumerate(records_of(*trace(table, 3, range(games)), rules)):
        seats = [sides[seat % 2][(seat // 2 + number) % len(sides[seat % 2])][1] for seat in range(4)]
        game, _ = plain_net.play_like(record, seats)
        assert [deal["tricks"] for deal in record["deals"]] == [deal["tricks"] for deal in game.deals]


@pytest.mark.parametrize("seed", range(10))
def test_random_nets_play_as_the_plain_model_says(seed, tmp_path):
    """The model sees only the seat's own words, so this also shows that hidden and forgotten cards change nothing."""
    dice = random.Random(seed)
    rules = as_rules(random_options(dice) | {"target": 101, "swap_seven": "any"})
    shapes = [(128,), (256, 64), (128, 128, 64)]

    def anyone(number):
        if number == 2:
            return side("counter").policies[0], model.Policy.bundled("counter")
        text = f'memory = "{dice.choice(["none", "trumps", "brescas", "cards", "full", "full"])}"\n'
        text += dice.choice(["", "", 'sing = "false"\n', 'swap = "trick > 1"\n', "score = false\n", HABITS])
        return both(any_net(tmp_path / f"{number}.npz", 4 * seed + number, widths=dice.choice(shapes)), text)

    partners = rules.players // 2
    check_same_games(rules, [[anyone(side + 2 * each) for each in range(partners)] for side in (0, 1)], games=3)


@pytest.mark.parametrize("weight", [-128, 127])
def test_the_largest_sums_that_a_net_can_have_do_not_overflow(tmp_path, weight):
    """Every unit is at its top, and each bias leaves the next in its range only if the sum was exact."""
    with np.load(any_net(tmp_path / "net.npz", widths=(512, 192))) as file:
        arrays = dict(file)
    arrays["planes"][:], arrays["numbers"][:], arrays["weights_0"][:] = 0, 100, weight
    arrays["biases_0"] = np.random.default_rng(1).integers(0, 127 << 8, 192, np.int32) - 512 * 127 * weight
    arrays["biases_0"][:2] = -(1 << 30), 1 << 30
    np.savez(tmp_path / "net.npz", **arrays)
    seat = both(tmp_path / "net.npz")
    check_same_games(Rules(), [[seat], [seat]], games=2)


def test_a_net_may_read_an_option_that_is_bound_late(tmp_path):
    inputs = json.loads(INPUTS.model_dump_json())
    inputs["numbers"][0] = ["target", 90, 110]
    seat = both(plain_net.random_net(tmp_path / "net.npz", inputs, 0))
    check_same_games(Rules(target=95), [[seat], [seat]], games=2)


@pytest.mark.parametrize(
    ("preset", "options", "net"),
    [
        ("aragon", {}, "4"),
        ("fournier", {"players": 2}, "2"),
        ("fournier", {}, "ten"),
        ("aragon", {"target": 51}, "4"),
    ],
)
def test_master_plays_as_the_plain_model_says_with_the_net_for_that_table(preset, options, net):
    master = side("master").policies[0], both(BUNDLED / f"master-{net}.npz")[1]
    check_same_games(Rules.preset(preset, **options), [[master], [master]], games=3)


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("players", [2, 4])
def test_master_plays_every_preset_without_a_warning(preset, players):
    with warnings.catch_warnings(action="error"):
        guinote.compare("master", "expert", rules={"preset": preset, "players": players}, games=2, jobs=1)


def test_the_bundled_nets_are_small_and_say_what_made_them():
    for path in BUNDLED.glob("*.npz"):
        assert path.stat().st_size <= 2_000_000
        assert read_net(path, "net").header.commands[0].startswith("guinote train")


def odds_of(block, card):
    block[at.OBSERVED], block[at.ODDS] = card, -1
    block.run(weighing(block.program))
    return np.where(block[at.ODDS] < 0, 65536 * (block.actions() == card), block[at.ODDS])


def test_the_odds_of_the_legal_cards_add_up_and_favour_the_card_played():
    dealer, looked = dealer_of(Table(Rules.preset("aragon"), (side("master"), side("expert")))), []

    def watch(block):
        if not block.declaring and block.deal == 0 and block.cards_played in (0, 9, 22):
            odds = np.array([odds_of(block, 1 << card) for card in range(40)])
            assert np.abs(odds.sum(axis=0) / 65536 - 1).max() < 0.001
            looked.append((block.cards_played, odds))

    rounds = []
    Dealer(dealer.rules, dealer.program, watch).play(1, range(128), 0, rounds)
    cards = trace(Table(dealer.rules, (side("master"), side("expert"))), 1, range(128))[1]
    assert len(looked) == 3
    for step, odds in looked:
        played = cards.card[cards.deal == 0].reshape(128, 40)[:, step]
        assert (odds[played, range(128)] == odds.max(axis=0)).all()


class TestAsAPolicy:
    def test_any_number_of_jobs_and_a_pickle_give_the_same_games(self):
        copy = pickle.loads(pickle.dumps(side("master:memory=none+casual")))
        one, two = (
            guinote.compare(a, "master", games=3000, jobs=jobs)
            for a, jobs in ((copy, 1), ("master:memory=none+casual", 2))
        )
        assert (one.win_rate, one.points_margin) == (two.win_rate, two.points_margin)

    def test_show_names_the_net_and_the_rules_over_it(self):
        habits = Policy.from_toml(f'extends = "master"\n{HABITS}')
        assert set(guinote.show(habits, habits, rules="aragon").to_dict()["reasons"]) == {"top", "(net: master)"}

    def test_ablate_prices_a_rule_laid_over_it(self):
        habit = Policy.from_toml('extends = "master"\n[[play]]\nname = "waste"\ncard = "highest(trumps)"')
        assert guinote.ablate(habit, games=1000).worth["waste"].cost.high < 0

    def test_the_weights_count_in_the_hash_and_the_name_does_not(self, tmp_path):
        first, same, other = (
            side(any_net(tmp_path / f"{name}.npz", seed)) for name, seed in (("a", 1), ("b", 1), ("c", 2))
        )
        assert first.hash == same.hash != other.hash
        assert side("master").hash != side("master:sing=true").hash

    def test_a_path_starts_from_the_policys_own_folder(self, folder):
        (folder / "nets").mkdir()
        any_net(folder / "nets" / "mine.npz")
        (folder / "nets" / "mine.toml").write_text('net = "mine.npz"')
        assert side("nets/mine.toml").hash == side("nets/mine.npz").hash

    @pytest.mark.parametrize(
        ("policy", "options", "named"),
        [
            ("master", {"target": 300}, "target=300"),
            ("master", {"cuarenta": 200}, "cuarenta=200"),
            ("master:peek=true", {}, "peek=true"),
        ],
    )
    def test_outside_its_training_it_warns_and_plays_on(self, policy, options, named):
        with pytest.warns(InputWarning, match=f"master was not trained with {named}"):
            game = guinote.show(policy, "expert", rules=options)
        assert guinote.replay(game.to_dict()).winner == game.winner

    def test_a_saved_policy_may_have_params_named_like_the_new_settings(self, folder):
        rule = '[[play]]\nname = "x"\nwhen = "trick > rivals + net + slip - score"\ncard = "highest(hand)"'
        (folder / "a.toml").write_text(f"[params]\nrivals = 1\nnet = 1\nslip = 0\nscore = 0\n{rule}")
        (folder / "b.toml").write_text(f"[params]\nrivals = 4\nnet = 2\nslip = 1\nscore = 5\n{rule}")
        assert side("a.toml:rivals=4,net=2,slip=1,score=5").hash == side("b.toml").hash


class TestWhatItHasLearnt:
    @pytest.mark.parametrize(
        ("practice", "learnt"),
        [
            ({101: 9_000_000, 51: 10}, [101]),
            ({101: 9_000_000, 51: 50_000}, [51, 101]),
            ({101: 9_000_000, 51: 50_000, 81: 50_000}, [51, 71, 101]),
            ({51: 10}, [51]),
        ],
    )
    def test_a_value_counts_after_enough_games_with_it_or_close_around_it(self, tmp_path, practice, learnt):
        facts = {f"target={target}": games for target, games in practice.items()}
        header = {"format": 2, "rules": {"target": list(practice)}, "games": sum(practice.values()), "practice": facts}
        header = read_net(any_net(tmp_path / "net.npz", **header), "net").header
        assert [target for target in (51, 71, 101, 151) if not header.unlearnt(Rules(target=target))] == learnt

    @pytest.mark.parametrize(("preset", "players"), [("aragon", 4), ("aragon", 2), ("fournier", 4)])
    def test_master_has_learnt_every_target_from_51_to_201_and_every_mind_in_one_net(self, preset, players):
        rules = Rules.preset(preset, players=players)
        assert default_policy(*(rules.replace(target=target) for target in range(51, 202, 5))) == "master"
        own = side("master").policies[0]._strategy.net_for(rules).net
        for mind in ("score=false", "memory=none", "memory=trumps", "forget=0.25"):
            strategy = side(f"master:{mind}").policies[0]._strategy
            assert not strategy.unlearnt(rules) and strategy.net_for(rules).net == own
        short = guinote.compare("master", "expert", rules=rules.replace(target=51), games=4000, jobs=1)
        assert short.win_rate.low > 0.52

    def test_master_is_the_default_only_where_it_has_learnt_the_rules(self):
        usual, strange = Rules.preset("aragon", ultimas=3), Rules.preset("aragon", cuarenta=200)
        assert (default_policy(usual), default_policy(usual, strange, quiet=True)) == ("master", "expert")
        with pytest.warns(InputWarning, match="for expert, since master has not learnt to play with cuarenta=200"):
            answers = [
                guinote.measure("leading", rules=strange, games=50, jobs=1),
                guinote.spot("leading", "trumps", "plain", rules=strange, games=50, jobs=1),
            ]
        for answer in (each.to_dict() for each in answers):
            assert answer["policies"][0]["name"] == "expert" and "cuarenta=200" in answer["warnings"][0]


class TestFiles:
    def test_a_stored_net_plays_the_games_that_it_did(self):
        games = play(Table(Rules.preset("aragon"), (side(STORED), side("casual"))), 1, range(200))
        assert (int(games["fingerprint"].sum()), int(games["score_0"].sum())) == (3397549, 11731)

    @staticmethod
    def changed(path, **arrays):
        with np.load(any_net(path)) as file:
            kept = {name: array for name, array in (dict(file) | arrays).items() if array is not None}
        np.savez(path, **kept)
        return path

    @pytest.mark.parametrize(
        ("arrays", "said"),
        [
            ({"header": None}, "damaged"),
            ({"header": np.array([{"format": 1}], object)}, "damaged"),
            ({"header": np.frombuffer(b'{"format": 3}', np.uint8)}, "format 3"),
            ({"header": np.frombuffer(b'{"format": 1}', np.uint8)}, "inputs"),
            ({"planes": np.zeros((40, 128), np.int8)}, "`planes`"),
            ({"numbers": None}, "`numbers`"),
            ({"weights_0": None}, "`weights_0`"),
            ({"weights_1": np.zeros((64, 64), np.float32)}, "`weights_1`"),
            ({"biases_1": np.zeros(63, np.int32)}, "`biases_1`"),
            ({"gain": np.array([-1], np.int32)}, "`gain`"),
        ],
    )
    def test_a_part_that_does_not_fit_is_named(self, tmp_path, arrays, said):
        with pytest.raises(InputError, match=f"net.npz.*{said}"):
            side(self.changed(tmp_path / "net.npz", **arrays))

    @pytest.mark.parametrize("text", ["next_hand", "trick", "count("])
    def test_an_input_must_be_a_set_that_the_player_can_see(self, tmp_path, text):
        inputs = json.loads(INPUTS.model_dump_json())
        inputs["planes"][5] = text
        with pytest.raises(InputError, match="cannot be worked out"):
            side(plain_net.random_net(tmp_path / "net.npz", inputs, 0))

    def test_any_damage_gives_the_same_net_or_a_clear_error(self, tmp_path):
        data, dice, whole = STORED.read_bytes(), random.Random(1), side(STORED).hash
        for trial in range(40):
            place = dice.choice([dice.randrange(len(data)), len(data) - 1 - dice.randrange(400), dice.randrange(100)])
            rest = b"" if trial % 4 == 0 else bytes([data[place] ^ 1 << trial % 8]) + data[place + 1 :]
            (tmp_path / "net.npz").write_bytes(data[:place] + rest)
            try:
                assert side(tmp_path / "net.npz").hash == whole
            except InputError as error:
                assert "net.npz" in str(error)

    def test_a_small_file_that_unpacks_to_a_huge_one_is_refused(self, cli, folder):
        with zipfile.ZipFile("net.npz", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("planes.npy", bytes(limits.NET_BYTES + 1))
        assert "too large" in cli("compare", "net.npz", "casual").refusal()

    def test_an_array_that_claims_to_be_huge_is_refused(self, cli, folder):
        claim = io.BytesIO()
        np.lib.format.write_array_header_1_0(claim, {"descr": "|i1", "fortran_order": False, "shape": (1 << 50,)})
        with zipfile.ZipFile("net.npz", "w") as archive:
            archive.writestr("planes.npy", claim.getvalue())
        assert "damaged" in cli("compare", "net.npz", "casual").refusal()


def test_each_bundled_net_is_found_by_its_name():
    master, second = (guinote.Policy.from_toml(f'net = "{name}"') for name in ("master", "master-b"))
    assert master.hash != second.hash == guinote.Policy.from_toml('net = "Master_B"').hash
