/* What expression_parse.c builds and expression_value.c walks. */
#ifndef KS_KERNEL_EXPRESSION_TREE_H
#define KS_KERNEL_EXPRESSION_TREE_H

#include "core/input/kernel/expression.h"

enum ks_operation {
    /* Without operands. */
    KS_NUMBER,
    KS_AXIS,        /* `number` says which */
    KS_TUNABLE,     /* `number` is its default */
    KS_COUNTER,     /* `number` says which */
    KS_IN_LANGUAGE, /* whether the problem's language is in the set `number` */
    KS_ELEMENTS,
    KS_DTYPE_BYTES,

    KS_DEFINE, /* its one operand is the define's expression */

    /* With two operands, of which the second may go unevaluated. */
    KS_AND,
    KS_OR,

    KS_CHOOSE, /* ?: */

    /* With two operands. A unary operator becomes one of these, with a constant operand. */
    KS_BIT_OR,
    KS_BIT_XOR,
    KS_BIT_AND,
    KS_EQUAL,
    KS_UNEQUAL,
    KS_LESS,
    KS_AT_MOST,
    KS_GREATER,
    KS_AT_LEAST,
    KS_SHIFT_LEFT,
    KS_SHIFT_RIGHT,
    KS_ADD,
    KS_SUBTRACT,
    KS_MULTIPLY,
    KS_DIVIDE,
    KS_REMAINDER,
    KS_CEIL_DIV,
    KS_MIN,
    KS_MAX,
    KS_LOG2
};

struct ks_node {
    enum ks_operation operation;
    int64_t number;
    uint64_t tunables; /* a bit for each tunable that has this name */
    const char *word;  /* a word, or a tunable that has words: only == and != take it */
    const struct ks_node *operands[3];
    bool is_real;    /* it is a fraction, or has one among its operands */
    double fraction; /* in place of `number` */
};

#endif
