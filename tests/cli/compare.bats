#!/usr/bin/env bats
# shellcheck disable=SC2154 # `run --separate-stderr` sets stderr
load common
load results

@test "each verdict, worst first, and the pairs as CSV" {
    results old.csv 'size=1 times=10,10.1,9.9' 'size=2 times=10,10.1,9.9' \
        'size=3 times=10,10.1,9.9' 'size=4 times=8,10,14' 'size=5 times=10,10,10' 'size=6' \
        'size=8 times=skipped'
    results new.csv 'size=1 times=10.2,10.3,10.1' 'size=2 times=8,8.1,7.9' \
        'size=3 times=12.5,12.6,12.4' 'size=4 times=9,12,15' \
        'size=5 times=10,crashed,10 message=SIGSEGV' 'size=7' 'size=8 times=skipped'

    run -1 runner compare old.csv new.csv -o pairs.csv
    equal "$(printf '%s\n' "${lines[@]:1:6}" | cut -d' ' -f1 | xargs)" \
        'broken missing slower unsure faster new'
    contains "${lines[1]}" 'crashed in some rounds: SIGSEGV'
    equal "${lines[-1]}" "Regression: 1 broken, 1 missing, 1 slower, 1 unsure, 1 faster, 1 new, \
1 same, 1 ok on neither side; geometric mean speedup 0.96x over 5 pairs (threshold 5%)."
    equal "$(cells pairs.csv old_us new_us speedup verdict | xargs)" "10|10.2|0.980392|same \
10|8|1.25|faster 10|12.5|0.8|slower 10|12|0.833333|unsure 10|10|1|broken 10|||missing |||same \
|10||new"
}

@test "with fewer than three rounds only a factor of two is a verdict" {
    results old.csv 'size=1 times=10,10' 'size=2 times=10,10'
    results near.csv 'size=1 times=19,19,19' 'size=2 times=10,90'
    results twice.csv 'size=1 times=20' 'size=2 times=5'

    run -0 runner compare old.csv near.csv
    contains "$output" '2 unsure: with fewer than 3 rounds'
    contains "$output" '--set rounds='
    run -1 runner compare old.csv twice.csv
    contains "${lines[-1]}" '1 slower, 1 faster'
}

@test "more rounds do not take away a verdict on a factor of two" {
    results old.csv 'times=4,10,10'
    results new.csv 'times=20,21,200'
    run -1 runner compare old.csv new.csv
}

@test "a row given three times is one round" {
    results one.csv 'times=10'
    results two.csv 'times=12'
    cat one.csv one.csv one.csv >old.csv
    cat two.csv two.csv two.csv >new.csv
    run -0 runner compare old.csv new.csv
    contains "$output" 'fewer than 3 rounds'
}

@test "a change must lie beyond the threshold" {
    results old.csv 'times=100,100,100'
    results new.csv 'times=105,105,105'
    run -0 runner compare old.csv new.csv
    run -1 runner compare old.csv new.csv --threshold 4,5%
    run -2 runner compare old.csv new.csv --threshold -1
    contains "$output" '--threshold takes a percentage'
}

@test "changed conditions are said first" {
    results old.csv 'experiment=Triad'
    results new.csv 'experiment=TRIAD host=node2 device=GPU toolchain=icx settings=seed=2 copy_gb_per_s=15'

    run -0 runner compare old.csv new.csv
    equal "${lines[0]}" "Note: host changed from 'node1' to 'node2' (1 case)."
    contains "${lines[1]}" "device changed from 'Some CPU' to 'GPU'"
    contains "${lines[2]}" 'toolchain changed'
    contains "${lines[3]}" 'settings changed'
    contains "${lines[4]}" 'copy_gb_per_s of a fell by 25%'
}

