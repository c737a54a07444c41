"""The nets' part in a decision: a card where no rule has picked one, and a veto on swaps and cantes."""

import numpy as np

from guinote.engine.game.card_sets import ALL_CARDS, CardSet, count
from guinote.engine.game.settings import Settings
from guinote.engine.kernel import layout as at
from guinote.engine.kernel.jit.linking import compiled, inline
from guinote.engine.kernel.layout import LANES, SINGING, SWAPPING
from guinote.engine.kernel.net import forward, layout as net
from guinote.engine.kernel.net.forward import LANE_LIST, TILE
from guinote.engine.kernel.net.memory import get, put, scratch, trailing_zeros
from guinote.engine.kernel.net.symmetry import sort_suits, sorted_cards, unsorted_card
from guinote.engine.kernel.opcodes import NET_TAG, card_of
from guinote.engine.kernel.rng import FOR_EXPLORING, draw, top_bits
from guinote.engine.kernel.shuffle import pack_shift
from guinote.engine.kernel.structs import Columns, Nets, Numbers


@inline
def _address(nets: Nets) -> int:
    return np.int64(nets.weights.ctypes.data)  # type: ignore[return-value]


@inline
def _in_question(block: Columns, bank: int, lane: int, moment: int, mode: int) -> CardSet:
    """The candidates, or the 7 and the Sotas that stand for the open declarations."""
    if moment >= SWAPPING or mode == net.WATCHING:
        return block[bank + net.ASKED, lane] & ALL_CARDS
    return block[at.CHOICE, lane] if block[at.CHOICE, lane] <= ALL_CARDS else 0


@inline
def _list_lanes(room: int, block: Columns, nets: Nets, number: int, bank: int, moment: int) -> int:
    """Lists the lanes in which a net has a choice to make, and plays its forced cards."""
    listed, mode = 0, nets.seats[number, net.MODE]
    for lane in range(LANES):
        asked = (block[bank + net.ASKED, lane] >> net.SEAT_SHIFT == number + 1) & (block[at.WINNER, lane] < 0)
        cards = _in_question(block, bank, lane, moment, mode) & -int(asked)
        if moment < SWAPPING:
            forced, cards = cards != 0, cards & cards - 1
            block[at.CHOICE, lane] |= NET_TAG & -int(forced & (cards == 0) & (mode != net.WATCHING))
        put(room + LANE_LIST, listed, lane)
        listed += cards != 0
    return listed


@inline
def _total_weight(room: int, gain: int, options: int, best: int) -> int:
    total = 0
    while options:
        total += forward.weight_of(room, gain, trailing_zeros(options), best)
        options &= options - 1
    return total


@inline
def _by_chance(room: int, gain: int, options: int, best: int, roll: int) -> int:
    while roll >= forward.weight_of(room, gain, trailing_zeros(options), best):
        roll -= forward.weight_of(room, gain, trailing_zeros(options), best)
        options &= options - 1
    return trailing_zeros(options)


@inline
def _tape_draw(row: Numbers, block: Columns, rules: Settings, lane: int, position: int, order: int) -> None:
    dealt, stock = block[at.PLAYED, lane] | (block[at.TABLE, lane] if position else 0), 0
    for player in range(4):
        dealt |= block[at.HAND + (player & rules.players - 1), lane]
        row[net.TAPE_DRAWN + player] = 0
    first = count(dealt) - rules.players
    for place in range(first if first >= rules.hand_size * rules.players else 39, 39):
        card = 1 << (block[at.PACK + (place >> 3), lane] >> pack_shift(place) & 63)
        stock |= card
        if place < first + rules.players:
            row[net.TAPE_DRAWN + (place - first - position & rules.players - 1)] = sorted_cards(card, order)
    row[net.TAPE_STOCK] = sorted_cards(stock, order)


@inline
def _tape(
    block: Columns, nets: Nets, rules: Settings, bank: int, lane: int, position: int, entry: tuple[int, ...]
) -> None:
    nets.tape[0, 0] += 1
    if nets.tape[0, 0] >= len(nets.tape):
        return
    row, order = nets.tape[nets.tape[0, 0]], block[bank + net.SUIT_ORDER, lane]
    row[net.TAPE_SEAT], row[net.TAPE_SITUATION], row[net.TAPE_OPTIONS], row[net.TAPE_CHOSEN], row[net.TAPE_ODDS] = entry
    row[net.TAPE_GAME], row[net.TAPE_SIDE] = block[at.GAME, lane], block[at.LEADER, lane] + position & 1
    row[net.TAPE_SCORES], row[net.TAPE_SCORES + 1] = block[at.SCORE, lane], block[at.SCORE + 1, lane]
    _tape_draw(row, block, rules, lane, position, order)
    for other in range(3):
        hand = block[at.HAND + (position + 1 + other & rules.players - 1), lane]
        row[net.TAPE_HANDS + other] = sorted_cards(hand, order) if other + 1 < rules.players else 0
    seat = nets.seats[entry[0]]
    for plane in range(seat[net.PLANE_COUNT]):
        row[net.TAPE_PLANES + plane] = block[bank + net.PLANES + plane, lane]
    for number in range(seat[net.NUMBER_COUNT]):
        value = block[bank + net.NUMBERS + number, lane]
        row[net.TAPE_NUMBERS + number] = forward.number_row(forward.number_limits(seat, number), value)


