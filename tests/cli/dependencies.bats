#!/usr/bin/env bats
# What a kernel file's programs depend on, and the cache that keeps them.
load common
load gpu
load kernels

COPY="$EACH y[i] = x[i];"

# write_scaled FIRST_LINES: k.kernel, which is right if f() gives 2. Its reference needs no f.
write_scaled() {
    SECTIONS=${SECTIONS:-}$'\n[reference]\nsource = reference.c\nfunction = reference\narguments = y, x, i64 n' write_c ''
    printf '%b\nvoid k(KS_T *y, KS_T *x, long n) { %s y[i] = f() * x[i]; }\n' "$1" "$EACH" >k.c
    echo "void reference(KS_T *y, KS_T *x, long n) { $EACH y[i] = 2 * x[i]; }" >reference.c
}

# header FILE VALUE, archive FILE VALUE: each defines an f() that gives the value.
header() {
    mkdir -p "$(dirname "$1")"
    echo "static float f(void) { return $2; }" >"$1"
}

archive() {
    mkdir -p "$(dirname "$1")"
    echo "float f(void) { return $2; }" | cc -c -fPIC -xc - -o f.o
    ar rcD "$1" f.o
}

resume() {
    runner run --set repeat=1 --set scale_repeat=no --set warmup=0 -q --resume "$@"
}

# is_noticed COMMAND...: k.kernel is right, and wrong after the command. The two do not mix.
is_noticed() {
    on_cpu k.kernel
    cp out.csv old.csv
    "$@"
    run -2 resume k.kernel --set backend=cpu-omp -o old.csv
    contains "$output" 'the source of k has changed'
    run -1 on_cpu k.kernel
    equal "$(column status)" wrong
}

# count_calls: from here on, the file `calls` has a line for each call of the compiler.
count_calls() {
    printf '#!/bin/sh\necho "$*" >>"%s/calls"\nexec cc "$@"\n' "$PWD" >mycc
    chmod +x mycc
    export CC=$PWD/mycc
}

builds() {
    grep -c -e -Bsymbolic calls
}

@test "dependencies: an edit is seen in a header that the environment leads to" {
    write_scaled '#include <f.h>'
    header 'a #1 $/f.h' 2
    CPATH="$PWD/a #1 \$" is_noticed header 'a #1 $/f.h' 3
    header b/f.h 2
    CC="cc -I$PWD/b" is_noticed header b/f.h 3
    header c/f.h 2
    C_INCLUDE_PATH=$PWD/c is_noticed header c/f.h 3
}

@test "dependencies: another environment is seen, and a header that comes to hide another" {
    write_scaled '#include <f.h>'
    header right/f.h 2
    header wrong/f.h 3
    export CPATH=$PWD/first:$PWD/right
    is_noticed export "CPATH=$PWD/wrong"
    export CPATH=$PWD/first:$PWD/right
    is_noticed header first/f.h 3

    write_scaled '#if __has_include("new.h")\n#include "new.h"\n#else\n#include "right/f.h"\n#endif'
    is_noticed header new.h 3
}

@test "dependencies: an edit is seen in an archive, however it is named" {
    for flags in -lf '-Llib -l:libf.a' "-Wl,$PWD/lib/libf.a" "-Wl,-L$PWD/lib,-lf"; do
        KEYS="flags.c = $flags" write_scaled 'float f(void);'
        archive lib/libf.a 2
        [[ $flags != -lf ]] || export LIBRARY_PATH=$PWD/lib
        is_noticed archive lib/libf.a 3
        unset LIBRARY_PATH
    done
}

@test "dependencies: an archive that comes to hide another is seen, with each linker" {
    for linker in bfd gold lld; do
        command -v "ld.$linker" >/dev/null || continue
        KEYS="flags.c = -fuse-ld=$linker -L$linker -Llib -lf" write_scaled 'float f(void);'
        archive lib/libf.a 2
        is_noticed archive "$linker/libf.a" 3
        wants_slow_tests || break
    done
}

