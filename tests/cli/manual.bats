#!/usr/bin/env bats
# The README and docs/ hold together, and their commands do what they say.
load common
load markdown

@test "manual: every link leads to a file and a heading that exist" {
    printf '# A b\n[good](#a-b) [bad](#b) [worse](none.md)\n' >page.md
    run -0 python3 "$BATS_TEST_DIRNAME/links.py" page.md "$SOURCE"/{README,CHANGELOG}.md "$SOURCE"/docs/*.md
    equal "$output" $'page.md: #b\npage.md: none.md'
}

@test "manual: the README indexes every page, and the code names no page that is gone" {
    pages=$(cd "$SOURCE" && printf '%s\n' docs/*.md | sort)
    equal "$(sed -n '/^## Documentation/,$p' "$SOURCE/README.md" | grep -oE 'docs/[a-z-]+\.md' | sort -u)" "$pages"

    named=$(cd "$SOURCE" && grep -rIohE 'docs/[a-z-]+\.md' bench/*.* bundle configs core examples include \
        native packaging plugins workloads | sort -u)
    contains "$named" docs/tuning.md
    equal "$(comm -23 <(echo "$named") <(echo "$pages"))" ''
}

@test "manual: the page on workloads names every workload" {
    run -0 runner list workloads
    mapfile -t names < <(grep -oE '^[a-z0-9_]+' <<<"$output")
    page=$(<"$SOURCE/docs/workloads.md")

    contains "$page" "defines all ${#names[@]}."
    for name in "${names[@]}"; do
        contains "$page" "\`$name\`"
    done
}

@test "manual: the tutorial's commands lead to a tuned winner and a chart" {
    slow
    need_program gnuplot
    tutorial=$SOURCE/docs/tutorial.md
    mkdir clone ksweep-tutorial
    ln -s "$BUILD/runner" clone

    # Each file that the reader saves is named in its first line. The build has been made already.
    { blocks ini "$tutorial" && blocks c "$tutorial"; } |
        awk '/^(;|\/\*) [a-z]+\.[a-z]+/ { file = "ksweep-tutorial/" $2 } { print >file }'
    blocks sh "$tutorial" | sed '/^\.\/bootstrap$/d; s/^mkdir /mkdir -p /' >steps

    cd clone
    share_cores
    run -0 bash -e ../steps
    contains "$output" "$(grep '^wrong: ' "$tutorial")"
    contains "$output" 'exit code 1'
    ! command -v clang >/dev/null || contains "$output" 'racy.c:10: race'
    contains "$output" 'a search among 63 configurations'
    contains "$output" '(of 30)'

    cd ../ksweep-tutorial
    equal "$(cells first.csv backend size_bytes round status | grep -c '^cpu-omp|.*|ok$')" 9
    equal "$(cells flip.csv status | sort -u)" ok
    cc -fsyntax-only -include flip_tuned.h flip.c
    contains "$(<flip.svg)" 'heat map of'
    for part in saxpy 'GFLOP/s in f32' 'Fastest of 30'; do
        contains "$(<report.html)" "$part"
    done
}
