#!/usr/bin/env bats
# [loop], and launches that are not timed.
load common
load gpu
load kernels
load loops

swaps_hold_for_any_count() {
    use_backend "$1"
    write_steps
    run -1 brief steps.kernel --set "backend=$1" --set elements=9,10,20,51 --set FAULT=0,1
    equal "$(cells out.csv elements FAULT status launches | sort -n | xargs)" \
        '9|0|ok|1 9|1|ok|1 10|0|ok|2 10|1|ok|2 20|0|ok|3 20|1|wrong| 51|0|ok|6 51|1|wrong|'
}

# The bitonic sort of a power of two has an inner loop that grows. Each level of the tree has half the grid.
nested_loops_and_shrinking_grids_run() {
    use_backend "$1"
    write_program k 'KERNEL order(GLOBAL int *a, int n, int block, int stride) { EACH(i, n) { long j = i ^ stride;' \
        'if (j > i && (a[i] > a[j]) == ((i & block) == 0)) { int kept = a[i]; a[i] = a[j]; a[j] = kept; } } }' \
        'KERNEL fold(GLOBAL int *t, int width) { EACH(i, width) t[i] += t[i + width]; }'
    cat >k.kernel <<'KERNEL'
[kernel]
source   = k.cl, k.cu, k.c
elements = 16
[buffers]
a = inout i32[n] random 0..99
t = inout i32[n] random 0..99
[launch fold]
arguments = t, i32 n >> level + 1
grid      = n >> level + 1
[launch order]
arguments = a, i32 n, i32 2 << stage, i32 1 << stage - pass
grid      = n
[loop pass]
count    = stage + 1
launches = order
[loop stage]
count    = log2(n)
launches = pass
[loop level]
count    = log2(n) + 2
launches = fold
[reference]
source    = reference.cpp
function  = reference
arguments = a, t, i32 n
KERNEL
    printf '%s\n' '#include <algorithm>' 'void reference(int *a, int *t, int n) { std::sort(a, a + n);' \
        'for (int w = n / 2; w > 0; w /= 2) for (int i = 0; i < w; i++) t[i] += t[i + w]; }' >reference.cpp
    brief k.kernel --set "backend=$1"
    equal "$(column status launches)" "ok|$2"
}

# write_untimed: the table is made once, and `packed` of an input. `y` is added to, so it needs its reset.
write_untimed() {
    write_program k 'KERNEL make(GLOBAL int *table, long n) { EACH(i, n) table[i] += i; }' \
        'KERNEL pack(GLOBAL int *packed, GLOBAL int *x, long n) { EACH(i, n) { packed[i] = 2 * x[i]; x[i] = -1; } }' \
        'KERNEL reset(GLOBAL int *y, long n) { EACH(i, n) y[i] = 0; }' \
        'KERNEL k(GLOBAL int *y, GLOBAL int *packed, GLOBAL int *table, GLOBAL int *x, long n)' \
        '{ EACH(i, n) y[i] += packed[i] + table[i] + x[i]; }'
    cat >k.kernel <<'KERNEL'
[kernel]
source   = k.cl, k.cu, k.c
elements = 64
[buffers]
y      = out     i32[n]
x      = in      i32[n] random 0..99
packed = scratch i32[n]
table  = scratch i32[n] zeros
[launch k]
arguments = y, packed, table, x, i64 n
grid      = n
[launch reset]
when      = before
arguments = y, i64 n
grid      = n
[launch make]
when      = once
arguments = table, i64 n
grid      = n
[launch pack]
when      = once
arguments = packed, x, i64 n
grid      = n
[reference]
source    = reference.c
function  = reference
arguments = y, x, i64 n
KERNEL
    echo 'void reference(int *y, int *x, long n) { for (int i = 0; i < n; i++) y[i] = 3 * x[i] + i; }' >reference.c
}

untimed_launches_prepare_each_run() {
    use_backend "$1"
    write_untimed
    runner run k.kernel --set "backend=$1" --set max_time=20ms -q -o out.csv
    holds 'status == "ok" and launches == 1 and "each run was timed alone" in message'
}

