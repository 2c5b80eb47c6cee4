# KS_CPU_OMP_TRY_FLAGS(VARIABLE, FLAGS): appends those of FLAGS that the C compiler takes.
AC_DEFUN([KS_CPU_OMP_TRY_FLAGS], [
    ks_saved_cflags=$CFLAGS
    for ks_flag in $2; do
        CFLAGS="$ks_saved_cflags -Werror $ks_flag"
        AC_COMPILE_IFELSE([AC_LANG_SOURCE([int variable;])], [$1="$$1 $ks_flag"])
    done
    CFLAGS=$ks_saved_cflags
])

AC_DEFUN([KS_CPU_OMP], [
    AC_OPENMP
    AS_IF([test "x$OPENMP_CFLAGS" = x], [AC_MSG_ERROR([the cpu-omp backend needs OpenMP])])
    PKG_CHECK_MODULES([HWLOC], [hwloc >= 2.1], [],
                      [AC_MSG_ERROR([hwloc 2.1 or later was not found (Debian: libhwloc-dev)])])

    # The user's CFLAGS come last, so their usual -O2 cancels our -O3. The passes are therefore also turned
    # on by name, which -O2 does not cancel. Loops are kept from becoming calls to memcpy and memset, which
    # choose their own kind of store.
    CPU_OMP_OPTIMIZE="-O3 -fwrapv"
    KS_CPU_OMP_TRY_FLAGS([CPU_OMP_OPTIMIZE],
        [-ffp-contract=fast -ftree-vectorize -fvect-cost-model=dynamic -funswitch-loops \
         -fpeel-loops -fsplit-loops -falign-loops=32 -fno-tree-loop-distribute-patterns])
    AC_SUBST([CPU_OMP_OPTIMIZE])

    # plugins/cpu-omp/device/isa.c asks the CPU for these same features.
    AC_SUBST([CPU_OMP_AVX2], ["-mavx2 -mfma -mbmi -mbmi2 -mpopcnt"])
    AC_SUBST([CPU_OMP_AVX512],
        ["$CPU_OMP_AVX2 -mavx512f -mavx512bw -mavx512dq -mavx512vl -mprefer-vector-width=512"])

    AC_CHECK_DECL([__x86_64__], [ks_x86_64=yes], [ks_x86_64=no])
    AM_CONDITIONAL([CPU_OMP_X86_64], [test "x$ks_x86_64" = xyes])
    AS_IF([test "x$ks_x86_64" = xyes],
          [cpu_omp_summary="yes (avx512, avx2, portable)"], [cpu_omp_summary="yes (portable)"])
])
