"""Verifies and times one case on Taichi's CPU backend, and prints its median in microseconds.

Usage: taichi_peer.py CACHE THREADS workload=NAME dtype=NAME shape=AxB [PARAMETER=VALUE ...]
"""

import os
import statistics
import sys
import time

# Read when Taichi is imported: it prints nothing, and does not ask the network for a newer version.
os.environ.update(ENABLE_TAICHI_HEADER_PRINT="False", TI_SKIP_VERSION_CHECK="ON")

import taichi as ti  # noqa: E402
from taichi_programs import PROGRAMS, TYPES, Case, Program  # noqa: E402

SECONDS = 0.2
LEAST_SAMPLES = 3


def seconds_for_a_run(program: Program) -> float:
    start = time.perf_counter()
    program.run()
    ti.sync()
    return time.perf_counter() - start


def main() -> int:
    cache, threads, *settings = sys.argv[1:]
    keys = dict(setting.split("=") for setting in settings)
    ti.init(
        arch=ti.cpu,
        cpu_max_num_threads=int(threads),
        offline_cache_file_path=cache,
        log_level="error",
        # Without these, `method = atomic` would be a tree, and `order = list` would have no list.
        make_thread_local=keys.get("method") != "atomic",
        demote_dense_struct_fors=keys.get("order") != "list",
    )

    shape = tuple(int(extent) for extent in keys["shape"].split("x"))
    program = PROGRAMS[keys["workload"]](Case(TYPES[keys["dtype"]], shape, keys))
    program.run()
    if not program.is_right():
        print("Taichi's result is wrong", file=sys.stderr)
        return 1

    seconds_for_a_run(program)
    samples: list[float] = []
    while len(samples) < LEAST_SAMPLES or sum(samples) < SECONDS:
        samples.append(seconds_for_a_run(program))
    print(f"median_us {statistics.median(samples) * 1e6}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
