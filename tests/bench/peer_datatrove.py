#!/usr/bin/env python3
"""Run the four stages of datatrove's MinHash, with its defaults, on every core.

usage: peer_datatrove.py FOLDER

FOLDER holds one JSONL file of {id, text} for each core. What stays is written to kept/.
"""

import os
import sys

from datatrove.executor import LocalPipelineExecutor
from datatrove.pipeline.dedup import minhash
from datatrove.pipeline.readers import JsonlReader
from datatrove.pipeline.writers import JsonlWriter


def main(folder: str) -> None:
    cores = len(os.sched_getaffinity(0))
    writer = JsonlWriter("kept", compression=None)
    stages = [
        ([JsonlReader(folder), minhash.MinhashDedupSignature("signatures")], cores),
        ([minhash.MinhashDedupBuckets("signatures", "pairs")], minhash.MinhashConfig().num_buckets),
        ([minhash.MinhashDedupCluster("pairs", "removed")], 1),
        ([JsonlReader(folder), minhash.MinhashDedupFilter("removed"), writer], cores),
    ]
    for steps, tasks in stages:
        # Its default, a fork server, would import everything again for each stage.
        LocalPipelineExecutor(steps, tasks, min(tasks, cores), start_method="fork").run()


if __name__ == "__main__":
    main(sys.argv[1])
