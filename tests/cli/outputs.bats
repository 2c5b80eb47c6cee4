#!/usr/bin/env bats
# What every command that writes a file does with the file's name, and with a file that is there.
load common
load gpu
load kernels
load results

# keeps_edits FILE COMMAND...: COMMAND replaces FILE while it is unedited, and otherwise only with --force.
keeps_edits() {
    local file=$1 edit
    results run.csv 'size=1024 times=1,1,1' 'size=2048 times=2,2,2'
    "${@:2}" -o "$file"
    cp "$file" first
    results run.csv 'size=1024 times=3,3,3' 'size=2048 times=5,5,5'
    "${@:2}" -o "$file"
    run -1 cmp -s "$file" first

    for edit in 'data + b"a note"' 'data[:-1]' 'data[:150] + bytes([data[150] ^ 1]) + data[151:]'; do
        python3 -Sc "data = open('first', 'rb').read(); open('edited', 'wb').write($edit)"
        cp edited "$file"
        run -2 "${@:2}" -o "$file"
        contains "$output" "$file exists, and is not as 'runner $3' left it"
        cmp edited "$file"
    done
    "${@:2}" -o "$file" --force
    run -1 cmp -s "$file" edited
}

dumping() {
    runner run -q --set workload=copy --set backend=cpu-omp --set repeat=1 --set warmup=0 "$@"
}

@test "outputs: an edited report is replaced only with --force" {
    for file in out.html out.md out.json page; do
        keeps_edits "$file" runner report run.csv
    done
    python3 -c 'import json; assert json.load(open("out.json"))["benchmarks"][0]["real_time"] == 3'
}

@test "outputs: an edited picture is replaced only with --force, and a sealed one is well formed" {
    need_program gnuplot
    need_program rsvg-convert
    keeps_edits out.svg runner report run.csv
    keeps_edits out.png runner report run.csv
    python3 -c '
import struct, xml.dom.minidom, zlib
xml.dom.minidom.parse("out.svg")
data, kinds = open("out.png", "rb").read()[8:], []
while data:
    end = 8 + struct.unpack(">I", data[:4])[0]
    assert zlib.crc32(data[4:end]) == struct.unpack(">I", data[end:end + 4])[0]
    kinds.append(data[4:8])
    data = data[end + 4:]
assert kinds[0] == b"IHDR" and kinds[-3:] == [b"IDAT", b"tEXt", b"IEND"], kinds'
}

@test "outputs: an edited comparison is replaced only with --force" {
    for file in out.csv out.md out.json out.html; do
        keeps_edits "$file" runner compare run.csv run.csv
    done
    keeps_edits semicolon.csv runner compare run.csv run.csv --csv-style semicolon
    equal "$(column new_us verdict)" '3|same 5|same'
    python3 -c 'import json; assert len(json.load(open("out.json"))["pairs"]) == 2'
}

@test "outputs: a report and a comparison do not replace each other, nor does either replace results" {
    results run.csv 'size=1024'
    runner compare run.csv run.csv -o comparison.md
    runner report run.csv -o report.md
    cp run.csv other.csv
    run -2 runner report run.csv -o comparison.md
    run -2 runner compare run.csv run.csv -o report.md
    run -2 runner compare run.csv run.csv -o other.csv
    cmp run.csv other.csv
}

@test "outputs: an ending that a command cannot honour is refused before anything is read or measured" {
    run -2 runner report absent.csv -o x.pdf
    equal "$output" 'runner: x.pdf: report writes .html, .md, .json, .svg, .png or .xlsx, and not .pdf'
    run -2 runner compare absent.csv absent.csv -o x.XLSX
    equal "$output" 'runner: x.XLSX: compare writes .csv, .html, .md or .json, and not .XLSX'
    run -2 runner run absent.ini -o x.xlsx
    equal "$output" "runner: x.xlsx: run writes .csv, and not .xlsx; 'runner report' makes that from the results"

    local command
    for command in 'report a.csv -o x.csv' 'report a.csv -o x.txt' 'report a.csv -o x.jpg' 'compare a.csv b.csv -o x.png' \
        'merge a.csv -o x.json' 'merge a.csv -o x.tsv' 'tune a.kernel -o x.md' 'machine -o x.html' \
        'run a.ini -o x.csv.gz' 'run a.ini -o x.csv --samples x.json'; do
        # shellcheck disable=SC2086 # several words
        run -2 runner $command --force
        contains "$output" ", and not .${command##*.}"
    done
    run -1 compgen -G 'x.*'
}

@test "outputs: other spellings of an ending choose its form, and an unknown one the usual form" {
    results run.csv 'size=1024'
    runner compare run.csv run.csv -o out.htm
    equal "$(head -n 1 out.htm)" '<!DOCTYPE html>'
    runner report run.csv -o out.Markdown
    equal "$(head -n 1 out.Markdown)" '<!-- ksweep report -->'
    runner merge run.csv -o old.pdf/run.2
    equal "$(cells old.pdf/run.2 status)" ok
}

@test "outputs: an earlier dump is replaced only with --force, and then whole" {
    need_backend cpu-omp
    local folder='a [dump]*{,}'
    mkdir -p "$folder/1.old"
    touch "$folder/notes" "$folder/1.old/x.in.npy"
    dumping --set elements=7,8 --dump "$folder" -o first.csv
    cp "$folder/1/x.in.npy" seven

    for flag in --quiet --resume; do
        run -2 dumping --set elements=9 --dump "$folder" -o second.csv "$flag"
        contains "$output" "$folder holds an earlier dump; choose another folder, or replace it with --force"
        [[ ! -e second.csv ]]
    done
    run -2 dumping --set elements=9 --dump "$folder" -o . --force
    cmp "$folder/1/x.in.npy" seven

    dumping --set elements=9 --dump "$folder" -o second.csv --force
    equal "$(cd "$folder" && find . -mindepth 1 | LC_ALL=C sort | xargs)" \
        './1 ./1.old ./1.old/x.in.npy ./1/x.in.npy ./1/y.out.npy ./notes'
    grep -aq "'shape': (9,)" "$folder/1/x.in.npy"
}

@test "outputs: a resumed sweep adds to its dump, and each shard can have its own" {
    need_backend cpu-omp
    dumping --set elements=7 --dump dump -o out.csv
    dumping --set elements=7,8 --dump dump -o out.csv --resume
    grep -aq "'shape': (7,)" dump/1/x.in.npy
    grep -aq "'shape': (8,)" dump/2/x.in.npy

    dumping --set elements=7,8 --shard 2/2 --dump 'dump-%s' -o 'out-%s.csv'
    [[ -e dump-2/1/x.in.npy ]]
}

@test "outputs: a dump never replaces the data that its kernel file reads" {
    write_c "$EACH y[i] = x[i];"
    on_cpu k.kernel --dump dump
    X='in dtype[n] from dump/1/x.in.npy' write_c "$EACH y[i] = x[i];"
    run -2 on_cpu k.kernel --dump dump
    contains "$output" 'the output dump/1/x.in.npy is also an input'
    run -2 runner k.kernel --set backend=cpu-omp -o out.csv --resume --dump dump
    contains "$output" 'is also an input'
    [[ -s dump/1/y.out.npy ]]
}
