# Finds the CUDA Toolkit, version 12 or 13: --with-cuda=DIR, else CUDA_HOME, else beside nvcc on PATH,
# else /usr/local/cuda. Sets HAVE_CUDA, CUDA_ROOT, CUDA_CPPFLAGS, CUDA_LIBDIR and cuda_summary.
AC_DEFUN([KS_CUDA], [
AC_ARG_WITH([cuda],
            [AS_HELP_STRING([--with-cuda=DIR], [the CUDA Toolkit; --without-cuda builds no cuda backend])],
            [], [with_cuda=check])
AC_ARG_VAR([CUDA_HOME], [the CUDA Toolkit's folder])

have_cuda=no
AS_CASE([$with_cuda],
    [no], [cuda_summary="no (--without-cuda)"],
    [yes | check], [
        AS_IF([test -n "$CUDA_HOME"], [CUDA_ROOT=$CUDA_HOME],
              [ks_nvcc=$(command -v nvcc)],
              [CUDA_ROOT=$(dirname "$(dirname "$(readlink -f "$ks_nvcc")")")],
              [CUDA_ROOT=/usr/local/cuda])
        KS_CUDA_TRY_ROOT],
    [CUDA_ROOT=$with_cuda
     KS_CUDA_TRY_ROOT])

AS_IF([test "x$have_cuda" = xno && test "x$with_cuda" != xno && test "x$with_cuda" != xcheck],
      [AC_MSG_ERROR([CUDA was asked for: $cuda_summary])])
AC_SUBST([CUDA_ROOT])
AC_SUBST([CUDA_CPPFLAGS])
AC_SUBST([CUDA_LIBDIR])
AM_CONDITIONAL([HAVE_CUDA], [test "x$have_cuda" = xyes])
])

AC_DEFUN([KS_CUDA_TRY_ROOT], [
AS_CASE([$CUDA_ROOT], [/*], [], [CUDA_ROOT=$(pwd)/$CUDA_ROOT])

# NVIDIA's installer, conda and Debian each have their own layout.
CUDA_LIBDIR=
for ks_folder in lib64 lib "targets/$host_cpu-linux/lib" targets/sbsa-linux/lib "lib/$host_cpu-linux-gnu"; do
    AS_IF([test -z "$CUDA_LIBDIR" && test -e "$CUDA_ROOT/$ks_folder/libnvrtc.so"],
          [CUDA_LIBDIR=$CUDA_ROOT/$ks_folder])
done
ks_headers=
for ks_folder in "$CUDA_ROOT/include" "$CUDA_LIBDIR/../include"; do
    AS_IF([test -z "$ks_headers" && test -e "$ks_folder/cuda.h" && test -e "$ks_folder/nvrtc.h"],
          [ks_headers=$ks_folder])
done

AC_MSG_CHECKING([for the CUDA Toolkit in $CUDA_ROOT])
AS_IF([test -z "$CUDA_LIBDIR" || test -z "$ks_headers"],
      [cuda_summary="no (no toolkit with NVRTC in $CUDA_ROOT; try --with-cuda=DIR)"],
      [ks_version=$(sed -n 's/^@%:@define CUDA_VERSION  *//p' "$ks_headers/cuda.h")
       ks_release=$((${ks_version:-0} / 1000)).$((${ks_version:-0} % 1000 / 10))
       AS_CASE([$ks_release],
               [12.* | 13.*], [have_cuda=yes; cuda_summary="yes (CUDA $ks_release in $CUDA_ROOT)"],
               [cuda_summary="no (CUDA $ks_release in $CUDA_ROOT is not version 12 or 13)"])])
AC_MSG_RESULT([$have_cuda])

# Naming /usr/include again would break the order of the compiler's own headers.
AS_IF([test "x$have_cuda" = xyes && test "x$ks_headers" != x/usr/include],
      [CUDA_CPPFLAGS="-isystem $ks_headers"])
])
