"""Estimates from a frame of one's own, such as `simulate` gives."""

import math
from collections.abc import Hashable
from typing import Any, overload

import pandas as pd

from guinote.analysis.stats.estimates import Estimate, critical, reach
from guinote.engine.errors import InputError, quoted, suggestion, warn
from guinote.engine.messages import message

Column = Hashable | pd.Series


@overload
def estimate(frame: pd.DataFrame, column: Column, by: None = None) -> Estimate: ...
@overload
def estimate(frame: pd.DataFrame, column: Column, by: str | pd.Series | list[Any]) -> pd.DataFrame: ...
def estimate(frame: pd.DataFrame, column: Column, by: Column | list[Column] = None) -> Estimate | pd.DataFrame:
    """The mean of a column, with a 95% interval that counts the rows of one `game` as one observation.

    With `by`, a frame indexed by group, with the columns `value`, `low`, `high` and `games`. `column` and `by` are
    names or series, and `by` may be a list of them. Empty values are left out, and an empty group is a group.
    """
    if not isinstance(frame, pd.DataFrame):
        raise InputError(
            message("estimate needs a DataFrame, such as simulate returns, not {given}.", given=quoted(frame))
        )
    values = _numbers(_series(frame, column))
    keys = [] if by is None else [_series(frame, key) for key in (by if isinstance(by, list | tuple) else [by])]
    rows = pd.DataFrame({"value": values, "game": _games(frame)}).dropna(subset="value")
    if rows.empty:
        raise InputError(message("the column {name} has no values to estimate from.", name=quoted(values.name)))
    if not keys:
        return _clustered(rows.assign(group=0))[0]
    groups = rows.groupby(keys, observed=True, dropna=False)
    found = [each.to_dict() for each in _clustered(rows.assign(group=groups.ngroup()))]
    games = groups["game"].nunique(dropna=False)
    return pd.DataFrame(found, index=games.index).assign(games=games.to_numpy())


def _clustered(rows: pd.DataFrame) -> list[Estimate]:
    """The mean `value` of each numbered `group`."""
    values = rows["value"].groupby(rows["group"])
    residuals = (rows["value"] - values.transform("mean")).groupby([rows["group"], rows["game"]], dropna=False).sum()
    squares = (residuals**2).groupby(level=0)
    least_step = float((rows["value"] % 1 == 0).all())
    low, high = (0.0, 1.0) if rows["value"].isin((0, 1)).all() else (-math.inf, math.inf)
    estimates = []
    columns = (values.mean(), values.std(ddof=0), values.size(), squares.size(), squares.sum())
    for mean, spread, count, games, square in zip(*columns, strict=True):
        variance = square / count**2 * games / max(games - 1, 1)
        half = reach(variance, (max(spread, least_step) or 1) / games, critical(games))
        estimates.append(Estimate(mean, max(mean - half, low), min(mean + half, high)))
    return estimates


def _series(frame: pd.DataFrame, column: Column) -> pd.Series:
    """A column by position, since the index of a filtered or joined frame may repeat."""
    if isinstance(column, pd.Series):
        if column.index.equals(frame.index):
            return column.reset_index(drop=True)
        if column.index.is_unique and frame.index.isin(column.index).all():
            return column.reindex(frame.index).reset_index(drop=True)
        raise InputError(message("a series given to estimate must have a value for each row of the frame."))
    if isinstance(column, Hashable) and column in frame.columns:
        return frame[column].reset_index(drop=True)
    if column is not None and isinstance(column, Hashable) and column in frame.index.names:
        return pd.Series(frame.index.get_level_values(frame.index.names.index(column)))
    nearest = suggestion(str(column), map(str, frame.columns))
    raise InputError(message("the frame has no column {name}. {suggestion}", name=quoted(column), suggestion=nearest))


def _numbers(column: pd.Series) -> pd.Series:
    try:
        values = pd.to_numeric(column).astype(float)
    except (ValueError, TypeError):
        raise InputError(
            message(
                "the column {name} does not hold numbers. Compare it with a value to get a rate.",
                name=quoted(column.name),
            )
        ) from None
    if values.abs().eq(math.inf).any():
        raise InputError(
            message("the column {name} holds an infinite value. Leave those rows out.", name=quoted(column.name))
        )
    return values


def _games(frame: pd.DataFrame) -> pd.Series:
    if "game" in frame.columns or "game" in frame.index.names:
        return _series(frame, "game")
    warn(message("the frame has no column 'game', so each row counts as a game."))
    return pd.Series(range(len(frame)))
