#!/usr/bin/env bats
# runner tune, and the key budget.
# shellcheck disable=SC2154 # `run --separate-stderr` sets stderr
load common
load gpu
load kernels

# write_space [FAULTS]: k.kernel, with 24 configurations, each of which waits as long as its tunables say.
# A=3 B=2 alone does not wait. FAULTS is C that runs after the copy.
write_space() {
    need_backend cpu-omp
    SECTIONS=$'[tunables]\nA = 1..6 +1\nB = 1..4 +1' write_c "
        $EACH y[i] = x[i];
        double end = omp_get_wtime() + (A == 3 && B == 2 ? 0 : 1e-3 * (1 + abs(A - 3) / 4.0));
        while (omp_get_wtime() < end) {}
        ${1:-}" "$EACH y[i] = x[i];"
}

QUICK=(--set backend=cpu-omp --set cpu-omp.threads=1 --set repeat=3 --set scale_repeat=no --set warmup=0 -o out.csv)

# tried: the configurations of out.csv's first round, a line each.
tried() {
    cells out.csv round A B | sed -n 's/^1|//p'
}

@test "tune: tries every configuration, the default first, and names one winner everywhere" {
    write_space
    run -0 --separate-stderr runner tune k.kernel "${QUICK[@]}"
    equal "$(tried | sort -u | wc -l) $(tried | wc -l) $(tried | head -n 1)" '24 24 1|1'
    grep -qE '^ +fastest .* A=3 B=2 \(of 24\)$' <<<"$output"
    grep -qE '[0-9]x the speed of the default' <<<"$output"
    grep -qE 'best so far [0-9.]+ .s A=[0-9] B=[0-9]' <<<"$stderr"
    holds '(search_s != "") == (round == 1) and "best_of=A+B" in settings'
    equal "$(cells out.csv A B round | grep -cE '^3\|2\|[234]$')" 3

    equal "$(runner best out.csv | grep fastest)" "$(grep fastest <<<"$output")"
    equal "$(runner best out.csv --format flags)" '-DA=3 -DB=2'
    runner report out.csv -o page.html
    contains "$(cat page.html)" 'Fastest of 24: A=3, B=2,'
    contains "$(cat page.html)" 'The winner was trial'

    cp out.csv before.csv
    run -0 --separate-stderr runner tune k.kernel "${QUICK[@]}" --resume -q
    [[ ${lines[0]} == fastest*' A=3 B=2 for [k] f32 100 cpu-omp.threads=1 on cpu-omp' ]]
    equal "${lines[1]} $stderr" 'out.csv '
    cmp before.csv out.csv
}

@test "tune: a resume adds no finalist where candidates tie in the file's digits" {
    slow
    write_space
    sed -i 's|abs(A - 3) / 4.0|0|' k.c
    for _ in {1..10}; do
        runner tune k.kernel "${QUICK[@]}" -q --force
        cp out.csv before.csv
        runner tune k.kernel "${QUICK[@]}" -q --resume
        cmp before.csv out.csv
    done
}

@test "tune: what is far behind the leader is pruned, and its row says so" {
    write_space
    sed -i 's/A = 1..6 +1/A = 3, 4/; s/B = 1..4 +1/B = 2/' k.kernel
    runner tune k.kernel "${QUICK[@]}" -q
    holds '("pruned after 1 sample" in message) == (samples == 1) == (A == 4 and round == 1)'
}

@test "tune: a budget counts for each verdict, and a larger one goes on from the smaller" {
    write_space
    runner tune k.kernel "${QUICK[@]}" --budget 5 --set elements=100,200 -q
    equal "$(cells out.csv round elements | grep '^1|' | uniq -c | xargs)" '5 1|100 5 1|200'
    runner tune k.kernel "${QUICK[@]}" --budget 1000 --set elements=100,200 -q --resume
    equal "$(tried | wc -l) $(cells out.csv case round | sort | uniq -d)" '48 '
    equal "$(runner best out.csv | grep -cE 'fastest .* A=3 B=2 \(of 24\)')" 2
}

@test "tune: a budget of time ends the search, and holds across a resume" {
    slow
    write_space
    runner tune k.kernel "${QUICK[@]}" --budget 1ms -q
    equal "$(tried)" '1|1'
    runner tune k.kernel "${QUICK[@]}" --budget 1ms -q --resume
    equal "$(tried)" '1|1'

    # Each takes 50 ms or more, so not all fit. The shorter budgets tend to run out while copy is measured.
    local options=("${QUICK[@]}" --set warmup=50ms --set 'A=1,2,4,5,6' -q)
    for seconds in 0.6 0.1 0.15 0.2; do
        runner tune k.kernel "${options[@]}" --budget "${seconds}s" --force
        equal "$(cells out.csv search_s | awk -v most="$seconds" '$1 >= most' | wc -l)" 1
        (($(tried | wc -l) < 20))

        cp out.csv before.csv
        runner tune k.kernel "${options[@]}" --budget "${seconds}s" --resume
        cmp before.csv out.csv
    done

    runner tune k.kernel "${options[@]}" --budget 0.7s --resume
    cells out.csv search_s | grep . | sort -c -g
    equal "$(cells out.csv search_s | awk '$1 >= 0.7' | wc -l)" 1
}

