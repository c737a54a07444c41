"""The exact value of an ending with open hands and nothing left to draw.

Null-window alpha-beta, closing in on the value with a table of the positions at which tricks begin, and killer
moves. It keeps its own stack of frames, one for each card, because numba cannot cache a function that calls itself.
"""

from guinote.engine.game.card_sets import (
    ALL_CARDS,
    BLANKS,
    PLAIN,
    SOTAS,
    TRUMPS,
    CardSet,
    count,
    distinct,
    first_of,
    highest,
    lower_in_suit,
    lowest,
    paired_sotas,
    points,
    points_of,
    select,
    suit_of,
    suits_of,
)
from guinote.engine.game.scoring import (
    NOBODY,
    cante_points,
    cantes,
    first_deal_winner,
    holds_tute,
    may_sing,
    most_bonus,
    trick_bonus,
)
from guinote.engine.game.settings import Settings
from guinote.engine.game.tricks import beaters, legal_cards
from guinote.engine.kernel import layout as at
from guinote.engine.kernel.jit.linking import compiled, entry_point, inline
from guinote.engine.kernel.jit.simd import unsigned
from guinote.engine.kernel.rng import draw
from guinote.engine.kernel.search.deal_value import plays_for_game, worth
from guinote.engine.kernel.structs import Columns, Goal, Numbers, Solver

# A frame is the position before a card is played, and how its search stands.
HANDS = 0  # four, by seat
SCORE = 4  # two, by side
CANTE_POINTS = 6  # likewise
SUNG, TAKERS, POINTS_LEFT, TRICK, POSITION, SEAT, LED, BEATING, HOLDER, TABLE_POINTS, LIVE = range(8, 19)
UNTRIED, TRIED, BEST, BEST_CARD, CHOICE = range(19, 24)  # CHOICE is the row of the table that holds its killer
FRAME_SIZE = 24

# A row of the table. Bounds are kept less the margin so far, unless the score itself matters.
CARDS, CONTEXT, LOW, HIGH, LEAD, KILLER, ROW_SIZE = range(7)  # KILLER has nothing to do with the rest of its row
_KILLERS = 1 << 12

UNKNOWN = 1 << 40


@inline
def _our_turn(frame: Numbers) -> bool:
    return frame[SEAT] & 1 == 0


@inline
def _legal(frame: Numbers, seat: int, rules: Settings) -> CardSet:
    if frame[TRICK] < rules.duties_from:
        return frame[HANDS + (seat & 3)]
    return legal_cards(frame[HANDS + (seat & 3)], frame[LED], frame[BEATING], (frame[HOLDER] ^ seat) & 1 == 0, rules)


@inline
def _row(solver: Solver, first: int, second: int) -> int:
    return unsigned((first + second * 0x2545F4914F6CDD1D) * -0x61C8864680B583EB >> 40 & len(solver.table) - 1)


@inline
def _open(solver: Solver, frame: Numbers, cards: CardSet) -> None:
    """A killer is the card that last settled a choice from the same cards, with the same to beat."""
    frame[UNTRIED] = cards
    trick_so_far = 2 * frame[BEATING] + (frame[HOLDER] & 1 if frame[POSITION] else 0)
    frame[CHOICE] = _row(solver, trick_so_far, cards) & _KILLERS - 1
    frame[BEST] = -UNKNOWN if _our_turn(frame) else UNKNOWN


@inline
def _promising(solver: Solver, frame: Numbers, rules: Settings) -> CardSet:
    """The untried card most likely to settle the question. Only speed depends on it."""
    cards, seat = frame[UNTRIED], frame[SEAT]
    if cards == lowest(cards):
        return cards
    if frame[POSITION] == 0 and cards & frame[BEST_CARD]:
        return frame[BEST_CARD]
    killer = solver.table[unsigned(frame[CHOICE]), KILLER]
    if cards & killer:
        return killer
    rival = frame[HANDS + (seat + 1 & rules.players - 1 & 3)]
    if frame[POSITION] == 0:
        other = frame[HANDS + (seat - 1 & rules.players - 1 & 3)]
        ruffed = (select(rival & TRUMPS, ~suits_of(rival), 0) | select(other & TRUMPS, ~suits_of(other), 0)) & PLAIN
        return first_of(highest(cards & ~lower_in_suit(rival | other) & ~ruffed), lowest(cards))
    last = frame[POSITION] == rules.players - 1
    threats = 0 if last else first_of(rival & frame[LED], rival & TRUMPS)
    if (frame[HOLDER] ^ seat) & 1 == 0 and not threats & frame[BEATING]:
        return highest(first_of(cards & PLAIN & ~BLANKS, lowest(cards)))
    sure = cards & frame[BEATING] & ~lower_in_suit(threats)
    if threats & TRUMPS:
        sure &= TRUMPS
    return first_of(lowest(sure), lowest(cards))


