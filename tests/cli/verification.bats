#!/usr/bin/env bats
# What `ok` proves for a kernel file. Each test has right and wrong configurations of one kernel.
load common
load gpu
load kernels

# bugs COUNT: a tunable BUG, from 0 to COUNT.
bugs() {
    printf '[tunables]\nBUG = 0..%d +1\n' "$1"
}

# message_of ROW: from 1.
message_of() {
    cells out.csv message | sed -n "$1p"
}

# check_warnings: each row's warnings about its check, or `-`.
check_warnings() {
    cells out.csv warnings | sed -E 's/(disturbed|oversubscribed|timer|drift|imprecise|throttled) ?//g; s/^$/-/' | xargs
}

SUM='double s = 0; for (long i = 0; i < n; i++) s += x[i]; *y = s;'

@test "patterns: a long sum may not lose its head, its tail or its middle, nor count twice" {
    EXTENT='elements = 2000003' Y='out f32[1]' X='in f32[n] random 0..1' SECTIONS=$(bugs 4) write_c \
        "float s = BUG == 4 ? x[0] : 0; $EACH s += (BUG == 1 && i == 0) || (BUG == 2 && i == n - 1) || (BUG == 3 && i == n / 2) ? 0 : x[i]; *y = s;" "$SUM"
    run -1 on_cpu k.kernel --set BUG=all
    equal "$(column status) $(check_warnings)" 'ok wrong wrong wrong wrong - - - - -'
    holds 'status == "ok" or "the inputs were spikes" in message'

    on_cpu k.kernel --set BUG=0,2 --set verify=quick
    equal "$(column status) $(check_warnings)" 'ok ok quick quick'
    holds '"verify=quick" in settings'
}

@test "patterns: a maximum and a minimum may not skip an end or a stride, in any range" {
    for range in -1..1 0..1 325..335 -9..-2; do
        for better in '>' '<'; do
            EXTENT='elements = 1000001' Y='out f32[1]' X="in f32[n] random $range" SECTIONS=$(bugs 3) write_c \
                "float m = x[BUG == 1]; for (long i = BUG == 1; i < n - (BUG == 2); i += BUG == 3 ? 2 : 1) m = x[i] $better m ? x[i] : m; *y = m;" \
                "float m = x[0]; $EACH m = x[i] $better m ? x[i] : m; *y = m;"
            run -1 on_cpu k.kernel --set BUG=all
            equal "$range $better $(column status)" "$range $better ok wrong wrong wrong"
        done
    done
}

@test "patterns: a test for any value near the top of the range may not skip an end" {
    EXTENT='elements = 100000' Y='out f32[1]' X='in f32[n] random 0..1' SECTIONS=$(bugs 2) write_c \
        '*y = 0; for (long i = BUG == 1; i < n - (BUG == 2); i++) *y = x[i] > 0.9f ? 1 : *y;' "*y = 0; $EACH *y = x[i] > 0.9f ? 1 : *y;"
    run -1 on_cpu k.kernel --set BUG=all
    equal "$(column status)" 'ok wrong wrong'
}

@test "patterns: equal terms do not count against a float kernel whose reference is in double" {
    EXTENT='elements = 50257' X='in f32[n] random -8..8' write_c \
        "float s = 0; $EACH s += expf(x[i] - 8); $EACH y[i] = expf(x[i] - 8) / s;" \
        "double s = 0; $EACH s += exp(x[i]); $EACH y[i] = exp(x[i]) / s;"
    on_cpu k.kernel

    EXTENT='elements = 60000' Y='out f32[1]' X='in f32[n] random 100..101' write_c "float s = 0; $EACH s += x[i]; *y = s;" "$SUM"
    on_cpu k.kernel
    holds '"weak" in warnings and "y is so long a sum" in message'
}

@test "patterns: ties that a flat background makes may be broken either way" {
    Y='out i32[1]' X='in f32[n] random 0..1' SECTIONS=$(bugs 1) write_c \
        "int at = 0; for (int i = 0; i < n - BUG; i++) at = x[i] <= x[at] ? i : at; *y = at + 1;" \
        "int at = 0; $EACH at = x[i] < x[at] ? i : at; *y = at + 1;"
    sed -i 's/KS_T \*y/int *y/' k.c
    run -1 on_cpu k.kernel --set BUG=all
    equal "$(column status) $(check_warnings)" 'ok wrong weak -'
}

