"""Checks the dumps of a run against the workloads' definitions, with no code of the runner's.

Usage: definitions.py RESULTS.csv DUMP_FOLDER
"""

import ast
import bisect
import csv
import functools
import itertools
import math
import operator
import struct
import sys
from pathlib import Path

CODES = {"u1": "B", "u4": "I", "i4": "i", "i8": "q", "f4": "f", "f8": "d"}
OFFSETS = [(0, 0), (0, -1), (0, 1), (1, 0)]


def load(path):
    """The numbers of a .npy file, flat, and its shape."""
    data = path.read_bytes()
    assert data[:8] == b"\x93NUMPY\x01\x00"
    start = 10 + int.from_bytes(data[8:10], "little")
    assert start % 64 == 0
    header = ast.literal_eval(data[10:start].decode())
    count = math.prod(header["shape"])
    return struct.unpack(f"<{count}{CODES[header['descr'][1:]]}", data[start:]), header["shape"]


class Case:
    def __init__(self, row, folder):
        self.row = row
        self.folder = folder
        self.scalar, _, lanes = row["dtype"].partition("x")
        self.lanes = int(lanes or 1)
        self.n = int(row["elements"])
        self.k = max(1, self.n * int(row.get("percent") or 0) // 100)

    def flat(self, name):
        return list(load(self.folder / f"{name}.npy")[0])

    def elements(self, name):
        return list(zip(*[iter(self.flat(name))] * self.lanes))

    def wrap(self, value):
        if self.scalar[0] == "f":
            return value
        span = 1 << int(self.scalar[1:])
        shift = span // 2 if self.scalar[0] == "i" else 0
        return (value + shift) % span - shift

    def add(self, left, right):
        return tuple(self.wrap(a + b) for a, b in zip(left, right))

    def produced(self, name):
        return self.elements(name)[: self.flat("count.out")[0]]


def fill(case):
    assert case.flat("y.out") == [2] * case.n


def copy(case):
    x = case.flat("x.in")
    assert case.flat("y.out") == x
    assert len(set(x)) > min(len(x), 256) * 0.6, "the inputs are not varied"


def scale(case):
    assert case.flat("x.out") == [case.wrap(-x) for x in case.flat("x.in")]


def saxpy(case):
    x, y = case.flat("x.in"), case.flat("y.in")
    assert x != y and 0 not in x
    assert case.flat("z.out") == [case.wrap(17 * a + b) for a, b in zip(x, y)]


def reduce(case):
    operations = {"min": min, "max": max, "and": operator.and_, "or": operator.or_}
    if case.row["op"] == "add":
        assert case.elements("total.out") == [functools.reduce(case.add, case.elements("x.in"))]
    else:
        operation = operations.get(case.row["op"], operator.xor)
        assert case.flat("total.out") == [functools.reduce(operation, case.flat("x.in"))]


def stencil2d(case):
    rows, columns = map(int, case.row["shape"].split("x"))
    places = {(r, c): r * columns + c for r in range(rows) for c in range(columns)}
    if case.row["layout"] == "sparse":
        table, (_, width) = load(case.folder / "table.in.npy")
        assert sum(leaf >= 0 for leaf in table) == max(
            1, len(table) * int(case.row["active"]) // 100
        )
        leaves = {(r, c): table[r // 8 * width + c // 8] for r, c in places}
        places = {(r, c): n * 64 + r % 8 * 8 + c % 8 for (r, c), n in leaves.items() if n >= 0}

    x, got = case.flat("x.in"), case.flat("y.out")
    scatters = case.row["mode"] == "scatter"
    y = case.flat("y.in") if scatters else [0] * len(x)
    for (r, c), here in places.items():
        for there in (places[r + a, c + b] for a, b in OFFSETS if (r + a, c + b) in places):
            y[there if scatters else here] += x[here if scatters else there]
    assert all(got[place] == case.wrap(y[place]) for place in places.values())


def scan_inclusive(case):
    assert case.elements("y.out") == list(itertools.accumulate(case.elements("x.in"), case.add))


def scan_exclusive(case):
    sums = itertools.accumulate(case.elements("x.in"), case.add, initial=(0,) * case.lanes)
    assert case.elements("y.out") == list(sums)[:-1]


def copy_if(case):
    kept = list(itertools.compress(case.elements("x.in"), case.flat("flags.in")))
    assert case.produced("y.out") == kept and len(kept) == case.k


def unique(case):
    x = case.elements("x.in")
    assert x == sorted(x) and case.produced("y.out") == sorted(set(x))
    assert len(set(x)) == (min(case.k, 256) if case.row["dtype"] == "u8" else case.k)
    lengths = [len(list(run)) for _, run in itertools.groupby(x)]
    assert case.row["pattern"] == "random" or max(lengths) - min(lengths) <= 1


def reduce_by_key(case):
    keys = case.flat("keys.in")
    runs = itertools.groupby(zip(keys, case.elements("values.in")), key=lambda pair: pair[0])
    sums = [functools.reduce(case.add, (value for _, value in run)) for _, run in runs]
    assert case.produced("out_values.out") == sums and len(sums) == case.k
    assert case.flat("out_keys.out")[: case.k] == sorted(set(keys))


def bounds(search, case):
    x, queries = case.elements("x.in"), case.elements("queries.in")
    assert x == sorted(x) and len(set(x)) < len(x) and len(queries) == case.k
    assert min(queries) < x[0] and max(queries) > x[-1] and 0 < len(set(queries) & set(x)) < case.k
    assert (queries == sorted(queries)) == (case.row["pattern"] == "regular")
    assert case.flat("index.out") == [search(x, query) for query in queries]


lower_bounds = functools.partial(bounds, bisect.bisect_left)
upper_bounds = functools.partial(bounds, bisect.bisect_right)


def sort(case):
    x = case.elements("x.in")
    assert case.elements("y.out") == sorted(x)
    assert (x == sorted(x)) == (case.row["pattern"] == "sorted")
    assert (x == sorted(x, reverse=True)) == (case.row["pattern"] == "reversed")


def sort_by_key(case):
    keys = case.flat("keys.in")
    if case.row["pattern"] == "wide":
        assert len(set(keys)) == case.k
        assert all(len({key >> shift & 255 for key in keys}) > 1 for shift in range(0, 64, 8))
    else:
        assert set(keys) == set(range(case.k))
    assert (keys == [i % case.k for i in range(case.n)]) == (case.row["pattern"] == "regular")
    pairs = sorted(zip(keys, case.elements("values.in")), key=lambda pair: pair[0])
    assert list(zip(case.flat("out_keys.out"), case.elements("out_values.out"))) == pairs


def chain(case):
    x = case.flat("x.in")
    assert len(set(x)) > 1, "the inputs are not varied"
    y = [case.wrap(value + 1) for value in x]
    assert case.flat("y.out") == y
    assert case.flat("z.out") == [case.wrap(value + 4) for value in y]


def increments(case):
    x = case.flat("x.in")
    assert len(set(x)) > 1, "the inputs are not varied"
    for _ in range(int(case.row["times"])):
        x = [case.wrap(value + 1) for value in x]
    assert case.flat("x.out") == x


repeated_fill = fill


def autodiff(case):
    """Works out every step of every pass, whereas the reference computes only their outcome."""
    a, b = case.flat("a.in"), case.flat("b.in")
    assert a != b and sum(a) not in (0, sum(a[:-1])), "a loss that misses elements would pass"
    for _ in range(int(case.row["times"])):
        grad, loss = [0] * case.n, 0
        for index, value in enumerate(a):
            loss += value
            grad[index] += 1
        b = [value + slope for value, slope in zip(b, grad)]
    assert (case.flat("grad.out"), case.flat("loss.out"), case.flat("b.out")) == (grad, [loss], b)


def fma(case):
    y = case.flat("x.in")
    for _ in range(int(case.row["times"])):
        y = [-(-value + 2) + 3 for value in y]
    assert case.flat("y.out") == y


def chase(case):
    following, (at,) = case.flat("next.in"), case.flat("at.in")
    stops = [at]
    for _ in range(max(int(case.row["loads"]), case.n)):
        stops.append(following[stops[-1]])
    lines = range(0, case.n, 8)
    assert sorted(stops[: len(lines)]) == list(lines), "no single cycle through every line"
    assert len({b - a for a, b in itertools.pairwise(stops)}) > len(lines) / 3, "a pattern"
    visited = stops[1 : int(case.row["loads"]) + 1]
    assert (case.flat("at.out"), case.flat("sum.out")) == ([visited[-1]], [sum(visited)])


def transfer(case):
    assert case.flat("y.out") == case.flat("x.in")


def launch(case):
    assert case.flat("count.out") == [case.wrap(case.flat("count.in")[0] + 1)]


def main():
    with open(sys.argv[1], newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    for number, row in enumerate(rows, 1):
        assert row["status"] == "ok", row
        try:
            globals()[row["workload"]](Case(row, Path(sys.argv[2]) / str(number)))
        except AssertionError:
            print(row["case"], file=sys.stderr)
            raise
    print(len(rows))


if __name__ == "__main__":
    main()
