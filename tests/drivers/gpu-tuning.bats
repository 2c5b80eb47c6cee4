#!/usr/bin/env bats
# Every workload under the GPU tuning, on the drivers that docs/opencl.md lists.
load drivers

@test "GPU tuning: Intel's runtime for CPUs verifies" {
    check_on_intel gpu
}

@test "GPU tuning: Mesa's rusticl verifies" {
    check_on_rusticl gpu f32,i32,u8x4 999B,270001B
}
