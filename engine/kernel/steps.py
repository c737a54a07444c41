"""The rules of a deal as SIMD steps, each taken in every lane at once.

A lane whose game is over goes on playing legal cards, but nothing more is scored in it.
"""

from guinote.engine.game.card_sets import (
    SEVEN_OF_TRUMPS,
    TRUMPS,
    CardSet,
    count,
    mask,
    paired_sotas,
    points_at,
    select,
    suit_at,
    with_reyes,
)
from guinote.engine.game.scoring import (
    NOBODY,
    SWAP,
    TUTE,
    cante_points,
    cantes,
    first_deal_winner,
    holds_tute,
    open_swap,
    place_drawn,
    trick_bonus,
)
from guinote.engine.game.settings import Settings
from guinote.engine.game.tricks import beaters_at, legal_cards, ruled_out
from guinote.engine.kernel import layout as at
from guinote.engine.kernel.jit.linking import compiled, inline
from guinote.engine.kernel.jit.simd import Strip, lanes_where, strips
from guinote.engine.kernel.opcodes import index_chosen
from guinote.engine.kernel.rng import digest
from guinote.engine.kernel.shuffle import card_at
from guinote.engine.kernel.structs import Columns, Program


@inline
def _playing(s: Strip) -> int:
    return mask(s[at.WINNER] < 0)


@inline
def seat_at(s: Strip, position: int, rules: Settings) -> int:
    return (s[at.LEADER] + position) & (rules.players - 1)


@inline
def _credit(s: Strip, sides: int, side: int, points: int) -> None:
    """Adds to one of the two columns from `sides`."""
    s[sides] += select(side, 0, points)
    s[sides + 1] += select(side, points, 0)


@inline
def _score(s: Strip, points: int, rules: Settings, vueltas: int) -> None:
    """Scores for the side that has just won a trick. In the vueltas, reaching the target ends the game."""
    side = s[at.LEADER] & 1
    _credit(s, at.SCORE, side, points)
    if vueltas:
        reached = select(side, s[at.SCORE + 1], s[at.SCORE]) >= rules.target
        s[at.WINNER] = select(mask(reached) & _playing(s), side, s[at.WINNER])


@inline
def rotate(s: Strip, first: int, by: int, rules: Settings) -> None:
    """Turns the columns of the players so that position `by` comes first."""
    odd, far = by & 1, by & 2
    a, b = s[first], s[first + 1]
    if rules.players == 2:
        s[first], s[first + 1] = select(odd, b, a), select(odd, a, b)
        return
    c, d = s[first + 2], s[first + 3]
    a, b, c, d = select(odd, b, a), select(odd, c, b), select(odd, d, c), select(odd, a, d)
    s[first], s[first + 1] = select(far, c, a), select(far, d, b)
    s[first + 2], s[first + 3] = select(far, a, c), select(far, b, d)


@compiled
def deal(block: Columns, rules: Settings) -> None:
    """Deals PACK from NEXT_MANO."""
    stock = rules.draws > 0
    for s in strips(block):
        s[at.MANO] = s[at.LEADER] = s[at.NEXT_MANO]
        s[at.NEXT_MANO] = seat_at(s, 1, rules)
        s[at.DEALS] += 1
        pinta = 1 << card_at(s, 39)
        s[at.PINTA], s[at.SHOWN] = select(stock, pinta, 0), select(stock, 0, pinta)
        s[at.SUNG] = s[at.TAKERS] = s[at.PLAYED] = s[at.CANTE_POINTS] = s[at.CANTE_POINTS + 1] = 0
        s[at.CUARENTA] = s[at.TUTE] = NOBODY
    for s in strips(block, 0, at.LANES):
        for position in range(rules.players):
            hand = s[at.ZERO]
            for place in range(position * rules.hand_size, (position + 1) * rules.hand_size):
                hand |= 1 << card_at(s, place)
            s[at.HAND + position] = hand


@compiled
def clear_memory(block: Columns) -> None:
    for s in strips(block):
        for column in range(at.LACKS, at.SIDE_LED + 2):
            s[column] = 0


