#!/usr/bin/env bats
# Long sweeps: --resume and --shard lose nothing and repeat nothing.
# shellcheck disable=SC2154 # bats sets stderr

load common

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    export KSWEEP_PLUGIN_PATH=$BUILD/tests/backends
    unset "${!SLURM_@}" "${!OMPI_@}" "${!PMI_@}" "${!MV2_@}"
    printf '%s\n' '[defaults]' 'backend = faulty' 'repeat = 1' 'scale_repeat = no' \
        'elements = 1..5 +1' '[=a]' 'workload = copy, fill' 'dtype = f32, i64' '[saxpy]' \
        'faulty.spare = 1, 2' >in.ini
}

resume() {
    runner in.ini -q -o out.csv --resume "$@"
}

identities() {
    cells "$1" experiment case round | sort
}

# shard_from VARIABLE=VALUE...: the shard that `auto` finds there.
shard_from() {
    env "$@" runner in.ini -q --force -o out.csv --shard auto >/dev/null &&
        cells out.csv shard | sort -u
}

array() {
    shard_from SLURM_ARRAY_TASK_{ID="$1",MIN="$2",MAX="$3",STEP="$4",COUNT="$5"} "${@:6}"
}

@test "killed at 20 random moments and resumed, a sweep has every case exactly once" {
    slow
    slow=(--set faulty.fault=millisecond --set repeat=3 --set rounds=10)
    RANDOM=7
    touch out.csv
    for turn in {1..20}; do
        rows=$(wc -l <out.csv)
        runner in.ini -q -o out.csv --resume "${slow[@]}" 3>&- &

        # Every other kill waits for a new row, or a slow machine would test the start-up alone.
        while ((turn % 2 == 0 && $(wc -l <out.csv) < rows + 2)) && kill -0 $!; do
            sleep 0.005
        done
        sleep "0.$(printf %03d $((RANDOM % 40)))"
        kill -KILL $!
        code=0
        wait $! || code=$?
        equal "$code" 137
    done
    head -n "$(wc -l <out.csv)" out.csv >before.csv
    (($(wc -l <before.csv) >= 20))

    resume "${slow[@]}"
    runner in.ini -q -o whole.csv "${slow[@]}" --set repeat=1
    equal "$(identities out.csv)" "$(identities whole.csv)"
    equal "$(identities out.csv | uniq | wc -l)" 300
    holds 'status == "ok"'
    cmp -n "$(wc -c <before.csv)" before.csv out.csv
}

@test "a row torn at any place is run again" {
    resume
    cp out.csv whole.csv
    for cut in 1 2 4 30 150 300; do
        head -c "-$cut" whole.csv >out.csv
        resume
        equal "$(identities out.csv)" "$(identities whole.csv)"
        holds 'runner_version.count(".") == 2'
    done
}

@test "NUL bytes that a crash left at the end are a torn tail" {
    resume
    cp out.csv whole.csv
    for cut in 0 1 150 1000; do
        { head -c "-$cut" whole.csv && head -c 5000 /dev/zero; } >out.csv
        run -0 runner merge out.csv -o merged.csv --force
        contains "$output" 'warning: out.csv ends in NUL bytes'
        resume
        equal "$(identities out.csv)" "$(identities whole.csv)"
        equal "$(tr -cd '\0' <out.csv | wc -c)" 0
    done

    head -c 5000 /dev/zero >out.csv
    run -2 runner merge out.csv -o -
    contains "$output" 'out.csv holds nothing but NUL bytes'
    run -0 resume
    contains "$output" 'is started afresh'
    equal "$(identities out.csv)" "$(identities whole.csv)"
}

@test "a file in Windows-1252 or UTF-16 is refused, and one torn inside a character is not" {
    sed -i 's/^\[saxpy\]/[größer]\nworkload = saxpy/' in.ini
    resume
    cp out.csv whole.csv
    for encoding in "WINDOWS-1252:row 22, column 1: 'gr??er' is not UTF-8" 'UTF-16:not UTF-8 text'; do
        iconv -f UTF-8 -t "${encoding%%:*}" whole.csv | tee before.csv >out.csv
        run -2 resume
        contains "$output" "${encoding#*:}"
        cmp before.csv out.csv
    done

    { head -n -1 whole.csv && printf 'gr\xc3'; } >out.csv
    resume
    equal "$(identities out.csv)" "$(identities whole.csv)"
}

