# Small kernel files for the tests, loaded after common and gpu.

# write_twice: twice.kernel, y = 2 x, in three languages that share a header. Its tunable FAULT plants bugs.
write_twice() {
    cat >twice.kernel <<'KERNEL'
[kernel]
source   = twice.cl, twice.cu, twice.c
elements = 1000
dtype    = f32, f64, i32
flops    = n

[buffers]
y = out dtype[n]
x = in  dtype[n] random 1..9

[tunables]
FAULT = NONE, LAST, ZEROS, NOT_A_NUMBER, BEFORE, BEYOND, INPUT, CRASH, HANG

[launch twice]
arguments = y, x, i32 n
group     = 64
grid      = n

[reference]
source    = reference.c
function  = reference
arguments = y, x, i64 n
KERNEL
    cat >twice.h <<'C'
enum { NONE, LAST, ZEROS, NOT_A_NUMBER, BEFORE, BEYOND, INPUT, CRASH, HANG };

DEVICE void twice_at(GLOBAL KS_T *y, GLOBAL KS_T *x, int n, int i)
{
    if (i >= n || (FAULT == LAST && i == n - 1)) return;
    y[i] = FAULT == ZEROS ? 0 : 2 * x[i];
    if (i != 5) return;
    if (FAULT == NOT_A_NUMBER) y[i] = (x[i] - x[i]) / (KS_T)(n < 0);
    if (FAULT == BEFORE) y[i - 6] = 1;
    if (FAULT == BEYOND) y[n + 1] = 1;
    if (FAULT == INPUT) x[i] = 0;
    if (FAULT == CRASH) y[(long)n << 36] = 1;
    while (FAULT == HANG && ((volatile GLOBAL KS_T *)x)[i] > 0) {}
}
C
    cat >twice.cl <<'C'
#define DEVICE static
#define GLOBAL global
#include "twice.h"
kernel void twice(global KS_T *y, global KS_T *x, int n) { twice_at(y, x, n, get_global_id(0)); }
C
    cat >twice.cu <<'C'
#define DEVICE __device__
#define GLOBAL
#include "twice.h"
__global__ void twice(KS_T *y, KS_T *x, int n) { twice_at(y, x, n, blockIdx.x * blockDim.x + threadIdx.x); }
C
    cat >twice.c <<'C'
#define DEVICE static
#define GLOBAL
#include "twice.h"
void twice(KS_T *y, KS_T *x, int n) { for (int i = 0; i < n; i++) twice_at(y, x, n, i); }
C
    echo 'void reference(KS_T *y, const KS_T *x, long n) { for (long i = 0; i < n; i++) y[i] = x[i] + x[i]; }' >reference.c
}

# write_c KERNEL_BODY [REFERENCE_BODY]: k.kernel, whose two functions of k.c see y, x and n. With no
# second body it has no [reference]. The variables below replace its lines, or add to them.
write_c() {
    cat >k.kernel <<KERNEL
[kernel]
source = k.c
${EXTENT:-elements = 100}
${KEYS:-}
[buffers]
y = ${Y:-out dtype[n]}
x = ${X:-in dtype[n]}
[launch k]
arguments = y, x, i64 n
${SECTIONS:-}
KERNEL
    printf '#include <%s>\n' math.h omp.h sched.h stdio.h stdlib.h >k.c
    echo "void k(KS_T *y, KS_T *x, long n) { $1 }" >>k.c
    if (($# > 1)); then
        printf '[reference]\nfunction = reference\narguments = y, x, i64 n\n' >>k.kernel
        echo "void reference(KS_T *y, KS_T *x, long n) { $2 }" >>k.c
    fi
}

# shellcheck disable=SC2034 # for the test files
EACH='for (long i = 0; i < n; i++)'

# on_cpu ARGUMENT...: a brief run on cpu-omp.
on_cpu() {
    need_backend cpu-omp
    brief --set backend=cpu-omp "$@"
}

# use_backend cpu-omp|opencl|cuda
use_backend() {
    case $1 in
        opencl) need_opencl ;;
        cuda) use_stand_in ;;
        *) need_backend "$1" ;;
    esac
}

# save_npy FILE DESCR FORTRAN SHAPE FORMAT VALUE...: as numpy.save would, with struct's FORMAT.
save_npy() {
    python3 -c '
import struct, sys
path, descr, fortran, shape, form, *values = sys.argv[1:]
header = repr({"descr": descr, "fortran_order": eval(fortran), "shape": eval(shape)}).ljust(117) + "\n"
data = b"".join(struct.pack(form, eval(value)) for value in values)
open(path, "wb").write(b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header.encode() + data)' "$@"
}

# need_numpy: PYTHON is an interpreter that has NumPy.
need_numpy() {
    for PYTHON in "${PYTHON:-python3}" /usr/bin/python3; do
        if $PYTHON -c 'import numpy' 2>/dev/null; then
            export PYTHON
            return
        fi
    done
    skip 'NumPy is not installed'
}
