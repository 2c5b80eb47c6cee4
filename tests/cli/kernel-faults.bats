#!/usr/bin/env bats
# Bugs planted in a user's kernel, reference or arguments. Each costs its own row.
load common
load gpu
load kernels

wrong_results_are_caught() {
    use_backend "$1"
    write_twice
    run -1 brief twice.kernel --set "backend=$1" --set FAULT=LAST,ZEROS,NOT_A_NUMBER,BEFORE,BEYOND,INPUT,NONE
    run cells out.csv status message

    [[ ${lines[0]} == 'wrong|y[999]: expected '*', got no write; 1 of 1000 elements is wrong: the last' ]]
    [[ ${lines[1]} == 'wrong|y[0]: expected '*', got 0, which is off by '*' times the tolerance; all 1000 elements are wrong; the worst is y['* ]]
    [[ ${lines[2]} == 'wrong|y[5]: expected '*', got '*'nan; 1 of 1000 elements is wrong' ]]
    equal "${lines[3]}" 'wrong|y[-1] was written, before the start of y'
    equal "${lines[4]}" 'wrong|y[1001] was written, past the end of y'
    [[ ${lines[5]} == 'wrong|x[5]: expected '*', got 0 (an input was changed); 1 of 1000 elements is wrong' ]]
    [[ ${lines[6]} == 'ok|'* ]]
}

crashes_and_hangs_are_survived() {
    use_backend "$1"
    write_twice
    brief twice.kernel --set "backend=$1" # compiles what it can now, outside the short timeout
    ASAN_OPTIONS=${ASAN_OPTIONS:-}:handle_segv=0 run -1 brief twice.kernel --set "backend=$1" --set FAULT=CRASH,NONE
    equal "$(column status)" 'crashed ok'

    run -1 brief twice.kernel --set "backend=$1" --set FAULT=HANG --set timeout=3s
    equal "$(column status)" timeout
    contains "$output" "twice.kernel --in-process -o - --set backend=$1:0 --set dtype=f32 --set elements=1000 --set seed=1 --set FAULT=HANG"
}

compile_errors_are_shown_once() {
    use_backend "$1"
    write_twice
    for number in {1..40}; do
        echo "DEVICE void broken_$number(void) { undeclared_$number = 1; }"
    done >>twice.h
    run -1 brief twice.kernel --set "backend=$1" --set FAULT=NONE,LAST --set rounds=2

    equal "$(column status)" 'error error error error'
    holds '"did not compile" in message and "twice.h" in message and "15" in message'
    equal "$(grep -c 'error.*undeclared_19' <<<"$output")" 1
}

arguments_are_checked() {
    use_backend "$1"
    write_twice
    for arguments in 'y, x, f32 n|argument 3 of twice (f32 n)' 'y, i64 n, i32 n|argument 2 of twice (i64 n)' \
        'y, x, x|argument 3 of twice (x)' 'y, x, i64 n|argument 3 of twice (i64 n)' \
        'y, other, i32 n|argument 2 of twice (other)' 'y, x|arguments' 'y, x, i32 n, i32 n|arguments'; do
        sed -e "s/= y, x, i32 n/= ${arguments%|*}/" -e 's/^x = .*/&\nother = in i32[n]/' twice.kernel >bad.kernel
        run -1 brief bad.kernel --set "backend=$1"
        equal "$(column status)" error
        contains "$(column message)" "${arguments#*|}"
    done
}

@test "faults: wrong results in C" { wrong_results_are_caught cpu-omp; }
@test "faults: wrong results in OpenCL" {
    slow
    wrong_results_are_caught opencl
}
@test "faults: wrong results in CUDA" { wrong_results_are_caught cuda; }
@test "faults: a crash and a hang in C" { crashes_and_hangs_are_survived cpu-omp; }
@test "faults: a crash and a hang in OpenCL" {
    slow
    crashes_and_hangs_are_survived opencl
}
@test "faults: a crash and a hang in CUDA" {
    slow
    crashes_and_hangs_are_survived cuda
}
@test "faults: a compile error in C" { compile_errors_are_shown_once cpu-omp; }
@test "faults: a compile error in OpenCL" { compile_errors_are_shown_once opencl; }
@test "faults: a compile error in CUDA" { compile_errors_are_shown_once cuda; }
@test "faults: arguments that do not fit in C" { arguments_are_checked cpu-omp; }
@test "faults: arguments that do not fit in OpenCL" { arguments_are_checked opencl; }
@test "faults: arguments that do not fit in CUDA" { arguments_are_checked cuda; }