@test "tune: a space of which a third crashes, hangs, is wrong or does not compile yields its winner" {
    write_space '
        if (A == 2 && B <= 2) abort();
        if (A == 2 && B == 3) for (;;) sched_yield();
        if (A == 4) y[7] = -1;
        _Static_assert(A != 2 || B != 4, "no such tile");'
    run -1 --separate-stderr runner tune k.kernel "${QUICK[@]}"
    grep -qE '^ +fastest .* A=3 B=2 \(of 16\)$' <<<"$output"
    contains "$output" '8 of 24 were not ok: 4 wrong, 2 crashed, 1 timeout, 1 error'
    equal "$(grep -cE '^(wrong|crashed|timeout|error): ' <<<"$stderr")" 4
    holds '("outlasted the leader" in message) == (status == "timeout")'

    run -0 runner tune k.kernel "${QUICK[@]}" --set A=2,3 --set B=1,2 --force
    run -1 runner tune k.kernel "${QUICK[@]}" --set A=2 --set B=1,2 --force
    contains "$output" '2 of 2 were not ok: 2 crashed'
    run -1 runner best out.csv --format header
    equal "$output" 'runner: no configuration was ok, so there is no winner'
}

@test "tune: a leader that fails in the finals does not win" {
    write_space '
        if (A == 3 && B == 2 && fopen("searched", "r")) abort();'
    runner tune k.kernel "${QUICK[@]}" --set A=2,3 -q
    grep -E '^experiment|,hot,1,' out.csv >first.csv
    mv first.csv out.csv
    touch searched
    run -0 runner tune k.kernel "${QUICK[@]}" --set A=2,3 --resume
    contains "$output" '(of 7)'
    contains "$output" '1 of 8 were not ok: 1 crashed'

    cp out.csv before.csv
    runner tune k.kernel "${QUICK[@]}" --set A=2,3 --resume -q
    cmp before.csv out.csv
}

@test "tune: killed at twenty moments, it loses nothing, repeats nothing and keeps its budget" {
    slow
    write_space
    local options=("${QUICK[@]}" --set warmup=40ms --budget 18 --resume -q) kills=0 pid
    RANDOM=7
    touch kept.csv
    for _ in {1..20}; do
        runner tune k.kernel "${options[@]}" >/dev/null 2>&1 3>&- &
        pid=$!
        eventually has_grown_or_ended "$((RANDOM % 2))" "$pid"
        sleep "0.0$((RANDOM % 10))"
        kill -KILL "$pid" 2>/dev/null && kills=$((kills + 1))
        wait "$pid" || true
        cmp -n "$(stat -c %s kept.csv)" kept.csv out.csv
        cp out.csv kept.csv
    done
    ((kills >= 5))

    runner tune k.kernel "${options[@]}"
    cmp -n "$(stat -c %s kept.csv)" kept.csv out.csv
    equal "$(tried | wc -l) $(cells out.csv case round | sort | uniq -d)" '18 '
    holds 'status == "ok"'
}

# has_grown_or_ended ROWS PID
has_grown_or_ended() {
    ! kill -0 "$2" 2>/dev/null || { [[ -s out.csv ]] && (($(wc -l <out.csv) >= $(wc -l <kept.csv) + $1)); }
}

@test "tune: nothing is compiled while a configuration is timed" {
    write_space '
        static FILE *log;
        log = log ? log : fopen("runs", "a");
        fprintf(log, "%d %d\n", A, B);
        fflush(log);'
    # shellcheck disable=SC2016 # the script's own variables
    printf '#!/bin/sh\necho start >>runs\ncc "$@"\nstatus=$?\necho end >>runs\nexit $status\n' >logging-cc
    chmod +x logging-cc
    CC=$PWD/logging-cc runner tune k.kernel "${QUICK[@]}" --budget 9 -q
    (($(grep -c start runs) >= 9))
    awk '/start/ { open++ } /end/ { open-- } /^[0-9]/ && open > 0 { exit 1 }' runs
}

@test "tune: OpenCL configurations are compiled side by side, and their faults are told apart" {
    slow
    need_opencl
    write_twice
    run -1 runner tune twice.kernel --set backend=opencl --set dtype=f32 --set repeat=2 -o out.csv \
        --set FAULT=NONE,LAST,BEYOND,CRASH,HANG
    equal "$(cells out.csv FAULT status | sort | xargs)" 'BEYOND|wrong CRASH|crashed HANG|timeout LAST|wrong NONE|ok'
    contains "$output" 'FAULT=NONE (of 1)'
}

@test "budget: searches a backend's options and a built-in workload's parameters" {
    faulty none --set faulty.spare=1,2,3 --set best_of=faulty.spare --set budget=2
    equal "$(cells out.csv round | grep -cx 1)" 2

    on_cpu --set workload=stencil3d --set shape=16x16x16 --set policy=auto,tiled --set tile=search \
        --set best_of=policy --set budget=3 --set rounds=2
    equal "$(cells out.csv round | grep -cxE '1|2')" 6
    holds '"best_of=policy+tile" in settings'
}

@test "budget: a larger space is sampled, within the limit" {
    write_space
    sed -i 's/A = 1..6 +1/A = 1..2000 +1/; s/B = 1..4 +1/B = 1..1000 +1/' k.kernel
    run -2 runner tune k.kernel --set backend=cpu-omp -n -q
    contains "$output" 'narrow the lists, or set a budget'
    run -0 runner tune k.kernel --set backend=cpu-omp -n -q --budget 50
    contains "$output" '100000 cases, of which a search tries what its budget allows'
}

@test "budget: what makes no sense is refused" {
    write_space
    for budget in 0 -1 1.5 5m soon; do
        run -2 runner tune k.kernel --budget "$budget"
        contains "$output" "budget: '$budget' is not a count from 1 to 999999, a time"
    done
    run -2 runner run k.kernel --set budget=5
    contains "$output" 'it applies only with best_of'
    run -2 runner tune --set workload=copy
    contains "$output" 'copy has no tunables'
    [[ ! -e results ]]
}