@test "dependencies: an edit is seen in a further source's header, in C++, and in the setup" {
    slow
    need_program c++
    KEYS='flags.c = more.c' write_scaled 'float f(void);'
    printf '#include "value.h"\nfloat f(void) { return VALUE; }\n' >more.c
    echo '#define VALUE 2' >value.h
    is_noticed sed -i s/2/3/ value.h

    write_scaled '#include <f.h>'
    mv k.c k.cpp && sed -i 's/k\.c$/k.cpp/' k.kernel
    header inc/f.h 2
    CPLUS_INCLUDE_PATH=$PWD/inc is_noticed header inc/f.h 3

    SECTIONS=$'[setup]\nsource = setup.c\nfunction = setup\narguments = x, i64 n' write_scaled 'static float f(void) { return 2; }'
    sed -i 's/f() \* x\[i\]/4/' k.c
    printf '#include <f.h>\nvoid setup(KS_T *x, long n) { %s x[i] = f(); }\n' "$EACH" >setup.c
    header inc/f.h 2
    CPATH=$PWD/inc is_noticed header inc/f.h 3
}

@test "dependencies: the system's headers and libraries are compiled again, and are no part of the source" {
    # This compiler has folders of its own, and a library that it always links.
    # shellcheck disable=SC2016 # a script
    printf '#!/bin/sh\nexec cc -isystem "%s/system" "$@" "%s/system/libg.a" $(cat "%s/flags")\n' "$PWD"{,,} >mycc
    chmod +x mycc
    export CC=$PWD/mycc
    : >flags
    upgrades() {
        on_cpu k.kernel
        local before
        before=$(column settings)
        "$@"
        run -1 on_cpu k.kernel
        equal "$(column status settings)" "wrong|$before"
    }
    header system/f.h 2
    archive system/libg.a 2
    write_scaled '#include <f.h>'
    upgrades header system/f.h 3
    write_scaled 'float f(void);'
    upgrades archive system/libg.a 3
    write_scaled '#ifndef F\n#define F 2\n#endif\n#define f() F'
    upgrades eval 'echo -DF=3 >flags'
}

@test "dependencies: a header that a tunable chooses counts for the cases that include it" {
    SECTIONS=$'[tunables]\nWAY = plain, tiled' write_scaled '#define TEXT(x) #x\n#define NAME(x) TEXT(ways/x.h)\n#include NAME(WAY)'
    header ways/plain.h 2
    header ways/tiled.h 2
    on_cpu k.kernel --set WAY=all
    cp out.csv old.csv
    resume k.kernel --set backend=cpu-omp --set WAY=all -o old.csv
    for shard in 1 2; do
        resume k.kernel --set backend=cpu-omp --set WAY=all --shard "$shard/2" -o "$shard.csv"
    done
    equal "$(runner merge 1.csv 2.csv -o merged.csv 2>&1 | grep -c differ)" 0

    header ways/tiled.h 2.0f
    run -2 resume k.kernel --set backend=cpu-omp --set WAY=all -o old.csv
    contains "$output" 'the source of k has changed since its row 3'
    on_cpu k.kernel --set WAY=all
    contains "$(runner compare old.csv out.csv --threshold 1000000)" 'The source of k changed (1 case)'

    header ways/tiled.h 3
    run -1 on_cpu k.kernel --set WAY=all
    equal "$(column status)" 'ok wrong'
}

@test "dependencies: a header that only a tunable asks for may come later" {
    SECTIONS=$'[tunables]\nLATE = 0, 1' KEYS='flags.c = -Iinc' write_scaled '#if LATE\n#include <f.h>\n#else\n#define f() 2\n#endif'
    run -1 on_cpu k.kernel --set LATE=1
    header inc/f.h 2
    on_cpu k.kernel --set LATE=1
    header inc/f.h 3
    run -1 on_cpu k.kernel --set LATE=1
    equal "$(column status)" wrong
}

