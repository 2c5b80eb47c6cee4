#!/usr/bin/env bash
# compile.sh SOURCE.cu OUTPUT.so: compiles CUDA C for the CPU, as the stand-in's NVRTC.
set -euo pipefail
here=$(dirname "$0")
draft=$2.$$
trap 'rm -f "$draft"' EXIT

# A `struct stand_in_kernel` (kernel.h) for each kernel that survives the preprocessor.
describe_kernels() {
    local code waits=false
    code=$(g++ -E -P -x c++ "$1")
    [[ ! $code =~ __syncthreads|__syncwarp|__shfl|__ballot ]] || waits=true

    grep -oP '__global__\s+(__launch_bounds__\([^)]*\)\s+)?void\s+\w+' <<<"${code//$'\n'/ }" |
        while read -r declaration; do
            local name=${declaration##* } threads=1024
            [[ ! $declaration =~ \(([0-9]+) ]] || threads=${BASH_REMATCH[1]}
            echo "extern \"C\" const stand_in_kernel stand_in_kernel_$name ="
            echo "    stand_in::describe($name, $threads, $waits);"
        done
}

# A misaligned access, an index past a declared array and a signed overflow all trap.
describe_kernels "$1" |
    g++ -x c++ -std=c++17 -Og -pipe -w -fPIC -shared -nostdlib -fno-exceptions -fno-rtti \
        -fno-strict-aliasing -fno-semantic-interposition -fno-asynchronous-unwind-tables \
        -fsanitize=alignment,bounds,signed-integer-overflow -fsanitize-undefined-trap-on-error \
        -include "$here/prelude.cu" -include "$1" - -o "$draft" -lgcc

# A kernel's __shared__ arrays are its static variables, whose symbols start alike.
nm --print-size --radix=d "$draft" | awk '
    match($4, /^_ZZ[0-9]+/) {
        kernel = substr($4, RLENGTH + 1, substr($4, 4, RLENGTH - 3) + 0)
        if ((bytes[kernel] += $2) > 49152) {
            print "Entry function " kernel " uses too much shared data"
            exit 1
        }
    }'
mv "$draft" "$2"