@test "faults: real NVRTC takes templates and symbols, and names a line or an argument" {
    use_stand_in
    rm stand-in/libnvrtc.*
    write_twice
    sed -i 's/^__global__ void twice(KS_T/__constant__ KS_T x[1000];\ntemplate <typename T> __global__ void twice(T/' twice.cu
    sed -i 's/^group .*/&\nfunction = twice<KS_T>\nsymbols = x/; s/f32, f64, i32/f32, f64/' twice.kernel

    # The stand-in's driver cannot run a real cubin, so the test only checks that the driver is handed one.
    run -1 brief twice.kernel --set backend=cuda --set dtype=all
    holds '"loading a kernel: an invalid image" in message'

    sed -i 's/i32 n/f32 n/' twice.kernel
    run -1 brief twice.kernel --set backend=cuda
    contains "$(column message)" 'argument 3 of twice<KS_T> (f32 n) is a scalar f32'

    echo 'nonsense' >>twice.h
    run -1 brief twice.kernel --set backend=cuda
    contains "$(column message)" 'twice.h(15): error'
}

@test "faults: the printed command repeats the row" {
    write_twice
    run -1 on_cpu twice.kernel --set FAULT=BEYOND --set dtype=i32 --set elements=77 --set cpu-omp.threads=2
    run -1 bash -c "${lines[1]}"
    contains "$output" 'wrong,"y[78] was written'
}

@test "faults: a kept result fails on the second set of inputs" {
    write_c "static KS_T kept[100]; static int has; $EACH { if (!has) kept[i] = x[i]; y[i] = kept[i]; } has = 1;" "$EACH y[i] = x[i];"
    run -1 on_cpu k.kernel
    holds 'status == "wrong" and "a later one was not" in message'
}

@test "faults: a kernel that flushes denormals changes neither the verdict nor the next row" {
    [[ $(uname -m) == x86_64 ]] || skip 'the kernel is for x86-64'
    X='in dtype[n] random 1e-40..2e-40' SECTIONS=$'[tunables]\nA = 1, 2, 3' write_c \
        "$EACH y[i] = A == 2 ? 0 : x[i] + x[i]; __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040);" "$EACH y[i] = 2 * x[i];"
    run -1 on_cpu k.kernel --set A=all
    equal "$(column status)" 'ok wrong ok'
}

@test "faults: a reference that hangs is run once for all configurations" {
    SECTIONS=$'[tunables]\nA = 1..4 +1' write_c "$EACH y[i] = x[i];" "$EACH y[i] = x[i]; if (n == 7) { fputs(\"<reference>\", stderr); for (;;) {} }"
    on_cpu k.kernel
    run -1 on_cpu k.kernel --set A=all --set elements=7 --set timeout=2s
    equal "$(column status) $(grep -c '<reference>' <<<"$output")" 'timeout timeout timeout timeout 1'
}

@test "faults: an edit is seen behind -isystem, a macro, or a library's name" {
    mkdir -p kernel/inc
    for way in '-isystem inc|#include <f.h>' '-w|#define H "inc/f.h"\n#include H' '-L inc -lf|float f(void);'; do
        (cd kernel && KEYS="flags.c = ${way%|*}" write_c "$EACH y[i] = f() * x[i];" "$EACH y[i] = 2 * x[i];" && sed -i "1i ${way#*|}" k.c)
        for outcome in 2:ok 3:wrong; do
            echo "float f(void) { return ${outcome%:*}; }" >kernel/inc/f.h
            [[ $way != -L* ]] || cc -shared -fPIC -xc kernel/inc/f.h -o kernel/inc/libf.so
            run on_cpu kernel/k.kernel
            equal "$(column status)" "${outcome#*:}"
        done
    done
}

