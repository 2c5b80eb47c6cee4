#!/usr/bin/env bats
# `runner check FILE.kernel` on OpenCL under Oclgrind, and on CUDA under a substitute for compute-sanitizer.
load common
load gpu
load kernels
load check

# on_opencl STATUS LINES...: checks a kernel of these lines, which see i, l and the local array t. Sets BUG to
# the number of the line that says so.
on_opencl() {
    need_opencl
    need_program oclgrind
    write_device cl "$(printf '%s\n' "kernel void k(global float *y, global const float *restrict x, int n${PARAMETERS:-}) {" \
        'local float t[16]; int i = get_global_id(0), l = get_local_id(0);' "${@:2}" '}')" "$TWICE"
    BUG=$(line_of BUG k.cl)
    run "-$1" check --set "elements=${ELEMENTS:-37}"
}

STAGE='t[l] = i < n ? x[i] : 0;'
WAIT='barrier(CLK_LOCAL_MEM_FENCE);'

@test "check: Oclgrind passes a right kernel, and finds a missing and a divergent barrier" {
    on_opencl 0 't[l ^ 1] = (i ^ 1) < n ? x[i ^ 1] : 0;' "$WAIT" 'if (i < n) y[i] = 2 * t[l];'
    equal "$(findings checks check verdict)" 'shapes|ok values|ok memory, races|ok uninitialised|ok'

    on_opencl 1 "$STAGE" 'if (i < n) y[i] = 2 * t[l] + 0 * (t[0] > 9); // BUG'
    equal "$(fault_of 'memory, races' kind buffer)" 'race|t'
    contains "$(fault_of 'memory, races' line message)" "$BUG"
    contains "$(cat results/*)" 'data race at local memory'

    on_opencl 1 'if (i < n) y[i] = 2 * x[i];' "if (i < n) $WAIT // BUG"
    equal "$(fault_of 'memory, races' kind line)" "divergent barrier|$BUG"
}

@test "check: Oclgrind sees a read that would land in a guard zone, and uninitialised scratch" {
    on_opencl 1 't[l] = x[i]; // BUG' 'if (i < n) y[i] = 2 * t[l];'
    equal "$(findings faults kind line buffer)" "out of bounds|$BUG|x"
    contains "$(fault_of 'memory, races' message)" 'at x[37]; x has 37 elements'

    BUFFERS='s = scratch f32[n]' ARGUMENTS=', s' PARAMETERS=', global float *s' \
        on_opencl 1 'if (i < n) y[i] = isnan(s[i]) || s[i] == 0 ? 2 * x[i] : 0; // BUG'
    equal "$(findings faults check kind line)" "uninitialised|uninitialised value|$BUG"
}

@test "check: Oclgrind takes two groups of a large grid and says so; without Oclgrind nothing is claimed" {
    ELEMENTS=50000 on_opencl 0 'if (i < n) y[i] = 2 * x[i];'
    contains "$output" 'only the first and the last group'

    hide oclgrind
    run -0 check --set elements=50000
    equal "$(findings checks verdict)" 'ok ok not checked not checked'
}

@test "check: an OpenCL kernel is tried around its group's size, and its fault is shrunk" {
    slow
    need_opencl
    write_device cl 'kernel void k(global float *y, global const float *x, int n) {
        int i = get_global_id(0); if (i < n) y[i] = 2 * x[n % 16 == 1 ? i % 16 : i]; }' "$TWICE"
    run -1 check_plainly
    equal "$(findings faults kind shape)" 'wrong result|17'
}

# ---- CUDA --------------------------------------------------------------------------------------

