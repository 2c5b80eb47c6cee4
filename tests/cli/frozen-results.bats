#!/usr/bin/env bats
# The result files of each release, in both styles, are read whole by every command that reads one.
# Nothing in tests/frozen/ is ever edited to make these pass.

load common

FROZEN=$SOURCE/tests/frozen
LATER=$FROZEN/results-0.2

# Each of these has a sweep.ini of the same cases, and two runs of it: plain.csv and semicolon.csv.
RELEASES=("$FROZEN/results-0.1" "$LATER")

# keeps OLD NEW: NEW has the rows of OLD and no other, with every cell. It may have more columns.
keeps() {
    python3 -c '
import csv, sys
def read(path):
    text = open(path, newline="", encoding="utf-8-sig").read()
    return list(csv.DictReader(text.splitlines(), delimiter=text[len("experiment")]))
old, new = map(read, sys.argv[1:])
assert len(old) == len(open(sys.argv[1], "rb").readlines()) - 1 > 0, len(old)
assert old == [{name: row[name] for name in old[0]} for row in new]' "$@"
}

# pairs OLD NEW: how many cases `compare` finds with each number of rounds, as `2 0|0 6 3|3`.
pairs() {
    runner compare "$1" "$2" -o out.csv --force >/dev/null || (($? == 1)) || return
    cells out.csv old_rounds new_rounds | sort | uniq -c | xargs
}

# reports FILE TEXT...
reports() {
    local text
    runner report "$1" -o report.html --force
    for text in "${@:2}"; do
        grep -qF "$text" report.html
    done
}

# resumes STATUS EXPERIMENT FILE OPTION...: nothing is missing from the file, and no cell changes.
resumes() {
    cat "$3" >out.csv
    KSWEEP_PLUGIN_PATH=$BUILD/tests/backends run "-$1" runner "$2" -q -o out.csv --resume "${@:4}"
    keeps "$3" out.csv
}

@test "frozen results: merge keeps every cell, also by way of the other style" {
    for file in "$FROZEN"/results-*/*.csv; do
        [[ $file != */samples.csv ]] || continue
        own=plain other=semicolon
        [[ $file != *semicolon.csv ]] || own=semicolon other=plain
        runner merge "$file" --csv-style "$other" -o between.csv --force
        runner merge between.csv --csv-style "$own" -o back.csv --force
        keeps "$file" back.csv
    done
}

@test "frozen results: shards merge into the whole sweep, and a missing one is noticed" {
    runner merge "$LATER"/shard-{1,2}.csv -o whole.csv 2>warnings
    equal "$(<warnings)" ''
    equal "$(pairs "$LATER/plain.csv" whole.csv)" '2 0|0 6 3|3'

    run runner merge "$LATER/shard-1.csv" -o half.csv
    contains "$output" 'shard 2 of 2 is missing'
}

@test "frozen results: compare pairs every case, and reads the times" {
    local -A times=([results-0.1]='5.028|4.632' [results-0.2]='2.1335|2.338')
    for release in "${RELEASES[@]}"; do
        equal "$(pairs "$release/plain.csv" "$release/semicolon.csv")" '2 0|0 6 3|3'
        equal "$(cells out.csv case old_us new_us | sed -n 's/.*stencil3d.*|\(.*|.*\)/\1/p')" "${times[${release##*/}]}"
    done

    equal "$(pairs "$LATER"/kernels-{plain,semicolon}.csv)" '1 1|1 1 2|2 3 4|4'
    equal "$(pairs "$LATER"/{search,search}.csv)" '1 1|1 1 6|6 2 9|9'
    equal "$(pairs "$LATER"/{machine,machine}.csv)" '32 1|1'
}

@test "frozen results: today's run of the same file matches every case" {
    for release in "${RELEASES[@]}"; do
        KSWEEP_PLUGIN_PATH=$BUILD/tests/backends run -1 runner "$release/sweep.ini" -q -o new.csv --force --set rounds=1
        equal "$(pairs "$release/plain.csv" new.csv)" '2 0|0 6 3|1'
    done
}

@test "frozen results: best names the winner of each search" {
    contains "$(runner best "$LATER/search.csv")" '4.29 us tile=16x16x0 (of 4)'
    contains "$(runner best "$LATER/kernels-plain.csv")" '2.56 us MR=6 NV=2 (of 4)'
    contains "$(runner best "$LATER/kernels-semicolon.csv")" '2.57 us MR=6 NV=2 (of 4)'
}

@test "frozen results: a report has every experiment, and the failed and the skipped case" {
    for release in "${RELEASES[@]}"; do
        for style in plain semicolon; do
            reports "$release/$style.csv" '=sum, &quot;größer&quot;' stencil2d stencil3d 'y[0]: expected 2' field '8 cases'
        done
    done
}

@test "frozen results: a report has the tags, the searches, the roofline and the machine" {
    reports "$LATER/plain.csv" 'commit=31ca1f4'
    reports "$LATER/search.csv" '4 cases' 16x16x0
    reports "$LATER/machine.csv" '32 cases' latency bandwidth 'one core' peak transfer launch
    for style in plain semicolon; do
        reports "$LATER/kernels-$style.csv" '5 cases' convolution matmul Roofline
    done
}

@test "frozen results: --resume finds nothing missing, and changes no cell" {
    for release in "${RELEASES[@]}"; do
        resumes 1 "$release/sweep.ini" "$release/plain.csv"
        resumes 1 "$release/sweep.ini" "$release/semicolon.csv"
    done
    resumes 1 "$LATER/sweep.ini" "$LATER/shard-1.csv" --shard 1/2
    resumes 0 "$LATER/sweep.ini" "$LATER/shard-2.csv" --shard 2/2
}

@test "frozen results: a finished search resumes with its samples" {
    cat "$LATER/samples.csv" >samples.csv
    resumes 0 "$LATER/search.ini" "$LATER/search.csv" --samples samples.csv
    keeps "$LATER/samples.csv" samples.csv
}

@test "frozen results: a kernel file's rows from 0.2 are kept whole, and --resume says why it refuses them" {
    for style in plain semicolon; do
        resumes 2 "$LATER/kernels.ini" "$LATER/kernels-$style.csv"
        contains "$output" 'is from ksweep 0.2, whose digest cannot tell'
    done

    sed -E 's/(source=[0-9a-f]{12})[0-9a-f]{4}/\1/' "$LATER/kernels-plain.csv" >new.csv
    contains "$(runner compare "$LATER/kernels-plain.csv" new.csv)" 'may have changed: ksweep 0.2'
}
