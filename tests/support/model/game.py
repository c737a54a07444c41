"""A game, one card at a time."""

from .cards import DECK, SUITS, number, of_number, pair, points, suit, trick_winner
from .rules import legal_cards


class Illegal(Exception):
    def __init__(self, kind, trick, seat):
        super().__init__(f"{kind}: trick {trick}, seat {seat}")
        self.fault = {"kind": kind, "trick": trick, "seat": seat}


class Game:
    """The state of a game, and its record so far.

    What follows a trick is up to a `voice`: `voice.swap(game)` gives a seat or None, and `voice.declare(game)`
    gives the seat that declares a tute, or None, and the cantes as (seat, suit).
    """

    def __init__(self, rules, dealer=None):
        self.rules = rules
        self.next_dealer = rules.players - 1 if dealer is None else dealer
        self.score = [0, 0]
        self.winner = None
        self.deals = []  # as in a record
        self.results = []  # for each deal that has ended: score, cantes, cuarenta, ultimas
        self.in_play = False

    def deal(self, hands, stock, pinta):
        assert not self.in_play and self.winner is None
        self.dealer = self.next_dealer
        self.hands = [set(hand) for hand in hands]
        self.stock = list(stock)
        self.trump = suit(pinta)
        self.pinta = pinta if stock else None
        self.leader = (self.dealer + 1) % self.rules.players
        self.table = []
        self.played = []
        self.carried = list(self.score)
        self.plays = []  # (seat, card, the suit led) of each card, this trick's included
        self.leads = []  # (seat, suit) of each trick taken
        self.sung = {}  # suit: seat
        self.shown = [set() for _ in hands]
        self.denied = [set() for _ in hands]  # what each seat's play has shown it not to hold
        self.trick = 1
        self.draws = (len(stock) + 1) // self.rules.players if stock else 0
        self.in_play = True
        if not stock:
            self.shown[self.dealer].add(pinta)
        hands = [sorted(hand) for hand in hands]
        self.deals.append({"dealer": self.dealer, "pinta": pinta, "hands": hands, "stock": list(stock), "tricks": []})

    def shuffle_and_deal(self, rng):
        deck = sorted(DECK)
        rng.shuffle(deck)
        players, size = self.rules.players, self.rules.hand_size
        hands = [None] * players
        for place in range(players):
            hands[(self.next_dealer + 1 + place) % players] = deck[place * size : (place + 1) * size]
        self.deal(hands, deck[players * size : -1], deck[-1])

    @property
    def vueltas(self):
        return len(self.deals) > 1

    @property
    def arrastre(self):
        return self.trick > self.draws

    @property
    def to_play(self):
        return (self.leader + len(self.table)) % self.rules.players

    def legal(self):
        hand = self.hands[self.to_play]
        return legal_cards(hand, self.table, self.trump, self.rules) if self.arrastre else set(hand)

    def winning_seats(self):
        """The winner of the last trick, then the partner."""
        return [self.leader, (self.leader + 2) % 4] if self.rules.players == 4 else [self.leader]

    def can_swap(self, seat):
        if self.pinta is None or f"7{self.trump}" not in self.hands[seat]:
            return False
        scoring = number(self.pinta) in (1, 3, 12, 10, 11)
        return {"never": False, "scoring": scoring, "any": True}[self.rules.swap_seven]

    def singers(self):
        if self.arrastre and not self.rules.sing_in_arrastre:
            return []
        return self.winning_seats() if self.rules.partner_sings else [self.leader]

    def unsung_pairs(self, seat):
        """The suits that the seat could sing, the cuarenta first."""
        suits = sorted(SUITS, key=lambda letter: letter != self.trump)
        return [letter for letter in suits if letter not in self.sung and pair(letter) <= self.hands[seat]]

    def has_tute(self, seat):
        return self.rules.tute and (of_number(12) <= self.hands[seat] or of_number(10) <= self.hands[seat])

    def cante_worth(self, letter):
        return self.rules.cuarenta if letter == self.trump else self.rules.veinte

    def play(self, card, voice):
        seat = self.to_play
        if card not in self.hands[seat]:
            raise Illegal("not held", self.trick, seat)
        if card not in self.legal():
            raise Illegal("revoke", self.trick, seat)
        if self.arrastre:
            # The seat cannot hold any card that would have made this one illegal.
            self.denied[seat] |= {
                other for other in DECK if card not in legal_cards({card, other}, self.table, self.trump, self.rules)
            }
        if not self.table:
            self.deals[-1]["tricks"].append({"cards": []})
        self.deals[-1]["tricks"][-1]["cards"].append(card)
        self.hands[seat].remove(card)
        self.shown[seat].discard(card)
        self.table.append(card)
        self.plays.append((seat, card, suit(self.table[0])))
        if len(self.table) < self.rules.players:
            return
        if self._after_trick(voice):
            self._end_deal(self.leader % 2)
        elif len(self.played) == len(DECK):
            self._end_deal(self._count())
        else:
            self.trick += 1

    def _after_trick(self, voice):
        """The four steps that follow a trick. True if its winners have won the game by one of them."""
        self._take_trick()
        if self._vueltas_won():
            return True
        if self.trick == self.draws:
            self._swap(voice.swap(self))
            self._draw()
        else:
            self._draw()
            self._swap(voice.swap(self))
        tute, cantes = voice.declare(self)
        if tute is not None:
            self._declare_tute(tute)
            return True
        self._sing(cantes)
        return self._vueltas_won()

    def _take_trick(self):
        self.leads.append((self.leader, suit(self.table[0])))
        self.leader = (self.leader + trick_winner(self.table, self.trump)) % self.rules.players
        self.played += self.table
        self.score[self.leader % 2] += points(self.table, self.rules)
        if len(self.played) == len(DECK):
            self.score[self.leader % 2] += self.rules.ultimas
        self.table = []

    def _vueltas_won(self):
        return self.vueltas and self.score[self.leader % 2] >= self.rules.target

    def _draw(self):
        if self.arrastre:
            return
        for place in range(self.rules.players):
            seat = (self.leader + place) % self.rules.players
            if self.stock:
                self.hands[seat].add(self.stock.pop(0))
            else:
                self.hands[seat].add(self.pinta)
                self.shown[seat].add(self.pinta)
                self.pinta = None

    def _swap(self, seat):
        if seat is None:
            return
        if seat not in self.winning_seats() or not self.can_swap(seat):
            raise Illegal("swap", self.trick, seat)
        seven = f"7{self.trump}"
        self.hands[seat] ^= {seven, self.pinta}
        self.shown[seat].add(self.pinta)
        self.pinta = seven
        self.deals[-1]["tricks"][-1]["swap"] = seat

    def _declare_tute(self, seat):
        if seat not in self.singers() or not self.has_tute(seat):
            raise Illegal("tute", self.trick, seat)
        self.deals[-1]["tricks"][-1]["tute"] = seat

    def _sing(self, cantes):
        have_sung = set()
        for seat, letter in cantes:
            too_many = self.rules.cantes_per_trick == "one" and seat in have_sung
            if seat not in self.singers() or letter not in self.unsung_pairs(seat) or too_many:
                raise Illegal("cante", self.trick, seat)
            have_sung.add(seat)
            self.sung[letter] = seat
            self.shown[seat] |= pair(letter)
            self.score[seat % 2] += self.cante_worth(letter)
            self.deals[-1]["tricks"][-1].setdefault("cantes", []).append({"seat": seat, "suit": letter})

    def _cante_points(self):
        return [sum(self.cante_worth(s) for s, seat in self.sung.items() if seat % 2 == side) for side in (0, 1)]

    def _count(self):
        """The side that wins when a deal has been played out, if either does."""
        reached = [side for side in (0, 1) if self.score[side] >= self.rules.target]
        if len(reached) < 2:
            return reached[0] if reached else None
        enough = [side for side in (0, 1) if self.score[side] - self._cante_points()[side] >= self.rules.minimum]
        if len(enough) == 1:
            return enough[0]
        if self.rules.both_reach == "higher" and self.score[0] != self.score[1]:
            return self.score.index(max(self.score))
        return self.leader % 2

    def _end_deal(self, winner):
        self.winner = winner
        self.in_play = False
        rotates = {"rotates": True, "last_trick": False, "vueltas": winner is not None}[self.rules.next_dealer]
        self.next_dealer = (self.dealer + 1) % self.rules.players if rotates else self.leader
        self.results.append(
            {
                "score": list(self.score),
                "cantes": self._cante_points(),
                "cuarenta": self.sung[self.trump] % 2 if self.trump in self.sung else None,
                "ultimas": self.leader % 2 if len(self.played) == len(DECK) else None,
            }
        )

    def record(self):
        ending = {} if self.winner is None else {"winner": self.winner, "score": self.score}
        return {"format": 1, "rules": vars(self.rules), "deals": self.deals, **ending}
