# One non-recursive build. Each folder's build.am adds to the lists that start here.
ACLOCAL_AMFLAGS = -I m4
ARFLAGS = cr

AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir) -I$(srcdir)/include
AM_CFLAGS = -std=c11 $(WARNINGS)

# A backend is linked as a program named NAME.so, so that the build tree holds the real file.
BACKEND_CFLAGS = $(AM_CFLAGS) -fPIC -fvisibility=hidden
BACKEND_LINK_FLAGS = -shared -Wl,--version-script=$(srcdir)/plugins/exports.map
BUNDLED_BACKENDS = cpu-omp opencl cuda

backend_PROGRAMS =
check_PROGRAMS =
EXTRA_PROGRAMS =
noinst_LIBRARIES =
BUILT_SOURCES =
CLEANFILES = $(EXTRA_PROGRAMS)
EXTRA_DIST = .ci/kernel-macros.awk .ci/lint .ci/run .clang-format .clang-tidy .shellcheckrc bootstrap plugins/exports.map pyproject.toml scripts

include workloads/build.am
include native/build.am
include system/build.am
include core/build.am
include core/cli/starter/build.am
include plugins/cpu-omp/build.am
include plugins/gpu/build.am
include plugins/opencl/build.am
include plugins/cuda/build.am
include tests/build.am
include bench/build.am
include packaging/build.am