@inline
def _play(frame: Numbers, card: CardSet, rules: Settings) -> None:
    seat, takes = frame[SEAT], card & frame[BEATING]
    frame[HANDS + (seat & 3)] ^= card
    frame[TABLE_POINTS] += points_of(card, rules.points_table)
    frame[LED] = select(frame[POSITION], frame[LED], suit_of(card))
    frame[BEATING], frame[HOLDER] = select(takes, beaters(card), frame[BEATING]), select(takes, seat, frame[HOLDER])
    frame[POSITION] += 1
    frame[SEAT] = seat + 1 & rules.players - 1


@inline
def _take_trick(frame: Numbers, goal: Goal, rules: Settings, vueltas: int) -> int:
    """Gives a full trick to its winner, who sings all that is allowed. The side that has now won the game, if any."""
    seat, trick = frame[HOLDER], frame[TRICK]
    side = seat & 1
    frame[TAKERS] |= 1 << side
    won = frame[TABLE_POINTS] + trick_bonus(trick, frame[TAKERS], rules)
    frame[SCORE + side] += won
    frame[POINTS_LEFT] -= won
    frame[TRICK], frame[POSITION], frame[SEAT], frame[TABLE_POINTS], frame[BEATING] = trick + 1, 0, seat, 0, ALL_CARDS
    frame[LIVE] = frame[HANDS] | frame[HANDS + 1] | frame[HANDS + 2] | frame[HANDS + 3]
    if may_sing(trick, rules) and not (vueltas and frame[SCORE + side] >= rules.target):
        hand, partners = frame[HANDS + (seat & 3)], frame[HANDS + (seat ^ 2)] if rules.singers == 2 else 0
        if rules.tute and plays_for_game(goal) and holds_tute(hand) | holds_tute(partners):
            return side
        sotas = cantes(hand, ~frame[SUNG], rules) | cantes(partners, ~frame[SUNG], rules)
        if sotas:
            frame[SUNG] |= sotas
            frame[SCORE + side] += cante_points(sotas, rules)
            frame[CANTE_POINTS + side] += cante_points(sotas, rules)
    return side if vueltas and frame[SCORE + side] >= rules.target else NOBODY


@inline
def _final(frame: Numbers, winner: int, goal: Goal, rules: Settings, vueltas: int, mano: int) -> int:
    score_0, score_1 = frame[SCORE], frame[SCORE + 1]
    if winner == NOBODY and not vueltas and plays_for_game(goal):
        winner = first_deal_winner(
            score_0, score_1, frame[CANTE_POINTS], frame[CANTE_POINTS + 1], frame[SEAT] & 1, rules
        )
    return worth(goal, rules, winner, score_0, score_1, 1 + (mano if rules.dealer_rotates else frame[SEAT]))


@inline
def _banked(frame: Numbers, goal: Goal) -> int:
    return 0 if plays_for_game(goal) else goal.per_point * (frame[SCORE] - frame[SCORE + 1])


@inline
def _margin_bounds(frame: Numbers, rules: Settings) -> tuple[int, int]:
    """The least and the most that side 0 can gain from here. The top trumps in a row take their own points."""
    ours, theirs = frame[HANDS] | frame[HANDS + 2], frame[HANDS + 1] | frame[HANDS + 3]
    our_tops = points(ours & TRUMPS & ~lower_in_suit(theirs), rules.points_table)
    their_tops = points(theirs & TRUMPS & ~lower_in_suit(ours), rules.points_table)
    our_cantes = cante_points(paired_sotas(ours) & ~frame[SUNG], rules)
    their_cantes = cante_points(paired_sotas(theirs) & ~frame[SUNG], rules)
    return 2 * our_tops - frame[POINTS_LEFT] - their_cantes, frame[POINTS_LEFT] - 2 * their_tops + our_cantes


@inline
def _slot(solver: Solver, frame: Numbers, goal: Goal, rules: Settings) -> int:
    """The table's row for the position at which a trick begins, taken over if it held another."""
    cards = frame[LIVE] | frame[SEAT] << 40 | (frame[SUNG] & frame[LIVE] & SOTAS) << 18 | frame[TAKERS] << 46
    context = solver.solved[0]
    if plays_for_game(goal):
        for field in range(SCORE, SUNG):
            context = draw(context, frame[field])
    slot = _row(solver, cards, context)
    row = solver.table[slot]
    if row[CARDS] != cards or row[CONTEXT] != context:
        row[CARDS], row[CONTEXT], row[LEAD] = cards, context, 0
        row[LOW], row[HIGH] = (-UNKNOWN, UNKNOWN) if plays_for_game(goal) else _margin_bounds(frame, rules)
    return slot


