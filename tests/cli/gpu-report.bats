#!/usr/bin/env bats
# `make gpu-report`, and the budgets that it holds the kernels to.
load common
load gpu

report() {
    need_backend cuda
    python3 "$SOURCE/tests/cuda/gpu_report.py" --build "$BUILD" --cache "$(kernel_cache)" "$@"
}

# Other releases of NVRTC use other numbers of registers.
need_budgets() {
    use_stand_in
    compile_with_nvrtc --workload fill --set dtype=f32 --set container=array --set elements=1
    grep -q 'release 13\.0,' nvrtc/*.txt || skip "the budgets are for NVRTC 13.0"
    unset LD_LIBRARY_PATH
}

@test "gpu-report: every kernel keeps its budget on an H100" {
    need_budgets
    run -0 report --gpu H100
    contains "$output" "Every kernel is within its budget"
}

@test "gpu-report: every kernel keeps its budget on an A100" {
    slow
    need_budgets
    run -0 report --gpu A100
}

@test "gpu-report: stencil3d launches in blocks of 1024, with no spill" {
    need_budgets
    run -0 report --gpu H100 --set report.work_group=1024 --set policy=auto,collapse2,collapse3 stencil3d
    equal "$(grep -cE ':march +f(32|64) +1024 ' <<<"$output")" 2
    [[ $output != *declined* ]]
}

@test "gpu-report: a row has the compiler's figures, and the occupancy and waves that follow" {
    need_budgets
    run -0 report --gpu H100 --set dtype=f32 saxpy

    # 2^24 floats are 4096 blocks of 256 threads with four packs each, and 132 x 8 run at once.
    equal "$(grep :saxpy <<<"$output" | xargs)" \
        "streaming/elementwise:saxpy f32 256 32 0 0 100% 3.88 10x128 2x32 5x128 1x32"
}

@test "gpu-report: each kind of breach is named, and fails it" {
    need_budgets
    echo 'streaming/elementwise:scale 16 6 6 1' >tight.txt
    run -1 report --gpu H100 --set dtype=f32 --budgets tight.txt scale saxpy

    contains "$output" "scale on f32 takes 37 registers"
    contains "$output" "has only 5 wide loads"
    contains "$output" "has only 5 wide stores"
    contains "$output" "runs in 5.17 waves"
    contains "$output" "saxpy on f32 has no budget"
}

@test "gpu-report: the sort takes each vote with one test of its bit" {
    compile_with_nvrtc --workload sort --set cuda.library=none --set dtype=u32 --set elements=99
    local scatter
    scatter=$(grep -l 'entry scatter' nvrtc/*.txt)

    # Sixteen keys with eight bits each make 128 votes.
    equal "$(grep -c 'vote.sync.ballot.*@!set not' "$scatter")" 128
    equal "$(grep -c 'vote.sync' "$scatter")" 128
}
