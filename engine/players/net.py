"""The player whose net picks a card wherever its rules do not. It runs inside the kernel, like a rule list."""

from collections.abc import Iterator

from guinote.engine.compiler.syntax import Strategy
from guinote.engine.errors import warn
from guinote.engine.game.rules import OPTIONS, Rules
from guinote.engine.inputs.options import Between, written
from guinote.engine.kernel.opcodes import BY_NET
from guinote.engine.messages import message
from guinote.engine.players.interface import Player
from guinote.engine.policy.policy import Policy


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
        if strange := list(_untrained(self.strategy, rules)):
            warn(
                message(
                    "{name} was not trained with {settings:list}. It plays legal cards there, but perhaps badly: "
                    "`guinote train --from` can teach it.",
                    name=self.strategy.nets[0].net.name,
                    settings=strange,
                )
            )


def _untrained(strategy: Strategy, rules: Rules) -> Iterator[str]:
    checked, mind = strategy.net_for(rules), strategy.mind
    assert checked
    header = checked.net.header
    for name, value in rules.to_dict().items():
        met = header.rules.get(name, [value])
        ranged = isinstance(OPTIONS[name].values, Between) and all(isinstance(each, int) for each in met)
        if not (min(met) <= value <= max(met) if ranged else value in met):
            yield f"{name}={written(getattr(rules, name))}"
    if mind.memory not in header.memories:
        yield f"memory={mind.memory}"
    if mind.forget and "forgets" not in header.memories:
        yield f"forget={mind.forget:g}"
    if not mind.score and "uncounted" not in header.memories:
        yield "score=false"
    if mind.peek != "none":
        yield f"peek={'true' if mind.peek == 'all' else mind.peek}"