@test "rates are in GFLOP/s where both sides have flops, and otherwise in GB/s" {
    results old.csv 'size=1000 flops=50000 times=10' 'size=2000 times=10' 'size=3000 times=10' \
        'size=4000 flops=70000'
    results new.csv 'size=1000 flops=50000 times=5' 'size=2000 times=4' 'size=3000 flops=6000 times=3'
    run -1 runner compare old.csv new.csv -o pairs.csv
    contains "$(grep size=1000 <<<"$output")" ' 5 -> 10 GFLOP/s '
    contains "$(grep size=2000 <<<"$output")" ' 0.2 -> 0.5 GB/s '
    contains "$(grep size=3000 <<<"$output")" ' 0.3 -> 1 GB/s '
    contains "$(grep size=4000 <<<"$output")" ' 7 GFLOP/s '
    equal "$(cells pairs.csv {old,new}_gb_per_s {old,new}_gflop_per_s | xargs)" \
        '0.1|0.2|5|10 0.2|0.5|| 0.3|1||2 0.4||7|'
}

@test "a changed source is paired and named, and neither it nor best_of is a changed setting" {
    results old.csv "workload=blur source=aa times=10,10.1,9.9 BX="{16,64} 'workload=copy' \
        'workload=kept source=cc'
    results new.csv "workload=blur best_of=BX source=bb times=8,8.1,7.9 BX="{16,64} \
        'workload=copy source=dd' 'workload=kept source=cc best_of=BX'
    run -0 runner compare old.csv new.csv
    equal "${lines[0]}" 'The source of blur changed (2 cases).'
    equal "${lines[1]}" 'The source of copy changed from the built-in workload to a kernel file (1 case).'
    contains "${lines[2]}" 'verdict'
    contains "${lines[-1]}" 'No regression: 2 faster, 2 same;'

    results seeded.csv 'workload=kept source=cc best_of=BX settings=seed=2'
    run -1 runner compare new.csv seeded.csv
    equal "${lines[0]}" "Note: settings changed from 'repeat=auto seed=1' to 'seed=2' (1 case)."
}

@test "a change of settings is told once for cases of different sources" {
    results old.csv 'workload=one source=aa' 'workload=two source=bb'
    results new.csv 'workload=one source=aa settings=seed=2' 'workload=two source=bb settings=seed=2'
    run -0 runner compare old.csv new.csv
    equal "${lines[0]}" "Note: settings changed from 'repeat=auto seed=1' to 'seed=2' (2 cases)."
}

@test "of one case's rounds from several sources only the latest count, in any order of rows" {
    results before.csv 'source=aa times=40,40,crashed'
    results after.csv 'source=bb times=10,10 started=2024-05-07T00:00:00Z'
    for files in 'before.csv after.csv' 'after.csv before.csv'; do
        # shellcheck disable=SC2086 # two names
        runner merge $files -o both.csv --force
        run -0 --separate-stderr runner compare after.csv both.csv -o pairs.csv
        equal "${lines[0]}" \
            'Note: both.csv has rounds of w from different sources; only those of the latest count (1 case).'
        equal "$(cells pairs.csv new_us new_rounds verdict)" '10|2|same'
    done
}

@test "--by a tunable takes any letter case, and notices a source that changed between its values" {
    results run.csv 'source=aa BX=32* times=10' 'source=aa BX=64 times=5' 'backend=b source=bb'
    for key in BX bx; do
        run -0 runner compare run.csv --by "$key" -o pairs.csv
        equal "$(cells pairs.csv old new speedup)" '32|64|2'
        contains "${lines[0]}" 'verdict'
        contains "${lines[2]}" 'BX  against'
    done

    results edited.csv 'source=aa BX=32*' 'source=cc BX=64'
    run -0 runner compare edited.csv --by BX
    equal "${lines[0]}" 'The source of w changed (1 case).'
}

