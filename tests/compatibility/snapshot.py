"""What 0.1 does, as data: run this with that release's own Python to store it in `release/`.

    python tests/compatibility/snapshot.py

It uses only the public interface, so the tests run the same code on today's tree.
"""

import io
import json
import pickle
import shutil
import sys
import tempfile
import warnings
from contextlib import chdir, redirect_stdout
from pathlib import Path

import guinote
from guinote.cli import main

HERE = Path(__file__).parent
STORED = HERE / "release"
PYTHON_POLICY = "def choose(view):\n    return view.rng.choice(sorted(view.winners or view.legal))\n"

SAME = [
    "compare expert casual --games 2000 --seed 7 --json",
    "compare policy.toml counter+greedy --rules aragon --games 200 --unit coto --json",
    "compare mine.py:choose search:worlds=4 --rules rules.toml --games 60 --json",
    "compare casual greedy --until-decided --json",
    "tournament casual greedy random --rules fournier --games 400 --json",
    "what-if ultimas=0,20 --policy expert --games 400 --json",
    "ablate casual --games 400 --json",
    "tune policy.toml --out tuned.toml --against greedy --games 400 --json",
    "simulate expert casual --rules aragon --games 3 --json",
    "simulate expert casual --rules aragon --games 6",
    "simulate expert casual --players 2 --games 2 --level seat",
    "simulate policy.toml casual --games 1 --level play",
    "simulate expert casual --rules aragon --games 3 --records games.jsonl --json",
    "show expert casual --game 4 --players 2 --json",
    "replay records.jsonl --json",
    "advise ending.json --open --json",
    "policies casual --json",
    "rules --json",
    "rules rules.toml --json",
]
# Their figures depend on the default player and on the book's experiments, which may improve.
ALIKE = [
    "advise position.toml --games 64 --json",
    "report maxim.toml --policy casual --games 200 --json",
    "policies --json",
]

OBJECTS = {
    "policy": lambda: guinote.Policy.from_toml(Path("policy.toml").read_text("utf-8")),
    "rules": lambda: guinote.Rules.preset("aragon", players=2, tute=True),
    "estimate": lambda: guinote.Estimate(0.5, 0.4, 0.6),
    "error": lambda: guinote.InputError("mine.toml: something is {wrong}."),
    "warning": lambda: guinote.InputWarning("mine.toml is empty."),
    "compare": lambda: guinote.compare("mine.py:choose", "casual", games=40, jobs=1),
    "tournament": lambda: guinote.tournament("casual", "greedy", "random", games=200),
    "what_if": lambda: guinote.what_if(ultimas=0, players=2, policy="casual", weaker="greedy", games=200),
    "ablate": lambda: guinote.ablate("casual", games=200),
    "tune": lambda: guinote.tune("casual:worth_a_trump=0", against="casual", games=4000),
    "show": lambda: guinote.show("casual", "greedy"),
    "replay": lambda: guinote.replay("ending.json")[0],
    "advise": lambda: guinote.advise("position.toml", games=64),
    "advise_open": lambda: guinote.advise("ending.json", open=True)[0],
    "report": lambda: guinote.report("maxim.toml", policy="casual", games=200),
    "report_ultimas": lambda: guinote.report("ultimas", players=2, options={"ultimas": 0}, policy="casual", quick=True),
}


def furnish(folder):
    """Put the files that the commands name in a folder."""
    for path in [*HERE.glob("*.toml"), HERE / "records.jsonl", HERE / "net.npz"]:
        shutil.copy(path, folder)
    (folder / "mine.py").write_text(PYTHON_POLICY)
    record = json.loads((HERE / "records.jsonl").read_text("utf-8").splitlines()[0])
    deal = record["deals"][0]
    ending = {"format": 1, "rules": record["rules"], "deals": [deal | {"tricks": deal["tricks"][:6]}]}
    (folder / "ending.json").write_text(json.dumps(ending))


def printed(*arguments):
    out, before = io.TextIOWrapper(io.BytesIO(), encoding="utf-8"), sys.argv
    sys.argv = ["guinote", *arguments]
    try:
        with redirect_stdout(out), warnings.catch_warnings():
            main()
    except SystemExit as end:
        assert end.code == 0, arguments
    finally:
        sys.argv = before
    out.seek(0)
    return out.read()


def output(command):
    """What a command prints and writes: JSON as values, and CSV as lines."""
    words = command.split()
    text = printed(*words, *([] if words[0] in ("policies", "rules", "show", "replay") else ["--jobs", "1"]))
    if "--json" not in words:
        return text.splitlines()
    if "--records" in words:
        text += Path(words[words.index("--records") + 1]).read_text("utf-8")
    values = []
    while text := text.lstrip():
        value, end = json.JSONDecoder().raw_decode(text)
        values.append(steady(value))
        text = text[end:]
    return values


def steady(value):
    if not isinstance(value, dict):
        return value
    return {key: type(each)() if key in ("timing", "version") else each for key, each in value.items()}


def described(thing):
    """What a program could read from a pickle."""
    names = [name for name in dir(thing) if not name.startswith("_")]
    return {"attributes": names, "text": str(thing), "dict": steady(thing.to_dict()) if "to_dict" in names else None}


def store():
    parts = {
        "outputs": {command: output(command) for command in SAME + ALIKE},
        "pickles": {},
    }
    for name, make in OBJECTS.items():
        thing = make()
        (STORED / f"{name}.pickle").write_bytes(pickle.dumps(thing))
        parts["pickles"][name] = described(thing)
    for name, part in parts.items():
        lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in part.items())
        (STORED / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


if __name__ == "__main__":
    STORED.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        furnish(Path(scratch))
        store()
