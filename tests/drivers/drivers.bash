# Helpers for `make check-drivers`. Its whole purpose is to run on these drivers, so `skip` is redefined to
# make a missing driver a failure.
load ../cli/common
load ../cli/gpu

skip() {
    echo "$1" >&2
    exit 1
}

# check_on_intel TUNING
check_on_intel() {
    use_driver intel
    check_on_opencl "$1" -q --set container=array --set "dtype=$(all_if_slow f32,i32,i64,u8,f64x3)" \
        --set size=999B,2100001B
}

# check_on_rusticl TUNING DTYPES SIZES: the sizes must keep each work-item under llvmpipe's limit of loop
# iterations. Only the driver's timer may fail, and only a tile that is past its limit may be declined.
# shellcheck disable=SC2154 # run sets output and lines
check_on_rusticl() {
    local failures
    use_driver rusticl
    run runner check opencl -q --set "opencl.tuning=$1" --set container=array --set "dtype=$2" --set "size=$3"
    failures=$(grep -E '^(wrong|error|crashed|timeout): ' <<<"$output" | grep -v 'the device timer gave 1 ns' || true)

    equal "$failures" ''
    [[ ${lines[-1]} =~ ^[1-9][0-9]+\ passed,\ [01]\ failed ]]
    equal "$(awk 'NF == 4 && $4 ~ /^[0-9]+$/ && ($2 == 0 || ($4 > 0 && $1 !~ /^(stencil3d|pipeline)$/))' <<<"$output")" ''
}
