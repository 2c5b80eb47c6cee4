#!/usr/bin/env bats
# shellcheck disable=SC2154 # `run --separate-stderr` sets stderr
load common
load results

# text_of PAGE TAG: the text of each such element, a line each. Rows have | between their cells.
# What a chart shows only on hover is left out.
text_of() {
    python3 -S -c '
import html, re, sys
for inner in re.findall(rf"(?s)<{sys.argv[2]}\b[^>]*>(.*?)</{sys.argv[2]}>", open(sys.argv[1]).read()):
    inner = re.sub(r"(?s)<title>.*?</title>", "", inner)
    pieces = re.split(r"<[^>]*>", inner.replace("</td>", "|"))
    print(html.unescape(" ".join(" ".join(pieces).split())).replace(" |", "|").replace("| ", "|"))
' "$@"
}

# findings CASE...: the sentences over the charts of these cases, a chart to a line.
findings() {
    results run.csv "$@"
    runner report run.csv -o - | sed -n '/<figcaption>/,/<\/figcaption>/p' >captions.html
    text_of captions.html p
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

@test "the sentence over a chart says who leads, by how much and from which size" {
    local a=('size=1024 times=10,11,12' 'size=2048 times=10,11,12' 'size=4096 times=10,10,10' 'size=8192 times=10,10,10')
    equal "$(findings "${a[@]}" 'backend=b size='{'1024 times=5,5.5,6','2048 times=11.5,20,21','4096 times=15,15,15','8192 times=20,20,20'})" \
        'a is 1.50x to 2.00x faster than b from 4 KiB on; the lead is within the noise at 2 KiB; b is 2.00x faster than a at 1 KiB.'
    equal "$(findings "${a[@]}" 'backend=b size='{'1024 times=5,5,5','2048 times=30,30,30','4096 times=5,5,5','8192 times=20,20,20'})" \
        'a is 2.00x faster than b at 8 KiB; b is 2.00x faster than a at 4 KiB; no lead holds throughout up to 2 KiB.'
    equal "$(findings 'size=1000000 times=10,10,10' 'size=2097152 times=83.886,83.886,83.886')" \
        'a is fastest with 100 GB/s at 976.6 KiB, and 4.00x slower at 2 MiB.'
    equal "$(findings 'latency_ns=2 size=1024 times=2,2,2' 'latency_ns=80 size=2048 times=80,80,80')" \
        'a is fastest with 2 ns at 1 KiB, and 40.0x slower at 2 KiB.'
}

@test "no lead is claimed that a spread covers, and few rounds are admitted" {
    # b is the nearest, but the spread of c reaches a.
    equal "$(findings 'size='{1024,2048}' '{'times=10,10,10','backend=b times=12,12,12','backend=c times=9,20,20'})" \
        'The lead is within the noise from 1 KiB to 2 KiB.'
    equal "$(findings 'times=10,10,10' 'backend=b times=10.05,10.05,10.05')" 'a and b are within the noise of each other.'
    equal "$(findings 'times=10' 'backend=b times=12')" \
        'a and b are within the noise of each other. One round: more could change this.'
    equal "$(findings 'times=30,30' 'backend=b times=10,10' 'backend=c times=12,12')" \
        'b is 1.20x faster than the next, c. Few rounds: more could change this.'
    equal "$(findings 'size=1024 a.threads='{'1 times=10,11,12','2 times=9,10,11'} 'size=2048 a.threads='{'1 times=30,30,30','2 times=20,20,20'} | tail -1)" \
        'a (2 KiB) is 1.50x faster on 2 threads than on 1. a (1 KiB) gains nothing beyond the noise from more threads.'
}

@test "the higher rate of different work is never called faster" {
    equal "$(findings 'size=4096 times=10,10,10' 'size=4096 dtype=f64 bytes=8192 times=16,16,16')" \
        'a (f64) has a 1.25x higher rate than a (f32).'
    equal "$(findings 'size=4096 times=10,10,10' 'size=4096 dtype=f64 times=16,16,16')" \
        'a (f32) is 1.60x faster than a (f64).'
    equal "$(findings 'size=4096 times=10,10,10' 'size=4096 dtype=f64 bytes=8192 times=20,20,20')" \
        'a (f32) and a (f64) have rates within the noise of each other.'
    equal "$(findings 'source=aa size='{1024,2048}' '{'flops=1000 times=10,10,10','backend=b flops=4000 times=20,20,20'})" \
        'b has a 2.00x higher rate than a from 1 KiB to 2 KiB.'
}

@test "threads that cost time are called slower" {
    equal "$(findings 'a.threads='{'1 times=10,10,10','2 times=30,30,30','4 times=60,60,60'} | tail -1)" \
        'a is 6.00x slower on 4 threads than on 1.'
    equal "$(findings 'a.threads='{'1 times=10,10,10','2 times=5,5,5','4 times=60,60,60'} | tail -1)" \
        'a is 2.00x faster on 2 threads than on 1, but 6.00x slower on 4.'
    contains "$(findings 'size='{1024,4096}' a.threads='{1,2}' times=10,10,10' 'size=2048 a.threads='{'1 times=10,10,10','2 times=30,30,30'})" \
        'a (2 KiB) is 3.00x slower on 2 threads than on 1.'
}

@test "charts that spill are numbered, and each names the leader of all" {
    run -0 findings 'size='{4096,8192}' a.isa='{'v1 times=5,5,5',v{2,3,4}' times=10,10,10','v5 times=2,2,2'}
    equal "$(grep -cF 'Of all 5 lines at 8 KiB, a (isa=v5) is 2.50x faster than the next, a (isa=v1).' <<<"$output")" 2
    equal "$(grep -o 'w: f32[^<]*' captions.html)" $'w: f32 (1 of 2)\nw: f32 (2 of 2)'

    run -0 findings 'backend=b'{1..24}' times=10,10,10' 'backend=last times=5,5,5'
    equal "$(grep -cF 'Of all 25 bars, last is 2.00x faster than the next, b1.' <<<"$output")" 2
    contains "$(<captions.html)" 'w: f32, 1 KiB (2 of 2)'
}

@test "different cases are pooled only from like devices that ran different sizes" {
    local gather='mode=gather* times=20,20,20' scatter='mode=scatter times=10,10,10'
    equal "$(findings "host=n1 $gather" "host=n2 $scatter")" 'a (n2, scatter) is 2.00x faster than a (n1, gather).'

    run -0 findings 'size='{1024,2048}' '{"device=A100 $gather","device=H100 $scatter"}
    run -1 grep 'faster than' <<<"$output"
    equal "$(grep -o 'w: [^<]*' captions.html)" $'w: node1 (A100), f32\nw: node1 (H100), f32'
    contains "$(runner report run.csv -o run.md && cat run.md)" '| w | a, node1 (A100) | a, node1 (H100) |'

    local small='host=n1 size=1000 times=10,10,10' large='host=n2 size=2000 times=10,10,10'
    equal "$(findings "$small device=A100" "$large device=H100")" 'a (n1) gives 0.1 GB/s at 1000 B. a (n2) gives 0.2 GB/s at 1.953 KiB.'
    equal "$(findings "$small" "$large")" 'a is fastest with 0.2 GB/s at 1.953 KiB, and 2.00x slower at 1000 B.'
    contains "$(runner report run.csv -o run.md && cat run.md)" '| w | a |'
}

@test "variants that move different bytes are drawn by time, and held against each other on each backend" {
    need_program gnuplot
    local cases=('mode=gather* size=1048576 times=100,100,100' 'mode=scatter size=1048576 bytes=3000000 times=137,137,137'
        'mode=gather* size=2097152 times=200,200,200' 'mode=scatter size=2097152 bytes=6000000 times=274,274,274')
    local each='gather is 1.37x faster than scatter from 1 MiB to 2 MiB.'
    equal "$(findings "${cases[@]}" "${cases[@]/#/backend=b }" "${cases[@]/#/backend=c }")" \
        "On a, $each On b, $each On c, $each At 2 MiB, a (gather) and b (gather) are the fastest, within the noise of each other."
    runner report run.csv -o page.html
    contains "$(text_of page.html svg)" '120 140 1 MiB 2 MiB a, gather'
    contains "$(text_of page.html svg)" 'c, scatter us per MiB size'

    equal "$(findings "${cases[@]:0:2}")" 'a (gather) is 1.37x faster than a (scatter).'
    runner report run.csv -o page.html
    equal "$(text_of page.html svg)" 'a gather 100 us scatter 137 us'
}

@test "neither copy nor another chart squeezes a chart's lines" {
    need_program gnuplot
    results run.csv 'copy_gb_per_s=90 size='{'10000 times=1','20000 times=2'} \
        'workload=fast copy_gb_per_s=110 size='{'100000 times=1','200000 times=2'} \
        'experiment=bars copy_gb_per_s=25 size=10000 times=1'
    runner report run.csv -o page.html
    run -0 text_of page.html svg
    contains "${lines[0]}" ' 12 14 9.766 KiB'
    contains "${lines[1]}" ' 80 100 97.66 KiB'
    equal "${lines[2]}" 'a a 10'
    equal "$(grep -o 'copy goes off[^<]*' page.html)" 'copy goes off the scale, up to 90 GB/s'
}

@test "each chart is a well-formed document that shows its values on hover, where they are drawn" {
    need_program gnuplot
    results run.csv 'size='{10000,40000}' '{'times=1,2,4',"backend='<b>' times=8,8,8"} 'experiment=bars size=10000 times=2'
    runner report run.csv -o page.html
    run -0 python3 -S -c '
import re, xml.etree.ElementTree as tree
for svg in re.findall(r"(?s)<svg.*?</svg>", open("page.html").read()):
    markers = [float(x) for x, y in re.findall(r"<use[^>]*translate\((.*?),(.*?)\)", svg) if float(y) > 20]
    for box in tree.fromstring(svg).findall("{*}g/{*}rect[{*}title]"):
        left, width = float(box.get("x")), float(box.get("width"))
        print(sum(left < x < left + width for x in markers), box[0].text.replace("\n", "|"))
'
    equal "${lines[0]}" '2 9.766 KiB|a: 2 us (1 us to 4 us), 5 GB/s, 25% of copy|<b>: 8 us (8 us to 8 us), 1.25 GB/s, 6% of copy'
    contains "${lines[1]}" '2 39.06 KiB|a: 2 us (1 us to 4 us), 20 GB/s'
    equal "${lines[2]}" '0 a: 2 us (1.8 us to 2.5 us), 5 GB/s, 25% of copy'
    contains "$(sed -n '/prefers-color-scheme: dark/,/^}/p' page.html)" 'figure svg, .swatch { filter: invert('
}

@test "long tables are cut, with failures first, and short ones stay whole" {
    { printf 'size=%d\n' {1001..7000} && printf '%s\n' 'size=9 times=wrong' 'experiment=short size='{1..10}; } |
        python3 -S "$BATS_TEST_DIRNAME/results.py" >run.csv
    PATH=/nonexistent "$BUILD/runner" report run.csv -o page.html
    text_of page.html tr | grep '^f32' >rows
    equal "$(wc -l <rows)" 5000
    contains "$(head -1 rows)" '|9 B|a||wrong|'
    equal "$(text_of page.html p | grep 'left out')" '1011 more cases are left out of this page. Every row is in run.csv.'
}

@test "very many experiments, hosts and failures are counted instead of listed" {
    local number
    for number in {1..250}; do
        echo "experiment=e$number host=h$number times=wrong message=reason$number"
        echo "experiment=e$number host=h$number size=8 times=error"
    done | python3 -S "$BATS_TEST_DIRNAME/results.py" >run.csv
    runner report run.csv -o page.html
    equal "$(grep -c '<h2 id' page.html)" 200
    equal "$(grep -oE '[0-9]+ more [a-z]+ are left out' page.html | cut -d ' ' -f 1,3 | sort | xargs)" \
        '150 machines 151 reasons 220 cases 50 experiments'
}

@test "tags are shown, and two cards under one host and index stay apart" {
    equal "$(findings "device=Old tags='commit=<1>' times=20,20,20" 'device=New times=10,10,10')" \
        'a (node1 (New)) is 2.00x faster than a (node1 (Old)).'
    runner report run.csv -o page.html
    contains "$(text_of page.html p)" 'Tags: commit=<1>'
    contains "$(text_of page.html tr | grep '^node1 (Old)|')" '|ok|commit=<1>|'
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
        'experiment=fusion schedule=eager* launches=2 bytes=2048 times=30' 'experiment=fusion schedule=fused times=10'
    runner report run.csv -o page.html
    contains "$(text_of page.html p)" \
        'Fastest of 4: policy=tiled, tile=8x16, but noise may explain its lead of 2.9%. 1 other is within the noise.'
    contains "$(text_of page.html p)" 'a: fused is 3.00x faster than eager.'
    equal "$(text_of page.html tr | grep -oE '(tiled|flat)\|[^|]*\|a\|[0-9]' | xargs)" \
        'tiled|8x16|a|1 tiled|auto|a|2 tiled|8x8|a|3 flat||a|4'
}

@test "charts follow what a key does, whatever its name" {
    results run.csv 'way=cut piece='{1,2,3}' side='{l,r} 'way=whole side='{l,r} \
        'experiment=steps plan=long launches=9 bytes=9000 times=30' 'experiment=steps plan=short times=10' \
        'experiment=names tile='{2x2,4x4,8x8,9x9}' schedule='{eager,fused} \
        'experiment=work depth=2 launches=2' 'experiment=work depth=4 launches=4 bytes=4000' \
        'experiment=work workload=v kind=dense' 'experiment=work workload=v kind=thin '{'share=1 bytes=1','share=2 bytes=2','share=3 bytes=3'}
    runner report run.csv -o page.html
    run -0 grep -E '^Fastest|^a: ' <(text_of page.html p)
    equal "${#lines[@]}" 3
    contains "${lines[0]}" 'Fastest of 4: piece=1, way=cut,'
    contains "${lines[1]}" 'Fastest of 4: piece=1, way=cut,'
    equal "${lines[2]}" 'a: short is 3.00x faster than long.'
}

@test "best_of ranks its keys and those that come with them, for each value of the others" {
    results run.csv 'best_of=way '{'side=l','side=r'}' '{'way=whole times=30','way=cut P=1 times=20','way=cut P=2 times=10'}
    runner report run.csv -o page.html
    equal "$(text_of page.html p | grep -c '^Fastest of 3: way=cut, P=2, 100.0% ahead')" 2
    contains "$(text_of page.html figcaption)" 'side=r'
    run -1 grep best_of page.html
}

@test "best_of over many counts of threads keeps their scaling" {
    need_program gnuplot
    results run.csv 'best_of=a.threads a.threads='{1..16}
    runner report run.csv -o page.html
    contains "$(text_of page.html svg)" 'ideal speedup over 1 thread'
    contains "$(text_of page.html p)" 'Fastest of 16: a.threads=1,'
}

@test "candidates that count different bytes are ranked by time" {
    need_program gnuplot
    results run.csv 'best_of=K size=4096 K=1 bytes=9000 times=3' 'best_of=K size=4096 K=2 times=2'
    runner report run.csv -o page.html
    contains "$(text_of page.html svg)" '1. K=2 2 us, 1 launch 2. K=1 3 us'
}

@test "flops give GFLOP/s, on an axis of their own and without the copy" {
    need_program gnuplot
    results run.csv 'workload=gemm flops=9000000 size='{1024,2048} 'workload=gemm backend=b size='{1024,2048} \
        'experiment=bars size=4096 flops=50000'
    runner report run.csv -o page.html
    run -0 text_of page.html svg
    equal "${#lines[@]}" 3
    contains "${lines[0]}" ' 0.25 1 KiB 2 KiB b copy GB/s'
    contains "${lines[1]}" '800 900 1 KiB 2 KiB a GFLOP/s size'
    equal "${lines[2]}" 'a a 5'
    contains "$(text_of page.html figcaption)" '4 KiB GFLOP/s'
    contains "$(text_of page.html tr)" 'spread GFLOP/s GB/s'
    contains "$(text_of page.html tr)" 'a|10 us|-10.0% to +25.0%|900|0.102|'
}

@test "a kernel file that is as fast as the copy is still held against it" {
    need_program gnuplot
    local sizes=('size=200000 times=10' 'size=400000 times=20')
    results run.csv "${sizes[@]/#/workload=copy }" "${sizes[@]/#/experiment=mine workload=copy source=aa }"
    runner report run.csv -o page.html
    run -0 text_of page.html svg
    contains "${lines[0]}" 'a GB/s'
    contains "${lines[1]}" 'a copy GB/s'
}

@test "rows that were verified only against themselves are named" {
    results run.csv 'workload=blur verified=self max_error=0.25 BX='{1,2} 'workload=gemm verified=tolerance' \
        'workload=copy verified=exact'
    runner report run.csv -o page.html
    run -0 grep itself <(text_of page.html p)
    equal "${#lines[@]}" 1
    contains "$output" 'blur was verified only against itself (2 cases).'
    contains "$(text_of page.html tr)" '|self|0.25|ok|'
    equal "$(text_of page.html tr | grep -c 'verified max error')" 2
}

@test "sources may differ between backends, but one backend's are never mixed in silence" {
    results first.csv 'source=aa times=40,40' 'source=aa size=2048' 'backend=b source=bb'
    run -0 --separate-stderr runner report first.csv -o page.html
    equal "$stderr" ''
    run -1 grep source page.html

    results second.csv 'source=cc times=8 started=2024-05-07T00:00:00Z'
    run -0 --separate-stderr runner report second.csv first.csv -o page.html
    contains "$stderr" '1 case has rounds from different sources'
    contains "$(text_of page.html p)" 'w has rounds from different sources or builds of a backend; only those of the latest count (1 case).'
    contains "$(text_of page.html p)" 'The cases of w on a did not all run from the same source.'
    contains "$(text_of page.html tr)" '1 KiB|a|8 us|'
}

@test "a thousand configurations give a few charts, with or without best_of" {
    need_program gnuplot
    local common='source=aa flops=100000 size=4096' named
    for named in best_of=BX+BY+Mode ''; do
        results run.csv "backend=cpu $common $named times=50" \
            "$common $named BX="{1..25}' BY='{1..20}' Mode='{row,column}' times=20' \
            "$common $named BX=32* BY=1 Mode=row times=40" "$common $named BX=64 BY=2 Mode=row times=10" \
            "$common $named BY=1 Mode=row times=error "'BX='{100..130}
        runner report run.csv -o page.html
        contains "$(text_of page.html p)" 'Fastest of 1002: BX=64, BY=2, Mode=row, 100.0% ahead'
        run -0 text_of page.html svg
        equal "${#lines[@]}" 5
        contains "${lines[0]}" 'cpu 2 a 10'
        contains "${lines[1]}" '1. BX=64, BY=2, row 10 2.'
        contains "${lines[1]}" '1002. BX=32, BY=1, row 2.5'
        contains "${lines[4]}" 'BY=1 5 BY=2 10 BY=3 5'
    done
}

@test "a search shows its course, how much each key matters, and a heat map of the top two" {
    need_program gnuplot
    local cases=() a b c
    # The time is A x B, whatever C is. The search meets a crash first, then the slow configurations, and
    # the fast ones last.
    for a in 1 4 16; do for b in 1 2; do for c in 1 2; do
        cases+=("source=aa best_of=A+B+C A=$a B=$b C=$c times=$((a * b)) search_s=$((100 - 2 * a * b + c))")
    done; done; done
    results run.csv "${cases[@]}" 'source=aa best_of=A+B+C A=64 B=1 C=1 times=crashed search_s=1'
    runner report run.csv -o page.html
    contains "$(text_of page.html p)" 'The winner was trial 12 of 13, after'
    run -0 text_of page.html svg
    contains "${lines[1]}" 'configurations tried'
    contains "${lines[2]}" 'A 91% B 9% C 0% interplay and noise 0%'
    contains "${lines[3]}" '1.00 2.00 4.00 8.00 16.0 32.0'
    contains "$(text_of page.html figcaption)" 'heat map of A and B'
}

@test "64 tunables are all told apart, and bars are labelled by what differs" {
    need_program gnuplot
    local all
    all=$(printf 'Tunable%02d=a_rather_long_word_as_a_value ' {1..63})
    results run.csv "source=aa $all Z="{1..13}' times=20' "source=aa $all Z=14 times=10" \
        "source=aa ${all//value/choice} "{'Z=1 times=15','Z=2 times=30'}
    runner report run.csv -o page.html
    contains "$(text_of page.html p)" 'Tunable63=a_rather_long_word_as_a_value, Z=14, 50.0% ahead'
    run -0 text_of page.html svg
    contains "${lines[0]}" '1. the fastest 0.102 2. differs in 64 keys 0.0683 3. Z=1 '
    contains "${lines[0]}" '16. the slowest'
}

@test "many reasons for failure are folded away, and all kept" {
    local cases=() number
    for number in {1..25}; do
        cases+=("BX=$number times=error message=reason$number")
    done
    results run.csv "${cases[@]}"
    runner report run.csv -o page.html
    contains "$(text_of page.html summary)" '5 more'
    equal "$(text_of page.html tr | grep -c '^error|a|reason')" 25
}

@test "machines, failures and skips are listed, and a case that failed once has no figures" {
    results one.csv 'times=10,wrong message=mismatch' 'backend=c times=skipped message=absent size='{1,2}
    results two.csv 'host=node2 toolchain=icx size=8'
    runner report one.csv two.csv -o page.html
    run -0 text_of page.html tr
    contains "$output" 'node2|a|Some CPU||icx|0.1.0|'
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
        cases+=("experiment='$name' workload='$name' verified=self best_of=K source=aa K="{1,"'$name'"})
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

    cp damaged.csv kept
    run -2 runner report run.csv -o kept
    contains "$output" '--force'
    cmp kept damaged.csv
    ln -s run.csv link
    run -2 runner report run.csv -o link --force
    contains "$output" 'the output link is also an input'
    run -2 runner report run.csv -o run.csv --force
    equal "$(cells run.csv median_us)" 2
}
