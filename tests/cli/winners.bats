#!/usr/bin/env bats
# What a winner has proved, and what `best` says against it.
# shellcheck disable=SC2154 # `run --separate-stderr` sets stderr
load common
load kernels

QUICK=(--set backend=cpu-omp --set cpu-omp.threads=1 --set repeat=3 --set scale_repeat=no --set warmup=0 --force -o out.csv)

# wait_unless CONDITION: C that takes a millisecond, unless the condition holds.
wait_unless() {
    echo "double end = omp_get_wtime() + ($1 ? 0 : 1e-3); while (omp_get_wtime() < end) {}"
}

@test "winners: a maximum that reads one element in 16 never leads" {
    need_backend cpu-omp
    EXTENT='elements = 4194304' Y='out f32[1]' SECTIONS=$'[tunables]\nSTEP = 1, 16, 64' write_c \
        'float m = x[0]; for (long i = 0; i < n; i += STEP) m = fmaxf(m, x[i]); *y = m;' "float m = x[0]; $EACH m = fmaxf(m, x[i]); *y = m;"
    run -1 runner tune k.kernel "${QUICK[@]}"
    holds '(status == "ok") == (STEP == 1)'
    equal "$(runner best out.csv --format flags)" -DSTEP=1
}

@test "winners: one that is wrong only in a late run is found, and the next one wins" {
    need_backend cpu-omp
    # The clock decides how often a case runs on random inputs, but only a winner repeats the ramp.
    SECTIONS=$'[tunables]\nA = 1, 2, 3' write_c "
        static int ramps;
        long rises = 0, falls = 0;
        $EACH y[i] = 2 * x[i];
        for (long i = 1; i < n; i++) rises += x[i] > x[i - 1], falls += x[i] < x[i - 1];
        y[7] += A == 2 && (rises == n - 1 || falls == n - 1) && ++ramps == 10;
        $(wait_unless 'A == 2')" "$EACH y[i] = 2 * x[i];"
    run -1 --separate-stderr runner tune k.kernel "${QUICK[@]}" --set inputs=1
    equal "$(cells out.csv A status | grep -v '|ok')" '2|wrong'
    contains "$(column message)" 'further run 9 of the winner, and earlier runs on the same inputs were right'
    [[ $(runner best out.csv --format flags) == -DA=[13] ]]
    [[ $stderr =~ the\ winner\ was\ right\ in\ ([0-9]+)\ further\ runs ]]
    ((BASH_REMATCH[1] >= 100))

    cp out.csv before.csv
    run -1 runner tune k.kernel "${QUICK[@]/--force/--resume}" --set inputs=1
    cmp before.csv out.csv
}

@test "winners: the further runs of a slow one end in time, and it is then weak" {
    slow
    need_backend cpu-omp
    SECTIONS=$'[tunables]\nA = 1' write_c "$EACH y[i] = 2 * x[i]; usleep(150000);" "$EACH y[i] = 2 * x[i];"
    sed -i '1i #include <unistd.h>' k.c
    runner tune k.kernel "${QUICK[@]}" --set repeat=1
    holds '("weak" in warnings and "of the winner" in message) == (round == 2)'
    contains "$(runner best out.csv --format header)" '/* Warning: weak: '
}

@test "winners: every form of best says that the winner is wrong at another size" {
    need_backend cpu-omp
    SECTIONS=$'[tunables]\nUNROLL = 1, 8' write_c \
        "for (long i = 0; i < n / UNROLL * UNROLL; i++) y[i] = 2 * x[i]; $(wait_unless 'UNROLL > 1')" "$EACH y[i] = 2 * x[i];"
    run -1 runner tune k.kernel "${QUICK[@]}" --set elements=4096,4100
    contains "$output" 'warning: the winner is wrong at f32 4100'
    for format in table json header; do
        run -0 --separate-stderr runner best out.csv --where shape=4096 --format $format
        contains "$output" 'the winner is wrong at f32 4100'
    done
    cc -fsyntax-only -xc - <<<"$output"

    run -0 --separate-stderr runner best out.csv --where shape=4096 --format flags
    equal "$output|$stderr" '-DUNROLL=8|warning: the winner is wrong at f32 4100'
    run -0 runner best out.csv --where shape=4100 --format flags
    equal "$output" -DUNROLL=1
}

@test "winners: with no reference, configurations that agree put the default under suspicion" {
    need_backend cpu-omp
    SECTIONS=$'[tunables]\nA = 1..5 +1' write_c 'for (long i = 0; i < (A == 1 ? n / 2 : n); i++) y[i] = A == 5 ? -x[i] : x[i] / A * 3 * A;'
    run -1 on_cpu k.kernel --set A=all
    equal "$(cells out.csv message | grep -n 'agrees with A=2 against the default configuration, so suspect the default' | cut -d: -f1 | xargs)" '3 4'

    run -1 runner tune k.kernel "${QUICK[@]}"
    contains "$output" 'warning: 3 configurations agree against the default, so suspect the default'
    for format in table json header flags; do
        run -0 runner best out.csv --format $format
        contains "$output" 'suspect the default'
        contains "$output" self
    done

    run -1 runner tune k.kernel "${QUICK[@]}" --set A=1,2,5
    [[ $output != *suspect* ]]
}
