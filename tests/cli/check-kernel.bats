#!/usr/bin/env bats
# `runner check FILE.kernel`: shapes, values, threads and configurations; its screen and its files.
load common
load gpu
load kernels
load check

# write_matrix KERNEL_BODY REFERENCE_BODY: as write_c, for functions that see y, x, r and c.
write_matrix() {
    EXTENT=$'axes = r, c\nshape = 32x32' Y='out dtype[r * c]' X='in dtype[r * c]' write_c "$1" "$2"
    sed -i 's/i64 n/i64 r, i64 c/' k.kernel
    sed -i 's/long n)/long r, long c)/' k.c
}

CELLS='for (long i = 0; i < r; i++) for (long j = 0; j < c; j++)'

@test "check: a right kernel passes every check, and nothing is written" {
    need_program clang
    write_c "_Pragma(\"omp parallel for\") $TWICE" "$TWICE"
    run -0 runner check k.kernel -q --budget 20min --set elements=37

    equal "${lines[0]}" 'k on cpu-omp: 1 configuration'
    equal "$(awk 'NR > 1 && /^  / { print $1, $2 }' <<<"$output" | xargs)" \
        'shapes ok values ok threads ok memory ok races ok'
    equal "${lines[-1]}" 'Nothing found.'
    [[ ! -e results ]]
}

@test "check: a missing remainder is shrunk, its condition is suggested, and its command repeats it" {
    EXTENT='elements = 96' write_c 'for (long i = 0; i < (n < 20 ? n : n / 8 * 8); i++) y[i] = 2 * x[i];' "$TWICE"
    run -1 check_plainly
    equal "$(findings faults check kind file line buffer shape)" "shapes|wrong result|k.c|$(line_of 'void k' k.c)|y|20"
    contains "$output" "k.c:$(line_of 'void k' k.c): wrong result in y, at elements = 20 on cpu-omp"
    equal "$(fault_of shapes where)" 'n % 8 == 0'

    command=$(fault_of shapes command)
    equal "$command" 'runner check k.kernel --set backend=cpu-omp:0 --set dtype=f32 --set elements=20'
    run -1 bash -c "$command --in-process"
    contains "$output" 'y[16]: expected'

    sed -i 's/^elements = 96/&\nwhere = n % 8 == 0/' k.kernel
    run -0 check_plainly
    (($(findings checks passed | cut -d ' ' -f 1) > 8))
}

@test "check: it suggests equal extents, a multiple on one axis, powers of two and a limit, and no least size" {
    slow
    write_matrix "$CELLS y[i * c + j] = x[i * c + j] + i * r;" "$CELLS y[i * c + j] = x[i * c + j] + i * c;"
    run -1 check_plainly
    equal "$(fault_of shapes shape where)" '2x1|r == c'

    write_matrix "$CELLS y[i * c + j] = j < c / 4 * 4 ? x[i * c + j] : 0;" "$CELLS y[i * c + j] = x[i * c + j];"
    run -1 check_plainly
    equal "$(fault_of shapes shape where)" '1x1|c % 4 == 0'

    EXTENT='elements = 64' write_c "$EACH y[i] = x[(i + 1) & (n - 1)];" "$EACH y[i] = x[(i + 1) % n];"
    run -1 check_plainly
    equal "$(fault_of shapes shape where)" '3|(n & (n - 1)) == 0'

    write_c "$EACH y[i] = i < 300 ? 2 * x[i] : 0;" "$TWICE"
    run -1 check_plainly
    equal "$(fault_of shapes shape where)" '301|n <= 300'

    write_c "$EACH y[i] = n < 4 ? 0 : 2 * x[i];" "$TWICE"
    run -1 check_plainly
    equal "$(fault_of shapes shape where)" '1|None'
}

