#!/usr/bin/env bats
# Times that cannot be trusted get a warning, and it is shown. Other tests run beside these and may
# disturb them too, so none asserts that a row has no `disturbed`, `drift` or `imprecise`.
load common
load gpu
load kernels
load results

first_cpu() {
    python3 -c 'import os; print(min(os.sched_getaffinity(0)))'
}

# timed_kernel EXPRESSION: writes k.kernel, whose run takes that many ms. The expression may use `age`, the
# ms since the first call, and `call`, the number of this call.
timed_kernel() {
    write_c "static double born; static long call; const double start = omp_get_wtime();
        born = call++ ? born : start; const double age = 1e3 * (start - born);
        while (omp_get_wtime() < start + 1e-3 * ($1)) {} $EACH y[i] = x[i];" "$EACH y[i] = x[i];"
}

teardown() {
    [[ -z ${loop:-} ]] || kill "$loop"
    [[ -z ${group:-} ]] || rmdir "$group"
}

@test "warnings: a busy loop on the worker's CPU is disturbed, and its copy flatters no row" {
    need_program taskset
    taskset -c "$(first_cpu)" sh -c 'while :; do :; done' 3>&- &
    loop=$!
    run -0 taskset -c "$(first_cpu)" runner run -o out.csv --set backend=cpu-omp \
        --set workload=copy,saxpy --set size=12MiB --set precision=1e-6% --set max_time=0.1s
    holds 'status == "ok" and "disturbed" in warnings.split() and "oversubscribed" not in warnings'
    holds 'pct_of_copy == "" and copy_gb_per_s == "" and "copy was disturbed" in message'
    grep -qE '^ +f32 .* ![~?]* [0-9.]+ [mu]s ' <<<"$output"
    contains "$output" '  ! disturbed: its threads waited for a CPU'
    contains "$output" 'is empty where copy was disturbed'
    contains "$output" '2 rows: 2 ok; 2 with warnings (2 disturbed'
}

# The kernel forks a child, which shares its CPU.
@test "warnings: a disturbed case is measured again, and at most three times" {
    write_c "static long call; if (++call == 2 && fork() == 0) {
                for (double end = omp_get_wtime() + 20; omp_get_wtime() < end;) {} _Exit(0); }
            fputs(\"call\\n\", stderr); for (volatile long j = 0; j < 2000000; j++) {} $EACH y[i] = x[i];" "$EACH y[i] = x[i];"
    sed -i '1i #include <unistd.h>' k.c
    run -0 on_cpu k.kernel --set cpu-omp.threads=1 --set repeat=40
    holds '"disturbed" in warnings and repeats == 40'
    calls=$(grep -c '^call$' <<<"$output")
    ((calls > 3 * 40 && calls < 4 * 40))
}

@test "warnings: more threads than CPUs are oversubscribed, and are counted" {
    need_program taskset
    local settings=(-q --force -o out.csv --set backend=cpu-omp --set workload=saxpy --set repeat=5)

    OMP_NUM_THREADS=12 taskset -c "$(first_cpu)" runner run "${settings[@]}" --set size=2MiB
    holds '"oversubscribed" in warnings and threads_used == 12 and "12 threads shared 1 CPU" in message'
    holds 'pct_of_copy == "" and "copy was oversubscribed" in message'

    OMP_PROC_BIND=master runner run "${settings[@]}" --set size=12MiB --set cpu-omp.threads=2,1
    holds '("oversubscribed" in warnings) == (cpu_omp_threads == 2) and threads_used == cpu_omp_threads'
}

@test "warnings: threads_used counts the threads that ran, and is empty for a GPU" {
    timed_kernel 2
    on_cpu k.kernel --set cpu-omp.threads=2 --set repeat=10 --set warmup=0.3s
    holds 'threads_used == 1 and "2 threads" in message'
    FAULTY=gpu faulty none
    holds 'threads_used == ""'
}

@test "warnings: auto keeps within a cgroup's CPU quota, and stalls are disturbed" {
    local parent
    parent=/sys/fs/cgroup/cpu$(sed -n 's/^[0-9]*:cpu\(,cpuacct\)\?://p' /proc/self/cgroup)
    [[ -e $parent/cpu.cfs_quota_us ]] || parent=/sys/fs/cgroup$(sed -n 's/^0:://p' /proc/self/cgroup)
    mkdir "$parent/ksweep-test-$$" 2>/dev/null || skip 'no cgroup can be made here'
    group=$parent/ksweep-test-$$
    { echo 20000 >"$group/cpu.cfs_quota_us" || echo '20000 100000' >"$group/cpu.max"; } 2>/dev/null ||
        skip 'a new cgroup has no CPU controller here'

    (
        echo "$BASHPID" >"$group/cgroup.procs"
        exec runner run -q -o out.csv --set backend=cpu-omp --set workload=copy --set size=4MiB
    )
    holds 'threads_used == 1 and "disturbed" in warnings and "CPU quota" in message'
}

@test "warnings: a timer that is off gives wall times, whatever repeat and cache are" {
    for settings in 'repeat=1' 'repeat=50' 'repeat=auto' 'cache=cold'; do
        faulty fast_timer,slow_timer,zero_timer,constant_timer,none --set workload=copy \
            --set max_time=20ms --set "$settings" 2>/dev/null
        holds '("timer" in warnings) == ("the device timer gave" in message) == (faulty_fault != "none")'
        holds 'faulty_fault == "none" or median_us == wall_us'
    done
}

@test "warnings: a timer that is off fails runner check once" {
    export KSWEEP_PLUGIN_PATH=$BUILD/tests/backends
    for fault in fast_timer slow_timer zero_timer constant_timer; do
        run -1 runner check faulty -q --workload copy --set dtype=f32 --set container=array \
            --set elements=1,2,3 --set "faulty.fault=$fault"
        contains "$output" 'the device timer gave'
        contains "$output" '2 passed, 1 failed'
    done
}

