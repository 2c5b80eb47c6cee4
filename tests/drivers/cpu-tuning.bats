#!/usr/bin/env bats
# Every workload under the CPU tuning, on the drivers that docs/opencl.md lists.
load drivers

@test "CPU tuning: Intel's runtime for CPUs verifies" {
    check_on_intel cpu
}

@test "CPU tuning: Mesa's rusticl verifies" {
    check_on_rusticl cpu f32,i32 999B,70001B
}
