#!/usr/bin/env bats
# The references and the inputs, held against the definitions by an independent program.

load common

# agrees ROWS ARGUMENT...: definitions.py accepts the dumps of a run, and has checked that many rows.
agrees() {
    brief --set backend=cpu-omp --set dtype=all --dump dump "${@:2}"
    equal "$(python3 "$BATS_TEST_DIRNAME/definitions.py" out.csv dump)" "$1"
}

@test "the streaming workloads are what their definitions say" {
    agrees 46 --set workload=fill,copy,scale,saxpy,reduce --set elements=1025 \
        --set op=add,min,max,and,or,xor
}

@test "stencil2d is what its definition says" {
    agrees 24 --set workload=stencil2d --set shape=21x43 --set mode=gather,scatter \
        --set layout=dense,sparse --set active=100,60
}

@test "the primitives are what their definitions say" {
    agrees 310 --set elements=1031 --set percent=7,100 \
        --set pattern=random,regular,sorted,reversed,wide \
        --set workload=scan_inclusive,scan_exclusive,copy_if,unique,reduce_by_key,lower_bounds,upper_bounds,sort,sort_by_key
}

@test "the dense fusion workloads are what their definitions say, eager and fused" {
    agrees 48 --set workload=chain,increments,repeated_fill,autodiff --set elements=1025 \
        --set schedule=eager,fused --set times=1,7
}

@test "one wrong element in any output of a fusion workload breaks its definition" {
    local place
    for place in chain/y chain/z increments/x repeated_fill/y autodiff/grad autodiff/b autodiff/loss; do
        agrees 1 --set "workload=${place%/*}" --set dtype=f32 --set elements=65
        truncate -s -4 "dump/1/${place#*/}.out.npy"
        printf '\x00\x00\x00\x3f' >>"dump/1/${place#*/}.out.npy" # 0.5, where every right value is whole
        run -1 python3 "$BATS_TEST_DIRNAME/definitions.py" out.csv dump
        contains "$output" "workload=${place%/*}"
    done
}

@test "inputs follow the seed, and nothing else" {
    input() {
        brief --set workload=saxpy --set elements=100 --dump dump "$@" >/dev/null
        cksum <dump/1/x.in.npy
    }
    first=$(input --set backend=cpu-omp)
    equal "$(input --set "backend=$BUILD/tests/backends/faulty.so")" "$first"
    [[ $(input --set backend=cpu-omp --set seed=2) != "$first" ]]
}

@test "the workloads that measure the machine are what their definitions say" {
    agrees 15 --set workload=fma,chase,transfer,launch --set elements=1025 --set times=1,7 \
        --set 'loads=1, 500' --set direction=to_device,from_device
}