@test "warnings: so does one that sees only the last launch, even of a slow kernel" {
    export FAULTY=slow
    KSWEEP_PLUGIN_PATH=$BUILD/tests/backends run -1 runner check faulty -q --workload copy \
        --set dtype=f32 --set container=array --set elements=1 --set faulty.fault=last_timer
    contains "$output" 'the device timer gave'
}

@test "warnings: and one whose kernel was quick only at first, without running into timeout" {
    export FAULTY=slows_down KSWEEP_PLUGIN_PATH=$BUILD/tests/backends
    run -1 runner check faulty -q --workload copy --set dtype=f32 --set container=array \
        --set elements=1 --set faulty.fault=fast_timer --set timeout=20s
    contains "$output" 'the device timer gave'
}

@test "warnings: a sound timer is not blamed for a host that is held up, as by a CPU quota" {
    export FAULTY=slow KSWEEP_PLUGIN_PATH=$BUILD/tests/backends
    for batches in '1 2' '2 3' '2 3 4 5' '3 5'; do
        HELD_UP=$batches run -0 runner check faulty -q --workload copy --set dtype=f32 \
            --set container=array --set elements=1
        contains "$output" '1 passed, 0 failed'
    done
}

@test "warnings: rusticl's constant timestamps are not believed" {
    use_driver rusticl
    brief --set backend=opencl --set workload=copy --set size=1MiB --set repeat=10
    holds 'status == "ok" and ("timer" in warnings) == (median_us == wall_us) and gb_per_s < 2000'
}

@test "warnings: samples that trend have drift, and a wide interval is imprecise" {
    timed_kernel '2 + call'
    on_cpu k.kernel --set repeat=30 --set cpu-omp.bind=none
    holds '"drift" in warnings and "the samples rose by" in message'

    timed_kernel 'call % 2 ? 30 : 10'
    on_cpu k.kernel --set repeat=12 --set cpu-omp.bind=none
    holds '"imprecise" in warnings and precision_pct > 50 and "drift" not in warnings'
}

@test "warm-up: a kernel that is slow for its first 60 ms reads as it does afterwards" {
    timed_kernel 'age < 60 ? 8 : 1'
    for settings in repeat=auto repeat=5 warmup=0; do
        runner k.kernel -q --force -o out.csv --set backend=cpu-omp --set cpu-omp.bind=none \
            --set scale_repeat=no --set "$settings"
        holds '1000 <= min_us < 6000'
    done
}

@test "warm-up: so does each case of a sweep with a fixed repeat" {
    SECTIONS=$'[tunables]\nA = 1, 2' timed_kernel 'age < 60 ? 8 : 1'
    for _ in compile measure; do
        on_cpu k.kernel --set A=all --set warmup=auto --set repeat=5 --set cpu-omp.bind=none
    done
    holds 'min_us < 6000'
}

@test "warm-up: warmup is a time, is recorded, and is outside the timeout" {
    timed_kernel 'age < 400 ? 20 : 1'
    on_cpu k.kernel --set repeat=3 --set 'warmup=450 ms' --set cpu-omp.bind=none
    holds 'min_us < 15000 and " warmup=0.45s" in settings'

    on_cpu k.kernel --set warmup=2.5s --set timeout=2s

    for value in -1 soon '1s, 2s'; do
        run -2 on_cpu k.kernel --set "warmup=$value"
        contains "$output" warmup
    done
}

@test "warnings: --resume counts those of the rows that it keeps" {
    export KSWEEP_PLUGIN_PATH=$BUILD/tests/backends
    local settings=(-o out.csv --set workload=copy --set elements=9 --set backend=faulty --set repeat=1)

    runner run "${settings[@]}" --set faulty.fault=zero_timer -q
    run -0 runner run "${settings[@]}" --set faulty.fault=zero_timer,slow_timer --resume
    contains "$output" '2 timer'
    equal "$(grep -cE '@[~?]* [0-9.]+ [num]s' <<<"$output")" 2
    run -0 runner run "${settings[@]}" --set faulty.fault=zero_timer,none --set best_of=faulty.fault --force
    grep -qE '@.* faulty.fault=zero_timer' <<<"$output"
}

@test "warnings: compare and report count them, in any letter case, and pass over unknown words" {
    results old.csv 'size=1024 times=10,10 warnings=drift' 'size=2048' 'size=4096 times=wrong warnings=timer'
    results new.csv "size=1024 times=30,30 warnings='Disturbed, imprecise  future'" \
        'size=2048 warnings=disturbed' 'size=4096 times=wrong'

    run -1 runner compare old.csv new.csv -o out.csv
    contains "$output" '~ 10 us  !? 30 us'
    contains "$output" '! disturbed: '
    contains "$output" $'Old rows: 2 with warnings (2 drift).\nNew rows: 3 with warnings (3 disturbed, 2 imprecise).'
    equal "$(column old_warnings new_warnings)" 'drift|disturbed imprecise |disturbed |'

    results one.csv 'backend=a warnings=timer' 'backend=b' 'backend=c'
    run -0 runner compare one.csv --by backend
    contains "$output" 'Rows: 1 with warnings (1 timer).'

    runner report new.csv -o new.html
    contains "$(<new.html)" 'Rows: 3 with warnings (3 disturbed, 2 imprecise)'
    contains "$(<new.html)" '<td class="warned">disturbed imprecise</td>'
    results clean.csv 'size=1024'
    runner report clean.csv -o clean.html
    run -1 grep warnings clean.html
}