@test "patterns: the setup runs after each, and a file's data stay as they are" {
    save_npy w.npy '<f4' False '(2,)' '<f' 3 5
    X=$'in f32[n]\nw = in f32[2] from w.npy' SECTIONS=$'[setup]\nfunction = setup\narguments = x, w, i64 n' write_c \
        "$EACH { if (x[i] < 10) abort(); y[i] = x[i] * x[i]; }" "$EACH y[i] = x[i] * x[i];"
    echo "void setup(float *x, float *w, long n) { if (w[0] != 3 || w[1] != 5) abort(); $EACH x[i] += 11; }" >>k.c
    on_cpu k.kernel
    equal "$(column status) $(check_warnings)" 'ok -'
}

@test "patterns: one that the reference cannot take is left out, and the row says why" {
    for fault in 'abort()|crashes' 'exit(0)|crashes' 'for (;;) {}|takes too long' 'y[n] = 1|writes out of bounds' \
        'y[0] = NAN|gives NaN' 'y[0] = INFINITY|gives infinity'; do
        write_c "$EACH y[i] = 2 * x[i];" "$EACH y[i] = 2 * x[i]; int rises = 1; $EACH rises &= i == 0 || x[i] > x[i - 1]; if (rises) { ${fault%|*}; }"
        run -0 on_cpu k.kernel
        equal "$(column status) $(check_warnings)" 'ok weak'
        contains "$output" "left out a ramp, where the reference ${fault#*|}"
    done
}

@test "patterns: a reference with OpenMP threads takes them too, also after the kernel has had its own" {
    local parallel='_Pragma("omp parallel for")'
    EXTENT='elements = 1000000' Y='out f32[1]' write_c "$parallel $EACH {} float s = 0; $EACH s += x[i] * x[i]; *y = s * 1.5f;" \
        "$parallel $EACH {} float s = 0; $EACH s += x[i] * x[i]; *y = s;"
    run -1 on_cpu k.kernel --set timeout=20s
    equal "$(column status)" wrong
    sed -i 's/ \* 1.5f//' k.c
    on_cpu k.kernel --in-process
    equal "$(column status) $(check_warnings)" 'ok -'
}

@test "patterns: a reference that keeps a pool of threads takes them, and is doubted" {
    local sum='double s = 0; for (long i = 0; i < n - BUG; i++) s += x[i] * x[i]; *y = s;'
    EXTENT='elements = 4000000' Y='out f32[1]' SECTIONS=$(bugs 1) write_c "$sum" 'hand_over(y, x, n);'
    cat - k.c >pooled.c <<'C'
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>
static sem_t asked, done;
static struct { float *y; const float *x; long n; } job;
static void *serve(void *unused) {
    for (;; usleep(100)) {
        if (sem_trywait(&asked) != 0) continue;
        *job.y = 0;
        for (long i = 0; i < job.n; i++) *job.y += job.x[i] * job.x[i];
        sem_post(&done);
    }
}
static void hand_over(float *y, const float *x, long n) {
    static pthread_t thread;
    if (!thread) sem_init(&asked, 0, 0), sem_init(&done, 0, 0), pthread_create(&thread, 0, serve, 0);
    job.y = y, job.x = x, job.n = n;
    sem_post(&asked);
    while (sem_wait(&done) != 0) {}
}
C
    mv pooled.c k.c
    run -1 on_cpu k.kernel --set BUG=all
    equal "$(column status | xargs)" 'ok wrong'
    [[ $output != *'left out'* ]]
}

@test "patterns: a default configuration or a device's reference that crashes on one costs no row" {
    KEYS='dtype = i32' SECTIONS=$(bugs 1) write_c "$EACH y[i] = 0; $EACH y[x[i]]++;"
    ASAN_OPTIONS=${ASAN_OPTIONS:-}:handle_segv=0 on_cpu k.kernel --set BUG=all
    equal "$(column status) $(check_warnings)" 'ok ok weak self weak self'
    holds '"where the default configuration crashes" in message'
    on_cpu k.kernel --in-process
    holds '"might crash --in-process" in message'

    need_opencl
    echo 'kernel void k(global int *y, global int *x, long n) { int i = get_global_id(0); y[i] = x[(long)x[i] << 24 * (x[i] > 99)]; }' >k.cl
    sed -i 's/k\.c$/k.cl/; s/^arguments.*/&\ngrid = n\ngroup = 4/' k.kernel
    printf '[reference]\nfunction = k\narguments = y, x, i64 n\ngrid = n\ngroup = 4\n' >>k.kernel
    ASAN_OPTIONS=${ASAN_OPTIONS:-}:handle_segv=0 brief k.kernel --set backend=opencl
    holds 'status == "ok" and "where the reference crashes" in message'
}

