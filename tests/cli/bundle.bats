#!/usr/bin/env bats
# `make bundle`, unpacked somewhere else.
load common
load gpu
load check
load results

setup_file() {
    MAKEFLAGS='' make -s -C "$BUILD" bundle BUNDLE="$BATS_FILE_TMPDIR/bundle.tar.gz"
    export BUNDLE="$BATS_FILE_TMPDIR/some where"
    mkdir "$BUNDLE"
    tar -xzf "$BATS_FILE_TMPDIR/bundle.tar.gz" -C "$BUNDLE" --strip-components 1
}

trial() {
    printf '[saxpy]\nelements = 999\nrepeat = 1\n' >small.ini
    "$BUNDLE/gpu-trial" -o out --size 64KiB --workload saxpy "$@" small.ini
}

# fake_sanitizer COMMAND: a compute-sanitizer that runs its target and then COMMAND.
fake_sanitizer() {
    mkdir -p bin
    printf '#!/usr/bin/env bash\nshift 6\n"$@" || exit\n%s\n' "$1" >bin/compute-sanitizer
    chmod +x bin/compute-sanitizer
    PATH=$PWD/bin:$PATH
}

# outdate LIBRARY...: puts an empty library of each name in node/, to imitate a version that is too old.
outdate() {
    local library
    mkdir -p node
    for library; do
        cc -shared -nostdlib -x c /dev/null -o "node/${library##*/}"
    done
}

@test "bundle: it is small, and needs only glibc of the node" {
    (($(stat -c %s "$BATS_FILE_TMPDIR/bundle.tar.gz") < 40 << 20))

    LD_LIBRARY_PATH=$(printf %s: "$BUNDLE"/lib/*) ldd "$BUNDLE"/libexec/{runner,backends/*.so} >libraries
    grep -qF "=> $BUNDLE/lib/libinih" libraries
    equal "$(grep '=>' libraries | grep -vF "=> $BUNDLE/lib/" | grep -vE 'lib(c|m|dl|rt|pthread)\.so')" ""
    run ! compgen -G "$BUNDLE/lib/*/lib[cm].so*"
}

@test "bundle: on an older node it runs its own backends and libraries, through a link too" {
    need_backend cpu-omp
    ln -s "$BUNDLE/runner" linked
    outdate "$BUNDLE"/lib/*/lib{gomp,hwloc,inih,OpenCL,stdc++}.so*

    LD_LIBRARY_PATH=$PWD/node run -0 ./linked list backends
    contains "$output" "$BUNDLE/libexec/backends/cpu-omp.so"
    [[ $output != *'cannot load'* ]]
    LD_LIBRARY_PATH=$PWD/node LD_DEBUG=libs ./linked "$BUNDLE/configs/stream.ini" -q -o rows.csv \
        --set backend=cpu-omp --set size=16KiB --set repeat=1 2>loader
    equal "$(cells rows.csv status | sort -u)" ok
    grep -qF "calling init: $BUNDLE/lib/libgomp" loader
}

@test "bundle: its libraries hide none of the node's that serves, from a backend or from the compiler" {
    need_backend cpu-omp
    outdate "$BUNDLE"/lib/*/libinih*
    printf '#!/bin/sh\nprintenv LD_LIBRARY_PATH >"%s/inherited"\nexec cc "$@"\n' "$PWD" >compiler
    chmod +x compiler
    runner new blur

    CC=$PWD/compiler XDG_CACHE_HOME=$PWD/cache LD_LIBRARY_PATH=$PWD/node LD_DEBUG=libs "$BUNDLE/runner" \
        blur.kernel -q -o rows.csv --set shape=8x8 --set repeat=1 2>loader
    equal "$(grep -F "calling init: $BUNDLE/lib/" loader | grep -v libinih)" ''
    equal "$(cat inherited)" "$BUNDLE/lib/libinih:$PWD/node"
}

@test "bundle: it writes a workbook on a node without libxlsxwriter" {
    grep -q '^XLSX_LIBS = .' "$BUILD/Makefile" || skip "libxlsxwriter was not found"
    outdate "$BUNDLE"/lib/*/libxlsxwriter*
    results rows.csv times=7

    LD_LIBRARY_PATH=$PWD/node "$BUNDLE/runner" report rows.csv -o rows.xlsx
    equal "$(python3 "$BATS_TEST_DIRNAME/workbook.py" rows.xlsx columns median_us)" 7
}

@test "bundle: it has the example kernels, and writes a new one that runs" {
    diff -r "$SOURCE/examples/kernels" "$BUNDLE/examples/kernels"

    "$BUNDLE/runner" new blur
    XDG_CACHE_HOME=$PWD/cache "$BUNDLE/runner" blur.kernel -q -o rows.csv --set backend=cpu-omp \
        --set shape=33x65 --set repeat=1
    equal "$(cells rows.csv workload status)" 'blur|ok'
}

@test "bundle: gpu-trial verifies, measures the targets and runs experiments, on a GPU in exclusive mode" {
    slow
    use_stand_in
    fake_sanitizer true
    KS_STAND_IN_EXCLUSIVE=$PWD/gpu run -0 trial

    contains "$(cat out/verify.log)" "44 passed, 0 failed"
    contains "$(cat out/racecheck.log)" "2 passed, 0 failed"
    contains "$(cat out/synccheck.log)" "2 passed, 0 failed"
    equal "$(grep -cE 'GB/s +[0-9.]+x .* (met|MISSED)$' out/summary.txt)" 5
    contains "$(cells out/targets.csv backend workload status)" "cuda-memcpy|copy|ok"
    equal "$(cells out/run-small.csv backend status)" "cuda|ok"
}

@test "bundle: the targets are ratios of the means of good rows" {
    cat >targets.csv <<'CSV'
workload,backend,device,status,gb_per_s
copy,cuda,"a, b",ok,2900
copy,cuda,"a, b",ok,3100
copy,cuda-memcpy,"a, b",ok,3000
fill,cuda,"a, b",ok,1500
saxpy,cuda,"a, b",wrong,
CSV
    run -1 awk -f "$BUNDLE/trial/targets.awk" targets.csv

    [[ ${lines[0]} == "copy "*" 3000.0 GB/s  1.000x cuMemcpyDtoD "*" met" ]]
    [[ ${lines[1]} == "fill "*" 0.500x copy "*" MISSED" ]]
    [[ ${lines[2]} == "saxpy "*" not measured" ]]
}

@test "bundle: gpu-trial holds our primitives against CUB, where that runs" {
    slow
    use_stand_in
    cp -R "$BUNDLE" own
    cp "$BUILD/tests/cuda/cuda-fake-cub.so" own/libexec/backends/cuda.so
    sed -i '/^verify$/d; /^measure_targets$/d; /^sanitize$/d; s/dtype=u8,u32.*f64/dtype=u32/' own/gpu-trial

    BUNDLE=$PWD/own run -0 trial --workload sort --elements 999
    [[ $output =~ verify-cub\ +[0-9]+\ s\ +ok ]]
    [[ $output =~ sort\ +[0-9.]+\ GB/s\ +[0-9.]+x\ CUB\ +target\ 0.50x ]]

    cp "$BUNDLE/libexec/backends/cuda.so" own/libexec/backends/
    BUNDLE=$PWD/own run -0 trial --workload sort --elements 999 -o second
    contains "$output" "CUB is not in use ("
}

@test "bundle: gpu-trial verifies carries, sorts keys of 64 bits, and runs the example kernel files" {
    slow
    use_stand_in
    cp -R "$BUNDLE" own
    rm own/configs/*
    printf '[saxpy]\nelements = 999\nrepeat = 1\n' >own/configs/small.ini
    rm own/examples/kernels/{compact,convolution,heat,matmul,spmv,sum}.cu
    sed -i 's/^shape .*/shape = 33x65/' own/examples/kernels/transpose.kernel
    sed -i '/^verify$/d; /^measure_targets$/d; /^sanitize$/d; /^check_kernels$/d' own/gpu-trial

    run -0 own/gpu-trial -o out --workload sort_by_key --elements 2001
    equal "$(cells out/carries.csv pattern elements cuda.work_group status | xargs)" "wide|2001|auto|ok wide|2001|48|ok"
    equal "$(cells out/run-transpose.csv backend workload status | sort -u)" "cuda|transpose|ok"
    [[ -e out/run-small.csv ]]
}

@test "bundle: gpu-trial checks kernel files under compute-sanitizer" {
    use_stand_in
    cp -R "$BUNDLE" own
    sed -i '/^verify$/d; /^measure_targets$/d; /^sanitize$/d; /^run_experiments$/d' own/gpu-trial
    write_device cu '__global__ void k(float *y, const float *x, int n) {
        int i = blockIdx.x * 16 + threadIdx.x; if (i < n) y[i] = 2 * x[i]; }' "$TWICE"
    sed -i 's/^elements.*/&\nwhere = n >= 63/' k.kernel
    mkdir bin
    # shellcheck disable=SC2016 # the script's own arguments
    printf '%s\n' '#!/usr/bin/env bash' '"${@: -2}"' \
        '[[ $2 != synccheck ]] || echo "========= Barrier error detected."' >bin/compute-sanitizer
    chmod +x bin/compute-sanitizer

    PATH=$PWD/bin:$PATH run -1 own/gpu-trial -o out --workload saxpy k.kernel
    [[ $output =~ check-k\ +[0-9]+\ s\ +FAILED ]]
    contains "$output" "compute-sanitizer's memcheck did not say that it found nothing"
    contains "$(cat out/check-k.json)" '"kind": "divergent barrier"'
}

