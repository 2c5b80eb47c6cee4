#!/usr/bin/env bats
# `runner report -o FILE.xlsx`, read by workbook.py and by LibreOffice.
load common
load results

has_library() {
    grep -q '^XLSX_LIBS = .' "$BUILD/Makefile"
}

need_library() {
    has_library || skip "libxlsxwriter was not found"
}

# book COMMAND ARGUMENT...: reads out.xlsx.
book() {
    python3 -S "$BATS_TEST_DIRNAME/workbook.py" out.xlsx "$@"
}

# pivots: the first sheet without its title and warnings.
pivots() {
    book cells 1 | tail -n +3 | grep -v '^"Warning: '
}

# workbook CASE...: out.xlsx from made-up results.
workbook() {
    need_library
    results in.csv "$@"
    runner report in.csv -o out.xlsx
}

@test "workbook: a pivot has sizes down in their order, backends across, and each dtype apart" {
    workbook 'size=1048576 times=100,400,200' 'size=16384 times=2' 'size=16384 backend=b times=4' \
        'size=1048576 backend=b times=50' 'size=16384 dtype=f64 times=8' 'experiment=other'

    equal "$(book sheets)" $'1 e\n2 other\nAll rows'
    equal "$(pivots)" '"w, f32: GB/s"
"Higher is better. On node1."
"size"|"a"|"b"
"16 KiB"|8.192|4.096
"1 MiB"|5.24288|20.97152
"w, f64: GB/s"
"Higher is better. On node1."
"case"|"a"
"16 KiB"|2.048'
    equal "$(book chart 1)" 'lines|linear|w, f32: GB/s
a|16 KiB: 8.192|1 MiB: 5.24288
b|16 KiB: 4.096|1 MiB: 20.9715'
}

@test "workbook: a warning about the files stands over the pivots" {
    workbook "shard='1 of 2'"
    equal "$(book cells 1 | sed -n 3,4p)" $'"Warning: shard 2 of 2 is missing."\n"w, f32: GB/s"'
}

@test "workbook: variants that move different bytes are shown in time" {
    workbook {'size=1024 bytes=1000 times=10','size=2048 bytes=2000 times=20'}' mode=gather*' \
        {'size=1024 bytes=2000 times=14','size=2048 bytes=4000 times=28'}' mode=scatter'

    contains "$(pivots)" 'Lower is better. Time, since the variants do different work.'
    equal "$(book chart 1)" 'lines|log|w, f32: µs
a, gather|1 KiB: 10|2 KiB: 20
a, scatter|1 KiB: 14|2 KiB: 28'
}

