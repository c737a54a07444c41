"""What users of 0.2 could store: run this with that release's own Python to write it to `0.2/`."""

import json
import pickle
import shutil
import sys
import tempfile
from contextlib import chdir
from dataclasses import replace
from pathlib import Path

import python_policies
from snapshot import HERE, furnish, steady

import guinote

STORED = HERE / "0.2"
SMALL = {"policy": "casual", "jobs": 1}


def two_games():
    return [guinote.show("casual", "greedy", game) for game in (0, 1)]


def python_with_a_module_beside_it():
    Path("weights.py").write_text("LAST = -1\n")
    Path("own.py").write_text("import weights\n\ndef choose(view):\n    return view.legal[weights.LAST]\n")
    return guinote.compare("own.py:choose", "casual+greedy", games=40, jobs=1)


def trained():
    """With the small stored net in place of the new one, whose weights would fill a megabyte."""
    result = guinote.train("new.npz", against="casual", games=64, jobs=1)
    return replace(result, _sides=guinote.compare("net.npz", "casual", games=2)._sides)


def caught(function, *arguments):
    try:
        function(*arguments)
    except guinote.InputError as error:
        return error


OBJECTS = {
    "policy": lambda: guinote.Policy.from_toml(Path("policy.toml").read_text("utf-8")),
    "policy_net": lambda: guinote.Policy.from_toml('net = "net.npz"\n[[play]]\nname = "keep"\navoid = "pairs"'),
    "policy_search": lambda: guinote.Policy.from_toml('extends = "search"\nworlds = 8\nrivals = "greedy"'),
    "rules": lambda: guinote.Rules.preset("aragon", players=2, figures="caballo", card_points=[11, 10, 4, 2, 3]),
    "rules_fournier": lambda: guinote.Rules.preset("fournier"),
    "estimate": lambda: guinote.Estimate(0.5, 0.4, 0.6),
    "error": lambda: caught(guinote.compare, "casual:memory=nome", "casual"),
    "compare_file": python_with_a_module_beside_it,
    "compare_functions": lambda: guinote.compare(
        python_policies.declaring, python_policies.extending, games=40, jobs=1
    ),
    "compare_coto": lambda: guinote.compare("policy.toml", "greedy", unit="coto", until_decided=True, jobs=1),
    "tournament": lambda: guinote.tournament("casual", "greedy", "random", games=200),
    "what_if": lambda: guinote.what_if(ultimas=[0, 20], players=2, policy="casual", weaker="greedy", games=200),
    "ablate": lambda: guinote.ablate("casual", games=200),
    "tune": lambda: guinote.tune("casual:worth_a_trump=0", against="casual", games=4000),
    "train": trained,
    "spot": lambda: guinote.spot("leading and arrastre", "trumps", "plain", by="vueltas", games=400, **SMALL),
    "spot_declare": lambda: guinote.spot("true", declare="sing", games=400, **SMALL),
    "measure": lambda: guinote.measure("wins_game", when="trick == 1", by="position", games=400, **SMALL),
    "show": lambda: guinote.show("casual", "greedy", rules="fournier"),
    "replay": lambda: guinote.replay("ending.json")[0],
    "advise": lambda: guinote.advise("position.toml", games=64, **SMALL),
    "advise_open": lambda: guinote.advise("ending.json", open=True)[0],
    "review": lambda: guinote.review("typed_game.toml", games=32, **SMALL),
    "reviews": lambda: guinote.review(two_games(), seat=0, games=16, **SMALL),
    "reviews_summary": lambda: guinote.review(two_games(), seat=0, games=16, **SMALL).summary,
    "report": lambda: guinote.report("swap", "maxim.toml", rules="aragon", games=200, **SMALL),
}


def described(thing):
    """What a program could read from it."""
    if isinstance(thing, list):
        return {"items": [described(each) for each in thing]}
    names = [name for name in dir(thing) if not name.startswith("_")]
    found = {"attributes": names, "text": str(thing)}
    if "to_dict" in names:
        found["dict"] = steady(thing.to_dict())
    if "to_frame" in names:
        found["frame"] = json.loads(thing.to_frame().to_json(orient="split", index=False))
    return found


def store_games():
    """Games of the page, begun and finished, with what the server said of them."""
    sys.path.append(str(HERE.parent / "support"))
    from sitting import Sitting, served

    with served(Path("games")) as client:
        begun, finished = Sitting(client, swap_seven="any"), Sitting(client, preset="fournier", players=2)
        begun.until(lambda scene: len(begun.scenes) > 5)
        records = {finished.id: finished.finish()}
        views = {game.id: game.scene["view"] for game in (begun, finished)}
    for path in Path("games").rglob("*.json"):
        shutil.copy(path, STORED / "saved_games")
    return {"views": views, "records": records}


def store():
    asked = guinote.report("questions.toml", rules="aragon", games=200, **SMALL).to_dict()["reports"]
    expected = {"saved_games": store_games(), "questions": asked}
    for name, make in OBJECTS.items():
        thing = make()
        (STORED / f"{name}.pickle").write_bytes(pickle.dumps(thing))
        expected[name] = described(thing)
    lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in expected.items())
    (STORED / "expected.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        furnish(Path(scratch))
        store()