@test "--by backend pairs across sources, and where only one backend has the tunables" {
    local defaults
    defaults=$(printf 'T%02d=1* ' {1..63})
    results run.csv 'backend=cpu source=aa times=20' "backend=gpu source=bb $defaults Zx=32* times=10" \
        "backend=gpu source=bb $defaults Zx=Wide times=5" 'experiment=other A=1 B=1 C=1'
    run -0 runner compare run.csv --by backend -o pairs.csv
    equal "$(cells pairs.csv old new speedup)" $'cpu|gpu|2\ncpu|gpu Zx=Wide|4'
    contains "${lines[0]}" 'verdict'

    run -1 runner compare run.csv --by backend --baseline gpu -o pairs.csv
    equal "$(cells pairs.csv old new speedup)" $'gpu|cpu|0.5\ngpu|gpu Zx=Wide|2'
}

@test "a comparison of nothing does not pass" {
    results one.csv 'size=1'
    results other.csv 'size=2'
    results skipped.csv 'times=skipped'
    results none.csv

    run -2 runner compare one.csv other.csv
    contains "$output" 'no case in common'
    run -2 runner compare skipped.csv skipped.csv
    contains "$output" 'no case is ok on both sides'
    run -2 runner compare one.csv none.csv
    contains "$output" 'none.csv has no rows'
    run -2 runner compare one.csv --by backend
    contains "$output" 'no two cases differ in backend alone'
}

@test "hosts are never pooled" {
    results old.csv 'host=fast times=10,10,10' 'host=slow times=40,40,40'
    results new.csv 'host=slow times=40,40,40' 'host=fast times=13,13,13'
    run -1 runner compare old.csv new.csv -o pairs.csv
    equal "$(cells pairs.csv new_host verdict | xargs)" 'fast|slower slow|same'
}

@test "--by pairs by round, so that drift cancels, and gates only with a named baseline" {
    results run.csv 'backend=old times=10,20,15,30' 'backend=new times=12,24.1,17.9,36'
    run -0 runner compare run.csv --by backend
    contains "${lines[-1]}" 'Compared: 1 slower'
    run -1 runner compare run.csv --by backend --baseline old
    run -0 runner compare run.csv --by backend --baseline new
    contains "${lines[-1]}" '1 faster'
    run -2 runner compare run.csv --by backend --baseline cuda
    contains "$output" 'there are: old, new'
}

@test "--by backend holds options against the same options, or else the default" {
    results run.csv 'backend=a a.threads=1 times=40' 'backend=a a.threads=auto* times=20' \
        'backend=a a.threads=2 times=21' 'backend=a2 a.threads=1 times=41' \
        'backend=b b.tuning=gpu times=80'
    runner compare run.csv --by backend -o pairs.csv
    equal "$(cells pairs.csv old new old_us)" 'a|a a.threads=2|20
a a.threads=1|a2 a.threads=1|40
a|b b.tuning=gpu|20'
}

@test "a gate on two builds fails where the second lacks a case" {
    results run.csv 'backend=old size=1' 'backend=new size=1' 'backend=old size=2'
    run -1 runner compare run.csv --by backend --baseline old
    contains "${lines[-1]}" '1 missing'
}

@test "--by a parameter finds its default in the column, and keys that come with a value" {
    results run.csv 'policy=auto* times=10' 'policy=tiled tile=8x8 times=5' \
        'policy=tiled tile=auto* times=4' 'policy=flat times=skipped' 'workload=other'
    run -0 runner compare run.csv --by policy -o pairs.csv
    equal "$(cells pairs.csv old new speedup verdict)" 'auto|tiled tile=8x8|2|faster
auto|tiled|2.5|faster
auto|flat||missing'

    runner compare run.csv --by TILE --baseline auto -o pairs.csv
    equal "$(cells pairs.csv old new speedup)" 'auto|8x8|0.8'
    run -2 runner compare run.csv --by median_us
    contains "$output" '--by takes backend, device, dtype, policy, tile, cache, host'
}

@test "--by host holds each host against the median host, worst first" {
    results run.csv 'host=n1 times=10,10.1,9.9' 'host=n2 times=15,15.1,14.9' \
        'host=n3 times=10.2,10.3,10.1' 'host=n1 backend=gpu' 'host=n2 backend=gpu'
    run -1 runner compare run.csv --by host -o pairs.csv
    equal "$(cells pairs.csv new old_us verdict | sort | xargs)" \
        'n1|10.2|same n1|10|same n2|10.2|slower n2|10|same n3|10.2|same n3|10|missing'
    equal "$(grep -o '^n[0-9]' <<<"$output" | xargs)" 'n3 n2 n1'
}

