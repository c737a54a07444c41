"""Simulated events: knockouts, leagues and Swiss rounds among pairs whose chances in a single game are known.

Many events are played at once. An array has a row for each event, and a column for each table or each pair. A bye is a
tie against one more pair, `Ties.bye`, which loses without a game. A format gives each pair's standing: high is good.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from guinote.analysis.stats.samples import Floats, Integers

Truths = NDArray[np.bool_]


class Ties:
    """Plays the ties of so many events, and adds up the length of their rounds.

    `ends[version, a, b]` has the chances of one game by winner, mano and next mano, in which `a` is side 0. Each
    version of the chances plays all the events with the same dice, in a block of rows of its own.
    """

    def __init__(self, ends: Floats, races: tuple[int, ...], events: int, rng: np.random.Generator) -> None:
        self._versions, self.pairs = ends.shape[:2]
        self.bye, self.events = self.pairs, self._versions * events
        self.games = np.zeros(self.events, np.int64)
        self._rng, (self._games_to_win, self._cotos_to_win) = rng, (*races, 1, 1)[:2]
        self._offset = np.repeat(np.arange(self._versions) * self.pairs**2, events)[:, None]
        # One throw decides a game: the thresholds part won and leads, won, lost and leads, and lost.
        by_mano = ends.swapaxes(3, 4).reshape(-1, 2, 4)
        self._thresholds = by_mano.cumsum(axis=2)[..., :3].transpose(1, 2, 0).astype(np.float32, order="C")

    def throw(self, columns: int) -> NDArray[np.float32]:
        """A number from 0 to 1 for each event and column."""
        return np.tile(self._rng.random((self.events // self._versions, columns), np.float32), (self._versions, 1))

    def lots(self) -> Integers:
        """The pairs of each event, in a random order."""
        return self.throw(self.pairs).argsort(axis=1)

    def round(self, a: Integers, b: Integers) -> tuple[Truths, Integers]:
        """Whether `a` beats `b` at each table, and by how many games. The first mano is drawn by lot."""
        playing = (a != self.bye) & (b != self.bye)
        as_mano, as_dealer = self._thresholds.take(self._offset + (a * self.pairs + b) * playing, axis=2)
        leads, won = self.throw(a.shape[1]) < 0.5, b == self.bye
        games, cotos, totals = np.zeros((3, 2, *a.shape), np.int16)
        while playing.any():
            throw = self.throw(a.shape[1])
            first, wins, third = leads & (throw < as_mano) | ~leads & (throw < as_dealer)
            leads = first | ~wins & third
            scored = np.array([wins, ~wins]) & playing
            games += scored
            totals += scored
            coto = games == self._games_to_win
            cotos += coto
            games *= ~(coto[0] | coto[1])
            playing = (cotos[0] < self._cotos_to_win) & (cotos[1] < self._cotos_to_win) & playing
        self.games += (totals[0] + totals[1]).max(axis=1)
        return won | (cotos[0] == self._cotos_to_win), (totals[0] - totals[1]).astype(np.int64)


def knockout(ties: Ties, rounds: int) -> Integers:
    """A bracket drawn by lot. A pair's standing is the last round that it reached."""
    standing, left = _blank(ties), _bracket(ties)
    for reached in range(1, rounds + 1):
        left, _ = _part(ties, left[:, ::2], left[:, 1::2])
        np.put_along_axis(standing, left, reached, axis=1)
    return standing[:, :-1]


def double_knockout(ties: Ties, rounds: int) -> Integers:
    """Out at the second loss. The brackets play side by side, and a final that the unbeaten pair loses is replayed."""
    standing, drawn = _blank(ties), _bracket(ties)
    unbeaten, beaten = _part(ties, drawn[:, ::2], drawn[:, 1::2])
    dropped: list[Integers] = []
    for reached in range(1, rounds - 2):
        # The beaten play each other, and then those who have dropped, in an order that puts off rematches.
        a, b = (beaten[:, ::2], beaten[:, 1::2]) if reached % 2 else (beaten, dropped.pop(0)[:, ::-1])
        tables = unbeaten.shape[1] // 2
        winners, losers = _part(ties, np.hstack([unbeaten[:, : 2 * tables : 2], a]), np.hstack([unbeaten[:, 1::2], b]))
        if tables:
            unbeaten = winners[:, :tables]
            dropped.append(losers[:, :tables])
        beaten = winners[:, tables:]
        np.put_along_axis(standing, losers[:, tables:], reached, axis=1)
    winner, loser = _part(ties, unbeaten, beaten)
    champion, _ = _part(ties, winner, np.where(winner == unbeaten, ties.bye, loser))
    np.put_along_axis(standing, np.hstack([unbeaten, beaten]), rounds - 1, axis=1)
    np.put_along_axis(standing, champion, rounds, axis=1)
    return standing[:, :-1]


