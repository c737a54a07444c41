"""Endings with open hands, by plain minimax."""

from .cards import SUITS, pair, points, trick_winner
from .rules import legal_cards


def margins(game):
    """For each legal card, the mover's side's final points minus the other's, with every cante sung and no tute."""
    rules, trump, players = game.rules, game.trump, game.rules.players

    def sing(hands, winner, sung):
        if not rules.sing_in_arrastre:
            return []
        singers = [winner, (winner + 2) % 4] if players == 4 and rules.partner_sings else [winner]
        suits = sorted(set(SUITS) - sung, key=lambda letter: (letter != trump, SUITS.index(letter)))
        held = [[letter for letter in suits if pair(letter) <= hands[seat]] for seat in singers]
        return [letter for own in held for letter in (own[:1] if rules.cantes_per_trick == "one" else own)]

    def after(card, hands, leader, table, sung):
        """What side 0 gains on side 1 from here on."""
        seat = (leader + len(table)) % players
        hands = [hand - {card} if owner == seat else hand for owner, hand in enumerate(hands)]
        table = [*table, card]
        if len(table) < players:
            return best(hands, leader, table, sung)
        winner = (leader + trick_winner(table, trump)) % players
        sign = -1 if winner % 2 else 1
        if not hands[winner]:
            return sign * (points(table, rules) + rules.ultimas)
        cantes = sing(hands, winner, sung)
        gain = points(table, rules) + sum(map(game.cante_worth, cantes))
        return sign * gain + best(hands, winner, [], sung | set(cantes))

    def best(hands, leader, table, sung):
        seat = (leader + len(table)) % players
        values = [after(card, hands, leader, table, sung) for card in legal_cards(hands[seat], table, trump, rules)]
        return min(values) if seat % 2 else max(values)

    sign = -1 if game.to_play % 2 else 1
    lead = game.score[0] - game.score[1]
    return {c: sign * (lead + after(c, game.hands, game.leader, game.table, set(game.sung))) for c in game.legal()}
