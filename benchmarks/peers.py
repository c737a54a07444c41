"""The programs that guinote is measured against. Each function returns a rate, in work a second on one core."""

import json
import subprocess
import time
from functools import cache
from pathlib import Path

import colver
import pyspiel

HERE = Path(__file__).parent


@cache
def _yardstick_program() -> Path:
    program = HERE.parent / "build" / "yardstick"
    program.parent.mkdir(exist_ok=True)
    subprocess.run(["cc", "-O3", "-march=native", HERE / "yardstick.c", "-o", program], check=True)
    return program


def yardstick() -> float:
    """Whole games of the hand-written C."""
    done = subprocess.run([_yardstick_program(), "2000000"], capture_output=True, check=True)
    return json.loads(done.stdout)["per_second"]


def _belote(seed: int) -> colver.Env:
    env = colver.Env.deal(seed=seed)
    env.set_contract(seed % 4, 80, 0, 0)
    env.set_phase_playing()
    return env


def colver_rollouts() -> float:
    """Cards played at random, from deals already shuffled and bid."""
    deals, rollouts = [_belote(seed) for seed in range(20)], 25_000
    start = time.perf_counter()
    for env in deals:
        env.rollout(rollouts)
    return 32 * rollouts * len(deals) / (time.perf_counter() - start)


def colver_endings() -> float:
    """Positions with six tricks left, reached by its own heuristic, in which every card is valued exactly."""
    positions = [_belote(seed) for seed in range(500)]
    for env in positions:
        for _ in range(8):
            env.step(env.action_heuristic_play())
    start = time.perf_counter()
    for env in positions:
        env.solve_scores()
    return len(positions) / (time.perf_counter() - start)


def open_spiel_rollouts() -> float:
    """Cards played at random in Oh Hell, four players and ten tricks, from a deal already shuffled and bid."""
    state = pyspiel.load_game("oh_hell", {"players": 4, "num_tricks_fixed": 10}).new_initial_state()
    bids = 0
    while bids < 4:
        bids += not state.is_chance_node()
        actions = state.legal_actions()
        state.apply_action(actions[7 * state.move_number() % len(actions)])
    # Python can only reach the native rollouts through a tree search, whose one simulation runs them all.
    rollouts = 50_000
    bot = pyspiel.MCTSBot(state.get_game(), pyspiel.RandomRolloutEvaluator(rollouts, 1), 1, 1, 100, False, 1, False)
    start = time.perf_counter()
    bot.mcts_search(state)
    return 40 * rollouts / (time.perf_counter() - start)
