"""Cards between their real suits and the kernel's, in which trumps are always the same suit."""

from guinote.engine.game.cards import TRUMP_SUIT


def to_kernel(card: int, trump: int) -> int:
    """The kernel card for a real one, when the real suit `trump` is trumps."""
    strength, suit = divmod(card, 4)
    return 4 * strength + (TRUMP_SUIT if suit == trump else suit - (suit > trump))


def to_real(card: int, trump: int) -> int:
    """The real card for a kernel one, when the real suit `trump` is trumps."""
    strength, suit = divmod(card, 4)
    return 4 * strength + (trump if suit == TRUMP_SUIT else suit + (suit >= trump))