@inline
def _pass_turn(s: Strip, rules: Settings, duties: bool, position: int, beating: CardSet, holder: int) -> None:
    """Leaves the trick as the player at `position` finds it."""
    s[at.HOLDER] = holder
    if position < rules.players:
        s[at.BEATING] = beating
        s[at.PARTNER_WINNING] = partner_winning = mask(holder == position - 2)
        if duties:
            s[at.LEGAL] = legal_cards(s[at.HAND + position], s[at.LED], beating, partner_winning, rules)


@compiled
def lead(block: Columns, rules: Settings, duties: bool) -> None:
    for s in strips(block):
        index = index_chosen(s[at.CHOICE])
        s[at.HAND] ^= 1 << index
        s[at.TABLE], s[at.TABLE_POINTS], s[at.LED] = 1 << index, points_at(index, rules.points_table), suit_at(index)
        _pass_turn(s, rules, duties, 1, beaters_at(index), 0)


@compiled
def follow(block: Columns, rules: Settings, duties: bool, position: int, noting: bool) -> None:
    """While `noting`, it keeps what the card shows its player not to hold."""
    for s in strips(block):
        index = index_chosen(s[at.CHOICE])
        card, beating = 1 << index, s[at.BEATING]
        if noting:
            s[at.LACKS + position] |= ruled_out(card, s[at.LED], beating, s[at.PARTNER_WINNING], rules)
        s[at.HAND + position] ^= card
        s[at.TABLE] |= card
        s[at.TABLE_POINTS] += points_at(index, rules.points_table)
        takes = card & beating
        holder = select(takes, position, s[at.HOLDER])
        _pass_turn(s, rules, duties, position + 1, select(takes, beaters_at(index), beating), holder)


@compiled
def take_trick(block: Columns, program: Program, rules: Settings, vueltas: int, trick: int) -> None:
    """Scores the trick, and makes its winner the leader."""
    if program.reads & at.LEADS_BITS:
        for s in strips(block):
            side, led = s[at.LEADER] & 1, s[at.LED]
            s[at.SIDE_LED] = select(side, s[at.SIDE_LED], led)
            s[at.SIDE_LED + 1] = select(side, led, s[at.SIDE_LED + 1])
            s[at.LAST_LED] = led
            rotate(s, at.LAST_LED, s[at.HOLDER], rules)
    if program.reads & at.LACKS_BITS and trick >= rules.duties_from:
        for s in strips(block):
            rotate(s, at.LACKS, s[at.HOLDER], rules)
    for s in strips(block):
        playing, holder, table = _playing(s), s[at.HOLDER], s[at.TABLE]
        rotate(s, at.HAND, holder, rules)
        s[at.LEADER] = seat_at(s, holder, rules)
        s[at.PLAYED] |= table
        s[at.TAKERS] |= (s[at.LEADER] & 1) + 1
        s[at.TRICKS] -= playing
        s[at.FINGERPRINT] = select(playing, digest(s[at.FINGERPRINT] << 40 | table), s[at.FINGERPRINT])
        if not rules.rotates_after_game:
            s[at.NEXT_MANO] = select(playing, seat_at(s, 1, rules), s[at.NEXT_MANO])
        _score(s, (s[at.TABLE_POINTS] + trick_bonus(trick, s[at.TAKERS], rules)) & playing, rules, vueltas)


@compiled
def draw_cards(block: Columns, rules: Settings, trick: int) -> None:
    """Everyone draws, the winner first. The last card of all is whichever now lies face up."""
    for position in range(rules.players):
        place = place_drawn(trick, position, rules)
        if place < 39:
            for s in strips(block, 0, at.LANES):
                s[at.HAND + position] |= 1 << card_at(s, place)
        else:
            for s in strips(block):
                s[at.HAND + position] |= s[at.PINTA]
                s[at.SHOWN] |= s[at.PINTA]
                s[at.PINTA] = 0


