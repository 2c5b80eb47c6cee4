#!/usr/bin/env bats
# cpu-omp's primitives. tests/unit/primitives_test.c has the default options on crafted inputs.
load common

COMPACTIONS=(--workload copy_if --workload unique --workload reduce_by_key)
ALL=(--workload 'scan_*' "${COMPACTIONS[@]}" --workload '*_bounds' --workload 'sort*')

share_cores

STREAMING=streaming
[[ $(uname -m) == x86_64 ]] || STREAMING=cached

# verify THREADS ARGS...: `runner check` passes, and nothing was declined.
verify() {
    run -0 runner check cpu-omp -q --set "cpu-omp.threads=$1" --set seed=1 "${@:2}"
    contains "$output" " 0 failed, 0 declined"
}

# around LENGTH...: each length and its two neighbours, as a list.
around() {
    local length
    for length; do
        printf '%d,%d,%d,' $((length - 1)) "$length" $((length + 1))
    done
}

# hand_made 'DTYPE...' LONGEST OPTION VALUE...: runs primitives_test, whose crafted inputs have equal keys,
# extreme values, only the last element kept, and the like.
hand_made() {
    [[ -x $BUILD/tests/unit/primitives_test ]] || skip "the unit tests are not built"
    KS_BUILD=$BUILD run -0 "$BUILD/tests/unit/primitives_test" cpu-omp "$@"
    contains "$output" "[       OK ] cpu-omp"
}

# verify_isa NAME 'DTYPE...': every dtype on seeded inputs, and those named on crafted ones.
verify_isa() {
    need_isa "$1"

    verify 1 "${ALL[@]}" --set "cpu-omp.isa=$1" --set percent=37 --set elements=1,25,63,64,65,1031
    verify 3 "${ALL[@]}" --set "cpu-omp.isa=$1" --set "cpu-omp.stores=$STREAMING" \
        --set percent=1,100 --set pattern=random --set elements=2,193,9001
    hand_made "$2" 2047 isa "$1" stores "$STREAMING" threads 2
}

@test "primitives: the avx512 kernels verify" {
    verify_isa avx512 'u8 f32 i64 f64x3'
}

@test "primitives: the avx2 kernels verify" {
    verify_isa avx2 'u8 i32 f64 f32x4'
}

@test "primitives: the portable kernels verify" {
    verify_isa portable 'u8 u32 f64 i32x2'
}

# A thread's block is 128 KiB, in whole groups of 64 elements.
@test "primitives: scans, around the end of a round" {
    verify 3 --workload 'scan_*' --set dtype=u8 --set "elements=$(around $((3 * 131072)))"
    verify 3 --workload 'scan_*' --set dtype=f32 --set "elements=$(around 32768 $((3 * 32768)))"
    verify 5 --workload 'scan_*' --set dtype=f64x3 \
        --set "elements=$(around 5440 $((5 * 5440)) $((10 * 5440)) $((15 * 5440 + 64)))"
}

# A thread's block is what fills a stage of 384 KiB when everything is kept.
@test "primitives: compactions, around the end of a round" {
    local inputs=(--set 'percent=1,100' --set pattern=random)

    verify 1 --workload copy_if --workload unique "${inputs[@]}" --set dtype=u32 \
        --set "elements=$(around 98304)"
    verify 3 --workload copy_if --workload unique "${inputs[@]}" --set dtype=f64x3 \
        --set "elements=$(around 16384 $((3 * 16384)) $((6 * 16384)))"
    verify 3 --workload reduce_by_key "${inputs[@]}" --set dtype=f32 \
        --set "elements=$(around $((3 * 32768)))"
    verify 5 --workload reduce_by_key "${inputs[@]}" --set dtype=f64x3 \
        --set "elements=$(around 12288 $((5 * 12288)) $((10 * 12288)))"
}

# With percent = 100 there are as many queries as elements. Queries are answered in batches of 64, and
# sorted queries in stretches of 1024.
@test "primitives: bounds, around batches and stretches of queries" {
    verify 1 --workload '*_bounds' --set percent=100 --set "elements=$(around 64 1024 2048)"
    verify 3 --workload '*_bounds' --set percent=100 --set dtype=u8,f32,i64,f32x4 \
        --set "elements=$(around $((3 * 1024)))"
}

# One thread inserts up to 24 items, sorts up to 49152 in its cache, and partitions more.
@test "primitives: sorts, where one way gives over to the next" {
    verify 1 --workload 'sort*' --set dtype=f32,i64,f64x3 --set percent=37 \
        --set "elements=$(around 24 4096 49152)"
}

# Skewed keys leave buckets that one thread, or the whole team, has to partition again.
@test "primitives: crafted inputs that are longer than a thread sorts in its cache" {
    hand_made f32 200003 threads 1 stores "$STREAMING"
    hand_made i64 200003 threads 3 stores "$STREAMING"
}

@test "primitives: more threads than elements, and fewer threads than were asked for" {
    verify 7 "${ALL[@]}" --set dtype=u8,f64 --set percent=37 --set elements=1,6,65
    OMP_DYNAMIC=true verify 64 "${ALL[@]}" --set dtype=i32 --set percent=37 --set pattern=random \
        --set elements=70001
}

@test "primitives: the bundled suite has VTK-m's 410 cases" {
    run -0 runner "$SOURCE/configs/primitives.ini" --set backend=cpu-omp --dry-run
    contains "$output" "410 cases"
}
