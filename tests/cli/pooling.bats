#!/usr/bin/env bats
# No row is counted twice, or pooled with rows of another kind, without a warning.
# shellcheck disable=SC2154 # `run --separate-stderr` sets stderr
load common
load results

LATER=started=2024-05-07T00:00:00Z

# winners FILE...: the median and the device of each verdict.
winners() {
    runner best "$@" --format json 2>/dev/null | python3 -c '
import json, sys
print(*("%g/%s" % (item["median_us"], item["device"]) for item in json.load(sys.stdin)))'
}

# resave FILE FORMAT: prints the file as a spreadsheet would save it, with other dates and with its numbers
# in that format.
resave() {
    python3 -c '
import csv, sys
rows = list(csv.DictReader(open(sys.argv[1], newline="")))
writer = csv.DictWriter(sys.stdout, rows[0])
writer.writeheader()
for row in rows:
    figures = [name for name in row if name.endswith(("_us", "_per_s")) and row[name]]
    row |= {name: format(float(row[name]), sys.argv[2]) for name in figures}
    writer.writerow(row | {"started": "5/6/2024 7:08"})' "$@"
}

# merge_notes FILE...: the warnings of a merge into all.csv.
merge_notes() {
    { runner merge "$@" -o all.csv --force >/dev/null || echo failed; } 2>&1 | sed 's/^runner: warning: //'
}

# shards FIRST SECOND: prints the warnings from merging two shards, whose cases have these extra words.
shards() {
    results 1.csv "size=1 shard='1 of 2' $1"
    results 2.csv "size=2 shard='2 of 2' $2"
    merge_notes 1.csv 2.csv
}

@test "pooling: two devices under one host and index each get their own verdict" {
    results run.csv 'best_of=A '{'A=1 device=Old times=30,30','A=2 device=Old times=40,40'} \
        'best_of=A '{'A=1 device=New times=20,20','A=2 device=New times=10,10'}
    equal "$(winners run.csv)" '30/Old 10/New'
    equal "$(winners run.csv --where device=New)" '10/New'
    run -0 --separate-stderr runner best run.csv
    contains "$output" 'on a of node1 (Old)'
    contains "$output" 'on a of node1 (New)'
    equal "$stderr" "runner: warning: a:0 on node1 is more than one device: 'Old' and 'New'; their rounds are kept apart"
    run -2 runner best run.csv --format flags
    contains "$output" 'as with --where device=Old'

    results apart.csv 'best_of=A '{'A=1 device=Old times=30','A=2 device=New times=10'}
    equal "$(winners apart.csv)" '30/Old 10/New'
}

@test "pooling: another host, backend or index may be another device" {
    results run.csv 'device=Old' 'device=New host=node2' 'device=New backend=b' \
        'device=New size=2 device_index=1'
    equal "$(merge_notes run.csv)" ''
}

@test "pooling: two devices under one host and index each get their own card" {
    results run.csv 'workload=launch '{'device=Old times=30','device=New times=10'}
    runner report run.csv -o page.html
    contains "$(cat page.html)" 'a on node1: Old'
    contains "$(cat page.html)" 'a on node1: New'
}

@test "pooling: only the latest build counts, in any order of the files" {
    results old.csv 'best_of=A A=1 backend_build=aa times=30,30,30'
    results new.csv "best_of=A A=1 backend_build=bb times=10 $LATER"
    equal "$(winners old.csv new.csv)" '10/Some CPU'
    equal "$(winners new.csv old.csv)" '10/Some CPU'
    run -0 --separate-stderr runner best old.csv new.csv
    contains "$stderr" '1 case has rounds from different builds of a backend, and only those of the latest count'

    resave old.csv .2f >copy.csv
    equal "$(winners new.csv old.csv copy.csv)" '10/Some CPU'

    results other.csv "best_of=A A=2 backend_build=bb $LATER"
    run -0 --separate-stderr runner best old.csv other.csv
    equal "$stderr" 'runner: warning: the cases of a on node1 come from different builds of it'
}

