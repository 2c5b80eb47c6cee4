#!/usr/bin/env bats
# The system's own accounts give warnings, and they are shown. Other tests run beside these and may disturb
# them too, so none asserts that a row has no `disturbed`, `drift` or `imprecise`. The rules for each warning
# are tested on a simulated clock, in tests/unit/timing_test.c.
load common
load gpu
load kernels
load results

first_cpu() {
    python3 -c 'import os; print(min(os.sched_getaffinity(0)))'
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
    write_c "for (double end = omp_get_wtime() + 2e-3; omp_get_wtime() < end;) {} $EACH y[i] = x[i];" "$EACH y[i] = x[i];"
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

@test "warnings: a timer that is off fails runner check once" {
    export KSWEEP_PLUGIN_PATH=$BUILD/tests/backends
    for fault in fast_timer slow_timer zero_timer; do
        run -1 runner check faulty -q --workload copy --set dtype=f32 --set container=array \
            --set elements=1,2,3 --set "faulty.fault=$fault"
        contains "$output" 'the device timer gave'
        contains "$output" '2 passed, 1 failed'
    done
}

@test "warnings: rusticl's constant timestamps are not believed" {
    use_driver rusticl
    brief --set backend=opencl --set workload=copy --set size=1MiB --set repeat=10
    holds 'status == "ok" and ("timer" in warnings) == (median_us == wall_us) and gb_per_s < 2000'
}

@test "warm-up: warmup is a time, is recorded, and is outside the timeout" {
    slow
    write_c "$EACH y[i] = x[i];" "$EACH y[i] = x[i];"
    on_cpu k.kernel --set 'warmup=45 ms'
    holds '" warmup=0.045s" in settings'

    SECONDS=0
    on_cpu k.kernel --set warmup=2.5s --set timeout=2s
    ((SECONDS >= 2))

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
