#!/usr/bin/env bats
# The cases that a kernel file gives, as people write and name such files.
load common
load gpu
load kernels

plan() {
    runner "$1" -n --set backend=cpu-omp "${@:2}"
}

# tunables LINE...: k.kernel with these tunables, and without a reference.
tunables() {
    SECTIONS=$(printf '%s\n' '[tunables]' "$@") write_c "$EACH y[i] = x[i];"
}

@test "planning: a condition guards the next, however many tunables it has" {
    need_backend cpu-omp
    local lists=('A = 4, 1' 'B = 2, 4' 'C = 2, 1' 'D = 1, 2')

    # A / B is 2 or 1 with A = 4, and C / D is above 0 in three ways.
    for guard in 'A / B > 0 && C / D > 0' 'C / D > 0, A / B * D > 0' $'A * C * D / B / C / D > 0\n  C >= D'; do
        tunables "${lists[@]}" "where = $guard, 8 % (A / B) == 0"
        run -0 plan tune k.kernel
        contains "${lines[-1]}" '6 cases'
        [[ $output != *A=1* ]]
    done

    # This guard lets A / B = 0 through with D = 2.
    tunables "${lists[@]}" 'where = A / B > 0 || D == 2, 8 % (A / B) == 0, 8 % (D - 1 + A / B) >= 0'
    run -2 plan tune k.kernel
    contains "$output" 'divides by zero, with n = 100, A = 1, B = 2'
}

@test "planning: a guard also holds for the default that stands in for a reference" {
    tunables 'A = 1, 4' 'B = 2' 'C = 1' 'where = A / B > 0 && C > 0, 8 % (A / B) == 0'
    run on_cpu k.kernel --set A=4
    contains "$output" "since 'A / B > 0 && C > 0' ($PWD/k.kernel:14) does not hold; add a [reference]"
}

@test "planning: a kernel file refuses what may be a comma between thousands" {
    need_backend cpu-omp
    tunables 'TILE = 16,384'
    run -2 plan tune k.kernel
    contains "$output" "k.kernel:11: TILE: '16,384' is ambiguous; write '16384' for one value, or '16, 384' for a list"
    tunables 'TILE = 1, 2' 'where = TILE * n < 2,500'
    run -2 plan tune k.kernel
    contains "$output" "write 'TILE * n < 2500' for one value"
    EXTENT='elements = 16,384' tunables 'TILE = 1'
    run -2 plan run k.kernel
    contains "$output" "k.kernel:3: elements: '16,384' is ambiguous; write '16384'"

    tunables 'TILE = 1,128,256' 'PAD = 16, 384' 'where = min(16,384) == 16'
    run -0 plan tune k.kernel
    contains "${lines[-1]}" '6 cases'

    # The file has no PAD of 16384, so here it can only be a list.
    run -0 plan run k.kernel --set PAD=16,384
    contains "${lines[-1]}" '2 cases'
}

@test "planning: an experiment and --set find a bundled kernel file, after the user's own" {
    need_backend cpu-omp
    mkdir folder
    printf '[a]\nworkload = matmul.kernel\n[transpose.kernel]\n' >folder/in.ini
    run -0 plan run folder/in.ini
    contains "${lines[0]}" '[a] workload=matmul dtype=f32 shape='
    contains "${lines[1]}" 'workload=transpose'
    run -0 plan run --set workload=matmul.kernel
    contains "${lines[0]}" 'workload=matmul dtype=f32 shape='
    run -2 plan run --set workload=./matmul.kernel
    contains "$output" 'cannot read ./matmul.kernel'

    write_c ''
    mv k.kernel matmul.kernel
    run -0 plan run --set workload=matmul.kernel
    contains "${lines[0]}" 'workload=matmul dtype=f32 elements=100 '
    run -0 plan run folder/in.ini
    contains "${lines[0]}" 'workload=matmul dtype=f32 shape='
    mv matmul.kernel k.c folder
    run -0 plan run folder/in.ini
    contains "${lines[0]}" 'workload=matmul dtype=f32 elements=100 '
}
