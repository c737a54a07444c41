"""`train`. The tests marked `train` need PyTorch, and are run by `make test-train`."""

import os
import shlex
import signal
import subprocess
import sys
import time
from functools import partial
from importlib import import_module
from random import Random
from types import SimpleNamespace

import numpy as np
import pytest

import guinote
from guinote import InputError, InputWarning, Rules
from guinote.analysis.commands.train.tables import TrainingTable, drawn, usual, varied
from guinote.engine.compiler.syntax import Mind
from guinote.engine.kernel.net import layout
from guinote.engine.nets.file import Net, read_net
from guinote.engine.policy.naming import side
from guinote.engine.table import Table, play

ARAGON = Rules.preset("aragon")


def test_without_pytorch_it_says_what_to_install(cli, folder, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    for module in ("trainer", "ppo", "model", "advantages", "self_play"):
        monkeypatch.delitem(sys.modules, f"guinote.analysis.commands.train.{module}", raising=False)
    assert 'pip install "torch' in cli("train", "--out", "net.npz").refusal()
    assert not list(folder.iterdir())


def test_a_net_plays_without_pytorch():
    code = "import sys, guinote; guinote.compare('master', 'casual', games=10); assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("--out net.toml", ".npz"),
        ("--out net.npz --games 10 --minutes 1", "not both"),
        ("--out net.npz --minutes nan", "minutes"),
        ("--out net.npz --minutes 0", "minutes"),
        ("--out net.npz --from search", "cannot start from search"),
        ("--out net.npz --from master+casual", "cannot start"),
        ("--out net.npz --against expert+casual --players 2", "partnership"),
    ],
)
def test_refusals(cli, folder, arguments, said):
    assert said in cli("train", *arguments.split()).refusal()
    assert not list(folder.iterdir())


@pytest.mark.parametrize("players", [2, 4])
def test_varied_tables_meet_every_usual_rule_and_mind_and_the_home_rules_most(players):
    home = Rules.preset("aragon", players=players)
    tables = varied(home, Random(1))
    met = set().union(*(table.met() for table in tables))
    usual = {"target": (51, 71, 151, 201), "ultimas": (0, 30), "cuarenta": (0, 80), "tute": (True, False)}
    usual["memory"] = "none", "trumps", "brescas", "cards", "full", "forgets", "uncounted"
    assert met >= {(name, value) for name, values in usual.items() for value in values}
    assert max(tables, key=lambda table: sum(each.rules == table.rules for each in tables)).rules == home
    assert any(table.rival for table in tables) and any(table.partner for table in tables) == (players == 4)
    assert any(table.minds[1].slip for table in tables)


def test_the_usual_tables_crowd_out_the_others_as_a_net_matures():
    home, dice = TrainingTable(ARAGON, (Mind(), Mind())), Random(1)
    tables = varied(ARAGON, dice), usual(home)
    young, old = ([drawn(*tables, maturity, dice) for _ in range(1000)] for maturity in (0, 1))
    assert old.count(home) > 2 * young.count(home) and any(table.rules.target == 51 for table in old)
    assert {table.rules.ultimas for table in tables[1]} == {0, 10, 30}


@pytest.fixture
def parts():
    """The modules of `train`, most of which import PyTorch."""
    names = "command", "model", "self_play", "advantages", "ppo", "trainer"
    return SimpleNamespace(**{name: import_module(f"guinote.analysis.commands.train.{name}") for name in names})


@pytest.mark.train
class TestTheModel:
    def test_the_sparse_layer_and_its_gradient_are_those_of_a_dense_one(self, parts):
        import torch

        dice = np.random.default_rng(1)
        dense, gradient = dice.random((700, 30)) < 0.2, torch.tensor(dice.normal(size=(700, 8)), dtype=torch.float32)
        weights = torch.tensor(dice.normal(size=(30, 8)), dtype=torch.float32, requires_grad=True)
        bits = parts.model.Bits(np.nonzero(dense)[1].copy(), np.r_[0, dense.sum(1).cumsum()])
        found = parts.model.sparse_product(weights, bits, parts.model.transposed(bits, 30))
        expected = torch.tensor(dense).float() @ weights
        assert torch.allclose(found, expected, atol=1e-4)
        gradients = (torch.autograd.grad(each, weights, gradient)[0] for each in (found, expected))
        assert torch.allclose(*gradients, atol=1e-4)

    def test_muon_brings_singular_values_near_one_and_keeps_their_vectors(self, parts):
        import torch

        left, _, right = np.linalg.svd(np.random.default_rng(1).normal(size=(64, 200)), full_matrices=False)
        matrix = torch.tensor(left * np.geomspace(1e-3, 1e-5, 64) @ right, dtype=torch.float32)
        found = left.T @ parts.ppo.orthogonal(matrix).numpy() @ right.T
        assert np.abs(found - np.eye(64)).max() < 0.35

    def test_new_inputs_start_at_zero_and_change_next_to_no_game(self, parts):
        old = side(guinote.Policy.from_toml('net = "master-b"')).policies[0]._strategy.net_for(ARAGON).net
        new = parts.self_play.net_in_training("new", parts.model.quantised(parts.model.weights_of(old))[0])
        assert "next_played" in new.header.inputs.planes and "next_played" not in old.header.inputs.planes
        sides = (side(guinote.Policy("net", "", parts.trainer.Recipe(nets=(net,)))) for net in (old, new))
        games = [play(Table(ARAGON, (each, side("casual"))), 1, range(500))["fingerprint"] for each in sides]
        assert (
            games[0] == games[1]
        ).mean() > 0.7  # its floats were stored in 16 bits, so some integers round otherwise

    def test_the_integers_choose_as_the_floats_do(self):
        from quantisation import agreement

        assert agreement("master", ARAGON, games=256) > 0.9

    def test_a_gpu_that_runs_nothing_is_passed_over(self, parts, monkeypatch):
        import torch

        def no_kernel(*_, **__):
            raise RuntimeError("CUDA error: no kernel image is available for execution on the device")

        monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
        monkeypatch.setattr(torch, "ones", no_kernel)
        assert parts.ppo.usable_device.__wrapped__()[0].type == "cpu"


