# Finds libxlsxwriter, for `runner report -o FILE.xlsx`. Sets HAVE_XLSX, XLSX_LIBS and xlsx_summary.
# Debian's pkg-config file is of no use: it has the wrong version, and asks for zlib's headers.
AC_DEFUN([KS_XLSX], [
AC_ARG_WITH([xlsx], [AS_HELP_STRING([--without-xlsx], [write no workbooks, and do without libxlsxwriter])],
            [], [with_xlsx=check])

have_xlsx=no
xlsx_summary="no (--without-xlsx)"
AS_IF([test "x$with_xlsx" != xno], [
    xlsx_summary="no (libxlsxwriter 1.1.4 or later was not found; Debian: libxlsxwriter-dev)"
    AC_CHECK_HEADER([xlsxwriter.h],
                    [AC_CHECK_LIB([xlsxwriter], [worksheet_write_unixtime],
                                  [have_xlsx=yes; xlsx_summary=yes; XLSX_LIBS=-lxlsxwriter])])
    AS_IF([test "x$have_xlsx" = xno && test "x$with_xlsx" != xcheck],
          [AC_MSG_ERROR([workbooks were asked for: $xlsx_summary])])
])
AC_SUBST([XLSX_LIBS])
AM_CONDITIONAL([HAVE_XLSX], [test "x$have_xlsx" = xyes])
])