@test "faults: OpenCL's required group is used, and another is an error" {
    need_opencl
    write_twice
    sed -i 's/^kernel/kernel __attribute__((reqd_work_group_size(32, 1, 1)))/' twice.cl
    run -1 brief twice.kernel --set backend=opencl
    equal "$(column status message)" 'error|twice requires group = 32, 1, 1'
    sed -i '/^group/d' twice.kernel
    brief twice.kernel --set backend=opencl
}

@test "faults: an input that only the timed runs change is noticed" {
    write_c "static int runs; $EACH y[i] = x[i]; if (++runs == 2) x[3] = 7;" "$EACH y[i] = x[i];"
    run -1 on_cpu k.kernel
    holds '"x[3]" in message and "an input was changed" in message'
}

@test "faults: a border that the reference leaves must stay unwritten, for floats and integers" {
    export KEYS='dtype = f32, i32' SECTIONS=$'[tunables]\nFIRST = 1, 0'
    write_c 'for (long i = FIRST; i < n; i++) y[i] = i > 0 ? x[i] : y[i] * x[i];' 'for (long i = 1; i < n; i++) y[i] = x[i];'
    run -1 on_cpu k.kernel --set FIRST=all --set dtype=all
    equal "$(column status)" 'ok wrong ok wrong'
    contains "$(column message)" 'y[0]: expected no write'
}

@test "faults: the tolerance scales with the value and the root mean square" {
    export X='in dtype[n] random 1..1' SECTIONS=$'[tunables]\nPPM = 0, 150, 250'
    write_c "$EACH y[i] = x[i] * (1 + PPM * 1e-6);" "$EACH y[i] = x[i];"
    run -1 on_cpu k.kernel --set PPM=all
    equal "$(column status verified)" 'ok|tolerance ok|tolerance wrong|'
    holds 'status != "ok" or abs(max_error - PPM / 200) < 0.001'

    KEYS='tolerance = 0' write_c "$EACH y[i] = x[i] * (1 + PPM * 1e-9);" "$EACH y[i] = x[i];"
    run -1 on_cpu k.kernel --set PPM=0,250
    equal "$(column status verified max_error)" 'ok|exact|0 wrong||'
}

@test "faults: an infinity never passes for a number, nor a number for a NaN" {
    export KEYS='tolerance = 0.3' SECTIONS=$'[tunables]\nAT = 0, 1, 2'
    write_c "$EACH y[i] = x[i]; y[1] = AT == 1 ? INFINITY : x[1]; y[2] = AT == 2 ? 0 : NAN;" "$EACH y[i] = x[i]; y[2] = NAN;"
    run -1 on_cpu k.kernel --set AT=all
    equal "$(column status)" 'ok wrong wrong'
}

@test "faults: a check that cannot fail is refused" {
    refused() {
        write_c "$1" "$1"
        run -1 on_cpu k.kernel
        [[ $(column status message) == "error|the check cannot fail: "*"$2"* ]]
    }
    refused '' 'writes nothing'
    refused "$EACH y[i] = 0;" 'only zeros'
    refused "$EACH y[i] = NAN;" 'only NaNs'
    refused "$EACH y[i] += x[i];" 'must be inout'
    refused "$EACH y[i] = i < 50 ? x[i] : y[i] - x[i];" 'must be inout'
    KEYS='dtype = i32' refused "$EACH y[x[i]]++;" 'must be inout'
    KEYS='dtype = i32' refused '' 'writes nothing'
    KEYS='dtype = u8' refused "$EACH y[i] = 0;" 'only zeros'
    KEYS='tolerance = 0.9' refused "$EACH y[i] = x[i];" 'zeros in y would meet'
    Y='inout dtype[n] zeros' X='out dtype[n]' refused "$EACH { y[i] = i % 2 ? 1 : x[i]; x[i] = 1; }" 'reads y, which starts as poison'
    Y='inout dtype[n]' refused '' 'writes nothing'
    Y='inout dtype[n]' refused "$EACH y[i] += 1e-8 * x[i];" 'within the tolerance'
}

