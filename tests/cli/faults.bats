#!/usr/bin/env bats
# What goes wrong in a backend costs one row, and says why.
# shellcheck disable=SC2154 # bats sets stderr

load common

every_workload() {
    runner list workloads | sed -n 's/^\([a-z0-9_]*\): .*/\1/p' | paste -sd ,
}

foreign() {
    cc -shared -fPIC -I"$SOURCE/include" "$@" "$SOURCE/tests/backends/foreign.c" -o foreign.so
}

is_gone() {
    [[ $(ps -o stat= -p "$1") != [^Z]* ]]
}

# Starts a run whose second case hangs. Sets supervisor and worker.
start_hanging() {
    KSWEEP_PLUGIN_PATH=$BUILD/tests/backends runner run --set workload=copy --set elements=100 \
        --set backend=faulty --set 'faulty.fault=none, hang' --set repeat=1 -q "$@" 2>log 3>&- &
    supervisor=$!
    eventually grep -q hanging log
    worker=$(pgrep -P "$supervisor")
}

@test "a backend that does nothing, or misses the last element, is wrong on every workload" {
    run -1 faulty 'none, idle, last' --set "workload=$(every_workload)" --set elements=4096
    holds 'status == ("ok" if faulty_fault == "none" or workload == "transfer" else "wrong")'

    # A transfer launches no kernel, so it needs a fault in the write itself.
    run -1 faulty short_write --set workload=transfer --set elements=4096
    holds 'status == "wrong" and message.startswith("y[4095]")'
}

@test "one lost input element shows in a sum of millions, for every dtype" {
    run -1 faulty short --set workload=reduce --set dtype=all --set elements=3000001
    holds 'status == "wrong"'
}

@test "a reduction that skips its last element is caught under every op within three seeds" {
    for seed in 1 2 3; do
        run faulty short --set workload=reduce --set dtype=i32,f64 --set seed=$seed \
            --set op=min,max,and,or,xor
        cells out.csv dtype op status | grep wrong || true
    done | sort -u >caught
    equal "$(wc -l <caught)" 7
}

@test "a wrong row names the first index, expected and got, and has no time or rate" {
    run -1 faulty last --set workload=fill --set dtype=i32
    equal "$(column status message)" 'wrong|y[999]: expected 2, got -3; 1 of 1000 elements is wrong: the last'
    equal "$(column median_us gb_per_s melem_per_s pct_of_copy min_us wall_us first_us)" '||||||'
    contains "$output" 'wrong: [fill] workload=fill dtype=i32 elements=1000 backend=faulty'
}

@test "a write past the end, a changed input and a later wrong run are each named" {
    run -1 faulty 'overrun, input, late' --set workload=copy
    holds 'status == "wrong"'
    contains "$(column message)" 'y[1000] was written, past the end of y'
    contains "$(column message)" '(an input was changed)'
    contains "$(column message)" 'the first run was right, a later one was not'
}

@test "a crash, an exit, a hang and an error cost one row each" {
    run -1 faulty 'none, crash, print, exit, hang, error, lenient' --set timeout=2s
    equal "$(column status)" 'ok crashed ok crashed timeout error ok'
    contains "$(column message)" 'signal 11'
    contains "$(column message)" 'exited with status 0'
    contains "$(column message)" 'timeout of 2 s'
}

@test "a lost device gets a new worker, and a mere error does not" {
    run -1 faulty 'error, lost' --set faulty.spare=1,2
    equal "$(column status)" 'error error crashed crashed'
    equal "$(cells out.csv message | uniq -c | awk '{print $1}' | paste -sd ' ')" '3 1'
}

@test "each round runs in new workers" {
    run -1 faulty error --set rounds=3
    equal "$(cells out.csv message | sort -u | wc -l)" 3
}

@test "a backend that prints cannot reach the CSV, in a worker or in this process" {
    for mode in --quiet --in-process; do
        faulty print -o - "$mode" >stdout.csv 2>log
        equal "$(cells stdout.csv status)" ok
        contains "$(<log)" 'chatter,from,a,backend'
    done
}

@test "a crash or a hang on loading or opening is paid for once, and the others run" {
    for fault in crash_on_load:crashed crash_on_open:crashed hang_on_load:timeout \
        hang_on_open:timeout; do
        FAULTY=${fault%:*} run -1 faulty none --set backend=faulty,cpu-omp --set elements=1,2,3 \
            --set rounds=2 --set timeout=1s
        holds "status == ('ok' if backend == 'cpu-omp' else '${fault#*:}')"
        equal "$(grep -cE '^(crashing|hanging)$' <<<"$output")" 1
    done
}

@test "a wrong symbol, magic number, version, size or table is a clear error" {
    for trial in "-DSYMBOL=other|does not export 'ksweep_backend'" \
        '-DMAGIC=7|lacks the magic number' \
        '-DABI_VERSION=99|built for ABI version 99, and this runner has version 1' \
        "-DTABLE_BYTES=16|table's size is 16" \
        "-DNOTHING|lacks the function 'count_devices'"; do
        foreign "${trial%|*}"
        run -2 brief --set workload=copy --set backend=./foreign.so
        contains "$output" "${trial#*|}"
        [[ ! -e out.csv ]]
    done
}

