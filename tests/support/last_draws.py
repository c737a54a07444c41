"""Two players from the last draw on, by plain alpha-beta on the model's rules: every layout, swap and cante."""

from functools import cache, partial
from itertools import combinations

import model
from model.cards import SUITS, number, of_number, pair
from positions import CARELESS


def last_draw(options, rng, vueltas):
    """A record that stops at a card of the trick before the last draw."""
    rules = model.make_rules(**options)
    while True:
        deals = model.play_game(rules, [CARELESS] * 2, rng).deals[: 1 + vueltas]
        tricks, last = deals[-1]["tricks"], 19 - rules.hand_size
        if len(deals) > vueltas and len(tricks) > last:
            tricks[last:] = [{"cards": tricks[last]["cards"][: rng.randrange(2)]}]
            return {"rules": options, "deals": deals}


def chances(record, odds):
    """Each legal card's chance for the mover. `odds(a, b)` is mano's in the vueltas, needing `a` to the other's `b`."""
    game = model.replay(record)
    rules, trump, me = game.rules, game.trump, game.to_play
    seven = f"7{trump}"

    def pick(seat, options, value, low, high):
        """The best value for a seat. One outside `low` to `high` is only a bound, since it cannot matter."""
        for option in options:
            found = value(option, low, high)
            low, high = (max(low, found), high) if seat == me else (low, min(high, found))
            if low >= high:
                break
        return min(low, high) if seat == me else max(low, high)

    @cache
    def legal(hand, table):
        cards = model.legal_cards(hand, list(table), trump, rules)
        return sorted(cards, key=lambda card: -model.points([card], rules))

    @cache
    def taken(table):
        return model.trick_winner(list(table), trump), model.points(table, rules)

    @cache
    def pairs(hand):
        return [suit for suit in SUITS if pair(suit) <= hand]

    def ending(score, sung, leader):
        reached = [side for side in (0, 1) if score[side] >= rules.target]
        if len(reached) == 2:
            cantes = [sum(game.cante_worth(suit) for suit, seat in sung if seat == side) for side in (0, 1)]
            reached = [side for side in (0, 1) if score[side] - cantes[side] >= rules.minimum]
            if len(reached) != 1:
                higher = rules.both_reach == "higher" and score[0] != score[1]
                reached = [score.index(max(score)) if higher else leader]
        if reached:
            return float(reached[0] == me)
        mano = game.dealer if rules.next_dealer == "rotates" else 1 - leader
        chance = odds(rules.target - score[mano], rules.target - score[1 - mano])
        return chance if mano == me else 1 - chance

    def scored(score, seat, points):
        return (score[0], score[1] + points) if seat else (score[0] + points, score[1])

    def turn(hands, leader, table, score, sung, stock, low, high):
        seat = (leader + len(table)) % 2
        cards = sorted(hands[seat]) if stock else legal(hands[seat], table)
        return pick(seat, cards, partial(after, hands, leader, table, score, sung, stock), low, high)

    def after(hands, leader, table, score, sung, stock, card, low, high):
        hands, table = (hands[0] - {card}, hands[1] - {card}), (*table, card)
        if len(table) == 1:
            return turn(hands, leader, table, score, sung, stock, low, high)
        place, points = taken(table)
        winner = (leader + place) % 2
        score = scored(score, winner, points + (0 if hands[winner] else rules.ultimas))
        if game.vueltas and score[winner] >= rules.target:
            return float(winner == me)
        if not hands[winner]:
            return ending(score, sung, winner)
        if not stock:
            return declare(winner, score, sung, rules.sing_in_arrastre, hands, low, high)
        ours, theirs, pinta = hands[winner] | {stock}, hands[1 - winner], game.pinta
        draws = [(ours, theirs | {pinta})]
        allowed = {"never": False, "scoring": number(pinta) in (1, 3, 12, 10, 11), "any": True}[rules.swap_seven]
        if allowed and seven in hands[winner]:
            draws.append((ours ^ {seven, pinta}, theirs | {seven}))
        by_seat = [drawn[::-1] if winner else drawn for drawn in draws]
        return pick(winner, by_seat, partial(declare, winner, score, sung, True), low, high)

    @cache
    def declare(seat, score, sung, may, hands, low, high):
        if may and rules.tute and (of_number(12) <= hands[seat] or of_number(10) <= hands[seat]):
            return float(seat == me)
        suits = [suit for suit in pairs(hands[seat]) if may and (suit, seat) not in sung]
        if not suits:
            return turn(hands, seat, (), score, sung, None, low, high)
        most = min(len(suits), 1 if rules.cantes_per_trick == "one" else 4)
        choices = [chosen for size in range(most, -1, -1) for chosen in combinations(suits, size)]
        return pick(seat, choices, partial(sing, hands, seat, score, sung), low, high)

    def sing(hands, seat, score, sung, suits, low, high):
        score = scored(score, seat, sum(map(game.cante_worth, suits)))
        if game.vueltas and score[seat] >= rules.target:
            return float(seat == me)
        return turn(hands, seat, (), score, sung | {(suit, seat) for suit in suits}, None, low, high)

    mine, theirs = frozenset(game.hands[me]), frozenset(game.hands[1 - me] | set(game.stock))
    stocks, found = sorted(theirs - game.shown[1 - me]), dict.fromkeys(game.legal(), 0.0)
    so_far = game.leader, tuple(game.table), tuple(game.score), frozenset(game.sung.items())
    for stock in stocks:
        hands = (theirs - {stock}, mine) if me else (mine, theirs - {stock})
        for card in found:
            found[card] += after(hands, *so_far, stock, card, 0.0, 1.0) / len(stocks)
        declare.cache_clear()
    return found
