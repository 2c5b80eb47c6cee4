#!/usr/bin/env bats
# A kernel file's [check].
load common
load gpu
load kernels

# write_ties CHECK_BODY: the place of a maximum, which the kernel finds from the other end. `most` is compared as usual.
write_ties() {
    cat >k.kernel <<'KERNEL'
[kernel]
source   = k.c
elements = 100
[tunables]
FAULT = NONE, PLACE, WILD, MOST
[buffers]
place = out i32[1]
most  = out i32[1]
x     = in  i32[n] random 1..9
[launch k]
arguments = place, most, x, i32 n
[reference]
function  = reference
arguments = place, most, x, i32 n
[check]
function  = check
arguments = place, expected place, x
KERNEL
    cat >k.c <<C
enum { NONE, PLACE, WILD, MOST };
void k(int *place, int *most, int *x, int n)
{
    *place = n - 1;
    for (int i = n - 1; i >= 0; i--) *place = x[i] > x[*place] ? i : *place;
    *most = x[*place] + (FAULT == MOST);
    for (int i = 0; FAULT == PLACE && i < n; i++) *place = x[i] < x[*place] ? i : *place;
    *place += (FAULT == WILD) << 30;
}
void reference(int *place, int *most, int *x, int n)
{
    *place = 0;
    for (int i = 0; i < n; i++) *place = x[i] > x[*place] ? i : *place;
    *most = x[*place];
}
int check(int *place, int *expected, int *x) { $1 }
C
}

@test "checker: it takes any tie, the other outputs are compared, and its crash costs one row" {
    write_ties 'return x[*place] == x[*expected] ? 0 : 7;'
    ASAN_OPTIONS=${ASAN_OPTIONS:-}:handle_segv=0 run -1 on_cpu k.kernel --set FAULT=PLACE,WILD,MOST,NONE
    equal "$(column status verified)" 'wrong| crashed| wrong| ok|check'
    run cells out.csv message
    equal "${lines[0]}" 'the check check returned 7'
    contains "${lines[1]}" '(in the check)'
    contains "${lines[2]}" 'most[0]: expected 9, got 10'

    sed -i '/^\[check/,$d' k.kernel
    run -1 on_cpu k.kernel
}

@test "checker: one that accepts poison, or refuses the reference, is refused" {
    write_ties 'return 0;'
    run -1 on_cpu k.kernel
    holds 'status == "error" and "the check cannot fail: check accepts poison in place" in message'

    write_ties 'return *place != *expected;'
    sed -i 's/= place, expected place, x/= place, expected place, most/' k.kernel
    run -1 on_cpu k.kernel
    contains "$(column message)" 'accepts poison in most'

    write_ties 'return *place == *expected;'
    run -1 on_cpu k.kernel
    holds 'status == "error" and "must return 0 for the result of the reference, but check returned 1" in message'
}

@test "checker: one that lets a NaN or an idle kernel pass is refused, with or without a reference" {
    check=$'[check]\nfunction = check\narguments = y, x, i64 n'
    SECTIONS=$check write_c "$EACH y[i] = 2 * x[i];"
    echo "int check(float *y, float *x, long n) { $EACH if (fabs(y[i] - 2 * x[i]) > 1e-5) return 1; return 0; }" >>k.c
    run -1 on_cpu k.kernel
    contains "$(column message)" 'accepts poison in y'

    sed -i 's/if (fabs(\(.*\)) > 1e-5)/if (!(fabs(\1) <= 1e-5))/' k.c
    on_cpu k.kernel
    holds 'verified == "check" and "self" not in str(warnings)'

    Y='inout dtype[n]' SECTIONS=$check write_c "$EACH y[i] = -y[i];" "$EACH y[i] = -y[i];"
    echo "int check(float *y, float *x, long n) { $EACH if (!(fabs(y[i]) <= 1)) return 1; return 0; }" >>k.c
    run -1 on_cpu k.kernel
    contains "$(column message)" 'accepts y as it was before the run'
}

@test "checker: a slow one is tried on poison to its end" {
    slow
    KEYS='verify = quick' SECTIONS=$'[check]\nfunction = check\narguments = y, x' write_c ''
    printf '%s\n' '#include <time.h>' 'int check(float *y, float *x) { clock_t end = clock() + 1.2 * CLOCKS_PER_SEC;' \
        'while (clock() < end) {} return fabs(*y - *x) > 1e-5; }' >>k.c
    run -1 on_cpu k.kernel
    contains "$(column message)" 'accepts poison in y'
}

@test "checker: one in Python that dies of poison is started again" {
    need_numpy
    write_ties 'return 0;'
    echo 'source = check.py' >>k.kernel
    printf '%s\n' 'import os' 'def check(place, expected, x):' '    if place[0] < 0: os._exit(9)' \
        '    return x[place[0]] != x[expected[0]]' >check.py
    run -1 on_cpu k.kernel --set FAULT=NONE,PLACE --in-process
    equal "$(column status)" 'ok wrong'
}

@test "checker: it judges every pattern, but for one on which it refuses the reference" {
    write_ties 'return (unsigned)*place > 99 || x[*place] != x[*expected];'
    sed -i 's/^    \*place += .*/if (x[0] < x[1] \&\& x[1] == x[2] \&\& x[2] == x[3] \&\& x[3] == x[4] \&\& x[n - 2] == 9 \&\& x[n - 3] == 9) *place = 0;/' k.c
    run -1 on_cpu k.kernel
    holds 'status == "wrong" and "the inputs were a ramp" in message'

    sed -i 's/return (unsigned)/return (x[97] == 9 \&\& x[98] == 9 \&\& x[96] == 9 \&\& x[95] == 9) || (unsigned)/' k.c
    on_cpu k.kernel
    holds '"weak" in warnings and "left out a ramp, where the reference fails the check" in message'
}

@test "checker: in Python, a failed assertion is a wrong result and shows no traceback" {
    need_numpy
    write_ties 'return 0;'
    echo 'source = check.py' >>k.kernel
    printf '%s\n' 'def check(place, expected, x):' '    assert x[place[0]] == x[expected[0]], "no maximum"' >check.py
    run -1 on_cpu k.kernel --set FAULT=NONE,PLACE
    equal "$(column status)" 'ok wrong'
    contains "$(column message)" 'check.py:2: AssertionError: no maximum'
    [[ $output != *Traceback* ]]

    run -1 on_cpu k.kernel --set FAULT=WILD
    holds 'status == "wrong" and "IndexError" in message'

    sed -i 's/expected\[0\]/expcted[0]/' check.py
    run -1 on_cpu k.kernel
    holds 'status == "error" and "NameError" in message and message.endswith("(in the check)")'
}

@test "checker: a search never lets a refused result win" {
    write_ties 'return (unsigned)*place > 99 || x[*place] != x[*expected];'
    run runner tune k.kernel --set max_time=10ms -q -o out.csv
    equal "$(cells out.csv FAULT status | grep '|ok' | sort -u)" 'NONE|ok'
    contains "$(runner best out.csv)" NONE
}

@test "checker: mistakes are refused at once" {
    write_ties 'return 0;'
    for mistake in 's/= place, expected place, x/= expected place, x/|no out or inout buffer to judge' \
        's/expected place/expected x/|no out or inout buffer' "\$ a result = most|takes no 'result'" \
        's/^most .*/most = scratch i32[1]/; s/expected place/most/|scratch may hold anything'; do
        sed "${mistake%|*}" k.kernel >bad.kernel
        run -2 runner run --dry-run bad.kernel
        contains "$output" "${mistake#*|}"
    done
}
