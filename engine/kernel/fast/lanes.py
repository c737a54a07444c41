"""Moving games between tricks: the unfinished ones first, and among them those that side 0 leads."""

from guinote.engine.game.card_sets import index_of, lowest
from guinote.engine.game.scoring import NOBODY
from guinote.engine.game.settings import Settings
from guinote.engine.kernel import layout as at
from guinote.engine.kernel.jit.linking import compiled, inline
from guinote.engine.kernel.jit.simd import AVX_512, unsigned
from guinote.engine.kernel.layout import LANES
from guinote.engine.kernel.structs import Blocks, Numbers, Program, Room


def _columns(first: int, stop: int) -> int:
    return (1 << stop) - (1 << first)


# From so many one-sided instructions a trick, sorting pays: it saves nearly half of them.
WORTH_SORTING = 120 if AVX_512 else 70

_ALWAYS = _columns(0, at.CARRIED_END) & ~(1 << at.DEALS) | 1 << at.GAME | 1 << at.LEADER | at.RULE_STATE
_FIRST_DEAL = _columns(at.CANTE_POINTS, at.ULTIMAS)
_IF_READ = sum(1 << column for column in (at.KEY, at.SEATING, at.MANO, at.PLAYED, at.SHOWN))
_IF_READ |= at.LEADS_BITS | at.HISTORY_BITS
_HANDS, _PACK = 1 << at.HAND, _columns(at.PACK, at.HAND)


@inline
def _lasting(program: Program, rules: Settings, vueltas: int, trick: int) -> int:
    """A bit for each column that a game must take with it as a trick begins, unless it is being logged."""
    columns = _ALWAYS | (_HANDS << rules.players) - _HANDS | program.reads & _IF_READ | (0 if vueltas else _FIRST_DEAL)
    if len(program.nets.tape):  # it notes the latest draw
        columns |= _PACK | 1 << at.PLAYED
    if trick >= rules.draws:
        columns &= ~(1 << at.PINTA)
    if trick > rules.duties_from:
        columns |= program.reads & at.LACKS_BITS
    return columns | _PACK & -(1 << at.PACK + (rules.hand_size + trick) * rules.players // 8)


@inline
def drop_finished(room: Room, program: Program, rules: Settings, trick: int, games: int) -> int:
    """Puts the finished among so many vueltas behind the others, and returns how many go on."""
    columns = _lasting(program, rules, 1, trick)
    return _partition(room.blocks, games, (at.WINNER, -1, NOBODY), columns, room.places)


@inline
def sort_by_leader(room: Room, program: Program, rules: Settings, vueltas: int, trick: int, games: int) -> int:
    """Of so many games, puts those that side 0 leads first, and returns how many they are."""
    columns = _lasting(program, rules, vueltas, trick)
    if vueltas or not rules.tute:  # all are playing, so these are the same in each, or are about to be set anew
        columns &= ~(1 << at.WINNER | 1 << at.TRICKS | (not vueltas or not rules.rotates_after_game) << at.NEXT_MANO)
    room.blocks[(games - 1) // LANES, at.LEADER, (games - 1) % LANES + 1 :] = 1  # so the idle lanes are in order too
    return _partition(room.blocks, games, (at.LEADER, 1, 0), columns, room.places)


@inline
def _next_column(blocks: Blocks, columns: int) -> tuple[Numbers, int]:
    """The first of some columns, or a spare one, and the rest. Its lanes in the later blocks lie beyond its end."""
    return blocks[0, unsigned(index_of(lowest(columns))) if columns else at.MARK], columns & columns - 1


@compiled
def _partition(blocks: Blocks, games: int, test: tuple[int, int, int], columns: int, places: Numbers) -> int:
    """The games in which some bits of a column have a value go before a line, which it returns.

    Only those on the wrong side of it move, by exchanging their `columns`.
    """
    (key, bits, value), line, wrong = test, 0, 0
    for start in range(0, games, LANES):
        keys = blocks[start // LANES, key]
        for lane in range(min(LANES, games - start)):
            line += keys[lane] & bits == value
    for start in range(0, games, LANES):
        keys, first, lanes = blocks[start // LANES, key], start * blocks.shape[1], min(LANES, games - start)
        before = min(max(line - start, 0), lanes)
        for lane in range(before):
            places[unsigned(wrong)] = first + lane
            wrong += keys[lane] & bits != value
        for lane in range(before, lanes):
            places[unsigned(wrong)] = first + lane
            wrong += keys[unsigned(lane)] & bits == value
    early, late = places[: wrong // 2], places[wrong // 2 : wrong]
    while columns:
        a, columns = _next_column(blocks, columns)  # several at a time, to read each pair's places less often
        b, columns = _next_column(blocks, columns)
        c, columns = _next_column(blocks, columns)
        for pair in range(len(early)):
            x, y = unsigned(early[pair]), unsigned(late[pair])
            a[x], a[y], b[x], b[y], c[x], c[y] = a[y], a[x], b[y], b[x], c[y], c[x]
    return line
