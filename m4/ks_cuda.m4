AC_DEFUN([KS_CUDA], [cuda_summary=no])
