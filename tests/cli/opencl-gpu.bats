#!/usr/bin/env bats
# The streaming and stencil kernels under the GPU tuning, at sizes that fill the device. The dtypes
# left out here, for PoCL's slow compiler, are in oclgrind.bats.
load common
load gpu

@test "opencl, GPU tuning: streaming kernels verify" {
    check_on_opencl gpu "${STREAMING[@]}" --set container=array --set dtype=f32,i64,u8x4,f64x3 \
        --set op=add,min
}

@test "opencl, GPU tuning: stencil2d verifies" {
    check_on_opencl gpu --workload stencil2d --set container=array --set dtype=f32
}
