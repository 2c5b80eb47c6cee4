#!/usr/bin/env bats
# The command line, the output file and finding backends.
# shellcheck disable=SC2154 # bats sets stderr

load common

small=(--set workload=copy --set backend=cpu-omp --set elements=1000 --set repeat=1)

@test "help, version and mistyped words" {
    run -0 runner --help
    contains "$output" '--csv-style plain|semicolon'
    run -0 runner check --help
    contains "$output" '--workload GLOB'
    run -0 runner --version
    contains "$output" 'runner (ksweep) '
    run -2 runner
    run -2 runner run
    contains "$output" '--set workload=NAME'
    run -2 runner run --froce
    contains "$output" 'did you mean --force?'
    run -2 runner run -o
    contains "$output" '--output needs a value'
    for value in '' --force; do
        run -2 runner run "${small[@]}" -o "$value"
        contains "$output" '--output needs a value'
    done
    run -2 runner lisst backends
    contains "$output" "did you mean 'list'?"
    run -2 runner run --set workload
    contains "$output" 'KEY=VALUE'
    run -2 runner a.ini b.ini
}

@test "list shows parameters, devices, options, and why a backend is unavailable" {
    run -0 runner list workloads
    contains "$output" 'mode = gather'
    FAULTY=no_device KSWEEP_PLUGIN_PATH=$BUILD/tests/backends run -0 runner list backends
    contains "$output" 'unavailable: no driver'
    contains "$output" 'device 0: '
    contains "$output" 'cpu-omp.threads = auto'
    run -2 runner list things
}

@test "a run writes a new file in results/, and prints the backends side by side and its path" {
    export KSWEEP_PLUGIN_PATH=$BUILD/tests/backends
    run -0 --separate-stderr runner run "${small[@]}" --set backend=cpu-omp,faulty
    [[ ${lines[1]} =~ dtype.*elements.*cpu-omp.*GB/s.*faulty.*GB/s ]]
    # On a busy machine the run of copy may be disturbed, and then no percentage of it is given.
    [[ ${lines[2]} =~ f32.*1000.*100%.*100% ]] || contains "$output" 'is empty where copy was disturbed'
    contains "$stderr" '1/2  workload=copy'
    equal "$(cells "${lines[-1]}" status | paste -sd ' ')" 'ok ok'

    runner run "${small[@]}" -q
    runner run "${small[@]}" -q
    equal "$(find results -name 'run-*.csv' | wc -l)" 3
}

@test "the header has the contract's columns, in order" {
    faulty none --set workload=reduce
    equal "$(head -n 1 out.csv | tr -d '\r')" \
        experiment,workload,backend,device_index,device,dtype,size_bytes,elements,shape,op,method,container,passes,faulty.fault,faulty.spare,cache,round,status,message,warnings,median_us,gb_per_s,melem_per_s,gflop_per_s,latency_ns,pct_of_copy,copy_gb_per_s,pct_of_roof,peak_gflop_per_s,bytes_moved,flops,min_us,max_us,mean_us,stddev_us,mad_us,ci_low_us,ci_high_us,precision_pct,wall_us,first_us,setup_us,search_s,samples,repeats,launches,threads_used,sm_clock_mhz,memory_clock_mhz,temperature_c,power_w,verified,max_error,case,settings,tags,shard,shard_plan,host,started,toolchain,backend_build,machine,runner_version
    equal "$(column op faulty.spare case settings)" \
        'add|1|workload=reduce dtype=f32 elements=1000 backend=faulty|max_time=0.25s precision=1% repeat=1 scale_repeat=no seed=1 warmup=0s'
    [[ $(column started) =~ ^20[0-9-]{8}T[0-9:]{8}Z$ ]]
}

@test "tags stand in every row, and are no part of the case" {
    faulty none
    local plain
    plain=$(column case settings)
    equal "$(column tags)" ''

    faulty none --tag commit=4f2a --tag ' note = new driver, "β" ' --tag 'flags=-O3 -march=native'
    equal "$(column tags)" 'commit=4f2a note=new driver, "β" flags=-O3 -march=native'
    equal "$(column case settings)" "$plain"

    runner run "${small[@]}" -q -o more.csv --tag day=1
    runner run "${small[@]}" -q -o more.csv --tag day=2 --set rounds=2 --resume
    equal "$(cells more.csv round tags | paste -sd ' ')" '1|day=1 2|day=2'
}

