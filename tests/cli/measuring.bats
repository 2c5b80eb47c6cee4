#!/usr/bin/env bats
# What the figures of a row mean, and how the keys reach them. tests/unit/timing_test.c has the times.

# shellcheck disable=SC2154 # `run --separate-stderr` sets stderr
load common

@test "bytes and rates follow their definitions on every row" {
    use_calm_runner
    brief --set backend=cpu-omp --set workload=fill,copy,scale,saxpy,reduce,stencil2d \
        --set dtype=f32,i64 --set mode=gather,scatter --set size=48KiB --set repeat=12
    holds 'status == "ok" and size_bytes == 49152'
    holds 'bytes_moved == 49152 * {"scale": 2, "stencil2d": 1.5 if mode == "scatter" else 1}.get(workload, 1)'
    holds 'near(gb_per_s, bytes_moved / median_us / 1e3) and near(melem_per_s, elements / median_us)'
    holds 'near(pct_of_copy, 100 * gb_per_s / copy_gb_per_s)'
    holds 'abs(precision_pct - 100 * (ci_high_us - ci_low_us) / median_us) < 0.01 + precision_pct / 1e4'
    holds 'min_us <= ci_low_us <= median_us <= ci_high_us <= max_us and min_us <= mean_us <= max_us'
    holds 'workload != "copy" or pct_of_copy == 100'
}

@test "only active cells of a sparse grid count as bytes, and size counts pools and tables" {
    brief --set backend=cpu-omp --set workload=stencil2d --set layout=sparse --set active=25 \
        --set shape=64x64
    equal "$(column elements bytes_moved size_bytes)" "4096|$((1024 * 8))|$((1024 * 8 + 64 * 8))"
    brief --set backend=cpu-omp --set workload=stencil2d --set layout=sparse --set active=25 \
        --set size=$((1024 * 8 + 64 * 8)),8
    equal "$(column shape)" '64x64 8x8'
}

@test "repeat is scaled by ten on a GPU, and by ten again at 4 MiB or less" {
    faulty none --set repeat=3 --set scale_repeat=yes --set workload=copy --set elements=524288,524289
    equal "$(column repeats)" '30 3'
    FAULTY=gpu faulty none --set repeat=3 --set scale_repeat=yes --set workload=copy \
        --set elements=524288,524289
    equal "$(column repeats)" '300 30'
    holds 'samples <= 30'
    FAULTY=gpu faulty none --set repeat=47
    equal "$(column repeats)" 47
}

@test "auto takes at least ten samples, or three where a run outlasts max_time" {
    faulty none --set repeat=auto --set precision=100% --set max_time=1s
    holds 'samples >= 10'
    faulty millisecond --set repeat=auto --set max_time=0.1ms
    holds 'samples == 3 and repeats == 3 and ci_low_us == "" and precision_pct == ""'
}

@test "one element, or a timer that reads zero, gives no inf, nan or 0" {
    use_calm_runner
    faulty none,zero_timer --set workload=fill,copy,reduce --set elements=1 --set repeat=10
    holds 'all(0 < x < 1e12 for x in (median_us, gb_per_s, melem_per_s, pct_of_copy, min_us))'
    holds '("gave no time" in message) == (faulty_fault == "zero_timer")'
    run -1 grep -E ',-?(inf|nan)|[0-9]e[-+][0-9]' out.csv
}

@test "cold evicts twice the cache before each timed run" {
    run -0 faulty none --set workload=copy --set cache=cold --set repeat=40
    (($(grep -c '^evicting 2097152$' <<<"$output") >= 40))
    holds 'cache == "cold" and repeats == 40 and "cache=cold" in case'
    run -0 faulty none --set workload=copy
    [[ $output != *evicting* ]]
}

@test "cold is skipped where the cache's size is unknown" {
    FAULTY=no_cache faulty none --set cache=hot,cold
    equal "$(column status)" 'ok skipped'
}

@test "a backend without copy has rates, no pct_of_copy, and says why" {
    faulty no_copy
    holds 'gb_per_s > 0 and pct_of_copy == "" and "no copy here" in message'
}

@test "the backends of a point run next to each other, and take turns to go first" {
    faulty none --set backend=faulty,cpu-omp --set elements=1,2 --set rounds=2
    equal "$(column round elements backend)" \
        '1|1|faulty 1|1|cpu-omp 1|2|faulty 1|2|cpu-omp 2|1|cpu-omp 2|1|faulty 2|2|cpu-omp 2|2|faulty'
}

@test "2^31 + 1 bytes are copied and counted right; 2^62 elements are refused" {
    slow
    share_cores
    run brief --set backend=cpu-omp --set workload=copy --set dtype=u8 --set elements=2147483649
    [[ $(column message) != *'of host memory'* ]] || skip 'it needs 8 GiB of memory'
    equal "$(column status bytes_moved)" 'ok|4294967298'

    run -2 brief --set backend=cpu-omp --set workload=copy --set elements=2^62
    contains "$output" 'overflow'
}

@test "a streaming case stays within 2.2 times its size and 100 MiB" {
    [[ -z ${ASAN_OPTIONS:-} ]] || skip 'a sanitizer takes memory of its own'
    for workload in scale saxpy; do
        python3 -c '
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
assert 400 < peak < 2.2 * 400 + 100, peak' runner run -q --force -o out.csv --set repeat=1 \
            --set backend=cpu-omp --set workload=$workload --set size=400MiB
    done
}

@test "best_of names the fastest with its margin, and saves the finals as further rounds" {
    local settings=(-o out.csv --set workload=copy --set 'elements=10,20' --set backend=faulty --set rounds=2
        --set 'faulty.fault=millisecond,none' --set best_of=faulty.fault --set repeat=2)
    export KSWEEP_PLUGIN_PATH=$BUILD/tests/backends
    run -0 runner run "${settings[@]}"
    equal "$(grep -cE '^ +fastest .* faulty.fault=none \(of 2\)$' <<<"$output")" 2
    equal "$(grep -cE '^ +slower .*\+[0-9.]+% faulty.fault=millisecond$' <<<"$output")" 2
    equal "$(cells out.csv round | sort -n | uniq -c | head -n 5 | xargs)" '4 1 4 2 4 3 4 4 4 5'

    run -0 --separate-stderr runner run "${settings[@]}" -q --force
    equal "$output $(grep -c '^fastest .* faulty.fault=none for ' <<<"$stderr")" 'out.csv 2'
    run -0 --separate-stderr runner run "${settings[@]}" -q -o -
    equal "${lines[0]%%,*} $(grep -c '^fastest .* faulty.fault=none for ' <<<"$stderr")" 'experiment 2'
}
