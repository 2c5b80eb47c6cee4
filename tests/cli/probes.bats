#!/usr/bin/env bats
# fma, chase, transfer, launch and reduce's passes, and the roof that rows are held against.
# shellcheck disable=SC2154 # `run --separate-stderr` sets stderr
load common
load gpu
load results

PROBES=(--workload fma --workload chase --workload transfer --workload launch)
PASSES=(--workload reduce --set 'passes=2,7' --set container=array --set 'elements=1,65,4099')

@test "probes: they verify on OpenCL, in both tunings" {
    slow
    check_on_opencl cpu "${PROBES[@]}"
    check_on_opencl gpu "${PROBES[@]}"
    check_on_opencl cpu "${PASSES[@]}"
    check_on_opencl gpu "${PASSES[@]}" --set opencl.work_group=32
}

@test "probes: they have no race or bad access" {
    check_under_oclgrind gpu --workload fma --workload chase --workload launch --set elements=1,1025
    check_under_oclgrind cpu --workload fma --set elements=1,1025
    check_under_oclgrind gpu "${PASSES[@]}" --set opencl.work_group=32
}

@test "probes: they verify on CUDA's stand-in" {
    check_on_stand_in "${PROBES[@]}"
    check_on_stand_in "${PASSES[@]}"
}

@test "probes: latency_ns is the time of one load or one launch, and neither has a copy" {
    brief --set backend=cpu-omp --set workload=chase --set size=4KiB --set loads=500
    holds 'near(latency_ns, 1000 * median_us / 500) and pct_of_copy == copy_gb_per_s == ""'
    brief --set backend=cpu-omp --set workload=launch --set wait=each,last
    holds 'near(latency_ns, 1000 * median_us) and pct_of_copy == ""'
    brief --set backend=cpu-omp --set workload=copy --set size=4KiB
    holds 'latency_ns == ""'
}

@test "probes: launch starts the whole team, and chase one thread" {
    OMP_NUM_THREADS=3 brief --set backend=cpu-omp --set workload=launch,chase --set size=1MiB
    equal "$(cells out.csv message | cut -d ' ' -f 1,2 | tr -d , | xargs)" "3 threads 1 thread"
}

@test "probes: waiting for each launch is timed by the wall clock, and for the last by the GPU's" {
    use_stand_in
    KS_STAND_IN_KERNEL_NS=1000 brief --set backend=cuda --set workload=launch --set wait=each,last \
        --set repeat=3000
    holds 'min_us > 15 if wait == "each" else 0.99 < min_us < 1.01'
}

@test "probes: a transfer moves its size once; a backend of ABI 1 has it, but no pinned memory" {
    KSWEEP_PLUGIN_PATH=$BUILD/tests/backends brief --set backend=faulty,cpu-omp --set workload=transfer \
        --set size=16KiB --set direction=to_device,from_device --set memory=pageable,pinned
    equal "$(column status)" "ok ok skipped ok ok ok skipped ok"
    holds 'bytes_moved == 16384 if status == "ok" else "no allocate_pinned" in message'
}

@test "probes: passes multiply the bytes, and auto reads 256 MiB" {
    brief --set backend=cpu-omp --set workload=reduce --set dtype=i32 --set size=1MiB --set passes=1,3,auto
    equal "$(column bytes_moved)" "1048576 3145728 268435456"

    run -2 brief --set backend=cpu-omp --set workload=reduce --set dtype=f32 --set passes=3
    contains "$output" "several passes take op = add and method = tree, on i32 or i64"
}

@test "roof: float workloads declare their flops, and others have none" {
    brief --set backend=cpu-omp --set elements=1024 --set dtype=f32 --set times=5 \
        --set workload=fill,copy,scale,saxpy,reduce,stencil2d,scan_inclusive,reduce_by_key,sort,chain,increments,autodiff,fma
    equal "$(cells out.csv flops | paste -sd ,)" ",,1024,2048,1024,3072,1024,1024,,2048,5120,15360,20480"

    brief --set backend=cpu-omp --set elements=1000 --set workload=reduce --set dtype=i32,f32x4,f64 --set op=add,max
    equal "$(cells out.csv flops | paste -sd ,)" ",,4000,1000,"
}

@test "roof: it is the lesser of the peak, and of the intensity times copy" {
    use_calm_runner
    brief --set backend=cpu-omp --set workload=saxpy,fma --set elements=4096 --set dtype=f32,f64
    holds 'near(pct_of_roof,
        100 * gflop_per_s / min(peak_gflop_per_s, flops / bytes_moved * copy_gb_per_s))'
}

@test "roof: the peak does not take the repeat count of a small case" {
    brief --set backend=cpu-omp --set workload=scale --set elements=8 --set repeat=3000000 --set timeout=20s
    holds '"timeout" not in message'
}

@test "roof: a backend without fma has no peak, and no complaint" {
    faulty no_fma
    holds 'flops == 2000 and peak_gflop_per_s == pct_of_roof == "" and "roof" not in message'
}

@test "roof: the summary says what bounds each case" {
    local settings=(--force -o out.csv --set backend=cpu-omp --set cpu-omp.threads=1 --set repeat=3 --set warmup=0)
    use_calm_runner

    run -0 runner run "${settings[@]}" --set workload=saxpy --set size=64MiB
    contains "$output" "memory limits all these cases"

    run -0 runner run "${settings[@]}" --set workload=fma --set elements=65536
    [[ $output =~ GFLOP/s.*of\ roof.*[0-9]+%\ arithmetic ]]
}

@test "roof: the verdict of a search says how much is left to gain" {
    local common='source=1 best_of=N copy_gb_per_s=10 peak_gflop_per_s=100 size=10000'

    results far.csv "$common flops=250000 N=1 times=10" "$common flops=250000 N=2 times=20"
    contains "$(runner best far.csv)" "bound by arithmetic, at 25% of the roof: up to 4x is left to gain"

    results near.csv "$common flops=10 N=1 times=1.02" "$common flops=10 N=2 times=20"
    contains "$(runner best near.csv)" "bound by memory, at 98% of the roof: little is left to gain"
}
