#!/usr/bin/env bats
# Kernel files: reading, planning and running them.
load common
load gpu
load kernels

COPY="$EACH y[i] = x[i];"

# refused SED_SCRIPT MESSAGE: twice.kernel, so edited, is refused before anything runs.
refused() {
    sed "$1" twice.kernel >bad.kernel
    run -2 runner bad.kernel --set "backend=$BUILD/tests/backends/faulty.so,opencl,cuda,cpu-omp" -n
    contains "$output" "$2"
}

@test "kernel file: one file runs on all three backends, from a folder with a space" {
    need_opencl
    use_stand_in
    mkdir 'my kernels' && (cd 'my kernels' && write_twice)
    echo '#error this is not the header beside the source' >twice.h
    run -0 runner 'my kernels/twice.kernel' --set dtype=all --set repeat=2 -o out.csv

    [[ $output =~ cpu-omp\ +GFLOP/s.*cuda\ +GFLOP/s.*opencl\ +GFLOP/s ]]
    equal "$(column status | wc -w)" 9
    holds 'status == "ok" and workload == experiment == "twice" and FAULT == "NONE" and launches == 1'
    holds 'flops == 1000 and near(gflop_per_s, flops / median_us / 1e3) and (pct_of_copy != "" or "copy was" in message)'
    holds 'bytes_moved == size_bytes == 2000 * (8 if dtype == "f64" else 4)'
    holds 'verified == ("exact" if dtype == "i32" else "tolerance") and max_error == 0'
}

@test "kernel file: a built-in row is exact, and of integers has no flops" {
    faulty none --set dtype=i32
    equal "$(column verified max_error flops gflop_per_s)" 'exact|0||'
}

@test "kernel file: a tunable multiplies only the cases that it applies to, and conditions thin them" {
    write_twice
    cat >>twice.kernel <<'KERNEL'
[tunables gpu]
for    = opencl, cuda
BX     = 32, 16, 64
Unroll = 1..4 *2
where  = max(BX, 1) * Unroll <= 64,
    n % Unroll
        == 0
[tunables cpu]
for    = c
Unroll = 8, 1
KERNEL
    run -0 runner twice.kernel -n --set backend=opencl,cuda,cpu-omp --set bx=all --set UNROLL=all --set elements=1000,1002
    equal "$(grep -c '=1000 backend=opencl' <<<"$output") $(grep -c '=1002 backend=cuda' <<<"$output")" '6 5'
    equal "$(grep -c backend=cpu-omp <<<"$output")" 4
    contains "$output" 'elements=1000 backend=cuda BX=16 Unroll=4'

    run -0 runner twice.kernel -n --set backend=cpu-omp --set BX=all
    contains "$output" '1 case;'
    run -2 runner twice.kernel -n --set backend=cuda --set BX=64 --set Unroll=2
    contains "$output" "'max(BX, 1) * Unroll <= 64' (twice.kernel:27) does not hold"
    run -2 runner twice.kernel -n --set backend=cuda --set BX=48
    contains "$output" 'BX = 48: twice declares 32, 16, 64'
}

@test "kernel file: 10^8 combinations are thinned before they are counted, and more than 10^9 are refused" {
    local sets=() name
    SECTIONS="[tunables]$(printf '\n%s = 0..9 +1' {A..J})"$'\nwhere = A == B, C == D, E == F' write_c "$COPY"
    for name in {A..H}; do
        sets+=(--set "$name=all")
    done
    run -0 runner k.kernel -nq --set backend=cpu-omp "${sets[@]}"
    contains "$output" '100000 cases'
    run -2 runner k.kernel -nq --set backend=cpu-omp "${sets[@]}" --set I=all --set J=all
    contains "$output" 'limit of 10^9'
}

