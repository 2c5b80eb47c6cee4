#!/usr/bin/env bats
# runner new
load common
load gpu

export XDG_CACHE_HOME=$BATS_FILE_TMPDIR/cache

# everything: lists every file below the current folder.
everything() {
    find . ! -type d -printf '%P\n' | LC_ALL=C sort | paste -sd ' '
}

# runs_on BACKEND FILE ARGS...: the kernel file verifies there, at a shape that no group divides.
runs_on() {
    brief "$2" --set "backend=$1" --set shape=35x67 "${@:3}"
    holds 'status == "ok" and verified == "tolerance"'
}

@test "new: it writes five files, names the functions after them, and says what to run" {
    run -0 runner new blur
    equal "$(everything)" 'blur.c blur.cl blur.cu blur.kernel blur_reference.c'
    equal "$(printf '%s\n' "${lines[@]:1:5}" | LC_ALL=C sort | xargs)" "$(everything)"
    equal "${lines[-1]}" '  runner blur.kernel'

    equal "$(grep -l blur_kernel ./* | xargs)" './blur.c ./blur.cl ./blur.cu ./blur.kernel'
    run -1 grep -i starter ./*
}

@test "new: its kernel file runs as it is, in C" {
    runner new blur
    runs_on cpu-omp blur.kernel --set dtype=f32,f64
    equal "$(column workload dtype flops)" 'blur|f32|42210 blur|f64|42210'
}

@test "new: it runs in OpenCL, also under a name that OpenCL has a use for" {
    slow
    need_opencl
    runner new blur
    runs_on opencl blur.kernel --set STRIP=1,8 --set dtype=f64
    for name in kernel enqueue; do
        runner new "$name"
        runs_on opencl "$name.kernel"
    done
}

@test "new: it runs in CUDA, and real NVRTC compiles it" {
    use_stand_in
    mkdir programs
    runner new blur
    KS_STAND_IN_CACHE=$PWD/programs runs_on cuda blur.kernel --set dtype=f32,f64
    real_nvrtc 90 programs/*.cu
    nothing_spills
}

@test "new: names that C could not give a function work too" {
    for name in my-blur 2d v1.2 _ exp main int starter; do
        runner new "$name"
        runs_on cpu-omp "$name.kernel"
        equal "$(column workload)" "$name"
    done
}

@test "new: a name may have folders and the ending, and the command that it prints works" {
    run -0 runner new "it's here/deep/blur.kernel"
    [[ -f "it's here/deep/blur_reference.c" ]]

    eval "${lines[-1]} -q -o out.csv --set backend=cpu-omp --set shape=3x3 --set repeat=1"
    equal "$(column workload status)" 'blur|ok'
}

@test "new: it writes nothing if any of the files exists, even as a broken link" {
    echo mine >blur_reference.c
    ln -s nowhere sharpen.cu

    run -2 runner new blur
    contains "$output" 'blur_reference.c exists already'
    run -2 runner new sharpen
    contains "$output" 'sharpen.cu exists already'
    equal "$(everything)" 'blur_reference.c sharpen.cu'
    equal "$(cat blur_reference.c)" mine
}

@test "new: it refuses what cannot be a name, and leaves nothing when it cannot write" {
    for name in '' folder/ .kernel .. 'a b' a,b 'a;b' ./-x é "$(printf 'x%.0s' {1..41})"; do
        run -2 runner new "$name"
        contains "$output" 'cannot name a kernel'
    done
    run -2 runner new
    contains "$output" 'give one name'
    run -2 runner new one two
    contains "$output" 'give one name'

    run -2 bash -c 'ulimit -f 1; runner new blur'
    contains "$output" 'cannot write blur.kernel'
    touch file
    run -2 runner new file/deep/blur
    contains "$output" 'cannot make the folder file/deep'
    equal "$(ls -A)" file
}
