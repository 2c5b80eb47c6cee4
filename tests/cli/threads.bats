#!/usr/bin/env bats
# However a kernel file's code starts its threads, they get the row's cores, and are counted.
load common
load kernels

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    need_backend cpu-omp
    need_program taskset

    # Two CPUs of different cores, so that each place is one CPU.
    local allowed
    allowed=$(python3 -c 'import os; print(*os.sched_getaffinity(0), sep="|")')
    TWO=$(lscpu -p=cpu,core | grep -E "^($allowed)," | sort -t, -k2,2n -u | head -n 2 | cut -d, -f1 | paste -sd,)
    [[ $TWO == *,* ]] || skip 'there is one core'
    FIRST=${TWO%,*} SECOND=${TWO#*,}
    taskset -cp "$TWO" "$BASHPID" >/dev/null
}

# write_threads FILE BODY: k.kernel, whose function runs BODY. There, work(0) prints the CPUs that its thread
# may use, and keeps it busy for 2 ms.
write_threads() {
    printf '[kernel]\nsource = %s\nelements = 300000\nflags.c = -D_GNU_SOURCE %s\n[buffers]\ny = out f32[1]\nx = in f32[n]\n[launch k]\narguments = y, x\n' \
        "$1" "${FLAGS:-}" >k.kernel
    cat >"$1" <<C
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <time.h>
${INCLUDE:+#include <$INCLUDE>}
static double ran(void) { struct timespec t; clock_gettime(CLOCK_THREAD_CPUTIME_ID, &t); return t.tv_sec + 1e-9 * t.tv_nsec; }
static void *work(void *unused)
{
    cpu_set_t cpus; char text[64] = ""; int length = 0;
    sched_getaffinity(0, sizeof cpus, &cpus);
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) if (CPU_ISSET(cpu, &cpus)) length += sprintf(text + length, ",%d", cpu);
    fprintf(stderr, "<%s>", text + 1);
    for (double end = ran() + 2e-3; ran() < end;) {}
    return unused;
}
void k(float *y, const float *x) { $2; y[0] = x[0]; }
C
}

# has_cpus 'LIST...' ARGUMENT...: the kernel's threads have just these sets of CPUs.
has_cpus() {
    run -0 on_cpu k.kernel --set repeat=10 "${@:2}"
    equal "$(grep -o '<[0-9,]*>' <<<"$output" | tr -d '<>' | sort -uV | xargs)" "$1"
}

need_library() {
    c++ -x c++ -o probe - "-l$1" <<<"#include <$2>"$'\nint main() {}' 2>/dev/null || skip "$1 is not installed"
}

@test "threads: std::threads get the row's cores, and count though they end within a run" {
    need_program c++
    INCLUDE=thread write_threads k.cpp 'std::thread a(work, nullptr), b(work, nullptr); a.join(); b.join()'
    has_cpus "$TWO"
    holds 'threads_used == 2 and message.startswith("2 threads, ") and "oversubscribed" not in warnings'
    has_cpus "$TWO" --set cache=cold --set repeat=1
    holds 'threads_used == 2 and "oversubscribed" not in warnings'
    has_cpus "$TWO" --set cpu-omp.cpu_node="$(lscpu -p=cpu,node | sed -n "s/^$FIRST,//p")"
    OMP_PROC_BIND=true has_cpus "$TWO"

    has_cpus "$FIRST" --set cpu-omp.threads=1
    holds 'threads_used == 2 and message.startswith("2 threads ran in place of 1 thread, ") and "oversubscribed" in warnings'
    taskset -cp "$SECOND" "$BASHPID"
    has_cpus "$SECOND"
}