@compiled
def _test(solver: Solver, goal: Goal, rules: Settings, vueltas: int, mano: int, card: CardSet, bar: int) -> int:
    """Plays `card` from the first frame: a lower bound on the value if that is at least `bar`, else an upper one."""
    frames, depth = solver.frames, 0
    _open(solver, frames[0], card)
    while True:
        frame, after = frames[unsigned(depth)], frames[unsigned(depth + 1)]
        frame[TRIED] = card = _promising(solver, frame, rules)
        frame[UNTRIED] ^= card
        for field in range(UNTRIED):
            after[field] = frame[field]
        while card == lowest(card) and after[POSITION] < rules.players:  # a forced card needs no frame
            _play(after, card, rules)
            card = distinct(_legal(after, after[SEAT], rules), after[LIVE], rules.alike)
        if after[POSITION] < rules.players:
            _open(solver, after, card)
            depth += 1
            continue

        winner = _take_trick(after, goal, rules, vueltas)
        if winner == NOBODY and after[TRICK] == rules.tricks - 1:
            for _ in range(rules.players):
                _play(after, after[HANDS + (after[SEAT] & 3)], rules)
            winner = _take_trick(after, goal, rules, vueltas)
        if winner != NOBODY or after[TRICK] == rules.tricks:
            value = _final(after, winner, goal, rules, vueltas, mano)
        else:
            row, banked = solver.table[_slot(solver, after, goal, rules)], _banked(after, goal)
            value = banked + (row[LOW] if banked + row[LOW] >= bar else row[HIGH])
            if banked + row[LOW] < bar <= value:
                after[BEST_CARD] = row[LEAD]
                _open(solver, after, distinct(after[HANDS + (after[SEAT] & 3)], after[LIVE], rules.alike))
                depth += 1
                continue

        while True:  # hand the value back until a frame has more to try
            frame = frames[unsigned(depth)]
            ours = _our_turn(frame)
            frame[BEST] = value = max(frame[BEST], value) if ours else min(frame[BEST], value)
            settled = (value >= bar) == ours
            if frame[UNTRIED] and not settled:
                break
            if settled:
                solver.table[unsigned(frame[CHOICE]), KILLER] = frame[TRIED]
            if depth == 0:
                return value
            if frame[POSITION] == 0:
                row = solver.table[_slot(solver, frame, goal, rules)]
                row[LOW if value >= bar else HIGH] = value - _banked(frame, goal)
                if settled:
                    row[LEAD] = frame[TRIED]
            depth -= 1


@inline
def _load(frame: Numbers, block: Columns, lane: int, rules: Settings, step: int, silent: int) -> None:
    leader = block[at.LEADER, lane]
    frame[TRICK], frame[POSITION] = divmod(step, rules.players)
    held = 0
    for position in range(4):
        hand = block[at.HAND + position, lane] if position < rules.players else 0
        frame[HANDS + (leader + position & rules.players - 1 if position < rules.players else position)] = hand
        held |= hand
    for side in range(2):
        frame[SCORE + side] = block[at.SCORE + side, lane]
        frame[CANTE_POINTS + side] = block[at.CANTE_POINTS + side, lane]
    table = block[at.TABLE, lane] if frame[POSITION] else 0
    frame[SUNG], frame[LIVE], frame[LED] = block[at.SUNG, lane], held | table, block[at.LED, lane]
    frame[TAKERS] = block[at.TAKERS, lane]
    frame[TABLE_POINTS] = points(table, rules.points_table)
    frame[POINTS_LEFT] = points(held | table, rules.points_table) + most_bonus(rules)
    frame[SEAT] = leader + frame[POSITION] & rules.players - 1
    frame[BEATING] = block[at.BEATING, lane] if table else ALL_CARDS
    frame[HOLDER] = leader + block[at.HOLDER, lane] & rules.players - 1
    frame[BEST_CARD] = 0
    for seat in range(rules.players):
        if silent >> seat & 1:  # no card changes hands now, so its pairs are as good as sung
            frame[SUNG] |= paired_sotas(frame[HANDS + (seat & 3)])


@entry_point
@compiled
def solve(
    solver: Solver,
    goal: Goal,
    rules: Settings,
    block: Columns,
    lane: int,
    vueltas: int,
    step: int,
    cards: CardSet,
    values: Numbers,
) -> None:
    """Puts in `values` what each of `cards`, lowest first, is worth to side 0 if all play their best from there."""
    _load(solver.frames[0], block, lane, rules, step, goal.silent)
    solver.solved[0] += 1
    value = _final(solver.frames[0], NOBODY, goal, rules, 1, 0) if not plays_for_game(goal) else 0
    for index in range(count(cards)):
        card = lowest(cards)
        cards ^= card
        low, high, bar, tests = -UNKNOWN, UNKNOWN, value, 0
        while low < high:
            value = _test(solver, goal, rules, vueltas, block[at.MANO, lane], card, bar)
            low, high = (value, high) if value >= bar else (low, value)
            tests += 1
            bar = max(value, low + 1)
            if tests > 1 and low > -UNKNOWN and high < UNKNOWN:
                bar = low + high + 1 >> 1
        values[index] = value = low
