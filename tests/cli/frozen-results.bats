#!/usr/bin/env bats
# Result files of version 0.1, in both styles, are read whole by every command that reads one.
# Nothing in tests/frozen/ is ever edited to make these pass.

load common

FROZEN=$SOURCE/tests/frozen/results-0.1

# keeps OLD NEW: NEW has the rows of OLD and no other, with every cell. It may have more columns.
keeps() {
    python3 -c '
import csv, sys
def read(path):
    text = open(path, newline="", encoding="utf-8-sig").read()
    return list(csv.DictReader(text.splitlines(), delimiter=text[len("experiment")]))
old, new = map(read, sys.argv[1:])
assert len(old) == 24, len(old)
assert old == [{name: row[name] for name in old[0]} for row in new]' "$@"
}

@test "frozen results: merge keeps every cell, also by way of the other style" {
    for styles in 'plain semicolon' 'semicolon plain'; do
        read -r own other <<<"$styles"
        runner merge "$FROZEN/$own.csv" --csv-style "$other" -o between.csv --force
        runner merge between.csv --csv-style "$own" -o back.csv --force
        keeps "$FROZEN/$own.csv" back.csv
    done
}

@test "frozen results: compare pairs every case, and reads the times" {
    run --separate-stderr runner compare "$FROZEN/plain.csv" "$FROZEN/semicolon.csv" -o out.csv
    ((status < 2))
    equal "$(cells out.csv old_rounds new_rounds | sort | uniq -c | xargs)" '2 0|0 6 3|3'
    equal "$(cells out.csv case old_us new_us | sed -n 's/.*stencil3d.*|\(.*|.*\)/\1/p')" '5.028|4.632'
}

@test "frozen results: today's run of the same file matches every case" {
    KSWEEP_PLUGIN_PATH=$BUILD/tests/backends run -1 runner "$FROZEN/sweep.ini" -q -o new.csv --set rounds=1
    run runner compare "$FROZEN/plain.csv" new.csv -o out.csv
    equal "$(cells out.csv old_rounds new_rounds | sort | uniq -c | xargs)" '2 0|0 6 3|1'
}

@test "frozen results: a report has every experiment, and the failed and the skipped case" {
    for style in plain semicolon; do
        runner report "$FROZEN/$style.csv" -o "$style.html"
        for text in '=sum, &quot;größer&quot;' stencil2d stencil3d 'y[0]: expected 2' field '8 cases'; do
            grep -qF "$text" "$style.html"
        done
    done
}

@test "frozen results: --resume finds nothing missing, and changes no cell" {
    for style in plain semicolon; do
        cat "$FROZEN/$style.csv" >out.csv
        KSWEEP_PLUGIN_PATH=$BUILD/tests/backends run -1 runner "$FROZEN/sweep.ini" -q -o out.csv --resume
        keeps "$FROZEN/$style.csv" out.csv
    done
}
