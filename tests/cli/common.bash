# Loaded by every test file. Each test runs in an empty folder of its own.
bats_require_minimum_version 1.5.0

SOURCE=$(cd "$BATS_TEST_DIRNAME/../.." && pwd)
BUILD=${KS_BUILD:-$SOURCE}
export SOURCE BUILD
export PATH=$BUILD:$PATH
unset KSWEEP_PLUGIN_PATH

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# need_backend NAME: skips the test where that backend was not built.
need_backend() {
    [[ -e $BUILD/backends/$1.so ]] || skip "$1 is not built"
}

# need_isa NAME: skips the test where cpu-omp declines that instruction set. Any other failure does not skip
# it.
need_isa() {
    local status=0
    brief --set backend=cpu-omp --set workload=copy --set elements=1 --set "cpu-omp.isa=$1" || status=$?
    ((status != 3)) || skip "this CPU has no $1"
}

# wants_slow_tests: succeeds if KS_SLOW is set. A test asks this before it adds its slowest cases.
wants_slow_tests() {
    [[ -n ${KS_SLOW:-} ]]
}

# slow: skips the test unless KS_SLOW is set. It marks a test that a plain `make check` has no time for.
slow() {
    wants_slow_tests || skip 'it is slow; set KS_SLOW=1, as .ci/run does'
}

# all_if_slow DTYPES: prints that sample of the dtypes, or `all` if KS_SLOW is set.
all_if_slow() {
    if wants_slow_tests; then echo all; else echo "$1"; fi
}

# share_cores: makes threads sleep while they wait, and leaves them unpinned. Long checks call it, because
# their teams outnumber the cores. A spinning thread would hold up the one that it waits for, and test files
# that run at once would all pin their first thread to one core.
share_cores() {
    export OMP_WAIT_POLICY=passive OMP_PROC_BIND=false
}

# use_calm_runner: from here on, `runner` finds no row disturbed, whatever else the machine does.
use_calm_runner() {
    export PATH=$BUILD/tests/calm:$PATH KSWEEP_PLUGIN_PATH=$BUILD/backends
}

# need_program NAME
need_program() {
    command -v "$1" >/dev/null || skip "$1 is not installed"
}

# cells FILE COLUMN...: prints those cells of each row of a plain CSV, separated by |. It reads with Python,
# so that it shares no code with the runner.
cells() {
    python3 -c '
import csv, sys
for row in csv.DictReader(open(sys.argv[1], newline="", encoding="utf-8"), strict=True):
    assert None not in row and None not in row.values(), "a ragged row"
    print("|".join(row[name] for name in sys.argv[2:]))' "$@"
}

# contains TEXT PART
contains() {
    [[ $1 == *"$2"* ]] || {
        printf 'expected to find: %s\nin: %s\n' "$2" "$1" >&2
        return 1
    }
}

# equal GOT EXPECTED
equal() {
    [[ $1 == "$2" ]] || {
        printf 'expected: %s\ngot: %s\n' "$2" "$1" >&2
        return 1
    }
}

# brief ARGUMENT...: a quiet run into a fresh out.csv that times each case once.
brief() {
    runner run --set repeat=1 --set scale_repeat=no --set warmup=0 -q --force -o out.csv "$@"
}

# faulty FAULTS ARGUMENT...: a brief, small saxpy on the faulty test backend.
faulty() {
    KSWEEP_PLUGIN_PATH=$BUILD/tests/backends brief --set workload=saxpy --set elements=1000 \
        --set backend=faulty --set "faulty.fault=$1" "${@:2}"
}

# column NAME...: those cells of out.csv, the rows separated by spaces.
column() {
    cells out.csv "$@" | paste -sd ' '
}

# holds CONDITION: a Python expression that must be true of every row of out.csv, whose cells are
# variables (numbers where they are numbers).
holds() {
    python3 -c '
import csv, math, sys
def typed(text):
    try:
        return float(text)
    except ValueError:
        return text
rows = list(csv.DictReader(open("out.csv", newline="", encoding="utf-8")))
assert rows, "no rows"
for row in rows:
    names = {name.replace(".", "_").replace("-", "_"): typed(text) for name, text in row.items()}
    assert eval(sys.argv[1], {"near": lambda a, b: math.isclose(a, b, rel_tol=1e-4), **names}), row
' "$1"
}

# eventually COMMAND...: waits, for up to 20 s, until it succeeds.
eventually() {
    local _
    for _ in {1..400}; do
        "$@" && return
        sleep 0.05
    done
    echo "never true: $*" >&2
    return 1
}

# Compiled C programs stay out of the user's own cache.
export XDG_CACHE_HOME=${BATS_FILE_TMPDIR:-/tmp}/cache
