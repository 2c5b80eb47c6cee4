#!/usr/bin/env bats
# The kernel files of examples/kernels/ verify in each of their languages.
load common
load gpu
load kernels
load results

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
    holds "status == 'ok' and workload == '$2' and verified in ('exact', 'tolerance', 'check')"
}

# Each list has a single element, a size below one tile, and one of several tiles whose last is partial.
TRANSPOSE=shape=1x1,3x70,131x67
CONVOLUTION=shape=1x1,70x3,67x131
MATMUL=shape=1x1x1,5x70x3,131x261x19,7x9x300
SPMV=shape=1x1,7x40,1001x3,5003x24
SUM=elements=1,7,1001,300007
HEAT=shape=3x3,3x70,35x67
COMPACT=elements=1,7,5003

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
    verifies "$1" heat "$HEAT"
    verifies "$1" compact "$COMPACT"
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
    verifies cpu-omp heat "$HEAT" dtype=f32,f64 cpu-omp.threads=3
    verifies cpu-omp compact "$COMPACT" CHUNK=256 cpu-omp.threads=3
}

@test "examples: FFTW verifies against NumPy" {
    need_numpy
    cc -x c -o probe - -lfftw3f <<<$'#include <fftw3.h>\nint main(void) {}' 2>/dev/null || skip "FFTW is not installed"
    verifies cpu-omp fft shape=3x35 dtype=f32,f64 cpu-omp.threads=3
}

@test "examples: they verify in OpenCL" {
    slow
    need_opencl
    on_gpu opencl
    verifies opencl matmul "$MATMUL" SOLO=1 BM=64 BN=128 BK=128 TM=6 TN=64
    verifies opencl matmul "$MATMUL" dtype=f64 SOLO=1 BM=128 BN=64 BK=16 TM=4 TN=8
}

@test "examples: they verify in CUDA, and real NVRTC compiles them without spills" {
    slow
    use_stand_in
    mkdir programs
    KS_STAND_IN_CACHE=$PWD/programs on_gpu cuda

    real_nvrtc 90 programs/*.cu
    equal "$(grep -lE 'entry function .*(transpose|convolution|matmul|spmv|sum|diffuse|compact)' nvrtc/*.txt | wc -l)" 13
    nothing_spills
}

@test "examples: OpenBLAS verifies, also with more threads than rows" {
    cc -x c -o probe - -lopenblas <<<$'#include <cblas.h>\nint main(void) {}' 2>/dev/null ||
        skip "OpenBLAS is not installed"
    verifies cpu-omp openblas "$MATMUL" dtype=f32,f64 cpu-omp.threads=3
    holds 'gflop_per_s > 0'
}

# gate BASE CHANGE OPTION...: examples/ci/gate.sh on a small saxpy, with a `gh` that keeps its input.
gate() {
    mkdir -p bin
    # shellcheck disable=SC2016 # for the stand-in
    printf '#!/bin/sh\necho "$1 $2 $3 $4" >asked; cp "$5" posted.md; exit "${GH_STATUS:-0}"\n' >bin/gh
    chmod +x bin/gh
    printf '[saxpy]\nelements = 1000\nrepeat = 1\nscale_repeat = no\nwarmup = 0\n' >bench.ini
    rm -f summary.md posted.md
    PATH=$PWD/bin:$PATH GITHUB_STEP_SUMMARY=summary.md PULL_REQUEST=7 THRESHOLD=1000000000 \
        "$SOURCE/examples/ci/gate.sh" bench.ini "$1" "$2" out --set rounds=1 "${@:3}"
}

@test "examples: the CI gate posts its comparison, whether it passes, fails or cannot compare" {
    local good=$BUILD/backends/cpu-omp.so
    share_cores
    GH_STATUS=1 run -0 gate "$good" "$good"
    contains "$output" 'could not post the comment'
    equal "$(<asked)" 'pr comment 7 --body-file'
    contains "$(<posted.md)" '**No regression:** 1 same'

    sed 's/x\[i\] + y\[i\]/x[i] - y[i]/' "$SOURCE/examples/backend/example.c" >wrong.c
    cc -fopenmp -shared -fPIC -I"$SOURCE/include" wrong.c -o wrong.so
    run -1 gate "$good" wrong.so
    contains "$(<posted.md)" '**Regression:** 1 broken'
    cmp posted.md summary.md
    contains "$(<out/comparison.html)" '>Regression</h1>'

    run -2 gate "$good" absent.so
    contains "$(<posted.md)" '**No comparison:**'
}

@test "examples: the CI gate fails in doubt" {
    results doubt.csv 'backend=base times=1' 'backend=change times=1,100000000,100000000'
    mkdir bin
    # shellcheck disable=SC2016 # for the stand-in, which only replaces the measuring
    printf '#!/bin/sh\n[ "$1" != run ] || exec cp doubt.csv out/results.csv\nexec "$BUILD/runner" "$@"\n' >bin/runner
    chmod +x bin/runner
    run -1 gate base.so change.so
    contains "$(<posted.md)" '**Inconclusive:** 1 unsure'
}
