"""Play games and export their raw data, as a data frame or streamed to a file."""

from __future__ import annotations

import json
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import pyarrow as pa

from guinote.analysis.commands.simulate import rows
from guinote.analysis.output import exports
from guinote.analysis.output.destinations import writing
from guinote.analysis.output.escaping import printable
from guinote.analysis.output.results import envelope
from guinote.analysis.parallel.memory import free_bytes
from guinote.analysis.parallel.runner import Runner, games_to_play
from guinote.engine import limits
from guinote.engine.errors import InputError, quoted
from guinote.engine.game.cards import DECK
from guinote.engine.game.rules import Rules, RulesLike, as_rules
from guinote.engine.game.scoring import deal_totals
from guinote.engine.game.settings import settings_of
from guinote.engine.inputs.files import PathLike
from guinote.engine.inputs.spelling import parse_name, parse_seed
from guinote.engine.messages import message, say
from guinote.engine.play.deal_arrays import Deals
from guinote.engine.policy.naming import SideLike, side
from guinote.engine.queries.expressions import NO_CANTE, Expression, checked, condition
from guinote.engine.queries.measures import trace_with_columns
from guinote.engine.records.format import records_of
from guinote.engine.table import Table, play, trace

if TYPE_CHECKING:
    import pandas as pd

ColumnsLike = Mapping[str, Any] | Iterable[str] | None

_NAMED = re.compile(r"(?P<name>[^=<>!]*)=(?!=)(?P<text>.*)", re.DOTALL)

_TOO_MANY = message("There are more than {most} added columns. Export fewer at a time: a seed gives the same rows.")
_BAD_NAME = message("{name} cannot be a column's name. Give one line of text, of at most {most} characters.")
_NOT_A_COLUMN = message(
    "{given} is not a column. Write NAME=EXPR, as in 'held=count(hand & trumps)', or one word alone, as in 'hand'."
)


class AddedColumns(NamedTuple):
    """The columns to add, by name, and which rows to keep."""

    columns: dict[str, Expression]
    when: Expression | None

    def __bool__(self) -> bool:
        return bool(self.columns) or self.when is not None

    def about(self) -> dict[str, Any]:
        """As it was written, with no key for what was not given."""
        columns = {name: each.text for name, each in self.columns.items()}
        return {key: value for key, value in [("columns", columns), ("when", self.when and self.when.text)] if value}


def added_columns(columns: ColumnsLike, when: object) -> AddedColumns:
    """`columns` has expressions by name, or else texts as `--column` takes them."""
    found: dict[str, Expression] = {}
    for name, text in _named(columns):
        if len(found) == limits.COLUMNS:
            raise InputError(_TOO_MANY(most=limits.COLUMNS))
        if not (isinstance(name, str) and name.strip() and name.isprintable() and len(name) <= limits.NAME_LENGTH):
            raise InputError(_BAD_NAME(name=quoted(name), most=limits.NAME_LENGTH))
        if name in found or name in rows.PLAY_COLUMNS:
            raise InputError(
                message("There is already a column {name}. Choose another name, as in NAME=EXPR.", name=quoted(name))
            )
        where = message("column {name}", name=quoted(name))
        found[name] = checked(text, where, None).without(["cante"], NO_CANTE)
    return AddedColumns(found, None if when is None else condition(when, "when"))


def _named(columns: ColumnsLike) -> Iterator[tuple[object, object]]:
    if isinstance(columns, Mapping):
        yield from columns.items()
        return
    for text in () if columns is None else [columns] if _is_single(columns) else columns:
        if isinstance(text, str) and (match := _NAMED.fullmatch(text)):
            yield match["name"].strip(), match["text"].strip()
        elif isinstance(text, str) and text.strip().isidentifier():
            yield text.strip(), text
        else:
            raise InputError(_NOT_A_COLUMN(given=quoted(text)))


def _is_single(columns: object) -> bool:
    return isinstance(columns, str) or not isinstance(columns, Iterable)


T = TypeVar("T")

_ROW_BYTES = {"game": 36, "seat": 220, "play": 110}  # at the peak, while a frame is being made
_ADDED_BYTES = 16  # likewise, for each added column
_GAMES_A_CHUNK, _TRACED_DEALS_A_CHUNK, _COLUMNS_A_CHUNK = 65_536, 2_048, 16
_PILOT_GAMES = 256

_NO_ROOM = message(
    "{games:,} games make about {rows:,.0f} rows, which would not fit in memory: they need {needed:,.1f} GB, and "
    "{free:,.1f} GB are free. Play fewer games, or stream them to a .parquet or .csv file with `out`."
)
_WRONG_LEVEL = message(
    "Added columns and `when` describe a card being played, and the level is '{level}'. Add --level play, or in "
    "Python level='play'."
)