@test "check: it tries one above a tile, and keeps to conditions that tie axes or read tunables" {
    SECTIONS=$'[tunables]\nTILE = 700' write_c "$EACH y[i] = n == TILE + 1 ? 0 : 2 * x[i];" "$TWICE"
    run -1 check_plainly
    equal "$(fault_of shapes shape)" 701

    SECTIONS=$'[tunables]\nTILE = 4\nwhere = c % TILE == 0' KEYS='where = r == c' \
        write_matrix "if (r != c || c % TILE != 0) abort(); $CELLS y[i * c + j] = x[j * c + i] * (r != 4);" \
        "$CELLS y[i * c + j] = x[j * c + i];"
    run -1 check_plainly
    equal "$(findings faults kind shape)" 'wrong result|4x4'
}

@test "check: a large table, or a result that proves nothing, does not hide a small shape" {
    X='in dtype[n + 1000000]' write_c "$EACH y[i] = n == 13 ? 0 : 2 * x[i];" "$TWICE"
    sed -i 's/^elements.*/elements = 14\nwhere = n > 12, n < 15/' k.kernel
    run -1 check_plainly
    equal "$(fault_of shapes shape)" 13

    local inner='for (long i = 1; i + 1 < n; i++) y[i] = x[i - 1] + x[i + 1];'
    KEYS='where = n < 5' EXTENT='elements = 4' write_c "volatile float second = x[1]; $inner" "$inner"
    run -1 check
    equal "$(findings faults kind shape)" 'out of bounds|1'
    run -1 check --set elements=1
    equal "$(findings faults kind shape)" 'out of bounds|1'
}

@test "check: a sweep obeys where in [kernel], and a size gives a shape that it allows" {
    EXTENT='size = 1000B' KEYS='where = n % 16 == 0, n > 16' write_c "$TWICE" "$TWICE"
    on_cpu k.kernel
    equal "$(column elements status)" '112|ok'
    run -2 on_cpu k.kernel --set elements=100
    contains "$output" "'n % 16 == 0' (k.kernel:4) does not hold"

    EXTENT='size = 3MiB' KEYS='where = (n & (n - 1)) == 0' write_c "$TWICE" "$TWICE"
    on_cpu k.kernel
    equal "$(column elements)" 262144
}

@test "check: shapes on which the reference crashes or reads out of bounds are left out" {
    local mirror="$EACH y[i] = x[i] + x[i > 0 ? i - 1 : 1];"
    KEYS='where = n < 5' EXTENT='elements = 4' write_c "if (n == 2) y[n] = 0; $mirror" "if (n == 2) abort(); $mirror"
    run -0 check
    equal "$(findings checks check verdict left_out | cut -d ' ' -f 1,4)" 'shapes|ok|1 memory|ok|1'

    # But a fault that it has at every shape excuses none.
    sed -i 's/i > 0 ? i - 1 : 1/i + 1/; s/x\[i\] + /x[i] + 0 * /' k.c
    run -1 check
    equal "$(fault_of memory kind buffer shape)" 'out of bounds|x|1'
}

@test "check: with no reference, a crash at a small shape is the kernel's own" {
    KEYS='where = n < 9' EXTENT='elements = 8' write_c "if (n < 3) abort(); $TWICE"
    run -1 check
    equal "$(fault_of shapes kind shape)" 'crash|1'
    contains "$(findings checks check verdict reason)" 'values|not checked|that needs a [reference]'
}

@test "check: an endless loop at one shape is a hang" {
    slow
    KEYS='where = n < 9' EXTENT='elements = 8' write_c "for (volatile long i = n; i == 1;) {} $TWICE" "$TWICE"
    run -1 check
    equal "$(findings faults check kind shape)" 'shapes|hang|1'
}

