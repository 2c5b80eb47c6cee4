#!/usr/bin/env bats
# A kernel file whose time depends on its data being new is timed on new data. These kernels wait for a known
# time where a real one would work, so only that time's lower bound is asserted.
load common
load gpu
load kernels

WORK='for (double end = omp_get_wtime() + 2e-3; omp_get_wtime() < end;) {}'
IS_TRUE='status == "ok" and median_us > 1500 and "timed on new data" in message'

# with_buffer LINE TYPE: gives the function k of write_c a last parameter, z.
with_buffer() {
    sed -i "s/^x = .*/&\nz = $1/; 0,/i64 n/s//i64 n, z/" k.kernel
    sed -i "s/^void k(KS_T \*y, KS_T \*x, long n/&, $2 *z/" k.c
}

@test "new data: a kernel that finds its inout data done gets the time of the work, whatever the settings" {
    KEYS='dtype = i32' Y='inout dtype[n]' write_c "if (y[0] < 100) $WORK y[0] = 100;" 'y[0] = 100;'
    for setting in repeat=1 repeat=20 inputs=1 inputs=3 elements=2^21 cache=cold; do
        on_cpu k.kernel --set "$setting"
        holds "$IS_TRUE"
    done
    runner k.kernel -q --force -o out.csv
    holds "$IS_TRUE"
}

@test "new data: so does one that decays, early or only after the test, and no warning is left" {
    for runs in 3 300; do
        KEYS='dtype = i32' Y='inout dtype[n] zeros' write_c \
            "if (++y[0] < $runs) $WORK" 'y[0]++;'
        on_cpu k.kernel --set repeat=800
        holds "$IS_TRUE"' and "warning" not in message'
    done
}

@test "new data: data that get slower with each run are not what is timed" {
    KEYS='dtype = i32' Y='inout dtype[n] zeros' write_c \
        "if (++y[0] > 1) $WORK printf(\"run %d\\n\", y[0]);" 'y[0]++;'
    on_cpu k.kernel --set repeat=50 2>log
    holds 'status == "ok" and "timed on new data" in message'
    equal "$(grep '^run' log | tail -n 51 | uniq)" 'run 1'
}

@test "new data: learnt inputs are replaced by further seeds, through the setup, and a search sees that" {
    local learn='static KS_T seen[3]; static int count;
        const int is_new = seen[0] != x[1] && seen[1] != x[1] && seen[2] != x[1];
        if (is_new) seen[count++ % 3] = x[1];'
    SECTIONS=$'[tunables]\nLEARNS = 1, 0\n[setup]\nfunction = setup\narguments = x' write_c \
        "$learn if (x[0] != 7) abort(); ${WORK/2e-3/(LEARNS ? is_new ? 200e-6 : 30e-6 : 70e-6)} $EACH y[i] = x[i];" \
        "$EACH y[i] = x[i];"
    echo 'void setup(KS_T *x) { x[0] = 7; }' >>k.c

    on_cpu k.kernel --set repeat=60 --set warmup=10ms
    holds 'status == "ok" and median_us > 150 and "timed on new data" in message'
    on_cpu k.kernel --set repeat=60 --set inputs=1
    holds 'status == "ok" and "new data" not in message and " inputs=1" in settings'
    runner tune k.kernel -q --force -o out.csv
    contains "$(runner best out.csv --format flags)" LEARNS=0
}

@test "new data: the loads of many runs do not use up the timeout" {
    slow
    EXTENT='elements = 2^19' KEYS='bytes = 8' write_c '*z = 1; y[0] = x[0];' 'y[0] = x[0];'
    with_buffer 'scratch i64[1] zeros' long
    on_cpu k.kernel
    on_cpu k.kernel --set repeat=10000 --set timeout=2s
    holds 'status == "ok" and repeats == 10000'
}

@test "new data: a setup is called for at most 64 further sets" {
    SECTIONS=$'[setup]\nfunction = setup\narguments = x' write_c "*z = 1; $EACH y[i] = x[i];" "$EACH y[i] = x[i];"
    with_buffer 'scratch i64[1] zeros' long
    echo 'void setup(KS_T *x) { puts("setup"); }' >>k.c
    on_cpu k.kernel 2>log
    (($(grep -c '^setup' log) > 2 && $(grep -c '^setup' log) <= 66))
}

