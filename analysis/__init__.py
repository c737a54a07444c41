"""Parallel runs, statistics and charts. Private: import from `guinote`."""

from guinote.analysis.memory import reserve_sparingly

reserve_sparingly()