@test "check: large, tiny and negative values find what the patterns miss, unless a range is declared" {
    finds() {
        write_c "$EACH y[i] = $1;" "$EACH y[i] = $2;"
        on_cpu k.kernel
        run -1 check_plainly --set elements=100
        contains "$(fault_of values message)" "$3"
        X='in dtype[n] random -1..1' write_c "$EACH y[i] = $1;" "$EACH y[i] = $2;"
        run -0 check_plainly --set elements=100
    }
    finds 'expf(x[i]) / (1 + expf(x[i]))' '1 / (1 + exp(-x[i]))' 'the inputs were large'
    finds 'x[i] / (fabsf(x[i]) + 1e-9f)' 'copysignf(1, x[i])' 'the inputs were tiny'
    finds '({ float m = -999; for (long j = 0; j < n; j++) m = fmaxf(m, x[j]); m; })' \
        '({ float m = x[0]; for (long j = 0; j < n; j++) m = fmaxf(m, x[j]); m; })' 'negative, down to -10000'
}

@test "check: two buffers with one fill get opposite signs, and integers are all negative once" {
    local most='for (long i = 0; i < n; i++) m = x[i] * w[i] > m ? x[i] * w[i] : m; *y = m;'
    Y='out dtype[1]' X=$'in dtype[n]\nw = in dtype[n]' write_c "KS_T m = 0; $most" "KS_T m = *x * *w; $most"
    sed -i 's/y, x, i64/y, x, w, i64/' k.kernel
    sed -i 's/KS_T \*x,/& KS_T *w,/' k.c
    on_cpu k.kernel
    run -1 check_plainly --set elements=100
    contains "$(fault_of values message)" 'all of x was negative'

    most='for (long i = 0; i < n; i++) m = x[i] > m ? x[i] : m; *y = m;'
    KEYS='dtype = i32' Y='out dtype[1]' write_c "int m = 0; $most" "int m = *x; $most"
    on_cpu k.kernel
    run -1 check_plainly --set elements=100
    contains "$(fault_of values message)" 'all of x was negative'
}

@test "check: sound formulas pass on extreme values, and zeroed scratch is zeroed for each run" {
    passes() {
        write_c "$EACH y[i] = $1;" "$EACH y[i] = $2;"
        run -0 check_plainly --set elements=500
    }
    passes 'x[i] / (1 + expf(-x[i]))' '0.5 * x[i] * (1 + tanh(0.5 * x[i]))'
    passes 'expm1f(x[i])' 'expf(x[i]) - 1'
    passes '2 / (1 + expf(-2 * x[i])) - 1' 'tanh(x[i])'
    passes 'sqrtf(x[i] * x[i] + x[0] * x[0])' 'hypot(x[i], x[0])'

    X=$'in dtype[n]\nt = scratch dtype[n] zeros' write_c "$EACH y[i] = t[i] += 2 * x[i];" "$TWICE"
    sed -i 's/y, x, i64 n/y, x, t, i64 n/' k.kernel
    sed -i 's/KS_T \*x,/& KS_T *t,/' k.c
    run -0 check_plainly --set elements=500
}

@test "check: a split that suits only some numbers of threads is found" {
    write_c '_Pragma("omp parallel") {
        long part = n / omp_get_num_threads(), first = part * omp_get_thread_num();
        for (long i = first; i < first + part; i++) y[i] = 2 * x[i]; }' "$TWICE"
    run -1 check_plainly --set elements=16
    equal "$(fault_of threads kind threads)" 'wrong result|3'
}

@test "check: it takes the ends of each tunable, every word and every dtype, unless --set chooses" {
    slow
    local tunables=$'[tunables]\nA = 4, 1, 2, 8\nB = 2, 1, 4\nWAY = P, Q, R\nwhere = A * B <= 8'
    takes() {
        KEYS='dtype = f32, f64' SECTIONS=$tunables write_c "enum { P, Q, R }; $EACH y[i] = $1 ? 0 : 2 * x[i];" "$TWICE"
        check_plainly --set elements=5 --set cpu-omp.threads=1 "${@:2}"
    }
    run -1 takes 'A == 8'
    contains "$(fault_of shapes command)" '--set A=8 --set B=1 --set WAY='
    run -1 takes 'B == 4'
    run -1 takes 'WAY == Q'
    run -1 takes 'sizeof *y == 8'
    equal "$(fault_of shapes dtype)" f64

    run -0 takes 'A == 8' --set A=1,2 --set dtype=f32
    contains "$output" 'k on cpu-omp: 2 configurations'
    run -1 takes 1 --set A=1,2 --set dtype=f32
    equal "$(findings faults configurations)" 2
}

