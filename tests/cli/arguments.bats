#!/usr/bin/env bats
# Structs, pointers to values, results, and the pointers that a buffer fits.
load common
load gpu
load kernels
load loops

# write_pairs SOURCE: k.kernel, whose kernel copies x to y. Its tunable TYPE chooses the type that x points to.
write_pairs() {
    cat >k.kernel <<KERNEL
[kernel]
source   = $1
elements = 16
[tunables]
TYPE = 0..15 +1
[buffers]
y = out f32[n]
x = in  f32[n]
[launch k]
arguments = y, x, i64 n
[reference]
source    = reference.c
function  = reference
arguments = y, x, i64 n
KERNEL
    printf '%s\n' '#include <string.h>' 'void reference(void *y, void *x, long n) { memcpy(y, x, 4 * n); }' >reference.c
    cat >"$1" <<'C'
#include <string.h>
struct pair { float x, y; };
typedef struct { struct pair corners[2]; } box;
typedef float vector __attribute__((vector_size(16)));
typedef struct pair *handle;
typedef float twin[2];
struct __attribute__((aligned(16))) padded { float x, y, z; };
struct mixed { float x; int id; };
struct wide { double x; };
C
    local index=0 type
    for type in "${@:2}"; do
        printf '#if TYPE == %d\nvoid k(float *y, %s, long n) { memcpy(y, x, 4 * n); }\n#endif\n' $((index++)) "$type"
    done >>"$1"
}

FITTING=('const struct pair *x' 'box *__restrict x' 'const vector *x' 'handle x' 'twin *x' 'struct padded *x' 'float _Complex *x')
UNFITTING=('struct mixed *x' 'struct wide *x' 'double _Complex *x' 'int *x' 'float **x')

buffers_fit_what_is_made_of_them() {
    write_pairs "$1" "${FITTING[@]}" "$2" "${UNFITTING[@]}" "$3"
    run -1 on_cpu k.kernel --set TYPE=0..13+1 --set verify=quick
    equal "$(column status)" 'ok ok ok ok ok ok ok ok error error error error error error'
    holds 'status == "ok" or "argument 2 of k (x)" in message or "the call of k" in message'

    sed -i 's/^x = .*/x = in u8[4 * n] random 1..60/' k.kernel
    on_cpu k.kernel --set TYPE=0,9,12 --set verify=quick
}

@test "arguments: a buffer fits what is made of its elements in C, and bytes fit all" {
    buffers_fit_what_is_made_of_them k.c 'float x[][4]' 'float (*x)(float)'
}

@test "arguments: the same in C++" {
    slow
    CXX='c++ -include complex' buffers_fit_what_is_made_of_them k.cpp 'std::complex<float> *x' 'std::complex<double> *x'
}

@test "arguments: the same under Clang" {
    slow
    need_program clang
    CC=clang buffers_fit_what_is_made_of_them k.c 'float x[][4]' 'float (*x)(float)'
    CXX='clang++ -include complex' buffers_fit_what_is_made_of_them k.cpp 'std::complex<float> *x' 'std::complex<double> *x'
}

structs_have_their_size() {
    use_backend "$1"
    write_steps
    [[ $2 != .cpp ]] || { mv steps.c steps.cpp && sed -i 's/steps\.c$/steps.cpp/' steps.kernel; }
    sed -i 's/i8 7, i64 n/i8 7, i32 n/' steps.kernel
    run -1 brief steps.kernel --set "backend=$1"
    holds 'status == "error" and "argument 3 of shift ({i8 7, i32 n, i32 step})" in message and "12 bytes" in message'

    sed -i 's/struct terms terms,/GLOBAL const struct terms *given,/; s/terms\./given->/g; s/GLOBAL int \*y/GLOBAL struct { int value; } *y/' steps.h
    sed -i 's/KERNEL last(GLOBAL struct { int value; }/struct one { int value; }; KERNEL last(GLOBAL struct one/; s/y\[i\] =/y[i].value =/' steps.h
    sed -i 's/{i8/\&&/' steps.kernel
    run -1 brief steps.kernel --set "backend=$1"
    holds 'status == "error" and "argument 3 of shift (&{" in message and "12 bytes" in message'

    sed -i 's/i8 7, i32 n/i8 7, i64 n/' steps.kernel
    brief steps.kernel --set "backend=$1"
}

@test "arguments: a struct has its parameter's size in C" { structs_have_their_size cpu-omp .c; }
@test "arguments: a struct has its parameter's size in C++" { structs_have_their_size cpu-omp .cpp; }
@test "arguments: a struct has its parameter's size in OpenCL" { structs_have_their_size opencl .cl; }
@test "arguments: a struct has its parameter's size in CUDA" { structs_have_their_size cuda .cu; }

@test "arguments: real NVRTC takes structs, pointers to values and bytes" {
    use_stand_in
    rm stand-in/libnvrtc.*
    write_steps
    sed -i 's/^y = .*/y = out u8[4 * n]/' steps.kernel
    run -1 brief steps.kernel --set backend=cuda
    holds '"loading a kernel: an invalid image" in message'
    sed -i 's/i64 n, i32 step/i32 n/' steps.kernel
    run -1 brief steps.kernel --set backend=cuda
    contains "$(column message)" 'is a struct of 8 bytes'
}

@test "arguments: a host's function may change its copy of a value, and a device's kernel may not" {
    write_steps
    sed -i 's/const int \*twice/int *twice/; s/(terms.step == 1); }/(terms.step == 1); EACH(i, terms.step == 3) twice[0] = 99; }/' steps.h
    on_cpu steps.kernel

    need_opencl
    sed -i 's/+ \*twice //' steps.h
    sed -i 's/3 \* (steps/(steps/' reference.c
    run -1 brief steps.kernel --set backend=opencl
    contains "$(column status message)" 'error|shift writes to argument 4 (&i32 2 * step)'
}

