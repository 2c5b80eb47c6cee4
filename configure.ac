AC_INIT([ksweep], [0.2.0])

# Autoconf clears away core dumps with `rm -f core`, which would print an error for our folder core/ each
# time. This rm leaves that argument out.
rm() {
    for rm_argument; do
        shift
        test "x$rm_argument" = xcore || set -- "$@" "$rm_argument"
    done
    command rm "$@"
}

AC_CONFIG_SRCDIR([include/ksweep/backend.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])
AC_CANONICAL_HOST

AC_PROG_CC
AC_PROG_CXX
AM_PROG_AR
AC_PROG_RANLIB
AC_PROG_AWK
PKG_PROG_PKG_CONFIG

# The manual page is made from `runner --help`.
AM_CONDITIONAL([CAN_RUN], [test "x$cross_compiling" != xyes])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make compiler warnings errors])])
WARNINGS="-Wall -Wextra"
AS_IF([test "x$enable_werror" = xyes], [WARNINGS="$WARNINGS -Werror"])
AC_SUBST([WARNINGS])

PKG_CHECK_MODULES([INIH], [inih], [], [AC_MSG_ERROR([inih was not found (Debian: libinih-dev)])])
PKG_CHECK_MODULES([JANSSON], [jansson], [], [AC_MSG_ERROR([jansson was not found (Debian: libjansson-dev)])])
AC_CHECK_LIB([csv], [csv_init], [AC_SUBST([CSV_LIBS], [-lcsv])],
             [AC_MSG_ERROR([libcsv was not found (Debian: libcsv-dev)])])
AC_SEARCH_LIBS([dlopen], [dl])
AC_SEARCH_LIBS([pthread_create], [pthread])
PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes], [have_cmocka=no])
AM_CONDITIONAL([HAVE_CMOCKA], [test "x$have_cmocka" = xyes])

# The relative paths from the runner to its backends and bundled files, both once installed and in the build
# tree.
ks_from_bin() (
    test "x$prefix" != xNONE || prefix=$ac_default_prefix
    test "x$exec_prefix" != xNONE || exec_prefix=$prefix
    eval "exec_prefix=\"$exec_prefix\" datarootdir=\"$datarootdir\""
    eval "realpath -ms --relative-to=\"$bindir\" \"$[]1\""
)
AC_SUBST([BACKENDS_FROM_BIN], [$(ks_from_bin "$libdir/ksweep")])
AC_SUBST([CONFIGS_FROM_BIN], [$(ks_from_bin "$datadir/ksweep/configs")])
AC_SUBST([DOCS_FROM_BIN], [$(ks_from_bin "$docdir")])
AC_SUBST([SOURCE_FROM_BUILD], [$(realpath --relative-to=. "$srcdir")])

# Each of these macros sets a line of the summary, and the variables that its folder's build.am uses.
KS_CPU_OMP
KS_OPENCL
KS_CUDA
KS_CUB
KS_XLSX

AC_CONFIG_FILES([Makefile])
AC_OUTPUT

AC_MSG_NOTICE([

  ksweep $PACKAGE_VERSION will be built with
    cpu-omp     $cpu_omp_summary
    opencl      $opencl_summary
    cuda        $cuda_summary
    CUB         $cub_summary
    workbooks   $xlsx_summary
    unit tests  $have_cmocka
])
