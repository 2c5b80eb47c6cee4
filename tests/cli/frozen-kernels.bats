#!/usr/bin/env bats
# The kernel files that came with version 0.2 still run, in each of their languages.
# Nothing in tests/frozen/ is ever edited to make these pass.

load common
load gpu

FROZEN=$SOURCE/tests/frozen

# verify BACKEND NAME...: each of those kernel files is ok, and was held against its reference.
verify() {
    local names=("${@:2}") name paths=
    for name in "${names[@]}"; do
        paths+=$(echo "$FROZEN"/*-0.2/"$name.kernel"),
    done

    share_cores
    brief --set "backend=$1" --set elements=5000 --set "workload=$paths"
    equal "$(column workload)" "${names[*]}"
    holds 'status == "ok" and verified in ("exact", "tolerance")'
}

PORTABLE=(convolution matmul spmv starter sum transpose)

@test "frozen kernel files: they verify in C and C++" {
    equal "$(basename -s .kernel "$FROZEN"/*-0.2/*.kernel | grep -vx openblas | sort | xargs)" "${PORTABLE[*]}"
    verify cpu-omp "${PORTABLE[@]}"
}

@test "frozen kernel files: the one that calls OpenBLAS verifies" {
    cc -x c -o probe - -lopenblas <<<$'#include <cblas.h>\nint main(void) {}' 2>/dev/null ||
        skip "OpenBLAS is not installed"
    verify cpu-omp openblas
}

@test "frozen kernel files: they verify in OpenCL" {
    slow
    need_opencl
    verify opencl "${PORTABLE[@]}"
}

@test "frozen kernel files: they verify in CUDA" {
    slow
    use_stand_in
    verify cuda "${PORTABLE[@]}"
}
