"""Reading, checking and writing records: `replay`, `show` and `simulate --records`."""

import copy
import json
import pickle
import random
import re
from pathlib import Path

import cases
import model
import pytest
from hypothesis import given, settings, strategies as st
from random_tables import random_options
from scripts import scripted, sings

import guinote
from guinote import InputError
from guinote.engine import limits

GAMES = cases.load("games")
SHORT = GAMES[-1]  # two players, and a tute after five tricks
ENDING = {"winner": 1, "score": [15, 13]}


def lines(text):
    return [json.loads(line) for line in text.splitlines()]


def jsonl(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def refusal(record):
    with pytest.raises(InputError) as error:
        guinote.replay(record)
    return str(error.value)


def test_every_stored_game_replays_to_its_ending(cli):
    done = cli("replay", cases.FOLDER / "games.jsonl", "--json")
    assert done.status == 0
    assert lines(done.out) == [{"winner": game["winner"], "score": game["score"]} for game in GAMES]


def test_every_illegal_record_is_refused_at_its_fault():
    for case in cases.load("illegal"):
        fault, message = case["fault"], refusal(case["record"])
        assert f"deal {len(case['record']['deals'])}, trick {fault['trick']}, seat {fault['seat']}:" in message
        assert fault["kind"] in message


def test_a_bad_line_does_not_stop_the_others(cli, folder):
    illegal = cases.load("illegal")[0]["record"]
    good = json.dumps(SHORT)
    Path("games.jsonl").write_text("\n".join([good, json.dumps(illegal), good[:200], good, "oops", "", good]))
    done = cli("replay", "games.jsonl", "--json")
    assert (done.status, lines(done.out)) == (2, [ENDING] * 3)
    assert re.findall(r"games.jsonl, line (\d)", done.err) == ["2", "3", "5"]
    assert "line 2, deal 1, trick 2, seat 0: 1b is not held" in done.err


def test_a_position_says_who_is_to_play_and_what():
    for case in cases.load("words"):
        game, expected = guinote.replay(case["record"]), model.replay(case["record"])
        assert game.to_dict() | {"legal": set(game.legal)} == {
            "winner": None,
            "score": expected.score,
            "to_play": expected.to_play,
            "legal": set(case["words"]["legal"].split()),
        }


def test_between_deals_nobody_is_to_play():
    game = next(game for game in GAMES if len(game["deals"]) > 1)
    first = {"rules": game["rules"], "deals": game["deals"][:1]}
    expected = {"winner": None, "score": model.replay(first).score, "to_play": None, "legal": []}
    assert guinote.replay(first).to_dict() == expected


def test_swap_then_the_cuarenta_at_once():
    record = scripted(["1e 7o 10o", "2e", "4e", "5e"], [{"cards": "1e 2e 4e 5e", "swap": 0, **sings(0, "o")}])
    assert guinote.replay(record).score == [51, 0]


def test_with_one_cante_a_trick_a_player_may_choose_the_veinte():
    tricks = [{"cards": "1e 2e 4e 5e", **sings(0, "c")}]
    record = scripted(["1e 12c 10c 12o 10o", "2e", "4e", "5e"], tricks, pinta="2o", cantes_per_trick="one")
    assert guinote.replay(record).score == [31, 0]


@pytest.mark.parametrize(
    ("hands", "declared", "options", "message"),
    [
        (
            ["", "12c 10c", "", ""],
            sings(1, "c"),
            {},
            "seat 1: cannot sing a cante in copas: the trick went to the other",
        ),
        (["12c 11c", "10c", "", ""], sings(0, "c"), {}, "does not hold that Rey and Sota"),
        (["", "", "12c 10c", ""], sings(0, "c"), {}, "seat 0: cannot sing a cante in copas: it does not hold"),
        (["", "", "12c 10c", ""], sings(2, "c"), {"partner_sings": False}, "`partner_sings`"),
        (["12c 10c", "", "", ""], sings(0, "c", "c"), {}, "sung already"),
        (["12c 10c 12b 10b", "", "", ""], sings(0, "c", "b"), {"cantes_per_trick": "one"}, "`cantes_per_trick`"),
        (["", "7o", "", ""], {"swap": 1}, {}, "seat 1: cannot swap: the trick went to the other side"),
        (["", "", "7o", ""], {"swap": 0}, {}, "does not hold the 7 of trumps"),
        (["7o", "", "", ""], {"swap": 0}, {"swap_seven": "never"}, "`swap_seven` is never"),
        (["7o", "", "", ""], {"swap": 0}, {"pinta": "2o"}, "only an As, Tres, Rey, Sota or Caballo"),
        (["10o 10c 10e 10b", "", "", ""], {"tute": 0}, {}, "no `tute`"),
        (["10o 10c 10e", "10b", "", ""], {"tute": 0}, {"tute": True}, "four Reyes or four Sotas"),
        (["10o 10c 10e 10b 12c", "", "", ""], {"tute": 0, **sings(0, "c")}, {"tute": True}, "instead of any cante"),
    ],
)
def test_a_false_declaration_is_refused(hands, declared, options, message):
    trick = ["1e", "2e", "4e", "5e"]
    hands = [f"{card} {hand}" for card, hand in zip(trick, hands, strict=True)]
    assert message in refusal(scripted(hands, [{"cards": " ".join(trick), **declared}], **options))


def test_random_declarations_are_judged_as_the_model_judges_them():
    rng, verdicts = random.Random(1), []
    for _ in range(200):
        record = copy.deepcopy({key: value for key, value in rng.choice(GAMES).items() if key in ("rules", "deals")})
        tricks = record["deals"][-1]["tricks"]
        del tricks[rng.randrange(len(tricks)) + 1 :]
        seat = rng.randrange(len(tricks[-1]["cards"]))
        tricks[-1] |= rng.choice([{"swap": seat}, sings(seat, rng.choice("oceb")), {"cantes": []}])
        try:
            game = model.replay(record)
            legal = game.deals[-1]["tricks"][-1] == {key: value for key, value in tricks[-1].items() if value != []}
        except model.Illegal:
            legal = False
        if legal:
            assert guinote.replay(record).score == game.score
        else:
            assert f"trick {len(tricks)}, seat" in refusal(record)
        verdicts.append(legal)
    assert 50 < sum(verdicts) < 150


def changed(change):
    record = copy.deepcopy(SHORT)
    change(record, record["deals"][0])
    return record


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda record, _: record.update(winner=0), "`winner` is 0, but side 1 wins"),
        (lambda record, _: record.update(score=[1, 2]), "add up to [15, 13]"),
        (lambda record, _: record.update(format=2), "reads format 1"),
        (lambda record, _: record.update(scor=1), "Did you mean 'score'?"),
        (lambda record, _: record["rules"].update(players=4), "2 hands for 4 players"),
        (lambda record, deal: record["deals"].append(deal), "deal 2: side 1 has already won"),
        (lambda _, deal: deal["tricks"].pop(), "the game is not over"),
        (lambda _, deal: deal["tricks"].append({"cards": ["6o"]}), "after the game is over"),
        (lambda _, deal: deal["tricks"][1]["cards"].pop(), "trick 2: a trick has 2 cards"),
        (lambda _, deal: deal["tricks"][-1]["cards"].pop(), "trick 5: it is not finished"),
        (lambda _, deal: deal["stock"].pop(), "the stock lacks 4c"),
        (lambda _, deal: deal["hands"][1].pop(), "seat 1 is dealt 9 cards"),
        (lambda _, deal: deal.update(pinta="6o"), "6o appears twice"),
        (lambda _, deal: deal.update(pinta="8o"), "no 8 or 9"),
        (lambda _, deal: deal.update(dealer=2), "the seats are 0 to 1"),
        (lambda _, deal: deal.pop("hands"), "missing"),
    ],
)
def test_a_broken_record_is_refused(change, message):
    assert message in refusal(changed(change))


