#!/usr/bin/env bats
# The opencl backend's devices, options, limits and timer.
load common
load gpu

@test "opencl: with no driver, it says so and its rows are skipped" {
    need_backend opencl
    mkdir vendors
    export OCL_ICD_VENDORS=$PWD/vendors

    contains "$(runner list backends)" "no OpenCL driver is installed"
    run -3 measure --set backend=opencl --set workload=copy --set elements=8
    contains "$(cells rows.csv status message)" "skipped|"
}

@test "opencl: the message says what auto chose" {
    need_opencl
    measure --set backend=opencl --set workload=copy --set elements=999 --set opencl.tuning=auto,gpu \
        --set opencl.work_group=auto,16
    run cells rows.csv opencl.tuning opencl.work_group message

    [[ $output =~ auto\|auto\|tuning=(cpu\ work_group=1|gpu\ work_group=256) ]]
    contains "$output" "gpu|auto|work_group=256"
    [[ $(grep '^gpu|16|' <<<"$output") != *=* ]]
}

@test "opencl: a work-group of any size verifies" {
    check_on_opencl gpu --workload reduce --workload stencil2d --set opencl.work_group=21 --set dtype=i32 \
        --set op=add --set method=tree --set layout=dense --set block_local=yes --set container=array \
        --set shape=65x129
    check_on_opencl cpu --workload reduce --set opencl.work_group=3 --set dtype=i32 --set op=add \
        --set method=tree --set container=array
}

@test "opencl: only the cases past a device's limit are skipped" {
    need_backend opencl
    need_program oclgrind
    oclgrind --max-wgsize 64 --local-mem-size 1024 runner run -q -o rows.csv --set repeat=1 \
        --set scale_repeat=no --set backend=opencl --set workload=stencil2d --set shape=8x8 \
        --set block_local=no,yes --set opencl.work_group=auto,128
    run cells rows.csv block_local opencl.work_group status message

    contains "$output" "no|auto|ok|tuning=gpu work_group=64"
    contains "$output" "no|128|skipped|work_group = 128 is past the device's limit of 64"
    contains "$output" "yes|auto|skipped|a work-group needs 4896 bytes of local memory"
}

@test "opencl: events time hot and cold runs, of one launch or several" {
    need_opencl
    measure --set backend=opencl --set workload=copy,reduce --set size=1MiB --set cache=hot,cold \
        --set repeat=40

    equal "$(cells rows.csv status | xargs)" "ok ok ok ok"
    cells rows.csv median_us wall_us | awk -F '|' '!($1 > 0 && $1 <= 1.1 * $2) { exit 1 }'
}
