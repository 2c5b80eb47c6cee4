#!/usr/bin/env bats
# Long sweeps: --resume and --shard lose nothing and repeat nothing.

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