@compiled
def offer(block: Columns, rules: Settings, moment: int) -> None:
    """Fills OPEN, at SWAPPING or SINGING. Only this step says who may declare what."""
    if moment == at.SWAPPING:
        for s in strips(block):
            s[at.OPEN] = open_swap(s[at.HAND] | s[at.HAND + rules.players - 2], s[at.PINTA], rules) & _playing(s)
            s[at.SWAPPER] = NOBODY
        return
    partner = 2 * rules.singers - 2  # the winner again, if nobody else may sing
    for s in strips(block):
        winners, partners = s[at.HAND], s[at.HAND + partner]
        offered = (paired_sotas(winners) | paired_sotas(partners)) & ~s[at.SUNG]
        if rules.tute:
            offered |= holds_tute(winners) & TUTE | holds_tute(partners) & TUTE << partner
        s[at.OPEN] = offered & _playing(s)
        s[at.SANG] = s[at.SANG + 1] = 0


@compiled
def swap_seven(block: Columns, rules: Settings) -> None:
    for s in lanes_where(block, at.OPEN):
        pinta = s[at.PINTA]
        for position in range(0, rules.players, 2):
            swaps = s[at.HAND + position] & s[at.CHOICE] & SWAP
            s[at.HAND + position] ^= select(swaps, pinta | SEVEN_OF_TRUMPS, 0)
            s[at.SHOWN] |= select(swaps, pinta, 0)
            s[at.PINTA] = select(swaps, SEVEN_OF_TRUMPS, s[at.PINTA])
            s[at.SWAPPER] = select(swaps, seat_at(s, position, rules), s[at.SWAPPER])


@inline
def settle_cantes(s: Strip, rules: Settings) -> CardSet:
    """Puts in SANG those of the chosen cantes that are allowed together, and returns them."""
    wanted = s[at.OPEN] & s[at.CHOICE] & _playing(s)
    s[at.SANG] = cantes(s[at.HAND], wanted, rules)
    if rules.singers == 2:
        s[at.SANG + 1] = cantes(s[at.HAND + 2], wanted, rules)
    return s[at.SANG] | s[at.SANG + 1]


@compiled
def sing(block: Columns, rules: Settings, vueltas: int) -> None:
    """A tute comes first, and ends the game."""
    for s in lanes_where(block, at.OPEN):
        for position in range(0, rules.players * rules.tute, 2):
            seat, declares = seat_at(s, position, rules), s[at.OPEN] & s[at.CHOICE] & TUTE << position & _playing(s)
            s[at.TUTE] = select(declares, seat, s[at.TUTE])
            s[at.WINNER] = select(declares, seat & 1, s[at.WINNER])
        sotas = settle_cantes(s, rules)
        s[at.SUNG] |= with_reyes(sotas)
        s[at.SHOWN] |= with_reyes(sotas)
        s[at.CANTES] += count(sotas)
        points = cante_points(sotas, rules)
        _score(s, points, rules, vueltas)
        if not vueltas:
            side = s[at.LEADER] & 1
            _credit(s, at.CANTE_POINTS, side, points)
            s[at.CUARENTA] = select(sotas & TRUMPS, side, s[at.CUARENTA])


@compiled
def count_first_deal(block: Columns, rules: Settings) -> None:
    for s in strips(block):
        playing, ultimas = _playing(s), s[at.LEADER] & 1
        s[at.POINTS], s[at.POINTS + 1] = s[at.SCORE], s[at.SCORE + 1]
        s[at.ULTIMAS] = select(playing, ultimas, NOBODY)
        winner = first_deal_winner(
            s[at.SCORE], s[at.SCORE + 1], s[at.CANTE_POINTS], s[at.CANTE_POINTS + 1], ultimas, rules
        )
        s[at.WINNER] = select(playing, winner, s[at.WINNER])


@compiled
def pass_deal_for_vueltas(block: Columns, rules: Settings) -> None:
    """Where the game goes on, the winner of the last trick deals."""
    for s in strips(block):
        s[at.NEXT_MANO] = select(_playing(s), seat_at(s, 1, rules), s[at.NEXT_MANO])
