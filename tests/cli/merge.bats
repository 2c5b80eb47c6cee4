#!/usr/bin/env bats
# shellcheck disable=SC2154 # `run --separate-stderr` sets stderr
load common
load results

@test "merge unites columns and drops only identical rows" {
    results one.csv 'mode=scatter times=1.5' 'size=2 times=7'
    results two.csv 'a.threads=2 times=3' 'size=2 times=7' 'size=2 times=8'
    run -0 --separate-stderr runner merge one.csv two.csv -o all.csv
    equal "$output" 'Merged 4 rows from 2 files into all.csv; dropped 1 identical.'
    equal "$(cells all.csv mode a.threads median_us | xargs)" 'scatter||1.5 ||7 |2|3 ||8'
    contains "$(head -1 all.csv)" 'shape,mode,a.threads,cache'
}

@test "a file from before the columns of kernel files merges with one that has them" {
    printf '%s\n' 'experiment,case,status,median_us' 'e,size=1,ok,1.5' >early.csv
    results late.csv 'flops=5000 verified=tolerance max_error=0.125 BX=16 times=2'
    runner merge early.csv late.csv -o semicolon.csv --csv-style semicolon
    contains "$(cat semicolon.csv)" ';tolerance;0,125;'
    runner merge semicolon.csv -o all.csv
    equal "$(cells all.csv median_us flops gflop_per_s verified max_error BX | xargs)" \
        '1.5||||| 2|5000|2.5|tolerance|0.125|16'
}

@test "names and figures survive both styles" {
    # shellcheck disable=SC2016 # backticks, on purpose
    results run.csv 'experiment==1+1 times=1.234' "experiment='a,\"b\";c' offset=-1.50" \
        'experiment=<script>' 'experiment=`id`' 'experiment=行列 size=137438953472'
    runner merge run.csv -o plain.csv
    runner merge plain.csv -o semicolon.csv --csv-style semicolon
    runner merge semicolon.csv -o back.csv
    cmp plain.csv back.csv
    equal "$(cells back.csv experiment median_us size_bytes)" \
        "$(cells run.csv experiment median_us size_bytes)"
    contains "$(cat semicolon.csv)" ';1,234;'

    run -0 runner merge run.csv semicolon.csv -o both.csv
    contains "$output" 'dropped 5 identical'
}

@test "text that is a figure in the other style does not double its row" {
    printf '%s\n' 'experiment,case,status,median_us,note' 'e,size=1,ok,1.5,"2,5"' >plain.csv
    printf '%s\n' 'experiment;case;status;median_us;note' 'e;size=2;ok;1,5;-2.5' >semicolon.csv
    runner merge plain.csv -o was-plain.csv --csv-style semicolon
    runner merge semicolon.csv -o was-semicolon.csv

    run -0 --separate-stderr runner merge plain.csv semicolon.csv was-plain.csv was-semicolon.csv -o all.csv
    equal "$output" 'Merged 2 rows from 4 files into all.csv; dropped 2 identical.'
    equal "$(cells all.csv note | tr '\n' ' ')" "2,5 '-2.5 "
}

@test "a BOM that paste or cat left inside a file changes nothing" {
    printf '%b\n' 'case,status,experiment,note' 'size=1,ok,e,x' >clean.csv
    printf '%b\n' 'case,status,\xef\xbb\xbfexperiment,\xef\xbb\xbfnote' \
        'size=1,ok,\xef\xbb\xbf \xef\xbb\xbfe,\xef\xbb\xbfx' >pasted.csv
    printf '%b\r\n' '\xef\xbb\xbf"case","status","experiment","note"' '"size=1","ok","e","x"' >quoted.csv
    cat quoted.csv quoted.csv >joined.csv

    run -0 runner merge pasted.csv joined.csv clean.csv -o all.csv
    equal "$output" 'Merged 1 row from 3 files into all.csv; dropped 3 identical.'
    runner merge clean.csv -o expected.csv
    cmp all.csv expected.csv
}

@test "a column without a name is kept beside one that has the name it would get" {
    printf '%s\n' 'experiment,case,status,column_5,' 'e,size=1,ok,named,nameless' >notes.csv
    runner merge notes.csv -o all.csv
    equal "$(cells all.csv column_5)" named
    equal "$(cells all.csv column_5_)" nameless
}

@test "missing shards are named" {
    results 2.csv "size=2 shard='2 of 8'"
    results 3.csv "size=3 shard='3 of 8'"
    results last.csv "shard='2 of 2'"
    results empty.csv

    run -0 --separate-stderr runner merge 3.csv 2.csv -o some.csv
    equal "$stderr" 'runner: warning: shards 1, 4 to 8 of 8 are missing'
    run -0 --separate-stderr runner merge last.csv -o half.csv
    equal "$stderr" 'runner: warning: shard 1 of 2 is missing'
    run -0 --separate-stderr runner merge empty.csv last.csv -o all.csv
    equal "$stderr" ''
}

@test "a refused merge changes no file" {
    results run.csv 'times=77'
    sed 's/,77,/,#REF!,/' run.csv >damaged.csv
    echo precious >kept.csv

    run -2 runner merge run.csv -o kept.csv
    contains "$output" '--force'
    run -2 runner merge run.csv damaged.csv -o kept.csv --force
    contains "$output" 'damaged.csv: row 2, column median_us'
    equal "$(cat kept.csv)" precious
    run -2 runner merge run.csv -o run.csv --force
    equal "$(cells run.csv median_us)" 77
    run -2 runner merge run.csv
    contains "$output" 'needs an output'
}
