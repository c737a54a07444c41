"""Parallel runs, statistics and charts. Private: import from `guinote`."""

from guinote.analysis.parallel.memory import reserve_sparingly

reserve_sparingly()
