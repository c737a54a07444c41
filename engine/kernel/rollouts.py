"""What each candidate card is worth: the same sampled worlds for all, played out in the lanes or solved."""

from guinote.engine.bits import ALL, SEVEN_OF_TRUMPS, Cards, count, distinct, highest, lower_in_suit, nth
from guinote.engine.kernel import layout as at
from guinote.engine.kernel.arrays import Grid, Numbers, Search
from guinote.engine.kernel.chance import FOR_SEARCH, draw
from guinote.engine.kernel.deals import advance
from guinote.engine.kernel.interpreter import decide
from guinote.engine.kernel.layout import LANES
from guinote.engine.kernel.linking import compiled, inline
from guinote.engine.kernel.operations import card_of
from guinote.engine.kernel.settings import Settings
from guinote.engine.kernel.solver import solve
from guinote.engine.kernel.vectors import strips
from guinote.engine.kernel.worlds import HOLDS, UNSEEN, VIEWER, count_worlds, sample
from guinote.engine.kernel.worth import worth


@inline
def _solves(search: Search, rules: Settings, step: int, ways: int) -> bool:
    return ways > 0 and 40 - step <= (search.tuning[0] if ways > search.tuning[2] else search.tuning[1])


@inline
def _play_out(search: Search, rules: Settings, vueltas: int, step: int, card: Cards, values: Numbers) -> None:
    """Plays a card, or with none the program's own, and then the rest of the deal, in every world."""
    trial = search.trial
    for s, world in zip(strips(trial), strips(search.worlds)):  # noqa: B905 (numba has no `strict`)
        for column in range(at.STATE_END):
            s[column] = world[column]
        s[at.CHOICE], s[at.WILL_TUTE] = card, ALL
    if not card:
        decide(trial, search.program, rules, vueltas, step // rules.players, step % rules.players)
    advance(trial, search.program, rules, vueltas, step, 40, search.no_log)
    for lane in range(len(values)):
        score_0, score_1 = trial[at.SCORE, lane], trial[at.SCORE + 1, lane]
        values[lane] = worth(search.goal, rules, trial[at.WINNER, lane], score_0, score_1, trial[at.NEXT_MANO, lane])


@compiled
def _try_block(
    search: Search, rules: Settings, vueltas: int, step: int, ways: int, cards: Cards, rows: Cards, start: int, n: int
) -> None:
    """Values `cards` in the first `n` worlds. Each goes in the row of its place among `rows`, from column `start`."""
    if cards and _solves(search, rules, step, ways):
        for lane in range(n):
            solve(search.solver, search.goal, rules, search.worlds, lane, vueltas, step, cards, search.solved)
            for index in range(count(cards)):
                search.values[_row(nth(cards, index), rows), start + lane] = search.solved[index]
        return
    for index in range(max(count(cards), 1)):
        card = nth(cards, index)
        _play_out(search, rules, vueltas, step, card, search.values[_row(card, rows), start : start + n])


@inline
def _row(card: Cards, rows: Cards) -> int:
    return count(rows & card - 1)


@compiled
def appraise(
    search: Search, rules: Settings, game: Numbers, vueltas: int, step: int, cards: Cards, first: int, n: int
) -> None:
    """Fills `search.values` for each of `cards`, or for no card in particular, in `n` worlds from `first`."""
    known = game[at.REGISTERS :]
    ways = count_worlds(search, rules, known, step)
    for start in range(0, n, LANES):
        sample(search, rules, game, known, step, draw(game[at.KEY], FOR_SEARCH + step), first + start, ways)
        _try_block(search, rules, vueltas, step, ways, cards, cards, start, min(LANES, n - start))


@inline
def _gain(values: Grid, row: int, over: int, n: int, sign: int) -> tuple[float, float]:
    """The mean by which one row beats another over `n` worlds, and its standard error."""
    total = squares = 0
    for world in range(n):
        difference = values[row, world] - values[over, world]
        total += difference
        squares += difference * difference
    mean = total / n
    return sign * mean, (max(squares / n - mean * mean, 0.0) / n) ** 0.5


@compiled
def best_card(search: Search, rules: Settings, game: Numbers, vueltas: int, step: int, cards: Cards) -> Cards:
    """The best of the legal `cards` for the player to move. Those that fall clearly behind are dropped on the way."""
    known = game[at.REGISTERS :]
    table = game[at.TABLE] if known[VIEWER] else 0
    live = known[UNSEEN] | known[HOLDS + known[VIEWER]] | game[at.PINTA] | table
    swapping = SEVEN_OF_TRUMPS | SEVEN_OF_TRUMPS << 4 if game[at.PINTA] & rules.swappable else 0
    rows = cards = distinct(cards, live, rules.alike & ~swapping)
    habit = card_of(game[at.CHOICE])
    best = habit = highest(cards & (habit | lower_in_suit(habit)))
    if count(cards) == 1:
        return best

    ways, n = count_worlds(search, rules, known, step), search.values.shape[1]
    every_world = 0 < ways <= n
    if every_world:
        n = ways
    if _solves(search, rules, step, ways) and not every_world:
        n = min(n, search.tuning[3])
    sign = 1 - 2 * (game[at.LEADER] + known[VIEWER] & 1)
    key, done = draw(game[at.KEY], FOR_SEARCH + step), 0
    while done < n and count(cards) > 1:
        sample(search, rules, game, known, step, key, done, -ways if every_world else ways)
        _try_block(search, rules, vueltas, step, ways, cards, rows, done, min(LANES, n - done))
        done = min(done + LANES, n)
        if done < n and (every_world or done & done - 1):
            continue
        best, lead = habit if habit & cards else best, 0.0
        rival = best
        for index in range(count(cards)):
            card = nth(cards, index)
            gain, error = _gain(search.values, _row(card, rows), _row(rival, rows), done, sign)
            if rival == habit and not every_world:
                gain -= error * search.tuning[4] / 100
            if gain > lead:
                best, lead = card, gain
        for index in range(count(cards) - 1, -1, -1):
            card = nth(cards, index)
            gain, error = _gain(search.values, _row(card, rows), _row(best, rows), done, sign)
            if card != best and gain <= -error * search.tuning[5] / 100:
                cards ^= card
    return best
