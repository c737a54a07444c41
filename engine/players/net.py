"""The player whose net picks a card wherever its rules do not. It runs inside the kernel, like a rule list."""

from functools import cache

from guinote.engine.compiler.syntax import Strategy
from guinote.engine.errors import warn
from guinote.engine.game.rules import Rules
from guinote.engine.kernel.opcodes import BY_NET
from guinote.engine.messages import message
from guinote.engine.players.interface import Player
from guinote.engine.policy.naming import side
from guinote.engine.policy.policy import Policy

_UNLEARNT = message(
    "{name} was not trained with {settings:list}. It plays legal cards there, but perhaps badly: "
    "`guinote train --from` can teach it."
)
_NOT_MASTER = message("This answer is for expert, since master has not learnt to play with {settings:list}.")


class NetPlayer(Player):
    @classmethod
    def plays(cls, policy: Policy) -> bool:
        return bool(policy._strategy.nets)

    @property
    def usual_games(self) -> int:
        return 100_000

    @property
    def reasons(self) -> dict[int, str]:
        return super().reasons | {BY_NET: f"(net: {self.strategy.nets[0].net.name})"}

    def blind_to(self, word: str) -> bool:
        return False

    def check(self, rules: Rules) -> None:
        super().check(rules)
        if unlearnt := self.strategy.unlearnt(rules):
            warn(_UNLEARNT(name=self.strategy.nets[0].net.name, settings=unlearnt))


def default_policy(*tables: Rules, quiet: bool = False) -> str:
    """Who plays where the user names nobody: `master` if it has learnt all these rules, else `expert`, with a note."""
    unlearnt = dict.fromkeys(each for rules in tables for each in _master().unlearnt(rules))
    if unlearnt and not quiet:
        warn(_NOT_MASTER(settings=list(unlearnt)))
    return "expert" if unlearnt else "master"


@cache
def _master() -> Strategy:
    return side("master").policies[0]._strategy