@test "loops: swaps hold for any count in C" { swaps_hold_for_any_count cpu-omp; }
@test "loops: swaps hold for any count in OpenCL" {
    slow
    swaps_hold_for_any_count opencl
}
@test "loops: swaps hold for any count in CUDA" { swaps_hold_for_any_count cuda; }
@test "loops: they nest in C" { nested_loops_and_shrinking_grids_run cpu-omp 16; }
@test "loops: they nest in OpenCL, and an empty grid is left out" { nested_loops_and_shrinking_grids_run opencl 14; }
@test "loops: they nest in CUDA, and an empty grid is left out" { nested_loops_and_shrinking_grids_run cuda 14; }
@test "when: untimed launches prepare each run in C" { untimed_launches_prepare_each_run cpu-omp; }
@test "when: untimed launches prepare each run in OpenCL" { untimed_launches_prepare_each_run opencl; }
@test "when: untimed launches prepare each run in CUDA" { untimed_launches_prepare_each_run cuda; }

@test "loops: 100,000 launches come from the one program of any other size" {
    write_steps
    sed -i 's|^STEPS = .*|STEPS = n < 9 ? 99999 : 3|; s/^\[defines\]/&\nfor = cuda/; s/3 \* (steps/&/' steps.kernel
    sed -i 's/terms.step + \*twice + //' steps.h
    sed -i 's|3 \* (steps \* (steps - 1) / 2) + ||' reference.c
    XDG_CACHE_HOME=$PWD/cache on_cpu steps.kernel --set elements=3,50
    equal "$(column status launches)" 'ok|100000 ok|4'
    equal "$(find cache -name '*.so' | wc -l)" 2 # the kernel and the reference

    slow
    need_opencl
    brief steps.kernel --set backend=opencl --set elements=3 --set verify=quick
    equal "$(column status launches)" 'ok|100000'
}

@test "loops: three buffers rotate, and pairs swap side by side" {
    cat >k.kernel <<'KERNEL'
[kernel]
source   = k.c
elements = 4
[buffers]
old  = inout   i64[1] random 1..9
now  = inout   i64[1] random 1..9
next = scratch i64[1]
p    = inout   i64[1] random 10..19
q    = inout   i64[1] random 20..29
[loop step]
count    = n
launches = add
swap     = (old, now, next), (p, q)
[launch add]
arguments = next, now, old, p
[reference]
function  = reference
arguments = now, old, p, q, i64 n
KERNEL
    cat >k.c <<'C'
void add(long *next, long *now, long *old, long *p) { *next = *now + *old + *p; }
void reference(long *now, long *old, long *p, long *q, long n)
{
    for (long next, kept; n-- > 0; *old = *now, *now = next, kept = *p, *p = *q, *q = kept) add(&next, now, old, p);
}
C
    on_cpu k.kernel --set elements=1..7+1
    equal "$(column status)" 'ok ok ok ok ok ok ok'
}

@test "loops: a dump, a default configuration and a search see the names as the last swap left them" {
    write_steps
    run -1 on_cpu steps.kernel --set elements=30 --set FAULT=1 --dump dump
    python3 -c '
import glob, struct
got, expected = (struct.unpack("30i", open(glob.glob(f"dump/*/a.{kind}.npy")[0], "rb").read()[256:]) for kind in ("out", "expected"))
assert [value + 1 for value in got] == list(expected), (got, expected)'

    sed -i '/^\[reference/,$d' steps.kernel
    run runner tune steps.kernel --set backend=cpu-omp --set elements=30 --set max_time=10ms -q -o tuned.csv
    equal "$(cells tuned.csv FAULT status verified | sort -u | xargs)" '0|ok|self 1|wrong|'
}

@test "loops: a result that lies in scratch is not left over from an earlier run" {
    write_steps
    sed -i 's/{ EACH(i, terms.n) to/{ static int runs; if (++runs < 3) EACH(i, terms.n) to/' steps.h
    sed -i 's/^a = .*/a = inout i32[n] zeros/' steps.kernel
    run -1 on_cpu steps.kernel --set elements=10
    equal "$(column status)" wrong
}