@test "pooling: where a date cannot be read, the version given last counts" {
    for key in backend_build source; do
        results old.csv "best_of=A A=1 $key=aa times=30"
        results new.csv "best_of=A A=1 $key=bb times=10 started='06.06.2024 07:08'"
        equal "$(winners old.csv new.csv)" '10/Some CPU'
        equal "$(winners new.csv old.csv)" '30/Some CPU'
        run -0 --separate-stderr runner best old.csv new.csv
        contains "$stderr" 'their dates cannot be read, so only those of the one given last count'
        [[ $stderr != *latest* ]]
    done
}

@test "pooling: rounds with different settings all count, with one warning" {
    results one.csv 'best_of=A A=1 times=10'
    results two.csv "best_of=A A=1 times=20 settings='repeat=50 seed=7' $LATER"
    equal "$(winners one.csv two.csv)" '15/Some CPU'
    run -0 --separate-stderr runner best one.csv two.csv
    equal "$stderr" "runner: warning: 1 case has rounds with different settings, and all of them count: [e] has 'repeat=auto seed=1' and 'repeat=50 seed=7'"

    results shards.csv "best_of=A A=1 "{"shard='1 of 2'","shard='2 of 2' times=20 settings=seed=7"}
    run -0 --separate-stderr runner best shards.csv
    equal "$(grep -c settings <<<"$stderr")" 1
    contains "$stderr" 'shards 1 and 2 of 2 differ in the settings'
}

@test "pooling: rounds that name no build count with a single known one" {
    results early.csv 'best_of=A A=1 times=30,31 started=2024-01-01T00:00:00Z'
    results old.csv 'best_of=A A=1 backend_build=aa times=20'
    results new.csv "best_of=A A=1 backend_build=bb times=10 $LATER"
    equal "$(winners early.csv old.csv)" '30/Some CPU'
    run -0 --separate-stderr runner best early.csv old.csv
    equal "$stderr" ''
    equal "$(winners early.csv old.csv new.csv)" '10/Some CPU'
}

@test "pooling: a copy with other dates or fewer digits counts once, and the original stays" {
    results run.csv 'best_of=A A=1 times=12345.678,2.34567' 'best_of=A A=2 times=crashed'
    runner merge run.csv -o expected.csv
    for format in .6f .2f .1f .2E; do
        resave run.csv "$format" >"copy$format.csv"
        run -0 --separate-stderr runner merge "copy$format.csv" run.csv -o all.csv --force
        equal "$output" 'Merged 3 rows from 2 files into all.csv; dropped 0 identical and 3 respelled.'
        equal "$stderr" "runner: warning: 2 rows are copies of others, and each measurement counts once; the first is row 2 of copy$format.csv"
        cmp all.csv expected.csv
    done
    runner merge copy*.csv run.csv -o all.csv --force
    cmp all.csv expected.csv

    results first.csv 'best_of=A A=1 times=10.123'
    results second.csv "best_of=A A=1 times=20,30 $LATER"
    resave first.csv .1f >copy.csv
    equal "$(winners copy.csv first.csv second.csv)" '20/Some CPU'
}

@test "pooling: two runs both count, even with one median" {
    results one.csv 'times=10,crashed first_us=31.5'
    results two.csv "times=10,crashed first_us=31.7 $LATER"
    equal "$(merge_notes one.csv two.csv)" ''
    equal "$(cells all.csv status | xargs)" 'ok crashed ok crashed'

    printf '%s\n' experiment,case,status,median_us,started \
        e,size=1,ok,10,2024-05-0{6,7}T00:00:00Z e,size=1,ok,10.2,2024-05-06T00:00:00Z >bare.csv
    equal "$(merge_notes bare.csv)" ''
    equal "$(cells all.csv median_us | xargs)" '10 10 10.2'
}

@test "pooling: a shard that is given twice is named" {
    equal "$(shards '' '')" ''
    contains "$(merge_notes 1.csv 2.csv 1.csv)" 'shard 1 of 2 is given twice: row 2 of 1.csv has the case and round of row 2 of 1.csv'

    results again.csv "size=2 shard='2 of 2' host=node2 times=11"
    equal "$(merge_notes 1.csv 2.csv again.csv)" 'shard 2 of 2 is given twice: row 2 of again.csv has the case and round of row 2 of 2.csv'
    mv all.csv merged.csv
    contains "$(merge_notes merged.csv)" 'shard 2 of 2 is given twice: row 4 of merged.csv'
}