@test "dependencies: the text for OpenCL and CUDA changes with a header behind a device's macro or a tunable" {
    # Each of these backends fails, with a digest of the text for its message.
    for language in OPENCL CUDA; do
        sed -e "s/= KS_LANGUAGE_C,/= KS_LANGUAGE_$language,/; s/\"serial\"/\"${language,,}\"/" \
            -e 's/^    char output.*/&return ks_say(message, KS_FAILED, "%lx", ks_hash(0, request->text, strlen(request->text)));/' \
            "$SOURCE/examples/backend/serial.c" | cc -shared -fPIC -I"$SOURCE/include" -xc - -o "${language,,}.so"
    done
    write_twice
    sed -i 's/^flops.*/flags.opencl = -I inc -D OPEN\nflags.cuda = --include-path=inc/' twice.kernel
    printf '#if FAULT == 0 && defined cl_khr_fp64 && defined OPEN\n#include <device.h>\n#endif\n' >>twice.cl
    printf '#include <cuda_fp16.h>\n#if __CUDA_ARCH__ >= 900\n#elif __CUDA_ARCH__ >= 800\n#include <device.h>\n#endif\n' >>twice.cu
    printf '#define LAST 1\n#if FAULT == LAST\n#include <last.h>\n#endif\n' >>twice.h
    mkdir inc
    touch inc/{device,last,unused}.h
    texts() {
        brief twice.kernel --set backend=./opencl.so,./cuda.so --set FAULT=NONE,LAST || true
        cells out.csv message settings
    }
    changes() {
        texts >before
        echo "/* edited */" >>"inc/$1"
        texts | diff before - | grep -c '^>'
    }
    equal "$(changes unused.h) $(changes device.h) $(changes last.h)" '0 4 2'

    # With no compiler to list the headers, no text is ever the same.
    sed -i '/^\[reference/,$d' twice.kernel
    equal "$(CC=no-such-compiler changes unused.h)" 4
}

@test "dependencies: OpenCL needs no compiler on the host" {
    slow
    need_opencl
    write_twice
    sed -i '/^\[reference/,$d' twice.kernel
    CC=no-such-compiler brief twice.kernel --set backend=opencl
    equal "$(column status)" ok
}

@test "dependencies: two checkouts have one digest, whatever their times and compilers" {
    mkdir one && cd one
    KEYS='flags.c = -isystem inc -Llib -lg' write_scaled '#include <math.h>\n#include <f.h>'
    header inc/f.h 2
    archive lib/libg.a 2
    on_cpu k.kernel
    local settings
    settings=$(column settings)

    cp -r . '../the other' && cd '../the other'
    touch -d 2001-01-01 k.c inc/f.h lib/libg.a
    on_cpu k.kernel --set dtype=f32 --set elements=7
    equal "$(column settings)" "$settings"
    CC='cc -DOTHER -fno-builtin' on_cpu k.kernel
    equal "$(column settings)" "$settings"
}

@test "dependencies: a .npy file or a tunable's header that is edited during a sweep fails the later rows" {
    save_npy x.npy '<f4' False '(2,)' '<f' 1 2
    save_npy other.npy '<f4' False '(2,)' '<f' 3 4
    EXTENT='elements = 2' X='in dtype[n] from x.npy' write_c "$COPY rename(\"other.npy\", \"x.npy\");" "$COPY"
    run -1 on_cpu k.kernel --set rounds=2
    equal "$(column status)" 'ok error'
    contains "$(column message)" 'x.npy has changed since this sweep began'

    SECTIONS=$'[tunables]\nMORE = 0, 1' write_c "$COPY if (n == 6) rename(\"other.h\", \"more.h\");" "$COPY"
    printf '#if MORE\n#include "more.h"\n#endif\n' >>k.c
    touch more.h
    echo '/* edited */' >other.h
    run -1 on_cpu k.kernel --set MORE=1 --set elements=5,6,7
    equal "$(column status)" 'ok ok error'
    contains "$(column message)" 'more.h has changed since this sweep began'
}