@inline
def _play_best(block: Columns, room: int, last: forward.LastLayer, bank: int, lane: int, slot: int) -> None:
    """What `_answer` does in the usual case."""
    order = block[bank + net.SUIT_ORDER, lane]
    best = forward.best_option(room, last, block, bank, lane, slot, sorted_cards(block[at.CHOICE, lane], order))
    block[at.CHOICE, lane] = unsorted_card(best, order) | NET_TAG


@compiled
def _answer(
    block: Columns, nets: Nets, rules: Settings, room: int, question: tuple[int, ...], lane: int, slot: int
) -> None:
    number, bank, moment, position, situation = question
    mode, order = nets.seats[number, net.MODE], block[bank + net.SUIT_ORDER, lane]
    gain = get(_address(nets) + nets.seats[number, net.GAIN], 0)
    last = forward.last_layer(room, _address(nets), nets.seats[number])
    cards = sorted_cards(_in_question(block, bank, lane, moment, mode), order)
    while cards:  # once for a card, and once for each declaration
        options, subject = cards, trailing_zeros(cards)
        if moment >= SWAPPING:
            options = 1 << net.DECLINE | 1 << (net.SING + (subject & 3) if moment == SINGING else net.SWAP)
        cards &= cards - 1 if moment >= SWAPPING else 0
        chosen = best = forward.best_option(room, last, block, bank, lane, slot, options)
        if mode != net.PLAYING or nets.weighing:
            total = _total_weight(room, gain, options, best)
            if nets.weighing:
                seen = sorted_cards(block[at.OBSERVED, lane], order) & options
                block[at.ODDS, lane] = (
                    forward.weight_of(room, gain, trailing_zeros(seen), best) * net.SURE // total if seen else 0
                )
            elif mode == net.WATCHING:
                chosen = (
                    trailing_zeros(sorted_cards(card_of(block[at.CHOICE, lane]), order))
                    if moment < SWAPPING
                    else trailing_zeros(options)
                )
            else:
                dice = draw(block[at.KEY, lane], FOR_EXPLORING + 64 * situation + subject)
                chosen = _by_chance(room, gain, options, best, top_bits(dice, 32) * total >> 32)
            if not nets.weighing:
                odds = forward.weight_of(room, gain, chosen, best) * (net.SURE << 8) // total
                _tape(block, nets, rules, bank, lane, position, (number, situation, options, chosen, odds))
        if chosen == net.DECLINE:
            block[at.CHOICE, lane] &= ~unsorted_card(subject, order)
        elif moment < SWAPPING and mode != net.WATCHING:
            block[at.CHOICE, lane] = unsorted_card(chosen, order) | NET_TAG


@compiled
def consult(block: Columns, nets: Nets, rules: Settings, vueltas: int, trick: int, moment: int) -> None:
    """Answers the questions that the program has left in the banks. Finished lanes are skipped."""
    room, weights = scratch(), _address(nets)
    for partner in range(rules.players // 2 if moment >= SWAPPING else 1):
        bank, position = net.FIRST_BANK + partner * net.BANK, 2 * partner if moment >= SWAPPING else moment
        situation, is_sorted = (20 * vueltas + trick) * net.SITUATIONS + moment + 2 * partner, False
        for number in range(len(nets.seats)):
            seat, listed = nets.seats[number], _list_lanes(room, block, nets, number, bank, moment)
            if not listed:
                continue
            if not is_sorted:
                sort_suits(block, bank, nets.planes)
                is_sorted = True
            forward.sum_settings(room, weights, seat, nets.settings[number, situation])
            last = forward.last_layer(room, weights, seat)
            for first in range(0, listed, TILE):
                slots = min(TILE, listed - first)
                forward.take_in(room, weights, seat, block, bank, room + LANE_LIST + 4 * first, slots)
                forward.think(room, weights, seat, slots)
                for slot in range(slots):
                    lane = get(room + LANE_LIST, first + slot)
                    if moment < SWAPPING and seat[net.MODE] == net.PLAYING and not nets.weighing:
                        _play_best(block, room, last, bank, lane, slot)
                    else:
                        _answer(block, nets, rules, room, (number, bank, moment, position, situation), lane, slot)
