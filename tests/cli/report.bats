#!/usr/bin/env bats
# shellcheck disable=SC2154 # `run --separate-stderr` sets stderr
load common
load results

# text_of PAGE TAG: the text of each such element, a line each. Rows have | between their cells.
text_of() {
    python3 -S -c '
import html, re, sys
for inner in re.findall(rf"(?s)<{sys.argv[2]}\b[^>]*>(.*?)</{sys.argv[2]}>", open(sys.argv[1]).read()):
    pieces = re.split(r"<[^>]*>", inner.replace("</td>", "|"))
    print(html.unescape(" ".join(" ".join(pieces).split())).replace(" |", "|").replace("| ", "|"))
' "$@"
}

# fake_gnuplot SCRIPT: puts a program of that name first in the path.
fake_gnuplot() {
    mkdir bin
    printf '#!/bin/sh\n%s\n' "$1" >bin/gnuplot
    chmod +x bin/gnuplot
    PATH=$PWD/bin:$PATH
}

@test "rate against size: a line per backend in its own colour, and copy" {
    need_program gnuplot
    results run.csv {backend=a,backend=b}' '{size=1024,size=1048576}' times=10,12,11' \
        'experiment=second backend=b size=2048' 'experiment=second backend=b size=4096'
    run -0 --separate-stderr runner report run.csv -o page.html
    equal "$stderr" ''
    equal "$(grep -c '<svg' page.html)" 2
    contains "$(text_of page.html svg)" '1 KiB 1 MiB a b copy GB/s'
    contains "$(text_of page.html tr)" 'f32|1 MiB|b|11 us|-9.1% to +9.1%|95.3|477|23831|1|3|ok|'

    second=$(sed -n '/id="experiment-2"/,$p' page.html)
    contains "$second" 'rgb(213,  94,   0)'
    run -1 grep -F 'rgb(  0, 114, 178)' <<<"$second"
    run -1 grep -E '<script|<link|<img|src=|href="[^#]' page.html
}

@test "no chart has more lines than can be read, and threads get a chart of their own" {
    need_program gnuplot
    results run.csv 'a.threads='{1,2,3,4,5,6}' size='{1024,2048} 'backend=b'
    runner report run.csv -o page.html
    run -0 text_of page.html svg
    equal "${#lines[@]}" 3
    contains "${lines[0]}" 'a, threads=4 copy'
    contains "${lines[1]}" 'a, threads=5 a, threads=6 b copy'
    contains "${lines[2]}" 'a, 1 KiB a, 2 KiB ideal speedup over 1 thread'

    # The second line of each chart is dashed, in the plot and in the legend.
    equal "$(grep -c "stroke-dasharray='6" page.html)" 6
}

@test "one size gives bars, and a launch latency gives times" {
    need_program gnuplot
    results run.csv 'size=50000 mode=gather* times=2' 'size=50000 mode=scatter times=4' \
        'experiment=latency size=4 times=0.5'
    runner report run.csv -o page.html
    run -0 text_of page.html svg
    contains "${lines[0]}" 'gather 25 scatter 12.5'
    contains "${lines[1]}" '500 ns'
}

@test "a tile search is ranked, and eager is held against fused" {
    results run.csv 'policy=tiled tile=8x8 times=20,21' 'policy=tiled tile=8x16 times=10,10.4' \
        'policy=tiled tile=auto* times=10.3,10.7' 'policy=flat times=30,31' \
        'experiment=fusion schedule=eager* times=30' 'experiment=fusion schedule=fused times=10'
    runner report run.csv -o page.html
    contains "$(text_of page.html p)" \
        'Fastest of 4: policy=tiled, tile=8x16, 2.9% ahead of the next. 1 other is within the noise.'
    contains "$(text_of page.html p)" 'a: fused is 3.00x faster than eager.'
    equal "$(text_of page.html tr | grep -oE '(tiled|flat)\|[^|]*\|a\|[0-9]' | xargs)" \
        'tiled|8x16|a|1 tiled|auto|a|2 tiled|8x8|a|3 flat||a|4'
}

@test "machines, failures and skips are listed, and a case that failed once has no figures" {
    results one.csv 'times=10,wrong message=mismatch' 'backend=c times=skipped message=absent size='{1,2}
    results two.csv 'host=node2 toolchain=icx size=8'
    runner report one.csv two.csv -o page.html
    run -0 text_of page.html tr
    contains "$output" 'node2|a|Some CPU|icx|0.1.0|'
    contains "$output" 'wrong|a|mismatch|e: workload=w dtype=f32 size=1024 backend=a on node1, in some'
    contains "$output" 'skipped|c|absent|2 cases'
    contains "$output" 'node1|f32|1 KiB|a||wrong|mismatch|'
}

@test "names stay text in the page, and never reach the plot script" {
    need_program gnuplot
    # shellcheck disable=SC2016 # backticks, on purpose
    local names=('=1+1' 'a,"b"' '<script>' '`touch${IFS}pwned`' '行列' '&amp;@0@%s') cases=() name
    for name in "${names[@]}"; do
        cases+=("experiment='$name' backend='$name' device='$name'")
    done
    results run.csv "${cases[@]}"
    fake_gnuplot "tee script.gp | $(command -v gnuplot) \"\$@\""

    runner report run.csv -o page.html
    equal "$(text_of page.html h2)" "$(printf '%s\n' Machines "${names[@]}")"
    for name in "${names[@]}"; do
        contains "$(text_of page.html text)" "$name"
        run -1 grep -F -- "$name" script.gp
    done
    run -1 grep -F '<script' page.html
    [[ ! -e pwned ]]
}

@test "without gnuplot, or with a broken one, the tables are still written" {
    results run.csv 'times=12.5'
    run -0 --separate-stderr env PATH=/nonexistent "$BUILD/runner" report run.csv -o page.html
    contains "$stderr" 'gnuplot is not installed'
    contains "$(text_of page.html p)" 'This page has no charts'
    contains "$(text_of page.html tr)" '12.5 us'

    fake_gnuplot 'echo no svg terminal >&2; exit 1'
    run -0 --separate-stderr runner report run.csv -o page.html
    contains "$stderr" 'gnuplot failed: no svg terminal'
}

@test "a refused report leaves every file as it was" {
    results run.csv 'size=5000 times=2'
    sed 's/,2.5,/,fast,/' run.csv >damaged.csv
    run -2 runner report damaged.csv -o page.html
    contains "$output" "damaged.csv: row 2, column gb_per_s: 'fast' is not a number"
    [[ ! -e page.html ]]

    run -2 runner report run.csv -o damaged.csv
    contains "$output" '--force'
    run -2 runner report run.csv -o run.csv --force
    equal "$(cells run.csv median_us)" 2
}
