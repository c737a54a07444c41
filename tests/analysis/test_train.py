"""`train`. The tests marked `train` need PyTorch, and are run by `make test-train`."""

import signal
import subprocess
import sys
import time

import numpy as np
import pytest

import guinote
from guinote import InputError, Rules
from guinote.analysis.commands.train import curriculum
from guinote.engine.compiler.syntax import Mind
from guinote.engine.kernel.net import layout
from guinote.engine.nets.file import read_net
from guinote.engine.policy.naming import side


def test_without_pytorch_it_says_what_to_install(cli, folder, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    for module in ("trainer", "ppo", "model", "advantages", "vueltas"):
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
def test_varied_lessons_meet_every_usual_table_and_the_home_one_most(players):
    home = Rules.preset("aragon", players=players)
    lessons = curriculum.varied(home, 1)
    rules, memories = curriculum.met_in(lessons)
    assert {0, 20} <= set(rules["ultimas"]) and {0, 80} <= set(rules["cuarenta"]) and len(rules["tute"]) == 2
    assert set(memories) == {"none", "trumps", "brescas", "cards", "full", "forgets"}
    assert 0.35 < np.mean([lesson.rules == home for lesson in lessons]) < 0.5
    assert any(lesson.rival for lesson in lessons) and any(lesson.partner for lesson in lessons) == (players == 4)


@pytest.mark.train
def test_the_sparse_layer_and_its_gradient_are_those_of_a_dense_one():
    import numpy as np
    import torch

    from guinote.analysis.commands.train.sparse import Bits, product

    dice = np.random.default_rng(1)
    dense, gradient = dice.random((700, 30)) < 0.2, torch.tensor(dice.normal(size=(700, 8)), dtype=torch.float32)
    weights = torch.tensor(dice.normal(size=(8, 30)), dtype=torch.float32, requires_grad=True)
    found = product(Bits(np.nonzero(dense)[1].copy(), np.r_[0, dense.sum(1).cumsum()]), weights)
    expected = torch.tensor(dense).float() @ weights.T
    assert torch.allclose(found, expected, atol=1e-4)
    assert torch.allclose(*(torch.autograd.grad(each, weights, gradient)[0] for each in (found, expected)), atol=1e-4)


@pytest.mark.train
@pytest.mark.parametrize("players", [2, 4])
class TestAdvantages:
    @pytest.fixture
    def taped(self, players):
        """A learner with master's floats, and some of its games."""
        from guinote.analysis.commands.train.checkpoints import floats_of
        from guinote.analysis.commands.train.features import Encoding
        from guinote.analysis.commands.train.ppo import Learner
        from guinote.analysis.commands.train.self_play import School

        rules = Rules.preset("aragon", players=players)
        net = side("master").policies[0]._strategy.net_for(rules).net
        learner = Learner(Encoding(net.header.inputs), [weights.shape[1] for weights, _ in net.layers], 1, 1)
        assert learner.load_floats(floats_of(net))
        lessons = [
            curriculum.Lesson(rules, (Mind(), Mind())),
            curriculum.Lesson(rules.replace(ultimas=0), (Mind("none"), Mind()), rival="casual"),
            curriculum.Lesson(rules, (Mind("none"), Mind("none"))),
        ]
        return learner, School(net, learner.encoding, None).play(net, lessons, -1, range(1024))

    def test_the_quick_values_are_the_models(self, taped):
        import torch

        from guinote.analysis.commands.train.ppo import options_of
        from guinote.analysis.commands.train.values import values_of

        learner, some = taped[0], taped[1].part(slice(2000))
        cards, levels, hands = learner.encoding.matrices(some.tape, some.shared)
        dense = (torch.from_numpy(each).float() for each in (levels, np.hstack([hands, some.company])))
        options, gated, _ = map(torch.from_numpy, options_of(some.tape))
        expected = learner.model.cpu()(cards, *dense, options.clamp(min=0), gated)[1].detach().numpy()
        assert values_of(some, learner.encoding, learner.model.critic_layers()) == pytest.approx(expected, abs=1e-4)

    def test_the_luck_of_a_draw_averages_nothing_and_is_that_of_the_cards_in_hand(self, taped):
        from guinote.analysis.commands.train.advantages import luck_of_draws

        tape = taped[1].tape[~taped[1].company[:, 5:].any(1)]  # no stranger can have played the card meanwhile
        stock = np.bitwise_count(tape[:, layout.TAPE_STOCK])
        firsts = tape[(stock > 0) & (stock != np.roll(stock, 1))]
        drawn = firsts[:, layout.TAPE_DRAWN]
        assert (drawn & firsts[:, layout.TAPE_PLANES] == drawn).all() and drawn.any()
        luck = luck_of_draws(firsts)
        assert (np.abs(luck.mean(0)) < 4 * luck.std(0) / np.sqrt(len(luck))).all()

    def test_taking_out_the_luck_leaves_much_less_noise(self, taped):
        from guinote.analysis.commands.train.advantages import advantages_of
        from guinote.analysis.commands.train.values import values_of

        learner, decisions = taped
        values = values_of(decisions, learner.encoding, learner.model.critic_layers())
        unaware = decisions._replace(tape=decisions.tape.copy())
        unaware.tape[:, [layout.TAPE_STOCK, layout.TAPE_SITUATION]] = 0  # no draws and no vueltas
        with_luck, without = (advantages_of(each, values, 0.002, learner._vueltas) for each in (unaware, decisions))
        assert without.var() < 0.7 * with_luck.var()


@pytest.mark.train
def test_the_decisions_that_are_kept_stand_for_all():
    from guinote.analysis.commands.train.advantages import telling

    dice = np.random.default_rng(1)
    odds = dice.beta(2, 0.5, 200_000)
    advantages = dice.normal(1 - odds, 0.2)
    kept, weights = telling(advantages, odds, dice)
    assert len(kept) < 0.35 * len(odds) and advantages[kept].mean() > 1.5 * advantages.mean()
    assert np.average(advantages[kept], weights=weights[kept]) == pytest.approx(advantages.mean(), abs=0.01)


@pytest.mark.train
class TestWithPyTorch:
    def test_it_learns_from_nothing(self, cli, folder):
        done = cli("train", "--out", "net.npz", "--games", "40k", "--rules", "aragon", "--json", "--plot", "curve.svg")
        assert done.json()["win_rate"]["low"] > 0.6 and done.json()["against_expert"]["low"] > 0.25
        assert "after 40,000 games" in done.err
        assert sorted(path.name for path in folder.iterdir()) == ["curve.svg", "net.npz"]
        header = read_net("net.npz", "net").header
        assert (header.games, header.seed, header.memories, header.rules["players"]) == (40_000, 1, ["full"], [4])

    def test_it_goes_on_from_a_net_with_that_policys_memory(self, folder):
        result = guinote.train("net.npz", start="master:memory=none", against="casual", games=1024, rules="aragon")
        before = guinote.compare("master:memory=none", "casual", rules="aragon").win_rate.value
        assert abs(result.win_rate.value - before) < 0.04
        assert side("net.npz").hash == side("net.npz:memory=none").hash != side("master:memory=none").hash

    def test_it_first_copies_a_rule_list(self, folder, monkeypatch):
        monkeypatch.setattr("guinote.analysis.commands.train.trainer._IMITATING", 1)
        guinote.train("net.npz", start="greedy", games="30k")
        first_cards = [
            guinote.simulate(each, each, level="play", games=200)
            .query("deal == 1 and trick == 1 and position == 1")
            .card
            for each in ("net.npz", "greedy")
        ]
        assert (first_cards[0].to_numpy() == first_cards[1].to_numpy()).mean() > 0.7

    @pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
    def test_it_goes_on_after_being_stopped(self, cli, folder, stop):
        code = (
            "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
            "from guinote.analysis.commands.train import trainer; trainer._CHECKPOINT_SECONDS = 0\n"
            "from guinote.cli import main; main()"
        )
        with subprocess.Popen([sys.executable, "-c", code, "train", "--out", "net.npz", "--minutes", "2"]) as run:
            while run.poll() is None and not (folder / "net.checkpoint.npz").exists():
                time.sleep(0.1)
            run.send_signal(stop)
        assert run.returncode == {signal.SIGINT: 130, signal.SIGKILL: -9}[stop] and not (folder / "net.npz").exists()
        played = read_net("net.checkpoint.npz", "net").header.games
        with pytest.raises(InputError, match="not a checkpoint of this run"):
            guinote.train("net.npz", games=10, seed=2)
        done = cli("train", "--out", "net.npz", "--games", played + 500, "--json")
        assert f"after {played:,} games." in done.err and done.json()["games"] == played + 500
        assert not (folder / "net.checkpoint.npz").exists()

    def test_the_integers_choose_as_the_floats_do(self):
        from quantisation import agreement

        assert agreement("master", Rules.preset("aragon"), games=256) > 0.9
