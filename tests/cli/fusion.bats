#!/usr/bin/env bats
# The dense task workloads, eager and fused, on every backend.
load common
load gpu

TASKS=(--workload chain --workload increments --workload repeated_fill --workload autodiff)

@test "fusion: cpu-omp verifies under each instruction set, kind of store and a team of three" {
    run -0 runner check cpu-omp "${TASKS[@]}" --set cpu-omp.isa=portable,avx2,avx512
    run -0 runner check cpu-omp "${TASKS[@]}" --set cpu-omp.stores=streaming --set cpu-omp.threads=3 \
        --set elements=65,4099
    contains "$output" "0 failed, 0 declined"
}

@test "fusion: eager launches every step, and each schedule counts its own bytes" {
    measure --set backend=cpu-omp --set workload=chain,increments,repeated_fill,autodiff \
        --set schedule=eager,fused --set elements=1000 --set times=7

    equal "$(cells rows.csv workload schedule status launches bytes_moved)" "\
chain|eager|ok|2|16000
chain|fused|ok|1|12000
increments|eager|ok|7|56000
increments|fused|ok|1|8000
repeated_fill|eager|ok|7|28000
repeated_fill|fused|ok|1|4000
autodiff|eager|ok|35|196000
autodiff|fused|ok|2|16000"
}

@test "fusion: f32 stays exact under the most increments" {
    run -0 runner check cpu-omp --workload increments --workload autodiff --set dtype=f32 \
        --set schedule=fused --set times=1000000 --set elements=70
}

@test "fusion: opencl verifies under both tunings" {
    check_on_opencl cpu "${TASKS[@]}" --set dtype=f32,i64
    check_on_opencl gpu "${TASKS[@]}" --set dtype=f32 --set elements=7,100003
}

@test "fusion: the kernels have no races" {
    slow
    check_under_oclgrind gpu "${TASKS[@]}" --set "dtype=$(all_if_slow f64,i32)" --set elements=1,5003 \
        --set times=2
}

@test "fusion: cuda verifies on the stand-in" {
    check_on_stand_in "${TASKS[@]}" --set "dtype=$(all_if_slow f32,i64)" --set elements=1,7,100003 \
        --set times=2
}

@test "fusion: the CUDA kernels spill nothing, and load 128 bits at a time" {
    compile_with_nvrtc --workload chain --set elements=1025
    nothing_spills
    equal "$(grep -LE 'ld\.global(\.nc)?\.(v4\.[ubf]32|v2\.[ubf]64)' nvrtc/*.txt)" ""
}
