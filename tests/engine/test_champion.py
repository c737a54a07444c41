"""Search guided by a net."""

import numpy as np
import pytest

import guinote
from guinote import Rules
from guinote.engine.kernel import layout as at
from guinote.engine.play.driver import Dealer
from guinote.engine.players import guided_search
from guinote.engine.players.kinds import player_of
from guinote.engine.policy.naming import side
from guinote.engine.table import Table, dealer_of, play


def gains_of_belief(monkeypatch, rules, rival, games):
    """For each search, how much nearer the truth it puts the next player's cards than chance does, by Brier score."""
    real, gains, cards = guided_search.entry(guided_search.guided_card), [], np.arange(40)

    def watched(search, belief, priors, standings, settings, game, vueltas, step, legal):
        belief.weights[:] = 0
        card = real(search, belief, priors, standings, settings, game, vueltas, step, legal)
        kept, hand = np.argmax(belief.weights.cumsum() >= 128) + 1, at.HAND + (step + 1) % rules.players
        if belief.weights[:kept].sum() == 128 and kept > 1:
            held, truth = belief.pool[hand - at.PACK, :, None] >> cards & 1, game[hand] >> cards & 1
            believed = np.average(held[:kept], 0, belief.weights[:kept])
            by_chance = held[kept:][belief.weights[kept:] > 0].mean(0)  # the rest of the pool is as it was drawn
            gains.append(np.sum((by_chance - truth) ** 2 - (believed - truth) ** 2))
        return card

    monkeypatch.setattr(guided_search, "entry", lambda _: watched)
    play(Table(rules, (side("champion:worlds=128"), side(rival))), 5, range(games))
    return gains


@pytest.mark.parametrize(
    ("options", "rival", "games"),
    [
        ({"swap_seven": "any"}, "master", 40),
        ({"players": 2}, "master", 40),
        pytest.param({"hand_size": 10}, "master", 100, marks=pytest.mark.slow),
        pytest.param({}, "expert", 200, marks=pytest.mark.slow),
    ],
)
def test_the_worlds_that_it_keeps_are_nearer_the_truth_than_chance(monkeypatch, options, rival, games):
    gains = gains_of_belief(monkeypatch, Rules.preset("aragon", **options), rival, games)
    assert np.mean(gains) > 2 * np.std(gains) / np.sqrt(len(gains))


@pytest.mark.parametrize("policy", ["champion:worlds=128", "champion:worlds=128,memory=none"])
def test_hidden_cards_never_change_its_card(policy):
    rules, player, compared = Rules.preset("aragon"), player_of(side(policy).policies[0]), []

    def watch(block):
        if block.declaring or block.deal or block.cards_played not in (13, 15, 16):
            return
        before, lanes = block.blocks.copy(), block.rows_of(0)[:12]
        player.choose(block, lanes)
        first = block.blocks[0][at.CHOICE, lanes]
        block.blocks = before.copy()
        # Two other players exchange a card that has not been shown, and the stock is shuffled away.
        one, other = (at.HAND + (block.position + ahead) % 4 for ahead in (1, 2))
        for lane in lanes:
            free = [block.blocks[0][hand, lane] & ~block.blocks[0][at.SHOWN, lane] for hand in (one, other)]
            block.blocks[0][[one, other], lane] ^= sum(cards & -cards for cards in free)
        block.blocks[0][at.PACK : at.PACK + 4] = 0
        block.blocks[0][at.PACK + 4] &= 255
        player.choose(block, lanes)
        compared.append((first == block.blocks[0][at.CHOICE, lanes]).all())
        block.blocks = before.copy()

    Dealer(rules, dealer_of(Table(rules, (side(policy), side(policy)))).program, watch).play(1, range(24), 0)
    assert compared == [True] * 3


def test_any_number_of_jobs_gives_the_same_legal_games(tmp_path):
    for jobs in (1, 2):
        guinote.simulate(
            "champion:worlds=128", "expert", rules="fournier", games=20, jobs=jobs, records=tmp_path / f"{jobs}.jsonl"
        )
    assert (tmp_path / "1.jsonl").read_bytes() == (tmp_path / "2.jsonl").read_bytes()
    assert len(guinote.replay(tmp_path / "1.jsonl")) == 20


def test_the_model_of_the_rivals_is_a_setting():
    rules = Rules.preset("aragon")
    usual, named, other = (
        play(Table(rules, (side(f"search:worlds=32{rivals}"), side("casual"))), 1, range(8))["fingerprint"].tolist()
        for rivals in ("", ",rivals=casual", ",rivals=random")
    )
    assert usual == named != other
