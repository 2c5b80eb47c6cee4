#!/usr/bin/env bats
# The oldest NVRTC that the cuda backend accepts, from the wheel that .ci/run installs.
load ../cli/common
load ../cli/gpu

@test "NVRTC 12 compiles every program for sm_90, and a sample for the oldest GPU" {
    record_sources "$PWD/sources" --set container=array --set elements=4096

    wheel=$(echo "$SOURCE"/.ci/venv/lib/python*/site-packages/nvidia/cuda_nvrtc)
    cc -D_GNU_SOURCE -I"$wheel/include" "$SOURCE/tests/cuda/real_nvrtc.c" "$wheel/lib/libnvrtc.so.12" \
        -Wl,--disable-new-dtags,-rpath,"$wheel/lib" -o nvrtc12
    unset LD_LIBRARY_PATH
    mkdir sm_90 sm_60

    printf '%s\n' sources/*.cu | xargs -n 16 -P "$(nproc)" ./nvrtc12 90 sm_90
    awk 'FNR == 1 && !seen[$0]++ { print FILENAME }' sources/*.cu | xargs ./nvrtc12 60 sm_60
    equal "$(grep -l 'release 12\.' sm_90/* | wc -l)" "$(compgen -G 'sources/*.cu' | wc -l)"
    grep -q '^\.target sm_60' sm_60/*
}
