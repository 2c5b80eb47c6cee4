#!/usr/bin/env bats
# One worker serves 10,000 cases, and holds no more at the end than near the start.
load common
load gpu
load kernels

# stays_level ARGUMENT...: fails if each case leaks a descriptor, a mapping or half a KiB.
stays_level() {
    local descriptors mappings kib
    slow
    [[ -z ${ASAN_OPTIONS:-} ]] || skip 'a sanitizer holds freed memory back'
    run -0 python3 "$BATS_TEST_DIRNAME/growth.py" 1000 10000 --set repeat=1 --set scale_repeat=no "$@"
    read -r descriptors mappings kib <<<"${lines[-1]}"

    equal "$descriptors" 0
    ((mappings < 100 && kib < 4500))
}

@test "leaks: cpu-omp, with scratch memory" {
    stays_level --set backend=cpu-omp --set workload=sort_by_key --set dtype=all \
        --set 'percent=1..80 +1' --set 'elements=101..113 +1'
}

@test "leaks: opencl" {
    need_opencl
    stays_level --set backend=opencl --set workload=copy_if --set dtype=u32 \
        --set 'percent=1..80 +1' --set 'elements=101..230 +1'
}

@test "leaks: a kernel file, whose program is loaded and whose reference is run for every case" {
    SECTIONS=$'[tunables]\nA = 1, 2' write_c "$EACH y[i] = x[i];" "$EACH y[i] = x[i];"
    stays_level k.kernel --set backend=cpu-omp --set A=all --set 'elements=101..5300 +1' --set cpu-omp.threads=1
}
