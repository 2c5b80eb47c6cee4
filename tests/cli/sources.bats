#!/usr/bin/env bats
# Several sources for the host, and Fortran among them.
load common
load kernels

# write_mixed: y = FACTOR * x + OFFSET + 2, by a launch in each language. The kernel's only C knows none of the others.
write_mixed() {
    need_program gfortran
    mkdir 'a folder'
    cd 'a folder' || return
    cat >k.kernel <<'KERNEL'
[kernel]
source   = numbers.f90, first.c, scale.F90, second.cpp, old.f
elements = 100
dtype    = f32, f64
flags.c  = -std=gnu11
[tunables]
FACTOR = 3, 4
[buffers]
y     = out dtype[n]
count = out i32[1]
x     = in  dtype[n]
[launch scale]
function  = __scaling_MOD_scale
arguments = &i32 n, x, y
[launch first]
arguments = y, i32 n
[launch second]
function  = steps::second<KS_T>
arguments = y, {i32 n}
[launch counted_]
arguments = &i32 n, &u8 78, i64 1
result    = count
[reference]
source    = reference.f90
function  = reference
arguments = y, x, {i32 n, dtype 3}
result    = count
KERNEL
    printf '%s\n' 'module numbers' "include 'offset.inc'" 'end module' >numbers.f90
    echo 'integer, parameter :: offset = 5' >offset.inc
    cat >scale.F90 <<'F'
module scaling
  use numbers
contains
  subroutine scale(n, x, y)
    KS_T :: x(n), y(n)
    !$omp parallel do
    do i = 1, n
      y(i) = FACTOR * x(i) + offset
    end do
  end subroutine
end module
F
    cat >old.f <<'F'
*> The count, if the flag is N. C's preprocessor would spoil this: data/*.bin \
      INTEGER FUNCTION COUNTED(N, FLAG)
      CHARACTER FLAG
      COUNTED = 0
      IF (FLAG .EQ. 'N')
     $   COUNTED = N
      END
F
    cat >reference.f90 <<'F'
integer function expected(y, x, terms) bind(C, name='reference')
  type, bind(C) :: both
    integer :: n
    KS_T :: factor
  end type
  type(both), value :: terms
  KS_T :: x(terms%n), y(terms%n)
  y = terms%factor * x + 7
  expected = terms%n
end function
F
    echo 'int one(void); static void first(KS_T *y, int n) { while (n-- > 0) y[n] += one(); }' >first.c
    printf '%s\n' '#include <vector>' '#include "one.h"' 'extern "C" int one() { return std::vector<int>(1, ONE)[0]; }' \
        'static inline void first(void *, int) {}' 'namespace steps { struct size { int n; };' \
        'template <typename T> void second(T *y, const size &all) { for (int i = 0; i < all.n; i++) y[i] += 1; } }' >second.cpp
    echo '#define ONE 1' >one.h
}

@test "sources: C, C++ and Fortran are linked, see the macros, and leave no file behind" {
    write_mixed
    mkdir ../temporary
    TMPDIR=$PWD/../temporary run -1 on_cpu k.kernel --set dtype=f64 --set FACTOR=all
    equal "$(column status)" 'ok wrong'
    equal "$(find .. -name '*.mod' -o -name '*.o' -o -path '../temporary/*')" ''
}

@test "sources: an edit to any of them, or to what they include, is seen" {
    slow
    write_mixed
    on_cpu k.kernel
    before=$(column settings)
    for edit in 'offset.inc|s/5/6/' 'one.h|s/1/2/' 'old.f|s/= N/= 1/' 'scale.F90|s/+ offset//'; do
        cp "${edit%|*}" kept
        sed -i "${edit#*|}" "${edit%|*}"
        run -1 on_cpu k.kernel
        equal "$(column status)" wrong
        [[ $(column settings) != "$before" ]]
        cp kept "${edit%|*}"
    done
    on_cpu k.kernel
    equal "$(column settings)" "$before"
}

@test "sources: an error names its file, and a missing symbol or compiler is named" {
    slow
    write_mixed
    sed 's/launch counted_/launch counted/' k.kernel >bad.kernel
    run -1 on_cpu bad.kernel
    contains "$(column message)" "Fortran's f has the symbol f_"
    contains "$(column message)" "undefined reference to \`counted'"

    FC=absent run -3 on_cpu k.kernel
    contains "$(column message)" 'cannot start the compiler absent: No such file or directory; name one in FC'

    sed -i 's/y(i) =/y(i) = =/' scale.F90
    run -1 on_cpu k.kernel
    holds '"scale.F90 did not compile" in message and "scale.F90:8" in message'
}

@test "sources: runner check passes them, and finds a read out of bounds in Fortran" {
    slow
    write_mixed
    run -0 runner check k.kernel --set FACTOR=3 --set dtype=f32 --budget 20min
    sed -i 's/+ offset/+ offset + merge(0, 1, x(i + 1) \/= 12345)/' scale.F90
    run -1 runner check k.kernel --set FACTOR=3 --set dtype=f32 --budget 20min
    contains "$output" 'scale.F90:8'
}

@test "sources: a macro may lengthen a line of fixed form, and STOP is no success" {
    need_program gfortran
    KEYS='dtype = f64' write_c '' "$EACH y[i] = x[i];"
    sed -i 's/^source = k.c/source = k.f/; s/^\[launch k\]/[launch k_]/; s/^\[reference\]/&\nsource = k.c/; 0,/i64 n/s//\&i32 n/' k.kernel
    printf '      %s\n' 'SUBROUTINE K(Y, X, N)' "KS_T X(N), Y(N), $(printf '%49s' TEMP)" 'DO I = 1, N' 'TEMP = X(I)' 'Y(I) = TEMP' 'END DO' \
        'IF (N .EQ. 7) STOP' END >k.f
    on_cpu k.kernel
    run -1 on_cpu k.kernel --set elements=7 --in-process
    contains "$output" 'ended the process, by exit or STOP'
}

@test "sources: a device takes one, Python is no kernel, and none comes twice" {
    write_twice
    touch other.cl k.py
    for mistake in 'twice.cl, other.cl|a second source for opencl' 'twice.c, twice.c|named twice' 'k.py|but no kernel' \
        'twice.c, k.py|stands alone' 'twice.h|does not end in'; do
        sed "s/^source   = twice.*/source = ${mistake%|*}/" twice.kernel >bad.kernel
        run -2 runner run --dry-run bad.kernel
        contains "$output" "${mistake#*|}"
    done
}
