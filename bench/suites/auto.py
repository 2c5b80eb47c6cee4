"""cpu-omp's `auto` threads and stores against the best fixed choice, at their worst size.

The sizes double from 16 KiB to 64 MiB, and smaller teams are tried up to 1 MiB a core. With
AUTO=all in the environment, every choice is tried at every size up to 1 GiB.
"""

import csv
import functools
import io
import os
import platform
import re
import statistics
import tempfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from comparisons import Rounds, Score, series
from sources import Figures, Program, Source, case, outcome_of, run_program, section_of

IS_ALL = os.environ.get("AUTO") == "all"
SIZES = [1 << bits for bits in range(14, 31 if IS_ALL else 27)]
CPUS = len(os.sched_getaffinity(0))
AUTO = "auto, auto"
STORES = ["cached", "streaming"] if platform.machine() == "x86_64" else ["cached"]


def name_of(size: int) -> str:
    return f"{size >> 20} MiB" if size >> 20 else f"{size >> 10} KiB"


def fixed_choices(size: int) -> list[str]:
    halvings = CPUS.bit_length() if IS_ALL or size <= CPUS << 20 else 1
    return [f"{CPUS >> halving}, {stores}" for halving in range(halvings) for stores in STORES]


@functools.cache
def contest(workload: str) -> Program:
    """Gives each choice's time at each size, and a checksum of what its row says it used."""
    name, *settings = workload.split()
    keys = {"workload": name} | dict(setting.split("=") for setting in settings)
    order = [(size, choice) for size in SIZES for choice in [AUTO, *fixed_choices(size)]]

    def measure(build: Path) -> Figures:
        order.reverse()  # each round, so that a drift of the machine favours no choice
        with tempfile.NamedTemporaryFile("w", suffix=".ini", encoding="utf-8") as file:
            for index, (size, choice) in enumerate(order):
                options = dict(zip(("threads", "stores"), choice.split(", ")))
                time = "40ms" if size >> 23 else "15ms"
                wanted = case("cpu-omp", options, None, size=size, max_time=time, **keys)
                file.write(section_of(index, wanted, build))
            file.flush()
            table = run_program([build / "runner", "run", file.name, "--quiet", "--output", "-"])

        figures = {}
        for row in csv.DictReader(io.StringIO(table)):
            size, choice = order[int(row["experiment"])]
            outcome = outcome_of([row], "")
            if isinstance(outcome, Exception):
                raise outcome
            used = sorted(set(re.findall(r"\d+ thread|\w+ stores", row["message"])))
            figures[f"{size} {choice}"] = outcome["median_us"]
            figures[f"{size} {choice} used"] = zlib.crc32(str(used).encode())
        return figures

    return Program(workload, measure)


@dataclass(frozen=True)
class WorstSize:
    """The lowest, over the sizes, of the median ratio. A round in which `auto` made the same choice
    as the best fixed one counts as 1, since its two times differ only by noise.
    """

    family: str
    workload: str
    peer: str = "best fixed choice"
    target: float = 0.9

    @property
    def work(self) -> str:
        return f"auto, {self.family}: {self.workload}"

    def sources(self, _rounds: Rounds) -> list[Source]:
        return [contest(self.workload)]

    def score_at(self, size: int, rounds: Rounds) -> Score:
        def values(figure: str) -> Sequence[float]:
            return series(contest(self.workload), f"{size} {figure}", rounds)

        ours = values(AUTO)
        best = min(fixed_choices(size), key=lambda choice: statistics.median(values(choice)))
        same = [mine == its for mine, its in zip(values(f"{AUTO} used"), values(f"{best} used"))]
        return Score(
            f"{self.peer} ({best})",
            [1 if alike else its / mine for alike, its, mine in zip(same, values(best), ours)],
            f"at {name_of(size)}: {statistics.median(ours):,.2f} vs "
            f"{statistics.median(values(best)):,.2f} median_us",
        )

    def score(self, rounds: Rounds) -> Score:
        scores = [self.score_at(size, rounds) for size in SIZES]
        worst = min(scores, key=lambda score: statistics.median(score.values))
        if statistics.median(worst.values) >= 1:
            return Score(self.peer, [1], "the same choice, or a better one, at every size")
        return worst


COMPARISONS = [
    WorstSize("streaming", "fill"),
    WorstSize("streaming", "copy"),
    WorstSize("streaming", "reduce"),
    WorstSize("stencil2d", "stencil2d"),
    WorstSize("stencil2d", "stencil2d layout=sparse"),
    WorstSize("primitives", "scan_inclusive"),
    WorstSize("primitives", "copy_if"),
    WorstSize("primitives", "sort"),
    WorstSize("tiling", "stencil3d"),
    WorstSize("tiling", "pipeline"),
    WorstSize("grids", "fill2d layout=blocked order=blocks"),
    WorstSize("grids", "sparse_stencil_reduce"),
    WorstSize("fusion", "chain"),
    WorstSize("fusion", "autodiff schedule=fused"),
]
