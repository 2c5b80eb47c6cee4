#!/usr/bin/env bats
# examples/slurm/ and `--shard auto`, on the Slurm that ./cluster starts: `make check-slurm`.

load ../cli/common

setup() {
    [[ -n ${KS_CLUSTER:-} ]] || skip "run by tests/slurm/cluster alone"
    rm -f "$KS_CLUSTER"/*.env
    mkdir "$BATS_TEST_TMPDIR/some where"
    cd "$BATS_TEST_TMPDIR/some where" || return
    export KSWEEP_PLUGIN_PATH=$BUILD/tests/backends
    recipes=$SOURCE/examples/slurm
    printf '%s\n' '[defaults]' 'backend = faulty' 'repeat = 5' 'scale_repeat = no' \
        'elements = 100..400 +100' '[saxpy]' '[reduce]' >in.ini
}

identities() {
    cells "$1" experiment case round status | sort
}

whole_run() {
    runner in.ini -q -o - >whole.csv || true
    identities whole.csv
}

has_ended() {
    [[ -z $(squeue --noheader --jobs "$1") ]]
}

# exit_of JOB: waits for the job to end, and prints its exit code.
exit_of() {
    eventually has_ended "$1" || eventually has_ended "$1" || return
    scontrol show job "$1" | sed -n 's/.* ExitCode=\([0-9]*\):0.*/\1/p'
}

split_sweep() {
    exit_of "$("$recipes/split-sweep.sh" "$1" in.ini out)"
}

every_node() {
    job=$(sbatch --parsable --nodes=3 "$recipes/every-node.sbatch" in.ini "$@")
    code=$(exit_of "$job")
    cat "slurm-$job.out"
    cd "every-node-$job" || return
}

@test "an array, merged, holds exactly the rows of one whole run" {
    equal "$(split_sweep 4)" 0
    equal "$(identities out/merged.csv)" "$(whole_run)"
    equal "$(cells out/merged.csv shard | sort -u | paste -sd ,)" '1 of 4,2 of 4,3 of 4,4 of 4'
}

@test "a shard that is cancelled stops the merge, and a second submission runs only what is missing" {
    echo 'export FAULTY=slow' | tee "$KS_CLUSTER"/node{1,2,3}.env
    sed -i 's/^repeat = .*/repeat = 100/' in.ini
    merge=$("$recipes/split-sweep.sh" 1 in.ini out)
    eventually grep -qs ,ok, out/shard-1.csv
    scancel --name=ksweep-shard
    equal "$(exit_of "$merge")" 2
    contains "$(<out/merge.log)" 'Unfinished shards: 1.'
    [[ ! -e out/merged.csv ]]

    cp out/shard-1.csv before.csv
    rm "$KS_CLUSTER"/*.env
    equal "$(split_sweep 1)" 0
    equal "$(identities out/merged.csv)" "$(whole_run)"
    cmp -n "$(wc -c <before.csv)" before.csv out/merged.csv
}

@test "a failed case is merged and fails the merging job, and an empty shard does not" {
    printf '%s\n' '[fill]' 'backend = faulty' 'faulty.fault = idle, none' 'elements = 9' >in.ini
    equal "$(split_sweep 2)" 1
    equal "$(cells out/merged.csv status | sort | paste -sd ' ')" 'ok wrong'
}

@test "a bad file or a bad count submits nothing" {
    run -2 "$recipes/split-sweep.sh" 0 in.ini out
    contains "$output" usage
    echo 'dtpye = f32' >>in.ini
    run -2 "$recipes/split-sweep.sh" 2 in.ini out
    contains "$output" 'in.ini:8'
    equal "$(squeue --noheader)" ''
}

@test "every node runs the experiment, and the slow one is named first" {
    echo 'export FAULTY=slow' >"$KS_CLUSTER/node2.env"
    every_node --set elements=100 --set repeat=20
    equal "$code" 1
    equal "$(cells all.csv host status | sort | uniq -c | xargs)" '20 node1|ok 20 node2|ok 20 node3|ok'
    equal "$(grep -o 'node[123]' hosts.txt | head -n 1)" node2
}

@test "a node whose device does not open stops no other, and fails the job" {
    echo 'export FAULTY=crash_on_open' >"$KS_CLUSTER/node1.env"
    echo 'export FAULTY=slow' | tee "$KS_CLUSTER"/node{2,3}.env
    every_node --section saxpy --set elements=100 --set repeat=100
    equal "$code" 1
    equal "$(cells all.csv host status | sort | uniq -c | xargs)" '10 node1|crashed 10 node2|ok 10 node3|ok'
    grep -q 'node1.*broken\|broken.*node1' hosts.txt
}

@test "under srun, --shard auto gives each task its part; a batch script alone is refused" {
    srun --ntasks=3 --mem=100 --wait=0 runner in.ini -q --shard auto -o '%s.csv'
    runner merge 1.csv 2.csv 3.csv -o merged.csv
    equal "$(identities merged.csv)" "$(whole_run)"

    equal "$(exit_of "$(sbatch --parsable --ntasks=2 -o log --wrap 'runner in.ini --shard auto')")" 2
    contains "$(<log)" 'neither srun nor an MPI launcher'
}
