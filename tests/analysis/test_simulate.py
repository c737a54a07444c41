"""The rows of `simulate`, against the model's replay of the same games' records."""

import io
import json
import random
import re
import tracemalloc
from pathlib import Path

import model
import pandas as pd
import pytest
from model.records import Recorded
from random_tables import random_options

import guinote
from guinote.engine.policy.naming import Side

MATCH = ("counter+random", "casual")


def simulated(level, rules):
    sides = MATCH if rules["players"] == 4 else ("counter", "random")
    frame = guinote.simulate(*sides, level=level, rules=rules, games=15, records="games.jsonl")
    pd.testing.assert_frame_equal(frame, guinote.simulate(*sides, level=level, rules=rules, games=15))
    rows = frame.astype(object).where(frame.notna(), None).to_dict("records")
    return rows, [json.loads(line) for line in Path("games.jsonl").read_text().splitlines()]


def deals(records):
    """Each deal, with the model's game as that deal begins."""
    for number, record in enumerate(records):
        game = model.Game(model.make_rules(**record["rules"]))
        for count, deal in enumerate(record["deals"], 1):
            game.deal(deal["hands"], deal["stock"], deal["pinta"])
            yield {"game": number, "deal": count, "winner": record["winner"]}, deal, game


@pytest.fixture(params=range(4))
def rules(request, folder):
    return [{"preset": "aragon", "players": 4}, *(random_options(random.Random(n)) for n in (1, 2, 5))][request.param]


def test_a_row_a_game(rules):
    rows, records = simulated("game", rules)
    for number, (row, record) in enumerate(zip(rows, records, strict=True)):
        first = model.replay(record).results[0]
        assert list(row.items()) == [
            *{"game": number, "winner": record["winner"], "deals": len(record["deals"])}.items(),
            *zip(["points_0", "points_1", "cantes_0", "cantes_1"], first["score"] + first["cantes"], strict=True),
            *((name, first[name]) for name in ("cuarenta", "ultimas")),
        ]


def test_a_row_a_seat(rules):
    rows, records = simulated("seat", rules)
    expected = []
    for common, deal, game in deals(records):
        seats, trumps, before = range(len(game.hands)), model.View(game).trumps, [*game.score]
        held, takers, arrastre = [set(game.unsung_pairs(seat)) for seat in seats], [], [None for _ in seats]
        for trick in deal["tricks"]:
            if game.trick == game.draws + 1:
                arrastre = [set(hand) for hand in game.hands]
            for card in trick["cards"]:
                game.play(card, Recorded(trick))
            takers.append(game.leader)
            held = [held[seat].union(game.unsung_pairs(seat)) for seat in seats]
        for seat in seats:
            sung, dealt = {suit for suit, singer in game.sung.items() if singer == seat}, set(deal["hands"][seat])
            expected.append(
                {
                    **common,
                    "seat": seat,
                    "side": seat % 2,
                    "mano": seat == (deal["dealer"] + 1) % len(seats),
                    "trump": game.trump,
                    "pinta": deal["pinta"],
                    "dealt_hand": dealt,
                    "dealt_trumps": len(dealt & trumps),
                    "dealt_brescas": len(dealt & model.View.brescas),
                    "arrastre_hand": arrastre[seat],
                    "arrastre_trumps": arrastre[seat] and len(arrastre[seat] & trumps),
                    "pairs_held": len(held[seat] | sung),
                    "pairs_sung": len(sung),
                    "cuarenta_held": game.trump in held[seat] | sung,
                    "cuarenta_sung": game.trump in sung,
                    "tricks_taken": takers.count(seat),
                    "took_ultimas": len(game.played) == 40 and takers[-1] == seat,
                    "side_points": game.score[seat % 2] - before[seat % 2],
                    "won": common["winner"] == seat % 2,
                }
            )
    hands = ("dealt_hand", "arrastre_hand")
    assert [row | {name: row[name] and model.cards(row[name]) for name in hands} for row in rows] == expected


def test_a_row_a_play(rules):
    rows, records = simulated("play", rules)
    expected = []
    for common, deal, game in deals(records):
        for number, trick in enumerate(deal["tricks"], 1):
            plays = []
            for position, card in enumerate(trick["cards"], 1):
                seat = game.to_play
                plays.append({"position": position, "seat": seat, "side": seat % 2, "card": card})
                plays[-1] |= {"is_trump": card[-1] == game.trump, "arrastre": game.arrastre}
                game.play(card, Recorded(trick))
            ending = {
                "trick": number,
                "trick_winner": game.leader,
                "trick_points": model.points(trick["cards"], game.rules),
                "cante_points": sum(game.cante_worth(cante["suit"]) for cante in trick.get("cantes", [])),
                "score_0": game.score[0],
                "score_1": game.score[1],
            }
            expected += [common | play | ending | {"won": common["winner"] == play["side"]} for play in plays]
    assert [{name: value for name, value in row.items() if name != "rule"} for row in rows] == expected


def test_each_card_has_its_own_players_rule_and_partners_change_seats():
    high, low = (f'[[play]]\nname = "{picker}"\ncard = "{picker}(hand)"' for picker in ("highest", "lowest"))
    mixed = Side(tuple(map(guinote.Policy.from_toml, (high, low))))
    frame = guinote.simulate(mixed, guinote.Policy.from_toml('memory = "none"'), level="play", games=2)
    assert ["/".join(set(rules)) for _, rules in frame.groupby(["game", "seat"]).rule] == [
        *("highest", "(lowest card)", "lowest", "(lowest card)"),
        *("lowest", "(lowest card)", "highest", "(lowest card)"),
    ]