@test "threads: so do pthreads with attributes, and C11's, beside a parallel region" {
    INCLUDE=threads.h write_threads k.c '_Pragma("omp parallel") { volatile int i = 0; }
        pthread_attr_t own; pthread_attr_init(&own); pthread_t a, b; thrd_t c;
        pthread_create(&a, &own, work, NULL); pthread_create(&b, NULL, work, NULL); thrd_create(&c, (thrd_start_t)work, NULL);
        pthread_join(a, NULL); pthread_join(b, NULL); thrd_join(c, NULL)'
    has_cpus "$TWO"
    has_cpus "$FIRST" --set cpu-omp.threads=1
    holds 'threads_used == 3'
}

@test "threads: a region that asks for more threads does not put them all on the caller's core" {
    write_threads k.c '_Pragma("omp parallel num_threads(3)") work(0)'
    has_cpus "$FIRST $TWO $SECOND"
    holds 'message.startswith("3 threads ran in place of 2 threads, ")'
}

@test "threads: a region has one bound thread on each core, with GCC's runtime and with LLVM's" {
    need_program gcc
    need_program clang
    write_threads k.c '_Pragma("omp parallel") work(0)'
    for compiler in gcc clang; do
        export CC=$compiler
        has_cpus "$FIRST $SECOND"
        holds 'threads_used == 2 and "oversubscribed" not in warnings'
        wants_slow_tests || continue
        has_cpus "$FIRST $SECOND" --set cache=cold --set repeat=1
        holds 'threads_used == 2 and "oversubscribed" not in warnings'
        OMP_PROC_BIND=true has_cpus "$FIRST $SECOND"
        has_cpus "$FIRST" --set cpu-omp.threads=1
        holds 'threads_used == 1'
    done
}

@test "threads: TBB's pool has as many threads as the row has cores" {
    slow
    need_library tbb tbb/task_arena.h
    FLAGS=-ltbb INCLUDE=tbb/task_arena.h write_threads k.cpp 'work(0); fprintf(stderr, "[%d]", tbb::this_task_arena::max_concurrency())'
    has_cpus "$TWO"
    [[ $output == *'[2]'* && $output != *'[1]'* ]]
    has_cpus "$FIRST" --set cpu-omp.threads=1
    [[ $output == *'[1]'* && $output != *'[2]'* ]]
}

@test "threads: so has OpenBLAS's, whatever the case before had" {
    need_library openblas cblas.h
    FLAGS=-lopenblas INCLUDE=cblas.h write_threads k.c 'work(0); fprintf(stderr, "[%d]", openblas_get_num_threads())'
    run -0 on_cpu k.kernel --set cpu-omp.threads=2,1,auto
    equal "$(grep -o '\[[0-9]\]' <<<"$output" | uniq | xargs)" '[2] [1] [2]'
}

@test "threads: a serial kernel's row says that one thread ran, from the first sample on" {
    write_threads k.c 'work(0)'
    for cache in hot cold; do
        has_cpus "$FIRST" --set repeat=1 --set "cache=$cache"
        holds 'threads_used == 1 and message.startswith("1 thread ran in place of 2 threads, ")'
    done
    need_program clang
    CC=clang has_cpus "$FIRST"
    holds 'threads_used == 1'
}

@test "threads: its verdict says that it used one core of the roof's two" {
    write_threads k.c 'work(0)'
    sed -i 's/^elements.*/elements = 1000000\nflops = n/' k.kernel
    printf '[tunables]\nA = 1, 2\n' >>k.kernel
    use_calm_runner
    run -0 runner k.kernel -o out.csv --set backend=cpu-omp --set cpu-omp.threads=2 --set repeat=5
    holds "\"it used 1 core of the roof's 2\" in message"
    contains "$output" "the kernel used 1 core of the roof's 2"

    runner tune k.kernel -q -o tuned.csv --set backend=cpu-omp --set cpu-omp.threads=2 --set repeat=5
    contains "$(runner best tuned.csv)" "it used 1 core of the roof's 2"

    run -0 runner k.kernel --force -o out.csv --set backend=cpu-omp --set cpu-omp.threads=1 --set repeat=5
    [[ $output$(<out.csv) != *"of the roof's"* ]]
}
