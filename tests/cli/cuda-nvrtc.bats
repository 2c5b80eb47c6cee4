#!/usr/bin/env bats
# The toolkit's own NVRTC and ptxas, on the sources that the cuda backend hands over.
load common
load gpu

@test "nvrtc: every program of every workload compiles for sm_90, and a sample for other GPUs" {
    slow
    compile_with_nvrtc --set container=array --set elements=4096

    # The sample has one program from each kernel file. A program's first line names its file.
    local sample
    mapfile -t sample < <(awk 'FNR == 1 && !seen[$0]++ { print FILENAME }' sources/*.cu)
    ((${#sample[@]} >= 5))
    real_nvrtc 75 "${sample[@]}"
    real_nvrtc newest "${sample[@]}"
}

@test "nvrtc: streaming kernels spill nothing and use 128-bit accesses" {
    compile_with_nvrtc "${STREAMING[@]}" --set container=array --set method=tree --set elements=4096
    compile_with_nvrtc "${STREAMING[@]}" --set container=field --set method=tree --set op=add \
        --set dtype=f32 --set elements=65536
    nothing_spills

    local result wide='\.global(\.nc)?\.(v4\.[usfb]32|v2\.[usfb]64)'
    for result in nvrtc/*.txt; do
        echo "$result"
        grep -q 'entry fill' "$result" || (($(grep -cE "ld$wide" "$result") >= 4))
        grep -q 'entry reduce' "$result" || (($(grep -cE "st$wide" "$result") >= 4))
    done
}

@test "nvrtc: stencil kernels spill nothing, and atomics are native" {
    compile_with_nvrtc --workload stencil2d --set container=array --set shape=8x64,8x66,8x67
    compile_with_nvrtc --workload stencil2d --set container=field --set dtype=f64 --set shape=999x1000
    compile_with_nvrtc --workload reduce --set container=array --set method=atomic --set elements=4096
    nothing_spills

    grep -qE '(atom|red)\.global\.add\.f64' nvrtc/*.txt
    run -1 grep '\.cas\.' nvrtc/*.txt
}

@test "nvrtc: a broken kernel and a spilling one are caught" {
    use_stand_in
    echo '__global__ void broken() { undeclared(); }' >broken.cu
    echo '__global__ void spills(int *x) { int y[99] = {}; y[x[0]] = 1; x[0] = y[x[1]]; }' >spills.cu

    run ! real_nvrtc 90 broken.cu
    contains "$output" undeclared
    real_nvrtc 90 spills.cu
    run ! nothing_spills
}

@test "nvrtc: the backend itself gets a cubin from a toolkit that the loader's cache does not list" {
    local loader
    use_stand_in
    rm stand-in/libnvrtc.*
    loader=$(ldd "$BUILD/runner" | awk '$1 ~ /^\/.*ld-/ { print $1 }')

    # The stand-in's driver cannot run a real cubin, so the test only checks that the driver is handed one.
    LD_LIBRARY_PATH=$PWD/stand-in run -1 "$loader" --inhibit-cache "$BUILD/runner" check \
        "$BUILD/backends/cuda.so" --in-process --workload fill --set dtype=f32 --set elements=1 \
        --set container=array
    contains "$output" "loading a kernel: an invalid image"
}
