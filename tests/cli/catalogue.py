"""catalogue.py HEADER WORKLOAD.requests...: holds the header's catalogue against the requests that
tests/backends/recorder.c saw, and prints the rows of the table in docs/backends.md."""

import re
import sys
from collections import defaultdict
from pathlib import Path

BYTES = {"f32": 4, "f64": 8, "i32": 4, "i64": 8, "u8": 1, "u32": 4}
BYTES |= {"i32x2": 8, "u8x4": 4, "f64x3": 24, "f32x4": 16}
SHAPED = ("grid_", "fill2d", "stencil")  # their buffers are pools, or have a halo

header = Path(sys.argv[1]).read_text()
catalogue = header[header.index("The kernel catalogue") : header.index("Conveniences")]
entries = dict(re.findall(r"^ \* (\w+)\(((?:in|out|inout) [^)]*)\)", catalogue, re.MULTILINE))


def check_buffers(kernel, declared, dtype, elements, sizes):
    required = [buffer for buffer in declared if not buffer.endswith("?")]
    assert len(required) <= len(sizes) <= len(declared), "the number of buffers"
    for buffer, size in zip(declared, sizes, strict=False):
        each = 8 if " i64 " in buffer else BYTES[dtype]
        if buffer.endswith("[1]"):
            assert size == each, buffer
        elif buffer.endswith("[k]"):
            assert size == each * (sizes[2] // 8), buffer
        elif buffer.endswith("[n]") or not kernel.startswith(SHAPED):
            assert size == each * elements, buffer


def words_of(kernel):
    """Those of its indented description, and of the one parameter that is described in general."""
    text = re.search(rf"^ \* {kernel}\(.*\n( \*     .*\n)*", catalogue, re.MULTILINE)[0]
    return re.findall(r"\w+", text + re.search(r"container = [^.]*", catalogue)[0])


def check_parameters(kernel, declared, given):
    assert {name for name in declared if not name.endswith("?")} <= set(given), "one is not passed"
    for name, value in given.items():
        assert name in declared or f"{name}?" in declared, name
        assert not value[0].isalpha() or value in words_of(kernel), value


dtypes = defaultdict(set)
workloads = defaultdict(list)
for path in map(Path, sys.argv[2:]):
    for line in set(re.findall(r"^request (.*)", path.read_text(), re.MULTILINE)):
        kernel, dtype, elements, sizes, *settings = line.split()
        try:
            buffers, _, names = (
                entries[kernel].replace("GRID", "leaf, levels, fanout").partition(";")
            )
            sizes = [int(size) for size in sizes.split(",")]
            check_buffers(kernel, buffers.split(", "), dtype, int(elements), sizes)
            check_parameters(
                kernel, re.findall(r"[\w?]+", names), dict(s.split("=") for s in settings)
            )
        except (AssertionError, KeyError) as error:
            sys.exit(f"{path.stem} requests '{line}', unlike the header: {error!r}")
        dtypes[kernel].add(dtype)
        workloads[kernel].append(path.stem)

for kernel, entry in entries.items():
    assert kernel in dtypes, f"no workload requests {kernel}"
    kinds = "all" if dtypes[kernel] == set(BYTES) else " ".join(sorted(dtypes[kernel]))
    users = ", ".join(sorted(set(workloads[kernel])))
    signature = f"{kernel}({entry})".replace("|", r"\|")
    print(f"| `{signature}` | {kinds} | {users} |")