@pytest.mark.parametrize("level", ["game", "seat", "play"])
def test_files_hold_the_frame_whatever_the_jobs(level, cli, folder):
    frame = guinote.simulate(*MATCH, level=level, games=1100, seed=3, jobs=1)
    for name, read in [("rows.csv", pd.read_csv), ("rows.parquet", pd.read_parquet)]:
        about = cli("simulate", *MATCH, "--level", level, "--games", 1100, "--seed", 3, "--out", name, "--json").json()
        assert (about["games"], about["seed"], about["out"]) == (1100, 3, name)
        pd.testing.assert_frame_equal(read(name).astype(frame.dtypes), frame)
    assert pd.read_parquet("rows.parquet").attrs == frame.attrs


def test_with_no_file_the_rows_are_printed(cli):
    winners = guinote.simulate(*MATCH, games=1500).winner.tolist()
    assert pd.read_csv(io.StringIO(cli("simulate", *MATCH, "--games", 1500).out)).winner.tolist() == winners
    assert [row["winner"] for row in cli("simulate", *MATCH, "--games", 1500, "--json").json()["rows"]] == winners


def test_a_rules_name_is_no_formula_in_a_spreadsheet(folder):
    policy = guinote.Policy.from_toml('[[play]]\nname = "=1+1, \\"x\\""\ncard = "lowest(hand)"')
    guinote.simulate(policy, policy, level="play", games=1, out="rows.csv")
    assert set(pd.read_csv("rows.csv").rule) == {'\'=1+1, "x"'}


def test_points_do_not_overflow_in_an_analysts_hands():
    frame = guinote.simulate("casual", "casual", games=100)
    assert (frame.points_0**3).tolist() == [points**3 for points in frame.points_0.tolist()]


def test_streaming_takes_no_more_memory_for_more_games(folder):
    def peak(games):
        tracemalloc.start()
        guinote.simulate("casual", "casual", level="play", games=games, out="rows.parquet", jobs=1)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(60_000) < 1.5 * peak(15_000)


def test_a_frame_that_would_not_fit_is_refused(folder):
    with pytest.raises(guinote.InputError, match="would not fit in memory"):
        guinote.simulate("casual", "casual", level="play", games="10G", records="games.jsonl")
    assert not list(folder.iterdir())


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--out", "rows.xlsx"], ".csv or .parquet"),
        (["--out", "rows.csv", "--level", "sead"], "Did you mean 'seat'?"),
        (["--out", "rows.csv", "--records", "rows.csv"], ".jsonl"),
        (["--out", "rows.csv", "--jobs", "0"], "jobs"),
    ],
)
def test_bad_input_writes_nothing(flags, message, cli, folder):
    assert message in cli("simulate", "casual", "casual", *flags).refusal()
    assert not list(folder.iterdir())


def test_records_sent_to_the_standard_output_are_added_to_its_file_and_nothing_else_is(shell, folder):
    log = folder / "log"
    log.write_text("before\n")
    with log.open("a") as stream:
        done = shell("simulate", "casual", "casual", "--games", 3, "--records", "/dev/stdout", stdout=stream)
    first, *records = log.read_text().splitlines()
    assert (done.status, first, [json.loads(line)["format"] for line in records]) == (0, "before", [1, 1, 1])


def test_no_output_replaces_an_input_or_the_other_output(cli, folder):
    mine = folder / "mine.toml"
    mine.write_text('extends = "casual"')
    for link, target in [("mine.csv", "mine.toml"), ("mine.jsonl", "mine.toml"), ("rows.jsonl", "rows.csv")]:
        (folder / link).symlink_to(target)
    for files in [{"out": "mine.csv"}, {"records": "mine.jsonl"}, {"out": "rows.csv", "records": "rows.jsonl"}]:
        flags = [part for name, path in files.items() for part in (f"--{name}", path)]
        assert flags[-1] in cli("simulate", "mine.toml", "casual", "--games", 2, *flags).refusal()
        with pytest.raises(guinote.InputError, match=flags[-1]):
            guinote.simulate("mine.toml", "casual", games=2, **files)
    assert mine.read_text() == 'extends = "casual"' and not (folder / "rows.csv").exists()


def test_data_has_no_byte_order_mark_and_no_language(cli, folder):
    for language in ("en", "es"):
        said = cli("simulate", *MATCH, "--level", "play", "--games", 2, "--out", f"{language}.csv", "--lang", language)
    assert said.out.startswith("Guardado en es.csv.\ncounter+random contra casual. Partidas: 2.")
    assert (folder / "en.csv").read_bytes() == (folder / "es.csv").read_bytes()
    assert (folder / "en.csv").read_bytes().startswith(b"game,")


@pytest.mark.parametrize("level", ["seat", "play"])
def test_with_caballos_the_rows_are_those_with_sotas_but_for_the_names_of_the_two(level):
    sotas, caballos = (
        guinote.simulate(*MATCH, level=level, rules={"preset": "aragon", "figures": figures}, games=200).to_csv()
        for figures in ("sota", "caballo")
    )
    assert sotas != caballos == re.sub(r"1([01])(?=[oceb])", lambda figure: f"1{1 - int(figure[1])}", sotas)


@pytest.mark.parametrize("preset", ["aragon", "fournier"])
def test_with_the_figures_exchanged_a_game_with_caballos_is_one_with_sotas(preset, folder):
    guinote.simulate(*MATCH, rules={"preset": preset, "figures": "caballo"}, games=60, records="games.jsonl")
    exchanged = re.sub(r"1([01])(?=[oceb])", lambda figure: f"1{1 - int(figure[1])}", Path("games.jsonl").read_text())
    for record in map(json.loads, exchanged.splitlines()):
        assert record["rules"].pop("figures") == "caballo"
        game = model.replay(record)
        assert (game.winner, list(game.score)) == (record["winner"], record["score"])