@test "integers: those with no declared range take their whole type" {
    export KEYS='dtype = u8, i16, u32, i64' SECTIONS
    SECTIONS=$(bugs 1)
    write_c "$EACH y[i] = (BUG ? x[i] & ~((KS_T)1 << (8 * sizeof *x - 2 + (sizeof *x == 1))) : x[i]) / 3;" "$EACH y[i] = x[i] / 3;"
    run -1 on_cpu k.kernel --set BUG=all --set dtype=all
    equal "$(column status)" 'ok wrong ok wrong ok wrong ok wrong'
    holds 'status == "ok" or "integers beyond 0..99" in message and "random 0..99" in message'

    sed -i 's/^x = .*/& random 0..99/' k.kernel
    on_cpu k.kernel --set BUG=1 --set dtype=all
}

@test "integers: an index that the reference cannot widen does not spare the data" {
    KEYS='dtype = u32' X=$'in u32[n]\nat = in u32[n]' SECTIONS=$(bugs 1) write_c \
        "$EACH y[i] = BUG ? x[at[i]] & 0xffff : x[at[i]];" "$EACH y[i] = x[at[i]];"
    sed -i 's/y, x,/y, x, at,/' k.kernel
    sed -i 's/KS_T \*x,/KS_T *x, KS_T *at,/' k.c
    run -1 on_cpu k.kernel --set BUG=all --in-process
    equal "$(column status)" 'ok wrong'
    contains "$(message_of 1)" 'left out integers beyond 0..99 in at, where the reference crashes'
}

@test "integers: a reference that overflows is not believed, and narrower values still find a bug" {
    KEYS='dtype = i32' SECTIONS=$(bugs 1) write_c \
        "$EACH y[i] = ((BUG ? (short)x[i] : (long)x[i]) + x[n - 1 - i]) / 2;" "$EACH y[i] = (x[i] + x[n - 1 - i]) / 2;"
    run -1 on_cpu k.kernel --set BUG=all
    equal "$(column status)" 'ok wrong'
    contains "$(message_of 1)" 'where the reference overflows'
}

@test "integers: an answer of zero is no error while another pattern proves something" {
    KEYS='dtype = i32' Y='out i32[1]' SECTIONS=$(bugs 1) write_c "*y = 0; $EACH *y += !BUG && x[i] < 0;" "*y = 0; $EACH *y += x[i] < 0;"
    run -1 on_cpu k.kernel --set BUG=all
    equal "$(column status)" 'ok wrong'
    run -1 on_cpu k.kernel --set verify=quick
    holds 'status == "error" and "only zeros" in message'
}

@test "tolerance: a mask does not hide the other elements, however much it covers" {
    for mask in 'i % 2 ? -1e9f' 'i % 100 ? -1e30f' 'i == 5 ? 1e12f' 'i % 3 ? x[i] - 1e4f'; do
        EXTENT='elements = 10000' SECTIONS=$(bugs 1) write_c "$EACH y[i] = $mask : x[i] * (BUG ? 0.126f : 0.125f);" "$EACH y[i] = $mask : x[i] / 8;"
        run -1 on_cpu k.kernel --set BUG=all --set verify=quick
        equal "$mask $(column status)" "$mask ok wrong"
    done
}

@test "tolerance: a copy of an input fails, with a halo or in place, but another order of rounding passes" {
    local step='(BUG == 1 ? 0 : BUG == 2 ? 0.015f : 0.03f) * (i % 7) / 7'
    for shift in 0 1; do
        EXTENT='elements = 5000' X="in f32[n + 2 * $shift] random 325..335" SECTIONS=$(bugs 2) write_c \
            "$EACH y[i] = x[i + $shift] * 0.3f + $step + x[i + $shift] * 0.7f;" "$EACH y[i] = x[i + $shift] + 0.03 * (i % 7) / 7;"
        run -1 on_cpu k.kernel --set BUG=all
        equal "$(column status)" 'ok wrong wrong'
        contains "$(message_of 2)" 'tolerance = 0.0001 was tightened'
    done

    Y='inout f32[n]' SECTIONS=$(bugs 1) write_c "$EACH y[i] += BUG ? 0 : 1e-5f * x[i];" "$EACH y[i] += 1e-5 * x[i];"
    run -1 on_cpu k.kernel --set BUG=all
    equal "$(column status)" 'ok wrong'
}

