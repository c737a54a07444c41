"""What differs from one machine to another: control groups, installed extras and builds."""

import re
import shlex
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

import guinote
from guinote.analysis import extras
from guinote.analysis.parallel.cluster import BUILD, digest
from guinote.analysis.parallel.memory import cgroup_limits

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]


@pytest.mark.parametrize(
    ("groups", "files"),
    [
        ("0::/", {"memory.max": 500}),
        ("0::/a/b", {"a/b/memory.max": 500, "a/memory.max": "max"}),
        ("0::/a/b", {"a/b/memory.max": 900, "a/memory.max": 500}),
        ("5:cpu:/x\n4:memory:/a", {"memory/a/memory.limit_in_bytes": 500, "memory/x/memory.limit_in_bytes": 1}),
        ("4:memory:/docker/abc", {"memory/memory.limit_in_bytes": 500}),
    ],
    ids=["root", "nested", "parent", "v1", "v1 container"],
)
def test_the_memory_limit_is_found_in_any_control_group(tmp_path, groups, files):
    for name, text in ({"proc/self/cgroup": groups} | {f"sys/fs/cgroup/{k}": v for k, v in files.items()}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    assert min(cgroup_limits(tmp_path)) == 500


def test_a_build_is_its_sources_and_its_python(tmp_path):
    digests = []
    for text in (b"a = 1\n", b"a = 1\r\n", b"a = 2\n"):
        (tmp_path / "module.py").write_bytes(text)
        digests.append(digest([tmp_path]))
    assert digests[0] == digests[1] != digests[2]
    assert BUILD.endswith(f"Python 3.{sys.version_info.minor}") and digest([]) not in BUILD


@pytest.mark.parametrize("has_pip", [True, False])
def test_a_missing_extra_is_installed_by_its_library_and_into_this_python(monkeypatch, has_pip):
    monkeypatch.setitem(sys.modules, "distributed", None)
    monkeypatch.setattr(extras, "find_spec", lambda name: has_pip)
    with pytest.raises(guinote.InputError) as refusal:
        guinote.compare("casual", "random", cluster="tcp://127.0.0.1:1")
    command = shlex.split(str(refusal.value).split("`")[1])
    assert sys.executable in command and command[-1] == extras.REQUIREMENTS["cluster"]


def test_the_advice_names_what_the_extras_require():
    assert all(PROJECT["optional-dependencies"][extra] == [need] for extra, need in extras.REQUIREMENTS.items())


def test_every_library_that_is_imported_is_declared():
    sources = [path for layer in ("guinote", "engine", "analysis", "reports") for path in (ROOT / layer).rglob("*.py")]
    statement = re.compile(r"^ *(?:from (\w+)[\w.]* import |import (\w+)[\w.]*(?: as \w+)?$)", re.MULTILINE)
    imported = {"".join(names) for path in sources for names in statement.findall(path.read_text("utf-8"))}
    needs = (*PROJECT["dependencies"], *extras.REQUIREMENTS.values())
    declared = {Requirement(each).name.removesuffix("-py").replace("-", "_") for each in needs}
    brought = {
        "llvmlite",
        "markupsafe",
        "gymnasium",
        "anyio",
    }  # numba, jinja2, pettingzoo and starlette are made of them
    assert "cloudpickle" in imported
    assert not imported - declared - brought - sys.stdlib_module_names - {"guinote"}


@pytest.mark.parametrize(("platform", "machine", "beyond"), [("linux", "x86_64", "1.0"), ("darwin", "x86_64", "0.63")])
def test_numba_has_an_upper_bound(platform, machine, beyond):
    where = {"sys_platform": platform, "platform_machine": machine}
    needs = [each for each in map(Requirement, PROJECT["dependencies"]) if each.name == "numba"]
    bounds = [each.specifier for each in needs if not each.marker or each.marker.evaluate(where)]
    assert [all(release in bound for bound in bounds) for release in ("0.61", beyond)] == [True, False]
