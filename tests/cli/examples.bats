#!/usr/bin/env bats
# The kernel files of examples/kernels/ verify in each of their languages.
load common
load gpu

export XDG_CACHE_HOME=$BATS_FILE_TMPDIR/cache

# verifies BACKEND EXAMPLE SETTING...: every case is ok, and was held against the reference.
verifies() {
    local setting settings=()
    for setting in "backend=$1" "${@:3}"; do
        settings+=(--set "$setting")
    done

    echo "$*"
    share_cores
    brief "$SOURCE/examples/kernels/$2.kernel" "${settings[@]}"
    holds "status == 'ok' and workload == '$2' and verified in ('exact', 'tolerance')"
}

# Each has a single element, less than a tile, and several tiles of which the last is partial.
TRANSPOSE=shape=1x1,3x70,131x67
CONVOLUTION=shape=1x1,70x3,67x131
MATMUL=shape=1x1x1,5x70x3,131x261x19,7x9x300
SPMV=shape=1x1,7x40,1001x3,5003x24
SUM=elements=1,7,1001,300007

# on_gpu BACKEND: the defaults in f32, and other configurations in f64.
on_gpu() {
    verifies "$1" transpose "$TRANSPOSE"
    verifies "$1" transpose "$TRANSPOSE" dtype=f64 TILE=16 LINES=16 PAD=0
    verifies "$1" convolution "$CONVOLUTION"
    verifies "$1" convolution "$CONVOLUTION" dtype=f64 BX=16 BY=2 STRIP=1
    verifies "$1" matmul "$MATMUL"
    verifies "$1" matmul "$MATMUL" dtype=f64 BM=32 BN=64 BK=16 TM=4 TN=8
    verifies "$1" spmv "$SPMV"
    verifies "$1" spmv "$SPMV" dtype=f64 BLOCK=64 LANES=1,32
    verifies "$1" sum "$SUM"
    verifies "$1" sum "$SUM" dtype=f64 BLOCK=64 GROUPS=132
}

@test "examples: they verify in C and C++" {
    verifies cpu-omp transpose "$TRANSPOSE"
    verifies cpu-omp transpose "$TRANSPOSE" dtype=f64 BLOCK=8 cpu-omp.threads=3
    verifies cpu-omp convolution "$CONVOLUTION"
    verifies cpu-omp convolution "$CONVOLUTION" dtype=f64 STRIP=4 cpu-omp.threads=3
    verifies cpu-omp matmul "$MATMUL"
    verifies cpu-omp matmul "$MATMUL" dtype=f64 MC=48 NC=128 KC=64 MR=4 NV=4 cpu-omp.threads=3
    verifies cpu-omp spmv "$SPMV"
    verifies cpu-omp spmv "$SPMV" dtype=f64 SHARING=dynamic CHUNK=64 cpu-omp.threads=3
    verifies cpu-omp sum "$SUM"
    verifies cpu-omp sum "$SUM" dtype=f64 GROUPS=64 cpu-omp.threads=3
}

@test "examples: they verify in OpenCL" {
    need_opencl
    on_gpu opencl
    verifies opencl matmul "$MATMUL" SOLO=1 BM=64 BN=128 BK=128 TM=6 TN=64
    verifies opencl matmul "$MATMUL" dtype=f64 SOLO=1 BM=128 BN=64 BK=16 TM=4 TN=8
}

@test "examples: they verify in CUDA, and real NVRTC compiles them without spills" {
    use_stand_in
    mkdir programs
    KS_STAND_IN_CACHE=$PWD/programs on_gpu cuda

    real_nvrtc 90 programs/*.cu
    equal "$(grep -lE 'entry function .*(transpose|convolution|matmul|spmv|sum)' nvrtc/*.txt | wc -l)" 11
    nothing_spills
}

@test "examples: OpenBLAS verifies, also with more threads than rows" {
    cc -x c -o probe - -lopenblas <<<$'#include <cblas.h>\nint main(void) {}' 2>/dev/null ||
        skip "OpenBLAS is not installed"
    verifies cpu-omp openblas "$MATMUL" dtype=f32,f64 cpu-omp.threads=3
    holds 'gflop_per_s > 0'
}