@test "tolerance: an update may not lose a term that is a hundredth of it" {
    EXTENT='elements = 10000' Y='inout f32[n]' SECTIONS=$(bugs 1) write_c \
        "$EACH y[i] = y[i] * (BUG ? 1 : 1 - 1e-5f) - 1e-3f * x[i];" "$EACH y[i] -= 1e-3 * (x[i] + 0.01 * y[i]);"
    run -1 on_cpu k.kernel --set BUG=all
    equal "$(column status)" 'ok wrong'
}

@test "tolerance: a step in bf16 may not be left out or reversed, however slight it is" {
    for rate in 1e-1 1e-2 1e-3; do
        EXTENT='elements = 100000' KEYS='dtype = bf16' Y='inout dtype[n]' SECTIONS=$(bugs 2) write_c \
            "$EACH y[i] = narrow(fmaf((BUG - 1) * ${rate}f, widen(x[i]), widen(y[i])));" \
            "$EACH y[i] = narrow(widen(y[i]) - $rate * widen(x[i]));"
        sed -i '1i typedef union { float number; unsigned bits; } word;\
static float widen(unsigned short bits) { return (word){.bits = (unsigned)bits << 16}.number; }\
static unsigned short narrow(float number) { unsigned bits = (word){number}.bits; return (bits + 0x7fff + (bits >> 16 \& 1)) >> 16; }' k.c
        run -1 on_cpu k.kernel --set BUG=all
        equal "$rate $(column status)" "$rate ok wrong wrong"
    done
}

@test "tolerance: a near miss names one that allows it, and a far one does not" {
    SECTIONS=$(bugs 1) write_c "$EACH y[i] = x[i] * (BUG ? 3.1f : 3.0009f);" "$EACH y[i] = x[i] * 3;"
    run -1 on_cpu k.kernel --set BUG=all
    contains "$(message_of 1)" 'if that is only rounding, tolerance.y = 0.0004 allows it'
    [[ $(message_of 2) != *'allows it'* ]]

    sed -i 's/^elements.*/&\ntolerance.y = 0.0004/' k.kernel
    run -1 on_cpu k.kernel --set BUG=all
    equal "$(column status)" 'ok wrong'
}

@test "tolerance: a constant fails, unless it is the answer" {
    KEYS='tolerance = 3e-2' SECTIONS=$(bugs 1) write_c "$EACH y[i] = BUG ? 0.75f : 0.75f + 1e-3f * x[i];" "$EACH y[i] = 0.75 + 1e-3 * x[i];"
    run -1 on_cpu k.kernel --set BUG=all
    equal "$(column status)" 'ok wrong'

    write_c "$EACH y[i] = 0.75001f;" "$EACH y[i] = 0.75;"
    on_cpu k.kernel
    equal "$(check_warnings)" -
}

@test "tolerance: a scan that is off by one fails at its start" {
    EXTENT='elements = 500000' X='in f32[n] random 1..2' SECTIONS=$(bugs 1) write_c \
        "float s = 0; $EACH { s += x[i]; y[i] = BUG ? s - x[i] : s; }" "double s = 0; $EACH y[i] = s += x[i];"
    run -1 on_cpu k.kernel --set BUG=all
    equal "$(column status)" 'ok wrong'
}

