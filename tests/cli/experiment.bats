#!/usr/bin/env bats
# Experiment files: what they expand to, and what is refused.

load common

# cases LINE...: the dry run of a file with these lines, on cpu-omp unless it says otherwise.
cases() {
    printf '%s\n' "$@" >in.ini
    grep -qi '^backend' in.ini || printf '[defaults]\nbackend = cpu-omp\n' >>in.ini
    # shellcheck disable=SC2086 # several words
    runner in.ini -n ${FLAGS:-} >listing || return
    sed '$d' listing
}

# values KEY LINE...: that key's value in each case.
values() {
    cases "${@:2}" | sed -E "s/.* $1=([^ ]*).*/\\1/; t; s/.*/-/" | paste -sd ' '
}

# refused MESSAGE LINE...
refused() {
    run -2 cases "${@:2}"
    contains "$output" "$1"
}

@test "a section is the cross product of its lists, in a fixed order" {
    equal "$(cases '[My Test]' 'workload = stencil2d' 'dtype = double, f32' 'size = 16KiB' \
        'mode = scatter, gather' 'cache = cold' 'block_local = yes')" \
        '[My Test] workload=stencil2d dtype=f64 size=16384 backend=cpu-omp block_local=yes cache=cold mode=scatter
[My Test] workload=stencil2d dtype=f64 size=16384 backend=cpu-omp block_local=yes cache=cold
[My Test] workload=stencil2d dtype=f32 size=16384 backend=cpu-omp block_local=yes cache=cold mode=scatter
[My Test] workload=stencil2d dtype=f32 size=16384 backend=cpu-omp block_local=yes cache=cold'
    contains "$(tail -n 1 listing)" '4 cases; the largest needs'
}

@test "units, ranges and repeated values" {
    equal "$(values size '[copy]' 'size = 4GiB, 4G, 4GB, 1.5k, 2kB, 16KiB..1MiB *8')" \
        '4294967296 4000000000 1536 2000 16384 131072 1048576'
    equal "$(values elements '[copy]' 'elements = 2^21, 1e6, 1M, 20Mi, 1..5 *1.5, 10..35 +10')" \
        '2097152 1000000 20971520 1 2 3 5 10 20 30'
}

@test "a file as people type and save it gives the cases of a clean one" {
    clean=$(cases '[defaults]' 'backend = cpu-omp' 'dtype = f32, f64' '[a]' 'workload = stencil2d' \
        'shape = 64x32' 'mode = gather, scatter' 'block_local = yes' 'cpu-omp.threads = 1, 2')
    printf '%b\r\n' '\xef\xbb\xbf# caf\xe9' '[ GLOBAL ] ; all' 'Backend: "CPU-OMP" : 0#c' \
        '  dtype=FLOAT,' '   ; between' '\t\xe2\x80\x9cFloat64\xe2\x80\x9d, f32,;c' '' ' [a]' \
        "workload\xc2\xa0= 'Stencil2D'" '  SHAPE : 64 X 32' 'mode =' '  gather' '  scatter' \
        'block_local = True' 'cpu-omp.THREADS = "1 .. 2 + 1"' >typed.ini
    equal "$(runner typed.ini -n | sed '$d')" "$clean"
    tr -d '\n' <typed.ini >mac.ini
    equal "$(runner mac.ini -n | sed '$d')" "$clean"
}

@test "long lines and long section names are read whole" {
    name=$(printf 'name%.0s' {1..40})
    equal "$(values elements "[$name]" 'workload = copy' "elements = $(seq -s ', ' 3000)")" \
        "$(seq -s ' ' 3000)"
    contains "$(head -n 1 listing)" "[$name]"
}

@test "a key multiplies only the cases that it applies to" {
    export KSWEEP_PLUGIN_PATH=$BUILD/tests/backends
    equal "$(values cpu-omp.threads '[copy]' 'backend = cpu-omp, faulty' 'cpu-omp.threads = 1, 2')" \
        '1 2 -'
    equal "$(values active '[stencil2d]' 'layout = dense, sparse' 'active = 10, 20')" '- 10 20'
    equal "$(values op '[reduce]' 'dtype = f32, i32' 'op = min, or')" 'min min or'
}

