"""`simulate --column` and `--when`, against the model's words and against `measure`; and sets as arrays."""

import io
import json
import random
import re
from pathlib import Path

import model
import numpy as np
import pandas as pd
import pytest
from model.records import Recorded
from random_tables import random_options

import guinote
from guinote import InputError, measure
from guinote.analysis.commands.simulate import rows, simulation as command
from guinote.engine.compiler.syntax import Kind
from guinote.engine.compiler.words import WORDS

MATCH = ("counter", "random")
SOME = {"hand": "hand", "top": "highest(table)", "edge": "our_points - their_points", "took": "takes_trick"}


def plays(*sides, **options):
    return guinote.simulate(*(sides or MATCH), level="play", **{"games": 40, "jobs": 1} | options)


def as_names(sets):
    return [{guinote.CARDS[card] for card in np.flatnonzero(row)} for row in guinote.card_array(sets)]


@pytest.mark.parametrize("seed", range(2))
def test_every_word_is_the_models(seed, folder):
    words = {name: word.kind for name, word in WORDS.items() if name != "cante"}
    words |= dict.fromkeys(["next_hand", "card"], Kind.SET) | dict.fromkeys(["takes_trick", "wins_game"], Kind.TRUTH)
    rules = random_options(random.Random(seed))
    frame = plays(columns={f"_{name}": name for name in words}, rules=rules, games=6, records="games.jsonl")
    found = {name: (as_names if kind is Kind.SET else list)(frame[f"_{name}"]) for name, kind in words.items()}
    assert found.pop("card") == [{card} for card in frame.card]
    assert found.pop("takes_trick") == list(frame.trick_winner % 2 == frame.side)
    assert found.pop("wins_game") == list(frame.won)

    expected = {name: [] for name in found}
    for record in map(json.loads, Path("games.jsonl").read_text().splitlines()):
        game = model.Game(model.make_rules(**record["rules"]))
        for deal in record["deals"]:
            game.deal(deal["hands"], deal["stock"], deal["pinta"])
            for trick in deal["tricks"]:
                for card in trick["cards"]:
                    view, after = model.View(game), set(game.hands[(game.to_play + 1) % len(game.hands)])
                    for name, values in expected.items():
                        value = (
                            after if name == "next_hand" else getattr(view if hasattr(view, name) else game.rules, name)
                        )
                        values.append(value if isinstance(value, int) else set(value))
                    game.play(card, Recorded(trick))
    assert found == expected


@pytest.mark.parametrize("expression", ["takes_trick", "count(unseen & suits_of(card))"])
def test_a_columns_mean_is_what_measure_says(expression):
    when, shared = "leading and arrastre and card & aces & plain", {"rules": "aragon", "games": 3000, "seed": 2}
    frame = plays("casual", "casual", columns={"x": expression}, when=when, **shared)
    measured = measure(expression, when=when, policy="casual", jobs=1, **shared)
    assert (measured.mean.value, measured.arises.value) == pytest.approx((frame.x.mean(), len(frame) / 3000))


@pytest.mark.parametrize(
    "sides", [("expert+random", "casual"), (guinote.batched(lambda v: v.random(v.legal)), "casual")]
)
def test_when_keeps_just_those_rows_of_the_same_games(sides):
    plain, whole = plays(*sides), plays(*sides, columns=SOME)
    assert tuple(plain) == rows.PLAY_COLUMNS and whole.drop(columns=[*SOME]).equals(plain)
    assert whole[[*SOME]].dtypes.tolist() == [np.int64, np.int64, np.int64, bool]
    kept = plays(*sides, columns=SOME, when="last and card & trumps")
    assert 0 < len(kept) < len(whole) and kept.equals(whole.query("position == 4 and is_trump").reset_index(drop=True))
    assert (kept.attrs["when"], kept.attrs["columns"]) == ("last and card & trumps", SOME)


def test_sets_follow_the_figures():
    frame = plays(columns=["hand", "sotas", "chosen=card"], rules={"figures": "caballo"}, games=2)
    assert as_names(frame.sotas)[0] == {"11o", "11c", "11e", "11b"}
    assert as_names(frame.chosen) == as_names(frame.card) == [{card} for card in frame.card]
    assert guinote.card_array(frame.hand)[np.arange(len(frame)), frame.card.cat.codes].all()


