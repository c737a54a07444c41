"""Play games and export their raw data, as a data frame or streamed to a file."""

from __future__ import annotations

import json
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import pyarrow as pa

from guinote.analysis.commands.simulate import rows
from guinote.analysis.commands.simulate.columns import Asked, ColumnsLike, asked
from guinote.analysis.output import exports
from guinote.analysis.output.destinations import writing
from guinote.analysis.output.escaping import printable
from guinote.analysis.output.results import envelope
from guinote.analysis.parallel.memory import free_bytes
from guinote.analysis.parallel.runner import Runner, games_to_play
from guinote.engine.errors import InputError
from guinote.engine.game.cards import DECK
from guinote.engine.game.rules import Rules, RulesLike, as_rules
from guinote.engine.game.scoring import deal_totals
from guinote.engine.game.settings import settings_of
from guinote.engine.inputs.files import PathLike
from guinote.engine.inputs.spelling import parse_name, parse_seed
from guinote.engine.messages import message, say
from guinote.engine.play.deal_arrays import Deals
from guinote.engine.policy.naming import SideLike, side
from guinote.engine.queries.measures import trace_with_columns
from guinote.engine.records.format import records_of
from guinote.engine.table import Table, play, trace

if TYPE_CHECKING:
    import pandas as pd

T = TypeVar("T")

_ROW_BYTES = {"game": 36, "seat": 220, "play": 110}  # at the peak, while a frame is being made
_ADDED_BYTES = 16  # likewise, for each added column
_GAMES_A_CHUNK, _TRACED_DEALS_A_CHUNK, _COLUMNS_A_CHUNK = 65_536, 2_048, 16
_PILOT_GAMES = 256


@dataclass(frozen=True)
class Simulation:
    """Which games to play, what to keep of them, and who does the work."""

    table: Table
    seed: int
    games: int
    level: str
    asked: Asked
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
        return {"level": self.level, **self.asked.about(), **about}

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
        largest = max(1, largest // (1 + len(self.asked.columns) // _COLUMNS_A_CHUNK))
        task = partial(_play_chunk, self.table, self.seed, self.level, self.asked, named_sets, recording)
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
        row_bytes, free = _ROW_BYTES[self.level] + _ADDED_BYTES * len(self.asked.columns), free_bytes()
        if self.asked.when is not None and self.games * rows_a_game * row_bytes > free:
            *_, found = trace_with_columns(self.table, self.seed, range(_PILOT_GAMES), (), self.asked.when)
            rows_a_game = len(found.rows) / _PILOT_GAMES
        needed = self.games * rows_a_game * row_bytes
        if needed > free:
            sizes = {"rows": self.games * rows_a_game, "needed": needed / 1e9, "free": free / 1e9}
            raise InputError(
                message(
                    "{games:,} games make about {rows:,.0f} rows, which would not fit in memory: they need "
                    "{needed:,.1f} GB, and {free:,.1f} GB are free. Play fewer games, or stream them to a .parquet or "
                    ".csv file with `out`.",
                    games=self.games,
                    **sizes,
                )
            )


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
    if (wanted := asked(columns, when)) and level != "play":
        raise InputError(
            message(
                "Added columns and `when` describe a card being played, and the level is '{level}'. Add --level "
                "play, or in Python level='play'.",
                level=level,
            )
        )
    return Simulation(table, parse_seed(seed), games_to_play(games, [table]), level, wanted, records, jobs, cluster)


def _deals_a_game(rules: Rules) -> float:
    """About how many deals it takes to bring both sides near the target."""
    return max(1, 2.2 * rules.target / deal_totals(settings_of(rules))[0])


def _play_chunk(
    table: Table, seed: int, level: str, wanted: Asked, named_sets: bool, recording: bool, games: range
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