@test "a host that ran another shard misses nothing" {
    results run.csv "host=n1 size=1 shard='1 of 2'" "host=n2 size=1 shard='1 of 2'" \
        "host=n3 size=2 shard='2 of 2'"
    run -0 runner compare run.csv --by host
}

@test "bad files are refused by name, row and column" {
    results good.csv 'size=1' 'size=2 times=77'
    sed 's/,77,/,7x7,/' good.csv >damaged.csv
    sed 's/,77,/,,/' good.csv >blank.csv
    sed '1s/median_us/time/' good.csv >narrow.csv
    printf 'PK\3\4\0\0' >book.xlsx

    run -2 runner compare good.csv damaged.csv
    contains "$output" "damaged.csv: row 3, column median_us: '7x7' is not a number"
    run -2 runner compare good.csv blank.csv
    contains "$output" 'blank.csv: row 3, column median_us: an empty cell'
    run -2 runner compare narrow.csv good.csv
    contains "$output" 'narrow.csv: the header lacks the column median_us'
    run -2 runner compare good.csv book.xlsx
    contains "$output" 'book.xlsx is not UTF-8 text'
    run -2 runner compare good.csv .
    contains "$output" 'cannot read .: Is a directory'
}

@test "a torn last line is ignored with a warning" {
    results whole.csv 'times=10,10,99'
    head -c -30 whole.csv >torn.csv
    run -0 --separate-stderr runner compare whole.csv torn.csv -o -
    contains "$stderr" 'torn.csv: row 4 is a torn last line'
    contains "${lines[1]}" ',10,10,1,same,,3,2,'
    equal "${#lines[@]}" 2
}

@test "the output replaces an earlier comparison, but no other file" {
    results run.csv 'experiment==1+1 times=1.5'
    cp run.csv other.csv
    runner compare run.csv run.csv -o pairs.csv
    runner compare run.csv run.csv -o pairs.csv --csv-style semicolon
    contains "$(cat pairs.csv)" "'=1+1;\"workload=w dtype=f32 size=1024 backend=a\";1,5;1,5;1;same"

    run -2 runner compare run.csv run.csv -o other.csv
    run -2 runner compare run.csv run.csv -o run.csv --force
    cmp run.csv other.csv
}

@test "a gate in doubt is inconclusive, says what to run, and fails with --strict" {
    results old.csv 'times=10'
    results new.csv 'times=14'
    run -0 runner compare old.csv new.csv
    contains "${lines[-1]}" 'Inconclusive: 1 unsure;'
    contains "${lines[-2]}" '--set rounds=10.'
    run -1 runner compare old.csv new.csv --strict
    run -0 runner compare old.csv old.csv --strict
    contains "${lines[-1]}" 'No regression: 1 same;'

    results run.csv 'backend=a times=10,10,10,10,10,10' 'backend=b times=6,18,7,16,12,12'
    run -1 runner compare run.csv --by backend --baseline a --strict
    contains "${lines[-2]}" '--set rounds=12,'
    run -2 runner compare run.csv --by backend --strict
    contains "$output" '--strict needs a gate'
}

@test "a slower copy is blamed on the machine only under one build" {
    results old.csv 'backend_build=aa'
    results same.csv 'backend_build=aa copy_gb_per_s=15'
    results other.csv 'backend_build=bb copy_gb_per_s=15'
    results unknown.csv 'copy_gb_per_s=15'

    run -0 runner compare old.csv same.csv
    equal "${lines[0]}" 'Note: copy_gb_per_s of a fell by 25%: the machine itself may have become slower.'
    run -0 runner compare old.csv other.csv
    equal "${lines[0]}" 'The build of a changed (1 case).'
    equal "${lines[1]}" 'Note: copy_gb_per_s of a fell by 25%, but the copy is part of the backend, whose build changed.'
    results driver.csv 'backend_build=aa copy_gb_per_s=15 toolchain=new'
    run -0 runner compare old.csv driver.csv
    contains "$output" 'fell by 25%, but the copy ran on a toolchain that changed.'
    run -0 runner compare old.csv unknown.csv
    equal "${lines[0]}" 'Note: copy_gb_per_s of a fell by 25%; the files do not say whether one build of the backend ran both.'
}

