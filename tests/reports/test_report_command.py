"""`guinote report`: what it writes, where, and what happens when something goes wrong."""

import re
import shlex
from html import unescape

import pytest

import guinote
from guinote.reports.experiments import lab
from guinote.reports.experiments.figures import EXPERIMENTS

SMALL = ("--rules", "aragon", "--policy", "casual", "--games", "400")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_it_writes_pages_charts_and_tables_and_prints_the_headlines(cli, folder):
    result = cli("report", "Últimas", *SMALL, "--seed", 7, "--json").json()
    assert set(result["reports"]) == {"ultimas"}
    assert set(result["reports"]["ultimas"]["winner_changes"]) == {"value", "low", "high"}
    assert (result["seed"], result["games"], result["policies"][0]["name"]) == (7, 400, "casual")
    files = set(contents(folder / "out"))
    assert {"index.html", "index.md", "ultimas.html", "ultimas.md", "index-1.svg", "figures.json"} <= files
    for page in (folder / "out").glob("*.md"):
        assert set(re.findall(r"\]\(([\w.-]+)", page.read_text("utf-8"))) <= files


def test_the_command_on_a_page_gives_the_same_files(cli, folder):
    (folder / "house.toml").write_text('preset = "aragon"\nplayers = 2\nultimas = 20\n')
    guinote.report("ultimas", out="first", rules="house.toml", policy="casual", games=400, seed=3, lang="es", jobs=2)
    page = (folder / "first" / "ultimas.html").read_text("utf-8")
    command = shlex.split(unescape(re.search("<code>guinote (report .*?)\\n</code>", page)[1]))
    assert cli(*command, "--out", "second", "--jobs", 1).status == 0
    assert contents(folder / "second") == contents(folder / "first")


def test_an_experiment_that_reports_share_is_played_once(folder, monkeypatch):
    played, run = [], lab.run

    def recorded(experiments, games, seed, *others):
        played.extend((experiment.measure, experiment.tables, games, seed) for experiment in experiments)
        return run(experiments, games, seed, *others)

    monkeypatch.setattr(lab, "run", recorded)
    guinote.report("cantar", "ultimas", policy="casual", games=400)
    assert len(played) == len(set(played))
    assert sum(measure.__module__.endswith("deals") for measure, *_ in played) == 1


def test_one_failing_report_does_not_lose_the_others(cli, folder, monkeypatch):
    monkeypatch.setitem(EXPERIMENTS, "cantar", lambda _: 1 / 0)
    done = cli("report", "cantar", "ultimas", *SMALL)
    assert done.status == 1
    assert "'cantar' was not written: ZeroDivisionError" in done.err
    assert (folder / "out" / "ultimas.html").exists()
    assert "cantar.html" not in (folder / "out" / "index.html").read_text("utf-8")


def test_the_users_files_and_earlier_reports_are_kept(cli, folder):
    out = folder / "mis partidas" / "año"
    assert cli("report", "cantar", *SMALL, "--out", out).status == 0
    (out / "notes.txt").write_text("mine")
    assert cli("report", "ultimas", *SMALL, "--out", out).status == 0
    assert (out / "notes.txt").read_text() == "mine"
    assert all(words in (out / "index.md").read_text("utf-8") for words in ("[Your cantes]", "[The últimas]"))

    assert cli("report", "ultimas", *SMALL, "--players", 2, "--out", out).status == 0
    assert "[Your cantes]" not in (out / "index.md").read_text("utf-8"), "its figures are for another table"
    assert (out / "cantar.html").exists()


@pytest.mark.parametrize("name", ["index.html", "ultimas.md", "figures.json"])
def test_a_page_of_the_users_is_not_replaced(cli, folder, name):
    (folder / name).write_text("mine")
    assert f"{name} was not written by guinote" in cli("report", "ultimas", *SMALL, "--out", ".").refusal()
    assert contents(folder) == {name: b"mine"}


def test_an_interrupted_run_leaves_the_older_book_whole(cli, folder, monkeypatch):
    def interrupted(_):
        raise KeyboardInterrupt

    cli("report", "ultimas", *SMALL)
    before = contents(folder / "out")
    monkeypatch.setitem(EXPERIMENTS, "ultimas", interrupted)
    with pytest.raises(KeyboardInterrupt):
        guinote.report("ultimas", "cantar", rules="basic", policy="casual", games=100)
    assert contents(folder / "out") == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["cantr"], "Did you mean 'cantar'?"),
        (["--lang", "fr"], "Choose from: en, es."),
        (["--policy", "exprt"], "Did you mean 'expert'?"),
        (["--set", "ultimas=-1"], "from 0 to 200"),
        (["--games", "0"], "games"),
        (["--jobs", "0"], "jobs"),
        (["--players", "2", "--policy", "casual+counter"], "partner"),
        (["cantar", "absent.toml"], "no such file"),
        (["mine.py"], "write --policy mine.py"),
        (["mine.py:choose", "--lang", "es"], "escribe --policy mine.py:choose"),
        (["--out", "taken/book"], "taken is not a folder"),
    ],
)
def test_bad_input_is_refused_and_writes_nothing(cli, folder, arguments, message):
    (folder / "taken").touch()
    assert message in cli("report", *arguments).refusal()
    assert list(contents(folder)) == ["taken"]


def test_the_result_is_a_table_and_a_chart_too(folder):
    book = guinote.report(["ultimas"], players=2, rules="basic", policy="casual", games=400)
    row = book.to_frame().set_index("name").loc["winner_changes/basic/2/casual"]
    assert row["value"] == book.reports["ultimas"]["winner_changes"].value
    assert "worth" in book.plot().texts[0].get_text()
    assert book.index.exists()


def test_a_chart_goes_beside_a_file_of_the_users(cli, folder):
    (folder / "out").mkdir()
    (folder / "out" / "index-1.svg").write_text("mine")
    for _ in range(2):
        assert cli("report", "ultimas", *SMALL).status == 0
    assert (folder / "out" / "index-1.svg").read_text() == "mine"
    assert "(index-2.svg)" in (folder / "out" / "index.md").read_text("utf-8")
    assert not list(folder.glob("out/index-3*"))
