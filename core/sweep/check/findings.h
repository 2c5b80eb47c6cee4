/* What `runner check` has found in a kernel file, and its forms for people and for scripts. */
#ifndef KS_CHECK_FINDINGS_H
#define KS_CHECK_FINDINGS_H

#include "core/sweep/plan/plan.h"

/* The kinds of check. KS_UNDER_TOOL + T is that of the tool T. */
enum ks_check {
    KS_ON_SHAPES,
    KS_ON_VALUES,
    KS_ON_THREADS,
    KS_UNDER_TOOL,
    KS_CHECK_COUNT = KS_UNDER_TOOL + KS_TOOL_COUNT
};

bool ks_check_applies(enum ks_check check, enum ks_language language);

/* The kinds of fault that the checks treat in ways of their own. An error keeps the kernel from
 * running, or from being judged. */
#define KS_OUT_OF_BOUNDS "out of bounds"
#define KS_RACE          "race"
#define KS_UNINITIALISED "uninitialised value"
#define KS_ERROR_KIND    "error"

enum { KS_REPORT_BYTES = 32 << 10 };

/* These three structs pass between processes, so their pointers are only to constants. */
struct ks_place {
    char file[PATH_MAX]; /* "" if it is not known */
    unsigned line;       /* or 0 */
};

struct ks_fault {
    const char *kind; /* NULL if there is none */
    struct ks_place place;
    char buffer[64]; /* or an array of the source; "" if it is not known */
    struct ks_message message;
    struct ks_shape shape;
    unsigned threads;             /* 0 unless they matter */
    struct ks_message condition;  /* under which the kernel passed, or "" */
    char report[KS_REPORT_BYTES]; /* the start of what the tool or the kernel printed */
};

/* One kind of check, on one configuration or on all of a backend. */
struct ks_coverage {
    uint64_t passed; /* cases */
    uint64_t failed;
    uint64_t left_out;
    uint64_t unreached;        /* within the time */
    struct ks_message reason;  /* for the first that was left out, or why there were none */
    struct ks_message caution; /* on those that passed */
};

struct ks_finding {
    struct ks_fault fault;
    enum ks_check check;
    struct ks_case subject; /* the first configuration that has it */
    size_t rank;            /* of that configuration */
    size_t configurations;
    const char *command;
};

struct ks_backend_findings {
    const char *title;
    enum ks_language language;
    size_t configurations; /* that were examined */
    size_t unreached;
    struct ks_coverage checks[KS_CHECK_COUNT];
};

/* Start with the first two members. */
struct ks_findings {
    struct ks_arena *arena;
    const struct ks_workload *workload;

    struct ks_backend_findings *backends;
    size_t backend_count;
    struct ks_finding **faults;
    size_t fault_count;
    const char *report_path; /* NULL until there is such a file */
};

/* The entry with this title, which is added if it is new. It holds until the next call. */
struct ks_backend_findings *ks_findings_of(struct ks_findings *findings, const char *title,
                                           enum ks_language language);

/* Adds one check of one configuration. A fault that another has too is kept once. */
void ks_findings_add(struct ks_findings *findings, const struct ks_case *subject, size_t rank,
                     enum ks_check check, const struct ks_coverage *coverage,
                     const struct ks_fault *fault);

/* Orders the faults, and gives each its command. */
void ks_findings_finish(struct ks_findings *findings, struct ks_supervisor *supervisor);

bool ks_findings_have_passes(const struct ks_findings *findings);

/* ---- summary.c ----------------------------------------------------------------------------- */

void ks_findings_print(const struct ks_findings *findings, FILE *stream);
void ks_findings_print_json(const struct ks_findings *findings, FILE *stream);

/* Prints nothing if no fault has a report. */
void ks_findings_print_reports(const struct ks_findings *findings, FILE *stream);

#endif
