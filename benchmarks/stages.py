"""Where the time of `compare` goes, by stage. Needs Linux and `perf`: python benchmarks/stages.py [A B]"""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

YARDSTICK = str(Path(__file__).with_name("yardstick.toml"))
SECONDS = 6


def name_the_kernel() -> Path:
    """Compiles the fast path afresh, as only then are its functions' addresses known, and lists them for perf."""
    from guinote.engine.kernel import batches, entries

    compiled = entries._loaded[batches.play_deals] = entries._compiled(batches.play_deals, None)
    library = compiled.overloads[compiled.signatures[0]].library
    starts = sorted((library.get_pointer_to_function(f.name), f.name) for f in library.get_defined_functions())
    lines = []
    for (start, name), (end, _) in zip(starts, [*starts[1:], (starts[-1][0] + 4096, "")], strict=True):
        if found := re.search(r"6kernel\d+[a-z]+\d+([a-z_]+)", name):
            lines.append(f"{start:x} {end - start:x} kernel:{found[1]}\n")
    symbols = Path(f"/tmp/perf-{os.getpid()}.map")  # the one place where perf looks
    symbols.write_text("".join(lines))
    return symbols


def main(a: str = YARDSTICK, b: str = YARDSTICK) -> None:
    import guinote

    symbols = name_the_kernel()
    rules = guinote.Rules.preset("aragon", swap_seven="never")
    with tempfile.TemporaryDirectory() as folder:
        samples = f"{folder}/samples"
        guinote.compare(a, b, rules=rules, games=1000, jobs=1)
        perf = subprocess.Popen(["perf", "record", "-q", "-o", samples, "-p", str(os.getpid()), "sleep", str(SECONDS)])
        until = time.monotonic() + SECONDS + 1
        while time.monotonic() < until:
            guinote.compare(a, b, rules=rules, games=5_000_000, jobs=1)
        perf.wait()
        command = ["perf", "report", "-i", samples, "--sort", "symbol", "--stdio", "-n"]
        report = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    symbols.unlink()
    stages = Counter[str]()
    for count, symbol in re.findall(r"%\s+(\d+)\s+\[.\] (\S+)", report):
        stages[symbol.removeprefix("kernel:") if symbol.startswith("kernel:") else "Python and numpy"] += int(count)
    for stage, count in stages.most_common():
        print(f"{count / stages.total():6.1%}  {stage}")


if __name__ == "__main__":
    main(*sys.argv[1:])