def test_the_vueltas_must_have_the_right_dealer():
    record = copy.deepcopy(next(game for game in GAMES if len(game["deals"]) > 1))
    record["deals"][1]["dealer"] ^= 1
    assert "next_dealer" in refusal(record)


def loosely(record):
    text = json.dumps(record).replace('"11c"', '"Caballo de copas"').replace('"1o"', '"1O"').replace('"12e"', '"Re"')
    return (
        text.replace('"fournier"', '"Fournier"').replace('["7c", "7b"]', '"7c, 7b"').replace("must_beat", "must-beat")
    )


@pytest.mark.parametrize(
    "content",
    [
        f"\n{json.dumps(SHORT)}\r\n\r\n{json.dumps(SHORT)}".encode("utf-8-sig"),
        f"{json.dumps(SHORT)}\r\n{json.dumps(SHORT)}\r\n".encode("utf-16"),
        json.dumps([SHORT, SHORT]).encode(),
        json.dumps([SHORT, SHORT], indent=2).encode(),
        (json.dumps(SHORT, indent=4) * 2).encode(),
        f"{loosely(SHORT)}\n{loosely(SHORT)}".encode(),
        f"```json\n{json.dumps([SHORT, SHORT])}\n```\n".encode(),
        f"// Tuesday\n{json.dumps(SHORT)[:-1]},}}\n{json.dumps(SHORT)} // ours".encode(),
        (json.dumps(SHORT) + "\n" * 2 * limits.FILE_BYTES + json.dumps(SHORT)).encode(),
        ((json.dumps(SHORT) + "\r\n" * limits.FILE_BYTES) * 2).encode("utf-16-le"),
        (json.dumps(SHORT, indent=0).replace('"deals"', "/* ours */ deals").replace('"', "'") * 2).encode(),
    ],
    ids=[
        "blank lines",
        "utf-16",
        "array",
        "indented array",
        "indented",
        "loose names",
        "fenced",
        "notes",
        "long",
        "wide",
        "typed",
    ],
)
def test_records_as_people_save_them(content, folder):
    Path("games.json").write_bytes(content)
    assert [game.to_dict() for game in guinote.replay("games.json")] == [ENDING] * 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no record"),
        ("[]", "no record"),
        ('{"deals": [', "cut short"),
        ('{"seat": 0}', "Give it to `advise`"),
        ("{\u201cdeals\u201d: []}", "curly quotes"),
        ('{\n  "deals": []\n  "rules": 1\n}', "line 3, column 3"),
        ('{"deals":\u2060[]}', "U+2060 WORD JOINER"),
        ('{\\rtf1\\ansi\n\\{"deals": []\\}}', "Save it as plain text"),
        ('{"deals": [], "deals": []}', "given twice"),
        ("[" * 100_000, "nested too deeply"),
        ('{"winner": ' + "9" * 5000 + "}", "too many digits"),
        ('{"deals": "' + "x" * limits.FILE_BYTES + '"}', "too long"),
        ("x\n" * 100_000, "the rest are not read"),
    ],
    ids=lambda text: text[:16],
)
def test_a_file_that_is_not_records_is_refused(text, message, cli, folder):
    Path("games.jsonl").write_text(text, encoding="utf-8")
    assert message in cli("replay", "games.jsonl").refusal()