@test "defaults apply where they are valid, and an extent replaces theirs" {
    equal "$(cases '[copy]' '[saxpy]' 'elements = 5' '[stencil2d]' '[default]' 'backend = cpu-omp' \
        'dtype = u8, i64' 'mode = scatter' 'size = 1K' | cut -d ' ' -f 2-4,6)" \
        'workload=copy dtype=u8 size=1024
workload=copy dtype=i64 size=1024
workload=saxpy dtype=i64 elements=5
workload=stencil2d dtype=i64 size=1024 mode=scatter'
}

@test "--set wins over the section and the defaults, extents and workloads included" {
    FLAGS='--set elements=9 --set dtype=i32 --set workload=fill'
    equal "$(cases '[stencil2d]' 'shape = 4x4' 'dtype = f64' 'mode = scatter')" \
        '[stencil2d] workload=fill dtype=i32 elements=9 backend=cpu-omp'

    FLAGS='--set dtype=f32 --set backend=cpu-omp'
    equal "$(values op '[reduce]' 'backend = ./gone.so' 'gone.x = 1' 'dtype = i32' 'op = max, or')" max
}

@test "--section picks by glob, and the rest of the file is still checked" {
    FLAGS='--section S*y --section fill'
    equal "$(values workload '[copy]' '[saxpy]' '[scale]' '[fill]')" 'saxpy fill'
    refused 'in.ini:2: dtype = f16' '[copy]' 'dtype = f16' '[saxpy]' '[fill]'
    refused "--section 'fill' matches no section; there are [saxpy]" '[saxpy]'
}

@test "unknown keys and values are refused with the line and the nearest name or allowed values" {
    refused "in.ini:3: unknown key 'dtpe'; did you mean 'dtype'?" '[copy]' '' 'dtpe = f32'
    refused "in.ini:1: [saxy] has no key 'workload', and its name is an unknown workload; did you mean 'saxpy'?" '[saxy]'
    refused 'did you mean [defaults]?' '[Defualts]' 'size = 1M' '[copy]'
    refused "in.ini:2: workload = cpy: unknown workload; did you mean 'copy'?" '[fill]' 'workload = cpy'
    refused 'in.ini:3: mode = scater: stencil2d takes gather, scatter' '[stencil2d]' 'mode = gather' ' scater'
    refused 'in.ini:2: dtype = u8: saxpy takes f32, f64, i32, i64, or all' '[saxpy]' 'dtype = u8'
    refused "did you mean 'cpu-omp'?" '[copy]' 'backend = cpuomp'
    refused 'a path needs a slash, as in ./mine.so' '[copy]' 'backend = mine.so'
    refused 'in.ini:2: cpu-omp.thread = 1: cpu-omp has no such option; it has threads,' '[copy]' 'cpu-omp.thread = 1'
    refused 'in.ini:2: cpu-omp.threads = 0: cpu-omp takes auto, 1..' '[copy]' 'cpu-omp.threads = 0'
    refused "in.ini:2: omp.threads = 1: unknown backend 'omp'" '[copy]' 'omp.threads = 1'
    refused "in.ini:2: precision: '0.01' is not a percentage" '[copy]' 'precision = 0.01'
    refused 'in.ini:2: best_of = mode: that is neither a parameter of copy' '[copy]' 'best_of = mode'
    FLAGS='--set cache=warm' refused '--set: cache = warm: cache takes hot, cold' '[copy]'
}

@test "a key or value that would have no effect is refused" {
    refused "in.ini:2: mode = gather: copy has no parameter 'mode'" '[copy]' 'mode = gather'
    refused "in.ini:2: mode = gather: copy has no parameter 'mode', nor has" '[global]' \
        'mode = gather' 'backend = cpu-omp' '[copy]'
    refused 'in.ini:2: active = 50: it applies only with layout=sparse' '[stencil2d]' 'active = 50'
    refused 'in.ini:2: op = or: op = and, or and xor take i32 and i64' '[reduce]' 'op = add, or'
    refused 'in.ini:3: dtype = u8: saxpy takes' '[a]' 'workload = copy, saxpy' 'dtype = u8'
    refused 'in.ini:2: shape = 4x4x4: stencil2d takes 2 extents' '[stencil2d]' 'shape = 4x4x4'
    KSWEEP_PLUGIN_PATH=$BUILD/tests/backends refused 'this section does not run faulty' '[copy]' \
        'faulty.spare = 2'
}

