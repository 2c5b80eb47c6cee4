#!/usr/bin/env bats
# Timed runs that leave work out are wrong, and `inputs` keeps a kernel from learning its data.
load common
load gpu
load kernels

SPIN='for (double end = omp_get_wtime() + 0.01; omp_get_wtime() < end;) {}'

@test "shortcuts: work that is done in read, or only after a write, is wrong" {
    for kind in cpu gpu; do
        FAULTY=$kind run -1 faulty lazy,once,none --set elements=2^24 --set workload=copy --set repeat=20
        holds '(status == "wrong" and "skip work" in message and gb_per_s == "") or faulty_fault == "none"'
        holds 'status == "ok" or faulty_fault != "none"'
    done

    # These cases are too small to seem faster than memory, so other checks must catch them.
    run -1 faulty lazy --set elements=10 --set workload=saxpy,scale,fill
    holds 'status == "wrong" and "when it was read" in message'
    run -1 faulty once --set elements=10 --set cache=hot,cold
    holds 'status == "wrong" and "a run on fresh data" in message'
}

@test "shortcuts: runner check fails both" {
    for fault in lazy once; do
        KSWEEP_PLUGIN_PATH=$BUILD/tests/backends run -1 runner check faulty -q --workload saxpy \
            --set dtype=f64 --set container=array --set "faulty.fault=$fault" --set elements=2^23
        contains "$output" 'wrong: saxpy: the timed runs skip work'
    done
}

@test "shortcuts: a kernel that returns when its output holds the answer is wrong" {
    write_c "if (y[0] == x[0]) return; $SPIN $EACH y[i] = x[i];" "$EACH y[i] = x[i];"
    for settings in repeat=1 repeat=auto inputs=3; do
        run -1 on_cpu k.kernel --set "$settings"
        holds 'status == "wrong" and "a run on fresh data" in message'
    done

    EXTENT='size = 64MiB' write_c "if (y[0] == x[0]) return; $EACH y[i] = x[i];" "$EACH y[i] = x[i];"
    run -1 on_cpu k.kernel
    holds 'status == "wrong" and "a run on fresh data" in message'
}

@test "shortcuts: so is one that keeps its last result" {
    write_c "static KS_T key; if (key != x[0]) { key = x[0]; $SPIN } $EACH y[i] = x[i];" "$EACH y[i] = x[i];"
    run -1 on_cpu k.kernel
    holds 'status == "wrong" and "skip work" in message'
}

@test "shortcuts: a kernel that is only slow to wake up is honest, and so is one that declares its few bytes" {
    write_c "static double last; if (omp_get_wtime() > last + 30e-6) $SPIN $EACH y[i] = x[i]; last = omp_get_wtime();" \
        "$EACH y[i] = x[i];"
    on_cpu k.kernel --set repeat=1000 --set warmup=50ms

    EXTENT='elements = 2^23' KEYS='bytes = 8' write_c 'y[0] = x[7];' 'y[0] = x[7];'
    on_cpu k.kernel
}

@test "inputs: the timed runs take N sets in turn, which are those of the next seeds" {
    write_c "printf(\"x=%a\\n\", x[0]); $EACH y[i] = x[i];" "$EACH y[i] = x[i];"
    for seed in 5 6 7; do
        on_cpu k.kernel --set "seed=$seed" 2>&1 | grep -m 1 '^x='
    done >expected

    on_cpu k.kernel --set seed=5 --set inputs=3 --set repeat=30 2>log
    holds 'repeats == 30 and " inputs=3" in settings and bytes_moved == 800'
    equal "$(grep '^x=' log | head -n 33)" "$(for _ in {1..11}; do cat expected; done)"
}

@test "inputs: every set is verified, and a wrong one is named by its seed" {
    write_c "static KS_T *first; first = first ? first : y; $EACH y[i] = x[i] + (y != first);" "$EACH y[i] = x[i];"
    on_cpu k.kernel
    run -1 on_cpu k.kernel --set inputs=2 --set seed=40
    holds 'status == "wrong" and "seed = 41" in message'
}

@test "inputs: every built-in workload takes them, hot and cold" {
    share_cores
    brief --set backend=cpu-omp --set elements=4096 --set inputs=3 --set repeat=4 \
        --set "workload=$(runner list workloads | sed -n 's/^\([a-z0-9_]*\): .*/\1/p' | paste -sd ,)"
    holds 'status == "ok"'
    faulty none --set inputs=2 --set cache=cold --set repeat=4
}

@test "inputs: kernel files take them on OpenCL" {
    use_backend opencl
    write_twice
    brief twice.kernel --set backend=opencl --set inputs=4 --set dtype=f32,i32
    equal "$(column status)" 'ok ok'
}

@test "inputs: kernel files take them on CUDA, with constant arrays too" {
    use_backend cuda
    brief convolution.kernel --set backend=cuda --set inputs=3 --set shape=32x64
    equal "$(column status)" ok
}

@test "inputs: they count against memory, and past the limit are refused" {
    FAULTY=small faulty none --set workload=copy --set elements=2^17 --set inputs=4
    FAULTY=small run -3 faulty none --set workload=copy --set elements=2^17 --set inputs=5
    contains "$(column message)" '5 MiB is all there is'

    for value in 0 257 1.5; do
        run -2 faulty none --set "inputs=$value"
        contains "$output" 'is not a count from 1 to the limit of 256'
    done
}

@test "sort: distinct gives exactly that many keys, in each pattern" {
    brief --set backend=cpu-omp --set workload=sort --set elements=1000 --set dtype=u32 \
        --set pattern=random,sorted,reversed --set distinct=3,5000 --dump dump
    python3 -c '
import array
def keys(row):
    return list(array.array("I", open(f"dump/{row}/x.in.npy", "rb").read()[-4000:]))
assert [len(set(keys(row))) for row in range(1, 7)] == [3, 1000] * 3
assert sorted(keys(1)) == keys(3) == keys(5)[::-1] != keys(1)'
}
