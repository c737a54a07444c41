"""The probe of a Python policy: its hash, and whether a seed fixes how it plays."""

import warnings
from functools import partial
from itertools import count

import pytest

import guinote

UNREPEATABLE = {
    "a counter": "n = iter(range(10**9))\nchoose = lambda v: sorted(v.legal)[next(n) // 7 % len(v.legal)]",
    "chance of its own": "import random\nchoose = lambda v: random.choice(sorted(v.legal))",
    "a set": "choose = lambda v: next(iter(set(v.legal)))",
    "a memory that fills": "seen = []\nchoose = lambda v: seen.append(0) or (min if len(seen) < 99 else max)(v.legal)",
    "other rows": """import guinote, numpy
@guinote.batched
def choose(v):
    points = v.points(v.hand)
    return numpy.where((points > points.mean())[:, None], v.highest(v.legal), v.lowest(v.legal))""",
}


def hash_of(policy):
    return guinote.compare(policy, "casual", games=2, jobs=1).to_dict()["policies"][0]["hash"]


@pytest.mark.parametrize("cause", UNREPEATABLE)
def test_a_policy_that_does_not_repeat_itself_draws_one_warning(folder, cause):
    (folder / "mine.py").write_text(UNREPEATABLE[cause])
    with pytest.warns(guinote.InputWarning, match="mine.py:choose played other cards") as caught:
        guinote.tournament("mine.py:choose", "casual", "greedy", games=2, jobs=1)
    assert len(caught) == 1


def test_a_repeatable_policy_draws_none_and_does_not_notice_the_probe(capsys):
    calls = count()

    def choose(view):
        print(next(calls))
        return view.rng.choice(sorted(set(view.legal)))

    with warnings.catch_warnings(action="error", category=guinote.InputWarning):
        rows = guinote.simulate(choose, choose, level="play", games=3, jobs=1)
    assert next(calls) == len(rows) == len(capsys.readouterr().out.split())


def test_the_hash_follows_the_weights_that_a_file_loads(folder):
    (folder / "mine.py").write_text("at = int(open('weights').read())\nchoose = lambda view: view.legal[at]")
    hashes = []
    for weights in ("0", "-1", "0"):
        (folder / "weights").write_text(weights)
        hashes.append(hash_of("mine.py"))
    assert hashes[0] == hashes[2] != hashes[1]


def test_a_command_runs_a_file_once(folder):
    (folder / "mine.py").write_text("open('runs', 'a').write('.')\nlow = high = lambda view: view.legal[0]")
    guinote.compare("mine.py:low", "mine.py:high", games=2, jobs=1)
    assert (folder / "runs").read_text() == "."


def test_the_hash_follows_the_values_that_a_function_holds():
    def indexed(index, view):
        return view.legal[index]

    assert hash_of(partial(indexed, 0)) == hash_of(partial(indexed, 0)) != hash_of(partial(indexed, -1))
