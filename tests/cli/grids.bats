#!/usr/bin/env bats
# fill2d and the sparse workloads on cpu-omp, and what their rows say.
load common
load gpu

GRIDS=(--workload fill2d --workload 'sparse_*' --workload deep_hierarchy --workload multires)

@test "grids: cpu-omp verifies under each instruction set" {
    run -0 runner check cpu-omp "${GRIDS[@]}" --set cpu-omp.isa=portable,avx2,avx512 --set dtype=f32,f64
}

@test "grids: cpu-omp verifies with streaming stores and more threads than leaves" {
    run -0 runner check cpu-omp "${GRIDS[@]}" --set cpu-omp.stores=streaming --set cpu-omp.threads=5 \
        --set dtype=f32,i64 --set levels=3 --set active=40
    contains "$output" "0 failed, 0 declined"
}

@test "grids: eager launches every step, and each schedule counts its own bytes" {
    measure --set backend=cpu-omp --set workload=sparse_stencil_reduce,deep_hierarchy,multires \
        --set schedule=eager,fused --set elements=4096
    equal "$(cells rows.csv workload schedule status launches bytes_moved)" "\
sparse_stencil_reduce|eager|ok|15|81920
sparse_stencil_reduce|fused|ok|4|24576
deep_hierarchy|eager|ok|45|122880
deep_hierarchy|fused|ok|9|24576
multires|eager|ok|27|43008
multires|fused|ok|20|22528"

    # Two blocks are active: the first, and the last, which has only 8x8 cells inside the grid.
    measure --set backend=cpu-omp --set workload=sparse_saxpy --set schedule=eager,fused \
        --set shape=40x104
    equal "$(cells rows.csv status launches bytes_moved | xargs)" "ok|15|87040 ok|3|8704"
}

@test "grids: fill2d activates a sparse grid, generates its list, and counts only its cells" {
    measure --set backend=cpu-omp --set workload=fill2d --set shape=9x11 --set order=storage,list \
        --set layout=flat,blocked,sparse
    equal "$(cells rows.csv layout order status launches bytes_moved | grep '|ok|' | sort)" "\
blocked|list|ok|2|396
blocked|storage|ok|1|396
flat|storage|ok|1|396
sparse|list|ok|4|396
sparse|storage|ok|3|396"
}

@test "grids: an order that needs blocks is refused for the flat layout alone" {
    run -2 measure --set backend=cpu-omp --set workload=fill2d --set order=list
    contains "$output" "order = blocks and list take layout = blocked or sparse"
}

@test "grids: a size covers pools and tables, and buys more cells as fewer are active" {
    measure --set backend=cpu-omp --set workload=deep_hierarchy --set size=1MiB --set active=100,1
    local full thin
    read -r full thin <<<"$(cells rows.csv elements | xargs)"

    # Leaves of 8 cells take 32 bytes, and their tables a third as much again.
    ((full > 190000 && full <= 196608))
    ((thin > 50 * full))
}

@test "grids: memory follows the active cells" {
    measure --set backend=cpu-omp --set workload=deep_hierarchy --set elements=2^22 --set active=100,1
    local full thin
    read -r full thin <<<"$(cells rows.csv size_bytes | xargs)"
    ((thin * 20 < full))
}

@test "grids: the smallest size keeps one leaf, and a huge grid is skipped" {
    measure --set backend=cpu-omp --set workload=sparse_stencil_reduce,sparse_saxpy,deep_hierarchy,multires \
        --set size=4
    equal "$(cells rows.csv status elements | xargs)" "ok|1024 ok|1024 ok|8 ok|16"

    run -3 measure --set backend=cpu-omp --set workload=sparse_stencil_reduce,deep_hierarchy,multires \
        --set elements=2^50
}