@test "bundle: a row in which CUB gave way is not taken for CUB's" {
    cat >rows.csv <<'CSV'
workload,cuda.library,status,message,gb_per_s
unique,cub,ok,library=cub,1000
unique,none,ok,library=none,400
sort,cub,ok,"library=none (CUB: a, b)",90
sort,none,ok,library=none,90
CSV
    run -1 awk -v against=cub -f "$BUNDLE/trial/targets.awk" rows.csv

    [[ ${lines[0]} == "unique "*" 0.400x CUB "*" MISSED" ]]
    [[ ${lines[1]} == "sort "*" not measured" ]]
}

@test "bundle: gpu-trial fails on a faulty kernel, a sanitizer's finding or too little time" {
    slow
    use_stand_in
    fake_sanitizer 'echo "========= Invalid __global__ write"'
    KS_STAND_IN_FAIL=cuLaunchKernel=1 run -1 trial
    [[ $output =~ verify\ +[0-9]+\ s\ +FAILED ]]

    run -1 trial -o second --size 1B
    contains "$output" "memcheck found errors"

    fake_sanitizer 'echo "========= Barrier error detected. Divergent thread(s) in warp."'
    run -1 trial -o fourth --size 1B
    contains "$output" "synccheck found errors"

    run -1 trial -o third --seconds 1
    contains "$output" UNFINISHED
}

@test "bundle: gpu-trial refuses bad usage, and a machine with no GPU" {
    use_stand_in
    run -2 trial --seconds soon
    run -2 trial -o "$BUNDLE"
    contains "$output" "exists already"

    KS_STAND_IN_DEVICES='' run -3 trial
    contains "$output" "found no GPU"
    [[ ! -e out ]]
}