@test "tags are shown for each side, and do not part a pair" {
    results old.csv "tags='commit=aa os=x'"
    results new.csv 'tags=commit=bb'
    run -0 runner compare old.csv new.csv
    equal "${lines[0]}|${lines[1]}" 'Tags of old.csv: commit=aa os=x|Tags of new.csv: commit=bb'
    contains "${lines[2]}" 'No regression: 1 same;'

    results run.csv 'tags=commit=aa backend='{a,b}
    run -0 runner compare run.csv --by backend
    equal "${lines[0]}" 'Tags of both sides: commit=aa'
}

@test "two cards under one host and index stay apart between two files" {
    results old.csv 'device=A times=10' 'device=B times=40'
    results new.csv 'device=B times=41' 'device=A times=30'
    results one.csv 'device=B times=41'
    run -1 runner compare old.csv new.csv -o out.csv
    contains "$output" 'on node1 (A)'
    equal "$(column old_device new_device verdict)" 'A|A|slower B|B|same'
    run -1 runner compare old.csv one.csv -o out.csv
    equal "$(column old_device new_device verdict)" 'A||missing B|B|same'
}

@test "two cards under one host and index stay apart under --by" {
    results run.csv 'device=A dtype=f32 times=10' 'device=B dtype=f32 times=40' \
        'device=B dtype=f64 times=80' 'device=C dtype=f64 times=5'
    run -0 runner compare run.csv --by dtype -o out.csv
    equal "$(column old_device new_device speedup)" 'B|B|0.5'
    contains "$output" '2 left out'

    results run.csv 'backend=cpu' 'backend=old device=A' 'backend=new device='{A,B}
    runner compare run.csv --by backend -o out.csv
    equal "$(column new)" 'old new on A new on B'
    runner compare run.csv --by backend --baseline old -o out.csv
    equal "$(column new)" 'cpu new on A'

    results run.csv 'device=A times=10' 'device=B times=40' 'host=node2 device=A times=10' \
        'backend=cpu host='{node1,node2}
    run -1 runner compare run.csv --by host -o out.csv
    equal "$(column new verdict)" 'node1 (A)|same node1 (B)|slower node2|same node1|same node2|same'
}

@test "--by device holds cards against each other, across hosts and indices" {
    results run.csv 'backend=g device=A times=10' 'backend=g device=B times=40' \
        'backend=g:1 device_index=1 device=A times=10.2' 'backend=g host=node2 device=C times=4' \
        'backend=cpu'
    run -1 runner compare run.csv --by device -o out.csv
    equal "$(column new old_us verdict)" \
        'A (node1:0)|10|same B (node1:0)|10|slower A (node1:1)|10|same C (node2:0)|10|faster'
    contains "$output" '1 left out: no other case differs from them only in device.'

    run -0 runner compare run.csv --by device --baseline b -o out.csv
    equal "$(column old speedup)" 'B (node1:0)|4 B (node1:0)|3.92157 B (node1:0)|10'
    run -1 runner compare run.csv --by device --baseline 'A (node1:1)' -o out.csv
    equal "$(column old_us)" '10.2 10.2 10.2'
    run -2 runner compare run.csv --by device --baseline D
    contains "$output" "no row has the device 'D'; there are: A (node1:0), B (node1:0),"
}

@test "the notes about each file are printed as warnings" {
    results old.csv "shard='1 of 2'"
    results new.csv "shard='1 of 3'"
    run -0 --separate-stderr runner compare old.csv new.csv
    contains "$stderr" '2 of 2'
    contains "$stderr" '3 of 3'
}
