"""What one chunk costs the scheduler and the client, and so how far a cluster scales."""

import time
from functools import partial

from distributed import Client, LocalCluster

from guinote import Rules
from guinote.analysis.experiments.experiment import Experiment, accumulate, wins
from guinote.analysis.parallel.cluster import LONGEST_CHUNK_SECONDS
from guinote.analysis.parallel.runner import Runner
from guinote.engine.policy.naming import side
from guinote.engine.table import Table

CHUNKS = 1_000


def main() -> None:
    experiment = Experiment((Table(Rules(), (side("expert"), side("casual"))),), wins)
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options) as cluster, Client(cluster) as client, Runner(cluster=client) as runner:
        # A stop after every shuffle makes chunks that take almost no time to play, which leaves their overhead.
        tiny_chunks = partial(accumulate, [experiment], seed=1, runner=runner, stops=range(1, CHUNKS))
        list(tiny_chunks(games=200))
        start = time.process_time()  # the scheduler runs in this process
        (sample,) = list(tiny_chunks(games=2 * CHUNKS))[-1]
        processor = (time.process_time() - start) / CHUNKS

    start = time.process_time()
    sum([sample] * CHUNKS, sample)
    print(f"Adding a chunk to the total: {(time.process_time() - start) / CHUNKS * 1e6:.0f} µs")
    print(f"Processor time of scheduler and client together: {processor * 1000:.1f} ms a chunk")
    print(f"Estimate: chunks of {LONGEST_CHUNK_SECONDS} s keep {LONGEST_CHUNK_SECONDS / processor:.0f} cores busy")


if __name__ == "__main__":
    main()