@test "kernel file: tunables, defines and KS_T reach the source as they are spelled" {
    SECTIONS=$'[tunables]\nType = Wide, 1.5f, 2^4\n[defines]\nHALF = Type == Wide ? n / 2 : -1\nBytes = sizeof(dtype)' \
        KEYS='dtype = double' write_c "$COPY fprintf(stderr, \"<%s %d %d %zu>\", TEXT(Type), 0-HALF, Bytes, sizeof(KS_T));" "$COPY"
    sed -i '1i #define QUOTE(x) #x\n#define TEXT(x) QUOTE(x)' k.c
    run -0 on_cpu k.kernel --set type=wide,1.5F,16
    for expected in '<Wide -50 8 8>' '<1.5f 1 8 8>' '<16 1 8 8>'; do
        contains "$output" "$expected"
    done
    equal "$(column Type)" 'Wide 1.5f 16'
}

@test "kernel file: the user's OpenMP has cpu-omp's threads and binding, outside any region of ours" {
    (($(nproc) > 1)) || skip 'there is one core'
    KEYS='flags.c = -D_GNU_SOURCE' write_c "$COPY int level = omp_get_level(); cpu_set_t mask;
        _Pragma(\"omp parallel private(mask)\") { sched_getaffinity(0, sizeof mask, &mask);
        fprintf(stderr, \"<%d %d %d>\", level, omp_get_num_threads(), CPU_COUNT(&mask) < $(nproc)); }" "$COPY"
    run -0 on_cpu k.kernel --set cpu-omp.threads=3 --set cpu-omp.bind=none
    equal "$(grep -o '<[^>]*>' <<<"$output" | sort -u)" '<0 3 0>'
    run -0 on_cpu k.kernel --set cpu-omp.threads=2
    [[ $(lscpu -p=core | grep -v '#' | sort -u | wc -l) == 1 ]] || equal "$(grep -o '<[^>]*>' <<<"$output" | sort -u)" '<0 2 1>'
}

@test "kernel file: C++ templates, static functions and flags work, and flags never meet a shell" {
    need_program c++
    mkdir headers
    echo '#define FACTOR 2' >headers/factor.h
    write_twice
    printf '#include <factor.h>\n#include <algorithm>\nnamespace mine { template <int F, class T> static void twice(T *y, const T *x, size_t n) { std::transform(x, x + n, y, [](T v) { return F * v; }); } }\n' >twice.cpp
    # shellcheck disable=SC2016 # it must not be expanded
    sed -i 's/^source .*twice.c$/source = twice.cpp\nflags.c = -I headers -DX=$(touch${IFS}ran) -Wl,-z,now/; s/^group.*/function = mine::twice<FACTOR, KS_T>/' twice.kernel
    (cd / && runner "$OLDPWD/twice.kernel" --set backend=cpu-omp --set repeat=1 -qo /dev/null)
    on_cpu twice.kernel
    [[ ! -e ran ]]

    echo '#define FACTOR 3' >headers/factor.h
    run -1 on_cpu twice.kernel
}

@test "kernel file: a buffer fits any parameter with its elements, and no other, even under -w" {
    need_program c++
    fits() {
        KEYS=$'flags.c = -w -std=c++17\ndtype = '$2 write_c ''
        sed -i "s/k\.c$/k.$1/; s/y, x, i64 n/i64 n, y, x/" k.kernel
        echo "void k(long n, $3, const void *x) { ((char *)y)[0] = 1; ((char *)y)[1] = 2; ((short *)y)[1] = 256; }" >"k.$1"
        on_cpu k.kernel 2>/dev/null
    }
    fits c i64 'long long *y'
    fits c u64 'unsigned long long *restrict y'
    fits c f32 'float y[n][n]'
    fits c i32 'int y[n][2][n]'
    fits cpp i8 'char *y'
    fits cpp i32 'unsigned *y'
    run -1 fits c f64 'float y[n][n]'
    contains "$(column message)" 'argument 2 of k (y)'
    run -1 fits cpp i32 'long *y'
    contains "$(column message)" 'argument 2 of k (y)'
}

@test "kernel file: a scalar may have fractions, as in C" {
    write_c ''
    sed -i 's|i64 n|f32 -1.0f / n * 2, f64 1e-3 + n / 50, i64 (1 << 62) + 1, dtype .5|' k.kernel
    printf '#include <stdio.h>\nvoid k(float *y, float *x, float a, double b, long c, float d) { *y = 1; fprintf(stderr, "<%%g %%g %%ld %%g>", a, b, c, d); }' >k.c
    run -0 on_cpu k.kernel
    contains "$output" '<-0.02 2.001 4611686018427387905 0.5>'
}

@test "kernel file: the reference runs once for each set of inputs, and a compiled program is kept" {
    printf '#!/bin/sh\necho "$*" >>calls\nexec cc "$@"\n' >mycc
    chmod +x mycc
    SECTIONS=$'[tunables]\nA = 1..5 +1' write_c "$COPY" "$COPY fputs(\"<reference>\n\", stderr);"
    CC=$PWD/mycc run -0 on_cpu k.kernel --set A=all --set elements=10,20
    equal "$(grep -c '<reference>' <<<"$output") $(grep -c -e -Bsymbolic calls)" '4 6'
    CC=$PWD/mycc on_cpu k.kernel --set A=all 2>/dev/null
    equal "$(grep -c -e -Bsymbolic calls)" 6

    CC=no-such-compiler run -3 on_cpu k.kernel
    contains "$(column message)" 'cannot start the compiler no-such-compiler'
}

@test "kernel file: -ffast-math does not outlast its case" {
    KEYS='flags.c = -ffast-math' write_c "$COPY" "$COPY"
    mkdir tiny && (cd tiny && KEYS='tolerance = 0' write_c "$EACH y[i] = x[i] * 1e-40f;" "$EACH y[i] = x[i] * 1e-40f;")
    printf '[a]\nworkload = k.kernel\n[tiny/k.kernel]\n' >both.ini
    on_cpu both.ini
    equal "$(column experiment status)" 'a|ok tiny/k.kernel|ok'
}

@test "kernel file: every type is filled within its range, and compared" {
    KEYS='dtype = i8, u8, i16, u16, i32, u32, i64, u64, f32, f64, bf16' X='in dtype[n] random 3..100' \
        write_c "$COPY if (n == 7) y[6] = 0;" "$COPY"
    run -1 on_cpu k.kernel --set dtype=all --set elements=999,7
    holds 'status == ("ok" if elements == 999 else "wrong")'

    KEYS='dtype = i16' X='in dtype[n] random -2..1' write_c "$COPY $EACH fprintf(stderr, \"<%d>\", x[i]);" "$COPY"
    run -0 on_cpu k.kernel
    equal "$(grep -o '<[^>]*>' <<<"$output" | tr -d '<>' | sort -nu | xargs)" '-2 -1 0 1'
}

@test "kernel file: size finds the largest shape of equal extents" {
    EXTENT=$'axes = r, c\nsize = 1KiB' Y='out dtype[r * c]' X='in dtype[(r + 2) * (c + 2)]' write_c "$COPY" "$COPY"
    sed -i 's/i64 n/i64 elements/' k.kernel
    on_cpu k.kernel --set size=976,975
    equal "$(column shape bytes_moved)" '10x10|976 9x9|808'
}

@test "kernel file: inputs and expected values come from .npy files, in any order and type" {
    save_npy x.npy '>i2' True '(2, 3)' '>h' 1 4 2 5 3 6
    save_npy y.npy '<f8' False '(6,)' '<d' 0 2 6 12 20 30
    EXTENT='elements = 6' X='in dtype[n] from x.npy' SECTIONS=$'[tunables]\nOFF = 0, 1\n[reference]\ny = y.npy' write_c "$EACH y[i] = x[i] * i + OFF;"
    run -1 on_cpu k.kernel --set OFF=all
    equal "$(column status verified)" 'ok|tolerance wrong|'

    run -2 on_cpu k.kernel --set elements=7
    contains "$output" "k.kernel:6: 'n' is 7 but y.npy has 6 elements"
    sed -i 's/ from x.npy//' k.kernel
    run -2 on_cpu k.kernel
    contains "$output" 'x is random, but the expected values are in files'
}

@test "kernel file: what --dump writes can be read back, and damaged files are refused" {
    write_c "$COPY" "$COPY"
    on_cpu k.kernel --dump dumped
    X='in dtype[n] from dumped/1/x.in.npy' SECTIONS=$'[reference]\ny = dumped/1/y.out.npy' write_c "$COPY"
    on_cpu k.kernel

    truncate -s -1 dumped/1/x.in.npy
    run -2 on_cpu k.kernel
    contains "$output" 'is cut off'
    save_npy dumped/1/x.in.npy '<c8' False '(1,)' '<d' 1
    run -2 on_cpu k.kernel
    contains "$output" "holds '<c8'"
}

@test "kernel file: a reference in device code runs on the device, with its own geometry" {
    need_opencl
    write_twice
    echo 'kernel void plain(global KS_T *y, global const KS_T *x) { y[get_global_id(0)] = 2 * x[get_global_id(0)]; }' >>twice.cl
    sed -i '/^\[reference/,$d; s/twice.cl, .*/twice.cl/' twice.kernel
    printf '[reference]\nfunction = plain\narguments = y, x\ngrid = n\n' >>twice.kernel
    run -1 brief twice.kernel --set FAULT=NONE,LAST
    equal "$(column backend status)" 'opencl|ok opencl|wrong'
}

@test "kernel file: a backend with no source is passed over by all, and skipped if named" {
    need_backend cpu-omp
    write_c "$COPY" "$COPY"
    KSWEEP_PLUGIN_PATH=$BUILD/tests/backends brief k.kernel
    equal "$(column backend)" cpu-omp

    cc -shared -fPIC -D_GNU_SOURCE -fopenmp -I"$SOURCE/tests/frozen/abi-1" "$SOURCE/examples/backend/example.c" -o old.so
    run -3 brief k.kernel --set backend=./old.so
    contains "$(column message)" 'takes no kernel files'

    use_stand_in
    run -3 brief k.kernel --set backend=cuda
    contains "$(column message)" "no source in this backend's language"
}

@test "kernel file: anyone's backend can take sources" {
    cc -shared -fPIC -Wall -Wextra -Werror -I"$SOURCE/include" "$SOURCE/examples/backend/serial.c" -o serial.so
    contains "$(runner list backends ./serial.so)" 'takes kernel files in C'
    write_twice
    run -1 brief twice.kernel --set backend=./serial.so --set FAULT=NONE,BEFORE
    equal "$(column backend status)" 'serial|ok serial|wrong'
}

@test "kernel file: an option that cannot apply is declined, never ignored" {
    need_opencl
    write_twice
    run -3 brief twice.kernel --set backend=cpu-omp,opencl --set cpu-omp.stores=cached --set opencl.work_group=8
    sed -i '/^group/d' twice.kernel
    brief twice.kernel --set backend=opencl --set opencl.work_group=auto,48
    equal "$(column status)" 'ok ok'
}

@test "kernel file: experiments name it by a path, with best_of, shards, cold caches and reports" {
    need_backend cpu-omp
    mkdir -p experiments kernels
    (cd kernels && KEYS='flops = 2 * n' SECTIONS=$'[tunables]\nTILE = 1, 2, 4' write_c "$COPY" "$COPY")
    printf '[mine]\nworkload = ../kernels/k.kernel, fill\nbackend = cpu-omp\nelements = 64, 256\nrepeat = 2\ntile = all\nbest_of = tile\n' >experiments/e.ini
    run -0 runner experiments/e.ini -o out.csv
    [[ $output =~ (fastest|tie).*TILE=[124] ]]
    holds '("best_of=TILE source=" in settings) == (workload == "k") and status == "ok"'

    runner experiments/e.ini -q -o 1.csv --shard 1/2
    runner experiments/e.ini -q -o 2.csv --shard 2/2
    runner merge 1.csv 2.csv -o merged.csv
    equal "$(cells merged.csv case | sort -u)" "$(cells out.csv case | sort -u)"
    on_cpu kernels/k.kernel --set cache=cold

    need_program gnuplot
    runner report merged.csv -o page.html
    grep -q GFLOP/s page.html
}

@test "kernel file: no source or data file can be the output" {
    write_twice
    for file in twice.kernel twice.h reference.c; do
        run -2 on_cpu twice.kernel -o "$file"
        grep -q '[a-z]' "$file"
    done
}

@test "kernel file: each mistake is refused with its file, line and cause" {
    write_twice
    refused 's/^flops/flosp/' "bad.kernel:5: unknown key 'flosp'; did you mean 'flops'?"
    refused 's/^\[buffers/[buffer/' 'bad.kernel:7: unknown section [buffer]'
    refused '/^\[launch/,/^grid/d' 'no [launch NAME] section'
    refused 's/twice.cu/gone.cu/' 'bad.kernel:2: cannot read'
    refused 's/twice.cu/twice.h/' 'bad.kernel:2: twice.h does not end in .cl, .cu, .c, .cpp, .f90 or .py'
    refused 's/^flops/flags.cu/' "unknown key 'flags.cu'; did you mean 'flags.c'?"
    refused 's/twice.cu/twice.cl/' 'bad.kernel:2: twice.cl is a second source for opencl'
    refused 's/out dtype/output dtype/' "bad.kernel:8: 'output' is none of in, out"
    refused 's/out dtype/out f128/' "bad.kernel:8: 'f128' is none of"
    refused 's/out dtype/in dtype/' 'bad.kernel:7: no buffer is out or inout'
    refused 's/out dtype\[n\]/& zeros/' 'bad.kernel:8: an out buffer is poisoned'
    refused 's/out dtype\[n/out dtype[m/' "bad.kernel:8: in 'm': unknown name 'm'"
    refused 's/out dtype\[n/& - 1000/' "bad.kernel:8: 'n - 1000' must be at least 1 but is 0, with n = 1000"
    refused 's/^FAULT.*/A = 1/; s/out dtype\[n/& * A/' 'bad.kernel:8: the count of y depends on a tunable'
    refused 's/1\.\.9/9..1/' 'bad.kernel:9: random takes two numbers'
    refused 's/dtype\[n\] random 1..9/u8[n] random 1..256/' 'which u8 cannot hold'
    refused 's/^FAULT.*/A = 0/; s/^grid.*/grid = n \/ A/' "bad.kernel:17: 'n / A' divides by zero, with n = 1000, A = 0"
    refused 's/^flops.*/flops = n << 62/' "bad.kernel:5: 'n << 62' overflows 64 bits, with n = 1000"
    refused 's/^flops.*/flops = 2^20/' 'write a power of two as 1 << N'
    refused 's/^flops.*/flops = FAULT + 1/' 'only == and != take it'
    refused 's/^flops.*/tolerance = 1/; s/, i32$//' 'an output of zeros would meet it'
    refused 's/i32 n/i8 n/' "bad.kernel:15: 'n' does not fit i8"
    refused 's/i32 n/i32 0.5/' "'0.5' does not fit i32"
    refused 's/i32 n/f32 1\/3/' "'1/3' drops a remainder"
    refused 's/^flops.*/flops = N/' "unknown name 'N'"
    refused 's/out dtype\[n\]/&[n]/' 'a buffer has one count'
    refused 's/i32 n/n/' "the argument 'n' is no buffer"
    refused '/^grid/d' "bad.kernel:14: [launch twice] needs 'grid' or 'groups'"
    refused 's/^FAULT/SIZE/' 'call the tunable MY_SIZE, and write SIZE = MY_SIZE under [defines]'
    refused 's/^FAULT/status/' 'the name of a key or a column'
    refused 's/^FAULT.*/&\nfor = metal/' 'the languages are opencl, cuda and c'
    refused 's/^FAULT.*/&\nwhere = n % 7 == 0/' "'n % 7 == 0' (bad.kernel:13) does not hold"
}

@test "kernel file: it takes 64 tunables, 32 buffers and 32 arguments, and refuses one more" {
    need_backend cpu-omp
    write_wide() {
        printf '[kernel]\nsource = k.c\nelements = 1\n[buffers]\ny = out f32[1]\n'
        printf 'b%s = in f32[1]\n' $(seq 2 "$2")
        printf '[tunables]\n'
        printf 'T%s = 1, 2\n' $(seq "$1")
        printf '[launch k]\narguments = y'
        printf ', b%s' $(seq 2 31)
        printf ', f32 0.5%.0s' $(seq 32 "$3")
    }
    echo "void k(float *y, $(printf 'float *b%s, ' $(seq 2 31)) float half) { *y = *b31 + half + T64; }" >k.c
    write_wide 64 32 32 >k.kernel
    on_cpu k.kernel

    for counts in '65 32 32|64 tunables' '64 33 32|32 buffers' '64 32 33|32 values'; do
        # shellcheck disable=SC2086 # three numbers
        write_wide ${counts%|*} >k.kernel
        run -2 on_cpu k.kernel
        contains "$output" "limit of ${counts#*|}"
    done
}

@test "kernel file: as Windows or a word processor saves it, it gives the same rows" {
    write_twice
    on_cpu twice.kernel
    local clean
    clean=$(column case settings flops bytes_moved)

    sed -i '1s/^/\xef\xbb\xbf/; s/= twice.cl, twice.cu/= “twice.cl”,\n\t"twice.cu"/; s/^grid *=/  grid:/; s/$/ ; a remark\r/' twice.kernel
    on_cpu twice.kernel
    equal "$(column case flops bytes_moved)" "$(cut -d '|' -f 1,3,4 <<<"$clean")"
}

@test "kernel file: the one in the docs runs on the sources of runner new" {
    need_opencl
    runner new blur
    # shellcheck disable=SC2016 # Markdown's fences
    sed -n '/^```ini$/,/^```$/{/^```/!p}' "$SOURCE/docs/kernel-files.md" >blur.kernel
    brief blur.kernel --set shape=34x65 --set STRIP=2
    holds 'status == "ok" and verified == "tolerance"'
}

@test "list: a kernel file, a backend by its path, and the bundled files, which are found by name" {
    write_twice
    run -0 runner list workloads twice.kernel saxpy
    equal "${lines[0]}" 'twice: twice.cl, twice.cu, twice.c; verified against reference'
    contains "$output" 'FAULT = NONE  (NONE, LAST,'
    contains "$output" 'saxpy: '
    run -2 runner list workloads nothing
    contains "$(runner list backends "$BUILD/tests/backends/faulty.so")" 'faulty.fault = '
    run -2 runner list backends ./twice.c

    contains "$(runner list experiments)" 'A four-point stencil'
    contains "$(runner list experiments)" matmul.kernel
    contains "$(runner stencil.ini -n --set backend=cpu-omp)" workload=stencil2d
    contains "$(runner matmul.kernel -n --set backend=cpu-omp)" workload=matmul
    echo '[fill]' >stencil.ini
    contains "$(runner stencil.ini -n --set backend=cpu-omp)" workload=fill
    run -2 runner ./stream.ini -n
}
