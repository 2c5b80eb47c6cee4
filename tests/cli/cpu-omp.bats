#!/usr/bin/env bats
# The cpu-omp backend's options, and its streaming and stencil kernels.
load common

STREAMING=(--workload fill --workload copy --workload scale --workload saxpy --workload reduce)

# verify ARGS...: `runner check` passes, and nothing was declined.
verify() {
    run -0 runner check cpu-omp -q --set container=array "$@"
    contains "$output" " 0 failed, 0 declined"
}

# choices ARGS...: the status and message of each row of a short run of copy.
choices() {
    runner run -q --force -o rows.csv --set backend=cpu-omp --set workload=copy --set repeat=1 \
        --set scale_repeat=no "$@" >/dev/null || true
    cells rows.csv status message | sed 's/ ([0-9]* on slower cores)//'
}

# verify_every_dtype ARGS...: the longest of the usual sizes takes most of the time, so it needs KS_SLOW.
verify_every_dtype() {
    if wants_slow_tests; then
        verify "${STREAMING[@]}" --workload stencil2d "$@"
    else
        verify "${STREAMING[@]}" --set elements=1,2,7,63,64,65,1023,1025,4097,65537 "$@"
        verify --workload stencil2d --set shape=1x1,1x67,67x1,7x9,8x8,16x64,17x33,65x129,3x4099,43x1031 "$@"
    fi
}

# verify_isa NAME: verifies both kinds of store, on one thread and in teams that get uneven shares.
verify_isa() {
    need_isa "$1"
    local stores=streaming
    [[ $(uname -m) == x86_64 ]] || stores=cached

    share_cores
    verify_every_dtype --set "cpu-omp.isa=$1" --set cpu-omp.stores=cached --set cpu-omp.threads=1
    verify_every_dtype --set "cpu-omp.isa=$1" --set "cpu-omp.stores=$stores" --set cpu-omp.threads=3
    verify "${STREAMING[@]}" --workload stencil2d --set "cpu-omp.isa=$1" --set dtype=f32 \
        --set "cpu-omp.stores=$stores" --set cpu-omp.threads=3
    verify --workload stencil2d --set "cpu-omp.isa=$1" --set "cpu-omp.stores=$stores" \
        --set cpu-omp.threads=7 --set dtype=f32,i64 \
        --set shape=1x1100,40x1,33x2,9x15,9x16,9x17,17x512,17x528,3x1025
}

@test "cpu-omp: the avx512 kernels verify" {
    verify_isa avx512
}

@test "cpu-omp: the avx2 kernels verify" {
    verify_isa avx2
}

@test "cpu-omp: the portable kernels verify" {
    verify_isa portable
}

@test "cpu-omp: queued launches keep their order, spinning or not" {
    local arguments=(--set 'workload=scale,reduce,stencil2d' --set mode=scatter --set size=64KiB
        --set repeat=9001 --set cpu-omp.threads=2)

    equal "$(choices "${arguments[@]}" | grep -c '^ok|2 threads')" 3
    equal "$(OMP_WAIT_POLICY=passive choices "${arguments[@]}" --set repeat=301 | grep -c '^ok|2 threads')" 3
}

@test "cpu-omp: auto starts no team for a tiny case, and follows OMP_NUM_THREADS for a large one" {
    export OMP_NUM_THREADS=3
    contains "$(choices --set size=4KiB)" "ok|1 thread,"
    contains "$(choices --set size=4MiB)" "ok|3 threads,"
    contains "$(choices --set elements=1 --set cpu-omp.threads=5)" "ok|5 threads,"
}

@test "cpu-omp: without a rehearsal, auto streams only past the caches that its threads reach" {
    [[ $(uname -m) == x86_64 ]] || skip "streaming stores are for x86-64"
    export HWLOC_SYNTHETIC='l3:2(size=1048576) core:2 pu:1' OMP_WAIT_POLICY=passive
    local arguments=(--set size=1536KiB --set cpu-omp.threads=2)

    contains "$(choices "${arguments[@]}" --set cpu-omp.bind=spread)" "cached stores"
    contains "$(choices "${arguments[@]}" --set cpu-omp.bind=close)" "streaming stores"
    contains "$(choices "${arguments[@]}" --set cpu-omp.bind=close --set workload=scale)" "cached stores"
}

