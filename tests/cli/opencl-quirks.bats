#!/usr/bin/env bats
# What GPU drivers do and PoCL does not, on tests/opencl/quirks.c and on Mesa's rusticl.
load common
load gpu

use_quirks() {
    need_opencl
    export LD_PRELOAD=$BUILD/tests/opencl/quirks.so
    export ASAN_OPTIONS=verify_asan_link_order=0:${ASAN_OPTIONS:-}
}

measure_as_gpu() {
    measure --set backend=opencl --set opencl.tuning=gpu --set dtype=f32 --set warmup=0 "$@"
}

@test "quirks: work_group = auto keeps within a kernel's limit, and a number past it is skipped" {
    use_driver rusticl
    measure_as_gpu --set workload=copy,stencil3d --set size=64KiB --set opencl.work_group=auto,256
    run cells rows.csv workload opencl.work_group status message

    contains "$output" 'copy|auto|ok|work_group='
    contains "$output" 'stencil3d|auto|ok|work_group='
    [[ $output =~ copy\|256\|(ok|skipped.*"this kernel's limit".*"smaller work_group") ]]
}

@test "quirks: on ROCm, groups and tiles of over 256 run, beside launches of one work-item" {
    use_quirks
    export KS_QUIRK_ROCM=1
    check_on_opencl gpu --workload reduce --set opencl.work_group=512 --set method=atomic --set op=add \
        --set dtype=i32 --set container=array --set elements=4097

    measure_as_gpu --set workload=stencil3d --set shape=9x9x40 --set policy=tiled --set tile=4x8x32,8x8x32
    equal "$(cells rows.csv status | xargs)" 'ok skipped'
    contains "$(cells rows.csv message)" 'limit of 1024'
}

@test "quirks: a fault with a vendor's own code costs one row, whichever call reports it" {
    slow
    use_quirks
    for fault in clFinish=-9999 clEnqueueNDRangeKernel=-9999 {clFinish,clWaitForEvents,clEnqueueReadBuffer}=-1234; do
        KS_QUIRK_FAULT=$fault run -1 measure --set backend=opencl --set workload=fill,scale,saxpy --set elements=999
        equal "$fault: $(cells rows.csv status | xargs)" "$fault: ok crashed ok"
        contains "$(cells rows.csv message)" "${fault#*=}"
    done
}

@test "quirks: a timer is not blamed because the driver starts no launch until it is waited for" {
    use_quirks
    KS_QUIRK_LAZY=1 check_on_opencl cpu --workload copy --set dtype=f32 --set container=array --set elements=1
}

@test "quirks: no launch has so many exchanges on one address that a watchdog would end it" {
    use_quirks
    KS_QUIRK_TRACE=1 check_on_opencl gpu --workload reduce --set method=atomic --set op=add --set dtype=f32 \
        --set container=array,field --set elements=200000 >trace

    runs=$(grep -cx 'launch start_total' trace)
    ((runs > 0))
    equal "$(grep -cx 'launch update_total' trace)" $((4 * runs))
}

@test "quirks: sparse grids are listed and activated without 64-bit atomics" {
    use_driver rusticl
    measure --set backend=opencl --set opencl.tuning=cpu,gpu --set workload=sparse_saxpy --set shape=300x300 \
        --set warmup=0
    equal "$(cells rows.csv status | xargs)" 'ok ok'
}

@test "quirks: where rusticl shows no device, the message names its variable" {
    use_driver rusticl
    contains "$(RUSTICL_ENABLE='' runner list backends opencl)" RUSTICL_ENABLE
}