def test_flags_replace_a_records_own_rules(cli, folder):
    assert "no `tute`" in cli("replay", jsonl(folder / "game.json", [SHORT]), "--set", "tute=no").refusal()


def places(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from places(value[key], (*path, key))


SCRAPS = st.recursive(
    st.none() | st.booleans() | st.integers() | st.integers(0, 4) | st.floats() | st.text(max_size=4) | st.just("1o"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["cards", "seat", "swap"]), inner),
    max_leaves=4,
)


@settings(max_examples=300)
@given(st.sampled_from(list(places(SHORT))[1:]), SCRAPS)
def test_any_damage_to_a_record_gives_a_result_or_a_clear_error(path, scrap):
    record = holder = copy.deepcopy(SHORT)
    for key in path[:-1]:
        holder = holder[key]
    holder[path[-1]] = scrap
    try:
        assert guinote.replay(record).winner == 1
    except InputError as error:
        assert str(error).startswith("record")


@given(st.integers(0, len(json.dumps(SHORT))), st.integers(0, 20), st.binary(max_size=4))
def test_any_damage_to_a_file_gives_a_result_or_a_clear_error(tmp_path_factory, start, length, scrap):
    path, content = tmp_path_factory.getbasetemp() / "damaged.json", json.dumps(SHORT).encode()
    path.write_bytes(content[:start] + scrap + content[start + length :])
    try:
        assert guinote.replay(path)
    except InputError as error:
        assert str(error).startswith(str(path))


