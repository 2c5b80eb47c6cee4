#!/usr/bin/env bats
# Large cases share their answers and are checked in place. Neither may let a fault through.

load common
load gpu
load kernels

LARGE=(--set elements=1200007)

@test "a shared answer still shows each fault, and no fault spoils it for the next backend" {
    run -1 faulty 'last, input, late, idle, none' --set workload=saxpy,scale,unique "${LARGE[@]}"
    holds 'status == ("ok" if faulty_fault == "none" else "wrong")'
}

@test "a backend that writes to the expected values crashes, and the next one is judged by the right ones" {
    run -1 faulty 'scribble, idle, none' "${LARGE[@]}"
    equal "$(column status)" 'crashed wrong ok'
}

@test "rows are the same with the shelf, in process, and where a limit on files forbids it" {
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
