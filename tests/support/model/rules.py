"""The options, and what may be played in the arrastre."""

from types import SimpleNamespace

from .cards import beats, suit, trick_winner

BASIC = {
    "players": 4,
    "hand_size": 6,
    "arrastre": True,
    "must_beat": False,
    "partner_exempt": False,
    "undertrump": True,
    "swap_seven": "never",
    "partner_sings": True,
    "cantes_per_trick": "all",
    "sing_in_arrastre": True,
    "tute": False,
    "veinte": 20,
    "cuarenta": 40,
    "ultimas": 10,
    "card_points": (11, 10, 4, 3, 2),
    "target": 101,
    "both_reach": "ultimas",
    "minimum": 0,
    "next_dealer": "rotates",
    "games_per_coto": 3,
    "cotos_to_win": 2,
}
ARAGON = BASIC | {
    "must_beat": True,
    "partner_exempt": True,
    "undertrump": False,
    "swap_seven": "scoring",
    "next_dealer": "last_trick",
}
FOURNIER = ARAGON | {
    "hand_size": 10,
    "partner_exempt": False,
    "swap_seven": "never",
    "cantes_per_trick": "one",
    "tute": True,
    "both_reach": "higher",
    "next_dealer": "vueltas",
}
PRESETS = {"basic": BASIC, "aragon": ARAGON, "fournier": FOURNIER}


def make_rules(preset="basic", **options):
    assert options.keys() <= BASIC.keys()
    return SimpleNamespace(**PRESETS[preset] | options)


def partner_winning(trick, trump, rules):
    return rules.players == 4 and len(trick) >= 2 and trick_winner(trick, trump) == len(trick) - 2


def legal_cards(hand, trick, trump, rules):
    """What `hand` may play to `trick` once nothing is left to draw."""
    hand = set(hand)
    if not trick or not rules.arrastre:
        return hand
    exempt = rules.partner_exempt and partner_winning(trick, trump, rules)
    best = trick[trick_winner(trick, trump)]
    takers = {card for card in hand if beats(card, best, trump)}
    following = {card for card in hand if suit(card) == suit(trick[0])}
    trumps = {card for card in hand if suit(card) == trump}
    if following:
        if rules.must_beat and not exempt and following & takers:
            return following & takers
        return following
    if exempt or not trumps:
        return hand
    if takers:
        return takers if rules.must_beat else trumps
    return trumps if rules.undertrump else hand
