#!/usr/bin/env bats
# Nothing that a kernel file's code does to its process reaches another case.
load common
load kernels

COPY="$EACH y[i] = x[i];"

# write_probe KERNEL_BODY [REFERENCE_BODY]: k.kernel, whose two functions run that code and then copy x to y.
# There, take(BYTES) gives memory from malloc whose pages have been touched.
write_probe() {
    KEYS="flags.c = -D_GNU_SOURCE" SECTIONS=$'[tunables]\nA = 1, 2, 3' write_c "$1 $COPY" "${2:-} $COPY"
    sed -i '/<stdlib.h>/a static char *take(long n) { volatile char *p = malloc(n); for (long i = 0; i < n; i += 4096) p[i] = 1; return (char *)p; }' k.c
    sed -i '1i #include <pthread.h>\n#include <signal.h>\n#include <sys/resource.h>\n#include <unistd.h>' k.c
}

# said: the distinct things that the kernel printed between < and >.
said() {
    grep -o '<[^>]*>' <<<"$output" | sort -u | xargs
}

need_glibcs_malloc() {
    [[ -z ${ASAN_OPTIONS:-} ]] || skip 'a sanitizer has its own malloc, and reports leaks'
}

@test "isolation: temporaries from malloc cost no page faults, in any order of sizes" {
    need_glibcs_malloc
    write_probe 'static int calls; struct rusage before, after; getrusage(RUSAGE_THREAD, &before);
        char *a = take(4 * n), *b = take(4 * n);
        free(a); free(b); getrusage(RUSAGE_THREAD, &after);
        if (calls++ > 0) fprintf(stderr, "<%ld %s>", n, after.ru_minflt - before.ru_minflt > n / 4096 ? "faults" : "reuses");'
    for sizes in 262144,2097152 2097152,262144; do
        for mode in --quiet --in-process; do
            run -0 on_cpu k.kernel "$mode" --set "elements=$sizes"
            equal "$(said)" '<2097152 reuses> <262144 reuses>'
        done
    done

    # The user's own threshold holds.
    MALLOC_MMAP_THRESHOLD_=65536 run -0 on_cpu k.kernel --set elements=262144
    equal "$(said)" '<262144 faults>'
}

@test "isolation: leaked memory is gone by the next case, in a sweep and in a search" {
    need_glibcs_malloc
    write_probe 'static int calls; if (calls++ == 0) { long pages = 0; FILE *f = fopen("/proc/self/statm", "r");
        if (fscanf(f, "%*d %ld", &pages) == 1) fprintf(stderr, "<%s>", pages * getpagesize() > 48 << 20 ? "large" : "small");
        take(64 << 20); }'
    run -0 on_cpu k.kernel --set A=all
    equal "$(said)" '<small>'
    run -0 runner tune k.kernel --set backend=cpu-omp --set max_time=1ms -q --force -o out.csv
    equal "$(said)" '<small>'
}

@test "isolation: a kernel's or a reference's threads, settings and environment reach no other case" {
    local spoil='setenv("SPOILT", "", 1); omp_set_max_active_levels(7); signal(SIGUSR1, SIG_IGN);'
    write_probe "static int calls; if (calls++ == 0) { fprintf(stderr, \"<%d %d %d>\", getenv(\"SPOILT\") != NULL, omp_get_max_active_levels() == 7, signal(SIGUSR1, SIG_DFL) == SIG_IGN);
        $spoil pthread_t thread; pthread_create(&thread, NULL, spin, NULL); }" "$spoil"
    sed -i '1i static void *spin(void *unused) { for (volatile int i = 0;; i = 1) {} return unused; }' k.c
    run -0 on_cpu k.kernel --set A=all --set elements=100,200
    equal "$(said)" '<0 0 0>'
    holds 'status == "ok"'

    # A budget makes several workers run the reference at once.
    run -0 runner tune k.kernel --set backend=cpu-omp --set budget=3 --set max_time=1ms -q --force -o out.csv
    equal "$(said)" '<0 0 0>'
}

@test "isolation: the processes that a kernel starts end with its case" {
    write_probe 'static int calls; if (calls++ == 0) { int child = 0; FILE *f = fopen("child", "r"); char path[64], state = 90;
        if (f != NULL && fscanf(f, "%d", &child) == 1) for (int look = 0; look < 500; look++, usleep(10000)) {
            sprintf(path, "/proc/%d/stat", child); f = fopen(path, "r");
            if (f == NULL || fscanf(f, "%*d %*s %c", &state) != 1) state = 90;
            if (f != NULL) fclose(f);
            if (state == 90) break; }
        fprintf(stderr, "<%c>", state);
        if ((child = fork()) == 0) for (;;) pause();
        f = fopen("child", "w"); fprintf(f, "%d", child); fclose(f); }'
    run -0 on_cpu k.kernel --set A=1,2
    equal "$(said)" '<Z>'
}

@test "isolation: a kernel that keeps leaking is timed more briefly, long before the memory runs out" {
    need_glibcs_malloc
    slow
    need_program /usr/bin/time
    (($(awk '/MemAvailable/ { print $2 }' /proc/meminfo) > 6 << 20)) || skip 'too little memory is free'
    write_probe 'take(1 << 20);'
    run -0 /usr/bin/time -f %M -o peak runner k.kernel -q -o out.csv --set backend=cpu-omp --set repeat=4000 --set scale_repeat=no
    holds 'status == "ok" and "the kernel leaks memory" in message and repeats < 4000'
    contains "$output" 'the kernel leaks memory'
    (($(<peak) < 2 << 20))
}
