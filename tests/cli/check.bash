# Helpers for the tests of `runner check FILE.kernel`, loaded after common, gpu and kernels.

# check ARGUMENT...: checks k.kernel into k.json. The budget is so large that no case is cut.
check() {
    share_cores
    runner check k.kernel -q -o k.json --budget 20min "$@"
}

# check_plainly ARGUMENT...: the same with no tools, which need a worker.
check_plainly() {
    check --in-process "$@"
}

# findings checks|faults KEY...: those values of each item of k.json, as `a|b a|b`.
findings() {
    python3 -c '
import json, os, sys
def text(item, key):
    return os.path.basename(item[key]) if key == "file" else str(item[key])
items = json.load(open("k.json"))[sys.argv[1]]
print(" ".join("|".join(text(item, key) for key in sys.argv[2:]) for item in items))' "$@"
}

# fault_of CHECK KEY...: those values of the first fault that this check has found.
fault_of() {
    python3 -c '
import json, sys
fault = next(f for f in json.load(open("k.json"))["faults"] if f["check"] == sys.argv[1])
print("|".join(str(fault[key]) for key in sys.argv[2:]))' "$@"
}

# line_of TEXT FILE: the number of the line that holds the text.
line_of() {
    grep -nF "$1" "$2" | head -n 1 | cut -d: -f1
}

# write_device ENDING SOURCE REFERENCE_BODY: k.kernel, whose kernel k(y, x, n) runs in groups of 16.
write_device() {
    cat >k.kernel <<KERNEL
[kernel]
source   = k.$1
elements = 64
[buffers]
y = out f32[n]
x = in f32[n]
${BUFFERS:-}
[launch k]
arguments = y, x, i32 n${ARGUMENTS:-}
group     = 16
grid      = n
[reference]
source    = reference.c
function  = reference
arguments = y, x, i64 n
KERNEL
    echo "$2" >"k.$1"
    echo "void reference(float *y, const float *x, long n) { $3 }" >reference.c
}

# shellcheck disable=SC2034 # for the test files
TWICE='for (long i = 0; i < n; i++) y[i] = 2 * x[i];'

# hide PROGRAM: takes it out of PATH, and keeps all others.
hide() {
    local folder
    mkdir others
    for folder in /usr/local/bin /usr/bin /bin "$BUILD"; do
        find "$folder/" -maxdepth 1 ! -type d -executable ! -name "$1" -exec ln -sf -t others {} +
    done
    ln -sf "$(python3 -c 'import sys; print(sys.executable)')" others/python3
    export PATH=$PWD/others
}
