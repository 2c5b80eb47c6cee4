#include "core/measure/tools.h"

/* Without optimisation, no access is removed, kept in a register or merged into one that is too
 * wide for the tool. Compilers define a shift into the sign bit, and C libraries an empty copy from
 * NULL. */
#define ASAN(name, start, byte)                                                                    \
    {                                                                                              \
        .title = "ASan and UBSan", .language = KS_LANGUAGE_C, .check = (name), .shapes = 24,       \
        .packages = "the compiler's sanitizer libraries",                                          \
        .flags = {"-fsanitize=address,undefined", "-fno-sanitize=shift-base,nonnull-attribute",    \
                  "-D_GLIBCXX_SANITIZE_VECTOR"},                                                   \
        .fine_flags = {"-O0", "-ftrivial-auto-var-init=" start},                                   \
        .variables = {                                                                             \
            "ASAN_OPTIONS=detect_leaks=0:redzone=512:allocator_may_return_null=1:handle_abort=1:"  \
            "handle_sigill=1:verify_asan_link_order=0:allow_addr2line=1:print_legend=0:"           \
            "max_malloc_fill_size=2147483647:malloc_fill_byte=" byte,                              \
            "LSAN_OPTIONS=", "UBSAN_OPTIONS=print_stacktrace=1:allow_addr2line=1"},                \
    }

/* Oclgrind 21.10 runs some optimised code wrongly, and lacks the intrinsic that `restrict` leads
 * to. Without optimisation, an `inline` function would have no definition. Its limits are raised,
 * since the real device has accepted the kernel. */
#define OCLGRIND(name, count, option)                                                              \
    {                                                                                              \
        .title = "Oclgrind", .language = KS_LANGUAGE_OPENCL, .check = (name), .shapes = (count),   \
        .program = "oclgrind", .packages = "oclgrind",                                             \
        .flags = {"-cl-opt-disable",                                                               \
                  "-Dinline=", "-Drestrict=", "-D__restrict=", "-D__restrict__="},                 \
        .wrapper = {"oclgrind",         option,    "--num-threads",       "1",                     \
                    "--max-wgsize",     "8192",    "--global-mem-size",   "4000000000",            \
                    "--local-mem-size", "8388608", "--constant-mem-size", "8388608",               \
                    "--max-errors",     "10000"},                                                  \
        .abridging_flag = "--quick", .address_step = UINT64_C(1) << 48,                            \
    }

#define COMPUTE_SANITIZER(name, tool, ...)                                                         \
    {                                                                                              \
        .title = "compute-sanitizer's " tool, .language = KS_LANGUAGE_CUDA, .check = (name),       \
        .shapes = 4, .all_clear = " SUMMARY: 0 ", .program = "compute-sanitizer",                  \
        .packages = "the CUDA toolkit",                                                            \
        .flags = {"-lineinfo"}, .wrapper = {"compute-sanitizer", "--tool", tool,                   \
                                            "--show-backtrace",  "device", __VA_ARGS__},           \
    }

/* Libraries that were not built with it would seem to race. */
static const char tsan_options[] =
    "TSAN_OPTIONS=halt_on_error=1:ignore_noninstrumented_modules=1:atexit_sleep_ms=0:"
    "report_thread_leaks=0:allow_addr2line=1:allocator_may_return_null=1:history_size=5:"
    "detect_deadlocks=0";

const struct ks_tool_info ks_tools[KS_TOOL_COUNT] = {
    [KS_ASAN] = ASAN("memory", "pattern", "127"),
    [KS_ASAN_ZEROED] = ASAN(NULL, "zero", "0"),

    /* ThreadSanitizer cannot see how an OpenMP runtime synchronises, and so finds races in right
     * code. Archer tells it, for LLVM's runtime only. It is linked, so that it cannot be
     * missing. */
    [KS_TSAN] =
        {
            .title = "ThreadSanitizer with Archer",
            .language = KS_LANGUAGE_C,
            .check = "races",
            .shapes = 8,
            .program = "clang",
            .packages = "clang, libclang-rt-dev and libomp-dev",
            .flags = {"-fsanitize=thread", "-fno-vectorize", "-fno-slp-vectorize"},
            .compilers = {"clang", "clang++"},
            .fine_flags = {"-O0"},
            .host_flags = {"-larcher", "-DKS_WATCHES_OPENMP"},
            .variables = {tsan_options, "OMP_TOOL=enabled",
                          "ARCHER_OPTIONS=", "UBSAN_OPTIONS=", "KMP_WARNINGS=off",
                          "KMP_BLOCKTIME=2", "OMP_NUM_TEAMS=3", "KMP_TEAMS_THREAD_LIMIT=32"},
        },

    [KS_OCLGRIND_RACES] = OCLGRIND("memory, races", 10, "--data-races"),
    [KS_OCLGRIND_UNINITIALISED] = OCLGRIND("uninitialised", 4, "--uninitialized"),

    /* Without padding, an access past one buffer may land in the next. */
    [KS_MEMCHECK] = COMPUTE_SANITIZER("memory", "memcheck", "--padding", "4096"),
    [KS_RACECHECK] = COMPUTE_SANITIZER("races", "racecheck", NULL),
    [KS_SYNCCHECK] = COMPUTE_SANITIZER("barriers", "synccheck", NULL),
    [KS_INITCHECK] = COMPUTE_SANITIZER("uninitialised", "initcheck", NULL),
};
