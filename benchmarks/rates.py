"""guinote's side of each benchmark. Each function returns a rate, in work a second. As a program: the first of them."""

import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import guinote
from guinote.engine.advice import exact
from guinote.engine.play.driver import Dealer
from guinote.engine.play.state import StateBatch
from guinote.engine.policy.naming import side
from guinote.engine.queries.forks import forked
from guinote.engine.queries.spots import spot_of
from guinote.engine.table import Table, dealer_of, play

YARDSTICK = Path(__file__).with_name("yardstick.toml")
POOR_TRICK = "last and not partner_winning and not arrastre and points(table) < 10", "winners & trumps", "plain"
RULES = guinote.Rules.preset("aragon", swap_seven="never")


def _seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def compare(a: str, b: str, games: int = 5_000_000, jobs: int = 1) -> float:
    """Games, with reading the policies, shuffles and statistics."""
    guinote.compare(a, b, rules=RULES, games=2, jobs=1)  # loads the kernel
    return games / _seconds(lambda: guinote.compare(a, b, rules=RULES, games=games, jobs=jobs))


def different_policies() -> float:
    return compare("casual", str(YARDSTICK))


def cores_kept_busy() -> float:
    """Seconds of work for each second on the clock, with two jobs. No noise can take that above two."""
    start = time.process_time()
    seconds = _seconds(partial(compare, "casual", str(YARDSTICK), 20_000_000, jobs=2))
    return (time.process_time() - start) / seconds


def per_cpu_second(jobs: int, games: int = 10_000_000) -> float:
    start = time.process_time()
    compare("casual", str(YARDSTICK), games, jobs)
    return games / (time.process_time() - start)


def yardstick_and_copy(games: int = 10_000_000, jobs: int = 1) -> float:
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "copy.toml")
        copy.write_bytes(YARDSTICK.read_bytes())
        return compare(str(YARDSTICK), str(copy), games, jobs)


def _table(policy: str) -> Table:
    return Table(RULES, (side(policy), side(policy)))


def cards(policy: str) -> float:
    """Cards played by `compare`. Those that idle lanes play after their game is over do not count."""
    cards_a_game = RULES.players * play(_table(policy), 1, range(100_000))["tricks"].mean()
    return float(cards_a_game * compare(policy, policy))


def simulate(games: int = 10_000_000) -> float:
    policy = str(YARDSTICK)
    guinote.simulate(policy, policy, rules=RULES, games=2, jobs=1)
    return games / _seconds(lambda: guinote.simulate(policy, policy, rules=RULES, games=games, jobs=1))


def _rate_in_play(games: int, work: Callable[[StateBatch, int], int], steps: range) -> float:
    """Times `work(block, lane)`, which returns how much it did, at those steps of first deals between experts."""
    done, seconds = 0, 0.0

    def watch(block: StateBatch) -> None:
        nonlocal done, seconds
        if block.deal == 0 and block.cards_played in steps and not block.declaring:
            work(block, 0)  # loads whatever it needs
            start = time.perf_counter()
            done += sum(work(block, lane) for lane in range(len(block)))
            seconds += time.perf_counter() - start

    Dealer(RULES, dealer_of(_table("search")).program, watch).play(1, range(games), 0)
    return done / seconds


def endings() -> float:
    """Positions with six tricks left in which every card is valued exactly, as by `advise --open`."""
    return _rate_in_play(512, lambda block, lane: bool(exact.margins(block, lane)), range(16, 17))


def searched_games() -> float:
    return compare("search", str(YARDSTICK), games=1000)


def spot_cards(policy: str = "expert", games: int = 1_000_000) -> float:
    """Cards played by `spot`, in its games and in their forks. A choice that is the policy's own card plays none."""
    when, *choices = POOR_TRICK
    cards_a_game = forked(_table(policy), [spot_of(when, choices)], 1, range(10_000), to_vueltas=True).cards / 10_000
    ask = partial(guinote.spot, *POOR_TRICK, policy=policy, rules=RULES, jobs=1)
    ask(games=2)  # loads the kernel
    return cards_a_game * games / _seconds(lambda: ask(games=games))


def champion_games() -> float:
    return compare("champion", "master", games=100)


def batched_greedy() -> float:
    """Games of `greedy` written as a batched Python policy, against `casual`."""
    copy = f"{Path(__file__).with_name('batched_greedy.py')}:choose"
    ours, theirs = (play(Table(RULES, (side(one), side("casual"))), 1, range(10_000)) for one in (copy, "greedy"))
    assert all((ours[name] == theirs[name]).all() for name in ours)
    return compare(copy, "casual", games=300_000)


if __name__ == "__main__":
    print(different_policies())
