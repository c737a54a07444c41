"""A user's own file of spots and measures, as a page of the book."""

import re
import shlex
from html import escape, unescape

import pytest

import guinote

SPOT = '[[spot]]\ntitle = "{}"\nwhen = "leading and arrastre"\nchoices = ["trumps", "plain"]\n'
MEASURE = '[[measure]]\ntitle = "Mano"\nexpr = "wins_game"\nwhen = "trick == 1 and leading and not vueltas"\n'
SMALL = {"rules": "aragon", "policy": "casual", "games": 2000, "jobs": 1}


def test_each_question_gives_what_its_own_command_does(cli, folder):
    (folder / "club.toml").write_text('title = "At the club"\n' + SPOT.format("Trumps?") + MEASURE)
    found = guinote.report("club.toml", **SMALL).reports["club"]
    page = (folder / "out" / "club.html").read_text("utf-8")
    spot, measure = (
        cli(*shlex.split(unescape(line)), "--json").json()
        for line in re.findall("<code>guinote ((?:spot|measure) .*?)\\n</code>", page)
    )
    assert found["trumps/win_rate/2"].to_dict() == spot["choices"][1]["win_rate"]
    assert found["mano/mean"].to_dict() == measure["mean"]
    assert found["mano/arises"].value == 1
    assert "<h1>At the club</h1>" in page
    assert "(club.md)" in (folder / "out" / "index.md").read_text("utf-8")


def test_a_title_stays_text_and_a_file_takes_no_reports_place(folder):
    title = "<script>alert(1)</script> {x} =1+1"
    (folder / "swap.toml").write_text(SPOT.format(title) * 2 + MEASURE.replace("trick == 1", "trick == 99"))
    book = guinote.report("swap", "swap.toml", lang="es", **SMALL)
    page = (folder / "out" / "myswap.html").read_text("utf-8")
    assert (set(book.reports), book.failed) == ({"swap", "myswap"}, {})
    assert page.count(f"<h2>{escape(title)}</h2>") == 2
    assert "<script" not in page


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SPOT.format("Mine").replace("trumps", "trumpz"), "question 'Mine'"),
        (SPOT.format("Mine").replace('"trumps", ', ""), "question 'Mine'"),
        (SPOT.format(" "), "`title` is empty"),
        (MEASURE.replace("expr", "exp"), "Did you mean 'expr'?"),
        ("spot = []", "from 1 to 100"),
        (MEASURE * 101, "from 1 to 100"),
    ],
)
def test_a_faulty_question_is_refused_before_any_game(cli, folder, text, message):
    (folder / "mine.toml").write_text(text)
    refusal = " ".join(cli("report", "mine.toml").refusal().split())
    assert "mine.toml" in refusal
    assert message in refusal
    assert not (folder / "out").exists()
