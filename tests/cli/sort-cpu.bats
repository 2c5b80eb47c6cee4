#!/usr/bin/env bats
# cpu-omp's sorts on the workloads' own inputs. tests/unit/cpu_sort_test.c has crafted ones.
load common

share_cores

# sorts ISA THREADS ARGS...: every case verifies.
sorts() {
    run -0 runner check cpu-omp -q --set seed=1 --set "cpu-omp.isa=$1" --set "cpu-omp.threads=$2" "${@:3}"
    contains "$output" " 0 failed, 0 declined"
}

every_path() {
    local random=(--workload sort --set pattern=random)
    need_isa "$1"

    # Every dtype and pattern, at lengths that are sorted by insertion, in one register of columns, and in
    # several blocks.
    sorts "$1" 1,3 --workload sort --set distinct=any,3,40 --set elements=24,65,4099

    # These lengths lie around the longest input that one thread sorts without a partition.
    sorts "$1" 1 "${random[@]}" --set distinct=any --set dtype=f32 --set elements=49153,65536,65537
    sorts "$1" 1 "${random[@]}" --set distinct=any --set dtype=f64 --set elements=32768,32769

    # These counts of distinct keys are tallied by comparison or by hashing, or are too many for a team's
    # tally, or for any tally.
    sorts "$1" 1,2,64 "${random[@]}" --set distinct=1,8,17,2500,9000 --set dtype=f32,f64 \
        --set elements=70001
}

@test "sort: every path verifies with avx512" {
    every_path avx512
}

@test "sort: every path verifies with avx2" {
    every_path avx2
}

@test "sort: every path verifies with portable code" {
    every_path portable
}

@test "sort: a team of 64 verifies on every dtype, with and without values" {
    sorts auto 64 --workload sort --set distinct=any --set pattern=random,reversed --set elements=70001
    sorts auto 64 --workload sort_by_key --set percent=1 --set pattern=wide --set elements=70001
}

# threads_for WORKLOAD DTYPE ELEMENTS: what `threads = auto` says when it may have two.
threads_for() {
    OMP_NUM_THREADS=2 run -0 runner run -q --output - --set backend=cpu-omp --set repeat=1 \
        --set "workload=$1" --set "dtype=$2" --set "elements=$3"
}

@test "sort: threads = auto takes a team only where it pays for its partition" {
    threads_for sort_by_key u32 32768
    contains "$output" "1 thread"
    threads_for sort_by_key u32 32769
    contains "$output" "2 threads"
    threads_for sort u32 12288
    contains "$output" "1 thread"
    threads_for sort u32 65537
    contains "$output" "2 threads"
}