def league(ties: Ties, rounds: int) -> Integers:
    """Each meets each once. Pairs level on wins are parted by the wins among them, then by games, then by lot."""
    scores, seats = _Scores(ties), _even(ties, ties.lots())
    for _ in range(rounds):
        half = seats.shape[1] // 2
        scores.play(seats[:, :half], seats[:, : half - 1 : -1])
        seats[:, 1:] = np.roll(seats[:, 1:], 1, axis=1)
    return scores.standing(lambda won, rival_wins: won & (rival_wins == scores.wins))


def swiss(ties: Ties, rounds: int) -> Integers:
    """Each round pairs neighbours in wins, by lot among equals, who have not met.

    Pairs level on wins are parted by their rivals' wins (Buchholz), then by games, then by lot.
    """
    scores, rows = _Scores(ties), np.arange(ties.events)[:, None]
    met = np.zeros((ties.events, ties.pairs + 1, ties.pairs + 1), np.bool_)
    for _ in range(rounds):
        seats = _even(ties, (ties.throw(ties.pairs) / 2 - scores.wins[:, :-1]).argsort(axis=1))
        _avoid_rematches(seats, met, scores.wins)
        a, b = seats[:, ::2], seats[:, 1::2]
        met[rows, a, b] = met[rows, b, a] = True
        scores.play(a, b)
    return scores.standing(lambda _, rival_wins: rival_wins)


def _avoid_rematches(tables: Integers, met: Truths, wins: Integers) -> None:
    """Two who have `met` change rivals with the table that makes both ties new, and the most level in `wins`.

    There always is one while each pair has met fewer than half of the field. A second bye counts as a rematch.
    """
    for table in range(0, tables.shape[1], 2):
        rows = np.flatnonzero(met[np.arange(len(met)), tables[:, table], tables[:, table + 1]])[:, None]
        seats = np.arange(tables.shape[1])
        ties = (tables[rows, table], tables[rows, seats]), (tables[rows, table + 1], tables[rows, seats ^ 1])
        costs = sum(np.where(met[rows, a, b], np.inf, (wins[rows, a] - wins[rows, b]) ** 2) for a, b in ties)
        costs = np.where(seats // 2 == table // 2, np.inf, costs)
        found = np.isfinite(costs).any(axis=1)
        rows, seat = rows[found, 0], costs[found].argmin(axis=1)
        tables[rows, table + 1], tables[rows, seat] = tables[rows, seat], tables[rows, table + 1]


class _Scores:
    """The results of an event in which nobody is knocked out. A bye is a win by no games."""

    def __init__(self, ties: Ties) -> None:
        self._ties, self._rounds = ties, list[tuple[Truths, NDArray[np.uint8]]]()
        self.wins, self._margin = _blank(ties), _blank(ties)
        self._rows = np.arange(0, self.wins.size, ties.pairs + 1)[:, None]  # flat indices are several times faster

    def play(self, a: Integers, b: Integers) -> None:
        won, margin = self._ties.round(a, b)
        winners, rivals = np.zeros(self.wins.shape, np.bool_), np.zeros(self.wins.shape, np.uint8)
        for seats, others, result, games in ((self._rows + a, b, won, margin), (self._rows + b, a, ~won, -margin)):
            winners.put(seats, result)
            rivals.put(seats, others)
            self._margin.put(seats, self._margin.take(seats) + games)
        self.wins += winners
        self._rounds.append((winners, rivals))

    def standing(self, tie_break: Callable[[Truths, Integers], Integers | Truths]) -> Integers:
        """`tie_break` is what a round adds, from whether the pair won it and from its rival's wins in all."""
        second = _blank(self._ties)
        for won, rivals in self._rounds:
            second += tie_break(won, self.wins.take(self._rows + rivals))
        keys = (self._ties.throw(self._ties.pairs), self._margin[:, :-1], second[:, :-1], self.wins[:, :-1])
        return np.lexsort(keys).argsort(axis=1)


def _blank(ties: Ties) -> Integers:
    return np.zeros((ties.events, ties.pairs + 1), np.int64)


def _even(ties: Ties, seats: Integers) -> Integers:
    return np.pad(seats, ((0, 0), (0, ties.pairs % 2)), constant_values=ties.bye)


def _bracket(ties: Ties) -> Integers:
    """Neighbours meet first. The byes that fill it to a power of two are spread as widely as they can be."""
    seeds = np.zeros(1, np.int64)
    while len(seeds) < ties.pairs:
        seeds = np.column_stack([seeds, 2 * len(seeds) - 1 - seeds]).ravel()
    return np.pad(ties.lots(), ((0, 0), (0, len(seeds) - ties.pairs)), constant_values=ties.bye)[:, seeds]


def _part(ties: Ties, a: Integers, b: Integers) -> tuple[Integers, Integers]:
    """The winners of a round, and its losers."""
    won, _ = ties.round(a, b)
    return np.where(won, a, b), np.where(won, b, a)


FORMATS = {"knockout": knockout, "double-knockout": double_knockout, "swiss": swiss, "league": league}
