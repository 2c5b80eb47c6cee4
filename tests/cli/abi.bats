#!/usr/bin/env bats
# What no later release may break: the backend ABI and its catalogue.
# Nothing in tests/frozen/ is ever edited to make these pass.

load common
load markdown

FROZEN=$SOURCE/tests/frozen

# against_frozen SOURCE OUTPUT
against_frozen() {
    cc -shared -fPIC -D_GNU_SOURCE -fopenmp -I"$FROZEN/abi-1" -MD -MF used "$1" -o "$2"
    grep -qF "frozen/abi-1/ksweep/backend.h" used
}

@test "abi: every constant and member is where version 1 has it" {
    cc -I"$FROZEN/abi-1" "$FROZEN/layout.c" -o old
    cc -I"$SOURCE/include" "$FROZEN/layout.c" -o new
    equal "$(./new)" "$(./old)"
    contains "$(./new)" 'ks_backend.evict_caches'
}

@test "abi: a backend built against the header of version 1 loads and runs" {
    against_frozen "$SOURCE/examples/backend/example.c" example.so
    brief --set backend=./example.so --set workload=copy,saxpy,reduce,sort --set elements=1025 \
        --set example.threads=2 --set dtype=f32
    equal "$(column status)" 'ok ok ok skipped'
    holds 'backend == "example" and example_threads == 2 and device == "the host"'
}

@test "abi: so does one with every optional function, on every workload" {
    against_frozen "$SOURCE/tests/backends/faulty.c" faulty.so
    brief --set backend=./faulty.so --set elements=1025 --set cache=hot,cold \
        --set "workload=$(workloads | paste -sd ,)" 2>log
    holds 'status == "ok"'
    grep -q evicting log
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

@test "abi: no entry of version 1's catalogue has changed, but for optional parameters" {
    entries() {
        grep -oE '^ \* \w+\((in|out|inout) [^)]*\)' "$1" | sed -E 's/[,;] \w+\?//g' | sort
    }
    entries "$FROZEN/abi-1/ksweep/backend.h" >old
    equal "$(wc -l <old)" 37
    equal "$(entries "$SOURCE/include/ksweep/backend.h" | comm -13 - old)" ''
}

@test "abi: the workload in the docs compiles" {
    # shellcheck disable=SC2016 # Markdown's fences
    blocks c "$SOURCE/docs/adding-a-workload.md" >workload.c
    cc -c -Wall -Wextra -Werror -I"$SOURCE" -I"$SOURCE/include" workload.c
    contains "$(nm workload.o)" ks_copy_sum
}