@pytest.mark.train
@pytest.mark.parametrize("players", [2, 4])
class TestAdvantages:
    @pytest.fixture
    def taped(self, parts, players):
        """Master's weights after one round that changes only the vueltas' critic and the peaks, and some games."""
        rules = Rules.preset("aragon", players=players)
        weights = parts.model.weights_of(side("master").policies[0]._strategy.net_for(rules).net)
        tables = [
            TrainingTable(rules, (Mind(), Mind())),
            TrainingTable(rules.replace(ultimas=0), (Mind("none"), Mind()), rival="casual"),
            TrainingTable(rules, (Mind("none"), Mind("none"))),
        ]
        seated = map(parts.self_play.SelfPlay(weights, None).seated, tables)
        games = [(table, range(300 * number, 300 * number + 300)) for number, table in enumerate(seated)]
        learner, decisions = parts.ppo.Learner(weights, {}), parts.self_play.play(weights, games, -1)
        learner.learn(parts.ppo.experience_of(decisions, weights, 10**7, 1, 1), 0, False)
        return learner.weights(), parts.self_play.play(learner.weights(), games, -2)

    def test_the_integer_critic_gives_the_values_of_the_floats(self, parts, taped):
        import torch

        weights, decisions = taped
        seen, _ = parts.ppo.observed(*(each[::10].copy() for each in decisions[:3]))
        floats = parts.model.laid_out({name: torch.tensor(each) for name, each in weights.items()})
        expected = parts.model.valued(floats, seen, parts.model.acted(floats, seen)[1][0])[0].numpy()
        assert np.sqrt(np.mean((decisions.values[::10] - expected) ** 2)) < 0.08 * expected.std()

    def test_pairing_the_units_changes_no_choice_and_leaves_more_pairs_at_zero(self, parts, taped):
        import torch

        weights, decisions = taped
        seen, _ = parts.ppo.observed(*(each[::10].copy() for each in decisions[:3]))
        by_chance = parts.model.reordered(weights, np.random.default_rng(1).permutation(parts.model.WIDTH).tolist())
        outputs, active = [], []
        for each in (by_chance, parts.model.paired(by_chance, seen)):
            floats = parts.model.laid_out({name: torch.tensor(array) for name, array in each.items()})
            logits, (first, _) = parts.model.acted(floats, seen)
            outputs.append(torch.column_stack([logits, parts.model.valued(floats, seen, first)[0]]))
            active.append(first.view(-1, 2).any(1).float().mean())
        assert torch.allclose(*outputs, atol=1e-3) and active[1] < 0.9 * active[0]

    def test_the_luck_of_a_draw_averages_nothing_and_is_that_of_the_cards_in_hand(self, parts, taped):
        tape = taped[1].tape[~taped[1].seating[:, 5:].any(1)]  # no rule list can have played the card meanwhile
        stock = np.bitwise_count(tape[:, layout.TAPE_STOCK])
        firsts = np.flatnonzero((stock > 0) & (stock != np.roll(stock, 1)))
        drawn = tape[firsts, layout.TAPE_DRAWN]
        assert (drawn & tape[firsts, layout.TAPE_PLANES] == drawn).all() and drawn.any()
        luck = parts.advantages.luck_of_draws(tape, firsts)
        assert (np.abs(luck.mean(0)) < 4 * luck.std(0) / np.sqrt(len(luck))).all()

    def test_taking_out_the_luck_leaves_much_less_noise(self, parts, taped):
        weights, decisions = taped
        unaware = decisions._replace(tape=decisions.tape.copy())
        unaware.tape[:, [layout.TAPE_STOCK, layout.TAPE_SITUATION]] = 0  # no draws and no vueltas
        with_luck, without = (
            parts.advantages.advantages_of(each, parts.advantages.vueltas_starts(each), weights, 0.002, 0.9)
            for each in (unaware, decisions)
        )
        assert without.var() < 0.7 * with_luck.var()


