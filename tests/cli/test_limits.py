"""With 2 GB of memory, what is too large is refused and ordinary work is done."""

import resource
import subprocess
import sys

import pandas as pd
import pytest

import guinote

DOUBLING = "".join(f'a{n + 1} = "a{n} | a{n}"\n' for n in range(60))
FILES = {
    "doubling.toml": f'[let]\na0 = "hand"\n{DOUBLING}',
    "cycle.toml": '[let]\na = "b"\nb = "a"',
    "rules.toml": '[[play]]\navoid = "aces"\n' * 20_000,
    "deep.toml": f'sing = "{"not " * 400}true"',
    "long.toml": f'sing = "{"true or " * 100_000}true"',
    "number.toml": f'sing = "trick > {"9" * 1_000}"',
    "brackets.json": "[" * 400_000 + "]" * 400_000,
    **{f"heir{n}.toml": f'extends = "heir{n + 1}.toml"' for n in range(30)},
}


def cap():
    resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9, 2 * 10**9))


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("compare huge.toml casual", "file is too large"),
        ("replay huge.jsonl", "not a text file"),
        ("compare doubling.toml casual", "10_000 parts"),
        ("compare cycle.toml casual", "a -> b -> a"),
        ("compare heir0.toml casual", "`extends` is too deep"),
        ("compare rules.toml casual", "too many rules"),
        ("compare deep.toml casual", "100 levels"),
        ("compare long.toml casual", "2_000"),
        ("compare number.toml casual", "number is too large"),
        ("compare search:worlds=1000000000 casual", "100_000"),
        ("compare casual greedy --games 1e999999999", "1_000_000_000_000"),
        ("what-if ultimas=0..200 veinte=0..200 cuarenta=0..200 minimum=0..100", "limit is 500"),
        ("tournament casual:worth_a_trump=1..999999999", "limit is 40"),
        ("replay brackets.json", "nested too deeply"),
    ],
)
def test_what_is_too_large_is_refused(shell, folder, command, message):
    for name, text in FILES.items():
        (folder / name).write_text(text)
    for name in ("huge.toml", "huge.jsonl"):
        with open(name, "wb") as file:
            file.truncate(2**32)
    assert message in shell(*command.split(), preexec_fn=cap).refusal()


def test_a_frame_is_refused_if_it_would_pass_the_cap():
    code = "import guinote; guinote.simulate('casual', 'casual', games='50M')"
    done = subprocess.run([sys.executable, "-c", code], preexec_fn=cap, capture_output=True, text=True, timeout=300)
    assert "InputError: 50,000,000 games make about 50,000,000 rows, which would not fit" in done.stderr


def test_a_comparison_is_the_same_however_many_jobs_are_asked_for(shell):
    capped = shell("compare", "casual", "greedy", "--games", "200k", "--jobs", 1000, "--json", preexec_fn=cap).json()
    assert capped["win_rate"] == guinote.compare("casual", "greedy", games="200k").win_rate.to_dict()


def test_rows_are_written(shell, folder):
    shell("simulate", "casual", "greedy", "--games", "20k", "--out", "rows.parquet", "--json", preexec_fn=cap).json()
    assert pd.read_parquet("rows.parquet").winner.equals(guinote.simulate("casual", "greedy", games="20k").winner)
