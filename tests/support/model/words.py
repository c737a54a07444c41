"""The words of the policy language: one property, or method, a word."""

from functools import cached_property

from .cards import DECK, SUITS, beats, of_number, of_suit, pair, points, strength, suit, trick_winner
from .rules import partner_winning


def union(sets):
    return set().union(*sets)


class View:
    """What one seat knows. `peek` is False, "partner" or True; `forgotten` are played cards that slipped its mind."""

    aces, threes, reyes, sotas, caballos, sevens = (of_number(number) for number in (1, 3, 12, 10, 11, 7))
    brescas = of_number(1, 3)
    faces = of_number(12, 10, 11)
    blanks = of_number(2, 4, 5, 6, 7)

    def __init__(self, game, seat=None, memory="full", peek=False, sings=True, forgotten=frozenset(), counts=True):
        self.game, self.rules = game, game.rules
        self.seat = game.to_play if seat is None else seat
        self.memory, self.peek, self.sings, self.forgotten = memory, peek, sings, forgotten
        self.next = (self.seat + 1) % self.rules.players
        self.previous = (self.seat - 1) % self.rules.players
        self.partner = (self.seat + 2) % 4 if self.rules.players == 4 else None

        self.trumps = of_suit(game.trump)
        self.plain = DECK - self.trumps
        self.loads = self.brescas & self.plain
        self.pihicas = self.blanks & self.trumps
        self.hand = set(game.hands[self.seat])
        self.table = set(game.table)
        self.best = {game.table[trick_winner(game.table, game.trump)]} if game.table else set()
        self.led = of_suit(suit(game.table[0])) if game.table else set()
        self.pinta = {game.pinta} if game.pinta else set()
        self.sung = union(pair(letter) for letter in game.sung)

        self.trick = game.trick
        self.position = len(game.table) + 1
        self.tricks_left = len(DECK) // self.rules.players - game.trick + 1
        self.draws_left = max(0, game.draws - game.trick + 1)
        score = list(game.score if counts else game.carried)
        for letter, singer in () if counts else game.sung.items():
            score[singer % 2] += game.cante_worth(letter)
        self.our_points, self.their_points = score[self.seat % 2], score[1 - self.seat % 2]
        self.arrastre, self.vueltas = game.arrastre, game.vueltas
        self.leading, self.last = self.position == 1, self.position == self.rules.players
        self.partner_winning = partner_winning(game.table, game.trump, self.rules)
        self.rival_winning = bool(game.table) and not self.partner_winning
        self.partner_safe = self.partner_winning and (self.last or (self.best <= self.trumps and not self.arrastre))
        self.our_need, self.their_need = (
            max(self.rules.target - own, 0) for own in (self.our_points, self.their_points)
        )
        self.can_swap = game.can_swap(self.seat)

    @cached_property
    def legal(self):
        return self.game.legal()

    @cached_property
    def winners(self):
        return {card for card in self.legal if all(beats(card, best, self.game.trump) for best in self.best)}

    @cached_property
    def pairs(self):
        if not self.sings or (self.arrastre and not self.rules.sing_in_arrastre):
            return set()
        return union(pair(letter) for letter in self.game.unsung_pairs(self.seat))

    @cached_property
    def halves(self):
        unsung = (self.hand & (self.reyes | self.sotas)) - self.sung
        return {card for card in unsung if pair(suit(card)) - {card} <= self.unseen | self.pinta}

    spare = property(lambda self: self.hand - self.trumps - self.brescas - self.pairs)
    lone = property(lambda self: union(cards for cards in self._by_suit(self.hand & self.plain) if len(cards) == 1))
    top_trump = property(lambda self: self.highest(self.hand & self.trumps))
    short_suit = property(lambda self: self.shortest(self.hand & self.plain))
    long_suit = property(lambda self: self.longest(self.hand & self.plain))
    ace_suits = property(lambda self: self.suits_of(self.hand & self.aces) - self.trumps)
    blank_suits = property(lambda self: self.plain - self.suits_of(self.hand - self.blanks))

    def _last_led(self, seats):
        suits = [letter for seat, letter in self.game.leads if seat in seats]
        return of_suit(suits[-1]) if suits else set()

    @cached_property
    def partner_led(self):
        return self._last_led({self.partner})

    @cached_property
    def their_led(self):
        return self._last_led({self.next, self.previous})

    @cached_property
    def remembered(self):
        kept = {"none": set(), "trumps": self.trumps, "brescas": self.trumps | self.brescas}.get(self.memory, DECK)
        return (set(self.game.played) & kept) - self.forgotten

    @cached_property
    def unseen(self):
        return DECK - self.hand - self.table - self.pinta - self.remembered

    def _played(self, seat):
        return {card for player, card, _ in self.game.plays if player == seat} & (self.remembered | self.table)

    my_played = property(lambda self: self._played(self.seat))
    next_played = property(lambda self: self._played(self.next))
    partner_played = property(lambda self: self._played(self.partner))
    previous_played = property(lambda self: self._played(self.previous))
    last_trick = property(lambda self: set(self.game.played[-self.rules.players :]))

    @cached_property
    def partner_threw(self):
        plays = [(card, led) for seat, card, led in self.game.plays if seat == self.partner]
        return set([card for card, led in plays if suit(card) not in (led, self.game.trump)][-1:])

    @cached_property
    def masters(self):
        rivals = self.unseen | self.table
        return {c for c in self.hand if not any(suit(r) == suit(c) and strength(r) > strength(c) for r in rivals)}

    def _sees(self, seat):
        return self.peek is True or (self.peek == "partner" and seat == self.partner)

    def holds(self, seat):
        if seat is None:
            return set()
        if self._sees(seat):
            return set(self.game.hands[seat])
        return set(self.game.shown[seat]) if self.memory == "full" else set()

    def lacks(self, seat):
        if seat is None:
            return set(DECK)
        if self._sees(seat):
            return DECK - self.game.hands[seat]
        others = set(range(self.rules.players)) - {seat, self.seat}
        denied = self.game.denied[seat] if self.memory == "full" else set()
        return (DECK - self.unseen) | denied | union(self.holds(other) for other in others)

    next_holds = property(lambda self: self.holds(self.next))
    partner_holds = property(lambda self: self.holds(self.partner))
    previous_holds = property(lambda self: self.holds(self.previous))
    next_lacks = property(lambda self: self.lacks(self.next))
    partner_lacks = property(lambda self: self.lacks(self.partner))
    previous_lacks = property(lambda self: self.lacks(self.previous))

    def _hands_to_fear(self):
        players = self.rules.players
        to_come = [(self.seat + step) % players for step in range(1, players - self.position + 1)]
        return [DECK - self.lacks(seat) for seat in to_come if seat % 2 != self.seat % 2]

    @cached_property
    def threats(self):
        return union(self._hands_to_fear())

    @cached_property
    def ruffed(self):
        hands = self._hands_to_fear() if self.arrastre else []
        return union(self.plain - self.suits_of(hand) for hand in hands if hand & self.trumps)

    @cached_property
    def sure(self):
        return {card for card in self.winners if not any(beats(t, card, self.game.trump) for t in self.threats)}

    @cached_property
    def enough(self):
        return {card for card in self.winners if self.points(self.table | {card}) >= self.our_need}

    def _suit_order(self, letter):
        return letter == self.game.trump, SUITS.index(letter)

    def _order(self, card):
        return strength(card), self._suit_order(suit(card))

    def lowest(self, some):
        return set(sorted(some, key=self._order)[:1])

    def highest(self, some):
        return set(sorted(some, key=self._order)[-1:])

    def cheapest(self, some):
        return self.lowest(some - self.trumps or some)

    def suits_of(self, some):
        return union(of_suit(suit(card)) for card in some)

    def _by_suit(self, some):
        return [some & of_suit(letter) for letter in sorted({suit(card) for card in some}, key=self._suit_order)]

    def shortest(self, some):
        return min(self._by_suit(some), key=len, default=set())

    def longest(self, some):
        return max(self._by_suit(some), key=len, default=set())

    def below(self, some):
        return {c for c in DECK if any(suit(c) == suit(other) and strength(c) < strength(other) for other in some)}

    def mates(self, some):
        return union(pair(suit(card)) - {card} for card in some & (self.reyes | self.sotas))

    def count(self, some):
        return len(some)

    def points(self, some):
        return points(some, self.rules)
