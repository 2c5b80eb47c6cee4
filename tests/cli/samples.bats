#!/usr/bin/env bats
# --samples: a row for each timed sample.
load common

export KSWEEP_PLUGIN_PATH=$BUILD/tests/backends

# sampled ARGUMENT...: a small saxpy into out.csv and s.csv, of 23 runs.
sampled() {
    runner run -q -o out.csv --samples s.csv --set workload=saxpy --set elements=1000 --set backend=faulty \
        --set repeat=23 --set scale_repeat=no --set warmup=0 "$@"
}

# agree [DELIMITER]: s.csv has the samples of each ok row of out.csv, once, and no others.
agree() {
    python3 -c '
import collections, csv, math, statistics, sys
def read(path):
    return list(csv.DictReader(open(path, newline="", encoding="utf-8-sig"), delimiter=sys.argv[1], strict=True))
def key(row):
    return tuple(row[name] for name in "experiment workload backend dtype size_bytes round case tags host started".split())
def number(text):
    assert sys.argv[1] == "," or "." not in text, text
    return float(text.replace(",", "."))
samples = collections.defaultdict(list)
for sample in read("s.csv"):
    assert None not in sample and None not in sample.values(), sample
    samples[key(sample)].append(sample)
rows = [row for row in read("out.csv") if row["status"] == "ok"]
assert rows and sorted(map(key, rows)) == sorted(samples)
for row in rows:
    own = samples[key(row)]
    assert [int(sample["sample"]) for sample in own] == list(range(1, int(row["samples"]) + 1)), row
    assert sum(int(sample["repeats"]) for sample in own) == int(row["repeats"]), row
    for column, of, name in [("time_us", statistics.median, "median_us"), ("time_us", min, "min_us"),
                             ("time_us", max, "max_us"), ("wall_us", statistics.median, "wall_us")]:
        assert math.isclose(of(number(sample[column]) for sample in own), number(row[name]), rel_tol=3e-5), (name, row)
' "${1:-,}"
}

@test "the samples give their row's median, extremes and repeats" {
    sampled --set rounds=2 --set dtype=f32,f64 --tag 'note=new driver'
    equal "$(head -n 1 s.csv)" \
        $'experiment,workload,backend,dtype,size_bytes,round,sample,time_us,wall_us,repeats,case,tags,host,started\r'
    agree
    sampled --force --set repeat=auto --set max_time=20ms
    agree
    sampled --force --in-process
    agree
}

@test "a row that is not ok has no samples" {
    run -1 sampled --set faulty.fault=none,last,crash
    equal "$(column status)" 'ok wrong crashed'
    agree
}

@test "searches and finals have their samples" {
    sampled --set faulty.spare=1,2,3 --set best_of=faulty.spare
    (($(cells out.csv round | sort -n | tail -n 1) > 1))
    agree
    sampled --force --set faulty.spare=1,2,3 --set best_of=faulty.spare --set budget=3
    [[ $(cells out.csv search_s | head -n 1) ]]
    agree
}

@test "they are in the run's style, and a resumed file keeps its own" {
    sampled --csv-style semicolon
    equal "$(head -c 14 s.csv)" $'\xef\xbb\xbfexperiment;'
    sampled --resume --set rounds=2
    equal "$(grep -c $'\xef\xbb\xbf' s.csv)" 1
    agree ';'
}

@test "--resume adds to them, after the last whole line" {
    sampled
    cp s.csv before.csv
    printf 'saxpy,sax\0\0\0' >>s.csv
    sampled --resume --set rounds=2
    cmp -n "$(stat -c %s before.csv)" before.csv s.csv
    equal "$(column round)" '1 2'
    agree
}

@test "--resume leaves a file of something else alone" {
    sampled
    cp out.csv s.csv
    run -2 sampled --resume --set rounds=2
    contains "$output" 'cannot resume s.csv: its first line is not the header of --samples'
    cmp out.csv s.csv
}

@test "an existing file is refused, and neither file changes when the other is refused" {
    echo mine >s.csv
    run -2 sampled
    contains "$output" 's.csv exists'
    equal "$(cat s.csv)" mine
    [[ ! -e out.csv ]]

    mv s.csv out.csv
    run -2 sampled
    contains "$output" 'out.csv exists'
    [[ ! -e s.csv ]]

    echo mine >s.csv
    run -2 sampled --force -o .
    equal "$(cat s.csv)" mine
    sampled --force
    agree
}

@test "the file is never the output or an input" {
    run -2 sampled --samples ./out.csv
    contains "$output" '--samples and -o both name ./out.csv'
    [[ ! -e out.csv ]]

    echo mine >out.csv
    ln -s out.csv link.csv
    echo '[saxpy]' >in.ini
    run -2 sampled --force --samples link.csv
    contains "$output" 'both name link.csv'
    run -2 sampled --force --samples in.ini in.ini
    contains "$output" 'in.ini is also an input'
    equal "$(cat out.csv in.ini)" $'mine\n[saxpy]'

    run -2 sampled --samples -
    contains "$output" '--samples takes a file'
}

@test "a shard names its samples as it does its output" {
    sampled --set elements=8,16 --shard 2/2 --samples 'parts/s-%s-%h.csv'
    mv "parts/s-2-$(uname -n).csv" s.csv
    agree
}

@test "samples that cannot be written end the run" {
    run -2 sampled --samples /dev/full
    contains "$output" 'cannot write /dev/full: No space left'
}
