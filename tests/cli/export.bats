#!/usr/bin/env bats
# runner report's Markdown, JSON and pictures.
# shellcheck disable=SC2154 # `run --separate-stderr` sets stderr
load common
load results

# of_json FILE EXPRESSION: its value, with the document as `d`.
of_json() {
    python3 -S -c '
import json, sys
d = json.load(open(sys.argv[1], encoding="utf-8"))
print(eval(sys.argv[2]))' "$@"
}

# rendered FILE.md: the rows of its tables, as GitHub's parser reads them.
rendered() {
    cmark-gfm --unsafe -e table -e strikethrough "$1" | python3 -S -c '
import html, re, sys
for row in re.findall(r"(?s)<tr>(.*?)</tr>", sys.stdin.read()):
    cells = re.findall(r"<t[dh]\b[^>]*>(.*)</t[dh]>", row)
    assert not any("<" in cell for cell in cells), row
    print(";".join(html.unescape(cell) for cell in cells))'
}

@test "Markdown: sizes down and backends across, with nothing pooled" {
    results run.csv "backend=a size=1048576 times=10,12,11 tags='now=new driver was=old driver'" 'backend=b size=1048576 times=20' \
        'backend=a size=1048576 dtype=f64 times=30 warnings=drift' \
        'backend=b size=1048576 dtype=f64 times=crashed message=SIGSEGV' 'backend=b size=1048576 b.threads=2 times=40'
    run -0 runner report run.csv -o run.md
    text=$(cat run.md)
    contains "$text" '| w | a | b | b, threads=2 |'
    contains "$text" '| f32, 1 MiB | 11 us (95.3 GB/s) | 20 us (52.4 GB/s) | 40 us (26.2 GB/s) |'
    contains "$text" ' 30 us (35 GB/s) | crashed | |'
    contains "$text" '- **crashed**: e, workload=w dtype=f64 size=1048576 backend=b: SIGSEGV'
    contains "$text" 'Some CPU on node1, tagged now=new driver was=old driver'$'\n'
    contains "$text" $'\n- `~` drift: the samples rose'
}

@test "Markdown: users' text stays text" {
    need_program cmark-gfm
    results run.csv "backend='a|*b*' workload='<i>_w_' mode='[x](y)~~z~~\\'" "backend='a|*b*' workload='<i>_w_' mode=@all"
    run -0 runner report run.csv -o run.md
    run -0 rendered run.md
    equal "${lines[0]}" '<i>_w_;a|*b*'
    equal "${lines[1]}" 'f32, 1 KiB, [x](y)~~z~~\;10 us (0.102 GB/s)'
    run -1 grep @all run.md
}

@test "Markdown fits a comment on GitHub, and says what it left out" {
    results run.csv experiment=e{1..30}' 'size={1024..1143}
    run -0 runner report run.csv -o run.md
    (($(wc -c <run.md) < 65536))
    contains "$(tail -n 1 run.md)" "The tables show $(grep -c '^| f32' run.md) of 3600 cases"
}

@test "JSON has what github-action-benchmark and Bencher read, and our columns" {
    results run.csv 'times=10,30,11 repeats=500 name=7 code=007 tags=commit=abc' 'backend=b times=crashed message=SIGSEGV' \
        'backend=c times=5' 'backend=c times=6 host=node2'
    run -0 runner report run.csv -o run.JSON
    equal "$(of_json run.JSON 'd["context"]["caches"], d["context"]["host_name"]')" "([], 'node1')"
    equal "$(of_json run.JSON '[[b[k] for k in "name real_time cpu_time time_unit iterations threads".split()] for b in d["benchmarks"]]')" \
        "[['e/workload=w dtype=f32 size=1024 backend=a code=007 name=7', 11.0, 11.0, 'us', 500, 1], \
['e/workload=w dtype=f32 size=1024 backend=c/node1', 5.0, 5.0, 'us', 1, 1], \
['e/workload=w dtype=f32 size=1024 backend=c/node2', 6.0, 6.0, 'us', 1, 1]]"
    equal "$(of_json run.JSON '[d["benchmarks"][0][k] for k in "round median_us round_times size_bytes column_name code tags".split()]')" \
        "[3, 11, [10.0, 30.0, 11.0], 1024, 7, '007', 'commit=abc']"
    equal "$(of_json run.JSON '[(b["status"], b["message"]) for b in d["not_measured"]]')" "[('crashed', 'SIGSEGV')]"
}

