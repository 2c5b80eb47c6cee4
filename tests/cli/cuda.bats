#!/usr/bin/env bats
# The cuda backend's devices, limits and faults, on the stand-in.
load common
load gpu
load kernels

measure_cuda() {
    measure --set backend=cuda --set dtype=f32 --set elements=999 "$@"
}

@test "cuda: with no driver, it says so, all passes over it, and naming it gives skipped rows" {
    need_backend cuda
    python3 -c 'import ctypes; ctypes.CDLL("libcuda.so.1")' 2>/dev/null && skip "there is a driver"

    contains "$(runner list backends)" "no NVIDIA driver is installed"
    measure --set workload=copy --set elements=8
    [[ $(cells rows.csv backend) != *cuda* ]]
    run -3 measure_cuda --set workload=copy
    [[ $(cells rows.csv status message) == "skipped|"*"no NVIDIA driver is installed"* ]]
}

@test "cuda: a driver that cannot serve is explained" {
    use_stand_in
    contains "$(KS_STAND_IN_DEVICES='' runner list backends)" "the NVIDIA driver found no GPU"
    contains "$(KS_STAND_IN_DRIVER=11080 runner list backends)" "the NVIDIA driver supports CUDA 11.8"
    contains "$(KS_STAND_IN_FAIL=cuInit=34 runner list backends)" "the toolkit's stub"
    contains "$(KS_STAND_IN_FAIL=cuInit=803 runner list backends)" "CUDA_ERROR_SYSTEM_DRIVER_MISMATCH"
}

@test "cuda: each GPU gets code for its own architecture, or PTX if it is newer than NVRTC" {
    use_stand_in
    KS_STAND_IN_DEVICES='75 90 150 52' measure_cuda --set workload=copy \
        --set backend=cuda:0,cuda:1,cuda:2,cuda:3

    equal "$(cells rows.csv device status | tr '\n' ' ')" "emulated sm_75 (not a GPU)|ok \
emulated sm_90 (not a GPU)|ok emulated sm_150 (not a GPU)|ok emulated sm_52 (not a GPU)|skipped "
    contains "$(cells rows.csv message)" "compute capability 5.2 is too old"
}

@test "cuda: a busy GPU, out of memory and launch limits are skips" {
    use_stand_in
    KS_STAND_IN_FAIL=cuDevicePrimaryCtxRetain=46 run -3 measure_cuda --set workload=copy
    contains "$(cells rows.csv message)" CUDA_ERROR_DEVICE_UNAVAILABLE

    KS_STAND_IN_MEMORY=100000 measure --set backend=cuda --set workload=copy --set size=8KiB,1MiB,16KiB
    equal "$(cells rows.csv status | xargs)" "ok skipped ok"
    contains "$(cells rows.csv message)" "out of memory"

    measure_cuda --set workload=copy --set cuda.work_group=2048,256
    equal "$(cells rows.csv status | xargs)" "skipped ok"
    contains "$(cells rows.csv message)" "limit of 1024"

    KS_STAND_IN_FAIL=cuLaunchKernel=701 run -3 measure_cuda --set workload=copy
    contains "$(cells rows.csv message)" CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES
}

@test "cuda: two backends take turns on a GPU in exclusive mode" {
    use_stand_in
    export KS_STAND_IN_EXCLUSIVE=$PWD/gpu
    measure_cuda --set workload=copy --set elements=999,1000 --set "backend=cuda,$BUILD/bundle/cuda-memcpy.so"
    equal "$(cells rows.csv backend status | xargs)" "cuda|ok cuda-memcpy|ok cuda|ok cuda-memcpy|ok"

    run -0 runner list backends cuda "$BUILD/bundle/cuda-memcpy.so"
    [[ $output != *'does not open'* ]]
}

@test "cuda: work_group = auto keeps within a kernel's limit, and a number past it is skipped" {
    use_stand_in
    write_twice
    sed -i '/^group/d' twice.kernel
    sed -i 's/^__global__ void/& __launch_bounds__(96)/' twice.cu
    measure_cuda twice.kernel --set FAULT=NONE --set cuda.work_group=auto,128

    equal "$(cells rows.csv status | xargs)" "ok skipped"
    contains "$(cells rows.csv message)" "this kernel's limit of 96; try a smaller work_group"
}

@test "cuda: by default CUB has native code for sm_90 and sm_80, and PTX for the oldest GPU of the toolkit" {
    need_program nvcc
    [[ -e $BUILD/plugins/cuda/cub/shim.o ]] || skip 'CUB is not built'
    [[ $("$BUILD/config.status" --config) != *--with-cub=[0-9s]* ]] || skip 'configure was given a list'
    oldest=$(nvcc --list-gpu-arch | tr -cd '0-9\n' | sort -n | awk '$1 >= 60 && !seen++')

    # A fat binary is a header and then images, each with its kind, its sizes and its architecture.
    run -0 python3 -c '
import struct, sys
data = open(sys.argv[1], "rb").read()
place = data.index(struct.pack("<IHH", 0xBA55ED50, 1, 16)) + 16
end = place + struct.unpack_from("<Q", data, place - 8)[0]
while place < end:
    kind, header, size, architecture = struct.unpack_from("<H2xIQ12xI", data, place)
    print({1: "compute", 2: "sm"}[kind], architecture, sep="_")
    place += header + size' "$BUILD/plugins/cuda/cub/shim.o"
    contains "$output" sm_90
    contains "$output" compute_90
    contains "$output" "compute_$oldest"
    contains "$output" sm_80
}

@test "cuda: an illegal access costs one row, and a new worker takes the next" {
    use_stand_in
    KS_STAND_IN_FAIL=scale=700 run -1 measure_cuda --set workload=fill,scale,saxpy

    equal "$(cells rows.csv status | xargs)" "ok crashed ok"
    contains "$(cells rows.csv message)" CUDA_ERROR_ILLEGAL_ADDRESS
}

@test "cuda: an error that leaves the context sound is an error row" {
    use_stand_in
    KS_STAND_IN_FAIL=cuEventElapsedTime=1 run -1 measure_cuda --set workload=copy
    [[ $(cells rows.csv status message) == "error|"*CUDA_ERROR_INVALID_VALUE* ]]
}

@test "cuda: hot and cold runs are timed by events, and everything is freed" {
    use_stand_in
    run -0 measure_cuda --set workload=copy,reduce --set elements=50000 --set cache=hot,cold

    equal "$output" rows.csv
    equal "$(cells rows.csv status | xargs)" "ok ok ok ok"
    cells rows.csv median_us wall_us | awk -F '|' '!($1 > 0 && $1 <= 1.1 * $2) { exit 1 }'
}
