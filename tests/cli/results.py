"""Writes a made-up result file to stdout. Each line of stdin is a case, as shell words:

    backend=a size=1024 mode=scatter layout=dense* times=10,11,crashed host=n1

`times` gives a round each, in microseconds or as a status. A fixed column's name sets that cell.
`best_of` and `source` go into the settings, and `bytes` is a run's traffic (default: its size).
Any other key is a parameter or an option; a star marks its default, which `case` leaves out.
"""

import csv
import shlex
import sys

COLUMNS = """experiment workload backend device_index device dtype size_bytes elements shape |
    cache round status message warnings median_us gb_per_s melem_per_s gflop_per_s latency_ns
    pct_of_copy copy_gb_per_s pct_of_roof peak_gflop_per_s
    bytes_moved flops min_us max_us mean_us stddev_us mad_us ci_low_us ci_high_us
    precision_pct wall_us first_us setup_us search_s samples repeats launches threads_used
    sm_clock_mhz memory_clock_mhz temperature_c power_w verified
    max_error case settings tags shard shard_plan host started toolchain backend_build
    machine runner_version"""
BEFORE, AFTER = (part.split() for part in COLUMNS.split("|"))
DEFAULTS = {
    "experiment": "e",
    "workload": "w",
    "backend": "a",
    "device_index": "0",
    "device": "Some CPU",
    "dtype": "f32",
    "size": "1024",
    "cache": "hot",
    "copy_gb_per_s": "20",
    "launches": "1",
    "settings": "repeat=auto seed=1",
    "host": "node1",
    "started": "2024-05-06T07:08:09Z",
    "toolchain": "gcc 12.2.0",
    "runner_version": "0.1.0",
    "times": "10",
}


def number(value: float) -> str:
    return f"{value:.6f}".rstrip("0").rstrip(".")


def figures(time: float, size: int, traffic: int, copy_rate: float) -> dict[str, str]:
    rate = traffic / time / 1000
    values = {
        "median_us": time,
        "gb_per_s": rate,
        "melem_per_s": size / 4 / time,
        "pct_of_copy": 100 * rate / copy_rate,
        "bytes_moved": traffic,
        "min_us": time * 0.9,
        "max_us": time * 1.25,
        "samples": 10,
    }
    return {name: number(value) for name, value in values.items()}


def rows_of(line: str) -> list[dict[str, str]]:
    given = DEFAULTS | dict(word.split("=", 1) for word in shlex.split(line))
    times = given.pop("times").split(",")
    size = int(given.pop("size"))
    traffic = int(given.pop("bytes", size))
    for key in ("best_of", "source"):
        if key in given:
            given["settings"] += f" {key}={given.pop(key)}"
    terms = [f"workload={given['workload']} dtype={given['dtype']} size={size}"]
    terms.append(f"backend={given['backend']}")
    for key in sorted(set(given) - {*BEFORE, *AFTER}):
        if not given[key].endswith("*"):
            terms.append(f"{key}={given[key]}")
        given[key] = given[key].rstrip("*")
    given |= {"case": " ".join(terms), "size_bytes": str(size), "elements": str(size // 4)}

    rows = []
    for index, time in enumerate(times):
        row = given | {"round": str(index + 1), "status": "ok"}
        if time[0].isdigit():
            row |= figures(float(time), size, traffic, float(given["copy_gb_per_s"]))
            if "flops" in given:
                row["gflop_per_s"] = number(float(given["flops"]) / float(time) / 1000)
        else:
            row |= {"status": time, "copy_gb_per_s": ""}
        rows.append(
            {key: "'" + cell if cell[:1] in list("=+-@") else cell for key, cell in row.items()}
        )
    return rows


def main() -> None:
    rows = [row for line in sys.stdin if line.strip() for row in rows_of(line)]
    extras = sorted({key for row in rows for key in row} - {*BEFORE, *AFTER})
    writer = csv.DictWriter(sys.stdout, BEFORE + extras + AFTER)
    writer.writeheader()
    writer.writerows(rows)


if __name__ == "__main__":
    main()