@test "faults: a reference that crashes, hangs, overruns or does not compile is named, and the sweep goes on" {
    slow
    for fault in 'abort();|crashed' 'for (;;) {}|timeout' 'y[n] = 1;|wrong' 'x[0] = 9;|wrong'; do
        write_c "$EACH y[i] = x[i];" "$EACH y[i] = x[i]; if (n == 7) { ${fault%|*} }"
        on_cpu k.kernel
        run -1 on_cpu k.kernel --set elements=7,8 --set timeout=3s
        equal "$(column status)" "${fault#*|} ok"
        contains "$(column message)" '(in the reference)'
    done

    write_twice
    echo 'void missing(void); void reference(KS_T *y, KS_T *x, long n) { missing(); }' >reference.c
    run -1 on_cpu twice.kernel
    holds '"reference.c did not compile (in the reference)" in message and "undefined reference" in message'
}

@test "faults: with no reference, configurations are held against the default, and the terminal says so once" {
    need_backend cpu-omp
    SECTIONS=$'[tunables]\nSHIFT = 1, 2' write_c "$EACH y[i] = x[i] + SHIFT;"
    run -1 runner k.kernel --set backend=cpu-omp --set SHIFT=all --set elements=5,6 --set repeat=1 -o out.csv
    equal "$(column status verified)" 'ok|self wrong| ok|self wrong|'
    equal "$(grep -c 'proves only agreement' <<<"$output")" 1
}

@test "faults: a group or local memory past the device's limit is skipped" {
    need_opencl
    use_stand_in
    write_twice
    sed -i 's/^group .*/group = GROUP\nshared = BYTES/; s/^FAULT.*/&\nGROUP = 64, 100000\nBYTES = 4, 2^30/; s/y, x, i32 n/&, local BYTES/' twice.kernel
    sed -i 's/int n) {/int n, local int *spare) {/' twice.cl
    brief twice.kernel --set backend=opencl,cuda --set GROUP=all --set BYTES=all
    equal "$(column status)" 'ok ok skipped skipped skipped skipped skipped skipped'
    holds 'status == "ok" or "limit" in message'
}

@test "faults: an edited source is compiled again, is not resumed, and is paired by compare" {
    write_twice
    on_cpu twice.kernel --set FAULT=NONE
    cp out.csv old.csv
    resume() { runner twice.kernel --set backend=cpu-omp --set repeat=1 --set scale_repeat=no --set warmup=0 -q -o old.csv --resume "$@"; }

    echo '; a comment' >>twice.kernel
    echo '/* another language */' >>twice.cu
    resume --set dtype=f32,f64

    sed -i 's/2 \* x/x[i] + x/' twice.h
    run -2 resume --set dtype=all
    contains "$output" 'the source of twice has changed'
    on_cpu twice.kernel
    contains "$(runner compare old.csv out.csv --threshold 1000000)" 'The source of twice changed'

    sed -i 's/x\[i\] + x/3 * x/' twice.h
    run -1 on_cpu twice.kernel
    equal "$(column status)" wrong
}

@test "faults: a header that is edited is compiled again by OpenCL and CUDA too" {
    need_opencl
    use_stand_in
    write_twice
    brief twice.kernel --set backend=opencl,cuda
    sed -i 's/2 \* x/3 * x/' twice.h
    run -1 brief twice.kernel --set backend=opencl,cuda
    equal "$(column status)" 'wrong wrong'
}

@test "faults: a source that is edited during a run fails the later rows" {
    write_c "$EACH y[i] = x[i]; FILE *file = fopen(\"k.c\", \"a\"); fputs(\" \", file); fclose(file);" "$EACH y[i] = x[i];"
    run -1 on_cpu k.kernel --set elements=5,6
    equal "$(column status)" 'ok error'
    contains "$(column message)" 'has changed since this sweep began'
}
