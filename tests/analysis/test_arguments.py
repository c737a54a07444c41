"""Every argument of every public function is checked for its type."""

import inspect
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import guinote
from guinote import InputError

SAVED = Path(__file__).parents[1] / "compatibility"
FUNCTIONS = [name for name in guinote.__all__ if name.islower() and name != "serve"]
NEEDED = {
    **dict.fromkeys(["a", "b", "policy"], "casual"),
    "source": SAVED / "position.toml",
    "frame": pd.DataFrame({"won": [1, 0]}),
    "column": "won",
    "hand": "1o",
    "trick": "",
    "cards": "1o 2o",
    "trump": "o",
    "out": "out.npz",
}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_wrong_type_is_an_input_error(folder, name):
    function = getattr(guinote, name)
    parameters = inspect.signature(function).parameters
    named = {
        key: each for key, each in parameters.items() if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)
    }
    needed = {key: NEEDED.get(key, "leading") for key, each in named.items() if each.default is each.empty}
    for key, parameter in named.items():
        if "Hashable" not in str(parameter.annotation) and key not in ("cluster", "measure"):
            with pytest.raises(InputError, match="object"):
                function(**needed | {key: object()})


@pytest.mark.parametrize(
    ("given", "meant"),
    [("no", False), (0, False), (None, False), ("sí", True), (np.True_, True), ("y", True), ([], False)],
)
def test_a_truth_is_read_as_anywhere_else(given, meant):
    result = guinote.compare("casual", "random", games=20, until_decided=given, jobs=1)
    assert (result.verdict is not None) == meant


def test_a_word_that_is_no_truth():
    with pytest.raises(InputError, match="until_decided: 'never' is not allowed"):
        guinote.compare("casual", "random", until_decided="never")


def test_numbers_and_lists_are_taken_loosely():
    assert guinote.compare("casual", "random", games=2e1, seed=np.int64(3), jobs="1").games == 20
    assert guinote.legal_cards(np.array(["1c", "2o"]), iter(["3c"]), np.str_("o")) == ["1c"]
    assert "ultimas = 0" in guinote.rules({"ultimas": 0})


def test_a_public_function_is_still_itself():
    assert pickle.loads(pickle.dumps(guinote.compare)) is guinote.compare
    assert "until_decided" in inspect.signature(guinote.compare).parameters