@pytest.mark.parametrize("when", ["trick < 3", "count(hand & trumps) > 5", "false"])
def test_every_format_holds_the_same_rows_however_few(when, cli, folder):
    frame = plays(columns=SOME, when=when, games=1100)
    flags = ["simulate", *MATCH, "--level", "play", "--when", when, "--jobs", 1]
    flags += ["--games", 30 if when == "trick < 3" else 1100]
    flags += [f"--column={name}={text}" for name, text in SOME.items()]
    if when == "trick < 3":
        frame = frame[frame.game < 30]
    for name in ("rows.csv", "rows.parquet"):
        assert cli(*flags, "--out", name, "--json").json()["columns"] == SOME
    printed = pd.DataFrame(cli(*flags, "--json").json()["rows"], columns=frame.columns)
    assert cli(*flags).out == Path("rows.csv").read_text()
    for read in (pd.read_csv("rows.csv"), pd.read_parquet("rows.parquet"), printed):
        assert [*read] == [*frame]
        assert all(list(read[name]) == list(frame[name]) for name in ("game", "card", "rule", "edge", "took"))
        assert all(as_names(read[name]) == as_names(frame[name]) for name in ("hand", "top"))
    assert all(re.fullmatch(r"(\d+[oceb] ?)+", hand) for hand in [*pd.read_csv("rows.csv").hand, *printed.hand])


def test_a_columns_name_stays_text_in_a_spreadsheet(cli):
    flags = "--level", "play", "--games", 1, "--column", '@a, "ñ"=trick == 3', "--column", "arrastre_trumps=hand"
    assert [*pd.read_csv(io.StringIO(cli("simulate", *MATCH, *flags).out))][-2:] == ['\'@a, "ñ"', "arrastre_trumps"]


def test_a_frame_is_refused_by_the_rows_that_when_keeps(monkeypatch):
    monkeypatch.setattr(command, "free_bytes", lambda: 200_000)
    assert len(plays(when="trick == 1 and leading and not vueltas", games=300)) == 300
    with pytest.raises(InputError, match="would not fit in memory"):
        plays(when="leading", games=300)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--column", "x=hnd"], "column 'x'.*Did you mean 'hand'?"),
        (["--column", "trick == 3"], "Write NAME=EXPR"),
        (["--column", "trick >= 3"], "Write NAME=EXPR"),
        (["--column", "=hand"], "cannot be a column's name"),
        (["--column", "a\nb=hand"], "cannot be a column's name"),
        (["--column", "x="], "column 'x'"),
        (["--column", "x=cante"], "column 'x'.*cante"),
        (["--column", "won=takes_trick"], "already a column 'won'"),
        (["--column", "x=hand", "--column", "x=legal"], "already a column 'x'"),
        ([f"--column=x{n}=hand" for n in range(201)], "more than 200"),
        (["--when", "count(hand)"], "when"),
        (["--when", "leading", "--level", "seat"], "Add --level play"),
    ],
)
def test_bad_input_writes_nothing(flags, message, cli, folder):
    level = [] if "--level" in flags else ["--level", "play"]
    assert re.search(message, cli("simulate", *MATCH, *level, "--out", "rows.csv", *flags).refusal(), re.S)
    assert not list(folder.iterdir())


@pytest.mark.parametrize(
    "sets",
    [
        ["2o 1b", "", None],
        ["2O, as de bastos", " ", np.nan],
        [1 | 1 << 39, 0, None],
        pd.array([1 | 1 << 39, 0, None], "Int64"),
        pd.Categorical(["1b 2o", "", None]),
        [{"2o", "1b"}, (), None],
    ],
)
def test_card_array_reads_sets_in_any_form(sets):
    assert as_names(sets) == [{"2o", "1b"}, set(), set()]


@pytest.mark.parametrize(
    ("sets", "message"),
    [
        (["1o", "1o 8c"], "row 1: '8c' is not a card"),
        ([0, -1], "row 1: -1 is not a set"),
        ([2**40], "is not a set"),
        ([0.5], "is not a set"),
        ([True], "row 0"),
        ("1o 3o", "one column"),
        (pd.DataFrame({"hand": [1]}), "one column"),
    ],
)
def test_card_array_refuses_what_is_no_set(sets, message):
    with pytest.raises(InputError, match=message):
        guinote.card_array(sets)


@pytest.mark.parametrize("kind", ["float32", "Float32", "float16", "int32", "uint32[pyarrow]"])
def test_card_array_refuses_a_column_too_narrow_for_forty_cards(kind):
    with pytest.raises(InputError, match="cannot hold sets of 40 cards"):
        guinote.card_array(pd.Series([1, 2], dtype=kind))


def test_two_columns_of_one_text_draw_apart():
    coins = {"first": "chance(0.5)", "second": "chance(0.5)"}
    frame = guinote.simulate("casual", "casual", level="play", games=50, when="chance(0.5)", columns=coins)
    assert [frame["first"].mean(), (frame["first"] == frame.second).mean()] == pytest.approx([0.5, 0.5], abs=0.06)
