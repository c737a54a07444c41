"""The typed syntax tree: what a policy's text becomes once it has been read and checked."""

from dataclasses import dataclass
from enum import Enum
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from guinote.engine.game.rules import Rules
    from guinote.engine.nets.file import Net


class Kind(Enum):
    """The type of an expression."""

    SET = "a set of cards"
    NUMBER = "a number"
    TRUTH = "a truth"


@dataclass(frozen=True, eq=False)
class Expr:
    """A checked expression, with params replaced by numbers, and each `let` by one shared node.

    `op` is one of:
    - "word": `name` is in `WORDS`.
    - "call": `name` is in `FUNCTIONS`, with one set in `args`.
    - "constant": a number, or a truth (0 or 1), in `value`.
    - "chance": true with probability `value`.
    - "any": whether the set in `args` is not empty.
    - "not", "and", "or" on truths; the last two take two or more.
    - "&", "|", "without" on two sets.
    - "+", "-", "*", "<", "<=", ">", ">=" on two numbers; "==" and "!=" on two of one kind.

    `salt` tells apart the draws of each `chance` and `random` in a policy. It is 32 bits, made from the name of the
    rule or `let` and the place in it, so that dropping another rule leaves these draws as they were.
    """

    op: str
    kind: Kind
    args: tuple["Expr", ...] = ()
    name: str = ""
    value: float = 0
    salt: int = 0


@dataclass(frozen=True)
class PlayRule:
    """One `[[play]]` rule. With a `picker` it plays a candidate among `cards`; without one it avoids them."""

    name: str
    when: Expr
    cards: Expr
    picker: str | None
    salt: int = 0


@dataclass(frozen=True)
class Mind:
    """What a player remembers, sees and counts, and how often its attention fails."""

    memory: str = "full"  # none, trumps, brescas, cards or full
    forget: float = 0.0
    peek: str = "none"  # none, partner or all
    score: bool = True  # it counts the points in the tricks
    slip: float = 0.0


@dataclass(frozen=True, eq=False)
class CheckedNet:
    """A net, and the expressions of its inputs."""

    net: "Net"
    planes: tuple[Expr, ...]
    numbers: tuple[Expr, ...]
    settings: tuple[Expr, ...]


@dataclass(frozen=True, eq=False)
class Strategy:
    """All that the kernel needs of a policy, with `extends` and overrides resolved."""

    plays: tuple[PlayRule, ...]
    sing: Expr
    swap: Expr
    mind: Mind
    worlds: int = 0  # above 0, the player searches, and `plays` only plays out the sampled worlds
    rivals: str = "casual"  # the bundled policy that a searcher expects half of its rivals to be, or "same"
    nets: tuple[CheckedNet, ...] = ()  # one, or one for each kind of table
    net_declares: tuple[str, ...] = ()  # which of "swap" and "sing" are left to the net

    def net_for(self, rules: "Rules") -> CheckedNet | None:
        """The net that picks a card where no rule does, if any: the first that has learnt this table, or the nearest.

        A deal with no stock is another game, for which the order is reversed.
        """
        trained = [each for each in self.nets if each.net.header.has_learnt("players", rules.players)] or self.nets
        ordered = trained[:: -1 if rules.players * rules.hand_size == 40 else 1]
        return min(ordered, key=lambda each: sum(self._unlearnt_by(each, rules).values()), default=None)

    def unlearnt(self, rules: "Rules") -> list[str]:
        """The rules and settings that its net has not learnt, such as `target=300` and `memory=none`."""
        return list(self._unlearnt_by(checked, rules)) if (checked := self.net_for(rules)) else []

    def _unlearnt_by(self, checked: CheckedNet, rules: "Rules") -> dict[str, int]:
        header, mind = checked.net.header, self.mind
        lacking = {
            f"memory={mind.memory}": not header.has_learnt("memory", mind.memory),
            f"forget={mind.forget:g}": mind.forget and not header.has_learnt("memory", "forgets"),
            "score=false": not mind.score and not header.has_learnt("memory", "uncounted"),
            f"peek={'true' if mind.peek == 'all' else mind.peek}": mind.peek != "none",
        }
        return header.unlearnt(rules) | {setting: 1 for setting, lacks in lacking.items() if lacks}

    @property
    def sings(self) -> bool:
        """False for a player who never sings, and so has no `pairs` to protect."""
        return self.sing.op != "constant" or bool(self.sing.value)
