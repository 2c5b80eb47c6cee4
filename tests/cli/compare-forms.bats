#!/usr/bin/env bats
# What `compare -o` writes, by the output's name.
load common
load results

three_verdicts() {
    results old.csv 'size=1024 times=10,10.1,9.9 mode=gather* tags=commit=aa backend_build=b1' \
        'size=2048 times=10,10,10' 'size=4096' 'size=8192'
    results new.csv 'size=1024 times=12.5,12.6,12.4 mode=gather* tags=commit=bb backend_build=b2' \
        'size=2048 times=10,10,10' 'size=4096 times=14'
}

# json FILE EXPRESSION: its value, where `it` is the file's content.
json() {
    python3 -c 'import json, sys; it = json.load(open(sys.argv[1])); print(eval(sys.argv[2]))' "$@"
}

@test "forms: the CSV has the case's columns, also its defaults and those of a missing case" {
    three_verdicts
    run -1 runner compare old.csv new.csv -o out.csv
    equal "$(column workload backend dtype size_bytes mode cache)" \
        'w|a|f32|1024|gather|hot w|a|f32|2048||hot w|a|f32|4096||hot w|a|f32|8192||hot'
    equal "$(cells out.csv {old,new}_tags {old,new}_build | head -1)" 'commit=aa|commit=bb|b1|b2'
    equal "$(cells out.csv speedup_low speedup_high | tail -2 | xargs)" '| |'
}

@test "forms: a parameter does not take a column's name, and a damaged size stays text" {
    results run.csv 'speedup=7 size=1024'
    sed -i 's/,1024,/,1x24,/' run.csv
    runner compare run.csv run.csv -o out.csv
    equal "$(column speedup case_speedup size_bytes)" '1|7|1x24'
}

@test "forms: the interval of one paired case is Student's" {
    # The logarithms of the ratios are 0.1, 0.2 and 0.3, so the ends are exp(-0.2 +- 4.302653 * 0.1 / sqrt(3)).
    results run.csv 'backend=a times=100,100,100' 'backend=b times=110.5171,122.1403,134.9859'
    runner compare run.csv --by backend -o out.csv
    holds 'near(speedup_low, 0.638640) and verdict == "unsure"'
    holds 'near(speedup_high, 1.049605)'
}

@test "forms: JSON has the verdict, the counts and every pair, typed" {
    three_verdicts
    run -1 runner compare old.csv new.csv -o out.json
    equal "$(json out.json 'it["summary"]')" "${lines[-1]}"
    equal "$(json out.json 'it["verdict"], it["threshold_pct"], {k: n for k, n in it["counts"].items() if n}')" \
        "('regression', 5, {'missing': 1, 'slower': 1, 'unsure': 1, 'same': 1})"
    equal "$(json out.json '[(p["size_bytes"], p["new_us"], p["mode"]) for p in it["pairs"]]')" \
        "[(1024, 12.5, 'gather'), (2048, 10, None), (4096, 14, None), (8192, None, None)]"
    equal "$(json out.json 'it["notes"]')" \
        "['Tags of old.csv: commit=aa', 'Tags of new.csv: commit=bb', 'The build of a changed (1 case).']"
}

@test "forms: Markdown begins with the verdict, lists the worst first, and folds the unchanged" {
    three_verdicts
    run -1 runner compare old.csv new.csv -o out.md
    equal "$(sed -n 3p out.md)" "**Regression:**${lines[-1]#Regression:}"
    equal "$(grep -oE '^(\| [a-z]+|<details>)' out.md | tr -d '| ' | xargs)" \
        'verdict missing slower unsure <details> verdict same'
    contains "$(<out.md)" '| slower | 0.80x | 0.77 to 0.83 | 10 us | 12.5 us |'
    contains "$(<out.md)" 'Tags of new.csv: commit=bb'
    contains "$(<out.md)" '--set rounds=10'
}

@test "forms: Markdown fits a comment, whatever the number of cases and the length of their names" {
    local name
    name=$(printf '#1%.0s' {1..400})
    results old.csv "experiment='$name' size="{1..1200}
    results new.csv "experiment='$name' times=30 size="{1..1199} "experiment='$name' times=90 size=1200"
    run -1 runner compare old.csv new.csv -o out.md
    (($(wc -c <out.md) <= 65536))
    contains "$(grep -m1 '^| slower' out.md)" '| 0.11x |'
    contains "$(<out.md)" "$((1200 - $(grep -c '^| slower' out.md))) more not shown."

    run -1 runner compare old.csv new.csv -o out.html
    equal "$(grep -c '<circle' out.html)" 1000
    contains "$(tail -3 out.html)" '200 more not shown'
}

@test "forms: the page draws each speedup and its interval on one logarithmic axis" {
    results old.csv 'size=1 times=10,10.1,9.9' 'size=2 times=10' 'size=3 tags=commit=aa'
    results new.csv 'size=1 times=20,20.2,19.8' 'size=2 times=5'
    run -1 runner compare old.csv new.csv -o out.html
    contains "$(<out.html)" '>Regression</h1>'
    contains "$(<out.html)" 'Tags of old.csv: commit=aa'
    python3 - <<'END'
import math, re
page = open("out.html").read()
ticks = {float(label): float(x) for x, label in re.findall(r'<text x="(.*?)%".*?>(.*?)x<', page)}
top = max(ticks)
def at(x):
    return round(top ** ((float(x) - ticks[1]) / (ticks[top] - ticks[1])), 2)
assert [at(x) for x in re.findall(r'cx="(.*?)%', page)] == [0.5, 2]
assert [(at(a), at(b)) for a, b in re.findall(r'"interval" x1="(.*?)%" x2="(.*?)%', page)] == [(0.49, 0.51)]
END
}

@test "forms: users' text stays text" {
    local text='<b>a|b</b>"*'
    results old.csv "experiment='$text' tags='note=$text'"
    cp old.csv $'new\xff.csv'
    for form in md json html; do
        runner compare old.csv $'new\xff.csv' -o "out.$form"
        iconv -f UTF-8 -t UTF-8 "out.$form" >/dev/null
    done
    equal "$(grep -cF '\<b\>a\|b\</b\>"\*' out.md)" 2
    equal "$(grep -cF '&lt;b&gt;a|b&lt;/b&gt;&quot;*' out.html)" 2
    equal "$(json out.json 'it["pairs"][0]["experiment"]')" "$text"
}

@test "forms: each replaces its earlier output, but no other file" {
    results run.csv 'size=1'
    for name in out.md out.json OUT.HTML; do
        runner compare run.csv run.csv -o "$name"
        runner compare run.csv run.csv -o "$name" --threshold 7
        contains "$(<"$name")" '(threshold 7%)'

        echo 'my notes on runner compare' >"$name"
        run -2 runner compare run.csv run.csv -o "$name"
        equal "$(<"$name")" 'my notes on runner compare'
        runner compare run.csv run.csv -o "$name" --force
    done
    runner compare run.csv run.csv -o out.txt
    equal "$(cells out.txt verdict)" same
}
