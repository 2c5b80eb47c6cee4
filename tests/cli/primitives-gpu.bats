#!/usr/bin/env bats
# The primitives of plugins/gpu/. Every dtype costs compilations, so without KS_SLOW each test takes dtypes
# that its neighbours and tests/unit/primitives_test.c leave out.
load common
load gpu

PRIMITIVES=(--workload 'scan_*' --workload copy_if --workload unique --workload reduce_by_key
    --workload '*_bounds' --workload 'sort*')
ONE_INPUT=(--set percent=37 --set pattern=random)

@test "primitives: tuned for CPUs, in groups that divide nothing" {
    check_on_opencl cpu "${PRIMITIVES[@]}" --set dtype=u8x4 --set opencl.work_group=3 \
        --set elements=1,65,40001
}

@test "primitives: tuned for CPUs, with no race or bad access" {
    check_under_oclgrind cpu "${PRIMITIVES[@]}" "${ONE_INPUT[@]}" --set dtype=f64 --set elements=1,4200
}

@test "primitives: tuned for GPUs, with no race or bad access" {
    check_under_oclgrind gpu "${PRIMITIVES[@]}" "${ONE_INPUT[@]}" --set dtype=u32 \
        --set opencl.work_group=37 --set elements=2500
}

# u8x4 is left out: `unique` on it compiles to 24-bit integers, which Oclgrind cannot run.
@test "primitives: tuned for CPUs, with no race or bad access in the other dtypes" {
    slow
    check_under_oclgrind cpu "${PRIMITIVES[@]}" "${ONE_INPUT[@]}" --set elements=1,4200 \
        --set dtype=u8,u32,i32,i64,f32,i32x2,f64x3,f32x4
}

# All ten dtypes would take minutes. Oclgrind also refuses f64x3 here: it reports a load of a pack that
# spans several elements as an index past one element's three lanes.
@test "primitives: tuned for GPUs, with no race or bad access in dtypes of 8 and 64 bits" {
    slow
    check_under_oclgrind gpu "${PRIMITIVES[@]}" "${ONE_INPUT[@]}" --set dtype=u8,i64 \
        --set opencl.work_group=37 --set elements=2500
}

@test "primitives: with warps, on the stand-in" {
    check_on_stand_in "${PRIMITIVES[@]}" "${ONE_INPUT[@]}" --set cuda.library=none \
        --set "dtype=$(all_if_slow u8,f32,i32x2,f64x3,f32x4)" --set elements=1,9001
}

@test "primitives: with warps, on crafted inputs" {
    slow
    use_stand_in
    [[ -x $BUILD/tests/unit/primitives_test ]] || skip "the unit tests are not built"

    KS_BUILD=$BUILD run -0 "$BUILD/tests/unit/primitives_test" cuda f32 40001 library none
    contains "$output" "[       OK ] cuda"
}

@test "primitives: real NVRTC spills nothing, and scans use 128-bit accesses" {
    compile_with_nvrtc "${PRIMITIVES[@]}" "${ONE_INPUT[@]}" --set cuda.library=none \
        --set dtype=f32,i64,f64x3 --set elements=4096
    nothing_spills

    local scans result wide='\.global(\.nc)?\.(v4\.[usfb]32|v2\.[usfb]64)'
    mapfile -t scans < <(grep -l 'entry scan_pieces' nvrtc/*.txt)
    equal "${#scans[@]}" 3
    for result in "${scans[@]}"; do
        (($(grep -cE "ld$wide" "$result") >= 4 && $(grep -cE "st$wide" "$result") >= 4))
    done
}

@test "primitives: a work-group that is too large is skipped, with the reason" {
    use_stand_in
    run -3 measure --set backend=cuda --set workload=sort_by_key --set dtype=f64x3 \
        --set cuda.work_group=1000 --set elements=99
    contains "$(cells rows.csv status message)" "skipped|a work-group needs"
}

# ---- cuda.library ------------------------------------------------------------------------------

with_fake_cub() {
    measure --set "backend=$BUILD/tests/cuda/cuda-fake-cub.so" --set elements=999 "$@"
}

@test "library: CUB is the default where it has the primitive, and the message says which ran" {
    use_stand_in
    with_fake_cub --set workload=sort --set dtype=u32,f32
    run cells rows.csv cuda.library dtype status message

    [[ ${lines[0]} == "cub|u32|ok|library=cub"* ]]
    [[ ${lines[1]} == "cub|f32|ok|library=none (CUB: not for this kernel and dtype)"* ]]
}

@test "library: none, or a work_group, picks the shared kernels; other kernels name no library" {
    use_stand_in
    with_fake_cub --set workload=sort --set dtype=u32 --set cuda.library=none
    [[ $(cells rows.csv status message) == "ok|library=none work_group=256"* ]]

    with_fake_cub --set workload=sort --set dtype=u32 --set cuda.work_group=256
    [[ $(cells rows.csv status message) == "ok|library=none (CUB: chooses its own work_group)"* ]]

    with_fake_cub --set workload=copy --set dtype=u32
    [[ $(cells rows.csv status message) == "ok|work_group=256"* ]]
}

@test "library: an error in CUB is an error row, and a sticky one replaces the worker" {
    use_stand_in
    KS_STAND_IN_FAIL=cuMemcpyDtoDAsync=1 run -1 with_fake_cub --set workload=sort --set dtype=u32
    equal "$(cells rows.csv status message)" "error|running CUB: the driver refused"

    KS_STAND_IN_FAIL=cuMemcpyDtoDAsync=700 run -1 with_fake_cub --set workload=sort --set dtype=u32
    contains "$(cells rows.csv status message)" "crashed|"
}

@test "library: the real CUB, which cannot start on the stand-in, gives way and says why" {
    use_stand_in
    measure --set backend=cuda --set cuda.library=cub --set workload=scan_inclusive,sort \
        --set dtype=f32 --set elements=999

    # The CUDA runtime's own words depend on whether the machine has a driver.
    equal "$(cells rows.csv status message | grep -cE '^ok\|library=none \(CUB: (not built|.*(driver|device).*)\)')" 2
}
