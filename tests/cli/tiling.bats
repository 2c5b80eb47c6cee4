#!/usr/bin/env bats
# stencil3d and pipeline as workloads, the tile search, and their kernels on cpu-omp.
load common
load gpu

# measure KEY=VALUE...: one run of each case, into out.csv and dump/.
measure() {
    runner run -q --force -o out.csv --dump dump --set backend=cpu-omp --set repeat=1 \
        --set scale_repeat=no "${@/#/--set=}"
}

# searched KEY=VALUE...: the tiles that a search tries besides auto, one a line.
searched() {
    runner run -n --set workload=stencil3d --set policy=tiled --set tile=search "${@/#/--set=}" |
        grep -oP ' tile=\K\S+' || true
}

@test "stencil3d is what its definition says, in both layouts" {
    for layout in right left; do
        measure workload=stencil3d shape=3x4x19 layout=$layout dtype=f64,f32
        python3 "$BATS_TEST_DIRNAME/tiling.py" stencil3d dump/1 $layout 3x4x19
        python3 "$BATS_TEST_DIRNAME/tiling.py" stencil3d dump/2 $layout 3x4x19
        equal "$(cells out.csv bytes_moved | xargs)" "$((858 * 8)) $((858 * 4))"
        rm -r dump
    done
}

@test "pipeline is what its definition says" {
    measure workload=pipeline shape=9x21 stages=2,3
    python3 "$BATS_TEST_DIRNAME/tiling.py" pipeline dump/1 2 9x21
    python3 "$BATS_TEST_DIRNAME/tiling.py" pipeline dump/2 3 9x21
    equal "$(cells out.csv bytes_moved | xargs)" "756 756"
}

@test "a size gives the largest cube that fits with its halo" {
    measure workload=stencil3d "size=224, $(((1000 + 1728) * 8 - 1)), $(((1000 + 1728) * 8))"
    equal "$(cells out.csv shape | xargs)" "1x1x1 9x9x9 10x10x10"

    run -2 measure workload=stencil3d size=223
    contains "$output" "below one element"
}

@test "a search on a CPU tries the tiles of Kokkos's study" {
    local side layout counts=()
    for side in 32 64 128; do
        for layout in right left; do
            counts+=("$(searched backend=cpu-omp layout=$layout "shape=${side}x${side}x$side" | wc -l)")
        done
    done
    equal "${counts[*]}" "10 15 21 28 36 45"

    equal "$(searched backend=cpu-omp shape=99x20x50 | xargs)" \
        "8x8x20 20x8x8 8x16x20 20x16x8 8x8x10 10x8x8 8x8x0 8x16x0 16x8x0 16x16x0"
    equal "$(searched backend=cpu-omp layout=left shape=8x8x8 | xargs)" 0x8x8
    equal "$(searched backend=cpu-omp shape=7x7x7)" ""
}

@test "a search on a GPU tries 18 tiles at any size" {
    use_stand_in
    equal "$(searched backend=cuda shape=5x5x5 | sort -u | wc -l)" 18
    equal "$(searched backend=cuda | grep ^2x | xargs)" \
        "2x2x32 2x4x32 2x8x32 2x2x16 2x4x16 2x8x16 2x2x8 2x4x8 2x2x4"
}

@test "tiles multiply only the tiled cases, and auto says what it chose" {
    measure workload=pipeline shape=32x32 schedule=tiled,inline tile=auto,4x16
    equal "$(cells out.csv schedule tile | xargs)" "tiled|auto tiled|4x16 inline|"
    contains "$(cells out.csv message | head -1)" "tile=8x8 producer_tile=10x10"

    measure workload=stencil3d shape=50x3x2 layout=left policy=tiled cpu-omp.threads=1
    contains "$(cells out.csv message)" "tile=50x3x1"
}

@test "a tile of the wrong kind is refused" {
    run -2 measure workload=stencil3d policy=tiled tile=8x8
    contains "$output" AxBxC
    run -2 measure workload=pipeline tile=0x8
    contains "$output" "each from 1"
    run -2 measure workload=stencil3d policy=collapse2 tile=8x8x8
    contains "$output" "policy=tiled"
}

@test "best_of names the best tile, and each other policy" {
    run -0 runner "$SOURCE/configs/mdrange.ini" -o out.csv --set backend=cpu-omp \
        --set shape=16x16x16 --set layout=right --set repeat=1
    equal "$(cells out.csv round status | grep '^1|' | uniq -c | xargs)" "7 1|ok"
    for part in "(of 7)" policy=auto "policy=tiled tile=" policy=collapse2 policy=collapse3; do
        contains "$output" "$part"
    done
}

@test "the bundled pipeline experiment runs" {
    runner "$SOURCE/configs/pipeline.ini" -q -o out.csv --set backend=cpu-omp --set repeat=1
    equal "$(cells out.csv round status | grep '^1|' | uniq -c | xargs)" "6 1|ok"
}

# check_on_cpu ARGS...: under each instruction set that this CPU has, and both kinds of store.
check_on_cpu() {
    local isas=portable
    grep -qw avx2 /proc/cpuinfo && isas+=,avx2
    grep -qw avx512vl /proc/cpuinfo && isas+=,avx512
    check_cleanly runner check cpu-omp --set "cpu-omp.isa=$isas" \
        --set cpu-omp.stores=cached,streaming "$@"
}

@test "cpu-omp: stencil3d verifies" {
    check_on_cpu --workload stencil3d --set shape=1x1x1,1x2x61,7x5x9,17x8x34 --set cpu-omp.threads=2

    # These shapes give several bands and slabs, a short last band, and a band that is split between
    # threads.
    check_on_cpu --workload stencil3d --set layout=right --set policy=auto --set dtype=f64 \
        --set shape=5x56x301,2x58x301,1x55x301,67x29x301,69x4x6 --set cpu-omp.threads=3
}

@test "cpu-omp: pipeline verifies" {
    check_on_cpu --workload pipeline --set shape=1x1,7x9,17x100 --set cpu-omp.threads=2 \
        --set tile=auto,2x2,4x4,3x5,5x47,2000000000x2000000000
    check_on_cpu --workload pipeline --set shape=2x4099,33x41 --set cpu-omp.threads=3 \
        --set tile=auto --set producer_tile=auto
}
