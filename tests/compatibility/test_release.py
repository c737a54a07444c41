"""The commands of 0.1 give the same JSON, and its pickles load. `snapshot.py` stored what it did."""

import json
import pickle
import subprocess
import sys

import pytest
import snapshot

import guinote

pytestmark = pytest.mark.filterwarnings("ignore::guinote.InputWarning")


def stored(part):
    return json.loads((snapshot.STORED / f"{part}.json").read_text("utf-8"))


def losses(old, new, *, values=True, at="it"):
    """Each way in which `new` departs from `old`, other than by more keys. Without `values`, only in its shape."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key, each in old.items():
            yield from (
                losses(each, new[key], values=values, at=f"{at}.{key}") if key in new else [f"{at}.{key} is gone"]
            )
    elif isinstance(old, list) and isinstance(new, list):
        if len(old) != len(new) and (values or not new):
            yield f"{at} had {len(old)} items, and has {len(new)}"
        for place, pair in enumerate(zip(old, new, strict=False)):
            yield from losses(*pair, values=values, at=f"{at}[{place}]")
    elif type(old) is not type(new) or (values and new != (pytest.approx(old, 1e-9) if type(old) is float else old)):
        yield f"{at} was {old!r}, and is {new!r}"


def test_only_more_keys_pass_for_the_same():
    assert not list(losses({"a": [0.1]}, {"a": [0.1 + 1e-15], "b": 1}))
    assert all(list(losses({"a": [1]}, new)) for new in ({}, {"a": [2]}, {"a": [1, 1]}, {"a": [True]}, {"a": 1}))
    assert [len(list(losses([1], new, values=False))) for new in ([2, 3], ["1"], [])] == [0, 1, 1]


@pytest.mark.parametrize("command", snapshot.SAME + snapshot.ALIKE)
def test_a_commands_output(folder, command):
    snapshot.furnish(folder)
    old = stored("outputs")[command]
    if "mine.py" in command:  # the cards that a Python policy plays have since joined its hash
        del old[0]["policies"][0]["hash"]
    if command.startswith("what-if"):  # its default rival has changed, and its sentence is shorter
        command += " --weaker casual"
        del old[0]["summary"]
    if command.startswith(("rules --json", "tournament casual greedy random --rules fournier")):
        (old[0].get("fournier") or old[0]["rules"])["next_dealer"] = "vueltas"  # mended to follow its source
    same = command not in snapshot.ALIKE and "search" not in command  # a search may play other games
    assert not list(losses(old, snapshot.output(command), values=same))


@pytest.mark.parametrize("name", stored("pickles"))
def test_a_pickle_loads_whole(name):
    thing, old = pickle.loads((snapshot.STORED / f"{name}.pickle").read_bytes()), stored("pickles")[name]
    new = json.loads(json.dumps(snapshot.described(thing)))
    assert all(hasattr(thing, attribute) for attribute in old["attributes"])
    if name == "what_if":
        del old["dict"]["summary"]
    assert not list(losses(old["dict"], new["dict"]))
    if hasattr(thing, "plot"):  # a result's wording may improve
        assert new["text"] and len(thing.to_frame()) and thing.plot().axes
    else:
        assert new["text"] == old["text"]
    assert str(pickle.loads(pickle.dumps(thing))) == new["text"]


def test_a_pickled_policy_and_rules_play_as_new_ones_do(folder):
    snapshot.furnish(folder)
    old = [pickle.loads((snapshot.STORED / f"{name}.pickle").read_bytes()) for name in ("policy", "rules")]
    new = [snapshot.OBJECTS[name]() for name in ("policy", "rules")]
    first, second = (guinote.compare(policy, "casual", rules=rules, games=200).win_rate for policy, rules in (old, new))
    assert (old, first) == (new, second)


def test_a_pickle_loads_before_guinote_is_imported():
    code = "import pickle, sys; print(pickle.load(sys.stdin.buffer))"
    done = subprocess.run(
        [sys.executable, "-c", code], input=(snapshot.STORED / "rules.pickle").read_bytes(), capture_output=True
    )
    assert done.stdout.decode().strip() == stored("pickles")["rules"]["text"]
