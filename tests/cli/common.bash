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

# need_program NAME
need_program() {
    command -v "$1" >/dev/null || skip "$1 is not installed"
}

# cells FILE COLUMN...: those cells of each row of a plain CSV, separated by |. An independent reader.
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
