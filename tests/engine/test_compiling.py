"""The compile cache, and that the processor makes no difference."""

import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from guinote.engine.kernel import layout as at
from guinote.engine.kernel.batches import seat_games
from guinote.engine.kernel.entries import entry
from guinote.engine.kernel.jit import cache, simd
from guinote.engine.kernel.structs import Batch, new_block


@pytest.fixture
def compiles(tmp_path, monkeypatch):
    """The commands run by a stand-in for the compiler. The places for a cache are all under `tmp_path`."""
    commands = []

    def compiler(command, **_):
        commands.append(command)
        time.sleep(0.05)
        return subprocess.CompletedProcess(command, 0, b"code")

    (tmp_path / "tmp").mkdir()
    monkeypatch.setattr(cache.subprocess, "run", compiler)
    monkeypatch.setattr(cache, "user_cache_path", lambda name: tmp_path / "home" / name)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "tmp"))
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    cache._announce.cache_clear()
    yield commands
    cache._name.cache_clear()


def test_it_compiles_each_part_once_and_says_so_once(compiles, capsys):
    assert [cache.machine_code(part) for part in ("fast", "search") * 2] == [b"code"] * 4
    assert (len(compiles), capsys.readouterr().err.count("Compiling")) == (2, 1)


def test_two_first_runs_at_once_compile_once(compiles):
    with ThreadPoolExecutor(2) as threads:
        assert list(threads.map(cache.machine_code, ["fast"] * 2)) == [b"code"] * 2
    assert len(compiles) == 1


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data.replace(b"code", b"c0de")])
def test_a_damaged_cache_is_compiled_again(compiles, tmp_path, damage):
    cache.machine_code("fast")
    (file,) = tmp_path.rglob("*.code")
    file.write_bytes(damage(file.read_bytes()))
    assert (cache.machine_code("fast"), len(compiles)) == (b"code", 2)


def test_an_edit_to_a_source_or_another_processor_compiles_again(compiles, tmp_path, monkeypatch):
    source = tmp_path / "tricks.py"
    monkeypatch.setattr(cache, "sources", lambda _: [source])
    for text, processor in (("before", "one"), ("after", "one"), ("after", "another")):
        source.write_text(text)
        monkeypatch.setattr(cache, "CPU", processor)
        cache._name.cache_clear()
        cache.machine_code("fast")
    assert len(compiles) == 3


def test_a_part_is_compiled_again_for_another_base(compiles):
    for base in (b"one", b"one", b"another"):
        cache.machine_code("steps", base)
    assert len(compiles) == 2


def test_a_part_depends_on_what_it_compiles_and_on_nothing_else():
    core, search = ({path.stem for path in cache.sources(part)} for part in ("fast", "search"))
    assert {"steps", "vectors", "compiler", "card_sets", "tricks", "scoring", "settings"} <= core & search
    assert "solver" in search - core
    assert not {"messages", "errors", "rules", "cards", "cache", "entries"} & (core | search)


def test_a_failed_compilation_says_so(compiles, monkeypatch):
    def broken(command, **_):
        raise subprocess.CalledProcessError(1, command, stderr=b"LLVM ERROR: out of memory")

    monkeypatch.setattr(cache.subprocess, "run", broken)
    with pytest.raises(cache.CompilationError, match=r"could not be compiled.*LLVM ERROR"):
        cache.machine_code("fast")


def test_without_a_home_it_uses_a_private_temporary_folder(compiles, tmp_path):
    (tmp_path / "home").write_text("not a folder")
    cache.machine_code("fast")
    (file,) = tmp_path.rglob("*.code")
    assert (file.parents[1], file.parent.stat().st_mode & 0o777) == (tmp_path / "tmp", 0o700)


def test_a_temporary_folder_that_others_can_write_is_not_trusted(compiles, tmp_path, capsys):
    (tmp_path / "home").write_text("not a folder")
    shared = tmp_path / "tmp" / f"guinote-{os.getuid()}"
    shared.mkdir()
    shared.chmod(0o777)
    assert (cache.machine_code("fast"), list(shared.iterdir())) == (b"code", [])
    assert "NUMBA_CACHE_DIR" in capsys.readouterr().err