@test "a tag that could not be read back is refused before anything is written" {
    refuses() {
        run -2 runner run "${small[@]}" -o out.csv "${@:2}"
        contains "$output" "$1"
        [[ ! -e out.csv ]]
    }
    refuses "takes KEY=VALUE, not 'commit'" --tag commit
    refuses "takes KEY=VALUE, not '=1'" --tag =1
    refuses "'commit' has no value" --tag commit=
    refuses "'my key' is no key" --tag 'my key=1'
    refuses "'-k' is no key" --tag -k=1
    refuses "'A' is given twice" --tag a=1 --tag A=2
    refuses "'b=2' in the value of 'a' would be read as another tag" --tag 'a=1 b=2'
    refuses 'one line of UTF-8' --tag $'a=1\n2'
    refuses 'one line of UTF-8' --tag $'a=caf\xe9'
    refuses 'limit of 1000 bytes' --tag "a=$(printf '%0999d' 1)"
    faulty none --tag "a=$(printf '%0998d' 1)"
    holds 'len(tags) == 1000'
}

@test "backend_build follows the contents of the backend's file" {
    cp "$BUILD/tests/backends/faulty.so" copy.so
    faulty none
    local first
    first=$(column backend_build)
    [[ $first =~ ^[a-f][0-9a-f]{11}$ ]]

    faulty none --set backend=./copy.so --in-process
    equal "$(column backend_build)" "$first"
    printf x >>copy.so
    faulty none --set backend=./copy.so
    [[ $(column backend_build) =~ ^[a-f][0-9a-f]{11}$ && $(column backend_build) != "$first" ]]
}

@test "the closing lines give a command that makes the report, whatever the output's name" {
    run -0 --separate-stderr runner run "${small[@]}" -o "-it's \$x.csv"
    equal "${lines[-1]}" "-it's \$x.csv"
    equal "${lines[-2]}" "For charts and findings: runner report './-it'\\''s \$x.csv' -o './-it'\\''s \$x.html'"
    eval "${lines[-2]#*: }"
    grep -q '<html' "./-it's \$x.html"

    run -0 runner run "${small[@]}" -q -o out.csv
    equal "$output" out.csv
    run -0 runner run "${small[@]}" -o /dev/null
    [[ $output != *'runner report'* ]]
}

@test "the command that resumes works for names that start with a dash" {
    export KSWEEP_PLUGIN_PATH=$BUILD/tests/backends
    printf '%s\n' '[--a]' 'workload = copy' 'backend = faulty' 'elements = 8' 'repeat = 1' 'warmup = 0' \
        'rounds = 100000' >./-x.ini
    runner run -q --section=--a --output=--x.csv --samples=--s.csv --tag 'a=b c' -- -x.ini 2>err 3>&- &
    local process=$! status=0
    eventually grep -qs workload=copy ./--s.csv
    kill -TERM "$process"
    wait "$process" || status=$?
    equal "$status" 143
    equal "$(tail -n 1 err)" \
        "  runner run ./-x.ini --quiet --section=--a --samples=--s.csv --tag 'a=b c' -o ./--x.csv --resume"

    local rounds=$(($(cells ./--x.csv round | wc -l) + 1))
    eval "$(tail -n 1 err) --set rounds=$rounds"
    equal "$(cells ./--x.csv round | paste -sd ' ')" "$(seq -s ' ' "$rounds")"
    equal "$(cells ./--s.csv round | uniq | paste -sd ' ')" "$(seq -s ' ' "$rounds")"
}

@test "names and a backend's text stay text, in UTF-8" {
    printf '[%s]\n' '=1+1' 'a,"b" ;#' '日本語 [x]' >in.ini
    faulty none in.ini
    equal "$(column experiment)" "'=1+1 a,\"b\" ;# 日本語 [x]"
    holds $'device == "\'=faulty \\"0\\" ?"'
}

@test "the semicolon style has a BOM and decimal commas, in any locale" {
    LC_ALL=de_DE.UTF-8 runner run "${small[@]}" --csv-style semicolon -o - 2>/dev/null >out.csv
    python3 -c '
import csv, re
assert open("out.csv", "rb").read(14) == b"\xef\xbb\xbfexperiment;"
row, = csv.DictReader(open("out.csv", newline="", encoding="utf-8-sig"), delimiter=";")
assert re.fullmatch(r"\d+(,\d+)?", row["gb_per_s"]) and "," in row["median_us"], row
assert "0.25s" in row["settings"], row'
}

@test "an existing file is refused without --force, and an input even with it" {
    echo precious >out.csv
    run -2 runner run "${small[@]}" -o out.csv
    contains "$output" 'out.csv exists'
    equal "$(<out.csv)" precious

    echo '[copy]' >in.ini
    ln -s in.ini link.csv
    run -2 runner in.ini "${small[@]}" --force -o link.csv
    contains "$output" 'is also an input'
    equal "$(<in.ini)" '[copy]'
}