@test "dependencies: a dry run starts no compiler, and a cached one asks no more for many cases than for one" {
    count_calls
    SECTIONS=$'[tunables]\nA = 1..3 +1' write_c "$COPY" "$COPY"
    runner k.kernel -n --set backend=cpu-omp
    [[ ! -e calls ]]
    on_cpu k.kernel --set A=all
    equal "$(grep -c -e -MM calls)" 2 # no #if looks at A, so one more question settles all its values
    rm calls
    touch k.c
    on_cpu k.kernel --set A=all --set elements=5,6
    equal "$(wc -l <calls) $(builds)" '3 0'
}

@test "dependencies: toolchain names the compiler that built the kernel" {
    need_program clang
    write_c "$COPY" "$COPY"
    printf '#!/bin/sh\nexec clang "$@" -fopenmp=libgomp\n' >mycc # it needs no libomp
    chmod +x mycc
    printf '[k.kernel]\n[copy]\nelements = 8\n' >both.ini
    sed -i /omp.h/d k.c
    CC=$PWD/mycc on_cpu both.ini
    run cells out.csv toolchain
    contains "${lines[0]}" "Clang $(clang -dumpversion)"
    contains "$(runner list backends)" "${lines[1]}"

    CC=gcc on_cpu k.kernel
    [[ $(column toolchain) == "OpenMP 20"????"; gcc $(gcc -dumpfullversion)"* ]]
}

