#!/usr/bin/env bats
# runner best.
load common
load gpu
load kernels
load results

# A=1 was lucky in the search. The finals show A=2 ahead, A=3 level with it and A=4 too noisy to tell.
write_search() {
    results run.csv 'source=aa best_of=A+Mode Z=7* '{'A=1 Mode=row times=8,12,12,12.1,12','A=2 Mode=col times=10,10,10,10.1,10',\
'A=3 Mode=row times=10,10.1,10.1,10.3,10.1','A=4 Mode=row times=10,7,14,9,13','A=5* Mode=row* times=35',\
'A=6 Mode=row times=wrong','A=7 Mode=row times=1,crashed','A=8 Mode=row times=crashed'} "$@"
}

@test "best: the table has the winner, its ties, its gain and the failures" {
    write_search
    run -0 runner best run.csv
    equal "$output" '[e] w
  f32 1 KiB on a
    fastest      10 us A=2 Mode=col (of 5)
    tie          +1.2% A=3 Mode=row
    unsure       +7.6% A=4 Mode=row
    and 2 more that are slower
    the fastest reaches 0.102 GB/s; 3.50x the speed of the default (35 us)
    3 of 8 were not ok: 1 wrong, 2 crashed'
    runner report run.csv -o page.html
    contains "$(cat page.html)" 'Fastest of 5: A=2, Mode=col, 1.2% ahead of the next. 1 other is shown to be within 5%. 1 other is within the noise.'
}

@test "best: the order of the rows and the style of the file make no difference" {
    write_search
    { head -n 1 run.csv; tail -n +2 run.csv | tac; } >reversed.csv
    runner merge run.csv -o semicolon.csv --csv-style semicolon
    for file in reversed.csv semicolon.csv; do
        equal "$(runner best "$file")" "$(runner best run.csv)"
    done
}

@test "best: a tunable that competed keeps its name when its column is moved" {
    results run.csv 'source=aa best_of=A+B B=1* '{'A=1* times=5','A=2 times=9'}
    python3 -c '
import csv, sys
csv.writer(sys.stdout).writerows(row[::-1] for row in csv.reader(open("run.csv")))' >moved.csv
    equal "$(runner best moved.csv --format flags)" '-DB=1 -DA=1'
}

@test "best: json has an object for each verdict with a winner" {
    write_search "experiment='\"é\\\\' best_of=a.way a.way="{'up times=3','down times=4'} 'experiment=none best_of=K K=1 times=error'
    runner best run.csv --format json | python3 -c '
import json, sys
first, second = json.load(sys.stdin)
expected = dict(experiment="e", workload="w", backend="a", dtype="f32", shape="", median_us=10, best={"A": 2, "Mode": "col"})
assert expected.items() <= first.items(), first
assert (second["experiment"], second["best"]) == ("\"é\\\\", {"a.way": "up"}), second'
}

@test "best: a header and flags give every tunable to the user's own build" {
    results run.csv "workload='*/x' device='??/ \\' source=aa best_of=A+a.size Z=-7* "{'A=1 a.size=8 times=20','A=2 a.size=16'}
    runner best run.csv --format header >best.h
    echo '_Static_assert(A == 2 && Z == -7 && KS_BEST_A_SIZE == 16, "");' >use.c
    cc -std=c11 -Wall -Werror -fsyntax-only -include best.h use.c
    equal "$(runner best run.csv --format flags)" '-DA=2 -DZ=-7 -DKS_BEST_A_SIZE=16'

    results run.csv "source=aa A='\$(reboot)'"
    for format in header flags; do
        run -2 runner best run.csv --format "$format"
        contains "$output" 'cannot be a macro'
    done
}

@test "best: header and flags say how to choose among verdicts" {
    results run.csv 'source=aa best_of=A backend='{a,b}' side=l A=1 times=5' 'source=aa best_of=A backend='{a,b}' side='{l,r}' A=2'
    run -2 runner best run.csv --format flags
    contains "$output" 'there are 4; choose one, as with --where backend=a --where side=l'
    equal "$(runner best run.csv --format flags --where backend=a --where side=l)" '-DA=1 -Dside=l'
    equal "$(runner best run.csv --format flags --where 'Backend = B' --where side=r --where size=1KiB)" '-DA=2 -Dside=r'
    run -2 runner best run.csv --where backend=c
    contains "$output" 'no verdict has backend=c'
}

@test "best: what it cannot use is refused" {
    results run.csv 'mode='{a,b}
    run -2 runner best run.csv
    contains "$output" 'run.csv has no rows with best_of or tunables'
    run -2 runner best run.csv --format yaml
    contains "$output" "not 'yaml'"
    run -2 runner best
    contains "$output" 'best needs a file'
}

@test "best: a faster configuration that the finals have not met wins" {
    write_search 'source=aa best_of=A+Mode Z=7* A=9 Mode=row times=4'
    equal "$(runner best run.csv --format flags)" '-DA=9 -DMode=row -DZ=7'
}

@test "best: a verdict without a winner is named beside the macros of another" {
    results run.csv 'source=aa best_of=A A=1 dtype='{f32,'f64 times=error'}
    run -0 runner best run.csv --format flags
    equal "$output" $'warning: no configuration was ok for f64 1 KiB on a\n-DA=1'
}

@test "best: names and values are the kernel file's, whatever a spreadsheet did to their columns" {
    SECTIONS=$'[tunables]\nEPS = 1.0, 2.50\nFast = true\nMASK = 9007199254740993\nPART = 1-2' \
        write_c "$EACH y[i] = x[i];"
    on_cpu k.kernel --set EPS=all

    local winner flags='-DFast=true -DMASK=9007199254740993 -DPART=1-2'
    for winner in 1.0 2.50; do
        python3 -c '
import csv, sys
rows = list(csv.DictReader(open("out.csv", newline="")))
for row in rows:
    row.update(median_us=1 if row["EPS"] == sys.argv[1] else 9, EPS="%g" % float(row["EPS"]),
               Fast="TRUE", MASK="9.0072E+15", PART="02-Jan")
for name, dropped in ("saved.csv", ()), ("narrow.csv", ("EPS", "Fast")):
    keys = [key for key in rows[0] if key not in dropped]
    csv.writer(open(name, "w", newline="")).writerows(
        [[key.lower() for key in keys]] + [[row[key] for key in keys] for row in rows])' "$winner"
        equal "$(runner best saved.csv --format flags)" "-DEPS=$winner $flags"
        equal "$(runner best narrow.csv --format flags --where Fast=true)" "-DEPS=$winner $flags"
    done
    contains "$(runner best saved.csv --format json)" '"MASK": 9007199254740993'

    runner merge saved.csv -o merged.csv
    equal "$(cells merged.csv eps fast mask part | xargs)" '1.0|true|9007199254740993|1-2 2.50|true|9007199254740993|1-2'
    runner compare saved.csv --by EPS --baseline 1.0 -o pairs.csv
    equal "$(cells pairs.csv old new eps part)" '1.0|2.50|2.50|1-2'
    contains "$(runner report saved.csv -o report.json && cat report.json)" '"fast": "true"'
}

@test "best: rows that list no defaults take a name from case or best_of, and not from the header" {
    results run.csv 'source=aa best_of=Eps+Pad Pad=0* '{'Eps=1* times=9','Eps=2.50 times=1'}
    sed -i '1s/Eps/EPS/; 1s/Pad/pad/; s/,2\.50,/,2.5,/' run.csv
    equal "$(runner best run.csv --format flags)" '-DEps=2.50 -DPad=0'
}
