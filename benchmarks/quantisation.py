"""What a net loses by playing in integers: python benchmarks/quantisation.py [POLICY [PLAYERS [GAMES]]]. Needs PyTorch.

The floats play in PyTorch, on the inputs that the kernel tapes, against the integers on duplicate deals.
"""

import sys

import numpy as np
import torch

from guinote import Policy, Rules
from guinote.analysis.commands.train.model import ENCODING, SEATING, acted, laid_out, quantised, weights_of
from guinote.analysis.commands.train.ppo import observed
from guinote.analysis.commands.train.self_play import net_in_training
from guinote.analysis.stats.samples import Sample
from guinote.engine.compiler.recipe import Recipe
from guinote.engine.kernel import layout as at
from guinote.engine.kernel.net import layout
from guinote.engine.kernel.net.symmetry import unsorted_card
from guinote.engine.kernel.opcodes import BY_PYTHON
from guinote.engine.play.driver import WIDTH, Dealer
from guinote.engine.play.state import StateBatch
from guinote.engine.policy.naming import side
from guinote.engine.table import Table, new_dealer


def _duel(policy: str, rules: Rules, games: int) -> tuple[Sample, float]:
    """Side 0 plays the cards that the floats choose. Also, how often those are the integers' cards."""
    weights = weights_of(side(policy).policies[0]._strategy.net_for(rules).net)
    floats = laid_out({name: torch.from_numpy(each) for name, each in weights.items()})
    player = side(Policy(policy, "", Recipe(nets=(net_in_training(policy, quantised(weights)[0]),))))
    program = new_dealer(Table(rules, (player, player))).program
    room, seats, same = np.zeros((1 + WIDTH, layout.TAPE_SIZE), np.int64), program.nets.seats.copy(), []
    seats[:, layout.MODE] = layout.WATCHING
    watching = program._replace(nets=program.nets._replace(seats=seats, tape=room))

    def overrule(block: StateBatch) -> None:
        lanes = [] if block.declaring else block.rows_of(0)
        if not len(lanes := np.intersect1d(lanes, np.flatnonzero(np.bitwise_count(block.legal_actions()) > 1))):
            return
        room[0, 0], integers = 0, block[at.CHOICE]
        block.run(watching)
        block[at.CHOICE] = integers
        tape = room[1 : 1 + room[0, 0]]
        tape = tape[np.isin(tape[:, layout.TAPE_GAME], block.games[lanes])]
        seen, _ = observed(tape, ENCODING.shared(program.nets.settings, tape), np.zeros((len(tape), SEATING)))
        best = seen.options[np.arange(len(tape)), acted(floats, seen)[0].argmax(1).numpy()]
        cards = unsorted_card(best, block[layout.FIRST_BANK + layout.SUIT_ORDER][lanes])
        same.extend(cards & integers[lanes] != 0)
        block.choose(np.array(lanes), cards, BY_PYTHON)

    sittings = [
        {"won": Dealer(rules, program, overrule).play(1, range(games // 2), mano)["winner"] == 0} for mano in (0, 1)
    ]
    return Sample.of(games // 2, sittings), float(np.mean(same))


def agreement(policy: str, rules: Rules, games: int) -> float:
    """The share of choices in which the floats and the integers play the same card."""
    return _duel(policy, rules, games)[1]


def main(policy: str = "master", players: str = "4", games: str = "100000") -> None:
    sample, same = _duel(policy, Rules.preset("aragon", players=players), int(games))
    won = sample.rate("won").estimate()
    print(f"The floats win {won.value:.2%} ({won.low:.2%} to {won.high:.2%}). The same card: {same:.1%}.")


if __name__ == "__main__":
    main(*sys.argv[1:])