@pytest.mark.parametrize("seed", range(8))
def test_written_records_satisfy_the_model_and_agree_with_the_rows(seed, folder):
    rules = random_options(random.Random(100 + seed))
    frame = guinote.simulate("casual", "random", rules=rules, games=25, seed=seed, records="games.jsonl")
    games = [model.replay(record) for record in lines(Path("games.jsonl").read_text())]
    assert [(game.winner, len(game.deals), *game.results[0]["score"]) for game in games] == list(
        frame[["winner", "deals", "points_0", "points_1"]].itertuples(index=False, name=None)
    )
    assert [game.score for game in guinote.replay("games.jsonl")] == [game.score for game in games]


def test_show_is_that_game_of_simulate(cli, folder):
    flags = ["casual+random", "counter", "--rules", "aragon", "--seed", 4]
    assert cli("simulate", *flags, "--games", 8, "--records", "games.jsonl").status == 0
    record, shown = lines(Path("games.jsonl").read_text())[7], cli("show", *flags, "--game", 7, "--json").json()
    assert all(shown[key] == record[key] for key in ("deals", "winner", "score"))
    assert guinote.replay(shown).score == record["score"]
    told = re.findall(r"plays +(\w+)", cli("show", *flags, "--game", 7).out)
    assert told == [card for deal in record["deals"] for trick in deal["tricks"] for card in trick["cards"]]


def test_a_shown_game_can_be_replayed_as_it_is():
    game = guinote.show("casual", "greedy", 3)
    assert guinote.replay(game).to_record() == game.to_record()


def test_a_game_is_told_in_malas_and_buenas():
    record = scripted(["1e 7o 10o", "2e", "4e", "5e"], [{"cards": "1e 2e 4e 5e", "swap": 0, **sings(0, "o")}])
    story = str(guinote.replay(record))
    assert "Seat 0 takes 11 points. Seat 0 swaps the 7 for the pinta, 12o. Seat 0 sings the cuarenta in oros" in story
    assert "side 0 has 1 buena (51), side 1 has 0 malas" in story


def test_a_shown_game_has_a_frame_a_chart_and_safe_html(folder):
    policy = guinote.Policy.from_toml('[[play]]\nname = "<b>high</b>"\ncard = "highest(hand)"')
    game = guinote.show(policy, "random", 2)
    frame = game.to_frame()
    assert set(frame.rule[frame.seat % 2 == 0]) == {"<b>high</b>"}
    assert frame[["score_0", "score_1"]].iloc[-1].tolist() == game.score
    assert "&lt;b&gt;high" in game._repr_html_()
    assert game.plot("score.svg").axes[0].lines[0].get_ydata()[-1] == game.score[0]
    assert Path("score.svg").read_text().count("<svg") == 1


def test_records_of_format_1_still_replay():
    path = Path(__file__).parents[1] / "compatibility" / "records.jsonl"
    assert [game.score for game in guinote.replay(path)] == [record["score"] for record in lines(path.read_text())]


def test_a_refused_game_without_rules_is_told_which_were_assumed_and_which_allow_it():
    records = (guinote.show("casual", "casual", game, rules="aragon").to_record() for game in range(50))
    record = next(each for each in records if any("swap" in trick for trick in each["deals"][0]["tricks"]))
    unnamed = {key: value for key, value in record.items() if key != "rules"}
    assert re.search(r"^record, deal 1, trick \d.*basic was assumed. It is legal under aragon:", refusal(unnamed))
    assert "assumed" not in refusal(record | {"rules": "basic"})
    assert refusal(unnamed | {"winner": 1 - record["winner"]}).endswith("so basic was assumed.")
    with pytest.raises(InputError) as error:
        guinote.replay(unnamed, rules="basic")
    assert "assumed" not in str(error.value)


def test_so_is_a_typed_game():
    swapped = {"seat": 0, "pinta": "1o", "dealt": "1c 7o 2e 4e 5b 6b", "tricks": ["1c 2c 4c 5c"]}
    with pytest.raises(InputError, match=r"basic was assumed. It is legal under aragon"):
        guinote.review(swapped | {"swap": {"after": 1, "seat": 0}})


def test_a_game_keeps_its_date_and_names():
    about = {"date": "2026-03-14", "names": ["Pilar", "Chesús"]}
    game = guinote.replay(SHORT | about)
    assert about.items() <= pickle.loads(pickle.dumps(game)).to_record().items()
    assert "not a date" in refusal(SHORT | {"date": "14/3/26"})
