"""Where the time of `compare` goes: python benchmarks/stages.py [A B [GAMES]]. Needs x86-64 Linux and a C compiler."""

import ctypes
import re
import subprocess
import sys
import tempfile
from bisect import bisect
from collections import Counter
from pathlib import Path

import guinote
from guinote.engine.kernel import entries
from guinote.engine.kernel.fast.deals import play_deals

HERE = Path(__file__).parent
OUTSIDE = "Python and numpy"


def kernel_functions() -> list[tuple[int, str]]:
    """Where each begins. The fast path is compiled afresh, as only then are the addresses known."""
    compiled = entries._loaded[play_deals] = entries._compiled(play_deals, None)
    library = compiled.overloads[compiled.signatures[0]].library
    starts = sorted(
        (start, found[1])
        for function in library.get_defined_functions()
        if (found := re.search(r"\d([a-z_]+)B\d", function.name))
        and (start := library.get_pointer_to_function(function.name))
    )
    return [(0, OUTSIDE), *starts, (starts[-1][0] + 8192, OUTSIDE)]


def main(a: str = "casual", b: str = str(HERE / "yardstick.toml"), games: str = "20M") -> None:
    functions, rules = kernel_functions(), guinote.Rules.preset("aragon", swap_seven="never")
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["cc", "-O2", "-shared", "-fPIC", HERE / "sampler.c", "-o", f"{folder}/sampler.so"], check=True)
        sampler = ctypes.CDLL(f"{folder}/sampler.so")
    guinote.compare(a, b, rules=rules, games=1000, jobs=1)
    sampler.sample_every(1000)
    guinote.compare(a, b, rules=rules, games=games, jobs=1)
    sampler.sample_every(0)
    places = (ctypes.c_long * ctypes.c_long.in_dll(sampler, "taken").value).in_dll(sampler, "places")
    stages = Counter(functions[bisect(functions, place, key=lambda each: each[0]) - 1][1] for place in places)
    for stage, count in stages.most_common():
        print(f"{count / stages.total():6.1%}  {stage}")


if __name__ == "__main__":
    main(*sys.argv[1:])