@pytest.mark.train
def test_the_decisions_that_are_kept_stand_for_all(parts):
    dice = np.random.default_rng(1)
    odds = dice.beta(2, 0.5, 200_000)
    advantages = dice.normal(1 - odds, 0.2)
    kept, weights = parts.advantages.importance_sample(advantages, odds, dice)
    assert len(kept) < 0.35 * len(odds) and advantages[kept].mean() > 1.5 * advantages.mean()
    assert np.average(advantages[kept], weights=weights[kept]) == pytest.approx(advantages.mean(), abs=0.01)


@pytest.mark.train
def test_a_merged_net_takes_after_a_teacher_at_its_table_alone(parts, folder, monkeypatch):
    import merge_nets

    monkeypatch.setattr(merge_nets, "PACE", 4)
    monkeypatch.setattr(merge_nets, "ROWS_A_STEP", 1024)
    start = side("master").policies[0]._strategy.net_for(ARAGON).net
    weights = parts.model.weights_of(start)
    weights["actor.2.bias"][3:40:4] += 30  # it trumps whenever it can
    (folder / "start.npz").write_bytes(start.data)
    (folder / "trumper.npz").write_bytes(
        Net("trumper", start.header, start.arrays | parts.model.as_floats(weights)).data
    )
    (folder / "merged.npz").write_bytes(b"an earlier merge")
    merge_nets.main(["start.npz", "merged.npz", "--at", "ultimas=30", "trumper.npz", "--games", "6000"])
    assert (folder / "merged.npz.bak").read_bytes() == b"an earlier merge"
    taught, usual = (
        guinote.simulate("merged.npz", "merged.npz", level="play", games=200, rules=ARAGON.replace(ultimas=ultimas))
        .query("deal == 1 and trick == 1")
        .is_trump.mean()
        for ultimas in (30, 10)
    )
    assert taught > 0.6 > 0.3 > usual


def floats(path):
    return np.concatenate([each.ravel() for name, each in read_net(path, "net").arrays.items() if "floats/" in name])


def interrupt(*_, **__):
    raise KeyboardInterrupt


