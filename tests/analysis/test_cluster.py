import json
import socket
import subprocess
import sys
from contextlib import ExitStack
from functools import partial

import pytest

import guinote
from guinote.analysis.experiments.experiment import Experiment, accumulate, run, wins
from guinote.analysis.parallel import cluster as clusters
from guinote.analysis.parallel.runner import Runner
from guinote.engine.policy.naming import side
from guinote.engine.table import Table

pytestmark = pytest.mark.slow  # they start processes

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def network(tmp_path_factory):
    """A client of a real scheduler, and a function that starts a worker in a folder without the user's files."""
    home = tmp_path_factory.mktemp("cluster")
    with ExitStack() as stack:

        def start(role, *options):
            common = ("--scheduler-file", "address.json", "--host", "127.0.0.1", "--no-dashboard")
            command = [sys.executable, "-m", "dask", role, *common, "--dashboard-address", "127.0.0.1:0", *options]
            process = stack.enter_context(subprocess.Popen(command, cwd=home, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            return process

        start("scheduler", "--port", "0")
        start_worker = partial(start, "worker", "--nthreads", "1", "--no-nanny")
        start_worker()
        client = distributed.Client(scheduler_file=str(home / "address.json"), timeout=60, set_as_default=False)
        stack.enter_context(client).wait_for_workers(1, timeout=60)
        yield client, start_worker


def test_the_result_is_the_local_one_though_a_worker_is_ended(network):
    client, start_worker = network
    doomed = start_worker()
    client.wait_for_workers(2, timeout=60)
    experiment = Experiment((Table(guinote.Rules(), (side("casual"), side("greedy"))),), wins)
    with Runner(cluster=client) as runner:
        for (remote,) in accumulate([experiment], 1_000_000, 1, runner):
            if 100_000 < remote.games < 1_000_000:
                doomed.kill()
    assert doomed.wait(timeout=10)
    with Runner() as runner:
        (local,) = run([experiment], 1_000_000, 1, runner)
    assert (remote.rate("won").estimate(), remote.total("margin")) == (
        local.rate("won").estimate(),
        local.total("margin"),
    )


def test_policies_travel_as_data(network, cli, folder):
    (folder / "mine.py").write_text("def choose(view):\n    return min(view.legal)")
    (folder / "mine.toml").write_text('extends = "casual"')
    command = ("compare", "mine.py:choose", "mine.toml", "--games", 60, "--json")
    local, remote = (
        cli(*command, *flags).json() for flags in (("--jobs", 1), ("--cluster", network[0].scheduler.address))
    )
    assert json.dumps(local | {"timing": None}) == json.dumps(remote | {"timing": None})


@pytest.mark.parametrize(
    "question",
    [
        ("spot", "leading", "aces", "blanks", "--policy", "master", "--games", 2500),
        ("spot", "true", "--declare", "sing", "--policy", "casual", "--precision", "2%"),
        (
            "measure",
            "takes_trick",
            "--when",
            "count(hand & trumps) >= 5 and trick == 1",
            "--by",
            "trick",
            "--games",
            2500,
        ),
    ],
    ids=["a net", "to a precision", "rare"],
)
def test_a_question_has_the_local_answer(network, cli, question):
    local, remote = (
        cli(*question, "--json", *flags).json()
        for flags in (("--jobs", 1), ("--cluster", network[0].scheduler.address))
    )
    assert local["groups"] and local | {"timing": None} == remote | {"timing": None}


def test_added_columns_are_the_local_ones(network):
    rows = partial(guinote.simulate, "casual", "greedy", level="play", columns="hand", when="last", games=3000)
    assert rows(cluster=network[0]).equals(rows(jobs=1))


def test_an_adaptive_cluster_starts_its_workers_when_it_is_asked():
    options = {"processes": False, "protocol": "tcp://", "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(n_workers=0, threads_per_worker=1, **options) as cluster,
        cluster.get_client() as client,
    ):
        cluster.adapt(minimum=0, maximum=1, interval="4s")
        with pytest.warns(guinote.InputWarning, match="no workers yet"):
            remote = guinote.compare("casual", "greedy", games=2000, cluster=client)
    assert remote.win_rate == guinote.compare("casual", "greedy", games=2000, jobs=1).win_rate


def test_a_worker_of_another_build_is_refused_by_name(network, cli, monkeypatch):
    client, installed = network[0], clusters.BUILD
    monkeypatch.setattr(clusters, "BUILD", installed.replace("Python 3.", "Python 4."))
    message = cli("compare", "casual", "greedy", "--cluster", client.scheduler.address).refusal()
    assert any(f"{worker} has {installed}" in message for worker in client.nthreads())


@pytest.mark.parametrize("listens", [False, True], ids=["closed", "silent"])
def test_a_scheduler_that_does_not_answer(cli, monkeypatch, listens):
    monkeypatch.setattr(clusters, "CONNECT_SECONDS", 0.3)
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        if listens:
            port.listen()
        address = f"tcp://127.0.0.1:{port.getsockname()[1]}"
        assert (
            f"No scheduler answered at {address}" in cli("compare", "casual", "greedy", "--cluster", address).refusal()
        )
