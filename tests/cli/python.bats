#!/usr/bin/env bats
# A reference or a setup in Python.
load common
load gpu
load kernels

# write_python LINE...: twice.kernel, whose reference has that body.
write_python() {
    need_numpy
    write_twice
    sed -i 's/reference\.c/reference.py/' twice.kernel
    { echo 'import numpy as np' && echo 'def reference(y, x, n):' && printf '    %s\n' "$@"; } >reference.py
}

@test "python: a reference serves every shape, dtype and backend, and leaves no file" {
    echo 'FACTOR = 2' >beside.py
    echo 'raise SystemExit("the current folder was searched")' >"$BATS_TEST_TMPDIR/socket.py"
    mkdir kernel
    mv beside.py kernel
    (cd kernel && write_python 'import beside' 'assert x.shape == (n,) and type(n) is int' 'y[:] = beside.FACTOR * x')
    need_numpy
    need_opencl
    run -1 brief kernel/twice.kernel --set backend=cpu-omp,opencl --set FAULT=NONE,LAST --set dtype=i32 --set elements=7,1001
    equal "$(cells out.csv FAULT status warnings | grep -c '^NONE|ok|') $(cells out.csv FAULT status | grep -c '^LAST|wrong')" '4 4'
    holds '"weak" not in str(warnings)'
    equal "$(find . -name __pycache__)" ''
}

@test "python: a setup, structs, 16-bit floats and a result that is a whole array" {
    need_numpy
    KEYS='verify = quick' X='in f16[n]' SECTIONS='[setup]
source    = helpers.py
function  = setup
arguments = x, {i32 -3, f64 0.25}, &u64 1 << 62
result    = x
[reference]
source    = helpers.py
function  = reference
arguments = x
result    = y' write_c "$EACH y[i] = i % 2 ? -0.75f : x[i];"
    sed -i 's/KS_T \*x/_Float16 *x/' k.c
    cat >helpers.py <<'PYTHON'
def setup(x, terms, large):
    assert large == 1 << 62
    x[1::2] = terms[0] * terms[1]
    return x.copy()
def reference(x):
    return x.astype("float64").reshape(-1, 2)
PYTHON
    on_cpu k.kernel
    equal "$(column status)" ok
}

@test "python: an exception shows its traceback once, and each row names its line" {
    write_python 'y[:] = x' 'raise ValueError(f"not\n{n}")'
    run -1 on_cpu twice.kernel --set FAULT=NONE,LAST --set rounds=2 --set elements=7,9
    holds 'status == "error" and message == "reference.py:4: ValueError: not %d (in the reference)" % elements'
    equal "$(grep -c '^Traceback' <<<"$output") $(grep -c 'File "<' <<<"$output")" '1 0'
    contains "$output" 'reference.py", line 4, in reference'
}

@test "python: other failures are named" {
    for failure in 'y = 2 * x|the reference writes nothing' 'x[0] = 0; y[:] = 1|an input was changed' 'y[:] = = x|SyntaxError' \
        'return 2 * x|returned a new array' \
        'import os; os._exit(3)|ended with exit code 3' 'import absent|name another interpreter in PYTHON'; do
        write_python "${failure%|*}"
        run -1 on_cpu twice.kernel --set verify=quick
        holds "'${failure#*|}' in message and not message.strip().endswith(':')"
    done

    PYTHON=absent run -1 on_cpu twice.kernel
    contains "$(column message)" 'cannot start absent'
    echo >reference.py
    run -1 on_cpu twice.kernel
    contains "$(column message)" 'it has no function reference'
}

@test "python: an exception on a pattern leaves that pattern out" {
    write_python 'assert not (np.diff(x[1:]) >= 0).all()' 'y[:] = 2 * x'
    on_cpu twice.kernel
    holds '"weak" in warnings and "left out a ramp, where the reference fails" in message'
}

@test "python: an endless loop costs its row, and its process ends" {
    slow
    write_python 'import os' "print(os.getpid(), file=open('$PWD/process', 'w'), flush=True)" 'while True: pass'
    run -1 on_cpu twice.kernel --set timeout=4s
    equal "$(column status)" timeout
    eventually test ! -e "/proc/$(<process)"
}

@test "python: the reference's own rounding is granted" {
    slow
    need_numpy
    EXTENT='elements = 3000000' KEYS='verify = quick' X='in f32[n] random 0..1' Y='out f32[1]' \
        SECTIONS=$'[reference]\nsource = r.py\nfunction = r\narguments = x\nresult = y' \
        write_c "double sum = 0; $EACH sum += x[i]; *y = sum;"
    sed -i 's/^verify/tolerance = 1e-6\n&/' k.kernel
    echo 'def r(x): return x.cumsum()[-1]' >r.py
    on_cpu k.kernel
}