@test "a dry run, or a bad file, leaves the output alone" {
    echo precious >out.csv
    brief "${small[@]}" -n
    run -2 brief "${small[@]}" --set dtype=f16
    equal "$(<out.csv)" precious
}

@test "with standard streams closed, progress does not land in the CSV" {
    runner run "${small[@]}" --in-process -o out.csv 2>&-
    equal "$(column status)" ok
    runner run "${small[@]}" --force -o out.csv <&- 2>&-
    equal "$(column status)" ok
}

@test "%h and %s are the host and the shard, and folders are made" {
    runner run "${small[@]}" -q --shard 1/3 -o 'a/b/%h-%s-100%%.csv'
    equal "$(cells "a/b/$(uname -n)-1-100%.csv" shard host)" "1 of 3|$(uname -n)"
}

@test "a path is relative to its file or the current folder, and a label names the rows" {
    mkdir -p 'my study'
    cp "$BUILD/tests/backends/faulty.so" 'my study/libA.so'
    cp "$BUILD/tests/backends/faulty.so" 'my study/libB.so'
    printf '%s\n' '[copy]' 'elements = 9' 'backend = ./libA.so as Old, "./libB.so" as new' \
        'faulty.spare = 5' 'new.spare = 7' >'my study/in.ini'
    brief 'my study/in.ini'
    equal "$(column backend faulty.spare status)" 'old|5|ok new|7|ok'

    brief "${small[@]}" --set 'backend=my study/libA.so'
    equal "$(column backend)" faulty
    run -2 brief "${small[@]}" --set 'backend=my study/libA.so, my study/libB.so'
    contains "$output" "two backends are called 'faulty'"
    run -2 brief "${small[@]}" --set backend=./libA.so
    contains "$output" 'cannot load ./libA.so'
}

@test "a backend is never taken from the current folder" {
    cp "$BUILD/tests/backends/faulty.so" .
    KSWEEP_PLUGIN_PATH=:/nowhere: run -2 brief "${small[@]}" --set backend=faulty
    contains "$output" "unknown backend 'faulty'"
}

@test "a bundled backend that is absent has skipped rows, and its options go unchecked" {
    mkdir backends
    cp "$BUILD/runner" .
    cp "$BUILD/backends/cpu-omp.so" backends
    PATH=$PWD:$PATH brief "${small[@]}" --set backend=cpu-omp,cuda --set cuda.anything=a,b
    equal "$(column backend cuda.anything status)" 'cpu-omp||ok cuda|a|skipped cuda|b|skipped'
}

@test "a dump that cannot be written ends the run" {
    touch dump
    run -2 brief "${small[@]}" --dump dump
    contains "$output" 'dump/1'
}

@test "a terminal gets a progress bar, which is gone at the end" {
    need_program script
    TERM=xterm script -qec "runner run ${small[*]} --set elements=1,2 -o out.csv" log >/dev/null </dev/null
    contains "$(<log)" $'\r[##########          ] 2/2, '
    contains "$(<log)" $'\r\e[K[copy]'
}

@test "check reports what passed and was declined, and exits 3 if all is" {
    run -0 runner check cpu-omp --workload 'f?ll' --set dtype=f32 -q
    equal "${lines[-1]}" '11 passed, 0 failed, 11 declined'
    run -3 runner check cpu-omp --workload fill --set container=field -q
    run -2 runner check cpu-omp --workload nothing
    contains "$output" "'nothing' matches no workload"
}

@test "check prints a command that reproduces each failure" {
    export KSWEEP_PLUGIN_PATH=$BUILD/tests/backends
    run -1 runner check faulty --workload saxpy --set faulty.fault=last --set dtype=i32 -q
    failure=${lines[8]}
    contains "$failure" 'wrong: saxpy: z[63]: expected'
    run -1 bash -c "${lines[9]} -q"
    equal "${lines[0]}" "$failure"
    equal "${lines[-1]}" '0 passed, 1 failed, 0 declined'
}

@test "check holds a backend to the ABI's rules" {
    export KSWEEP_PLUGIN_PATH=$BUILD/tests/backends
    run -1 runner check faulty --workload copy --set faulty.fault=lenient,late --set dtype=f32 \
        --set elements=5 --set container=array -q
    contains "$output" 'prepare accepted an unknown kernel; it must decline'
    contains "$output" 'the first run was right, a later one was not'
}
