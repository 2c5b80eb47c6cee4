AC_DEFUN([KS_CPU_OMP], [cpu_omp_summary=no])