@test "check: a short budget says what it has left, and still makes the first case of each check" {
    SECTIONS=$'[tunables]\nA = 4, 1, 8' write_c "$TWICE" "$TWICE"
    run -0 check_plainly --budget 1ms
    equal "${lines[0]}" 'k on cpu-omp: 1 configuration, and 2 past the budget'
    equal "$(findings checks verdict | cut -d ' ' -f 1-3)" 'ok ok ok'
    [[ ${lines[1]} =~ shapes.*\ [0-9]+\ past\ the\ budget ]]
}

@test "check: a source that does not compile is a fault, and one with no backend is not checked" {
    write_c 'y[0] = missing;' "$TWICE"
    run -1 check
    equal "$(findings faults kind)" error
    contains "$(fault_of shapes message)" missing
    equal "$(findings checks verdict)" 'fault not checked not checked not checked not checked'

    write_twice
    run -0 env OCL_ICD_VENDORS=/nowhere CUDA_VISIBLE_DEVICES= runner check twice.kernel -q --in-process \
        --set FAULT=NONE --set elements=5 --set dtype=f32
    contains "$output" 'twice on opencl: not checked: '
    contains "$output" 'twice on cuda: not checked: '
}

@test "check: bad usage is refused, and no file is lost" {
    write_c "$TWICE" "$TWICE"
    refused() {
        run -2 runner check "${@:2}"
        contains "$output" "$1"
    }
    refused 'cannot read none.kernel' none.kernel
    refused 'check writes .json, and not .csv' k.kernel -o k.csv
    refused "--budget: 'soon'" k.kernel --budget soon
    refused '--workload is for checking a backend' k.kernel --workload copy
    refused '--budget is for checking a kernel file' cpu-omp --budget 1s

    echo mine >k.json
    refused "k.json exists, and is not as 'runner check' left it" k.kernel -o k.json --in-process --set elements=3
    cp k.c before.c
    refused k.c k.kernel -o k.c --force --in-process --set elements=3
    cmp k.c before.c
    equal "$(<k.json)" mine

    runner check k.kernel -q -o - --in-process --set elements=3 2>/dev/null >k.json
    equal "$(findings faults kind)" ''
}

@test "check: a stop signal ends it, and leaves no process behind" {
    write_c 'fclose(fopen("running", "w")); for (volatile int i = 1; i;) {}' "$TWICE"
    runner check k.kernel -q &
    eventually test -e running
    kill -TERM $!
    local status=0
    wait $! || status=$?
    equal "$status" 143
    for process in $(pgrep -x runner); do
        [[ $(readlink "/proc/$process/cwd") != "$PWD" ]]
    done
}

@test "check: tune ends by naming the command that checks its winner" {
    SECTIONS=$'[tunables]\nA = 3, 4\nwhere = n % A == 0' write_c "$TWICE" "$TWICE"
    sed -i 's/A = 3, 4/A = 4, 3/' k.kernel
    run -0 --separate-stderr runner tune k.kernel --set max_time=5ms -o t.csv
    equal "${lines[-2]}" \
        'To check the winner for hidden bugs: runner check k.kernel --set backend=cpu-omp:0 --set dtype=f32 --set A=4'
    equal "${lines[-1]}" t.csv

    # This winner does not take the file's own shape.
    run -0 --separate-stderr runner tune k.kernel --set max_time=5ms --set elements=9 -o u.csv
    contains "${lines[-2]}" '--set elements=9 --set A=3'
    run -0 bash -c "${lines[-2]#*: } --in-process"
}