@dataclass(frozen=True)
class Simulation:
    """Which games to play, what to keep of them, and who does the work."""

    table: Table
    seed: int
    games: int
    level: str
    added: AddedColumns
    records: PathLike | None
    jobs: int | None
    cluster: Any

    def __str__(self) -> str:
        a, b = (printable(each.name) for each in self.table.sides)
        return say(
            "{a} against {b}. Games: {games:,}. Rules: {rules}. Seed: {seed}.",
            a=a,
            b=b,
            games=self.games,
            rules=self.table.rules,
            seed=self.seed,
        )

    def about(self) -> dict[str, Any]:
        """What is needed to repeat it."""
        about = envelope(self.seed, self.games, self.table.rules, self.table.sides, 0)
        del about["timing"]
        return {"level": self.level, **self.added.about(), **about}

    def frame(self, named_sets: bool = False) -> pd.DataFrame:
        self._refuse_what_would_not_fit()
        if self.level == "game" and self.records is None:
            task = partial(play, self.table, self.seed)
            with self._mapped(task, _GAMES_A_CHUNK) as summaries:
                frame = rows.game_frame(summaries, self.games)
        else:
            with self.chunks(named_sets) as chunks:
                frame = rows.frame_of(chunks, self.level)
        frame.attrs.update(self.about().items())
        return frame

    def save(self, path: PathLike | None) -> None:
        """Write the rows to `path`, or with none, only the records."""
        if path is None:
            with self.chunks() as chunks:
                deque(chunks, maxlen=0)
            return
        suffix = Path(path).suffix.lower()
        if suffix not in (".csv", ".parquet"):
            raise InputError(message("{path}: the name of the file must end in .csv or .parquet.", path=path))
        with writing(path) as file, self.chunks(named_sets=suffix == ".csv") as chunks:
            if suffix == ".csv":
                exports.write_csv(chunks, file)
            else:
                exports.write_parquet(chunks, file, self.about())

    @contextmanager
    def chunks(self, named_sets: bool = False) -> Iterator[Iterator[pa.Table]]:
        """The rows, a few thousand games at a time. Records are written as they pass.

        An added column of sets holds numbers, or with `named_sets` the cards' names.
        """
        if self.records is not None and Path(self.records).suffix.lower() in (".csv", ".parquet", ".toml"):
            raise InputError(
                message("{path}: records are JSON, one a line. Name the file with .jsonl.", path=self.records)
            )
        recording = self.records is not None
        traced = recording or self.level != "game"
        largest = int(_TRACED_DEALS_A_CHUNK / _deals_a_game(self.table.rules)) if traced else _GAMES_A_CHUNK
        largest = max(1, largest // (1 + len(self.added.columns) // _COLUMNS_A_CHUNK))
        task = partial(_play_chunk, self.table, self.seed, self.level, self.added, named_sets, recording)
        with ExitStack() as stack:
            file = (
                None
                if self.records is None
                else stack.enter_context(writing(self.records, backup=True, repeatable=True))
            )
            played = stack.enter_context(self._mapped(task, largest))

            def recorded() -> Iterator[pa.Table]:
                for _, (chunk, records) in played:
                    if file:
                        file.write(records)
                    yield chunk

            yield recorded()

    @contextmanager
    def _mapped(self, task: Callable[[range], T], largest: int) -> Iterator[Iterator[tuple[range, T]]]:
        with (
            Runner(self.jobs, self.cluster) as runner,
            closing(runner.map(task, self.games, [self.table], message("Simulating"), largest)) as chunks,
        ):
            yield chunks

    def _refuse_what_would_not_fit(self) -> None:
        rules = self.table.rules
        deals = _deals_a_game(rules)
        rows_a_game = {"game": 1, "seat": rules.players * deals, "play": len(DECK) * deals}[self.level]
        row_bytes, free = _ROW_BYTES[self.level] + _ADDED_BYTES * len(self.added.columns), free_bytes()
        if self.added.when is not None and self.games * rows_a_game * row_bytes > free:
            *_, found = trace_with_columns(self.table, self.seed, range(_PILOT_GAMES), (), self.added.when)
            rows_a_game = len(found.rows) / _PILOT_GAMES
        needed = self.games * rows_a_game * row_bytes
        if needed > free:
            sizes = {"rows": self.games * rows_a_game, "needed": needed / 1e9, "free": free / 1e9}
            raise InputError(_NO_ROOM(games=self.games, **sizes))


def plan(
    a: SideLike,
    b: SideLike,
    level: str,
    columns: ColumnsLike,
    when: str | None,
    records: PathLike | None,
    rules: RulesLike,
    games: int | str | None,
    seed: int | str | None,
    jobs: int | None,
    cluster: Any,
) -> Simulation:
    table = Table(as_rules(rules), (side(a), side(b)))
    level = parse_name(level, _ROW_BYTES, "level")
    if (wanted := added_columns(columns, when)) and level != "play":
        raise InputError(_WRONG_LEVEL(level=level))
    return Simulation(table, parse_seed(seed), games_to_play(games, [table]), level, wanted, records, jobs, cluster)


def _deals_a_game(rules: Rules) -> float:
    """About how many deals it takes to bring both sides near the target."""
    return max(1, 2.2 * rules.target / deal_totals(settings_of(rules))[0])


def _play_chunk(
    table: Table, seed: int, level: str, wanted: AddedColumns, named_sets: bool, recording: bool, games: range
) -> tuple[pa.Table, bytes]:
    if level == "game" and not recording:
        return rows.game_rows(play(table, seed, games), games), b""
    if wanted:
        summary, traced, found = trace_with_columns(table, seed, games, list(wanted.columns.values()), wanted.when)
        added = zip(wanted.columns, (each.kind for each in wanted.columns.values()), found.values, strict=True)
        chunk = rows.play_rows(summary, Deals(traced, table.rules), table, found.rows, added, named_sets)
    else:
        summary, traced = trace(table, seed, games)
        make = rows.seat_rows if level == "seat" else rows.play_rows
        chunk = rows.game_rows(summary, games) if level == "game" else make(summary, Deals(traced, table.rules), table)
    records = records_of(summary, traced, table.rules) if recording else ()
    return chunk, "".join(json.dumps(record, separators=(",", ":")) + "\n" for record in records).encode()
