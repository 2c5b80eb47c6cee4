# Finds the OpenCL headers and the ICD loader. Sets HAVE_OPENCL, OPENCL_CFLAGS, OPENCL_LIBS and
# opencl_summary.
AC_DEFUN([KS_OPENCL], [
AC_ARG_WITH([opencl], [AS_HELP_STRING([--without-opencl], [do not build the opencl backend])],
            [], [with_opencl=check])
AC_ARG_VAR([OPENCL_CFLAGS], [compiler flags that find CL/cl.h])
AC_ARG_VAR([OPENCL_LIBS], [linker flags for the OpenCL ICD loader (default: -lOpenCL)])
: "${OPENCL_LIBS:=-lOpenCL}"

have_opencl=no
opencl_summary="no (--without-opencl)"
AS_IF([test "x$with_opencl" != xno], [
    ks_saved_cppflags=$CPPFLAGS
    ks_saved_libs=$LIBS
    CPPFLAGS="$CPPFLAGS $OPENCL_CFLAGS"
    LIBS="$OPENCL_LIBS $LIBS"
    AC_MSG_CHECKING([for OpenCL])
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[#define CL_TARGET_OPENCL_VERSION 120
                                      #include <CL/cl.h>]],
                                    [[cl_uint count; return clGetPlatformIDs(0, 0, &count);]])],
                   [have_opencl=yes; opencl_summary=yes],
                   [opencl_summary="no (OpenCL was not found; Debian: ocl-icd-opencl-dev)"])
    AC_MSG_RESULT([$have_opencl])
    CPPFLAGS=$ks_saved_cppflags
    LIBS=$ks_saved_libs

    AS_IF([test "x$have_opencl" = xno && test "x$with_opencl" != xcheck],
          [AC_MSG_ERROR([OpenCL was asked for but not found; set OPENCL_CFLAGS and OPENCL_LIBS])])
])
AM_CONDITIONAL([HAVE_OPENCL], [test "x$have_opencl" = xyes])
])
