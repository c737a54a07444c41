"""A Python policy's imports and hash are its own."""

import sys

import numpy as np
import pytest

import guinote
from guinote.engine.policy.naming import side


@pytest.fixture(autouse=True)
def forget_imports(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    for name in [name for name in sys.modules if name.partition(".")[0] in ("helper", "deeper", "kit")]:
        del sys.modules[name]


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def function_of(spec):
    return side(spec).policies[0]._function.function


@pytest.mark.parametrize(
    "files",
    [
        {"p.py": "from helper import N\ndef choose(view): return N", "helper.py": "N = {}"},
        {"p.py": "def choose(view):\n import helper\n return helper.N", "helper.py": "N = {}"},
        {
            "p.py": "from helper import choose",
            "helper.py": "def choose(v):\n import deeper\n return deeper.N",
            "deeper.py": "N = {}",
        },
        {
            "p.py": "from kit.a import choose",
            "kit/a.py": "def choose(v):\n from . import b\n return b.N",
            "kit/b.py": "N = {}",
        },
    ],
)
def test_each_policy_imports_the_modules_beside_it(folder, files):
    for number, name in enumerate("ab"):
        write(folder / name, {path: text.format(number) for path, text in files.items()})
    a, b = function_of("a/p.py"), function_of("b/p.py")
    assert [a(None), b(None), a(None)] == [0, 1, 0]
    assert side("a/p.py").hash != side("b/p.py").hash


def test_two_policies_that_differ_in_a_helper_play_differently(folder):
    for name, pick in (("a", "highest"), ("b", "lowest")):
        policy = "import helper\ndef choose(view): return helper.pick(view)"
        write(folder / name, {"p.py": policy, "helper.py": f"def pick(view): return view.{pick}(view.legal)"})
    result = guinote.compare("a/p.py:choose", "b/p.py:choose", games=40, jobs=1)
    assert result.win_rate.value != 0.5 and "by construction" not in str(result)


def test_a_file_beside_a_policy_shadows_no_library(folder):
    write(
        folder, {"p.py": "import numpy, random\ndef choose(v): return numpy.pi", "numpy.py": "1/0", "random.py": "1/0"}
    )
    assert function_of("p.py")(None) == np.pi
