"""Runs the suites in bench/suites/ in interleaved rounds, and prints one table."""

import argparse
import fnmatch
import importlib
import os
import shlex
import statistics
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType

from comparisons import Agreement, Comparison, Limit, Rounds
from sources import Failed, Outcome, Source, Unavailable, measure_round

SUITES = Path(__file__).parent / "suites"
HEADER = ["work", "peer", "result", "spread", "target", "met", "measured"]


def module_of(suite: str) -> ModuleType:
    return importlib.import_module(f"suites.{suite}")


def select(suite: str, patterns: Sequence[str]) -> list[Comparison]:
    comparisons: list[Comparison] = module_of(suite).COMPARISONS
    return [
        comparison
        for comparison in comparisons
        if any(fnmatch.fnmatch(comparison.work, f"*{pattern}*") for pattern in patterns)
    ]


def sources_of(comparisons: Sequence[Comparison], rounds: Rounds) -> list[Source]:
    return list(dict.fromkeys(source for each in comparisons for source in each.sources(rounds)))


def build_peers(comparisons: Sequence[Comparison], make: str, build: Path) -> set[str]:
    """Builds all at once, since the C++ ones take minutes. Returns those that are missing."""
    targets = sorted({target for source in sources_of(comparisons, []) for target in source.needs})

    def succeeds(*arguments: str) -> bool:
        command = [*shlex.split(make), "--no-print-directory", "-s", *arguments]
        done = subprocess.run(command, cwd=build, stdout=sys.stderr, close_fds=False, check=False)
        return done.returncode == 0

    if make and targets and not succeeds("-k", f"-j{len(os.sched_getaffinity(0))}", *targets):
        return {target for target in targets if not succeeds("-q", target)}
    return {target for target in targets if not (build / target).exists()}


def measure(
    suite: str, comparisons: Sequence[Comparison], missing: set[str], options: argparse.Namespace
) -> list[dict[Source, Outcome]]:
    absent: dict[Source, Outcome] = {
        source: Unavailable(f"{target} is not built")
        for source in sources_of(comparisons, [])
        for target in missing.intersection(source.needs)
    }
    rounds: list[dict[Source, Outcome]] = []
    count = min(options.rounds, getattr(module_of(suite), "MOST_ROUNDS", options.rounds))
    for number in range(0 if options.build_only else count):
        print(f"{suite}: round {number + 1} of {count}", file=sys.stderr)
        sources = [source for source in sources_of(comparisons, rounds) if source not in absent]

        # Every other round runs backwards, so that a drift of the machine favours no side.
        rounds.append(absent | measure_round(sources[:: -1 if number % 2 else 1], options.build))
    return rounds


def row_of(comparison: Comparison, rounds: Rounds) -> list[str]:
    bound, unit = "", "x"
    if isinstance(comparison, Limit):
        bound, unit = "under ", f" {comparison.figure}"
    elif isinstance(comparison, Agreement):
        bound, unit = "within ", "%"
    target = "" if comparison.target is None else f"{bound}{comparison.target:g}{unit}"
    try:
        score = comparison.score(rounds)
    except (Unavailable, Failed) as error:
        peer = "" if isinstance(comparison, Limit) else comparison.peer
        verdict = "FAILED" if isinstance(error, Failed) else "skipped"
        return [comparison.work, peer, "", "", target, verdict, " ".join(str(error).split())]

    median = statistics.median(score.values)
    if comparison.target is None:
        verdict = ""
    elif isinstance(comparison, Limit):
        verdict = "yes" if median < comparison.target else "NO"
    elif isinstance(comparison, Agreement):
        verdict = "yes" if abs(median) < comparison.target else "NO"
    else:
        verdict = "yes" if median >= comparison.target else "NO"
    least, most = min(score.values), max(score.values)
    spread = f"{least:.2f}{' to ' if least < 0 else '-'}{most:.2f}"
    result = f"{median:.2f}{unit}"
    return [comparison.work, score.peer, result, spread, target, verdict, score.detail]


def as_text(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(HEADER, *rows)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in [HEADER, *rows])


def as_markdown(rows: Sequence[Sequence[str]]) -> str:
    return "".join(
        "| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |\n"
        for row in [HEADER, ["---"] * len(HEADER), *rows]
    )


def parse_arguments() -> argparse.Namespace:
    known = sorted(path.stem for path in SUITES.glob("*.py"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", default=known, help=f"of: {', '.join(known)}")
    parser.add_argument("--match", action="append", metavar="GLOB", help="a part of a row's work")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--markdown", type=Path, metavar="FILE", help="write the table there too")
    parser.add_argument("--list", action="store_true", help="name the rows; measure nothing")
    parser.add_argument("--build-only", action="store_true", help="build the peers and stop")
    parser.add_argument("--build", type=Path, default=Path(), help="the folder with the runner")
    parser.add_argument("--make", default="", help="the command that builds a peer")
    options = parser.parse_args()

    options.build = options.build.resolve()
    for suite in set(options.suites) - set(known):
        parser.error(f"there is no suite {suite}; there are: {', '.join(known)}")
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    if not options.list and not (options.build / "runner").exists():
        parser.error(f"there is no runner in {options.build}")
    return options


def main() -> int:
    options = parse_arguments()
    chosen = {suite: select(suite, options.match or [""]) for suite in options.suites}
    if not any(chosen.values()):
        print("no comparison matches; --list names them", file=sys.stderr)
        return 2

    if options.list:
        for suite, comparisons in chosen.items():
            sys.stdout.writelines(f"{suite}: {each.work}\n" for each in comparisons)
        return 0

    everything = [each for comparisons in chosen.values() for each in comparisons]
    missing = build_peers(everything, options.make, options.build)
    rows = []
    for suite, comparisons in chosen.items():
        if comparisons and (rounds := measure(suite, comparisons, missing, options)):
            rows += [row_of(comparison, rounds) for comparison in comparisons]

    if rows:
        print(as_text(rows))
        if options.markdown:
            options.markdown.write_text(as_markdown(rows), encoding="utf-8")
    return int(any(row[HEADER.index("met")] == "FAILED" for row in rows))


if __name__ == "__main__":
    sys.exit(main())
