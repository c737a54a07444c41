"""Counter-based random numbers (SplitMix64): pure functions of a key, so that no game depends on any other."""

from guinote.engine.game.card_sets import ALL_CARDS, CardSet, count, from_nth, lowest
from guinote.engine.kernel.jit.linking import inline

# SplitMix64's constants, as signed numbers: numba would mix unsigned ones into floats.
_GOLDEN, _FIRST, _SECOND = (n - 2**64 for n in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB))

# What a deal's key is drawn on for, above the 48 bits that tell draws of one kind apart.
FOR_SHUFFLE, FOR_POLICY, FOR_FORGETTING, FOR_SEARCH, FOR_EXPLORING = (purpose << 48 for purpose in range(1, 6))


@inline
def top_bits(word: int, how_many: int) -> int:
    return word >> 64 - how_many & (1 << how_many) - 1


@inline
def draw(key: int, which: int) -> int:
    """64 random bits, which can serve as a key in turn."""
    z = key + (which + 1) * _GOLDEN
    z = (z ^ top_bits(z, 34)) * _FIRST
    z = (z ^ top_bits(z, 37)) * _SECOND
    return z ^ top_bits(z, 33)


@inline
def digest(word: int) -> int:
    """Fifteen bits that depend on all of a word."""
    return top_bits(word * _FIRST, 15)


@inline
def below(word: int, limit: int) -> int:
    """A number from 0 up to a small `limit`, from a random word."""
    return top_bits(word, 32) * (limit & 63) >> 32


@inline
def deal_key(seed: int, game: int, deal: int) -> int:
    return draw(draw(draw(seed, 0), game) ^ draw(seed, 1), deal)


@inline
def any_one(cards: CardSet, most: int, word: int) -> CardSet:
    """One of at `most` so many cards, by a random word."""
    return lowest(from_nth(cards, below(word, count(cards)), most - 1))


@inline
def forgotten(key: int, seat: int, rate: int) -> CardSet:
    """Each card with a probability of `rate` in 2**16: its binary digits say how to combine even chances."""
    cards = key & 0
    for digit in range(16):
        coins = draw(key, FOR_FORGETTING + 16 * seat + digit)
        cards = cards | coins if rate >> digit & 1 else cards & coins
    return (cards | -(rate >> 16)) & ALL_CARDS
