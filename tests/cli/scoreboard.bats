#!/usr/bin/env bats
# The scoreboard's arithmetic and verdicts, on a suite whose figures are given.
load common

# scoreboard ROWS ARGS...: runs a suite of those comparisons, into table.md.
scoreboard() {
    mkdir -p suites
    cp "$SOURCE"/bench/*.py .
    cat >suites/given.py <<END
from comparisons import *
from sources import *

def takes(name, *times):
    remaining = iter(times)
    return Program(name, lambda build: {"median_us": next(remaining)})

def says(name, *command):
    return Program(name, lambda build: {"median_us": float(run_program(command))})

COMPARISONS = [$1]
END
    python3 -B scoreboard.py --build "$BUILD" --markdown table.md "${@:2}"
}

@test "scoreboard: the best peer counts, round by round, and a distant one is measured once" {
    scoreboard 'Ratio("work", takes("ours", 10, 20, 10), "peers",
        [takes("slow", 90), takes("lucky", 19, 80, 40), takes("best", 20, 30, 30)], 2.5)'

    contains "$(cat table.md)" "| work | peers (best) | 2.00x | 1.50-3.00 | 2.5x | NO |"
}

@test "scoreboard: geometric means and limits" {
    scoreboard 'GeometricMean("mean", "peers", [Ratio("", takes("a", 1), "", [takes("b", 2)], None),
        Ratio("", takes("c", 1), "", [takes("d", 8)], None)], 3),
        Limit("cost", takes("e", 6), "median_us", 5)' --rounds 1

    contains "$(cat table.md)" "| mean | peers | 4.00x | 4.00-4.00 | 3x | yes |"
    contains "$(cat table.md)" "| under 5 median_us | NO |"
}

@test "scoreboard: an absent peer is skipped, and one that fails is an error" {
    local rows='Ratio("absent", case("cpu-omp", workload="copy", elements=8, repeat=1), "peer",
            [says("a", "./no-such-peer")], 1),
        Ratio("unbuilt", takes("b", 1), "peer", [case("bench/none.so", workload="copy")], 1),
        Ratio("broken", takes("c", 1), "peer", [says("d", "false"), takes("e", 9)], 1)'

    run -0 scoreboard "$rows" --match absent --match unbuilt
    contains "$(cat table.md)" "| skipped | ./no-such-peer is not installed |"
    contains "$(cat table.md)" "| skipped | bench/none.so is not built |"
    run -1 scoreboard "$rows" --match broken
    contains "$(cat table.md)" "| FAILED | false exited with 1"
}

@test "scoreboard: a program's peak memory is its own, however much the scoreboard holds" {
    [[ -x /usr/bin/time ]] || skip 'GNU time is not installed'
    PYTHONPATH=$SOURCE/bench python3 -B - <<'END'
from sources import cost_of
held = b"x" * (100 << 20)
assert cost_of(["true"])[1] < 10
assert 40 < cost_of(["dd", "if=/dev/zero", "of=/dev/null", "bs=40M", "count=1"])[1] < 50
END
}

@test "scoreboard: every bundled suite loads" {
    run -0 python3 -B "$SOURCE/bench/scoreboard.py" --list
    contains "$output" "streaming: cpu-omp copy, 768 MiB"
}
