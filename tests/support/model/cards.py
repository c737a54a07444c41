"""Cards are their names, such as "12o"."""

SUITS = "oceb"
NUMBERS = (2, 4, 5, 6, 7, 11, 10, 12, 3, 1)  # weakest first
DECK = frozenset(f"{number}{suit}" for number in NUMBERS for suit in SUITS)


def cards(text):
    return set(text.split())


def number(card):
    return int(card[:-1])


def suit(card):
    return card[-1]


def strength(card):
    return NUMBERS.index(number(card))


def of_suit(letter):
    return {f"{number}{letter}" for number in NUMBERS}


def of_number(*numbers):
    return {f"{number}{letter}" for number in numbers for letter in SUITS}


def pair(letter):
    return {f"12{letter}", f"10{letter}"}


def points(some, rules):
    worth = dict(zip((1, 3, 12, 10, 11), rules.card_points, strict=True))
    return sum(worth.get(number(card), 0) for card in some)


def beats(card, best, trump):
    """Whether `card` takes a trick that `best` holds."""
    if suit(card) == suit(best):
        return strength(card) > strength(best)
    return suit(card) == trump


def trick_winner(trick, trump):
    """The place in the trick of its highest trump, or else of the highest card of the suit led."""
    contenders = [card for card in trick if suit(card) == trump] or [c for c in trick if suit(c) == suit(trick[0])]
    return trick.index(max(contenders, key=strength))