@test "JSON is the same from a file with decimal commas" {
    results run.csv 'times=10.5 alpha=0.25'
    runner merge run.csv --csv-style semicolon -o commas.csv
    runner report run.csv -o run.json
    runner report commas.csv -o commas.json
    cmp run.json commas.json
    equal "$(of_json run.json 'd["benchmarks"][0]["median_us"]')" 10.5
}

@test "an SVG holds every chart, at a slide's width" {
    need_program gnuplot
    results run.csv {experiment=one,"experiment='<&>'"}' 'backend={a,b}' 'size={1024,1048576}
    run -0 runner report run.csv -o run.svg
    run -0 python3 -S -c '
import xml.etree.ElementTree as tree
root = tree.parse("run.svg").getroot()
print(root.get("width"), len(root.findall("{*}g/{*}svg/{*}svg")), *(text.text for text in root.findall("{*}g/{*}text")))'
    contains "$output" '1920 2 [one] '
    contains "$output" '[<&>] '
}

@test "a PNG is a PNG, at a slide's width" {
    need_program gnuplot
    need_program rsvg-convert
    results run.csv size={1024,1048576}
    run -0 runner report run.csv -o run.png
    run -0 python3 -S -c '
import struct, zlib
data = open("run.png", "rb").read()
assert data[:8] == b"\x89PNG\r\n\x1a\n"
at = 8
while at < len(data):
    end = at + 8 + struct.unpack_from(">I", data, at)[0]
    assert zlib.crc32(data[at + 4 : end]) == struct.unpack_from(">I", data, end)[0]
    at = end + 4
print(struct.unpack_from(">I", data, 16)[0])'
    equal "$output" 1920
    run -0 runner report run.csv -o run.png
}

@test "a picture that cannot be drawn is an error, and leaves no file" {
    results run.csv size={1024,1048576}
    run -2 env PATH=/nowhere "$BUILD/runner" report run.csv -o run.png
    contains "$output" 'gnuplot is not installed'
    results failed.csv times=crashed
    run -2 runner report failed.csv -o run.svg
    contains "$output" 'there is nothing to draw'
    equal "$(echo run.*)" run.csv
}

@test "a warning about the files stands in the report and in the comparison" {
    results part.csv "shard='1 of 2'"
    for name in out.md out.json out.html; do
        run -0 runner report part.csv -o "$name"
        contains "$(cat "$name")" 'shard 2 of 2 is missing'
        run -0 --separate-stderr runner compare part.csv part.csv -o "pairs-$name"
        contains "$(cat "pairs-$name")" 'Warning about part.csv: shard 2 of 2 is missing.'
        contains "$stderr" 'shard 2 of 2 is missing'
        [[ $output != *shard* ]]
    done
}

@test "each form replaces an earlier report, and no other file" {
    results run.csv times=10
    for name in run.md run.json; do
        run -0 runner report run.csv -o "$name"
        run -0 runner report run.csv -o "$name"
        echo mine >"$name"
        run -2 runner report run.csv -o "$name"
        equal "$(cat "$name")" mine
    done
}

@test "a report that cannot be written leaves the last one" {
    results run.csv size={1024..1064}
    mkdir kept
    runner report run.csv -o kept/run.json
    chmod 640 kept/run.json
    cp kept/run.json before
    ln -s kept/run.json link.json

    run -2 bash -c 'ulimit -f 1; trap "" XFSZ; runner report run.csv -o link.json'
    contains "$output" 'File too large'
    cmp before kept/run.json
    run -2 bash -c 'ulimit -f 1; trap "" XFSZ; runner report run.csv -o kept/new.json'
    equal "$(ls -A kept)" run.json

    results run.csv times=77
    runner report run.csv -o link.json
    [[ -L link.json ]]
    equal "$(stat -c %a kept/run.json) $(of_json kept/run.json 'd["benchmarks"][0]["real_time"]')" '640 77.0'
}
