AC_DEFUN([KS_OPENCL], [opencl_summary=no])