@test "one bad plugin, or a device that does not open, does not stop backend = all" {
    mkdir plugins
    foreign -DMAGIC=7
    cp foreign.so "$BUILD/tests/backends/faulty.so" plugins
    FAULTY='two_devices second_is_busy' KSWEEP_PLUGIN_PATH=plugins run -0 runner run -n \
        --set workload=copy
    contains "$output" 'passing over foreign: '
    contains "$output" 'passing over faulty:1: it is busy'
    equal "$(grep -c 'backend=faulty' <<<"$output")" 1
    contains "$output" 'backend=cpu-omp'
}

@test "a device that is not there gives skipped rows, and all skipped is exit 3" {
    run -3 faulty none --set backend=faulty:4
    equal "$(column status device_index message)" 'skipped|4|faulty has no device 4 here; its last is 0'
    FAULTY=no_device run -3 faulty none
    equal "$(column status message)" 'skipped|no driver'
}

@test "only the cases past a limit of the device or the host are skipped" {
    FAULTY=small run -0 faulty none --set workload=fill,saxpy --set elements=1,500000,600000,2^58
    equal "$(column status)" 'ok ok skipped skipped ok skipped skipped skipped'
    contains "$(column message)" "2 MiB is the device's limit"
    contains "$(column message)" '5 MiB is all there is'
    contains "$(column message)" 'EiB of host memory'
}

@test "SIGINT and SIGTERM drop the case in hand, reap the worker and print how to resume" {
    for signal in INT:130 TERM:143; do
        start_hanging --force -o 'my out.csv'
        kill "-${signal%:*}" "$supervisor"
        wait "$supervisor" || code=$?
        equal "$code" "${signal#*:}"
        is_gone "$worker"
        equal "$(cells 'my out.csv' status)" ok
        contains "$(<log)" "--set 'faulty.fault=none, hang' --set repeat=1 --quiet -o 'my out.csv' --resume"
        rm log
    done
}

@test "workers die with a killed supervisor, and the file holds whole rows" {
    start_hanging -o out.csv
    kill -KILL "$supervisor"
    eventually is_gone "$worker"
    equal "$(column status)" ok
}

@test "an idle worker is stopped, and holds no case's memory" {
    KSWEEP_PLUGIN_PATH=$BUILD/tests/backends OMP_WAIT_POLICY=active runner run -q -o out.csv \
        --set workload=copy --set size=400MiB --set backend=cpu-omp,faulty --set faulty.fault=hang \
        --set repeat=1 2>log 3>&- &
    supervisor=$!
    eventually grep -q hanging log
    read -r state kilobytes < <(ps -o stat=,rss= --ppid "$supervisor" --sort=start_time,pid)
    kill "$supervisor"
    contains "$state" T
    [[ -n ${ASAN_OPTIONS:-} ]] || ((kilobytes < 50000))
}

@test "two runs cannot share an output, even with --force" {
    start_hanging -o out.csv
    run -2 faulty none
    kill "$supervisor"
    contains "$output" 'another runner is writing out.csv'
    equal "$(column workload)" copy
}

# lose_output COMMAND...: runs it between the two rows of a run into out.csv, which must exit 2.
lose_output() {
    local code=0
    rm -f log
    start_hanging --force -o out.csv
    "$@"
    kill -KILL "$worker"
    wait "$supervisor" || code=$?
    equal "$code" 2
}

@test "an output that is deleted or replaced stops the run, and its rows are saved" {
    lose_output rm out.csv
    contains "$(<log)" 'out.csv was deleted while the runner was writing it; what had been written is saved in out.csv.rescued-'
    equal "$(cells out.csv.rescued-* status)" ok
    rm out.csv.rescued-*

    lose_output sed -i s/hot/hot/ out.csv
    contains "$(<log)" 'out.csv was replaced while'
    contains "$(<log)" 'to go on, give --resume'
    cmp out.csv out.csv.rescued-*
}

@test "an output that is moved, truncated or added to stops the run, and gets no further row" {
    lose_output mv out.csv moved.csv
    contains "$(<log)" 'out.csv was moved away while'
    equal "$(cells moved.csv status)" ok

    lose_output truncate -s 0 out.csv
    contains "$(<log)" 'out.csv was truncated while'
    [[ ! -s out.csv ]]

    lose_output truncate -s +1 out.csv
    contains "$(<log)" 'out.csv was changed while'
    equal "$(echo out.csv*)" out.csv
}

@test "an output may be a symbolic link, as long as it leads to the same file" {
    ln -s real.csv out.csv
    faulty none
    equal "$(cells real.csv status)" ok

    touch other.csv
    lose_output ln -sf other.csv out.csv
    contains "$(<log)" 'out.csv was replaced while'
    equal "$(cells real.csv status)" ok
}

@test "a full disk stops the run at the last whole row, and names the cause" {
    run -2 faulty none -o /dev/full
    contains "$output" 'No space left on device'

    limited() (
        ulimit -f 2
        faulty none --set 'elements=1..50 +1'
    )
    run -2 limited
    contains "$output" 'cannot write out.csv: File too large'
    holds 'status == "ok" and runner_version != ""'
    equal "$(tail -c 2 out.csv | od -An -c | tr -d ' ')" '\r\n'
}

@test "a closed pipe stops the run with exit 2" {
    piped() {
        faulty none --set 'elements=1..5000 +1' -o - | head -n 1 >/dev/null
        return "${PIPESTATUS[0]}"
    }
    run -2 piped
    contains "$output" 'cannot write to standard output: Broken pipe'
}
