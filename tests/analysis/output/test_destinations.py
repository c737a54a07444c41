"""Output files: written whole or not at all, and never at the cost of something else."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from guinote import InputError
from guinote.analysis.output.destinations import KeptElsewhere, replacing, writing
from guinote.analysis.output.folders import MANIFEST, OutputFolder
from guinote.engine.inputs.files import note_read, noting_reads
from guinote.engine.messages import speaking

SIGNED = "<!-- signed -->"


def contents(folder):
    return {file.name: file.read_text() for file in folder.iterdir() if file.name != MANIFEST}


def lock(monkeypatch, path):
    """As Windows treats a file that a spreadsheet has open."""
    opened, replaced = Path.open, Path.replace

    def refuse():
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(
        Path,
        "open",
        lambda p, mode="r", *a, **k: refuse() if p == path and "r" not in mode else opened(p, mode, *a, **k),
    )
    monkeypatch.setattr(Path, "replace", lambda p, target: refuse() if target == path else replaced(p, target))


def test_a_failed_write_leaves_the_older_file_and_nothing_else(tmp_path):
    path = tmp_path / "games.csv"
    path.write_text("older")
    with pytest.raises(KeyboardInterrupt), replacing(path) as temporary:
        temporary.write_text("half")
        raise KeyboardInterrupt
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("games.csv", "older")]


def test_a_missing_folder_is_made(tmp_path):
    path = tmp_path / "new" / "año" / "games.csv"
    with replacing(path) as temporary:
        temporary.write_text("whole")
    assert [(file.name, file.read_text()) for file in path.parent.iterdir()] == [("games.csv", "whole")]


def test_a_link_and_a_files_permissions_survive(tmp_path):
    real, link = tmp_path / "real.csv", tmp_path / "link.csv"
    real.touch(0o600)
    link.symlink_to(real)
    with replacing(link) as temporary:
        temporary.write_text("new")
    assert (link.is_symlink(), real.read_text(), real.stat().st_mode & 0o777) == (True, "new", 0o600)


@pytest.mark.parametrize("place", [".", "file/games.csv"])
def test_a_place_that_cannot_hold_a_file_is_refused(folder, place):
    (folder / "file").touch()
    with pytest.raises(InputError, match="cannot be written"), replacing(place):
        pytest.fail("there is nowhere to write")


def test_a_failed_write_takes_its_new_folders_with_it(folder):
    with pytest.raises(KeyboardInterrupt), replacing("new/newer/games.csv"):
        raise KeyboardInterrupt
    assert contents(folder) == {}


def test_a_pipe_is_written_to_and_never_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        with replacing(pipe) as temporary:
            temporary.write_text("whole")
        assert (reader.read(), pipe.is_fifo()) == (b"whole", True)


@pytest.mark.parametrize("mode", ["a", "w"])
def test_a_file_that_the_shell_opened_is_added_to(tmp_path, mode):
    with (log := tmp_path / "log").open(mode) as shell:
        print("before", file=shell, flush=True)
        with writing(f"/dev/fd/{shell.fileno()}") as file:
            file.write(b"ours\n")
        print("after", file=shell)
    assert log.read_text().split() == ["before", "ours", "after"]


@pytest.mark.parametrize("name", ["rules.toml", "new/../rules.toml", "link.toml", "hard.toml"])
def test_an_input_is_replaced_only_by_a_command_that_updates_it(folder, name):
    Path("rules.toml").write_text("mine")
    Path("link.toml").symlink_to("rules.toml")
    Path("hard.toml").hardlink_to("rules.toml")
    with noting_reads():
        note_read("rules.toml")
        with pytest.raises(InputError, match="this command reads that file"), replacing(name):
            pytest.fail("the rules would be lost")
        with replacing(name, updates=["rules.toml"]) as temporary:
            temporary.write_text("tuned")
    assert Path(name).resolve().read_text() == "tuned"


def test_two_outputs_cannot_share_a_name(folder):
    with replacing("a.svg"), pytest.raises(InputError, match="two outputs"), replacing("./a.svg"):
        pytest.fail("one would be lost")


def test_a_locked_file_is_refused_before_the_work(tmp_path, monkeypatch):
    (path := tmp_path / "games.csv").write_text("older")
    lock(monkeypatch, path)
    with pytest.raises(InputError, match="another program"), replacing(path):
        pytest.fail("the work would be in vain")


def test_the_result_is_kept_if_the_file_is_locked_meanwhile(tmp_path, monkeypatch):
    (path := tmp_path / "games.csv").write_text("older")
    with pytest.warns(KeptElsewhere, match=r"games \(2\).csv"), replacing(path) as temporary:
        temporary.write_text("new")
        lock(monkeypatch, path)
    assert contents(tmp_path) == {"games.csv": "older", "games (2).csv": "new"}


def test_a_folder_is_rewritten_wherever_it_is_moved(tmp_path):
    OutputFolder(tmp_path / "a", SIGNED).write({"luck.html": SIGNED, "luck-1.csv": b"1\n"})
    shutil.move(tmp_path / "a", moved := tmp_path / "b")
    (moved / "luck-1.csv").write_bytes(b"1\r\n")
    OutputFolder(moved, SIGNED).write({"luck.html": SIGNED, "luck-1.csv": "2\n"})
    assert contents(moved) == {"luck.html": SIGNED, "luck-1.csv": "2\n"}


@pytest.mark.parametrize("written_before", [False, True])
def test_a_users_file_in_a_folder_is_never_replaced(tmp_path, written_before):
    folder, files = (
        OutputFolder(tmp_path, SIGNED),
        {"luck.html": SIGNED + '<a href="luck-1.csv">', "luck-1.csv": "ours"},
    )
    if written_before:
        folder.write(files)
    (tmp_path / "luck-1.csv").write_text("mine")
    with pytest.raises(InputError, match="not written by guinote"):
        folder.check(["luck-1.csv"])
    folder.check(["luck.html"], ["luck-*"])
    with pytest.warns(KeptElsewhere):
        folder.write(files)
    assert contents(tmp_path) == files | {"luck-1.csv": "mine", "luck-1 (2).csv": "ours"}


def test_a_page_with_no_manifest_vouches_for_what_it_links_to(tmp_path):
    (tmp_path / "luck.html").write_text(SIGNED + '<a href="luck-1.csv">')
    (tmp_path / "luck.md").write_text(SIGNED + "![a chart](luck-1.svg)")
    (tmp_path / "notes.md").write_text("![mine](luck-2.svg)")
    for name in (names := ["luck-1.csv", "luck-1.svg", "luck-2.svg"]):
        (tmp_path / name).write_text("data")
    assert [OutputFolder(tmp_path, SIGNED).is_free(name) for name in names] == [True, True, False]


def test_a_locked_file_in_a_folder_is_found_before_the_work(tmp_path, monkeypatch):
    (folder := OutputFolder(tmp_path, SIGNED)).write({"luck-1.csv": "1"})
    lock(monkeypatch, tmp_path / "luck-1.csv")
    with pytest.raises(InputError, match="another program"):
        folder.check(patterns=["luck-*"])


def test_the_systems_reason_is_translated(folder):
    with speaking("es"), pytest.raises(InputError, match="El nombre es demasiado largo"), replacing("x" * 999):
        pytest.fail("no disk takes that name")


def test_work_that_is_replaced_is_kept_beside_it(folder, recwarn):
    for text in ("first", "second", "second", "third"):
        with replacing("mine.toml", backup=True) as temporary:
            temporary.write_text(text)
    kept = {path.name: path.read_text() for path in folder.iterdir()}
    assert kept == {"mine.toml": "third", "mine.toml.bak": "first", "mine.toml.bak2": "second"}
    assert [str(each.message).split()[-1] for each in recwarn] == ["mine.toml.bak.", "mine.toml.bak2."]


def test_only_records_that_simulate_wrote_are_replaced_without_a_copy(cli, folder, tmp_path_factory, monkeypatch):
    def simulate(seed):
        return cli("simulate", "casual", "greedy", "--games", 2, "--seed", seed, "--records", "club.jsonl", "--json")

    monkeypatch.setattr("platformdirs.user_cache_path", lambda _: tmp_path_factory.getbasetemp() / "cache")
    assert [simulate(seed).json()["warnings"] for seed in (1, 2)] == [[], []]
    ours = (folder / "club.jsonl").read_text().replace('"format"', '"date":"2024-05-01","format"', 1)
    (folder / "club.jsonl").write_text(ours)
    assert "club.jsonl.bak" in simulate(3).json()["warnings"][0]
    assert (folder / "club.jsonl.bak").read_text() == ours


def test_the_next_run_removes_what_a_killed_one_left(folder):
    script = "import os\nfrom guinote.analysis.output.destinations import writing\nwith writing('a.csv'): os._exit(0)"
    subprocess.run([sys.executable, "-c", script], check=True)
    [left] = folder.iterdir()
    (mine := folder / ".guinote-notes.txt").touch()
    with replacing("b.csv") as running, replacing("c.csv"):
        assert [path.exists() for path in (left, mine, running)] == [False, True, True]
