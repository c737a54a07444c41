"""Monte Carlo rollouts: play each candidate card out in the same sampled worlds, or solve them."""

from guinote.engine.game.card_sets import CardSet, count, nth
from guinote.engine.game.settings import Settings
from guinote.engine.kernel import layout as at, rollout
from guinote.engine.kernel.interpreter import decide
from guinote.engine.kernel.jit.linking import compiled, entry_point, inline
from guinote.engine.kernel.jit.simd import strips
from guinote.engine.kernel.layout import LANES
from guinote.engine.kernel.rng import FOR_SEARCH, draw
from guinote.engine.kernel.search.deal_value import worth
from guinote.engine.kernel.search.solver import solve
from guinote.engine.kernel.search.worlds import count_worlds, sample
from guinote.engine.kernel.structs import Goal, Numbers, Search


@inline
def solvable(rules: Settings, step: int, ways: int) -> bool:
    """Whether an ending is small enough to solve in each of its worlds in about the time of playing them out."""
    bound = rules.duties_from < rules.tricks
    if ways == 1:
        return 40 - step <= (6 * rules.players if bound else 12)
    return ways > 1 and 40 - step <= (12 if bound else 8)


@compiled
def play_out(search: Search, rules: Settings, vueltas: int, step: int, card: CardSet, values: Numbers) -> None:
    """Plays a card, or with none the program's own, and then the rest of the deal, in every world."""
    trial = search.trial
    for s, world in zip(strips(trial), strips(search.worlds)):  # noqa: B905 (numba has no `strict`)
        for column in range(at.STATE_END):
            s[column] = world[column]
        s[at.CHOICE] = card
    trial[at.WINNER, len(values) :] = 0  # so that nets skip the spare lanes
    if not card:
        decide(trial, search.program, rules, vueltas, step // rules.players, step % rules.players)
    rollout.play_out(trial, search.program, rules, vueltas, step // rules.players, step % rules.players, search.no_log)
    for lane in range(len(values)):
        score_0, score_1 = trial[at.SCORE, lane], trial[at.SCORE + 1, lane]
        values[lane] = worth(search.goal, rules, trial[at.WINNER, lane], score_0, score_1, trial[at.NEXT_MANO, lane])


@inline
def solve_world(search: Search, rules: Settings, vueltas: int, step: int, cards: CardSet, lane: int) -> None:
    """Puts in `search.solved` the chance of the game with each card, in one world."""
    goal = Goal(search.goal.chances, 0, search.goal.silent)
    solve(search.solver, goal, rules, search.worlds, lane, vueltas, step, cards, search.solved)


@inline
def worlds_key(game: Numbers, step: int) -> int:
    return draw(game[at.KEY], FOR_SEARCH + step)


@entry_point
@compiled
def appraise(
    search: Search, rules: Settings, game: Numbers, vueltas: int, step: int, cards: CardSet, first: int, n: int
) -> None:
    """Fills `search.values` for each of `cards`, or for no card in particular, in `n` worlds from `first`."""
    known = game[at.REGISTERS :]
    ways = count_worlds(search, rules, known, step)
    for start in range(0, n, LANES):
        sample(search, rules, game, known, step, worlds_key(game, step), first + start, ways)
        stop = min(start + LANES, n)
        if solvable(rules, step, ways):
            for world in range(start, stop):
                if ways > 1 or world == 0:
                    solve_world(search, rules, vueltas, step, cards, world - start)
                for row in range(count(cards)):
                    search.values[row, world] = search.solved[row]
        else:
            for row in range(max(count(cards), 1)):
                play_out(search, rules, vueltas, step, nth(cards, row), search.values[row, start:stop])
