"""What a player can tell at a glance about a turn: the conditions by which `spot` looks for exceptions."""

from functools import reduce
from typing import NamedTuple

from guinote.engine.messages import Message, message


class Feature(NamedTuple):
    """A condition of the language and its opposite, each with its words."""

    holds: str
    said: Message
    fails: str
    denied: Message


def _threshold(number: str, most: int, few: Message, many: Message) -> Feature:
    return Feature(f"{number} <= {most}", few(most=most), f"{number} > {most}", many(most=most, least=most + 1))


def _none(number: str, none: Message, some: Message) -> Feature:
    return Feature(f"{number} == 0", none, f"{number} > 0", some)


def _truth(word: str, said: Message, denied: Message) -> Feature:
    return Feature(word, said, f"not {word}", denied)


_HELD, _OUT = "count(hand & trumps)", "count(unseen & trumps)"
_TRICK = message("it is one of the first {most} tricks"), message("it is trick {least} or later")
_LEFT = message("at most {most} tricks are left"), message("more than {most} tricks are left")
_DRAWS = message("at most {most} draws are left"), message("more than {most} draws are left")
_TABLE = (
    message("there are at most {most} points on the table"),
    message("there are {least} points or more on the table"),
)
_TRUMPS_OUT = message("at most {most} trumps are out"), message("{least} or more trumps are out")
_MANY_TRUMPS = message("you hold {least} or more trumps")
_OURS = message("your side needs at most {most} points"), message("your side needs more than {most} points")
_THEIRS = message("the rivals need at most {most} points"), message("the rivals need more than {most} points")

# Of two that split some spots alike, the earlier is used.
FEATURES = (
    _truth("vueltas", message("it is the vueltas"), message("it is the first deal")),
    _truth("arrastre", message("it is the arrastre"), message("there are cards to draw")),
    _truth("leading", message("you lead"), message("you do not lead")),
    _truth("last", message("you play last"), message("you do not play last")),
    Feature("position == 2", message("you play second"), "position != 2", message("you do not play second")),
    Feature("position == 3", message("you play third"), "position != 3", message("you do not play third")),
    _truth("partner_winning", message("your partner holds the trick"), message("your partner does not hold the trick")),
    _none("points(table)", message("there are no points on the table"), message("there are points on the table")),
    *(_threshold("points(table)", most, *_TABLE) for most in (9, 4, 19)),
    _none(_HELD, message("you hold no trump"), message("you hold a trump")),
    _threshold(_HELD, 1, message("you hold at most one trump"), _MANY_TRUMPS),
    *(_threshold(_HELD, most, message("you hold at most {most} trumps"), _MANY_TRUMPS) for most in (2, 3)),
    Feature("trick == 1", message("it is the first trick"), "trick > 1", message("it is not the first trick")),
    Feature("draws_left == 1", message("it is the last draw"), "draws_left != 1", message("it is not the last draw")),
    *(_threshold("trick", most, *_TRICK) for most in (2, 4)),
    *(_threshold("tricks_left", most, *_LEFT) for most in (2, 3, 4)),
    _threshold("draws_left", 5, *_DRAWS),
    _none(_OUT, message("no trump is out"), message("a trump is still out")),
    *(_threshold(_OUT, most, *_TRUMPS_OUT) for most in (2, 4, 6)),
    *(_threshold("our_need", most, *_OURS) for most in (10, 20, 40)),
    *(_threshold("their_need", most, *_THEIRS) for most in (10, 20, 40)),
)
CONDITIONS = {text: words for each in FEATURES for text, words in (each[:2], each[2:])}
_BOTH = message("{one} and {other}")


def worded(when: str) -> Message:
    """Some of CONDITIONS that `and` joins, as a player would say them."""
    return reduce(lambda one, other: _BOTH(one=one, other=other), (CONDITIONS[each] for each in when.split(" and ")))
