"""`slip` and `score`, and what no kind of player may know."""

import random

import model
import numpy as np
import pytest
from scipy import stats

import guinote
from guinote import InputError, Policy, Rules
from guinote.engine.kernel import layout as at
from guinote.engine.kernel.opcodes import BY_SLIP
from guinote.engine.play.deal_arrays import Deals
from guinote.engine.play.driver import Dealer
from guinote.engine.policy.naming import Side, side
from guinote.engine.policy.policy import overridden
from guinote.engine.records.format import records_of
from guinote.engine.table import Table, dealer_of, play, trace

pytestmark = pytest.mark.filterwarnings("ignore::guinote.InputWarning")

ARAGON = Rules.preset("aragon")
COUNTING = Policy.from_toml("""
[[play]]
when = "our_points + count(unseen & plain & aces) * 9 > their_points + 9"
card = "highest(hand)"
""")


def by_turn(view):
    return sorted(view.legal)[(view.our_points + view.count(view.unseen & view.brescas)) % len(view.legal)]


@guinote.batched
def by_batch(views):
    ahead = (views.our_points > views.their_points + views.count(views.unseen & views.brescas))[:, None]
    return np.where(ahead, views.highest(views.legal), views.lowest(views.legal))


KINDS = [COUNTING, "master", "search:worlds=16", "champion:worlds=128", by_turn, by_batch]
NAMES = ["rules", "net", "search", "guided", "python", "batched"]


def table_of(kind, **overrides):
    return Table(ARAGON, (Side((overridden(side(kind).policies[0], overrides),)),) * 2)


@pytest.mark.parametrize("kind", KINDS, ids=NAMES)
def test_every_kind_slips_at_that_share_of_its_turns_with_a_choice(kind):
    games = 4 if "worlds" in str(kind) else 40
    summary, played = trace(table_of(kind, slip=0.5), 1, range(games))
    choices = []
    for record in records_of(summary, played, ARAGON):
        game = model.Game(model.make_rules(**record["rules"]))
        for deal in record["deals"]:
            game.deal(deal["hands"], deal["stock"], deal["pinta"])
            for trick in deal["tricks"]:
                for card in trick["cards"]:
                    choices.append(len(game.legal()) > 1)
                    game.play(card, model.records.Recorded(trick))
    slipped, choices = played.rule[played.card >= 0] == BY_SLIP, np.array(choices)
    assert not slipped[~choices].any()
    assert stats.binomtest(int(slipped.sum()), int(choices.sum())).pvalue > 1e-4


def test_a_slip_is_any_legal_card_alike():
    played = trace(table_of("expert", slip=0.25), 1, range(8000))[1]
    deals, slipped = Deals(played, ARAGON), played.rule[:, 0] == BY_SLIP
    hands = np.take_along_axis(deals.hands[:, 0], deals.seat[:, 0], axis=1)
    ranks = np.bitwise_count(hands & (1 << played.card[:, 0].astype(np.int64)) - 1)[slipped]
    assert stats.chisquare(np.bincount(ranks, minlength=6)).pvalue > 1e-4
    assert slipped.mean() == pytest.approx(0.25, abs=0.01)


def test_slips_cost_what_they_do_in_the_plain_model():
    dice, policies = random.Random(1), [model.Policy.bundled("casual", slip=0.6), model.Policy.bundled("casual")]
    plain = [model.play_game(model.make_rules(), policies, dice, game % 4).winner == 0 for game in range(150)]
    rate = guinote.compare("casual:slip=60%", "casual", games=20_000, jobs=1).win_rate.value
    assert rate < 0.35 and stats.binomtest(sum(plain), len(plain), rate).pvalue > 1e-3


def test_the_fast_path_slips_as_a_logged_game_does():
    table = Table(ARAGON, (side("expert:slip=0.1,score=false"), side("master:slip=0.3,score=false")))
    assert (play(table, 1, range(600))["fingerprint"] == trace(table, 1, range(600))[0]["fingerprint"]).all()


def test_a_slip_is_named_as_the_reason():
    plays = guinote.simulate("casual:slip=0.5", "casual", level="play", games=20, jobs=1)
    assert set(plays[plays.rule == "(slip)"].side) == {0}
    assert "throw the lowest card" in set(plays[plays.side == 0].rule)


def test_the_settings_count_in_the_hash_only_where_they_are_used():
    hashes = [side(f"expert:{each}").hash for each in ("slip=0,score=true", "slip=0.1", "slip=0.2", "score=no")]
    assert hashes[0] == side("expert").hash and len(set(hashes)) == 4
    assert Policy.from_toml('extends = "expert"\nslip = 0.1').hash == hashes[1]
    for wrong in ("slip=2", "score=7"):
        with pytest.raises(InputError, match=wrong.partition("=")[0]):
            side(f"expert:{wrong}")


def _rearranged(columns, position, forgets):
    """Two others exchange an unshown card, the stock is lost, and the tricks hold other points, or other cards."""
    one, other = (at.HAND + (position + ahead) % 4 for ahead in (1, 2))
    hidden = [columns[hand] & ~columns[at.SHOWN] for hand in (one, other)]
    columns[[one, other]] ^= sum(cards & -cards for cards in hidden) * (hidden[0] != 0) * (hidden[1] != 0)
    columns[at.PACK : at.PACK + 4] = 0
    columns[at.PACK + 4] &= 255
    if forgets:
        old, held = columns[at.PLAYED] & ~columns[at.LAST_TRICK], columns[one]
        columns[[at.PLAYED, one]] ^= (old & -old) | (held & -held)
        moved = columns[at.TAKEN] - columns[at.TAKEN + 1]
        for first in (at.SCORE, at.TAKEN):
            columns[first] -= moved
            columns[first + 1] += moved


@pytest.mark.parametrize("forgets", [False, True], ids=["unseen", "forgotten"])
@pytest.mark.parametrize("kind", KINDS, ids=NAMES)
def test_what_a_seat_cannot_see_has_forgotten_or_does_not_count_never_changes_its_card(kind, forgets):
    dealer, same = dealer_of(table_of(kind, **({"memory": "none", "score": "false"} if forgets else {}))), []

    def card(block):
        block.run(dealer.program)
        if dealer.overrule:
            dealer.overrule(block)
        return block.actions().tolist()

    def watch(block):
        if not block.declaring and block.cards_played in (13, 15, 16):
            other = block.copy()
            _rearranged(other.blocks[0], block.position, forgets)
            same.append(card(block) == card(other))

    Dealer(ARAGON, dealer.program, watch).play(1, range(6), 0, deals=1)
    assert same == [True] * 3
