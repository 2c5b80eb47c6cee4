# For `make check-drivers`, which is there to run on these drivers: one that is missing is a failure.
load ../cli/common
load ../cli/gpu

skip() {
    echo "$1" >&2
    exit 1
}
