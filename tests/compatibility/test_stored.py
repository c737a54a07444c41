"""What users of 0.2 stored opens whole. `snapshot_0_2.py` wrote it, and what each thing must still give."""

import io
import json
import pickle
import shutil
from dataclasses import is_dataclass
from typing import get_args

import pytest
import snapshot
from sitting import Sitting, listed, served
from snapshot_0_2 import OBJECTS, STORED, described
from test_release import losses

import guinote
from guinote import _pickles
from guinote.engine.policy.python import _modules

pytestmark = pytest.mark.filterwarnings("ignore::guinote.InputWarning")

EXPECTED = json.loads((STORED / "expected.json").read_text("utf-8"))


class OnlyPublic(pickle.Unpickler):
    def find_class(self, module, name):
        assert not module.startswith("guinote") or name in ("restore", "InputError", "Message"), (module, name)
        return super().find_class(module, name)


def loaded(name):
    return pickle.loads((STORED / f"{name}.pickle").read_bytes())


def assert_whole(thing, old):
    if "items" in old:
        assert isinstance(thing, guinote.Reviews) and repr(thing)
        for each, old_each in zip(thing, old["items"], strict=True):
            assert_whole(each, old_each)
        return
    new = json.loads(json.dumps(described(thing)))
    assert not [attribute for attribute in old["attributes"] if not hasattr(thing, attribute)]
    assert not list(losses(old.get("dict"), new.get("dict")))
    if "frame" in old:  # a result's wording may improve
        old_columns, new_columns = (
            dict(zip(frame["columns"], map(list, zip(*frame["data"], strict=True)), strict=True))
            for frame in (old["frame"], new["frame"])
        )
        assert new["text"] and thing._repr_html_() and not list(losses(old_columns, new_columns))
    elif "dict" not in old:
        assert new["text"] == old["text"]


@pytest.mark.parametrize("name", OBJECTS)
def test_a_pickle_loads_whole_and_can_be_pickled_again(name):
    thing, old = loaded(name), EXPECTED[name]
    if name in ("compare_file", "compare_functions"):  # 0.2 stored no hash, but read it from code outside the pickle
        old["dict"]["policies"] = [{"name": each["name"]} for each in old["dict"]["policies"]]
    if name == "what_if":  # a sentence, worded from the figures when it is asked for
        old["dict"]["summary"] = thing.summary
    assert_whole(thing, old)
    again = OnlyPublic(io.BytesIO(pickle.dumps(thing))).load()
    assert_whole(again, old)
    if hasattr(again, "plot"):
        assert again.plot().axes


@pytest.mark.parametrize("name", ["policy", "policy_net", "policy_search"])
def test_a_pickled_policy_plays_as_a_new_one_does(folder, name):
    snapshot.furnish(folder)
    old, new = (guinote.compare(each, "casual", games=20, jobs=1) for each in (loaded(name), OBJECTS[name]()))
    assert old.points_margin == new.points_margin


def test_every_public_result_can_be_rebuilt_from_its_annotations():
    def check(hint):
        by_fields = _pickles._has_fields(hint) and hint is not guinote.Policy
        parts = _pickles._hints(hint).values() if by_fields else get_args(hint)
        return 1 + sum(map(check, parts))

    results = [each for name in guinote.__all__ if is_dataclass(each := getattr(guinote, name))]
    assert sum(map(check, results)) > 200


def test_a_result_is_the_same_after_pickling_and_runs_no_policy_to_load(folder):
    (folder / "mine.py").write_text("open('runs', 'a').write('.')\nchoose = lambda view: view.legal[0]")
    result = guinote.compare("mine.py", "casual:memory=none+greedy", games=2, jobs=1)
    runs = (folder / "runs").read_text()
    _modules.clear()
    again = pickle.loads(pickle.dumps(result))
    assert (again, again.to_dict(), str(again)) == (result, result.to_dict(), str(result))
    assert (folder / "runs").read_text() == runs


def test_a_pickle_of_a_later_format_is_refused(monkeypatch):
    with monkeypatch.context() as later:
        later.setattr(_pickles, "FORMAT", 2)
        data = pickle.dumps(guinote.Rules())
    with pytest.raises(guinote.InputError, match="later version"):
        pickle.loads(data)


def test_a_question_file_gives_the_same_answers(folder):
    snapshot.furnish(folder)
    book = guinote.report("questions.toml", rules="aragon", policy="casual", games=200, jobs=1)
    assert not list(losses(EXPECTED["questions"], book.to_dict()["reports"], values=False))


def test_a_typed_game_has_the_same_decisions():
    review = guinote.review(snapshot.HERE / "typed_game.toml", policy="casual", games=16, jobs=1)
    old, new = (
        [(each["trick"], each["played"]) for each in found["decisions"]]
        for found in (EXPECTED["review"]["dict"], review.to_dict())
    )
    assert old == new


def test_the_pages_saved_games_open_and_go_on(tmp_path):
    shutil.copytree(STORED / "saved_games", tmp_path / "games")
    with served(tmp_path) as client:
        assert len(listed(client)) == 2
        for id, old in EXPECTED["saved_games"]["views"].items():
            game = Sitting(client, id)
            assert [game.scene["view"][key] for key in ("hand", "score")] == [old[key] for key in ("hand", "score")]
            record = game.finish()
            assert guinote.replay(record).winner is not None
            if id in EXPECTED["saved_games"]["records"]:
                assert record["deals"] == EXPECTED["saved_games"]["records"][id]["deals"]