@pytest.mark.train
class TestARun:
    @pytest.fixture(autouse=True)
    def quick_measurements(self, parts, monkeypatch, folder):
        monkeypatch.setattr(parts.command, "compare", partial(guinote.compare, games=4000))
        monkeypatch.setattr(parts.trainer, "_WATCHED_SHARE", 500)

    def test_it_learns_from_nothing(self, cli, folder):
        done = cli("train", "--out", "net.npz", "--games", "25k", "--rules", "aragon", "--json", "--plot", "curve.svg")
        assert done.json()["win_rate"]["low"] > 0.6 and done.json()["against_expert"]["low"] > 0.2
        assert "after 25,000 games" in done.err and not done.json()["warnings"]
        assert sorted(path.name for path in folder.iterdir()) == ["curve.svg", "net.npz"]
        header = read_net("net.npz", "net").header
        assert (header.games, header.seed, header.memories, header.rules["players"]) == (25_000, 1, ["full"], [4])

    def test_it_goes_on_from_a_net_with_that_policys_memory(self):
        result = guinote.train("net.npz", start="master:memory=none", against="casual", games=1024, rules="aragon")
        before = guinote.compare("master:memory=none", "casual", rules="aragon", games=4000).win_rate.value
        assert abs(result.win_rate.value - before) < 0.04
        assert side("net.npz").hash == side("net.npz:memory=none").hash != side("master:memory=none").hash

    @pytest.mark.parametrize("better", ["weights", "mean"])
    def test_it_keeps_the_better_of_its_last_weights_and_their_mean(self, parts, monkeypatch, better):
        seen, real = [], parts.ppo.Learner.weights
        monkeypatch.setattr(parts.ppo.Learner, "weights", lambda learner: seen.append(real(learner)) or seen[-1])
        monkeypatch.setattr(
            parts.trainer.Trainer,
            "_tested",
            lambda run, weights, size=1: (int(weights is getattr(run.state, better)), 1),
        )
        guinote.train("net.npz", games=1536)
        biases = [each["actor.2.bias"] for each in seen]
        kept, expected = np.load("net.npz")["floats/actor.2.bias"], {"weights": biases[-1], "mean": np.mean(biases, 0)}
        assert min(expected, key=lambda name: np.abs(expected[name] - kept)[:40].max()) == better

    def test_it_first_copies_a_rule_list(self, parts, monkeypatch):
        monkeypatch.setattr(parts.trainer, "_IMITATING", 1)
        guinote.train("net.npz", start="greedy", games="20k")
        first_cards = [
            guinote.simulate(each, each, level="play", games=200)
            .query("deal == 1 and trick == 1 and position == 1")
            .card
            for each in ("net.npz", "greedy")
        ]
        assert (first_cards[0].to_numpy() == first_cards[1].to_numpy()).mean() > 0.7

    def test_ten_games_change_the_weights_but_teach_no_rule(self, parts):
        with pytest.warns(InputWarning) as warned:
            guinote.train("net.npz", start="master", rules={"preset": "aragon", "cuarenta": 200}, games=10)
        assert any("net was not trained with cuarenta=200" in str(each.message) for each in warned)
        net, start = read_net("net.npz", "net"), side("master").policies[0]._strategy.net_for(ARAGON).net
        assert net.header.practice["cuarenta=200"] == 10 and not net.header.unlearnt(ARAGON)
        assert net.header.has_learnt("memory", "none") and net.header.has_learnt("memory", "uncounted")
        assert (net.arrays["floats/actor.2.weight"] != start.arrays["floats/actor.2.weight"]).any()

    def test_going_on_plays_new_deals_keeps_the_old_file_and_says_how(self, parts, cli, folder, monkeypatch):
        played, real = [], parts.trainer.play
        monkeypatch.setattr(parts.trainer, "play", lambda *given: played.append(given[1][0][1]) or real(*given))
        guinote.train("my nets/a.npz", games=100)
        first = (folder / "my nets/a.npz").read_bytes()
        with pytest.warns(InputWarning, match="kept as a.npz.bak"):
            result = guinote.train("my nets/a.npz", start="my nets/a.npz", games=100)
        assert played[::2] == [range(100), range(100, 200)]  # each run also plays some to put its units in order
        assert (folder / "my nets/a.npz.bak").read_bytes() == first and "a.npz.bak" in result.to_dict()["warnings"][0]
        made = floats("my nets/a.npz")
        for command in read_net("my nets/a.npz", "net").header.commands:
            cli(*shlex.split(command)[1:])
        assert (floats("my nets/a.npz") == made).all()

    def test_a_resumed_run_is_the_unbroken_one_on_any_number_of_cores(self, parts, monkeypatch):
        import torch

        threads, dice, waiting = torch.get_num_threads(), torch.get_rng_state(), os.environ.get("OMP_WAIT_POLICY")
        guinote.train("whole.npz", games=2500, jobs=2)
        assert (torch.get_num_threads(), os.environ.get("OMP_WAIT_POLICY")) == (threads, waiting)
        assert (torch.get_rng_state() == dice).all()
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            rounds = iter([parts.trainer.Trainer._start_round] * 4 + [interrupt])
            patch.setattr(parts.trainer.Trainer, "_start_round", lambda *given: next(rounds)(*given))
            guinote.train("broken.npz", games=2500, jobs=1)
        assert read_net("broken.checkpoint.npz", "net").header.games == 1536
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(parts.command, "compare", interrupt)
            guinote.train("broken.npz", games=2500, jobs=1)
        # Stopped in the closing measurement, it only measures.
        monkeypatch.setattr(parts.trainer.Trainer, "_train", None)
        assert guinote.train("broken.npz", games=2500, jobs=1).games == 2500
        assert (floats("broken.npz") == floats("whole.npz")).all()

    def test_it_goes_on_after_a_kill_but_not_from_another_runs_checkpoint_or_half_of_one(self, cli, folder):
        code = "from guinote.analysis.commands.train import trainer; trainer._CHECKPOINT_SECONDS = 0\n"
        code += "from guinote.cli import main; main()"
        checkpoint = folder / "net.checkpoint.npz"
        with subprocess.Popen([sys.executable, "-c", code, "train", "--out", "net.npz", "--minutes", "2"]) as run:
            while run.poll() is None and not checkpoint.exists():
                time.sleep(0.1)
            run.send_signal(signal.SIGKILL)
        played, whole = read_net(checkpoint, "net").header.games, checkpoint.read_bytes()
        with pytest.raises(InputError, match="not a checkpoint of this run"):
            guinote.train("net.npz", games=10, seed=2)
        checkpoint.write_bytes(whole[: len(whole) // 2])
        with pytest.raises(InputError, match=r"net\.checkpoint\.npz: this checkpoint is damaged\. Delete it"):
            guinote.train("net.npz", games=10)
        checkpoint.write_bytes(whole)
        done = cli("train", "--out", "net.npz", "--games", played + 500, "--json")
        assert f"after {played:,} games." in done.err and done.json()["games"] == played + 500
        assert not checkpoint.exists()