@test "cache: a damaged program is built again" {
    export XDG_CACHE_HOME=$PWD/cache
    count_calls
    write_c "$COPY" "$COPY"
    on_cpu k.kernel
    for damage in 'truncate -s 0' 'truncate -s 5000' 'sed -i s/GCC:/gcc:/;s/clang/CLANG/'; do
        rm calls
        for program in cache/ksweep/*.so; do $damage "$program"; done
        on_cpu k.kernel
        equal "$(builds)" 2
    done
}

@test "cache: past its bound it loses what was used longest ago, and nobody else's files" {
    export XDG_CACHE_HOME=$PWD/cache
    count_calls
    SECTIONS=$'[tunables]\nA = 1, 2' write_c "$COPY" "$COPY"
    on_cpu k.kernel
    touch -d 2000-01-01 cache/ksweep/* cache/ksweep/notes.txt
    for number in 1 2 3 4; do
        truncate -s 200M "cache/ksweep/000000000000000$number.so"
        touch -d "200$number-01-01" "cache/ksweep/000000000000000$number.so"
    done
    on_cpu k.kernel --set A=all
    equal "$(cd cache/ksweep && echo 000000000* notes*)" '0000000000000003.so 0000000000000004.so notes.txt'
    on_cpu k.kernel --set A=all
    equal "$(builds)" 3
}

@test "cache: one that cannot be written ends a search with exit 2 and no row, and --resume goes on" {
    need_backend cpu-omp
    export XDG_CACHE_HOME=$PWD/cache
    SECTIONS=$'[tunables]\nA = 1..3 +1' write_c "$COPY" "$COPY"

    # While the file `full` exists, what this compiler writes leads to a full disk.
    # shellcheck disable=SC2016 # a script
    printf '#!/bin/sh\ncc "$@" || exit\nfor last; do :; done\ncase $last in */cache/*) [ ! -e full ] || ln -sf /dev/full "$last" ;; esac\n' >mycc
    chmod +x mycc
    export CC=$PWD/mycc
    search() { runner tune k.kernel --set backend=cpu-omp --set repeat=1 --set warmup=0 -q -o out.csv --resume; }

    on_cpu k.kernel && rm out.csv
    touch full
    run -2 search
    contains "$output" "cannot write to $PWD/cache/ksweep, the cache of compiled programs: No space left on device"
    equal "$(column A status)" '1|ok'

    XDG_CACHE_HOME=$PWD/k.c run -2 search
    contains "$output" 'the cache of compiled programs: Not a directory'

    rm full
    search
    equal "$(cells out.csv A status | sort -u | xargs)" '1|ok 2|ok 3|ok'
}

@test "cache: on a disk that is really full or read-only, it is named for C and for PoCL" {
    slow
    need_opencl
    unshare -rm mount -t tmpfs none . 2>/dev/null || skip 'no test may mount a disk here'
    write_twice
    mkdir disk
    fills() {
        runner twice.kernel --set "backend=$1" -q --force -o out.csv
        $2 2>/dev/null
        runner tune twice.kernel --set "backend=$1" --set FAULT=NONE,LAST -q --force -o out.csv
    }
    export -f fills
    export XDG_CACHE_HOME=$PWD/disk POCL_CACHE_DIR=$PWD/disk/pocl
    for backend in cpu-omp opencl; do
        for fault in 'dd if=/dev/zero of=disk/zeros bs=4k|No space left on device' 'mount -o remount,ro disk|Read-only file system'; do
            run -2 unshare -rm bash -c "mount -t tmpfs -o size=16m none disk && fills $backend '${fault%|*}'"
            contains "$output" "cache of compiled programs: ${fault#*|}"
        done
    done
}

@test "search: a reference that is refused ends it at once" {
    need_backend cpu-omp
    for reference in "$EACH y[i] = 0;" 'nonsense;' "$COPY y[n] = 1;"; do
        SECTIONS=$'[tunables]\nA = 1..9 +1' write_c "$COPY" "$reference"
        run -1 runner tune k.kernel --set backend=cpu-omp -q --force -o out.csv
        equal "$(column A)" 1
        contains "$output" 'the search gives up'
    done
}

# breaks_header BACKEND
breaks_header() {
    write_twice
    sed -i 's/^FAULT.*/&\nblock_size = 64/' twice.kernel
    echo 'DEVICE int doubled(int block_size) { return 2 * block_size; }' >>twice.h
    run -1 brief twice.kernel --set "backend=$1"
    [[ $(column message) == *twice.h[:\(]15*'the tunable block_size is a macro there'* && $output != *'<stdin>'* ]]

    sed -i '$s/.*/DEVICE int doubled(void) { return block_size * nonsense; }/' twice.h
    run -1 brief twice.kernel --set "backend=$1"
    [[ $(column message) == *nonsense* && $(column message) != *tunable* && $output != *'<stdin>'* ]]
}

@test "errors: a tunable that breaks a header is named in C, and no error is in <stdin>" {
    need_backend cpu-omp
    breaks_header cpu-omp
    write_c "$COPY {" "$COPY"
    run -1 on_cpu k.kernel
    [[ $output != *'<stdin>'* ]]
}

@test "errors: a tunable that breaks a header is named in OpenCL" {
    need_opencl
    breaks_header opencl
}

@test "errors: a tunable that breaks a header is named by way of real NVRTC" {
    use_stand_in
    rm stand-in/libnvrtc.*
    breaks_header cuda
}

@test "flags: -I finds a folder whose path has a space, in all three languages" {
    need_opencl
    use_stand_in
    mkdir -p 'my kernels/inc' && cd 'my kernels'
    write_twice
    mv twice.h inc
    sed -i 's/^flops.*/flags.opencl = -Inone -Iinc\nflags.cuda = -Iinc\nflags.c = -I inc/' twice.kernel
    brief twice.kernel
    equal "$(column status)" 'ok ok ok'
    wants_slow_tests || return 0

    sed -i 's/2 \* x/3 * x/' inc/twice.h
    run -1 brief twice.kernel --set backend=cpu-omp,opencl
    equal "$(column status)" 'wrong wrong'
    echo nonsense >>inc/twice.h
    run -1 brief twice.kernel --set backend=opencl
    contains "$(column message)" 'my kernels/inc/twice.h:15'
}
