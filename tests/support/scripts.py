"""Records of positions set up by hand."""

import model


def scripted(hands, tricks, pinta="12o", stock="", **options):
    """A record that seat 0 leads. Hands and stock begin as given, and are filled up with the weakest cards left."""
    rules = model.make_rules(**{"preset": "aragon"} | options)
    hands, stock = [hand.split() for hand in hands], stock.split()
    rest = sorted(model.DECK.difference(*hands, stock, [pinta]), key=lambda card: (model.points([card], rules), card))
    for hand in hands:
        hand += [rest.pop(0) for _ in range(rules.hand_size - len(hand))]
    tricks = [trick | {"cards": trick["cards"].split()} for trick in tricks]
    deal = {"dealer": rules.players - 1, "pinta": pinta, "hands": hands, "stock": stock + rest, "tricks": tricks}
    return {"rules": {"preset": "aragon"} | options, "deals": [deal]}


def sings(seat, *suits):
    return {"cantes": [{"seat": seat, "suit": suit} for suit in suits]}