@test "when: a launch is made once for the case, or before each run, and neither is timed" {
    cat >k.kernel <<'KERNEL'
[kernel]
source   = k.c
elements = 100
[buffers]
y = out f32[n]
x = in  f32[n]
[launch plan]
when      = once
arguments = i64 n
[launch reset]
when = before
[launch k]
arguments = y, x
[reference]
function  = reference
arguments = y, x, i64 n
KERNEL
    cat >k.c <<'C'
#include <assert.h>
#include <unistd.h>
static long size, is_reset;
void plan(long n) { assert(size == 0); size = n; usleep(50000); }
void reset(void) { is_reset = 1; usleep(20000); }
void reference(float *y, float *x, long n) { while (n-- > 0) y[n] = 2 * x[n]; }
void k(float *y, float *x) { assert(is_reset--); reference(y, x, size); }
C
    runner run k.kernel --set backend=cpu-omp --set repeat=3 --set scale_repeat=no --set cache=hot -q -o out.csv
    holds 'status == "ok" and min_us < 20000'
}

@test "when: each set of inputs has a plan of its own" {
    write_c "$EACH y[i] = x[i];" "$EACH y[i] = x[i];"
    sed -i 's/^\[launch k\]/[launch plan]\nwhen = once/; s/^\[reference\]/[launch go]\n&/' k.kernel
    printf '%s\n' 'static float *to, *from; static long size;' 'void go(void) { k(to, from, size); }' \
        'void plan(float *y, float *x, long n) { to = y; from = x; size = n; }' >>k.c
    on_cpu k.kernel --set inputs=3 --set elements=10,20 --in-process
    equal "$(column status)" 'ok ok'
}

@test "when: a kernel may not use up what was made once of its inputs" {
    write_untimed
    sed -i 's/y\[i\] += packed\[i\]/y[i] += packed[i]++/' k.h
    run -1 on_cpu k.kernel
    holds 'status == "wrong" and "a later one was not" in message'
}

@test "when: zeroed scratch starts as zeros in each run that is verified, a winner's too" {
    write_untimed
    sed -i '/^\[launch make/,/^grid/d; s/^\[buffers\]/[tunables]\nA = 1, 2\n&/' k.kernel
    sed -i 's/+ table\[i\] +/+ (table[i] += i) +/' k.h
    runner tune k.kernel --set backend=cpu-omp --set max_time=5ms -q -o out.csv
    holds 'status == "ok"'
}

@test "when: a run whose timed loop makes no turn has no time" {
    SECTIONS=$'[loop i]\ncount = 0\nlaunches = k\n[launch reference]\nwhen = before\narguments = y, x, i64 n' write_c '' "$EACH y[i] = x[i];"
    run -3 on_cpu k.kernel
    equal "$(column status message)" 'skipped|a run makes no launch, so there is nothing to time'
}

@test "when: no output may come from a launch that is made once" {
    SECTIONS=$'[launch reference]\nwhen = once\narguments = y, x, i64 n' write_c '' "$EACH y[i] = x[i];"
    run -1 on_cpu k.kernel
    holds 'status == "wrong" and "got no write" in message'
}

@test "loops: runner check passes loops and untimed launches, and finds a fault in a later turn" {
    slow
    write_untimed
    run -0 runner check k.kernel --set backend=cpu-omp,opencl --budget 20min
    write_steps
    run -0 runner check steps.kernel --set backend=cpu-omp,opencl --set FAULT=0 --budget 20min
    sed -i 's/from\[(i + 1) % terms.n\]/& + 0 * ((volatile GLOBAL const int *)from)[terms.step == 2 ? terms.n : 0]/' steps.h
    run -1 runner check steps.kernel --set backend=cpu-omp --set FAULT=0 --budget 20min
    contains "$output" 'steps.h:3'
}