# use_sanitizer TOOL REPORT: a compute-sanitizer that prints this report for that tool, and finds nothing with
# the others. X stands for the address of the buffer x, and X_END for that of x[37].
use_sanitizer() {
    use_stand_in
    mkdir -p bin
    echo "$2" >"bin/$1.report"
    cat >bin/compute-sanitizer <<'SCRIPT'
#!/usr/bin/env bash
folder=$(dirname "$0")
echo "${*:1:$#-2}" >>"$folder/calls"
echo '========= COMPUTE-SANITIZER'
said=$("${@: -2}" 2>&1)
echo "$said"
x=$(sed -n 's/.* buffer x has 148 bytes at //p' <<<"$said")
if [[ -e $folder/$2.report ]]; then
    sed "s/X_END/$(printf '%#x' $((x + 148)))/; s/X/$x/" "$folder/$2.report"
elif [[ $2 == racecheck ]]; then
    echo '========= RACECHECK SUMMARY: 0 hazards displayed (0 errors, 0 warnings)'
else
    echo '========= ERROR SUMMARY: 0 errors'
fi
SCRIPT
    chmod +x bin/compute-sanitizer
    PATH=$PWD/bin:$PATH
    write_device cu '__global__ void k(float *y, const float *x, int n) {
    __shared__ float t[16];
    int l = threadIdx.x, i = blockIdx.x * 16 + l;
    t[l] = i < n ? x[i] : 0;
    __syncthreads();
    if (i < n) y[i] = 2 * t[l];
}' "$TWICE"
}

@test "check: CUDA runs under all four of compute-sanitizer's tools, and only a clean summary passes" {
    use_sanitizer none ''
    run -0 check --set elements=37
    equal "$(findings checks check verdict)" 'shapes|ok values|ok memory|ok races|ok barriers|ok uninitialised|ok'
    equal "$(cut -d ' ' -f 1,2 bin/calls | xargs)" '--tool memcheck --tool racecheck --tool synccheck --tool initcheck'

    use_sanitizer memcheck '========= Error: process did not terminate successfully'
    use_sanitizer racecheck ''
    use_sanitizer synccheck '========= ERROR SUMMARY: 10 errors'
    run -0 check --set elements=37
    equal "$(findings checks verdict)" 'ok ok not checked not checked not checked ok'
}

@test "check: memcheck's report gives the line and the buffer" {
    use_sanitizer memcheck '========= Invalid __global__ read of size 4 bytes
=========     at k(float *, const float *, int)+0x60 in /some/where/k.cu:4
=========     by thread (5,0,0) in block (2,0,0)
=========     Access to X_END is out of bounds
=========     and is 1 bytes after the nearest allocation at X of size 148 bytes
========= 
========= ERROR SUMMARY: 1 error'
    run -1 check --set elements=37
    equal "$(findings faults check kind file line buffer)" 'memory|out of bounds|k.cu|4|x'
    contains "$output" 'Invalid __global__ read of size 4 bytes, at x[37]'
    contains "$(cat results/*)" 'by thread (5,0,0) in block (2,0,0)'
}

@test "check: the reports of racecheck, synccheck and initcheck are read, in old and new forms" {
    use_sanitizer racecheck '========= Warning: Race reported between Write access at k(float *, const float *, int)+0xa0 in k.cu:4
=========     and Read access at k(float *, const float *, int)+0xf0 in k.cu:6 [64 hazards]
========= 
========= RACECHECK SUMMARY: 1 hazard displayed (0 errors, 1 warning)'
    use_sanitizer synccheck '========= Barrier error detected. Divergent thread(s) in block.
=========     at 0x2c8 in /some/where/k.cu:5:k(float *, const float *, int)
=========     by thread (0,0,0) in block (2,0,0)'
    use_sanitizer initcheck '========= Uninitialized __global__ memory read of size 4 bytes
=========     at k(float *, const float *, int)+0x60 in k.cu:4
=========     by thread (0,0,0) in block (0,0,0)
=========     Address X'
    run -1 check --set elements=37
    equal "$(findings faults kind line buffer)" 'race|4|t divergent barrier|5|None uninitialised value|4|x'
    contains "$(fault_of races message)" 'the other access is at k.cu:6'
}
