import json
import pickle
from html import escape

import pytest

import guinote
from guinote import Policy

NAME = "<b>[red]$x^$"
ODD = Policy.from_toml(f'[[play]]\nname = "{NAME}"\ncard = "highest(hand)"', NAME)
RUNS = {
    "compare": lambda: guinote.compare(ODD, "casual", games=200),
    "tournament": lambda: guinote.tournament(ODD, "casual", "random", games=200),
    "what_if": lambda: guinote.what_if(ultimas=0, policy=ODD, games=200),
    "ablate": lambda: guinote.ablate(ODD, games=200),
}
pytestmark = pytest.mark.filterwarnings("ignore::guinote.InputWarning")


@pytest.fixture(scope="module", params=RUNS)
def result(request):
    return RUNS[request.param]()


def test_users_text_stays_text(result):
    assert NAME in str(result)
    assert escape(NAME) in result._repr_html_()
    assert NAME not in result._repr_html_()


def test_a_frame_holds_the_intervals(result):
    frame = result.to_frame()
    assert len(frame)
    assert ((frame.low <= frame.value) & (frame.value <= frame.high) & (frame.low < frame.high)).all()


def test_a_chart_is_drawn_and_saved(result, tmp_path):
    figure = result.plot(tmp_path / "chart.png")
    assert figure.axes
    assert (tmp_path / "chart.png").read_bytes().startswith(b"\x89PNG")


def test_a_result_can_be_kept(result):
    assert pickle.loads(pickle.dumps(result)).to_dict() == json.loads(json.dumps(result.to_dict(), allow_nan=False))
