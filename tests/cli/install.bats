#!/usr/bin/env bats
# `make install` into a DESTDIR that is then moved, and what a user does with the installed files.

load common
load markdown

in_build() {
    MAKEFLAGS='' make -s -C "$BUILD" "$@" >/dev/null
}

setup_file() {
    export ROOT=$BATS_FILE_TMPDIR/moved XDG_CACHE_HOME=$BATS_FILE_TMPDIR/cache
    in_build install DESTDIR="$BATS_FILE_TMPDIR/staged" transform=s,x,x,
    mv "$BATS_FILE_TMPDIR/staged" "$ROOT"
}

installed() {
    find "$ROOT" -type f -path "*/$1"
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    PATH=$(dirname "$(find "$ROOT" -name runner -type f -perm -u+x)"):$PATH
    PKG_CONFIG_PATH=$(dirname "$(installed ksweep.pc)")
    export PKG_CONFIG_PATH
    configs=$(pkg-config --variable=configsdir ksweep)
    docs=$(pkg-config --variable=docdir ksweep)
}

@test "install: the moved runner finds its own backends, and runs stencil.ini with the trees gone" {
    unshare --map-root-user --mount true || skip "no mount namespace can hide the source tree"
    [[ $ROOT != "$SOURCE"/* && $ROOT != "$BUILD"/* ]] || skip "TMPDIR lies in the source tree"
    without_trees() {
        # shellcheck disable=SC2016 # for the inner shell
        unshare --map-root-user --mount sh -ec \
            'mount -t tmpfs none "$BUILD"; mount -t tmpfs none "$SOURCE"; exec "$@"' sh "$@"
    }

    without_trees test ! -e "$SOURCE/configure.ac"
    without_trees runner "$configs/stencil.ini" -q -o out.csv --set size=64KiB --set backend=cpu-omp
    holds 'status == "ok"'
}

@test "install: every backend that was built is found beside the moved runner" {
    backends=$(realpath "$(pkg-config --variable=backenddir ksweep)")
    contains "$backends" "$(realpath "$ROOT")"
    equal "$(runner list backends | sed -n 's/^  file: //p' | xargs realpath)" \
        "$(cd "$BUILD/backends" && printf "$backends/%s\n" *.so)"
}

@test "install: every config, page and example is there" {
    diff -r "$SOURCE/configs" "$configs"
    diff -r "$SOURCE/docs" "$docs/docs"
    diff -r -x '*.so' -x results "$SOURCE/examples" "$docs/examples"
    [[ -x $docs/examples/slurm/split-sweep.sh ]]
}

@test "install: the example backend builds with the cc line in its comment, conforms, and runs" {
    cp "$docs"/examples/backend/example.{c,ini} .
    bash -c "$(sed -n 's/^ \* *\(cc .*\)/\1 -Wall -Wextra -Werror/p' example.c)"

    run -0 runner check ./example.so -q --workload copy --workload saxpy --workload reduce \
        --set example.threads=1,3 --set dtype=f32,i32
    contains "${lines[-1]}" '66 passed, 0 failed'

    brief example.ini --set size=96KiB
    holds 'status == "ok" and (pct_of_copy != "" or "copy was" in message)'
    equal "$(cells out.csv backend example.threads | sort | uniq -c | xargs)" \
        '3 cpu-omp| 3 example|1 3 example|2'
}

@test "install: the page on backends leads from an empty file to a row beside cpu-omp" {
    blocks c "$docs/docs/backends.md" >mine.c
    blocks sh "$docs/docs/backends.md" >steps
    run -0 bash -e steps
    contains "$output" '11 passed, 0 failed'
    equal "$(cells mine.csv backend status | sort -u | xargs)" 'cpu-omp|ok mine|ok'
}

@test "install: runner new writes a kernel file that runs, and an installed example runs too" {
    runner new blur
    brief blur.kernel --set shape=33x65 --set backend=cpu-omp
    equal "$(column workload status)" 'blur|ok'

    brief "$docs/examples/kernels/transpose.kernel" --set shape=33x65 --set backend=cpu-omp
    equal "$(column workload status)" 'transpose|ok'
}

@test "install: the manual page is sound roff, and has every word of the commands' help" {
    need_program groff
    page=$(installed runner.1)
    run -0 groff -man -ww -z "$page"
    equal "$output" ''

    words() {
        tr -s ' \n' '\n' | grep .
    }
    groff -man -Tascii -P-cbou -rLL=400n "$page" | sed -n '/^COMMANDS/,/^EXPERIMENT/{/^[A-Z]/!p}' >rendered
    equal "$(words <rendered)" "$(runner --help | sed '1d; /^runner --help/,$d' | words)"
}

@test "install: bash completes commands, their flags, values and the right files" {
    # shellcheck source=packaging/completion/runner
    source "$(installed completions/runner)"
    offers() {
        COMP_WORDS=(runner "$@") COMP_CWORD=$#
        _ksweep runner "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}" || true
        printf '%s\n' "${COMPREPLY[@]}" | LC_ALL=C sort | paste -sd ' '
    }
    touch 'a b.ini' a.csv a.kernel a.so

    equal "$(offers '')" 'a b.ini a.kernel best check compare list machine merge new report run tune'
    equal "$(offers new '')" ''
    equal "$(offers --ver)" --version
    equal "$(offers 'a b.ini' --s)" '--samples --section --set --shard'
    equal "$(offers merge -)" '--csv-style --force --help --output'
    equal "$(offers compare '')" a.csv
    equal "$(offers run --csv-style = s)" semicolon
    equal "$(offers run --set a)" ''
    equal "$(offers list '')" 'backends experiments workloads'
    equal "$(offers check '')" 'a.kernel a.so cpu-omp cuda opencl'
    equal "$(offers check cpu-omp --workload sort)" 'sort sort_by_key'
}

@test "install: --program-prefix renames no backend, and uninstall leaves only the user's files" {
    in_build install DESTDIR="$PWD/root" program_transform_name='s,^,ks-,'
    "$(find root -name ks-runner)" -q -o out.csv --set backend=cpu-omp --set workload=fill \
        --set elements=1 --set repeat=1
    mine=$(dirname "$(find root -name cpu-omp.so)")/mine.so
    touch "$mine"

    in_build uninstall DESTDIR="$PWD/root" program_transform_name='s,^,ks-,'
    equal "$(find root ! -type d)" "$mine"
    equal "$(find root -type d -name ksweep)" "$(dirname "$mine")"
}

@test "install: make dist holds every tracked file, and nothing that a run leaves" {
    [[ -e $SOURCE/.git ]] || skip "the source is no git checkout"
    in_build distdir distdir="$PWD/dist"
    (cd dist && find . -type f -printf '%P\n' | sort) >distributed
    git -C "$SOURCE" ls-files | grep -v '\.gitignore$' | sort >tracked

    equal "$(comm -13 distributed tracked)" ''
    equal "$(grep -E '\.(o|so|pyc)$|embedded\.c$' distributed)" ''
}