def test_the_compiler_finds_all_that_is_on_the_path(monkeypatch):
    monkeypatch.setattr(sys, "path", ["/first/under/python/-P", "", "/last"])
    assert cache.python_environment()["PYTHONPATH"].split(os.pathsep) == ["/first/under/python/-P", ".", "/last"]


def test_an_arm_server_is_known_to_have_dot_products(tmp_path, monkeypatch):
    monkeypatch.setattr(simd.binding, "get_process_triple", lambda: "aarch64-unknown-linux-gnu")
    for features, found in (("fp asimd crc32 asimddp", True), ("fp asimd crc32", False)):
        (tmp_path / "cpuinfo").write_text(f"Features\t: {features}\n")
        assert ("+dotprod" in simd.host_features(tmp_path / "cpuinfo")) == found


def test_an_entry_point_refuses_an_array_that_it_would_misread():
    block, summary = new_block(at.REGISTERS), np.zeros((at.SUMMARY_END, 4), np.int16)
    for games in (np.arange(4, dtype=np.int32), np.arange(8)[::2], np.zeros((2, 2), np.int64)):
        with pytest.raises(TypeError, match="C-ordered array of int64"):
            entry(seat_games)(block, Batch(1, 0, 0, 0, summary), games)


PLAY = """
import hashlib, sys
from guinote import Rules
from guinote.engine.table import Table, play
from guinote.engine.policy.naming import side
for preset in ("aragon", "fournier"):
    games = play(Table(Rules.preset(preset), (side("expert:forget=0.2"), side("random+master"))), 7, range(3000))
    print(hashlib.sha256(b"".join(values.tobytes() for values in games.values())).hexdigest())
assert "numba" not in sys.modules
"""


def games_played(**environment):
    command = [sys.executable, "-c", PLAY]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, check=True).stdout.split()


def test_playing_does_not_import_numba():
    assert len(games_played()) == 2


@pytest.mark.slow
@pytest.mark.parametrize("processor", ["x86-64-v3", "generic"])
def test_a_seed_gives_the_same_games_on_any_processor(processor):
    if processor != "generic" and "+avx2" not in simd.FEATURES:
        pytest.skip("this processor cannot run AVX2")
    here = games_played()
    assert len(set(here)) == 2
    assert games_played(NUMBA_CPU_NAME=processor, NUMBA_CPU_FEATURES="") == here


@pytest.mark.parametrize(
    ("triple", "name", "features", "instruction"),
    [
        ("x86_64-linux-gnu", "icelake-server", "+avx512vnni", "vpdpbusd"),
        ("x86_64-linux-gnu", "alderlake", "+avx2,+avxvnni", "vpdpbusd"),
        ("x86_64-linux-gnu", "haswell", "+avx2", "vpmaddubsw"),
        ("aarch64-linux-gnu", "neoverse-n1", "+neon,+dotprod", "sdot"),
        ("arm64-apple-darwin", "apple-m1", "", "sdot"),
    ],
)
def test_nets_use_each_processors_own_dot_product(triple, name, features, instruction):
    from llvmlite import binding, ir

    from guinote.engine.kernel.net.dense import dot_product

    dot = dot_product(name, features)
    vector, module = ir.VectorType(ir.IntType(32), dot.size), ir.Module()
    function = ir.Function(module, ir.FunctionType(vector, [vector] * 3), "dot")
    builder = ir.IRBuilder(function.append_basic_block())
    sums, inputs, weights = function.args
    builder.ret(dot.add(builder, sums, inputs, weights))
    binding.initialize_all_targets()
    binding.initialize_all_asmprinters()
    machine = binding.Target.from_triple(triple).create_target_machine(name, features)
    assert instruction in machine.emit_assembly(binding.parse_assembly(str(module)))