@test "what is given twice, or is no key at all, is refused" {
    refused "in.ini:3: the key 'SIZE' is given twice, first on line 2" '[copy]' 'size = 1M' 'SIZE = 2M'
    refused "in.ini:3: the section 'Copy' is given twice, first on line 1" '[copy]' '[fill]' '[Copy]'
    refused "in.ini:2: the section 'defaults' is given twice" '[global]' '[DEFAULT]' '[copy]'
    refused "in.ini:3: 'size' and 'elements' are both given" '[copy]' 'size = 1M' 'elements = 5'
    refused "in.ini:2: 'size' has no value" '[copy]' 'size = ; none'
    refused "in.ini:2: 'max_time' takes one value" '[copy]' 'max_time = 0,25s'
    refused "in.ini:3: expected KEY = VALUE, not 'f64'; indent" '[copy]' 'dtype = f32,' 'f64'
    refused "in.ini:1: 'size' stands before any section" 'size = 1M' '[copy]'
    refused "in.ini:1: a section's header is [NAME]" '[copy'
    refused 'in.ini:1: the file has no experiment' '; nothing'
}

@test "sizes below one element and bad ranges are refused" {
    refused 'in.ini:2: size = 1: that is below one element of copy as f32' '[copy]' 'size = 1, 5GiB'
    FLAGS='--set dtype=f64' refused 'below one element' '[copy]' 'size = 1, 5GiB'
    refused 'elements = 024: that is not a plain whole number' '[copy]' 'elements = 1, 024'
    refused 'size = 4 XB: that is not a size' '[copy]' 'size = 4 XB'
    refused "in.ini:2: the range '2M..1M *2' is reversed" '[copy]' 'size = 2M..1M *2'
    refused 'is endless' '[copy]' 'size = 1M..2M *1'
    refused 'is endless' '[copy]' 'size = 1M..2M +0'
    refused 'overflows' '[copy]' 'size = 1M..2^64 *2'
    refused 'has three dots' '[copy]' 'size = 1K...1M *2'
    refused 'needs a step' '[copy]' 'size = 1M..2M'
    refused 'too large' '[stencil2d]' 'shape = 2^40x2^40'
}

@test "each limit is refused by name" {
    refused 'limit of 1,000,000 rows' '[copy]' 'elements = 1..2^60 +1'
    refused 'in.ini:2: [copy] takes the plan past the limit of 1,000,000 rows' '[fill]' '[copy]' \
        'elements = 1..50000 +1' 'dtype = all' 'rounds = 3'
    refused "in.ini:258: 'a.k257' is past the limit of 256 keys" '[copy]' 'a.k'{1..257}'=1'
    refused 'in.ini:2: the list is past the limit of 256 backends' '[copy]' 'backend =' ' cpu-omp:'{0..256}
    refused 'in.ini:2: the line is longer than the limit of 64 KiB' '[copy]' "size = $(seq -s , 20000)"
    seq -f '; %g' 200000 >big.ini
    run -2 runner big.ini
    contains "$output" 'limit of 1 MiB'
}

@test "long defaults over many sections are refused at the section that passes the limit" {
    # The unknown workload shows that the later sections, and their lists, were never taken up.
    refused 'in.ini:7: [b] takes the plan past the limit' '[defaults]' 'backend = cpu-omp' \
        'workload = copy' 'elements = 1..1000 +1' 'rounds = 600' '[a]' '[b]' '[c]' 'workload = none'
}

@test "what may be a decimal comma is refused with both spellings" {
    refused "in.ini:2: size: '16,5KiB' is ambiguous; write '16.5KiB' for one value, or '16, 5KiB' for a list" \
        '[copy]' 'size = 16,5KiB, 4096, 1MiB'
    refused "write '1.5 GiB' for one value" '[copy]' 'size = 1,5 GiB'
    run -0 cases '[copy]' 'size = 64,1MiB, 16, 5KiB, 8,32,3KiB'
    equal "$(grep -o 'size=[0-9]*' <<<"$output" | xargs)" \
        'size=64 size=1048576 size=16 size=5120 size=8 size=32 size=3072'
}