@test "loops: a backend of 0.2 runs a short loop, and skips what it cannot do" {
    cc -shared -fPIC -I"$SOURCE/tests/frozen/abi-0.2" "$SOURCE/tests/frozen/abi-0.2/serial.c" -o serial.so
    write_steps
    run -3 brief steps.kernel --set backend=./serial.so
    equal "$(column status message)" 'skipped|this backend cannot take a struct, a pointer to a scalar or a result: it has no launch_untimed'

    sed -i 's/{i8 7.*/i64 n, i32 step/' steps.kernel
    sed -i 's/struct terms terms, GLOBAL const int \*twice/long n, int step/; s/terms\.tag/7/; s/terms\.//g; s/\*twice/2 * step/' steps.h
    run brief steps.kernel --set backend=./serial.so --set elements=150,160
    equal "$(column status launches)" 'ok|16 skipped|'

    write_untimed
    run -3 brief k.kernel --set backend=./serial.so
    contains "$(column message)" "a launch with 'when'"
}

@test "loops: mistakes are refused at once" {
    write_steps
    refused 'past the limit of 100,000 launches' 's/^count .*/count = 100000/'
    refused 'past the limit of 100,000 launches' 's/^count .*/count = 1 << 62/'
    refused 'must be at least 0 but is -1' 's/^count .*/count = -1/'
    refused "'7 / (4 - step)' divides by zero, with n = 50, step = 4" 's|i32 step|i32 7 / (4 - step)|'
    refused "needs the key 'count'" '/^count/d'
    refused "needs the key 'launches'" '/^launches/d'
    refused 'there is no such [launch]' 's/^launches.*/launches = shfit/'
    refused 'needs a name' 's/^\[loop step/[loop/'
    refused 'n already has a meaning' 's/^\[loop step/[loop n/'
    refused 'step counts only within its [loop]' 's/= y, a, i64 n$/= y, a, i64 step/'
    refused 'step counts only within its [loop]' 's/i32 STEPS/i32 step/'
    refused 'step counts only within its [loop]' 's/^count .*/count = step/'
    refused 'within a loop of its own name' 's/^launches.*/launches = shift, other/; $ a [loop other]\ncount = 2\nlaunches = step'
    refused 'no loop can repeat it' 's/^\[launch shift\]/&\nwhen = once/'
    refused 'that is once or before' 's/^\[launch last\]/&\nwhen = after/'
    refused 'a is i32[50] and b is i32[51], so they cannot swap' 's/^b = .*/b = scratch i32[n + 1]/'
    refused 'so it must be inout' 's/^a = inout/a = in/'
    refused 'swap names a twice' 's/^swap.*/swap = a, a/'
    refused 'a swap needs two buffers' 's/^swap.*/swap = a/'
    refused 'ambiguous' 's/^swap.*/swap = a, b, y, a/'
    refused 'must be the same in all languages' 's/^\[defines\]/[defines c]\nfor = c\nSTEPS = 1\n&\nfor = cuda/; s/^y = .*/y = out i32[STEPS]/'
}

@test "loops: the new keys take no name from a tunable, a define or a buffer" {
    SECTIONS=$'[tunables]\nwhen = 1, 2\nswap = 3\nresult = 4\nloop = 5\ncheck = 6\nlog2 = 7\nexpected = 8\n[defines]\nn2 = log2 + when' \
        write_c "$EACH y[i] = x[i] * (when + swap + result + loop + check + n2 + expected);"
    sed -i '/#include/d' k.c
    on_cpu k.kernel --set when=1
    equal "$(column status when log2)" 'ok|1|7'

    save_npy x.npy '<f4' False '(1,)' '<f' 1
    save_npy y.npy '<f4' False '(1,)' '<f' 2
    EXTENT='elements = 1' X='in dtype[n] from x.npy' SECTIONS=$'[reference]\nresult = y.npy' write_c '*y = 2 * *x;'
    sed -i 's/^y =/result =/; s/= y, x/= result, expected/; s/^x =/expected =/' k.kernel
    on_cpu k.kernel
}
