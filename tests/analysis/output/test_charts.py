"""Charts, and the escaping of users' text."""

import time
from concurrent.futures import ThreadPoolExecutor

import matplotlib as mpl
import pytest

from guinote import Estimate
from guinote.analysis.output import escaping
from guinote.analysis.output.charts import STYLE, Forest
from guinote.engine.messages import speaking

ROWS = {"row": {"": Estimate(0.512, 0.5, 0.52)}}


def test_charts_drawn_in_several_threads_leave_matplotlibs_settings_alone():
    class Slow(Forest):
        def _draw(self, figure, top):
            time.sleep(0.2)  # so that the threads would leave in the order in which they came
            sizes.append(mpl.rcParams["font.size"])

    def draw(delay):
        time.sleep(delay)
        Slow("title", "axis", ROWS).figure()

    before, sizes = {key: mpl.rcParams[key] for key in STYLE}, []
    with ThreadPoolExecutor(2) as threads:
        list(threads.map(draw, [0, 0.1]))
    assert ({key: mpl.rcParams[key] for key in STYLE}, sizes) == (before, [10.5, 10.5])


def test_a_charts_numbers_have_the_languages_marks():
    with speaking("es"):
        assert ">51,2%<" in Forest("title", "axis", ROWS).svg()


@pytest.mark.parametrize(
    ("escape", "text", "safe"),
    [
        (escaping.for_terminal, "a\x1b[2J\n\u202eb", "a\\x1b[2J\n\\u202eb"),
        (escaping.as_text, " =1+1\n", "' =1+1 "),
        (escaping.as_html, '<a b="c">\x00', "&lt;a b=&quot;c&quot;&gt; "),
        (escaping.as_markdown, "1. [a](b)\n<i>*|", "1\\. \\[a\\](b) &lt;i&gt;\\*\\|"),
        (escaping.fenced, "```", "````\n```\n````"),
    ],
)
def test_users_text_stays_text(escape, text, safe):
    assert escape(text) == safe
