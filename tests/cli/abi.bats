#!/usr/bin/env bats
# What no later release may break: the backend ABI and its catalogue.
# Nothing in tests/frozen/ is ever edited to make these pass.

load common
load markdown

FROZEN=$SOURCE/tests/frozen
HEADERS=(abi-1 abi-0.2)

# against_frozen HEADER SOURCE OUTPUT
against_frozen() {
    cc -shared -fPIC -D_GNU_SOURCE -fopenmp -I"$FROZEN/$1" -MD -MF used "$2" -o "$3"
    grep -qF "frozen/$1/ksweep/backend.h" used
}

# layout PROGRAM.c FOLDER: what the program prints when it is compiled with the header in that folder.
layout() {
    cc -I"$2" "$1" -o layout && ./layout
}

@test "abi: every constant and member is where each release's header has it" {
    for header in "${HEADERS[@]}"; do
        python3 "$BATS_TEST_DIRNAME/layout.py" "$FROZEN/$header/ksweep/backend.h" >all.c
        layout all.c "$FROZEN/$header" >old
        layout all.c "$SOURCE/include" | diff old -

        # The list that was written for version 1 shows that layout.py overlooks nothing.
        layout "$FROZEN/layout.c" "$SOURCE/include" >listed
        contains "$(<listed)" 'ks_backend.evict_caches'
        equal "$(grep -vxFf old listed)" ''
    done
    contains "$(<old)" 'KS_LANGUAGE_C 3'
    contains "$(<old)" 'ks_backend.map'
}

@test "abi: a backend built against each release's header loads and runs" {
    for header in "${HEADERS[@]}"; do
        against_frozen "$header" "$SOURCE/examples/backend/example.c" example.so
        brief --set backend=./example.so --set workload=copy,saxpy,reduce,sort --set elements=1025 \
            --set example.threads=2 --set dtype=f32
        equal "$(column status)" 'ok ok ok skipped'
        holds 'backend == "example" and example_threads == 2 and device == "the host"'
    done
}

@test "abi: so does one with every optional function, on every workload" {
    for header in "${HEADERS[@]}"; do
        against_frozen "$header" "$SOURCE/tests/backends/faulty.c" faulty.so
        brief --set backend=./faulty.so --set elements=1025 --set cache=hot,cold \
            --set "workload=$(workloads | paste -sd ,)" 2>log
        holds 'status == "ok"'
        grep -q evicting log
    done
}

@test "abi: a backend of 0.2 runs kernel files" {
    against_frozen abi-0.2 "$FROZEN/abi-0.2/serial.c" serial.so
    brief --set backend=./serial.so --set elements=1001 --set dtype=f32,f64 \
        --set "workload=$FROZEN/kernels-0.2/sum.kernel,$FROZEN/kernels-0.2/spmv.kernel"
    equal "$(column backend workload status)" 'serial|sum|ok serial|sum|ok serial|spmv|ok serial|spmv|ok'
}

@test "abi: every backend exports one symbol" {
    for backend in "$BUILD"/backends/*.so; do
        equal "$(nm --dynamic --defined-only --format=just-symbols "$backend")" ksweep_backend
    done
}

workloads() {
    runner list workloads | sed -n 's/^\([a-z0-9_]*\): .*/\1/p'
}

@test "abi: the header's catalogue and docs/backends.md say what the workloads request" {
    for workload in $(workloads); do
        runner check "$BUILD/tests/backends/recorder.so" --workload "$workload" --set elements=300 \
            -q >/dev/null 2>"$workload.requests" || (($? == 3))
    done
    python3 "$BATS_TEST_DIRNAME/catalogue.py" "$SOURCE/include/ksweep/backend.h" ./*.requests >rows
    grep '^| `[a-z0-9_]*(' "$SOURCE/docs/backends.md" | diff - rows
}

@test "abi: no entry of a release's catalogue has changed, but for optional parameters" {
    entries() {
        grep -oE '^ \* \w+\((in|out|inout) [^)]*\)' "$1" | sed -E 's/[,;] \w+\?//g' | sort
    }
    local -A counts=([abi-1]=37 [abi-0.2]=40)
    for header in "${HEADERS[@]}"; do
        entries "$FROZEN/$header/ksweep/backend.h" >old
        equal "$(wc -l <old)" "${counts[$header]}"
        equal "$(entries "$SOURCE/include/ksweep/backend.h" | comm -13 - old)" ''
    done
}

@test "abi: the workload in the docs compiles" {
    # shellcheck disable=SC2016 # Markdown's fences
    blocks c "$SOURCE/docs/adding-a-workload.md" >workload.c
    cc -c -Wall -Wextra -Werror -I"$SOURCE" -I"$SOURCE/include" workload.c
    contains "$(nm workload.o)" ks_copy_sum
}
