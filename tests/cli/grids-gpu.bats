#!/usr/bin/env bats
# fill2d and the sparse workloads on opencl and cuda. A program is compiled for each dtype and leaf, so each
# test takes a different sample of the dtypes and leaves.
load common
load gpu

SPARSE=(--workload 'sparse_*' --workload multires)
ACTIVATION=$BUILD/tests/unit/activation_test

need_activation_test() {
    [[ -x $ACTIVATION ]] || skip "the unit tests are not built"
}

@test "grids: opencl verifies under the CPU tuning" {
    slow
    check_on_opencl cpu "${SPARSE[@]}" --set dtype=f32
    check_on_opencl cpu --workload deep_hierarchy --set dtype=f32 --set elements=509,300007 --set levels=3,8
    check_on_opencl cpu --workload fill2d --set dtype=f32 --set block=8 --set shape=261x515,32x64
}

@test "grids: opencl verifies under the GPU tuning" {
    slow
    check_on_opencl gpu "${SPARSE[@]}" --set dtype=f64
    check_on_opencl gpu --workload deep_hierarchy --set dtype=f64 --set elements=300007 --set levels=8
    check_on_opencl gpu --workload fill2d --set dtype=i64 --set layout=sparse --set block=16
}

@test "grids: the kernels have no races" {
    slow
    check_under_oclgrind gpu --workload sparse_stencil_reduce --workload deep_hierarchy --workload multires \
        --set dtype=f32 --set elements=7,4099 --set levels=5 --set active=40 --set opencl.work_group=21
    check_under_oclgrind gpu --workload sparse_saxpy --workload fill2d --set dtype=f32 --set shape=35x99 \
        --set block=8 --set opencl.work_group=21
    check_under_oclgrind cpu --workload sparse_stencil_reduce --workload deep_hierarchy --workload multires \
        --set dtype=f64 --set elements=4099 --set levels=5 --set active=40
    check_under_oclgrind cpu --workload sparse_saxpy --workload fill2d --set dtype=f64 --set shape=35x99 \
        --set block=16
}

@test "grids: cuda verifies on the stand-in" {
    check_on_stand_in --workload sparse_stencil_reduce --workload deep_hierarchy --workload multires \
        --set "dtype=$(all_if_slow f32)" --set elements=7,20011 --set levels=1,8 --set active=100,1
    check_on_stand_in --workload sparse_saxpy --workload fill2d --set "dtype=$(all_if_slow f32)" \
        --set shape=97x131 --set block=8
}

@test "grids: the CUDA kernels spill nothing" {
    compile_with_nvrtc "${SPARSE[@]}" --workload deep_hierarchy --workload fill2d --set dtype=f32 \
        --set levels=8 --set block=8 --set layout=sparse
    nothing_spills
}

@test "grids: activation on opencl survives contention and a full pool" {
    need_activation_test
    need_opencl
    "$ACTIVATION" "$BUILD/backends/opencl.so" tuning cpu
    "$ACTIVATION" "$BUILD/backends/opencl.so" tuning gpu
}

@test "grids: activation has no races" {
    need_activation_test
    need_backend opencl
    need_program oclgrind
    under_oclgrind "$ACTIVATION" "$BUILD/backends/opencl.so" tuning gpu
}

@test "grids: activation on cuda survives contention and a full pool" {
    need_activation_test
    use_stand_in
    "$ACTIVATION" "$BUILD/backends/cuda.so"
}