@test "tolerance: each buffer can have its own, and an integer one takes steps" {
    write_two() {
        KEYS=$1 Y=$'out f32[n]\nfine = out f32[n]\nq = out i8[n]' SECTIONS=$(bugs 3) write_c \
            "$EACH { y[i] = x[i] * 3.03f; fine[i] = x[i] * (BUG == 1 ? 3.03f : 3); q[i] = (int)(100 * x[i]) + (BUG > 1) * (BUG - 1); }" \
            "$EACH { y[i] = fine[i] = x[i] * 3; q[i] = (int)(100 * x[i]); }"
        sed -i 's/y, x,/y, fine, q, x,/' k.kernel
        sed -i 's/KS_T \*y,/KS_T *y, KS_T *fine, signed char *q,/' k.c
    }
    write_two 'tolerance.Y = 2%'
    run -1 on_cpu k.kernel --set BUG=all
    equal "$(column status)" 'ok wrong wrong wrong'
    contains "$(message_of 3)" 'tolerance.q = 1 allows it'

    for keys in $'tolerance.y = 0.02\ntolerance = 1' $'tolerance.fine = 0\ntolerance = 0.02\ntolerance.q = 1'; do
        write_two "$keys"
        run -1 on_cpu k.kernel --set BUG=all
        equal "$(column status)" 'ok wrong ok wrong'
    done

    for mistake in 'tolerance.q = 0.5|integers take a whole number of steps' 'tolerance = 1.5|a whole number of steps' \
        "tolerance.x = 0|no out or inout buffer is called 'x'" "tolerance.z = 0|is called 'z'" \
        'tolerance.y = 2|an output of zeros would meet it' 'tolerance.y = 0,1|decimals take a point' \
        "verify = fast|'fast' is neither full nor quick"; do
        write_two "${mistake%|*}"
        run -2 runner k.kernel -n
        [[ $output == *"k.kernel:4: "*"${mistake#*|}"* ]]
    done

    KEYS=$'dtype = i32\ntolerance = 1e-3' write_c "$EACH y[i] = x[i] / 2;" "$EACH y[i] = x[i] / 2;"
    run -0 on_cpu k.kernel
    contains "$output" 'tolerance = 1e-3: integers take a whole number of steps, so they must be equal'
}

@test "doubt: a result within the reference's own rounding is right, and the row says what would help" {
    EXTENT='elements = 3000000' Y='out f32[1]' SECTIONS=$(bugs 2) write_c \
        "double s = 0; for (long i = 0; i < n - (BUG == 1); i++) s += x[i] * x[i]; *y = BUG == 2 ? 1.2 * s : s;" \
        "float s = 0; $EACH s += x[i] * x[i]; *y = s;"
    run -1 on_cpu k.kernel --set BUG=all
    equal "$(column status) $(check_warnings)" 'ok wrong wrong weak - -'
    contains "$(message_of 1)" 'let it compute in a wider type'

    sed -i 's/^elements.*/&\ntolerance = 0/' k.kernel
    run -1 on_cpu k.kernel
    equal "$(column status)" wrong
}

@test "doubt: it excuses a difference that cancels, but neither floor for rint nor an integer's last bit" {
    X='in f32[n] random 1000..1001' write_c "$EACH y[i] = x[i] * 0.1f - x[n - 1 - i] * 0.1f;" "$EACH y[i] = (x[i] - x[n - 1 - i]) * 0.1;"
    sed -i 's/^elements.*/&\ntolerance = 1e-6/' k.kernel
    on_cpu k.kernel
    equal "$(check_warnings)" weak

    EXTENT='elements = 100000' write_c "$EACH y[i] = floorf(x[i] * 50) * 3;" "$EACH y[i] = rintf(x[i] * 50) * 3;"
    run -1 on_cpu k.kernel
    equal "$(column status)" wrong

    Y='out i32[n]' write_c "$EACH y[i] = (int)(x[i] * 1e9f) | 1;" "$EACH y[i] = (int)(x[i] * 1e9f);"
    sed -i 's/KS_T \*y/int *y/' k.c
    run -1 on_cpu k.kernel
    equal "$(column status)" wrong
}

@test "doubt: a reference that is all rounding proves nothing" {
    write_c "$EACH y[i] = 0;" "$EACH y[i] = x[i] - (float)(_Float16)x[i] * 0 - (float)(x[i] * 1.1) / 1.1;"
    run -1 on_cpu k.kernel
    holds 'status == "error" and "y differs, but rounding" in message'
}

@test "rate: a right kernel that reads little of its buffer loses only its GB/s" {
    EXTENT='elements = 4194304' Y='out f32[4]' write_c 'for (int i = 0; i < 4; i++) y[i] = 2 * x[i];' 'for (int i = 0; i < 4; i++) y[i] = x[i] + x[i];'
    run -0 on_cpu k.kernel --set repeat=1000
    holds 'status == "ok" and median_us > 0 and gb_per_s == bytes_moved == pct_of_copy == "" and "the key bytes" in message'
    runner compare out.csv out.csv

    bugs 11 >>k.kernel
    on_cpu k.kernel --set repeat=1000 --set BUG=all --set best_of=BUG --set elements=4,4194304
    run -0 runner report out.csv -o out.html
    equal "$output" 'Wrote out.html'
    contains "$(cat out.html)" 'some rows have no rate'
}

