#!/usr/bin/env bats
# `runner check FILE.kernel` on C and C++, under ASan, UBSan and ThreadSanitizer.
load common
load gpu
load kernels
load check

# finds CHECK LINES...: checks a kernel of these lines, which computes 2 x, at one shape. Sets BUG to the
# number of the line that says so.
finds() {
    write_c "$(printf '\n%s' "${@:2}")"$'\n' "$TWICE"
    BUG=$(line_of BUG k.c)
    run -1 check --set elements=40
    equal "$(fault_of "$1" file)" "$PWD/k.c"
}

@test "check: a read past either end names its line and its buffer, and the report goes to a file" {
    finds memory "$EACH" 'y[i] = 2 * x[i] + (x[i + 1] > 1e38f) * 0; // BUG' 'volatile float last = x[n]; // BUG too'
    equal "$(findings faults check kind buffer threads)" 'memory|out of bounds|x|None'
    contains "$(fault_of memory message)" 'by a read of 4 bytes, at x[40]; x has 40 elements'
    contains "$(cat results/k-*-check.txt)" 'ERROR: AddressSanitizer: heap-buffer-overflow'
    [[ ${lines[-1]} == '1 fault'*'. The full reports are in results/k-'* ]]
    [[ $output != *AddressSanitizer* ]]

    finds memory "$TWICE" 'volatile float far = y[-900]; // BUG'
    equal "$(fault_of memory line buffer)" "$BUG|y"
    contains "$output" "$BUG | volatile float far = y[-900]; // BUG"
    contains "$(fault_of memory message)" 'y[-900]'
}

@test "check: an array on the stack and undefined behaviour are named" {
    finds memory "$TWICE" 'float sums[4], *volatile p = sums;' \
        '_Pragma("omp parallel") { volatile float sum = p[omp_get_thread_num()]; } // BUG'
    equal "$(fault_of memory kind line buffer threads)" "out of bounds|$BUG|sums|8"

    finds memory "$TWICE" 'volatile unsigned bits = 1U << n; // BUG'
    equal "$(fault_of memory kind line)" "undefined behaviour|$BUG"
}

@test "check: new memory holds no zeros, on the heap or on the stack" {
    finds memory 'float *volatile t = malloc(40 << 20); // BUG' "$EACH y[i] = t[i + 9999] + 2 * x[i];" 'free(t);'
    equal "$(findings faults check kind buffer)" 'memory|uninitialised value|y'

    finds memory 'volatile float t[1 << 16]; // BUG' "$EACH y[i] = t[i] + 2 * x[i];"
    equal "$(fault_of memory kind)" 'uninitialised value'
}

@test "check: a result that only rounds otherwise without optimisation is no fault" {
    local exact="$EACH y[i] = x[i] * x[0] + x[n - 1];"
    KEYS='tolerance = 0' write_c "$exact" "$exact"
    run -0 check --set elements=40
    contains "$(findings checks check verdict)" 'memory|ok'
}

@test "check: races are found in loops, dynamic chunks and tasks, whatever the result" {
    need_program clang
    finds races "$TWICE" '_Pragma("omp parallel for")' "$EACH if (i + 1 < n) {" \
        'volatile float next = y[i + 1]; y[i] = 2 * x[i]; } // BUG'
    equal "$(findings faults check kind line buffer)" "races|race|$BUG|y"

    finds races "$TWICE" 'static volatile int seen;' '_Pragma("omp parallel for schedule(dynamic, 20)")' \
        "$EACH seen = 1; // BUG"
    equal "$(fault_of races line)" "$BUG"

    finds races "$TWICE" '_Pragma("omp parallel") _Pragma("omp single") for (int i = 0; i < 4; i++) {' \
        '_Pragma("omp task")' 'y[0] = 2 * x[0]; } // BUG'
    contains "$(fault_of races message)" "at y[0]; the other access is at k.c:$BUG"
}

@test "check: the user's own settings for sanitizers hide no report" {
    need_program clang
    export UBSAN_OPTIONS=log_path=$PWD/away LSAN_OPTIONS=log_path=$PWD/away TSAN_OPTIONS=report_bugs=0
    finds races "$TWICE" 'volatile float last = x[n];' '_Pragma("omp parallel")' 'y[0] = 2 * x[0]; // BUG'
    equal "$(findings faults check kind)" 'memory|out of bounds races|race'
}

