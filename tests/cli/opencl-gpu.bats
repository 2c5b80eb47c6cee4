#!/usr/bin/env bats
# The streaming and stencil kernels under the GPU tuning, at sizes that fill the device. PoCL compiles
# slowly, so only the slow tests take every dtype. Without them, oclgrind.bats covers the other dtypes.
load common
load gpu

@test "opencl, GPU tuning: streaming kernels verify" {
    check_on_opencl gpu "${STREAMING[@]}" --set container=array --set dtype=f32,i64,u8x4,f64x3 \
        --set op=add,min
}

@test "opencl, GPU tuning: stencil2d verifies" {
    slow
    check_on_opencl gpu --workload stencil2d --set container=array --set dtype=f32
}

@test "opencl, GPU tuning: streaming kernels verify in every dtype, with every operator" {
    slow
    check_on_opencl gpu "${STREAMING[@]}" --set container=array
}

@test "opencl, GPU tuning: stencil2d verifies in every dtype" {
    slow
    check_on_opencl gpu --workload stencil2d --set container=array
}
