/* What the cases of a kernel file depend on, by the compiler's and the linker's own lists.
 *
 * The supervisor asks for them once, for the default configuration, when a language is first needed.
 * From then on it watches those files. Each other configuration is asked about on its own, since
 * its macros may choose other headers. */
#ifndef KS_KERNEL_DEPENDENCIES_H
#define KS_KERNEL_DEPENDENCIES_H

#include "core/util/text.h"
#include "workloads/workload.h"

enum { KS_CODES_OF_CASE = 1 + KS_HELPER_COUNT }; /* the kernel, and then its helpers */

/* What a worker must know of the supervisor's lists. */
struct ks_stamps {
    struct ks_stamp codes[KS_CODES_OF_CASE];
    char changed[256]; /* the name of a file that is no longer as it was listed, or "" */
};

/* ---- In the supervisor. A problem's workload must be a kernel file. ------------------------- */

void ks_stamps_make(const struct ks_problem *problem, struct ks_stamps *stamps);

/* The value of `source=`: a digest of the user's own files, whatever their folders and times are.
 * If a case that `was_compiled` includes other files than the default configuration does, `+` and a
 * digest of those follow. This adds the files to the workload's `files`. */
struct ks_label ks_source_digest(const struct ks_problem *problem, bool was_compiled);

/* The OpenMP version and the compiler of a kernel in C or C++; "" if that compiler does not run. */
const char *ks_source_toolchain(const struct ks_problem *problem);

/* ---- In a worker --------------------------------------------------------------------------- */

void ks_stamps_take(const struct ks_problem *problem, const struct ks_stamps *stamps);

/* Changes with anything that the compiled program depends on, except for its macros and flags. */
uint64_t ks_program_digest(const struct ks_program *program);

/* Spares later sweeps the question to the compiler, where that is safe. */
void ks_program_has_compiled(const struct ks_program *program, uint64_t digest);

#endif
