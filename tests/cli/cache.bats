#!/usr/bin/env bats
# Cases share their expectations through the reference cache, and large ones are checked in place.
# Neither may let a fault through.

load common
load gpu
load kernels

LARGE=(--set elements=1200007)

@test "a shared expectation still shows each fault, and no fault spoils it for the next backend" {
    run -1 faulty 'last, input, late, idle, none' --set workload=saxpy,scale,unique "${LARGE[@]}"
    holds 'status == ("ok" if faulty_fault == "none" else "wrong")'
}

@test "a backend that writes to the expected values crashes, and the next one is judged by the right ones" {
    run -1 faulty 'scribble, idle, none' "${LARGE[@]}"
    equal "$(column status)" 'crashed wrong ok'
}

@test "rows are the same with the cache, in process, and where a limit on files forbids it" {
    local options=(--set 'workload=copy_if,stencil2d' --set size=6MiB --set 'cpu-omp.threads=1,2' --set backend=cpu-omp)
    need_backend cpu-omp
    (ulimit -f 1000 && brief "${options[@]}")
    holds 'status == "ok"'
    alone=$(column bytes_moved flops)

    brief "${options[@]}"
    equal "$(column bytes_moved flops)" "$alone"
    brief "${options[@]}" --in-process
    equal "$(column bytes_moved flops)" "$alone"
}

@test "an array that is compared in place shows a wrong last element, a changed input and a write past its end" {
    write_twice
    for backend in cpu-omp opencl; do
        use_backend $backend
        run -1 brief twice.kernel --set backend=$backend --set dtype=i32 --set FAULT=NONE,LAST,INPUT,BEYOND "${LARGE[@]}"
        equal "$(column status)" 'ok wrong wrong wrong'
        holds 'message.startswith({"NONE": "", "LAST": "y[1200006]:", "INPUT": "x[5]:", "BEYOND": "y[1200008] was"}[FAULT])'
    done
}

@test "a reference in C runs once for a problem, whatever the backends and the workers" {
    need_opencl
    write_twice
    sed -i '1i #include <stdio.h>' reference.c
    sed -i 's/{ for/{ fputs("<reference>\\n", stderr); for/' reference.c
    run -1 brief twice.kernel --set backend=cpu-omp,opencl --set dtype=f32 --set FAULT=LAST,NONE
    equal "$(column status)" 'wrong wrong ok ok'

    # It runs for the inputs of the first pass, and for those of the last.
    equal "$(grep -c '<reference>' <<<"$output")" 2
}

@test "without a reference, each backend is held against its own default configuration" {
    need_opencl
    write_twice
    sed -i '/^.reference/,$d' twice.kernel
    sed -i 's/{ twice_at(y, x, n, get_global_id(0)); }/{ int i = get_global_id(0); twice_at(y, x, n, i); if (i < n) y[i] += 1; }/' twice.cl
    run -1 brief twice.kernel --set backend=cpu-omp,opencl --set dtype=f32 --set FAULT=NONE,ZEROS
    equal "$(column status)" 'ok ok wrong wrong'
}

@test "without a reference, each label is held against its own default configuration, and all its options against one" {
    local library=$BUILD/backends/cpu-omp.so
    need_backend cpu-omp
    write_c "$EACH y[i] = x[i] * omp_get_max_threads();"
    run -1 brief k.kernel --set "backend=$library as a, $library as b" --set a.threads=1 --set b.threads=2,3,4
    equal "$(cells out.csv backend status | sort | xargs)" 'a|ok b|ok b|wrong b|wrong'
}

@test "a problem with more sets of inputs does not take the entry of one with fewer" {
    need_backend cpu-omp
    write_c "$EACH y[i] = x[i];" "fputs(\"<reference>\\n\", stderr); $EACH y[i] = x[i];"
    printf '[%s]\nworkload = k.kernel\nbackend = cpu-omp\ninputs = %s\n' one 1 two 2 >sets.ini
    run -0 brief sets.ini
    equal "$(grep -c '<reference>' <<<"$output")" $((2 + 2 * 2))
}

@test "kernel files that differ only in their data do not share an entry" {
    need_backend cpu-omp
    for value in 1 2; do
        mkdir $value && cd $value
        EXTENT='elements = 2' X='in f32[n] from x.npy' SECTIONS=$'[reference]\ny = y.npy' write_c "$EACH y[i] = x[i];"
        save_npy x.npy '<f4' False '(2,)' '<f' 1 1
        save_npy y.npy '<f4' False '(2,)' '<f' 1 $value
        cd ..
    done
    printf '[%s]\nworkload = %s/k.kernel\nbackend = cpu-omp\n' one 1 two 2 >data.ini
    run -1 brief data.ini
    equal "$(column status)" 'ok wrong'
}

@test "a search loads each configuration once, runs its reference once in a worker at most, and shows a log once" {
    need_program taskset
    need_backend cpu-omp
    SECTIONS=$'[tunables]\nA = 1..12 +1' write_c \
        "_Static_assert(A < 9, \"<too large>\"); $EACH y[i] = x[i]; for (volatile int i = 0; A != 5 && i < 100000; i++) {}" \
        "fputs(\"<reference>\\n\", stderr); $EACH y[i] = x[i];"
    printf '%s\n' '#if A == 5' '__attribute__((constructor)) static void tell(void) { fputs("<loaded>\n", stderr); }' '#endif' >>k.c
    run -0 taskset -c "$(python3 -c 'import os; print(*sorted(os.sched_getaffinity(0))[:2], sep=",")')" \
        runner tune k.kernel --set backend=cpu-omp --set repeat=1 --set warmup=0 -q -o out.csv

    # Once for each row, and once for its proof as the winner.
    equal "$(grep -c '<loaded>' <<<"$output")" $(($(cells out.csv A | grep -cx 5) + 1))
    equal "$(grep -c '^ *[0-9]* | .*<too large>' <<<"$output")" 1

    # Two workers may each run it for both passes.
    (($(grep -cx '<reference>' <<<"$output") <= 4))
}

@test "a kernel file is verified where a limit on files forbids the cache" {
    write_twice
    limited() (ulimit -f 1000 && on_cpu twice.kernel --set FAULT=NONE,LAST)
    run -1 limited
    equal "$(column status)" 'ok wrong'
}