@test "check: right OpenMP and C++ threads raise no alarm" {
    need_program clang
    write_c 'float sums[2] = {0}; int count = 0; omp_lock_t lock; omp_init_lock(&lock);
        _Pragma("omp parallel") {
            _Pragma("omp for reduction(+ : sums[:2]) schedule(guided)") for (long i = 0; i < n; i++) sums[i % 2] += 1;
            _Pragma("omp critical") count++;
            _Pragma("omp barrier")
            omp_set_lock(&lock); count--; omp_unset_lock(&lock);
            _Pragma("omp single") for (long i = 0; i < n; i++) { _Pragma("omp task") y[i] = doubled(x[i]); }
        }' "$TWICE"
    sed -i '1i inline float doubled(float x) { return 2 * x; }' k.c
    run -0 check --set elements=300
    equal "$(findings checks verdict)" 'ok ok ok ok ok'

    slow
    sed -i 's/k\.c$/k.cpp/' k.kernel
    cat >k.cpp <<CPP
#include <thread>
#include <vector>
void k(float *y, float *x, long n) {
    std::vector<std::thread> threads;
    for (long first = 0; first < 2; first++)
        threads.emplace_back([=] { for (long i = first; i < n; i += 2) y[i] = 2 * x[i]; });
    for (auto &thread : threads) thread.join();
}
void reference(float *y, float *x, long n) { $TWICE }
CPP
    run -0 check --set elements=300
    equal "$(findings checks verdict)" 'ok ok ok ok ok'
}

@test "check: reductions of tasks, ordered depend, nested teams and aligned_alloc raise no alarm" {
    need_program clang
    write_c 'float *t = aligned_alloc(64, BYTES); long count = 0; omp_set_max_active_levels(2);
        _Pragma("omp parallel") _Pragma("omp single") _Pragma("omp taskloop reduction(+ : count)")
        for (long i = 0; i < n; i++) count++;
        _Pragma("omp parallel for ordered(1)") for (long i = 0; i < n; i++) {
            _Pragma("omp ordered depend(sink : i - 1)") t[i] = i > 0 ? t[i - 1] : count / n;
            _Pragma("omp ordered depend(source)") }
        _Pragma("omp parallel for") for (long i = 0; i < n; i++) { float sum = 0;
            _Pragma("omp parallel for reduction(+ : sum) num_threads(2)") for (int j = 0; j < 2; j++) sum += x[i];
            y[i] = sum * t[i]; }
        free(t);' "$TWICE"
    # The runner itself may be built with ASan, so only the builds for the tools ask for an odd size.
    sed -i '1i #ifdef __OPTIMIZE__\n#define BYTES 64\n#else\n#define BYTES 52\n#endif' k.c
    run -0 check --set elements=13 --set cpu-omp.threads=8
    equal "$(findings checks verdict)" 'ok ok not checked ok ok'
}

@test "check: the threads of a library that is not instrumented are not checked" {
    need_program clang
    cat >pool.c <<'C'
#include <pthread.h>
static void (*job)(void *);
static void *_Atomic given;
static void *serve(void *none) { while (!given) {} job(given); given = 0; return none; }
void start(void) { pthread_t thread; pthread_create(&thread, 0, serve, 0); pthread_detach(thread); }
void hand_over(void (*work)(void *), void *data) { job = work; given = data; while (given) {} }
C
    cc -shared -fPIC pool.c -o libpool.so
    KEYS="flags.c = -L$PWD -lpool" write_c "start(); $EACH y[i] = x[i]; hand_over(twice, y);" "$TWICE"
    sed -i '1i void start(void), hand_over(void (*)(void *), void *); static void twice(void *y) { *(float *)y *= 2; }' k.c
    run -0 check --set elements=1 --set cpu-omp.threads=2
    contains "$(findings checks check verdict reason)" 'races|not checked|ThreadSanitizer with Archer could not run it: it cannot follow the threads of libpool'
}

@test "check: a tool that is absent, or cannot compile the kernel, has not checked it" {
    need_program clang
    write_c "float doubled(float x) { return 2 * x; } $EACH y[i] = doubled(x[i]);" "$TWICE"
    run -0 check --set elements=5
    contains "$(findings checks check verdict reason)" 'races|not checked|ThreadSanitizer with Archer could not run it: k.c did not compile'
    equal "${lines[-1]}" 'Nothing found, and 1 not checked.'

    hide clang
    run -0 check --set elements=5
    contains "$output" 'not checked  clang is not in PATH; install clang'
}

@test "check: a line says so if its tool saw only random inputs" {
    write_c "$TWICE" "$TWICE"
    run -0 check --set elements=40
    [[ $output != *'only on random inputs'* ]]

    KEYS='verify = quick' write_c "$TWICE" "$TWICE"
    run -0 check --set elements=40
    contains "$(grep ' memory ' <<<"$output")" 'some only on random inputs'
}
