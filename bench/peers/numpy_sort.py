"""Verifies and times NumPy's sort, and prints its median in microseconds.

Usage: numpy_sort.py DTYPE ELEMENTS INPUTS PATTERN DISTINCT

The keys are drawn as workloads/primitives/sort.c draws them. Each sample sorts a fresh copy in
place. Neither the copy nor Python's call is counted, and the copy leaves the keys in the cache.
"""

import itertools
import statistics
import sys
import time
from typing import Any

import numpy as np

Array = Any
Dtype = Any

TYPES = {"u32": "uint32", "f32": "float32", "f64": "float64"}
SECONDS = 0.1
LEAST_SAMPLES = 3


def count_keys(dtype: Dtype) -> int:
    """Integers take their whole range, and floats every normal number."""
    if dtype.kind == "u":
        return int(np.iinfo(dtype).max) + 1
    info = np.finfo(dtype)
    return int(2 * (info.maxexp - info.minexp)) << int(info.nmant)


def keys_of(ranks: Array, dtype: Dtype) -> Array:
    if dtype.kind == "u":
        return ranks.astype(dtype)
    middle = count_keys(dtype) // 2
    negative = ranks < middle
    bits = np.where(negative, middle - 1 - ranks, ranks - middle) + (1 << np.finfo(dtype).nmant)
    magnitudes = bits.astype(f"u{dtype.itemsize}").view(dtype)
    return np.where(negative, -magnitudes, magnitudes)


def draw(dtype: Dtype, elements: int, pattern: str, distinct: str, seed: int) -> Array:
    generator = np.random.default_rng(seed)
    if pattern == "random" and distinct == "any":
        return keys_of(generator.integers(count_keys(dtype), size=elements, dtype="u8"), dtype)

    rungs = elements if distinct == "any" else min(int(distinct), elements)
    stride = count_keys(dtype) // rungs
    ranks = np.arange(rungs, dtype="u8") * stride + generator.integers(
        stride, size=rungs, dtype="u8"
    )
    keys = keys_of(ranks, dtype)[np.arange(elements) * rungs // elements]
    if pattern == "random":
        generator.shuffle(keys)
    return keys[::-1].copy() if pattern == "reversed" else keys


def checksum(keys: Array) -> int:
    """A checksum that does not depend on the order of the keys."""
    mixed = keys.view(f"u{keys.itemsize}").astype("u8") * 0x9E3779B97F4A7C15
    return int((mixed ^ mixed >> 29).sum())


def nanoseconds_to_sort(keys: Array, copy: Array) -> int:
    copy[:] = keys
    start = time.perf_counter_ns()
    copy.sort()
    return time.perf_counter_ns() - start


def main() -> int:
    name, elements, inputs, pattern, distinct = sys.argv[1:]
    dtype = np.dtype(TYPES[name])
    sets = [draw(dtype, int(elements), pattern, distinct, seed) for seed in range(int(inputs))]
    copy = np.empty_like(sets[0])

    for keys in sets:
        nanoseconds_to_sort(keys, copy)
        if not (copy[:-1] <= copy[1:]).all() or checksum(copy) != checksum(keys):
            print("NumPy's result is wrong", file=sys.stderr)
            return 1

    samples: list[int] = []
    turns = itertools.cycle(sets)
    end = time.perf_counter() + SECONDS
    while len(samples) < LEAST_SAMPLES or time.perf_counter() < end:
        samples.append(nanoseconds_to_sort(next(turns), copy))

    call = min(nanoseconds_to_sort(sets[0][:1], copy[:1]) for _ in range(1000))
    print(f"call_us {call / 1e3} median_us {(statistics.median(samples) - call) / 1e3}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
