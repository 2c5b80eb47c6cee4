#!/usr/bin/env bats
# Every workload on Intel's OpenCL runtime for CPUs.
load drivers

check_on_intel() {
    use_driver intel
    check_on_opencl "$1" -q --set container=array --set dtype=f32,i32,i64,u8,f64x3 --set size=999B,2100001B
}

@test "Intel's runtime: the GPU tuning verifies" {
    check_on_intel gpu
}

@test "Intel's runtime: the CPU tuning verifies" {
    check_on_intel cpu
}