@test "pooling: shards of different counts, plans or settings are named" {
    contains "$(shards '' "shard='1 of 1'")" 'shards of 1 are mixed with shards of 2'
    equal "$(shards '' 'size=1 times=11')" 'shards 1 and 2 of 2 both have [e] workload=w dtype=f32 size=1, so they come from different plans'
    equal "$(shards '' 'settings=seed=2 workload=v')" 'shards 1 and 2 of 2 differ in the settings of [e], so they come from different plans'
    contains "$(shards '' 'backend=b')" 'differ in the backends of [e]'
    contains "$(shards 'source=aa' 'source=bb')" 'differ in the sources of [e]'
    contains "$(shards '' 'a.threads=2')" 'differ in the variants of [e]'
    contains "$(shards 'mode=gather' 'mode=scatter')" 'differ in the parameters of [e]'
    contains "$(shards '' 'times=10,11')" 'differ in the rounds of [e]'
    contains "$(shards '' "shard='1 of 2'")" '1.csv and 2.csv are both shard 1 of 2, with different cases'
}

# part K/N FLAG...: runs that shard of a plan of four groups into K.csv.
part() {
    need_backend cpu-omp
    printf '%s\n' '[e]' 'workload = fill' 'backend = cpu-omp' 'repeat = 1' 'scale_repeat = no' \
        'warmup = 0' 'elements = 100, 200, 300, 400' 'cpu-omp.threads = 1' >in.ini
    runner in.ini -q -o %s.csv --shard "$@" >/dev/null
}

@test "pooling: shards record their plan, and those of another are named" {
    part 1/2
    [[ $(cells 1.csv shard_plan | sort -u) =~ ^[a-f][0-9a-f]{7}\ of\ 4$ ]]
    for change in workload=saxpy dtype=f64 elements=100,500,600,400; do
        part 2/2 --force --set "$change"
        equal "$(merge_notes 1.csv 2.csv)" 'row 2 of 1.csv and row 2 of 2.csv come from shards of different plans, whose experiments, workloads, dtypes or sizes differ'
    done
    part 2/2 --force --set cpu-omp.threads=2 --set rounds=2
    equal "$(cells 2.csv shard_plan | sort -u)" "$(cells 1.csv shard_plan | sort -u)"
}

@test "pooling: shards that are resumed with a further size are of one plan" {
    for shard in 1 2; do
        part "$shard/2"
        part "$shard/2" --resume --set elements=100,200,300,400,500
    done
    equal "$(merge_notes 1.csv 2.csv)" ''
    equal "$(cells all.csv shard_plan | cut -d ' ' -f 2- | uniq -c | xargs)" '5 of 5'
}

@test "pooling: a shard that had nothing to do is not missing, and hides no other" {
    for shard in 1 2 3 4 5; do
        part "$shard/5"
    done
    runner merge [1-5].csv -o merged.csv
    equal "$(merge_notes merged.csv)" ''
    equal "$(merge_notes 1.csv 2.csv 3.csv 5.csv)" 'shard 4 of 5 is missing'
}

@test "pooling: what one plan may give its shards raises no doubt" {
    equal "$(shards 'tile=8x8' 'tile=16x16 host=node2 device=Other')" ''
    equal "$(shards 'best_of=A A=x times=1,2,3' 'best_of=A A=y a.threads=2')" ''
    equal "$(shards '' 'experiment=f settings=seed=2 backend=b times=1,2')" ''

    need_backend cpu-omp
    printf '%s\n' '[defaults]' 'backend = cpu-omp' 'repeat = 1' 'scale_repeat = no' 'warmup = 0' \
        'elements = 100, 200, 300' 'cpu-omp.threads = 1' '[reduce]' 'dtype = f32, i32' \
        'op = add, max' '[copy]' >in.ini
    for rounds in 1 2; do
        for shard in 1 2 3; do
            runner in.ini -q --resume -o 'real/%s.csv' --set "rounds=$rounds" --shard "$shard/3"
        done
        equal "$(merge_notes real/*.csv)" ''
    done
}
