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
from guinote.engine.kernel.jit.cache import machine_code
from guinote.engine.kernel.jit.linking import symbol

HERE = Path(__file__).parent
OUTSIDE = "Python and numpy"


def kernel_functions(folder: Path) -> list[tuple[int, str]]:
    """Where each begins in this process."""
    (folder / "fast.o").write_bytes(machine_code("fast"))
    lines = map(str.split, subprocess.check_output(["nm", "-nS", folder / "fast.o"], text=True).splitlines())
    found = {line[3]: (int(line[0], 16), int(line[1], 16)) for line in lines if len(line) == 4 and line[2] in "tT"}
    base = entries._engine("fast")[0].get_function_address(symbol(play_deals)) - found[symbol(play_deals)][0]
    starts = [(base + start, [*re.findall(r"\d([a-z_]+)B\d", name), name][0]) for name, (start, _) in found.items()]
    return [(0, OUTSIDE), *starts, (base + max(map(sum, found.values())), OUTSIDE)]


def main(a: str = "casual", b: str = str(HERE / "yardstick.toml"), games: str = "20M") -> None:
    rules = guinote.Rules.preset("aragon", swap_seven="never")
    with tempfile.TemporaryDirectory() as folder:
        functions = kernel_functions(Path(folder))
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
