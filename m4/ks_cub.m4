# After KS_CUDA: finds nvcc and CUB for the cuda backend's primitives. Sets HAVE_CUB, NVCC,
# CUB_ARCHITECTURE_FLAGS and cub_summary.
AC_DEFUN([KS_CUB], [
AC_ARG_WITH([cub],
            [AS_HELP_STRING([--with-cub=LIST],
                            [the GPUs that CUB is compiled for, such as 80,90 (default: all,
                             tuned for 90); --without-cub leaves it out])],
            [], [with_cub=check])
AC_ARG_VAR([NVCCFLAGS], [further flags for nvcc, such as -ccbin g++-12])
AC_SUBST([NVCC], [$CUDA_ROOT/bin/nvcc])

# Each architecture gets PTX too, which the driver can compile for a newer GPU.
AS_CASE([$with_cub], [yes | no | check], [ks_architectures=90],
        [ks_architectures=$(echo "$with_cub" | tr , ' ' | sed 's/sm_//g; s/\.//g')])
CUB_ARCHITECTURE_FLAGS=
for ks_number in $ks_architectures; do
    CUB_ARCHITECTURE_FLAGS="$CUB_ARCHITECTURE_FLAGS -gencode arch=compute_$ks_number,code=sm_$ks_number"
    CUB_ARCHITECTURE_FLAGS="$CUB_ARCHITECTURE_FLAGS -gencode arch=compute_$ks_number,code=compute_$ks_number"
done

# By default the older GPUs share one pass of the compiler, for the oldest that the backend serves. Its
# PTX is assembled for the first GPU of each generation, since a driver older than nvcc refuses PTX.
AS_CASE([$with_cub], [yes | check], [
    ks_older=$("$NVCC" --list-gpu-arch 2>&AS_MESSAGE_LOG_FD |
        sed -n 's/^compute_\(@<:@678@:>@.\)$/\1/p' | sort | uniq -w 1)
    ks_architectures=$(echo $ks_older 90 | cut -d ' ' -f 1)
    ks_codes=compute_$ks_architectures
    for ks_number in $ks_older; do
        ks_codes=$ks_codes,sm_$ks_number
    done
    CUB_ARCHITECTURE_FLAGS="$CUB_ARCHITECTURE_FLAGS -arch=compute_$ks_architectures -code=$ks_codes"
    CUB_ARCHITECTURE_FLAGS="$CUB_ARCHITECTURE_FLAGS -Wno-deprecated-gpu-targets"])
AC_SUBST([CUB_ARCHITECTURE_FLAGS])

have_cub=no
AC_MSG_CHECKING([for nvcc and CUB])
printf '@%:@include <cub/version.cuh>\n__global__ void probe() {}\n' >conftest.cu
AS_IF([test "x$with_cub" = xno], [cub_summary="no (--without-cub)"],
      [test "x$have_cuda" != xyes], [cub_summary="no (it needs the cuda backend)"],
      [test ! -x "$NVCC" || test ! -e "$CUDA_LIBDIR/libcudart_static.a"],
      [cub_summary="no (the toolkit lacks nvcc or libcudart_static.a)"],
      ["$NVCC" -std=c++17 $CUB_ARCHITECTURE_FLAGS $NVCCFLAGS -c conftest.cu -o conftest.o >&AS_MESSAGE_LOG_FD 2>&1],
      [have_cub=yes; cub_summary="yes (for compute capability $ks_architectures and later)"],
      [cub_summary="no (nvcc does not compile it for $ks_architectures: see config.log)"])
rm -f conftest.cu conftest.o
AC_MSG_RESULT([$have_cub])

AS_IF([test "x$have_cub" = xno && test "x$with_cub" != xno && test "x$with_cub" != xcheck],
      [AC_MSG_ERROR([CUB was asked for: $cub_summary])])
AM_CONDITIONAL([HAVE_CUB], [test "x$have_cub" = xyes])
])