@test "cpu-omp: a rehearsal spoils no data, in place or behind a table" {
    # With this cache, both the threads and the stores are rehearsed at these sizes.
    export HWLOC_SYNTHETIC='l3:1(size=262144) core:2 pu:1'
    verify --workload scale --workload saxpy --workload stencil2d --set dtype=f32 --set size=64KiB,300KiB
    run -0 runner check cpu-omp -q --workload autodiff --workload copy_if --workload fill2d \
        --set dtype=f32 --set size=64KiB,300KiB
    contains "$output" " 0 failed, 0 declined"
}

@test "cpu-omp: the kernels and input sets of a rehearsed case share one choice" {
    export HWLOC_SYNTHETIC='l3:1(size=65536) core:2 pu:1'
    run choices --set workload=chain --set inputs=2 --set 'size=16KiB..128KiB *1.2'

    equal "$(grep -c '^ok|[12] thread' <<<"$output")" "${#lines[@]}"
    equal "$(grep -cE '1 thread.*2 threads|2 threads.*1 thread|cached.*streaming|streaming.*cached' <<<"$output")" 0
}

@test "cpu-omp: the row says which pages it got" {
    contains "$(choices --set size=8MiB --set cpu-omp.pages=small)" ', small pages'
    contains "$(choices --set size=16KiB)" ', small pages'

    grep -qsE '\[(always|madvise)\]' /sys/kernel/mm/transparent_hugepage/enabled || skip 'no huge pages here'
    contains "$(choices --set size=8MiB)" 'huge pages'
    contains "$(choices --set size=16KiB --set cpu-omp.pages=huge)" 'huge pages'

    # With PR_SET_THP_DISABLE, the backend asks for huge pages but gets none.
    python3 -c 'import ctypes, os, sys; ctypes.CDLL(None).prctl(41, 1, 0, 0, 0); os.execvp("runner", sys.argv)' \
        -q -o out.csv --set backend=cpu-omp --set workload=copy --set size=8MiB --set repeat=1 --set cpu-omp.pages=huge
    contains "$(column message)" ', small pages'
}

@test "cpu-omp: it keeps to the inherited CPU mask" {
    need_program taskset
    local cpu
    cpu=$(python3 -c 'import os; print(max(os.sched_getaffinity(0)))')
    taskset -c "$cpu" runner run -q -o rows.csv --set backend=cpu-omp --set workload=copy \
        --set size=4MiB --set repeat=1

    contains "$(cells rows.csv device message)" "(1 core)|1 thread,"
}

@test "cpu-omp: OpenMP's own binding is respected, and hides no core" {
    local threads
    threads=$(choices --set size=64MiB | grep -o '^ok|[0-9]* threads\?')

    contains "$(OMP_PROC_BIND=true choices --set size=64MiB)" "$threads placed by OpenMP"
}

@test "cpu-omp: a thread limit skips what exceeds it" {
    export OMP_THREAD_LIMIT=2 OMP_NUM_THREADS=8
    run choices --set size=4MiB --set cpu-omp.threads=auto,3

    contains "${lines[0]}" "ok|2 threads,"
    equal "${lines[1]}" "skipped|OMP_THREAD_LIMIT is 2, below threads = 3"
}

@test "cpu-omp: fewer threads than were asked for still do all the work" {
    export OMP_MAX_ACTIVE_LEVELS=0
    contains "$(choices --set size=4MiB --set cpu-omp.threads=4)" "ok|1 thread,"
    verify --workload reduce --workload stencil2d --set dtype=i32 --set cpu-omp.threads=4
}

@test "cpu-omp: field is declined, and a cold cache is measured" {
    contains "$(choices --set elements=8 --set container=field)" "skipped|copy with container = field"
    contains "$(choices --set size=1MiB --set cache=cold)" "ok|"
}

@test "cpu-omp: the device layer and the portable kernels compile for Arm" {
    need_program aarch64-linux-gnu-gcc

    # The host's headers stand in for those of libraries.
    aarch64-linux-gnu-gcc -std=c11 -D_GNU_SOURCE -fopenmp -Wall -Wextra -Werror -fsyntax-only \
        -I"$SOURCE" -I"$SOURCE/include" -idirafter /usr/include \
        -idirafter "/usr/include/$(gcc -print-multiarch)" \
        "$SOURCE"/plugins/cpu-omp/*.c "$SOURCE"/plugins/cpu-omp/*/*.c
}
