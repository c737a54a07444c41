"""The compile cache, and that the processor makes no difference."""

import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from guinote.engine.kernel.jit import cache

KERNEL = "guinote.engine.kernel"


@pytest.fixture
def compiles(tmp_path, monkeypatch):
    """The folders compiled into, by a stand-in for the compiler. The places for a cache are all under `tmp_path`."""
    folders = []

    def compiler(command, **_):
        folders.append(Path(command[-1]))
        time.sleep(0.05)
        (folders[-1] / "play.nbc").write_bytes(b"code")

    (tmp_path / "tmp").mkdir()
    monkeypatch.setattr(cache.subprocess, "run", compiler)
    monkeypatch.setattr(cache, "user_cache_path", lambda name: tmp_path / "home" / name)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "tmp"))
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    return folders


def test_it_compiles_once_and_says_so_once(compiles, capsys):
    assert [cache.filled_folder(KERNEL), cache.filled_folder(KERNEL)] == compiles * 2
    assert capsys.readouterr().err.count("Compiling") == 1


def test_two_first_runs_at_once_compile_once(compiles):
    with ThreadPoolExecutor(2) as threads:
        assert list(threads.map(lambda _: cache.filled_folder(KERNEL), range(2))) == compiles * 2


@pytest.mark.parametrize("damage", [Path.unlink, lambda file: file.write_bytes(b"c0de")])
def test_a_damaged_cache_is_compiled_again(compiles, damage):
    damage(cache.filled_folder(KERNEL) / "play.nbc")
    assert (cache.filled_folder(KERNEL) / "play.nbc").read_bytes() == b"code"
    assert len(compiles) == 2


def test_an_edit_to_any_source_names_another_folder(compiles, tmp_path, monkeypatch):
    source = tmp_path / "tricks.py"
    monkeypatch.setattr(cache, "sources", lambda _: [source])
    for text in ("before", "after"):
        source.write_text(text)
        cache.filled_folder(KERNEL)
    assert len(set(compiles)) == 2


def test_a_part_depends_on_all_that_it_imports_and_on_no_other_part():
    core, search = ({path.stem for path in cache.sources(part)} for part in (KERNEL, f"{KERNEL}.search"))
    assert {"steps", "simd", "card_sets", "tricks", "scoring", "settings"} <= core & search
    assert "solver" in search - core


def test_another_processor_with_the_same_features_has_its_own_folder(compiles, monkeypatch):
    cache.filled_folder(KERNEL)
    monkeypatch.setattr(cache.binding, "get_host_cpu_name", lambda: "another")
    cache.filled_folder(KERNEL)
    assert len(set(compiles)) == 2


def test_a_failed_compilation_says_so(compiles, monkeypatch):
    def broken(command, **_):
        raise subprocess.CalledProcessError(1, command, stderr=b"LLVM ERROR: out of memory")

    monkeypatch.setattr(cache.subprocess, "run", broken)
    with pytest.raises(cache.CompilationError, match=r"could not be compiled.*LLVM ERROR"):
        cache.filled_folder(KERNEL)


def test_without_a_home_it_uses_a_private_temporary_folder(compiles, tmp_path):
    (tmp_path / "home").write_text("not a folder")
    private = cache.filled_folder(KERNEL).parent
    assert (private.parent, private.stat().st_mode & 0o777) == (tmp_path / "tmp", 0o700)


def test_a_temporary_folder_that_others_can_write_is_not_trusted(compiles, tmp_path):
    (tmp_path / "home").write_text("not a folder")
    shared = tmp_path / "tmp" / f"guinote-{os.getuid()}"
    shared.mkdir()
    shared.chmod(0o777)
    assert (cache.filled_folder(KERNEL), compiles) == (None, [])


PLAY = """
import hashlib, sys
from guinote import Rules
from guinote.engine.table import Table, play
from guinote.engine.kernel import entries
from guinote.engine.policy.naming import side
if sys.argv[1:]:
    entries._folder = lambda _: None  # as with nowhere to write: only what is called gets compiled
for preset in ("aragon", "fournier"):
    games = play(Table(Rules.preset(preset), (side("expert:forget=0.2"), side("random+master"))), 7, range(3000))
    print(hashlib.sha256(b"".join(values.tobytes() for values in games.values())).hexdigest())
"""


def games_played(*arguments, **environment):
    command = [sys.executable, "-c", PLAY, *arguments]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, check=True).stdout.split()


@pytest.mark.slow
@pytest.mark.parametrize("processor", ["x86-64-v3", "generic"])
def test_a_seed_gives_the_same_games_on_any_processor(processor):
    if processor != "generic" and "+avx2" not in cache.get_host_cpu_features():
        pytest.skip("this processor cannot run AVX2")
    here = games_played()
    assert len(set(here)) == 2
    assert games_played("uncached", NUMBA_CPU_NAME=processor, NUMBA_CPU_FEATURES="") == here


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

    from guinote.engine.kernel.net.int8 import dot_product

    dot = dot_product(name, features)
    vector, module = ir.VectorType(ir.IntType(32), dot.size), ir.Module()
    function = ir.Function(module, ir.FunctionType(vector, [vector] * 3), "dot")
    builder = ir.IRBuilder(function.append_basic_block())
    sums, inputs, weights = function.args
    builder.ret(dot.add(builder, sums, [inputs] * dot.fours, [weights] * dot.fours))
    binding.initialize_all_targets()
    binding.initialize_all_asmprinters()
    machine = binding.Target.from_triple(triple).create_target_machine(name, features)
    assert instruction in machine.emit_assembly(binding.parse_assembly(str(module)))