@test "wrong: the message says how many elements, which, and the worst" {
    EXTENT=$'axes = r, c\nshape = 20x48' Y='out f32[r * c]' X='in f32[r * c]' SECTIONS=$(bugs 3) write_c \
        "$EACH y[i] = 3 * x[i] + (BUG == 0 ? i >= n - 3 : BUG == 1 ? i % 16 == 5 : BUG == 2 ? i / 48 == 7 : i % 48 == 47) * (i == 958 ? 100 : 1);" \
        "$EACH y[i] = 3 * x[i];"
    sed -i 's/i64 n/i64 r * c/' k.kernel
    run -1 on_cpu k.kernel --set BUG=all
    [[ $(message_of 1) == 'y[957]: expected '*'; 3 of 960 elements are wrong: the last 3; the worst is y[958]: '* ]]
    contains "$(message_of 2)" '60 of 960 elements are wrong: every 16th, from 5 to 949'
    contains "$(message_of 3)" '48 of 960 elements are wrong: in row 7'
    contains "$(message_of 4)" '20 of 960 elements are wrong: in column 47, the last'
}

@test "wrong: the dump holds the failing inputs and the expected values, also after a crash" {
    floats() { tail -c +257 "$1" | od -An -v -f -w4 | xargs; }
    EXTENT='elements = 20' X='in f32[n] random 0..1' SECTIONS=$(bugs 2) write_c \
        "$EACH y[i] = BUG == 1 && x[i] == 0 ? 7 : -x[i]; if (BUG == 2 && x[2] == x[3]) abort();" "$EACH y[i] = -x[i];"
    run -1 on_cpu k.kernel --set BUG=all --dump dump
    equal "$(column status)" 'ok wrong crashed'
    contains "$(message_of 3)" 'the inputs were spikes with the strongest first'
    equal "$(cd dump && echo */*)" '1/x.in.npy 1/y.out.npy 2/x.in.npy 2/y.expected.npy 2/y.out.npy 3/x.failing.npy 3/x.in.npy 3/y.out.npy'
    equal "$(floats dump/2/y.expected.npy | tr -d -)" "$(floats dump/2/x.in.npy)"
    contains "$(floats dump/2/y.out.npy)" ' 7 '
    contains "$(floats dump/3/x.failing.npy)" ' 0.25 0.25 '

    on_cpu k.kernel --dump dump
    equal "$(cd dump && echo */*)" '1/x.in.npy 1/y.out.npy'
}

@test "cost: each pattern's reference runs once for a problem, whatever the configurations and rounds" {
    SECTIONS=$(bugs 3) write_c "$EACH y[i] = 2 * x[i];" "$EACH y[i] = 2 * x[i]; FILE *log = fopen(\"runs\", \"a\"); fputs(\"r\\n\", log); fclose(log);"
    on_cpu k.kernel --set BUG=all --set elements=100,200 --set rounds=3
    equal "$(wc -l <runs)" 12

    rm runs
    runner tune k.kernel --set backend=cpu-omp --set elements=100,200 --set repeat=1 --set warmup=0 -q -o tuned.csv
    equal "$(wc -l <runs)" 12

    rm runs
    sed -i 's/^elements.*/&\nverify = quick/' k.kernel
    on_cpu k.kernel --set BUG=all
    equal "$(wc -l <runs) $(check_warnings)" '2 quick quick quick quick'
    on_cpu k.kernel --set verify=full
    equal "$(wc -l <runs) $(check_warnings)" '8 -'
}

@test "cost: with no room in the cache, each case makes its own patterns" {
    EXTENT='elements = 500000' Y='out f32[1]' X='in f32[n] random 0..1' SECTIONS=$(bugs 1) write_c \
        'double s = 0; for (long i = 0; i < n - BUG; i++) s += x[i]; *y = s;' "$SUM"
    limited() { ulimit -f 1000 && on_cpu "$@"; }
    run -1 limited k.kernel --set BUG=all
    equal "$(column status) $(check_warnings)" 'ok wrong - -'
}

@test "verify: a tunable of that name keeps it" {
    SECTIONS=$'[tunables]\nVERIFY = 1, 2' write_c "$EACH y[i] = VERIFY * x[i];" "$EACH y[i] = x[i];"
    run -1 on_cpu k.kernel --set verify=1,2
    equal "$(column VERIFY status)" '1|ok 2|wrong'
}
