"""Moving games between tricks: sorted by the side that leads, and compacted to keep the lanes full."""

from guinote.engine.game.card_sets import index_of, lowest
from guinote.engine.game.scoring import NOBODY
from guinote.engine.game.settings import Settings
from guinote.engine.kernel import layout as at
from guinote.engine.kernel.interpreter import Split
from guinote.engine.kernel.jit.linking import compiled, inline
from guinote.engine.kernel.jit.simd import AVX_512, WIDE, unsigned
from guinote.engine.kernel.layout import LANES
from guinote.engine.kernel.structs import Blocks, Columns, Numbers, Program


def _columns(first: int, stop: int) -> int:
    return (1 << stop) - (1 << first)


# From so many one-sided instructions a trick, sorting pays: it saves nearly half of them.
WORTH_SORTING = 120 if AVX_512 else 70

_ALWAYS = _columns(0, at.CARRIED_END) | 1 << at.GAME | 1 << at.LEADER | at.RULE_STATE
_FIRST_DEAL = _columns(at.CANTE_POINTS, at.ULTIMAS)
_IF_READ = sum(1 << column for column in (at.KEY, at.SEATING, at.MANO, at.PLAYED, at.SHOWN))
_IF_READ |= at.LEADS_BITS | at.HISTORY_BITS
_HANDS, _PACK = 1 << at.HAND, _columns(at.PACK, at.HAND)


@inline
def lasting(program: Program, rules: Settings, vueltas: int, trick: int) -> int:
    """A bit for each column that a game still needs as a trick begins, unless it is being logged."""
    columns = _ALWAYS | (_HANDS << rules.players) - _HANDS | program.reads & _IF_READ | (0 if vueltas else _FIRST_DEAL)
    if len(program.nets.tape):  # it notes the latest draw
        columns |= _PACK | 1 << at.PLAYED
    if trick > rules.duties_from:
        columns |= program.reads & at.LACKS_BITS
    return columns | _PACK & -(1 << at.PACK + (rules.hand_size + trick) * rules.players // 8)


@inline
def alike(rules: Settings, vueltas: int, trick: int) -> int:
    """The columns that are the same in all the games of a block, or that this trick is sure to set anew."""
    columns = 1 << at.DEALS | (trick >= rules.draws) << at.PINTA
    if vueltas:
        return columns
    if rules.tute:
        return columns | rules.rotates_after_game << at.NEXT_MANO
    return columns | 1 << at.NEXT_MANO | 1 << at.WINNER | 1 << at.TRICKS


@inline
def _next_column(block: Columns, columns: int) -> tuple[Numbers, int]:
    """The first of some columns, or a spare one, and the rest."""
    return block[unsigned(index_of(lowest(columns))) if columns else at.MARK], columns & columns - 1


@compiled
def sort_by_leader(block: Columns, columns: int, lanes: Numbers) -> Split:
    """Puts the games that side 0 leads first, by exchanging those that are on the wrong side of the line."""
    leaders, line, wrong = block[at.LEADER], LANES, 0
    for lane in range(LANES):
        line -= leaders[lane] & 1
    for lane in range(LANES):
        lanes[unsigned(wrong)] = lane
        wrong += leaders[lane] & 1 ^ (lane >= line)
    early, late = lanes[: wrong // 2], lanes[wrong // 2 : wrong]
    while columns:
        a, columns = _next_column(block, columns)  # several at a time, to read each pair's lanes less often
        b, columns = _next_column(block, columns)
        c, columns = _next_column(block, columns)
        for pair in range(len(early)):
            x, y = unsigned(early[pair]), unsigned(late[pair])
            a[x], a[y], b[x], b[y], c[x], c[y] = a[y], a[x], b[y], b[x], c[y], c[x]
    return line + WIDE - 1 & -WIDE, line & -WIDE


@compiled
def compact(block: Columns, columns: int, games: int, waiting: Blocks, places: int, lanes: Numbers) -> int:
    """Moves the unfinished of the first `games` lanes in behind the `places` taken in `waiting`. Returns the total."""
    going_on = 0
    for lane in range(games):
        lanes[unsigned(going_on)] = lane
        going_on += block[at.WINNER, lane] == NOBODY
    moved = 0
    while moved < going_on:
        number, first = divmod(places + moved, LANES)
        some, left = lanes[moved : min(going_on, moved + LANES - first)], columns
        while left:
            column = unsigned(index_of(lowest(left)))
            source, target = block[column], waiting[number, column, first:]
            for place in range(len(some)):
                target[place] = source[unsigned(some[place])]
            left &= left - 1
        moved += len(some)
    return places + going_on
