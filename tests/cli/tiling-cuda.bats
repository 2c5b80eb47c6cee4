#!/usr/bin/env bats
# stencil3d and pipeline on the real cuda backend: run on the stand-in, and compiled by NVRTC.
load common
load gpu

@test "cuda on the stand-in: stencil3d verifies" {
    check_on_stand_in --workload stencil3d --set shape=1x1x1,1x2x61,7x5x9,18x9x34
    check_on_stand_in --workload stencil3d --set dtype=f32 --set layout=right --set tile=auto \
        --set shape=37x40x66 --set cuda.work_group=auto,48
}

@test "cuda on the stand-in: pipeline verifies" {
    check_on_stand_in --workload pipeline --set tile=3x5 --set producer_tile=auto,2x3 \
        --set shape=1x1,7x9,16x64,17x34,101x260
}

@test "cuda on the stand-in: grids past 65535 blocks along y or z verify" {
    check_on_stand_in --workload stencil3d --set dtype=f32 --set layout=right --set policy=tiled \
        --set tile=1x1x1 --set shape=66000x1x1,1x66000x1
    check_on_stand_in --workload pipeline --set stages=3 --set schedule=tiled --set tile=1x1 \
        --set producer_tile=auto --set shape=66001x1
}

@test "cuda on the stand-in: a tile is a block, along the axes of its layout" {
    use_stand_in
    runner run -q -o out.csv --set workload=stencil3d --set backend=cuda --set shape=1x1x1 \
        --set repeat=1 --set scale_repeat=no --set policy=tiled --set layout=right,left \
        --set tile=1x1x128,16x16x16 --set cuda.work_group=auto,64

    # Blocks may be 64 threads deep along z, the slowest axis.
    equal "$(cells out.csv layout tile cuda.work_group status | grep ok)" "right|1x1x128|auto|ok"
    equal "$(cells out.csv status | grep -c skipped)" 7
}

@test "nvrtc: stencil3d spills nothing, and auto uses 128-bit accesses" {
    compile_with_nvrtc --workload stencil3d --set shape=8x8x8
    nothing_spills
    grep -qE 'ld\.global\.nc\.(v4\.[ub]32|v2\.[fb]64)' nvrtc/*.txt
    grep -qE 'st\.global\.(v4\.[ub]32|v2\.[fb]64)' nvrtc/*.txt
}

@test "nvrtc: each schedule of pipeline keeps its producer where it says" {
    # accesses SCHEDULE: the kinds of access in each of its programs, and how many have them.
    accesses() {
        rm -rf sources nvrtc
        compile_with_nvrtc --workload pipeline --set "schedule=$1" --set shape=8x8 "${@:2}" >&2
        nothing_spills || return
        for result in nvrtc/*.txt; do
            grep -oE '\b(ld|st)\.(global|shared)' "$result" | sort -u | xargs
        done | sort | uniq -c | xargs
    }
    use_stand_in

    equal "$(accesses tiled --set tile=auto --set producer_tile=auto)" "2 ld.shared st.global st.shared"
    equal "$(accesses staged --set stages=3)" "2 ld.global st.global 1 st.global"
    equal "$(accesses inline --set stages=3)" "1 st.global"
}
