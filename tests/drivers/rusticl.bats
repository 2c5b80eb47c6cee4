#!/usr/bin/env bats
# Every workload on Mesa's rusticl, with llvmpipe. docs/opencl.md lists that driver's faults.
load drivers

# check_on_rusticl TUNING DTYPES SIZES: the sizes must keep each work-item under llvmpipe's limit of loop
# iterations. Only the driver's timer may fail, and only a tile that is past its limit may be declined.
check_on_rusticl() {
    use_driver rusticl
    run runner check opencl -q --set "opencl.tuning=$1" --set container=array --set "dtype=$2" --set "size=$3"
    failures=$(grep -E '^(wrong|error|crashed|timeout): ' <<<"$output" | grep -v 'the device timer gave 1 ns' || true)

    equal "$failures" ''
    [[ ${lines[-1]} =~ ^[1-9][0-9]+\ passed,\ [01]\ failed ]]
    equal "$(awk 'NF == 4 && $4 ~ /^[0-9]+$/ && ($2 == 0 || ($4 > 0 && $1 !~ /^(stencil3d|pipeline)$/))' <<<"$output")" ''
}

@test "rusticl: the GPU tuning verifies" {
    check_on_rusticl gpu f32,i32,u8x4 999B,270001B
}

@test "rusticl: the CPU tuning verifies" {
    check_on_rusticl cpu f32,i32 999B,70001B
}