@test "what may be a comma between thousands is refused with both spellings" {
    refused "in.ini:2: elements: '16,384' is ambiguous; write '16384' for one value, or '16, 384' for a list" \
        '[copy]' 'elements = 16,384'

    local list
    for list in 65,536 262,144 2,500 123,456 999,999 786,432 16,777,216 123,456,789 16,384,32,768 \
        8x16,384 8,192x8 '1..24,576 *2'; do
        refused "' is ambiguous; write '" '[copy]' "shape = 8, $list, 9"
    done
    refused "for '1,024KiB' write '1024KiB'" '[copy]' 'size = 1,024KiB'
    refused "cpu-omp.threads: a comma separates values, so for '1,024' write '1024'" '[copy]' 'cpu-omp.threads = 1,024'
    refused "for '1,000' write '1000'" '[copy]' 'repeat = 1,000'
    run -2 runner run -n --set workload=copy --set backend=cpu-omp --set elements=32,768
    contains "$output" "--set: elements: '32,768' is ambiguous; write '32768' for one value, or '32, 768' for a list"
}

@test "a plain list of three-digit numbers needs no spaces" {
    local list
    for list in 128,256,512 64,128 8,512 64,512 8,64,512 48,128 96,256 1,10,100 3,7,100 127,128,129 129,257,513 \
        97,101 96,192,384 500,250 '16, 384' 16,3840 8x8,192x192 "$(seq -s, 100 37 999)"; do
        run -0 cases '[copy]' "shape = $list"
        [[ $output != *warning* ]]
        equal "$(grep -o 'shape=[0-9x]*' <<<"$output" | cut -d= -f2 | paste -sd,)" "${list// /}"
    done

    # No percentage is 1100.
    run -0 cases '[copy_if]' 'percent = 1,100'
    contains "$output" 'percent=100'
}

@test "--set warns once where it replaces a section's extent of another kind" {
    run -0 runner "$SOURCE/configs/stream.ini" -n --set backend=cpu-omp --set size=256MiB
    equal "$(grep warning <<<"$output")" "runner: warning: $SOURCE/configs/stream.ini:13: --set size replaces \
'elements' in [launch latency], whose rows still carry the section's name; use --section to leave it out"
    grep -q 'launch latency.*workload=fill.*size=268435456' <<<"$output"

    run -0 runner "$SOURCE/configs/stream.ini" -n --set backend=cpu-omp --set size=256MiB --section stream
    [[ $output != *warning* ]]
}

@test "--set warns where it makes a tiny section far larger" {
    run -0 runner "$SOURCE/configs/stream.ini" -n --set backend=cpu-omp --set elements=64M
    contains "$output" "stream.ini:13: --set elements replaces 'elements' in [launch latency]"

    for pair in 'elements 1 64M 1' 'size 4 1MiB 1' 'shape 2x2 512x512 1' 'elements 1 8 0' \
        'elements 1,4096 64M 0' 'size 1KiB 1GiB 0'; do
        read -r key own set warnings <<<"$pair"
        printf '%s\n' '[fill]' 'backend = cpu-omp' "$key = $own" >in.ini
        run -0 runner in.ini -n --set "$key=$set"
        equal "$pair: $(grep -c "warning: .*--set $key replaces" <<<"$output")" "$pair: $warnings"
    done
}

@test "what is not a text file is refused with the cause" {
    run -2 runner absent.ini
    contains "$output" 'cannot read absent.ini: No such file'
    run -2 runner "$PWD"
    contains "$output" 'Is a directory'
    echo '[copy]' | iconv -t UTF-16 >wide.ini
    run -2 runner wide.ini
    contains "$output" 'save a UTF-16 file as UTF-8'
    refused 'is not UTF-8' $'[caf\xe9]' 'workload = copy'
}

@test "every bundled experiment can be planned" {
    for file in "$SOURCE"/configs/*.ini; do
        run -0 runner "$file" -n -q
        contains "$output" ' cases; the largest needs '
    done
}