@test "new data: a kernel that skips its work or changes an input is still wrong" {
    write_c "*z = 1; if (!isnan(y[0])) return; $WORK $EACH y[i] = x[i];" "$EACH y[i] = x[i];"
    with_buffer 'scratch i64[1] zeros' long
    run -1 on_cpu k.kernel
    holds 'status == "wrong" and "skip work" in message'

    write_c "static int runs; *z = 1; $EACH y[i] = x[i]; if (++runs == 50) x[3] = 7;" "$EACH y[i] = x[i];"
    with_buffer 'scratch i64[1] zeros' long
    run -1 on_cpu k.kernel --set repeat=100
    holds 'status == "wrong" and "an input was changed" in message'
}

@test "new data: a solver that is still converging keeps all the time of its first run" {
    KEYS='dtype = i32' Y='inout dtype[n] zeros' write_c \
        "if (++y[0] < 4) ${WORK/2e-3/200e-6}" 'y[0]++;'
    on_cpu k.kernel --set repeat=100
    holds 'status == "ok" and median_us > 150'
}

@test "new data: zeroed scratch is zeroed for each run if a run does not leave it so" {
    for reset in '*z = 0;' ''; do
        write_c "if (*z) abort(); for (; *z < n; ++*z) y[*z] = x[*z]; $WORK $reset" "$EACH y[i] = x[i];"
        with_buffer 'scratch i64[1] zeros' long
        on_cpu k.kernel --set repeat=5
        holds "status == 'ok' and median_us > 1500 and ('does not leave z as zeros' in message) == (not '$reset')"
    done
}

@test "new data: a kernel that overruns, crashes or hangs on what it has left is still right" {
    for fault in '' 'if (*z) abort();' 'while (*(volatile long *)z) {}'; do
        write_c "$fault $WORK $EACH y[(*z)++ % (2 * n)] = x[i];" "$EACH y[i] = x[i];"
        with_buffer 'inout i64[1] zeros' long
        sed -i '$s/$/, z/' k.kernel
        sed -i 's/^void reference(KS_T \*y, KS_T \*x, long n) {/void reference(KS_T *y, KS_T *x, long n, long *z) { *z = n;/' k.c
        on_cpu k.kernel --set repeat=5 --set timeout=3s --dump "dump${#fault}"
        holds "$IS_TRUE"' and "it fails on old" in message'
    done
}

@test "new data: a result that is wrong on new data gets no second try, and a second failure stands" {
    Y='inout dtype[n]' write_c "static int runs; puts(runs ? \"\" : \"start\"); $EACH y[i] += x[i] + (runs > 0); runs++;" \
        "$EACH y[i] += x[i];"
    run -1 on_cpu k.kernel
    holds 'status == "wrong" and "a later one was not" in message'
    equal "$(grep -c start <<<"$output")" 1

    Y='inout dtype[n]' write_c "static int runs; if (runs++ > 2) abort(); $EACH y[i] += x[i];" "$EACH y[i] += x[i];"
    run -1 on_cpu k.kernel --set repeat=20
    holds 'status == "crashed"'
}

@test "new data: a kernel in place whose time is always the same keeps its batches" {
    KEYS='dtype = i32' Y='inout dtype[n] zeros' write_c "${WORK/2e-3/50e-6} printf(\"run %d\\n\", ++y[0]);" 'y[0]++;'
    for _ in 1 2 3; do
        on_cpu k.kernel --set repeat=20 2>log
        [[ $(column message) == *'new data'* ]] || break
    done
    holds 'status == "ok" and "new data" not in message'
    grep -qx 'run 20' log
}

# write_settling: a kernel for OpenCL and CUDA that works only while its inout data are not yet 100.
write_settling() {
    cat >k.kernel <<'KERNEL'
[kernel]
source   = k.cl, k.cu
elements = 1
[buffers]
y = inout i32[n]
[launch k]
arguments = y
grid      = 1
group     = 1
KERNEL
    local body='volatile int count = 0; while (y[0] < 100 && count < 4000000) count = count + 1; y[0] = 100;'
    echo "kernel void k(global int *y) { $body }" >k.cl
    echo "__global__ void k(int *y) { $body }" >k.cu
}

@test "new data: OpenCL has them" {
    use_backend opencl
    write_settling
    brief k.kernel --set backend=opencl --set repeat=5
    holds 'status == "ok" and median_us > 400 and "timed on new data" in message'
}

@test "new data: CUDA has them" {
    use_backend cuda
    write_settling
    brief k.kernel --set backend=cuda --set repeat=5
    holds 'status == "ok" and median_us > 400 and "timed on new data" in message'
}
