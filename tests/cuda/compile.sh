#!/usr/bin/env bash
# compile.sh SOURCE.cu OUTPUT.so: compiles CUDA C++ for the CPU, as the stand-in's NVRTC. The source
# ends with its options and name expressions (nvrtc.c). OUTPUT.so.limits is described in limits.awk.
set -euo pipefail
export LC_ALL=C
here=${0%/*}
draft=$2.$$
trap 'rm -f "$draft"{,.limits,.log}' EXIT

options=() names=()
while read -r kind text; do
    case $kind:$text in
        //@option:-[DUI]*) options+=("$text") ;;
        //@name:*) names+=("$text") ;;
    esac
done < <(grep '^//@' "$1")

# Like NVRTC, it has no standard headers. The marks between @ are for translate.sed.
preprocess() {
    local index
    for index in "${!names[@]}"; do
        printf '#line 1 "__nv_name_map"\nSTAND_IN_EXPORT(lowered_%d, %s)\n' "$index" "${names[index]}"
    done | g++ -E -x c++ -std=c++17 -w -nostdinc -I "$here/include" "${options[@]}" \
        -D__CUDACC__ -D__CUDACC_RTC__ -D__CUDA_ARCH__=750 -D__shared__=@shared@ \
        '-D__launch_bounds__(...)=@bounds __VA_ARGS__@' -include "$1" -
}

# Without name expressions, a program has its extern "C" kernels and needs no more than the dialect.
export_plain_kernels() {
    grep -oP 'extern\s+"C"\s+__global__\s+(@[^@]*@\s*)?void\s+(@[^@]*@\s*)?\K\w+' <<<"${1//$'\n'/ }" |
        sed 's/.*/STAND_IN_EXPORT(&, &)/' || true
}

# A misaligned access, an index past a declared array and a signed overflow all trap.
build() {
    local code waits=false extras=(-include "$here/vocabulary.cu" -lm)
    code=$(preprocess "$1") || return
    [[ ! $code =~ __syncthreads|__syncwarp|__shfl|__ballot|__any_sync|__all_sync ]] || waits=true
    if ((${#names[@]} == 0)); then
        code+=$'\n'$(export_plain_kernels "$code")
        extras=()
    fi

    sed -z -E -f "$here/translate.sed" <<<"$code" |
        g++ -x c++ -std=c++17 -Og -pipe -w -fPIC -shared -nostdlib -fno-exceptions -fno-rtti \
            -fno-strict-aliasing -fvisibility=hidden -fno-asynchronous-unwind-tables \
            -fsanitize=alignment,bounds,signed-integer-overflow -fsanitize-undefined-trap-on-error \
            -fdata-sections -T "$here/shared.ld" -DSTAND_IN_WAITS=$waits \
            -include "$here/prelude.cu" - "${extras[@]}" -o "$draft" -lgcc
}

if ! build "$1" 2>"$draft.log"; then
    # NVRTC writes a place as FILE(LINE).
    sed -E 's/^([^ ].*):([0-9]+):[0-9]+: /\1(\2): /' "$draft.log"
    exit 1
fi
nm --print-size --radix=d "$draft" | awk -f "$here/limits.awk" >"$draft.limits"
mv "$draft.limits" "$2.limits"
mv "$draft" "$2"
