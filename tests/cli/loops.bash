# Kernel files with loops, loaded after common and gpu.

# write_program NAME BODY...: NAME.cl, NAME.cu and NAME.c, all from one text. In it, KERNEL starts a function,
# GLOBAL stands before a pointer's type, and EACH(i, n) runs a statement for each work-item below n.
write_program() {
    printf '%s\n' "${@:2}" >"$1.h"
    printf '%s\n' '#define KERNEL kernel void' '#define GLOBAL global' \
        '#define EACH(i, n) for (long i = get_global_id(0); i < (n); i = (n))' "#include \"$1.h\"" >"$1.cl"
    printf '%s\n' '#define KERNEL __global__ void' '#define GLOBAL' \
        '#define EACH(i, n) for (long i = blockIdx.x * blockDim.x + threadIdx.x; i < (n); i = (n))' "#include \"$1.h\"" >"$1.cu"
    printf '%s\n' '#define KERNEL void' '#define GLOBAL' \
        '#define EACH(i, n) for (long i = 0; i < (n); i++)' "#include \"$1.h\"" >"$1.c"
}

# write_steps: steps.kernel, whose loop makes n / 10 steps. Each shifts the values, and adds the step's number.
write_steps() {
    write_program steps 'struct terms { char tag; long n; int step; };' \
        'KERNEL shift(GLOBAL int *to, GLOBAL const int *from, struct terms terms, GLOBAL const int *twice)' \
        '{ EACH(i, terms.n) to[i] = from[(i + 1) % terms.n] + terms.step + *twice + terms.tag - FAULT * (terms.step == 1); }' \
        'KERNEL last(GLOBAL int *y, GLOBAL const int *a, long n) { EACH(i, n) y[i] = 3 * a[i]; }'
    cat >steps.kernel <<'KERNEL'
[kernel]
source   = steps.cl, steps.cu, steps.c
elements = 50
[defines]
STEPS = n / 10
[tunables]
FAULT = 0, 1
[buffers]
a = inout   i32[n] random 0..99
b = scratch i32[n]
y = out     i32[n]
[loop step]
count    = STEPS
launches = shift
swap     = a, b
[launch shift]
arguments = b, a, {i8 7, i64 n, i32 step}, &i32 2 * step
group     = 32
grid      = n
[launch last]
arguments = y, a, i64 n
group     = 32
grid      = n
[reference]
source    = reference.c
function  = reference
arguments = y, a, i64 n, i32 STEPS
KERNEL
    cat >reference.c <<'C'
void reference(int *y, int *a, long n, int steps)
{
    for (long i = 0; i < n; i++) y[i] = a[(i + steps) % n] + 3 * (steps * (steps - 1) / 2) + 7 * steps;
    for (long i = 0; i < n; i++) a[i] = y[i], y[i] *= 3;
}
C
}

# refused MESSAGE SED_SCRIPT: steps.kernel, so edited, is refused at once with that message and a line.
refused() {
    sed "$2" steps.kernel >bad.kernel
    run -2 runner run --dry-run bad.kernel --set backend=cpu-omp
    # shellcheck disable=SC2154 # from bats
    contains "$output" "$1"
    [[ $output == *bad.kernel:[0-9]* ]]
}