@test "arguments: bytes fit any pointer in OpenCL, whose images and samplers are refused by name" {
    need_opencl
    write_twice
    mv twice.cl twice.opencl
    sed -i 's/twice\.cl/twice.opencl/; s/^y = .*/y = out u8[4 * n]/' twice.kernel
    brief twice.kernel --set backend=opencl

    cp twice.opencl plain.opencl
    for parameter in 'read_only image2d_t picture|x' 'sampler_t picture|i64 0'; do
        sed "s/, int n)/, int n, ${parameter%|*})/" plain.opencl >twice.opencl
        sed "s/y, x, i32 n/&, ${parameter#*|}/" twice.kernel >bad.kernel
        run -1 brief bad.kernel --set backend=opencl
        holds 'status == "error" and "_t picture, which a kernel file cannot give" in message'
    done
}

@test "arguments: a result is a number of any width, or the bytes of a struct" {
    cat >k.kernel <<'KERNEL'
[kernel]
source   = k.c
elements = 100
[tunables]
FAULT = 0, 1
[buffers]
total = out f32[1]
ends  = out f32[2]
x     = in  f32[n] random 0..1
[launch sum]
arguments = x, i64 n
result    = total
[launch both_ends]
arguments = x, i64 n,
            {f32 0, f32 1}
result    = ends
[reference]
function  = reference
arguments = ends, x
            &i64 n
result    = total
KERNEL
    cat >k.c <<'C'
#include <complex.h>
float sum(float *x, long n) { float total = FAULT; while (n-- > 0) total += x[n]; return total; }
float complex both_ends(float *x, long n, float complex unit) { return x[0] + unit * x[n - 1]; }
double reference(float *ends, float *x, const long long *n) { ends[0] = x[0]; ends[1] = x[*n - 1]; return sum(x, *n); }
C
    run -1 on_cpu k.kernel --set FAULT=all
    equal "$(column status)" 'ok wrong'

    for mistake in 's/^total = .*/total = out i32[1]/|does not return an integer, and total is one i32' \
        's/f32\[2\]/f32[1]/|both_ends does not return one real number' 's/f32\[2\]/i32[2]/|what both_ends returns is not made of i32' \
        's/f32\[2\]/f32[3]/|does not fill the 12 bytes of ends'; do
        sed -e "${mistake%|*}" -e '/^\[reference/,$d' k.kernel >bad.kernel
        run -1 on_cpu bad.kernel
        contains "$(column message)" "${mistake#*|}"
    done
}

@test "arguments: in C++ too, a result loses nothing; and an integer fits an enumeration" {
    cat >k.kernel <<'KERNEL'
[kernel]
source   = k.cpp
elements = 9
[tunables]
HIGH = 0, 1
[buffers]
count = out i32[1]
pair  = out f32[2]
x     = in  f32[n]
[launch counted]
arguments = i32 1, i64 n
result    = count
[launch paired]
arguments = x
result    = pair
KERNEL
    cat >k.cpp <<'CXX'
enum class sign { plus, minus };
struct two { float first; SECOND second; };
long counted(sign kind, long n) { return (kind == sign::minus ? -n : n) + HIGH * (1L << 40); }
two paired(const float *x) { return {x[0], 1}; }
void nothing(const float *) {}
CXX
    ASAN_OPTIONS=${ASAN_OPTIONS:-}:handle_abort=0 CXX='c++ -DSECOND=float' run -1 on_cpu k.kernel --set HIGH=all
    equal "$(column status)" 'ok crashed'
    contains "$output" 'counted returned 1099511627767, which count cannot hold'

    CXX='c++ -DSECOND=int' run -1 on_cpu k.kernel
    contains "$(column message)" 'what paired returns is not made of f32'
    sed -i 's/launch paired/launch nothing/' k.kernel
    CXX='c++ -DSECOND=float' run -1 on_cpu k.kernel
    contains "$(column message)" 'nothing must return a value'
}

@test "arguments: strict flags do not hold against the runner's own text, and extents may be expressions" {
    cat >k.kernel <<'KERNEL'
[kernel]
source   = k.c
elements = 100
flags.c  = -std=c99 -Wall -Wextra -Werror -pedantic
[buffers]
y = out i32[1]
x = in  i32[n] random 1..9
[launch k]
arguments = i32 n / 2 - 1, x, {i32 0}
result    = y
KERNEL
    echo 'struct at { int row; }; int k(int h, int x[][2 * h + 2], struct at at) { return x[at.row][h]; }' >k.c
    on_cpu k.kernel
    need_program clang
    CC=clang on_cpu k.kernel
}

@test "arguments: mistakes are refused at once" {
    write_steps
    refused "the member 'a' is no scalar" 's/i8 7/a/'
    refused "the member '{i8 7}' is no scalar" 's/i8 7/{i8 7}/'
    refused 'does not end with }' 's/i32 step}/i32 step/'
    refused "'300' does not fit i8" 's/i8 7/i8 300/'
    refused 'a buffer needs no &' 's/= b, a/= \&b, a/'
    refused 'past the limit of 64 members' "s/i8 7/$(printf 'i8 7, %.0s' {1..63})/"
    refused 'returns nothing' 's/^\[launch last\]/&\nresult = y/'
    refused 'there is no such buffer' '$ a result = z'
    refused "only the [check] can be given 'expected y'" 's/= y, a/= expected y, a/'
}
