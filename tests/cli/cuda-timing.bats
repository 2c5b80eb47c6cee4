#!/usr/bin/env bats
# How the cuda backend times short kernels, and what it reads from NVML, on the stand-ins.
load common
load gpu

fill() {
    brief --set backend=cuda --set workload=fill --set elements=1 --set repeat=3000 "$@"
}

# The toolkit may have NVIDIA's header. Otherwise .ci/run installs it.
use_nvml_stand_in() {
    local header
    use_stand_in
    header=$(find "$(make -s -C "$BUILD" --eval "root: ; @echo \$(CUDA_ROOT)" root)/include/" \
        "$SOURCE/.ci/venv" -name nvml.h -print -quit 2>/dev/null) || true
    [[ -n $header ]] || skip "nvml.h is not installed"
    cc -shared -fPIC -I"$SOURCE" -isystem "${header%/*}" "$SOURCE/tests/cuda/nvml.c" \
        -o "$BATS_TEST_TMPDIR/stand-in/libnvidia-ml.so.1"
}

@test "cuda timing: a 1 us kernel reads 1 us, hot or cold, though a launch costs the host 10 us" {
    use_stand_in
    export KS_STAND_IN_KERNEL_NS=1000

    fill
    holds '0.99 < min_us < 1.01 and wall_us > 10 and "timer" not in warnings'
    fill --set cache=cold --set repeat=30
    holds '0.99 < min_us < 1.01 and wall_us > 10'
}

@test "cuda timing: a run of more launches than the driver's queue holds is timed whole" {
    use_stand_in
    KS_STAND_IN_KERNEL_NS=1000 fill --set workload=repeated_fill --set times=3000 --set repeat=30

    # If the host is held up for milliseconds, a stretch of launches starts early, so the upper bound is
    # wide.
    holds '2990 < min_us < 6000'
}

@test "cuda timing: launches that wait for the stream do not hang" {
    use_stand_in
    KS_STAND_IN_KERNEL_NS=1000 CUDA_LAUNCH_BLOCKING=1 fill --set repeat=10 --set timeout=30s
    holds 'status == "ok"'

    # If each of these launches waited 5 ms for the gate, the case would run out of time.
    KS_STAND_IN_KERNEL_NS=1000 CUDA_LAUNCH_BLOCKING=1 fill --set workload=repeated_fill --set times=3000 \
        --set repeat=3 --set timeout=30s
    holds 'status == "ok"'
}

@test "cuda timing: a driver that cannot hold a stream still gives times" {
    use_stand_in
    KS_STAND_IN_FAIL=cuStreamWaitValue32=801 fill
    holds 'status == "ok" and median_us > 0'
}

@test "cuda timing: a row has its own GPU's clocks, temperature and power, or empty cells" {
    use_stand_in
    fill
    holds 'sm_clock_mhz == memory_clock_mhz == temperature_c == power_w == ""'

    use_nvml_stand_in
    KS_STAND_IN_DEVICES='90 90' fill --set backend=cuda:0,cuda:1
    equal "$(column sm_clock_mhz memory_clock_mhz temperature_c power_w)" \
        "1500|2600|47|250.5 1500|2600|46|250.5"

    KS_STAND_IN_NO_POWER=1 fill
    holds 'power_w == "" and sm_clock_mhz == 1500'
}

@test "cuda timing: a throttled GPU is a warning that names the cause, and keeps its samples" {
    use_nvml_stand_in
    local reason
    for reason in '0x4 power limit' '0x20 temperature' '0x48 temperature' '0x80 brake' '0x8 hardware'; do
        KS_STAND_IN_REASONS=${reason%% *} fill
        holds "'throttled' in warnings and '${reason#* }' in message and repeats == 3000"
    done

    # These two reasons are not throttling: the GPU is idle, and its owner has set its clocks.
    KS_STAND_IN_REASONS=0x3 fill
    holds '"throttled" not in warnings'
}

@test "cuda timing: the warm-up goes on while the clock rises, unless its length is given" {
    use_nvml_stand_in
    export KS_STAND_IN_CLOCKS='300 400 500 600 700 800 900 1000 1100 1200 1300'

    fill --set warmup=auto --set repeat=auto --set max_time=0.03
    holds 'sm_clock_mhz == 1300'

    # Each of up to three attempts takes three readings.
    fill --set warmup=0.01
    holds 'sm_clock_mhz <= 1100'
}
