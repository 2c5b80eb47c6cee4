"""Where the scoreboard's figures come from: cases of the runner, and outside programs."""

import csv
import io
import itertools
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

# Figures by name. A case's are its row's numeric columns, such as median_us and gb_per_s.
Figures = dict[str, float]
Pairs = tuple[tuple[str, str], ...]

# What BabelStream's users set, for peers on OpenMP.
PINNED = {"OMP_PROC_BIND": "spread", "OMP_PLACES": "cores"}


class Unavailable(Exception):
    """A figure that cannot be had on this machine, such as that of an absent peer."""


class Failed(Exception):
    """A measurement that should have worked."""


@dataclass(frozen=True)
class Case:
    """One row of the runner. Made by `case`; equal cases are measured once a round."""

    backend: str
    settings: Pairs
    environment: Pairs

    @property
    def name(self) -> str:
        return Path(self.backend).stem

    @property
    def needs(self) -> tuple[str, ...]:
        return (self.backend,) if "/" in self.backend else ()


@dataclass(frozen=True)
class Program:
    """An outside program. `measure` gets the build folder; `needs` are make targets."""

    name: str
    measure: Callable[[Path], Figures]
    needs: tuple[str, ...] = ()


Source = Case | Program
Outcome = Figures | Unavailable | Failed


def case(
    backend: str,
    options: Mapping[str, object] | None = None,
    environment: Mapping[str, str] | None = None,
    **keys: object,
) -> Case:
    """`backend` is a name, or a peer's path in the build folder. `keys` are an experiment's."""
    label = Path(backend).stem
    settings = keys | {f"{label}.{name}": value for name, value in (options or {}).items()}
    return Case(
        backend,
        tuple(sorted((name, str(value)) for name, value in settings.items())),
        tuple(sorted((environment or {}).items())),
    )


def run_program(command: Sequence[str | Path]) -> str:
    """What the command prints."""
    try:
        done = subprocess.run(command, capture_output=True, text=True, check=False)
    except FileNotFoundError as error:
        raise Unavailable(f"{command[0]} is not installed") from error
    if done.returncode != 0:
        raise Failed(f"{command[0]} exited with {done.returncode}: {done.stderr.strip()}")
    return done.stdout


def cost_of(command: Sequence[str | Path]) -> tuple[float, float]:
    """Runs the command, and returns its seconds and the peak MiB of its largest process.

    A process inherits its parent's peak, so the parent is GNU time, which is very small.
    """
    with tempfile.NamedTemporaryFile("r") as peak:
        start = time.perf_counter()
        run_program(["time", "--format=%M", f"--output={peak.name}", *command])
        return time.perf_counter() - start, int(peak.read()) / 1024


def section_of(index: int, wanted: Case, build: Path) -> str:
    backend = f"{build / wanted.backend} as {wanted.name}" if wanted.needs else wanted.backend
    lines = [f"[{index}]", f"backend = {backend}"]
    return "\n".join(lines + [f"{name} = {value}" for name, value in wanted.settings]) + "\n"


def outcome_of(rows: Sequence[Mapping[str, str]], errors: str) -> Outcome:
    if len(rows) != 1:
        return Failed(f"the runner gave {len(rows)} rows for one case. {errors.strip()}")
    row = rows[0]
    if row["status"] == "skipped":
        return Unavailable(row["message"])
    if row["status"] != "ok":
        return Failed(f"{row['case']}: {row['status']}: {row['message']}")

    figures = {}
    for name, text in row.items():
        try:
            figures[name] = float(text)
        except ValueError:
            continue
    return figures


def measure_cases(cases: Sequence[Case], build: Path) -> dict[Source, Outcome]:
    """Runs cases that share an environment as one experiment file."""
    with tempfile.NamedTemporaryFile("w", suffix=".ini", encoding="utf-8") as file:
        file.writelines(section_of(index, each, build) for index, each in enumerate(cases))
        file.flush()
        done = subprocess.run(
            [build / "runner", "run", file.name, "--quiet", "--output", "-"],
            env=os.environ | dict(cases[0].environment),
            capture_output=True,
            text=True,
            check=False,
        )

    rows = list(csv.DictReader(io.StringIO(done.stdout)))
    return {
        each: outcome_of([row for row in rows if row["experiment"] == str(index)], done.stderr)
        for index, each in enumerate(cases)
    }


def measure_program(program: Program, build: Path) -> Outcome:
    try:
        return program.measure(build)
    except (Unavailable, Failed) as error:
        return error


def measure_round(sources: Iterable[Source], build: Path) -> dict[Source, Outcome]:
    """Measures each source once, in order."""
    outcomes: dict[Source, Outcome] = {}
    for _, group in itertools.groupby(
        sources, lambda source: source.environment if isinstance(source, Case) else None
    ):
        cases = []
        for source in group:
            if isinstance(source, Case):
                cases.append(source)
            else:
                outcomes[source] = measure_program(source, build)
        if cases:
            outcomes |= measure_cases(cases, build)
    return outcomes
