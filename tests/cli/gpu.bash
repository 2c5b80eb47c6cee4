# Checks of the kernels in plugins/gpu/, loaded after common. ARGS go to `runner check`, as in
# `check_on_opencl gpu --workload 'sort*' --set dtype=u32`. Each skips where its tools are absent.
#
# A program is compiled for each dtype and parameter, and with `container = field` for each size too. Each
# takes about 0.3 s on PoCL, and 0.1 s with the other compilers.

# shellcheck disable=SC2034 # for the test files
STREAMING=(--workload fill --workload copy --workload scale --workload saxpy --workload reduce)

# PoCL compiles afresh in each test file, and leaves the user's cache alone.
export POCL_CACHE_DIR=${BATS_FILE_TMPDIR:-/tmp}/pocl

# check_cleanly COMMAND...: a `runner check` passes, and nothing was declined.
check_cleanly() {
    local report status=0
    report=$("$@" 2>&1) || status=$?
    echo "$report"
    ((status == 0)) && [[ $report == *' 0 failed, 0 declined'* && $report != *stand-in:* ]]
}

# measure ARGS...: a short `runner run` into rows.csv.
measure() {
    runner run -q --force -o rows.csv --set repeat=2 --set scale_repeat=no "$@"
}

# ---- OpenCL ------------------------------------------------------------------------------------

need_opencl() {
    need_backend opencl
    local listed
    listed=$(runner list backends | sed -n '/^opencl:/,/^$/p')
    [[ $listed != *'no OpenCL driver'* && $listed != *'found no device'* ]] || skip "there is no OpenCL device"
}

# use_driver rusticl|intel: for the rest of this test, that is the only OpenCL driver. Intel's is the one
# that .ci/run installs.
use_driver() {
    local library=$SOURCE/.ci/venv/lib/libintelocl.so
    need_backend opencl
    [[ $1 == intel ]] || library=libRusticlOpenCL.so.1

    mkdir vendors
    echo "$library" >vendors/driver.icd
    export OCL_ICD_VENDORS=$PWD/vendors RUSTICL_ENABLE=llvmpipe
    [[ $(runner list backends opencl) == *'device 0:'* ]] || skip "the OpenCL driver $1 is not installed"
}

# check_on_opencl cpu|gpu ARGS...: on the first OpenCL device, under that tuning.
check_on_opencl() {
    need_opencl
    check_cleanly runner check opencl --set "opencl.tuning=$1" "${@:2}"
}

# under_oclgrind COMMAND...: fails on a race, a bad access, a missed barrier or a wrong API call.
# Oclgrind exits 0 whatever it finds, so its reports are looked for in the output. It cannot run the
# intrinsic that an inlined `restrict` leaves behind. SABOTAGE holds further compiler options.
under_oclgrind() {
    local report status=0
    report=$(oclgrind --data-races --uniform-writes --check-api --max-errors 5 --compute-units 2 \
        --build-options "-DRACE_DETECTOR -Drestrict= ${SABOTAGE:-}" "$@" 2>&1) || status=$?
    grep -vE '^[0-9]+ warnings? generated' <<<"$report" || true
    ((status == 0)) && ! grep -qE 'OCLGRIND|Oclgrind - |Kernel: ' <<<"$report"
}

# check_under_oclgrind cpu|gpu ARGS...: it interprets kernels, so keep to some thousand elements.
check_under_oclgrind() {
    need_backend opencl
    need_program oclgrind
    check_cleanly under_oclgrind runner check opencl --set "opencl.tuning=$1" "${@:2}"
}

# ---- CUDA --------------------------------------------------------------------------------------

# kernel_cache: prints a folder for compiled programs, which all test files share. Programs are found
# there by their source; the folder's name covers all else that they depend on.
kernel_cache() {
    local tools
    tools=$(cat "$SOURCE"/tests/cuda/{*.{awk,cu,ld,sed,sh},kernel.h,include/*} "$BUILD"/tests/cuda/real-nvrtc | cksum)
    mkdir -p "$BUILD/tests/cuda/cache/${tools%% *}"
    echo "$BUILD/tests/cuda/cache/${tools%% *}"
}

# use_stand_in: for the rest of this test, CUDA is the stand-in (tests/cuda/stand_in.h).
use_stand_in() {
    local folder=$BATS_TEST_TMPDIR/stand-in name
    need_backend cuda
    need_program g++

    mkdir -p "$folder"
    for name in libcuda.so.1 libnvrtc.so.12 libnvrtc.so.13; do
        ln -sf "$BUILD/tests/cuda/stand-in.so" "$folder/$name"
    done
    KS_STAND_IN_CACHE=$(kernel_cache)
    export KS_STAND_IN_CACHE LD_LIBRARY_PATH=$folder${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
}

# check_on_stand_in ARGS...: the real cuda backend, with its kernels run on the CPU.
check_on_stand_in() {
    use_stand_in
    check_cleanly runner check cuda "$@"
}

# record_sources FOLDER ARGS...: keeps each program that the cuda backend makes as FOLDER/HASH.cu.
# Nothing is compiled or run, so the check itself fails.
record_sources() {
    use_stand_in
    mkdir -p "$1"
    KS_STAND_IN_CACHE=$1 KS_STAND_IN_RECORD_ONLY=1 runner check cuda "${@:2}" >/dev/null 2>&1 || true
    compgen -G "$1/*.cu" >/dev/null
}

# real_nvrtc ARCHITECTURE SOURCE...: compiles each to a cubin, and leaves ptxas's report and the PTX
# in nvrtc/SOURCE.txt, whose first line names the kernel file.
real_nvrtc() {
    local results file
    results=$(kernel_cache)/sm_$1
    mkdir -p "$results" nvrtc

    printf '%s\n' "${@:2}" | LD_LIBRARY_PATH='' xargs -d '\n' -n 16 -P "$(nproc)" \
        "$BUILD/tests/cuda/real-nvrtc" "$1" "$results" || return
    for file in "${@:2}"; do
        cp "$results/${file##*/}.txt" nvrtc/
    done
}

# compile_with_nvrtc ARGS...: real NVRTC compiles each program for sm_90. See real_nvrtc for what it leaves.
compile_with_nvrtc() {
    record_sources "$PWD/sources" "$@"
    real_nvrtc 90 sources/*.cu
}

# nothing_spills: no kernel that compile_with_nvrtc has compiled keeps anything on its stack.
nothing_spills() {
    grep -q ' 0 bytes stack frame' nvrtc/*.txt && ! grep -E ' [1-9][0-9]* bytes (stack frame|spill)' nvrtc/*.txt
}