@test "workbook: arithmetic is shown in GFLOP/s, and a figure with a warning looks different" {
    workbook 'source=1 flops=4000 times=2' 'source=1 flops=4000 times=4 backend=b warnings=disturbed'

    equal "$(pivots | sed -n '1p;$p')" $'"w, f32: GFLOP/s"\n"1 KiB"|2|1'
    [[ $(book part xl/worksheets/sheet1.xml) =~ r=\"B7\"\ s=\"([0-9]+).*r=\"C7\"\ s=\"([0-9]+) ]]
    ((BASH_REMATCH[1] != BASH_REMATCH[2]))
}

@test "workbook: two cards under one host and index have a column each" {
    workbook 'device=Old times=2' 'device=New times=1 started=2024-06-01T00:00:00Z'

    [[ $(pivots | sed -n 3p) == '"case"|"a, node1'*Old*'"|"a, node1'*New* ]]
    equal "$(pivots | sed -n 4p)" '"1 KiB"|0.512|1.024'
}

@test "workbook: hosts that ran different cases are named" {
    workbook 'device=A100 size=1024 times=1' 'device=H100 size=2048 times=1'
    equal "$(pivots | tail -n +3)" '"size"|"a, node1 (A100)"|"a, node1 (H100)"
"1 KiB"|1.024
"2 KiB"||2.048'

    workbook 'size='{1024,2048}' '{'host=n1 mode=gather*','host=n2 mode=scatter'}
    equal "$(pivots | sed -n 3p)" '"size"|"a, n1, gather"|"a, n2, scatter"'
}

@test "workbook: options and hosts have cells of their own, and shards make one column" {
    workbook 'a.threads=1 times=1' 'a.threads=2 times=2' 'a.threads=2 host=node2 times=4' 'backend=b times=8'
    equal "$(pivots | tail -n +3)" '"case"|"a, node1"|"a, node2"|"b, node1"
"threads=1"|1.024
"threads=2"|0.512|0.256
"default"|||0.128'

    workbook 'size=1024 times=1' 'size=2048 host=node2 times=1'
    equal "$(pivots | tail -n +2)" '"Higher is better. On 2 hosts, each case on one of them."
"size"|"a"
"1 KiB"|1.024
"2 KiB"|2.048'
}

@test "workbook: a failed case is named in its cell, and is a gap in the chart" {
    workbook 'size=4096 times=1' 'size=2048 times=1,crashed' 'size=1024 times=1' 'dtype=f64 times=skipped'

    contains "$(pivots)" $'\n"2 KiB"|"crashed"\n'
    contains "$(pivots)" '"1 KiB"|"skipped"'
    equal "$(book chart 1 | tail -n 1)" 'a|1 KiB: 1.024|4 KiB: 4.096'
    run ! book chart 2
}

@test "workbook: many variants are split into tables, or ranked, and a chart says what it leaves out" {
    workbook size={1024,2048}\ backend={a,b}\ tile={1,2,3}\ mode={x,y}
    equal "$(pivots | grep -F GB/s | xargs)" 'w, f32, mode=x: GB/s w, f32, mode=y: GB/s'

    workbook tile={1..300} 'tile=301 times=1'
    contains "$(pivots)" 'The fastest come first. The chart has the first 48 of 301 rows."
"case"|"a"
"tile=301"|1.024'
    contains "$(pivots)" '"tile=300"|0.1024'

    workbook size={1024,2048}\ backend=b{1..300}
    contains "$(pivots)" 'The chart has the first 8 of 300 columns.'
    contains "$(pivots)" '|"b300"'
    equal "$(book chart 1 | wc -l)" 9

    workbook workload=w{1..41}
    equal "$(pivots | grep -c 'No chart: a sheet has at most 40')" 1
}

@test "workbook: sheets get names that Excel takes" {
    local long=abcdefghijklmnopqrstuvwxyz0123456789
    workbook experiment={History,"\"'a/b[c]:*?'\"","${long}1","${long}2",'"All rows"',f32,行列} \
        experiment=😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀

    equal "$(book sheets)" "1 History
2 -a-b-c-----
3 ${long:0:29}
4 ${long:0:29}
5 All rows
6 f32
7 行列
8 😀😀😀😀😀😀😀😀😀😀😀😀😀😀
All rows"
    equal "$(book cells 4 | sed -n 1p)" "\"${long}2\""
    contains "$(book part xl/charts/chart6.xml)" "'6 f32'!"
}

@test "workbook: all rows of all files are there, typed, under a frozen header with a filter" {
    need_library
    results one.csv 'size=137438953472 tile=16 code=007 range=1-2 version=1.10 alpha=0.5 times=2.5,error'
    results two.csv 'experiment=12 tile=auto long=12345678901234567 started=6.5.2024'
    runner report one.csv two.csv -o out.xlsx

    equal "$(book columns experiment size_bytes median_us status tile started from_file)" \
        '"e"|137438953472|2.5|"ok"|16|<2024-05-06 07:08:09>|"one.csv"
"e"|137438953472||"error"|16|<2024-05-06 07:08:09>|"one.csv"
"12"|1024|10|"ok"|"auto"|"6.5.2024"|"two.csv"'
    equal "$(book columns code range version alpha long | uniq)" '"007"|"1-2"|"1.10"|0.5|
||||"12345678901234567"'
    run -0 book part xl/worksheets/sheet3.xml
    [[ $output =~ \<autoFilter\ ref=\"A1:B[A-Z]4\" ]]
    contains "$output" '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>'
    contains "$output" '<col min="7" max="7" width="15.7'
}

@test "workbook: the semicolon style gives the same sheets" {
    workbook 'alpha=0.5 times=1.234,1234.5' 'alpha=0.125 times=2.5'
    local expected
    expected=$(book cells 1 && book cells 2)

    runner merge in.csv -o german.csv --csv-style semicolon
    grep -qF ';1,234;' german.csv
    rm out.xlsx
    runner report german.csv -o out.xlsx
    equal "$(book cells 1 && book cells 2)" "$expected"
}

@test "workbook: users' text stays text, in cells and in charts" {
    workbook 'experiment==1+1 workload==2+2 backend='{=3+3,007}' message="<r>_x0041_ &</r>"' \
        $'experiment=b message=a\001b\xef\xbf\xbf'

    equal "$(book columns experiment backend message)" $'"=1+1"|"=3+3"|"<r>_x0041_ &</r>"
"=1+1"|"007"|"<r>_x0041_ &</r>"
"b"|"a"|"a\001b\xef\xbf\xbf"'
    equal "$(book chart 1)" 'bars|linear|=2+2, f32: GB/s
=3+3|1 KiB: 0.1024
007|1 KiB: 0.1024'
}

@test "workbook: a text that is too long for a cell is cut, with a warning" {
    local full
    full=$(printf 'x%.0s' {1..32767})
    need_library
    run -0 workbook "message=$full" "size=2048 message=${full}y"

    contains "$output" 'warning: 1 text was cut to the 32767 characters'
    equal "$(book columns message)" "\"$full\""$'\n'"\"${full:6} [cut]\""
}

@test "workbook: more rows than a sheet holds are refused" {
    slow
    need_library
    {
        echo experiment,case,status,median_us
        awk 'BEGIN { while (row++ < 1048576) print "e,workload=w,skipped," }'
    } >in.csv
    run -2 runner report in.csv -o out.xlsx
    contains "$output" '1048576 rows are too many for a workbook'
    [[ ! -e out.xlsx ]]
}

@test "workbook: a damaged cell or a full temporary folder leaves the last workbook as it was" {
    workbook tile={1..50}
    cp out.xlsx before
    mkdir scratch

    TMPDIR=$PWD/scratch run -2 bash -c 'trap "" XFSZ; ulimit -f 32; runner report in.csv -o out.xlsx'
    contains "$output" "cannot build the workbook in $PWD/scratch: File too large"
    equal "$(ls -A scratch)" ''
    TMPDIR=$PWD/absent run -2 runner report in.csv -o out.xlsx
    contains "$output" "cannot build the workbook in $PWD/absent: No such file"

    results in.csv 'power_w=#REF!'
    run -2 runner report in.csv -o out.xlsx
    contains "$output" "in.csv: row 2, column power_w: '#REF!' is not a number"
    cmp before out.xlsx
}

@test "workbook: an untouched one is replaced, and an edited one needs --force" {
    workbook times=1
    workbook times=2
    equal "$(book columns median_us)" 2

    python3 -c 'import zipfile; zipfile.ZipFile("out.xlsx", "a").writestr("notes.xml", "<a/>")'
    run -2 runner report in.csv -o out.xlsx
    contains "$output" --force
    book part notes.xml
    runner report in.csv -o out.xlsx --force
}

@test "workbook: LibreOffice with German settings reads the same cells and charts" {
    need_program soffice
    workbook 'experiment=f32 backend==1+1 code=007 size='{'1024 times=0.5','2048 times=crashed','4096 times=1'}
    LC_ALL=de_DE.UTF-8 soffice --headless "-env:UserInstallation=file://$PWD/profile" \
        --convert-to xlsx --outdir saved out.xlsx >/dev/null 2>&1
    mv saved/out.xlsx .

    equal "$(book sheets)" $'1 f32\nAll rows'
    equal "$(book columns backend code median_us started | sed -n 1p)" '"=1+1"|"007"|0.5|<2024-05-06 07:08:09>'
    contains "$(pivots)" '"2 KiB"|"crashed"'
    contains "$(book part xl/charts/chart1.xml)" '<c:v>=1+1</c:v>'
    contains "$(book part xl/charts/chart1.xml)" '<c:pt idx="2"><c:v>4.096</c:v>'
    run -2 runner report in.csv -o out.xlsx
    contains "$output" --force
}

@test "workbook: a build without the library says what it lacks" {
    local objects=() flags
    if has_library; then
        # Links the runner again with absent.c first, so that it replaces the real workbook code.
        # shellcheck disable=SC2016 # make's variables
        flags=$(MAKEFLAGS='' make -s -C "$BUILD" flags \
            --eval 'flags: ; @echo $(CC) $(CFLAGS) $(LDFLAGS) $(runner_OBJECTS) $(runner_LDADD) $(LIBS)')
        read -ra objects <<<"$flags"
        cc -D_GNU_SOURCE -I"$SOURCE" -I"$SOURCE/include" -c "$SOURCE/core/present/workbook/absent.c"
        mkdir bin
        (cd "$BUILD" && "${objects[0]}" "$OLDPWD/absent.o" "${objects[@]:1}" -o "$OLDPWD/bin/runner")
        PATH=$PWD/bin:$PATH
    fi
    results in.csv times=1

    run -2 runner report in.csv -o out.xlsx
    contains "$output" 'built without libxlsxwriter'
    [[ ! -e out.xlsx ]]
}