@test "a rewritten file keeps its title, and its notes at their rows and under their columns" {
    for style in 'plain ,' 'semicolon ;'; do
        read -r name mark <<<"$style"
        rm -f out.csv
        runner in.ini -q -o rows.csv --force --set elements=1 --section saxpy --csv-style "$name"
        python3 -c '
import csv, sys
header, *rows = csv.reader(open("rows.csv", newline="", encoding="utf-8-sig"), delimiter=sys.argv[1])
total = [{"experiment": "Total", "median_us": "-12"}.get(name, "") for name in header]
with open("out.csv", "w", newline="", encoding="utf-8-sig") as file:
    csv.writer(file, delimiter=sys.argv[1]).writerows(
        [["Größen, \"Mai\"", "2"], [], header, ["first"], rows[0], ["a; b, c"], rows[1], total + ["far"]])
' "$mark"
        printf '%s\n' '[stencil2d]' 'mode = scatter' | cat in.ini - >wider.ini
        runner wider.ini -q -o out.csv --resume --set elements=1 --section saxpy --section stencil2d
        python3 -c '
import csv, sys
assert open("out.csv", "rb").read().count(b"\xef\xbb\xbf") == (sys.argv[1] == ";")
title, gap, header, *rows = csv.reader(open("out.csv", newline="", encoding="utf-8-sig"), delimiter=sys.argv[1])
assert (title, gap) == (["Größen, \"Mai\"", "2"], []) and "mode" in header
assert [row[0] for row in rows] == ["first", "saxpy", "a; b, c", "saxpy", "Total", "stencil2d"], rows
assert rows[4][header.index("median_us")] == "-12" and rows[4][len(header):] == ["far"], rows[4]
' "$mark"
    done
}

@test "a last note without a line end is kept, unlike the start of a row" {
    resume --set elements=1
    cp out.csv before.csv
    printf 'the fan was off' >>out.csv
    resume --set elements=1,2
    equal "$(sed -n 8p out.csv | tr -d '",\r')" 'the fan was off'
    equal "$(wc -l <out.csv)" 14

    for start in sax "'" "'=a,co"; do
        { cat before.csv && printf %s "$start"; } >out.csv
        resume --set elements=1
        cmp before.csv out.csv
    done
}

@test "a note may hold quotation marks, and is called a note with or without a line end" {
    resume --set elements=1
    cp out.csv before.csv
    for end in '\r\n' ''; do
        { cat before.csv && printf 'see the "fast" run%b' "$end"; } >out.csv
        run -0 runner merge out.csv -o all.csv --force
        contains "$output" 'out.csv: row 8 is a note, and is ignored'
        resume --set elements=1,2
        python3 -c '
import csv
assert list(csv.reader(open("out.csv", newline="")))[7][0] == "see the \"fast\" run"'
        equal "$(wc -l <out.csv)" 14
    done
}

@test "a rewrite through a symbolic link keeps the link and the file's mode" {
    runner in.ini -q -o real.csv --section '=a'
    chmod 640 real.csv
    ln -s real.csv out.csv
    printf '%s\n' '[stencil2d]' 'mode = scatter' >>in.ini
    resume
    [[ -L out.csv ]]
    equal "$(stat -c %a real.csv) $(identities real.csv | wc -l)" '640 35'
}

@test "rows from another device of this host are refused, and those of another host are not" {
    resume --set elements=1
    sed -i 's/=faulty/=older/' out.csv
    cp out.csv before.csv
    run -2 resume
    contains "$output" "its row 2 was measured on '=older \"0\" ?', but faulty on $(uname -n) is now '=faulty \"0\" ?'"
    cmp before.csv out.csv

    sed -i -E 's/,[^,]*(,[0-9-]{10}T)/,elsewhere\1/' out.csv
    resume
    equal "$(cells out.csv host | grep -cx elsewhere) $(identities out.csv | wc -l)" '6 30'
}

