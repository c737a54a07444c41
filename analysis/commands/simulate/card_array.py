"""Exported sets of cards as a multi-hot array, for models."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from guinote.engine.errors import InputError, error_at, located
from guinote.engine.game.card_arrays import CARDS, Flags, Sets, unpacked
from guinote.engine.game.card_sets import ALL_CARDS
from guinote.engine.game.cards import card_set, parse_cards
from guinote.engine.messages import message

_TOO_NARROW = message(
    "a column of {type} cannot hold sets of 40 cards, so it has lost some. Keep the column as int64, as `simulate` "
    "gives it."
)


def card_array(sets: Any) -> Flags:
    """A column of sets of cards as a bool array (n, 40), whose columns are `guinote.CARDS`, as for a batched policy.

    A set is a number, as `simulate` gives in frames and Parquet, or names with spaces between them, as in CSV. A
    missing value is the empty set.
    """
    if not pd.api.types.is_list_like(sets, allow_sets=False) or getattr(sets, "ndim", 1) != 1:
        raise InputError(
            message(
                "`card_array` takes one column of sets of cards, such as `frame.hand` or `['1o 3o', '12b']`, and "
                "was given: {given}.",
                given=type(sets).__name__,
            )
        )
    column = pd.Series(sets).infer_objects()
    if column.dtype.kind in "iuf":
        if column.dtype.itemsize < 8:  # type: ignore[union-attr]
            raise InputError(_TOO_NARROW(type=str(column.dtype)))
        return unpacked(_numbers(column.to_numpy(np.float64, na_value=0)))
    if pd.api.types.infer_dtype(column) in ("string", "categorical"):
        return unpacked(_named(column))
    return unpacked(np.array([_parsed(cards, row) for row, cards in enumerate(column)], np.int64))


def _numbers(numbers: Any) -> Sets:
    if len(wrong := np.flatnonzero((numbers < 0) | (numbers > ALL_CARDS) | (numbers != np.floor(numbers)))):
        problem = message(
            "{given} is not a set of cards. A set is a whole number with a bit for each of the 40 cards, or the "
            "cards' names.",
            given=f"{numbers[wrong[0]]:.16g}",
        )
        raise error_at(message("row {row}", row=int(wrong[0])), problem)
    return np.asarray(numbers, np.int64)


def _named(column: "pd.Series[Any]") -> Sets:
    """In bulk, but for the rows that are spelt otherwise than `simulate` spells them."""
    words = pc.split_pattern(pa.array(column.astype("string").to_numpy(object, na_value=""), pa.large_string()), " ")
    cards = pc.index_in(words.flatten(), pa.array(CARDS, pa.large_string())).fill_null(len(CARDS)).to_numpy()
    sets = np.zeros(len(column), np.int64)
    np.bitwise_or.at(sets, pc.list_parent_indices(words).to_numpy(), 1 << cards.astype(np.int64))
    sets[pc.equal(pc.binary_join(words, pa.scalar("", pa.large_string())), "").to_numpy(zero_copy_only=False)] = 0
    for row in np.flatnonzero(sets > ALL_CARDS).tolist():
        sets[row] = _parsed(column.iloc[row], row)
    return sets


def _parsed(cards: Any, row: int) -> int:
    with located(message("row {row}", row=row)):
        return 0 if pd.isna(cards) is True else card_set(parse_cards(cards))
