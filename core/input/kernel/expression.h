/* The expressions of a kernel file: C's, on checked 64-bit integers. */
#ifndef KS_KERNEL_EXPRESSION_H
#define KS_KERNEL_EXPRESSION_H

#include "core/input/experiment/ini.h"
#include "workloads/workload.h"

enum { KS_MAX_EXPRESSION_NODES = 1000, KS_MAX_EXPRESSION_DEPTH = 64 };

struct ks_expression {
    const char *text; /* NULL if the expression was not given */
    const char *file;
    uint32_t line;
    uint64_t tunables;       /* a bit for each tunable that it reads */
    unsigned counters;       /* and for each loop's counter */
    const char *by_language; /* a define that it reads and that differs by language, or NULL */
    size_t node_count;
    const struct ks_node *root;
    const struct ks_names *names;
};

/* A condition, or a macro of [defines]. */
struct ks_formula {
    const char *name; /* the macro's; for a condition, a phrase that says that it does not hold */
    unsigned languages;
    struct ks_expression value;
};

struct ks_formulas {
    struct ks_formula *items;
    size_t count;
};

/* What an expression can name, besides `elements`. */
struct ks_names {
    const char *axes[KS_MAX_RANK];
    size_t axis_count;
    struct ks_parameter_info tunables[KS_MAX_PARAMETERS];
    size_t tunable_count;
    struct ks_formulas defines;
    const char *counters[KS_MAX_LOOPS];
    size_t counter_count;
};

/* Whether an expression would take this name for something. */
bool ks_is_named(struct ks_arena *arena, const struct ks_names *names, const char *name);

/* The arena owns the expression, which keeps pointing to `names`. Only a scalar
 * argument takes fractions. */
enum ks_status ks_expression_parse(struct ks_arena *arena, const struct ks_names *names,
                                   const struct ks_value *value, bool takes_fractions,
                                   struct ks_expression *expression, struct ks_message *error);

/* A tunable that does not apply to the problem has its default. Fails on an overflow or a division
 * by zero. */
enum ks_status ks_expression_value(const struct ks_expression *expression,
                                   const struct ks_problem *problem, int64_t *value,
                                   struct ks_message *error);

/* The value of B in an expression A * B, or else 0. */
uint64_t ks_expression_last_factor(const struct ks_expression *expression,
                                   const struct ks_problem *problem);

/* As ks_expression_value, for a scalar argument. For a float dtype, a division of integers that
 * leaves a remainder is refused, since 1/3 was hardly meant to be 0. */
enum ks_status ks_expression_store(const struct ks_expression *expression,
                                   const struct ks_problem *problem, enum ks_dtype dtype,
                                   void *scalar, struct ks_message *error);

/* Fails with `FILE:LINE: 'TEXT' COMPLAINT, with NAME = VALUE, ...`. */
enum ks_status ks_expression_fail(const struct ks_expression *expression,
                                  const struct ks_problem *problem, const char *complaint,
                                  struct ks_message *error);

#endif