@test "neither --resume nor merge writes more columns than can be read" {
    resume --section '=a'
    cp out.csv narrow.csv
    width=$(head -n 1 out.csv | tr , '\n' | wc -l)
    sed -i "1s/\r/,$(seq -s , -f 'c%g' $((1024 - width)))\r/" out.csv
    resume --section '=a'
    cp out.csv before.csv

    printf '%s\n' '[stencil2d]' 'mode = scatter' >>in.ini
    run -2 resume
    contains "$output" 'columns, but a result file may have 1,024 at most'
    cmp before.csv out.csv

    sed -i '1s/\r/,mine\r/' narrow.csv
    run -2 --separate-stderr runner merge out.csv narrow.csv -o -
    contains "$stderr" 'the output would have 1025 columns'
    equal "$output" ''
}

@test "failed rows are kept and count in the exit code" {
    run -1 resume --set faulty.fault=idle --section saxpy
    cp out.csv before.csv
    run -1 resume --set faulty.fault=idle --section saxpy
    cmp before.csv out.csv
}

@test "what the plan has gained is run, under a wider header and in the file's own style" {
    resume --csv-style semicolon
    printf '%s\n' '[stencil2d]' 'mode = scatter' >>in.ini
    resume --set rounds=2
    contains "$(head -n 1 out.csv)" ';mode;'
    runner merge out.csv -o plain.csv
    equal "$(identities plain.csv | uniq | wc -l)" 70
    equal "$(cells plain.csv mode | grep -c scatter)" 10
}

@test "rows that the plan lacks, other settings or another kind of file leave the file untouched" {
    resume
    cp out.csv before.csv
    run -2 resume --set elements=1
    contains "$output" 'the plan lacks its row 3'
    run -2 resume --set seed=2
    contains "$output" 'seed=1'
    cmp before.csv out.csv

    echo 'my notes' >out.csv
    run -2 resume
    equal "$(<out.csv)" 'my notes'
}

@test "--resume needs a file, and excludes --force" {
    run -2 runner in.ini --resume
    contains "$output" 'needs -o FILE'
    run -2 runner in.ini --resume -o -
    run -2 resume --force
}

@test "shards of any count, merged, hold exactly the rows of one whole run" {
    slow
    runner in.ini -q -o whole.csv --set rounds=2
    equal "$(identities whole.csv | uniq | wc -l)" 60
    for count in 1 2 3 7 27; do
        for ((shard = 1; shard <= count; shard++)); do
            runner in.ini -q -o "$count/%s.csv" --set rounds=2 --shard "$shard/$count"
        done
        runner merge "$count"/*.csv -o "$count.csv"
        equal "$(identities "$count.csv")" "$(identities whole.csv)"
    done
    equal "$(wc -l <27/27.csv)" 1
}

@test "a shard takes the same groups whatever the backends" {
    groups() {
        runner in.ini -n --shard 2/3 "$@" | sed '$d' | cut -d ' ' -f 1-4 | uniq
    }
    equal "$(FAULTY='gpu two_devices' groups --set backend=faulty:1,cpu-omp,faulty)" "$(groups)"
    equal "$(groups | wc -l)" 8
}

@test "auto reads a Slurm array, srun or an MPI launcher" {
    equal "$(array 2 0 3 1 4)" '3 of 4'
    equal "$(array 5 1 9 4 3)" '2 of 3'
    equal "$(array 2 1 2 1 2 SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=1)" '2 of 2'
    equal "$(shard_from SLURM_PROCID=1 SLURM_STEP_NUM_TASKS=3 PMI_RANK=1 PMI_SIZE=3)" '2 of 3'
    equal "$(shard_from OMPI_COMM_WORLD_RANK=0 OMPI_COMM_WORLD_SIZE=2)" '1 of 2'
    equal "$(shard_from PMI_RANK=2 PMI_SIZE=3)" '3 of 3'
    equal "$(shard_from MV2_COMM_WORLD_RANK=1 MV2_COMM_WORLD_SIZE=2)" '2 of 2'
}

@test "auto refuses what is absent or ambiguous, and K/N what is out of range" {
    run -2 shard_from SLURM_NTASKS=4 SLURM_PROCID=0
    contains "$output" 'neither srun nor an MPI launcher'
    run -2 array 7 1 7 1 3
    contains "$output" 'do not run evenly'
    run -2 array 3 3 4 1 2
    run -2 array 1 1 2 1 2 SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=2
    contains "$output" 'ambiguous'
    for shard in 0/2 3/2 1/0 1 1/2/3 -1/2; do
        run -2 runner in.ini -n "--shard=$shard"
    done
}
