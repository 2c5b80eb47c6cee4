"""What NVRTC makes of every CUDA kernel, and how it would fill an A100 and an H100."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

GPUS = {"A100": 80, "H100": 90}  # in the order of report.c's devices
THREADS_PER_MULTIPROCESSOR = 2048
WIDE_BITS = 128

ACCESS = re.compile(r"\b(ld|st)\.(?:volatile\.)?global\S*?(?:\.v(\d))?\.[a-z](\d+)\s")


@dataclass(frozen=True)
class Launch:
    result: Path  # ptxas's report and the PTX; the source lies beside it
    function: str
    registers: int
    stack_bytes: int
    shared_bytes: int
    threads: int
    resident_blocks: int
    waves: float

    @property
    def kernel(self) -> str:
        return f"{source_of(self.result).split()[1].removesuffix('.cl')}:{self.function}"

    @property
    def dtype(self) -> str:
        macros = macros_of(self.result)
        return macros["SCALAR"] + ("" if macros["LANES"] == "1" else f"x{macros['LANES']}")

    @property
    def has_wide_packs(self) -> bool:
        macros = macros_of(self.result)
        return 8 * int(macros.get("PACK_LANES", 0)) * int(macros["SCALAR_BYTES"]) == WIDE_BITS

    def widths(self, kind: str) -> Counter[int]:
        return accesses(self.result, self.function)[kind]


class Budget(NamedTuple):
    registers: float
    wide_loads: float
    wide_stores: float
    waves: float


@cache
def source_of(result: Path) -> str:
    return result.with_suffix("").read_text()


@cache
def macros_of(result: Path) -> dict[str, str]:
    return dict(re.findall(r"^#define (\w+) (.*)", source_of(result).split("#line")[0], re.M))


@cache
def accesses(result: Path, function: str) -> dict[str, Counter[int]]:
    """Counts the instructions that load and store global memory, by their widths in bits."""
    body = result.read_text().split(f".entry {function}(")[1].split(".entry ")[0]
    found: dict[str, Counter[int]] = {"ld": Counter(), "st": Counter()}
    for kind, lanes, bits in ACCESS.findall(body):
        found[kind][int(lanes or 1) * int(bits)] += 1
    return found


def plan_launches(options: argparse.Namespace, gpu: str, workload: str) -> list[Launch]:
    tools = options.build / "tests/cuda"
    (options.cache / f"sm_{GPUS[gpu]}").mkdir(parents=True, exist_ok=True)
    listed = subprocess.check_output([options.build / "runner", "list", "workloads", workload])
    settings = ["elements=2^24", *["container=array"] * (b"container =" in listed), *options.set]

    with tempfile.NamedTemporaryFile("r") as launches:
        done = subprocess.run(
            [options.build / "runner", "check", f"{tools}/report.so:{list(GPUS).index(gpu)}"]
            + ["--quiet", "--workload", workload, *(f"--set={each}" for each in settings)],
            env=os.environ
            | {
                "KS_REPORT_COMPILER": str(tools / "real-nvrtc"),
                "KS_REPORT_CACHE": str(options.cache),
                "KS_REPORT_LAUNCHES": launches.name,
            },
            capture_output=True,
            text=True,
            check=False,
        )
        reasons = re.findall(r"^\d+ declined on \S+: (.*)", done.stdout, re.M)
        if done.returncode != 3 or "reported" not in reasons:
            sys.exit(f"{workload} was not planned for the {gpu}:\n{done.stdout}{done.stderr}")
        for reason in reasons:
            if reason != "reported":
                print(f"{workload} is declined: {reason}")
        return [parse_launch(line) for line in launches]


def parse_launch(line: str) -> Launch:
    result, function, *counts, waves = line.split("\t")
    registers, stack, shared, threads, blocks = map(int, counts)
    return Launch(Path(result), function, registers, stack, shared, threads, blocks, float(waves))


def variant_of(launch: Launch, siblings: list[Launch]) -> str:
    """The macros in which its program differs from others of the same kernel and dtype."""
    return " ".join(
        name
        if value == "1" and any(name not in macros_of(s.result) for s in siblings)
        else f"{name}={value}"
        for name, value in macros_of(launch.result).items()
        if any(macros_of(sibling.result).get(name) != value for sibling in siblings)
    )


def print_table(launches: list[Launch]) -> None:
    def widths(counts: Counter[int]) -> str:
        return " ".join(f"{counts[bits]}x{bits}" for bits in sorted(counts, reverse=True)) or "-"

    groups: dict[tuple[str, str], dict[tuple[Path, int], Launch]] = defaultdict(dict)
    for launch in sorted(launches, key=lambda launch: launch.waves):
        groups[launch.kernel, launch.dtype][launch.result, launch.threads] = launch

    heads = "kernel dtype threads registers spilled shared occupancy waves loads stores variant"
    rows = [heads.split()]
    for (kernel, dtype), group in sorted(groups.items()):
        for launch in sorted(group.values(), key=lambda launch: source_of(launch.result)):
            occupancy = launch.resident_blocks * launch.threads / THREADS_PER_MULTIPROCESSOR
            counts = [launch.threads, launch.registers, launch.stack_bytes, launch.shared_bytes]
            rows.append(
                [kernel, dtype, *map(str, counts), f"{occupancy:.0%}", f"{launch.waves:.2f}"]
                + [widths(launch.widths("ld")), widths(launch.widths("st"))]
                + [variant_of(launch, list(group.values()))]
            )

    sizes = [max(map(len, column)) for column in zip(*rows)]
    for row in rows:
        cells = (
            cell.rjust(size) if 2 <= place <= 7 else cell.ljust(size)
            for place, (cell, size) in enumerate(zip(row, sizes))
        )
        print("  ".join(cells).rstrip())


def breaches(launch: Launch, budget: Budget | None) -> list[str]:
    if budget is None:
        return ["has no budget"]
    loads, stores = launch.widths("ld")[WIDE_BITS], launch.widths("st")[WIDE_BITS]
    checks = [
        (launch.registers > budget.registers, f"takes {launch.registers} registers"),
        (launch.stack_bytes > 0, f"spills {launch.stack_bytes} bytes"),
        (launch.has_wide_packs and loads < budget.wide_loads, f"has only {loads} wide loads"),
        (launch.has_wide_packs and stores < budget.wide_stores, f"has only {stores} wide stores"),
        (launch.waves > budget.waves, f"runs in {launch.waves:.2f} waves"),
    ]
    return [words for is_breached, words in checks if is_breached]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="the build folder")
    parser.add_argument("--cache", type=Path, required=True, help="a folder for compiled programs")
    parser.add_argument("--budgets", type=Path, default=Path(__file__).with_name("budgets.txt"))
    parser.add_argument("--gpu", action="append", choices=GPUS)
    parser.add_argument("--set", action="append", default=[], help="as for `runner check`")
    parser.add_argument("workloads", nargs="*", help="default: all")
    options = parser.parse_args()

    listed = subprocess.check_output([options.build / "runner", "list", "workloads"], text=True)
    workloads = options.workloads or re.findall(r"^(\w+):", listed, re.M)
    lines = [line.split("#")[0].split() for line in options.budgets.read_text().splitlines()]
    budgets = {words[0]: Budget(*map(float, words[1:])) for words in lines if words}
    problems: set[str] = set()

    for gpu in options.gpu or GPUS:
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            parts = [pool.submit(plan_launches, options, gpu, name) for name in workloads]
        launches = [launch for part in parts for launch in part.result()]
        print(f"{gpu} (sm_{GPUS[gpu]}), 2^24 elements. Accesses are instructions x bits.\n")
        print_table(launches)
        print()
        for launch in launches:
            for words in breaches(launch, budgets.get(launch.kernel)):
                problems.add(f"{gpu}: {launch.kernel} on {launch.dtype} {words}")

    print("\n".join(sorted(problems)) or "Every kernel is within its budget.")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
